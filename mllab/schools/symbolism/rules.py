"""Rule induction: boxes that cover many objects of one class and few of the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.parameters import Auto, choice, whole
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
    terms: int = whole("Features in a rule", 3, (1, 5), "How many features one rule may test.", most=50)
    support: int = support_field()
    attempts: int = whole("Attempts", 8, (1, 100), "Local searches for each rule.", log=True, rare=True)

    def card(self, classes: int) -> Card:
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_R"
        find = (
            f"Rules R(x) = ⋀ [aⱼ < xⱼ ≤ bⱼ] on up to {counted(self.terms, 'feature')}, by local search. "
            "Each covers p objects of its class and n < p others."
        )
        if self.form == "list":
            note = "The first rule that fires answers. What a rule covers is set aside."
            return Card(find, (criterion,), with_letters(note, self.criterion))
        return Card(find, (criterion, *vote_formulas()), with_letters(REWEIGHTING, self.criterion))

    def automatic(self, name: str, data: Sample) -> int:
        return RULES_FOR_A_CLASS * data.outputs

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[SearchedRules]:
        relevance = Relevance(data.X)

        def starts(weights: Floats) -> tuple[Ints, Floats, Ints]:
            sizes = np.full(self.attempts, self.terms)
            return *boxes_around(data, relevance, weights, sizes, rng), np.zeros_like(sizes)

        empty = SearchedRules(data, 0, self.form == "list", self.criterion, self.start, [], "", [])
        return add_rules(empty, self.settled("rules", data), self.terms, self.support, starts)
