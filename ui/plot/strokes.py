"""Lines, areas and text are painted in pixels, so that their widths and sizes never depend on the zoom."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QPainter, QPainterPath, QPen, QPolygonF

from mllab.base.arrays import Floats
from mllab.figures.marks import Area, Facets, Formula, Ink, Line, Mark, Regions, Text, Tile

from ..style.formula_parts import least_formula_scale, paint_part, parts_of
from ..style.greyscale import grey_of
from ..style.look import look, per_look, type_size
from ..style.theme import backdrop_colours, colour, font, image_of, inked, text_colour, value_colours
from .hatching import hatch, hatched_regions
from .layer import Layer, Stack

_FORMULA_GAP = 4
_DOTS = QRectF(0, -8, 18, 8)
_LIGHTS = 32
_LIGHTEST_DASHES = 0x9C
_LIGHTEST_DOTS = 0x60
_ANCHORS = {"centre": (0, 0), "left": (-1, 0), "right": (1, 0), "above": (0, -1), "below": (0, 1)}


class StrokeLayer(Layer):
    def __init__(self, stack: Stack, depth: float) -> None:
        super().__init__(stack, depth)
        self.shown: Sequence[Mark] = ()

    def display(self, marks: Sequence[Mark]) -> None:
        if marks or self.shown:
            self.shown = marks
            self.update()

    @property
    def in_use(self) -> bool:
        return bool(self.shown)

    def paint(self, painter: QPainter) -> None:
        painter.setClipRect(self.stack.area)
        painter.scale(look.scale, look.scale)
        area = QRectF(self.stack.area.topLeft() / look.scale, self.stack.area.size() / look.scale)
        all_pixels = self.stack.to_pixels(np.concatenate([mark.points for mark in self.shown]))
        all_pixels = (all_pixels / look.scale).clip(-1e6, 1e6)
        ends = pairwise(accumulate((len(mark.points) for mark in self.shown), initial=0))
        for mark, (start, end) in zip(self.shown, ends, strict=True):
            pixels = all_pixels[start:end]
            if start == end or (math.isnan(pixels[0, 0]) and np.isnan(pixels).all()):
                continue
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not (isinstance(mark, Area) and mark.crisp))
            if isinstance(mark, Area):
                painter.fillPath(_path(pixels), colour(mark.ink, mark.opacity))
                if look.grey:
                    hatch(painter, _path(pixels), area, mark.ink, mark.opacity)
            elif isinstance(mark, Facets):
                _paint_facets(painter, mark, pixels)
            elif isinstance(mark, Tile | Regions):
                _paint_tile(painter, mark, pixels)
            elif isinstance(mark, Formula):
                _paint_formula(painter, mark, QRectF(QPointF(*pixels[0]), QPointF(*pixels[1])).normalized())
            elif isinstance(mark, Line):
                _paint_line(painter, mark, pixels)
            elif isinstance(mark, Text) and area.adjusted(-1, -1, 1, 1).contains(point := QPointF(*pixels[0].tolist())):
                _paint_text(painter, mark, point, area)


def _path(pixels: Floats) -> QPainterPath:
    """A row with NaN breaks the line. pyqtgraph could find those itself, but takes twice as long."""
    is_placed = ~np.isnan(pixels[:, 0] + pixels[:, 1])
    if is_placed[:-1].all():
        path = QPainterPath()
        path.addPolygon(_polygon(pixels if is_placed[-1] else pixels[:-1]))
        return path
    rows = is_placed.nonzero()[0]
    # Qt would stroke a path of bare segments one by one, and darken their crossings. So the last point is repeated.
    rows = np.concatenate([rows, rows[-1:]])
    x, y = pixels.take(rows, axis=0).T
    goes_on = np.concatenate([rows[1:] - rows[:-1] <= 1, [False]])
    return cast(QPainterPath, pg.arrayToQPath(x, y, connect=goes_on, finiteCheck=False))


def _polygon(pixels: Floats) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(pixels))
    pg.functions.ndarray_from_qpolygonf(polygon)[:] = pixels
    return polygon


def _paint_facets(painter: QPainter, facets: Facets, pixels: Floats) -> None:
    """Smoothed edges would show as seams between neighbours. A facet in shadow takes more ink."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, facets.light.size == 1)
    painter.setPen(Qt.PenStyle.NoPen)
    brushes = _lit_brushes(facets.ink, facets.opacity)
    corners = _polygon(pixels)
    for index, light in enumerate((facets.light * (_LIGHTS - 1)).astype(int).tolist()):
        painter.setBrush(brushes[light])
        painter.drawPolygon(corners.mid(index * facets.corners, facets.corners))


@per_look
def _lit_brushes(ink: Ink, opacity: float) -> list[QBrush]:
    return [QBrush(colour(ink, each)) for each in np.minimum(opacity * np.linspace(2.2, 0.6, _LIGHTS), 1).tolist()]


def _paint_tile(painter: QPainter, tile: Tile | Regions, corners: Floats) -> None:
    target = QRectF(QPointF(*corners[0]), QPointF(*corners[1])).normalized()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    if look.grey and isinstance(tile, Regions) and not tile.of_values:
        painter.drawImage(target, hatched_regions(tile.shades, target))
        return
    if isinstance(tile, Regions):
        pixels = backdrop_colours(tile.of_values).take(tile.shades[::-1])
    else:
        scale = value_colours(tile.opacity)
        pixels = scale.take(((np.clip(tile.values[::-1], -1, 1) + 1) / 2 * (len(scale) - 1)).astype(np.intp))
    painter.drawImage(target, image_of(pixels, clear_parts=True))


def _paint_formula(painter: QPainter, formula: Formula, area: QRectF) -> None:
    """Shrink a formula until it fits. In a hall it keeps to the least type, and dots stand for what has no room."""
    least = least_formula_scale() / look.scale
    width = area.width() / least if least else np.inf
    parts = [(picture, part) for picture in map(inked, formula.pieces) for part in parts_of(picture, width)]
    words = [part.translated(picture.viewBoxF().left() - part.left(), 0) for picture, part in parts]
    # A part that cannot be cut must still be seen whole.
    least = min(least, area.width() / max(word.width() for word in words))
    for scale in np.geomspace(1.3, 0.1, 40).clip(least).tolist():
        boxes = _flowed(words, area.width() / scale)
        whole = reduce(QRectF.united, boxes)
        if scale == least or (whole.width() * scale <= area.width() and whole.height() * scale <= area.height()):
            break
    shown = len(words)
    while least and shown > 1 and whole.height() * scale > area.height():
        shown -= 1
        boxes = _flowed([*words[:shown], _DOTS], area.width() / scale)
        whole = reduce(QRectF.united, boxes)
    targets = [QRectF(area.center() + (box.topLeft() - whole.center()) * scale, box.size() * scale) for box in boxes]
    for (picture, part), target in zip(parts[:shown], targets, strict=False):
        paint_part(painter, picture, part, target)
    if shown < len(words):
        painter.setFont(font(11, scaled=False))
        painter.setPen(colour("ink"))
        painter.drawText(targets[-1].bottomLeft(), "…")


def _flowed(boxes: Sequence[QRectF], width: float) -> list[QRectF]:
    """Set boxes like words, on common baselines, in lines of this width."""
    lines: list[list[QRectF]] = []
    for box in boxes:
        if not lines or lines[-1][-1].right() + _FORMULA_GAP + box.width() > width:
            lines.append([box])
        else:
            lines[-1].append(box.translated(lines[-1][-1].right() + _FORMULA_GAP, 0))
    placed = []
    bottom = 0.0
    for line in lines:
        whole = reduce(QRectF.united, line)
        placed += [box.translated(0, bottom - whole.top()) for box in line]
        bottom += whole.height() + _FORMULA_GAP
    return placed


def pen_for(line: Line) -> QPen:
    pen = QPen(colour(line.ink, line.opacity), line.width * look.weight)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dashed:
        pen.setDashPattern([4 / line.width**0.5, 3 / line.width**0.5])
    elif look.grey and (grey := grey_of(line.ink)) and grey.dashes:
        # Dots carry little ink, so they need a darker one.
        level = min(grey.level, _LIGHTEST_DASHES if grey.dashes[0] > 2 else _LIGHTEST_DOTS)
        pen.setColor(QColor(level, level, level, round(255 * line.opacity)))
        if not line.arrow:
            pen.setDashPattern([1.3 * length / line.width**0.5 for length in grey.dashes])
    return pen


def _paint_line(painter: QPainter, line: Line, pixels: Floats) -> None:
    pen = pen_for(line)
    if line.arrow:
        tip = pixels[-1]
        along = pixels[-1] - pixels[-2]
        length = float(np.hypot(*along))
        back = along / max(length, 1e-9) * min(9, length)
        wing = np.array([-back[1], back[0]]) * 0.45
        head = QPainterPath()
        head.addPolygon(QPolygonF([QPointF(*corner) for corner in (tip, tip - back + wing, tip - back - wing)]))
        painter.fillPath(head, pen.color())
        pixels = np.vstack([pixels[:-1], tip - 0.8 * back])
    painter.strokePath(_path(pixels), pen)


@per_look
def _letters(size: int) -> QFont:
    """Qt searches its typefaces anew for each new font."""
    return font(size, scaled=False)


def _paint_text(painter: QPainter, text: Text, point: QPointF, area: QRectF) -> None:
    wanted = round(type_size(11) * text.zoom)
    for size in range(wanted, min(wanted, type_size(11)) - 1, -1):
        painter.setFont(_letters(size))
        metrics = painter.fontMetrics()
        width = metrics.horizontalAdvance(text.text) + 8
        if width <= area.width():
            break
    box = QRectF(0, 0, width, metrics.height() + 2)
    across, down = _ANCHORS[text.anchor]
    if across and point.x() + box.width() + 12 > area.right():
        across = -1
    box.moveCenter(
        point + QPointF(across * (box.width() / 2 + (12 if text.boxed else 0)), down * (box.height() / 2 + 4))
    )
    box.moveLeft(max(area.left(), min(box.left(), area.right() - box.width())))
    box.moveTop(max(area.top(), min(box.top(), area.bottom() - box.height())))
    if text.boxed:
        painter.setPen(colour("faint"))
        painter.setBrush(colour("paper", 0.94))
        painter.drawRoundedRect(box, 4, 4)
    painter.setPen(text_colour(text.ink))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text.text)
