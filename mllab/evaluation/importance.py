"""Permutation importance: how much the error rises when one feature's values are shuffled among the objects.

    importance(j) = Q(a, X with column j shuffled) − Q(a, X)

Q is the mean error of the model a on objects X that it was not trained on. A column is shuffled as the user has it,
before any preparation, so a text feature counts as one. The measure is Breiman's (2001).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import LEAVE_ONE_OUT, CrossValidator
from mllab.model.measures import BALANCED_ERROR, usual_measure
from mllab.model.method import Method
from mllab.model.trained import Trained

SHUFFLES = 5


@dataclass(frozen=True, eq=False)
class Importance:
    features: tuple[str, ...]
    rises: Floats
    """The shape is (features, folds, shuffles). A rise that is not measured yet is NaN."""
    measure: str
    """This names the error that rises."""

    @property
    def mean(self) -> Floats:
        return np.array([rises.mean() if rises.size else np.nan for rises in self._measured])

    @property
    def spread(self) -> Floats:
        """Return each feature's standard deviation over all the folds and shuffles."""
        return np.array([rises.std() if rises.size else np.nan for rises in self._measured])

    @property
    def ranking(self) -> Ints:
        """List the features' numbers, from the most important to the least."""
        return np.argsort(-self.mean, kind="stable")

    @property
    def _measured(self) -> list[Floats]:
        return [rises[~np.isnan(rises)] for rises in self.rises]


def shuffled_orders(count: int, seed: int) -> Ints:
    """Draw the orders in which the objects lend their values. All features share them, and so compare fairly."""
    rng = np.random.default_rng(seed)
    return np.array([rng.permutation(count) for _ in range(SHUFFLES)])


def error_rises(
    trained: Trained, X: Floats, y: Array, mean_error: Callable[[Floats], float], seed: int
) -> Iterator[Floats]:
    """Yield, for one feature after another, the rise in error under each shuffle."""
    orders = shuffled_orders(len(X), seed)
    intact = mean_error(trained.errors(X, y))
    for feature in range(X.shape[1]):
        errors = []
        # The model answers for several shuffled copies at once, which is quicker.
        for block in blocks(SHUFFLES, X.size):
            copies = len(orders[block])
            shuffled = np.tile(X, (copies, 1))
            shuffled[:, feature] = X[orders[block].ravel(), feature]
            errors += np.split(trained.errors(shuffled, np.tile(y, copies)), copies)
        yield np.array([mean_error(each) - intact for each in errors])


def validated_rises(validator: CrossValidator, method: Method) -> Iterator[Floats]:
    """Measure on each fold in turn, with a model and a preparation that are fitted without that fold.

    The same array of rises is yielded as it fills. The validator keeps it, so interrupted work resumes.
    """
    points = validator.points
    if not points.supervised:
        raise InputError(f"Feature importance needs a target to predict, and the task {method.task} has none.")
    if validator.folds == LEAVE_ONE_OUT:
        raise InputError("Leave-one-out validates on one point, which cannot be shuffled. Use folds.")
    parts = validator.parts
    if min(part.sum() for part in parts) < 2:
        raise InputError("Shuffling needs at least two points in every fold. Add points, or use fewer folds.")
    rises = validator.kept(("rises", method), lambda: np.full((points.X.shape[1], len(parts), SHUFFLES), np.nan))
    for fold, part in enumerate(parts):
        if not np.isnan(rises[:, fold]).any():
            continue
        validator.require_two_classes_without(part, method)
        trained = validator.fit(method, validator.training & ~part)
        mean_error = partial(validator.mean_error, chosen=part)
        measured = error_rises(trained, points.X[part], points.y[part], mean_error, validator.experiment.seed + fold)
        for feature, rise in enumerate(measured):
            rises[feature, fold] = rise
            yield rises
    yield rises


def importance_of(validator: CrossValidator) -> Importance:
    *_, rises = validated_rises(validator, validator.experiment.method)
    measure = BALANCED_ERROR if validator.is_balanced else usual_measure(validator.experiment.method.task)
    return Importance(validator.points.feature_names, rises, measure.name)
