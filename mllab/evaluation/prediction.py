"""A trained model's answers for new rows, with a reason wherever it has none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.words import counted
from mllab.data.labels import Label
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.threshold import with_threshold
from mllab.model.model import Model
from mllab.model.partition import Partition
from mllab.model.protocols import Probabilistic
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering, Reduction
from mllab.tables.coding import listed
from mllab.tables.column import ColumnHeading
from mllab.tables.new_rows import NewRows
from mllab.tables.table_building import uniquely_named

FAR = 0.5
"""A value is far outside if it lies beyond the training range by more than this share of the range's width."""
_ROWS_AT_ONCE = 50_000
_NO_ANSWER = "The model has no answer here: no rule fires, no object is near enough, or its formula has no value."


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array has an entry for every row that was given."""

    predictions: Array
    """These are labels, values, cluster numbers, log-densities or codes. A row without an answer has None or NaN."""
    probabilities: Mapping[Label, Floats]
    """Each class or cluster has its probabilities here, if the model gives any."""
    reasons: Array
    """Each says why the row has no answer, or is empty."""
    outside: Array
    """Each names the features in which the row is far outside the training data, or is empty."""
    answers: Floats = field(repr=False)
    """An answer is an index into the experiment's classes, a cluster number, a value or a code's first number."""
    rows: NewRows = field(repr=False)

    @property
    def answered(self) -> Bools:
        return np.asarray(self.reasons == "")

    @property
    def added(self) -> dict[str, Array]:
        """Return the columns that the output has beyond the input's. None takes the name of one of those."""
        codes = list(self.predictions.T) if self.predictions.ndim > 1 else []
        columns = [
            ("prediction", codes[0] if codes else self.predictions),
            *((f"code {j}", column) for j, column in enumerate(codes, 1)),
            *((f"probability of {label}", column) for label, column in self.probabilities.items()),
            ("far outside", self.outside),
            ("reason", self.reasons),
        ]
        given = uniquely_named(map(ColumnHeading, self.rows.columns))
        headings = uniquely_named([*given, *(ColumnHeading(name) for name, _ in columns)])[len(given) :]
        return {heading.name: column for heading, (_, column) in zip(headings, columns, strict=True)}

    @property
    def columns(self) -> dict[str, Array | Sequence[Any]]:
        """Return the whole output by column, as `pandas.DataFrame` takes it."""
        given = {
            name: cells if isinstance(cells, np.ndarray) else list(cells) for name, cells in self.rows.columns.items()
        }
        return {**given, **self.added}

    @property
    def notes(self) -> tuple[str, ...]:
        answered = self.answered
        notes = [f"Answered {int(answered.sum()):,} of {counted(len(answered), 'row')}."]
        if not answered.all():
            first = int(answered.argmin())
            notes.append(f"The first without an answer is row {first + 1:,}. {self.reasons[first]}")
        if (far := self.outside[self.outside != ""]).size:
            names = [f"'{name}'" for name in dict.fromkeys("; ".join(dict.fromkeys(far)).split("; "))]
            notes.append(f"{counted(far.size, 'row is', 'rows are')} far outside the training data, in {listed(names)}")
        if (name := next(iter(self.added))) != "prediction":
            notes.append(f"The table has a column 'prediction' already, so the new one is '{name}'.")
        return (*notes, *self.rows.notes)


def predictions_for(experiment: Experiment, model: Model, classes: Ints, rows: NewRows) -> Predictions:
    """`classes` are those of the experiment that the model was trained on."""
    points = experiment.points
    reasons = _reasons(rows, points.feature_names, fills_gaps=experiment.preparation.gaps != "drop")
    asked = np.flatnonzero(reasons == "")
    # A training row goes first, so that the results have their shapes even if no new row can be asked about.
    X = np.concatenate([points.X[model.sample.rows[:1]], rows.X[asked]])
    X = experiment.extras.appended(X, spreads=np.zeros(X.shape[1]), seed=None)
    starts = range(0, len(X), _ROWS_AT_ONCE)
    blocks = [_asked(experiment, model, classes, X[start : start + _ROWS_AT_ONCE]) for start in starts]
    found, chances = (_in_place(np.concatenate(parts)[1:], asked, len(rows.X)) for parts in zip(*blocks, strict=True))
    unanswered = np.isnan(found).any(axis=1)
    reasons[unanswered & (reasons == "")] = _NO_ANSWER
    found[unanswered] = np.nan
    chances[unanswered] = np.nan
    labels = [points.classes[k] for k in classes] if points.classes else range(chances.shape[1])
    return Predictions(
        _in_users_terms(found, model, points),
        dict(zip(labels, chances.T, strict=False)),
        reasons,
        _far_outside(rows.X, points, model.sample.rows),
        found[:, 0],
        rows,
    )


def _reasons(rows: NewRows, names: Sequence[str], fills_gaps: bool) -> Array:
    reasons = np.full(len(rows.X), "", dtype=object)
    for row, j in np.argwhere(np.isnan(rows.X)).tolist():
        if reason := rows.faults.get((row, j), "" if fills_gaps else f"{names[j]} is missing."):
            reasons[row] = f"{reasons[row]} {reason}".lstrip()
    return reasons


def _asked(experiment: Experiment, model: Model, classes: Ints, X: Floats) -> tuple[Floats, Floats]:
    """Return the answers in a column, or the codes, with NaN where the model has none; and any probabilities."""
    prepared = model.sample.prepare(X)
    chances = np.empty((len(X), 0))
    if isinstance(model, Partition):
        return model.assign(prepared).astype(np.float64)[:, None], chances
    scores = with_threshold(model, classes, experiment.threshold).scores(prepared)
    if isinstance(model, Reduction):
        return scores, chances
    answers = np.where(np.isnan(scores).any(axis=1), np.nan, Trained(model, classes).answers_from(scores))
    chooses = classes.size or isinstance(model, Clustering)
    if chooses and isinstance(model, Probabilistic) and model.has_probabilities:
        chances = model.probabilities(prepared)
    return answers[:, None], chances


def _in_place(results: Floats, rows: Ints, count: int) -> Floats:
    whole = np.full((count, results.shape[1]), np.nan)
    whole[rows] = results
    return whole


def _in_users_terms(found: Floats, model: Model, points: Points) -> Array:
    if isinstance(model, Reduction):
        return found
    answers = found[:, 0]
    if not (points.classes or isinstance(model, Clustering)):
        return answers
    known = ~np.isnan(answers)
    codes = answers[known].astype(np.int64)
    labels = np.full(len(answers), None, dtype=object)
    labels[known] = np.array(points.classes, dtype=object)[codes] if points.classes else codes
    return labels


def _far_outside(X: Floats, points: Points, training: Ints) -> Array:
    """A text is outside if no training row has it."""
    marks = np.full(len(X), "", dtype=object)
    for j, name in enumerate(points.feature_names):
        seen = points.X[training, j]
        if name in points.levels:
            far = ~np.isin(X[:, j], seen) & ~np.isnan(X[:, j])
        else:
            least = np.fmin.reduce(seen)
            most = np.fmax.reduce(seen)
            reach = FAR * (most - least)
            far = (X[:, j] < least - reach) | (X[:, j] > most + reach)
        marks[far] = [f"{mark}; {name}" if mark else name for mark in marks[far]]
    return marks
