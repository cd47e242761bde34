"""The held-out share.

Each point holds a ticket from 0 to 1 for life, and is a test point while that is below the share. So
adding a point, or moving the share, never reshuffles the others. In a split that the user gave, as with a
test table, the test points hold 0 and the others 1. No ticket that is dealt is either of those.
"""

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints

# Keeps the split independent of whatever else the same seed draws.
_OWN_STREAM = 7919
_GOLDEN_SECTION = (5**0.5 - 1) / 2


def _ranks_and_sizes(sorted_groups: Array) -> tuple[Ints, Ints]:
    """Return each member's place in its group, and that group's size."""
    _, firsts, sizes = np.unique(sorted_groups, return_index=True, return_counts=True)
    return np.arange(len(sorted_groups)) - np.repeat(firsts, sizes), np.repeat(sizes, sizes)


def stratified_tickets(groups: Array, seed: int) -> Floats:
    """Space tickets evenly within each group, and deal them at random. A group of one gets ½."""
    shuffled = np.random.default_rng([seed, _OWN_STREAM]).permutation(len(groups))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    ranks, sizes = _ranks_and_sizes(groups[order])
    tickets = np.empty(len(groups))
    tickets[order] = (ranks + 0.5) / sizes
    return tickets


def is_given(tickets: Floats) -> bool:
    return bool((tickets == 0).any())


def next_tickets(peers: int, count: int) -> Floats:
    """Make tickets for points that join `peers` others of their class.

    Golden-section steps cover the range evenly at any length, and a class's first two points train.
    """
    return (0.99 + _GOLDEN_SECTION * np.arange(peers, peers + count, dtype=np.float64)) % 1


def keeping_labels(groups: Array, tickets: Floats, share: float) -> Bools:
    """Mark the training points that keep their labels: that share of each group, and at least one of each.

    The highest tickets are the last to lose theirs, so a smaller set lies within a larger.
    """
    # Equal tickets must not go by the rows' order, in which a table may be sorted.
    luck = np.random.default_rng(_OWN_STREAM).permutation(len(groups))
    order = np.lexsort((luck, -tickets, groups))
    ranks, sizes = _ranks_and_sizes(groups[order])
    turns = np.where(ranks > 0, (ranks + 0.5) / sizes, 0)
    count = max(round(share * len(groups)), int(np.count_nonzero(ranks == 0)))
    kept = np.zeros(len(groups), dtype=bool)
    kept[order[np.argsort(turns, kind="stable")[:count]]] = True
    return kept
