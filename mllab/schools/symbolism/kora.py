"""Bongard's KoRa: try every conjunction of up to three conditions, and let the best regularities vote."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.method import Card, Method
from mllab.contract.parameters import AUTO, Auto, real, whole
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness, pareto_front
from mllab.criteria.kernels import blocks
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.optimisers.tree_grower import cut_between
from mllab.schools.symbolism.rule_set import (
    RULES_FOR_A_CLASS,
    WEIGHTED_VOTE,
    GrowingRuleSet,
    Rule,
    criterion_field,
    rules_field,
    support_field,
    vote_for,
)
from mllab.words import counted

_USUAL_CONJUNCTIONS, _MOST_CONJUNCTIONS = 500_000, 4_000_000
_USUAL_THRESHOLDS = 16
_FADING = 0.25
_MOST_COUNTING = 30_000_000
_MOST_FEATURES_FOR_TRIPLES = 30


@dataclass(frozen=True, kw_only=True)
class Kora(Method):
    id = "kora"
    name = "KoRa"
    idea = "Try every conjunction of up to three conditions, and let the best vote."
    also_called = "Bongard"
    school = "symbolism"
    capacity = "thresholds"
    place = 2

    criterion: str = criterion_field()
    rules: int | Auto = rules_field()
    terms: int | Auto = whole(
        "Conditions",
        AUTO,
        (1, 3),
        f"The most conditions in a rule. Auto is 3, or 2 with more than {_MOST_FEATURES_FOR_TRIPLES} features.",
    )
    thresholds: int | Auto = whole(
        "Thresholds",
        AUTO,
        (1, 30),
        f"Where a condition may begin or end. Auto is {_USUAL_THRESHOLDS}, or fewer with many features.",
        most=100,
    )
    impurity: float = real(
        "Errors allowed", 0.15, (0, 0.45), "The largest share of other classes among what a rule covers.", symbol="E"
    )
    support: int = support_field()

    def card(self, classes: int) -> Card:
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_R,\quad\frac{n}{p+n}\le E"
        return Card(
            "Conjunctions R of up to three conditions aⱼ < xⱼ ≤ bⱼ, by trying them all.",
            (criterion, WEIGHTED_VOTE),
            "The classes take turns. In p, an object counts a quarter as much for each rule that it has.",
        )

    def automatic(self, name: str, data: Sample) -> int:
        if name == "rules":
            return RULES_FOR_A_CLASS * data.outputs
        if name == "terms":
            return 3 if data.features <= _MOST_FEATURES_FOR_TRIPLES else 2
        counts = range(1, _USUAL_THRESHOLDS + 1)
        return max((count for count in counts if self._size(data, count) <= _USUAL_CONJUNCTIONS), default=1)

    def _terms(self, data: Sample) -> int:
        return min(int(self.settled("terms", data)), data.features)

    def _size(self, data: Sample, thresholds: int) -> int:
        return int(comb(data.features, self._terms(data)) * comb(thresholds + 2, 2) ** self._terms(data))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KoraModel"]:
        terms, thresholds = self._terms(data), self.settled("thresholds", data)
        if self._size(data, thresholds) > _MOST_CONJUNCTIONS or comb(data.features, terms) * len(data) > _MOST_COUNTING:
            raise InputError(
                f"Trying {self._size(data, thresholds):,} conjunctions on {counted(len(data), 'object')} would take "
                "too long. Lower the conditions or the thresholds, or choose fewer features."
            )
        search = Conjunctions(data, terms, thresholds)
        model = KoraModel(data, 0, False, self.criterion, self.start, [], "", search)
        yield model
        searches = deque(self._rules_of(label, model) for label in range(data.outputs))
        while searches and model.step < self.settled("rules", data):
            if rule := next(turn := searches.popleft(), None):
                searches.append(turn)
                model.shared.append(rule)
                yield (model := replace(model, step=model.step + 1))
        if not searches:
            yield replace(model, ending="No further conjunction has enough support and few enough errors.")

    def _rules_of(self, label: int, model: "KoraModel") -> Iterator[Rule]:
        search, own, code = model.search, model.sample.y == label, INFORMATIVENESS[self.criterion][0]
        p, n = search.counts(own), search.counts(~own)
        left = np.flatnonzero((p >= min(self.support, own.sum())) & (n <= self.impurity * (p + n) + 1e-9))
        weights = own.astype(np.float64)
        while left.size:
            # Every criterion grows with p and falls with n, so the best rule lies on the Pareto front.
            faded, sizes = search.counts(weights), (weights.sum(), float((~own).sum()))
            front = left[pareto_front(faded[left], n[left])]
            best = front[np.argmax([informativeness(code, faded[c], n[c], *sizes) for c in front])]
            equals = left[(faded[left] == faded[best]) & (n[left] == n[best])]
            best = equals[search.thresholds_in(equals).argmin()]
            yield (rule := Rule(label, *search.box(best), faded[best], n[best], vote_for(p[best], n[best])))
            covered = rule.covers(model.sample.X)
            weights[covered] *= _FADING
            # One that covers nothing beyond this rule would only repeat it.
            left = left[search.counts(own & ~covered)[left] > 0]


def _thresholds(column: Floats, y: Ints, count: int) -> Floats:
    """Spread evenly over the gaps where the class changes. If there are too few, the rest are infinite."""
    values, places = np.unique(column, return_inverse=True)
    least, most = np.full(len(values), y.max()), np.zeros(len(values), dtype=np.int64)
    np.minimum.at(least, places, y)
    np.maximum.at(most, places, y)
    changes = np.flatnonzero(np.minimum(least[:-1], least[1:]) < np.maximum(most[:-1], most[1:]))
    if len(changes) > count:
        # Half by the changes, to be fine where classes mix; half by the objects, to miss no class that lies apart.
        progress = np.arange(len(changes)) / len(changes) + np.bincount(places).cumsum()[changes] / len(y)
        # The outermost changes are worth a threshold, unless there are very few to spend.
        inset = 0.5 / count if count < 4 else 0.0
        wanted = progress[0] + np.ptp(progress) * np.linspace(inset, 1 - inset, count)
        changes = changes[np.unique(np.abs(progress[:, None] - wanted).argmin(axis=0))]
    cuts = [cut_between(values[c], values[c + 1]) for c in changes]
    return np.array([-np.inf, *cuts, *[np.inf] * (count + 1 - len(cuts))])


class Conjunctions:
    """Every choice of `terms` features, with every interval on each. The whole axis is an interval too."""

    def __init__(self, data: Sample, terms: int, thresholds: int) -> None:
        self.edges = np.array([_thresholds(column, data.y, thresholds) for column in data.X.T])
        self._bins = np.array(
            [np.searchsorted(e[1:-1], column) for e, column in zip(self.edges, data.X.T, strict=True)]
        )
        self._subsets = np.array(list(combinations(range(data.features), terms)))
        # An interval is a pair of edges. The widest come first, and so win ties.
        self._intervals = np.array(sorted(combinations(range(thresholds + 2), 2), key=lambda ends: ends[0] - ends[1]))
        bins = np.arange(thresholds + 1)[:, None]
        self._holds = ((self._intervals[:, 0] <= bins) & (bins < self._intervals[:, 1])).astype(np.float64)
        self._shape = (len(self._subsets), *[len(self._intervals)] * terms)

    def counts(self, weights: Array) -> Floats:
        """The weight that each conjunction covers: a histogram for each subset, summed over intervals."""
        (width, _), chosen = self._holds.shape, np.flatnonzero(weights)
        bins, terms, totals = self._bins[:, chosen], self._subsets.shape[1], []
        for block in blocks(len(self._subsets), len(chosen)):
            subsets = self._subsets[block]
            cells = np.arange(len(subsets))[:, None]
            for features in subsets.T:
                cells = cells * width + bins[features]
            sums: Array = np.bincount(
                cells.ravel(), np.tile(weights[chosen], len(subsets)), len(subsets) * width**terms
            )
            for _ in range(terms):
                sums = sums.reshape(len(subsets), width, -1).swapaxes(1, 2) @ self._holds
            totals.append(sums.ravel())
        return np.concatenate(totals, dtype=np.float64)

    def _bounds(self, numbers: Ints) -> tuple[Ints, Floats]:
        """These conjunctions' features (conjunctions, terms), and their bounds (conjunctions, terms, 2)."""
        subset, *intervals = np.unravel_index(numbers, self._shape)
        features = self._subsets[subset]
        return features, self.edges[features[..., None], self._intervals[np.transpose(intervals)]]

    def thresholds_in(self, numbers: Ints) -> Ints:
        return np.asarray(np.isfinite(self._bounds(numbers)[1]).sum(axis=(1, 2)))

    def box(self, number: int) -> tuple[Floats, Floats]:
        (features,), (bounds,) = self._bounds(np.array([number]))
        low, high = np.full((2, len(self.edges)), [[-np.inf], [np.inf]])
        low[features], high[features] = bounds.T
        return low, high


@dataclass(frozen=True, eq=False)
class KoraModel(GrowingRuleSet):
    search: Conjunctions

    def weights_for(self, rule: int) -> Floats:
        label = self.rules[rule].label
        claims = sum(each.covers(self.sample.X).astype(np.int64) for each in self.rules[:rule] if each.label == label)
        return np.where(self.sample.y == label, _FADING**claims, 1.0)

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """Every conjunction."""
        return np.column_stack([self.search.counts(weights) for weights in counts.T])
