"""The worked steps of the perceptron, principal components and the networks come to the models' own numbers."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

import mllab
from mllab.base.words import vector
from mllab.figures.figure import Focus
from mllab.model.view import model_view


def data(classes, features):
    rng = np.random.default_rng(0)
    return 500 + 30 * rng.normal(size=(45, features)), np.arange(45) % classes


def board(model, **focus):
    return model_view(model).worked_step(Focus(**focus))


@pytest.mark.parametrize("settings", [{}, {"rate": 0.3}, {"hidden": 9}])
@pytest.mark.parametrize(("classes", "features"), [(2, 2), (3, 2), (2, 9), (4, 9)])
def test_a_correction_gives_the_perceptrons_next_weights(classes, features, settings):
    last = mllab.method("perceptron", corrections=12, **settings).fit(*data(classes, features)).model
    for step in range(1, 13):
        model = replace(last, step=step)
        worked = board(model)
        assert np.allclose(worked.outcome, model.weights)
        assert float(worked.equations[1 if classes == 2 else 2].result.replace("−", "-")) <= 0
        if classes == 2:
            assert worked.equations[2].result == vector(model.weights, most=3)


@pytest.mark.parametrize("settings", [{}, {"whiten": True}, {"centre": False}])
@pytest.mark.parametrize(("components", "features"), [(1, 2), (3, 8)])
def test_principal_components_restore_the_probe(components, features, settings):
    X, _ = data(2, features)
    model = mllab.method("pca", components=components, **settings).fit(X).model
    spot = X[:1] + 5
    restored = board(model, spot=spot[0]).outcome
    assert np.allclose(restored, model.decode(model.scores(spot))[0])
    if model.method.centre:
        reference = PCA(components).fit(X)
        assert np.allclose(restored, reference.inverse_transform(reference.transform(spot))[0])


@pytest.mark.parametrize("gibbs_steps", [1, 3])
def test_contrastive_divergence_gives_each_machines_next_weights(gibbs_steps):
    last = mllab.method("belief_net", pretraining=2, epochs=1, gibbs_steps=gibbs_steps).fit(*data(3, 4)).model
    for step, depth in ((1, 0), (2, 0), (3, 1), (4, 1)):
        model = replace(last, step=step)
        assert np.allclose(board(model).outcome, list(model.problem.matrices(model.weights))[depth][1:], atol=1e-12)


@pytest.mark.parametrize("optimiser", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize(
    ("method", "task"), [("belief_net", "classify"), ("autoencoder", "classify"), ("autoencoder", "reduce")]
)
def test_an_epochs_last_update_gives_the_next_weights(method, task, optimiser):
    X, y = data(3, 4)
    model = (
        mllab.method(method, task=task, optimiser=optimiser, epochs=3).fit(X, y if task == "classify" else None).model
    )
    assert np.allclose(board(model).outcome, model.weights, atol=1e-10)
