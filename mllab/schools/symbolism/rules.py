"""Rule induction: boxes that cover many objects of one class and few of the others.

    R(x) = ∧ⱼ [aⱼ < xⱼ ≤ bⱼ] covers the weight p of its class and n of others;   I(p, n) → max
    in a vote:  a(x) = argmax_y Σₖ wₖ·Rₖ(x) over the rules of y,   w = ½·ln((p + ½) / (n + ½))
    in a list:  the first rule that fires answers

One rule explains only a part of a class, so each new rule is sought among the objects that the earlier ones served
badly. A vote multiplies the weights in p by exp(−w) and those in n by exp(w), as boosting does. A list sets aside
all that a rule covers. The search is local: it starts from random boxes, which favour the class's relevant features,
and moves one face at a time. The run ends early after five rounds in a row without a rule that has p > n.

    a, b  rule.low, rule.high, or the rows of box (2, features)      w  rule.vote
    I     merit, by the chosen criterion of informativeness          the objects' weights  weights (objects,)

Decision lists are from Rivest (1987). The boosted vote of rules, with √p − √n, is from Cohen and Singer (1999).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import Auto, choice, whole
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.schools.symbolism.rule_search import RuleSearch, SearchedRules, StartingRules, add_rules, boxes_around
from mllab.schools.symbolism.rule_set import RULES_FOR_A_CLASS, criterion_field, rules_field, support_field


@dataclass(frozen=True, kw_only=True)
class Rules(Method):
    id = "rules"
    name = "Logical rules"
    idea = "Find boxes that hold one class, and let them vote."
    school = "symbolism"
    capacity = "rules"
    place = 1
    showcase = "xor"
    overfits_on = "moons"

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

    def automatic(self, name: str, data: Sample) -> int:
        return RULES_FOR_A_CLASS * data.outputs

    @property
    def resists(self) -> str:
        reason = "Once the vote fits every object, more rules hardly move its boundary."
        return reason if self.form == "vote" else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[SearchedRules]:
        relevance = Relevance(data.X)

        def starts(weights: Floats) -> StartingRules:
            sizes = np.full(self.attempts, self.terms)
            labels, boxes = boxes_around(data, relevance, weights, sizes, rng)
            return StartingRules(labels, boxes, misses=np.zeros_like(sizes))

        model = SearchedRules(data, 0, is_list=self.form == "list", criterion=self.criterion, corners=self.start)
        search = RuleSearch(model, self.terms, self.support, starts)
        yield model
        yield from add_rules(model, search, self.settled("rules", data))
