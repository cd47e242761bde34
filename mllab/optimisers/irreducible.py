"""Irreducible tests: the sets of features that tell every given pair of objects apart, with none to spare."""

from collections.abc import Iterator
from math import comb

import numpy as np

from mllab.base.arrays import Array, Bools, Ints
from mllab.base.blocks import blocks


def search_work(features: int, pairs: int, longest: int) -> int:
    """Roughly the machine words handled in a search up to this length."""
    words = 1 + min(pairs, 2**features) // 64
    return words * sum(comb(features, length) for length in range(1, longest + 1))


def irreducible_tests(differs: Bools, longest: int) -> Iterator[Ints]:
    """All of them up to `longest` features, in batches (tests, length), from which feature parts which pair.

    Sets grow a feature at a time. Each carries, as bits, the pairs that it leaves alike; a test leaves none.
    """
    pairs, features = differs.shape
    alike = _bits(~differs.T)
    sets, left = np.empty((1, 0), dtype=np.int64), _bits(np.ones((1, pairs), dtype=bool))
    for length in range(1, min(longest, features) + 1):
        longer = []
        for block in blocks(len(sets), features * alike.shape[1]):
            parent, added = np.nonzero(sets[block].max(axis=1, initial=-1)[:, None] < np.arange(features))
            before = left[block][parent]
            after = before & alike[added]
            grown, unfinished = np.column_stack([sets[block][parent], added]), after.any(axis=1)
            yield _without_spares(grown[~unfinished], alike)
            if length < longest:
                # A feature that parts no new pair would be spare in every longer set.
                useful = unfinished & (after != before).any(axis=1)
                longer.append((grown[useful], after[useful]))
        if longer:
            sets, left = (np.concatenate(column) for column in zip(*longer, strict=True))


def one_irreducible_test(differs: Bools) -> Ints:
    """Of any length: features are dropped, the weakest first, while the others still part every pair."""
    parting, kept = differs.sum(axis=1), np.ones(differs.shape[1], dtype=bool)
    for j in np.argsort(differs.sum(axis=0), kind="stable"):
        if (parting > differs[:, j]).all():
            parting, kept[j] = parting - differs[:, j], False
    return np.flatnonzero(kept)


def _bits(flags: Bools) -> Array:
    padded = np.zeros((len(flags), 64 * (1 + flags.shape[1] // 64)), dtype=bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64)


def _without_spares(tests: Ints, alike: Array) -> Ints:
    """The last feature of each is known to be needed."""
    for place in range(tests.shape[1] - 1):
        tests = tests[np.bitwise_and.reduce(alike[np.delete(tests, place, axis=1)], axis=1).any(axis=1)]
    return tests
