"""Rousseeuw's silhouette tells how much nearer an object is to its own cluster than to the next."""

from collections.abc import Callable

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import blocks

MOST_PEERS = 1500


def peers_among(count: int) -> Ints:
    """Of a large sample, `MOST_PEERS` random objects stand for all."""
    return np.random.default_rng(0).permutation(count)[:MOST_PEERS]


def silhouette_values(
    distances: Callable[[slice], Floats], clusters: Ints, peer_clusters: Ints, is_peer: Bools
) -> Floats:
    """Return (b − a) / max(a, b) for each object. `distances` gives those from some of the objects to all the peers.

    a is the mean distance to the other peers of its cluster, and b to those of the next nearest cluster.
    It is 0 where either has none. Noise, whose number is negative, is no cluster, and has the silhouette 0.
    """
    values = np.zeros(len(clusters))
    order = np.argsort(peer_clusters, kind="stable")
    order = order[peer_clusters[order] >= 0]
    names, starts, sizes = np.unique(peer_clusters[order], return_index=True, return_counts=True)
    if len(names) < 2:
        return values
    for some in blocks(len(clusters), len(peer_clusters)):
        own = clusters[some, None] == names
        counts = sizes - (own & is_peer[some, None])
        sums = np.add.reduceat(distances(some).take(order, axis=1), starts, axis=1)
        means = np.where(counts > 0, sums / np.maximum(counts, 1), np.inf)
        a = np.where(own, means, np.inf).min(axis=1)
        b = np.where(own, np.inf, means).min(axis=1)
        with np.errstate(invalid="ignore"):
            values[some] = np.nan_to_num((b - a) / np.maximum(a, b))
    return values
