"""On real and on wide data, the defaults of Analogism and Compositionism keep up with a CART tree."""

from functools import cache

import numpy as np
import pytest
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import error

import mllab
from mllab.model.view import method_view

METHODS = [kind for kind in mllab.methods() if kind.school in ("analogism", "compositionism")]
CLASSIFIERS = [kind.id for kind in METHODS if "classify" in kind.tasks]
REGRESSORS = [kind.id for kind in METHODS if "regress" in kind.tasks]


def shifted(y, features, useful, shift):
    """Gaussian noise, with the second class moved along the first few features."""
    X = np.random.default_rng(7).normal(size=(len(y), features))
    X[:, :useful] += shift * y[:, None]
    return X, y


@cache
def split(name):
    """Standardised training and test features, then their answers."""
    if name == "wide":
        X, y = shifted(np.arange(260) % 2, 100, 20, 1)
    elif name == "needles":
        X, y = shifted(np.arange(260) % 2, 100, 3, 2)
    elif name == "rare":
        X, y = shifted((np.arange(500) % 10 == 0).astype(int), 20, 20, 1)
    else:
        X, y = (each[:600] for each in getattr(datasets, f"load_{name}")(return_X_y=True))
    size = 60 if name in ("wide", "needles") else 0.6
    X, fresh, y, truth = train_test_split(X, y, train_size=size, random_state=7)
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), scaler.transform(fresh), y, truth


def points_behind_the_tree(id, name):
    X, fresh, y, truth = split(name)
    tree = DecisionTreeClassifier(random_state=0).fit(X, y)
    return 100 * (error(mllab.method(id).fit(X, y), fresh, truth) - error(tree, fresh, truth))


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "wide"])
@pytest.mark.parametrize("id", CLASSIFIERS)
def test_no_classifier_is_ten_points_behind_the_tree(id, name):
    assert points_behind_the_tree(id, name) <= 10


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_a_method_that_useless_features_mislead_says_so(id):
    note = method_view(mllab.method(id)).card(2).note
    assert points_behind_the_tree(id, "needles") <= 10 or "useless features" in note or "overfits" in note


@pytest.mark.parametrize("id", REGRESSORS)
def test_on_diabetes_every_regressor_beats_the_tree_and_a_constant(id):
    X, fresh, y, truth = split("diabetes")
    ours, tree = (
        np.mean((method.fit(X, y).predict(fresh) - truth) ** 2)
        for method in (mllab.method(id, task="regress"), DecisionTreeRegressor(random_state=0))
    )
    assert ours < min(tree, 0.85 * truth.var())


@pytest.mark.parametrize("id", ["parzen", "svm", "kernel_descent"])
def test_among_many_features_a_rare_class_is_still_answered(id):
    X, fresh, y, truth = split("rare")
    answers = mllab.method(id).fit(X, y).predict(fresh)
    assert answers[truth == 1].mean() > 0.4
    assert answers[truth == 0].mean() < 0.05


@pytest.mark.parametrize("id", ["forest", "bagging"])
def test_averaged_trees_match_scikit_learn_on_a_designed_experiment(id):
    """As in a simulation of buildings: a grid of settings, a few of which matter, and next to no noise."""
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(700, 8)).astype(float)
    y = X[:, 0] * X[:, 1] + 3 * np.sin(2 * X[:, 2]) + rng.normal(size=700) / 10
    ours, theirs = (
        np.mean((method.fit(X[:400], y[:400]).predict(X[400:]) - y[400:]) ** 2)
        for method in (mllab.method(id, task="regress"), RandomForestRegressor(25, random_state=0))
    )
    assert ours < 1.5 * theirs
