"""Poisson regression agrees with scikit-learn and SciPy, and all that shows it is true under the log link."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import PoissonRegressor
from support import experiment_of, generated, served, show_everything

import mllab
from mllab.criteria.regularisers import REGULARISERS
from mllab.data.generators import Recipe
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.scene.messages import Panels
from mllab.schools.lifts import lift_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=(150, 2))
Y = RNG.poisson(np.exp(1 + X @ [0.5, -0.3])).astype(float)


def poisson(**settings):
    return mllab.method("linear", task="regress", loss="poisson", **settings)


def reference(tau=0.0, y=Y):
    return PoissonRegressor(alpha=2 * tau, solver="newton-cholesky", tol=1e-12).fit(X, y)


@pytest.mark.parametrize("optimiser", ["exact", "newton", "gd"])
@pytest.mark.parametrize("tau", [0, 0.3])
def test_the_fit_is_scikit_learns(optimiser, tau):
    fitted = poisson(optimiser=optimiser, tau=tau).fit(X, Y)
    assert np.allclose(fitted.predict(2 * X), reference(tau).predict(2 * X), rtol=1e-6)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"])
def test_every_stochastic_optimiser_comes_near(optimiser):
    fitted = poisson(optimiser=optimiser, batch=32, schedule="inverse_sqrt", steps=3000).fit(X, Y)
    assert np.allclose(fitted.model.weights, [reference().intercept_, *reference().coef_], atol=0.05)


@pytest.mark.parametrize("regulariser", REGULARISERS)
def test_no_small_move_lowers_the_criterion(regulariser):
    model = poisson(regulariser=regulariser, tau=0.2).fit(X, Y).model
    near = model.weights + 1e-3 * np.random.default_rng(1).normal(size=(50, 3))
    assert model.criterion(near).min() > model.criterion(model.weights[None])[0]


@pytest.mark.parametrize("unit", [1e-4, 1e9])
def test_counts_in_any_unit(unit):
    assert np.allclose(poisson().fit(X, unit * Y).predict(X), unit * reference().predict(X), rtol=1e-5)


def test_the_loss_is_minus_the_log_likelihood_less_its_least():
    model = poisson().fit(X, Y).model
    scores = model.scores(X)
    expected = stats.poisson.logpmf(Y, Y) - stats.poisson.logpmf(Y, scores[:, 0])
    assert np.allclose(model.losses(scores, Y), expected)
    assert model.criterion(model.weights[None])[0] == pytest.approx(expected.mean())


def test_no_counts_at_all_and_far_objects_have_finite_answers():
    assert poisson().fit(X, 0 * Y).predict(X).max() < 1e-8
    assert np.isfinite(poisson().fit(X, Y).predict(1e9 * X) ** 2).all()


def test_a_negative_count_is_refused_by_name():
    with pytest.raises(mllab.InputError, match=r"for counts, .* but object 3 has y = −2\."):
        poisson().fit(X[:4], [1, 0, -2, 5])


def test_the_map_the_explanation_and_the_residuals_are_of_counts():
    fitted = poisson(degree=2).fit(X, Y)
    axis = np.linspace(-2, 2, 9)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    assert np.allclose(mllab.decision_map(fitted, axis, axis).labels.ravel(), fitted.predict(grid))
    assert f"a = exp g = {fitted.predict(X)[0]:.3g}." in model_view(fitted.model).explain(X[0], None).lines[-1]
    assert lift_of(fitted.model) is None
    result = mllab.run(poisson(), X, Y, test=0)
    assert np.allclose(np.abs(result.margins), np.abs(reference().predict(X) - Y))


@pytest.mark.parametrize("optimiser", ["sgd", "newton"])
def test_the_worked_step_reaches_the_models_weights(optimiser):
    model = poisson(optimiser=optimiser, steps=5).fit(X, Y).model.at_step(2)
    board = model_view(model).worked_step(Focus())
    assert np.isin(np.round(board.outcome, 9), np.round(model.weights, 9)).all()
    assert optimiser == "newton" or "a = exp(g)" in [line.formula for line in board.equations]


@pytest.mark.parametrize("settings", [{"degree": 3}, {"optimiser": "sgd", "steps": 30}])
def test_every_view_can_be_drawn(settings):
    assert show_everything(experiment_of(poisson(**settings), *generated("counts", 60))).train_error < 8


def test_the_weights_caption_has_the_exponential():
    experiment = experiment_of(poisson(), 10 * X, Y, standardise=True, held_out=0)
    ((_, figure),) = served(experiment, panels=("Weights",))[Panels].shown
    assert f"= exp({reference().intercept_:.3g} + {reference().coef_[0] / 10:.3g} " in figure.caption


def test_the_generator_draws_counts_of_its_stated_mean_and_variance():
    recipe = Recipe(generator="counts", size=20_000)
    points = recipe.points()
    mean, variance = recipe.moments(points.X)
    standard = (points.y - mean[:, 0]) / np.sqrt(variance)
    assert np.array_equal(points.y, points.y.round())
    assert (standard.mean(), standard.var()) == pytest.approx((0, 1), abs=0.04)
