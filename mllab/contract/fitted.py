"""A trained model that speaks the user's own labels."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from mllab.arrays import Array, Floats
from mllab.contract.model import Model
from mllab.contract.protocols import Probabilistic
from mllab.contract.unsupervised import Clustering, Density, Reduction
from mllab.data.labels import Label, as_features, label_array
from mllab.errors import InputError
from mllab.words import counted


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
        if not isinstance(self.model, Density):
            raise InputError('This model has no density. Choose a method with task="density".')
        return self.model.log_density(self._checked(X))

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
