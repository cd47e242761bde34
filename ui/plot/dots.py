"""Dots are drawn by a pool of pyqtgraph's scatter items."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QTransform

from mllab.base.arrays import Array, Floats
from mllab.figures.marks import Bounds, Dots, Ink
from mllab.scene.messages import VALUE_SHADES
from mllab.scene.piles import Piles

from ..style.greyscale import class_like
from ..style.look import look, per_look, px
from ..style.theme import class_shape, colour, is_vector, text_colour, tints, value_colours
from .counts import Counts
from .raster_scatter import RasterScatter

MOST_SYMBOLS = 20_000
_MOST_CROSSES_ON_A_RASTER = 500
_MOST_SPOTS_OF_A_RASTER = 1000
_LEAST_NUMBERED_SIZE = 3.3
_PIE_STEPS = 60
_TEST_TINT = 0.3

# A triangle or a star looks smaller than a circle of the same width.
_ENLARGED = {
    "s": 0.92,
    "t": 1.2,
    "t1": 1.2,
    "t2": 1.2,
    "t3": 1.2,
    "d": 1.3,
    "p": 1.15,
    "h": 1.1,
    "+": 1.2,
    "star": 1.35,
}


@cache
def _cross() -> QPainterPath:
    path = QPainterPath()
    for x in (-0.5, 0.5):
        path.moveTo(x, -0.5)
        path.lineTo(-x, 0.5)
    return path


@cache
def _slice(steps: int) -> QPainterPath:
    path = QPainterPath()
    if steps == _PIE_STEPS:
        path.addEllipse(QRectF(-0.5, -0.5, 1, 1))
    else:
        path.arcTo(QRectF(-0.5, -0.5, 1, 1), 90, -360 * steps / _PIE_STEPS)
        path.closeSubpath()
    return path


@per_look
def _slice_style(ink: Ink, filled: bool, density: float) -> tuple[QPen, QBrush]:
    """Test objects are pale, since a hollow slice would not show its class."""
    pixel = tints(colour(ink), np.array([1.0 if filled else _TEST_TINT]))[0]
    return pg.mkPen(colour(ink), width=0.8 * density), QBrush(QColor.fromRgba(int(pixel)))


@per_look
def _style(ink: Ink, shape: str, filled: bool, opacity: float, density: float = 1.0) -> tuple[Any, QPen, QBrush]:
    """This is cached, since pyqtgraph knows a symbol that it has drawn by the identity of its pen and brush.

    Its pens are measured in the screen's own pixels, of which there are `density` to a logical one.
    """
    paint = colour(ink, opacity)
    clear = QBrush(Qt.BrushStyle.NoBrush)
    if shape == "cross":
        return _cross(), pg.mkPen(paint, width=1.2 * density), clear
    own = class_shape(ink) if isinstance(ink, int) else "o"
    symbol = {"class": own, "dot": "o", "square": "s", "star": "star"}[shape]
    if look.grey and (number := class_like(ink)) is not None:
        if filled:
            # The rim tells a light dot from its ground, and the shape tells it from another ink's.
            rim = pg.mkPen(colour("ink", opacity), width=0.6 * density)
            return class_shape(number) if shape == "dot" else symbol, rim, QBrush(paint)
        paint = text_colour(ink)
        paint.setAlphaF(opacity)
    if not filled:
        hollow = shape == "class"
        width = 2.2 if ink in ("accent", "fourth") else 1.3
        return symbol, pg.mkPen(paint, width=width * density), QBrush(colour("paper")) if hollow else clear
    return (
        symbol,
        pg.mkPen(colour("paper", 0.9), width=0.8 * density) if shape == "class" else pg.mkPen(None),
        QBrush(paint),
    )


@per_look
def _value_brushes() -> list[QBrush]:
    return [QBrush(QColor.fromRgba(int(pixel))) for pixel in value_colours(1.0)]


class _Scatter(pg.ScatterPlotItem):  # type: ignore[misc]
    looks: Array = np.empty(0)
    """Each dot has a number, which is equal for those that look the same."""

    def updateSpots(self, dataSet: Array | None = None) -> None:
        """pyqtgraph would look up each dot's picture in a Python loop, where one dot of each look will do."""
        if dataSet is not None and len(dataSet):
            _, examples, kinds = np.unique(self.looks, return_index=True, return_inverse=True)
            styles = zip(*self._style(["symbol", "size", "pen", "brush"], dataSet[examples]), strict=True)
            dataSet["sourceRect"] = np.array(self.fragmentAtlas[list(styles)], dataSet["sourceRect"].dtype)[kinds]
        super().updateSpots(dataSet)

    def _maskAt(self, view: QRectF) -> Array:
        """Choose the dots to paint. pyqtgraph finds exactly those that touch the view, at more cost than it saves."""
        centre = view.center()
        across, down = np.abs(self.data["x"] - centre.x()), np.abs(self.data["y"] - centre.y())
        return np.asarray((across < view.width()) & (down < view.height()))

    @property
    def density(self) -> float:
        return float(self.getViewWidget().devicePixelRatioF())

    def paint(self, painter: QPainter, *others: Any) -> None:
        """pyqtgraph stamps small pictures, or in its export mode scales hairline pens that many programs misread."""
        if not len(self.data):
            return
        if not is_vector(painter):
            super().paint(painter, *others)
            return
        to_scene = self.sceneTransform()
        visible = self.getViewBox().sceneBoundingRect().adjusted(-20, -20, 20, 20)
        painter.setTransform(to_scene.inverted()[0], combine=True)
        for spot in self.points():
            if visible.contains(centre := to_scene.map(spot.pos())):
                pen = QPen(spot.pen())
                pen.setWidthF(pen.widthF() / self.density)
                _paint_symbol(painter, centre, spot.size(), spot.symbol(), pen, spot.brush())

    def boundingRect(self) -> QRectF:
        """Working out the true one costs more than painting."""
        return QRectF(self.parentItem().mapRectFromParent(self.getViewBox().rect()) if self.parentItem() else QRectF())


class DotLayer:
    def __init__(
        self, view_box: pg.ViewBox, area: Callable[[], QRectF], to_pixels: Callable[[Floats], Floats], depth: float
    ) -> None:
        self._view_box = view_box
        self._area = area
        self._to_pixels = to_pixels
        self._depth = depth
        self._raster = RasterScatter(area, to_pixels)
        self.counts = Counts(area, to_pixels)
        view_box.scene().addItem(self._raster)
        view_box.scene().addItem(self.counts)
        self.piles: Piles | None = None
        self._diameters: Floats = np.empty(0)
        self._drawn: Sequence[Dots] = ()
        self._items: list[_Scatter] = []
        self._frame: Bounds | None = None
        self.shown: Sequence[Dots] = ()

    def restyle(self) -> None:
        groups = self.shown
        frame = self._frame
        if frame:
            self.show((), frame)
            self.show(groups, frame)

    def show(self, groups: Sequence[Dots], frame: Bounds) -> None:
        before = self.shown
        self.shown = [dots for dots in groups if len(dots.points)]
        changed = len(before) != len(self.shown) or not all(map(_alike, before, self.shown))
        groups = self._piled_up(changed)
        crowded = sum(len(dots.points) for dots in groups) > MOST_SYMBOLS or self._would_bury_a_raster()
        if changed or not (crowded and self._raster.in_use):
            self._raster.display(self.shown if crowded else ())
        groups = () if crowded else groups
        while len(self._items) < len(groups):
            item = _Scatter()
            item.setZValue(self._depth + len(self._items) / 1000)
            self._view_box.addItem(item, ignoreBounds=True)
            self._items.append(item)
        for index, (item, dots) in enumerate(zip(self._items, groups, strict=False)):
            if frame != self._frame or index >= len(self._drawn) or not _alike(dots, self._drawn[index]):
                _fill(item, dots, (dots.points - frame.low) / frame.size)
        for item in self._items[len(groups) : len(self._drawn)]:
            item.clear()
            item.update()
        self._drawn = groups
        self._frame = frame

    def _piled_up(self, changed: bool) -> Sequence[Dots]:
        """Return the dots to draw, with a pile in place of the objects at each shared spot."""
        if changed:
            objects = [dots for dots in self.shown if dots.are_objects]
            too_many = sum(len(dots.points) for dots in objects) > MOST_SYMBOLS
            self.piles = Piles.among(objects, _MOST_SPOTS_OF_A_RASTER if too_many else MOST_SYMBOLS)
        if self.piles is None:
            self.counts.display(None, self._diameters)
            return self.shown
        origin, unit = self._to_pixels(np.array([[0.0, 0.0], [1.0, 1.0]]))
        plot_size = min(self._area().width(), self._area().height())
        self._diameters = self.piles.diameters(np.abs(unit - origin) / look.scale, plot_size / look.scale)
        in_a_thumbnail = self.piles.dot_sizes.max() < _LEAST_NUMBERED_SIZE
        self.counts.display(None if in_a_thumbnail else self.piles, self._diameters)
        others = [dots for dots in self.shown if not dots.are_objects]
        every = [*self.piles.alone, *self.piles.marks(self._diameters), *others]
        return [dots for dots in every if len(dots.points)]

    def reaching_out(self, crosses: Sequence[Dots]) -> Sequence[Dots]:
        """Make the crosses that lie under this layer large enough to show from under its piles."""
        return [self.piles.reaching_out(dots, self._diameters) for dots in crosses] if self.piles else crosses

    def _would_bury_a_raster(self) -> bool:
        """Thousands of crosses, drawn one by one, make a black blot on points that are counted into pixels."""
        if sum(len(dots.points) for dots in self.shown if dots.shape == "cross") <= _MOST_CROSSES_ON_A_RASTER:
            return False
        others = (item for item in self._raster.scene().items() if item is not self._raster)
        return any(isinstance(item, RasterScatter) and item.in_use for item in others)


def _alike(new: Dots, old: Dots) -> bool:
    pairs = zip(vars(new).values(), vars(old).values(), strict=True)
    return all(
        np.array_equal(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else a == b for a, b in pairs
    )


def _fill(item: _Scatter, dots: Dots, places: Floats) -> None:
    symbol, pen, brush = _style(dots.ink, dots.shape, dots.filled, dots.opacity, item.density * look.scale)
    brushes: QBrush | list[QBrush] = brush
    shades = np.zeros(len(places), dtype=int) if dots.shades is None else (dots.shades * (VALUE_SHADES - 1)).astype(int)
    if dots.shades is not None:
        symbol = "o" if dots.shape == "dot" else symbol
        pen = _style(dots.ink, "dot", False, 0.7, item.density * look.scale)[1]
        brushes = [_value_brushes()[shade] for shade in shades.tolist()]
    looks = shades
    if dots.sweeps is not None:
        # However rare a class, its slice stays wide enough to be seen, whether it is the first or the last.
        steps = np.where(dots.sweeps < 1, np.clip(np.round(dots.sweeps * _PIE_STEPS), 2, _PIE_STEPS - 2), _PIE_STEPS)
        symbol = [_slice(each) for each in steps.astype(int).tolist()]
        looks = shades + steps / (_PIE_STEPS + 1)
        if dots.shades is None:
            pen, brushes = _slice_style(dots.ink, dots.filled, item.density * look.scale)
    # Whole sizes keep the number of distinct symbols small.
    size = np.round(dots.size * look.scale * (_ENLARGED.get(symbol, 1.0) if isinstance(symbol, str) else 1.0))
    # A point with a gap has no place, so it goes far out of sight.
    x, y = np.fmin(np.fmax(places, -1e6), 1e6).T
    item.looks = size * VALUE_SHADES + looks
    item.setData(x=x, y=y, symbol=symbol, pen=pen, brush=brushes, size=size if size.ndim else float(size))


def paint_dot(
    painter: QPainter, centre: QPointF, ink: Ink, size: float, shape: str = "class", filled: bool = True
) -> None:
    """Paint one dot outside a plot, as in a legend."""
    symbol, pen, brush = _style(ink, shape, filled, 1.0)
    scale = size * (_ENLARGED.get(symbol, 1.0) if isinstance(symbol, str) else 1.0)
    _paint_symbol(painter, centre, scale, symbol, pen, brush)


def _paint_symbol(painter: QPainter, centre: QPointF, size: float, symbol: Any, pen: QPen, brush: QBrush) -> None:
    outline = QPen(pen)
    outline.setCosmetic(False)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(outline)
    painter.setBrush(brush)
    placing = QTransform(size, 0, 0, size, centre.x(), centre.y())
    painter.drawPath(placing.map(Symbols[symbol] if isinstance(symbol, str) else symbol))


@per_look
def class_icon(number: Ink) -> QIcon:
    pixmap = QPixmap(px(48), px(48))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.scale(3 * look.scale, 3 * look.scale)
        paint_dot(painter, QPointF(8, 8), number, 11)
    return QIcon(pixmap)
