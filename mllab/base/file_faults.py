"""Naming the reason why a file cannot be read or written.

On Windows a program such as Excel keeps others out of a file that it has open. Python calls that a denied permission.
"""

import os
import sys
from pathlib import Path

HELD = "it is open in another program, so close it there and try again"

_SHARING_VIOLATION = 32
_LOCK_VIOLATION = 33
_RIGHT_TO_READ_AND_DELETE = 0x80010000
_SHARED_WITH_ALL = 7


def cause_of(error: OSError, path: Path) -> str:
    """Give the words that follow "Could not open the file:" in a message."""
    if isinstance(error, PermissionError) and is_held(path):
        return HELD
    return error.strerror or str(error)


def is_held(path: Path) -> bool:
    """Tell whether another program keeps the file from being read or replaced."""
    if sys.platform == "win32":
        import _winapi

        asked = (_RIGHT_TO_READ_AND_DELETE, _SHARED_WITH_ALL, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        try:
            _winapi.CloseHandle(_winapi.CreateFile(os.fspath(path), *asked))
        except OSError as error:
            return error.winerror in (_SHARING_VIOLATION, _LOCK_VIOLATION)
    return False
