"""The perceptron, ranking and the multilayer network."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from support import error, generated, timeline_of

import mllab
from mllab.model.view import weights_view


@pytest.mark.parametrize("generator", ["moons", "mixture"])
def test_each_correction_follows_the_rule_and_the_pocket_keeps_the_best(generator):
    X, y = generated(generator, 60)
    timeline = timeline_of(mllab.method("perceptron", corrections=80, rate=0.5), X, y)
    design, classes = np.column_stack([np.ones(60), X]), y.max() + 1
    weights, fewest = np.zeros((3, classes if classes > 2 else 1)), 1.0
    for step in range(1, 81):
        i = timeline.last.corrected[step]
        outputs = design[i] @ weights
        if classes == 2:
            assert (2 * y[i] - 1) * outputs[0] <= 0
            weights[:, 0] += 0.5 * (2 * y[i] - 1) * design[i]
        else:
            rival = np.where(np.arange(3) == y[i], -np.inf, outputs).argmax()
            assert outputs[y[i]] <= outputs[rival]
            weights[:, y[i]] += 0.5 * design[i]
            weights[:, rival] -= 0.5 * design[i]
        assert np.allclose(timeline.at(step).weights, weights.ravel())
        answers = (design @ weights).argmax(axis=1) if classes > 2 else design @ weights[:, 0] > 0
        fewest = min(fewest, np.mean(answers != y))
    assert np.mean(timeline.last.scores(X).argmax(axis=1) != y) == fewest


@pytest.mark.parametrize("seed", range(5))
def test_novikoffs_bound(seed):
    X, y = generated("separable", noise=0.8, seed=seed)
    model = mllab.method("perceptron", corrections=5000).fit(X, y, seed=seed)
    gap = np.abs(X @ [np.cos(0.55), np.sin(0.55)]).min()
    assert error(model, X, y) == 0
    assert model.model.step <= (1 + (X**2).sum(axis=1).max()) / gap**2


def test_random_units_let_the_perceptron_solve_xor():
    X, y = generated("xor", noise=0)
    assert error(mllab.method("perceptron", hidden=100, corrections=5000).fit(X, y), X, y) < 0.02
    assert error(mllab.method("perceptron").fit(X, y), X, y) > 0.2


def test_ranking_is_logistic_regression_on_the_pairs():
    X, y = generated("moons", 50, noise=0.8, balance=0.7)
    pairs = (X[y == 1][:, None] - X[y == 0]).reshape(-1, 2)
    peer = LogisticRegression(C=1 / (4 * 0.01 * len(pairs) * np.log(2)), fit_intercept=False, tol=1e-10)
    peer.fit(np.vstack([pairs, -pairs]), np.repeat([1, 0], len(pairs)))
    model = mllab.method("ranking", optimiser="gd", rate=1, tau=0.01).fit(X, y).model
    assert len({tuple(pair) for pair in model.pairs}) == len(pairs)
    assert np.allclose(model.weights[1:], peer.coef_[0], atol=1e-5)


def test_drawn_pairs_are_distinct_and_unlike():
    X, y = generated("mixture")
    pairs = mllab.method("ranking", pairs=500).fit(X, y).model.pairs
    assert len({tuple(pair) for pair in pairs}) == 500
    assert (y[pairs[:, 0]] < y[pairs[:, 1]]).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_network_steps_equal_scikit_learn(activation):
    X, y = generated("mixture", 60)
    method = mllab.method("mlp", hidden=(5, 4), activation=activation, optimiser="gd", rate=0.1, tau=0.01, epochs=30)
    timeline = timeline_of(method, X, y)
    # scikit-learn's loss is in nats, and its penalty is α‖w‖² / 2ℓ.
    peer = MLPClassifier((5, 4), activation, solver="sgd", momentum=0, batch_size=60, shuffle=False)
    peer.set_params(learning_rate_init=0.1 / np.log(2), alpha=0.01 * 120 * np.log(2)).partial_fit(
        X, y, classes=[0, 1, 2]
    )
    for layer, matrix in enumerate(timeline.last.problem.matrices(timeline.at(0).weights)):
        peer.intercepts_[layer][:], peer.coefs_[layer][:] = matrix[0], matrix[1:]
    for _ in range(30):
        peer.partial_fit(X, y, classes=[0, 1, 2])
    assert np.allclose(timeline.last.probabilities(X), peer.predict_proba(X))


def test_a_network_solves_two_spirals():
    model = mllab.method("mlp", hidden="16,16", epochs=400, rate=0.01).fit(*generated("spirals", 300))
    assert error(model, *generated("spirals", 1000, seed=1)) < 0.02


def test_early_stopping_ends_at_the_least_validation_loss():
    X, y = generated("blobs", 80, noise=0.9)
    last = mllab.method("mlp", hidden=(20, 20), tau=0, epochs=2000, patience=20).fit(X, y).model
    aside = np.setdiff1d(np.arange(80), last.trained_on)
    steps, scores = last.staged_scores(X[aside], 3000)
    assert len(aside) == 16
    assert last.step < 2000
    assert steps[last.losses(scores, y[aside]).mean(axis=1).argmin()] == last.step
    assert not np.isin(weights_view(last).objects_used(1, last.step), aside).any()
