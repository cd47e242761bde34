"""The jobs that answer a table of new rows for the window, again and again as the model changes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.base.words import counted
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.prediction import Predictions, predictions_for
from mllab.evaluation.run import Run
from mllab.figures.marks import Dots
from mllab.files.predicting import predict_table, rows_for, write_predictions
from mllab.files.safe_file import Stamp, stamp_of
from mllab.files.workspace import Workspace
from mllab.scene.new_row_marks import new_row_marks, new_row_places
from mllab.tables.new_rows import NewRows, missing_features, read_new_table
from mllab.tables.reading import GUESS_ALL, Reading
from mllab.tables.table import Table, read_pasted
from mllab.tables.table_layout import EveryRow

_MOST_NAMED = 4
_DECIMALS_OF_A_PROBABILITY = 3
Version = tuple[Stamp | None, tuple[str, ...]]
"""What is read depends on the file as it is now, and on the features, by which its header is found."""


@dataclass(frozen=True)
class NewTable:
    origin: Path | str
    """The origin is a file, or pasted text."""
    reading: Reading = GUESS_ALL

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else "the pasted cells"

    @property
    def stamp(self) -> Stamp | None:
        return stamp_of(self.origin) if isinstance(self.origin, Path) else None

    def read(self, features: Sequence[str]) -> Table:
        if isinstance(self.origin, Path):
            return read_new_table(self.origin, self.reading, features)
        return read_pasted(self.origin, EveryRow(**asdict(self.reading)))


def without_rows(experiment: Experiment) -> Experiment:
    """Keep only what names the columns, which is quick to send to a worker."""
    points = experiment.points.bare
    return Experiment(replace(points, X=points.X[:0], y=points.y[:0], tickets=points.tickets[:0]), experiment.method)


def asks_for_answers(table: Table, present: Workspace) -> bool:
    """Tell whether the table has all the model's features, while its target is absent or all gaps."""
    points = present.experiment.points
    names = present.source.columns if present.source else ()
    try:
        if missing_features(table, points, names):
            return False
    except InputError:
        return False
    filled = [column.name.casefold() for column in table.columns if not column.gaps.all()]
    if not names:
        # Many a table has x1 and x2, as drawn points do, and its own answers under another name.
        return table.has_header and len(filled) == len(points.feature_names)
    if not (table.has_header and set(points.feature_names) & set(table.names)) and len(table.columns) == len(names):
        # The columns may go by place, and so may the target.
        filled += [name.casefold() for name, column in zip(names, table.columns, strict=True) if not column.gaps.all()]
    return points.target_name.casefold() not in filled


class Sorting(NamedTuple):
    column: str
    descending: bool = False


@dataclass(frozen=True, eq=False)
class Answers:
    """This is what the window shows. Every array is in the order of the file."""

    added: Mapping[str, Array]
    """The columns that the output adds come with the prediction first, then any warnings, then the rest."""
    cells: Mapping[str, Sequence[str]] | None
    """The input's own columns are left out if the window has them already."""
    version: Version
    order: Ints
    classes: Floats | None
    """A classifier gives each row the number of a class, or NaN."""
    axes: tuple[str, str]
    places: Floats
    marks: Sequence[Dots]
    unanswered: int
    far: int
    unplaced: int
    notes: Sequence[str]


@lru_cache(maxsize=1)
def _read_once(table: NewTable, version: Version) -> Table:
    return table.read(features=version[1])


class _Kept:
    """A sort, a step along the timeline or another setting repeats only the part of the work that it changes."""

    def __init__(self, table: Table, workspace: Workspace) -> None:
        self._table = table
        self._experiment = workspace.experiment
        self._rows: NewRows | None = None
        self._run: Run | None = None
        self._predictions: Predictions | None = None

    def is_of(self, table: Table) -> bool:
        return table is self._table

    def predictions(self, workspace: Workspace) -> Predictions:
        experiment = workspace.experiment
        before = self._experiment
        if self._predictions and experiment == before:
            return self._predictions
        points = experiment.points
        rows = self._rows
        if not rows or (points.feature_names, points.levels) != (before.points.feature_names, before.points.levels):
            rows = rows_for(workspace, self._table)
        run = self._run if self._run and experiment.trains_like(before) else Run(experiment)
        run.experiment = experiment
        predictions = predictions_for(experiment, run.model_at_step(), run.classes, rows)
        self._experiment = experiment
        self._rows = rows
        self._run = run
        self._predictions = predictions
        return predictions


@dataclass(frozen=True)
class Answer(Job[Answers]):
    workspace: Workspace
    table: NewTable
    sorting: Sorting | None = None
    known: Version | None = None
    """The window has the cells of this version."""

    gives_way: ClassVar[bool] = True
    _kept: ClassVar[list[_Kept]] = []

    def run(self, progress: Progress) -> Answers:
        experiment = self.workspace.experiment
        version = self.table.stamp, experiment.points.feature_names
        table = _read_once(self.table, version)
        if not (self._kept and self._kept[0].is_of(table)):
            self._kept[:] = [_Kept(table, self.workspace)]
        predictions = self._kept[0].predictions(self.workspace)
        places = new_row_places(experiment, predictions.rows.X, predictions.answers)
        far = predictions.outside != ""
        return Answers(
            added=_in_reading_order(predictions),
            cells=None if version == self.known else {column.name: column.cells for column in table.columns},
            version=version,
            order=_order(table, predictions, self.sorting),
            classes=predictions.answers if experiment.points.classes else None,
            axes=experiment.points.axis_names,
            places=places,
            marks=new_row_marks(experiment, places, predictions.answers, far),
            unanswered=int((~predictions.answered).sum()),
            far=int(far.sum()),
            unplaced=int(np.isnan(places).any(axis=1).sum()),
            notes=predictions.notes,
        )


def _in_reading_order(predictions: Predictions) -> dict[str, Array]:
    """A warning must not hide beyond many probabilities, and a column with no warning needs no room."""
    (answer, answers), *others = predictions.added.items()
    warnings = {name: column for name, column in others if column.dtype.kind in "OU"}
    numbers = {name: column for name, column in others if name not in warnings}
    if predictions.probabilities:
        numbers = {name: column.round(_DECIMALS_OF_A_PROBABILITY) for name, column in numbers.items()}
    return {answer: answers} | {name: column for name, column in warnings.items() if (column != "").any()} | numbers


def _order(table: Table, predictions: Predictions, sorting: Sorting | None) -> Ints:
    """Equal rows keep the file's order, and gaps come last either way."""
    own = {column.name: column for column in table.columns}
    if sorting and sorting.column in predictions.added:
        keys = _ranks(predictions.added[sorting.column].tolist())
    elif sorting and (column := own.get(sorting.column)):
        keys = _ranks(list(column.cells)) if column.values is None else column.values
        keys = np.where(column.gaps, np.nan, keys)
    else:
        return np.arange(len(predictions.answers))
    return np.argsort(-keys if sorting.descending else keys, kind="stable")


def _ranks(values: Sequence[str | float | None]) -> Floats:
    present = {value for value in values if value is not None and value != "" and value == value}
    ordered = sorted(present, key=lambda value: (1, value.casefold(), value) if isinstance(value, str) else (0, value))
    ranks: dict[object, float] = {value: rank for rank, value in enumerate(ordered)}
    return np.array([ranks.get(value, np.nan) for value in values], dtype=float)


def basis_of(experiment: Experiment) -> str:
    """Say which method and which features give the predictions."""
    points = experiment.points
    names = points.feature_names
    listed = ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else ".")
    method = experiment.method.name
    if not points.spare:
        return f"{method}, trained on {counted(len(names), 'feature')}: {listed}"
    columns = len(names) + len(points.spare)
    return f"{method}, trained on {len(names):,} of {columns:,} columns: {listed} Choose others under “Train on”."


@dataclass(frozen=True)
class SavePredictions(Job[Path]):
    workspace: Workspace
    table: NewTable
    path: Path

    def run(self, progress: Progress) -> Path:
        table = self.table.read(self.workspace.experiment.points.feature_names)
        write_predictions(predict_table(self.workspace, table), self.path)
        return self.path
