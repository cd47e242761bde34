"""What every method of rules shares: the rule, the model that answers by rules, and the (p, n) plane."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import AUTO, choice, whole
from mllab.base.words import class_name, counted, number
from mllab.criteria.informativeness import INFORMATIVENESS, LETTERS, informativeness, pareto_front
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, box, rectangles, ring, xy
from mllab.model.protocols import Adjustable, Boxed, Composite, Rewindable, Staged
from mllab.model.view import Grip, OwnPanels
from mllab.schools.common.drawings import by_class, conditions
from mllab.schools.common.scoring import ThresholdLoss

RULES_FOR_A_CLASS = 6
_USERS_INK: Ink = "fourth"
_USERS_POINT: tuple[tuple[Ink, int], ...] = (("paper", 16), (_USERS_INK, 12))
_MOST_RIVALS_DRAWN = 400


def criterion_field() -> Any:
    names = {key: name for key, (_, name, _) in INFORMATIVENESS.items()}
    return choice(
        "Criterion", "boosting", names, "How a rule's p objects of its class are weighed against its n others."
    )


def rules_field() -> Any:
    help = f"The most rules. Auto is {RULES_FOR_A_CLASS} for each class."
    return whole("Rules", AUTO, (1, 100), help, log=True, most=10_000)


def support_field() -> Any:
    help = "The fewest objects of its class that a rule covers."
    return whole("Least support", 3, (1, 50), help, simplifies=True, log=True)


def vote_formulas(p: str = "p") -> tuple[str, str]:
    """The card's lines for a rule's vote and for the answer. `p` is the letter of the count that the vote uses."""
    return rf"w=\frac{{1}}{{2}}\ln\frac{{{p}+0.5}}{{n+0.5}}", r"a(x)=\arg\max_y\sum_k w_{yk}R_{yk}(x)"


def with_letters(note: str, criterion: str) -> str:
    """A card's note, followed by the meaning of the criterion's letters."""
    return f"{note} {LETTERS.get(criterion, '')}".strip()


def vote_for(p: float, n: float) -> float:
    """The half keeps the vote of a rule without errors finite."""
    return 0.5 * float(np.log((p + 0.5) / (n + 0.5)))


def failed_conditions(X: Floats, low: Floats, high: Floats) -> Array:
    failed = np.zeros(len(X), dtype=np.int16)
    for j in np.flatnonzero(np.isfinite(low) | np.isfinite(high)):
        failed += (X[:, j] <= low[j]) | (high[j] < X[:, j])
    return failed


class Rule(NamedTuple):
    """low < x ≤ high means `label`. When it was found, it covered weight p of that class, and n of the others."""

    label: int
    low: Floats
    high: Floats
    p: float = 0.0
    n: float = 0.0
    vote: float = 0.0
    """Or its precision, in a list."""
    misses: int = 0
    """How many of its conditions may fail. A conjunction allows none, and a syndrome some."""

    @property
    def features(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))

    def covers(self, X: Floats) -> Bools:
        return np.asarray(failed_conditions(X, self.low, self.high) <= self.misses)

    def text(self, sample: Sample) -> str:
        name = class_name(sample.classes[self.label])
        needed = len(self.features) - self.misses
        if needed <= 0:
            return f"{name} everywhere"
        if not self.misses:
            return f"{name} if {conditions(sample, self.low, self.high)}"
        alone = (np.arange(sample.features) == j for j in self.features)
        parts = (conditions(sample, np.where(j, self.low, -np.inf), np.where(j, self.high, np.inf)) for j in alone)
        return f"{name} if at least {needed} of: {'; '.join(parts)}"

    def outline(self, window: Bounds) -> Floats:
        """Of its region, for a rule of two features."""
        if not self.misses:
            return box(self.low, self.high, window)
        # The whole plane, with a hole at each corner where both conditions fail.
        far = np.full(2, np.inf)
        corners = (np.array(above) for above in product((False, True), repeat=2))
        holes = [box(np.where(up, self.high, -far), np.where(up, far, self.low), window) for up in corners]
        return np.concatenate([box(-far, far, window), *holes])


@dataclass(frozen=True, eq=False)
class RuleSet(Boxed, Composite, Adjustable, ThresholdLoss):
    is_list: bool
    """Whether the first rule that fires answers alone."""
    criterion: str
    corners: tuple[float, ...]
    """Of the user's own box, if there are four numbers. It takes no part in the answers."""

    takes_a_box = True

    @property
    @abstractmethod
    def rules(self) -> Sequence[Rule]: ...

    @abstractmethod
    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """(p, n) of what the search weighed against these rules of one class, given each object's own (p, n)."""

    @property
    def strength_name(self) -> str:
        """What the number beside a rule is."""
        return "precision" if self.is_list else "vote"

    def weights_for(self, rule: int) -> Floats:
        """What each object counted for when this rule was chosen."""
        return np.ones(len(self.sample))

    @property
    def rule_in_view(self) -> int:
        return len(self.rules) - 1

    def _growing_scores(self, X: Floats) -> Iterator[tuple[Floats, Bools]]:
        """After each rule, the scores (classes, objects) and where a rule has fired. Both are reused."""
        scores, fired = np.zeros((self.sample.outputs, len(X))), np.zeros(len(X), dtype=bool)
        yield scores, fired
        for rule in self.rules:
            covered = rule.covers(X)
            scores[rule.label] += (covered & ~fired if self.is_list else covered) * rule.vote
            fired |= covered
            yield scores, fired

    def scores(self, X: Floats) -> Floats:
        *_, (scores, fired) = self._growing_scores(X)
        return np.where(fired, scores, np.nan).T

    def scores_or_prior(self, scores: Floats) -> Floats:
        # Too small to count as a vote, and enough to choose the commonest class.
        return np.where(np.isnan(scores), 1e-12 * self.sample.prior, scores)

    def confidence(self, lead: Array) -> Array:
        return lead if self.is_list else np.tanh(lead / 2)

    def cuts(self, feature: int) -> Floats:
        return np.array([bound[feature] for rule in self.rules for bound in (rule.low, rule.high)])

    @cached_property
    def users_rule(self) -> Rule | None:
        """The user's box, as a rule for the class that is commonest in it. Every object counts as 1."""
        if len(self.corners) != 4:
            return None
        low, high = np.full((2, self.sample.features), [[-np.inf], [np.inf]])
        low[:2], high[:2] = np.sort(np.reshape(self.corners, (2, 2)), axis=0)[:, : self.sample.features]
        inside = np.bincount(self.sample.y[Rule(0, low, high).covers(self.sample.X)], minlength=1)
        return Rule(int(inside.argmax()), low, high, float(inside.max()), float(inside.sum() - inside.max()))

    def merit(self, rule: Rule) -> float:
        """The informativeness of a rule whose p and n are plain counts."""
        P = float(np.count_nonzero(self.sample.y == rule.label))
        code = INFORMATIVENESS[self.criterion][0]
        return informativeness(code, rule.p, rule.n, P, len(self.sample) - P) if rule.p else 0.0

    def grips(self) -> Sequence[Grip]:
        if self.users_rule is None:
            return ()
        start, pick = np.array(self.corners), np.eye(4)
        # A corner carries one of the two x₁ and one of the two x₂; the middle carries all four.
        corners = [Grip(start[[i, j]], start, pick[:, [i, j]]) for i, j in product((0, 2), (1, 3))]
        return [*corners, Grip((start[:2] + start[2:]) / 2, start, np.tile(np.eye(2), (2, 1)))]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        for label in {rule.label for rule in self.rules}:
            outlines = [rule.outline(window) for rule in self.rules if rule.label == label]
            marks.append(Line(np.concatenate(outlines), label, 0.8))
        if self.rules:
            marks.append(Line(self.rules[self.rule_in_view].outline(window), "accent", width=2.5))
        return [*marks, *self._users_marks(window)]

    def _users_marks(self, window: Bounds) -> list[Mark]:
        if (rule := self.users_rule) is None:
            return []
        outline = rectangles(rule.low[None], rule.high[None])
        counts = (
            f"p = {rule.p:,.0f}, n = {rule.n:,.0f}; {INFORMATIVENESS[self.criterion][1]} = {number(self.merit(rule))}"
        )
        name = class_name(self.sample.classes[rule.label])
        text = f"Your rule for {name}: {counts}" if rule.p else "Your box is empty"
        top = np.clip(xy((rule.low[0] + rule.high[0]) / 2, rule.high[1]), window.low, window.high)
        return [
            Area(outline, _USERS_INK, 0.12),
            Line(outline, _USERS_INK, width=2.5),
            Dots(np.array([grip.place for grip in self.grips()]), _USERS_INK, size=8, shape="square"),
            Text(top, text=text, anchor="above", boxed=True),
        ]

    def _firing(self, x: Floats) -> list[int]:
        firing = [t for t, rule in enumerate(self.rules) if rule.covers(x[None])[0]]
        return firing[:1] if self.is_list else sorted(firing, key=lambda t: -self.rules[t].vote)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not (firing := self._firing(x)):
            return Explanation(["No rule fires here."])
        parts = [self.explain_part(t, window) for t in firing]
        lines = [part.lines[0] for part in parts[:4] if part]
        if not self.is_list:
            lines.append(f"Votes of {counted(len(firing), 'rule')}: {by_class(self.sample, self.scores(x[None])[0])}")
        return Explanation(lines, [mark for part in parts if part for mark in part.marks])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self.rules):
            return None
        rule = self.rules[part]
        strength = f"{self.strength_name} {number(rule.vote)}"
        line = f"Rule {part + 1}: {rule.text(self.sample)} ({strength})"
        if window is None:
            return Explanation([line])
        outline = rule.outline(window)
        return Explanation([line], [Area(outline, rule.label, 0.15), Line(outline, rule.label, width=3)])

    def panels(self) -> OwnPanels:
        plane = {"(p, n) plane": self._plane}
        # The first is shown by default, and one who has drawn a box wants to see its point.
        return {**(plane if self.users_rule else {}), "Rules": self._listing, **plane}

    def _listing(self, focus: Focus) -> Listing:
        rows = [(str(t + 1), number(rule.vote, 2), rule.text(self.sample)) for t, rule in enumerate(self.rules)]
        header = ("", self.strength_name.capitalize(), "Rule")
        firing = [] if focus.spot is None else self._firing(focus.spot)
        return Listing(header, rows, "Point at a rule to see its region", firing, numbers=range(len(rows)))

    def _plane(self, focus: Focus) -> Figure:
        """One rule among its rivals; or the user's, among the model's rules of that class and their rivals."""
        users, weights = self.users_rule, np.ones(len(self.sample))
        if users:
            label = users.label
            shown = [t for t, rule in enumerate(self.rules) if rule.label == label]
            caption = f"p = {users.p:,.0f}, n = {users.n:,.0f}. Rings are the model's rules"
        elif self.rules:
            shown = [self.rule_in_view]
            label, weights = self.rules[shown[0]].label, self.weights_for(shown[0])
            caption = f"Rivals of rule {shown[0] + 1}, and their Pareto front"
        else:
            return nothing_to_show("There is no rule yet.")
        counts = weights[:, None] * xy(self.sample.y == label, self.sample.y != label)
        chosen = np.array([self.rules[t].covers(self.sample.X) @ counts for t in shown]).reshape(-1, 2)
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


@dataclass(frozen=True, eq=False)
class GrowingRuleSet(RuleSet, Rewindable, Staged):
    """A rule is added at each step."""

    shared: list[Rule]
    """The whole run's rules, of which this model has the first `step`."""
    ending: str
    """Why the run stopped early at this step, if it did."""

    @property
    def rules(self) -> list[Rule]:
        return self.shared[: self.step]

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, ending="")

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        wanted, growing = set(steps.tolist()), enumerate(self._growing_scores(X))
        staged = [np.where(fired, scores, np.nan) for step, (scores, fired) in growing if step in wanted]
        return steps, np.array(staged).swapaxes(1, 2)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: there are no rules, so there is no answer anywhere. {self.ending}".strip()
        rule = self.rules[-1]
        effect = "They are set aside." if self.is_list else f"Its vote is {number(rule.vote)}."
        return f"Rule {self.step}: {rule.text(self.sample)}. {self.describe_cover(rule)} {effect} {self.ending}".strip()

    def describe_cover(self, rule: Rule) -> str:
        return f"It covers p = {number(rule.p)} and n = {number(rule.n)}."
