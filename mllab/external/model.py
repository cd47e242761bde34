"""An external method's answers, checked and put in the form that the lab expects."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic


@dataclass(frozen=True, eq=False)
class ExternalModel(Model):
    answer: Callable[[Floats], Floats]
    sentence: str
    stars: Floats | None = None

    @property
    def loss_name(self) -> str:
        # Nothing is known of the scores' scale, so only the answers are judged.
        return "0–1 loss" if self.sample.classes else "squared error"

    def losses(self, scores: Floats, y: Array) -> Floats:
        return np.asarray(1.0 * (scores.argmax(axis=-1) != y)) if self.sample.classes else super().losses(scores, y)

    def scores(self, X: Floats) -> Floats:
        outputs = self.sample.outputs
        scores = self.answer(X.copy()) if len(X) else np.empty((0, outputs))
        if scores.shape == (len(X),) and outputs <= 2:
            scores = np.outer(scores, [-0.5, 0.5] if outputs == 2 else [1.0])
        if scores.shape != (len(X), outputs):
            raise InputError(
                f"The scores of {len(X):,} objects have shape {scores.shape}, and must have shape {(len(X), outputs)}."
            )
        scores = np.clip(scores, -1e100, 1e100)
        scores[np.isnan(scores).any(axis=1)] = np.nan
        return scores

    @cached_property
    def _usual_lead(self) -> float:
        stride = 1 + len(self.sample) // 500
        scores = self.scores(self.sample.X[::stride])
        ranked = np.sort(np.nan_to_num(scores), axis=1)
        return float(np.median(ranked[:, -1] - ranked[:, -2])) or 1.0

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(lead / np.float64(self._usual_lead)))


@dataclass(frozen=True, eq=False)
class ProbableExternalModel(ExternalModel, Probabilistic):
    """This model tells its probabilities too, which need not be its scores."""

    chances: Callable[[Floats], Floats] = field(kw_only=True)

    def probabilities(self, X: Floats) -> Floats:
        return self.chances(X.copy()) if len(X) else np.empty((0, self.sample.outputs))
