"""From a table to an experiment, with all that was guessed on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import ClassVar

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.base.tasks import SUPERVISED
from mllab.data.classics import Classic
from mllab.data.dataset import Rival
from mllab.evaluation.experiment import experiment_on
from mllab.files.live_predictions import NewTable, asks_for_answers
from mllab.files.safe_file import stamp_of
from mllab.files.workspace import Source, Workspace
from mllab.model.method import Method
from mllab.tables.coding import listed
from mllab.tables.columns import choose_columns
from mllab.tables.reading import GUESS_ALL, Reading, SheetError
from mllab.tables.second_table import matching_columns
from mllab.tables.table import Table, read_pasted, read_table

_ROWS_SHOWN = 100


@dataclass(frozen=True)
class Preview:
    """A preview shows how a table was read.

    If it could not be, `rows` has the file's first lines. `problem` says what stopped it from being opened.
    """

    reading: Reading
    sheets: Sequence[str] = ()
    names: Sequence[str] = ()
    lines: Sequence[int] = ()
    rows: Sequence[Sequence[str]] = ()
    workspace: Workspace | None = None
    problem: str = ""
    rivals: Sequence[Rival] = ()
    is_to_predict: bool = False
    """The table has the present model's features, and none of its answers."""


@dataclass(frozen=True)
class Opening(Job[Preview]):
    origin: Path | str
    """The origin is a file, or pasted text."""
    methods: tuple[Method, ...]
    """Each task on offer has one method. If the first is supervised, the table chooses among those that are."""
    reading: Reading = GUESS_ALL
    features: tuple[str, ...] | None = None
    target: str | None = None
    seed: int = 0
    task: str = ""
    """A task that is given overrules the guess."""
    test: Path | None = None
    """This table holds the test rows."""
    most_features: int | None = 2
    present: Workspace | None = None
    """This is what the lab holds now. Only the names of its columns are needed."""

    _last_read: ClassVar[dict[object, Table]] = {}

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else "Pasted cells"

    def run(self, progress: Progress) -> Preview:
        try:
            table = self._table(progress)
        except InputError as error:
            lines = self._first_lines()
            sheets = error.sheets if isinstance(error, SheetError) else ()
            unread = Preview(self.reading, sheets, lines=range(1, len(lines) + 1), rows=lines, problem=str(error))
            return replace(unread, is_to_predict=self._is_to_predict(None))
        lines_shown = table.lines[:_ROWS_SHOWN].tolist()
        rows = [[column.cells[row] for column in table.columns] for row in range(len(lines_shown))]
        preview = Preview(table.reading, table.sheets, table.names, lines_shown, rows)
        preview = replace(preview, is_to_predict=self._is_to_predict(table))
        try:
            workspace, rivals = self._opened(table)
        except InputError as error:
            return replace(preview, problem=str(error))
        return replace(preview, workspace=workspace, rivals=rivals)

    def _is_to_predict(self, table: Table | None) -> bool:
        """New rows are read more leniently, which matters where the table was refused or is too short to guess from."""
        if not self.present:
            return False
        if table is None or len(table.lines) < _ROWS_SHOWN:
            try:
                table = NewTable(self.origin, self.reading).read(self.present.experiment.points.feature_names)
            except InputError:
                return False
        return asks_for_answers(table, self.present)

    def _table(self, progress: Progress) -> Table:
        """Read the table and keep it, so that choosing other columns need not read it again."""
        if isinstance(self.origin, str):
            return read_pasted(self.origin, self.reading)
        key = self.origin, self.reading, stamp_of(self.origin)
        if key not in self._last_read:
            self._last_read.clear()
            self._last_read[key] = read_table(self.origin, self.reading, progress)
        return self._last_read[key]

    def _first_lines(self) -> list[list[str]]:
        try:
            origin = self.origin
            with (
                origin.open(encoding="utf-8-sig", errors="replace")
                if isinstance(origin, Path)
                else StringIO(origin) as file
            ):
                text = file.read(100_000)
        except OSError:
            return []
        return [] if "\0" in text else [[line[:300]] for line in text.split("\n")[:_ROWS_SHOWN]]

    def workspace_on(self, table: Table) -> Workspace:
        return self._opened(table)[0]

    def _opened(self, table: Table) -> tuple[Workspace, Sequence[Rival]]:
        methods = {method.task: method for method in self.methods}
        first = self.task or self.methods[0].task
        tasks = [first] if self.task or first not in SUPERVISED else [task for task in methods if task in SUPERVISED]
        data = choose_columns(
            table,
            self.features,
            self.target,
            tasks=tasks,
            most_features=self.most_features,
            keep_gaps=True,
            keep_spare=True,
        )
        path = self.origin if isinstance(self.origin, Path) else None
        units = {column.name: column.unit for column in table.columns if column.unit}
        source = Source(self.name, data.notes, table.names, path, self.reading, units=units)
        workspace = Workspace(experiment_on(data, methods[data.task], self.seed), source)
        return with_test_table(workspace, self.test, self.reading) if self.test else workspace, data.rivals


def with_test_table(workspace: Workspace, path: Path, reading: Reading) -> Workspace:
    """All the workspace's points train, and the table's rows test."""
    experiment = workspace.experiment
    source = workspace.source or Source("")
    try:
        test = matching_columns(read_table(path, reading), experiment.points, source.columns, source.units)
        tested = experiment.tested_on(test)
    except InputError as error:
        raise InputError(f"The test table, {path.name}: {error}") from None
    notes = [f"{path.name}: {note}" for note in test.notes]
    if new := [f"'{label}'" for label in tested.points.classes if label not in experiment.points.classes]:
        notes.append(f"{path.name}: No training row has these labels, so their rows count as errors: {listed(new)}")
    source = replace(source, name=source.name or path.name, notes=(*source.notes, *notes), test=path.absolute())
    return replace(workspace, experiment=tested, source=source)


def classic_workspace(classic: Classic, method: Method) -> Workspace:
    table = read_table(classic.path)
    suits = method.task == classic.task
    opening = Opening(classic.path, (method,), features=classic.features, target=classic.target if suits else None)
    workspace = opening.workspace_on(table)
    assert workspace.source
    return replace(workspace, source=replace(workspace.source, name=classic.name, notes=(f"{classic.credit}.",)))


@dataclass(frozen=True)
class OpenClassic(Job[Workspace]):
    classic: Classic
    method: Method

    def run(self, progress: Progress) -> Workspace:
        return classic_workspace(self.classic, self.method)
