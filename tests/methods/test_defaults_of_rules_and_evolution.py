"""At their defaults, the methods of symbolism and evolutionism keep up with a CART tree on real and on wide data."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import error, generated

import mllab
from mllab.criteria.relevance import Relevance
from mllab.schools.evolutionism import formula

KINDS = [kind for kind in mllab.methods() if kind.school in ("symbolism", "evolutionism")]
SEEDS = range(3)


def whole_set(name, rng):
    """The objects, their answers, and how many of them train."""
    if name == "one_of_200":
        y = np.arange(250) % 2
        return rng.normal(size=(250, 200)) + 4 * np.outer(y, np.arange(200) == 150), y, 50
    if name == "five_classes":
        y = np.arange(290) % 5
        return rng.normal(size=(290, 30)) + 4 * np.eye(30)[y + 20], y, 90
    if name == "two_of_60":
        X = rng.normal(size=(260, 60))
        return X, 3 * X[:, 40] + 2 * X[:, 50] + rng.normal(size=260), 60
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return X[:600], y[:600], 0.7


@cache
def split(name, seed):
    X, y, size = whole_set(name, np.random.default_rng(seed))
    train, test, y_train, y_test = train_test_split(X, y, train_size=size, random_state=seed)
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), y_train, scaler.transform(test), y_test


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "one_of_200", "five_classes"])
@pytest.mark.parametrize("id", [kind.id for kind in KINDS])
def test_a_classifier_is_within_ten_points_of_the_tree(id, name):
    lags = []
    for seed in SEEDS:
        X, y, *test = split(name, seed)
        tree = DecisionTreeClassifier(random_state=0).fit(X, y)
        lags.append(error(mllab.method(id).fit(X, y, seed=seed), *test) - error(tree, *test))
    assert np.mean(lags) < 0.1


@pytest.mark.parametrize("name", ["diabetes", "two_of_60"])
@pytest.mark.parametrize("id", [kind.id for kind in KINDS if "regress" in kind.tasks])
def test_a_regressor_is_within_a_tenth_of_the_variance_of_the_tree(id, name):
    lags = []
    for seed in SEEDS:
        X, y, fresh, truth = split(name, seed)
        models = mllab.method(id, task="regress").fit(X, y, seed=seed), DecisionTreeRegressor(random_state=0).fit(X, y)
        ours, trees = (np.mean((model.predict(fresh) - truth) ** 2) for model in models)
        lags.append((ours - trees) / truth.var())
    assert np.mean(lags) < 0.1


def test_gmdh_beats_a_constant_on_every_small_sample_of_a_sine():
    fresh, truth = generated("sine", 1000, seed=99)
    for seed in range(20):
        fitted = mllab.method("gmdh", task="regress").fit(*generated("sine", 50, seed=seed))
        assert np.mean((fitted.predict(fresh) - truth) ** 2) < 0.6 * truth.var(), seed


def test_rules_go_on_after_a_round_that_finds_nothing():
    X, y, *_ = split("digits", 0)
    assert len(mllab.method("rules", terms=2, attempts=2, rules=20).fit(X, y).model.rules) == 20


def test_a_formula_does_not_fit_an_outlier_with_a_term_that_explodes():
    x = np.sort(np.random.default_rng(0).normal(size=60))
    species = (
        mllab.method("symbolic", task="regress", generations=1).fit(x[:, None], x + 5 * (x == x[-1])).model.species
    )
    once = ("exp", (formula.FEATURE, 0))
    genome = np.array([species._gene(tree) for tree in (once, ("exp", once), (formula.FEATURE, 0))])
    assert species.sum_of(genome).trees == [once, (formula.FEATURE, 0)]


def test_relevance_is_the_best_intervals_lead_in_weighted_shares():
    rng = np.random.default_rng(0)
    X, own, weights = rng.integers(6, size=(40, 5)).astype(float), rng.random(40) < 0.3, rng.random(40)
    signed = np.where(own, weights / weights[own].sum(), -weights / weights[~own].sum())
    intervals = list(combinations(range(-1, 6), 2))
    expected = [max(abs(signed[(low < x) & (x <= high)].sum()) for low, high in intervals) for x in X.T]
    assert Relevance(X).to(own, weights) == pytest.approx(expected)
