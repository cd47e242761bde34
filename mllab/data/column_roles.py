"""Guessing which columns are the target and the features."""

import math
import re

import numpy as np

from mllab.arrays import Floats
from mllab.data.column import Column
from mllab.data.labels import folded
from mllab.data.table import Table

_LABEL_NAME = re.compile(r"(?i)(.*[\W_])?(class(es)?|labels?|target|species)([\W_](id|name))?")
_LIKELY_LABEL_NAME = re.compile(r"(?i)y|category|cluster|diagnosis|group|kind|outcome|quality|type|variety")
_ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|idx|no\.?|nr\.?|#|№|row[\W_]?(names?|number)?|unnamed: 0)|.*[a-z]I[dD]")
_AXIS_NAME = re.compile(r"(?i)[xyt]\d*|time")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}")
MOST_GUESSED_CLASSES = 100


def guess_labels(table: Table, free: list[Column]) -> Column | None:
    """The one of the `free` columns that looks most like class labels."""
    ranks = {column: rank for column in free if (rank := _rank_as_labels(table, column))}
    return max(ranks, key=ranks.__getitem__, default=None)


def guess_measurements(table: Table, free: list[Column]) -> list[Column]:
    """The numeric columns, less those that only number the rows, unless there are no others."""
    numeric = [column for column in free if column.values is not None]
    return [column for column in numeric if not _is_id(table, column)] or numeric


def varies(column: Column) -> bool:
    numbers = _finite(column)
    return bool(np.any(numbers != numbers[:1]))


def holds_years(column: Column) -> bool:
    numbers = _finite(column)
    return column.values is not None and bool(np.all((numbers >= 1900) & (numbers <= 2100) & (numbers % 1 == 0)))


def _finite(column: Column) -> Floats:
    return np.empty(0) if column.values is None else column.values[np.isfinite(column.values)]


def _is_id(table: Table, column: Column) -> bool:
    numbers = _finite(column)
    if np.any(numbers % 1) or _AXIS_NAME.fullmatch(column.name):
        return False
    if _ID_NAME.fullmatch(column.name):
        return True
    if table.has_header and column.name == "column 1":  # a data frame's index has no heading
        return np.unique(numbers).size == numbers.size
    # The short run 1, 2, 3 may well be data.
    return numbers.size >= 5 and numbers[0] in (0, 1) and bool(np.all(np.diff(numbers) == 1))


def _rank_as_labels(table: Table, column: Column) -> tuple[int, ...] | None:
    """A key that is larger for the likelier column, or None if this one cannot be labels."""
    text, last, first = column.values is None, column is table.columns[-1], column is table.columns[0]
    filled = int(np.sum(~column.gaps))
    numbers = np.unique(_finite(column))
    whole = not np.any(numbers % 1)
    classes = len({folded(cell) for cell in set(column.cells)} - {""}) if text else numbers.size
    named = bool(_LABEL_NAME.fullmatch(column.name))
    # Beside an x, y is a coordinate.
    coordinate = column.name.lower() == "y" and "x" in map(str.lower, table.names)
    likely = bool(_LIKELY_LABEL_NAME.fullmatch(column.name)) and not coordinate
    if text:
        few = classes <= max(3, min(filled / 2, MOST_GUESSED_CLASSES)) and not _DATE.match(column.cells[0])
    else:
        few = classes <= min(max(2, (filled + 1) / 2), max(10, math.sqrt(filled)), MOST_GUESSED_CLASSES)
    if named or likely:
        fits = filled > 0 and (few or (named and (text or (whole and classes <= max(10, filled / 4)))))
    else:
        informative = classes > 1 or text or (last and not table.has_header)
        fits = few and whole and informative and not holds_years(column) and 2 * filled > column.gaps.size
        fits = fits and not _ID_NAME.fullmatch(column.name)
    return (named, classes > 1, likely, text, last, first, -classes) if fits else None
