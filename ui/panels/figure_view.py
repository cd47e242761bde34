"""This view draws a figure, and reports what the pointer does in it."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QRubberBand

from mllab.figures.figure import Figure, Spots
from mllab.figures.marks import Text, xy
from mllab.figures.space import Camera, Space

from ..plot.plot import Plot
from ..style.look import look, px

_REACH = 12
_LEAST_DRAG = 5
_DEGREES_A_PIXEL = 0.4
_TURNS = {Qt.Key.Key_Left: (6, 0), Qt.Key.Key_Right: (-6, 0), Qt.Key.Key_Up: (0, -5), Qt.Key.Key_Down: (0, 5)}


class FigureView(Plot):
    chosen = Signal(object)
    """It carries the numbers of the objects that were clicked or boxed."""
    pointed = Signal(object)
    """It carries a part's number, or None."""
    handle_dragged = Signal(object, object)
    handle_released = Signal()
    figure: Figure | None = None
    hints = True
    """A space says that it can be turned, until it has been. An exported picture cannot be."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Figure")
        self._axes: object = None
        self._dragging: Figure | None = None
        self._corner: QPointF | None = None
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self.camera: Camera | None = None
        """Once the user has turned a space, later ones with the same kind of height are seen from here."""
        self._height_name: str | None = None
        self._grip: QPointF | None = None

    def show_figure(self, figure: Figure) -> None:
        if isinstance(figure, Space):
            if self._height_name not in (None, figure.room.names[2]):
                self.camera = None
            self._height_name = figure.room.names[2]
            figure = figure.turned(self.camera or figure.camera, self.width() / look.scale, self.height() / look.scale)
        self.figure = figure
        self.setAccessibleDescription(figure.caption)
        axes = (figure.x_label, figure.y_label, figure.x_ticks, figure.y_ticks)
        if (axes, figure.window, figure.ratio) != self._axes:
            self._axes = (axes, figure.window, figure.ratio)
            self.name_axes(*axes)
            self.look_at(figure.window, figure.ratio)
        self.draw([*figure.marks, *self._hint()])
        cursor = Qt.CursorShape.CrossCursor if figure.handle else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if isinstance(figure, Space) else cursor)

    def _hint(self) -> list[Text]:
        if not (self.hints and isinstance(self.figure, Space) and self.camera is None):
            return []
        # The corner under the heading is clear of the floor's names and numbers.
        top = min(self.figure.window.top, self.figure.camera.window.top)
        return [Text(xy(self.visible.right, top), "muted", text="drag to turn", anchor="below")]

    def _turn(self, around: float, up: float) -> None:
        if isinstance(self.figure, Space):
            self.camera = self.figure.camera.moved(around, up)
            self.show_figure(self.figure)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        if isinstance(self.figure, Space):
            self.show_figure(self.figure)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows turn a space. With Ctrl they move the pointer, as in any plot."""
        key = Qt.Key(event.key())
        pointing = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if isinstance(self.figure, Space) and key in _TURNS and not pointing:
            self._turn(*_TURNS[key])
        else:
            super().keyPressEvent(event)

    def _spots(self, kind: str) -> Spots | None:
        spots = self.figure.spots if self.figure else None
        return spots if spots and spots.kind == kind and len(spots.numbers) else None

    def _nearest(self, spots: Spots, pixel: QPointF) -> list[int]:
        """Find all that share the nearest spot, as the objects of one cell do."""
        offsets = self.to_pixels(spots.points) - np.array([pixel.x(), pixel.y()])
        distances = np.abs(offsets[:, 0]) if spots.upright else np.hypot(*offsets.T)
        same = (spots.points == spots.points[distances.argmin()]).all(axis=1)
        # In a grid of named cells, a click anywhere in the cell will do.
        cell = self.figure and self.figure.y_ticks and np.abs(spots.points[same][0] - self.to_place(pixel)).max() <= 0.5
        return np.unique(spots.numbers[same]).tolist() if cell or distances.min() <= px(_REACH) else []

    def _boxed(self, spots: Spots, box: QRect) -> list[int]:
        x, y = self.to_pixels(spots.points).T
        inside = (box.left() <= x) & (x <= box.right()) & (spots.upright | ((box.top() <= y) & (y <= box.bottom())))
        return np.unique(spots.numbers[inside]).tolist()  # type: ignore[no-any-return]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.figure or not self.area().contains(event.position()):
            return
        # Where the left button drags something, the other one chooses objects.
        if isinstance(self.figure, Space) and event.button() == Qt.MouseButton.LeftButton:
            self._grip = self._corner = event.position()
        elif self.figure.handle and event.button() == Qt.MouseButton.LeftButton:
            self._dragging = self.figure
            self.mouseMoveEvent(event)
        elif spots := self._spots("object"):
            self._corner = event.position()
            self.chosen.emit(self._nearest(spots, event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self._grip is not None:
            shift = pixel - self._grip
            # Until the pointer has left the place of the press, this may yet be a click.
            if self._corner is None or shift.manhattanLength() > _LEAST_DRAG:
                self._corner = None
                self._grip = pixel
                self._turn(-shift.x() * _DEGREES_A_PIXEL, shift.y() * _DEGREES_A_PIXEL)
        elif self._dragging:
            self.handle_dragged.emit(self._dragging, self.to_place(pixel))
        elif self._corner is not None and (spots := self._spots("object")):
            if (pixel - self._corner).manhattanLength() > _LEAST_DRAG:
                self._band.setGeometry(QRect.span(self._corner.toPoint(), pixel.toPoint()))
                self._band.show()
                self.chosen.emit(self._boxed(spots, self._band.geometry()))
        else:
            parts = self._spots("part")
            self.pointed.emit(next(iter(self._nearest(parts, pixel) if parts else []), None))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self.handle_released.emit()
        elif self._grip is not None and self._corner is not None and (spots := self._spots("object")):
            self.chosen.emit(self._nearest(spots, self._corner))
        self._dragging = self._corner = self._grip = None
        self._band.hide()

    def leaveEvent(self, event: object) -> None:
        self.pointed.emit(None)
