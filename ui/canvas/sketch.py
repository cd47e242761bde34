"""A class sketches its guess over any plot. The sketch is no part of the experiment, so a reveal leaves it."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.arrays import Floats
from mllab.figures.marks import Line, Mark

from ..document.document import Document
from ..plot.plot import Plot
from ..style.look import px

PEN = "pen"
POINTER = "pointer"
RUBBER = "rubber"
# Name, key and what it does.
SKETCHING = {
    PEN: ("Pen", "D", "Sketch a guess on any plot. It stays through the reveal."),
    POINTER: ("Pointer", "L", "Point with a red spot. A drag on a plot leaves a trail for a moment."),
    RUBBER: ("Eraser", "X", "Drag over a stroke of the pen to rub it out."),
}
RUBBER_RADIUS = 12
_WIDTH = 2.8
_TRAIL_MILLISECONDS = 900


class Sketch(QObject):
    changed = Signal()
    wiped = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.strokes: list[Floats] = []
        """The strokes are in the data's units, so that they hold their place under a zoom."""
        self.trail: Floats = np.empty((0, 2))
        self._fading = QTimer(self, singleShot=True, interval=_TRAIL_MILLISECONDS)
        self._fading.timeout.connect(self._drop_trail)
        self._drawn_on = self._plane()
        self._sheets: dict[Hashable, Sketch] = {}
        document.edited.connect(self._leave_with_the_plane)

    def sheet_for(self, figure: Hashable) -> "Sketch":
        """Each figure has units of its own, and so a sketch of its own, which is wiped with this one."""
        if figure not in self._sheets:
            self._sheets[figure] = Sketch(self._document)
            self.wiped.connect(self._sheets[figure].wipe)
            self._sheets[figure].changed.connect(self.changed)
        return self._sheets[figure]

    def marks_over(self, figure: Hashable) -> list[Mark]:
        return self._sheets[figure].marks if figure in self._sheets else []

    @property
    def marks(self) -> list[Mark]:
        """Each line has a rim of the paper's colour, which sets it off from the points and the model's own lines."""
        lines = [Line(stroke, "third", width=_WIDTH) for stroke in self.strokes]
        if len(self.trail):
            lines.append(Line(self.trail, "truth", width=_WIDTH))
        return [*(Line(line.points, "paper", 0.8, width=_WIDTH + 1.6) for line in lines), *lines]

    def begin(self, tool: str, plot: Plot, pixel: Floats) -> None:
        # A mere click leaves a speck.
        before = pixel - np.array([px(_WIDTH), 0])
        if tool == PEN:
            self.strokes.append(plot.to_place(before[None]))
        elif tool == POINTER:
            self.trail = plot.to_place(before[None])
        self.go_on(tool, plot, pixel, pixel)

    def go_on(self, tool: str, plot: Plot, start: Floats, end: Floats) -> None:
        place = plot.to_place(end)
        if tool == RUBBER:
            self.strokes = [stroke for stroke in self.strokes if not _touches(plot.to_pixels(stroke), start, end)]
        elif tool == POINTER:
            self.trail = np.vstack([self.trail, place])
            self._fading.start()
        elif self.strokes:
            self.strokes[-1] = np.vstack([self.strokes[-1], place])
        self.changed.emit()

    def wipe(self) -> None:
        self.strokes = []
        self.wiped.emit()
        self._drop_trail()

    def _drop_trail(self) -> None:
        self.trail = np.empty((0, 2))
        self.changed.emit()

    def _plane(self) -> object:
        state = self._document.state
        return state.home, state.experiment.points.axis_names

    def _leave_with_the_plane(self) -> None:
        """A sketch means nothing over another file, another task or other features."""
        if (plane := self._plane()) != self._drawn_on:
            self._drawn_on = plane
            self.wipe()


def _touches(stroke: Floats, start: Floats, end: Floats) -> bool:
    """Tell whether the eraser meets a stroke on its way. A quick hand leaves long gaps in both, so all counts."""
    radius = px(RUBBER_RADIUS)
    way = np.linspace(start, end, 2 + int(2 * np.hypot(*(end - start)) / radius))
    pieces = np.diff(stroke, axis=0)
    offsets = way[:, None] - stroke[:-1]
    along = np.clip((offsets * pieces).sum(axis=2) / np.maximum((pieces**2).sum(axis=1), 1e-12), 0, 1)
    return bool((np.linalg.norm(offsets - along[..., None] * pieces, axis=2) <= radius).any())
