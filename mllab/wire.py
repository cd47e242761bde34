"""How numbered messages cross the pipe between the window and its own worker."""

import pickle
import struct
from typing import Any

HEADER = struct.Struct("<Q")


def pack(number: int, message: object) -> bytes:
    body = pickle.dumps((number, message), protocol=5)
    return HEADER.pack(len(body)) + body


def unpack(body: bytes) -> tuple[int, Any]:
    number, message = pickle.loads(body)
    return number, message
