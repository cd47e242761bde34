"""A plot is painted as a stack of layers, in one pass. Qt's scene would call each one many times, empty or not."""

from operator import attrgetter

import numpy as np
from PySide6.QtCore import QMargins, QRect, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from mllab.base.arrays import Floats
from mllab.figures.marks import Bounds


class Stack:
    """Places are turned into pixels here, since Qt's transforms fail on very large or small units."""

    def __init__(self, widget: QWidget) -> None:
        self.widget = widget
        self.layers: list[Layer] = []
        self.paints_margins = True
        """This is false while only the inside is being painted again."""
        self.fit(Bounds(0, 1, 0, 1), QRectF(0, 0, 1, 1))

    def fit(self, visible: Bounds, area: QRectF) -> None:
        """Show the `visible` part of the plane in this rectangle of pixels."""
        self.visible = visible
        self.area = area
        self.inside = area.toAlignedRect() + QMargins(1, 1, 1, 1)
        """Most changes are confined to these pixels, with a rim for rounding, and spare the axes' numbers."""
        self._low = visible.low
        self._scale = np.array([area.width(), -area.height()]) / visible.size
        self._corner = np.array([area.left(), area.bottom()])
        self.widget.update()

    def to_pixels(self, points: Floats) -> Floats:
        pixels: Floats = (points - self._low) * self._scale + self._corner
        return pixels

    def paint(self, painter: QPainter, changed: QRect) -> None:
        self.paints_margins = not self.inside.contains(changed)
        for layer in sorted(self.layers, key=attrgetter("depth")):
            if layer.in_use:
                painter.save()
                painter.setOpacity(layer.opacity)
                layer.paint(painter)
                painter.restore()


class Layer:
    """A layer of greater depth is painted over one of less."""

    def __init__(self, stack: Stack, depth: float) -> None:
        self.stack = stack
        self.depth = depth
        self.opacity = 1.0
        stack.layers.append(self)

    @property
    def in_use(self) -> bool:
        """Tell whether there is anything to paint."""
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    def update(self) -> None:
        self.stack.widget.update(self.stack.inside)

    def set_opacity(self, opacity: float) -> None:
        if opacity != self.opacity:
            self.opacity = opacity
            self.update()
