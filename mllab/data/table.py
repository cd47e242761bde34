"""Reading a delimited text file as a table of named columns."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from mllab.arrays import Ints
from mllab.data.column import Column, decimal_marks, is_word, parse_column
from mllab.data.reading import GUESS_ALL, Reading
from mllab.data.table_layout import SAMPLE_ROWS, find_layout, header_mismatch
from mllab.data.table_text import guess_dialect, read_lines, split_rows
from mllab.errors import InputError

MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000


@dataclass(frozen=True, eq=False)
class Table:
    """Every column of a file. `lines` has each row's line in the file; `notes` tell of skipped lines."""

    columns: tuple[Column, ...] = field(repr=False)
    lines: Ints = field(repr=False)
    has_header: bool
    notes: tuple[str, ...] = ()
    reading: Reading = GUESS_ALL
    sheets: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def numeric_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.values is not None)


def read_table(
    path: str | os.PathLike[str], reading: Reading = GUESS_ALL, progress: Callable[[float], None] = lambda share: None
) -> Table:
    """Read a delimited text file. A bad cell is an error only once its column is chosen."""
    file = Path(path)
    return _from_lines(file, read_lines(file))


def read_pasted(text: str, reading: Reading = GUESS_ALL) -> Table:
    """Read cells that were copied from a spreadsheet."""
    return _from_lines(Path("The pasted text"), text.splitlines())


def _from_lines(file: Path, lines: list[str]) -> Table:
    filled = sum(1 for line in lines if line.strip(" \t,;|"))
    _check_size(file, rows=filled - SAMPLE_ROWS)  # early, with room for a title
    dialect = guess_dialect(lines)
    unread = split_rows(lines, dialect)
    rows = list(islice(unread, 10))
    if not filled or not rows:
        raise InputError(f"{file.name} is empty.")
    _check_size(file, columns=len(rows[-1][1]) - 1)  # one may be due to a trailing separator
    rows.extend(unread)
    header, body, skipped = find_layout(rows, dialect.separator)
    if not body:
        raise InputError(f"{file.name} has no rows below its first line.")
    cells = [[row[at] for _, row in body] for at in range(len(body[0][1]))]
    named = _named_columns(header, cells)
    _check_size(file, len(body), len(named))
    marks = {name: decimal_marks(column) for name, column in named.items()}
    all_marks = set().union(*marks.values())
    columns = tuple(parse_column(name, column, marks[name] or all_marks) for name, column in named.items())
    if all(column.values is None for column in columns):
        raise InputError(
            f"{file.name} has no column of numbers. "
            "Cells must be separated by commas, semicolons, tabs, bars or spaces."
        )
    notes = (f"Skipped as a title or footer: {list_lines(skipped)}.",) if skipped else ()
    return Table(
        columns,
        np.array([line for line, _ in body], np.int64),
        bool(header),
        notes,
        Reading(format="text", separator=dialect.separator),
    )


def list_lines(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{', …' * (len(lines) > 5)}"


def _check_size(file: Path, rows: int = 0, columns: int = 0) -> None:
    for count, limit, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > limit:
            raise InputError(f"{file.name} has more than the limit of {limit:,} {what}.")


def _named_columns(header: tuple[str, ...], cells: list[list[str]]) -> dict[str, list[str]]:
    """Columns under unique names, less the empty ones that stray separators make."""
    if header and len(header) < len(cells) and any(cells[-1]):
        # R writes its row names, which never repeat, under no heading.
        if len(set(cells[0])) < len(cells[0]) or not all(cell.isdecimal() or is_word(cell) for cell in cells[0]):
            raise header_mismatch(len(header), len(cells))
        cells = cells[1:]
    named: dict[str, list[str]] = {}
    for at, column in enumerate(cells):
        given = " ".join(header[at].split()) if at < len(header) else ""
        if given or any(column):
            name = stem = given or f"column {len(named) + 1}"
            copy = 1
            while name in named:
                copy += 1
                name = f"{stem} ({copy})"
            named[name] = column
    return named
