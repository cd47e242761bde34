"""The borders between the regions of a map, by marching squares.

A cell has a pixel at each corner. A border crosses every side whose two corners differ, and runs from cell to cell with
its region on the left. Only the cells on a border are looked at, which on a map are about one in a hundred.
Corners and sides are numbered anticlockwise from the lower left, and side k leads from corner k to the next.
"""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.compiled import compiled
from mllab.figures.contours import thinned_line

_CORNER_COLUMNS = (0, 1, 1, 0, 0)
_CORNER_ROWS = (0, 0, 1, 1, 0)
_END = -1
_UNUSED = -2


def borders(regions: Array, values: Array | None = None, level: float = 0.0) -> Floats:
    """Trace the borders as (column, row) positions, with a row of NaN after each line.

    A border passes between two pixels in proportion to how far their `values` are from `level`, or else midway.
    """
    width = regions.shape[1]
    cells = _mixed_cells(regions)
    if not len(cells):
        return np.empty((0, 2))
    pixels = cells[:, None] + np.array([0, 1, width + 1, width])
    owners = regions.take(pixels).astype(np.int64)
    depths = np.ones(pixels.shape) if values is None else _depths(values.take(pixels), level)
    return thinned_line(_traced(cells, owners, depths, width))


def _mixed_cells(regions: Array) -> Ints:
    """List the cells whose corners differ, each by the number of its first corner's pixel."""
    width = regions.shape[1]
    pixels = regions.ravel()
    differs_across = pixels[:-1] != pixels[1:]
    mixed = differs_across[:-width] | differs_across[width:] | (pixels[: -width - 1] != pixels[width:-1])
    # No cell begins in the last column.
    mixed[width - 1 :: width] = False
    return np.flatnonzero(mixed)


def _depths(values: Array, level: float) -> Floats:
    """Two depths must have a sum that is finite, and above zero."""
    return np.asarray(np.abs(values.astype(np.float64) - level).clip(1e-300, 1e300))


def _exit_side(owners: Ints, depths: Floats, cell: int, entry: int) -> int:
    """Find where a border leaves the cell. The centre matters only if its region has two opposite corners."""
    region = owners[cell, entry]
    depth_at_centre = 0.0
    for corner in range(4):
        depth_at_centre += depths[cell, corner] if owners[cell, corner] == region else -depths[cell, corner]
    turn = 1 if depth_at_centre > 0 else 3
    side = (entry + turn) % 4
    while owners[cell, side] == region or owners[cell, (side + 1) % 4] != region:
        side = (side + turn) % 4
    return side


def _links(cells: Ints, owners: Ints, depths: Floats, width: int) -> tuple[Ints, Ints]:
    """For each crossing by which a border enters a cell, give its exit there, and its entry into the next cell.

    A crossing's number is 4 × its cell's place in `cells` + its side.
    """
    exits = np.empty(owners.size, dtype=np.int64)
    following = np.full(owners.size, _UNUSED, dtype=np.int64)
    strides = (-width, 1, width, -1)
    # Every border has two regions, so one is left out.
    lowest = owners.min()
    for cell in range(len(cells)):
        for side in range(4):
            region = owners[cell, side]
            if region == lowest or region == owners[cell, (side + 1) % 4]:
                continue
            exit_side = _exit_side(owners, depths, cell, side)
            exits[4 * cell + side] = 4 * cell + exit_side
            beyond = cells[cell] + strides[exit_side]
            neighbour = np.searchsorted(cells, beyond)
            is_on_the_map = neighbour < len(cells) and cells[neighbour] == beyond
            following[4 * cell + side] = 4 * neighbour + (exit_side + 2) % 4 if is_on_the_map else _END
    return exits, following


def _place(crossing: int, cells: Ints, depths: Floats, width: int) -> tuple[float, float]:
    cell, side = divmod(crossing, 4)
    row, column = divmod(cells[cell], width)
    share = depths[cell, side] / (depths[cell, side] + depths[cell, (side + 1) % 4])
    across = _CORNER_COLUMNS[side] + share * (_CORNER_COLUMNS[side + 1] - _CORNER_COLUMNS[side])
    up = _CORNER_ROWS[side] + share * (_CORNER_ROWS[side + 1] - _CORNER_ROWS[side])
    return column + across, row + up


@compiled("float64[:, ::1](int64[::1], int64[:, ::1], float64[:, ::1], int64)")
def _traced(cells: Ints, owners: Ints, depths: Floats, width: int) -> Floats:
    """Follow first the lines that begin at the map's edge. The rest are closed, and end where they began."""
    exits, following = _links(cells, owners, depths, width)
    entries = np.flatnonzero(following != _UNUSED)
    is_followed = np.zeros(len(following), dtype=np.bool_)
    is_followed[following[following >= 0]] = True
    points = np.full((3 * len(entries), 2), np.nan)
    count = 0
    for crossing in np.concatenate((entries[~is_followed[entries]], entries)):
        if following[crossing] == _UNUSED:
            continue
        while following[crossing] != _UNUSED:
            points[count, 0], points[count, 1] = _place(crossing, cells, depths, width)
            count += 1
            after = following[crossing]
            following[crossing] = _UNUSED
            if after == _END:
                crossing = exits[crossing]
                break
            crossing = after
        points[count, 0], points[count, 1] = _place(crossing, cells, depths, width)
        count += 2
    return points[:count]
