"""Ranking with one score, for ordered classes and for values."""

import numpy as np
import pytest
from scipy.stats import kendalltau
from sklearn.linear_model import LogisticRegression
from support import experiment_of, show_everything

import mllab
from mllab.data.class_order import class_ranks, names_imply_order
from mllab.figures.figure import Focus
from mllab.model.view import method_view, model_view

GRADES = np.array(["low", "medium", "high"])


def graded(size=60):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, 2))
    y = X @ [1.0, -0.5] + 0.5 * rng.normal(size=size)
    return X, y, np.digitize(y, [-0.4, 0.7])


def every_pair(y):
    return np.array([(i, j) for i in range(len(y)) for j in range(len(y)) if y[i] < y[j]])


@pytest.mark.parametrize(
    "names",
    [
        "-10|-2|1e-05|0.25|0.5|2|10",
        "grade-2|grade-10",
        "<5|5-9|10-19|20+",
        "<=50K|>50K",
        "very_low|Low|medium|HIGH",
        "S|M|L|XL",
        "bad|fair|good",
        "IV|V|IX",
        "A|b|C",
    ],
)
def test_names_give_the_order(names):
    ordered = names.split("|")
    for given in sorted(ordered), ordered[::-1]:
        assert [given[k] for k in class_ranks(given).argsort()] == ordered
    assert names_imply_order(ordered)


def test_the_card_owns_up_to_an_order_by_the_alphabet():
    X, _, grades = graded()
    method = mllab.method("ranking", ordered=True, steps=5)
    for names, words in (GRADES, "is low ≺ medium ≺ high."), (np.array(["oak", "elm", "ash"]), "alphabet: ash ≺ elm"):
        assert words in method_view(method).remarks(method.fit(X, names[grades]).model.sample)[0]


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_the_weights_are_those_of_a_logistic_regression_on_pairs(task):
    X, y, grades = graded()
    order, answers = (grades, GRADES[grades]) if task == "classify" else (y, y)
    settings = {"degree": 1, "optimiser": "gd", "schedule": "constant", "steps": 400, "tau": 0.01, "ordered": True}
    model = mllab.method("ranking", task=task, **settings).fit(X, answers).model
    lower, upper = every_pair(order).T
    assert sorted(map(tuple, model.pairs)) == list(zip(lower, upper, strict=True))
    differences = X[upper] - X[lower]
    peer = LogisticRegression(C=1 / (4 * 0.01 * len(lower) * np.log(2)), fit_intercept=False, tol=1e-10)
    peer.fit(np.vstack([differences, -differences]), np.repeat([1, 0], len(lower)))
    assert np.allclose(model.weights[1:], peer.coef_[0], atol=1e-4)
    wrong = np.mean(differences @ peer.coef_[0] < 0)
    assert model.wrong_share(model.weights) == pytest.approx(wrong)
    assert f"{wrong:.1%} of {len(lower):,} pairs" in model_view(model).panels()["Order"](Focus()).caption


def test_thresholds_cut_one_score_and_keep_the_shares():
    X, _, grades = graded()
    fitted = mllab.method("ranking", ordered=True).fit(X, GRADES[grades])
    by_score = np.argsort(X @ fitted.model.weights[1:])
    assert list(fitted.predict(X)[by_score]) == list(GRADES[np.sort(grades)])


def test_values_matter_only_by_their_order():
    X, y, _ = graded()
    method = mllab.method("ranking", task="regress", degree=1)
    fitted = method.fit(X, y)
    model = fitted.model
    assert np.array_equal(model.weights, method.fit(X, np.exp(5 * y)).model.weights)
    assert model.wrong_share(model.weights) == pytest.approx((1 - kendalltau(fitted.predict(X), y).statistic) / 2)
    scores = X @ model.weights[1:]
    assert np.allclose(fitted.predict(X), np.polyval(np.polyfit(scores, y, 1), scores))
    assert np.all(method.fit(X, np.full(len(X), 7.0)).predict(X) == 7)


def test_ordered_classes_are_worked_out_and_drawn():
    X, _, grades = graded(30)
    method = mllab.method("ranking", ordered=True, steps=20)
    model = method.fit(X, GRADES[grades]).model
    assert np.allclose(model_view(model).worked_step(Focus()).outcome, model.weights)
    show_everything(experiment_of(method, X, GRADES[grades], standardise=True))
