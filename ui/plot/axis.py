"""An axis is marked in the user's units, however large or small they are."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPicture

from ..style.look import look, px, type_size
from ..style.theme import colour, font
from .layer import Layer, Stack

TickLabel = tuple[QRectF, Any, str]
_TYPE = 11
_SHORTEST_NAME = 24
_LONGEST_SYMBOL = 3


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.setStyle(hideOverlappingLabels=False, autoExpandTextSpace=False)
        self._upright = side == "left"
        self._state: object = None
        self.title = ""
        self.is_shown = False
        self._named = False
        self.lines = QPicture()
        """This is the drawing without its text, which takes most of the time and never reaches inside the plot."""

    def restyle(self) -> None:
        self._state = None
        self.setPen(colour("faint"), width=look.scale)
        self.setTextPen(colour("muted"))
        self.setStyle(tickFont=font(_TYPE), tickTextOffset=px(2), tickLength=px(3))

    @property
    def _title_room(self) -> int:
        """In the large type of a hall, a title as short as x₁ takes the last tick's place, and no line of its own."""
        return 0 if look.least_type and len(self.title) <= _LONGEST_SYMBOL else _line()

    def _title_at_the_end(self) -> QRectF:
        width = px(_digit() * (len(self.title) + 1))
        left = self.size().width() - width
        return QRectF(left, 0 if self._upright else px(4), width, px(_line()))

    def describe(
        self, low: float, high: float, title: str, ticks: Sequence[tuple[float, str]] | None, shown: bool, resize: bool
    ) -> None:
        if (state := (low, high, title, ticks, shown)) == self._state:
            return
        self._state = state
        self.title = title
        self._named = ticks is not None
        self.setRange(low, high)
        self.setTicks(None if ticks is None else [list(ticks)])
        self.is_shown = shown
        if not resize:
            return
        if not self._upright:
            self.setHeight(px(4 + _line() + self._title_room) * shown)
            return
        # The width goes by the range alone: if it went by the height, the two could chase each other.
        spacing = _round_spacing((high - low) / 6)
        texts = [text for _, text in ticks] if ticks else self.tickStrings([low, high], 1, spacing)
        self.setWidth((self._title_room + 8 + _digit() * max(4, *map(len, texts))) * look.scale * shown)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        widest = max(map(len, self.tickStrings([low, high], 1, _round_spacing((high - low) / 6))))
        count = min(
            max(pixels / look.scale / (32 if self._upright else 26 + (_digit() + 0.5) * widest), 2),
            6 if self._upright else 12,
        )
        spacing = _round_spacing((high - low) / count)
        return [(spacing, [k * spacing for k in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        last_digit = math.floor(math.log10(spacing) + 1e-9)
        if -5 <= last_digit <= 5:
            texts = [f"{value + 0.0:.{max(-last_digit, 0)}f}" for value in values]
        else:
            digits = [max(math.floor(math.log10(abs(value) or spacing)) - last_digit, 0) for value in values]
            texts = [f"{value:.{count}e}" if value else "0" for value, count in zip(values, digits, strict=True)]
        return [text.replace("-", "−") for text in texts]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        specs = super().generateDrawSpecs(painter)
        if not specs:
            return specs
        labels = self._kept_apart(specs[2]) if self._named else specs[2]
        if self.title.strip() and not self._title_room:
            labels = [label for label in labels if not label[0].intersects(self._title_at_the_end())]
        return (*specs[:2], labels)

    def _kept_apart(self, labels: list[TickLabel]) -> list[TickLabel]:
        """Names are shortened to the room between ticks. A shortened number would mislead, so some are left out."""
        metrics = QFontMetrics(font(_TYPE))
        kept = list[TickLabel]()
        before = QRectF()
        centres = sorted(box.center().x() for box, _, _ in labels)
        room = math.inf if self._upright else min((b - a for a, b in pairwise(centres)), default=math.inf) - px(3)
        for box, flags, text in labels:
            is_name = text[:1].isalpha() and room > px(_SHORTEST_NAME)
            shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(min(room, 1e4))) if is_name else text
            inked = QRectF(0, 0, metrics.horizontalAdvance(shown) + 2, metrics.capHeight() + px(2))
            inked.moveCenter(box.center())
            if not inked.intersects(before):
                kept.append((box, flags, shown))
                before = inked
        return kept

    def drawPicture(self, painter: QPainter, *specs: Any) -> None:
        """The title is painted as plain text, since pyqtgraph's own label would read it as HTML."""
        self.lines = QPicture()
        with QPainter(self.lines) as recorder:
            super().drawPicture(recorder, *specs[:2], [])
        super().drawPicture(painter, *specs)
        width, height = self.size().width(), self.size().height()
        painter.setClipping(False)
        painter.setFont(font(_TYPE))
        if not self._title_room:
            painter.setPen(colour("ink"))
            painter.drawText(self._title_at_the_end(), Qt.AlignmentFlag.AlignCenter, self.title)
            return
        if self._upright:
            painter.rotate(-90)
        line = px(_line())
        room = QRectF(-height, 0, height, line) if self._upright else QRectF(0, height - line, width, line)
        painter.setPen(colour("muted"))
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, int(room.width()))
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter, title)


class AxisLayer(Layer):
    """pyqtgraph lays the axis out, and records its drawing until it changes."""

    def __init__(self, stack: Stack, axis: Axis) -> None:
        super().__init__(stack, depth=2)
        self._axis = axis

    @property
    def in_use(self) -> bool:
        return self._axis.is_shown

    def paint(self, painter: QPainter) -> None:
        painter.translate(self._axis.scenePos())
        if self.stack.paints_margins or self._axis.picture is None:
            self._axis.paint(painter, None, None)
        else:
            self._axis.lines.play(painter)


def _line() -> int:
    """Return the height of a line of text, before scaling."""
    return type_size(_TYPE) + 4


def _digit() -> float:
    """Return the width of a digit, before scaling."""
    return 6.5 * type_size(_TYPE) / _TYPE


def _round_spacing(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)
