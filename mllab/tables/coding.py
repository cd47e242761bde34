"""From columns to the arrays of a data set, with a note on whatever changed on the way."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.data.dataset import Dataset
from mllab.data.labels import MOST_CLASSES, folded
from mllab.tables.column import GAP_MARKS, Column
from mllab.tables.column_kinds import distinct_values
from mllab.tables.spellings import tell_numbers_apart, usual_spellings
from mllab.tables.table import Table
from mllab.tables.table_building import list_lines


class Coded(NamedTuple):
    """This is a column as numbers, with NaN at gaps. The numbers of a text are places in `levels`."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def as_numbers(table: Table, column: Column) -> Coded:
    if column.fault:
        row, fault = column.fault
        raise InputError(f"Line {table.lines[row]}, column '{column.name}': '{column.cells[row]:.60}' {fault}.")
    if column.values is None:
        raise InputError(f"Column '{column.name}' holds no numbers.")
    return Coded(column.name, column.values, notes=(column.note,) if column.note else ())


def as_text(column: Column) -> Coded:
    """Each value takes its usual spelling, with a note if that changed any."""
    counts = Counter(compress(column.cells, (~column.gaps).tolist()))
    if not counts:
        raise InputError(f"Column '{column.name}' is empty. Choose another.")
    spellings = usual_spellings(counts)
    levels = tuple(sorted(set(spellings.values())))
    places = {level: place for place, level in enumerate(levels)}
    values = looked_up(column, {cell: places[level] for cell, level in spellings.items()})
    notes = []
    if merges := [f"'{cell}' as '{level}'" for cell, level in spellings.items() if normalize("NFC", cell) != level]:
        notes.append(f"Labels that differ only in letter case are one class: read {listed(merges)}")
    alike = Counter(map(folded, levels))
    if apart := [f"'{level}'" for level in levels if alike[folded(level)] > 1]:
        notes.append(f"Letter case tells these labels apart: {listed(apart)}")
    if slips := [f"'{level}'" for level in levels if level[-1] in ".,;" and folded(level[:-1]) in alike]:
        notes.append(f"Kept apart from the same labels without the punctuation at the end: {listed(slips)}")
    return Coded(column.name, values, levels, tuple(notes))


def as_it_is(table: Table, column: Column) -> Coded:
    return as_text(column) if column.values is None else as_numbers(table, column)


def as_labels(table: Table, column: Column) -> Coded:
    """Numbers stay numbers, unless that would merge labels such as 1.1 and 1.10, or lose a unit as in 10 mg."""
    if column.values is not None and not column.fault and (values := distinct_values(column)) <= MOST_CLASSES:
        cells = {cell for cell in set(column.cells) if cell.lower() not in GAP_MARKS}
        if column.unit or tell_numbers_apart(cells, values):
            return as_text(column)
    return as_it_is(table, column)


def looked_up(column: Column, places: Mapping[str, int]) -> Floats:
    return np.fromiter((places.get(cell, np.nan) for cell in column.cells), np.float64, len(column.cells))


def listed(phrases: list[str]) -> str:
    """End a sentence with a list of the first ten."""
    return ", ".join(phrases[:10]) + (", …" if len(phrases) > 10 else ".")


def check_named_once(features: Sequence[str], target: str | None) -> None:
    if target in features:
        raise InputError(f"Column '{target}' cannot be both a feature and the target.")
    if repeated := [name for name, count in Counter(features).items() if count > 1]:
        raise InputError(f"Column '{repeated[0]}' is among the features twice. Name it once.")


def assemble(
    table: Table, features: list[Coded], target: Coded | None, spare: list[Coded], *, regress: bool, keep_gaps: bool
) -> Dataset:
    """Build a data set from coded columns. Only a gap in a feature or the target drops a row."""
    names = tuple(column.name for column in features)
    target_name = target.name if target else None
    check_named_once(names, target_name)
    chosen = [*features, target] if target else features
    kept = np.ones(len(table.lines), bool)
    if not keep_gaps:
        for column in chosen:
            kept &= ~np.isnan(column.values)
    return Dataset(
        X=np.column_stack([column.values[kept] for column in features]),
        y=_answers(target, kept, regress) if target else None,
        feature_names=names,
        target_name=target_name,
        left_out=int(np.sum(~kept)),
        notes=(*table.notes, *_note_on_gaps(table, chosen, kept), *(note for each in chosen for note in each.notes)),
        levels={column.name: column.levels for column in (*features, *spare) if column.levels},
        spare={column.name: column.values[kept] for column in spare},
    )


def _answers(target: Coded, kept: Bools, regress: bool) -> Array:
    values = target.values[kept]
    gaps = np.isnan(values)
    known = values[~gaps]
    if np.any(known % 1) or np.any(np.abs(known) >= 2**53) or (regress and gaps.any()):
        return values
    labels = np.array(target.levels)[known.astype(np.int64)] if target.levels else known.astype(np.int64)
    if not gaps.any():
        return labels
    with_gaps = np.full(len(values), None, object)
    with_gaps[~gaps] = labels
    return with_gaps


def _note_on_gaps(table: Table, chosen: Iterable[Coded], kept: Bools) -> list[str]:
    if kept.all():
        return []
    where = ", ".join(f"'{column.name}'" for column in chosen if np.isnan(column.values).any())
    if not kept.any():
        raise InputError(f"No rows are left: all have gaps in {where}. Choose other columns.")
    lines = table.lines[~kept].tolist()
    return [f"Left out {len(lines):,} of {kept.size:,} rows for gaps in {where} ({list_lines(lines)})."]
