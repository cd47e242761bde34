"""Writing a file so that a failure harms nothing."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from mllab.base.errors import InputError

Stamp = tuple[int, int]


def check_writable(path: Path) -> None:
    """Refuse a place where writing is bound to fail, so that no work is done in vain."""
    target = Path(os.path.realpath(path))
    try:
        # Renaming would pass over the file's own protection.
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only, or not a plain file")
        TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise _not_saved(path, error) from None


def _not_saved(path: Path, error: OSError) -> InputError:
    return InputError(f"Could not save {path}: {error.strerror}. Nothing was changed; try another place.")


def write_safely(path: Path, content: bytes) -> None:
    """Write beside the file and then replace it, so that a failure leaves the old one whole."""
    check_writable(path)
    target = path.resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise _not_saved(path, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def refuse_to_overwrite(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a path that is one of the inputs, by whatever name or link it is reached."""
    for each in inputs:
        with suppress(OSError):
            if each.samefile(path):
                raise InputError(f"{path.name} is a file that is read, and would be lost. Write to another.")


def stamp_of(path: Path) -> Stamp | None:
    """Return a stamp that changes when the file does. A file that cannot be found has none."""
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
    except OSError:
        return None
