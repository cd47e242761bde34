"""The lab's whole procedure from Python: split, prepare, train and measure, with the numbers that the window shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from mllab.arrays import Array, Bools, Floats
from mllab.contract.method import REDUCE, Method
from mllab.data.dataset import Dataset
from mllab.data.extras import Extras
from mllab.data.frames import dataset
from mllab.data.generators import Recipe
from mllab.data.labels import UNLABELLED, Label, as_features, encode, label_array
from mllab.data.preparation import Preparation
from mllab.ecosystem import as_method
from mllab.errors import InputError
from mllab.evaluation.run import Run
from mllab.evaluation.threshold import Threshold, with_threshold
from mllab.evaluation.trained import Trained
from mllab.experiment import Experiment, experiment_on


@dataclass(frozen=True, eq=False)
class Result:
    train_error: float
    test_error: float | None
    predictions: Array
    """Labels, values, cluster numbers, log-densities or codes. None or NaN for a row that was left out for a gap."""
    margins: Floats
    """Or residuals. NaN for a row that has none."""
    training: Bools
    testing: Bools
    measure: str
    """What the two errors are."""
    _experiment: Experiment
    _trained: Trained

    def predict(self, X: Any) -> Array:
        """For features in the user's units. A data frame's go by name; in an array, text goes by its `levels`."""
        points = self._experiment.points
        if hasattr(X, "columns") or isinstance(X, Mapping):
            X = dataset(X, None, points.feature_names, points.levels).X
        experiment, features = self._experiment, as_features(X, self._experiment.preparation.gaps != "drop")
        if features.shape[1] != experiment.points.X.shape[1]:
            raise InputError(f"X must have the features {', '.join(experiment.points.feature_names)}.")
        scores = self._trained.scores(experiment.extras.appended(features, np.zeros(features.shape[1]), None))
        return _in_users_terms(experiment, self._trained.answers_from(scores), scores)


def _in_users_terms(experiment: Experiment, answers: Array, scores: Floats) -> Array:
    if experiment.method.task == REDUCE:
        return scores
    return label_array(experiment.points.classes)[answers] if experiment.points.classes else answers


def generate(generator: str, **settings: Any) -> Dataset:
    """The points of one of the window's generators, given its `seed` and the settings of its sliders."""
    points = Recipe.configured(generator=generator, **settings).points()
    if not points.supervised:
        return Dataset(points.X, None, points.feature_names, None)
    y = points.y
    if points.classes:
        y = np.where(y == UNLABELLED, np.array(None), label_array(points.classes)[y])
    return Dataset(points.X, y, points.feature_names, points.target_name)


def experiment_from(
    method: Method,
    data: Dataset,
    *,
    test: float | Sequence[int] = 0.3,
    share_labelled: float = 1.0,
    seed: int = 0,
    split_seed: int | None = None,
    step: int | None = None,
    classes: Sequence[Label] = (),
    threshold: tuple[Label, float] | None = None,
    **steps: Any,
) -> Experiment:
    if min(seed, split_seed or 0) < 0:
        raise InputError("The seed cannot be negative.")
    experiment = experiment_on(data, method, seed if split_seed is None else split_seed)
    points, held_out = experiment.points, float(test) if isinstance(test, Real) else 0.5
    if classes and data.y is not None and points.classes:
        y, ordered = encode(data.y, classes)
        points = replace(points, y=y, classes=ordered).dealt(experiment.seed)
    if not isinstance(test, int | float):
        rows = np.asarray(test)
        mask = rows if rows.dtype == bool else np.isin(np.arange(len(points)), rows)
        if mask.shape != (len(points),) or (rows.dtype != bool and mask.sum() != np.unique(rows).size):
            raise InputError(f"test must be a share, a mask, or a list of rows from 0 to {len(points) - 1}.")
        points = replace(points, tickets=np.where(mask, 0.0, 1.0))
    if threshold and threshold[0] not in points.classes:
        raise InputError(f"The threshold is for {threshold[0]!r}, which is not a class.")
    extras = {name: steps.pop(name) for name in Extras.parameters() if name in steps}
    return Experiment(
        points,
        method,
        held_out,
        Preparation.configured(**steps),
        seed,
        step,
        extras=Extras(**extras),
        threshold=threshold and Threshold(points.classes.index(threshold[0]), threshold[1]),
        share_labelled=share_labelled,
    )


def run(method: Any, X: Any, y: Any = None, **options: Any) -> Result:
    """Do what the window does. The options are in docs/python.md."""
    return result_of(experiment_from(as_method(method), dataset(X, y), **options))


def result_of(experiment: Experiment) -> Result:
    finished = Run(experiment)
    model = finished.model_at_step()
    result, decider = (
        finished.assess(model, experiment.threshold),
        with_threshold(model, finished.classes, experiment.threshold),
    )
    predictions = _in_users_terms(experiment, result.answers, result.scores)
    if not experiment.answerable.all():
        predictions = predictions.astype(object if experiment.points.classes else np.float64)
        predictions[~experiment.answerable] = None
    parts = finished.training, finished.testing
    return Result(
        result.train_error,
        result.test_error,
        predictions,
        result.margins,
        *parts,
        result.measure.name,
        experiment,
        Trained(decider, finished.classes),
    )
