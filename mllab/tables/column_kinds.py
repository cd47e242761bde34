"""What a column of a table holds: classes, measurements, or bookkeeping that says nothing about the objects."""

import re
from itertools import islice

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.labels import MOST_CLASSES, are_classes, are_years, folded
from mllab.tables.column import Column
from mllab.tables.table import Table

ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|idx|no\.?|nr\.?|#|№|row[\W_]?(names?|number)?|unnamed: 0)|.*[a-z]I[dD]")
_CODE_NAME = re.compile(r"(?i)(.*[\W_])?(code|number|no\.?|serial|key)")
_CLASS_NAME = re.compile(r"(?i)(.*[\W_])?(class(es)?|labels?|species)([\W_](id|name))?")
_AXIS_NAME = re.compile(r"(?i)[xyt]\d*|time")
_SPLIT_NAME = re.compile(r"(?i)(is[\W_]?)?(train(ing)?|test)([\W_]?(set|flag))?|split|(k|cv)?[\W_]?fold")
_PARTS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "hidden", "unused"}
# An export numbers its own column, as in "loss (2)", where the user has one of that name.
_RESULT_NAME = re.compile(
    r"(prediction|margin|residual|loss|cluster|log density|score|score of .*|code \d+|.* reconstructed)( \(\d+\))?"
)


def distinct_values(column: Column) -> int:
    """Count the column's different values. Far past any limit, the count of a text stops short."""
    if column.values is not None:
        return int(np.unique(_numbers(column)).size)
    spellings = set(islice(column.cells, 10_000))
    if len(spellings) <= 10 * MOST_CLASSES:
        spellings.update(column.cells)
    return len(set(map(folded, spellings)) - {""})


def has_class_name(column: Column) -> bool:
    return bool(_CLASS_NAME.fullmatch(column.name))


def holds_classes(column: Column) -> bool:
    """A column holds classes if it has a few values that repeat, unlike names and measurements."""
    if column.values is None:
        always_few = 10 if has_class_name(column) or column.role == "target" else 3
        return 0 < distinct_values(column) <= min(max(always_few, int(np.sum(~column.gaps)) / 2), MOST_CLASSES)
    # The first rows of a long column of measurements already tell, and spare sorting it all.
    if column.is_time or np.unique(column.values[:1000]).size > MOST_CLASSES + 1:
        return False
    return are_classes(_numbers(column), named_so=has_class_name(column))


def tells_when(column: Column) -> bool:
    """Dates and years tell when an object was seen, and are seldom what is to be learned."""
    years = column.values is not None and are_years(_numbers(column))
    return years or column.is_time or column.name.lower() == "date"


def varies(column: Column) -> bool:
    if column.values is None:
        return len(set(islice(column.cells, 1000)) - {""}) > 1 or distinct_values(column) > 1
    numbers = _numbers(column)
    return bool(np.any(numbers != numbers[:1]))


def is_mostly_gaps(column: Column) -> bool:
    return bool(2 * column.gaps.sum() > column.gaps.size)


def is_mixed_code(column: Column) -> bool:
    """Tickets such as 5037 and K/300 have too many letters among the numbers for those to be slips."""
    if column.values is None or not column.fault or np.any(_numbers(column) % 1):
        return False
    strays = int(np.sum(np.isnan(column.values) & ~column.gaps))
    return strays > max(2, column.gaps.size / 20)


def is_id(table: Table, column: Column) -> bool:
    """An id has whole numbers under a name such as `id`, or is a data frame's index, or is a long code."""
    is_unnamed_index = table.has_header and column.name == "column 1"
    if column.role == "target" or not (is_unnamed_index or ID_NAME.fullmatch(column.name)):
        return False
    numbers = _numbers(column)
    if is_unnamed_index and (column.values is None or np.unique(numbers).size < numbers.size):
        return False
    return not np.any(numbers % 1)


def is_long_code(table: Table, column: Column) -> bool:
    """Numbers of six digits or more that hardly repeat are codes, unless a heading says that they measure something."""
    may_be_code = _CODE_NAME.fullmatch(column.name) if table.has_header else column is table.columns[0]
    if not may_be_code or (numbers := _numbers(column)).size < 5 or numbers.max() < 100_000 or np.any(numbers % 1):
        return False
    return bool(np.median(numbers) >= 100_000 and np.unique(numbers).size >= 0.8 * numbers.size)


def counts_the_rows(table: Table, column: Column) -> bool:
    """The column runs 1, 2, 3…, and is not named as an axis."""
    numbers = _numbers(column)
    is_first = column is table.columns[0]
    # R calls its row numbers X when it reads them back.
    from_r = is_first and column.name == "X" and len(table.numeric_names) > 2 and "Y" not in table.names
    if column.role == "target" or (_AXIS_NAME.fullmatch(column.name) and not from_r):
        return False
    # The short run 1, 2, 3 may well be data.
    if numbers.size < 5 or numbers.min() not in (0, 1, 101, 1001) or numbers.max() > numbers.min() + 2 * numbers.size:
        return False
    if not is_first or numbers.size < 20:
        return bool(np.all(np.diff(numbers) == 1))
    # Rows may have been sorted, and some deleted, since they were numbered.
    steps = np.diff(np.sort(numbers))
    return bool(steps.min() == 1 and np.mean(steps == 1) >= 0.8)


def is_split_flag(column: Column) -> bool:
    """A split flag tells which rows train and which test, in words or under a name such as `is_train`."""
    if column.role == "target":
        return False
    if _SPLIT_NAME.fullmatch(column.name) and column.name.lower() != "test":
        return distinct_values(column) <= 10
    return column.values is None and not column.gaps.all() and all(cell.lower() in _PARTS for cell in column.cells)


def exported_results(table: Table) -> list[Column]:
    """Find the predictions, scores and losses that the lab's own export wrote after the user's columns."""
    named = [column for column in table.columns if _RESULT_NAME.fullmatch(column.name)]
    if not any(column.name.startswith("loss") for column in named):
        return []
    # They follow each row's part in the split or, if that column was deleted, start with the prediction.
    parts = [column for column in table.columns if column.name.startswith("part") and is_split_flag(column)]
    starts = parts or [column for column in named if column.name.startswith("prediction")]
    if not starts:
        return []
    return [column for column in table.columns[table.columns.index(starts[0]) :] if column in named]


def _numbers(column: Column) -> Floats:
    if column.values is None:
        return np.empty(0)
    finite = np.isfinite(column.values)
    return column.values if finite.all() else column.values[finite]
