"""What the zipped formats share."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from mllab.base.errors import InputError
from mllab.tables.table_limits import check_unpacked

ZIP = b"PK\x03\x04"
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^/.][^/]*$|Thumbs\.db$|desktop\.ini$)|/$")
_NO_TABLE = re.compile(
    r"(?i)(^|/)((read_?me|licen[cs]e|copying|citation|changelog|index)(\.txt)?|read_?me[^/]*\.txt)$"
    r"|\.(md|rst|names|info|pdf|docx?|pptx?|rtf|html?|png|jpe?g|gif|svg|m|r|py|ipynb|zip|gz|tar|z)$"
)


def member_names(content: bytes) -> list[str]:
    """List the files in an archive. The list is empty unless the archive is sound."""
    try:
        with damage_reported("", ""):
            return zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(ZIP) else []
    except InputError:
        return []


def likely_tables(names: list[str]) -> list[str]:
    """Pass over what comes with a table, such as a README, unless the archive has nothing else."""
    files = [name for name in names if not _CLUTTER.search(name)]
    return [name for name in files if not _NO_TABLE.search(name)] or files


def check_member(name: str, member: zipfile.ZipInfo) -> None:
    if member.flag_bits & 1:
        raise InputError(f"{name} is locked by a password. Unpack it, and open the table inside.")
    # Python unpacks the other methods with no bound on the size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"{name} is packed by a method other than Deflate. Unpack it, and open the table inside.")


def open_archive(name: str, content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_unpacked(name, size=sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        check_member(name, member)
    return archive


@contextmanager
def damage_reported(name: str, kind: str) -> Iterator[None]:
    """Libraries fail on damaged files in many ways; those in Rust even with a panic, which is no `Exception`."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(f"{name} is damaged or is not {kind} ({error!s:.100}). Save it again, or as CSV.") from error
