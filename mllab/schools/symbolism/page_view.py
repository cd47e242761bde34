"""Diagrams with much text are laid out in pixels, from the top left corner, so that they know what fits."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Floats, Ints
from mllab.figures.figure import Focus
from mllab.figures.marks import Bounds, Dots, Ink, Mark, Text, rectangles, xy

LINE = 15
"""A line of text is so many pixels high."""
_AXES = (50, 36)
_TEXT_MARGIN = 4
_LOW_PANEL = 70
_HALL_TYPE = 13 / 11


def page_size(focus: Focus) -> tuple[float, float]:
    """Give a diagram's width and height. It also has the room that axes would take."""
    return focus.height * focus.aspect + _AXES[0], focus.height + _AXES[1]


def is_low(focus: Focus) -> bool:
    """Tell whether the panel has room for only four lines of text, as one under the canvas has in a hall."""
    return focus.height < _LOW_PANEL


def low_page_size(focus: Focus) -> tuple[float, float]:
    """Give a low diagram's width and height, allowing for a hall's larger type and a caption of two lines."""
    return page_size(focus)[0] / _HALL_TYPE, 4 * LINE + 2


def page(width: float, height: float) -> Bounds:
    return Bounds(0, width, -height, 0)


def at(across: ArrayLike, down: ArrayLike) -> Floats:
    return xy(across, np.negative(down))


def block(left: float, top: float, width: float, height: float) -> Floats:
    return rectangles(at(left, top + height), at(left + width, top))


def text_width(text: str) -> float:
    """Estimate a text's width generously, from its narrow, ordinary and broad letters."""
    return sum(3.4 if letter in " .,:;()il₁" else 10.5 if letter in "mwMW✓✗→%" else 6.9 for letter in text)


def words(text: str, across: float, down: float, ink: Ink = "ink", side: Literal["left", "right"] = "right") -> Text:
    """Set a text that starts at this place or, on its left side, ends there."""
    shift = text_width(text) / 2 if side == "left" else _TEXT_MARGIN
    return Text(at(across - shift, down), ink, text=text, anchor="centre" if side == "left" else "right")


def zoomed(mark: Mark, zoom: float) -> Mark:
    """Enlarge a text or a dot, for a page that was laid out so many times smaller than its panel."""
    if isinstance(mark, Text):
        return replace(mark, zoom=zoom)
    return replace(mark, size=mark.size * zoom) if isinstance(mark, Dots) else mark


def class_dots(points: Floats, labels: Ints, size: float | Floats, opacity: float = 1.0) -> list[Dots]:
    sizes = np.broadcast_to(size, len(labels))
    return [
        Dots(points[labels == k], k, opacity, size=sizes[labels == k], shape="class")
        for k in np.unique(labels).tolist()
    ]


def stretched(values: ArrayLike, among: Floats, start: float, end: float) -> Floats:
    """Place values on an axis from `start` to `end`, which spans those `among` with a little to spare."""
    shares = (np.asarray(values) - among.min()) / (np.ptp(among) or 1.0)
    return np.asarray(start + (end - start) * np.clip(0.03 + 0.94 * shares, 0, 1))
