"""A plot is a pair of axes that draws the core's marks."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QGraphicsWidget, QSizePolicy

from mllab.base.arrays import Floats
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text

from ..style.look import px, styled
from ..style.theme import colour
from .axis import Axis, AxisLayer
from .dots import DotLayer
from .key_pointer import KeyPointer
from .layer import Stack
from .strokes import StrokeLayer

Ticks = Sequence[tuple[float, str]] | None


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """pyqtgraph's scene only lays out the axes and the area between them. All painting goes through the `stack`."""

    moved = Signal()
    """The visible window or its size in pixels has changed."""

    def __init__(self) -> None:
        super().__init__(background=None)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)
        self.stack = Stack(self.viewport())
        self._inside = QGraphicsWidget()
        self._inside.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.x_axis = Axis("bottom")
        self.y_axis = Axis("left")
        self._grid = pg.GraphicsLayout()
        self._grid.setSpacing(0)
        for item, row, column in ((self.y_axis, 0, 0), (self._inside, 0, 1), (self.x_axis, 1, 1)):
            self._grid.addItem(item, row, column)
        self.setCentralItem(self._grid)
        for axis in (self.y_axis, self.x_axis):
            AxisLayer(self.stack, axis)
        self.strokes = StrokeLayer(self.stack, depth=1)
        self.dots = DotLayer(self.stack, depth=20)
        self.texts = StrokeLayer(self.stack, depth=50)

        self.visible = self.wanted = Bounds(0, 1, 0, 1)
        self.frame = self.wanted
        """This is the window that was shown before any zoom."""
        self._ratio: float | None = None
        self._titles = ("", "")
        self._ticks: tuple[Ticks, Ticks] = (None, None)
        self._arranging = False
        self._inside.geometryChanged.connect(self._arrange)
        self.pointer = KeyPointer(self)
        self._dot_layers = [self.dots]
        styled(self._restyle)

    def _restyle(self) -> None:
        self._grid.setContentsMargins(0, px(5), px(11), 0)
        for axis in (self.x_axis, self.y_axis):
            axis.restyle()
        for layer in self._dot_layers:
            layer.restyle()
        self._arrange()

    def dot_layer(self, depth: float) -> DotLayer:
        self._dot_layers.append(DotLayer(self.stack, depth))
        return self._dot_layers[-1]

    def area(self) -> QRectF:
        """Return the rectangle inside the axes, in pixels."""
        return self._inside.geometry()

    def to_pixels(self, points: Floats) -> Floats:
        return self.stack.to_pixels(points)

    def to_place(self, pixels: QPointF | Floats) -> Floats:
        area = self.area()
        points = np.array([pixels.x(), pixels.y()]) if isinstance(pixels, QPointF) else pixels
        shares = (points - np.array([area.left(), area.bottom()])) / np.array([area.width(), -area.height()])
        return np.asarray(self.visible.low + shares * self.visible.size)

    def name_axes(self, x: str, y: str, x_ticks: Ticks = None, y_ticks: Ticks = None) -> None:
        """The names take effect with the next `look_at`. Without names there are no axes."""
        self._titles = (x, y)
        self._ticks = (x_ticks, y_ticks)

    def look_at(self, window: Bounds, ratio: float | None, reframe: bool = True) -> None:
        """Show at least `window`, with `ratio` units up as long as one unit across if it is given."""
        self.wanted = window
        self._ratio = ratio
        if reframe:
            self.frame = window
        self._arrange()

    def draw(self, marks: Sequence[Mark]) -> None:
        # Text and arrows go over the points, and other strokes under them.
        over = [mark for mark in marks if isinstance(mark, Text) or (isinstance(mark, Line) and mark.arrow)]
        self.texts.display(over)
        self.strokes.display([mark for mark in marks if not isinstance(mark, Dots | Text) and mark not in over])
        self.dots.show([mark for mark in marks if isinstance(mark, Dots)])

    def _arrange(self) -> None:
        if self._arranging:
            return
        self._arranging = True
        # New tick labels may change the axis's width, and with it the shape of the area.
        for last_round in (False, True):
            area = self.area()
            aspect = max(area.width(), 1) / max(area.height(), 1)
            self.visible = self.wanted.widened(aspect / self._ratio) if self._ratio else self.wanted
            for j, axis in enumerate((self.x_axis, self.y_axis)):
                low, high = float(self.visible.low[j]), float(self.visible.high[j])
                axis.describe(low, high, self._titles[j], self._ticks[j], any(self._titles), resize=not last_round)
            self._grid.layout.activate()
            if self.area() == area:
                break
        self.stack.fit(self.visible, self.area())
        self._arranging = False
        self.moved.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colour("paper"))
            self.stack.paint(painter, event.rect())

    def take_keyboard(self) -> None:
        self.setFocus()
        self.pointer.appear()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.pointer.appear()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointer.vanish()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.pointer.obey(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Shift, Qt.Key.Key_Alt):
            self.pointer.hold(Qt.MouseButton.NoButton)

    def leaveEvent(self, event: object) -> None:
        """pyqtgraph's own hover machinery is not used."""

    def wheelEvent(self, event: object) -> None:
        """Only the canvas zooms."""
