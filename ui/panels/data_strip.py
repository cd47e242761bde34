"""The Data mode's strip shows a summary of the columns, their pairs, or the rows beside the prepared points."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedWidget, QWidget

from mllab.base.arrays import Ints
from mllab.base.jobs import Job
from mllab.data.column_summary import ColumnSummary
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.findings import Finding
from mllab.files.workspace import BESIDE, FILL, ROW
from mllab.scene.data_views import SUMMARY, DrawPairs, Inspect, Summarise
from mllab.scene.feature_pairs import CORRELATIONS, SCATTER_MATRIX
from mllab.scene.messages import PREPARED_DATA, ROWS

from ..document.document import Document
from ..document.jobs import Jobs
from ..style.look import look
from ..widgets.basic import Paper, button, column, label, row
from .corner import Corner
from .points_table import PointsTable
from .summary_page import SummaryPage
from .titled_view import TitledView

_TABS = {
    SUMMARY: "Each column's kind, histogram, range and gaps.",
    CORRELATIONS: "How closely each pair of columns follows a line. Click a pair to put it on the canvas.",
    SCATTER_MATRIX: "Each pair of columns, plotted. Click a pair to put it on the canvas.",
    ROWS: "The table to edit, and the points as the model sees them.",
}
_REST_MILLISECONDS = 120
_QUICK_CELLS = 30_000
_QUICK_COLUMNS = 40
_AXIS_HEIGHT = 30
_TITLE_AND_CAPTION_HEIGHT = 55


def _is_small(points: Points) -> bool:
    """A small table is summarised in a few milliseconds, which is sooner than a worker could answer."""
    columns = len(points.feature_names) + len(points.spare)
    return columns <= _QUICK_COLUMNS and columns * len(points) <= _QUICK_CELLS


def _rows_among(points: Points, chosen: tuple[int, ...]) -> Ints:
    rows = np.fromiter(chosen, np.int64, len(chosen))
    return rows[rows < len(points)]


def _has_same_rows(now: Experiment, before: Experiment | None) -> bool:
    """The split counts too, since a finding may speak of the test rows."""
    return before is not None and now.points is before.points and now.splits_like(before)


class DataStrip(Paper):
    failed = Signal(str)

    def __init__(self, document: Document, gap: int) -> None:
        super().__init__()
        self._document = document
        self.jobs = Jobs(self)
        self.title = SUMMARY
        self._summarised: Experiment | None = None
        self._inspected: Experiment | None = None
        self._chosen: object = None
        self._paired: tuple[Points, object] | None = None
        """These four say what the pages on view were last made for."""
        self.tabs = {
            title: button(title, help, partial(self.turn_to, title), style="quiet", checkable=True)
            for title, help in _TABS.items()
        }
        self.corner = Corner()
        self.summary = SummaryPage(document)
        self.pairs = TitledView(document, label())
        self.table = PointsTable(document)
        self.view = TitledView(document, label(PREPARED_DATA, "strong"))
        self.view.turn_back.clicked.connect(lambda wanted: self.view.show_pinned(PREPARED_DATA, wanted))
        hint = label(
            "A header sorts. Type into a cell; an empty one is a gap. Delete removes rows.", "caption", wrap=True
        )
        editor = QWidget()
        column(self.table, hint, spacing=2, on=editor)
        self._rows = QWidget()
        self._halves = row(editor, self.view, spacing=2 * gap, on=self._rows)
        self._halves.setStretch(0, 3)
        self._halves.setStretch(1, 2)
        self._pages = QStackedWidget()
        for page in (self.summary, self.pairs, self._rows):
            self._pages.addWidget(page)
        for part in (self, self._pages, editor, self.view):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        top = row(*self.tabs.values(), None, self.corner, spacing=4)
        column(top, self._pages, spacing=2, on=self, margins=(8, 5, 8, 4)).setStretch(1, 1)
        self._resting = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._resting.timeout.connect(self._refresh)
        document.changed.connect(self._follow)
        document.replaced.connect(self._forget)
        self._forget()
        self.turn_to(SUMMARY)

    @property
    def settled(self) -> bool:
        return not (self._resting.isActive() or self.jobs.busy)

    def turn_to(self, title: str) -> None:
        self.title = title
        for name, tab in self.tabs.items():
            tab.setChecked(name == title)
        self._pages.setCurrentWidget({SUMMARY: self.summary, ROWS: self._rows}.get(title, self.pairs))
        # A newer job cancels the one under way, so a page that is turned to is made anew.
        self._summarised = self._inspected = self._paired = None
        self._refresh()

    def lay_out(self, layout: str) -> None:
        self.corner.show_state(layout != ROW, layout == FILL)
        stacked = layout == BESIDE
        self._halves.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)

    def stop(self) -> None:
        self.hide()
        self._resting.stop()
        self.jobs.stop()

    def showEvent(self, event: object) -> None:
        """The page is painted before a large table is sent to the worker."""
        if _is_small(self._document.experiment.points):
            self._refresh()
        else:
            self._resting.start()

    def resizeEvent(self, event: object) -> None:
        if self._pages.currentWidget() is self.pairs:
            self._resting.start()

    def _forget(self) -> None:
        self._summarised = self._inspected = None
        self.summary.show_findings(None, [])
        if not _is_small(self._document.experiment.points):
            self.summary.mark_stale()

    def _follow(self) -> None:
        """A choice of rows shows at once. An edit waits until the user rests, so that no drag is slowed."""
        if not self.isVisible() or self.title == ROWS:
            return
        points = self._document.experiment.points
        summarised = self._summarised and self._summarised.points
        shown = summarised if self.title == SUMMARY else self._paired and self._paired[0]
        if points is shown:
            self._refresh()
        else:
            self._resting.start()

    def _refresh(self) -> None:
        if self.isVisible() and self.title == SUMMARY:
            self._summarise()
        elif self.isVisible() and self.title != ROWS:
            self._draw_pairs()

    def _do(self, job: Job[Any], then: Callable[[Any], object], quick: bool = False) -> None:
        self.jobs.do(job, then, self.failed.emit, quick)

    def _summarise(self) -> None:
        experiment = self._document.experiment
        points = experiment.points
        chosen = self._document.view.selected
        if _has_same_rows(experiment, self._summarised) and (chosen is self._chosen or chosen == self._chosen):
            return
        self._summarised = experiment
        self._chosen = chosen
        job = Summarise(points, _rows_among(points, chosen))
        self._do(job, partial(self._show_summary, experiment), quick=_is_small(points))

    def _show_summary(self, experiment: Experiment, columns: list[ColumnSummary]) -> None:
        self.summary.show_columns(experiment.points, columns)
        if not _has_same_rows(experiment, self._inspected):
            self._do(Inspect(experiment), partial(self._show_findings, experiment))

    def _show_findings(self, experiment: Experiment, findings: list[Finding]) -> None:
        self._inspected = experiment
        self.summary.show_findings(experiment.points, findings)

    def _draw_pairs(self) -> None:
        points = self._document.experiment.points
        width = max(self._pages.width() / look.scale, 100)
        height = max(self._pages.height() / look.scale - _AXIS_HEIGHT - _TITLE_AND_CAPTION_HEIGHT, 60)
        chosen = self._document.view.selected if self.title == SCATTER_MATRIX else ()
        wanted = self.title, width, height, chosen
        if self._paired and self._paired[0] is points and self._paired[1] == wanted:
            return
        self._paired = points, wanted
        self.pairs.mark_stale()
        self._do(DrawPairs(self.title, points, width, height, _rows_among(points, chosen)), self.pairs.show_content)
