"""A rule of KoRa is shown among all the conjunctions that were tried."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.words import counted, number
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.schools.symbolism.kora import FADING, Kora, KoraModel, most_informative, regularities
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.rule_set_view import CRITERION_CODE, GrowingRuleSetView, vote_formulas, with_letters


@shows(Kora)
class KoraView(MethodView[Kora]):
    def card(self, classes: int) -> Card:
        method = self.method
        criterion = INFORMATIVENESS[method.criterion].latex + r"\to\max_R,\quad\frac{n}{m+n}\le E"
        length = counted(3 if method.terms == AUTO else int(method.terms), "condition")
        note = (
            f"R covers m ≥ {method.support} objects of its class and n others. In p, each of the m counts a quarter as "
            "much for each rule that it has. The classes take turns, and no rule may just repeat an earlier one."
        )
        return Card(
            f"Conjunctions R of up to {length} aⱼ < xⱼ ≤ bⱼ, by trying them all.",
            (criterion, *vote_formulas("m")),
            with_letters(note, method.criterion),
        )

    def remarks(self, data: Sample) -> list[str]:
        remarks = []
        if self.method.terms == AUTO and self.method.terms_tried(data) < min(data.features, 3):
            remarks.append("Among so many features, it stops at 2 conditions.")
        tried = self.method.features_tried(data)
        if tried < data.features:
            remarks.append(f"Each class tries only its {tried:,} most relevant features.")
        return remarks

    def code(self, data: Sample) -> Functions:
        return regularities, most_informative, CRITERION_CODE[self.method.criterion]


@shows(KoraModel)
class KoraModelView(GrowingRuleSetView[KoraModel]):
    why_exhausted = "No further conjunction has enough support and few enough errors."

    def weights_for(self, part: int) -> Floats:
        label = self.model.rules[part].label
        earlier = [rule for rule in self.model.rules[:part] if rule.label == label]
        times_covered = sum(rule.covers(self.sample.X).astype(np.int64) for rule in earlier)
        return np.where(self.sample.y == label, FADING**times_covered, 1.0)

    def describe_cover(self, rule: Rule) -> str:
        m = np.count_nonzero(self.sample.y[rule.covers(self.sample.X)] == rule.label)
        return f"It covers m = {m:,}, which count as p = {number(rule.p)}, and n = {number(rule.n)}."

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """Every conjunction is a rival."""
        search = self.model.searches[self.model.rules[numbers[0]].label]
        return np.column_stack([search.counts(weights) for weights in counts.T])
