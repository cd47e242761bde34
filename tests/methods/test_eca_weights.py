"""Estimate calculation with learned weights, and its prototypes."""

import numpy as np
import pytest
from blackboard import board
from scipy.optimize import nnls
from support import error, experiment_of, generated, show_everything

import mllab
from mllab.figures.marks import Bounds, Dots
from mllab.model.view import model_view
from mllab.schools.compositionism import eca_weights


def votes_by_hand(model, X):
    votes = np.zeros((len(X), len(model.sample)))
    for support in model.supports:
        for i in support.voters:
            votes[:, i] += (np.abs(X - model.sample.X[i]) < model.reach)[:, list(support.features)].all(axis=1)
    return votes


def own_votes(model):
    votes = votes_by_hand(model, model.sample.X)
    for i in np.flatnonzero(votes.diagonal()):
        votes[i, i] = max(np.delete(votes[:, i], i).max(), 1)
    return votes


def criterion(model, votes, w):
    targets = model.sample.targets
    return ((votes @ (w[:, None] * targets) - targets) ** 2).sum() + model.price * np.count_nonzero(w)


@pytest.mark.parametrize("generator", ["mixture", "assays"])
def test_learned_weights_tend_to_nonnegative_least_squares(generator, monkeypatch):
    monkeypatch.setattr(eca_weights, "LEAST_GAIN", 1e-9)
    X, y = generated(generator, 36)
    fitted = mllab.method("eca", weights="learned").fit(X, y)
    model = fitted.model
    votes = own_votes(model)
    least = sum(nnls(votes[:, y == k], 1.0 * (y == k))[1] ** 2 for k in np.unique(y))
    assert criterion(model, votes, model.weights) == pytest.approx(least, abs=1e-4)
    gammas = votes_by_hand(model, X) @ (model.weights[:, None] * model.sample.targets)
    assert np.allclose(fitted.scores(X), gammas / gammas.sum(axis=1, keepdims=True))


def test_no_single_weight_can_improve_the_prototypes():
    model = mllab.method("eca", weights="prototypes", price=0.4).fit(*generated("moons", 40)).model
    votes = own_votes(model)
    reached = criterion(model, votes, model.weights)
    assert model.criteria[-1] == pytest.approx(reached)
    for i in range(40):
        for value in np.linspace(0, 1.5, 16):
            tried = np.where(np.arange(40) == i, value, model.weights)
            assert criterion(model, votes, tried) > reached - eca_weights.LEAST_GAIN


def test_a_few_prototypes_answer_and_are_ringed():
    X, y = generated("moons", 200)
    cheap, dear = (mllab.method("eca", weights="prototypes", price=price).fit(X, y) for price in (0.1, 2))
    kept = cheap.model.weights > 0
    assert 0 < np.count_nonzero(dear.model.weights) < kept.sum() < 50
    fresh = generated("moons", 400, seed=1)
    as_many = mllab.method("eca", epsilon=cheap.model.reach[0] / X[:, 0].std())
    rng = np.random.default_rng(0)
    at_random = [error(as_many.fit(X[rows], y[rows]), *fresh) for rows in (rng.permutation(kept) for _ in range(5))]
    assert error(cheap, *fresh) < min(at_random)
    marks = model_view(cheap.model).marks(Bounds.around(X))
    assert any(isinstance(mark, Dots) and np.array_equal(mark.points, X[kept]) for mark in marks)


@pytest.mark.parametrize("weights", ["learned", "prototypes"])
def test_every_move_is_worked_out_and_the_short_cuts_agree(weights):
    X, y = generated("mixture", 40)
    last = mllab.method("eca", weights=weights).fit(X, y).model
    for step, move in enumerate(last.moves[:60], start=1):
        assert board(last.at_step(step)).outcome == pytest.approx([move.weight])
    for step, scores in zip(*last.staged_scores(X, 4), strict=True):
        assert np.allclose(scores, last.at_step(step).scores(X), equal_nan=True)
    xs = np.linspace(-3, 3, 9)
    grid = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    assert np.allclose(last.grid_scores(xs, xs).reshape(3, -1).T, last.scores(grid), atol=1e-6, equal_nan=True)


@pytest.mark.parametrize(("generator", "price"), [("moons", 0.1), ("deposits", 0.1), ("moons", 1e6)])
def test_every_view_of_prototypes_can_be_drawn(generator, price):
    show_everything(experiment_of(mllab.method("eca", weights="prototypes", price=price), *generated(generator, 24)))


def test_too_many_weights_are_refused():
    with pytest.raises(mllab.InputError, match="up to 2,000 training points"):
        mllab.method("eca", weights="learned").fit(*generated("moons", 2001))
