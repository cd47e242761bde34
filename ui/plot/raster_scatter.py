"""Dots that are too many to draw one by one are counted into pixels, so every one of them shows."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QPainter

from mllab.base.arrays import Array
from mllab.figures.marks import Dots
from mllab.scene.messages import VALUE_SHADES

from ..style.theme import colour, image_of, tints, value_colours
from .layer import Layer, Stack

_HOLLOW_TINT = 0.5


class RasterScatter(Layer):
    def __init__(self, stack: Stack) -> None:
        super().__init__(stack, depth=1.5)
        self._groups: Sequence[Dots] = ()
        self._drawn_for: object = None

    @property
    def in_use(self) -> bool:
        return bool(self._groups)

    def display(self, groups: Sequence[Dots]) -> None:
        if groups or self._groups:
            self._groups = groups
            self._drawn_for = None
            # Crosses that are counted into pixels would vanish under their points, so they darken them from above.
            crosses = all(dots.shape == "cross" for dots in groups)
            self.depth = 1.9 if crosses else 1.5
            self.opacity = 0.4 if crosses else 1
            self.update()

    def paint(self, painter: QPainter) -> None:
        area = self.stack.area.toRect()
        if (view := (area, self.stack.visible)) != self._drawn_for:
            self._drawn_for = view
            self._pixels = self._counted(area.left(), area.top(), area.width(), area.height())
        painter.drawImage(area.topLeft(), image_of(self._pixels, clear_parts=True))

    def _counted(self, left: int, top: int, width: int, height: int) -> Array:
        """Each pixel takes the mean colour of the dots that cover it, so that no class hides another."""
        cells = []
        paints = []
        for dots in self._groups:
            # NumPy is many times faster down a column whose values are adjacent.
            x, y = self.stack.to_pixels(np.asfortranarray(dots.points)).T
            inside = (x >= left - 1) & (x < left + width + 1) & (y >= top - 1) & (y < top + height + 1)
            cells.append((y[inside] - top + 1).astype(np.intp) * (width + 2) + (x[inside] - left + 1).astype(np.intp))
            if dots.shades is None:
                paints.append(np.full(len(cells[-1]), _paint_of(dots), dtype=np.uint32))
            else:
                paints.append(value_colours(1.0)[(dots.shades[inside] * (VALUE_SHADES - 1)).astype(np.intp)])
        cell = np.concatenate(cells)
        paint = np.concatenate(paints)

        def covering(weights: Array | None) -> Array:
            sums = np.bincount(cell, weights, (width + 2) * (height + 2)).astype(np.float32).reshape(height + 2, -1)
            total = sums[1:-1, :-2] + sums[1:-1, 1:-1]
            for neighbours in (sums[1:-1, 2:], sums[:-2, 1:-1], sums[2:, 1:-1]):
                total += neighbours
            return total

        counts = covering(None)
        pixels = np.where(counts > 0, np.uint32(0xFF000000), np.uint32(0))
        counts = counts.clip(1, np.inf)
        for shift in (16, 8, 0):
            pixels |= (covering(paint >> shift & 255) / counts).astype(np.uint32) << shift
        return pixels


def _paint_of(dots: Dots) -> int:
    return int(tints(colour(dots.ink), np.array([1.0 if dots.filled or dots.shape == "cross" else _HOLLOW_TINT]))[0])
