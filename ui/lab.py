"""The lab's layout, and the loop that keeps it live: document → request → worker → replies → views."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from mllab.contract.figures import nothing_to_show
from mllab.errors import InputError
from mllab.experiment import Experiment
from mllab.scene.gallery import Placed
from mllab.scene.messages import PREPARED_DATA, Backdrop, Panels, Picture, Reply, Request, Statement
from mllab.scene.presenting import outlines_of
from mllab.scene.studies.study import Sheet
from mllab.workspace import COMPARE, DATA, LAB, STUDY, SWITCHES, Arrangement

from .canvas.compare_easel import CompareEasel
from .canvas.easel import Easel
from .canvas.single_easel import SingleEasel
from .canvas.tools import Tools
from .controls.draw_section import DrawSection
from .controls.method_column import MethodColumn
from .controls.show_section import ShowSection
from .controls.source_section import SourceSection
from .controls.widgets import Card, button, column, label, row, scrolling
from .document import Document
from .files.files import Files
from .files.memory import remembered_share
from .look import px, styled
from .panels.data_strip import DataStrip
from .panels.panel import Panel
from .panels.study_strip import StudyStrip
from .worker_client import WorkerClient

GAP, _METHOD_WIDTH = 5, 292
MODES = {
    LAB: "One method, step by step.",
    DATA: "The points as a table to edit, and as the model sees them.",
    STUDY: "Under- and overfitting: curves, validation, bias and variance, the search for the best model.",
    COMPARE: "Several methods side by side.",
}
_CANVAS_SHARES = {"panels": 0.7, "enlarged": 0.54, "strip": 0.61}
_STALE_MILLISECONDS, _LONG_MILLISECONDS = 400, 1500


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
        # These are built when first wanted, which keeps the launch quick.
        self.compare: CompareEasel | None = None
        self.strip: StudyStrip | None = None
        self.data: DataStrip | None = None
        self._complain = files.complain
        self.shares = {kind: remembered_share(kind, usual) for kind, usual in _CANVAS_SHARES.items()}
        """The canvas's share of the height, by what lies under it."""
        self.brake = button("Stop", "Stop the computation, or start it again.", self._toggle_brake, style="primary")
        self._lay_out()

        self._asked: Request | None = None
        self._mode_began = 0
        self._pictured_for: dict[int, int] = {}
        """The request that each canvas last had a picture for."""
        self._plays_after: int | None = None
        self._stopped: Experiment | None = None
        self._lasting = QTimer(self, singleShot=True, interval=_LONG_MILLISECONDS)
        self._lasting.timeout.connect(lambda: self._show_brake("Stop"))
        worker.finished.connect(self._hide_brake)
        # One request covers all the changes that a single event makes.
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._asking.timeout.connect(self._ask)
        self._ageing.timeout.connect(self._mark_stale)
        self._panels_ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        for panel in self.panels:
            self._panels_ageing.timeout.connect(panel.exhibit.mark_stale)
            panel.enlarge.toggled.connect(self._arrange_panels)
            panel.figure_view.moved.connect(self._asking.start)
        document.replaced.connect(self.timeline.pause)
        document.changed.connect(self._asking.start)
        document.changed.connect(self._show_lower)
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

    @property
    def titles(self) -> list[str]:
        """Of the figures on view under the canvas."""
        if self.mode in (LAB, DATA):
            return [PREPARED_DATA] if self.mode == DATA else [panel.title.currentData() for panel in self.panels]
        return [exhibit.title for exhibit in self.strip.sheet.exhibits] if self.strip else []

    @property
    def finished_sheet(self) -> Sheet | None:
        return self.strip.finished_sheet if self.strip else None

    def arrangement(self) -> Arrangement:
        view, strip = self.document.view, self.strip
        enlarged = next((place for place, panel in enumerate(self.panels) if panel.enlarge.isChecked()), None)
        # An enlarged panel is shown alone, so it cannot be left for the others to decide.
        panels = tuple(
            panel.title.currentData() if place == enlarged else view.panels[place]
            for place, panel in enumerate(self.panels)
        )
        switches = {name: getattr(view, name) for name in SWITCHES}
        study = (strip.study.name, strip.wishes) if strip else ("", {})
        return Arrangement(
            self.mode,
            panels,
            enlarged,
            self.easel.steered_to,
            switches,
            view.picked,
            view.selected,
            view.probe,
            *study,
            view.ghost,
        )

    def arrange(self, arrangement: Arrangement) -> None:
        step = self.document.experiment.step
        self.set_mode(arrangement.mode)
        self.document.set_step(step)
        if self.strip:
            self.strip.restore(arrangement.study, arrangement.choices)
        for name, shown in arrangement.switches.items():
            self.show_section.switches[name].setChecked(shown)
        for place, panel in sorted(enumerate(self.panels), key=lambda each: each[0] == arrangement.enlarged):
            panel.enlarge.setChecked(place == arrangement.enlarged)
        self.document.look(
            panels=arrangement.panels,
            picked=arrangement.picked,
            selected=arrangement.selected,
            probe=arrangement.probe,
            ghost=arrangement.ghost,
        )
        self.easel.restore(arrangement.window)

    def pin_boundary(self) -> None:
        """It stays as a ghost, to be compared with what comes after."""
        shown = self.canvas.backdrop.shown
        self.document.look(ghost=outlines_of(shown) if shown and self.mode != COMPARE else ())

    def toggle_ghost(self) -> None:
        if self.document.view.ghost:
            self.document.look(ghost=())
        else:
            self.pin_boundary()

    def play_from_start(self) -> None:
        """As soon as the run that is asked for now is known."""
        self.document.set_step(0)
        self._plays_after = self.worker.asked
        self._asked = None
        self._asking.start()

    def show_at_side(self, widget: QWidget, width: int = _METHOD_WIDTH) -> None:
        """In the right column."""
        self.side.addWidget(widget)
        self._turn(self.side, widget)
        styled(self.side.setFixedWidth, width)

    def _turn(self, stack: QStackedWidget, page: QWidget) -> None:
        """Qt would pass the focus to the new page's first button, which Space would then press."""
        if page is not stack.currentWidget():
            focus = self.focusWidget()
            stack.setCurrentWidget(page)
            if focus and stack.isAncestorOf(focus):
                self.easel.canvases[0].setFocus()

    def _lay_out(self) -> None:
        self.left, self._panel_row = Card(), QWidget()
        styled(self.left.setFixedWidth, 248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None)
        switches = row(self.show_section, margins=(12, 0, 12, 0))
        column(self.left_scroller, switches, spacing=0, on=self.left, margins=(0, 0, 0, 4))
        row(*self.panels, spacing=GAP, on=self._panel_row)
        self._upper, self.below = QStackedWidget(), QStackedWidget()
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        styled(self._splitter.setHandleWidth, GAP)
        self._splitter.splitterMoved.connect(self._keep_split)
        for stack, first, height in ((self._upper, self.single, 240), (self.below, self._panel_row, 150)):
            stack.addWidget(first)
            styled(stack.setMinimumSize, 360, height)
            self._splitter.addWidget(stack)
        self._split()
        self._curtain = Card()
        row(None, label("The model is hidden.", "muted"), None, on=self._curtain)
        self.below.addWidget(self._curtain)
        self.side = QStackedWidget()
        self.show_at_side(self.method_column)
        row(self.left, self._splitter, self.side, spacing=GAP, on=self).setStretch(1, 1)
        self.brake.setParent(self)
        self.brake.hide()

    @property
    def _lower_kind(self) -> str:
        enlarged = any(panel.enlarge.isChecked() for panel in self.panels)
        return "strip" if self.mode != LAB else "enlarged" if enlarged else "panels"

    def _split(self) -> None:
        share = self.shares[self._lower_kind]
        self._splitter.setSizes([round(10_000 * part) for part in (share, 1 - share)])

    def _keep_split(self) -> None:
        upper, lower = self._splitter.sizes()
        self.shares[self._lower_kind] = upper / (upper + lower)

    def set_mode(self, mode: str) -> None:
        if mode == self.mode:
            return
        if mode == COMPARE and not self.compare:
            self.compare = CompareEasel(self.document, self.tools)
            self._upper.addWidget(self.compare)
        if mode == DATA and not self.data:
            self.data = DataStrip(self.document, GAP)
            self.data.table.cells.refused.connect(self._complain)
            self._panels_ageing.timeout.connect(self.data.exhibit.mark_stale)
            self.data.exhibit.figure_view.moved.connect(self._asking.start)
            self.below.addWidget(self.data)
        if mode in (STUDY, COMPARE) and not self.strip:
            self.strip = StudyStrip(self.document)
            self.strip.overlaid.connect(self.canvas.show_overlay)
            self.below.addWidget(self.strip)
        self.timeline.pause()
        self.mode, self.document.comparing, self._mode_began = mode, mode == COMPARE, self.worker.asked
        # A method's own marks would crowd a study's, or a small canvas.
        self.show_section.switches["working"].setChecked(mode in (LAB, DATA))
        if mode == STUDY:
            # Studies are of fully trained models, so the canvas should show one.
            self.document.set_step(None)
        self._turn(self._upper, self.easel)
        self._show_lower()
        self._split()
        if self.strip:
            self.strip.refresh()
        self._asking.start()

    def _show_lower(self) -> None:
        """While the model is hidden, the panels would give it away."""
        own = {LAB: self._panel_row, DATA: self.data}.get(self.mode, self.strip) or self._panel_row
        self._turn(self.below, own if self.document.view.model else self._curtain)

    def stop(self) -> None:
        self.timeline.pause()
        self.worker.stop()
        if self.strip:
            self.strip.hide()
            self.strip.worker.stop()

    def _request(self) -> Request:
        view = self.document.view
        panels = {LAB: view.panels, DATA: (PREPARED_DATA,)}.get(self.mode, ())
        return Request(self.document.experiment.bare, replace(view, panels=panels), self.mode == COMPARE)

    def _ask(self) -> None:
        if not self.isVisible():
            return
        shown = (
            self.data if self.data and self.mode == DATA else next(each for each in self.panels if not each.isHidden())
        )
        self.document.look(panel_aspect=shown.exhibit.figure_aspect())
        request = self._request()
        if self._stopped and self._stopped.trains_like(request.experiment):
            # Looking around must not start again what the user has stopped.
            self._asked = request
        elif request != self._asked:
            self._asked, self._stopped = request, None
            self._hide_brake()
            self._lasting.start()
            self.worker.ask(request)
            for timer in (self._ageing, self._panels_ageing):
                if not timer.isActive():
                    timer.start()
        self.easel.show_points()

    def _show_brake(self, text: str) -> None:
        self.brake.setText(text)
        self.brake.adjustSize()
        middle = self._upper.mapTo(self, self._upper.rect().center())
        self.brake.move(middle.x() - self.brake.width() // 2, px(130))
        self.brake.show()
        self.brake.raise_()

    def _hide_brake(self) -> None:
        self._lasting.stop()
        self.brake.hide()

    def _toggle_brake(self) -> None:
        if self._stopped:
            self._stopped = self._asked = None
            self._ask()
            return
        self.timeline.pause()
        self.worker.abandon()
        self._fail("Stopped. Change something, or run it again.")
        self._stopped = self.document.experiment.bare
        self._show_brake("Run again")

    def showEvent(self, event: object) -> None:
        self._asking.start()

    def _arrange_panels(self, enlarged: bool) -> None:
        for panel in self.panels:
            panel.setVisible(panel.enlarge.isChecked() or not enlarged)
        self._split()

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
        self._pictured_for[place] = number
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
        if self._plays_after is not None and number > self._plays_after:
            self._plays_after = None
            self.timeline.toggle()

    def _mark_stale(self) -> None:
        """Not a canvas that has had its picture, and may get no other."""
        for place in range(len(self.easel.canvases)):
            if self._pictured_for.get(place, 0) < self.worker.asked:
                self.easel.mark_stale(place)

    def _show_panels(self, panels: Panels) -> None:
        self._panels_ageing.stop()
        if self.data and self.mode == DATA:
            self.data.exhibit.show_content(
                panels.shown[0][1] if panels.shown else nothing_to_show("There is no model yet.")
            )
            return
        for place, panel in enumerate(self.panels):
            if panels.shown:
                panel.show_content(panels.offered, *panels.shown[place])
            else:
                panel.show_nothing()

    def _fail(self, reason: str) -> None:
        self._hide_brake()
        for place in range(len(self.easel.canvases)):
            self._show_picture(self.worker.asked, place, Picture(notice=reason))
        self._show_panels(Panels())
