"""DBSCAN's automatic ε: the radius at which the number of clusters stays the same for longest.

Single linkage, with two objects no nearer than the k-distance of either, gives the core points' clusters at every ε
at once (Campello, Moulavi and Sander, 2013). Unlike the k-distance curve, it sees the gaps between clusters.
"""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.optimisers.agglomeration import MergeTree, single_linkage

# A cluster counts once it holds a share of the objects. The first ignores splinters, and the second sees many clusters.
_LEAST_SHARES = (0.08, 0.01)
_LEAST_LIFE = 0.1


def k_distances(X: Floats, min_points: int) -> Floats:
    """Give the least ε at which each object is a core point. An object is its own first neighbour."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(X).query(X, [min_points])[0])[:, 0]


def automatic_radius(X: Floats, min_points: int) -> float:
    """Take twice a high k-distance, but stay within the longest-lived clustering if there is a clear one."""
    reaches = k_distances(X, min(max(min_points, 2), len(X)))
    ample = 2 * float(np.quantile(reaches, 0.9))
    tree = single_linkage(X, reaches)
    if not tree.heights.any():
        return 1.0
    # Equal points have a k-distance of 0, which has no logarithm.
    heights = np.maximum(tree.heights, tree.heights[tree.heights > 0].min() / 2)
    ample = max(ample, float(heights[0]))
    least_sizes = (max(min_points, share * len(X), 2) for share in _LEAST_SHARES)
    life, birth, death = max(_longest_lived(tree, heights, size) for size in least_sizes)
    if life < _LEAST_LIFE:
        return ample
    return float(np.clip(ample, birth + 0.2 * (death - birth), birth + 0.9 * (death - birth)))


def _longest_lived(tree: MergeTree, heights: Floats, least_size: float) -> tuple[float, float, float]:
    """Find the longest range of ln ε with one number of large clusters, two or more. Give its life and its ends."""
    is_large = tree.sizes >= least_size
    counts = _total_after_each_merge(tree, is_large.astype(np.int64))[:-1]
    covered = _total_after_each_merge(tree, is_large * tree.sizes)[:-1] / tree.sizes[-1]
    stages = np.cumsum(np.diff(counts, prepend=0) != 0)
    # A clustering counts for less while it holds few of the objects.
    lives = np.bincount(stages, np.diff(np.log(heights)) * np.sqrt(covered) * (counts > 1), minlength=1)
    if not lives.any():
        return 0.0, 0.0, 0.0
    merges = np.flatnonzero(stages == lives.argmax())
    return float(lives.max()), float(heights[merges[0]]), float(heights[merges[-1] + 1])


def _total_after_each_merge(tree: MergeTree, amounts: Ints) -> Ints:
    """Add up the nodes' amounts over the clusters that there are. A lone object's amount must be 0."""
    return np.cumsum(amounts[len(tree.heights) + 1 :] - amounts[tree.children].sum(axis=1))
