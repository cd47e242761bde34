"""Syndromes: as in a diagnosis, a rule fires when enough of its symptoms are present.

    R(x) = [Σⱼ [aⱼ < xⱼ ≤ bⱼ] ≥ d] covers the weight p of its class and n of others;  I(p, n) → max
    a(x) = argmax_y Σₖ wₖ·Rₖ(x) over the rules of y,   w = ½·ln((p + ½) / (n + ½))

A conjunction is lost to a single failed condition, and a syndrome is not. The local search and the reweighting are
those of `rules.py`. Each search lets from 0 to `misses` conditions fail, so d is chosen along with the rule, and may
make it a plain conjunction.

    a, b  rule.low, rule.high, or the rows of box (2, features)      w  rule.vote
    d     the number of the rule's conditions, less rule.misses      I  merit

Rules of this kind are also called M-of-N rules, as by Murphy and Pazzani (1991). The boosted vote of rules is from
Cohen and Singer (1999).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import Auto, whole
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.schools.symbolism.rule_search import RuleSearch, SearchedRules, StartingRules, add_rules, boxes_around
from mllab.schools.symbolism.rule_set import RULES_FOR_A_CLASS, criterion_field, rules_field, support_field


@dataclass(frozen=True, kw_only=True)
class Syndromes(Method):
    id = "syndromes"
    name = "Syndromes"
    idea = "Let a rule fire when at least d of its conditions hold."
    school = "symbolism"
    capacity = "rules"
    place = 3
    showcase = "symptoms"
    overfits_on = "xor"
    resists = "Once the vote fits every object, more rules hardly move its boundary."

    criterion: str = criterion_field()
    rules: int | Auto = rules_field()
    terms: int = whole("Conditions", 5, (1, 10), "The most conditions in a rule, each on its own feature.", most=50)
    misses: int = whole(
        "May fail",
        2,
        (0, 5),
        "The most conditions of a rule that may fail; the search chooses how many. With 0, rules are conjunctions.",
        most=49,
    )
    support: int = support_field()
    attempts: int = whole("Attempts", 16, (1, 100), "Local searches for each rule.", log=True, rare=True)

    def automatic(self, name: str, data: Sample) -> int:
        return RULES_FOR_A_CLASS * data.outputs

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[SearchedRules]:
        most_misses = min(self.misses, self.terms - 1, data.features - 1)
        relevance = Relevance(data.X)

        def starts(weights: Floats) -> StartingRules:
            misses = rng.integers(most_misses + 1, size=self.attempts)
            sizes = np.minimum(misses + 2, self.terms)
            labels, boxes = boxes_around(data, relevance, weights, sizes, rng)
            return StartingRules(labels, boxes, misses)

        model = SyndromeSet(data, 0, is_list=False, criterion=self.criterion, corners=self.start)
        search = RuleSearch(model, self.terms, self.support, starts)
        yield model
        yield from add_rules(model, search, self.settled("rules", data))


@dataclass(frozen=True, eq=False)
class SyndromeSet(SearchedRules):
    """These rules vote as any others do. They are a class of their own so that they are shown as syndromes."""
