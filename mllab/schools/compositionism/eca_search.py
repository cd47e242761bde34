"""The search for the feature subsets that vote in estimate calculation.

Only one thing matters about a pair of objects: which features tell them apart. So the pairs are first gathered by that
pattern. Tests are sought for the whole sample at once, and representative sets for one object at a time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import blocks
from mllab.data.sample import Sample
from mllab.optimisers.greedy_tests import greedy_tests
from mllab.optimisers.irreducible import irreducible_tests, one_irreducible_test
from mllab.schools.compositionism.eca_model import Findings, Support, differ

Subset = tuple[int, ...]


class Patterns(NamedTuple):
    """Pairs of objects are gathered by which features tell them apart."""

    differs: Bools
    """The shape is (patterns, features)."""
    counts: Ints

    def alike_on(self, subsets: Ints) -> Ints:
        """Count the pairs that each subset leaves alike."""
        alike = np.ascontiguousarray(~self.differs.T)
        chunks = blocks(len(subsets), len(self.counts))
        return np.concatenate([alike[subsets[chunk].T].all(axis=0) @ self.counts for chunk in chunks])


def contrast(subsets: Ints, alike_classmates: Ints, classmates: Patterns, foes: Patterns) -> Ints:
    """A good subset leaves many pairs of classmates alike, and few pairs of foes."""
    p = alike_classmates / classmates.counts.sum()
    n = foes.alike_on(subsets) / max(foes.counts.sum(), 1)
    return np.asarray(1e6 * (np.sqrt(p) - np.sqrt(n)), dtype=np.int64)  # It is in millionths.


@dataclass(eq=False)
class SubsetSearch:
    """A search keeps the merit and the voters of each subset that it has found so far."""

    data: Sample
    reach: Floats
    system: str
    length: int
    sets: int
    fills_up: bool
    """If so, longer tests are added until there are `sets`, even where some short ones exist."""
    rng: np.random.Generator

    _voters: dict[Subset, list[Ints]] = field(default_factory=lambda: defaultdict(list))
    _p: Counter[Subset] = field(default_factory=Counter)
    _merits: dict[int, Counter[Subset]] = field(default_factory=lambda: defaultdict(Counter))
    """Each class ranks its own representative sets, or the largest would take them all. Other subsets are under 0."""
    _short: int = 0
    _longer: int = 0
    _inseparable: int = 0

    def run(self) -> Iterator[None]:
        """Search, and yield after each small piece of work so that the caller may stop."""
        everyone = np.arange(len(self.data))
        for voters in everyone[:, None] if self.system == "representative" else [everyone]:
            yield from self._search_for(voters)

    def findings(self) -> Findings:
        return Findings(self.length, self._short, self._longer, self._inseparable)

    def supports(self) -> list[Support]:
        """List the subsets that are to vote, the most informative first."""
        rankings = self._merits.values()
        chosen = {subset for merits in rankings for subset in _ranked(merits)[: self.sets]}
        overall = Counter({subset: sum(merits[subset] for merits in rankings) for subset in chosen})
        return [Support(subset, np.concatenate(self._voters[subset]), self._p[subset]) for subset in _ranked(overall)]

    def _search_for(self, voters: Ints) -> Iterator[None]:
        """Find the subsets that tell these objects from all those of other classes."""
        gathered = []
        for block in blocks(len(voters), len(self.data) * self.data.features // 2):
            gathered.append(pair_patterns(self.data, self.reach, voters[block]))
            yield
        classmates, foes = (_merged(side) for side in zip(*gathered, strict=True))

        # Tests leave out the pairs that no feature parts. An object in such a pair has no representative set.
        parted = foes.differs.any(axis=1)
        self._inseparable += int(foes.counts[~parted].sum())
        if self.system == "representative" and not parted.all():
            return
        differs = foes.differs[parted]

        batches = []
        for batch in self._short_subsets(differs):
            if len(batch):
                batches.append(batch)
            yield
        found = sum(map(len, batches))
        self._short += found
        longer: dict[Subset, Ints] = {}
        for subset in self._longer_subsets(differs, found):
            longer[tuple(subset.tolist())] = subset[None]
            yield
        self._longer += len(longer)

        for batch in [*batches, *longer.values()]:
            self._keep_best(batch, voters, classmates, foes)

    def _short_subsets(self, differs: Bools) -> Iterator[Ints]:
        """Search exhaustively. Each batch is (subsets, length)."""
        if self.system == "subsets":
            yield np.array(list(combinations(range(differs.shape[1]), self.length)))
        elif len(differs):
            yield from irreducible_tests(differs, self.length)

    def _longer_subsets(self, differs: Bools, found: int) -> Iterator[Ints]:
        """Add some where the exhaustive search has found too few."""
        features = differs.shape[1]
        if not found and not len(differs):
            yield np.arange(features)
        elif not found and self.system == "representative":
            yield one_irreducible_test(differs)
        elif self.system == "tests" and self.length < features and (self.fills_up or not found):
            # Few new objects are alike to any other on one long test, so it takes many to answer them.
            tests = islice(greedy_tests(differs, self.rng), max(self.sets - found, 0))
            yield from (test for test in tests if len(test) > self.length)

    def _keep_best(self, subsets: Ints, voters: Ints, classmates: Patterns, foes: Patterns) -> None:
        """A test leaves no foes alike, so its merit is just the pairs of classmates that it leaves alike."""
        # Every object is alike to itself, which does not count.
        alike = classmates.alike_on(subsets) - len(voters)
        merits = contrast(subsets, alike, classmates, foes) if self.system == "subsets" else alike
        ranking = int(self.data.y[voters[0]]) if self.system == "representative" else 0
        times_counted = 1 if len(voters) == 1 else 2
        for best in np.argsort(-merits, kind="stable")[: self.sets]:
            subset = tuple(subsets[best].tolist())
            self._voters[subset].append(voters)
            self._p[subset] += int(alike[best]) // times_counted
            self._merits[ranking][subset] += int(merits[best])


def pair_patterns(data: Sample, reach: Floats, rows: Ints) -> tuple[Patterns, Patterns]:
    """Pair these training objects with all those of their own class, and with all the others."""
    # A pair's pattern has a bit for each feature, in words of 32.
    words = np.zeros((len(rows), len(data), 1 + (data.features - 1) // 32), dtype="<u4")
    for j in range(data.features):
        words[..., j // 32] |= differ(data.X[rows, j], data.X[:, j], reach[j]) * np.uint32(1 << j % 32)
    same_class = data.y[rows, None] == data.y
    return _gathered(words, same_class, data.features), _gathered(words, ~same_class, data.features)


def _gathered(words: Array, pairs: Bools, features: int) -> Patterns:
    if features <= 32:
        patterns, counts = np.unique(words[..., 0][pairs], return_counts=True)
    else:
        # Patterns of many features seldom repeat.
        patterns = words[pairs]
        counts = np.ones(len(patterns), np.int64)
    octets = patterns.view(np.uint8).reshape(len(patterns), 4 * words.shape[2])
    return Patterns(np.unpackbits(octets, axis=1, count=features, bitorder="little").view(bool), counts)


def _ranked(merits: Counter[Subset]) -> list[Subset]:
    """Put the most informative subsets first, and of equal ones the shortest."""
    return sorted(merits, key=lambda features: (-merits[features], len(features), features))


def _merged(parts: Sequence[Patterns]) -> Patterns:
    if len(parts) == 1:
        return parts[0]
    differs, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    packed = np.packbits(differs, axis=1)
    _, first, places = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return Patterns(differs[first], np.bincount(places, counts).astype(np.int64))
