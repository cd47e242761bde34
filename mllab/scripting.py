"""The lab's whole procedure from Python: split, prepare, train and measure, with the numbers that the window shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mllab.arrays import Array, Bools, Floats
from mllab.contract.method import REDUCE, SUPERVISED, Method
from mllab.data.dataset import Dataset
from mllab.data.extras import Extras
from mllab.data.frames import dataset
from mllab.data.generators import Recipe
from mllab.data.labels import UNLABELLED, Label, as_features, as_numbers, encode, label_array
from mllab.data.preparation import Preparation
from mllab.data.seeds import checked_seed
from mllab.ecosystem import as_method, likely_task, method_for
from mllab.errors import InputError
from mllab.evaluation.bench import Bench
from mllab.evaluation.run import Run
from mllab.evaluation.selection import Standing, Sweep, compare_on, first_method, folds_from, sweep_on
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
    recipe = Recipe.configured(generator=generator, **settings)
    points = recipe.points()
    if not points.supervised:
        return Dataset(points.X, None, points.feature_names, None, task=recipe.task)
    y = points.y
    if points.classes:
        y = np.where(y == UNLABELLED, np.array(None), label_array(points.classes)[y])
    return Dataset(points.X, y, points.feature_names, points.target_name, task=recipe.task)


def experiment_from(
    method: Method,
    data: Dataset,
    *,
    test: float | ArrayLike = 0.3,
    share_labelled: float = 1.0,
    seed: int = 0,
    split_seed: int | None = None,
    step: int | None = None,
    classes: Sequence[Label] = (),
    threshold: tuple[Label, float] | None = None,
    **steps: Any,
) -> Experiment:
    if data.y is None and method.task in SUPERVISED:
        raise InputError(
            f"The task {method.task} needs y, the answers to learn from. For a table, give `load` a target or a task."
        )
    seed = checked_seed(seed)
    split_seed = seed if split_seed is None else checked_seed(split_seed)
    if not isinstance(step, Integral | None):
        raise InputError(f"The step must be a whole number, not {step!r}.")
    points = experiment_on(data, method, split_seed).points
    if len(classes) and data.y is not None and points.classes:
        y, ordered = encode(data.y, np.array(classes, dtype=object).tolist())
        points = replace(points, y=y, classes=ordered).dealt(split_seed)
    if isinstance(test, Real):
        held_out = float(test)
    else:
        held_out = 0.5
        points = replace(points, tickets=np.where(_test_mask(test, len(points)), 0.0, 1.0))
    extras = {name: steps.pop(name) for name in Extras.parameters() if name in steps}
    return Experiment(
        points,
        method,
        held_out,
        Preparation.configured(**steps),
        seed,
        step,
        extras=Extras(**extras),
        threshold=None if threshold is None else _threshold(threshold, points.classes),
        share_labelled=share_labelled,
    )


def _test_mask(test: ArrayLike, count: int) -> Bools:
    rows = np.asarray(test)
    mask = rows if rows.dtype == bool else np.isin(np.arange(count), rows)
    if mask.shape != (count,) or (rows.dtype != bool and mask.sum() != np.unique(rows).size):
        raise InputError(f"test must be a share, a mask, or a list of rows from 0 to {count - 1}.")
    return mask


def _threshold(given: object, classes: tuple[Label, ...]) -> Threshold:
    if not isinstance(given, tuple | list) or len(given) != 2 or not isinstance(given[1], Real):
        raise InputError("The threshold must be a pair: a label, and the lead that this class needs.")
    label, lead = given
    if label not in classes:
        raise InputError(f"The threshold is for {label!r}, which is not a class.")
    return Threshold(classes.index(label), as_numbers(lead, "The threshold's lead").item())


def run(method: Any, X: Any, y: Any = None, *, task: str = "", **options: Any) -> Result:
    """Do what the window does, but on unscaled features unless `scale` is given. docs/python.md has the options."""
    data = dataset(X, y)
    return result_of(experiment_from(method_for(data, method, task), data, **options))


def result_of(experiment: Experiment) -> Result:
    finished = Run(experiment)
    model = finished.model_at_step()
    result = finished.assess(model, experiment.threshold)
    predictions = _in_users_terms(experiment, result.answers, result.scores)
    if not experiment.answerable.all():
        predictions = predictions.astype(object if experiment.points.classes else np.float64)
        predictions[~experiment.answerable] = None
    return Result(
        result.train_error,
        result.test_error,
        predictions,
        result.margins,
        finished.training,
        finished.testing,
        result.measure.name,
        experiment,
        Trained(with_threshold(model, finished.classes, experiment.threshold), finished.classes),
    )


def _bench(method: Method, data: Dataset, folds: int | str, standardise: bool, test: float, seed: int) -> Bench:
    experiment = experiment_from(method, data, test=test, seed=seed, scale="standard" if standardise else "none")
    if not experiment.answerable.all():
        raise InputError("X has gaps (NaN). Fill them, or leave those rows out.")
    return Bench(experiment, folds_from(folds))


def sweep(
    method: Any,
    X: Any,
    y: Any = None,
    param: str | None = None,
    values: Sequence[Any] = (),
    *,
    task: str = "",
    folds: int | str = 5,
    standardise: bool = True,
    test: float = 0.3,
    seed: int = 0,
) -> Sweep:
    """Measure the errors along a parameter, by default the method's capacity, as `mllab sweep` does."""
    data = dataset(X, y)
    return sweep_on(_bench(method_for(data, method, task), data, folds, standardise, test, seed), param, values)


def compare(
    X: Any,
    y: Any = None,
    methods: Sequence[Any] = (),
    *,
    task: str = "",
    folds: int | str = 5,
    standardise: bool = True,
    test: float = 0.3,
    seed: int = 0,
) -> list[Standing]:
    """Rank methods, by default all those of the task, by their error on the same folds, as `mllab compare` does."""
    data = dataset(X, y)
    task = task or next((each.task for each in methods if isinstance(each, Method)), likely_task(data))
    chosen = [as_method(each, task) for each in methods]
    return compare_on(_bench(chosen[0] if chosen else first_method(task), data, folds, standardise, test, seed), chosen)
