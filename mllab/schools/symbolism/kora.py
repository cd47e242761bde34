"""Bongard's KoRa: try every conjunction of up to three conditions, and let the best vote.

    R(x) = ∧ⱼ [aⱼ < xⱼ ≤ bⱼ] covers m objects of its class, of total weight p, and n others
    I(p, n) → max  among all R with enough support m and with n / (m + n) ≤ E
    a(x) = argmax_y Σₖ wₖ·Rₖ(x) over the rules of y,   w = ½·ln((m + ½) / (n + ½))

Short conjunctions are few enough to try them all, and short enough to read. The ends of their intervals are
`thresholds` places where the class changes. Plain KoRa keeps the best rules and gives them equal votes. Here the
classes take turns, the votes are weighted, and an object's weight fades with each rule that covers it.

Auto keeps to 500,000 conjunctions for a class: 16 thresholds for 2 features, and no fewer than 4 unless the features
have fewer values. With 4, it takes pairs in place of triples beyond 10 features, unless there are over 4 classes; and
each class tries only its 67 most relevant features for pairs, or 10 for triples. With `thresholds` given, all
features are tried.

    m, p, n  have a number for each conjunction (conjunctions,)      left  the numbers of those still allowed
    a, b     rule.low, rule.high (features,)                         E  impurity      w  rule.vote

The method is from Bongard, Vaintsvaig and their colleagues (1966), who used it to find oil-bearing strata.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import comb

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.words import counted
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness, pareto_front
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.optimisers.conjunctions import FEW_THRESHOLDS, Conjunctions, number_of_conjunctions
from mllab.schools.symbolism.rule_set import (
    RULES_FOR_A_CLASS,
    GrowingRuleSet,
    Rule,
    criterion_field,
    rules_field,
    support_field,
    vote_for,
)

Merit = Callable[[float, float], float]
"""This gives the informativeness I(p, n)."""

FADING = 0.25
_USUAL_CONJUNCTIONS = 500_000
_MOST_CONJUNCTIONS = 4_000_000
_MOST_SUBSETS_TIMES_OBJECTS = 30_000_000
_USUAL_THRESHOLDS = 16
_FEW_CLASSES = 4


def regularities(label: int, search: Conjunctions, data: Sample, kora: "Kora") -> Iterator[Rule]:
    """Yield one class's rules, the best first. Each is chosen among all the conjunctions."""
    own = data.y == label
    m = search.counts(own)
    n = search.counts(~own)
    supported = m >= min(kora.support, own.sum())
    pure = n <= kora.impurity * (m + n) + 1e-9
    left = np.flatnonzero(supported & pure)
    weights = own.astype(np.float64)
    criterion = INFORMATIVENESS[kora.criterion].code
    while left.size:
        p = search.counts(weights)
        merit = partial(informativeness, criterion, P=weights.sum(), N=float((~own).sum()))
        best = most_informative(search, left, p, n, merit)
        rule = Rule(label, *search.box(best), p[best], n[best], vote_for(m[best], n[best]))
        yield rule
        weights[rule.covers(data.X)] *= FADING  # The next rule should cover other objects.
        left = novel(left, rule, search, data, m, n)


def novel(left: Ints, rule: Rule, search: Conjunctions, data: Sample, m: Floats, n: Floats) -> Ints:
    """Keep those that cover an object which the rule misses, or do as well on other features."""
    own = data.y == rule.label
    covered = rule.covers(data.X)
    covers_more = search.counts(own & ~covered)[left] > 0
    as_good = (m[left] == np.count_nonzero(own & covered)) & (n[left] <= rule.n)
    return np.asarray(left[covers_more | (as_good & search.avoid(left, rule.features))])


def most_informative(search: Conjunctions, left: Ints, p: Floats, n: Floats, merit: Merit) -> int:
    """The best rule lies on the Pareto front of (p, n). Of equal ones, take the simplest."""
    front = left[pareto_front(p[left], n[left])]
    best = front[np.argmax([merit(p[c], n[c]) for c in front])]
    equals = left[(p[left] == p[best]) & (n[left] == n[best])]
    return int(equals[search.thresholds_in(equals).argmin()])


@dataclass(frozen=True, kw_only=True)
class Kora(Method):
    id = "kora"
    name = "KoRa"
    idea = "Try every short conjunction of conditions, and let the best vote."
    school = "symbolism"
    capacity = "thresholds"
    place = 2
    showcase = "circles"
    resists = "Finer thresholds only shift the ends of rules, which stay short and are put to a vote."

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

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KoraModel"]:
        searches = self._searches(data)
        model = KoraModel(
            data,
            0,
            is_list=False,
            criterion=self.criterion,
            corners=self.start,
            searches=searches,
            support=self.support,
            impurity=self.impurity,
        )
        yield model
        # The classes take turns, and one that has no further rule drops out.
        turns = deque(regularities(label, search, data, self) for label, search in enumerate(searches))
        while turns and model.step < self.settled("rules", data):
            rules_of_class = turns.popleft()
            if rule := next(rules_of_class, None):
                turns.append(rules_of_class)
                model = model.with_rule(rule)
                yield model
        if not turns:
            yield replace(model, exhausted=True)

    def automatic(self, name: str, data: Sample) -> int:
        if name == "rules":
            return RULES_FOR_A_CLASS * data.outputs
        if name == "terms":
            # Two conditions seldom single out one of many classes.
            if data.outputs > _FEW_CLASSES or _is_quick(data.features, 3, FEW_THRESHOLDS):
                return 3
            return 3 if _is_quick(data.features, 3, _fewest_thresholds(data)) else 2
        terms = self.terms_tried(data)
        counts = range(1, _USUAL_THRESHOLDS + 1)
        most = max((count for count in counts if _is_quick(data.features, terms, count)), default=1)
        return most if most >= FEW_THRESHOLDS else max(most, _fewest_thresholds(data))

    def terms_tried(self, data: Sample) -> int:
        return min(int(self.settled("terms", data)), data.features)

    def features_tried(self, data: Sample) -> int:
        terms = self.terms_tried(data)
        thresholds = self.settled("thresholds", data)
        features = data.features
        while self.thresholds == AUTO and not _is_quick(features, terms, thresholds):
            features -= 1
        return features

    def _searches(self, data: Sample) -> list[Conjunctions]:
        """List the conjunctions that each class is to try."""
        terms = self.terms_tried(data)
        thresholds = self.settled("thresholds", data)
        tried = self.features_tried(data)
        size = number_of_conjunctions(tried, terms, thresholds)
        if size > _MOST_CONJUNCTIONS or comb(tried, terms) * len(data) > _MOST_SUBSETS_TIMES_OBJECTS:
            raise InputError(
                f"Trying {size:,} conjunctions on {counted(len(data), 'object')} would take "
                "too long. Lower the conditions or the thresholds, or choose fewer features."
            )
        if self.thresholds != AUTO or thresholds == _USUAL_THRESHOLDS:
            return [Conjunctions(data.X, data.y, np.arange(tried), terms, thresholds)] * data.outputs
        # Where thresholds are scarce, each class places its own, on its own best features.
        relevance = Relevance(data.X)
        searches = []
        for label in range(data.outputs):
            own = (data.y == label).astype(np.int64)
            features = np.argsort(-relevance.to(own), kind="stable")[:tried]
            searches.append(Conjunctions(data.X, own, np.sort(features), terms, thresholds))
        return searches


def _is_quick(features: int, terms: int, thresholds: int) -> bool:
    return number_of_conjunctions(features, terms, thresholds) <= _USUAL_CONJUNCTIONS


def _fewest_thresholds(data: Sample) -> int:
    """With fewer, no interval could hold a small class alone. Binary features need only one."""
    gaps = np.count_nonzero(np.diff(np.sort(data.X, axis=0), axis=0), axis=0)
    return int(np.clip(gaps.max(), 1, FEW_THRESHOLDS))


@dataclass(frozen=True, eq=False)
class KoraModel(GrowingRuleSet):
    searches: list[Conjunctions]
    """Each class tries these conjunctions."""
    support: int
    impurity: float
