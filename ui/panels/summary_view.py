"""This view draws a card for each column. A drag across a histogram chooses its rows, and a click clears them."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from mllab.data.column_summary import ColumnSummary
from mllab.figures.figure import Figure
from mllab.figures.marks import Area, Mark, rectangles, xy
from mllab.scene.summary import Sheet, bins_in_words, summary_figure

from ..plot.plot import Plot
from ..style.look import look, px
from ..widgets.basic import describe

_LEAST_DRAG = 3
Bins = tuple[int, int, int]
"""These are a card's place, and the first and the last of some of its bins."""


class SummaryView(Plot):
    drawn = Signal()
    pointed = Signal(str)
    """It carries a sentence on the bins under the pointer, which is empty if there are none."""
    range_dragged = Signal(object, bool)
    """It carries the `Bins`, and tells whether the drag has ended."""
    cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Summary of the columns")
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.scroller = QScrollBar()
        describe(self.scroller, "More columns", "Scroll to the other columns.")
        self.scroller.setRange(0, 0)
        self.scroller.hide()
        self.columns: Sequence[ColumnSummary] = ()
        self.figure: Figure | None = None
        self.sheet = Sheet(0, 1, 1)
        self.band: Bins | None = None
        self._rows = 0
        self._pressed: QPointF | None = None
        self._has_moved = False
        self.scroller.valueChanged.connect(self.redraw)
        self.moved.connect(self._fit)

    def show_columns(self, columns: Sequence[ColumnSummary], rows: int) -> None:
        if [each.name for each in columns] != [each.name for each in self.columns]:
            self.columns = ()
            self.band = None
            self.scroller.setValue(0)
        self.columns = columns
        self._rows = rows
        self.redraw()

    def _size(self) -> tuple[float, float]:
        area = self.area()
        return max(area.width() / look.scale, 1), max(area.height() / look.scale, 1)

    def _fit(self) -> None:
        if self._size() != (self.sheet.width, self.sheet.height):
            self.redraw()

    def redraw(self) -> None:
        if not self.columns:
            return
        whole = Sheet(len(self.columns), *self._size())
        self.scroller.setMaximum(whole.lines - whole.lines_on_view)
        self.scroller.setPageStep(whole.lines_on_view)
        self.scroller.setVisible(whole.lines > whole.lines_on_view)
        self.sheet = Sheet(len(self.columns), *self._size(), self.scroller.value())
        self.figure = summary_figure(self.columns, self.sheet, self._rows)
        self.setAccessibleDescription(self.figure.caption)
        self.draw([*self._band_marks(), *self.figure.marks])
        self.look_at(self.figure.window, None)
        self.drawn.emit()

    def _band_marks(self) -> list[Mark]:
        if self.band is None:
            return []
        place, first, last = self.band
        box = self.sheet.histogram(place)
        each = (box.right - box.left) / max(self.columns[place].counts.shape[1], 1)
        corners = xy(box.left + first * each, box.bottom), xy(box.left + (last + 1) * each, box.top)
        return [Area(rectangles(*corners), "fourth", 0.2, crisp=True)]

    def _bins_between(self, start: QPointF, end: QPointF) -> Bins | None:
        place = self.sheet.card_at(self.to_place(start)) if self.columns else None
        if place is None or not (count := self.columns[place].counts.shape[1]):
            return None
        first, last = sorted(self.sheet.bin_at(place, count, self.to_place(pixel)[0]) for pixel in (start, end))
        return place, first, last

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        self._has_moved = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        bins = self._bins_between(pixel if self._pressed is None else self._pressed, pixel)
        if self._pressed is not None and (pixel - self._pressed).manhattanLength() > px(_LEAST_DRAG):
            self._has_moved = True
        if self._pressed is not None and self._has_moved and bins and bins != self.band:
            self.band = bins
            self.redraw()
            self.range_dragged.emit(bins, False)
        self.pointed.emit(bins_in_words(self.columns, *bins) if bins else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        self._pressed = None
        if not self._has_moved:
            self.band = None
            self.redraw()
            self.cleared.emit()
        elif self.band:
            self.range_dragged.emit(self.band, True)

    def leaveEvent(self, event: object) -> None:
        self.pointed.emit("")

    def wheelEvent(self, event: object) -> None:
        if isinstance(event, QWheelEvent) and self._pressed is None:
            QApplication.sendEvent(self.scroller, event)
