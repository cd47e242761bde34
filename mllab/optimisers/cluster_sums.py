"""The two passes over the objects that k-means repeats. Both are fastest if each feature's values are adjacent."""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled


def nearest_centres(X: Floats, centres: Floats, power: int) -> tuple[Ints, Floats]:
    """Find the first centre with the least Σ_d |x_d − μ_d|^power, and that sum. The power is 1 or 2."""
    members = np.zeros(len(X), dtype=np.int64)
    least = np.full(len(X), np.inf)
    _find_nearest(_columns(X), np.array(centres, dtype=np.float64, order="C"), power == 2, members, least)
    return members, least


def count_and_sum_by_cluster(X: Floats, members: Ints, k: int) -> tuple[Floats, Floats]:
    """Count each cluster's objects, as (k, 1), and add them up, as (k, features)."""
    totals = np.zeros((k, 1 + X.shape[1]))
    _add_up(_columns(X), members, totals)
    return totals[:, :1], totals[:, 1:]


def _columns(X: Floats) -> Floats:
    return np.ascontiguousarray(X.T, dtype=np.float64)


_COLUMNS_TYPE = "Array(f8, 2, 'C', readonly=True)"


@compiled(f"void({_COLUMNS_TYPE}, f8[:, ::1], b1, i8[::1], f8[::1])")
def _find_nearest(columns: Floats, centres: Floats, is_squared: bool, members: Ints, least: Floats) -> None:
    sums = np.zeros(len(members))
    for j in range(len(centres)):
        for d in range(len(columns)):
            centre = centres[j, d]
            for i in range(len(sums)):
                offset = columns[d, i] - centre
                sums[i] += offset * offset if is_squared else abs(offset)
        for i in range(len(sums)):
            members[i] = max(members[i], j if sums[i] < least[i] else 0)
            least[i] = min(least[i], sums[i])
            sums[i] = 0.0


@compiled(f"void({_COLUMNS_TYPE}, i8[::1], f8[:, ::1])", allocates=False)
def _add_up(columns: Floats, members: Ints, totals: Floats) -> None:
    for i in range(len(members)):
        j = np.uint64(members[i])
        totals[j, 0] += 1
        for d in range(len(columns)):
            totals[j, 1 + d] += columns[d, i]
