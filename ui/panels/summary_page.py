"""The Data mode's first page: what is suspect in the table, the class counts, and a card for each column."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from mllab.base.words import counted
from mllab.data.column_summary import ColumnSummary, rows_in_bins
from mllab.data.points import Points
from mllab.evaluation.findings import NOTHING_FOUND, Finding

from ..canvas.legend import Legend, LegendEntry
from ..document.document import Document
from ..widgets.basic import column, discard, row
from ..widgets.lines import Lines
from .summary_view import Bins, SummaryView

_HINT = "Drag across a histogram to ring its rows; click to clear."
_MOST_RINGED_LIVE = 20_000
_MOST_FINDINGS = 2


class _FindingLine(Lines):
    def __init__(self, sentence: str, clicked: Callable[[], object] | None) -> None:
        super().__init__("finding", 1, 3)
        self._clicked = clicked
        self.say(sentence)
        if clicked:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setAccessibleName(sentence)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._clicked:
            self._clicked()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._clicked and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._clicked()
        else:
            super().keyPressEvent(event)


class SummaryPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._points: Points | None = None
        """The cards on view are of these points."""
        self._inspected: Points | None = None
        self._findings: Sequence[Finding] = ()
        self._ringed: object = None
        """The band in the view stands for this choice of rows."""
        self.view = SummaryView()
        self.legend = Legend(1, 2, pixels=11)
        self.verdict = Lines("caption", 1, 2)
        self.caption = Lines("caption", 1, 1)
        self.caption.say("Computing…")
        self.findings: list[_FindingLine] = []
        self._top = column(self.verdict, spacing=0)
        cards = row(self.view, self.view.scroller, spacing=0)
        column(self._top, self.legend, cards, self.caption, spacing=0, on=self).setStretch(2, 1)
        self.view.drawn.connect(self._describe)
        self.view.pointed.connect(self._say)
        self.view.range_dragged.connect(self._ring)
        self.view.cleared.connect(lambda: document.choose([]))
        document.changed.connect(self._drop_old_band)

    def show_columns(self, points: Points, columns: Sequence[ColumnSummary]) -> None:
        if points is not self._points:
            self.view.band = None
        self._points = points
        self.view.show_columns(columns, len(points))

    def mark_stale(self) -> None:
        """Take away what is of another table, while a worker summarises this one."""
        self.view.columns = ()
        self.view.figure = self.view.band = None
        self.view.draw([])
        self.legend.hide()
        self.caption.say("Computing…")

    def show_findings(self, points: Points | None, findings: Sequence[Finding]) -> None:
        """Without points, the findings are yet to come."""
        self._inspected = points
        self._findings = findings
        self.verdict.say("Looking for repeated rows and leaks…" if points is None else NOTHING_FOUND)
        self.verdict.setVisible(not findings)
        self._list_findings(0)

    def _list_findings(self, first: int) -> None:
        """A last line leads to the findings that have no room."""
        for line in self.findings:
            discard(line)
        shown = self._findings[first : first + _MOST_FINDINGS]
        self.findings = [
            _FindingLine(f"{each.sentence} Click to ring them.", partial(self._ring_finding, each))
            if len(each.rows)
            else _FindingLine(each.sentence, None)
            for each in shown
        ]
        if rest := len(self._findings) - len(shown):
            following = (first + len(shown)) % len(self._findings)
            more = f"Click for {counted(rest, 'other finding')}."
            self.findings.append(_FindingLine(more, partial(self._list_findings, following)))
        for line in self.findings:
            self._top.addWidget(line)

    def _ring_finding(self, finding: Finding) -> None:
        if self._inspected is self._document.experiment.points:
            self._document.choose(finding.rows.tolist())

    def _describe(self) -> None:
        entries = [LegendEntry(text, ink) for text, ink in self.view.figure.legend] if self.view.figure else []
        self.legend.setVisible(bool(entries))
        self.legend.show_entries(entries)
        self._say("")

    def _say(self, sentence: str) -> None:
        if self.view.figure:
            self.caption.say(sentence or f"{self.view.figure.caption} {_HINT}")

    def _ring(self, bins: Bins, has_ended: bool) -> None:
        """In a large table the rings wait for the end of the drag."""
        points = self._document.experiment.points
        if points is not self._points or not (has_ended or len(points) <= _MOST_RINGED_LIVE):
            return
        place, first, last = bins
        self._ringed = None
        self._document.choose(rows_in_bins(points, self.view.columns[place], first, last).tolist())
        self._ringed = self._choice()

    def _choice(self) -> object:
        return self._document.view.picked, self._document.view.selected

    def _drop_old_band(self) -> None:
        if self._ringed is not None and self._ringed != self._choice():
            self._ringed = self.view.band = None
            self.view.redraw()
