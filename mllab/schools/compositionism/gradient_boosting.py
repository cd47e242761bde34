"""Friedman's gradient boosting: each new member is fitted to the antigradient of the loss, the pseudo-residuals.

As in CatBoost, the trees may be oblivious, and the residuals ordered.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import real, switch, whole
from mllab.base.scores import own_scores
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, counted, number
from mllab.criteria.losses import EXPONENTIAL, LOGISTIC
from mllab.criteria.risk import BINARY, RESIDUAL, RIVAL_SUM, SOFTMAX, Risk, as_outputs, as_scores, output_count
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.model.protocols import Gridded, Staged, Weighting
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.leaf_steps import (
    LONGEST_NEWTON_STEP,
    LONGEST_SEARCH,
    PLAIN_STEP,
    Standing,
    takes_newtons_steps,
    takes_plain_steps,
)
from mllab.optimisers.tree_grower import TreeGrower, sum_on_grid
from mllab.schools.common.descent_settings import LossSettings
from mllab.schools.common.drawings import tree_cuts
from mllab.schools.common.scoring import ChosenLoss
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.increments import Increment, MethodIncrement, TreeIncrement
from mllab.schools.compositionism.members import base_field, base_method, complexity_field, of_trees, train_member
from mllab.schools.compositionism.pictures import outline

_MOST_KEPT = 50_000_000


@dataclass(frozen=True, kw_only=True)
class GradientBoosting(LossSettings):
    id = "gradient_boosting"
    name = "Gradient boosting"
    idea = "Descend on any loss, with a small tree for each step."
    school = "compositionism"
    capacity = "rounds"
    place = 102
    tasks = (CLASSIFY, REGRESS)

    base: str = base_field("The regression method that is fitted to the pseudo-residuals.", REGRESS)
    complexity: int = complexity_field(of_base=True)
    rounds: int = whole("Rounds", 100, (1, 300), "How many members to add.", log=True, most=100_000, symbol="T")
    max_depth: int = whole("Members' depth", 3, (1, 8), "Depth 1 is a stump.", most=12, when=of_trees)
    shrinkage: float = real(
        "Shrinkage",
        0.1,
        (0.01, 1),
        "The share of each member's step that is taken.",
        log=True,
        limits=(1e-6, 1),
        symbol="ν",
    )
    subsample: float = real("Objects drawn", 1.0, (0.1, 1), "The random share of the sample that each member sees.")
    oblivious: bool = switch("Oblivious trees", False, "All nodes at one depth ask the same question.", when=of_trees)
    ordered: bool = switch(
        "Ordered boosting",
        False,
        "The questions are chosen by residuals of models that never saw the object itself.",
        when=of_trees,
    )
    min_leaf: int = whole(
        "Smallest leaf",
        1,
        (1, 50),
        "The fewest objects in a leaf.",
        simplifies=True,
        log=True,
        most=1_000_000,
        rare=True,
        when=lambda method: of_trees(method) and not method.oblivious,
    )

    def card(self, classes: int) -> Card:
        mean_loss, definition = self.risk_formula(classes)
        g = "g" if classes else "a"
        residual = rf"{definition},\quad r_i=-\partial L_i/\partial {g}"
        step, how = self._step_on_card(self.risk(classes), g)
        notes = [how, f"{g}₀ is {'0' if takes_plain_steps(self.risk(classes)) else 'the best constant'}."]
        if self.subsample < 1:
            notes.append("Only the objects drawn count.")
        if of_trees(self) and self.ordered:
            notes.append("The questions alone are chosen by other r: of models of earlier objects, in a random order.")
        if classes:
            notes.append("A point's area is |r|.")
        find = f"Members bₜ of {g}(x) = {g}₀ + ν Σ bₜ(x)"
        return Card(find, (mean_loss + r"\to\min", residual, step), " ".join(notes))

    def _step_on_card(self, risk: Risk, g: str) -> tuple[str, str]:
        """A member's value in LaTeX, and in words."""
        search = "the λ ≥ 0 of least loss, to about 1%"
        if risk.form != RESIDUAL:
            search += f" and up to |b| = {LONGEST_SEARCH:g}"
        if not of_trees(self):
            fit = r"b_t=\lambda f_t,\quad f_t(x_i)\approx r_i/\max|r|"
            return fit, f"The base method fits f to the pseudo-residuals r, and a search finds {search}."
        tree = "A tree fits the pseudo-residuals r by least squares. Then each leaf V takes"
        mean = r"\frac{1}{|V|}\sum_{i\in V}r_i"
        if takes_plain_steps(risk):
            length = rf"\frac{{{PLAIN_STEP:g}}}{{|Y|-1}}" if risk.form == RIVAL_SUM else f"{PLAIN_STEP:g}"
            return rf"b_t(V)={length}\cdot{mean}", f"{tree} a plain step."
        if not takes_newtons_steps(risk):
            return rf"b_t(V)=\lambda\cdot{mean}", f"{tree} {search}."
        factor = r"\frac{|Y|-1}{|Y|}\cdot" if risk.form == SOFTMAX else ""
        newton = rf"b_t(V)={factor}\frac{{\sum_{{i\in V}}r_i}}{{\sum_{{i\in V}}\partial^2L_i/\partial {g}^2}}"
        limit = "" if risk.form == RESIDUAL else f", up to ±{LONGEST_NEWTON_STEP:g}"
        return newton, f"{tree} Newton's step{limit}."

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["GradientModel"]:
        risk, count, ordered = self.risk(len(data.classes)), len(data), self.ordered and of_trees(self)
        start, everyone = _starting_constant(risk, data), np.ones(count)
        if (ordered or self.subsample < 1) and self.rounds > (most := _MOST_KEPT // (count * len(start))):
            raise InputError(f"With these settings {count:,} objects leave room for {most:,} rounds. Lower the rounds.")
        outputs, grower = np.tile(start, (count, 1)), TreeGrower(data, self.max_depth, self.min_leaf)
        supports = Supports(risk, data.y, start, rng.permutation(count)) if ordered else None
        rounds: list[Round] = []
        yield (model := GradientModel(data, 0, self, start, rounds))
        for _ in range(self.rounds):
            drawn = rng.permutation(count) < max(1, round(self.subsample * count)) if self.subsample < 1 else None
            weights, standing = everyone if drawn is None else everyone * drawn, Standing(risk, outputs, data.y)
            residuals = supports.residuals() if supports else standing.residuals
            if of_trees(self):
                fit = grower.grow(weights, residuals, oblivious=self.oblivious)
                leaves = fit.leaves(data.X)
                steps = standing.leaf_steps(weights, leaves, len(fit.left))
                member: Increment = TreeIncrement(data, 0, replace(fit, value=steps), start, fit.value)
                outputs = outputs + self.shrinkage * steps.take(leaves, axis=0)
                if supports:
                    supports.follow(weights, leaves, len(fit.left), self.shrinkage)
            else:
                member, moves = yield from self._method_increment(model, standing, weights, rng)
                outputs = outputs + self.shrinkage * moves
            rounds.append(Round(member, drawn, residuals.astype(np.float32) if supports else None))
            yield (model := GradientModel(data, len(rounds), self, start, rounds))

    def _method_increment(
        self, model: "GradientModel", standing: Standing, weights: Floats, rng: np.random.Generator
    ) -> Generator["GradientModel", None, tuple["Increment", Floats]]:
        """A fit of the base method for each output, one best length for all, and how that moves the objects."""
        data, fits = model.sample, []
        # The base method's defaults suit targets of about unit size.
        unit = float(np.abs(standing.residuals).max()) or 1.0
        for column in standing.residuals.T / unit:
            targets = replace(data, y=column, classes=())
            base = base_method(self.base, self.complexity, targets)
            fits.append((yield from train_member(base, targets, np.flatnonzero(weights), rng, model)))
        fitted = np.hstack([fit.scores(data.X) for fit in fits])
        largest = float(np.abs(fitted).max()) or 1.0
        length = standing.best_lengths(fitted / largest, weights, np.zeros(len(data), np.int64), 1).item() / largest
        return MethodIncrement(data, 0, model.start, fits, unit, length), length * fitted


def _starting_constant(risk: Risk, data: Sample) -> Floats:
    if risk.form == SOFTMAX or (risk.form == BINARY and risk.loss in (LOGISTIC, EXPONENTIAL)):
        return as_outputs(np.log(data.prior)) / (2 if risk.loss == EXPONENTIAL else 1)
    start = np.zeros(output_count(data.outputs)) if data.classes else data.prior
    for _ in range(0 if takes_plain_steps(risk) else 3):
        standing = Standing(risk, np.tile(start, (len(data), 1)), data.y)
        start = start + standing.leaf_steps(np.ones(len(data)), np.zeros(len(data), np.int64), 1)[0]
    return start


class Supports:
    """Ordered boosting's supporting models, of the first 0, 1, 2, 4, 8, … objects in a random order.

    Each gives the residuals of the objects that the next one adds. All are held in one array, a stretch for each.
    """

    def __init__(self, risk: Risk, y: Array, start: Floats, order: Ints) -> None:
        sizes = np.append(0, 2 ** np.arange((len(y) - 1).bit_length()))
        ends = np.append(sizes[1:], len(y))
        places = np.concatenate([np.arange(end) for end in ends])
        self._objects, self._models = order[places], np.arange(len(sizes)).repeat(ends)
        self._teaches = places < sizes[self._models]
        self._answering = np.flatnonzero(~self._teaches)[order.argsort()]
        self._risk, self._y, self._outputs = risk, y[self._objects], np.tile(start, (len(places), 1))
        self._standing = Standing(risk, self._outputs, self._y)

    def residuals(self) -> Floats:
        return self._standing.residuals[self._answering]

    def follow(self, weights: Floats, leaves: Ints, count: int, shrinkage: float) -> None:
        """Each model takes the new tree's questions, with leaf values from its own objects."""
        cells, own = self._models * count + leaves[self._objects], weights[self._objects] * self._teaches
        steps = self._standing.leaf_steps(own, cells, count * (int(self._models[-1]) + 1))
        self._outputs = self._outputs + shrinkage * steps[cells]
        self._standing = Standing(self._risk, self._outputs, self._y)


class Round(NamedTuple):
    member: Increment
    drawn: Array | None
    """Whether it saw each object, unless it saw all."""
    residuals: Array | None
    """Kept only if ordered; plain ones follow from the members before."""


@dataclass(frozen=True, eq=False)
class GradientModel(Ensemble, Staged, Gridded, ChosenLoss, Weighting):
    method: GradientBoosting
    start: Floats
    shared: list[Round]
    """The whole run's rounds, of which this model has the first `step`."""

    @cached_property
    def risk(self) -> Risk:
        return self.method.risk(len(self.sample.classes))

    @property
    def members(self) -> list[Increment]:
        return [each.member for each in self.shared[: self.step]]

    def member(self, part: int) -> Increment:
        return self.shared[part].member

    def _scores_from(self, sums: Floats) -> Floats:
        return as_scores(self.start + self.method.shrinkage * sums, len(self.sample.classes))

    def scores(self, X: Floats) -> Floats:
        sums = np.zeros((len(X), len(self.start)))
        for member in self.members:
            sums += member.outputs(X)
        return self._scores_from(sums)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps, sums = self.running_sums((member.outputs(X) for member in self.members), (len(X), len(self.start)), most)
        return steps, self._scores_from(sums)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        trees = [member.tree for member in self.members if isinstance(member, TreeIncrement)]
        sums = sum_on_grid(trees, xs, ys) if trees else None
        return None if sums is None else np.moveaxis(self._scores_from(np.moveaxis(sums, 0, -1)), -1, 0)

    @cached_property
    def _outputs_before(self) -> Floats:
        return np.ascontiguousarray(as_outputs(self.at_step(self.step - 1).scores(self.sample.X)))

    @cached_property
    def residuals(self) -> Floats:
        """The pseudo-residuals that the newest member was fitted to."""
        if (kept := self.shared[self.step - 1].residuals) is not None:
            return kept.astype(np.float64)
        return Standing(self.risk, self._outputs_before, self.sample.y).residuals

    def object_weights(self) -> Floats | None:
        return np.abs(self.residuals).sum(axis=1) if self.step and self.sample.classes else None

    def _name(self, part: int) -> str:
        name = self.member(part).name
        return name.replace("a tree", "an oblivious tree") if self.method.oblivious else name

    def describe_step(self) -> str:
        if not self.step:
            best = f"the constant with the least {self.loss_name}"
            return f"The start: {'all scores are 0' if takes_plain_steps(self.risk) else best}."
        member, drawn, kept = self.shared[self.step - 1]
        after = self._outputs_before + self.method.shrinkage * member.outputs(self.sample.X)
        was, now = (self.risk.losses(each, self.sample.y).mean() for each in (self._outputs_before, after))
        whose = "" if drawn is None else f" of {counted(int(drawn.sum()), 'random object')}"
        return (
            f"Member {self.step}, {self._name(self.step - 1)}, fits the {'ordered ' * (kept is not None)}"
            f"pseudo-residuals{whose}. The mean loss goes from {number(was)} to {number(now)}."
        )

    def about(self, part: int) -> Sequence[str]:
        shown = "It pushes towards these classes" if self.sample.classes else "It is drawn on top of the start"
        return [f"Member {part + 1}: {self._name(part)}", f"{shown}; {self.method.shrinkage:g} of its step is taken."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        newest = self.members[-1] if self.step else None
        if isinstance(newest, TreeIncrement):
            return [Line(tree_cuts(newest.tree, window), "accent", width=1.5, dashed=True)]
        return [Line(outline(newest, window), "accent", width=1.5, dashed=True)] if newest else []

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        terms = np.array([self.start, *(self.method.shrinkage * member.outputs(x[None])[0] for member in self.members)])
        what, amounts = "The value", terms[:, 0]
        if self.sample.classes:
            scores = as_scores(terms, len(self.sample.classes))
            best, rival = np.argsort(-scores.sum(axis=0), kind="stable")[:2]
            what = f"The lead of {class_name(self.sample.classes[best])} over {class_name(self.sample.classes[rival])}"
            amounts = scores[:, best] - scores[:, rival]
        start, moves = amounts[0], amounts[1:]
        lines = [f"{what} starts at {number(start)}, and the members add {number(moves.sum())}."]
        if self.step:
            largest = np.argsort(-np.abs(moves), kind="stable")[:2]
            lines.append("Largest steps: " + "; ".join(f"{number(moves[t])} by member {t + 1}" for t in largest))
        return Explanation(lines)

    def panels(self) -> OwnPanels:
        return {"Pseudo-residuals": self._residual_figure, "Members": self._member_list}

    def _residual_figure(self, focus: Focus) -> Figure:
        """Along the feature of the newest tree's first question. Of many outputs, each object shows its own."""
        if not self.step:
            return nothing_to_show("No member has been fitted yet.")
        sample, (member, drawn, _) = self.sample, self.shared[self.step - 1]
        j = int(member.tree.feature[0]) if isinstance(member, TreeIncrement) else 0
        residuals, fitted = (
            own_scores(each, sample.y) if each.shape[1] > 1 else each[:, 0]
            for each in (self.residuals, member.fitted(sample.X))
        )
        xs = sample.scaler.undo(sample.X)[:, j]
        places, seen = xy(xs, residuals), np.ones(len(xs), dtype=bool) if drawn is None else drawn
        heights = round_range(
            np.minimum(residuals, fitted).min(initial=0), np.maximum(residuals, fitted).max(initial=0)
        )
        window = Bounds(*Bounds.around(places, 0.03)[:2], *heights)
        marks: list[Mark] = [Line(xy(window[:2], 0), "muted")]
        for k in range(sample.outputs):
            own = sample.y == k if sample.classes else True
            ink: Ink = k if sample.classes else "second"
            marks += [Dots(places[own & (seen == each)], ink, 0.8, 5, "class", each) for each in (False, True)]
        if sample.is_curve:
            along = np.linspace(sample.X.min(), sample.X.max(), 400)[:, None]
            marks.append(Line(xy(sample.scaler.undo(along)[:, 0], member.fitted(along)[:, 0]), width=1.8))
        else:
            marks.append(Dots(xy(xs, fitted), size=3, shape="square"))
        caption = "Black: the newest member's fit" if drawn is None else "Black: the fit; hollow: not drawn"
        numbers = {sample.feature_names[j]: xs, "pseudo-residual": residuals, "fit": fitted}
        spots = Spots("object", places, sample.rows)
        return Figure(marks, window, sample.feature_names[j], "residual", caption, spots=spots, numbers=numbers)

    def _member_list(self, focus: Focus) -> Listing:
        def cells(part: int) -> tuple[str, str]:
            moves = self.method.shrinkage * self.member(part).outputs(self.sample.X)
            return number(np.abs(moves).mean()), self._name(part)

        return self.listing(("Mean step", "Member"), cells)
