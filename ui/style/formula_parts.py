"""In a hall a typeset formula may shrink only so far. One that is still too wide is cut at its widest spaces."""

from math import ceil

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from .look import type_px

LETTER = 16
"""A formula's main letters are typeset at so many pixels."""
_COLUMNS_PER_PIXEL = 2
_LEAST_SPACE = 3
_WORTH_OF_A_FULL_LINE = 4
"""A space at the end of a line is as good a joint as one at its start that is so many pixels wider."""


def least_formula_scale() -> float:
    """Return the scale at which the main letters are as large as the least type. At a desk it is zero."""
    return type_px(0) / LETTER


def parts_of(picture: QSvgRenderer, width: float) -> list[QRectF]:
    """Cut a formula into parts of at most this width. A part without a space, such as a fraction, may be wider."""
    rest = picture.viewBoxF()
    spaces = _spaces(picture) if rest.width() > width else []
    parts = []
    while rest.width() > width and spaces:
        within = [(start, end) for start, end in spaces if start - rest.left() <= width] or spaces[:1]
        start, end = max(within, key=lambda space: space[1] - space[0] + _WORTH_OF_A_FULL_LINE * space[0] / width)
        parts.append(QRectF(rest.left(), rest.top(), start - rest.left(), rest.height()))
        rest.setLeft(end)
        spaces = [space for space in spaces if space[0] > end]
    return [*parts, rest]


def paint_part(painter: QPainter, picture: QSvgRenderer, part: QRectF, target: QRectF) -> None:
    whole = picture.viewBoxF()
    scale = target.height() / part.height()
    painter.save()
    if part != whole:
        # Ink may stand a little outside its box, and the next part is at least a space away.
        spare = _LEAST_SPACE * scale / 2
        painter.setClipRect(target.adjusted(-spare, -spare, spare, spare), Qt.ClipOperation.IntersectClip)
        target = QRectF(target.topLeft() + (whole.topLeft() - part.topLeft()) * scale, whole.size() * scale)
    picture.render(painter, target)
    painter.restore()


def _spaces(picture: QSvgRenderer) -> list[tuple[float, float]]:
    """Find where each blank stretch starts and ends. The typesetter leaves the widest between clauses and at signs."""
    whole = picture.viewBoxF()
    image = QImage(ceil(whole.width() * _COLUMNS_PER_PIXEL), 64, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        picture.render(painter, QRectF(image.rect()))
    has_ink = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).any(axis=0)
    step = whole.width() / image.width()
    inked = whole.left() + step * np.flatnonzero(has_ink)
    return [(float(inked[i]) + step, float(inked[i + 1])) for i in np.flatnonzero(np.diff(inked) > _LEAST_SPACE)]
