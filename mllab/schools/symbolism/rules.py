"""Rule induction: boxes that cover many objects of one class and few of the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mllab.arrays import Array, Bools, Floats, Ints
from mllab.compiled import compiled
from mllab.contract.drawings import by_class, conditions
from mllab.contract.figures import Explanation, Figure, Focus, Listing, nothing_to_show, round_range
from mllab.contract.marks import Area, Dots, Ink, Line, Mark, Window, box, ring, xy
from mllab.contract.method import Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, whole
from mllab.contract.protocols import Boxed, Composite, Rewindable, Staged
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness
from mllab.data.sample import Sample
from mllab.evaluation.metrics import evenly_chosen, own_scores, threshold_losses
from mllab.optimisers.tree_grower import cut_between
from mllab.words import counted, number


class Rule(NamedTuple):
    """low < x ≤ high means `label`. It covered weight p of that class, and n of the others."""

    label: int
    low: Floats
    high: Floats
    p: float
    n: float
    tried: Floats
    """Shape (boxes, 2, features): all that the search found for this class."""

    def covers(self, X: Floats) -> Bools:
        return _inside(X, self.low, self.high)

    @property
    def vote(self) -> float:
        """The half keeps the vote of a rule without errors finite."""
        return 0.5 * float(np.log((self.p + 0.5) / (self.n + 0.5)))


def _inside(X: Floats, low: Floats, high: Floats) -> Bools:
    inside = np.ones(len(X), dtype=bool)
    for j in np.flatnonzero(np.isfinite(low) | np.isfinite(high)):
        inside &= (low[j] < X[:, j]) & (X[:, j] <= high[j])
    return inside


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
    criterion: str = choice(
        "Criterion",
        "boosting",
        {key: name for key, (_, name, _) in INFORMATIVENESS.items()},
        "How a rule's p objects of its class are weighed against its n others.",
    )
    rules: int | Auto = whole(
        "Rules", AUTO, (1, 100), "The most rules. Auto is 6 for each class.", log=True, most=10_000
    )
    terms: int = whole("Features in a rule", 2, (1, 5), "How many features one rule may test.", most=50)
    support: int = whole(
        "Least support", 3, (1, 50), "The fewest objects of its class that a rule covers.", simplifies=True, log=True
    )
    attempts: int = whole("Attempts", 8, (1, 100), "Local searches for each rule.", log=True, rare=True)

    def card(self, classes: int) -> Card:
        criterion = INFORMATIVENESS[self.criterion][2] + r"\to\max_R"
        find = "Rules R(x) = ⋀ [aⱼ < xⱼ ≤ bⱼ], each covering p objects of its class and n others."
        if self.form == "list":
            return Card(find, (criterion,), "The first rule that fires answers. What a rule covers is set aside.")
        vote = r"a(x)=\arg\max_y\sum_k w_{yk}R_{yk}(x)"
        return Card(find, (criterion, vote), "As in boosting, p and n count objects by weight, and errors weigh more.")

    def automatic(self, name: str, data: Sample) -> int:
        return 6 * data.outputs

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["RulesModel"]:
        columns = np.ascontiguousarray(data.X.T)
        order, spreads = np.argsort(columns, axis=1), columns.std(axis=1)
        settings = (INFORMATIVENESS[self.criterion][0], self.terms, self.support)
        model = RulesModel(data, 0, [], self.form == "list")
        weights = np.ones(len(data))
        yield model
        while model.step < self.settled("rules", data) and weights.any():
            labels, boxes = self._first_boxes(data, weights, spreads, rng)
            found = _improve_boxes(columns, order, data.y, weights, settings, labels, boxes)
            merit, p, n = found.T
            # A rule that is wrong as often as right would have no vote.
            useful = (p > n * (1 + 1e-9)) & np.isfinite(merit)
            if not useful.any():
                yield replace(model, stalled=True)
                return
            best = np.lexsort((p, merit, useful))[-1]
            rule = Rule(
                int(labels[best]), boxes[best, 0], boxes[best, 1], p[best], n[best], boxes[labels == labels[best]]
            )
            model.shared.append(rule)
            weights = model.reweighted(weights, rule)
            yield (model := replace(model, step=model.step + 1))

    def _first_boxes(
        self, data: Sample, weights: Floats, spreads: Floats, rng: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """Classes and boxes to search from: boxes of all sizes, around objects drawn evenly by weight."""
        by_class = np.argsort(data.y, kind="stable")
        marks = (np.arange(self.attempts) + 1 - rng.random(self.attempts)) / self.attempts
        totals = weights[by_class].cumsum()
        seeds = by_class[np.searchsorted(totals, marks * totals[-1])]
        reach = (spreads + 1e-9 * np.abs(data.X[seeds]) + 1e-300) * np.exp(rng.uniform(-2.5, 1.5, data.X[seeds].shape))
        reach[rng.random(reach.shape).argsort(axis=1) >= min(self.terms, 2)] = np.inf
        return data.y[seeds], np.stack([data.X[seeds] - reach, data.X[seeds] + reach], axis=1)


@compiled("f8[:, ::1](f8[:, ::1], i8[:, ::1], i8[::1], f8[::1], UniTuple(i8, 3), i8[::1], f8[:, :, ::1])")
def _improve_boxes(
    columns: Floats, order: Ints, y: Ints, weights: Floats, settings: tuple[int, int, int], labels: Ints, boxes: Floats
) -> Floats:
    """Move each face of each box in turn to its best place, until none gains. Returns rows (merit, p, n)."""
    criterion, most_terms, support = settings
    features, count = columns.shape
    found = np.full((len(boxes), 3), -np.inf)
    faults, slab = np.empty(count, dtype=np.int64), np.empty(count + 1, dtype=np.int64)
    for b in range(len(boxes)):
        low, high = boxes[b, 0], boxes[b, 1]
        P, N, members = 0.0, 0.0, 0
        for i in range(count):
            own = y[i] == labels[b]
            P, N, members = (P + weights[i] * own, N + weights[i] * (not own), members + (own and weights[i] > 0))
            # How many conditions the object fails. One that is set aside always fails.
            faults[i] = weights[i] == 0
            for j in range(features):
                faults[i] += (columns[j, i] <= low[j]) + (columns[j, i] > high[j])

        face, idle = 0, 0
        while idle < 2 * features:
            j, upper = face // 2 % features, face % 2
            face, idle, column = face + 1, idle + 1, columns[j]
            others = 0
            for other in range(features):
                others += other != j and (low[other] > -np.inf or high[other] < np.inf)
            if others >= most_terms:
                continue
            # Lift this face, and list what the others let through, from the opposite face outwards.
            size, old = 0, boxes[b, upper, j]
            for i in range(count):
                faults[i] -= column[i] > old if upper else column[i] <= old
            for place in range(count):
                slab[size] = order[j, place if upper else count - 1 - place]
                size += faults[slab[size]] == 0
            p, n, covered, best, bound = 0.0, 0.0, 0, -np.inf, old
            for place in range(size):
                i, last = slab[place], place == size - 1
                own = y[i] == labels[b]
                p, n, covered = p + weights[i] * own, n + weights[i] * (not own), covered + own
                beyond = column[i] if last else column[slab[place + 1]]
                if covered and (last or beyond != column[i]):
                    # Too little support is worse than any merit, and the less the worse.
                    lacking = max(min(support, members) - covered, 0)
                    merit = -1e30 * lacking if lacking else informativeness(criterion, p, n, P, N)
                    if merit >= best:
                        best, found[b, 1], found[b, 2] = merit, p, n
                        bound = (
                            (2 * upper - 1) * np.inf
                            if last
                            else cut_between(min(column[i], beyond), max(column[i], beyond))
                        )
            boxes[b, upper, j] = bound
            for i in range(count):
                faults[i] += column[i] > bound if upper else column[i] <= bound
            if best > found[b, 0] + 1e-9 * abs(best):
                idle = 1
            found[b, 0] = best
        if found[b, 0] <= -1e30:
            found[b, 0] = -np.inf
    return found


@dataclass(frozen=True, eq=False)
class RulesModel(Rewindable, Staged, Boxed, Composite):
    shared: list[Rule]
    """The whole run's rules, of which this model has the first `step`."""
    is_list: bool
    stalled: bool = False

    @property
    def rules(self) -> list[Rule]:
        return self.shared[: self.step]

    def reweighted(self, weights: Floats, rule: Rule) -> Floats:
        """The objects' weights once this rule is in."""
        covered = rule.covers(self.sample.X)
        if self.is_list:
            return weights * ~covered
        weights = weights * np.exp(np.where(self.sample.y == rule.label, -rule.vote, rule.vote) * covered)
        return np.asarray(np.maximum(weights / float(weights.mean()), 1e-100))

    def _growing_scores(self, X: Floats) -> Iterator[tuple[Floats, Bools]]:
        """After each step, the scores (classes, objects) and where a rule has fired. Both are reused."""
        scores, fired = np.zeros((self.sample.outputs, len(X))), np.zeros(len(X), dtype=bool)
        yield scores, fired
        for rule in self.rules:
            covered = rule.covers(X)
            scores[rule.label] += (covered & ~fired) * self._strength(rule) if self.is_list else covered * rule.vote
            fired |= covered
            yield scores, fired

    def _strength(self, rule: Rule) -> float:
        return rule.p / (rule.p + rule.n) if self.is_list else rule.vote

    def scores(self, X: Floats) -> Floats:
        *_, (scores, fired) = self._growing_scores(X)
        return np.where(fired, scores, np.nan).T

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        wanted, growing = set(steps.tolist()), enumerate(self._growing_scores(X))
        staged = [np.where(fired, scores, np.nan) for step, (scores, fired) in growing if step in wanted]
        return steps, np.array(staged).swapaxes(1, 2)

    def scores_or_prior(self, scores: Floats) -> Floats:
        # Too small to count as a vote, and enough to choose the commonest class.
        return np.where(np.isnan(scores), 1e-12 * self.sample.prior, scores)

    @property
    def loss_name(self) -> str:
        return "threshold loss" if self.is_list else "exponential loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        if self.is_list:
            return threshold_losses(scores, y)
        # The own class's votes, less those of all the others.
        return np.asarray(np.exp(np.minimum(scores.sum(axis=-1) - 2 * own_scores(scores, y), 500)))

    def confidence(self, lead: Array) -> Array:
        return lead if self.is_list else np.tanh(lead / 2)

    def cuts(self, feature: int) -> Floats:
        return np.array([bound[feature] for rule in self.rules for bound in (rule.low, rule.high)])

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, stalled=False)

    def _text(self, rule: Rule) -> str:
        where = conditions(self.sample, rule.low, rule.high)
        return f"{self.sample.classes[rule.label]} {'if ' * (where != 'everywhere')}{where}"

    def describe_step(self) -> str:
        ending = " The search finds no further rule that is more often right than wrong." * self.stalled
        if not self.step:
            return "The start: there are no rules, so there is no answer anywhere." + ending
        rule = self.rules[-1]
        effect = "They are set aside." if self.is_list else f"Its vote is {number(rule.vote)}."
        covered = f"It covers p = {number(rule.p)} and n = {number(rule.n)}."
        return f"Rule {self.step}: {self._text(rule)}. {covered} {effect}{ending}"

    def marks(self, window: Window) -> Sequence[Mark]:
        marks = []
        for label in {rule.label for rule in self.rules}:
            outlines = [box(rule.low, rule.high, window) for rule in self.rules if rule.label == label]
            marks.append(Line(np.concatenate(outlines), label, 0.8))
        return [*marks, *(Line(box(rule.low, rule.high, window), "accent", width=2.5) for rule in self.rules[-1:])]

    def _firing(self, x: Floats) -> list[int]:
        firing = [t for t, rule in enumerate(self.rules) if rule.covers(x[None])[0]]
        return firing[:1] if self.is_list else sorted(firing, key=lambda t: -self.rules[t].vote)

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        if not (firing := self._firing(x)):
            return Explanation(["No rule fires here."])
        parts = [self.explain_part(t, window) for t in firing]
        lines = [part.lines[0] for part in parts[:4] if part]
        if not self.is_list:
            lines.append(f"Votes of {counted(len(firing), 'rule')}: {by_class(self.sample, self.scores(x[None])[0])}")
        return Explanation(lines, [mark for part in parts if part for mark in part.marks])

    def explain_part(self, part: int, window: Window | None) -> Explanation | None:
        if part >= self.step:
            return None
        rule = self.rules[part]
        strength = f"{'precision' if self.is_list else 'vote'} {number(self._strength(rule))}"
        line = f"Rule {part + 1}: {self._text(rule)} ({strength})"
        if window is None:
            return Explanation([line])
        outline = box(rule.low, rule.high, window)
        return Explanation([line], [Area(outline, rule.label, 0.15), Line(outline, rule.label, width=3)])

    def panels(self) -> OwnPanels:
        return {"Rules": self._rule_list, "(p, n) plane": self._plane}

    def _rule_list(self, focus: Focus) -> Listing:
        rows = [(str(t + 1), number(self._strength(rule), 2), self._text(rule)) for t, rule in enumerate(self.rules)]
        header = ("", "Precision" if self.is_list else "Vote", "Rule")
        firing = [] if focus.spot is None else self._firing(focus.spot)
        return Listing(header, rows, "Point at a rule to see its box", firing, numbers=range(self.step))

    def _plane(self, focus: Focus) -> Figure:
        """The newest rule among its rivals: the boxes found for its class, with any one face moved."""
        if not self.step:
            return nothing_to_show("There is no rule yet.")
        X, rule, weights = self.sample.X, self.rules[-1], np.ones(len(self.sample))
        for earlier in self.rules[:-1]:
            weights = self.reweighted(weights, earlier)
        counts = weights[:, None] * xy(self.sample.y == rule.label, self.sample.y != rule.label)
        rivals = [xy(rule.p, rule.n)]
        for corners in rule.tried:
            for upper, j in np.ndindex(2, min(self.sample.features, 8)):
                lifted = corners.copy()
                lifted[upper, j] = np.inf if upper else -np.inf
                slab = np.flatnonzero(_inside(X, *lifted))
                slab = slab[np.argsort(X[slab, j] * (2 * upper - 1))]
                rivals.append(counts[slab].cumsum(axis=0)[np.diff(X[slab, j], append=np.inf) != 0])
        points = np.concatenate(rivals)
        ranked = points[np.lexsort((points[:, 1], -points[:, 0]))]
        front = ranked[ranked[:, 1] < np.minimum.accumulate(np.append(np.inf, ranked[:-1, 1]))]
        marks = [
            Dots(points[evenly_chosen(len(points), 400)], rule.label, 0.5, size=4),
            Line(front, "ink", width=1.6),
            ring(rivals[0], size=13),
        ]
        window = Window(*round_range(0, counts[:, 0].sum()), *round_range(0, points[:, 1].max()))
        legend: list[tuple[str, Ink]] = [("front", "ink"), ("chosen", "accent")]
        caption = f"Rivals of rule {self.step}, and their Pareto front"
        return Figure(marks, window, f"p, covered of {self.sample.classes[rule.label]}", "n, others", caption, legend)
