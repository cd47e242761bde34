"""How numbered messages cross the pipe between the window and its own worker."""

import os
import pickle
import struct
from typing import Any, BinaryIO

HEADER = struct.Struct("<Q")


def pack(number: int, message: object) -> bytes:
    body = pickle.dumps((number, message), protocol=5)
    return HEADER.pack(len(body)) + body


def unpack(body: bytes) -> tuple[int, Any]:
    number, message = pickle.loads(body)
    return number, message


def take_standard_input() -> BinaryIO:
    """The pipe from the parent, moved out of the way.

    On Windows, loading some libraries hangs while another thread waits on standard input.
    """
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe
