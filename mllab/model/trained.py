"""A model together with its preprocessing: it takes features in the user's units."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.model.measures import errors_without_answers
from mllab.model.model import Model
from mllab.model.partition import Partition
from mllab.model.protocols import Probabilistic
from mllab.model.unsupervised import Clustering, Unsupervised

_ROUNDING = 1e-14


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    classes: Ints
    """The model's scores stand for these classes of the experiment."""

    def scores(self, X: Floats) -> Floats:
        return self.model.scores_or_prior(self.model.scores(self.model.sample.prepare(X)))

    def answers_from(self, scores: Floats) -> Array:
        """Turn scores into indices of the experiment's classes, cluster numbers, or values.

        A code gives its first number.
        """
        if isinstance(self.model, Clustering):
            return np.asarray(scores.argmax(axis=1))
        return self.classes[scores.argmax(axis=1)] if self.classes.size else scores[:, 0]

    def answers(self, X: Floats) -> Array:
        if isinstance(self.model, Partition):
            return self.model.assign(self.model.sample.prepare(X))
        return self.answers_from(self.scores(X))

    def errors_of(self, answers: Array, y: Array) -> Floats:
        """Return 1 for a wrong class and 0 for the right one, or in regression the squared residual."""
        if self.classes.size:
            return np.asarray(answers != y, dtype=np.float64)
        residuals = answers - y
        # An answer that is off only in its last digits is exact, and must not show as an error of 1e−35.
        return np.where(np.abs(residuals) < _ROUNDING * np.abs(y), 0.0, residuals**2)

    def errors(self, X: Floats, y: Array) -> Floats:
        if isinstance(self.model, Unsupervised):
            return errors_without_answers(self.model, self.model.sample.prepare(X))
        return self.errors_of(self.answers(X), y)

    @property
    def has_probabilities(self) -> bool:
        return bool(self.classes.size) and isinstance(self.model, Probabilistic) and self.model.has_probabilities

    def estimates(self, X: Floats, classes: int) -> Floats:
        """Return the probabilities of all the experiment's classes, or in regression values of shape (objects, 1).

        A model without probabilities is taken to be sure of its answer.
        """
        if not self.classes.size:
            return self.scores(X)
        if not (self.has_probabilities and isinstance(self.model, Probabilistic)):
            return np.eye(classes)[self.answers(X)]
        own = self.model.probabilities(self.model.sample.prepare(X))
        chances = np.zeros((len(X), classes))
        chances[:, self.classes] = self.model.scores_or_prior(own)
        return chances
