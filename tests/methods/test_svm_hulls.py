"""The SVM's dual as the nearest points of two hulls, against SciPy."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.spatial import ConvexHull

import mllab
from mllab.figures.marks import Area, Line
from mllab.files.figures import figure_named, render_context_of
from mllab.lessons.changes import changed
from mllab.optimisers.reduced_hull import reduced_hull
from mllab.schools.names import search


def hulls_of(**settings):
    workspace = changed(None, {"method": "svm", "size": 30, "held_out": 0, "tolerance": 1e-7, **settings})
    figure = figure_named("Convex hulls", workspace).content
    ends = next((mark.points for mark in figure.marks if isinstance(mark, Line) and mark.ink == "accent"), None)
    return render_context_of(workspace).model, figure, ends


def least_distance(gram, y, caps):
    products = gram * np.outer(y, y)
    sides = np.array([y > 0, y < 0], dtype=float)
    result = minimize(
        lambda a: (a @ products @ a, 2 * products @ a),
        (sides / sides.sum(axis=1, keepdims=True)).sum(axis=0),
        jac=True,
        method="SLSQP",
        bounds=[(0, cap) for cap in caps],
        constraints={"type": "eq", "fun": lambda a: sides @ a - 1, "jac": lambda a: sides},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    return result.fun**0.5


def test_a_hull_reaches_as_far_as_scipy_finds():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(40, 2))
    assert ConvexHull(reduced_hull(points, np.ones(40))).volume == pytest.approx(ConvexHull(points).volume, rel=1e-3)
    for caps in (np.full(40, 0.3), np.full(40, 1 / 40), rng.uniform(0.03, 0.2, 40)):
        corners = reduced_hull(points, caps)
        for direction in rng.normal(size=(6, 2)):
            best = linprog(-points @ direction, A_eq=np.ones((1, 40)), b_eq=[1], bounds=[(0, cap) for cap in caps])
            assert (corners @ direction).max() == pytest.approx(-best.fun, abs=0.005)


@pytest.mark.parametrize(
    "settings",
    [
        {"generator": "separable", "kernel": "linear", "margin": "hard"},
        {"generator": "blobs", "noise": 0.6, "kernel": "linear", "C": 0.1},
        {"generator": "blobs", "noise": 0.6, "balance": 0.3, "kernel": "linear", "C": 0.1, "rebalance": "weights"},
        {"generator": "circles", "kernel": "rbf", "margin": "hard"},
        {"generator": "circles", "kernel": "poly", "degree": 2, "C": 0.1},
    ],
)
def test_the_drawn_pair_is_the_nearest_and_spans_a_hard_margin(settings):
    model, figure, ends = hulls_of(**settings)
    X, y = model.sample.X, 2.0 * model.sample.y - 1
    machine = model.machine(0)
    caps = np.minimum(model.prices / (np.abs(machine.coefficients).sum() / 2), 1)
    distance = np.hypot(*(ends[0] - ends[1]))
    assert distance == pytest.approx(least_distance(model.kernel.gram(X, X), y, caps), rel=1e-4)
    # The drawn hulls come no nearer than that, and reach u and v.
    own, other = (mark.points @ (ends[0] - ends[1]) / distance for mark in figure.marks if isinstance(mark, Area))
    assert own.min() - other.max() == pytest.approx(distance, abs=0.005)
    is_hard = "margin" in settings
    assert (distance == pytest.approx(2 / machine.squared_norm**0.5, rel=1e-4)) == is_hard
    assert ("which is the margin's width" in figure.caption) == is_hard


def test_the_pair_follows_the_timeline():
    settings = {"generator": "separable", "kernel": "linear", "margin": "hard"}
    assert hulls_of(**settings, step=0)[2] is None
    model, figure, ends = hulls_of(**settings, step=1)
    assert "not final" in figure.caption
    assert np.sort(ends, axis=0) == pytest.approx(np.sort(model.sample.X[model.machines[0].pairs[1]], axis=0))


def test_hulls_that_meet_have_no_margin():
    square = {"X": [[1, 1], [-1, -1], [1, -1], [-1, 1]], "y": ["A", "A", "B", "B"], "method": "svm"}
    assert "w = 0" in figure_named("Convex hulls", changed(None, square | {"kernel": "linear"})).content.caption


def test_the_hulls_are_found_by_name():
    method = search(mllab.methods(), "convex hulls", "classify")[0].method("classify")
    assert (method.id, method.kernel) == ("svm", "linear")
