"""Numbers that are written with a unit, such as 9.2 mm, 10% and $120,000."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from mllab.tables.cells import Cells
from mllab.tables.column import GAP_MARKS, SAMPLE_CELLS, Column, Fault, is_number

_MOST_LABELS = 10
_CURRENCY = "[$€£¥₹₽₩]"
_NUMBER = r"[-+−]?(?:\d+(?:[.,'’ \xa0\u202f]\d+)*|\.\d+)(?:[eE][-+]?\d+)?"
# Only these may touch the number, since 1st, 2B and 4WD are names. After a space, any word is a unit.
_CLOSE_UNIT = rf"{_CURRENCY}|[%‰]|°[CF]?|[kcmµμn]?[mg][²³]?|m?[lL]|m?s|min|h|ft|in|lbs?|oz|[kMG]?Hz|[kKMGT]B|kWh?|km/h"
_AFTER = re.compile(rf"({_NUMBER})(?:\s?({_CLOSE_UNIT})|\s((?:[^\W\d_]|°)[\w/°·^.]{{0,11}}))")
_BEFORE = re.compile(rf"([-+−]?)((?:[A-Z]{{1,2}})?{_CURRENCY})\s?({_NUMBER})")


class Amounts(NamedTuple):
    """These are a column's `numbers` without their commonest `unit`. The `fault` is the first cell in another unit."""

    numbers: Cells
    unit: str
    fault: Fault | None

    def unproved_marks(self) -> set[str]:
        """Guess the decimal marks where the file proves none: $1,234 is in thousands, but €1.234 may be too."""
        if self.unit in ("$", "£", "¥", "₹", "₩"):
            return {"."}
        return {".", ","} if re.search(_CURRENCY, self.unit) else set()

    def restored(self, column: Column, written: Cells) -> Column:
        """Give the column that was read from the `numbers` its unit, and its cells as they were written."""
        fault = min(filter(None, (self.fault, column.fault)), default=None)
        note = None if fault else f"Read '{column.name}' as numbers, in {self.unit.removesuffix('.')}."
        return replace(column, cells=written, fault=fault, note=note, unit=self.unit)


def is_amount(cell: str) -> bool:
    return bool(split_unit(cell)[1])


def find_amounts(cells: Cells) -> Amounts | None:
    """Part a column's numbers from their unit. Return None unless most cells have a unit."""
    sample = list(islice((cell for cell in cells if cell.lower() not in GAP_MARKS and cell != "0"), SAMPLE_CELLS))
    units = Counter(unit for _, unit in map(split_unit, sample) if unit)
    if 2 * units.total() <= len(sample):
        return None
    unit = units.most_common(1)[0][0]
    split = cache(split_unit)
    distinct = set(cells)
    others = {cell for cell in distinct if is_in_another_unit(*split(cell), unit)}
    few_and_whole = len(distinct) <= _MOST_LABELS and not any(re.search(r"\d[.,]\d", cell) for cell in distinct)
    if few_and_whole and (others or any(_is_text(*split(cell)) for cell in distinct)):
        return None  # labels, such as 1 month, 2 years and never
    row = next((row for row, cell in enumerate(cells) if cell in others), None) if others else None
    fault = None if row is None else (row, f"is not in {unit}, as others are. Give the whole column in one unit")
    return Amounts(cells.changed(lambda cell: split(cell)[0]), unit, fault)


def is_in_another_unit(number: str, own: str, unit: str) -> bool:
    if not own:
        return is_number(number) and number != "0"
    shorter, longer = sorted((own, unit), key=len)
    is_plural = len(shorter) > 1 and longer == shorter + "s"
    return own != unit and not is_plural


def _is_text(number: str, own: str) -> bool:
    return not own and not is_number(number) and number.lower() not in GAP_MARKS


def split_unit(cell: str) -> tuple[str, str]:
    """Split a cell into its number and its unit. Any other cell comes back whole, with an empty unit."""
    if match := _AFTER.fullmatch(cell):
        return match[1], match[2] or match[3]
    # Accountants put a loss in brackets.
    signed = "-" + cell[1:-1] if cell.startswith("(") and cell.endswith(")") else cell
    if match := _BEFORE.fullmatch(signed):
        return match[1] + match[3], match[2]
    return cell, ""
