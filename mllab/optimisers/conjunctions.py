"""An exhaustive search counts what every short conjunction of intervals covers, all at once."""

from itertools import combinations
from math import comb

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import blocks
from mllab.optimisers.tree_grower import cut_between

FEW_THRESHOLDS = 4


def number_of_conjunctions(features: int, terms: int, thresholds: int) -> int:
    """A conjunction chooses its features, and for each the two ends of an interval, which may be infinite."""
    return int(comb(features, terms) * comb(thresholds + 2, 2) ** terms)


def interval_ends(column: Floats, y: Ints, count: int) -> Floats:
    """Spread thresholds over the gaps where the class changes, between −∞ and ∞. Any that are left over are ∞."""
    values, places = np.unique(column, return_inverse=True)
    least_class = np.full(len(values), y.max())
    greatest_class = np.zeros(len(values), dtype=np.int64)
    np.minimum.at(least_class, places, y)
    np.maximum.at(greatest_class, places, y)
    least_at_gap = np.minimum(least_class[:-1], least_class[1:])
    greatest_at_gap = np.maximum(greatest_class[:-1], greatest_class[1:])
    changes = np.flatnonzero(least_at_gap < greatest_at_gap)
    if len(changes) > count:
        # Half by the changes, to be fine where classes mix; half by the objects, to miss no class that lies apart.
        progress = np.arange(len(changes)) / len(changes) + np.bincount(places).cumsum()[changes] / len(y)
        # The outermost changes are worth a threshold, unless there are very few to spend.
        inset = 0.5 / count if count < FEW_THRESHOLDS else 0.0
        wanted = progress[0] + np.ptp(progress) * np.linspace(inset, 1 - inset, count)
        changes = changes[np.unique(np.abs(progress[:, None] - wanted).argmin(axis=0))]
    cuts = [cut_between(values[gap], values[gap + 1]) for gap in changes]
    return np.array([-np.inf, *cuts, *[np.inf] * (count + 1 - len(cuts))])


class Conjunctions:
    """These are all choices of `terms` of the given features, with every interval on each. Each has a number.

    The whole axis is an interval too, so the shorter conjunctions are among them.
    """

    def __init__(self, X: Floats, y: Ints, features: Ints, terms: int, thresholds: int) -> None:
        self.features = features
        self.terms = terms
        self._width = X.shape[1]
        columns = X.T[features]
        self.edges = np.array([interval_ends(column, y, thresholds) for column in columns])
        self._bins = np.array([np.searchsorted(e[1:-1], column) for e, column in zip(self.edges, columns, strict=True)])
        self._subsets = np.array(list(combinations(range(len(features)), terms)))
        # An interval is a pair of edges. The widest come first, and so win ties.
        self._intervals = np.array(sorted(combinations(range(thresholds + 2), 2), key=lambda ends: ends[0] - ends[1]))
        bins = np.arange(thresholds + 1)[:, None]
        self._holds = ((self._intervals[:, 0] <= bins) & (bins < self._intervals[:, 1])).astype(np.float64)
        self._shape = (len(self._subsets), *[len(self._intervals)] * terms)

    def counts(self, weights: Array) -> Floats:
        """Give the weight that each conjunction covers, by summing a histogram of each subset over its intervals."""
        chosen = np.flatnonzero(weights)
        bins = self._bins[:, chosen]
        width = len(self._holds)
        totals = []
        for block in blocks(len(self._subsets), len(chosen)):
            subsets = self._subsets[block]
            cells = np.arange(len(subsets))[:, None]
            for features in subsets.T:
                cells = cells * width + bins[features]
            cell_count = len(subsets) * width**self.terms
            sums: Array = np.bincount(cells.ravel(), np.tile(weights[chosen], len(subsets)), cell_count)
            for _ in range(self.terms):
                sums = sums.reshape(len(subsets), width, -1).swapaxes(1, 2) @ self._holds
            totals.append(sums.ravel())
        return np.concatenate(totals, dtype=np.float64)

    def thresholds_of(self, feature: int) -> Floats:
        """List the places where a condition on this feature of the sample may begin or end."""
        edges = self.edges[self.features == feature]
        return np.asarray(edges[np.isfinite(edges)])

    def thresholds_in(self, numbers: Ints) -> Ints:
        """Count the finite ends of each of these conjunctions' intervals."""
        _, bounds = self._bounds(numbers)
        return np.asarray(np.isfinite(bounds).sum(axis=(1, 2)))

    def avoid(self, numbers: Ints, features: Ints) -> Bools:
        """Tell which of these conjunctions are built on other features than those given. With none given, none are."""
        apart = (np.isin(self.features[self._subsets], features).sum(axis=1) == 0) & (len(features) > 0)
        return np.asarray(apart[numbers // len(self._intervals) ** self.terms])

    def box(self, number: int) -> tuple[Floats, Floats]:
        """Give a conjunction's lower and upper bounds on all of the sample's features."""
        (features,), (bounds,) = self._bounds(np.array([number]))
        low = np.full(self._width, -np.inf)
        high = np.full(self._width, np.inf)
        low[self.features[features]] = bounds[:, 0]
        high[self.features[features]] = bounds[:, 1]
        return low, high

    def _bounds(self, numbers: Ints) -> tuple[Ints, Floats]:
        """Give these conjunctions' features (conjunctions, terms), and their bounds (conjunctions, terms, 2)."""
        subset, *intervals = np.unravel_index(numbers, self._shape)
        features = self._subsets[subset]
        return features, self.edges[features[..., None], self._intervals[np.transpose(intervals)]]
