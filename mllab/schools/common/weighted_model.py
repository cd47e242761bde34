"""What all models trained on a `Problem` share: scores, rewinding, and the account of each step."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.words import counted, number, scaling_note, vector
from mllab.criteria.losses import EPSILON
from mllab.criteria.regularisers import L0
from mllab.criteria.risk import RESIDUAL, Risk, as_scores
from mllab.figures.marks import Bounds, Mark, ring
from mllab.model.protocols import Banded, Parametric, Rewindable, Staged
from mllab.model.view import Tube
from mllab.optimisers.descent import Trail
from mllab.optimisers.gradient_loop import ADAM, MOMENTUM, PLAIN
from mllab.optimisers.newton import needs_rounding
from mllab.optimisers.problem import FROZEN, Problem
from mllab.schools.common.scoring import ChosenLoss


@dataclass(frozen=True, eq=False)
class WeightedModel(Parametric, Rewindable, Staged, Banded, ChosenLoss):
    problem: Problem
    trail: Trail

    continuous = True

    @abstractmethod
    def inputs(self, X: Floats) -> Floats:
        """What the first layer takes for these objects."""

    @cached_property
    def weights(self) -> Floats:
        return self.trail.weights_at(self.step)

    @property
    def risk(self) -> Risk:
        return self.problem.risk

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self.scores_of(self.weights, self.inputs(some)), X, max(self.problem.sizes))

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps, path = self.weight_path()
        # Half of the steps shown are spread evenly, and half crowd at the start, where the loss falls fast.
        early = np.geomspace(1, len(steps), most // 2).astype(np.int64) - 1
        chosen = np.union1d(evenly_chosen(len(steps), most if len(steps) <= most else most // 2), early)
        return steps[chosen], self.scores_at(path[chosen], X)

    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        return self.scores_of(weights, self.inputs(X))

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        return as_scores(self.problem.outputs(weights, inputs), len(self.sample.classes))

    def tube(self, X: Floats) -> Tube | None:
        return Tube("ϵ-tube", -self.risk.shape, self.risk.shape) if self.risk.loss == EPSILON else None

    def weight_path(self) -> tuple[Ints, Floats]:
        return self.trail.path_to(self.step)

    def criterion(self, weights: Floats) -> Floats:
        return self.problem.criterion(weights)

    @property
    def criterion_cost(self) -> int:
        return self.problem.objects * (len(self.problem.roles) + 12)

    @property
    def free_weights(self) -> list[int]:
        return np.flatnonzero(self.problem.roles != FROZEN).tolist()

    def objects_used(self, first: int, last: int) -> Ints | None:
        descent = self.trail.descent
        drawn = descent and descent.steps_are_batches and first > descent.first_step
        return descent.batches(first - 1, last) if descent and drawn else None

    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        descent, problem = self.trail.descent, self.problem
        if not descent or descent.stride > 1 or step <= descent.first_step:
            return None, None
        before, batch, argument = self.trail.weights_at(step - 1), descent.batch_of(step), None
        if batch is not None and batch.size == 1:
            argument = problem.risk.arguments(problem.outputs(before, problem.X[batch]), problem.y[batch]).item()
        return argument, descent.gradient(before, batch, step)

    @cached_property
    def failure(self) -> str:
        return self.trail.failure(self.step, self.criterion)

    def name_batch(self, batch: Ints | None) -> str:
        if batch is None:
            return "All objects are taken"
        if batch.size > 1:
            return f"{batch.size:,} objects are drawn at random"
        used = self.objects_used(self.step, self.step)
        return "An object is drawn" if used is None else f"{self.sample.name_of(used.item()).capitalize()} is drawn"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        batch = self.objects_used(self.step, self.step) if self.step else None
        return [] if batch is None else [ring(self.sample.places[batch[0]], "ink", 15)]

    def _describe_exact_step(self, before: Floats) -> str:
        kept = int(np.count_nonzero(self.weights))
        if (dropped := int(np.count_nonzero(before)) - kept) > 0:
            return f"{counted(dropped, 'more weight')} now at exactly zero."
        if self.problem.regulariser == L0 and self.problem.tau:
            return f"The search over subsets finds a better one, of {counted(kept, 'weight')}."
        if needs_rounding(self.problem):
            return "Newton's method moves towards the optimum, with sharp bends rounded off less and less."
        return "Newton's method fits a parabola to the criterion and moves towards its bottom."

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: w = {vector(self.weights)}{scaling_note(self.feature_scaling)}."
        before, descent = self.trail.weights_at(self.step - 1), self.trail.descent
        old, new = self.criterion(np.array([before, self.weights]))
        result = f"Q goes from {number(old, 4)} to {number(new, 4)}."
        if not descent:
            return f"{self._describe_exact_step(before)} {result}"
        taken, argument = self.name_batch(descent.batch_of(self.step)), None
        if descent.batch == 1:
            argument = self.step_details(self.step)[0]
        if argument is not None:
            taken += f", with {'residual' if self.risk.form == RESIDUAL else 'margin'} {number(argument)}"
        how = {
            PLAIN: "against the gradient",
            MOMENTUM: "against the gradient, keeping some of its last move",
            ADAM: "against the averaged gradient, each weight at its own pace",
        }[descent.rule]
        rate = descent.rates(self.step - 1, self.step)[0]
        return f"{taken}, and w moves {how} (h = {number(rate)}). {result}"
