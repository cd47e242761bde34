"""Partial dependence: how the answer moves with one feature, while the others stay as each object has them.

    own curve of object i:  aᵢ(v) = a(xᵢ with feature j set to v)
    partial dependence:     the mean of aᵢ(v) over the training objects

The mean is Friedman's (2001). The own curves are also called individual conditional expectations.
"""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.data.labels import Label
from mllab.data.points import Points
from mllab.evaluation.cross_validation import CrossValidator
from mllab.model.trained import Trained

_MOST_VALUES = 32


@dataclass(frozen=True, eq=False)
class Dependence:
    feature: str
    values: Array
    """The feature is set to each of these numbers or texts in turn."""
    classes: tuple[Label, ...]
    curves: Floats
    """The shape is (objects, values) in regression, and (objects, values, classes) for classes."""
    rows: Array
    """Each curve is that of the row with this number, from 0."""

    @property
    def mean(self) -> Floats:
        return np.asarray(self.curves.mean(axis=0))


def values_to_try(points: Points, training: Bools, feature: int) -> Floats:
    """Take every value of a feature that has few. Else take half at even steps, and half where the objects crowd."""
    name = points.feature_names[feature]
    column = points.X[training, feature]
    column = column[~np.isnan(column)]
    distinct = np.unique(column)
    if not distinct.size:
        raise InputError(f"The feature '{name}' has only gaps in the training rows. Choose another.")
    if name in points.levels or len(distinct) <= _MOST_VALUES:
        return distinct
    even = np.linspace(distinct[0], distinct[-1], _MOST_VALUES // 2)
    return np.union1d(even, np.quantile(column, np.linspace(0, 1, _MOST_VALUES // 2 + 2), method="nearest"))


def own_curves(trained: Trained, X: Floats, feature: int, values: Floats, classes: int) -> Floats:
    """Return the probabilities or the predicted values, in the shape (objects, values, classes or 1)."""
    curves = np.empty((len(X), len(values), classes or 1))
    for block in blocks(len(X), len(values) * X.shape[1]):
        changed = np.repeat(X[block], len(values), axis=0)
        changed[:, feature] = np.tile(values, len(X[block]))
        curves[block] = trained.estimates(changed, classes).reshape(curves[block].shape)
    return curves


def dependence_of(validator: CrossValidator, name: str) -> Dependence:
    points = validator.points
    method = validator.experiment.method
    training = validator.training
    if not points.supervised:
        raise InputError(f"Partial dependence needs a target to predict, and the task {method.task} has none.")
    if name not in points.feature_names:
        raise InputError(f"There is no feature {name!r}. The features are: {', '.join(points.feature_names)}.")
    feature = points.feature_names.index(name)
    values = values_to_try(points, training, feature)
    curves = own_curves(validator.fit(method, training), points.X[training], feature, values, len(points.classes))
    shown = np.array(points.levels[name])[values.astype(int)] if name in points.levels else values
    rows = np.flatnonzero(training)
    return Dependence(name, shown, points.classes, curves if points.classes else curves[:, :, 0], rows)
