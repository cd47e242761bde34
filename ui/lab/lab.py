"""The lab's views, and which of them each mode shows."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from mllab.files.workspace import COMPARE, DATA, LAB, STUDY
from mllab.scene.messages import PREPARED_DATA, Panels
from mllab.scene.presenting import outlines_of
from mllab.scene.studies.study import StudyResult

from ..canvas.compare_pane import ComparePane
from ..canvas.pane import CanvasPane
from ..canvas.single_pane import SinglePane
from ..canvas.tools import Tools
from ..controls.draw_section import DrawSection
from ..controls.method_column import MethodColumn
from ..controls.show_section import ShowSection
from ..controls.source_section import SourceSection
from ..document.document import Document
from ..document.worker_client import WorkerClient
from ..files.files import Files
from ..panels.data_strip import DataStrip
from ..panels.panel import NO_MODEL, Panel
from ..panels.study_strip import StudyStrip
from ..style.look import styled
from ..widgets.basic import Card, column, label, row, scrolling
from .live_loop import LiveLoop
from .split import Split
from .stop_button import StopButton

GAP, _METHOD_WIDTH = 5, 292
MODES = {
    LAB: "One method, step by step.",
    DATA: "The points as a table to edit, and as the model sees them.",
    STUDY: "Under- and overfitting: curves, validation, bias and variance, the search for the best model.",
    COMPARE: "Several methods side by side.",
}


class Lab(QWidget):
    pictured = Signal(int)
    """The canvases have been given the picture for the request of this number."""

    def __init__(self, document: Document, files: Files, worker: WorkerClient) -> None:
        super().__init__()
        self.document, self.worker, self.mode = document, worker, LAB
        self.tools = Tools(document)
        self.single = SinglePane(document, self.tools)
        self.canvas = self.single.canvases[0]
        self.scoreboard, self.timeline = self.single.scoreboard, self.single.timeline
        self.draw_section, self.source_section = DrawSection(document, self.tools), SourceSection(document, files)
        self.show_section, self.method_column = ShowSection(document), MethodColumn(document, self.timeline.playing_at)
        self.panels = [Panel(document, place) for place in range(len(document.view.panels))]
        # These are built when first wanted, which keeps the launch quick.
        self.compare: ComparePane | None = None
        self.strip: StudyStrip | None = None
        self.data: DataStrip | None = None
        self._study: tuple[str, Mapping[str, str]] = "", {}
        """Kept for the strip until that is built."""
        self._complain = files.complain
        self._lay_out()
        self.brake = StopButton(self._upper)
        self.loop = LiveLoop(self)
        for panel in self.panels:
            panel.enlarge.toggled.connect(self._arrange_panels)
            panel.figure_view.moved.connect(self.loop.ask_soon)
        self.canvas.moved.connect(self.brake.place)
        document.replaced.connect(self.timeline.pause)
        document.changed.connect(self._show_lower)

    @property
    def easel(self) -> CanvasPane:
        return self.compare if self.compare and self.mode == COMPARE else self.single

    @property
    def settled(self) -> bool:
        """Whether everything on view is final for the present experiment."""
        return self.loop.settled and (not self.strip or self.strip.settled)

    @property
    def titles(self) -> list[str]:
        """Of the figures on view under the canvas."""
        if self.mode in (LAB, DATA):
            return [PREPARED_DATA] if self.mode == DATA else [panel.title.currentData() for panel in self.panels]
        return [exhibit.title for exhibit in self.strip.sheet.exhibits] if self.strip else []

    @property
    def finished_sheet(self) -> StudyResult | None:
        return self.strip.finished_sheet if self.strip else None

    @property
    def study(self) -> tuple[str, Mapping[str, str]]:
        """Its name and its choices."""
        return (self.strip.study.name, self.strip.options) if self.strip else self._study

    def set_study(self, name: str, choices: Mapping[str, str]) -> None:
        self._study = name, choices
        if self.strip:
            self.strip.restore(name, choices)

    def pin_boundary(self) -> None:
        """It stays as a ghost, to be compared with what comes after."""
        shown = self.canvas.backdrop.shown
        self.document.look(ghost=outlines_of(shown) if shown and self.mode != COMPARE else ())

    def toggle_ghost(self) -> None:
        if self.document.view.ghost:
            self.document.look(ghost=())
        else:
            self.pin_boundary()

    def show_at_side(self, widget: QWidget, width: int = _METHOD_WIDTH) -> None:
        """In the right column."""
        self.side.addWidget(widget)
        self._turn(self.side, widget)
        styled(self.side.setFixedWidth, width)

    def cover(self, widget: QWidget | None) -> None:
        """All but the right column; or, with None, no longer."""
        if widget:
            self.timeline.pause()
            self._covers.addWidget(widget)
        self._turn(self._covers, widget or self._bench)

    @property
    def is_covered(self) -> bool:
        return self._covers.currentWidget() is not self._bench

    def take_focus(self) -> None:
        """To where no key presses a button."""
        (self._covers if self.is_covered else self.easel.canvases[0]).setFocus()

    def _turn(self, stack: QStackedWidget, page: QWidget) -> None:
        """Qt would pass the focus to the new page's first button, which Space would then press."""
        if page is not stack.currentWidget():
            focus = self.focusWidget()
            stack.setCurrentWidget(page)
            if focus and stack.isAncestorOf(focus):
                self.take_focus()

    def _lay_out(self) -> None:
        self.left, self._panel_row = Card(), QWidget()
        styled(self.left.setFixedWidth, 248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None)
        switches = row(self.show_section, margins=(12, 0, 12, 0))
        column(self.left_scroller, switches, spacing=0, on=self.left, margins=(0, 0, 0, 4))
        row(*self.panels, spacing=GAP, on=self._panel_row)
        self._upper, self.below = QStackedWidget(), QStackedWidget()
        self.split = Split()
        styled(self.split.setHandleWidth, GAP)
        for stack, first, height in ((self._upper, self.single, 240), (self.below, self._panel_row, 150)):
            stack.addWidget(first)
            styled(stack.setMinimumSize, 360, height)
            self.split.addWidget(stack)
        self._divide_height()
        self._curtain = Card()
        row(None, label("The model is hidden.", "muted"), None, on=self._curtain)
        self.below.addWidget(self._curtain)
        self.side = QStackedWidget()
        self.show_at_side(self.method_column)
        self._covers, self._bench = QStackedWidget(), QWidget()
        row(self.left, self.split, spacing=GAP, on=self._bench).setStretch(1, 1)
        self._covers.addWidget(self._bench)
        row(self._covers, self.side, spacing=GAP, on=self).setStretch(0, 1)

    def _divide_height(self) -> None:
        enlarged = any(panel.enlarge.isChecked() for panel in self.panels)
        self.split.make_room_for("strip" if self.mode != LAB else "enlarged" if enlarged else "panels")

    def set_mode(self, mode: str) -> None:
        if mode == self.mode:
            return
        self._build_views_of(mode)
        self.timeline.pause()
        self.mode, self.document.comparing = mode, mode == COMPARE
        self.loop.begin_mode()
        # A method's own marks would crowd a study's, or a small canvas.
        self.show_section.switches["working"].setChecked(mode in (LAB, DATA))
        if mode == STUDY:
            # Studies are of fully trained models, so the canvas should show one.
            self.document.set_step(None)
        self._turn(self._upper, self.easel)
        self._show_lower()
        self._divide_height()
        if self.strip:
            self.strip.refresh()
        self.brake.place()

    def _build_views_of(self, mode: str) -> None:
        if mode == COMPARE and not self.compare:
            self.compare = ComparePane(self.document, self.tools)
            self._upper.addWidget(self.compare)
            self.compare.canvases[0].moved.connect(self.brake.place)
        if mode == DATA and not self.data:
            self.data = DataStrip(self.document, GAP)
            self.data.table.cells.refused.connect(self._complain)
            self.data.exhibit.figure_view.moved.connect(self.loop.ask_soon)
            self.below.addWidget(self.data)
        if mode in (STUDY, COMPARE) and not self.strip:
            self.strip = StudyStrip(self.document)
            self.strip.overlaid.connect(self.canvas.show_overlay)
            self.below.addWidget(self.strip)
            self.strip.restore(*self._study)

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

    def showEvent(self, event: object) -> None:
        self.loop.ask_soon()

    def _arrange_panels(self, enlarged: bool) -> None:
        for panel in self.panels:
            panel.setVisible(panel.enlarge.isChecked() or not enlarged)
        self._divide_height()

    def panel_aspect(self) -> float:
        if self.data and self.mode == DATA:
            return self.data.exhibit.figure_aspect()
        return next(panel for panel in self.panels if not panel.isHidden()).exhibit.figure_aspect()

    def mark_panels_stale(self) -> None:
        for panel in self.panels:
            panel.exhibit.mark_stale()
        if self.data:
            self.data.exhibit.mark_stale()

    def show_panels(self, panels: Panels) -> None:
        if self.data and self.mode == DATA:
            self.data.exhibit.show_content(panels.shown[0][1] if panels.shown else NO_MODEL)
            return
        for place, panel in enumerate(self.panels):
            if panels.shown:
                panel.show_content(panels.offered, *panels.shown[place])
            else:
                panel.show_nothing()
