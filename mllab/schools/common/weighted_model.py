"""Every model that is trained on a `Problem` takes its weights from the run's trail, at any step."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.criteria.risk import Risk, as_scores
from mllab.model.protocols import Parametric
from mllab.optimisers.descent import Trail
from mllab.optimisers.problem import Problem
from mllab.schools.common.scoring import ChosenLoss


@dataclass(frozen=True, eq=False)
class WeightedModel(Parametric, ChosenLoss):
    problem: Problem
    trail: Trail

    continuous = True

    @abstractmethod
    def inputs(self, X: Floats) -> Floats:
        """Give what the first layer takes for these objects."""

    @cached_property
    def weights(self) -> Floats:
        return self.trail.weights_at(self.step)

    @property
    def risk(self) -> Risk:
        return self.problem.risk

    def scores(self, X: Floats) -> Floats:
        # A layer and the one below it should fit in the cache together.
        return in_blocks(lambda some: self.scores_of(self.weights, self.inputs(some)), X, 2 * max(self.problem.sizes))

    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        return self.scores_of(weights, self.inputs(X))

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        return as_scores(self.risk.unlinked(self.problem.outputs(weights, inputs)), len(self.sample.classes))

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps, path = self.weight_path()
        # Half of the steps shown are spread evenly, and half crowd at the start, where the loss falls fast.
        early = np.geomspace(1, len(steps), most // 2).astype(np.int64) - 1
        even = evenly_chosen(len(steps), most if len(steps) <= most else most // 2)
        chosen = np.union1d(even, early)
        return steps[chosen], self.scores_at(path[chosen], X)

    def weight_path(self) -> tuple[Ints, Floats]:
        return self.trail.path_to(self.step)

    def criterion(self, weights: Floats) -> Floats:
        return self.problem.criterion(weights)

    @cached_property
    def failure(self) -> str:
        return self.trail.failure(self.step, self.criterion)
