"""Parquet files, which need the optional pyarrow."""

import io
import re
from importlib.util import find_spec
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.tables.cells import Cells
from mllab.tables.column import ColumnHeading, number_column
from mllab.tables.formats.archive import damage_reported
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Table, build_table, uniquely_named
from mllab.tables.table_limits import check_shape, check_unpacked

_KIND = "a Parquet file"
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_ROWS_IN_A_BLOCK = 10_000


def recognises(content: bytes, suffix: str) -> bool:
    return content.startswith((b"PAR1\x15", b"PAR1\x19"))


def read(context: ReadingContext, content: bytes) -> Table:
    if find_spec("pyarrow") is None:
        raise InputError(
            f"{context.name} is a Parquet file, which needs pyarrow. Install it, or mllab with the extra: "
            'pip install ".[parquet]". Or save the table as CSV.'
        )
    import pyarrow as arrow

    with damage_reported(context.name, _KIND):
        stored = _loaded(context.name, content)
        names = stored.column_names
    headings = uniquely_named(
        ColumnHeading(name, "ignored" if _PANDAS_INDEX.fullmatch(name) else None) for name in names
    )
    lines = np.arange(1, stored.num_rows + 1)
    reading = Reading(format="parquet")
    for_one_column = ReadingContext(context.name, reading, lambda share: None)
    columns = []
    for heading, values in zip(headings, stored.columns, strict=True):
        if arrow.types.is_integer(values.type) or arrow.types.is_floating(values.type):
            columns.append(number_column(heading, values.cast("float64", safe=False).to_numpy()))
        else:
            columns += build_table(for_one_column, [heading], [_cells(context.name, values)], lines, {"."}).columns
        context.progress(len(columns) / len(headings))
    return Table(tuple(columns), lines, True, reading=reading)


def _loaded(name: str, content: bytes) -> Any:
    import pyarrow as arrow
    from pyarrow import compute, parquet

    about = parquet.read_metadata(io.BytesIO(content))
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    check_shape(name, rows, about.num_columns)
    if not rows * about.num_columns:
        raise InputError(f"{name} has no rows.")
    fields = about.schema.to_arrow_schema()
    for field in fields:
        if arrow.types.is_nested(getattr(field.type, "storage_type", field.type)):
            raise InputError(f"In {name}, column '{field.name}' holds lists or records. Save the table without it.")
    fixed_width = sum(max(about.schema.column(at).length, 0) for at in range(about.num_columns))
    check_unpacked(name, size=sum(group.total_byte_size for group in groups), cells=rows * about.num_columns)
    check_unpacked(name, size=rows * fixed_width)
    # A text that repeats is stored once, and is kept so until the size of all its copies is known.
    table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=fields.names).read(use_threads=False)
    table.validate(full=True)
    coded = [part for column in table.columns if arrow.types.is_dictionary(column.type) for part in column.chunks]
    lengths = (compute.binary_length(part.dictionary).take(part.indices) for part in coded)
    check_unpacked(name, size=sum(compute.sum(each, min_count=0).as_py() for each in lengths))
    return table


def _cells(name: str, values: Any) -> Cells:
    import pyarrow as arrow

    if arrow.types.is_timestamp(values.type):
        # Without its zone a time is in UTC, and needs no table of zones, which Windows lacks.
        values = values.cast(arrow.timestamp(values.type.unit))
    cells = Cells()
    with damage_reported(name, "a table of numbers, texts and dates"):
        for start in range(0, len(values), _ROWS_IN_A_BLOCK):
            cells.extend(values.slice(start, _ROWS_IN_A_BLOCK).cast("string").fill_null("").to_pylist())
    return cells
