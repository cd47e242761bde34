"""The held-out share.

Each point holds a ticket from 0 to 1 for life, and is a test point while that is below the share. So
adding a point, or moving the share, never reshuffles the others.
"""

import numpy as np

from mllab.arrays import Array, Bools, Floats

# Keeps the split independent of whatever else the same seed draws.
_OWN_STREAM = 7919
_GOLDEN_SECTION = (5**0.5 - 1) / 2


def stratified_tickets(groups: Array, seed: int) -> Floats:
    """Tickets evenly spaced within each group, dealt at random. A group of one gets ½."""
    shuffled = np.random.default_rng([seed, _OWN_STREAM]).permutation(len(groups))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    _, firsts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    tickets = np.empty(len(groups))
    tickets[order] = (np.arange(len(groups)) - np.repeat(firsts, sizes) + 0.5) / np.repeat(sizes, sizes)
    return tickets


def next_tickets(peers: int, count: int) -> Floats:
    """Tickets for points that join `peers` others of their class.

    Golden-section steps cover the range evenly at any length, and a class's first two points train.
    """
    return (0.99 + _GOLDEN_SECTION * np.arange(peers, peers + count, dtype=np.float64)) % 1


def keeping_labels(groups: Array, tickets: Floats, share: float) -> Bools:
    """Which training points keep their labels: that share of each group, and one of it at least.

    The highest tickets are the last to lose theirs, so a smaller set lies within a larger.
    """
    # Equal tickets must not go by the rows' order, in which a table may be sorted.
    luck = np.random.default_rng(_OWN_STREAM).permutation(len(groups))
    order = np.lexsort((luck, -tickets, groups))
    _, firsts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    ranks = np.arange(len(groups)) - np.repeat(firsts, sizes)
    turns = np.where(ranks > 0, (ranks + 0.5) / np.repeat(sizes, sizes), 0)
    kept = np.zeros(len(groups), dtype=bool)
    kept[order[np.argsort(turns, kind="stable")[: max(round(share * len(groups)), len(sizes))]]] = True
    return kept
