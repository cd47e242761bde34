"""From a table to a data set: the chosen features and target."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import compress
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from mllab.arrays import Array, Bools, Floats
from mllab.contract.method import CLASSIFY, EVERY_TASK, REGRESS, SUPERVISED
from mllab.data.column import GAP_MARKS, Column
from mllab.data.column_roles import count_labels, guess_features, guess_labels, guess_response, is_id
from mllab.data.dataset import Dataset
from mllab.data.formats.libsvm import with_features
from mllab.data.labels import folded
from mllab.data.reading import Reading
from mllab.data.table import Table, read_table
from mllab.data.table_building import list_lines
from mllab.errors import InputError

MOST_LEVELS = 100
MOST_CELLS_WITH_SPARE = 5_000_000


class _Coded(NamedTuple):
    """A column as numbers, with NaN at gaps. Those of text are places in `levels`."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def load(
    path: str | os.PathLike[str],
    features: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    keep_gaps: bool = False,
    task: str = CLASSIFY,
    **reading: Any,
) -> Dataset:
    """Read a table. Columns go by name or by number from 1; those not given are guessed to suit the `task`.

    `reading` may give the format, encoding, separator, decimal, header_row, first_row and sheet.
    """
    if task not in EVERY_TASK:
        raise InputError(f"There is no task {task!r}. Choose one of {', '.join(EVERY_TASK)}.")
    options = [option.name for option in fields(Reading)]
    if unknown := sorted(reading.keys() - set(options)):
        raise InputError(f"There is no option '{unknown[0]}'. Those for reading are {', '.join(options)}.")
    table = read_table(path, Reading(**reading))
    no_target = task not in SUPERVISED
    return choose_columns(
        table, features, target, numeric_target=task == REGRESS, keep_gaps=keep_gaps, no_target=no_target
    )


def choose_columns(
    table: Table,
    features: Sequence[str | int] | None = None,
    target: str | int | None = None,
    *,
    most_features: int | None = None,
    numeric_target: bool = False,
    keep_gaps: bool = False,
    keep_spare: bool = False,
    no_target: bool = False,
) -> Dataset:
    """Take the given columns and guess the rest. Only a gap in a column that is taken drops a row.

    With `no_target`, the column that is or would be the target is merely kept out of the guessed features.
    """
    keys = [] if features is None else [features] if isinstance(features, str | int) else features
    inputs = [_find(table, key) for key in keys]
    guess = guess_response if numeric_target and not no_target else guess_labels
    output = guess(table, inputs) if target is None else _find(table, target)
    if features is None:
        inputs = guess_features(table, output, most_features)
    notes: tuple[str, ...] = ()
    if no_target and output and output.values is not None and features is None and target is None:
        if len(inputs) < 2:
            inputs = guess_features(table, None, most_features)
        else:
            notes = (f"Column '{output.name}' looks like labels, so it is not a feature.",)
    if no_target:
        output = None
    if not inputs:
        raise _no_features(table, output)
    coded = [_as_text(column) if column.values is None else _as_numbers(table, column) for column in inputs]
    for column, each in zip(inputs, coded, strict=True):
        if len(each.levels) > MOST_LEVELS:
            raise InputError(
                f"Column '{column.name}' is text with {len(each.levels):,} different values, such as "
                f"'{each.levels[0]:.60}'. A feature may have at most {MOST_LEVELS}: choose another column."
            )
    data, kept = _dataset(table, coded, output, numeric_target, keep_gaps)
    data = replace(data, notes=(*data.notes, *notes))
    return _with_spare(data, table, kept) if keep_spare else data


def matching_columns(
    table: Table,
    features: Sequence[str],
    target: str,
    names: Sequence[str] | None,
    numeric_target: bool,
    levels: Mapping[str, Sequence[str]] = {},
    keep_gaps: bool = False,
) -> Dataset:
    """The same columns as were taken from another table, whose columns were `names`. `target` is "" for none.

    They go by name, or by place where either table has no header. Text is coded by the other table's `levels`.
    """
    wanted = [*features, target] if target else list(features)
    keys: Sequence[str | int] = wanted
    if names and not (table.has_header and any(name != f"column {at}" for at, name in enumerate(names, 1))):
        if len(names) != len(table.names):
            raise InputError(
                f"One table has {len(names)} columns and the other {len(table.names)}. Give both a header."
            )
        keys = [names.index(name) + 1 if name in names else name for name in wanted]
    if table.reading.format == "libsvm":
        table = with_features(table, features)
    found = [_find(table, key) for key in keys]
    coded = [
        _by_levels(column, tuple(levels[name])) if name in levels else _as_numbers(table, column)
        for name, column in zip(features, found, strict=False)
    ]
    return _dataset(table, coded, found[-1] if target else None, numeric_target, keep_gaps)[0]


def check_named_once(features: Sequence[str], target: str | None) -> None:
    if target in features:
        raise InputError(f"Column '{target}' cannot be both a feature and the target.")
    if repeated := [name for name, count in Counter(features).items() if count > 1]:
        raise InputError(f"Column '{repeated[0]}' is among the features twice. Name it once.")


def _dataset(
    table: Table, inputs: list[_Coded], output: Column | None, numeric_target: bool, keep_gaps: bool
) -> tuple[Dataset, Bools]:
    """The data set, and which of the table's rows it has."""
    names, chosen = tuple(column.name for column in inputs), list(inputs)
    check_named_once(names, output.name if output else None)
    if output is not None:
        chosen.append(_as_numbers(table, output) if numeric_target or output.values is not None else _as_text(output))
    kept = np.ones(len(table.lines), bool)
    if not keep_gaps:
        for column in chosen:
            kept &= ~np.isnan(column.values)
    notes = (*table.notes, *_note_on_gaps(table, chosen, kept), *(note for column in chosen for note in column.notes))
    X = np.column_stack([column.values[kept] for column in inputs])
    y = None if output is None else _answers(chosen[-1], kept, numeric_target)
    levels = {column.name: column.levels for column in inputs if column.levels}
    return Dataset(X, y, names, output.name if output else None, int(np.sum(~kept)), notes, levels), kept


def _answers(target: _Coded, kept: Bools, numeric: bool) -> Array:
    values = target.values[kept]
    gaps = np.isnan(values)
    known = values[~gaps]
    if np.any(known % 1) or np.any(np.abs(known) >= 2**53) or (numeric and gaps.any()):
        return values
    labels = np.array(target.levels)[known.astype(np.int64)] if target.levels else known.astype(np.int64)
    if not gaps.any():
        return labels
    with_gaps = np.full(len(values), None, object)
    with_gaps[~gaps] = labels
    return with_gaps


def _with_spare(data: Dataset, table: Table, kept: Bools) -> Dataset:
    taken = {*data.feature_names, data.target_name}
    others = [column for column in table.columns if column.name not in taken and not column.gaps.all()]
    if others and len(table.lines) * len(table.columns) > MOST_CELLS_WITH_SPARE:
        note = f"The table has over {MOST_CELLS_WITH_SPARE:,} cells, so only the chosen columns are kept."
        return replace(data, notes=(*data.notes, note))
    usable = (column for column in others if _may_be_spare(column) and not is_id(table, column))
    coded = (_as_text(column) if column.values is None else _as_numbers(table, column) for column in usable)
    spare = [column for column in coded if len(column.levels) <= MOST_LEVELS]
    levels = {**data.levels, **{column.name: column.levels for column in spare if column.levels}}
    return replace(data, levels=levels, spare={column.name: column.values[kept] for column in spare})


def _may_be_spare(column: Column) -> bool:
    # Coding a million names only to turn them down would be slow. The count includes the marks for gaps.
    return count_labels(column) <= MOST_LEVELS + len(GAP_MARKS) if column.values is None else not column.fault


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


def _no_features(table: Table, output: Column | None) -> InputError:
    if not table.numeric_names:
        return InputError(
            "The table has no column of numbers. Check the separator, or name columns of text as the features."
        )
    ids = [column for column in table.columns if column.values is not None and is_id(table, column)]
    hint = f" '{ids[0].name}' seems to number the rows; name it if it is a feature." if ids else ""
    besides = f" besides the target, '{output.name}'" if output else ""
    return InputError(f"There are no features: choose at least one column of numbers{besides}.{hint}")


def _as_numbers(table: Table, column: Column) -> _Coded:
    if column.fault:
        row, fault = column.fault
        raise InputError(f"Line {table.lines[row]}, column '{column.name}': '{column.cells[row]:.60}' {fault}.")
    if column.values is None:
        raise InputError(f"Column '{column.name}' holds no numbers.")
    return _Coded(column.name, column.values)


def _as_text(column: Column) -> _Coded:
    """Each value in its commonest spelling, with a note if that changed any."""
    counts = Counter(compress(column.cells, (~column.gaps).tolist()))
    if not counts:
        raise InputError(f"Column '{column.name}' is empty. Choose another.")
    commonest: dict[str, str] = {}
    spelling = {cell: commonest.setdefault(folded(cell), normalize("NFC", cell)) for cell, _ in counts.most_common()}
    levels = tuple(sorted(commonest.values()))
    places = {level: place for place, level in enumerate(levels)}
    values = _looked_up(column, {cell: places[level] for cell, level in spelling.items()})
    merges = [f"'{cell}' as '{level}'" for cell, level in spelling.items() if normalize("NFC", cell) != level]
    notes = [f"Labels that differ only in letter case are one class: read {_some(merges)}"] if merges else []
    if slips := [f"'{level}'" for level in levels if level[-1] in ".,;" and folded(level[:-1]) in commonest]:
        notes.append(f"Kept apart from the same labels without the punctuation at the end: {_some(slips)}")
    return _Coded(column.name, values, levels, tuple(notes))


def _by_levels(column: Column, levels: tuple[str, ...]) -> _Coded:
    places = {folded(level): place for place, level in enumerate(levels)}
    known = {cell: places[folded(cell)] for cell in set(column.cells) if folded(cell) in places}
    values = _looked_up(column, known)
    unseen = sorted(set(compress(column.cells, (np.isnan(values) & ~column.gaps).tolist())))
    listing = _some([f"'{cell:.60}'" for cell in unseen])
    note = f"Values of '{column.name}' that the other table lacks are taken as gaps: {listing}"
    return _Coded(column.name, values, levels, (note,) if unseen else ())


def _looked_up(column: Column, places: Mapping[str, int]) -> Floats:
    return np.fromiter((places.get(cell, np.nan) for cell in column.cells), np.float64, len(column.cells))


def _some(phrases: list[str]) -> str:
    """The end of a sentence that lists them."""
    return ", ".join(phrases[:10]) + (", …" if len(phrases) > 10 else ".")


def _note_on_gaps(table: Table, chosen: Iterable[_Coded], kept: Bools) -> list[str]:
    if kept.all():
        return []
    where = ", ".join(f"'{column.name}'" for column in chosen if np.isnan(column.values).any())
    if not kept.any():
        raise InputError(f"No rows are left: all have gaps in {where}. Choose other columns.")
    lines = table.lines[~kept].tolist()
    return [f"Left out {len(lines):,} of {kept.size:,} rows for gaps in {where} ({list_lines(lines)})."]
