"""The Code panel paints a method's source in the largest type that fits, and scrolls if none does."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPainterPath,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from mllab.figures.figure import Code, Span, Syntax
from mllab.figures.marks import Ink

from ..style.look import px, styled, type_px
from ..style.theme import code_font, colour, text_colour

# These are sizes of type, in pixels.
SMALLEST_TYPE = 11
PROJECTED_TYPE = 13
_LARGEST_TYPE = 28
_MEASURED_TYPE = 100

# These are distances between lines, in sizes of the type.
_TIGHT_LEADING = 1.08
_USUAL_LEADING = 1.2
_LOOSE_LEADING = 1.4

_BLANK_LINE = 0.5
_MARGIN = 3
_INKS: dict[Syntax, Ink] = {
    "title": "ink",
    "formula": "ink",
    "plain": "ink",
    "keyword": "second",
    "function": "accent",
    "comment": "muted",
    "literal": "third",
}


class _Line(NamedTuple):
    spans: Sequence[tuple[float, Span]]
    """Each has its distance from the left, in sizes of the type."""
    width: float
    top: float
    """This and `bottom` count the lines above, so they hold for any size of type."""
    bottom: float


class CodeView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Code")
        self.code = Code((), ())
        self.type_size = SMALLEST_TYPE
        self.in_outlines = False
        """If this is true, letters are painted as shapes, which need no font where they are shown."""
        self.lines: list[_Line] = []
        self._line_height = 0.0
        # The width is in sizes of the type, and the heights are in lines.
        self._width = 1.0
        self._height = 1.0
        self._heading_height = 0.0
        styled(self._fit)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for (line,) in self.code.rows)

    def show_code(self, code: Code) -> None:
        """A drag sends the same code with every frame, and that is neither measured nor painted again."""
        if code.lines == self.code.lines:
            return
        self.code = code
        self.lines = _measured(code.lines)
        self._width = max([1.0, *(line.width for line in self.lines)])
        self._height = max([1.0, *(line.bottom for line in self.lines)])
        self._heading_height = max((line.bottom for line in self.lines if _is_heading(line)), default=0.0)
        self.setAccessibleDescription(self.text)
        self.horizontalScrollBar().setValue(0)
        self.verticalScrollBar().setValue(0)
        self._fit()

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text)

    def overflow(self) -> QSize:
        """Say how much wider and higher the view would have to be for all the code to show."""
        return (self._text_size() - self.size()).expandedTo(QSize(0, 0))

    def _text_size(self) -> QSize:
        width = ceil(self._width * self.type_size)
        height = round(self._height * self._line_height)
        return QSize(width + 2 * _MARGIN, height + 2 * _MARGIN)

    def _fit(self) -> None:
        # The scroll bars' room counts too, or else their coming and going would change the type.
        room_across = (self.width() - 2 * _MARGIN) / self._width
        room_for_a_line = (self.height() - 2 * _MARGIN) / self._height
        # Lines close up only to keep the type large enough for a projector.
        room_down = max(room_for_a_line / _USUAL_LEADING, min(room_for_a_line / _TIGHT_LEADING, PROJECTED_TYPE))
        self.type_size = max(int(min(room_across, room_down, px(_LARGEST_TYPE))), SMALLEST_TYPE, type_px(0))
        if room_for_a_line >= _TIGHT_LEADING * self.type_size:
            self._line_height = min(room_for_a_line, _LOOSE_LEADING * self.type_size)
        else:
            self._line_height = _USUAL_LEADING * self.type_size
        self._fit_scroll_bars()
        self.viewport().update()

    def _fit_scroll_bars(self) -> None:
        whole = self._text_size()
        shown = self.size() if self.overflow().isNull() else self.viewport().size()
        for bar, length, page in (
            (self.horizontalScrollBar(), whole.width(), shown.width()),
            (self.verticalScrollBar(), whole.height(), shown.height()),
        ):
            bar.setRange(0, max(length - page, 0))
            bar.setPageStep(page)
            bar.setSingleStep(round(self._line_height))

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        left = _MARGIN - self.horizontalScrollBar().value()
        top = _MARGIN - self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.in_outlines)
            painter.fillRect(event.rect(), colour("paper"))
            if self._heading_height:
                height = self._heading_height * self._line_height + 2 * _MARGIN
                painter.fillRect(
                    QRectF(0, top - _MARGIN, self.viewport().width(), height), self.palette().alternateBase()
                )
            for line in self.lines:
                middle = top + (line.top + line.bottom) / 2 * self._line_height
                if -self._line_height < middle < self.height() + self._line_height:
                    self._paint_line(painter, line, left, middle)

    def _paint_line(self, painter: QPainter, line: _Line, left: float, middle: float) -> None:
        baseline = round(middle + 0.33 * self.type_size)
        for offset, span in line.spans:
            start = QPointF(left + offset * self.type_size, baseline)
            font = _font(span.syntax, self.type_size)
            ink = text_colour(_INKS[span.syntax])
            if self.in_outlines:
                outline = QPainterPath()
                outline.setFillRule(Qt.FillRule.WindingFill)
                outline.addText(start, font, span.text)
                painter.fillPath(outline, ink)
            else:
                painter.setFont(font)
                painter.setPen(ink)
                painter.drawText(start, span.text)


def _font(syntax: Syntax, pixels: int) -> QFont:
    return code_font(pixels, title=syntax == "title")


def _is_heading(line: _Line) -> bool:
    return any(span.syntax in ("title", "formula") for _, span in line.spans)


def _measured(source: Sequence[Sequence[Span]]) -> list[_Line]:
    metrics = {syntax: QFontMetricsF(_font(syntax, _MEASURED_TYPE)) for syntax in _INKS}
    lines = []
    top = 0.0
    for spans in source:
        placed = []
        width = 0.0
        for text, syntax in spans:
            text = text.replace("\t", "    ")
            if text.strip():
                placed.append((width, Span(text, syntax)))
            width += metrics[syntax].horizontalAdvance(text) / _MEASURED_TYPE
        bottom = top + (1 if placed else _BLANK_LINE)
        lines.append(_Line(placed, width, top, bottom))
        top = bottom
    return lines
