"""A table of any format inside a .gz or a .zip file. Nothing is written to the disk."""

import gzip
import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from mllab.base.errors import InputError
from mllab.tables.formats.archive import ZIP, check_member, damage_reported, likely_tables
from mllab.tables.reading import sheets_offered
from mllab.tables.table_building import ReadingContext, Table
from mllab.tables.table_limits import MOST_BYTES, check_unpacked

_GZIP = b"\x1f\x8b"
_EMPTY_ZIP = b"PK\x05\x06"
_KIND = "a ZIP archive"
_MOST_LISTED = 10

# It reads what was unpacked, and is given that file's own name too.
InnerReader = Callable[[ReadingContext, bytes, str], Table]


def recognises(content: bytes) -> bool:
    return content.startswith((_GZIP, ZIP, _EMPTY_ZIP))


def read(context: ReadingContext, content: bytes, read_inner: InnerReader) -> Table:
    if not content.startswith(_GZIP):
        return _from_zip(context, content, read_inner)
    with damage_reported(context.name, "a gzip file"), gzip.open(io.BytesIO(content)) as file:
        # Seeking unpacks without keeping, so a file that is too large takes no memory.
        check_unpacked(context.name, size=file.seek(MOST_BYTES + 1))
        file.seek(0)
        inner = file.read()
    return read_inner(context, inner, PurePosixPath(context.name).stem)


def _from_zip(context: ReadingContext, content: bytes, read_inner: InnerReader) -> Table:
    """Several tables are offered as sheets. One that has sheets of its own offers them as book.xlsx/2024."""
    with damage_reported(context.name, _KIND):
        archive = zipfile.ZipFile(io.BytesIO(content))
    tables = likely_tables(archive.namelist())
    if not tables:
        raise InputError(f"{context.name} is a ZIP archive with no table in it.")

    def table_in(member: str, sheet: str | None) -> Table:
        inner = ReadingContext(f"{member} in {context.name}", replace(context.reading, sheet=sheet), context.progress)
        return read_inner(inner, _unpacked(inner.name, archive, member), member)

    wanted = context.reading.sheet
    if len(tables) == 1:
        return table_in(tables[0], None if wanted == tables[0] else wanted)
    listed = ", ".join(tables[:_MOST_LISTED]) + (", …" if len(tables) > _MOST_LISTED else "")
    with sheets_offered(tuple(tables)):
        if wanted is None:
            wanted = max(tables, key=lambda member: archive.getinfo(member).file_size)
        member = next((member for member in tables if f"{wanted}/".startswith(f"{member}/")), None)
        if member is None:
            raise InputError(f"{context.name} has no table '{wanted}'. Its tables are: {listed}.")
        table = table_in(member, wanted[len(member) + 1 :] or None)
    own = [f"{member}/{sheet}" for sheet in table.sheets if len(table.sheets) > 1]
    after = tables.index(member) + 1
    sheets = (*tables[:after], *own, *tables[after:])
    reading = replace(table.reading, sheet=wanted)
    note = f"Read '{member}', one of {len(tables)} tables ({listed}). For another, choose it as the sheet."
    notes = (note,) if context.reading.sheet is None else ()
    return replace(table, notes=notes + table.notes, reading=reading, sheets=sheets)


def _unpacked(name: str, archive: zipfile.ZipFile, member: str) -> bytes:
    about = archive.getinfo(member)
    check_member(name, about)
    check_unpacked(name, size=about.file_size)
    with damage_reported(name, _KIND), archive.open(about) as file:
        # With no bound, a member that understates its size would be unpacked whole.
        return file.read(about.file_size + 1)
