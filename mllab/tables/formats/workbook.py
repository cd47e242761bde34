"""Excel (xlsx, xls, xlsb) and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from mllab.base.errors import InputError
from mllab.tables.cells import number_text
from mllab.tables.column import decimal_marks, is_ambiguous, is_number
from mllab.tables.formats import orange
from mllab.tables.formats.archive import ZIP, damage_reported, member_names, open_archive
from mllab.tables.table_building import ReadingContext, Table
from mllab.tables.table_layout import SAMPLE_ROWS, laid_out
from mllab.tables.table_limits import MOST_STORED_CELLS, check_shape, check_unpacked

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".ods")
_ROWS_OF_A_REAL_TABLE = 5
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*+>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*+)>")
_ODS_REPEAT = re.compile(rb'-repeated="(\d{1,18})"')


def recognises(content: bytes, suffix: str) -> bool:
    zipped = any(name.startswith(("xl/", "content.xml")) for name in member_names(content))
    return content.startswith(_OLD_EXCEL) or zipped or (suffix in _SUFFIXES and content.startswith(ZIP))


def read(context: ReadingContext, content: bytes) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    with damage_reported(context.name, "a workbook"):
        if content.startswith(ZIP):
            _check_extent(context.name, open_archive(context.name, content))
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            sheets = tuple(each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
            sheet = _choose_sheet(context, book, sheets)
        except PasswordError:
            raise InputError(f"{context.name} is locked by a password. Save a copy without one.") from None
        except CalamineError as error:
            if "limit exceeded" in str(error):
                check_unpacked(context.name, cells=MOST_STORED_CELLS + 1)
            raise
        check_shape(context.name, sheet.height - SAMPLE_ROWS, sheet.width)
        grid: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    # Only numbers that are stored as text have a decimal mark.
    texts = list({cell.strip() for row in grid for cell in row if type(cell) is str})
    marks = decimal_marks(texts)
    reading = replace(context.reading, encoding=None, separator=None, sheet=sheet.name)
    first = (sheet.start or (0, 0))[0] + 1
    rows = ([_text(cell) for cell in row] for row in grid)
    filled = ((line, cells) for line, cells in enumerate(rows, first) if "".join(cells).strip())
    named = context._replace(name=f"Sheet '{sheet.name}' of {context.name}", reading=reading)
    by_hand = reading.header_row is not None or reading.first_row is not None
    is_orange = first == 1 and not by_hand and orange.is_header([list(map(_text, row)) for row in grid[:3]])
    table = (orange.from_rows if is_orange else laid_out)(named, filled, first + len(grid), marks)
    notes = (f"Read the sheet '{sheet.name}', one of {len(sheets)}.",) if len(sheets) > 1 else ()
    used = table.reading if marks or any(map(is_ambiguous, texts)) else replace(table.reading, decimal=None)
    return replace(table, notes=notes + table.notes, reading=used, sheets=sheets)


def _choose_sheet(context: ReadingContext, book: "CalamineWorkbook", sheets: tuple[str, ...]) -> "CalamineSheet":
    """Take the sheet asked for, or else the first visible one with a few rows of numbers: a cover sheet has none."""
    from python_calamine import SheetVisibleEnum

    if (wanted := context.reading.sheet) is not None:
        if wanted not in sheets:
            raise InputError(f"{context.name} has no sheet '{wanted}'. Its sheets are: {', '.join(sheets)}.")
        return book.get_sheet_by_name(wanted, load_merged_cells=False)
    hidden = {each.name for each in book.sheets_metadata if each.visible != SheetVisibleEnum.Visible}
    ranked = []
    for name in [name for name in sheets if name not in hidden] or sheets:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        numeric = sum(any(is_number(_text(cell)) for cell in row) for row in sheet.to_python(nrows=SAMPLE_ROWS))
        if numeric >= _ROWS_OF_A_REAL_TABLE:
            return sheet
        ranked.append((numeric, sheet.height, sheet))
    return max(ranked, key=lambda each: each[:2])[2]


def _text(cell: object) -> str:
    if type(cell) is float:
        text = number_text(cell)
        # The zero keeps a true number from ever being read in thousands.
        return text + "0" if text[-4:-3] == "." and is_ambiguous(text) else text
    return str(cell).upper() if type(cell) is bool else str(getattr(cell, "value", cell))


def _check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """The library fills the whole rectangle of a sheet, which two cells far apart can make huge."""
    for member in archive.namelist():
        if member == "content.xml":
            rows, columns = _ods_extent(archive.read(member))
        elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            with archive.open(member) as file:
                rows, columns = _extent(_DIMENSION.findall(file.read(5000)))
            # The declared size counts cells that are only formatted.
            if not 1 < rows * columns <= MOST_STORED_CELLS:
                rows, columns = _extent(_FILLED_CELL.findall(archive.read(member)))
        else:
            continue
        if rows * columns > MOST_STORED_CELLS:
            check_shape(name, rows, columns)
            check_unpacked(name, cells=rows * columns)


def _extent(places: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    columns = map(_column_number, {letters for letters, _ in places})
    return max((int(row) for _, row in places), default=0), max(columns, default=0)


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_extent(content: bytes) -> tuple[int, int]:
    """Find how far down and to the right any sheet has a value."""
    row = column = rows = columns = 0
    for tag in _ODS_TAG.finditer(content):
        repeat = _ODS_REPEAT.search(tag[2])
        step = int(repeat[1]) if repeat else 1
        if tag[1] == b"-cell":
            column += step
            if b"value-type" in tag[2]:
                rows = max(rows, row)
                columns = max(columns, column)
        elif tag[1] == b"-row":
            row += step
            column = 0
        else:
            row = column = 0
    return rows, columns
