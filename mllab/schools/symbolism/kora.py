"""Bongard's KoRa: try every conjunction of up to three conditions, and let the best regularities vote."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.words import counted, number
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness, pareto_front
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.model.view import Card
from mllab.optimisers.tree_grower import cut_between
from mllab.schools.common.remarks import Remarking
from mllab.schools.symbolism.rule_set import (
    RULES_FOR_A_CLASS,
    GrowingRuleSet,
    Rule,
    criterion_field,
    rules_field,
    support_field,
    vote_for,
    vote_formulas,
    with_letters,
)

_USUAL_CONJUNCTIONS, _MOST_CONJUNCTIONS = 500_000, 4_000_000
_USUAL_THRESHOLDS = 16
_FEWEST_THRESHOLDS = 4
_FADING = 0.25
_MOST_COUNTING = 30_000_000
_FEW_CLASSES = 4


@dataclass(frozen=True, kw_only=True)
class Kora(Remarking):
    id = "kora"
    name = "KoRa"
    idea = "Try every short conjunction of conditions, and let the best vote."
    school = "symbolism"
    capacity = "thresholds"
    place = 2

    criterion: str = criterion_field()
    rules: int | Auto = rules_field()
    terms: int | Auto = whole(
        "Conditions",
        AUTO,
        (1, 3),
        f"The most conditions in a rule. Auto is 3, or 2 with many features and up to {_FEW_CLASSES} classes.",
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
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_R,\quad\frac{n}{m+n}\le E"
        length = counted(3 if self.terms == AUTO else int(self.terms), "condition")
        note = (
            f"R covers m ≥ {self.support} objects of its class and n others. In p, each of the m counts a quarter as "
            "much for each rule that it has. The classes take turns, and no rule may just repeat an earlier one."
        )
        return Card(
            f"Conjunctions R of up to {length} aⱼ < xⱼ ≤ bⱼ, by trying them all.",
            (criterion, *vote_formulas("m")),
            with_letters(note, self.criterion),
        )

    def remarks(self, data: Sample) -> list[str]:
        remarks = []
        if self.terms == AUTO and self._terms(data) < min(data.features, 3):
            remarks.append("Among so many features, it stops at 2 conditions.")
        if (tried := self._features_tried(data)) < data.features:
            remarks.append(f"Each class tries only its {tried:,} most relevant features.")
        return remarks

    def automatic(self, name: str, data: Sample) -> int:
        if name == "rules":
            return RULES_FOR_A_CLASS * data.outputs
        if name == "terms":
            # Two conditions seldom single out one of many classes.
            if data.outputs > _FEW_CLASSES or _size(data.features, 3, _FEWEST_THRESHOLDS) <= _USUAL_CONJUNCTIONS:
                return 3
            return 3 if _size(data.features, 3, _fewest_thresholds(data)) <= _USUAL_CONJUNCTIONS else 2
        terms, counts = self._terms(data), range(1, _USUAL_THRESHOLDS + 1)
        most = max((count for count in counts if _size(data.features, terms, count) <= _USUAL_CONJUNCTIONS), default=1)
        return most if most >= _FEWEST_THRESHOLDS else max(most, _fewest_thresholds(data))

    def _terms(self, data: Sample) -> int:
        return min(int(self.settled("terms", data)), data.features)

    def _features_tried(self, data: Sample) -> int:
        terms, thresholds = self._terms(data), self.settled("thresholds", data)
        tried = data.features
        while self.thresholds == AUTO and _size(tried, terms, thresholds) > _USUAL_CONJUNCTIONS:
            tried -= 1
        return tried

    def _searches(self, data: Sample) -> list["Conjunctions"]:
        """For each class, the conjunctions to try."""
        terms = self._terms(data)
        thresholds = self.settled("thresholds", data)
        tried = self._features_tried(data)
        size = _size(tried, terms, thresholds)
        if size > _MOST_CONJUNCTIONS or comb(tried, terms) * len(data) > _MOST_COUNTING:
            raise InputError(
                f"Trying {size:,} conjunctions on {counted(len(data), 'object')} would take "
                "too long. Lower the conditions or the thresholds, or choose fewer features."
            )
        if self.thresholds != AUTO or thresholds == _USUAL_THRESHOLDS:
            return [Conjunctions(data.X, data.y, np.arange(tried), terms, thresholds)] * data.outputs
        # Where thresholds are scarce, each class places its own, on its own best features.
        relevance, searches = Relevance(data.X), []
        for label in range(data.outputs):
            own = (data.y == label).astype(np.int64)
            features = np.argsort(-relevance.to(own), kind="stable")[:tried]
            searches.append(Conjunctions(data.X, own, np.sort(features), terms, thresholds))
        return searches

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KoraModel"]:
        model = KoraModel(data, 0, False, self.criterion, self.start, [], "", self._searches(data))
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
        search = model.searches[label]
        own = model.sample.y == label
        code = INFORMATIVENESS[self.criterion][0]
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
            # One that covers nothing beyond this rule would only repeat it, unless it does as well on other features.
            witnesses = search.avoid(left, rule.features) & (p[left] == p[best]) & (n[left] <= n[best])
            left = left[(search.counts(own & ~covered)[left] > 0) | witnesses]


def _size(features: int, terms: int, thresholds: int) -> int:
    """The number of conjunctions."""
    return int(comb(features, terms) * comb(thresholds + 2, 2) ** terms)


def _fewest_thresholds(data: Sample) -> int:
    """With fewer, no interval could hold a small class alone. Binary features need only one."""
    gaps = np.count_nonzero(np.diff(np.sort(data.X, axis=0), axis=0), axis=0)
    return int(np.clip(gaps.max(), 1, _FEWEST_THRESHOLDS))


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
        inset = 0.5 / count if count < _FEWEST_THRESHOLDS else 0.0
        wanted = progress[0] + np.ptp(progress) * np.linspace(inset, 1 - inset, count)
        changes = changes[np.unique(np.abs(progress[:, None] - wanted).argmin(axis=0))]
    cuts = [cut_between(values[c], values[c + 1]) for c in changes]
    return np.array([-np.inf, *cuts, *[np.inf] * (count + 1 - len(cuts))])


class Conjunctions:
    """Every choice of `terms` of the given features, with every interval on each. The whole axis is an interval too."""

    def __init__(self, X: Floats, y: Ints, features: Ints, terms: int, thresholds: int) -> None:
        self.features = features
        self.terms = terms
        self._width = X.shape[1]
        columns = X.T[features]
        self.edges = np.array([_thresholds(column, y, thresholds) for column in columns])
        self._bins = np.array([np.searchsorted(e[1:-1], column) for e, column in zip(self.edges, columns, strict=True)])
        self._subsets = np.array(list(combinations(range(len(features)), terms)))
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

    def avoid(self, numbers: Ints, features: Ints) -> Bools:
        """Which of these conjunctions are built on other features than those given. With none given, none are."""
        apart = (np.isin(self.features[self._subsets], features).sum(axis=1) == 0) & (len(features) > 0)
        return np.asarray(apart[numbers // len(self._intervals) ** self.terms])

    def box(self, number: int) -> tuple[Floats, Floats]:
        (features,), (bounds,) = self._bounds(np.array([number]))
        low, high = np.full((2, self._width), [[-np.inf], [np.inf]])
        low[self.features[features]], high[self.features[features]] = bounds.T
        return low, high


@dataclass(frozen=True, eq=False)
class KoraModel(GrowingRuleSet):
    searches: list[Conjunctions]
    """For each class, the conjunctions that it tries."""

    def weights_for(self, rule: int) -> Floats:
        label = self.rules[rule].label
        claims = sum(each.covers(self.sample.X).astype(np.int64) for each in self.rules[:rule] if each.label == label)
        return np.where(self.sample.y == label, _FADING**claims, 1.0)

    def describe_cover(self, rule: Rule) -> str:
        m = np.count_nonzero(self.sample.y[rule.covers(self.sample.X)] == rule.label)
        return f"It covers m = {m:,}, which count as p = {number(rule.p)}, and n = {number(rule.n)}."

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """Every conjunction."""
        search = self.searches[self.rules[numbers[0]].label]
        return np.column_stack([search.counts(weights) for weights in counts.T])
