"""Orange's tables: three header lines of names, types and flags, or one with names such as cD#species."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest

from mllab.base.errors import InputError
from mllab.tables.column import ColumnHeading, Role
from mllab.tables.table_building import ReadingContext, Row, Table, batches, build_table, declared_width, gather
from mllab.tables.table_limits import check_shape
from mllab.tables.table_text import Dialect, split_rows

_NUMERIC = {"c", "continuous", "numeric", "t", "time"}
_TYPES = {*_NUMERIC, "d", "discrete", "categorical", "s", "string", "text"}
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "ignored"),
}
_GAP = "~"
_PREFIXED = re.compile(r"(?=[^#])([cmiw]?)([CDST]?)([cmiw]?)#(\S.*)")


def recognises(head: list[str]) -> bool:
    return is_header([line.split(_separator(head)) for line in head[:3]])


def is_header(rows: Sequence[Sequence[str]]) -> bool:
    """Tell whether the first three rows of a file or a sheet are Orange's header."""
    names, types, flags = ([cell.strip() for cell in row] for row in [*rows, [], [], []][:3])
    return any(map(_PREFIXED.fullmatch, names)) or _declares(types, flags)


def read(context: ReadingContext, lines: list[str]) -> Table:
    dialect = Dialect(context.reading.separator or _separator(lines))
    reading = replace(context.reading, separator=dialect.separator)
    return from_rows(context._replace(reading=reading), split_rows(lines, dialect, 4), len(lines))


def from_rows(context: ReadingContext, rows: Iterator[Row], last_line: int, marks: set[str] | None = None) -> Table:
    """Build the table from rows that are not blank. `marks` are as for `build_table`."""
    head = list(islice(rows, 3))
    top = {line: [cell.strip() for cell in cells] for line, cells in head}
    if 1 not in top:
        raise InputError(f"The first line of {context.name} is blank, but an Orange table has its names there.")
    names = top[1]
    types = top.get(2, [])
    flags = top.get(3, [])
    while not names[-1]:
        names.pop()
    check_shape(context.name, columns=len(names))
    if _declares(types, flags):
        first_line = 4
        headings = [_heading(*each) for each in zip_longest(names, types, flags, fillvalue="")][: len(names)]
    else:
        first_line = 2
        headings = list(map(_prefixed, names))
    width = len(headings)
    body = (row for row in chain(head, rows) if row[0] >= first_line)
    fitted = (row if len(row[1]) == width else declared_width(row, width) for row in body)
    numbers, cells = gather(context, batches(fitted, width), width, last_line)
    cells = [column.changed(lambda cell: "" if cell == _GAP else cell, _GAP) for column in cells]
    reading = replace(context.reading, header_row=None, first_row=None)
    return build_table(context._replace(reading=reading), headings, cells, numbers, marks)


def _separator(lines: list[str]) -> str:
    return max("\t,;", key=lambda separator: separator in lines[0])


def _declares(types: Sequence[str], flags: Sequence[str]) -> bool:
    """Tell whether these are the second and third header lines. A type may also be a list of values."""
    words = chain.from_iterable(map(_words, flags))
    typed = any(kind in _TYPES for kind in types) or any(flag in ("class", "meta", "ignore") for flag in flags)
    known = all(kind in _TYPES or not kind or " " in kind for kind in types)
    return typed and known and all(word in _ROLES or "=" in word for word in words)


def _heading(name: str, kind: str, flags: str) -> ColumnHeading:
    role = next((_ROLES[word] for word in _words(flags) if word in _ROLES), None)
    if not kind or kind in _NUMERIC:
        return ColumnHeading(name, role)
    return ColumnHeading(name, role, () if kind in _TYPES else _words(kind))


def _prefixed(name: str) -> ColumnHeading:
    match = _PREFIXED.fullmatch(name)
    return _heading(match[4], match[2].lower(), match[1] or match[3]) if match else ColumnHeading(name)


def _words(cell: str) -> tuple[str, ...]:
    return tuple(word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word)
