"""What a panel shows: a plot made of marks, or a table of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.marks import Ink, Mark, Text, Window, xy

if TYPE_CHECKING:
    from mllab.scene.handles import Handle


@dataclass(frozen=True, eq=False)
class Spots:
    """Places in a figure that stand for objects, which a click picks, or for a model's parts."""

    kind: Literal["object", "part"]
    points: Floats
    numbers: Ints
    upright: bool = False
    """Whether each is a bar, so that only the pointer's x matters."""


@dataclass(frozen=True, eq=False)
class Figure:
    marks: Sequence[Mark]
    window: Window
    x_label: str = ""
    y_label: str = ""
    """A figure without labels is a diagram, and has no axes."""
    caption: str = ""
    legend: Sequence[tuple[str, Ink]] = ()
    ratio: float | None = None
    """How many units up are drawn as long as one across, if that matters."""
    spots: Spots | None = None
    x_ticks: Sequence[tuple[float, str]] | None = None
    y_ticks: Sequence[tuple[float, str]] | None = None
    """Places and texts, in place of numbers."""
    handle: "Handle | None" = None
    numbers: Mapping[str, Array] | None = None
    """Named columns of equal length, for export. Without them the marks are exported, as they are drawn."""


@dataclass(frozen=True, eq=False)
class Listing:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    highlighted: Sequence[int] = ()
    kind: Literal["object", "part"] = "part"
    numbers: Sequence[int] = ()
    """The object or part that each row stands for."""
    handle: "Handle | None" = None


@dataclass(frozen=True, eq=False)
class Focus:
    """What the user is attending to."""

    spot: Floats | None = None
    """The probe's place or the picked object, as the model sees it."""
    part: int | None = None
    aspect: float = 1.5
    """A panel's width over its height."""


@dataclass(frozen=True, eq=False)
class Explanation:
    lines: Sequence[str]
    marks: Sequence[Mark] = ()


def nothing_to_show(reason: str) -> Figure:
    return Figure([Text(xy(0.5, 0.5), "muted", text=reason)], Window(0, 1, 0, 1))


def round_range(low: float, high: float) -> tuple[float, float]:
    """A range that holds both ends with some room, on round numbers so that axes seldom move."""
    span = high - low if high - low > 1e-13 * abs(high) + 1e-200 else abs(high) or 1.0
    unit = 2.0 ** np.floor(np.log2(span / 4))
    return float(np.floor(low / unit - 0.1) * unit), float(np.ceil(high / unit + 0.1) * unit)
