"""A moved decision threshold: one class must lead the best of the others by a given amount."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.model.model import Model


class Threshold(NamedTuple):
    label: int
    """The label is an index into the experiment's classes."""
    lead: float


@dataclass(frozen=True, eq=False)
class _Shifted(Model):
    original: Model
    handicaps: Floats

    @property
    def continuous(self) -> bool:  # type: ignore[override]
        return self.original.continuous

    def scores(self, X: Floats) -> Floats:
        return self.original.scores(X) - self.handicaps

    def scores_or_prior(self, scores: Floats) -> Floats:
        return self.original.scores_or_prior(scores + self.handicaps) - self.handicaps

    def confidence(self, lead: Array) -> Array:
        return self.original.confidence(lead)


def with_threshold(model: Model, classes: Ints, threshold: Threshold | None) -> Model:
    """`classes` are those of the experiment that the model was trained on."""
    if threshold is None or threshold.label not in classes:
        return model
    return _Shifted(model.sample, model.step, model, np.where(classes == threshold.label, threshold.lead, 0.0))
