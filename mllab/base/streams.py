"""Keeping an external method's code away from the standard streams, where they carry the lab's own messages.

Replacing `sys.stdout` is not enough: C libraries and child processes write to the file descriptor.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from typing import BinaryIO

_INPUT = 0
_OUTPUT = 1
_ERRORS = 2
_WINDOWS_INPUT = -10
"""Windows numbers the three streams downwards from this one."""


def provide_streams() -> None:
    """A program that was started without a terminal, as by pythonw, lacks standard streams. Give it idle ones."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, f"__{name}__") is None:
            _lead_nowhere(descriptor)
            _hand_down(descriptor)
            mode = "r" if descriptor == _INPUT else "w"
            stream = os.fdopen(descriptor, mode, encoding="utf-8", errors="backslashreplace", closefd=False)
            setattr(sys, f"__{name}__", stream)
            setattr(sys, name, getattr(sys, name) or stream)


def _hand_down(descriptor: int) -> None:
    """Child processes get the stream too. On Windows they would otherwise get a broken pipe."""
    os.set_inheritable(descriptor, True)
    if sys.platform == "win32":
        import msvcrt

        ctypes.windll.kernel32.SetStdHandle(
            _WINDOWS_INPUT - descriptor, ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        )


def take_standard_input() -> BinaryIO:
    """Take over the pipe from the parent process. Whatever else reads standard input finds it empty.

    On Windows, loading some libraries also hangs while another thread waits on standard input.
    """
    provide_streams()
    pipe = os.fdopen(os.dup(_INPUT), "rb")
    _lead_nowhere(_INPUT)
    return pipe


def take_standard_output() -> BinaryIO:
    """Take over the pipe to the parent process. Whatever else is written to standard output goes to standard error."""
    pipe = os.fdopen(_divert_output(), "wb")
    sys.stdout = sys.stderr
    return pipe


@contextmanager
def only_output() -> Iterator[StringIO]:
    """Standard output gets only what is written to the given stream. All else goes to standard error meanwhile."""
    wanted = StringIO()
    kept = _divert_output()
    try:
        with redirect_stdout(sys.stderr):
            yield wanted
    finally:
        _flush()
        os.dup2(kept, _OUTPUT)
        os.close(kept)
    print(wanted.getvalue(), end="")


def _divert_output() -> int:
    """Send standard output to standard error, and return a descriptor of where it led before."""
    provide_streams()
    _flush()
    kept = os.dup(_OUTPUT)
    os.dup2(_ERRORS, _OUTPUT)
    return kept


def _lead_nowhere(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)


def _flush() -> None:
    """Python and C each hold text back, which would otherwise arrive after the descriptor has changed."""
    if sys.__stdout__:
        sys.__stdout__.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
