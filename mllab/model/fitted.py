"""A trained model that speaks the user's own labels."""

from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.data.labels import Label, as_features, label_array
from mllab.model.model import Model
from mllab.model.protocols import Probabilistic
from mllab.model.unsupervised import Clustering, Density, Flagging, Generative, Reduction

_MOST_NUMBERS_DRAWN = 100_000_000


class NewObjects(NamedTuple):
    X: Floats
    y: Array | None
    """The label or the cluster that each was drawn from. A density has none."""


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    classes: tuple[Label, ...]
    """The labels that occurred, in the order of the scores' columns. Other tasks have none."""
    takes_gaps: bool = False

    def predict(self, X: ArrayLike) -> Array:
        """Labels, values, cluster numbers or codes. With no answer: the commonest class, or the mean value."""
        scores = self.scores(X)
        if isinstance(self.model, Clustering | Reduction):
            return scores.argmax(axis=1) if isinstance(self.model, Clustering) else scores
        answers: Array = label_array(self.classes)[scores.argmax(axis=1)] if self.classes else scores[:, 0]
        return answers

    def scores(self, X: ArrayLike) -> Floats:
        """Shape (objects, classes). The largest is the answer."""
        return self.model.scores_or_prior(self.model.scores(self._checked(X)))

    def probabilities(self, X: ArrayLike) -> Floats:
        choosing = self.classes or isinstance(self.model, Clustering)
        if not (choosing and isinstance(self.model, Probabilistic) and self.model.has_probabilities):
            raise InputError("This model gives no probabilities. Use its scores.")
        return self.model.scores_or_prior(self.model.probabilities(self._checked(X)))

    def log_density(self, X: ArrayLike) -> Floats:
        if not isinstance(self.model, Density | Generative):
            raise InputError('This model has no density. Choose a method with task="density".')
        return self.model.log_density(self._checked(X))

    def sample(self, n: int, seed: int = 0) -> NewObjects:
        """Independent draws from a generative model."""
        if not isinstance(self.model, Generative):
            raise InputError("This model cannot draw new objects. Choose a generative method.")
        most = _MOST_NUMBERS_DRAWN // self.model.sample.features
        if not (isinstance(n, Integral) and 0 <= n <= most):
            raise InputError(f"n must be a whole number from 0 to {most:,}, not {n!r}.")
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")
        rng = np.random.default_rng(seed)
        groups, order = self.model.draw(n, rng), rng.permutation(n)
        sources = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[order]
        y = label_array(self.classes)[sources] if self.classes else sources
        return NewObjects(np.concatenate(groups)[order], None if isinstance(self.model, Density) else y)

    def atypical(self, X: ArrayLike) -> Bools:
        """Which objects lie outside the region that the model takes to be typical."""
        if not isinstance(self.model, Flagging):
            raise InputError("This model cannot tell atypical objects. Choose a generative or a one-class method.")
        return self.model.atypical(self._checked(X))

    def reconstruct(self, X: ArrayLike) -> Floats:
        """The objects as they come back from their codes."""
        if not isinstance(self.model, Reduction):
            raise InputError('This model has no code. Choose a method with task="reduce".')
        return self.model.decode(self.scores(X))

    def _checked(self, X: ArrayLike) -> Floats:
        features, expected = as_features(X, self.takes_gaps), self.model.sample.features
        if features.shape[1] != expected:
            raise InputError(f"The model takes {counted(expected, 'feature')}, but X has {features.shape[1]}.")
        return features
