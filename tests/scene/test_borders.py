"""The map's borders are compared with contourpy's lines."""

import numpy as np
import pytest
from contourpy import LineType, contour_generator

from mllab.figures import borders as module
from mllab.figures.borders import borders


def pieces(points):
    """Give the straight pieces, each with its direction."""
    pairs = np.hstack([points[:-1], points[1:]]).round(9)
    return sorted(map(tuple, pairs[~np.isnan(pairs).any(axis=1)].tolist()))


def contour(values):
    return contour_generator(z=values, line_type=LineType.ChunkCombinedNan).lines(0.0)[0][0]


@pytest.fixture
def unthinned(monkeypatch):
    monkeypatch.setattr(module, "thinned_line", lambda points: points)


@pytest.mark.parametrize("shape", [(2, 2), (2, 9), (9, 2), (23, 31)])
def test_a_border_is_the_level_line_in_as_few_strokes(unthinned, shape):
    values = np.random.default_rng(3).normal(size=shape)
    found = borders(values > 0.2, values, level=0.2)
    expected = contour(values - 0.2)
    assert pieces(found) == pieces(expected)
    assert np.isnan(found[:, 0]).sum() == np.isnan(expected[:, 0]).sum() + 1


@pytest.mark.parametrize("midway", [True, False])
def test_every_region_but_the_lowest_is_outlined(unthinned, midway):
    rng = np.random.default_rng(4)
    regions = rng.integers(-1, 4, size=(17, 12))
    leads = np.ones(regions.shape) if midway else rng.random(regions.shape)
    expected = [piece for k in range(4) for piece in pieces(contour(np.where(regions == k, leads, -leads)))]
    assert pieces(borders(regions, None if midway else leads)) == sorted(expected)


def test_leads_of_zero_and_infinity_place_the_border():
    regions = np.array([[0, 1], [0, 1]])
    for lead in (0.0, np.inf):
        assert borders(regions, np.full((2, 2), lead, dtype=np.float32))[:-1, 0].tolist() == [0.5, 0.5]


@pytest.mark.parametrize("regions", [np.zeros((5, 5)), np.arange(5)[None], np.arange(5)[:, None]])
def test_one_region_or_one_row_has_no_border(regions):
    assert borders(regions).shape == (0, 2)
