"""From a table to an experiment, with all that was guessed on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import ClassVar

from mllab.contract.method import REGRESS, SUPERVISED, Method
from mllab.data.classics import Classic
from mllab.data.columns import choose_columns
from mllab.data.dataset import Dataset
from mllab.data.reading import GUESS_ALL, Reading
from mllab.data.table import Table, read_pasted, read_table
from mllab.errands import Errand, Progress
from mllab.errors import InputError
from mllab.experiment import experiment_on
from mllab.export.safe_file import stamp_of
from mllab.workspace import Source, Workspace

_ROWS_SHOWN = 100


@dataclass(frozen=True)
class Preview:
    """How a table was read. If it was not, `rows` has the file's first lines; `problem` says what stopped it."""

    reading: Reading
    sheets: Sequence[str] = ()
    names: Sequence[str] = ()
    lines: Sequence[int] = ()
    rows: Sequence[Sequence[str]] = ()
    workspace: Workspace | None = None
    problem: str = ""


@dataclass(frozen=True)
class Opening(Errand[Preview]):
    origin: Path | str
    """A file, or pasted text."""
    methods: tuple[Method, ...]
    """The method to use; and perhaps others, for a table that has no target for its task."""
    reading: Reading = GUESS_ALL
    features: tuple[str, ...] | None = None
    target: str | None = None
    seed: int = 0

    _last_read: ClassVar[dict[object, Table]] = {}

    @property
    def name(self) -> str:
        return self.origin.name if isinstance(self.origin, Path) else "Pasted cells"

    def run(self, progress: Progress) -> Preview:
        try:
            table = self._table(progress)
        except InputError as error:
            lines = self._first_lines()
            return Preview(self.reading, lines=range(1, len(lines) + 1), rows=lines, problem=str(error))
        lines_shown = table.lines[:_ROWS_SHOWN].tolist()
        rows = [[column.cells[row] for column in table.columns] for row in range(len(lines_shown))]
        preview = Preview(table.reading, table.sheets, table.names, lines_shown, rows)
        try:
            return replace(preview, workspace=self.workspace_on(table))
        except InputError as error:
            return replace(preview, problem=str(error))

    def _table(self, progress: Progress) -> Table:
        """It is kept, so that choosing other columns need not read it again."""
        if isinstance(self.origin, str):
            return read_pasted(self.origin, self.reading)
        key = self.origin, self.reading, stamp_of(self.origin)
        if key not in self._last_read:
            self._last_read.clear()
            self._last_read[key] = read_table(self.origin, self.reading, progress)
        return self._last_read[key]

    def _first_lines(self) -> list[list[str]]:
        try:
            with self.origin.open(errors="replace") if isinstance(self.origin, Path) else StringIO(self.origin) as file:
                text = file.read(100_000)
        except OSError:
            return []
        return [] if "\0" in text else [[line[:300]] for line in text.split("\n")[:_ROWS_SHOWN]]

    def workspace_on(self, table: Table) -> Workspace:
        tried = ((method, self._columns(table, method)) for method in self.methods)
        first = next(tried)
        suited = (each for each in chain([first], tried) if each[1].y is not None or each[0].task not in SUPERVISED)
        method, data = next(suited, first)
        path = self.origin if isinstance(self.origin, Path) else None
        source = Source(self.name, data.notes, table.names, path, self.reading)
        return Workspace(experiment_on(data, method, self.seed), source)

    def _columns(self, table: Table, method: Method) -> Dataset:
        return choose_columns(
            table,
            self.features,
            self.target,
            most_features=2,
            numeric_target=method.task == REGRESS,
            no_target=method.task not in SUPERVISED,
            keep_gaps=True,
            keep_spare=True,
        )


def classic_workspace(classic: Classic, method: Method) -> Workspace:
    table = read_table(classic.path)
    suits = method.task == classic.task
    opening = Opening(classic.path, (method,), features=classic.features, target=classic.target if suits else None)
    workspace = opening.workspace_on(table)
    assert workspace.source
    return replace(workspace, source=replace(workspace.source, name=classic.name, notes=(f"{classic.credit}.",)))


@dataclass(frozen=True)
class OpenClassic(Errand[Workspace]):
    classic: Classic
    method: Method

    def run(self, progress: Progress) -> Workspace:
        return classic_workspace(self.classic, self.method)
