"""Irreducible tests that are too long for an exhaustive search are built greedily from random features."""

from collections.abc import Iterator

import numpy as np

from mllab.base.arrays import Array, Bools, Ints
from mllab.optimisers.irreducible import as_bits

# Were every feature offered at every step, each test would be the same.
_SHARE_OFFERED = 0.3


def greedy_tests(differs: Bools, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield tests without end, some of which may repeat. `differs` says which feature parts which pair.

    Some feature must part every pair.
    """
    parts = as_bits(differs.T)
    every_pair = np.bitwise_or.reduce(parts)
    while True:
        yield _without_spares(_grown(parts, every_pair, rng), parts, every_pair)


def _grown(parts: Array, every_pair: Array, rng: np.random.Generator) -> list[int]:
    """Of the features on offer, add the one that parts most of the pairs that are left, until none is."""
    test: list[int] = []
    left = every_pair
    while left.any():
        offered = rng.permutation(len(parts))[: 1 + int(_SHARE_OFFERED * len(parts))]
        gains = np.bitwise_count(parts[offered] & left).sum(axis=1)
        if gains.any():
            test.append(int(offered[gains.argmax()]))
            left = left & ~parts[test[-1]]
    return test


def _without_spares(test: list[int], parts: Array, every_pair: Array) -> Ints:
    kept = test
    for feature in test:
        others = [j for j in kept if j != feature]
        if np.array_equal(np.bitwise_or.reduce(parts[others]), every_pair):
            kept = others
    return np.array(sorted(kept), dtype=np.int64)
