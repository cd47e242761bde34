"""Guessing which columns are the target and the features."""

import math
import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from mllab.arrays import Floats
from mllab.data.column import Column
from mllab.data.labels import folded
from mllab.data.table import Table

_LABEL_NAME = re.compile(r"(?i)(.*[\W_])?(class(es)?|labels?|target|species)([\W_](id|name))?")
_LIKELY_LABEL_NAME = re.compile(r"(?i)y|category|cluster|diagnosis|group|kind|outcome|quality|type|variety")
ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|idx|no\.?|nr\.?|#|№|row[\W_]?(names?|number)?|unnamed: 0)|.*[a-z]I[dD]")
_RESPONSE_NAME = re.compile(r"(?i)y|target|response")
_AXIS_NAME = re.compile(r"(?i)[xyt]\d*|time")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}")
_PARTS = {"train", "test", "hidden", "unused"}
MOST_GUESSED_CLASSES = 100


def guess_labels(table: Table, features: list[Column]) -> Column | None:
    """Besides the given `features`, the column that looks most like class labels."""
    free = _free(table, features)
    if declared := [column for column in free if column.role == "target"]:
        return next((column for column in declared if _may_be_labels(column)), None)
    if not features and len(table.numeric_names) == 1:
        free = [column for column in free if column.values is None]  # the only numbers are the feature
    # Exported points tell each row's part in the split.
    free = [column for column in free if column.name != "part" or not set(column.cells) <= _PARTS]
    ranks = {column: rank for column in free if (rank := _rank_as_labels(table, column))}
    return max(ranks, key=ranks.__getitem__, default=None)


def guess_response(table: Table, features: list[Column]) -> Column | None:
    """Besides the given `features`, the column that a regression most likely predicts."""
    numeric = _measurements(table, _free(table, features))
    if not features and len(table.numeric_names) == 1:
        return None  # the only numbers are the feature

    def rank(column: Column) -> tuple[bool, ...]:
        return (
            column.role == "target",
            bool(_RESPONSE_NAME.fullmatch(column.name)) and _leads(table, column),
            not _holds_years(column),
        )

    return max(reversed(numeric), key=rank, default=None)


def guess_features(table: Table, target: Column | None, most: int | None) -> list[Column]:
    """The other numeric columns, less ids and a serial date. Past the `most`, constant ones go first."""
    usable = _measurements(table, [column for column in _free(table, [target]) if column.role is None])
    usable = [column for column in usable if column.name.lower() != "date"] or usable
    best = set(sorted(usable, key=lambda column: not _varies(column))[:most])
    return [column for column in usable if column in best]


def count_labels(column: Column) -> int:
    """How many different values a column of text has. Far past any limit, the count stops short."""
    spellings = set(islice(column.cells, 10_000))
    if len(spellings) <= 10 * MOST_GUESSED_CLASSES:
        spellings.update(column.cells)
    return len(set(map(folded, spellings)) - {""})


def _free(table: Table, taken: Sequence[Column | None]) -> list[Column]:
    return [column for column in table.columns if column not in taken and column.role != "ignored"]


def _measurements(table: Table, columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.values is not None and not is_id(table, column)]


def _leads(table: Table, column: Column) -> bool:
    """In x, y, z the y is a coordinate; in y, x it is the response."""
    return "x" not in map(str.lower, table.names[: table.columns.index(column)]) or column.name.lower() != "y"


def _may_be_labels(column: Column) -> bool:
    numbers = np.unique(_finite(column))
    return not np.any(numbers % 1) and numbers.size <= min(MOST_GUESSED_CLASSES, max(10, column.gaps.size / 2))


def _varies(column: Column) -> bool:
    numbers = _finite(column)
    return bool(np.any(numbers != numbers[:1]))


def _holds_years(column: Column) -> bool:
    return column.values is not None and are_years(_finite(column))


def are_years(numbers: Floats) -> bool:
    return bool(np.all((numbers >= 1900) & (numbers <= 2100) & (numbers % 1 == 0)))


def _finite(column: Column) -> Floats:
    return np.empty(0) if column.values is None else column.values[np.isfinite(column.values)]


def is_id(table: Table, column: Column) -> bool:
    """Whether the column only numbers or names the rows."""
    numbers = _finite(column)
    if column.role == "target" or np.any(numbers != np.rint(numbers)):
        return False
    # R calls its row numbers X when it reads them back.
    from_r = column is table.columns[0] and column.name == "X" and len(table.numeric_names) > 2
    if _AXIS_NAME.fullmatch(column.name) and not (from_r and "Y" not in table.names):
        return False
    if ID_NAME.fullmatch(column.name):
        return True
    if table.has_header and column.name == "column 1":  # a data frame's index has no heading
        return column.values is not None and np.unique(numbers).size == numbers.size
    # The short run 1, 2, 3 may well be data.
    if numbers.size < 5 or numbers.min() not in (0, 1, 101, 1001) or numbers.max() > numbers.min() + 2 * numbers.size:
        return False
    if column is not table.columns[0] or numbers.size < 20:
        return bool(np.all(np.diff(numbers) == 1))
    # Rows may have been sorted, and some deleted, since they were numbered.
    steps = np.diff(np.sort(numbers))
    return bool(steps.min() == 1 and np.mean(steps == 1) >= 0.8)


def _rank_as_labels(table: Table, column: Column) -> tuple[int, ...] | None:
    """A key that is larger for the likelier column, or None if this one cannot be labels."""
    text, last, first = column.values is None, column is table.columns[-1], column is table.columns[0]
    filled = int(np.sum(~column.gaps))
    numbers = np.unique(_finite(column))
    whole = not np.any(numbers % 1)
    classes = count_labels(column) if text else numbers.size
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
        fits = few and whole and informative and not _holds_years(column) and 2 * filled > column.gaps.size
        fits = fits and not ID_NAME.fullmatch(column.name)
    return (named, classes > 1, likely, text, last, first, -classes) if fits else None
