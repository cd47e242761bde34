"""Writing a file so that a failure harms nothing."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.file_faults import HELD, cause_of, is_held

Stamp = tuple[int, int]

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)
"""A virus scanner or a backup holds a file for a moment. These many seconds pass between looks at it."""


def check_writable(path: Path) -> None:
    """Refuse a place where writing is bound to fail, so that no work is done in vain."""
    target = Path(os.path.realpath(path))
    try:
        # Renaming would pass over the file's own protection.
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(errno.EACCES, "it is read-only, or not a plain file")
        # On Windows, `tempfile` would go on trying new names in a folder that is closed to the user.
        trial = _draft_beside(target)
        trial.touch(exist_ok=False)
        with suppress(OSError):
            trial.unlink()
        if _stays_held(target):
            raise PermissionError(errno.EACCES, HELD)
    except OSError as error:
        raise _not_saved(path, error) from None


def _draft_beside(target: Path) -> Path:
    return target.parent / f".{uuid.uuid4().hex}.tmp"


def _stays_held(path: Path) -> bool:
    for pause in _PAUSES:
        if not is_held(path):
            return False
        time.sleep(pause)
    return True


def _replace(draft: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def _not_saved(path: Path, error: OSError) -> InputError:
    cause = cause_of(error, path)
    advice = "" if cause == HELD else "; try another place"
    return InputError(f"Could not save {path}: {cause}. Nothing was changed{advice}.")


def write_safely(path: Path, content: bytes) -> None:
    """Write beside the file and then replace it, so that a failure leaves the old one whole."""
    check_writable(path)
    target = path.resolve()
    draft = _draft_beside(target)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _replace(draft, target)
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
