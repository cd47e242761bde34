"""A model is the immutable state of a training run at one step."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.grid_terms import GridTerms
from mllab.data.sample import Sample


@dataclass(frozen=True, eq=False)
class Model(ABC):
    sample: Sample
    step: int
    """So many updates led here. A method that has no steps yields one model, at step 0."""

    continuous: ClassVar[bool] = False
    """If the scores vary smoothly, a boundary can be placed between pixels."""

    @abstractmethod
    def scores(self, X: Floats) -> Floats:
        """Give scores of shape (objects, classes), whose largest is the answer; in regression, (objects, 1).

        A row of NaN says that the model has no answer there.
        """

    @property
    def loss_name(self) -> str:
        return "Brier score" if self.sample.classes else "squared error"

    def losses(self, scores: Floats, y: Array) -> Floats:
        """Give each object's loss, for scores of shape (..., objects, outputs)."""
        if not self.sample.classes:
            return (scores[..., 0] - y.astype(np.float64)) ** 2
        total = np.zeros(scores.shape[:-1])
        for k in range(self.sample.outputs):
            total += (scores[..., k] - (y == k)) ** 2
        return total

    def confidence(self, lead: Array) -> Array:
        """Turn the winning score's lead over the next into a number from 0 to 1, for shading."""
        return lead

    @property
    def failure(self) -> str:
        """This says why the run had to stop here, and what to change. It is empty if nothing is wrong."""
        return ""

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        """A model may have a short cut to the scores on a grid of two features: (outputs, len(ys), len(xs))."""
        terms = self.grid_terms(xs, ys)
        return None if terms is None else terms.scores()

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms | None:
        """If those scores split by axis, a model gives the parts instead, and its map is faster still."""
        return None

    def cuts(self, feature: int) -> Floats | None:
        """A model that is constant between cuts along the axes gives those. A value on a cut belongs below it."""
        return None

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats] | None:
        """A model may score about `most` of its steps at once. It gives those, and (steps, objects, outputs) scores."""
        return None

    def scores_or_prior(self, scores: Floats) -> Floats:
        """Where there is no answer, the commonest class or the mean value stands in."""
        gaps = np.isnan(scores)
        return np.where(gaps, self.sample.prior, scores) if gaps.any() else scores
