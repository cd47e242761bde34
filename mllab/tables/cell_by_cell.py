"""Reading a column as a model knows it, where a bad cell spoils only its own row."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.labels import LARGEST_VALUE
from mllab.tables.amounts import is_in_another_unit, split_unit
from mllab.tables.cells import BETWEEN
from mllab.tables.coding import looked_up
from mllab.tables.column import GAP_MARKS, Column, decimal_marks, is_ambiguous, number_in
from mllab.tables.spellings import as_known
from mllab.tables.times import is_time, time_by_time

Faults = dict[int, str]
"""Each bad cell's row is given with what is wrong with it. A gap is no fault."""
_TIME_UNITS = ("years", "hours")


def level_codes(column: Column, levels: Sequence[str]) -> tuple[Floats, Faults]:
    """Give each cell its place in `levels`. A few rows cannot tell whether NA is a value, so the levels do."""
    spellings = as_known(set(column.cells), levels)
    places = {level: place for place, level in enumerate(levels)}
    codes = {str(cell): places[level] for cell, level in spellings.items() if level in places}
    values = looked_up(column, codes)
    unread = np.isnan(values)
    cells = zip(np.flatnonzero(unread).tolist(), compress(column.cells, unread.tolist()), strict=True)
    return values, {row: "is a value that the model does not know" for row, cell in cells if not _is_gap(cell)}


def numbers(column: Column, unit: str | None, decimal: str | None) -> tuple[Floats, Faults]:
    """Read the cells as numbers. `unit` is that of training, if it is known, and `decimal` the table's mark."""
    faults: Faults = {}
    unit = unit or column.unit
    if column.values is not None and not column.fault and column.unit in (None, unit):
        values = column.values.copy()
    else:
        values, faults = _read_again(column, unit, decimal)
    faults |= dict.fromkeys(np.flatnonzero(np.abs(values) > LARGEST_VALUE).tolist(), "is infinite or too large")
    values[list(faults)] = np.nan
    return values, faults


def _read_again(column: Column, unit: str | None, decimal: str | None) -> tuple[Floats, Faults]:
    cells = list(column.cells)
    values = np.full(len(cells), np.nan)
    bare = cells if column.values is not None and column.unit is None else [split_unit(cell)[0] for cell in cells]
    marks = decimal_marks([BETWEEN.join(bare)]) or ({decimal} if decimal else set())
    doubtful = _doubtful_marks(column, bare, marks)
    if column.values is not None and column.unit is None and marks == {decimal}:
        # These plain numbers were read with the right mark, so only the others need another look.
        values = column.values.copy()
    rows = np.flatnonzero(np.isnan(values)).tolist()
    may_be_times = column.is_time if unit is None else unit in _TIME_UNITS
    times = time_by_time([*filter(is_time, {cells[row] for row in rows})], unit) if may_be_times else {}

    @cache
    def read(cell: str) -> float | str:
        return times[cell] if cell in times else _amount(cell, unit, marks, doubtful, bool(times))

    faults = {}
    for row in rows:
        found = read(cells[row])
        if isinstance(found, str):
            faults[row] = found
        else:
            values[row] = found
    return values, faults


def _doubtful_marks(column: Column, bare: list[str], marks: set[str]) -> str:
    """Return the marks that may set off thousands. As in training, 1.234 is a fraction unless something casts doubt."""
    if len(marks) == 1:
        return ""
    was_doubted = column.fault and is_ambiguous(bare[column.fault[0]])
    return ".," if marks or was_doubted or any(cell.isdecimal() and cell != "0" for cell in bare) else ","


def _amount(cell: str, unit: str | None, marks: set[str], doubtful: str, among_times: bool) -> float | str:
    """Return the cell's number, or say what is wrong with it."""
    if _is_gap(cell):
        return math.nan
    text, own_unit = split_unit(cell)
    if own_unit and not unit:
        return "is not a plain number"
    if own_unit and unit and is_in_another_unit(text, own_unit, unit):
        return f"is not in {unit}"
    if is_ambiguous(text) and any(mark in text for mark in doubtful):
        return "is ambiguous: the mark may be decimal or set off thousands. Set the decimal mark"
    own_marks = decimal_marks([text]) or marks
    number = number_in(text, "," if own_marks == {","} else ".")
    if math.isnan(number) or among_times:
        return "is not a date or a time like the others" if among_times else "is not a number"
    return number


def _is_gap(cell: str) -> bool:
    return cell.lower() in GAP_MARKS
