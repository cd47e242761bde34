"""From a table to a data set: the chosen features and target."""

import os
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mllab.arrays import Array, Bools, Floats
from mllab.data.column import Column
from mllab.data.column_roles import guess_labels, guess_measurements, holds_years, varies
from mllab.data.dataset import Dataset
from mllab.data.labels import folded
from mllab.data.table import Table, list_lines, read_table
from mllab.errors import InputError


def load(
    path: str | os.PathLike[str], features: Sequence[str | int] | None = None, target: str | int | None = None
) -> Dataset:
    """Read a delimited text file. Columns go by name or by number from 1; those not given are guessed."""
    return choose_columns(read_table(path), features, target)


def choose_columns(
    table: Table,
    features: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    most_features: int | None = None,
    numeric_target: bool = False,
) -> Dataset:
    """Take the given columns and guess the rest. Only a gap in a column that is taken drops a row."""
    keys = [] if features is None else [features] if isinstance(features, str | int) else features
    inputs = [_find(table, key) for key in keys]
    output = _guess_target(table, inputs, numeric_target) if target is None else _find(table, target)
    if output is not None and output in inputs:
        raise InputError(f"Column '{output.name}' cannot be both a feature and the target.")
    if features is None:
        usable = guess_measurements(table, [column for column in table.columns if column is not output])
        best = sorted(usable, key=lambda column: not varies(column))[:most_features]
        inputs = [column for column in usable if column in best]
    if not inputs:
        raise InputError("There are no features: choose at least one column of numbers besides the target.")

    X = np.column_stack([_numbers(table, column) for column in inputs])
    chosen = inputs if output is None else [*inputs, output]
    kept = ~np.any([column.gaps for column in chosen], axis=0)
    notes = [*table.notes, *_note_on_gaps(table, chosen, kept)]
    y: Array | None = None
    if output is not None and (numeric_target or output.values is not None):
        y = _numbers(table, output)[kept]
        if np.all(y % 1 == 0) and np.all(np.abs(y) < 2**53):
            y = y.astype(np.int64)
    elif output is not None:
        y, merges = _labels([output.cells[row] for row in np.flatnonzero(kept).tolist()])
        notes += merges
    names = tuple(column.name for column in inputs)
    return Dataset(X[kept], y, names, output.name if output else None, int(np.sum(~kept)), tuple(notes))


def matching_columns(
    table: Table, features: Sequence[str], target: str, names: Sequence[str] | None, numeric_target: bool
) -> Dataset:
    """The same columns as were taken from another table, whose columns were `names`.

    They go by name, or by place where either table has no header.
    """
    wanted: list[str | int] = [*features, target]
    if names and not (table.has_header and any(name != f"column {at}" for at, name in enumerate(names, 1))):
        if len(names) != len(table.names):
            raise InputError(
                f"One table has {len(names)} columns and the other {len(table.names)}. Give both a header."
            )
        wanted = [names.index(name) + 1 for name in (*features, target)]
    return choose_columns(table, wanted[:-1], wanted[-1], numeric_target=numeric_target)


def _find(table: Table, key: str | int) -> Column:
    loose = " ".join(str(key).split()).casefold()
    if isinstance(key, str):
        matches = [column for column in table.columns if column.name == key]
        matches = matches or [column for column in table.columns if column.name.casefold() == loose]
        if len(matches) > 1:
            raise InputError(f"'{key}' may be '{matches[0].name}' or '{matches[1].name}'. Give the exact name.")
        if matches:
            return matches[0]
    if loose.isdecimal() and 1 <= int(loose) <= len(table.columns):
        return table.columns[int(loose) - 1]
    listing = ", ".join(f"{number} '{name}'" for number, name in enumerate(table.names, 1))
    raise InputError(f"There is no column '{key}'. The columns are: {listing}.")


def _guess_target(table: Table, inputs: list[Column], numeric: bool) -> Column | None:
    free = [column for column in table.columns if column not in inputs]
    if not inputs and len(table.numeric_names) == 1:
        free = [column for column in free if column.values is None]  # the only numbers are the feature
    if numeric:
        return max(reversed(guess_measurements(table, free)), key=lambda column: not holds_years(column), default=None)
    return guess_labels(table, free)


def _numbers(table: Table, column: Column) -> Floats:
    if column.fault:
        row, fault = column.fault
        raise InputError(f"Line {table.lines[row]}, column '{column.name}': '{column.cells[row]:.60}' {fault}.")
    if column.values is None:
        raise InputError(f"Column '{column.name}' holds no numbers.")
    return column.values


def _note_on_gaps(table: Table, chosen: list[Column], kept: Bools) -> list[str]:
    if kept.all():
        return []
    where = ", ".join(f"'{column.name}'" for column in chosen if column.gaps.any())
    if not kept.any():
        raise InputError(f"No rows are left: all have gaps in {where}. Choose other columns.")
    lines = table.lines[~kept].tolist()
    return [f"Left out {len(lines):,} of {kept.size:,} rows for gaps in {where} ({list_lines(lines)})."]


def _labels(cells: list[str]) -> tuple[Array, list[str]]:
    """The labels, each in its commonest spelling, and a note if that changed any."""
    commonest: dict[str, str] = {}
    spelling = {cell: commonest.setdefault(folded(cell), cell) for cell, _ in Counter(cells).most_common()}
    merges = [f"'{cell}' as '{label}'" for cell, label in spelling.items() if cell != label]
    note = f"Labels that differ only in letter case are one class: read {', '.join(merges[:10])}"
    notes = [note + (", …" if len(merges) > 10 else ".")] if merges else []
    return np.array([spelling[cell] for cell in cells]), notes
