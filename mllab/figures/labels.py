"""Labels near each other move to other sides of their points, so that none covers another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mllab.figures.marks import Bounds, Mark, Text

LETTER_WIDTH = 6.5
_LINE = 15
_GAP = 4
"""These are a letter's width, a line's height and a label's distance from its point, in pixels."""
_SIDES: tuple[Literal["above", "below", "left", "right"], ...] = ("above", "below", "left", "right")
_SHIFTS = {"centre": (0, 0), "left": (-1, 0), "right": (1, 0), "above": (0, 1), "below": (0, -1)}


def labels_apart(marks: Sequence[Mark], window: Bounds, height: float) -> list[Mark]:
    """The window is so many pixels high. Later labels choose first, and one with no free side is left out."""
    pixel = float(window.size[1]) / height
    taken: list[Bounds] = []
    kept: list[Mark] = []
    for mark in reversed(marks):
        if not isinstance(mark, Text):
            kept.append(mark)
            continue
        for label in (mark, *(replace(mark, anchor=side) for side in _SIDES)):
            box = _box(label, pixel)
            if label.anchor == "right" and box.right + _LINE > window.right / pixel:
                # The painter would move it to the left of its point.
                continue
            if not any((box.low < other.high).all() and (other.low < box.high).all() for other in taken):
                taken.append(box)
                kept.append(label)
                break
    return kept[::-1]


def _box(label: Text, pixel: float) -> Bounds:
    half = np.array([LETTER_WIDTH * len(label.text), _LINE]) / 2
    centre = label.points[0] / pixel + np.array(_SHIFTS[label.anchor]) * (half + _GAP)
    return Bounds.between(centre - half, centre + half)
