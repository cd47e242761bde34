"""Reading a file, or pasted cells, as a table of named columns."""

import os
from dataclasses import replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.file_faults import cause_of
from mllab.tables.formats import arff, arrays, libsvm, matlab, orange, packed, parquet, records, unread, workbook
from mllab.tables.reading import ENCODINGS, FORMATS, GUESS_ALL, Reading
from mllab.tables.table_building import Progress, ReadingContext, Table
from mllab.tables.table_layout import laid_out
from mllab.tables.table_limits import check_bytes
from mllab.tables.table_text import decode, guess_dialect, may_be_one_column, split_lines, split_rows

__all__ = ["Table", "read_pasted", "read_table"]

_BINARY = {"numpy": arrays, "workbook": workbook, "matlab": matlab, "parquet": parquet}
_DECLARED = {"arff": arff, "libsvm": libsvm, "orange": orange}


def _unwatched(share: float) -> None:
    pass


def read_table(path: str | os.PathLike[str], reading: Reading = GUESS_ALL, progress: Progress = _unwatched) -> Table:
    """Read a table in any of the `FORMATS`, which may be inside a .gz or a .zip file.

    A bad cell is an error only once its column is chosen.
    `progress` is told the share of the work that is done. Options that do not apply to the format are ignored.
    """
    file = Path(path)
    progress(0.0)
    try:
        if file.is_dir():
            raise InputError(f"{file} is a folder. Choose a file.")
        check_bytes(file.name, file.stat().st_size)
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {cause_of(error, file)}.") from error
    table = _from_bytes(ReadingContext(file.name, reading, progress), content, file.name, may_be_packed=True)
    progress(1.0)
    return table


def _from_bytes(context: ReadingContext, content: bytes, file_name: str, may_be_packed: bool = False) -> Table:
    name, reading, _ = context
    suffix = Path(file_name).suffix.lower()
    found = next((kind for kind, each in _BINARY.items() if each.recognises(content, suffix)), None)
    # Word's old files and OpenDocument texts start as workbooks do.
    if found in (None, "workbook"):
        unread.refuse_binary(name, content, suffix)
    if found is None and packed.recognises(content):
        if not may_be_packed:
            raise InputError(f"{name} is an archive inside an archive. Unpack it, and open the table inside.")
        return packed.read(context, content, _from_bytes)
    kind = reading.format or found
    if kind in _BINARY:
        table: Table = _BINARY[kind].read(context._replace(reading=replace(reading, format=kind)), content)
        return table
    if found:
        raise InputError(f"{name} is not text. Choose the format '{FORMATS[found]}', or let it be guessed.")
    text, encoding = decode(name, content, reading.encoding)
    context = context._replace(reading=replace(reading, encoding=encoding))
    if _is_json(reading, text):
        table = records.read(context, text)
    else:
        lines = split_lines(name, text)
        del text
        table = _from_lines(context, lines)
    if encoding != "utf-8":
        table = replace(table, notes=(f"Read the text as {ENCODINGS.get(encoding, encoding)}.", *table.notes))
    return table


def _is_json(reading: Reading, text: str) -> bool:
    return reading.format == "json" if reading.format else records.recognises(text)


def read_pasted(text: str, reading: Reading = GUESS_ALL) -> Table:
    """Read cells that were copied from a spreadsheet, or the text of a file."""
    name = "The pasted text"
    if reading.format in _BINARY:
        raise InputError(f"{name} cannot be read as {FORMATS[reading.format]}. Choose another format.")
    check_bytes(name, len(text))
    if _is_json(reading, text):
        return records.read(ReadingContext(name, replace(reading, encoding=None), _unwatched), text)
    lines = split_lines(name, text)
    # A spreadsheet sets its cells apart by tabs, so its commas are decimal.
    if reading.separator is None and reading.decimal != "." and may_be_one_column(lines[:1000]):
        reading = replace(reading, separator="\t")
    return _from_lines(ReadingContext(name, replace(reading, encoding=None), _unwatched), lines)


def _from_lines(context: ReadingContext, lines: list[str]) -> Table:
    head = [line[:20_000] for line in lines[:1000]]
    kind = context.reading.format or next((kind for kind, each in _DECLARED.items() if each.recognises(head)), "text")
    if not context.reading.format and kind == "text":
        unread.refuse_markup(context.name, "\n".join(head))
    reading = replace(context.reading, format=kind, sheet=None)
    if kind in _DECLARED:
        table: Table = _DECLARED[kind].read(context._replace(reading=reading), lines)
        return table
    dialect = guess_dialect(lines, reading)
    rows = split_rows(lines, dialect, reading.header_row or reading.first_row or 1)
    return laid_out(context._replace(reading=replace(reading, separator=dialect.separator)), rows, len(lines))
