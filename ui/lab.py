"""The lab's layout, and the loop that keeps it live: document → request → worker → replies → views."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from mllab.errors import InputError
from mllab.scene.gallery import Placed
from mllab.scene.messages import Backdrop, Panels, Picture, Reply, Request, Statement

from .canvas.compare_easel import CompareEasel
from .canvas.easel import Easel
from .canvas.single_easel import SingleEasel
from .canvas.tools import Tools
from .controls.draw_section import DrawSection
from .controls.method_column import MethodColumn
from .controls.show_section import ShowSection
from .controls.source_section import SourceSection
from .controls.widgets import Card, column, row, scrolling
from .document import Document
from .files import Files
from .panels.panel import Panel
from .panels.study_strip import StudyStrip
from .worker_client import WorkerClient

GAP = 6
LAB, STUDY, COMPARE = "Lab", "Study", "Compare"
MODES = {
    LAB: "One method, step by step.",
    STUDY: "Under- and overfitting: curves, validation, bias and variance, the search for the best model.",
    COMPARE: "Several methods side by side.",
}
_STALE_MILLISECONDS = 400


class Lab(QWidget):
    pictured = Signal(int)
    """The canvases have been given the picture for the request of this number."""

    def __init__(self, document: Document, files: Files, worker: WorkerClient) -> None:
        super().__init__()
        self.document, self.worker, self.mode = document, worker, LAB
        self.tools = Tools(document)
        self.single = SingleEasel(document, self.tools)
        self.canvas, self.scoreboard, self.timeline = (
            self.single.canvases[0],
            self.single.scoreboard,
            self.single.timeline,
        )
        self.draw_section, self.source_section = DrawSection(document, self.tools), SourceSection(document, files)
        self.show_section, self.method_column = ShowSection(document), MethodColumn(document, self.timeline.playing_at)
        self.panels = [Panel(document, place) for place in range(len(document.view.panels))]
        # These two are built when first wanted, which keeps the launch quick.
        self.compare: CompareEasel | None = None
        self.strip: StudyStrip | None = None
        self._lay_out()

        self._asked: Request | None = None
        self._mode_began = 0
        # One request covers all the changes that a single event makes.
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._asking.timeout.connect(self._ask)
        self._ageing.timeout.connect(lambda: self.easel.mark_stale())
        self._panels_ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        for panel in self.panels:
            self._panels_ageing.timeout.connect(panel.exhibit.mark_stale)
            panel.enlarge.toggled.connect(self._arrange_panels)
            panel.figure_view.moved.connect(self._asking.start)
        document.replaced.connect(self.timeline.pause)
        document.changed.connect(self._asking.start)
        worker.replied.connect(self._receive)
        worker.failed.connect(self._fail)

    @property
    def easel(self) -> Easel:
        return self.compare if self.compare and self.mode == COMPARE else self.single

    @property
    def settled(self) -> bool:
        """Whether everything on view is final for the present experiment."""
        idle = self.worker.completed == self.worker.asked and (not self.strip or self.strip.settled)
        return idle and self._asked == self._request()

    def _lay_out(self) -> None:
        left, self._panel_row = Card(), QWidget()
        left.setFixedWidth(248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None, self.show_section)
        column(self.left_scroller, on=left).setContentsMargins(0, 6, 0, 8)
        row(*self.panels, spacing=GAP, on=self._panel_row)
        self._upper, self._lower = QStackedWidget(), QStackedWidget()
        self._splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=GAP, childrenCollapsible=False)
        for stack, first, height in ((self._upper, self.single, 240), (self._lower, self._panel_row, 150)):
            stack.addWidget(first)
            stack.setMinimumSize(480, height)
            self._splitter.addWidget(stack)
        self._splitter.setSizes([7000, 3000])
        row(left, self._splitter, self.method_column, spacing=GAP, on=self).setStretch(1, 1)

    def set_mode(self, mode: str) -> None:
        if mode == self.mode:
            return
        if mode == COMPARE and not self.compare:
            self.compare = CompareEasel(self.document, self.tools)
            self._upper.addWidget(self.compare)
        if not self.strip:
            self.strip = StudyStrip(self.document)
            self.strip.overlaid.connect(self.canvas.show_overlay)
            self._lower.addWidget(self.strip)
        self.timeline.pause()
        self.mode, self.document.comparing, self._mode_began = mode, mode == COMPARE, self.worker.asked
        # A method's own marks would crowd a study's, or a small canvas.
        self.show_section.switches["working"].setChecked(mode == LAB)
        if mode == STUDY:
            # Studies are of fully trained models, so the canvas should show one.
            self.document.set_step(None)
        self._upper.setCurrentWidget(self.easel)
        self._lower.setCurrentWidget(self._panel_row if mode == LAB else self.strip)
        self._splitter.setSizes([7000, 3000] if mode == LAB else [6100, 3900])
        self.strip.refresh()
        self._asking.start()

    def stop(self) -> None:
        self.timeline.pause()
        self.worker.stop()
        if self.strip:
            self.strip.hide()
            self.strip.worker.stop()

    def _request(self) -> Request:
        view = self.document.view
        return Request(
            self.document.experiment, view if self.mode == LAB else replace(view, panels=()), self.mode == COMPARE
        )

    def _ask(self) -> None:
        if not self.isVisible():
            return
        self.document.look(panel_aspect=next(each for each in self.panels if not each.isHidden()).figure_aspect())
        if (request := self._request()) != self._asked:
            self._asked = request
            self.worker.ask(request)
            for timer in (self._ageing, self._panels_ageing):
                if not timer.isActive():
                    timer.start()
        self.easel.show_points()

    def showEvent(self, event: object) -> None:
        self._asking.start()

    def _arrange_panels(self, enlarged: bool) -> None:
        for panel in self.panels:
            panel.setVisible(panel.enlarge.isChecked() or not enlarged)
        self._splitter.setSizes([5400, 4600] if enlarged else [7000, 3000])

    def _receive(self, number: int, reply: Reply | Placed | InputError) -> None:
        place, content = (reply.place, reply.reply) if isinstance(reply, Placed) else (0, reply)
        if isinstance(content, Statement):
            self.method_column.card.show_statement(content)
        elif number <= self._mode_began:
            return
        elif isinstance(content, InputError):
            self._fail(str(content))
        elif isinstance(content, Backdrop):
            self.easel.canvases[place].show_backdrop(content)
        elif isinstance(content, Panels):
            self._show_panels(content)
        else:
            self._show_picture(number, place, content)

    def _show_picture(self, number: int, place: int, picture: Picture) -> None:
        self.easel.show_picture(place, picture)
        if not self._panels_ageing.isActive():
            self._panels_ageing.start()
        now = self.document.experiment
        methods = now.contestants if self.mode == COMPARE else (now.method,)
        if methods[place : place + 1] == (now.method,):
            self.method_column.show_automatic(picture.automatic)
        if place >= len(methods) - 1:
            self._ageing.stop()
            if number < self.worker.asked:
                self._ageing.start()
            self.pictured.emit(number)

    def _show_panels(self, panels: Panels) -> None:
        self._panels_ageing.stop()
        for place, panel in enumerate(self.panels):
            if panels.shown:
                panel.show_content(panels.offered, *panels.shown[place])
            else:
                panel.show_nothing()

    def _fail(self, reason: str) -> None:
        for place in range(len(self.easel.canvases)):
            self._show_picture(self.worker.asked, place, Picture(notice=reason))
        self._show_panels(Panels())
