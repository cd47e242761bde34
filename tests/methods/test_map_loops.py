"""The compiled passes behind the decision map give what plain NumPy and SciPy do."""

import numpy as np
import pytest
from scipy.spatial import KDTree
from support import generated

import mllab
from mllab.base.compiled import Loop
from mllab.base.grid_terms import GridTerms
from mllab.base.scores import NO_ANSWER, winners_and_leads
from mllab.criteria.neighbours import NeighbourIndex
from mllab.figures.marks import xy
from mllab.model.best_on_grid import best_of_scores, best_of_terms

XS = np.linspace(-3, 3, 83)
YS = np.linspace(-2.5, 2, 70)
GRID = xy(XS, YS[:, None]).reshape(-1, 2)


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


def test_terms_are_ranked_as_their_sums_are():
    rng = np.random.default_rng(0)
    down, down_factor = rng.integers(-3, 4, (2, 4, 9, 1)).astype(float)
    across, across_factor = rng.integers(-3, 4, (2, 4, 1, 37)).astype(float)
    scores = down + across + down_factor * across_factor
    terms = GridTerms(*map(np.squeeze, (down, across, down_factor, across_factor)))
    winners, leads = best_of_terms(terms)
    assert np.array_equal(terms.scores(), scores)
    assert np.array_equal(winners, scores.argmax(axis=0))
    assert np.array_equal(leads, np.diff(np.sort(scores, axis=0), axis=0)[-1])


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


@pytest.mark.parametrize("id", ["linear", "quadratic", "kmeans", "knn", "forest", "gradient_boosting", "dbscan"])
def test_the_map_is_the_same_before_the_loops_are_compiled(id, monkeypatch):
    model = mllab.method(id).fit(*generated("mixture", 40))
    compiled = mllab.decision_map(model, XS, YS)
    monkeypatch.setattr(Loop, "may_compile", lambda: False)
    for loop in Loop.every:
        monkeypatch.setattr(loop, "_machine_code", None)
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
