"""How the linear model is shown: its criterion, its weight vector, and the sum that gives an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, number, subscript, weighted_sum
from mllab.criteria.features import feature_note, is_raw
from mllab.criteria.losses import QUANTILE
from mllab.criteria.regularisers import REGULARISERS
from mllab.criteria.risk import COUNT, WORST_RIVAL
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.view import Card, Functions, MethodView, OwnPanels, Tube, shows
from mllab.optimisers.gradient_loop import add_loss_gradient, average_and_penalise
from mllab.optimisers.newton import Newton, bends_sharply, newton_direction, newton_step
from mllab.optimisers.problem import Problem
from mllab.optimisers.update_rules import proximal_step
from mllab.schools.common.descent_settings import GRADIENT_OPTIMISERS
from mllab.schools.common.descent_settings_view import (
    loss_function,
    risk_formula,
    step_formula,
    step_note,
    update_functions,
)
from mllab.schools.common.drawings import weight_arrow
from mllab.schools.common.remarks import is_wide, sentences, sign_remark, width_remark
from mllab.schools.common.weighted_model_view import WeightedModelView
from mllab.schools.connectionism.likelihood_view import has_likelihood, likelihood_figure
from mllab.schools.connectionism.linear import Linear, LinearModel

AnyLinear = TypeVar("AnyLinear", bound=LinearModel, covariant=True)
# Short formulas share a line, which leaves room for the controls below the card.
_LATEX_IN_A_LINE = 60


@shows(Linear)
class LinearView(MethodView[Linear]):
    def card(self, classes: int) -> Card:
        method = self.method
        regulariser = REGULARISERS[method.regulariser]
        mean_loss, definition = risk_formula(method, classes)
        penalty = rf"+\tau {regulariser.formula}" if regulariser.formula else ""
        raw = is_raw(method.features, method.degree)
        form = "⟨w, x⟩" if raw else "⟨w, f(u)⟩"
        if method.intercept:
            form = f"w₀ + {form}"
        find = {0: f"a(x) = {form}", 2: f"a(x) = sign g(x), g = {form}"}.get(classes, f"g = {form} for each class")
        notes = [feature_note(method.features, method.degree)]
        if method.loss == "poisson":
            find = f"a(x) = exp g(x), g = {form}"
            notes.append("The loss is −ln p(y) for a Poisson count of mean a, less its least value.")
        if regulariser.formula and method.tau:
            notes.append(f"{regulariser.name} means a {regulariser.prior} prior.")
        rises = method.loss == "quadratic" and method.risk(classes).form == WORST_RIVAL
        if rises or not method.chosen_loss.convex or (method.tau and not regulariser.convex):
            notes.append("The criterion is not convex, so the optimum found is local.")
        step, on_the_step = self._step(classes)
        working = [definition, *step]
        if len("".join(working)) <= _LATEX_IN_A_LINE:
            working = [r",\;\;".join(working)]
        lines = (rf"Q={mean_loss}{penalty}\to\min_w", *working)
        return Card(f"Weights of {find}", lines, sentences(*notes, on_the_step))

    def _step(self, classes: int) -> tuple[tuple[str, ...], str]:
        """Give the formula of a step, if it has one, and a note on it."""
        method = self.method
        if method.optimiser in GRADIENT_OPTIMISERS:
            return (step_formula(method, self._selects),), step_note(method, self._selects)
        if self._selects and method.regulariser == "l0":
            return (), "Each step is a better subset of the weights, refitted."
        if method.optimiser == "exact" and (self._selects or bends_sharply(method.risk(classes))):
            return (), "Each step minimises Q with its sharp bends rounded off, ten times more finely than the last."
        note = "A move is halved until Q falls enough."
        if not (method.chosen_loss.convex and REGULARISERS[method.regulariser].convex):
            note += " A negative curvature counts as positive."
        return (r"w\gets w-(\nabla^2Q)^{-1}\nabla Q",), note

    @property
    def _selects(self) -> bool:
        """Some penalties set weights to exactly zero."""
        return bool(self.method.tau) and REGULARISERS[self.method.regulariser].kinked

    def remarks(self, data: Sample) -> list[str]:
        if self._selects:
            return [sign_remark(data)]
        is_unchecked = is_wide(data) and (not self.method.tau or self.method.regulariser == "none")
        noise = "With no penalty, so many weights fit the noise." if is_unchecked else ""
        return [sign_remark(data), noise, width_remark(data, "the L1 penalty, and raise τ")]

    def code(self, data: Sample) -> Functions:
        method = self.method
        loss = loss_function(method, len(data.classes))
        if method.optimiser not in GRADIENT_OPTIMISERS:
            return loss, newton_direction, newton_step
        if self._selects:
            return add_loss_gradient, loss, *update_functions(method), proximal_step
        return add_loss_gradient, loss, average_and_penalise, *update_functions(method)


@shows(LinearModel)
class LinearModelView(WeightedModelView[AnyLinear]):
    opening_panels: tuple[str, ...] = ("Lift", "Weight space", "Worked step", "Loss")

    def __init__(self, model: AnyLinear) -> None:
        super().__init__(model)
        if model.risk.form == COUNT:
            self.opening_panels = ("Likelihood", *self.opening_panels)

    def panels(self) -> OwnPanels:
        return {"Likelihood": partial(likelihood_figure, self.model)} if has_likelihood(self.model.risk) else {}

    @property
    def input_symbol(self) -> str:
        return "x" if self.model.features.kind == "raw" else "f(u)"

    @property
    def feature_scaling(self) -> str:
        return self.model.features.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        return self.model.matrix if self.model.features.kind == "raw" else None

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output([f"w{subscript(j)}" for j in range(len(self.model.matrix))])

    @property
    def weight_axes(self) -> tuple[int, int]:
        outputs = self.model.problem.sizes[1]
        return (outputs, 2 * outputs) if len(self.model.matrix) > 2 else (0, outputs)

    def weight_terms(self) -> Sequence[str]:
        return [name for name in ("1", *self.model.features.names) for _ in range(self.model.problem.sizes[1])]

    def landmarks(self) -> Mapping[str, Floats]:
        final = self.model.trail.weights_at(self.model.trail.last_step)
        if not self.model.trail.descent:
            return {"optimum": final}
        if len(final) > 100:
            return {}
        # From the end of the run, so that on a non-convex criterion it is the optimum that the run was near.
        start = 0 * final if self.model.trail.diverged else final
        return {"optimum": Newton(self.model.problem).optimum(start)}

    def tube(self, X: Floats) -> Tube | None:
        if self.model.risk.loss != QUANTILE:
            return super().tube(X)
        other = self.model.problem.outputs(
            _opposite_quantile(self.model.problem), self.model.inputs(X)
        ) - self.model.scores(X)
        return Tube(f"band to the optimal {1 - self.model.risk.shape:.2g} quantile", 0.0, other[:, 0])

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [*super().marks(window)]
        if self.model.features.kind == "raw" and len(self.sample.classes) == 2:
            marks += weight_arrow(self.model.weights[0], self.model.weights[1:], window)
        if self.model.features.kind == "radial" and self.sample.features == 2:
            marks.append(Dots(self.model.features.centres, "muted", size=7, shape="square", filled=False))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        values = np.append(1, self.model.inputs(x[None])[0])
        outputs = values @ self.model.matrix
        names = [class_name(name) for name in self.sample.classes]
        is_count = self.model.risk.form == COUNT
        lines = []
        for k in np.argsort(-outputs)[:2]:
            name = f"g of {names[k]}" if len(outputs) > 1 else "g" if self.sample.classes or is_count else "a"
            shown = np.sort(np.argsort(-np.abs(self.model.matrix[:, k] * values))[:6])
            terms = weighted_sum(self.model.matrix[shown, k], [["", *self.model.features.names][j] for j in shown])
            more = " + …" if len(values) > 6 else ""
            lines.append(f"{name} = {terms}{more} = {number(outputs[k])}")
        if is_count:
            lines.append(f"The mean count is a = exp g = {number(self.model.risk.unlinked(outputs)[0])}.")
        if len(self.sample.classes) == 2:
            lines.append(f"g is the lead of {names[1]} over {names[0]}.")
        return Explanation(lines)


@lru_cache(maxsize=1)
def _opposite_quantile(problem: Problem) -> Floats:
    """Find the optimal weights for the quantile 1 − q, once for all the steps of a run."""
    opposite = replace(problem, risk=problem.risk._replace(shape=1 - problem.risk.shape))
    return Newton(opposite).optimum(np.zeros(len(problem.roles)))
