"""From a file's path to an experiment: a saved one as it was, or a new one on a table's columns."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from mllab.contract.method import REGRESS, Method
from mllab.data.columns import choose_columns
from mllab.data.dataset import Dataset
from mllab.data.table import Table, read_table
from mllab.experiment import Experiment, experiment_on
from mllab.experiment_file import is_experiment, open_experiment


@dataclass(frozen=True)
class Source:
    """The table that points came from, so that other columns can be chosen."""

    path: Path
    columns: tuple[str, ...]
    numeric_columns: tuple[str, ...]
    notes: tuple[str, ...]
    """On rows that were left out."""


@dataclass(frozen=True)
class Opened:
    experiment: Experiment
    path: Path | None = None
    """Of a saved experiment."""
    source: Source | None = None


@dataclass(frozen=True)
class Opening:
    """A request to open a file for the canvas."""

    path: Path
    methods: tuple[Method, ...]
    """The method to use; and perhaps one of the other task, for a table that has no target for the first."""
    features: tuple[str, ...] | None = None
    target: str | None = None

    def open(self) -> Opened:
        if is_experiment(self.path):
            return Opened(open_experiment(self.path), self.path)
        stamp = self.path.stat() if self.path.is_file() else None
        table = _cached_table(self.path, stamp and (stamp.st_mtime_ns, stamp.st_size))
        method, data = self.methods[0], self._columns(table, self.methods[0])
        if data.y is None and len(self.methods) > 1 and (other := self._columns(table, self.methods[1])).y is not None:
            method, data = self.methods[1], other
        source = Source(self.path, table.names, table.numeric_names, data.notes)
        return Opened(experiment_on(data, method), None, source)

    def _columns(self, table: Table, method: Method) -> Dataset:
        return choose_columns(table, self.features, self.target, most_features=2, numeric_target=method.task == REGRESS)


@lru_cache(maxsize=1)
def _cached_table(path: Path, version: object) -> Table:
    return read_table(path)
