"""The decision map is painted as an image under everything else."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from mllab.scene.messages import UNANSWERED, Backdrop

from ..plot.hatching import hatched_regions
from ..plot.plot import Plot
from ..style.look import look, px
from ..style.theme import backdrop_colours, colour, image_of


class BackdropItem(QGraphicsItem):
    """This replaces pyqtgraph's ImageItem: a table of ready pixels is faster than its levels, and allows hatching."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._area = plot.area
        self._to_pixels = plot.to_pixels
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

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e5)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if not self.shown or self._image is None:
            return
        window = self.shown.window
        corners = self._to_pixels(np.array([[window.left, window.top], [window.right, window.bottom]]))
        target = QRectF(*(QPointF(*corner) for corner in np.clip(corners, -1e5, 1e5)))
        painter.setClipRect(self._area())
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
