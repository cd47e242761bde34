"""NumPy's .npy and .npz files. Pickles are never loaded."""

import io
import math
import re
from collections.abc import Callable
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from mllab.base.arrays import Array
from mllab.base.errors import InputError
from mllab.tables.cells import Cells
from mllab.tables.column import Column, ColumnHeading, number_column, parse_column
from mllab.tables.formats.archive import ZIP, damage_reported, member_names, open_archive
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Table, uniquely_named
from mllab.tables.table_limits import check_shape, check_unpacked
from mllab.tables.times import with_times

_KIND = "a NumPy file"
_FEATURES = re.compile(r"(?i)x|data|features|x_?train|train_?x")
_TARGET = re.compile(r"(?i)y|targets?|labels?")
_ROWS_IN_A_BLOCK = 10_000


class _Stored(NamedTuple):
    """This is an array as its header describes it."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    open: Callable[[], IO[bytes]]

    @property
    def is_column(self) -> bool:
        return self.shape[1:] in ((), (1,)) and bool(self.shape) and not self.dtype.names


def recognises(content: bytes, suffix: str) -> bool:
    zipped = any(name.endswith(".npy") for name in member_names(content))
    return content.startswith(npy.MAGIC_PREFIX) or zipped or (suffix == ".npz" and content.startswith(ZIP))


def read(context: ReadingContext, content: bytes) -> Table:
    with damage_reported(context.name, _KIND):
        if content.startswith(ZIP):
            archive = open_archive(context.name, content)
            members = [member for member in archive.namelist() if member.endswith(".npy")]
            stored = {member[:-4]: _described(partial(archive.open, member)) for member in members}
        else:
            stored = {"": _described(partial(io.BytesIO, content))}
    sheets = tuple(key for key, array in stored.items() if array.shape)
    if not sheets:
        raise InputError(f"{context.name} has no array with rows. Save one of shape (objects, features).")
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
    reading = Reading(format="numpy", sheet=main or None)
    lines = np.arange(1, len(parts[0][1]) + 1)
    return Table(tuple(columns), lines, bool(parts[0][0]), notes, reading, sheets if main else ())


def _described(opener: Callable[[], IO[bytes]]) -> _Stored:
    with opener() as file:
        header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = header(file, max_header_size=100_000)
    return _Stored(shape, dtype, opener)


def _main(context: ReadingContext, stored: dict[str, _Stored], sheets: tuple[str, ...]) -> str:
    """Choose the array that holds the features."""
    if context.reading.sheet is None or "" in stored:
        return max(sheets, key=lambda key: (bool(_FEATURES.fullmatch(key)), not stored[key].is_column))
    if context.reading.sheet not in sheets:
        raise InputError(f"{context.name} has no array '{context.reading.sheet}'. Its arrays are: {', '.join(sheets)}.")
    return context.reading.sheet


def _companions(name: str, stored: dict[str, _Stored], main: str) -> tuple[list[str], str | None]:
    """Name the arrays that make up the table, and the one of them that is the target."""
    rows = stored[main].shape[0]
    alike = [key for key, array in stored.items() if key != main and array.is_column and array.shape[0] == rows]
    # X_train goes with y_train.
    paired = [key for key in stored if key != main and key.lower() == main.lower().replace("x", "y")]
    target = next(iter(paired or [key for key in stored if key != main and _TARGET.fullmatch(key)]), None)
    if target is None or (stored[main].is_column and len(alike) > 1):
        return [main, *alike], None
    if target not in alike:
        raise InputError(
            f"In {name}, '{target}' has shape {stored[target].shape}, "
            f"but it needs one value for each of the {rows:,} rows of '{main}'."
        )
    return [main, target], target


def _split(name: str, key: str, stored: _Stored) -> list[tuple[str, Array]]:
    """Split an array into its columns, each with a name that may be empty."""
    shape, dtype, _ = stored
    if dtype.hasobject:
        raise InputError(f"{name} holds Python objects, which are unsafe to load. Save arrays of numbers or strings.")
    fields = [dtype[field] for field in dtype.names] if dtype.names else [dtype]
    width = math.prod(shape[1:]) * sum(math.prod(field.shape) for field in fields)
    check_shape(name, shape[0], width)
    check_unpacked(name, size=math.prod(shape) * dtype.itemsize, cells=shape[0] * width)
    if len(shape) > (1 if dtype.names else 2) or not shape[0] * width:
        raise InputError(f"{name} has an array of shape {shape}. Save one of shape (objects, features).")
    with damage_reported(name, _KIND), stored.open() as file:
        array = npy.read_array(file, allow_pickle=False, max_header_size=100_000)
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
    if values.dtype.kind not in "USM":
        raise InputError(f"{name} holds values of type {values.dtype}. Save real numbers or strings.")
    cells = Cells()
    with damage_reported(name, _KIND):
        for start in range(0, len(values), _ROWS_IN_A_BLOCK):
            block = values[start : start + _ROWS_IN_A_BLOCK]
            cells.extend((np.strings.decode(block) if block.dtype.kind == "S" else block.astype(str)).tolist())
    return with_times(parse_column(heading, cells, set()))
