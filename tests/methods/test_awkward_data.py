"""Data on which other tools have failed. Every method solves it, or says in a sentence what to change."""

from dataclasses import replace

import numpy as np
import pytest
from refusals import check_refusal
from support import CLASSIFIERS, EVERY_TASK, REGRESSORS, error, experiment_of, generated, served, show_everything

import mllab
from mllab.scene.messages import Panels, Picture, Statement

X, Y = generated("separable", 60)
LINE = np.column_stack([np.linspace(-2, 2, 30), np.full(30, 1.5)])
CLOUD = np.random.default_rng(0).normal(size=(30, 2)) / 3
CENTRES = 4.0 * np.column_stack(np.divmod(np.arange(15), 5))

SOLVABLE = {
    "a class on a line": (np.vstack([LINE, CLOUD]), np.repeat([0, 1], 30)),
    "a constant feature": (np.column_stack([np.full(60, 0.1), Y + X[:, 0] / 20]), Y),
    "labels 99 and 100": (X, Y + 99),
    "labels -1 and +1": (X, 2 * Y - 1),
    "text labels": (X, np.array(["<b>cat</b>", "=dog"])[Y]),
    "15 classes": (CENTRES.repeat(12, axis=0) + np.tile(CLOUD, (6, 1)), np.arange(15).repeat(12)),
}
EXTREME = {"tiny": X * 1e-9, "huge": X * 1e9, "offset": X + 1e9, "unequal": X * [1e-9, 1e9]}
DOUBTFUL = {
    "no points": (np.empty((0, 2)), []),
    "one point": (X[:1], Y[:1]),
    "one class": (X, 0 * Y),
    "two points": ([[0, 0], [1, 1]], [0, 1]),
    "a class with one point": (np.vstack([CLOUD, [[3, 3]]]), [0] * 30 + [1]),
    "one place": (np.ones((12, 2)), [0, 1] * 6),
    "two distinct points": (np.eye(2).repeat(8, axis=0), np.repeat([0, 1], 8)),
    "a far constant": ([[1, 99999], [2, 99999]], [0, 1]),
    **{name: (features, Y) for name, features in EXTREME.items()},
}


@pytest.mark.parametrize("id", CLASSIFIERS)
@pytest.mark.parametrize("case", SOLVABLE)
def test_solves(id, case):
    features, y = SOLVABLE[case]
    model = mllab.method(id, task="classify").fit(features, y)
    assert error(model, features, y) <= 0.06
    picture = served(experiment_of(mllab.method(id, task="classify"), features, y, standardise=True))[Picture]
    assert not picture.notice
    assert picture.train_error <= 0.06


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_equal_points_with_unequal_labels(id):
    features, y = np.vstack([X, X[:3]]), np.append(Y, 1 - Y[:3])
    assert error(mllab.method(id, task="classify").fit(features, y), X[3:], Y[3:]) <= 0.06


@pytest.mark.parametrize("id", REGRESSORS)
def test_a_constant_target(id):
    method = mllab.method(id, task="regress")
    assert np.allclose(method.fit(X, np.full(60, 7.3)).predict(X), 7.3, atol=0.1)
    assert not show_everything(experiment_of(method, X[:, :1], np.full(60, 7.3))).notice


@pytest.mark.parametrize("optimiser", ["exact", "newton", "gd", "sgd", "momentum", "adam"])
def test_separable_data_with_no_regulariser(optimiser):
    assert error(mllab.method("linear", regulariser="none", optimiser=optimiser).fit(X, Y), X, Y) == 0


@pytest.mark.parametrize("id", CLASSIFIERS)
@pytest.mark.parametrize("case", EXTREME)
def test_standardised_scales_change_nothing(id, case):
    plain, extreme = (
        experiment_of(mllab.method(id, task="classify"), each, Y, standardise=True) for each in (X, EXTREME[case])
    )
    expected, picture = served(plain)[Picture], served(extreme)[Picture]
    assert (picture.train_error, picture.test_error) == (expected.train_error, expected.test_error)


@pytest.mark.parametrize(("id", "task"), EVERY_TASK)
@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_right_answer_or_a_sentence(id, task, case):
    features, y = DOUBTFUL[case]
    method = mllab.method(id, task=task)
    experiment = experiment_of(method, features, y, held_out=0)
    replies = served(experiment)
    picture = replies[Picture]
    assert Statement in replies
    check_refusal(picture.notice, method, features, y)
    if picture.notice:
        with pytest.raises(mllab.InputError):
            method.fit(features, y)
        assert picture.backdrop or not replies[Panels].shown
        return
    show_everything(experiment)
    if task == "classify":
        # Equal points cannot be told apart, and on unequal scales only the larger feature counts.
        assert picture.train_error <= {"one place": 0.5, "unequal": 0.4}.get(case, 0.06)
    else:
        assert picture.train_error <= np.var(y) * 1.1 + 0.01


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_a_class_lost_to_the_split_or_the_eraser(id):
    experiment = experiment_of(mllab.method(id, task="classify"), np.vstack([[[5, 5]], X]), np.append(-1, Y))
    held_out = replace(experiment, held_out=0.6)
    erased = experiment.with_points(experiment.points.without(experiment.points.y == 0))
    assert show_everything(held_out).test_error >= 1 / held_out.testing.sum()
    assert served(erased)[Picture].train_error <= 0.06


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan, 1e200])
def test_values_that_are_no_numbers(value):
    with pytest.raises(mllab.InputError, match=r"infinite|gaps"):
        mllab.method("knn").fit(np.vstack([X, [value, 0]]), np.append(Y, 0))


@pytest.mark.parametrize(
    ("id", "settings", "advice"),
    [
        ("knn", {"k": 61}, "Lower k"),
        ("parzen", {"width": "variable", "k": 60}, "Lower k"),
        ("linear", {"loss": "quadratic", "optimiser": "gd", "rate": 5}, "Lower the learning rate"),
        ("linear", {"loss": "exponential", "optimiser": "sgd", "rate": 10}, "Lower the learning rate"),
        ("linear", {"optimiser": "sgd", "rate": 1000}, "Lower the learning rate"),
        ("kernel_descent", {"loss": "quadratic", "rate": 5}, "Lower the learning rate"),
        ("mlp", {"loss": "quadratic", "optimiser": "sgd", "rate": 10}, "Lower the learning rate"),
        ("svm", {"kernel": "linear", "margin": "hard"}, "Use a soft one"),
    ],
)
def test_settings_that_cannot_work(id, settings, advice):
    method, (features, y) = mllab.method(id, **settings), generated("moons", 60)
    with pytest.raises(mllab.InputError, match=advice):
        method.fit(features, y)
    assert advice in show_everything(experiment_of(method, features, y, held_out=0)).notice


def test_a_polynomial_kernel_on_a_far_constant_ends():
    with pytest.raises(mllab.InputError, match="Standardise"):
        mllab.method("svm", kernel="poly").fit(*DOUBTFUL["a far constant"])
