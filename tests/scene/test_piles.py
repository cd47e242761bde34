"""Objects at one spot, against a plain count."""

from collections import Counter

import numpy as np
import pytest
from support import experiment_of

import mllab
from mllab.figures.marks import Dots
from mllab.scene.piles import Piles
from mllab.scene.point_marks import point_marks


def class_dots(points, ink, filled=True):
    return Dots(np.array(points, dtype=float), ink, size=8, shape="class", filled=filled)


@pytest.mark.parametrize("unit", [1, 0.1, 1e-9, 2.0**40])
def test_every_object_is_alone_or_counted_at_its_own_spot(unit):
    rng = np.random.default_rng(0)
    X = rng.normal(0, 8, (900, 2)).round() * unit
    y = rng.integers(3, size=900)
    piles = Piles.among(point_marks(experiment_of(mllab.method("knn"), X, y), with_test=True), 900)
    found = Counter((*place, dots.ink) for dots in piles.alone for place in dots.points.tolist())
    for dots, counts in zip(piles.groups, piles.counts, strict=True):
        found.update({(*place, dots.ink): count for place, count in zip(piles.places.tolist(), counts, strict=True)})
    assert +found == Counter((*place, label) for place, label in zip(X.tolist(), y.tolist(), strict=True))
    assert len(piles.places) == sum(count > 1 for count in Counter(map(tuple, X.tolist())).values())


def test_points_that_only_lie_close_or_mirror_each_other_make_no_pile():
    points = [[1, 1], [-1, -1], [1, -1], [1, 2], [2, 1], [1 + 1e-15, 1]]
    assert Piles.among([class_dots(points, 0)], 10) is None
    assert Piles.among([class_dots([[0.0, 1], [-0.0, 1]], 0)], 10).totals.tolist() == [2]


def test_a_pie_has_each_class_in_proportion_and_a_pile_of_one_class_keeps_its_symbol():
    groups = [
        class_dots([[0, 0], [5, 5]], 1, filled=False),
        class_dots([[0, 0]], 0),
        class_dots([[0, 0], [0, 0], [5, 5]], 1),
    ]
    piles = Piles.among(groups, 10)
    marks = [dots for dots in piles.marks(piles.diameters(np.array([100, 100]), 500)) if len(dots.points)]
    slices = [(dots.ink, dots.filled, *dots.sweeps, *dots.size) for dots in marks if dots.sweeps is not None]
    assert slices == [(1, False, 1, 16), (1, True, 0.75, 16), (0, True, 0.25, 16)]
    (whole,) = (dots for dots in marks if dots.sweeps is None)
    assert (whole.ink, whole.shape, whole.filled, whole.points.tolist()) == (1, "class", True, [[5, 5]])
    assert whole.size**2 == pytest.approx(2 * 8**2)


def test_a_pile_of_values_shows_their_mean():
    piles = Piles.among([Dots(np.zeros((3, 2)), shades=np.array([0, 0.3, 0.9]))], 10)
    (mark,) = (dots for dots in piles.marks(np.array([10.0])) if len(dots.points))
    assert mark.shades == pytest.approx([0.4])
