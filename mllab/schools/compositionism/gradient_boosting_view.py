"""How gradient boosting is shown: the pseudo-residuals, and the newest member's fit to them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import own_scores
from mllab.base.words import class_name, counted, number
from mllab.criteria.risk import RESIDUAL, RIVAL_SUM, SOFTMAX, Risk, as_outputs, as_scores
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.leaf_steps import (
    LONGEST_NEWTON_STEP,
    LONGEST_SEARCH,
    PLAIN_STEP,
    best_length,
    plain_steps,
    pseudo_residuals,
    searched_steps,
    step_rule,
)
from mllab.schools.common.descent_settings_view import risk_formula
from mllab.schools.common.drawings import tree_cuts
from mllab.schools.compositionism.boosting_working import gradient_round
from mllab.schools.compositionism.ensemble_view import EnsembleView
from mllab.schools.compositionism.gradient_boosting import (
    BoostingRound,
    GradientBoosting,
    GradientModel,
    boost_method,
    boost_trees,
)
from mllab.schools.compositionism.increments import TreeIncrement
from mllab.schools.compositionism.members import of_trees
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.pictures import outline


@shows(GradientBoosting)
class GradientBoostingView(MethodView[GradientBoosting]):
    def card(self, classes: int) -> Card:
        method = self.method
        risk = method.risk(classes)
        mean_loss, definition = risk_formula(method, classes)
        g = "g" if classes else "a"
        residual = rf"{definition},\quad r_i=-\partial L_i/\partial {g}"
        step, how = self._step_on_card(risk, g)
        start = "0" if step_rule(risk) is plain_steps else "the best constant"
        notes = [how, f"{g}₀ is {start}."]
        if method.subsample < 1:
            notes.append("Only the objects drawn count.")
        if method.orders_residuals:
            notes.append("The questions alone are chosen by other r: of models of earlier objects, in a random order.")
        if classes:
            notes.append("A point's area is |r|.")
        find = f"Members bₜ of {g}(x) = {g}₀ + ν Σ bₜ(x)"
        return Card(find, (mean_loss + r"\to\min", residual, step), " ".join(notes))

    def _step_on_card(self, risk: Risk, g: str) -> tuple[str, str]:
        """Give a member's value in LaTeX, and in words."""
        search = "the λ ≥ 0 of least loss, to about 1%"
        if risk.form != RESIDUAL:
            search += f" and up to |b| = {LONGEST_SEARCH:g}"
        if not of_trees(self.method):
            fit = r"b_t=\lambda f_t,\quad f_t(x_i)\approx r_i/\max|r|"
            return fit, f"The base method fits f to the pseudo-residuals r, and a search finds {search}."
        tree = "A tree fits the pseudo-residuals r by least squares. Then each leaf V takes"
        mean = r"\frac{1}{|V|}\sum_{i\in V}r_i"
        if step_rule(risk) is plain_steps:
            length = rf"\frac{{{PLAIN_STEP:g}}}{{|Y|-1}}" if risk.form == RIVAL_SUM else f"{PLAIN_STEP:g}"
            return rf"b_t(V)={length}\cdot{mean}", f"{tree} a plain step."
        if step_rule(risk) is searched_steps:
            return rf"b_t(V)=\lambda\cdot{mean}", f"{tree} {search}."
        factor = r"\frac{|Y|-1}{|Y|}\cdot" if risk.form == SOFTMAX else ""
        newton = rf"b_t(V)={factor}\frac{{\sum_{{i\in V}}r_i}}{{\sum_{{i\in V}}\partial^2L_i/\partial {g}^2}}"
        limit = "" if risk.form == RESIDUAL else f", up to ±{LONGEST_NEWTON_STEP:g}"
        return newton, f"{tree} Newton's step{limit}."

    def code(self, data: Sample) -> Functions:
        if not of_trees(self.method):
            return boost_method, pseudo_residuals, best_length
        return boost_trees, pseudo_residuals, step_rule(self.method.risk(len(data.classes)))


@shows(GradientModel)
class GradientModelView(EnsembleView[GradientModel]):
    opening_panels = ("Pseudo-residuals", "Worked step", "Loss")
    steps_dwindle = True

    @property
    def loss_curve(self) -> tuple[int, float]:
        return self.model.risk.loss, self.model.risk.shape

    @property
    def _newest(self) -> BoostingRound:
        return self.model.all_rounds[self.step - 1]

    @cached_property
    def outputs_before(self) -> Floats:
        """These are the training objects' outputs without the newest member."""
        return np.ascontiguousarray(as_outputs(self.model.at_step(self.step - 1).scores(self.sample.X)))

    @cached_property
    def residuals(self) -> Floats:
        """These are the pseudo-residuals that the newest member was fitted to."""
        if self._newest.residuals is not None:
            return self._newest.residuals.astype(np.float64)
        return pseudo_residuals(self.model.risk, self.outputs_before, self.sample.y).residuals

    def object_weights(self) -> Floats | None:
        return np.abs(self.residuals).sum(axis=1) if self.step and self.sample.classes else None

    def _name(self, part: int) -> str:
        name = member_name(self.model.all_rounds[part].member)
        return name.replace("a tree", "an oblivious tree") if self.model.method.oblivious else name

    def _moves(self, part: int, X: Floats) -> Floats:
        """Give what a member adds to the outputs, after shrinkage."""
        return self.model.method.shrinkage * self.model.all_rounds[part].member.outputs(X)

    def describe_step(self) -> str:
        risk = self.model.risk
        if not self.step:
            if step_rule(risk) is plain_steps:
                return "The start: all scores are 0."
            return f"The start: the constant with the least {self.model.loss_name}."
        outputs_after = self.outputs_before + self._moves(self.step - 1, self.sample.X)
        before = risk.losses(self.outputs_before, self.sample.y).mean()
        after = risk.losses(outputs_after, self.sample.y).mean()
        residuals = "ordered pseudo-residuals" if self.model.method.orders_residuals else "pseudo-residuals"
        if self._newest.drawn is not None:
            residuals += f" of {counted(int(self._newest.drawn.sum()), 'random object')}"
        return (
            f"Member {self.step}, {self._name(self.step - 1)}, fits the {residuals}. "
            f"The mean loss goes from {number(before)} to {number(after)}."
        )

    def describe_member(self, part: int) -> Sequence[str]:
        shown = "It pushes towards these classes" if self.sample.classes else "It is drawn on top of the start"
        share = self.model.method.shrinkage
        return [f"Member {part + 1}: {self._name(part)}", f"{shown}; {share:g} of its step is taken."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step:
            return []
        member = self._newest.member
        points = tree_cuts(member.tree, window) if isinstance(member, TreeIncrement) else outline(member, window)
        return [Line(points, "accent", width=1.5, dashed=True)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        terms = np.array([self.model.start, *(self._moves(part, x[None])[0] for part in range(self.step))])
        if self.sample.classes:
            scores = as_scores(terms, len(self.sample.classes))
            best, rival = np.argsort(-scores.sum(axis=0), kind="stable")[:2]
            what = f"The lead of {class_name(self.sample.classes[best])} over {class_name(self.sample.classes[rival])}"
            amounts = scores[:, best] - scores[:, rival]
        else:
            what = "The value"
            amounts = terms[:, 0]
        moves = amounts[1:]
        lines = [f"{what} starts at {number(amounts[0])}, and the members add {number(moves.sum())}."]
        if self.step:
            largest = np.argsort(-np.abs(moves), kind="stable")[:2]
            lines.append("Largest steps: " + "; ".join(f"{number(moves[t])} by member {t + 1}" for t in largest))
        return Explanation(lines)

    def worked_step(self, focus: Focus) -> Working | None:
        return gradient_round(self.model, self.outputs_before, focus.picked) if self.step else None

    def panels(self) -> OwnPanels:
        return {"Pseudo-residuals": self._residual_figure, "Members": self._member_list}

    def _own_output(self, values: Floats) -> Floats:
        """Of many outputs, each object shows that of its own class."""
        return own_scores(values, self.sample.y) if values.shape[1] > 1 else values[:, 0]

    def _residual_figure(self, focus: Focus) -> Figure:
        """Plot the residuals along the feature of the newest tree's first question."""
        if not self.step:
            return nothing_to_show("No member has been fitted yet.")
        sample = self.sample
        member = self._newest.member
        j = int(member.tree.feature[0]) if isinstance(member, TreeIncrement) else 0
        xs = sample.scaler.undo(sample.X)[:, j]
        residuals = self._own_output(self.residuals)
        fitted = self._own_output(member.fitted(sample.X))
        places = xy(xs, residuals)
        heights = np.concatenate([residuals, fitted])
        bottom, top = round_range(heights.min(initial=0), heights.max(initial=0))
        window = Bounds.around(places, 0.03)._replace(bottom=bottom, top=top)
        marks: list[Mark] = [Line(xy(window[:2], 0), "muted"), *self._residual_dots(places)]
        if sample.is_curve:
            along = np.linspace(sample.X.min(), sample.X.max(), 400)[:, None]
            marks.append(Line(xy(sample.scaler.undo(along)[:, 0], member.fitted(along)[:, 0]), width=1.8))
        else:
            marks.append(Dots(xy(xs, fitted), size=3, shape="square"))
        caption = (
            "Black: the newest member's fit" if self._newest.drawn is None else "Black: the fit; hollow: not drawn"
        )
        numbers = {sample.feature_names[j]: xs, "pseudo-residual": residuals, "fit": fitted}
        spots = Spots("object", places, sample.rows)
        return Figure(marks, window, sample.feature_names[j], "residual", caption, spots=spots, numbers=numbers)

    def _residual_dots(self, places: Floats) -> list[Mark]:
        """An object has the colour of its class, and is hollow if the newest member did not draw it."""
        everyone = np.ones(len(places), dtype=bool)
        drawn = everyone if self._newest.drawn is None else self._newest.drawn
        dots: list[Mark] = []
        for k in range(self.sample.outputs):
            own = self.sample.y == k if self.sample.classes else everyone
            ink: Ink = k if self.sample.classes else "second"
            dots.append(Dots(places[own & ~drawn], ink, 0.8, size=5, shape="class", filled=False))
            dots.append(Dots(places[own & drawn], ink, 0.8, size=5, shape="class", filled=True))
        return dots

    def _member_list(self, focus: Focus) -> Listing:
        def cells(part: int) -> tuple[str, str]:
            return number(np.abs(self._moves(part, self.sample.X)).mean()), self._name(part)

        return self.listing(("Mean step", "Member"), cells)
