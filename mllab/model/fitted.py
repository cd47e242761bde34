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
from mllab.model.implicit import Implicit
from mllab.model.model import Model
from mllab.model.partition import clusters_at
from mllab.model.protocols import Probabilistic
from mllab.model.unsupervised import Clustering, Density, Flagging, Generative, Reduction

_MOST_NUMBERS_DRAWN = 100_000_000


class NewObjects(NamedTuple):
    X: Floats
    y: Array | None
    """Each object was drawn from this class or cluster. A density has none."""


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    classes: tuple[Label, ...]
    """These labels occurred in training, and are in the order of the scores' columns. Other tasks have none."""
    takes_gaps: bool = False

    def predict(self, X: ArrayLike) -> Array:
        """Return labels, values, cluster numbers or codes. Noise has the cluster number −1.

        Where the model has no answer, the commonest class or the mean value stands in.
        """
        if isinstance(self.model, Clustering):
            return clusters_at(self.model, self._checked(X))
        scores = self.scores(X)
        if isinstance(self.model, Reduction):
            return scores
        answers: Array = label_array(self.classes)[scores.argmax(axis=1)] if self.classes else scores[:, 0]
        return answers

    def scores(self, X: ArrayLike) -> Floats:
        """Return scores of shape (objects, classes). The largest in a row gives the answer."""
        return self.model.scores_or_prior(self.model.scores(self._checked(X)))

    def probabilities(self, X: ArrayLike) -> Floats:
        choosing = self.classes or isinstance(self.model, Clustering)
        if not (choosing and isinstance(self.model, Probabilistic) and self.model.has_probabilities):
            raise InputError("This model gives no probabilities. Use its scores.")
        return self.model.scores_or_prior(self.model.probabilities(self._checked(X)))

    def log_density(self, X: ArrayLike) -> Floats:
        if isinstance(self.model, Implicit):
            raise InputError("This model draws objects, but has no density. Use sample(n), or choose another method.")
        if not isinstance(self.model, Density | Generative):
            raise InputError('This model has no density. Choose a method with task="density".')
        return self.model.log_density(self._checked(X))

    def sample(self, n: int, seed: int = 0) -> NewObjects:
        """Draw `n` independent objects from a generative model."""
        if not isinstance(self.model, Generative | Implicit):
            raise InputError("This model cannot draw new objects. Choose a generative method.")
        most = _MOST_NUMBERS_DRAWN // self.model.sample.features
        if not (isinstance(n, Integral) and 0 <= n <= most):
            raise InputError(f"n must be a whole number from 0 to {most:,}, not {n!r}.")
        if not (isinstance(seed, Integral) and seed >= 0):
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")
        rng = np.random.default_rng(seed)
        groups = self.model.draw(n, rng)
        order = rng.permutation(n)
        sources = np.repeat(np.arange(len(groups)), [len(group) for group in groups])[order]
        y = label_array(self.classes)[sources] if self.classes else sources
        return NewObjects(np.concatenate(groups)[order], None if isinstance(self.model, Density | Implicit) else y)

    def atypical(self, X: ArrayLike) -> Bools:
        """Mark the objects that lie outside the region that the model takes to be typical."""
        if isinstance(self.model, Implicit):
            raise InputError("This model has no density, so it cannot tell atypical objects. Choose another method.")
        if not isinstance(self.model, Flagging):
            raise InputError("This model cannot tell atypical objects. Choose a generative or a one-class method.")
        return self.model.atypical(self._checked(X))

    def reconstruct(self, X: ArrayLike) -> Floats:
        """Encode the objects, and return them as they come back from their codes."""
        if not isinstance(self.model, Reduction):
            raise InputError('This model has no code. Choose a method with task="reduce".')
        return self.model.decode(self.scores(X))

    def _checked(self, X: ArrayLike) -> Floats:
        features = as_features(X, self.takes_gaps)
        expected = self.model.sample.features
        if features.shape[1] != expected:
            raise InputError(f"The model takes {counted(expected, 'feature')}, but X has {features.shape[1]}.")
        return features
