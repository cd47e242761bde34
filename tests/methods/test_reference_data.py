"""Published figures on public data."""

import numpy as np
import pytest
from support import error

import mllab


@pytest.mark.parametrize(
    ("id", "settings", "expected"),
    [
        ("knn", {"k": 1}, 0.150),
        ("knn", {"k": 5}, 0.130),
        ("linear", {"regulariser": "none"}, 0.114),
        ("linear", {"regulariser": "none", "optimiser": "gd", "rate": 3, "steps": 20_000}, 0.114),
        # With equal classes, least squares is Fisher's discriminant.
        ("linear", {"regulariser": "none", "loss": "quadratic"}, 0.108),
    ],
)
def test_ripley(shared_data, id, settings, expected):
    train, test = mllab.load(shared_data / "synth.tr"), mllab.load(shared_data / "synth.te")
    assert error(mllab.method(id, **settings).fit(train.X, train.y), test.X, test.y) == pytest.approx(expected)


def test_esl_mixture(shared_data):
    data = mllab.load(shared_data / "esl_mixture.txt")
    lattice = np.loadtxt(shared_data / "esl_mixture_lattice.csv", delimiter=",", skiprows=1)
    least_squares = mllab.method("linear", loss="quadratic", regulariser="none").fit(data.X, data.y)
    assert error(least_squares, data.X, data.y) == pytest.approx(0.27)
    assert error(mllab.method("knn", k=15).fit(data.X, data.y), data.X, data.y) == pytest.approx(0.155)
    for k, expected in ((1, 0.2955), (15, 0.2506)):
        answers = mllab.method("knn", k=k).fit(data.X, data.y).predict(lattice[:, :2])
        chance_of_error = np.where(answers == 1, 1 - lattice[:, 2], lattice[:, 2])
        assert chance_of_error @ lattice[:, 3] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("file", "degree", "weights", "certified"),
    [("Filip.dat", 10, 11, 0.334801051324544e-02), ("Longley.dat", 1, 7, 304.854073561965)],
)
def test_nist_least_squares(shared_data, file, degree, weights, certified):
    table = np.loadtxt(shared_data / file, skiprows=60)
    y, X = table[:, 0], table[:, 1:]
    residuals = mllab.method("linear", task="regress", degree=degree).fit(X, y).predict(X) - y
    assert np.sqrt(residuals @ residuals / (len(y) - weights)) == pytest.approx(certified, rel=1e-8)
