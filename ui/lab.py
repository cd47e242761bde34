"""The lab's layout, and the loop that keeps it live: document → request → worker → replies → views."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from mllab.scene.messages import Backdrop, Panels, Picture, Reply, Request, Statement

from .canvas.canvas import Canvas
from .canvas.scoreboard import Scoreboard
from .canvas.tools import Tools
from .controls.draw_section import DrawSection
from .controls.method_column import MethodColumn
from .controls.show_section import ShowSection
from .controls.source_section import SourceSection
from .controls.timeline_bar import TimelineBar
from .controls.widgets import Card, column, row, scrolling
from .document import Document
from .files import Files
from .panels.panel import Panel
from .worker_client import WorkerClient

GAP = 6
_STALE_MILLISECONDS = 400


class Lab(QWidget):
    pictured = Signal(int)
    """The canvas has been given the picture for the request of this number."""

    def __init__(self, document: Document, files: Files, worker: WorkerClient) -> None:
        super().__init__()
        self.document, self.worker = document, worker
        self.canvas, self.scoreboard, self.timeline = Canvas(), Scoreboard(), TimelineBar(document)
        self.tools = Tools(self.canvas, document)
        self.draw_section, self.source_section = (DrawSection(document, self.tools), SourceSection(document, files))
        self.show_section, self.method_column = (
            ShowSection(document),
            MethodColumn(document, self.timeline.playing_at),
        )
        self.panels = [Panel(document, place) for place in range(len(document.view.panels))]
        self._lay_out()

        self._batch: object = None
        self._asked: Request | None = None
        # One request covers all the changes that a single event makes.
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._asking.timeout.connect(self._ask)
        self._ageing.timeout.connect(self._mark_stale)
        document.edited.connect(self._frame_data)
        document.replaced.connect(self.timeline.pause)
        document.changed.connect(self._asking.start)
        self.canvas.moved.connect(self._follow_geometry)
        self.panels[0].figure_view.moved.connect(self._asking.start)
        worker.replied.connect(self._receive)
        worker.failed.connect(self._fail)
        self._frame_data()

    @property
    def settled(self) -> bool:
        """Whether everything on view is final for the present experiment."""
        return self._asked == self._request() and self.worker.completed == self.worker.asked

    def _lay_out(self) -> None:
        left, middle, panels = Card(), Card(), QWidget()
        left.setFixedWidth(248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None, self.show_section)
        column(self.left_scroller, on=left).setContentsMargins(0, 6, 0, 8)
        column(self.scoreboard, self.canvas, self.timeline, spacing=2, on=middle).setContentsMargins(12, 6, 8, 4)
        row(*self.panels, spacing=GAP, on=panels)
        panels.setMinimumHeight(150)
        middle.setMinimumSize(480, 260)
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=GAP, childrenCollapsible=False)
        splitter.addWidget(middle)
        splitter.addWidget(panels)
        splitter.setSizes([7000, 3000])
        row(left, splitter, self.method_column, spacing=GAP, on=self).setStretch(1, 1)

    def go_home(self) -> None:
        self.canvas.go_home(self.document.experiment)
        self._show_points()
        self.canvas.show_backdrop(self.canvas.backdrop.shown)

    def _frame_data(self) -> None:
        state = self.document.state
        if (batch := (state.batch, state.experiment.standardise)) != self._batch:
            self._batch = batch
            self.go_home()
        elif not self.document.drawing:
            self.canvas.keep_true(state.experiment)

    def _follow_geometry(self) -> None:
        area, scale = self.canvas.area(), self.canvas.devicePixelRatioF()
        pixels = (max(round(area.width() * scale), 2), max(round(area.height() * scale), 2))
        self.document.look(window=self.canvas.visible, pixels=pixels)

    def _request(self) -> Request:
        return Request(self.document.experiment, self.document.view)

    def _ask(self) -> None:
        if not self.isVisible():
            return
        self.document.look(panel_aspect=self.panels[0].figure_aspect())
        if (request := self._request()) != self._asked:
            self._asked = request
            self.worker.ask(request)
            if not self._ageing.isActive():
                self._ageing.start()
        self._show_points()

    def showEvent(self, event: object) -> None:
        self._asking.start()

    def _show_points(self) -> None:
        experiment, view = self.document.experiment, self.document.view
        self.canvas.show_points(experiment, view.test_points, view.picked, view.probe)

    def _mark_stale(self) -> None:
        self.canvas.set_stale(True)
        self.scoreboard.show_state(self.document.experiment, self.document.view, Picture())
        for panel in self.panels:
            panel.setEnabled(False)

    def _receive(self, number: int, reply: Reply) -> None:
        if isinstance(reply, Picture):
            self._show_picture(reply)
            if number < self.worker.asked:
                self._ageing.start()
            self.pictured.emit(number)
        elif isinstance(reply, Backdrop):
            self.canvas.show_backdrop(reply)
        elif isinstance(reply, Statement):
            self.method_column.card.show_statement(reply)
        else:
            self._show_panels(reply)

    def _show_picture(self, picture: Picture) -> None:
        self._ageing.stop()
        resized = picture.sizes is not None or self.canvas.picture.sizes is not None
        self.canvas.show_picture(picture)
        if resized:
            self._show_points()
        self.scoreboard.show_state(self.document.experiment, self.document.view, picture)
        self.timeline.show_picture(picture)
        self.method_column.show_automatic(picture.automatic)

    def _show_panels(self, panels: Panels) -> None:
        for place, panel in enumerate(self.panels):
            panel.setEnabled(True)
            if panels.shown:
                panel.show_content(panels.offered, *panels.shown[place])
            else:
                panel.show_nothing()

    def _fail(self, reason: str) -> None:
        self._show_picture(Picture(notice=reason))
        self._show_panels(Panels())
