"""Each drawing tool turns a gesture on the canvas into one undoable edit."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QCursor, QPainter, QPen, QPixmap

from mllab.base.arrays import Bools, Floats
from mllab.data.labels import UNLABELLED
from mllab.data.points import Points
from mllab.data.scaling import Scaler
from mllab.model.view import Grip

from ..document.document import Document
from ..style.look import px
from ..style.theme import colour
from .canvas import Canvas
from .sketch import RUBBER, RUBBER_RADIUS, SKETCHING, Sketch

# Name, key and what it does.
TOOLS = {
    "point": ("Point", "P", "Click to add one point."),
    "spray": ("Spray", "S", "Hold or drag to spray points."),
    "erase": ("Erase", "E", "Drag over points to remove them."),
    "move": (
        "Move",
        "M",
        "Click a point to pick it, and drag to move it, or a centre or a box. Drag elsewhere to pan.",
    ),
    "relabel": ("Relabel", "R", "Drag over points to give them the chosen class or value."),
    "probe": ("Probe", "Q", "Click or drag anywhere to see why the model answers as it does."),
    "box": ("Box", "B", "Drag from corner to corner to draw a rule's box."),
}
BRUSHES = ("spray", "erase", "relabel")
_REACH = 10
_SPRAY_SPACING = 7
_SPRAY_MILLISECONDS = 70
_LEAST_SIDE = 3


class Tools(QObject):
    changed = Signal()
    finished = Signal()
    offer_changed = Signal()
    """The model has begun or ceased to have grips, or to take a box."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._canvases: list[Canvas] = []
        self.tool = "move"
        self.radius = 24
        self.chosen_class = 0
        """This is `UNLABELLED` for the grey swatch, which serves regression too."""
        self.value = 1.0
        self.has_grips = self.takes_a_box = False
        self._taken: Grip | None = None
        self._box_units: Scaler | None = None
        self._origin = np.zeros(2)
        self._rng = np.random.default_rng(0)
        self._gesture = object()
        self._held: int | None = None
        self._pixel = np.zeros(2)
        self._grip = np.zeros(2)
        self._travelled = 0.0
        self._hiss = QTimer(self, interval=_SPRAY_MILLISECONDS)
        self._hiss.timeout.connect(lambda: self._spray(self._pixel[None]))
        self.sketch = Sketch(document)
        self.sketch.changed.connect(self._show_sketch)
        document.replaced.connect(self._let_go)

    def attach(self, canvas: Canvas) -> None:
        self._canvases.append(canvas)
        self._canvas = canvas
        canvas.sketch.display(self.sketch.marks)
        canvas.pressed.connect(lambda position: self._press(canvas, position))
        canvas.dragged.connect(self._drag)
        canvas.released.connect(self._release)
        canvas.pictured.connect(self._read_offer)
        canvas.restyled.connect(self._show_cursor)
        self._show_cursor()

    def _show_sketch(self) -> None:
        for canvas in self._canvases:
            canvas.sketch.display(self.sketch.marks)

    def choose(self, tool: str) -> None:
        self.tool = tool
        self._let_go()
        # A presenter may want to point at what the probe shows.
        if tool != "probe" and tool not in SKETCHING:
            self._document.look(probe=None)
        self._show_cursor()
        self.changed.emit()

    def take_or_put_down(self, tool: str) -> None:
        self.choose("move" if tool == self.tool else tool)

    def reset_start(self) -> None:
        self._document.set_method(replace(self._document.experiment.method, start=()), "Automatic start")

    def _read_offer(self) -> None:
        pictures = [canvas.picture for canvas in self._canvases if canvas.isVisible()]
        offer = any(each.grips for each in pictures), any(each.box_units for each in pictures)
        # A start that training refuses must not take away the means to change it.
        refused = not any(each.backdrop for each in pictures) and self._document.experiment.method.start
        if offer != (self.has_grips, self.takes_a_box) and not (refused or self._document.drawing):
            self.has_grips, self.takes_a_box = offer
            self.offer_changed.emit()

    def set_radius(self, radius: int) -> None:
        self.radius = radius
        self._show_cursor()

    def _show_cursor(self) -> None:
        cursor = QCursor(Qt.CursorShape.ArrowCursor if self.tool == "move" else Qt.CursorShape.CrossCursor)
        if self.tool in (*BRUSHES, RUBBER):
            reach = px(RUBBER_RADIUS if self.tool == RUBBER else self.radius)
            scale = self._canvas.devicePixelRatioF()
            middle = reach + 2
            outline = QPixmap(round(2 * middle * scale), round(2 * middle * scale))
            outline.setDevicePixelRatio(scale)
            outline.fill(Qt.GlobalColor.transparent)
            with QPainter(outline) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(colour("ink"), 1.2))
                for radius in (reach, 1):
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
        if not points.supervised or self.chosen_class == UNLABELLED:
            return points.no_label
        return min(self.chosen_class, len(points.classes) - 1) if points.classes else self.value

    def _edit(self, points: Points) -> None:
        self._document.edit_points(points, TOOLS[self.tool][0], self._gesture)

    def _set_start(self, start: Floats) -> None:
        method = replace(self._document.experiment.method, start=tuple(start))
        self._document.set_method(method, "Box" if self.tool == "box" else "Start", self._gesture)

    def _press(self, canvas: Canvas, position: QPointF) -> None:
        self._canvas = canvas
        self._gesture = object()
        self._pixel = np.array([position.x(), position.y()])
        if self.tool in SKETCHING:
            self.sketch.begin(self.tool, canvas, self._pixel)
            return
        self._document.drawing = True
        self._origin = canvas.to_place(self._pixel)
        if self.tool == "point":
            self._held = len(self._points)
            self._grip = np.zeros(2)
            self._edit(self._points.added(self._canvas.to_place(self._pixel[None]), self._answer))
        elif self.tool == "spray":
            self._spray(np.tile(self._pixel, (3, 1)))
            self._hiss.start()
        elif self.tool == "box":
            self._box_units = canvas.picture.box_units
        elif self.tool == "move" and (grip := self._nearest_grip()):
            self._taken = grip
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
        start = self._pixel
        self._pixel = np.array([position.x(), position.y()])
        place = self._canvas.to_place(self._pixel)
        if self.tool in SKETCHING:
            self.sketch.go_on(self.tool, self._canvas, start, self._pixel)
        elif self._taken:
            self._set_start(self._taken.start + self._taken.follows @ (place - self._origin))
        elif self._box_units and (np.abs(self._pixel - self._canvas.to_pixels(self._origin)) >= _LEAST_SIDE).all():
            self._set_start(self._box_units.apply(np.sort([self._origin, place], axis=0)).ravel())
        elif self._held is not None:
            self._edit(self._points.moved(self._held, self._canvas.to_place(self._pixel + self._grip)))
        elif self.tool == "spray":
            travelled = self._travelled + float(np.hypot(*(self._pixel - start)))
            count, self._travelled = divmod(travelled, px(_SPRAY_SPACING))
            if count:
                self._spray(np.linspace(self._pixel, start, int(count), endpoint=False))
                self._hiss.start()
        elif self.tool == "probe":
            self._probe(None)
        elif self.tool == "erase" and (swept := self._swept(start)).any():
            self._document.look(picked=None, selected=())
            self._edit(self._points.without(swept))
        elif self.tool == "relabel":
            relabelled = self._points.relabelled(self._swept(start), self._answer)
            if relabelled != self._points:
                self._edit(relabelled)

    def _let_go(self) -> None:
        self._hiss.stop()
        self._held = self._taken = self._box_units = None

    def _release(self) -> None:
        self._let_go()
        self._document.drawing = False
        self._read_offer()
        self.finished.emit()

    def _probe(self, picked: int | None) -> None:
        x, y = self._canvas.to_place(self._pixel) if picked is None else self._points.places[picked]
        self._document.look(probe=(float(x), float(y)), picked=picked)

    def _spray(self, centres: Floats) -> None:
        # A Gaussian cloud, drawn in to the brush's edge where it would pass it.
        offsets = self._rng.normal(size=centres.shape) / 2.2
        offsets /= np.maximum(np.hypot(*offsets.T), 1)[:, None]
        self._edit(self._points.added(self._canvas.to_place(centres + offsets * px(self.radius)), self._answer))

    def _distances(self, start: Floats) -> Floats:
        """Measure the pixels from each visible point to the stroke that ends at the pointer."""
        offsets = self._canvas.to_pixels(self._points.places) - start
        stroke = self._pixel - start
        along = np.clip(offsets @ stroke / (stroke @ stroke or 1), 0, 1)
        distances: Floats = np.hypot(*(offsets - np.outer(along, stroke)).T)
        hidden = self._document.experiment.testing & (not self._document.view.test_points)
        return np.where(hidden | np.isnan(distances), np.inf, distances)

    def _swept(self, start: Floats) -> Bools:
        return self._distances(start) <= px(self.radius)

    def _nearest_grip(self) -> Grip | None:
        def distance(grip: Grip) -> float:
            return float(np.hypot(*(self._canvas.to_pixels(grip.place) - self._pixel)))

        return min(
            (grip for grip in self._canvas.picture.grips if distance(grip) <= px(_REACH)), key=distance, default=None
        )

    def _nearest(self) -> int | None:
        distances = self._distances(self._pixel)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= px(_REACH) else None
