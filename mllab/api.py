"""The lab's whole procedure from Python: split, prepare, train and measure, with the numbers that the window shows."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.base.tasks import CLUSTER, REDUCE
from mllab.data.dataset import Dataset
from mllab.data.labels import as_features, label_array
from mllab.data.rebalancing import AS_THEY_ARE
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.dependence import Dependence, dependence_of
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.importance import Importance, importance_of
from mllab.evaluation.prediction import Predictions, predictions_for
from mllab.evaluation.run import Run
from mllab.evaluation.scripted import experiment_from
from mllab.evaluation.selection import Standing, Sweep, compare_on, first_method, folds_from, sweep_on
from mllab.evaluation.threshold import with_threshold
from mllab.external.choosing import as_method, likely_task, method_for
from mllab.files.predicting import check_output, open_model, predict_rows, rows_for, with_own_method, write_predictions
from mllab.files.workspace import Workspace
from mllab.model.method import Method
from mllab.model.model import Model
from mllab.model.trained import Trained
from mllab.tables.columns import reading_from
from mllab.tables.frames import as_table, dataset
from mllab.tables.new_rows import read_new_table


@dataclass(frozen=True, eq=False)
class Result:
    train_error: float
    test_error: float | None
    predictions: Array
    """These are labels, values, cluster numbers, log-densities or codes. A row left out for a gap has None or NaN."""
    margins: Floats
    """In regression these are the residuals. A row that has none has NaN."""
    training: Bools
    testing: Bools
    measure: str
    """This names what the two errors measure."""
    train_balanced_error: float | None
    test_balanced_error: float | None
    """Each is the mean of the classes' own errors. Other tasks than classification have None."""
    train_r2: float | None
    test_r2: float | None
    """Each is the share of the target's variance that is explained. Other tasks than regression have None."""
    _experiment: Experiment
    _trained: Trained
    _model: Model
    """This is the model without a moved threshold."""

    def predict(self, X: Any) -> Array:
        """Predict from features in the user's units.

        A data frame's columns go by name. In an array, text is given as its place in the column's `levels`.
        """
        experiment = self._experiment
        points = experiment.points
        if hasattr(X, "columns") or isinstance(X, Mapping):
            X = dataset(X, None, points.feature_names, points.levels).X
        features = as_features(X, gaps_allowed=experiment.preparation.gaps != "drop")
        if features.shape[1] != points.X.shape[1]:
            raise InputError(f"X must have the features {', '.join(points.feature_names)}.")
        with_extras = experiment.extras.appended(features, spreads=np.zeros(features.shape[1]), seed=None)
        if experiment.method.task == CLUSTER:
            return self._trained.answers(with_extras)
        scores = self._trained.scores(with_extras)
        return _in_users_terms(experiment, self._trained.answers_from(scores), scores)


def _in_users_terms(experiment: Experiment, answers: Array, scores: Floats) -> Array:
    if experiment.method.task == REDUCE:
        return scores
    return label_array(experiment.points.classes)[answers] if experiment.points.classes else answers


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
        *result.balanced_errors,
        *result.r2,
        experiment,
        Trained(with_threshold(model, finished.classes, experiment.threshold), finished.classes),
        model,
    )


def predict(
    model: Result | str | os.PathLike[str],
    rows: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    method: Any = None,
    **reading: Any,
) -> Predictions:
    """Answer new rows with a saved experiment or a result of `run`, as `mllab predict` does.

    `rows` is a table's path, a data frame, a dictionary of columns or an array. `reading` is as for `load`.
    `method` supplies the code of a saved method of your own.
    """
    if output is not None:
        check_output(Path(output), [Path(each) for each in (model, rows) if isinstance(each, str | os.PathLike)])
    if isinstance(model, Result):
        workspace = Workspace(model._experiment)
    elif isinstance(model, str | os.PathLike):
        workspace = open_model(Path(model))
    else:
        raise InputError("The model must be the path of a saved experiment, or a result of mllab.run.")
    workspace = with_own_method(workspace, None if method is None else as_method(method))
    if isinstance(rows, str | os.PathLike):
        features = workspace.experiment.points.feature_names
        asked = rows_for(workspace, read_new_table(Path(rows), reading_from(reading), features))
    elif reading:
        raise InputError(f"The option '{min(reading)}' does not apply: these rows are not read from a file.")
    else:
        table, columns = as_table(rows)
        asked = replace(rows_for(workspace, table), columns=columns)
    if isinstance(model, Result):
        predictions = predictions_for(workspace.experiment, model._model, model._trained.classes, asked)
    else:
        predictions = predict_rows(workspace, asked)
    if output is not None:
        write_predictions(predictions, Path(output))
    return predictions


def _cross_validator(
    method: Method, data: Dataset, folds: int | str, standardise: bool, test: float, seed: int, rebalance: str
) -> CrossValidator:
    scale = "standard" if standardise else "none"
    experiment = experiment_from(method, data, test=test, seed=seed, scale=scale, rebalance=rebalance)
    if not experiment.answerable.all():
        raise InputError("X has gaps (NaN). Fill them, or leave those rows out.")
    return CrossValidator(experiment, folds_from(folds))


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
    rebalance: str = AS_THEY_ARE,
) -> Sweep:
    """Measure the errors along a parameter, by default the method's capacity, as `mllab sweep` does."""
    data = dataset(X, y)
    validator = _cross_validator(method_for(data, method, task), data, folds, standardise, test, seed, rebalance)
    return sweep_on(validator, param, values, method.insisted_on if isinstance(method, Method) else ())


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
    rebalance: str = AS_THEY_ARE,
) -> list[Standing]:
    """Rank methods, by default all those of the task, by their error on the same folds, as `mllab compare` does."""
    data = dataset(X, y)
    task = task or next((each.task for each in methods if isinstance(each, Method)), likely_task(data))
    chosen = [as_method(each, task) for each in methods]
    first = chosen[0] if chosen else first_method(task)
    validator = _cross_validator(first, data, folds, standardise, test, seed, rebalance)
    return compare_on(validator, chosen)


def _validator_to_explain(method: Any, data: Dataset, task: str, folds: int | str, **options: Any) -> CrossValidator:
    options.setdefault("scale", "standard")
    return CrossValidator(experiment_from(method_for(data, method, task), data, **options), folds_from(folds))


def feature_importance(
    method: Any, X: Any, y: Any = None, *, task: str = "", folds: int | str = 5, **options: Any
) -> Importance:
    """Measure how much the validation error rises as each column is shuffled. The options are those of `run`."""
    return importance_of(_validator_to_explain(method, dataset(X, y), task, folds, **options))


def partial_dependence(
    method: Any, X: Any, y: Any = None, *, feature: str, task: str = "", **options: Any
) -> Dependence:
    """Follow each training object's answer as the named feature alone changes. The options are those of `run`."""
    return dependence_of(_validator_to_explain(method, dataset(X, y), task, 5, **options), feature)
