"""The borders between the regions of a map, by marching squares.

A cell has a pixel at each corner. A border crosses every side whose two corners differ, and runs from cell to cell with
its region on the left. Only the cells on a border are looked at, which on a map are about one in a hundred.
Corners and sides are numbered anticlockwise from the lower left, and side k leads from corner k to the next.
"""

from itertools import chain

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.figures.contours import thinned_line

_NEXT = np.array([1, 2, 3, 0])
_OPPOSITE = np.array([2, 3, 0, 1])
_CORNER_BITS = np.array([1, 2, 4, 8], dtype=np.uint8)
_CORNER_PLACES = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
_SIDE_DIRECTIONS = _CORNER_PLACES[_NEXT] - _CORNER_PLACES
_END = -1


def _exit_side(holds_centre: int, corners: int, entry: int) -> int:
    """`corners` has a bit for each corner in the region. The centre matters only if those are diagonally opposite."""
    sides = [(entry + turn) % 4 for turn in ((1, 2, 3) if holds_centre else (3, 2, 1))]
    exits = (side for side in sides if not corners >> side & 1 and corners >> (side + 1) % 4 & 1)
    return next(exits, entry)


_EXITS = np.array([_exit_side(*case) for case in np.ndindex(2, 16, 4)]).reshape(2, 16, 4)


def borders(regions: Array, values: Array | None = None, level: float = 0.0) -> Floats:
    """Trace the borders as (column, row) positions, with a row of NaN after each line.

    A border passes between two pixels in proportion to how far their `values` are from `level`, or else midway.
    """
    width = regions.shape[1]
    cells = _mixed_cells(regions)
    if not len(cells):
        return np.empty((0, 2))
    pixels = cells[:, None] + np.array([0, 1, width + 1, width])
    owners = regions.take(pixels)
    depths = np.ones(pixels.shape) if values is None else _depths(values.take(pixels), level)

    # A border enters a cell by a side that begins in its region. Every border has two regions, so one is left out.
    entries = np.flatnonzero((owners != owners.take(_NEXT, axis=1)) & (owners != owners.min()))
    cell = entries // 4
    inside = owners.take(cell, axis=0) == owners.take(entries)[:, None]
    holds_centre = (depths.take(cell, axis=0) * (inside - 0.5)) @ np.ones(4) > 0
    exit_side = _EXITS[holds_centre.view(np.uint8), inside.view(np.uint8) @ _CORNER_BITS, entries % 4]

    # It enters the next cell by the opposite side, unless it has reached the map's edge. There its exit ends it.
    names = 4 * cells[cell] + entries % 4
    next_names = 4 * cells[cell] + (4 * np.array([-width, 1, width, -1]) + _OPPOSITE)[exit_side]
    following = np.searchsorted(names, next_names)
    last = np.flatnonzero(names.take(following, mode="clip") != next_names)
    following[last] = len(entries) + np.arange(len(last))
    crossings = np.concatenate([entries, 4 * cell[last] + exit_side[last]])
    path = _in_order(np.concatenate([following, np.full(len(last), _END)]))

    points = _places(crossings[path], cells, depths, width)
    points[path == _END] = np.nan
    return thinned_line(points)


def _mixed_cells(regions: Array) -> Ints:
    """List the cells whose corners differ, each by the number of its first corner's pixel."""
    corner = regions[:-1, :-1]
    mixed = np.zeros(regions.shape, dtype=bool)
    mixed[:-1, :-1] = (corner != regions[:-1, 1:]) | (corner != regions[1:, :-1]) | (corner != regions[1:, 1:])
    return np.flatnonzero(mixed)


def _depths(values: Array, level: float) -> Floats:
    """Two depths must have a sum that is finite, and above zero."""
    return np.asarray(np.abs(values.astype(np.float64) - level).clip(1e-300, 1e300))


def _in_order(following: Ints) -> Ints:
    """List the crossings line by line, with `_END` after each. A closed line comes back to its first crossing."""
    is_first = np.ones(len(following) + 1, dtype=bool)
    is_first[following] = False
    unvisited: list[int] = following.tolist()
    path = []
    for crossing in chain(np.flatnonzero(is_first[:-1]).tolist(), range(len(following))):
        if unvisited[crossing] != _END:
            while crossing != _END:
                path.append(crossing)
                unvisited[crossing], crossing = _END, unvisited[crossing]
            path.append(_END)
    return np.fromiter(path, np.int64, len(path))


def _places(crossings: Ints, cells: Ints, depths: Floats, width: int) -> Floats:
    """A crossing's number is 4 × its cell's place in `cells` + its side."""
    cell = crossings // 4
    side = crossings - 4 * cell
    near = depths.take(crossings)
    far = depths.take(4 * cell + _NEXT[side])
    places = _CORNER_PLACES.take(side, axis=0) + (near / (near + far))[:, None] * _SIDE_DIRECTIONS.take(side, axis=0)
    rows, columns = np.divmod(cells[cell], width)
    places[:, 0] += columns
    places[:, 1] += rows
    return np.asarray(places)
