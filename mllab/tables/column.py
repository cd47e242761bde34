"""One column of a table: which of its cells are numbers, gaps or text."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.tables.cells import BETWEEN, Cells, NumberCells

DASHES = {"-", "--", "–", "—", "−"}
GAP_MARKS = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan", "?", ".", "null", "none", *DASHES}
# So many cells tell whether a column holds times or amounts.
SAMPLE_CELLS = 25

_THOUSANDS = {".": "[, '’\xa0\u202f]", ",": "[. '’\xa0\u202f]"}  # by decimal mark
_GROUPS = {mark: rf"[1-9]\d{{0,2}}(?:{between}\d{{3}})+" for mark, between in _THOUSANDS.items()}
_GROUPED = {mark: re.compile(rf"[-+−]?{groups}(?:[{mark}]\d*)?") for mark, groups in _GROUPS.items()}
_AMBIGUOUS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = {
    mark: re.compile(rf"(?m)^(?!{_AMBIGUOUS.pattern}$)[-+−]?(?:\d*|{groups})[{mark}]\d+(?:[eE][-+]?\d+)?$")
    for mark, groups in _GROUPS.items()
}
_AMOUNT = re.compile(r"-?[$€£] ?-?[\d.,\s]+|-?[\d.,\s]+[%$€£]")
_DOUBTFUL = {mark: re.compile(rf"(?m)^[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$") for mark in ".,"}
_BELOW_A_THOUSAND = re.compile(r"(?m)^[-+−]?[1-9]\d{0,2}$")
_MAY_HOLD_NUMBERS = re.compile(r"\0[-+−]?(?:[\d.,'’\s]++(?:[eE][-+−]?\d+)?|(?i:inf|infinity))\0")
_MARK_NAMES = {".": "point", ",": "comma"}

Role = Literal["target", "ignored"] | None
Fault = tuple[int, str]


class ColumnHeading(NamedTuple):
    """A heading is what a file declares of a column. `levels` is None unless that is nominal, and may be empty."""

    name: str
    role: Role = None
    levels: tuple[str, ...] | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is None for a text column, and NaN at gaps and stray text in a numeric one.

    `fault` is the first cell that bars use as numbers: its row, and what is wrong with it.
    `note` tells how the cells became numbers, where they are not plain ones, and `unit` what they count.
    `is_time` marks dates, times of day and durations.
    """

    name: str
    cells: Sequence[str]
    gaps: Bools
    values: Floats | None
    fault: Fault | None
    role: Role = None
    note: str | None = None
    is_time: bool = False
    unit: str | None = None


def is_number(cell: str) -> bool:
    return any(not math.isnan(number_in(cell, mark)) for mark in ".,")


def numbers_among(cells: Sequence[str]) -> list[float]:
    """Return the cells that are numbers, as read with the decimal mark that they prove."""
    mark = "," if decimal_marks(cells) == {","} else "."
    return [number for cell in cells if math.isfinite(number := number_in(cell, mark))]


def is_word(cell: str) -> bool:
    return cell.lower() not in GAP_MARKS and not is_number(cell) and not _AMOUNT.fullmatch(cell)


def is_ambiguous(cell: str) -> bool:
    """Tell whether the mark in the cell could either be decimal or set off thousands."""
    return bool(_AMBIGUOUS.fullmatch(cell))


def decimal_marks(blocks: Sequence[str]) -> set[str]:
    """Find the marks that some cell proves to be decimal: 1,5 does, while 1,234 may be in thousands."""
    return {mark for mark in ".," if _first_match(blocks, _FRACTION[mark], mark)}


def first_ambiguous(cells: Cells, marks: Iterable[str]) -> Fault | None:
    """Find the row and the text of the first cell in which one of the `marks` may be decimal or set off thousands."""
    return min(filter(None, (_first_match(cells.blocks, _DOUBTFUL[mark], mark) for mark in marks)), default=None)


def number_column(heading: ColumnHeading, values: Floats) -> Column:
    gaps = np.isnan(values)
    numbers = None if gaps.all() else values
    return Column(heading.name, NumberCells(values), gaps, numbers, _infinite(values), heading.role)


def parse_column(
    heading: ColumnHeading, cells: Cells, marks: set[str], on_block: Callable[[], None] = lambda: None
) -> Column:
    """Read the cells, given the decimal `marks` that are known to be in use."""
    parts = []
    for block in cells.blocks:
        parts.append(_numbers(block, "," if marks == {","} else "."))
        on_block()
    values = np.concatenate(parts)
    unread = np.isnan(values)
    counts = Counter(compress(cells, unread.tolist()) if unread.any() else ())
    declared = set(heading.levels or ())
    strays = {cell: count for cell, count in counts.items() if cell.lower() not in GAP_MARKS or cell in declared}
    if (heading.levels is not None and strays) or _is_text(strays, values[~unread]):
        gaps = _among(cells, _gap_marks_among_labels(set(counts if unread.all() else cells)) - declared)
        fault = (cells.index(next(iter(strays))), "is not a number") if strays else None
        return Column(heading.name, cells, gaps, None, fault, heading.role)
    astray = _among(cells, strays)
    remedy = "name a later first data row" if astray[0] else "leave the cell empty"
    stray = (int(astray.argmax()), f"is not a number. Correct it or {remedy}") if strays else None
    fault = min(filter(None, (stray, _infinite(values), _ambiguous(cells, marks))), default=None)
    return Column(heading.name, cells, unread & ~astray, values, fault, heading.role)


def against_mark(cells: Cells, mark: str) -> Fault | None:
    """Find the first number whose decimal mark is not the one that was asked for."""
    other = "," if mark == "." else "."
    found = _first_match(cells.blocks, _FRACTION[other], other)
    why = f"has a decimal {_MARK_NAMES[other]}, but the decimal mark is set to a {_MARK_NAMES[mark]}"
    return (found[0], why) if found else None


def _ambiguous(cells: Cells, marks: set[str]) -> Fault | None:
    if len(marks) == 1:
        return None
    # With no sign of decimal commas in the file, 1.234 is taken as it stands, unless it is beside such as 950.
    found = first_ambiguous(cells, ".," if marks else ",")
    if not found and (point := first_ambiguous(cells, ".")) and _first_match(cells.blocks, _BELOW_A_THOUSAND):
        found = point
    why = "is ambiguous: the mark may be decimal or set off thousands. Set the decimal mark to a point or a comma"
    return (found[0], why) if found else None


def _infinite(values: Floats) -> Fault | None:
    rows = np.flatnonzero(np.isinf(values))
    return (int(rows[0]), "is infinite or too large") if rows.size else None


def _first_match(blocks: Sequence[str], pattern: re.Pattern[str], sign: str = "") -> Fault | None:
    """Find the row and the text of the first cell that matches. Only one with the `sign` in it can."""
    for at, block in enumerate(blocks):
        if sign in block and (match := pattern.search(block.replace(BETWEEN, "\n"))):
            above = sum(each.count(BETWEEN) + 1 for each in blocks[:at])
            return above + block.count(BETWEEN, 0, match.start()), match[0]
    return None


def _among(cells: Cells, wanted: Collection[str]) -> Bools:
    if not wanted:
        return np.zeros(len(cells), bool)
    return np.fromiter(map(wanted.__contains__, cells), bool, len(cells))


def _numbers(block: str, mark: str) -> Floats:
    """Read a block's cells as numbers. A cell that is no number gives NaN."""
    if not _MAY_HOLD_NUMBERS.search(BETWEEN + block + BETWEEN):
        return np.full(block.count(BETWEEN) + 1, np.nan)
    # Python reads plain numbers several times faster. Its own 1_000 is not one.
    plain = "_" not in block and (mark == "." or "." not in block)
    cells = (block.replace(",", ".") if plain and mark == "," else block).split(BETWEEN)
    written = block.split(BETWEEN) if plain and mark == "," else cells
    if not plain or len(set(cells[:100])) < 30:
        known = {cell: number_in(cell, mark) for cell in set(written)}
        return np.fromiter(map(known.__getitem__, written), np.float64, len(cells))
    numbers: list[float] = []
    unread = map(float, cells)
    while len(numbers) < len(cells):
        try:
            numbers.extend(unread)
        except ValueError:
            numbers.append(number_in(written[len(numbers)], mark))
    return np.array(numbers)


def number_in(cell: str, mark: str) -> float:
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(_THOUSANDS[mark], "", cell)
    try:
        return math.nan if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _is_text(strays: dict[str, int], numbers: Floats) -> bool:
    """Tell whether the cells that are not numbers are the column's content, rather than slips."""
    words = {cell: count for cell, count in strays.items() if not _AMOUNT.fullmatch(cell)}
    if not words:
        return not strays and numbers.size == 0
    share = sum(words.values()) / (sum(strays.values()) + numbers.size)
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
    if len(others) > 1 and all(len(label) <= 2 and label.istitle() for label in others):
        marks.discard("Na")  # K, Ca and Na
    return {mark for mark in marks if mark.lower() not in real}
