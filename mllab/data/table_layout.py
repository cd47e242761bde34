"""Where the table stands among a file's rows: title, header, body and footer."""

import re
from collections import Counter
from typing import NamedTuple

from mllab.data.column import is_number, is_word
from mllab.data.table_text import Row
from mllab.errors import InputError

SAMPLE_ROWS = 200
MOST_FOOTER_ROWS = 10
_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|mean|average")


class Layout(NamedTuple):
    """`header` is empty where there is none. All rows of `body` have the same length."""

    header: tuple[str, ...]
    body: list[Row]
    skipped_lines: list[int]


def find_layout(rows: list[Row], separator: str) -> Layout:
    if separator == "\t":
        rows = _without_doubled_tabs(rows)
    sample = [cells for _, cells in rows[:SAMPLE_ROWS]]
    width = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    full = [cells for cells in sample if len(cells) == width]
    numeric = [at for at, cells in enumerate(zip(*full[len(full) // 2 :], strict=True)) if _is_numeric(cells)]
    first = next((at for at, cells in enumerate(sample) if _is_data(cells, numeric)), 0)
    header_at = _header_at(rows, first, width, numeric, separator)
    if header_at is None:
        header: tuple[str, ...] = ()
        start = first
        while start and len(sample[start - 1]) == width and not _is_remark(rows, start - 1):
            start -= 1
    else:
        header, start = _names(sample[header_at], width), header_at + 1
    end = len(rows)
    while end > max(start + 1, len(rows) - MOST_FOOTER_ROWS) and width > 1 and _is_remark(rows, end - 1):
        end -= 1
    skipped = rows[: start - bool(header)] + rows[end:]
    body = [row if len(row[1]) == width else _fitted(row, width) for row in rows[start:end]]
    return Layout(header, body, [line for line, _ in skipped])


def _filled(cells: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, cells))


def _without_doubled_tabs(rows: list[Row]) -> list[Row]:
    """Tabs may be doubled for alignment: then rows differ in length, but not in how many cells are filled."""
    ragged = len({len(cells) for _, cells in rows if len(cells) > 1}) > 1
    if ragged and len({len(cells) - cells.count("") for _, cells in rows} - {1}) == 1:
        return [(line, _filled(cells) if len(_filled(cells)) > 1 else cells) for line, cells in rows]
    return rows


def _is_numeric(cells: tuple[str, ...]) -> bool:
    return sum(map(is_number, cells[-20:])) > sum(map(is_word, cells[-20:]))


def _is_data(cells: tuple[str, ...], numeric: list[int]) -> bool:
    telling = [cells[at] for at in numeric if at < len(cells)]
    numbers = sum(map(is_number, telling))
    return numbers >= max(1, sum(map(is_word, telling)), len(numeric) / 2)


def _is_numbered_header(sample: list[tuple[str, ...]]) -> bool:
    """Names such as 0, 1, 2 or 2019, 2020 stand out above columns that hold no other whole number."""
    whole = [at for at, cell in enumerate(sample[0]) if cell.isdecimal() and len(cell) < 5]
    names = [int(sample[0][at]) for at in whole]
    if len(names) < 2 or len(sample) < 10 or names != list(range(names[0], names[0] + len(names))):
        return False
    below = (cell for cells in sample[1:] for cell in cells[whole[0] : whole[1] + 1])
    no_other_number = len(names) == sum(map(is_number, sample[0]))
    return no_other_number and ((names[0] == 0 and len(names) > 4) or not any(map(str.isdecimal, below)))


def _header_at(rows: list[Row], first: int, width: int, numeric: list[int], separator: str) -> int | None:
    """Of the rows above the `first` one of numbers, the one that names the most columns."""
    if not numeric or _is_numbered_header([cells for _, cells in rows[first:SAMPLE_ROWS]]):
        return first
    counts = {}
    # Split at spaces, a title may by chance be as wide as the table; so there the lower row wins a tie.
    for at in reversed(range(first)) if separator == " " else range(first):
        names = _names(rows[at][1], width)
        words = sum(map(is_word, names))
        if len(names) == width:
            fits = words >= min(width - 1, 2) and any(is_word(names[column]) for column in numeric)
        else:
            fits = words == len(names) == width - 1 > 1  # R gives its row names no heading
        if fits:
            counts[at] = len(_filled(names))
    if first and not counts and separator != " ":
        line, above = rows[first - 1]
        if line + 1 == rows[first][0] and len(above) != width and not _is_remark(rows, first - 1):
            raise header_mismatch(len(above), width)
    return max(counts, key=counts.__getitem__, default=None)


def header_mismatch(names: int, width: int) -> InputError:
    return InputError(
        f"The header has {names} names, but the rows have {width} cells. "
        "Name every column; if numbers have decimal commas, separate the cells by semicolons."
    )


def _names(cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    # NumPy writes its header as a comment.
    if cells[0] == "#" and len(cells) > width:
        cells = cells[1:]
    cells = (cells[0].removeprefix("# "), *cells[1:])
    return cells if any(cells[width:]) else cells[:width]


def _is_remark(rows: list[Row], at: int) -> bool:
    """A comment, a row of totals or a lone phrase. One that recurs is a class label instead."""
    first, *others = _filled(rows[at][1])
    if first in ("#", "%") or first.startswith(("# ", "% ")):
        return True
    lone = is_word(first) and (not others or bool(_SUMMARY.fullmatch(first)))
    return lone and sum(first in cells for _, cells in rows) == 1


def _fitted(row: Row, width: int) -> Row:
    line, cells = row
    if len(cells) < width or any(cells[width:]):
        raise InputError(
            f"Line {line} has {len(cells)} cell{'s' * (len(cells) > 1)}, but most rows have {width}. "
            "Look for a missing or extra separator, or remove the line if it is not part of the table."
        )
    return line, cells[:width]
