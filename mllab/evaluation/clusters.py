"""How good a clustering is, and how two clusterings correspond."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.criteria.kernels import manhattan_distances, squared_distances
from mllab.criteria.silhouette import MOST_PEERS, peers_among, silhouette_values
from mllab.data.sample import Sample
from mllab.model.partition import clusters_at
from mllab.model.unsupervised import Clustering


def silhouettes(model: Clustering, X: Floats, rows: Ints, check_in: Callable[[], None] = lambda: None) -> Floats:
    """Return Rousseeuw's (b − a) / max(a, b) for the objects X, whose numbers among the user's points are `rows`.

    a is the mean distance to the other training objects of its cluster, and b to those of the next nearest cluster.
    It is 0 where either has none, and for noise. Of a large sample, `MOST_PEERS` random objects stand for all.
    """
    sample = model.sample
    chosen = peers_among(len(sample))
    peers = sample.X[chosen]

    def distances(some: slice) -> Floats:
        check_in()
        if model.is_manhattan:
            return manhattan_distances(X[some], peers)
        return np.sqrt(squared_distances(X[some], peers))

    is_peer = np.isin(rows, sample.rows[chosen])
    return silhouette_values(distances, clusters_at(model, X), clusters_at(model, peers), is_peer)


def silhouette_notes(sample: Sample) -> list[str]:
    if len(sample) <= MOST_PEERS:
        return []
    return [f"Silhouettes are measured against {MOST_PEERS:,} random training points."]


def _overlaps(first: Array, second: Array, size: int) -> Ints:
    return np.bincount(first * size + second, minlength=size**2).reshape(size, size)


def adjusted_rand(first: Array, second: Array) -> float:
    """Return Hubert and Arabie's agreement on which pairs belong together: 1 is perfect, and 0 is that of chance.

    Noise, whose number is negative, belongs together with nothing.
    """

    def pairs(groups: Array) -> float:
        sizes = np.unique(groups[groups >= 0], return_counts=True)[1].astype(np.float64)
        return float((sizes * (sizes - 1)).sum())

    both = pairs(np.where((first < 0) | (second < 0), -1, first * (second.max() + 1) + second))
    rows = pairs(first)
    columns = pairs(second)
    every = len(first) * (len(first) - 1)
    chance = rows * columns / every
    most = (rows + columns) / 2
    return float((both - chance) / (most - chance)) if most > chance else 1.0


def counterparts(new: Array, old: Array, clusters: int) -> Ints:
    """Match each new cluster with an old one of its own, starting with the pairs that share the most objects."""
    clustered = (new >= 0) & (old >= 0)
    table = _overlaps(new[clustered], old[clustered], clusters)
    found = np.empty(clusters, dtype=np.int64)
    for _ in range(clusters):
        row, column = np.divmod(table.argmax(), clusters)
        found[row] = column
        table[row] = -1
        table[:, column] = -1
    return found
