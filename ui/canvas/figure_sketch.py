"""While the pen, the pointer or the eraser is in hand, it takes the mouse in a figure as it does on the canvas."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent

from mllab.base.arrays import Floats
from mllab.figures.figure import Figure

from ..plot.plot import Plot
from ..plot.strokes import StrokeLayer
from .sketch import SKETCHING, Sketch
from .tools import Tools

_PRESSES = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class FigureSketch(QObject):
    def __init__(self, plot: Plot, tools: Tools) -> None:
        super().__init__(plot)
        self._plot = plot
        self._tools = tools
        self._subject: tuple[str, ...] = ()
        self._pixel: Floats | None = None
        """During a stroke, the mouse was last here."""
        self.layer = StrokeLayer(plot.stack, depth=60)
        plot.viewport().installEventFilter(self)
        tools.sketch.changed.connect(self._show)

    @property
    def sheet(self) -> Sketch:
        return self._tools.sketch.sheet_for(self._subject)

    def follow(self, figure: Figure) -> None:
        """A sketch belongs to a title and its axes, whichever panel shows them."""
        if (subject := (self._plot.accessibleName(), figure.x_label, figure.y_label)) != self._subject:
            self._subject = subject
            self._show()

    def _show(self) -> None:
        self.layer.display(self._tools.sketch.marks_over(self._subject))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or self._tools.tool not in SKETCHING:
            return False
        tool = self._tools.tool
        pixel = np.array([event.position().x(), event.position().y()])
        if event.type() in _PRESSES and event.button() == Qt.MouseButton.LeftButton:
            self.sheet.begin(tool, self._plot, pixel)
        elif self._pixel is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.sheet.go_on(tool, self._plot, self._pixel, pixel)
        else:
            self._pixel = None
            return False
        self._pixel = pixel
        return True
