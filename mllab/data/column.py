"""One column of a table: which of its cells are numbers, gaps or text."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mllab.arrays import Bools, Floats

DASHES = {"-", "--", "–", "—", "−"}
GAP_MARKS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "?", ".", "null", "none", *DASHES}

_THOUSANDS = {".": "[, '’\xa0\u202f]", ",": "[. '’\xa0\u202f]"}  # by decimal mark
_GROUPS = {mark: rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+" for mark, between in _THOUSANDS.items()}
_GROUPED = {mark: re.compile(rf"[-+−]?{groups}(?:[{mark}]\d*)?") for mark, groups in _GROUPS.items()}
_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = {
    mark: re.compile(rf"(?m)^(?!{_AMBIGUOUS.pattern}$)[-+−]?(?:\d*|{groups})[{mark}]\d+(?:[eE][-+]?\d+)?$")
    for mark, groups in _GROUPS.items()
}
_AMOUNT = re.compile(r"-?[$€£] ?-?[\d.,\s]+|-?[\d.,\s]+[%$€£]")

# What a format may declare of a column.
Role = Literal["target", "ignored"] | None


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is None for a text column, and NaN at gaps and stray text in a numeric one.

    `fault` is the first cell that bars use as numbers: its row, and what is wrong with it.
    """

    name: str
    cells: Sequence[str]
    gaps: Bools
    values: Floats | None
    fault: tuple[int, str] | None
    role: Role = None


def is_number(cell: str) -> bool:
    return any(not math.isnan(_number(cell, mark)) for mark in ".,")


def is_word(cell: str) -> bool:
    return cell.lower() not in GAP_MARKS and not is_number(cell) and not _AMOUNT.fullmatch(cell)


def decimal_marks(cells: Sequence[str]) -> set[str]:
    """The marks that some cell proves to be decimal: 1,5 does, while 1,234 may be in thousands."""
    text = "\n".join(cells)
    return {mark for mark in ".," if mark in text and _FRACTION[mark].search(text)}


def parse_column(name: str, cells: Sequence[str], marks: set[str]) -> Column:
    """Read the cells, given the decimal `marks` that are known to be in use."""
    values = _numbers(cells, "," if marks == {","} else ".")
    unread = np.flatnonzero(np.isnan(values)).tolist()
    strays = [row for row in unread if cells[row].lower() not in GAP_MARKS]
    if _is_text([cells[row] for row in strays], values[~np.isnan(values)]):
        gap_marks = _gap_marks_among_labels(set(cells))
        gaps = np.fromiter((cell in gap_marks for cell in cells), bool, len(cells))
        return Column(name, cells, gaps, None, (strays[0], "is not a number") if strays else None)
    faults = [(row, "is not a number. Correct it or leave the cell empty") for row in strays[:1]]
    faults += [(int(row), "is infinite or too large") for row in np.flatnonzero(np.isinf(values))[:1]]
    if len(marks) != 1:
        # With no sign of decimal commas in the file, 1.234 is taken as it stands.
        doubtful = (row for row, cell in enumerate(cells) if (marks or "," in cell) and _AMBIGUOUS.fullmatch(cell))
        if (row := next(doubtful, None)) is not None:
            why = "is ambiguous: the mark may be decimal or set off thousands. Use decimal points only"
            faults.append((row, why))
    gaps = np.isnan(values)
    gaps[strays] = False
    return Column(name, cells, gaps, values, min(faults, default=None))


def _numbers(cells: Sequence[str], mark: str) -> Floats:
    # Plain numbers are read several times faster. Python's own 1_000 is not one.
    text = "".join(cells)
    if "_" not in text and (mark == "." or "." not in text):
        with suppress(ValueError):
            plain = cells if mark == "." else (cell.replace(",", ".") for cell in cells)
            return np.fromiter(map(float, plain), np.float64, len(cells))
    known = {cell: _number(cell, mark) for cell in set(cells)}
    return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


def _number(cell: str, mark: str) -> float:
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(_THOUSANDS[mark], "", cell)
    try:
        return math.nan if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _is_text(strays: list[str], numbers: Floats) -> bool:
    """Whether the cells that are not numbers are the column's content, rather than slips."""
    words = {cell: count for cell, count in Counter(strays).items() if not _AMOUNT.fullmatch(cell)}
    if not words:
        return not strays and numbers.size == 0
    share = sum(words.values()) / (len(strays) + numbers.size)
    # Classes such as 1, 2 and 3+.
    mixed_labels = share > 0.1 and min(words.values()) > 1 and np.unique(numbers).size <= 10
    return share > 0.5 or (mixed_labels and bool(np.all(numbers == np.round(numbers))))


def _gap_marks_among_labels(labels: set[str]) -> set[str]:
    marks = {label for label in labels if label.lower() in GAP_MARKS}
    others = labels - marks
    real = {"none"} if others else set()
    if len(others) == 1 or any(label.endswith("+") for label in others):
        real |= {*DASHES, "null"}  # + and -, alternative and null
    if len(others) > 1 and all(len(label) == 2 and label.isalpha() for label in others):
        real.add("na")  # EU, AS and NA
    return {mark for mark in marks if mark.lower() not in real}
