"""A measure says what a model's error is a mean of. Errors by different measures cannot be compared."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import error_text
from mllab.data.rebalancing import balanced_weights
from mllab.model.implicit import Implicit
from mllab.model.model import Model
from mllab.model.partition import Partition
from mllab.model.unsupervised import Clustering, Density, Generative, Reduction, Unsupervised


class Measure(NamedTuple):
    name: str
    short: str
    help: str = ""
    is_share: bool = False
    caveat: str = ""
    """The caveat says why the least error does not mark the best model. It is empty if it does."""
    code_length: int = 0
    """A longer code is bound to lose less, so each length is a measure of its own."""

    def text(self, error: float | None) -> str:
        return "∞" if error == np.inf else error_text(error, self.is_share)


WRONG_SHARE = Measure("error", "error", "The share of wrong answers.", is_share=True)
BALANCED_ERROR = Measure(
    "balanced error",
    "balanced error",
    "The mean, over the classes, of each one's share of wrong answers.",
    is_share=True,
)
SQUARED_ERROR = Measure("squared error", "MSE", "The mean squared error.")
LIKELIHOOD_LOSS = Measure("negative log-likelihood", "−ln p", "The mean of −ln p(x), for the prepared features.")
SILHOUETTE_LOSS = Measure(
    "1 − silhouette", "1 − silhouette", "It is near 0 for round clusters that lie well apart, and 1 for a lone cluster."
)
SHARE_NOT_REACHED = Measure(
    "share not reached", "not reached", "The share of objects that no cluster has reached yet.", is_share=True
)
SHARE_OF_NOISE = Measure(
    "share of noise",
    "noise",
    "The share of objects that are in no cluster. It is no error: a larger radius always lowers it.",
    is_share=True,
    caveat="A larger radius always leaves less noise.",
)
DISTORTION = Measure(
    "distortion",
    "distortion",
    "The mean squared distance to the nearest centre, in the prepared features. It falls as clusters are added.",
)
MANHATTAN_DISTORTION = Measure(
    "Manhattan distance",
    "distance",
    "The mean Manhattan distance to the nearest centre, in the prepared features. It falls as clusters are added.",
)
DISTORTIONS = (DISTORTION, MANHATTAN_DISTORTION)
SHARE_OUTSIDE = Measure(
    "share outside",
    "outside",
    "The share of objects outside the region that the model takes to be typical.",
    is_share=True,
    caveat="It has no density to judge.",
)
ENERGY_SCORE = Measure(
    "energy score",
    "energy score",
    "The mean distance from an object to a generated one, less half that between two generated ones, in the prepared "
    "features. It is least, though not 0, if they are distributed as the objects are.",
    caveat="It has no density, and its energy score cannot be set against a likelihood.",
)
RECONSTRUCTION = Measure(
    "reconstruction error",
    "recon. error",
    "The mean squared distance from an object to its reconstruction, in the prepared features.",
)


def balanced_error(wrong: Floats, y: Ints) -> float:
    """Average the classes' own errors. Always answering the commoner of two classes scores ½, however common it is."""
    return float(np.mean(balanced_weights(y)[y] * wrong))


def r_squared(squared_errors: Floats, y: Floats) -> float | None:
    """R² = 1 − MSE / var y is 1 for exact answers, and 0 for always answering the mean.

    One object has none. A constant y has no variance to explain: it gets 1 if the answers are exact, and else 0.
    """
    if len(y) < 2:
        return None
    variance = (y - y[0]).var()
    return float(1 - squared_errors.mean() / variance if variance else not squared_errors.any())


def usual_measure(task: str) -> Measure:
    """Return the task's measure, as far as it is known without a model."""
    return {CLASSIFY: WRONG_SHARE, REGRESS: SQUARED_ERROR}.get(task, Measure("loss", "loss"))


def _only_flags(model: Model) -> bool:
    return isinstance(model, Density) and not model.has_density


def measure_of(model: Model) -> Measure:
    if not isinstance(model, Unsupervised):
        return WRONG_SHARE if model.sample.classes else SQUARED_ERROR
    if isinstance(model, Implicit):
        return ENERGY_SCORE
    if isinstance(model, Reduction):
        return RECONSTRUCTION._replace(code_length=model.scores(model.sample.X[:1]).shape[1])
    if isinstance(model, Partition) and not model.is_complete:
        return SHARE_NOT_REACHED
    if isinstance(model, Partition):
        return SHARE_OF_NOISE if model.finds_noise else SILHOUETTE_LOSS
    if isinstance(model, Clustering) and not isinstance(model, Generative):
        return MANHATTAN_DISTORTION if model.is_manhattan else DISTORTION
    return SHARE_OUTSIDE if _only_flags(model) else LIKELIHOOD_LOSS


def errors_without_answers(model: Unsupervised, X: Floats, scores: Floats | None = None) -> Floats:
    """Return each object's error by the model's measure. A density's follows from its `scores`, if they are given."""
    if not isinstance(model, Density):
        return model.costs(X)
    scores = model.scores(X) if scores is None else scores
    return model.costs_of(scores) if model.has_density else (scores[:, 0] < 0).astype(np.float64)
