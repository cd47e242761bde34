"""What more a model may offer. A model takes up a protocol by inheriting from it."""

from abc import abstractmethod
from dataclasses import replace
from typing import Self

from mllab.base.arrays import Floats, Ints
from mllab.model.model import Model


class Rewindable(Model):
    """The model reaches every earlier step of its run, so the timeline need keep nothing else."""

    def at_step(self, step: int) -> Self:
        """A model that holds anything true of its last step alone must also reset that."""
        return replace(self, step=step)


class Probabilistic(Model):
    """The model gives each class a probability."""

    @property
    def has_probabilities(self) -> bool:
        """Some models have them only at certain settings."""
        return True

    @abstractmethod
    def probabilities(self, X: Floats) -> Floats:
        """The shape is (objects, classes), and each row sums to 1."""


class Parametric(Rewindable):
    """The model has a vector of weights, which moves over the surface of a criterion."""

    @property
    @abstractmethod
    def weights(self) -> Floats: ...

    @abstractmethod
    def weight_path(self) -> tuple[Ints, Floats]:
        """Give the steps up to this one, and the weights after each: (steps, weights)."""

    @abstractmethod
    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        """Score the objects with each row of `weights`. The shape is (rows, objects, outputs)."""

    @abstractmethod
    def criterion(self, weights: Floats) -> Floats:
        """Compute what training minimises, at each row of `weights`."""
