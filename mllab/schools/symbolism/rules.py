"""Rule induction: boxes that cover many objects of one class and few of the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.contract.method import Card, Method
from mllab.contract.parameters import Auto, choice, whole
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.schools.symbolism.rule_search import SearchedRules, add_rules, boxes_around
from mllab.schools.symbolism.rule_set import (
    RULES_FOR_A_CLASS,
    WEIGHTED_VOTE,
    criterion_field,
    rules_field,
    support_field,
)


@dataclass(frozen=True, kw_only=True)
class Rules(Method):
    id = "rules"
    name = "Logical rules"
    idea = "Find boxes that hold one class, and let them vote."
    school = "symbolism"
    capacity = "rules"
    place = 1

    form: str = choice(
        "Form",
        "vote",
        {"vote": "Weighted vote", "list": "Decision list"},
        "In a vote every rule that fires counts. In a list the first one decides.",
    )
    criterion: str = criterion_field()
    rules: int | Auto = rules_field()
    terms: int = whole("Features in a rule", 2, (1, 5), "How many features one rule may test.", most=50)
    support: int = support_field()
    attempts: int = whole("Attempts", 8, (1, 100), "Local searches for each rule.", log=True, rare=True)

    def card(self, classes: int) -> Card:
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_R"
        find = "Rules R(x) = ⋀ [aⱼ < xⱼ ≤ bⱼ], each covering p objects of its class and n others."
        if self.form == "list":
            return Card(find, (criterion,), "The first rule that fires answers. What a rule covers is set aside.")
        note = "As in boosting, p and n count objects by weight, and errors weigh more."
        return Card(find, (criterion, WEIGHTED_VOTE), note)

    def automatic(self, name: str, data: Sample) -> int:
        return RULES_FOR_A_CLASS * data.outputs

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[SearchedRules]:
        def starts(weights: Floats) -> tuple[Ints, Floats, Ints]:
            sizes = np.full(self.attempts, min(self.terms, 2))
            return *boxes_around(data, weights, sizes, rng), np.zeros_like(sizes)

        empty = SearchedRules(data, 0, self.form == "list", self.criterion, self.start, [], "", [])
        return add_rules(empty, self.settled("rules", data), self.terms, self.support, starts)
