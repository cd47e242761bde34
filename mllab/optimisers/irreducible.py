"""An irreducible test is a set of features that tells every given pair of objects apart, with none to spare.

`differs` says which feature parts which pair, as (pairs, features). A set of pairs is kept as bits, 64 to a word.
"""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Ints
from mllab.base.blocks import blocks


class FeatureSets(NamedTuple):
    """These are sets of features, all of one length."""

    features: Ints
    """The shape is (sets, length), and each row ascends."""
    left_alike: Array
    """Each set has a row of bits, for the pairs that it does not tell apart."""


def search_work(features: int, pairs: int, longest: int) -> int:
    """Estimate the machine words handled in a search up to this length."""
    words = 1 + min(pairs, 2**features) // 64
    return words * sum(comb(features, length) for length in range(1, longest + 1))


def irreducible_tests(differs: Bools, longest: int) -> Iterator[Ints]:
    """Grow all sets a feature at a time. One that leaves no pair of foes alike is a test."""
    alike = as_bits(~differs.T)
    unfinished = _empty_set(pairs=len(differs))
    for length in range(1, min(longest, len(alike)) + 1):
        to_grow = []
        for sets in _in_batches(unfinished, alike):
            grown, before = with_one_more_feature(sets, alike)
            is_test = ~grown.left_alike.any(axis=1)
            yield without_spare_features(grown.features[is_test], alike)
            if length < longest:  # A feature that parts no new pair would always be spare.
                parts_more = (grown.left_alike != before).any(axis=1)
                to_grow.append(_chosen(grown, parts_more & ~is_test))
        unfinished = _joined(to_grow) if to_grow else unfinished


def with_one_more_feature(sets: FeatureSets, alike: Array) -> tuple[FeatureSets, Array]:
    """Extend each set by each later feature in turn. Also give the pairs that were left alike before."""
    last = sets.features.max(axis=1, initial=-1)
    parent, added = np.nonzero(last[:, None] < np.arange(len(alike)))
    before = sets.left_alike[parent]
    after = before & alike[added]
    grown = FeatureSets(np.column_stack([sets.features[parent], added]), after)
    return grown, before


def without_spare_features(tests: Ints, alike: Array) -> Ints:
    """Keep the tests that fail without any one of their features. The last of each is known to be needed."""
    for place in range(tests.shape[1] - 1):
        others = np.delete(tests, place, axis=1)
        left_alike = np.bitwise_and.reduce(alike[others], axis=1)
        tests = tests[left_alike.any(axis=1)]
    return tests


def one_irreducible_test(differs: Bools) -> Ints:
    """Find one of any length: drop features, the weakest first, while the others still part every pair."""
    parting = differs.sum(axis=1)
    kept = np.ones(differs.shape[1], dtype=bool)
    for j in np.argsort(differs.sum(axis=0), kind="stable"):
        if (parting > differs[:, j]).all():
            parting -= differs[:, j]
            kept[j] = False
    return np.flatnonzero(kept)


def as_bits(flags: Bools) -> Array:
    """Pack each row into words of 64 bits."""
    padded = np.zeros((len(flags), 64 * (1 + flags.shape[1] // 64)), dtype=bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64)


def _empty_set(pairs: int) -> FeatureSets:
    return FeatureSets(np.empty((1, 0), dtype=np.int64), as_bits(np.ones((1, pairs), dtype=bool)))


def _in_batches(sets: FeatureSets, alike: Array) -> Iterator[FeatureSets]:
    return (_chosen(sets, block) for block in blocks(len(sets.features), alike.size))


def _chosen(sets: FeatureSets, rows: Bools | slice) -> FeatureSets:
    return FeatureSets(sets.features[rows], sets.left_alike[rows])


def _joined(parts: list[FeatureSets]) -> FeatureSets:
    return FeatureSets(*(np.concatenate(column) for column in zip(*parts, strict=True)))
