"""MATLAB's .mat files of versions 5 to 7, which Octave and SciPy write too.

SciPy's reader trusts a file: a false size takes the memory, and a false type ends the process. So the sizes and types
of a variable's parts are checked before SciPy is given it.
"""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Array
from mllab.base.errors import InputError
from mllab.tables.cells import number_text
from mllab.tables.formats.archive import damage_reported
from mllab.tables.formats.named_arrays import Stored, table_of
from mllab.tables.table_building import ReadingContext, Table
from mllab.tables.table_limits import MOST_COLUMNS, check_shape, check_unpacked

_KIND = "a MATLAB file"
_HEADER_BYTES = 128
_TAG_BYTES = 8
# The types of a file's parts.
_MATRIX = 14
_COMPRESSED = 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
# The classes of its variables.
_CELL = 1
_CHAR = 4
_SPARSE = 5
_NUMERIC = range(6, 16)
_OBJECT = 17
_COMPLEX_FLAG = 0x800


class _Variable(NamedTuple):
    name: str
    kind: int
    shape: tuple[int, ...]
    is_complex: bool
    body: memoryview


def recognises(content: bytes, suffix: str) -> bool:
    return bool(re.match(rb"MATLAB 5\.0 MAT-file", content))


def read(context: ReadingContext, content: bytes) -> Table:
    header = content[:_HEADER_BYTES]
    with damage_reported(context.name, _KIND):
        if header[124:] not in (b"\0\1IM", b"\1\0MI"):
            raise ValueError("it has no header of version 5 to 7")
        order = "<" if header.endswith(b"IM") else ">"
        found = [_variable(body, order) for body in _unpacked(context.name, content, order)]
    # What has no name is MATLAB's own store of objects.
    variables = [variable for variable in found if variable.name]
    stored = {}
    for variable in variables:
        shape = _shape(variable, variables)
        stored[variable.name] = Stored(shape, partial(_loaded, context.name, header, order, variable, shape))
    objects = [variable.name for variable in variables if not _is_array(variable)]
    needed = [name for name in objects if re.fullmatch(r"(?i)x|y|targets?|labels?", name)]
    if needed or (objects and not any(array.shape for array in stored.values())):
        raise InputError(
            f"In {context.name}, '{(needed or objects)[0]}' is a struct, a table or another object, which cannot be "
            "read. In MATLAB, save a matrix X with a vector or a cellstr y, or write a CSV file with writetable."
        )
    return table_of(context, stored)


def _parts(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """Yield the type and the bytes of each part. A part of up to four bytes lies within its tag."""
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        at += _TAG_BYTES
        if kind >> 16:
            yield kind & 0xFFFF, data[at - 4 : at][: kind >> 16]
            continue
        if at + size > len(data):
            raise ValueError("it ends too soon")
        yield kind, data[at : at + size]
        at += size if kind == _COMPRESSED else size + -size % _TAG_BYTES


def _unpacked(name: str, content: bytes, order: str) -> Iterator[memoryview]:
    """Yield the bytes of each variable. A compressed one states its size first, and is held to it."""
    parts = list(islice(_parts(memoryview(content)[_HEADER_BYTES:], order), MOST_COLUMNS + 1))
    check_shape(name, columns=len(parts))
    sizes = [
        struct.unpack(f"{order}II", zlib.decompressobj().decompress(data, _TAG_BYTES))[1]
        if kind == _COMPRESSED
        else len(data)
        for kind, data in parts
    ]
    check_unpacked(name, size=sum(sizes))
    for (kind, data), size in zip(parts, sizes, strict=True):
        if kind == _COMPRESSED:
            stream = zlib.decompressobj()
            data = memoryview(stream.decompress(data, _TAG_BYTES + size + 1))[_TAG_BYTES:]
            if not stream.eof:
                raise ValueError("a variable is not of its stated size")
        yield data


def _variable(body: memoryview, order: str) -> _Variable:
    flags, shape, name = (data for _, data in islice(_parts(body, order), 3))
    word, _ = struct.unpack(f"{order}II", flags)
    kind = word & 0xFF
    if kind == _OBJECT:
        # An object has no shape, so its name comes sooner.
        return _Variable(str(shape, "latin-1"), kind, (), False, body)
    sizes = struct.unpack(f"{order}{min(len(shape) // 4, 32)}I", shape)
    if len(sizes) < 2:
        raise ValueError("a variable has no shape")
    return _Variable(str(name, "latin-1"), kind, sizes, bool(word & _COMPLEX_FLAG), body)


def _is_array(variable: _Variable) -> bool:
    return variable.kind in (_CELL, _CHAR, _SPARSE, *_NUMERIC)


def _shape(variable: _Variable, variables: list[_Variable]) -> tuple[int, ...]:
    """MATLAB has only matrices. Tell which stand for a vector, and which for a single value."""
    shape = variable.shape[:-1] if variable.kind == _CHAR else variable.shape
    if not _is_array(variable) or math.prod(shape) <= 1:
        return ()
    if len(shape) == 2 and shape[0] == 1:
        is_one_object = variable.name == "X" and sum(math.prod(other.shape) == shape[1] for other in variables) == 1
        return shape if is_one_object else shape[1:]
    return shape


def _loaded(name: str, header: bytes, order: str, variable: _Variable, shape: tuple[int, ...]) -> Array:
    from scipy.io import loadmat

    with damage_reported(name, _KIND):
        _check_parts(name, variable, order)
        tag = struct.pack(f"{order}II", _MATRIX, len(variable.body))
        file: Any = io.BytesIO(b"".join([header, tag, variable.body]))  # SciPy's stubs admit only paths
        array = loadmat(file)[variable.name]
        if variable.kind == _SPARSE:
            sparse = array.tocsc()
            sparse.check_format(full_check=True)
            array = sparse.toarray()
        elif variable.kind == _CELL:
            array = np.frompyfunc(_cell_text, 1, 1)(array)
        return np.asarray(array).reshape(shape)


def _check_parts(name: str, variable: _Variable, order: str) -> None:
    parts = islice(_parts(variable.body, order), 3, None)
    if variable.kind != _CELL:
        expected = (3 if variable.kind == _SPARSE else 1) + variable.is_complex
        kinds = [kind for kind, _ in islice(parts, expected + 1)]
        too_long = variable.kind == _CHAR and math.prod(variable.shape) > len(variable.body)
        if len(kinds) != expected or not _PLAIN_TYPES.issuperset(kinds) or too_long:
            raise ValueError("a variable's parts do not fit its class")
        return
    for _, body in parts:
        if not body:
            continue
        cell = _variable(body, order)
        values = math.prod(cell.shape[:-1] if cell.kind == _CHAR else cell.shape)
        if cell.kind not in (_CHAR, *_NUMERIC) or values > 1 or cell.is_complex:
            raise InputError(f"In {name}, each cell of '{variable.name}' must hold one real number or one text.")
        _check_parts(name, cell, order)


def _cell_text(cell: Array) -> str:
    if not cell.size:
        return ""
    return str(cell.item()) if cell.dtype.kind == "U" else number_text(float(cell.item()))
