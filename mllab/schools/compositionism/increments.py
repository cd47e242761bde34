"""The members of gradient boosting: steps of the outputs, made by a tree or by another method."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.criteria.risk import as_scores
from mllab.schools.compositionism.members import Member, TreeMember


class Increment(Member):
    """An increment is a member's best step, before shrinkage. Alone, it adds its values to the starting constant."""

    start: Floats

    @abstractmethod
    def outputs(self, X: Floats) -> Floats:
        """Give the step of each output, as (objects, outputs)."""

    @abstractmethod
    def fitted(self, X: Floats) -> Floats:
        """Estimate the pseudo-residuals that it was fitted to."""

    def scores_alone(self, outputs: Floats) -> Floats:
        return as_scores(outputs, len(self.sample.classes)) if self.sample.classes else self.start + outputs

    def scores(self, X: Floats) -> Floats:
        return self.scores_alone(self.outputs(X))

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(lead / 2))


@dataclass(frozen=True, eq=False)
class TreeIncrement(Increment, TreeMember):
    start: Floats
    mean_residuals: Floats

    @property
    def scores_of_nodes(self) -> Floats:
        return self.scores_alone(self.tree.value)

    def outputs(self, X: Floats) -> Floats:
        return self.tree.answers(X)

    def fitted(self, X: Floats) -> Floats:
        return self.mean_residuals[self.tree.leaves(X)]


@dataclass(frozen=True, eq=False)
class MethodIncrement(Increment):
    """The base method is fitted to each output's pseudo-residuals in this `unit`, and steps by `length` × its fit."""

    start: Floats
    fits: Sequence[Member]
    unit: float
    length: float

    def outputs(self, X: Floats) -> Floats:
        return self.length * np.hstack([fit.scores(X) for fit in self.fits])

    def fitted(self, X: Floats) -> Floats:
        return self.unit * np.hstack([fit.scores(X) for fit in self.fits])
