"""The compiled passes that NumPy can stand in for give what it and brute force do, and short jobs do not load them."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import generated

import mllab
from mllab.base.compiled import Loop
from mllab.base.grid_terms import GridTerms
from mllab.base.scores import NO_ANSWER, winners_and_leads
from mllab.base.tanh import tanh_in_place
from mllab.criteria.neighbours import NeighbourIndex
from mllab.figures.marks import xy
from mllab.model.best_on_grid import best_of_scores, best_of_terms
from mllab.optimisers.cluster_sums import count_and_sum_by_cluster, nearest_centres
from mllab.optimisers.tree_grower import sum_on_grid

XS = np.linspace(-3, 3, 83)
YS = np.linspace(-2.5, 2, 70)
GRID = xy(XS, YS[:, None]).reshape(-1, 2)


@pytest.fixture(autouse=True)
def loops_are_worth_loading(monkeypatch):
    monkeypatch.setattr(Loop, "_seconds_forgone", np.inf)


def unload_loops(monkeypatch):
    monkeypatch.setattr(Loop, "may_compile", lambda: False)
    for loop in Loop.every:
        monkeypatch.setattr(loop, "_machine_code", None)


@pytest.fixture(params=["compiled", "by NumPy"])
def both_ways(request, monkeypatch):
    if request.param == "by NumPy":
        unload_loops(monkeypatch)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_tanh_of_a_map_is_right_to_the_last_digits(kind, both_ways):
    sizes = np.concatenate([np.linspace(0, 25, 20_000), np.geomspace(1e-30, 1e30, 500), [np.inf, np.nan]])
    values = np.stack([sizes, -sizes]).astype(kind)
    expected = [[math.tanh(x) for x in row] for row in values]
    for laid_out in (values.copy(), np.asfortranarray(values)):
        assert tanh_in_place(laid_out) is laid_out
        np.testing.assert_allclose(laid_out, expected, rtol=8 * np.finfo(kind).eps)
        assert np.nanmax(np.abs(laid_out)) <= 1


def test_a_loop_is_loaded_once_doing_without_it_has_cost_enough(monkeypatch):
    monkeypatch.setattr(Loop, "every", [])
    monkeypatch.setattr(Loop, "_seconds_forgone", 0.0)
    loop = Loop(lambda: 7, "i8()")
    answers = [loop.is_worth_loading(0.01) for _ in range(100)]
    assert answers == sorted(answers)
    assert 10 < answers.index(True) < 90
    monkeypatch.setattr(Loop, "may_compile", lambda: False)
    assert not loop.is_worth_loading(0.01)


def test_a_short_job_does_not_load_numba():
    program = """
import sys, numpy as np, mllab
X = np.random.default_rng(0).normal(size=(300, 2))
axis = np.linspace(-3, 3, 512)
for id in "kmeans", "mixture", "linear", "quadratic", "naive_bayes", "knn":
    mllab.decision_map(mllab.method(id).fit(X, X[:, 0] > X[:, 1] ** 2), axis, axis)
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("features", [1, 2, 9])
@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("unit", [1, 2.0**-300, 2.0**300])
def test_the_first_of_the_nearest_centres_and_the_clusters_sums(features, power, unit, both_ways):
    X = np.random.default_rng(0).integers(-2, 3, (203, features)) * float(unit)
    X.flags.writeable = False
    centres = X[[0, 1, 2, 1, 3]]
    costs = (np.abs(X[:, None] - centres) ** power).sum(axis=2)
    members, least = nearest_centres(X, centres, power)
    assert np.array_equal(members, costs.argmin(axis=1))
    assert np.array_equal(least, costs.min(axis=1))
    counts, sums = count_and_sum_by_cluster(X, members, 6)
    assert counts[:, 0].tolist() == [np.sum(members == j) for j in range(6)]
    assert np.array_equal(sums, [X[members == j].sum(axis=0) for j in range(6)])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_kmeans_takes_the_same_steps_before_the_loops_are_compiled(metric, monkeypatch):
    X = np.random.default_rng(0).normal(size=(300, 7))
    method = mllab.method("kmeans", k=5, restarts=2, metric=metric)
    compiled = method.fit(X).model
    unload_loops(monkeypatch)
    plain = method.fit(X).model
    assert plain.step == compiled.step
    assert np.allclose(plain.centres, compiled.centres, rtol=1e-14, atol=0)


def test_trees_are_summed_on_cuts_on_repeated_coordinates_and_beyond_the_data(both_ways):
    trees = [member.tree for member in mllab.method("forest", trees=3).fit(*generated("mixture", 40)).model.members]
    on_cuts = [np.sort(np.tile(trees[0].cuts(j), 2)) for j in (0, 1)]
    for xs, ys in on_cuts, (XS[:1], YS), (XS + 99, YS - 99):
        expected = sum(tree.answers(xy(xs, ys[:, None]).reshape(-1, 2)) for tree in trees)
        assert np.allclose(sum_on_grid(trees, xs, ys).reshape(3, -1).T, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_winners_and_leads_with_ties_gaps_and_infinities(classes):
    values = [0, 1, 2, 2.5, -np.inf, np.inf, np.nan]
    scores = np.random.default_rng(0).choice(values, (classes, 20, 37), p=[0.22] * 4 + [0.04] * 3)
    with np.errstate(invalid="ignore"):
        expected_winners, expected_leads = winners_and_leads(np.moveaxis(scores, 0, -1))
    winners, leads = best_of_scores(scores)
    assert (winners == NO_ANSWER).any()
    assert np.array_equal(winners, expected_winners)
    assert np.array_equal(leads, expected_leads)
    # The same scores, all in one row, can be given as terms.
    row = scores.reshape(classes, -1)
    winners, leads = best_of_terms(GridTerms.added(np.zeros((classes, 1)), row))
    assert np.array_equal(winners[0], expected_winners.ravel())
    assert np.array_equal(leads[0], expected_leads.ravel())


def test_terms_are_ranked_as_their_sums_are(both_ways):
    rng = np.random.default_rng(0)
    down, down_factor = rng.integers(-3, 4, (2, 4, 9, 1)).astype(float)
    across, across_factor = rng.integers(-3, 4, (2, 4, 1, 37)).astype(float)
    scores = down + across + down_factor * across_factor
    terms = GridTerms(*map(np.squeeze, (down, across, down_factor, across_factor)))
    terms.down.flags.writeable = False
    winners, leads = best_of_terms(terms)
    assert np.array_equal(terms.scores(), scores)
    assert np.array_equal(winners, scores.argmax(axis=0))
    assert np.array_equal(leads, np.diff(np.sort(scores, axis=0), axis=0)[-1])


@pytest.mark.parametrize(("down", "across"), [((1, 4), (1, 5)), ((3, 4), (2, 5))])
def test_terms_that_do_not_match_are_refused(down, across):
    with pytest.raises(ValueError, match="two or more classes"):
        best_of_terms(GridTerms.added(np.zeros(down), np.zeros(across)))


OBJECTS = {
    "scattered": lambda X: X,
    "with copies": lambda X: X.round(),
    "on a line": lambda X: X * (1, 0),
    "at one place": lambda X: X * 0,
    "close together": lambda X: X * 1e-9,
    "as few as are asked": lambda X: X[:15],
}


@pytest.mark.parametrize("kind", OBJECTS)
@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-170, 0), (1e90, 0), (1e-3, 1e9)])
def test_the_neighbours_are_the_trees(kind, unit, origin):
    objects = OBJECTS[kind](np.random.default_rng(0).normal(size=(120, 2))) * unit + origin
    places = np.concatenate([GRID[::7] * unit + origin, objects])
    for k in (1, 4, 15):
        distances, nearest = NeighbourIndex(objects).query(places, k)
        expected_distances, expected = KDTree(objects).query(places, range(1, k + 1))
        assert np.array_equal(nearest, expected)
        assert np.allclose(distances, expected_distances, rtol=1e-12, atol=0)


@pytest.mark.parametrize("copies", [1, 600])
@pytest.mark.parametrize("k", [1, 9, 50])
def test_the_neighbours_are_the_nearest_among_strays_and_many_copies(k, copies):
    rng = np.random.default_rng(0)
    objects = rng.standard_cauchy((300, 2)).repeat([copies, *[1] * 299], axis=0)
    places = np.concatenate([rng.standard_cauchy((500, 2)) ** 3, objects[:40]])
    objects.flags.writeable = places.flags.writeable = False
    distances, nearest = NeighbourIndex(objects).query(places, k)
    every = np.linalg.norm(places[:, None] - objects, axis=2)
    assert np.allclose(distances, np.sort(every)[:, :k], rtol=1e-12, atol=0)
    assert np.allclose(distances, np.take_along_axis(every, nearest, 1), rtol=1e-12, atol=0)
    assert np.diff(np.sort(nearest)).all()


@pytest.mark.parametrize("id", ["linear", "quadratic", "kmeans", "knn", "forest", "gradient_boosting", "dbscan"])
def test_the_map_is_the_same_before_the_loops_are_compiled(id, monkeypatch):
    model = mllab.method(id).fit(*generated("mixture", 40))
    compiled = mllab.decision_map(model, XS, YS)
    unload_loops(monkeypatch)
    interpreted = mllab.decision_map(model, XS, YS)
    assert np.array_equal(interpreted.labels, compiled.labels)
    assert np.allclose(interpreted.confidence, compiled.confidence, atol=1e-6)


@pytest.mark.parametrize("id", ["tree", "gradient_boosting", "forest", "naive_bayes", "knn"])
@pytest.mark.parametrize("labels", [(0, 1), (1, 2), (False, True), (0.0, 1.0), ("no", "yes")])
def test_the_map_has_predicts_labels_on_axes_in_any_order(id, labels):
    X, y = generated("moons", 60)
    model = mllab.method(id).fit(X, np.array(labels)[np.unique(y, return_inverse=True)[1]])
    xs = np.random.default_rng(0).permutation(XS[::4])
    ys = YS[::-4]
    expected = model.predict(xy(xs, ys[:, None]).reshape(-1, 2))
    answers = mllab.decision_map(model, xs, ys)
    assert answers.labels.dtype == expected.dtype
    assert np.array_equal(answers.labels.ravel(), expected)
    assert answers.confidence.shape == answers.answered.shape == (len(ys), len(xs))
