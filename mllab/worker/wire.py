"""How numbered messages cross the pipe between the window and its own worker."""

import pickle
import struct
import sys
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO

from mllab.data.points import Points

HEADER = struct.Struct("<Q")
GREETING = b"\0mllab is ready\0"
"""The greeting comes before a worker's first reply, and after whatever was printed as Python started."""
PIPE_BYTES = 2**20


def _framed(body: bytes) -> list[bytes]:
    return [HEADER.pack(len(body)), body]


def read_frame(pipe: BinaryIO) -> bytes | None:
    """Read one frame. Return None once the pipe has closed."""
    header = pipe.read(HEADER.size)
    return pipe.read(HEADER.unpack(header)[0]) if len(header) == HEADER.size else None


def pack_reply(number: int, reply: object) -> list[bytes]:
    return _framed(pickle.dumps((number, reply), protocol=5))


def unpack_reply(body: memoryview) -> tuple[int, Any]:
    number, reply = pickle.loads(body)
    return number, reply


class _Pieces(list[memoryview]):
    """A pickler that writes here copies no large array, and the window sends what it wrote a pipeful at a time."""

    def write(self, data: Any) -> None:
        whole = pickle.PickleBuffer(data).raw()
        self.extend(whole[start : start + PIPE_BYTES] for start in range(0, len(whole), PIPE_BYTES))


class _WithoutPoints(pickle.Pickler):
    points: Points | None = None

    def persistent_id(self, value: object) -> str | None:
        if isinstance(value, Points) and (self.points is None or value is self.points):
            self.points = value
            return "points"
        return None


class _WithPoints(pickle.Unpickler):
    points: Points | None = None

    def persistent_load(self, name: str) -> Points | None:
        return self.points


class RequestCoder:
    """A request is two frames: its points, and the rest. Points that have crossed before are not sent again."""

    def __init__(self) -> None:
        self._points: Points | None = None

    def pack(self, number: int, request: object) -> list[bytes | memoryview]:
        rest = BytesIO()
        pickler = _WithoutPoints(rest, protocol=5)
        pickler.dump((number, request))
        known = self._points
        self._points = pickler.points
        points = _Pieces()
        if self._points is not known:
            pickle.dump(self._points, points, protocol=5)
        return [HEADER.pack(sum(map(len, points))), *points, *_framed(rest.getvalue())]

    def unpack(self, points: bytes, rest: bytes) -> tuple[int, Any]:
        unpickler = _WithPoints(BytesIO(rest))
        if points:
            self._points = pickle.loads(points)
        unpickler.points = self._points
        number, request = unpickler.load()
        return number, request


def widen(pipe: BinaryIO) -> None:
    """Enlarge the pipe. The window moves one pipeful at each turn of its event loop, and Linux's holds only 64 KB."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
