"""A wheel or a pinch zooms the canvas, and two fingers on a trackpad pan it."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent

from mllab.base.arrays import Floats
from mllab.figures.marks import Bounds

from ..plot.plot import Plot

_ZOOM_AN_EIGHTH_OF_A_DEGREE = 0.9985


class Gestures(QObject):
    def __init__(self, plot: Plot, zoom: Callable[[float, Floats], None], steer: Callable[[Bounds], None]) -> None:
        super().__init__(plot)
        self._plot = plot
        self._zoom = zoom
        self._steer = steer
        plot.installEventFilter(self)

    def scroll(self, event: QWheelEvent) -> None:
        """Only fingers scroll in phases. With Ctrl they zoom, as a wheel does."""
        under_pointer = self._plot.to_place(event.position())
        by_fingers = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if not by_fingers or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom(_ZOOM_AN_EIGHTH_OF_A_DEGREE ** event.angleDelta().y(), under_pointer)
        elif not event.pixelDelta().isNull():
            carried_to = self._plot.to_place(event.position() + QPointF(event.pixelDelta()))
            self._steer(self._plot.visible.shifted(under_pointer - carried_to))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QNativeGestureEvent) or event.gestureType() != Qt.NativeGestureType.ZoomNativeGesture:
            return False
        # The value is the share by which the fingers have spread since the last event.
        self._zoom(math.exp(-event.value()), self._plot.to_place(self._plot.mapFromGlobal(event.globalPosition())))
        event.accept()
        return True
