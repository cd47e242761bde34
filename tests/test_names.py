"""A name that is searched for leads to the method, and the settings, that textbooks mean by it."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge

import mllab
from mllab.schools.names import SYNONYMS, VARIANTS, Found, search

EVERYTHING = search(mllab.methods(), "", "classify")


def first(words, task="classify"):
    found = search(mllab.methods(), words, task)[0]
    return found.method(task if task in found.tasks else found.tasks[0])


@pytest.mark.parametrize(
    ("words", "id", "settings"),
    [
        ("k-NN", "knn", {}),
        ("em", "mixture", {}),
        ("boost", "adaboost", {}),
        ("LDA", "fisher", {"shrinkage": 0}),
        ("svm", "svm", {"kernel": "rbf"}),
        ("linear", "linear", {"task": "classify"}),
        ("perceptron", "perceptron", {}),
        ("logistic", "linear", {"task": "classify", "loss": "logistic"}),
        ("lasso", "linear", {"task": "classify", "regulariser": "l1"}),
        ("lasso regression", "linear", {"task": "regress", "regulariser": "l1"}),
        ("least squares", "linear", {"task": "regress", "regulariser": "none"}),
        ("elastic-net", "linear", {"regulariser": "elastic_net"}),
        ("SGD", "linear", {"optimiser": "sgd"}),
        ("gradient descent", "linear", {"optimiser": "gd"}),
        ("Adam", "linear", {"optimiser": "adam"}),
        ("Nadaraya–Watson", "parzen", {"task": "regress"}),
        ("KDE", "parzen", {"task": "density"}),
        ("SVR", "svm", {"task": "regress"}),
        ("MAP", "gaussian", {"estimate": "map"}),
        ("catboost", "gradient_boosting", {"oblivious": True, "ordered": True}),
    ],
)
def test_a_name_sets_what_it_names(words, id, settings):
    method = first(words)
    assert method.id == id
    assert {name: getattr(method, name) for name in settings} == settings


def test_the_named_regressions_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4))
    y = X[:, 0] - 2 * X[:, 1] + 0.1 * rng.normal(size=60)
    lasso = Lasso(alpha=first("lasso", "regress").tau / 2, tol=1e-10).fit(X, y)
    assert (lasso.coef_ == 0).sum() == 2
    ridge = Ridge(alpha=len(X) * first("ridge", "regress").tau).fit(X, y)
    plain = LinearRegression().fit(X, y)
    assert not np.allclose(ridge.coef_, plain.coef_, atol=0.01)
    for words, peer in {"lasso": lasso, "ridge": ridge, "least squares": plain}.items():
        assert first(words, "regress").fit(X, y).predict(X) == pytest.approx(peer.predict(X), abs=1e-4)

    labels = y + 2 * rng.normal(size=60) > 0
    method = first("logistic regression", "regress")
    peer = LogisticRegression(C=1 / (2 * len(X) * method.tau), tol=1e-10).fit(X, labels)
    assert method.fit(X, labels).probabilities(X) == pytest.approx(peer.predict_proba(X), abs=1e-2)


def test_every_name_belongs_to_a_method():
    assert {*SYNONYMS, *VARIANTS} <= {kind.id for kind in mllab.methods()}


@pytest.mark.parametrize("found", [each for each in EVERYTHING if each.variant], ids=lambda found: found.names[0])
def test_a_variant_is_found_first_by_each_name_and_its_settings_take_effect(found: Found):
    for task in found.tasks:
        method = found.method(task)
        assert all(method.parameters()[name].when(method) for name in found.variant.settings)
        assert all(search(mllab.methods(), name, task)[0] == found for name in found.names)
