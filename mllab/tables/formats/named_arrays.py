"""A table from arrays with names such as X and y, as NumPy and MATLAB store them."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array
from mllab.base.errors import InputError
from mllab.tables.cells import Cells
from mllab.tables.column import Column, ColumnHeading, number_column, parse_column
from mllab.tables.formats.archive import damage_reported
from mllab.tables.reading import Reading, sheets_offered
from mllab.tables.table_building import ReadingContext, Table, uniquely_named
from mllab.tables.table_limits import check_shape, check_unpacked
from mllab.tables.times import with_times

_FEATURES = re.compile(r"(?i)x|data|features|x_?train|train_?x")
_TARGET = re.compile(r"(?i)y|targets?|labels?")
_HELD_OUT = re.compile(r"(?i)x_?(test|val)\w*|(test|val)\w*x")
_ROWS_IN_A_BLOCK = 10_000


class Stored(NamedTuple):
    """This is an array as its header describes it. One that cannot be part of a table has an empty `shape`.

    `fields` counts the values in each element of an array of records, and is None for a plain array.
    """

    shape: tuple[int, ...]
    load: Callable[[], Array]
    fields: int | None = None

    @property
    def is_column(self) -> bool:
        return self.shape[1:] in ((), (1,)) and bool(self.shape) and self.fields is None


def table_of(context: ReadingContext, stored: Mapping[str, Stored]) -> Table:
    """Load only the arrays that make up the table. A file of a single array gives it the empty name."""
    sheets = tuple(key for key, array in stored.items() if array.shape)
    if not sheets:
        raise InputError(f"{context.name} has no array with rows. Save one of shape (objects, features).")
    with sheets_offered(tuple(filter(None, sheets))):
        main = _main(context, stored, sheets)
        keys, target = _companions(context.name, stored, main)
        parts = [part for key in keys for part in _split(context.name, key, stored[key])]
    check_shape(context.name, columns=len(parts))
    headings = uniquely_named(ColumnHeading(name, "target" if name == target else None) for name, _ in parts)
    columns = []
    for heading, (_, values) in zip(headings, parts, strict=True):
        columns.append(_column(context.name, heading, values))
        context.progress(len(columns) / len(parts))
    unread = ", ".join(f"'{key}'" for key in stored if key not in keys)
    notes = (f"Arrays that were not read: {unread}.",) if unread else ()
    reading = Reading(format=context.reading.format, sheet=main or None)
    lines = np.arange(1, len(parts[0][1]) + 1)
    return Table(tuple(columns), lines, bool(parts[0][0]), notes, reading, sheets if main else ())


def _main(context: ReadingContext, stored: Mapping[str, Stored], sheets: tuple[str, ...]) -> str:
    """Choose the array that holds the features."""

    def likelihood(key: str) -> tuple[bool, ...]:
        is_held_out = bool(_HELD_OUT.fullmatch(key))
        return bool(_FEATURES.fullmatch(key)), not stored[key].is_column, is_held_out and stored[key].is_column

    if context.reading.sheet is None or "" in stored:
        return max(sheets, key=likelihood)
    if context.reading.sheet not in sheets:
        raise InputError(f"{context.name} has no array '{context.reading.sheet}'. Its arrays are: {', '.join(sheets)}.")
    return context.reading.sheet


def _companions(name: str, stored: Mapping[str, Stored], main: str) -> tuple[list[str], str | None]:
    """Name the arrays that make up the table, and the one of them that is the target."""
    rows = stored[main].shape[0]
    others = [key for key in stored if key != main]
    alike = [key for key in others if stored[key].is_column and stored[key].shape[0] == rows]
    # X_train goes with y_train.
    paired = [key for key in others if key.lower() == main.lower().replace("x", "y")]
    if _HELD_OUT.fullmatch(main) and any(map(_FEATURES.fullmatch, others)):
        # A plain y answers the training rows, even if they are as many.
        others = paired
        alike = [key for key in alike if key in paired]
    elif paired:
        alike = [key for key in alike if not _HELD_OUT.fullmatch(key.lower().replace("y", "x"))] or alike
    target = next(iter(paired or [key for key in others if _TARGET.fullmatch(key)]), None)
    if target is None or (stored[main].is_column and len(alike) > 1):
        return [main, *alike], None
    if not stored[target].is_column or stored[target].shape[0] != rows:
        raise InputError(
            f"In {name}, '{target}' has shape {stored[target].shape}, "
            f"but it needs one value for each of the {rows:,} rows of '{main}'."
        )
    return [main, target], target


def _split(name: str, key: str, stored: Stored) -> list[tuple[str, Array]]:
    """Split an array into its columns, each with a name that may be empty."""
    shape = stored.shape
    width = math.prod(shape[1:]) * (1 if stored.fields is None else stored.fields)
    check_shape(name, shape[0], width)
    check_unpacked(name, cells=shape[0] * width)
    if len(shape) > (2 if stored.fields is None else 1) or not shape[0] * width:
        raise InputError(f"{name} has an array of shape {shape}. Save one of shape (objects, features).")
    array = stored.load()
    named = [(field, array[field]) for field in array.dtype.names or ()] or [(key if stored.is_column else "", array)]
    parts = []
    for stem, values in named:
        columns = values.reshape(len(array), -1).T
        parts += [(f"{stem} {at}" if stem and len(columns) > 1 else stem, each) for at, each in enumerate(columns, 1)]
    return parts


def _column(name: str, heading: ColumnHeading, values: Array) -> Column:
    if values.dtype.kind in "biuf":
        with np.errstate(over="ignore", invalid="ignore"):
            return number_column(heading, values.astype(np.float64))
    if values.dtype.kind not in "USMO":
        raise InputError(f"{name} holds values of type {values.dtype}. Save real numbers or strings.")
    cells = Cells()
    with damage_reported(name, "a file of arrays"):
        for start in range(0, len(values), _ROWS_IN_A_BLOCK):
            block = values[start : start + _ROWS_IN_A_BLOCK]
            if block.dtype.kind in "SM":
                block = np.strings.decode(block) if block.dtype.kind == "S" else block.astype(str)
            cells.extend(block.tolist())
    # Objects are the texts of a cell array, whose numbers were written with a point.
    return with_times(parse_column(heading, cells, {"."} if values.dtype.hasobject else set()))
