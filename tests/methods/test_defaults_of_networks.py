"""The defaults of Bayesianism and Connectionism keep within 10 points of a CART tree, or their cards say why not."""

from functools import cache

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import error

import mllab
from mllab.schools.common.remarks import card_for

KINDS = [kind for kind in mllab.methods() if kind.school in ("bayesianism", "connectionism")]
CLASSIFIERS, REGRESSORS = ([kind.id for kind in KINDS if task in kind.tasks] for task in ("classify", "regress"))


def shifted(rng, objects, features, telling, shift):
    X, y = rng.normal(size=(objects, features)), np.arange(objects) % 2
    X[:, :telling] += shift * y[:, None]
    return X, y


def correlated(rng):
    y = 1 * (np.arange(100) % 4 == 0)
    factors = rng.normal(size=(100, 5)) + np.outer(y, [3, 2, 0, 0, 0])
    return factors @ rng.normal(size=(5, 50)) + rng.normal(size=(100, 50)), y


def binary(rng):
    y = np.arange(60) % 2
    return 1.0 * (rng.random((60, 60)) < 0.15 + 0.7 * np.outer(y, np.arange(60) < 15)), y


def sum_of_five(rng):
    X = rng.normal(size=(100, 48))
    return X, X[:, :5].sum(axis=1) + rng.normal(size=100)


DATA = {
    "iris": lambda rng: datasets.load_iris(return_X_y=True),
    "wine": lambda rng: datasets.load_wine(return_X_y=True),
    "cancer": lambda rng: datasets.load_breast_cancer(return_X_y=True),
    "digits": lambda rng: [part[:600] for part in datasets.load_digits(return_X_y=True)],
    "square": lambda rng: shifted(rng, 100, 48, 10, 2.5),
    "wide": lambda rng: shifted(rng, 80, 100, 20, 1.5),
    "correlated": correlated,
    "binary": binary,
    "needle": lambda rng: shifted(rng, 60, 200, 1, 6),
    "diabetes": lambda rng: datasets.load_diabetes(return_X_y=True),
    "sum of five": sum_of_five,
}


@cache
def halves(name, seed):
    X, y = DATA[name](np.random.default_rng(seed))
    strata = y if y.dtype.kind == "i" else None
    X, fresh, y, truth = train_test_split(X, y, test_size=0.5, random_state=seed, stratify=strata)
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(fresh), truth


def lag(method, name):
    """Behind the tree, in the share of wrong answers or of the target's variance."""
    lags = []
    for seed in (50, 51):
        X, y, fresh, truth = halves(name, seed)
        tree = (DecisionTreeClassifier if method.task == "classify" else DecisionTreeRegressor)(random_state=0)
        own, trees = (
            error(model, fresh, truth)
            if method.task == "classify"
            else np.mean((model.predict(fresh) - truth) ** 2) / truth.var()
            for model in (method.fit(X, y), tree.fit(X, y))
        )
        lags.append(own - trees)
    return np.mean(lags)


def note_on(method, name):
    X, y, *_ = halves(name, 50)
    sample = mllab.method("knn", task=method.task).fit(X, y).model.sample
    return card_for(method, len(sample.classes), sample).note


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_a_classifier_keeps_up_with_the_tree(id):
    names = ["iris", "wine", "cancer", "digits", "square", "wide", "correlated", "binary"]
    lags = {name: lag(mllab.method(id, task="classify"), name) for name in names}
    assert max(lags.values()) <= 0.1, lags


@pytest.mark.parametrize("id", REGRESSORS)
def test_a_regressor_keeps_up_with_the_tree(id):
    method = mllab.method(id, task="regress")
    assert lag(method, "diabetes") <= 0.1
    if id == "linear":
        assert "Try the L1 penalty" in note_on(method, "sum of five")
        method = mllab.method(id, task="regress", regulariser="l1", tau=0.1)
    assert lag(method, "sum of five") <= 0.1


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_the_card_warns_of_idle_features_only_on_wide_data(id):
    method = mllab.method(id, task="classify")
    assert "idle ones can drown the rest" in note_on(method, "needle")
    assert "idle" not in note_on(method, "iris")


@pytest.mark.parametrize("id", ["fisher", "quadratic"])
def test_the_automatic_shrinkage_does_not_depend_on_the_units(id):
    X, y, fresh, _ = halves("correlated", 50)
    units = np.geomspace(0.01, 1000, 50)
    method = mllab.method(id)
    assert np.allclose(method.fit(X * units, y).probabilities(fresh * units), method.fit(X, y).probabilities(fresh))
