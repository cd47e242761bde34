"""Dots are stamped from small pictures of pyqtgraph's symbols, or in an export drawn as outlines."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import SymbolAtlas, Symbols
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QTransform

from mllab.base.arrays import Floats, Ints
from mllab.figures.marks import Dots, Ink
from mllab.scene.messages import VALUE_SHADES
from mllab.scene.piles import Piles

from ..style.greyscale import class_like
from ..style.look import look, per_look, px
from ..style.theme import class_shape, colour, is_vector, text_colour, tints, value_colours
from .counts import Counts
from .layer import Layer, Stack
from .raster_scatter import RasterScatter

MOST_SYMBOLS = 20_000
_MOST_CROSSES_ON_A_RASTER = 500
_MOST_SPOTS_OF_A_RASTER = 1000
_LEAST_NUMBERED_SIZE = 3.3
_PIE_STEPS = 60
_TEST_TINT = 0.3
_MOST_SPARE_STAMPS = 1000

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


class _Stamp(NamedTuple):
    symbol: Any
    size: float
    pen: QPen
    brush: QBrush


def _stamp(dots: Dots, size: float, shade: int, steps: int, density: float) -> _Stamp:
    symbol, pen, brush = _style(dots.ink, dots.shape, dots.filled, dots.opacity, density)
    if dots.shades is not None:
        symbol = "o" if dots.shape == "dot" else symbol
        pen = _style(dots.ink, "dot", False, 0.7, density)[1]
        brush = _value_brushes()[shade]
    if dots.sweeps is not None:
        symbol = _slice(steps)
        if dots.shades is None:
            pen, brush = _slice_style(dots.ink, dots.filled, density)
    return _Stamp(symbol, size, pen, brush)


def _stamps(dots: Dots, density: float) -> tuple[list[_Stamp], Ints]:
    """Return the distinct stamps that these dots need, and the number of each dot's own."""
    symbol, _, pen, brush = _stamp(dots, 0, 0, _PIE_STEPS, density)
    sizes = dots.size * look.scale * (_ENLARGED.get(symbol, 1.0) if isinstance(symbol, str) else 1.0)
    shades: Ints = np.zeros(len(dots.points), dtype=np.int64)
    steps: Ints = shades
    # Whole sizes keep the number of distinct stamps small.
    if dots.shades is None and dots.sweeps is None and isinstance(sizes, float):
        return [_Stamp(symbol, float(round(sizes)), pen, brush)], shades
    sizes = np.rint(sizes)
    if dots.shades is not None:
        shades = (dots.shades * (VALUE_SHADES - 1)).astype(np.int64)
    if dots.sweeps is not None:
        # However rare a class, its slice stays wide enough to be seen, whether it is the first or the last.
        partial = np.clip(np.round(dots.sweeps * _PIE_STEPS), 2, _PIE_STEPS - 2)
        steps = np.where(dots.sweeps < 1, partial, _PIE_STEPS).astype(np.int64)
    looks = (sizes * VALUE_SHADES + shades) * (_PIE_STEPS + 1) + steps
    _, examples, kinds = np.unique(looks, return_index=True, return_inverse=True)
    distinct = (np.broadcast_to(each, len(looks))[examples].tolist() for each in (sizes, shades, steps))
    return [_stamp(dots, size, shade, step, density) for size, shade, step in zip(*distinct, strict=True)], kinds


class _Scatter(Layer):
    """All of its groups of dots are stamped in one call."""

    def __init__(self, stack: Stack, depth: float) -> None:
        super().__init__(stack, depth)
        self._groups: Sequence[Dots] = ()
        self._atlas = SymbolAtlas()
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        self._stamped_for: object = None

    @property
    def in_use(self) -> bool:
        return bool(self._groups)

    def display(self, groups: Sequence[Dots]) -> None:
        if groups or self._groups:
            self._groups = groups
            self._stamped_for = None
            self.update()

    def paint(self, painter: QPainter) -> None:
        painter.setClipRect(self.stack.area.adjusted(0, 0, 0.5, 0.5))
        if is_vector(painter):
            self._paint_outlines(painter)
            return
        density = self.stack.widget.devicePixelRatioF()
        if (view := (self.stack.visible, self.stack.area, density)) != self._stamped_for:
            self._stamped_for = view
            self._lay_out(density)
        # These are the first fragment and their count.
        arguments = [*self._fragments.drawargs(), self._atlas.pixmap]
        painter.drawPixmapFragments(*arguments)

    def _lay_out(self, density: float) -> None:
        """A fragment has a dot's centre, its stamp's rectangle in the atlas, two scales, an angle and an opacity."""
        centres = self.stack.to_pixels(np.concatenate([dots.points for dots in self._groups]))
        if density != self._atlas.devicePixelRatio() or len(self._atlas) > len(centres) + _MOST_SPARE_STAMPS:
            self._atlas.setDevicePixelRatio(density)
            self._atlas.clear()
        stamps: list[_Stamp] = []
        kinds = []
        for dots in self._groups:
            own_stamps, own_kinds = _stamps(dots, density * look.scale)
            kinds.append(own_kinds + len(stamps))
            stamps += own_stamps
        models = np.array([(0, 0, *source, 1 / density, 1 / density, 0, 1) for source in self._atlas[stamps]])
        near = self._near_the_area(centres, max(stamp.size for stamp in stamps))
        self._fragments.resize(len(near))
        fragments = self._fragments.ndarray()
        fragments[:] = models.take(np.concatenate(kinds).take(near), axis=0)
        fragments[:, :2] = centres.take(near, axis=0)

    def _near_the_area(self, centres: Floats, reach: float) -> Ints:
        """A point with a gap has no place, and so is not near."""
        near = self.stack.area.adjusted(-reach, -reach, reach, reach)
        x, y = centres.T
        return np.flatnonzero((near.left() <= x) & (x <= near.right()) & (near.top() <= y) & (y <= near.bottom()))

    def _paint_outlines(self, painter: QPainter) -> None:
        for dots in self._groups:
            centres = self.stack.to_pixels(dots.points)
            stamps, kinds = _stamps(dots, look.scale)
            for index in self._near_the_area(centres, 20):
                symbol, size, pen, brush = stamps[kinds[index]]
                _paint_symbol(painter, QPointF(*centres[index]), size, symbol, pen, brush)


class DotLayer:
    def __init__(self, stack: Stack, depth: float) -> None:
        self._stack = stack
        self._scatter = _Scatter(stack, depth)
        self._raster = RasterScatter(stack)
        self.counts = Counts(stack)
        self.piles: Piles | None = None
        self._diameters: Floats = np.empty(0)
        self.shown: Sequence[Dots] = ()

    def restyle(self) -> None:
        groups = self.shown
        self.show(())
        self.show(groups)

    def show(self, groups: Sequence[Dots]) -> None:
        if not (groups or self.shown):
            return
        before = self.shown
        self.shown = [dots for dots in groups if len(dots.points)]
        changed = len(before) != len(self.shown) or not all(map(_alike, before, self.shown))
        groups = self._piled_up(changed)
        crowded = sum(len(dots.points) for dots in groups) > MOST_SYMBOLS or self._would_bury_a_raster()
        # The size of a pile depends on the zoom as well.
        if changed or crowded != self._raster.in_use or (self.piles and not crowded):
            self._raster.display(self.shown if crowded else ())
            self._scatter.display(() if crowded else groups)

    def _piled_up(self, changed: bool) -> Sequence[Dots]:
        """Return the dots to draw, with a pile in place of the objects at each shared spot."""
        if changed:
            objects = [dots for dots in self.shown if dots.are_objects]
            too_many = sum(len(dots.points) for dots in objects) > MOST_SYMBOLS
            self.piles = Piles.among(objects, _MOST_SPOTS_OF_A_RASTER if too_many else MOST_SYMBOLS)
        if self.piles is None:
            self.counts.display(None, self._diameters)
            return self.shown
        origin, unit = self._stack.to_pixels(np.array([[0.0, 0.0], [1.0, 1.0]]))
        plot_size = min(self._stack.area.width(), self._stack.area.height())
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
        others = (layer for layer in self._stack.layers if layer is not self._raster)
        return any(isinstance(layer, RasterScatter) and layer.in_use for layer in others)


def _alike(new: Dots, old: Dots) -> bool:
    pairs = zip(vars(new).values(), vars(old).values(), strict=True)
    return all(
        np.array_equal(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else a == b for a, b in pairs
    )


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
