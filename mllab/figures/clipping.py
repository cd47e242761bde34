"""Cutting polygons and lines in space, to keep the part where a level is not negative."""

import numpy as np

from mllab.base.arrays import Floats, Ints


def clipped_polygons(polygons: Floats, levels: Floats) -> tuple[Floats, Ints]:
    """Cut polygons (n, corners, 3) by their corners' levels. Return what is left, and the polygon that each came from.

    Every polygon gains one corner, which repeats another where it is not needed.
    """
    kept = np.flatnonzero((levels > 0).any(axis=1) | (levels == 0).all(axis=1))
    polygons = polygons[kept]
    levels = levels[kept]
    count, corners = levels.shape
    next_levels = np.roll(levels, -1, axis=1)
    crosses = (levels >= 0) != (next_levels >= 0)
    shares = np.divide(levels, levels - next_levels, out=np.zeros_like(levels), where=crosses)
    crossings = polygons + shares[..., None] * (np.roll(polygons, -1, axis=1) - polygons)
    candidates = np.stack([polygons, crossings], axis=2).reshape(count, 2 * corners, 3)
    used = np.stack([levels >= 0, crosses], axis=2).reshape(count, 2 * corners)
    used_first = np.argsort(~used, axis=1, kind="stable")
    last = used.sum(axis=1, keepdims=True) - 1
    rows = np.arange(count)[:, None]
    return candidates[rows, used_first[rows, np.minimum(np.arange(corners + 1), last)]], kept


def clipped_line(points: Floats, levels: Floats) -> Floats:
    """Cut a line by its points' levels. A row of NaN lifts the pen, here as in the result."""
    if len(points) < 2:
        return points[:0]
    next_levels = np.append(levels[1:], np.nan)
    crosses = ((levels >= 0) & (next_levels < 0)) | ((levels < 0) & (next_levels >= 0))
    shares = np.divide(levels, levels - next_levels, out=np.zeros_like(levels), where=crosses)
    crossings = points + shares[:, None] * (np.roll(points, -1, axis=0) - points)
    candidates = np.stack([np.where(levels[:, None] >= 0, points, np.nan), crossings], axis=1)
    line: Floats = candidates[np.column_stack([np.ones_like(crosses), crosses])]
    lifted = np.isnan(line[:, 0])
    return np.asarray(line[~(lifted & np.append(True, lifted[:-1]))])
