"""The two passes over the objects that k-means repeats. Both are fastest if each feature's values are adjacent.

NumPy makes each until its loop is worth loading. Both ways add in the same order, and give a tie to the first centre.
"""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.kernels import manhattan_distances, squared_distances

_COLUMNS_TYPE = "Array(f8, 2, 'C', readonly=True)"
_SECONDS_SAVED_ON_A_NUMBER = 1e-9


def nearest_centres(X: Floats, centres: Floats, power: int) -> tuple[Ints, Floats]:
    """Find the first centre with the least Σ_d |x_d − μ_d|^power, and that sum. The power is 1 or 2."""
    if _find_nearest.is_worth_loading(len(X) * len(centres) * _SECONDS_SAVED_ON_A_NUMBER):
        return _find_nearest(_columns(X), np.array(centres, dtype=np.float64, order="C"), power == 2)
    sums = (squared_distances if power == 2 else manhattan_distances)(centres, X)
    # With so few rows, this is several times faster than `argmin`.
    members = np.zeros(len(X), dtype=np.int64)
    least = sums[0]
    for j in range(1, len(sums)):
        np.maximum(members, j * (sums[j] < least), out=members)
        np.minimum(least, sums[j], out=least)
    return members, least


def count_and_sum_by_cluster(X: Floats, members: Ints, k: int) -> tuple[Floats, Floats]:
    """Count each cluster's objects, as (k, 1), and add them up, as (k, features)."""
    totals = np.zeros((k, 1 + X.shape[1]))
    if _add_up.is_worth_loading(X.size * _SECONDS_SAVED_ON_A_NUMBER):
        _add_up(_columns(X), members, totals)
    else:
        for d, column in enumerate([None, *X.T]):
            totals[:, d] = np.bincount(members, column, k)
    return totals[:, :1], totals[:, 1:]


def _columns(X: Floats) -> Floats:
    return np.ascontiguousarray(X.T, dtype=np.float64)


@compiled(f"Tuple((i8[::1], f8[::1]))({_COLUMNS_TYPE}, f8[:, ::1], b1)")
def _find_nearest(columns: Floats, centres: Floats, is_squared: bool) -> tuple[Ints, Floats]:
    features, objects = columns.shape
    members = np.zeros(objects, dtype=np.int64)
    least = np.full(objects, np.inf)
    sums = np.zeros(objects)
    for j in range(len(centres)):
        for d in range(features - 1):
            centre = centres[j, d]
            for i in range(objects):
                sums[i] = (sums[i] if d else 0.0) + _cost(columns[d, i] - centre, is_squared)
        # The last feature is added in the pass that compares.
        centre = centres[j, -1]
        last = columns[-1]
        for i in range(objects):
            total = sums[i] + _cost(last[i] - centre, is_squared)
            members[i] = max(members[i], j if total < least[i] else 0)
            least[i] = min(least[i], total)
    return members, least


def _cost(offset: float, is_squared: bool) -> float:
    return offset * offset if is_squared else abs(offset)


@compiled(f"void({_COLUMNS_TYPE}, i8[::1], f8[:, ::1])", allocates=False)
def _add_up(columns: Floats, members: Ints, totals: Floats) -> None:
    for i in range(len(members)):
        j = np.uint64(members[i])
        totals[j, 0] += 1
        for d in range(len(columns)):
            totals[j, 1 + d] += columns[d, i]
