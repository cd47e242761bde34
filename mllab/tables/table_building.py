"""From rows of cells to a table of named columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.errors import InputError
from mllab.base.uncollected import uncollected
from mllab.base.words import counted
from mllab.tables.amounts import find_amounts
from mllab.tables.cells import Cells
from mllab.tables.column import Column, ColumnHeading, against_mark, decimal_marks, first_ambiguous, parse_column
from mllab.tables.reading import GUESS_ALL, Reading
from mllab.tables.table_limits import check_shape
from mllab.tables.times import with_times

Progress = Callable[[float], None]
# The number of a line in the file, and its cells.
Row = tuple[int, Sequence[str]]
MOST_LISTED_LINES = 5
_CELLS_IN_A_BATCH = 12_000
_SHARE_OF_SPLITTING = 0.6


@dataclass(frozen=True, eq=False)
class Table:
    """A table holds every column of a file. `lines` has each row's line in the file; `notes` tell what was skipped.

    `reading` has the guesses that were used, and `sheets` the choices for its `sheet`.
    """

    columns: tuple[Column, ...] = field(repr=False)
    lines: Ints = field(repr=False)
    has_header: bool
    notes: tuple[str, ...] = ()
    reading: Reading = GUESS_ALL
    sheets: tuple[str, ...] = ()
    misfits: tuple[int, ...] = ()
    """These lines have too few or too many cells. Only a table that is read with `EveryRow` can have any."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def numeric_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.values is not None)


class ReadingContext(NamedTuple):
    """Every format's reader is given this. The `name` is for messages."""

    name: str
    reading: Reading
    progress: Progress


def batches(rows: Iterator[Row], width: int) -> Iterator[list[Row]]:
    size = max(100, _CELLS_IN_A_BATCH // width)
    return iter(lambda: list(islice(rows, size)), [])


# Rows are many and form no cycles, and searching them would double the time.
@uncollected()
def gather(context: ReadingContext, body: Iterable[list[Row]], width: int, last_line: int) -> tuple[Ints, list[Cells]]:
    """Collect each row's line, and each column's cells. All rows have the same `width`."""
    columns = [Cells() for _ in range(width)]
    lines = []
    for batch in filter(None, body):
        numbers, rows = zip(*batch, strict=True)
        lines.append(np.array(numbers, np.int64))
        for column, cells in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(cells)
        check_shape(context.name, rows=len(columns[0]))
        context.progress(_SHARE_OF_SPLITTING * numbers[-1] / last_line)
    if not lines:
        raise InputError(f"{context.name} has no rows below its header.")
    return np.concatenate(lines), columns


def build_table(
    context: ReadingContext,
    headings: Sequence[ColumnHeading],
    cells: Sequence[Cells],
    lines: Ints,
    marks: set[str] | None = None,
) -> Table:
    """Tell numbers from text. The decimal `marks` in use are found from the cells, unless the format knows them."""
    check_shape(context.name, len(lines), len(cells))
    given = context.reading.decimal
    headings = uniquely_named(headings)
    amounts = [
        find_amounts(each) if heading.levels is None else None for heading, each in zip(headings, cells, strict=True)
    ]
    bare = [found.numbers if found else each for found, each in zip(amounts, cells, strict=True)]
    proved = [
        decimal_marks(each.blocks) if marks is None or found else set()
        for found, each in zip(amounts, bare, strict=True)
    ]
    in_file = {given} if given else set().union(*proved, marks or ())
    done = count(1)
    blocks = sum(len(column.blocks) for column in cells)

    def on_block() -> None:
        context.progress(_SHARE_OF_SPLITTING + (1 - _SHARE_OF_SPLITTING) * next(done) / blocks)

    columns = []
    for heading, written, texts, found, own in zip(headings, cells, bare, amounts, proved, strict=True):
        usual = in_file or (found.unproved_marks() if found else set())
        column = parse_column(heading, texts, own if own and not given else usual, on_block)
        if given and own and given not in own and not column.fault:
            column = replace(column, fault=against_mark(texts, given))
        if found:
            column = found.restored(column, written)
        columns.append(column if heading.levels is not None else with_times(column))
    notes: tuple[str, ...] = ()
    if in_file:
        decimal = min(in_file) if len(in_file) == 1 else None
    else:
        decimal, notes = _unproved_mark(context, columns, bare, lines)
    return Table(tuple(columns), lines, True, notes, replace(context.reading, decimal=decimal))


def _unproved_mark(
    context: ReadingContext, columns: list[Column], cells: Sequence[Cells], lines: Ints
) -> tuple[str | None, tuple[str, ...]]:
    """Choose the decimal mark where no cell proves one, with a note if a point may set off thousands."""
    for column, texts in zip(columns, cells, strict=True):
        if column.values is not None and (found := first_ambiguous(texts, ".," if column.fault else ".")):
            if column.fault:
                return None, ()
            if context.reading.separator in (";", "\t"):
                where = f"'{found[1]}' (line {lines[found[0]]}, column '{column.name}')"
                return None, (f"Read {where} as a fraction. If points set off thousands, set a decimal comma.",)
    return ".", ()


def uniquely_named(headings: Iterable[ColumnHeading]) -> list[ColumnHeading]:
    named: dict[str, ColumnHeading] = {}
    for heading in headings:
        name = stem = " ".join(heading.name.split()) or f"column {len(named) + 1}"
        copy = 1
        while name in named:
            copy += 1
            name = f"{stem} ({copy})"
        named[name] = heading._replace(name=name)
    return list(named.values())


def list_lines(lines: Sequence[int]) -> str:
    listed = ", ".join(map(str, lines[:MOST_LISTED_LINES]))
    more = ", …" if len(lines) > MOST_LISTED_LINES else ""
    return f"{'lines' if len(lines) > 1 else 'line'} {listed}{more}"


def declared_width(row: Row, width: int) -> Row:
    """Check a row against the number of cells that the header declares, and drop empty cells beyond them."""
    line, cells = row
    if len(cells) < width or "".join(cells[width:]).strip():
        raise InputError(
            f"Line {line} has {counted(len(cells), 'cell')}, but the header declares {width}. "
            "Look for a missing or extra separator."
        )
    return line, cells[:width]
