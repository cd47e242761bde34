"""The legend has a dot and a name for each class, and then says what the other marks mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.figures.figure import Figure
from mllab.figures.marks import Area, Dots, Facets, Ink, Line, Mark
from mllab.scene.messages import VALUE_SHADES

from ..plot.dots import paint_dot
from ..plot.hatching import hatch
from ..plot.strokes import pen_for
from ..style.look import look, px, styled
from ..style.theme import colour, font, image_of, text_colour, value_colours
from ..widgets.basic import describe
from ..widgets.lines import ALL_LINES, LineCount

_LINE = 15
_DOT = 13
_BAR = 56
_SAMPLE = 26
_LINE_SAMPLE = 42
_GAP = 10
_WIDEST = 200


class LegendEntry(NamedTuple):
    text: str
    ink: Ink = "muted"
    shape: str = ""
    """This is a dot's shape, or `scale` for the colour bar of values, or nothing."""
    filled: bool = True
    span: tuple[float, float] = (0.0, 1.0)
    """A bar shows this part of the colour scale."""
    samples: tuple[Mark, ...] = ()
    """Without colour, a piece of each of these marks is shown in place of the shape."""

    @property
    def has_line(self) -> bool:
        return any(isinstance(mark, Line) for mark in self.samples)

    @property
    def sign_width(self) -> int:
        if self.samples:
            return _LINE_SAMPLE if self.has_line else _SAMPLE
        return {"": 0, "scale": _BAR}.get(self.shape, _DOT)


def figure_entries(figure: Figure) -> list[LegendEntry]:
    """A name has its marks' colour. In grey it has a sample of them."""
    return [LegendEntry(text, ink, samples=_samples(figure, ink) if look.grey else ()) for text, ink in figure.legend]


def _samples(figure: Figure, ink: Ink) -> tuple[Mark, ...]:
    """Choose the boldest area, line and dots in this ink."""
    own = [mark for mark in figure.marks if mark.ink == ink and len(mark.points)]
    areas = [mark for mark in own if isinstance(mark, Area | Facets)]
    lines = [mark for mark in own if isinstance(mark, Line)]
    dots = [mark for mark in own if isinstance(mark, Dots) and mark.shades is None]
    boldest = (
        max(areas, key=lambda area: area.opacity, default=None),
        max(lines, key=lambda line: (not line.dashed, line.opacity, line.width), default=None),
        max(dots, key=lambda each: (each.filled, each.opacity), default=None),
    )
    return tuple(mark for mark in boldest if mark)


class Legend(QWidget):
    """It flows from the right, over as many lines as it needs. What does not fit is counted, and in the tooltip."""

    resized = Signal()

    def __init__(self, lines: int, most_lines: int, pixels: int = 12) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self._pixels = pixels
        self._clear = 0, 0
        self._is_whole = False
        self._count = LineCount(lines, most_lines)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        styled(self._fit_height)

    def show_entries(self, entries: Sequence[LegendEntry]) -> None:
        if entries != self.entries:
            self.entries = entries
            words = " · ".join(entry.text for entry in entries)
            describe(self, "Legend", words)
            self._fit_height(afresh=False)
            self.update()

    def show_whole(self) -> None:
        """Take as many lines as the entries need, since an export has no tooltip."""
        self._is_whole = True
        self._count.most = ALL_LINES
        self._fit_height()

    def keep_clear(self, width: int, lines: int) -> None:
        """Leave this width, before scaling, free at the left of the first lines."""
        if (width, lines) != self._clear:
            self._clear = width, lines
            self._fit_height()
            self.update()

    def _room(self, row: int) -> int:
        width, lines = self._clear
        return self._width - width * (row < lines)

    def _fit_height(self, afresh: bool = True) -> None:
        self.setFixedHeight(px(_LINE * self._count.fit(len(self._lines(self.entries)), afresh)))

    @property
    def _width(self) -> int:
        """Measure the width before scaling, as it is laid out."""
        return int(self.width() / look.scale)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit_height()
            self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.scale(look.scale, look.scale)
            painter.setFont(font(self._pixels, scaled=False))
            lines = self._lines(self.entries)
            # A first line that is shorter than the others stays beside what it makes room for.
            top = 0 if self._clear[1] == 1 else (self._count.now - len(lines)) * _LINE / 2
            for row, line in enumerate(lines):
                x = self._width + _GAP - sum(width for _, width in line)
                for entry, width in line:
                    _paint_entry(painter, entry, QRectF(x, top + row * _LINE, width, _LINE))
                    x += width

    def lines_for(self, entries: Sequence[LegendEntry]) -> int:
        return len(self._lines(entries))

    def holds(self, entries: Sequence[LegendEntry]) -> bool:
        return [entry for line in self._lines(entries) for entry, _ in line] == list(entries)

    def _lines(self, entries: Sequence[LegendEntry]) -> list[list[tuple[LegendEntry, int]]]:
        metrics = QFontMetrics(font(self._pixels, scaled=False))

        def measured(entry: LegendEntry, spare: int = 0) -> tuple[LegendEntry, int]:
            is_short = entry.shape and not self._is_whole
            widest = _WIDEST if is_short else self._room(self._count.most - 1) - spare - entry.sign_width
            text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideRight, widest)
            return entry._replace(text=text), entry.sign_width + metrics.horizontalAdvance(text) + _GAP

        lines: list[list[tuple[LegendEntry, int]]] = [[]]
        for done, (entry, width) in enumerate(map(measured, entries)):
            room = self._room(len(lines) - 1)
            may_break = lines[-1] or room < self._room(len(lines))
            if may_break and sum(used for _, used in lines[-1]) + width > room + _GAP:
                if len(lines) == self._count.most:
                    # The count takes the last entry's place, unless that has the whole line and can be shortened.
                    alone = len(lines[-1]) == 1 and not lines[-1][0][0].shape
                    count = measured(LegendEntry(f"+{len(entries) - done + (not alone)}"))
                    lines[-1] = [*([measured(lines[-1][0][0], count[1])] if alone else lines[-1][:-1]), count]
                    break
                lines.append([])
            lines[-1].append((entry, width))
        return lines


def _paint_entry(painter: QPainter, entry: LegendEntry, room: QRectF) -> None:
    if entry.samples:
        box = QRectF(room.left(), room.top() + 1.5, entry.sign_width - 4, _LINE - 3)
        for mark in entry.samples:
            # In the middle of a line, a dot would hide its dashes.
            at_end = isinstance(mark, Dots) and entry.has_line
            _paint_sample(painter, mark, box.adjusted(box.width() - 8, 0, 0, 0) if at_end else box)
        room.setLeft(room.left() + entry.sign_width)
    elif entry.shape == "scale":
        bar = QRectF(room.left(), room.top() + 3, _BAR - 5, _LINE - 6)
        pixels = value_colours(1.0)[(np.linspace(*entry.span, _BAR) * (VALUE_SHADES - 1)).astype(int)]
        painter.drawImage(bar, image_of(pixels[None]))
        if look.grey:
            painter.setPen(QPen(colour("muted"), 0.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(bar)
        room.setLeft(room.left() + _BAR)
    elif entry.shape:
        centre = QPointF(room.left() + 5, room.center().y())
        paint_dot(
            painter, centre, entry.ink, 9 if entry.filled and entry.shape == "class" else 7, entry.shape, entry.filled
        )
        room.setLeft(room.left() + _DOT)
    painter.setPen(text_colour("ink" if entry.sign_width else entry.ink))
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, entry.text)


def _paint_sample(painter: QPainter, mark: Mark, box: QRectF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if isinstance(mark, Dots):
        paint_dot(painter, box.center(), mark.ink, 8 if mark.shape == "class" else 6, mark.shape, mark.filled)
    elif isinstance(mark, Line):
        painter.setPen(pen_for(mark))
        painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()))
    else:
        outline = QPainterPath()
        outline.addRect(box)
        painter.fillPath(outline, colour(mark.ink, mark.opacity))
        if isinstance(mark, Area):
            hatch(painter, outline, box, mark.ink, mark.opacity)
