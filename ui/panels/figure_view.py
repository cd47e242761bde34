"""Draws a figure, and reports what the pointer does in it."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from mllab.contract.figures import Figure

from ..plot.plot import Plot

_REACH = 12


class FigureView(Plot):
    picked, pointed = Signal(object), Signal(object)
    """An object's or a part's number, or None."""
    start_dragged, start_released = Signal(object), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self._axes: object = None
        self._dragging: Figure | None = None
        self._pressed = False

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        axes = (figure.x_label, figure.y_label, figure.x_ticks, figure.y_ticks)
        if (axes, figure.window, figure.square) != self._axes:
            self._axes = (axes, figure.window, figure.square)
            self.name_axes(*axes)
            self.look_at(figure.window, 1.0 if figure.square else None)
        self.draw(figure.marks)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor if figure.starter else Qt.CursorShape.ArrowCursor)

    def _spot_at(self, pixel: QPointF, kind: str) -> int | None:
        spots = self.figure.spots if self.figure else None
        if not spots or spots.kind != kind or not len(spots.numbers):
            return None
        offsets = self.to_pixels(spots.points) - np.array([pixel.x(), pixel.y()])
        distances = np.abs(offsets[:, 0]) if spots.upright else np.hypot(*offsets.T)
        return int(spots.numbers[distances.argmin()]) if distances.min() <= _REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.figure or not self.area().contains(event.position()):
            return
        # Where a click sets the start, the other button picks.
        if self.figure.starter and event.button() == Qt.MouseButton.LeftButton:
            self._dragging = self.figure
        self._pressed = True
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and self._dragging.starter:
            self.start_dragged.emit(self._dragging.starter.at(self.to_place(event.position())))
        elif self._pressed and self.figure and self.figure.spots and self.figure.spots.kind == "object":
            self.picked.emit(self._spot_at(event.position(), "object"))
        else:
            self.pointed.emit(self._spot_at(event.position(), "part"))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self.start_released.emit()
        self._dragging, self._pressed = None, False

    def leaveEvent(self, event: object) -> None:
        self.pointed.emit(None)
