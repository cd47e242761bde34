"""NumPy's .npy and .npz files. Pickles are never loaded."""

import io
import math
import posixpath
from collections.abc import Callable
from functools import partial
from typing import IO

from numpy.lib import format as npy

from mllab.base.arrays import Array
from mllab.base.errors import InputError
from mllab.tables.formats.archive import ZIP, damage_reported, likely_tables, member_names, open_archive
from mllab.tables.formats.named_arrays import Stored, table_of
from mllab.tables.table_building import ReadingContext, Table
from mllab.tables.table_limits import check_unpacked

_KIND = "a NumPy file"


def recognises(content: bytes, suffix: str) -> bool:
    zipped = {name.endswith(".npy") for name in likely_tables(member_names(content))} == {True}
    return content.startswith(npy.MAGIC_PREFIX) or zipped or (suffix == ".npz" and content.startswith(ZIP))


def read(context: ReadingContext, content: bytes) -> Table:
    with damage_reported(context.name, _KIND):
        if content.startswith(ZIP):
            archive = open_archive(context.name, content)
            members = [member for member in likely_tables(archive.namelist()) if member.endswith(".npy")]
            start = posixpath.commonprefix(members).rfind("/") + 1  # past a folder that holds them all
            stored = {member[start:-4]: _described(context.name, partial(archive.open, member)) for member in members}
        else:
            stored = {"": _described(context.name, partial(io.BytesIO, content))}
    return table_of(context, stored)


def _described(name: str, opener: Callable[[], IO[bytes]]) -> Stored:
    with opener() as file:
        header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = header(file, max_header_size=100_000)

    def load() -> Array:
        if dtype.hasobject:
            raise InputError(
                f"{name} holds Python objects, which are unsafe to load. Save arrays of numbers or strings."
            )
        check_unpacked(name, size=math.prod(shape) * dtype.itemsize)
        with damage_reported(name, _KIND), opener() as file:
            return npy.read_array(file, allow_pickle=False, max_header_size=100_000)

    return Stored(shape, load, sum(math.prod(dtype[field].shape) for field in dtype.names) if dtype.names else None)
