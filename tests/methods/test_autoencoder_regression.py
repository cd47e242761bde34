"""The autoencoder with a predictor of values on its code."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from support import experiment_of, generated, open_experiment, save_experiment, show_everything, slopes

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Focus
from mllab.files.script import python_script
from mllab.model.view import model_view


def partly_labelled():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) * [2, 1, 0.5]
    y = 500 + 40 * (X @ [1, -1, 5] + 0.1 * rng.normal(size=60))
    y[20:] = np.nan
    return X, y


def test_the_criterion_and_its_gradient_are_as_the_card_says():
    X, y = partly_labelled()
    fitted = mllab.method("autoencoder", task="regress", hidden=3, epochs=3, tau=0, label_weight=2).fit(X, y)
    model = fitted.model
    restoring = ((model.coder.reconstruct(X) - X) ** 2).sum(axis=1).mean() / X.var(axis=0).mean()
    predicting = np.mean((fitted.predict(X) - y)[:20] ** 2) / y[:20].var()
    assert model.criterion(model.weights[None])[0] == pytest.approx(restoring + 2 * predicting)
    by_differences = slopes(lambda w: model.criterion(w[None])[0], model.weights)
    assert np.allclose(model.trail.descent.gradient(model.weights), by_differences, atol=1e-6)
    assert np.allclose(model_view(model).worked_step(Focus()).outcome, model.weights)


def test_linear_neurons_and_a_light_label_give_regression_on_principal_components():
    X, y = partly_labelled()
    settings = {"activation": "identity", "hidden": 3, "label_weight": 1e-4, "tau": 0, "batch": 60, "epochs": 6000}
    fitted = mllab.method("autoencoder", task="regress", **settings).fit(X, y)
    codes = PCA(2).fit_transform(X)
    expected = LinearRegression().fit(codes[:20], y[:20]).predict(codes)
    assert np.abs(fitted.predict(X) - expected).max() < 0.01 * expected.std()
    # Without the unlabelled objects, the components would be others.
    alone = make_pipeline(PCA(2), LinearRegression()).fit(X[:20], y[:20]).predict(X)
    assert np.abs(alone - expected).max() > 0.03 * expected.std()


@pytest.mark.parametrize(("generator", "components"), [("sine", 1), ("waves", 2)])
def test_every_view_can_be_drawn_with_unlabelled_objects(generator, components):
    method = mllab.method("autoencoder", task="regress", components=components, epochs=4)
    show_everything(experiment_of(method, *generated(generator, 40), share_labelled=0.5))


def test_unlabelled_objects_help_on_the_horseshoe(tmp_path):
    method = mllab.method("autoencoder", task="regress", components=1)
    recipe = Recipe(generator="few_values", size=150)
    X, y = generated("few_values", 150)
    fresh, truth = generated("few_values", 2000, seed=1)
    known = ~np.isnan(y)
    with_all, alone = (
        np.nanmean((fitted.predict(fresh) - truth) ** 2)
        for fitted in (method.fit(X, y), method.fit(X[known], y[known]))
    )
    assert with_all < min(alone, 0.05 * np.nanvar(truth))
    experiment = Experiment(recipe.points(), method, recipe=recipe)
    save_experiment(experiment, tmp_path / "a.mllab")
    assert open_experiment(tmp_path / "a.mllab") == experiment
    assert "mllab.generate('few_values'" in python_script(experiment)
