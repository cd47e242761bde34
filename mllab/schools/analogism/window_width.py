"""Automatic widths for a window, which follow the typical distance between objects."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.criteria.kernels import squared_distances


def voting_width(X: Floats, spacings: int, has_edge: bool) -> float:
    """Choose a width at which near objects outvote the crowd.

    In a plane it is so many times the typical distance to the √ℓ/2-th neighbour.
    Among n features a Gaussian window has most of its weight at a distance of h√n. Unless h shrinks to match, all
    objects weigh much the same, and the vote is a head count. A window with an edge must still reach the neighbours,
    so only its part beyond them shrinks.
    """
    spacing = typical_spacing(X, len(X) ** 0.5 / 2)
    if X.shape[1] <= 2:
        return spacings * spacing
    narrowing = (2 / X.shape[1]) ** 0.5
    factor = 1 + (spacings - 1) * narrowing if has_edge else spacings * narrowing
    return float(f"{factor * spacing:.3g}")


def density_width(X: Floats, has_edge: bool) -> float:
    """Choose a width that holds as many objects as Silverman's would on Gaussian data, and is no wider than his."""
    count, n = X.shape
    held = 2 * count ** (4 / (n + 4)) * 3.0**-n
    silverman = float(np.sqrt(X.var(axis=0).mean())) * count ** (-1 / (n + 4))
    h = float(f"{min(typical_spacing(X, held), silverman or 1):.2g}")
    return 2 * h if has_edge else h


def typical_spacing(X: Floats, neighbours: float) -> float:
    """Find the median distance that takes in so many distinct neighbours. Rounding keeps it steady in a drag."""
    rank = max(1, round(neighbours))

    def reach(some: Floats) -> Floats:
        squares = squared_distances(some, X)
        squares[squares == 0] = np.inf
        return np.sqrt(np.partition(squares, rank - 1, axis=1)[:, rank - 1])

    reaches = in_blocks(reach, X[evenly_chosen(len(X), 64)], len(X))
    finite = reaches[np.isfinite(reaches)]
    return float(f"{np.median(finite):.2g}") if finite.size else float(np.ptp(X, axis=0).max()) / 4 or 1.0
