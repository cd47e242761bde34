"""What a panel shows: a plot made of marks, or a table of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.figures.handle import Handle
from mllab.figures.marks import Bounds, Ink, Mark, Text, xy

UNDER = 0
"""A study's last figure may have this in place of a width. It then lies under the others."""


@dataclass(frozen=True, eq=False)
class Spots:
    """Spots are places in a figure that stand for objects, which a click picks, or for a model's parts."""

    kind: Literal["object", "part"]
    points: Floats
    numbers: Ints
    upright: bool = False
    """Upright spots are bars, so only the pointer's x matters."""


class Dial(NamedTuple):
    """A dial is a slider that belongs to one figure. Unless it has a span, it runs from 0 to its last stop's number."""

    stops: tuple[str, ...]
    """These name the whole values, such as "flat" and "lifted"."""
    value: float
    option: str = ""
    """In a study's figure, the dial sets the option with this key."""
    span: tuple[float, float, float] | None = None
    """These are the first value, the last, and the distance between two notches."""


@dataclass(frozen=True, eq=False)
class Figure:
    marks: Sequence[Mark]
    window: Bounds
    x_label: str = ""
    y_label: str = ""
    """A figure without labels is a diagram, and has no axes."""
    caption: str = ""
    legend: Sequence[tuple[str, Ink]] = ()
    ratio: float | None = None
    """So many units up are drawn as long as one unit across. None leaves the two scales free."""
    spots: Spots | None = None
    x_ticks: Sequence[tuple[float, str]] | None = None
    y_ticks: Sequence[tuple[float, str]] | None = None
    """Each tick is a place and a text, which is shown in place of a number."""
    handle: Handle[Any] | None = None
    numbers: Mapping[str, Array] | None = None
    """These named columns of equal length are exported. Without them the marks are exported, as they are drawn."""
    pinned_numbers: Mapping[str, Array] | None = None
    """These are the numbers of the ghost that lies under the figure."""
    dial: Dial | None = None
    is_pinned: bool | None = None
    """Where the user can turn between the present model and a pinned one, this says which is shown."""
    hint: str = field(default="", kw_only=True)
    """This says what the user can do here. The window shows it after the caption, and an export leaves it out."""


@dataclass(frozen=True, eq=False)
class Listing:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    highlighted: Sequence[int] = ()
    kind: Literal["object", "part"] = "part"
    numbers: Sequence[int] = ()
    """Each row stands for the object or part with this number."""
    handle: Handle[Any] | None = None
    is_pinned: bool | None = None
    """Where the user can turn between the present model and a pinned one, this says which is shown."""
    hint: str = field(default="", kw_only=True)
    """This says what the user can do here. The window shows it after the caption, and an export leaves it out."""


Syntax = Literal["title", "formula", "plain", "keyword", "function", "comment", "literal"]


class Span(NamedTuple):
    text: str
    syntax: Syntax


@dataclass(frozen=True, eq=False)
class Code(Listing):
    """Source code is a listing of one column. Each of its `lines` is also cut into spans, to be coloured."""

    lines: Sequence[Sequence[Span]] = ()


@dataclass(frozen=True, eq=False)
class Focus:
    """The focus is what the user is attending to."""

    spot: Floats | None = None
    """This is the probe's place or the picked object, as the model sees it."""
    part: int | None = None
    aspect: float = 1.5
    """The aspect is the panel's width over its height."""
    picked: int | None = None
    """This is the picked object's number in the training sample, if it is one of those."""
    dial: float | None = None
    """The user has moved this panel's dial to here."""
    height: float = 400.0
    """The panel is so many pixels high, at the scale at which a `Text` is 11 pixels."""

    @property
    def is_low(self) -> bool:
        """A panel in the row under the canvas has room for few lines of text."""
        return self.height < 260


@dataclass(frozen=True, eq=False)
class Explanation:
    lines: Sequence[str]
    marks: Sequence[Mark] = ()


def nothing_to_show(reason: str, hint: str = "") -> Figure:
    return Figure([Text(xy(0.5, 0.5), "muted", text=reason)], Bounds(0, 1, 0, 1), hint=hint)


def with_hint(words: str, hint: str) -> str:
    """Join a caption or a sentence to its hint, as the window shows them."""
    if not (words and hint):
        return words or hint
    return f"{words} {hint}" if words.endswith((".", "?", "!")) else f"{words}. {hint}"


def round_range(low: float, high: float) -> tuple[float, float]:
    """Widen a range a little, to round numbers, so that axes seldom move."""
    span = high - low if high - low > 1e-13 * abs(high) + 1e-200 else abs(high) or 1.0
    unit = 2.0 ** np.floor(np.log2(span / 4))
    return float(np.floor(low / unit - 0.1) * unit), float(np.ceil(high / unit + 0.1) * unit)
