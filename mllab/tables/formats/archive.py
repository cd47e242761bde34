"""What the zipped formats share."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from mllab.base.errors import InputError
from mllab.tables.table_limits import check_unpacked

ZIP = b"PK\x03\x04"


def member_names(content: bytes) -> list[str]:
    """List the files in an archive. The list is empty unless the archive is sound."""
    try:
        with damage_reported("", ""):
            return zipfile.ZipFile(io.BytesIO(content)).namelist() if content.startswith(ZIP) else []
    except InputError:
        return []


def open_archive(name: str, content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_unpacked(name, size=sum(member.file_size for member in archive.infolist()))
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
