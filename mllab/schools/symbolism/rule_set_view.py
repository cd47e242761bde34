"""A set of rules is shown as boxes on the canvas, as text, and as points in the (p, n) plane.

The user may draw a box too. It is a rule for the commonest class inside it, and its p and n are plain counts.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import product
from typing import ClassVar, TypeVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import class_name, counted, number
from mllab.criteria.informativeness import (
    INFORMATIVENESS,
    boosting_criterion,
    fisher_test,
    gini_gain,
    information_gain,
    informativeness,
    pareto_front,
    precision,
)
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, box, rectangles, ring, xy
from mllab.figures.working import Equation
from mllab.model.view import Grip, ModelView, OwnPanels
from mllab.schools.common.drawings import by_class, conditions
from mllab.schools.symbolism.rule_set import GrowingRuleSet, Rule, RuleSet
from mllab.schools.symbolism.votes_view import conditions_of, votes_figure

AnyRuleSet = TypeVar("AnyRuleSet", bound=RuleSet, covariant=True)
AnyGrowingRuleSet = TypeVar("AnyGrowingRuleSet", bound=GrowingRuleSet, covariant=True)

CRITERION_CODE: dict[str, Callable[..., float]] = {
    "boosting": boosting_criterion,
    "precision": precision,
    "gain": information_gain,
    "gini": gini_gain,
    "fisher": fisher_test,
}
_LETTERS = {
    "gain": "H is the entropy in bits, of the rule's class against the rest.",
    "gini": "G = 2q(1 − q), where q is the share of the rule's class.",
    "fisher": "P and N count all objects of the class, and all others.",
}
_USERS_INK: Ink = "fourth"
_USERS_POINT: tuple[tuple[Ink, int], ...] = (("paper", 16), (_USERS_INK, 12))
_MOST_RIVALS_DRAWN = 400


def vote_formulas(p: str = "p") -> tuple[str, str]:
    """Write the card's lines for a rule's vote and for the answer. The vote uses the count that is called `p`."""
    return rf"w=\frac{{1}}{{2}}\ln\frac{{{p}+0.5}}{{n+0.5}}", r"a(x)=\arg\max_y\sum_k w_{yk}R_{yk}(x)"


def vote_line(p: float, n: float, symbol: str = "p") -> tuple[Equation, float]:
    """Work out a rule's vote from the count that is called `symbol`."""
    vote = 0.5 * float(np.log((p + 0.5) / (n + 0.5)))
    formula = f"w = ½·ln(({symbol} + 0.5)/(n + 0.5))"
    numbers = f"½·ln({number(p + 0.5, 4)}/{number(n + 0.5, 4)})"
    return Equation("The purer the rule, the larger its vote", formula, numbers, number(vote)), vote


def with_letters(note: str, criterion: str) -> str:
    """Follow a card's note with the meaning of the criterion's letters, beyond p and n."""
    return f"{note} {_LETTERS.get(criterion, '')}".strip()


def rule_text(rule: Rule, sample: Sample) -> str:
    name = class_name(sample.classes[rule.label])
    needed = len(rule.features) - rule.misses
    if needed <= 0:
        return f"{name} everywhere"
    if not rule.misses:
        return f"{name} if {conditions(sample, rule.low, rule.high)}"
    return f"{name} if at least {needed} of: {'; '.join(conditions_of(rule, sample))}"


def rule_outline(rule: Rule, window: Bounds) -> Floats:
    """Outline the region of a rule of two features."""
    if not rule.misses:
        return box(rule.low, rule.high, window)
    # This is the whole plane, with a hole at each corner where both conditions fail.
    far = np.full(2, np.inf)
    corners = (np.array(above) for above in product((False, True), repeat=2))
    holes = [box(np.where(up, rule.high, -far), np.where(up, far, rule.low), window) for up in corners]
    return np.concatenate([box(-far, far, window), *holes])


class RuleSetView(ModelView[AnyRuleSet]):
    takes_a_box = True

    @abstractmethod
    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """Give the (p, n) of what the search weighed against these rules of one class, from each object's own."""

    @property
    def strength_name(self) -> str:
        """This names the number beside a rule."""
        return "precision" if self.model.is_list else "vote"

    def weights_for(self, part: int) -> Floats:
        """Give what each object counted for when this rule was chosen."""
        return np.ones(len(self.sample))

    @property
    def rule_in_view(self) -> int:
        return len(self.model.rules) - 1

    @cached_property
    def users_rule(self) -> Rule | None:
        """The user's box is a rule for the class that is commonest in it. Every object counts as 1."""
        if len(self.model.corners) != 4:
            return None
        features = self.sample.features
        low = np.full(features, -np.inf)
        high = np.full(features, np.inf)
        low[:2], high[:2] = np.sort(np.reshape(self.model.corners, (2, 2)), axis=0)[:, :features]
        inside = np.bincount(self.sample.y[Rule(0, low, high).covers(self.sample.X)], minlength=1)
        return Rule(int(inside.argmax()), low, high, float(inside.max()), float(inside.sum() - inside.max()))

    def merit(self, rule: Rule) -> float:
        """Give the informativeness of a rule whose p and n are plain counts."""
        P = float(np.count_nonzero(self.sample.y == rule.label))
        code = INFORMATIVENESS[self.model.criterion].code
        return informativeness(code, rule.p, rule.n, P, len(self.sample) - P) if rule.p else 0.0

    def grips(self) -> Sequence[Grip]:
        if self.users_rule is None:
            return ()
        start = np.array(self.model.corners)
        # A corner carries one of the two x₁ and one of the two x₂; the middle carries all four.
        corners = [Grip(start[[i, j]], start, np.eye(4)[:, [i, j]]) for i, j in product((0, 2), (1, 3))]
        middle = Grip((start[:2] + start[2:]) / 2, start, np.tile(np.eye(2), (2, 1)))
        return [*corners, middle]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        rules = self.model.rules
        marks: list[Mark] = []
        for label in {rule.label for rule in rules}:
            outlines = [rule_outline(rule, window) for rule in rules if rule.label == label]
            marks.append(Line(np.concatenate(outlines), label, 0.8))
        if rules:
            marks.append(Line(rule_outline(rules[self.rule_in_view], window), "accent", width=2.5))
        if self.users_rule:
            marks += self._users_marks(self.users_rule, window)
        return marks

    def _users_marks(self, rule: Rule, window: Bounds) -> list[Mark]:
        outline = rectangles(rule.low[None], rule.high[None])
        merit = f"{INFORMATIVENESS[self.model.criterion].name} = {number(self.merit(rule))}"
        name = class_name(self.sample.classes[rule.label])
        text = f"Your rule for {name}: p = {rule.p:,.0f}, n = {rule.n:,.0f}; {merit}" if rule.p else "Your box is empty"
        top = np.clip(xy((rule.low[0] + rule.high[0]) / 2, rule.high[1]), window.low, window.high)
        return [
            Area(outline, _USERS_INK, 0.12),
            Line(outline, _USERS_INK, width=2.5),
            Dots(np.array([grip.place for grip in self.grips()]), _USERS_INK, size=8, shape="square"),
            Text(top, text=text, anchor="above", boxed=True),
        ]

    def _firing(self, x: Floats) -> list[int]:
        """List the rules that have a say at x, the strongest first."""
        rules = self.model.rules
        firing = [t for t, rule in enumerate(rules) if rule.covers(x[None])[0]]
        return firing[:1] if self.model.is_list else sorted(firing, key=lambda t: -rules[t].vote)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        firing = self._firing(x)
        if not firing:
            return Explanation(["No rule fires here."])
        parts = [self.explain_part(t, window) for t in firing]
        lines = [part.lines[0] for part in parts[:4] if part]
        if not self.model.is_list:
            votes = by_class(self.sample, self.model.scores(x[None])[0])
            lines.append(f"Votes of {counted(len(firing), 'rule')}: {votes}")
        return Explanation(lines, [mark for part in parts if part for mark in part.marks])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self.model.rules):
            return None
        rule = self.model.rules[part]
        line = f"Rule {part + 1}: {rule_text(rule, self.sample)} ({self.strength_name} {number(rule.vote)})"
        if window is None:
            return Explanation([line])
        outline = rule_outline(rule, window)
        return Explanation([line], [Area(outline, rule.label, 0.15), Line(outline, rule.label, width=3)])

    def panels(self) -> OwnPanels:
        # The first is shown by default, and one who has drawn a box wants to see its point.
        if self.users_rule:
            return {"(p, n) plane": self._plane, "Rules": self._listing}
        return {"Rules": self._listing, "(p, n) plane": self._plane}

    def _listing(self, focus: Focus) -> Listing:
        numbered = enumerate(self.model.rules, start=1)
        rows = [(str(t), number(rule.vote, 2), rule_text(rule, self.sample)) for t, rule in numbered]
        header = ("", self.strength_name.capitalize(), "Rule")
        firing = [] if focus.spot is None else self._firing(focus.spot)
        return Listing(
            header, rows, highlighted=firing, numbers=range(len(rows)), hint="Point at a rule to see its region"
        )

    def _plane(self, focus: Focus) -> Figure:
        """Show one rule among its rivals; or the user's, among the model's rules of that class and their rivals."""
        rules = self.model.rules
        if users := self.users_rule:
            shown = [t for t, rule in enumerate(rules) if rule.label == users.label]
            caption = f"p = {users.p:,.0f}, n = {users.n:,.0f}. Rings are the model's rules"
            return self._plane_of(users.label, shown, np.ones(len(self.sample)), caption)
        if not rules:
            return nothing_to_show("There is no rule yet.")
        part = self.rule_in_view
        caption = f"Rivals of rule {part + 1}. None beats the Pareto front in both p and n."
        return self._plane_of(rules[part].label, [part], self.weights_for(part), caption)

    def _plane_of(self, label: int, shown: list[int], weights: Floats, caption: str) -> Figure:
        users = self.users_rule
        counts = weights[:, None] * xy(self.sample.y == label, self.sample.y != label)
        chosen = np.array([self.model.rules[t].covers(self.sample.X) @ counts for t in shown]).reshape(-1, 2)
        rivals = np.concatenate([chosen, self.rivals(shown, counts)]) if shown else chosen
        front = rivals[pareto_front(*rivals.T)]
        layers = {"rival": rivals[evenly_chosen(len(rivals), _MOST_RIVALS_DRAWN)], "front": front, "chosen": chosen}
        marks = [
            Dots(layers["rival"], label, 0.5, size=4),
            Line(front, "ink", width=1.6),
            ring(chosen, size=9 if users else 13),
        ]
        legend: list[tuple[str, Ink]] = [("front", "ink"), ("chosen", "accent")]
        P, N = counts.sum(axis=0)
        if users:
            layers["yours"] = xy(users.p, users.n)
            marks += [Dots(layers["yours"], ink, size=size, shape="square") for ink, size in _USERS_POINT]
            legend = [("yours", _USERS_INK)]
        # The axes stand still while the user's point moves.
        window = Bounds(*_with_room(P), *_with_room(N if users else rivals[:, 1].max()))
        p, n = np.concatenate(list(layers.values())).T
        numbers = {"kind": np.repeat(list(layers), [len(each) for each in layers.values()]), "p": p, "n": n}
        across = f"p, covered of {class_name(self.sample.classes[label])}"
        return Figure(marks, window, across, "n, others", caption, legend, numbers=numbers)


def _with_room(most: float) -> tuple[float, float]:
    top = round_range(0, most)[1]
    return -top / 15, top


class GrowingRuleSetView(RuleSetView[AnyGrowingRuleSet]):
    why_exhausted: ClassVar[str]
    """This sentence ends the last step of a run that found no further rule."""

    def panels(self) -> OwnPanels:
        return {**super().panels(), "Votes": partial(votes_figure, self.model)}

    def rule_in_focus(self, focus: Focus) -> int:
        """Give the number of the rule that the pointer is on, or else of the latest."""
        return focus.part if focus.part is not None and focus.part < self.step else self.step - 1

    @property
    def heading(self) -> str:
        return f"Rule {self.step}: {rule_text(self.model.rules[-1], self.sample)}"

    def merit_line(self, words: str, p: float, n: float, P: float, N: float) -> Equation:
        """Work out the criterion of a rule that covers p of its class's weight P, and n of the others' N."""
        own, others = number(p), number(n)
        whole = f"{number(P)}, {number(N)}"
        rest = f"{number(round(P - p, 9))}, {number(round(N - n, 9))}"
        inside = min((p + n) / (P + N), 1.0)
        letter = "H" if self.model.criterion == "gain" else "G"
        parted = f"{letter}({whole}) − {inside:.2f}·{letter}({own}, {others}) − {1 - inside:.2f}·{letter}({rest})"
        formula, numbers = {
            "boosting": ("√p − √n", f"√{own} − √{others}"),
            "precision": ("p/(p + n)", f"{own}/({own} + {others})"),
            "gain": ("H(y) − H(y | R)", parted),
            "gini": ("G(y) − G(y | R)", parted),
            "fisher": (
                "−log₂(C(P, p)·C(N, n)/C(P + N, p + n))",
                f"−log₂(C({number(P)}, {own})·C({number(N)}, {others})/C({number(P + N)}, {number(p + n)}))",
            ),
        }[self.model.criterion]
        merit = informativeness(INFORMATIVENESS[self.model.criterion].code, p, n, P, N)
        if merit < 0 and self.model.criterion != "boosting":
            words += "; it is negative, as the rule's class is rarer inside than outside"
        return Equation(words, formula, numbers, number(merit))

    def describe_step(self) -> str:
        if self.step:
            rule = self.model.rules[-1]
            effect = "They are set aside." if self.model.is_list else f"Its vote is {number(rule.vote)}."
            told = f"Rule {self.step}: {rule_text(rule, self.sample)}. {self.describe_cover(rule)} {effect}"
        else:
            told = "The start: there are no rules, so there is no answer anywhere."
        return f"{told} {self.why_exhausted}" if self.model.exhausted else told

    def describe_cover(self, rule: Rule) -> str:
        return f"It covers p = {number(rule.p)} and n = {number(rule.n)}."
