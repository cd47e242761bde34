"""How every model that is trained on a `Problem` is shown: its latest step, the batch, and the loss."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted, number, scaling_note, vector
from mllab.criteria.losses import EPSILON
from mllab.criteria.regularisers import L0
from mllab.criteria.risk import COUNT
from mllab.figures.figure import Focus
from mllab.figures.marks import Bounds, Mark, ring
from mllab.figures.working import Working
from mllab.model.view import Tube, WeightsView
from mllab.optimisers.descent import Descent
from mllab.optimisers.newton import needs_rounding
from mllab.optimisers.problem import ANSWERED, FROZEN, RESTORED, UNLABELLED
from mllab.optimisers.update_rules import ADAGRAD, ADAM, MOMENTUM, NESTEROV, PLAIN, RMSPROP
from mllab.schools.common.weighted_model import WeightedModel
from mllab.schools.common.worked_newton import worked_exact_step, worked_start
from mllab.schools.common.worked_update import Naming, WorkedUpdate

AnyWeighted = TypeVar("AnyWeighted", bound=WeightedModel, covariant=True)
_TERM_NAMES = {ANSWERED: "labelled", UNLABELLED: "unlabelled", RESTORED: "reconstructions"}
_MOVES = {
    PLAIN: "against the gradient",
    MOMENTUM: "against the gradient, keeping some of its last move",
    NESTEROV: "on with some of its last move, then against the gradient found there",
    ADAGRAD: "against the gradient, each weight slowed by all its past gradients",
    RMSPROP: "against the gradient, each weight slowed by its recent gradients",
    ADAM: "against the averaged gradient, each weight at its own pace",
}


class WeightedModelView(WeightsView[AnyWeighted]):
    """A subclass names the weights, and chooses the two that are best to look at."""

    steps_dwindle = True

    def describe_step(self) -> str:
        model = self.model
        if not self.step:
            return f"The start: w = {vector(model.weights)}{scaling_note(self.feature_scaling)}."
        before = model.trail.weights_at(self.step - 1)
        old, new = model.criterion(np.array([before, model.weights]))
        descent = model.trail.descent
        move = self._describe_gradient_step(descent) if descent else self._describe_exact_step(before)
        return f"{move} Q goes from {number(old, 4)} to {number(new, 4)}."

    def _describe_gradient_step(self, descent: Descent) -> str:
        taken = self.name_batch(descent.batch_of(self.step))
        argument = self.step_details(self.step)[0] if descent.batch == 1 else None
        if argument is not None:
            taken += f", with {'residual' if self.model.risk.of_values else 'margin'} {number(argument)}"
        rate = descent.rates(self.step - 1, self.step)[0]
        return f"{taken}, and w moves {_MOVES[descent.rule]} (h = {number(rate)})."

    def _describe_exact_step(self, before: Floats) -> str:
        problem = self.model.problem
        kept = int(np.count_nonzero(self.model.weights))
        dropped = int(np.count_nonzero(before)) - kept
        if dropped > 0:
            return f"{counted(dropped, 'more weight')} now at exactly zero."
        if problem.regulariser == L0 and problem.tau:
            return f"The search over subsets finds a better one, of {counted(kept, 'weight')}."
        if needs_rounding(problem):
            return "Newton's method moves towards the optimum, with sharp bends rounded off less and less."
        return "Newton's method fits a parabola to the criterion and moves towards its bottom."

    def name_batch(self, batch: Ints | None) -> str:
        """Begin the step's sentence with what was drawn."""
        if batch is None:
            return "All objects are taken"
        if batch.size > 1:
            return f"{batch.size:,} objects are drawn at random"
        used = self.objects_used(self.step, self.step)
        return "An object is drawn" if used is None else f"{self.sample.name_of(used.item()).capitalize()} is drawn"

    def worked_step(self, focus: Focus) -> Working | None:
        model = self.model
        descent = model.trail.descent
        caption = f"The features are {self.feature_scaling}." if self.feature_scaling else ""
        if not self.step:
            return worked_start(model.problem, model.weights, caption)
        title = f"Step {self.step:,}"
        if not descent:
            return worked_exact_step(
                title, model.problem, model.trail.weights_at(self.step - 1), model.weights, caption
            )
        if self.step <= descent.first_step:
            return None
        favourite = self.weight_axes[0] if self.weight_axes else None
        naming = Naming(self.weight_names, self.name_row, self.term_names, favourite, self.input_symbol)
        picked = None if focus.picked is None else self.row_of(focus.picked)
        return WorkedUpdate(model.trail, self.step, naming, picked).board(title, caption)

    def row_of(self, index: int) -> int | None:
        """Find a training object's place in the problem, if it has one."""
        return index if self.model.problem.objects == len(self.sample) else None

    def name_row(self, row: int) -> str:
        """Name an object by its place in the problem."""
        return self.sample.name_of(row)

    @property
    def term_names(self) -> Sequence[str]:
        """Say what each term of the criterion takes its mean over."""
        descent = self.model.trail.descent
        return [_TERM_NAMES[term.kind] for term in (descent or self.model).problem.terms]

    @property
    def input_symbol(self) -> str:
        """This is what the card calls the inputs of the weights."""
        return "x"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        batch = self.objects_used(self.step, self.step) if self.step else None
        return [] if batch is None else [ring(self.sample.places[batch[0]], "ink", 15)]

    @property
    def has_margin_band(self) -> bool:
        return True

    def tube(self, X: Floats) -> Tube | None:
        risk = self.model.risk
        return Tube("ϵ-tube", -risk.shape, risk.shape) if risk.loss == EPSILON else None

    @property
    def loss_curve(self) -> tuple[int, float] | None:
        risk = self.model.risk
        return None if risk.form == COUNT else (risk.loss, risk.shape)

    @property
    def criterion_cost(self) -> int:
        return self.model.problem.objects * (len(self.model.problem.roles) + 12)

    @property
    def free_weights(self) -> list[int]:
        return np.flatnonzero(self.model.problem.roles != FROZEN).tolist()

    def objects_used(self, first: int, last: int) -> Ints | None:
        descent = self.model.trail.descent
        if descent and descent.steps_are_batches and first > descent.first_step:
            return descent.batches(first - 1, last)
        return None

    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        descent = self.model.trail.descent
        if not descent or descent.stride > 1 or step <= descent.first_step:
            return None, None
        problem = self.model.problem
        before = descent.lookout(self.model.trail.state_at(step - 1))
        batch = descent.batch_of(step)
        argument = None
        if batch is not None and batch.size == 1:
            argument = problem.risk.arguments(problem.outputs(before, problem.X[batch]), problem.y[batch]).item()
        return argument, descent.gradient(before, batch, step)
