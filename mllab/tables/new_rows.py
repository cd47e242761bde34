"""Rows that a trained model is asked about: their columns are found by name, and coded as in training."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.data.labels import are_years, folded
from mllab.data.points import Points
from mllab.tables.cell_by_cell import Faults, level_codes, numbers
from mllab.tables.coding import listed
from mllab.tables.column import Column
from mllab.tables.formats.libsvm import with_features
from mllab.tables.reading import Reading
from mllab.tables.table import Table, read_table
from mllab.tables.table_layout import EveryRow

_HEADER_WITHIN = 20


@dataclass(frozen=True, eq=False)
class NewRows:
    X: Floats
    """These are the model's features, in the user's units. A gap or a bad cell is NaN."""
    faults: Mapping[tuple[int, int], str]
    """Each bad cell is described here, under its row and its feature."""
    columns: Mapping[str, Array | Sequence[Any]]
    """These are all the table's columns, as they were given."""
    notes: tuple[str, ...] = ()


def read_new_table(path: Path, reading: Reading, features: Sequence[str]) -> Table:
    """Read a table of rows that await answers.

    A few rows with bad cells may not show where the header is. Then it is the line that names the `features`.
    """
    reading = EveryRow(**asdict(reading))
    table = read_table(path, reading)
    wanted = set(map(_loose, features))
    if reading.header_row is None and not wanted <= set(map(_loose, table.names)):
        for row, line in enumerate(table.lines[:_HEADER_WITHIN].tolist()):
            if wanted <= {_loose(column.cells[row]) for column in table.columns}:
                return read_table(path, replace(reading, header_row=line))
    return table


def new_rows(table: Table, points: Points, names: Sequence[str] = (), units: Mapping[str, str] = {}) -> NewRows:
    """Take the features that the `points` have. `names` and `units` are those of the table that they came from."""
    found, notes = _matched(table, points, names)
    if missing := [name for name in points.feature_names if name not in found]:
        raise InputError(_what_is_missing(table, missing))
    X = np.empty((len(table.lines), len(points.feature_names)))
    faults: dict[tuple[int, int], str] = {}
    for j, name in enumerate(points.feature_names):
        column = found[name]
        if name in points.levels:
            X[:, j], bad = level_codes(column, points.levels[name])
        else:
            X[:, j], bad = numbers(column, units.get(name), table.reading.decimal)
            if units.get(name) == "years" and not column.unit:
                bad |= _day_counts(X[:, j], points.X[:, j])
                X[list(bad), j] = np.nan
            if column.note and name not in units:
                notes.append(column.note)
        faults |= {(row, j): f"{name}: '{column.cells[row]:.60}' {fault}." for row, fault in bad.items()}
    for row in np.flatnonzero(np.isin(table.lines, table.misfits)).tolist():
        # Nothing tells which of its cells have slipped into other columns.
        X[row] = np.nan
        faults |= {(row, j): "" for j in range(X.shape[1])}
        faults[row, 0] = f"Line {table.lines[row]} has a missing or an extra separator."
    return NewRows(X, faults, {column.name: column.cells for column in table.columns}, (*table.notes, *notes))


def _day_counts(values: Floats, trained: Floats) -> Faults:
    """A spreadsheet that loses a date's format shows 2024-01-01 as 45292, which must not be taken for a year."""
    rows = np.flatnonzero(values > 10_000) if are_years(np.floor(trained[~np.isnan(trained)])) else np.arange(0)
    return dict.fromkeys(rows.tolist(), "is not a date. It may be a spreadsheet's count of days")


def missing_features(table: Table, points: Points, names: Sequence[str] = ()) -> list[str]:
    found, _ = _matched(table, points, names)
    return [name for name in points.feature_names if name not in found]


def _matched(table: Table, points: Points, names: Sequence[str]) -> tuple[dict[str, Column], list[str]]:
    """Columns go by name, or by place where either table has no header."""
    features = points.feature_names
    if table.reading.format == "libsvm":
        return _by_name(with_features(table, features), points, names), []
    by_name = _by_name(table, points, names) if table.has_header else {}
    trained_unnamed = bool(names) and all(name == f"column {at}" for at, name in enumerate(names, 1))
    if len(by_name) == len(features) or (table.has_header and not trained_unnamed):
        return by_name, []
    known = names if set(features) <= set(names) else [*features, *filter(None, [points.target_name])]
    without_target = [name for name in known if name != points.target_name]
    for order in known, without_target, [name for name in known if name in features]:
        if len(order) == len(table.columns):
            note = f"With no names to go by, took the columns in order as {_quoted(order)}"
            return dict(zip(order, table.columns, strict=True)), [note]
    return by_name, []


def _by_name(table: Table, points: Points, names: Sequence[str]) -> dict[str, Column]:
    """Letter case and spaces do not count, unless they tell two of the training table's columns apart."""
    exact = {column.name: column for column in table.columns}
    taken = {*names, *points.feature_names, *points.spare, points.target_name}
    alike: dict[str, list[Column]] = {}
    for column in table.columns:
        if column.name not in taken:
            alike.setdefault(_loose(column.name), []).append(column)
    rivals = [_loose(name) for name in taken - set(exact)]
    found = {}
    for name in points.feature_names:
        matches = [exact[name]] if name in exact else alike.get(_loose(name), [])
        if len(matches) > 1:
            raise InputError(f"'{name}' may be '{matches[0].name}' or '{matches[1].name}'. Rename one of them.")
        if f"{name} (2)" in exact and f"{name} (2)" not in taken:
            raise InputError(f"Two columns are named '{name}'. Rename one of them.")
        if matches and (name in exact or rivals.count(_loose(name)) == 1):
            found[name] = matches[0]
    return found


def _loose(name: str) -> str:
    return " ".join(folded(name).split())


def _what_is_missing(table: Table, missing: list[str]) -> str:
    needs = f"The model needs {'a column' if len(missing) == 1 else 'columns'} that the table lacks: {_quoted(missing)}"
    if not table.has_header:
        return f"{needs} The table has {counted(len(table.columns), 'column')} and no header. Name the columns."
    return f"{needs} The table has {_quoted(table.names)}"


def _quoted(names: Sequence[str]) -> str:
    return listed([f"'{name}'" for name in names])
