"""Without colour, areas and the regions of a map are told apart by their hatching."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from mllab.base.arrays import Array
from mllab.figures.marks import Ink
from mllab.scene.messages import CLASS_SHADES, UNANSWERED

from ..style.greyscale import grey_of
from ..style.theme import backdrop_colours, image_of

_AREA_SPACING = 4.5
_REGION_SPACING = 9
_REGION_LINE = 0.7
_REGION_INK = 0xFF909090
_DARKEST_UNDER_BLACK = 110
_DOTS_A_PIXEL = 3


def hatch(painter: QPainter, outline: QPainterPath, within: QRectF, ink: Ink, opacity: float) -> None:
    """Rule an area that is filled already. The lines are drawn one by one, since programs differ over patterns."""
    grey = grey_of(ink)
    box = outline.boundingRect() & within
    if not (grey and grey.hatching) or box.isEmpty():
        return
    is_dark = 255 - opacity * (255 - grey.level) < _DARKEST_UNDER_BLACK
    paint = QColor("white" if is_dark else "black")
    paint.setAlphaF(min(0.1 + 0.6 * opacity, 0.55))
    painter.save()
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(paint, 0.6))
    reach = float(np.hypot(box.width(), box.height())) / 2
    for angle in np.radians(grey.hatching):
        along = QPointF(np.cos(angle), -np.sin(angle)) * reach
        across = QPointF(np.sin(angle), np.cos(angle))
        middles = [box.center() + across * offset for offset in np.arange(-reach, reach, _AREA_SPACING).tolist()]
        painter.drawLines([QLineF(middle - along, middle + along) for middle in middles])
    painter.restore()


def hatched_regions(shades: Array, size: QRectF) -> QImage:
    """Paint a map of classes that will have this size, with each class's region ruled in its own way."""
    width = max(round(size.width() * _DOTS_A_PIXEL), 1)
    height = max(round(size.height() * _DOTS_A_PIXEL), 1)
    rows = np.arange(height)[::-1] * shades.shape[0] // height
    columns = np.arange(width) * shades.shape[1] // width
    fine = shades[rows][:, columns]
    pixels = backdrop_colours(False).take(fine)
    classes = np.where(fine == UNANSWERED, -1, (fine.astype(np.int32) - 1) // CLASS_SHADES)
    x = np.arange(width, dtype=np.float32) / _DOTS_A_PIXEL
    y = np.arange(height, dtype=np.float32)[:, None] / _DOTS_A_PIXEL
    for number in np.unique((shades[shades != UNANSWERED] - 1) // CLASS_SHADES).tolist():
        grey = grey_of(number)
        for angle in np.radians(grey.hatching if grey else ()).tolist():
            distance = x * round(np.sin(angle), 6) + y * round(np.cos(angle), 6)
            pixels[((distance + 0.1) % _REGION_SPACING < _REGION_LINE) & (classes == number)] = _REGION_INK
    return image_of(pixels, clear_parts=True).copy()
