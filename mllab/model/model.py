"""A model: one immutable moment of a training run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Mark


@dataclass(frozen=True, eq=False)
class Model(ABC):
    sample: Sample
    step: int
    """How many updates led here. A method that has no steps yields one model, at step 0."""

    continuous: ClassVar[bool] = False
    """Whether the scores vary smoothly, so that a boundary can be placed between pixels."""

    @abstractmethod
    def scores(self, X: Floats) -> Floats:
        """Shape (objects, classes), the largest being the answer; in regression, (objects, 1).

        A row of NaN says that the model has no answer there.
        """

    @property
    def loss_name(self) -> str:
        return "Brier score" if self.sample.classes else "squared error"

    def losses(self, scores: Floats, y: Array) -> Floats:
        """Each object's loss, for scores of shape (..., objects, outputs)."""
        if not self.sample.classes:
            return (scores[..., 0] - y.astype(np.float64)) ** 2
        total = np.zeros(scores.shape[:-1])
        for k in range(self.sample.outputs):
            total += (scores[..., k] - (y == k)) ** 2
        return total

    def confidence(self, lead: Array) -> Array:
        """From the winning score's lead over the next to a number from 0 to 1, for shading."""
        return lead

    @property
    def failure(self) -> str:
        """Why the run had to stop here, and what to change. Empty if nothing is wrong."""
        return ""

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        """A model may have a short cut to the scores on a grid of two features: (outputs, len(ys), len(xs))."""
        return None

    def cuts(self, feature: int) -> Floats | None:
        """A model that is constant between cuts along the axes gives those. A value on a cut belongs below it."""
        return None

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats] | None:
        """A model may score about `most` of its steps at once. It gives those, and (steps, objects, outputs) scores."""
        return None

    # UNPORTED: these three go once every method has its view.
    def marks(self, window: Bounds) -> Sequence[Mark]:
        return ()

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        return Explanation(())

    def panels(self) -> Mapping[str, Callable[[Focus], Figure | Listing]]:
        return {}

    def scores_or_prior(self, scores: Floats) -> Floats:
        """Where there is no answer, the commonest class or the mean value stands in."""
        gaps = np.isnan(scores)
        return np.where(gaps, self.sample.prior, scores) if gaps.any() else scores
