"""Where the table stands among a file's rows: title, header, body and footer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.tables.amounts import is_amount
from mllab.tables.cells import Cells
from mllab.tables.column import ColumnHeading, is_number, is_word, numbers_among
from mllab.tables.formula_guard import unguard
from mllab.tables.reading import Reading
from mllab.tables.table_building import (
    MOST_LISTED_LINES,
    ReadingContext,
    Row,
    Table,
    batches,
    build_table,
    gather,
    list_lines,
)
from mllab.tables.table_limits import check_shape
from mllab.tables.times import is_time

SAMPLE_ROWS = 200
MOST_FOOTER_ROWS = 10
MOST_HEADER_ROWS = 3
_SUMMARY = re.compile(r"(?i)(grand )?totals?:?|sum|mean|average")
_HINT = "If the table starts further down, name its first data row."


class EveryRow(Reading):
    """This reads rows that await answers. One that is too short, too long or has only a name is kept with the rest."""


class _Layout(NamedTuple):
    """The layout places the header and the first row of data among the top rows, and counts the cells in a row."""

    header_at: int | None
    start: int
    width: int


def laid_out(context: ReadingContext, rows: Iterator[Row], last_line: int, marks: set[str] | None = None) -> Table:
    """Find the table among rows that are not blank. `marks` are as for `build_table`."""
    reading = context.reading
    top, above = _top(context, rows)
    if reading.separator == "\t" and _has_doubled_tabs(top[above:]):
        top = list(map(_undoubled, top))
        rows = map(_undoubled, map(_stripped, rows))
    given = reading.first_row or reading.header_row
    header_at, start, width = _given_layout(top, above, reading) if given else _guess_layout(top, reading)
    header = () if header_at is None else _names(top[header_at][1], width)
    header_rows = {header_at}
    if header_at and _are_tiers(top[header_at - 1], top[header_at]):
        header = _joined(top[header_at - 1][1], header)
        header_rows.add(header_at - 1)
    skipped = [line for at, (line, _) in enumerate(top[:start]) if at not in header_rows]
    misfits: list[int] | None = [] if isinstance(reading, EveryRow) else None
    body = _body(top[start:], rows, width, reading.separator == "\t", skipped, misfits)
    lines, cells = gather(context, body, width, last_line)
    cells = [column.changed(unguard, "'") for column in cells]
    headings, cells = _named_columns(list(map(unguard, header)), cells, isinstance(reading, EveryRow))
    table = build_table(context, headings, cells, lines, marks)
    count = f" ({len(skipped):,} in all)" if len(skipped) > MOST_LISTED_LINES else ""
    notes = (f"Skipped as a title or footer: {list_lines(skipped)}{count}.",) if skipped else ()
    used = replace(table.reading, header_row=0 if header_at is None else top[header_at][0], first_row=int(lines[0]))
    return replace(
        table, has_header=bool(header), notes=notes + table.notes, reading=used, misfits=tuple(misfits or ())
    )


def _top(context: ReadingContext, rows: Iterator[Row]) -> tuple[list[Row], int]:
    """Take the rows down to a sample of the data, and count those that are known to be above the data."""
    first_line = context.reading.first_row or (context.reading.header_row or 0) + 1
    top: list[Row] = []
    above = 0
    for row in rows:
        top.append(_stripped(row))
        if row[0] < first_line:
            above += 1
        check_shape(context.name, columns=len(_filled(top[-1][1])) - 1)  # early; one may hold row names
        if len(top) == above + SAMPLE_ROWS:
            break
    if len(top) == above:
        problem = f"has no rows from line {first_line} on" if top else "is empty"
        raise InputError(f"{context.name} {problem}.")
    check_shape(context.name, columns=len(top[-1][1]) // 20)  # with room for the empty columns of a spreadsheet
    return top, above


def _shape(rows: list[Row]) -> tuple[int, list[int]]:
    """Find how many cells most rows have, and which of them are numbers."""
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    full = [cells for _, cells in rows if len(cells) == width]
    return width, [at for at, cells in enumerate(zip(*full[len(full) // 2 :], strict=True)) if _is_numeric(cells)]


def _given_layout(rows: list[Row], start: int, reading: Reading) -> _Layout:
    width, numeric = _shape(rows[start:])
    if reading.header_row is None:
        # Just above the data; or else at the very top, where some of the data is to be passed over.
        for lowest, highest in ((max(0, start - MOST_HEADER_ROWS), start), (0, min(start, 1))):
            found = _header_at(rows[lowest:highest], width, numeric or list(range(width)), reading.separator)
            if found is not None:
                return _Layout(lowest + found, start, width)
        return _Layout(None, start, width)
    header_at = next((at for at, (line, _) in enumerate(rows) if line == reading.header_row), None)
    if reading.header_row and header_at is None:
        raise InputError(f"Line {reading.header_row} is blank, so it cannot be the header row.")
    return _Layout(header_at, start, width)


def _guess_layout(rows: list[Row], reading: Reading) -> _Layout:
    width, numeric = _shape(rows)
    first = next((at for at, (_, cells) in enumerate(rows) if _is_data(cells, width, numeric)), 0)
    if reading.header_row is None:
        if not numeric:
            full = (at for at, (_, cells) in enumerate(rows) if len(cells) == width)
            first = next((at for at in full if width == 1 or not _is_remark(rows, at)), 0)
            if _starts_without_names(rows[first:]):
                return _Layout(None, first, width)
        if not numeric or _is_numbered_header([cells for _, cells in rows[first:]]):
            return _Layout(first, first + 1, width)
        if (header_at := _header_at(rows[:first], width, numeric, reading.separator)) is not None:
            if header_at + 1 < first and _are_tiers(rows[header_at], rows[header_at + 1]):
                header_at += 1
            numbering = _numbers_the_columns([cells for _, cells in rows[header_at + 1 :]])
            return _Layout(header_at, header_at + (2 if numbering else 1), width)
        if first and reading.separator != " ":
            line, above = rows[first - 1]
            if line + 1 == rows[first][0] and len(above) != width and not _is_remark(rows, first - 1):
                raise _header_mismatch(len(above), width)
    while first and len(rows[first - 1][1]) == width and not _is_remark(rows, first - 1):
        first -= 1
    return _Layout(None, first, width)


def _body(
    top: list[Row], rest: Iterator[Row], width: int, tabs: bool, skipped: list[int], misfits: list[int] | None
) -> Iterator[list[Row]]:
    """Yield batches of rows of the same width. The lines of a footer are added to `skipped`.

    A row of another width is an error, unless there is a list of `misfits` for its line.
    """
    held = list(top)
    for batch in batches(rest, width):
        held += batch
        yield _fitted(held[:-SAMPLE_ROWS], width, tabs, misfits)
        held = held[-SAMPLE_ROWS:]
    seen = [row for row in top if row[0] < held[0][0]] + list(map(_stripped, held))
    footer = 0
    while footer < min(len(held) - 1, MOST_FOOTER_ROWS) and width > 1 and _is_remark(seen, -1 - footer):
        footer += 1
    while footer and misfits is not None and _has_only_a_name(seen, -footer, width):
        footer -= 1
    end = len(held) - footer
    skipped += [line for line, _ in held[end:]]
    yield _fitted(held[:end], width, tabs, misfits)


def _has_only_a_name(rows: list[Row], at: int, width: int) -> bool:
    """Tell whether a row that looks like a footer is rather an object of which nothing is known but its name."""
    line, cells = rows[at]
    name, *others = _filled(cells)
    is_phrase = ":" in name or len(name.split()) > 3 or name[0] in "#%"
    return len(cells) == width and line == rows[at - 1][0] + 1 and not others and not is_phrase


def _fitted(rows: list[Row], width: int, tabs: bool, misfits: list[int] | None) -> list[Row]:
    if set(map(len, map(itemgetter(1), rows))) <= {width}:
        return rows
    fitted = []
    for line, cells in map(_stripped, rows):
        if tabs and len(_filled(cells)) == width:
            cells = _filled(cells)
        elif tabs and len(cells) < width:
            cells = tuple(chain.from_iterable(map(_spaced_numbers, cells)))
        if misfits is not None and (len(cells) < width or any(cells[width:])):
            misfits.append(line)
            padded = (*cells, *[""] * (width - len(cells)))
            cells = (*padded[: width - 1], ",".join(padded[width - 1 :]))
        elif len(cells) < width or any(cells[width:]):
            raise InputError(
                f"Line {line} has {counted(len(cells), 'cell')}, but most rows have {width}. "
                f"Look for a missing or extra separator, or remove the line if it is not part of the table. {_HINT}"
            )
        fitted.append((line, cells[:width]))
    return fitted


def _spaced_numbers(cell: str) -> list[str]:
    """Split a cell into its numbers, if spaces were typed between them in place of a tab."""
    words = cell.split()
    return words if words and all(map(is_number, words)) and not is_number(cell) else [cell]


def _named_columns(
    header: Sequence[str], cells: list[Cells], keeps_row_names: bool
) -> tuple[list[ColumnHeading], list[Cells]]:
    """Give the columns their headings, and drop the empty ones that stray separators make."""
    if len(header) > len(cells):
        raise _header_mismatch(len(header), len(cells))
    if header and any(chain(*cells[len(header) :])):
        # R writes its row names, which never repeat, under no heading.
        names = set(cells[0])
        if (
            any(chain(*cells[len(header) + 1 :]))
            or len(names) < len(cells[0])
            or not all(name.isdecimal() or is_word(name) for name in names)
        ):
            raise _header_mismatch(len(header), len(cells))
        if keeps_row_names:
            header = ["row name", *header]
        else:
            cells = cells[1:]
    kept = [
        (name, column)
        for name, column in zip(chain(header, [""] * len(cells)), cells, strict=False)
        if name or any(column)
    ]
    return [ColumnHeading(name) for name, _ in kept], [column for _, column in kept]


def _stripped(row: Row) -> Row:
    return row[0], tuple(map(str.strip, row[1]))


def _filled(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, cells))


def _has_doubled_tabs(rows: list[Row]) -> bool:
    """Tabs may be doubled for alignment: then rows differ in length, but not in how many cells are filled."""
    ragged = len({len(cells) for _, cells in rows if len(cells) > 1}) > 1
    return ragged and len({len(_filled(cells)) for _, cells in rows} - {1}) == 1


def _undoubled(row: Row) -> Row:
    filled = _filled(row[1])
    return (row[0], filled) if len(filled) > 1 else row


def _is_numeric(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells[-20:])) > sum(map(is_word, cells[-20:]))


def _is_data(cells: Sequence[str], width: int, numeric: list[int]) -> bool:
    if width > 2 and 0 in numeric and is_word(cells[0]) and not any(cells[2:]):
        return False  # a line of a title, such as Samples, 12
    telling = [cells[at] for at in numeric if at < len(cells)]
    numbers = sum(map(is_number, telling))
    return numbers >= max(1, sum(map(is_word, telling)), len(numeric) / 2)


def _is_numbered_header(sample: list[Sequence[str]]) -> bool:
    """Names such as 0, 1, 2 or 2019, 2020 stand out above columns that hold no other whole number."""
    whole = [at for at, cell in enumerate(sample[0]) if cell.isdecimal() and len(cell) < 5]
    names = [int(sample[0][at]) for at in whole]
    if len(names) < 2 or len(sample) < 10 or names != list(range(names[0], names[0] + len(names))):
        return False
    below = (cell for cells in sample[1:] for cell in cells[whole[0] : whole[1] + 1])
    no_other_number = len(names) == sum(map(is_number, sample[0]))
    return no_other_number and ((names[0] == 0 and len(names) > 4) or not any(map(str.isdecimal, below)))


def _starts_without_names(rows: list[Row]) -> bool:
    """Tell whether a column starts with two times or amounts, so that the first is no name."""
    columns = zip(*(cells for _, cells in rows[:2]), strict=False)
    return len(rows) > 1 and any(all(is_time(cell) or is_amount(cell) for cell in column) for column in columns)


def _numbers_the_columns(sample: list[Sequence[str]]) -> bool:
    """Tell whether the first row is 1, 2, 3… as in printed tables.

    It is taken for data unless it is out of place in two columns.
    """
    if len(sample) < 6 or list(sample[0]) != [str(place) for place in range(1, max(3, len(sample[0])) + 1)]:
        return False
    out_of_place = 0
    for place, cells in enumerate(zip(*sample[1:], strict=False), 1):
        numbers = numbers_among(cells)
        if numbers:
            margin = (max(numbers) - min(numbers)) / 4
            if not min(numbers) - margin <= place <= max(numbers) + margin:
                out_of_place += 1
        elif any(cells):
            out_of_place += 2  # a number among words is proof enough
    return out_of_place >= 2


def _are_tiers(upper: Row, lower: Row) -> bool:
    """Tell whether two rows are one header, in which a merged cell spans several names below it."""
    if upper[0] + 1 != lower[0] or len(upper[1]) != len(lower[1]) or any(map(is_number, lower[1])):
        return False
    pairs = list(zip(upper[1], lower[1], strict=True))
    spanned = any(all(left) and not right[0] and right[1] for left, right in pairwise(pairs))
    return spanned and len(_filled(upper[1])) > 1 and (not all(lower[1]) or len(set(lower[1])) < len(lower[1]))


def _joined(groups: Sequence[str], names: Sequence[str]) -> list[str]:
    """Join the names of a header in two tiers. One that is missing or repeated takes that of its group."""
    joined = []
    group = ""
    for above, name in zip(groups, names, strict=False):
        group = above or group
        joined.append(f"{group} {name}" if name and names.count(name) > 1 else name or above)
    return joined


def _header_at(rows: list[Row], width: int, numeric: list[int], separator: str | None) -> int | None:
    """Among these rows above the data, find the one that names the most columns."""
    counts = {}
    # Split at spaces, a title may by chance be as wide as the table; so there the lower row wins a tie.
    for at in reversed(range(len(rows))) if separator == " " else range(len(rows)):
        names = _names(rows[at][1], width)
        words = sum(map(is_word, names))
        if len(names) == width:
            fits = words >= min(width - 1, 2) and any(is_word(names[column]) for column in numeric)
        else:
            fits = words == len(names) == width - 1 > 1  # R gives its row names no heading
        if fits:
            counts[at] = len(_filled(names))
    return max(counts, key=counts.__getitem__, default=None)


def _header_mismatch(names: int, width: int) -> InputError:
    return InputError(
        f"The header has {names} names, but the rows have {width} cells. "
        f"Name every column; if numbers have decimal commas, separate the cells by semicolons. {_HINT}"
    )


def _names(cells: Sequence[str], width: int) -> Sequence[str]:
    # NumPy writes its header as a comment, and NIST after "Data:".
    if (cells[0] == "#" or cells[0].endswith(":")) and len(cells) > width:
        cells = cells[1:]
    cells = (cells[0].removeprefix("# "), *cells[1:])
    if any(cells[width:]):
        return _filled(cells) if len(_filled(cells)) == width else cells
    return cells[:width]


def _is_remark(rows: list[Row], at: int) -> bool:
    """Tell whether a row is a comment, totals or a lone phrase. A phrase that recurs is a class label instead."""
    first, *others = _filled(rows[at][1])
    if first in ("#", "%") or first.startswith(("# ", "% ")):
        return True
    lone = is_word(first) and (not others or bool(_SUMMARY.fullmatch(first)))
    return lone and sum(first in cells for _, cells in rows) == 1
