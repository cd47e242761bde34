"""The drawing tools: each turns a gesture on the canvas into one undoable edit."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QPainter, QPen, QPixmap

from mllab.arrays import Bools, Floats
from mllab.data.points import Points

from ..document import Document
from ..theme import colour
from .canvas import Canvas

# Name, key and what it does.
TOOLS = {
    "point": ("Point", "P", "Click to add one point."),
    "spray": ("Spray", "S", "Hold or drag to spray points."),
    "erase": ("Erase", "E", "Drag over points to remove them."),
    "move": ("Move", "M", "Click a point to pick it, and drag to move it. Drag elsewhere to pan."),
    "relabel": ("Relabel", "R", "Drag over points to give them the chosen class or value."),
    "probe": ("Probe", "Q", "Click or drag anywhere to see why the model answers as it does."),
}
BRUSHES = ("spray", "erase", "relabel")
_REACH, _SPRAY_SPACING, _SPRAY_MILLISECONDS = 10, 7, 70


class Tools(QObject):
    changed, finished = Signal(), Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._canvases: list[Canvas] = []
        self.tool, self.radius = "move", 24
        self.chosen_class, self.value = 0, 1.0
        self._rng = np.random.default_rng(0)
        self._gesture = object()
        self._held: int | None = None
        self._pixel, self._grip = np.zeros(2), np.zeros(2)
        self._travelled = 0.0
        self._hiss = QTimer(self, interval=_SPRAY_MILLISECONDS)
        self._hiss.timeout.connect(lambda: self._spray(self._pixel[None]))
        document.replaced.connect(self._let_go)

    def attach(self, canvas: Canvas) -> None:
        self._canvases.append(canvas)
        self._canvas = canvas
        canvas.pressed.connect(lambda position: self._press(canvas, position))
        canvas.dragged.connect(self._drag)
        canvas.released.connect(self._release)
        self._show_cursor()

    def choose(self, tool: str) -> None:
        self.tool = tool
        self._let_go()
        if tool != "probe":
            self._document.look(probe=None)
        self._show_cursor()
        self.changed.emit()

    def set_radius(self, radius: int) -> None:
        self.radius = radius
        self._show_cursor()

    def _show_cursor(self) -> None:
        cursor = QCursor(Qt.CursorShape.ArrowCursor if self.tool == "move" else Qt.CursorShape.CrossCursor)
        if self.tool in BRUSHES:
            scale, middle = self._canvas.devicePixelRatioF(), self.radius + 2
            outline = QPixmap(round(2 * middle * scale), round(2 * middle * scale))
            outline.setDevicePixelRatio(scale)
            outline.fill(Qt.GlobalColor.transparent)
            with QPainter(outline) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(colour("ink"), 1.2))
                for radius in (self.radius, 1):
                    painter.drawEllipse(QPointF(middle, middle), radius, radius)
            cursor = QCursor(outline)
        for canvas in self._canvases:
            canvas.viewport().setCursor(cursor)

    @property
    def _points(self) -> Points:
        return self._document.experiment.points

    @property
    def _answer(self) -> float:
        points = self._points
        if not points.supervised:
            return points.no_label
        return min(self.chosen_class, len(points.classes) - 1) if points.classes else self.value

    def _edit(self, points: Points) -> None:
        self._document.edit(self._document.experiment.with_points(points), TOOLS[self.tool][0], self._gesture)

    def _press(self, canvas: Canvas, position: QPointF) -> None:
        self._canvas = canvas
        self._gesture, self._pixel = object(), np.array([position.x(), position.y()])
        self._document.drawing = True
        if self.tool == "point":
            self._held, self._grip = len(self._points), np.zeros(2)
            self._edit(self._points.added(self._canvas.to_place(self._pixel[None]), self._answer))
        elif self.tool == "spray":
            self._spray(np.tile(self._pixel, (3, 1)))
            self._hiss.start()
        elif self.tool == "move":
            self._held = self._nearest()
            self._document.look(picked=self._held, selected=())
            if self._held is None:
                self._canvas.start_pan(position)
            else:
                self._grip = self._canvas.to_pixels(self._points.places[self._held]) - self._pixel
        elif self.tool == "probe":
            self._probe(self._nearest())
        else:
            self._drag(position)

    def _drag(self, position: QPointF) -> None:
        start, self._pixel = self._pixel, np.array([position.x(), position.y()])
        if self._held is not None:
            self._edit(self._points.moved(self._held, self._canvas.to_place(self._pixel + self._grip)))
        elif self.tool == "spray":
            count, self._travelled = divmod(self._travelled + float(np.hypot(*(self._pixel - start))), _SPRAY_SPACING)
            if count:
                self._spray(np.linspace(self._pixel, start, int(count), endpoint=False))
                self._hiss.start()
        elif self.tool == "probe":
            self._probe(None)
        elif self.tool == "erase" and (swept := self._swept(start)).any():
            self._document.look(picked=None, selected=())
            self._edit(self._points.without(swept))
        elif self.tool == "relabel" and (swept := self._swept(start) & (self._points.y != self._answer)).any():
            self._edit(self._points.relabelled(swept, self._answer))

    def _let_go(self) -> None:
        self._hiss.stop()
        self._held = None

    def _release(self) -> None:
        self._let_go()
        self._document.drawing = False
        self.finished.emit()

    def _probe(self, picked: int | None) -> None:
        x, y = self._canvas.to_place(self._pixel) if picked is None else self._points.places[picked]
        self._document.look(probe=(float(x), float(y)), picked=picked)

    def _spray(self, centres: Floats) -> None:
        # A Gaussian cloud, drawn in to the brush's edge where it would pass it.
        offsets = self._rng.normal(size=centres.shape) / 2.2
        offsets /= np.maximum(np.hypot(*offsets.T), 1)[:, None]
        self._edit(self._points.added(self._canvas.to_place(centres + offsets * self.radius), self._answer))

    def _distances(self, start: Floats) -> Floats:
        """In pixels, from each visible point to the stroke that ends at the pointer."""
        offsets, stroke = self._canvas.to_pixels(self._points.places) - start, self._pixel - start
        along = np.clip(offsets @ stroke / (stroke @ stroke or 1), 0, 1)
        distances: Floats = np.hypot(*(offsets - np.outer(along, stroke)).T)
        hidden = self._document.experiment.testing & (not self._document.view.test_points)
        return np.where(hidden | np.isnan(distances), np.inf, distances)

    def _swept(self, start: Floats) -> Bools:
        return self._distances(start) <= self.radius

    def _nearest(self) -> int | None:
        distances = self._distances(self._pixel)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= _REACH else None
