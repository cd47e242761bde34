"""A model: one immutable moment of a training run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mllab.arrays import Array, Floats
from mllab.contract.figures import Explanation, Figure, Focus, Listing
from mllab.contract.marks import Mark, Window
from mllab.data.sample import Sample

OwnPanels = Mapping[str, Callable[[Focus], Figure | Listing]]


@dataclass(frozen=True, eq=False)
class Model(ABC):
    sample: Sample
    step: int
    """How many updates led here. A method that has no steps yields one model, at step 0."""

    continuous: ClassVar[bool] = False
    """Whether the scores vary smoothly, so that a boundary can be placed between pixels."""
    featured_panel: ClassVar[str] = ""
    """A general panel to show by default, in place of the first of the model's own."""
    works_locally: ClassVar[bool] = False
    """Whether the model's working is its explanation of one answer, so that an example should be shown."""

    @abstractmethod
    def scores(self, X: Floats) -> Floats:
        """Shape (objects, classes), the largest being the answer; in regression, (objects, 1).

        A row of NaN says that the model has no answer there.
        """

    @abstractmethod
    def describe_step(self) -> str:
        """A sentence on what the latest step did."""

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

    def marks(self, window: Window) -> Sequence[Mark]:
        """The model's working, drawn on the canvas."""
        return ()

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        """Why the answer at x is what it is. There is no window where the canvas shows only a slice."""
        return Explanation(())

    def panels(self) -> OwnPanels:
        """Figures that only this kind of model has, by title."""
        return {}

    def scores_or_prior(self, scores: Floats) -> Floats:
        """Where there is no answer, the commonest class or the mean value stands in."""
        gaps = np.isnan(scores)
        return np.where(gaps, self.sample.prior, scores) if gaps.any() else scores
