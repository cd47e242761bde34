"""Voting with weights that are optimised on the simplex."""

import numpy as np
import pytest
from blackboard import board
from scipy.optimize import minimize
from support import experiment_of, generated, show_everything

import mllab
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.optimisers.simplex import least_on_simplex


def least_by_scipy(function, count):
    whole = {"type": "eq", "fun": lambda alpha: alpha.sum() - 1}
    return minimize(function, np.full(count, 1 / count), bounds=[(0, 1)] * count, constraints=whole, tol=1e-13)


@pytest.mark.parametrize("count", range(1, 7))
@pytest.mark.parametrize("objects", [2, 30])
def test_the_least_on_the_simplex_is_that_of_scipy(count, objects):
    rng = np.random.default_rng(count)
    residuals = rng.normal(size=(count, objects)) + rng.uniform(0, 4, (count, 1)) * rng.normal(size=objects)
    C = residuals @ residuals.T / objects
    for unit in 1, 1e-30, 1e30:
        alpha = least_on_simplex(unit * C)
        assert alpha.min() >= 0
        assert alpha.sum() == pytest.approx(1)
        assert alpha @ C @ alpha == pytest.approx(least_by_scipy(lambda a: a @ C @ a, count).fun, abs=1e-7)


def test_members_that_cannot_be_told_apart_share_the_weight():
    for C in np.zeros((3, 3)), np.ones((3, 3)):
        assert np.allclose(least_on_simplex(C), 1 / 3)


@pytest.mark.parametrize(("task", "generator"), [("classify", "mixture"), ("regress", "sine")])
def test_the_weights_minimise_the_error_out_of_fold(task, generator):
    X, y = generated(generator, 24, noise=0.5)
    method = mllab.method("voting", task=task, weights="optimised", folds=24, ballots="probabilities")
    model = method.fit(X, y).model
    answers = np.empty((24, model.sample.outputs, 3))
    for t, member in enumerate(model.members):
        for i in range(24):
            copy = member.method.fit(np.delete(X, i, axis=0), np.delete(y, i))
            answers[i, :, t] = (copy.probabilities if task == "classify" else copy.scores)(X[[i]])[0]
    best = least_by_scipy(lambda alpha: ((answers @ alpha - model.sample.targets) ** 2).sum() / 24, 3)
    assert np.allclose(model.weights[0], best.x, atol=1e-4)
    assert board(model, X[0]).outcome == pytest.approx([model.scores(X[:1]).max()])


@pytest.mark.parametrize("members", ["naive_bayes,knn,tree", "fisher,naive_bayes,knn,tree,quadratic"])
def test_the_simplex_shows_the_true_errors(members):
    X, y = generated("moons", 40, noise=0.5)
    method = mllab.method("voting", weights="optimised", members=members, folds=2)
    model = method.fit(X, y).model
    *weights, errors = model_view(model).panels()["Simplex"](Focus()).numbers.values()
    votes = np.tensordot(np.transpose(weights), model.all_answers, 1)
    assert np.allclose(errors, ((votes - model.sample.targets) ** 2).sum(axis=(1, 2)) / 40)
    assert errors.min() >= model.weights[0] @ model.products @ model.weights[0] - 1e-12
    show_everything(experiment_of(method, X, y))
