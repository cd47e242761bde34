"""LIBSVM's sparse text: a label, then index:value for each feature that is not 0."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.tables.column import ColumnHeading, number_column
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Table
from mllab.tables.table_limits import check_shape, check_unpacked

_NUMBER = r"[-+]?+(?:\d++\.?+\d*+|\.\d++|(?i:nan))(?:[eE][-+]?+\d++)?+"
_LINE = re.compile(rf"\s*+{_NUMBER}(?:\s++\d++:{_NUMBER})*+\s*+", re.ASCII)
_UNUSED = re.compile(r"#.*|\sqid:\d+")
_LINES_IN_A_BATCH = 2000


def recognises(head: list[str]) -> bool:
    # A line may have a label alone.
    seconds = [words[1] for line in head[:50] if len(words := _bare(line).split(None, 2)) > 1]
    pairs = [word for word in seconds if re.fullmatch(rf"\d+:{_NUMBER}", word)]
    clock_times = (
        all(re.fullmatch(r"\d\d?:[0-5]\d", pair) for pair in pairs) and max(line.count(":") for line in head) < 2
    )
    return (
        2 * len(pairs) > len(seconds)
        and not clock_times
        and any(_LINE.match(line) and "," not in line for line in head)
    )


def read(context: ReadingContext, lines: list[str]) -> Table:
    filled = [(number, bare) for number, line in enumerate(lines, 1) if (bare := _bare(line))]
    if not filled:
        raise InputError(f"{context.name} has no rows.")
    check_shape(context.name, rows=len(filled))
    parts = []
    for start in range(0, len(filled), _LINES_IN_A_BATCH):
        parts.append(_parse(context.name, filled[start : start + _LINES_IN_A_BATCH], len(filled)))
        context.progress(0.9 * start / len(filled))
    labels, counts, indices, values = (np.concatenate(part) for part in zip(*parts, strict=True))
    numbers = np.array([number for number, _ in filled], np.int64)
    rows = np.repeat(np.arange(len(filled)), counts)
    lowest = int(indices.min(initial=1))
    highest = int(indices.max(initial=0))
    check_shape(context.name, columns=highest - lowest + 2)
    places = np.sort(rows * (highest + 1) + indices, kind="stable")
    if (twice := places[1:][np.diff(places) == 0]).size:
        row, index = divmod(twice[0], highest + 1)
        raise InputError(f"Line {numbers[row]} gives feature {index} twice. Remove one of the values.")
    features = np.zeros((highest + 1, len(filled)))
    features[indices, rows] = values
    columns = [
        number_column(ColumnHeading(f"feature {index}"), features[index]) for index in range(lowest, highest + 1)
    ]
    columns.append(number_column(ColumnHeading("label", "target"), labels))
    return Table(tuple(columns), numbers, True, reading=Reading(format="libsvm", encoding=context.reading.encoding))


def with_features(table: Table, names: Sequence[str]) -> Table:
    """A feature that is 0 throughout leaves no trace in a file, but another table may have it."""
    absent = [name for name in names if re.fullmatch(r"feature \d+", name) and name not in table.names]
    zeros = (number_column(ColumnHeading(name), np.zeros(len(table.lines))) for name in absent)
    return replace(table, columns=(*table.columns, *zeros))


def _bare(line: str) -> str:
    return (_UNUSED.sub("", line) if "#" in line or "q" in line else line).strip()


def _parse(name: str, lines: list[tuple[int, str]], all_rows: int) -> tuple[Floats, Ints, Ints, Floats]:
    """Return the labels, the number of pairs in each line, and the pairs' indices and values."""
    for number, line in lines:
        if not _LINE.fullmatch(line):
            raise InputError(f"Line {number}: '{line:.60}' is not a label and index:value pairs, as in 1 1:0.5 3:2.")
    counts = np.array([line.count(":") for _, line in lines], np.int64)
    check_shape(name, columns=int(counts.max()))
    numbers = np.array(" ".join(line for _, line in lines).replace(":", " ").split(), np.float64)
    starts = np.cumsum(2 * counts + 1) - (2 * counts + 1)
    indices, values = np.delete(numbers, starts).reshape(-1, 2).T
    highest = int(min(indices.max(initial=0), 2**31))
    check_shape(name, columns=highest)
    check_unpacked(name, cells=highest * all_rows)
    return numbers[starts], counts, indices.astype(np.int64), values
