"""A first look at each column of a table: its kind, its range, its gaps, and its histogram by class."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.data.column_edits import columns_of
from mllab.data.points import Points

Role = Literal["target", "feature", "unused"]
Kind = Literal["classes", "text", "integer", "real", "empty"]
_MOST_BINS = 30


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    name: str
    role: Role
    kind: Kind
    gaps: int
    low: float
    high: float
    """These are the least and the greatest value. They are NaN for text, classes and an empty column."""
    edges: Floats
    """Bin b holds the values from `edges[b]` up to, but without, `edges[b + 1]`."""
    labels: tuple[str, ...]
    """If each bin holds a single value, these name the values."""
    counts: Ints
    """The shape is (classes + 1, bins). The last row counts the objects that have no class."""
    chosen: Ints
    """These count in the same way, but only the chosen objects."""


def summarise(points: Points, chosen: Ints) -> list[ColumnSummary]:
    """Summarise the target, the features and the unused columns, over all rows."""
    roles: dict[str, Role] = dict.fromkeys(points.spare, "unused")
    groups = np.full(len(points), len(points.classes))
    if points.classes:
        groups = np.where(points.labelled, points.y, groups)
    summaries = []
    if points.supervised:
        classes = tuple(map(str, points.classes))
        summaries.append(_summary(points, points.target_name, "target", _answers(points), classes, groups, chosen))
    for name, values in columns_of(points).items():
        texts = tuple(points.levels.get(name, ()))
        summaries.append(_summary(points, name, roles.get(name, "feature"), values, texts, groups, chosen))
    return summaries


def rows_in_bins(points: Points, column: ColumnSummary, first: int, last: int) -> Ints:
    """Find the rows that the bins from `first` to `last` count."""
    values = _answers(points) if column.role == "target" else columns_of(points)[column.name]
    return np.flatnonzero((column.edges[first] <= values) & (values < column.edges[last + 1]))


def _answers(points: Points) -> Floats:
    return np.where(points.labelled, points.y, np.nan)


def _summary(
    points: Points, name: str, role: Role, values: Floats, texts: tuple[str, ...], groups: Ints, chosen: Ints
) -> ColumnSummary:
    values = np.ascontiguousarray(values)
    known = values[~np.isnan(values)]
    low = high = math.nan
    kind: Kind
    if texts:
        kind = "classes" if role == "target" else "text"
        edges, labels = np.arange(len(texts) + 1.0), texts
    elif not len(known):
        kind = "empty"
        edges, labels = np.zeros(1), ()
    else:
        low, high = float(known.min()), float(known.max())
        kind = "integer" if (known == known.round()).all() else "real"
        edges, labels = _bins(low, high, kind == "integer", len(known))
    # NaN sorts after every edge, so the gaps fall in one more bin, which is then cut off.
    cells = groups * len(edges) + np.searchsorted(edges, values, side="right") - 1
    shape = len(points.classes) + 1, len(edges)

    def counted(some: Ints) -> Ints:
        return np.bincount(some, minlength=math.prod(shape)).reshape(shape)[:, :-1]

    gaps = len(values) - len(known)
    return ColumnSummary(name, role, kind, gaps, low, high, edges, labels, counted(cells), counted(cells[chosen]))


def _bins(low: float, high: float, are_whole: bool, count: int) -> tuple[Floats, tuple[str, ...]]:
    """Choose bins of one round width. A few whole numbers get a bin each."""
    above = np.nextafter(high, np.inf)
    if low == high:
        return np.array([low, above]), (f"{low:.12g}",)
    if high - low < 1e-12 * abs(high) + 1e-300:
        return np.array([low, above]), ()
    if are_whole and high - low < _MOST_BINS:
        return np.arange(low, high + 2), tuple(map(str, range(int(low), int(high) + 1)))
    least_width = (high - low) / min(2 * math.sqrt(count) + 2, _MOST_BINS)
    power = math.floor(math.log10(least_width))
    digit = next((digit for digit in (1, 2, 5) if digit * 10.0**power >= least_width), 10)
    width = digit * 10.0**power
    # The edges are read from decimals, as the values were: 3 × 0.1 is more than 0.3, and would put 0.3 a bin too low.
    multiples = range(math.floor(low / width) - 1, math.floor(high / width) + 3)
    edges = np.array([float(f"{multiple * digit}e{power}") for multiple in multiples])
    first, last = np.searchsorted(edges, [low, high], side="right") - 1
    return edges[first : last + 2], ()
