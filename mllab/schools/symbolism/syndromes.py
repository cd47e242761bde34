"""Syndromes: as in a diagnosis, a rule fires when enough of its symptoms are present, whichever they are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.parameters import Auto, whole
from mllab.base.words import counted
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.view import Card
from mllab.schools.symbolism.rule_search import REWEIGHTING, SearchedRules, add_rules, boxes_around
from mllab.schools.symbolism.rule_set import (
    RULES_FOR_A_CLASS,
    criterion_field,
    rules_field,
    support_field,
    vote_formulas,
    with_letters,
)


@dataclass(frozen=True, kw_only=True)
class Syndromes(Method):
    id = "syndromes"
    name = "Syndromes"
    idea = "Let a rule fire when at least d of its conditions hold."
    school = "symbolism"
    capacity = "rules"
    place = 3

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

    def card(self, classes: int) -> Card:
        syndrome = r"R(x)=[\,\sum_{j\in\omega}[a_j<x_j\le b_j]\ge d\,]"
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_{\omega,a,b,d}"
        misses = min(self.misses, self.terms - 1)
        allowed = f"up to {misses}" if misses else "none"
        find = (
            f"Syndromes R of up to {counted(self.terms, 'condition')}, of which {allowed} may fail, "
            "by local search. Each covers p objects of its class and n < p others."
        )
        return Card(find, (syndrome, criterion, *vote_formulas()), with_letters(REWEIGHTING, self.criterion))

    def automatic(self, name: str, data: Sample) -> int:
        return RULES_FOR_A_CLASS * data.outputs

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[SearchedRules]:
        most_misses = min(self.misses, self.terms - 1, data.features - 1)
        relevance = Relevance(data.X)

        def starts(weights: Floats) -> tuple[Ints, Floats, Ints]:
            misses = rng.integers(most_misses + 1, size=self.attempts)
            return *boxes_around(data, relevance, weights, np.minimum(misses + 2, self.terms), rng), misses

        empty = SearchedRules(data, 0, False, self.criterion, self.start, [], "", [])
        return add_rules(empty, self.settled("rules", data), self.terms, self.support, starts)
