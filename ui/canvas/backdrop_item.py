"""The decision map is painted as an image under everything else."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform

from mllab.scene.messages import UNANSWERED, Backdrop

from ..plot.hatching import hatched_regions
from ..plot.layer import Layer, Stack
from ..style.look import look, px
from ..style.theme import backdrop_colours, colour, image_of


class BackdropItem(Layer):
    """This replaces pyqtgraph's ImageItem: a table of ready pixels is faster than its levels, and allows hatching."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack, depth=0)
        self.shown: Backdrop | None = None
        self._image: QImage | None = None
        self._hatched = False

    def display(self, backdrop: Backdrop | None) -> None:
        self.shown = backdrop
        self._image = None
        if backdrop and backdrop.shades is not None:
            self._pixels = backdrop_colours(backdrop.of_values).take(backdrop.shades[::-1])
            self._hatched = bool(backdrop.shades.min() == UNANSWERED)
            self._image = image_of(self._pixels, self._hatched)
        self.update()

    @property
    def in_use(self) -> bool:
        return self._image is not None

    def paint(self, painter: QPainter) -> None:
        if not self.shown or self._image is None:
            return
        window = self.shown.window
        corners = self.stack.to_pixels(np.array([[window.left, window.top], [window.right, window.bottom]]))
        target = QRectF(*(QPointF(*corner) for corner in np.clip(corners, -1e5, 1e5)))
        painter.setClipRect(self.stack.area)
        if self._hatched:
            hatching = QBrush(colour("faint"), Qt.BrushStyle.BDiagPattern)
            hatching.setTransform(QTransform.fromScale(px(1), px(1)))
            # Qt would lay the pattern out in the device's pixels, and on a dense one it would fade to grey.
            painter.setRenderHint(QPainter.RenderHint.NonCosmeticBrushPatterns)
            painter.fillRect(target, hatching)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self.shown.exact)
        if look.grey and not self.shown.of_values and self.shown.shades is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(target, hatched_regions(self.shown.shades, target))
        else:
            painter.drawImage(target, self._image)
