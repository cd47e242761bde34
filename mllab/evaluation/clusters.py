"""How good a clustering is, and how two clusterings correspond."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.criteria.kernels import manhattan_distances, squared_distances
from mllab.data.sample import Sample
from mllab.model.unsupervised import Clustering

MOST_PEERS = 1500
_DISTANCES_AT_ONCE = 500_000


def silhouettes(model: Clustering, X: Floats, rows: Ints, check_in: Callable[[], None] = lambda: None) -> Floats:
    """Return Rousseeuw's (b − a) / max(a, b) for the objects X, whose numbers among the user's points are `rows`.

    a is the mean distance to the other training objects of its cluster, and b to those of the next nearest cluster.
    It is 0 where either has none. Of a large sample, `MOST_PEERS` random objects stand for all.
    """
    sample = model.sample
    chosen = np.random.default_rng(0).permutation(len(sample))[:MOST_PEERS]
    peers = sample.X[chosen]
    membership = np.eye(model.clusters)[model.scores(peers).argmax(axis=1)]
    own = np.eye(model.clusters, dtype=bool)[model.scores(X).argmax(axis=1)]
    sums = np.empty(own.shape)
    at_once = _DISTANCES_AT_ONCE // len(peers)
    for start in range(0, len(X), at_once):
        some = X[start : start + at_once]
        distances = manhattan_distances(some, peers) if model.is_manhattan else np.sqrt(squared_distances(some, peers))
        sums[start : start + at_once] = distances @ membership
        check_in()
    counts = membership.sum(axis=0) - (own & np.isin(rows, sample.rows[chosen])[:, None])
    with np.errstate(invalid="ignore"):
        means = np.where(counts > 0, sums / np.maximum(counts, 1), np.inf)
        a = means[own]
        b = np.where(own, np.inf, means).min(axis=1)
        return np.asarray(np.nan_to_num((b - a) / np.maximum(a, b)))


def silhouette_notes(sample: Sample) -> list[str]:
    if len(sample) <= MOST_PEERS:
        return []
    return [f"Silhouettes are measured against {MOST_PEERS:,} random training points."]


def _overlaps(first: Array, second: Array, size: int) -> Ints:
    return np.bincount(first * size + second, minlength=size**2).reshape(size, size)


def adjusted_rand(first: Array, second: Array) -> float:
    """Return Hubert and Arabie's agreement on which pairs belong together: 1 is perfect, and 0 is that of chance."""
    table = _overlaps(first, second, max(first.max(), second.max()) + 1).astype(np.float64)
    both, rows, columns, every = ((n * (n - 1)).sum() for n in (table, table.sum(1), table.sum(0), table.sum()))
    chance = rows * columns / every
    most = (rows + columns) / 2
    return float((both - chance) / (most - chance)) if most > chance else 1.0


def counterparts(new: Array, old: Array, clusters: int) -> Ints:
    """Match each new cluster with an old one of its own, starting with the pairs that share the most objects."""
    table = _overlaps(new, old, clusters)
    found = np.empty(clusters, dtype=np.int64)
    for _ in range(clusters):
        row, column = np.divmod(table.argmax(), clusters)
        found[row] = column
        table[row] = -1
        table[:, column] = -1
    return found
