"""The reduced convex hull of points in a plane: all Σ aᵢxᵢ with Σ aᵢ = 1 and 0 ≤ aᵢ ≤ μᵢ.

With caps μ = 1 it is the ordinary convex hull. As they fall to 1/n, it shrinks to the mean.
"""

import numpy as np

from mllab.base.arrays import Floats

# An edge is left whole once the hull bulges beyond it by less than this share of the points' extent.
_FLAT = 5e-4


def farthest(points: Floats, caps: Floats, directions: Floats) -> Floats:
    """Find the hull's farthest point in each direction: the leading points weigh their caps, until 1 is spent."""
    most = min(int(1 / caps.min()) + 1, len(points))
    lags = -directions @ points.T
    leading = np.argpartition(lags, most - 1, axis=1)[:, :most]
    leading = np.take_along_axis(leading, np.take_along_axis(lags, leading, axis=1).argsort(axis=1), axis=1)
    spent = np.minimum(caps[leading].cumsum(axis=1), 1)
    weights = np.diff(spent, axis=1, prepend=0)
    return np.asarray((weights[:, None] @ points[leading])[:, 0])


def reduced_hull(points: Floats, caps: Floats) -> Floats:
    """List the corners anticlockwise. As in Quickhull, each edge is pushed out to the farthest point beyond it."""
    centre = points.mean(axis=0)
    extent = np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1.0)
    points = (points - centre) / extent
    corners = farthest(points, caps, np.array([[1, 0.1], [-0.1, 1], [-1, -0.1], [0.1, -1]]))
    unsettled = np.ones(len(corners), dtype=bool)
    while unsettled.any():
        starts = np.flatnonzero(unsettled)
        edges = (np.roll(corners, -1, axis=0) - corners)[starts]
        outwards = edges[:, ::-1] * [1, -1]
        beyond = farthest(points, caps, outwards)
        bulges = ((beyond - corners[starts]) * outwards).sum(axis=1) > _FLAT * np.hypot(*edges.T) + 1e-15
        unsettled[starts] = bulges
        corners = np.insert(corners, starts[bulges] + 1, beyond[bulges], axis=0)
        unsettled = np.insert(unsettled, starts[bulges] + 1, True)
    return np.asarray(centre + extent * corners)
