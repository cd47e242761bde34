"""A rule of KoRa is shown among all the conjunctions that were tried."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.words import class_name, counted, number, percent
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, nothing_to_show
from mllab.figures.marks import Bounds, Line, Mark, segments, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.schools.common.written_sums import joined
from mllab.schools.symbolism.candidates_view import Fate, candidates_figure, fates
from mllab.schools.symbolism.kora import FADING, Kora, KoraModel, most_informative, novel, regularities
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.rule_set_view import (
    CRITERION_CODE,
    GrowingRuleSetView,
    vote_formulas,
    vote_line,
    with_letters,
)


@shows(Kora)
class KoraView(MethodView[Kora]):
    def card(self, classes: int) -> Card:
        method = self.method
        criterion = INFORMATIVENESS[method.criterion].latex + r"\to\max_R,\quad\frac{n}{m+n}\le E"
        length = counted(3 if method.terms == AUTO else int(method.terms), "condition")
        note = (
            f"R covers m ≥ {method.support} objects of its class and n others. p is the weight of those m: an object "
            "starts at 1, and each rule that covers it divides that by 4. The classes take turns, and no rule may just "
            "repeat an earlier one."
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
        return regularities, novel, most_informative, CRITERION_CODE[self.method.criterion]


@shows(KoraModel)
class KoraModelView(GrowingRuleSetView[KoraModel]):
    why_exhausted = "No further conjunction has enough support and few enough errors."
    opening_panels = ("Candidates", "Votes", "Worked step")

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Under the rules lies the grid of thresholds, from which every conjunction takes its sides."""
        search = self.model.searches[self.model.rules[-1].label if self.step else 0]
        xs = search.thresholds_of(0)
        ys = search.thresholds_of(1)
        upright = segments(xy(xs, window.bottom), xy(xs, window.top))
        level = segments(xy(window.left, ys), xy(window.right, ys))
        return [Line(np.concatenate([upright, level]), "ink", 0.14), *super().marks(window)]

    def panels(self) -> OwnPanels:
        return {**super().panels(), "Candidates": self._candidates}

    @cached_property
    def _fates(self) -> dict[int, list[Fate]]:
        """A rule's search is repeated only once, however the pointer moves."""
        return {}

    def _candidates(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show("There is no rule yet.")
        part = self.rule_in_focus(focus)
        weights = self.weights_for(part)
        if part not in self._fates:
            self._fates[part] = fates(self.model, part, weights)
        return candidates_figure(self.model, part, self._fates[part], weights, focus)

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            return None
        rule = self.model.rules[-1]
        weights = self.weights_for(self.step - 1)
        covered = rule.covers(self.sample.X)
        own = self.sample.y == rule.label
        m = int(np.count_nonzero(covered & own))
        n = int(np.count_nonzero(covered & ~own))
        p = float(weights[covered & own].sum())
        sizes, counts = np.unique(weights[covered & own], return_counts=True)
        terms = [f"{count}·{number(size)}" for size, count in zip(sizes[::-1], counts[::-1], strict=True)]
        line, vote = vote_line(m, n, "m")
        equations = [
            Equation(
                f"It covers m = {m:,} of {class_name(self.sample.classes[rule.label])} and n = {n:,} others; "
                f"at most {self.model.impurity:.0%} may be errors",
                "n/(m + n)",
                f"{n}/({m} + {n})",
                percent(n / (m + n)),
            ),
            Equation(
                "Each earlier rule that covered an object divided its weight by 4",
                "p = Σ weights",
                joined(terms),
                number(p),
            ),
            self.merit_line("No allowed conjunction scores more", p, n, weights[own].sum(), weights[~own].sum()),
            line,
        ]
        return working(self.heading, equations, np.array([vote]))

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
