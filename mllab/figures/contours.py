"""Lines of equal value on a grid, thinned so that they are quick to draw."""

from collections.abc import Sequence

import numpy as np
from contourpy import LineType, contour_generator

from mllab.base.arrays import Array, Floats, Ints

_NOTHING = np.empty((0, 2))


def level_lines(values: Array, level: float) -> Floats:
    """Trace the lines at one level as (column, row) positions, with a row of NaN between lines."""
    return lines_by_level(values, [level])[0]


def lines_by_level(values: Array, levels: Sequence[float]) -> list[Floats]:
    if min(values.shape) < 2 or not levels:
        return [_NOTHING] * len(levels)
    contours = contour_generator(z=values, line_type=LineType.ChunkCombinedNan)
    found = (contours.lines(level)[0][0] for level in levels)
    return [_NOTHING if points is None else thinned_line(np.asarray(points)) for points in found]


def thinned_line(points: Floats) -> Floats:
    """Keep the ends and corners, a point for every few degrees of turn, and every twelfth point."""
    if len(points) < 3:
        return points
    steps = points[1:] - points[:-1]
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    turns = np.abs((angles[1:] - angles[:-1] + np.pi) % (2 * np.pi) - np.pi)
    turned = np.floor(np.where(np.isnan(turns), 1.0, turns).cumsum() / 0.06)
    keep = np.ones(len(points), dtype=bool)
    keep[1] = turned[0] > 0
    keep[2:-1] = turned[1:] > turned[:-1]
    keep[::12] = True
    return points[keep]


def read_grid(values: Floats, xs: Floats, ys: Floats, places: Floats) -> Floats:
    """Read values of shape (len(ys), len(xs)) at any places, along straight lines between the nodes."""
    column, right = _cells(xs, places[:, 0])
    row, up = _cells(ys, places[:, 1])
    lower = (1 - right) * values[row, column] + right * values[row, column + 1]
    upper = (1 - right) * values[row + 1, column] + right * values[row + 1, column + 1]
    return np.asarray((1 - up) * lower + up * upper)


def _cells(lines: Floats, places: Floats) -> tuple[Ints, Floats]:
    """Find the line before each place, and the share of the way from it to the next."""
    before = np.clip(np.searchsorted(lines, places) - 1, 0, len(lines) - 2)
    return before, (places - lines[before]) / np.diff(lines)[before]
