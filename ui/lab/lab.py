"""The lab holds the views, and decides which of them each mode shows."""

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
from ..widgets.basic import Paper, column, label, row, scrolling
from .live_loop import LiveLoop
from .split import Split
from .stop_button import StopButton

GAP = 5
_METHOD_WIDTH = 292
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
        self.document = document
        self.worker = worker
        self.mode = LAB
        self.tools = Tools(document)
        self.single = SinglePane(document, self.tools)
        self.canvas = self.single.canvases[0]
        self.scoreboard = self.single.scoreboard
        self.timeline = self.single.timeline
        self.draw_section = DrawSection(document, self.tools)
        self.source_section = SourceSection(document, files)
        self.show_section = ShowSection(document)
        self.method_column = MethodColumn(document, self.timeline.playing_at)
        self.panels = [Panel(document, place) for place in range(len(document.view.panels))]
        # These are built when first wanted, which keeps the launch quick.
        self.compare: ComparePane | None = None
        self.strip: StudyStrip | None = None
        self.data: DataStrip | None = None
        self._study: tuple[str, Mapping[str, str]] = "", {}
        """This is kept for the strip until that is built."""
        self._code_panel: Panel | None = None
        """This panel has taken the canvas's place, to show code at full height."""
        self._complain = files.complain
        self._lay_out()
        self.stop_button = StopButton(self._centre)
        self.loop = LiveLoop(document, worker, self.single, self.timeline, self.stop_button)
        self.loop.request_due.connect(self._ask)
        self.loop.pictured.connect(self.pictured)
        self.loop.statement_arrived.connect(self.method_column.card.show_statement)
        self.loop.automatic_values_arrived.connect(self.method_column.show_automatic)
        self.loop.panels_arrived.connect(self._show_panels)
        self.loop.panels_aged.connect(self._mark_panels_stale)
        for panel in self.panels:
            panel.enlarge.toggled.connect(self._arrange_panels)
            panel.figure_view.moved.connect(self.loop.ask_soon)
        self.canvas.moved.connect(self.stop_button.place)
        document.replaced.connect(self.timeline.pause)
        document.changed.connect(self._show_lower)

    @property
    def pane(self) -> CanvasPane:
        return self.compare if self.compare and self.mode == COMPARE else self.single

    @property
    def settled(self) -> bool:
        """Tell whether everything on view is final for the present experiment."""
        return self.loop.settled and (not self.strip or self.strip.settled)

    @property
    def titles(self) -> list[str]:
        """List the titles of the figures on view under the canvas."""
        if self.mode in (LAB, DATA):
            return [PREPARED_DATA] if self.mode == DATA else [panel.title.currentData() for panel in self.panels]
        return [each.title for each in self.strip.result.figures] if self.strip else []

    @property
    def finished_result(self) -> StudyResult | None:
        return self.strip.finished_result if self.strip else None

    @property
    def study(self) -> tuple[str, Mapping[str, str]]:
        """Return the study's name and its choices."""
        return (self.strip.study.name, self.strip.options) if self.strip else self._study

    def set_study(self, name: str, choices: Mapping[str, str]) -> None:
        self._study = name, choices
        if self.strip:
            self.strip.restore(name, choices)

    def pin_boundary(self) -> None:
        """Keep the boundary as a ghost, to be compared with what comes after."""
        shown = self.canvas.backdrop.shown
        self.document.look(ghost=outlines_of(shown) if shown and self.mode != COMPARE else ())

    def toggle_ghost(self) -> None:
        if self.document.view.ghost:
            self.document.look(ghost=())
        else:
            self.pin_boundary()

    def show_at_side(self, widget: QWidget, width: int = _METHOD_WIDTH) -> None:
        """Show the widget in the right column."""
        self.side.addWidget(widget)
        self._turn(self.side, widget)
        styled(self.side.setFixedWidth, width)

    def cover(self, widget: QWidget | None) -> None:
        """Cover all but the right column with the widget. None takes the cover off."""
        if widget:
            self.timeline.pause()
            self._covers.addWidget(widget)
        self._turn(self._covers, widget or self._work_area)

    @property
    def is_covered(self) -> bool:
        return self._covers.currentWidget() is not self._work_area

    def take_focus(self) -> None:
        """Move the focus to where no key presses a button."""
        if self.is_covered:
            self._covers.setFocus()
        elif self._code_panel:
            self._code_panel.code_view.setFocus()
        else:
            self.pane.canvases[0].setFocus()

    def _turn(self, stack: QStackedWidget, page: QWidget) -> None:
        """Qt would pass the focus to the new page's first button, which Space would then press."""
        if page is not stack.currentWidget():
            focus = self.focusWidget()
            stack.setCurrentWidget(page)
            if focus and stack.isAncestorOf(focus):
                self.take_focus()

    def _lay_out(self) -> None:
        self.left = Paper()
        self._panel_row = QWidget()
        styled(self.left.setFixedWidth, 248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None)
        switches = row(self.show_section, margins=(12, 0, 12, 0))
        column(self.left_scroller, switches, spacing=0, on=self.left, margins=(0, 0, 0, 4))
        row(*self.panels, spacing=GAP, on=self._panel_row)
        self._upper = QStackedWidget()
        self.below = QStackedWidget()
        self.split = Split()
        styled(self.split.setHandleWidth, GAP)
        for stack, first, height in ((self._upper, self.single, 240), (self.below, self._panel_row, 150)):
            stack.addWidget(first)
            styled(stack.setMinimumSize, 360, height)
            self.split.addWidget(stack)
        self._divide_height()
        self._curtain = Paper()
        row(None, label("The model is hidden.", "muted"), None, on=self._curtain)
        self.below.addWidget(self._curtain)
        self.side = QStackedWidget()
        self.show_at_side(self.method_column)
        self._covers = QStackedWidget()
        self._work_area = QWidget()
        self._centre = QWidget()
        row(self.split, on=self._centre)
        row(self.left, self._centre, spacing=GAP, on=self._work_area).setStretch(1, 1)
        self._covers.addWidget(self._work_area)
        row(self._covers, self.side, spacing=GAP, on=self).setStretch(0, 1)

    def _divide_height(self) -> None:
        enlarged = any(panel.enlarge.isChecked() for panel in self.panels)
        self.split.make_room_for("strip" if self.mode != LAB else "enlarged" if enlarged else "panels")

    def set_mode(self, mode: str) -> None:
        if mode == self.mode:
            return
        self._build_views_of(mode)
        self.timeline.pause()
        self.mode = mode
        self.document.comparing = mode == COMPARE
        self.loop.begin_mode(mode, self.pane)
        # A method's own marks would crowd a study's, or a small canvas.
        self.show_section.switches["working"].setChecked(mode in (LAB, DATA))
        if mode == STUDY:
            # Studies are of fully trained models, so the canvas should show one.
            self.document.set_step(None)
        self._turn(self._upper, self.pane)
        self._show_lower()
        self._divide_height()
        if self.strip:
            self.strip.refresh()
        self.stop_button.place()

    def _build_views_of(self, mode: str) -> None:
        if mode == COMPARE and not self.compare:
            self.compare = ComparePane(self.document, self.tools)
            self._upper.addWidget(self.compare)
            self.compare.canvases[0].moved.connect(self.stop_button.place)
        if mode == DATA and not self.data:
            self.data = DataStrip(self.document, GAP)
            self.data.table.cells.refused.connect(self._complain)
            self.data.view.figure_view.moved.connect(self.loop.ask_soon)
            self.below.addWidget(self.data)
        if mode in (STUDY, COMPARE) and not self.strip:
            self.strip = StudyStrip(self.document)
            self.strip.overlaid.connect(self.canvas.show_overlay)
            self.below.addWidget(self.strip)
            self.strip.restore(*self._study)

    def set_lower_visible(self, visible: bool) -> None:
        """Fold or unfold what lies under the canvas."""
        self.below.setVisible(visible)
        self._make_room_for_code()

    def _show_lower(self) -> None:
        """While the model is hidden, the panels would give it away."""
        own = {LAB: self._panel_row, DATA: self.data}.get(self.mode, self.strip) or self._panel_row
        self._turn(self.below, own if self.document.view.model else self._curtain)
        self._make_room_for_code()

    def _make_room_for_code(self) -> None:
        """Enlarged code takes the canvas's place too, and the timeline moves to its title."""
        on_view = self.below.isVisibleTo(self.split) and self.below.currentWidget() is self._panel_row
        wanted = next((panel for panel in self.panels if on_view and panel.shows_large_code), None)
        if wanted is self._code_panel:
            return
        self._code_panel = wanted
        if wanted:
            wanted.take_into_title_row(self.single.lend_timeline())
        else:
            self.single.take_timeline_back()
        self._upper.setVisible(wanted is None)
        self._divide_height()
        self.loop.ask_soon()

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
        self._make_room_for_code()
        self._divide_height()

    def _ask(self) -> None:
        if self.isVisible():
            self.document.look(panel_aspect=self._panel_aspect())
            self.loop.ask()

    def _panel_aspect(self) -> float:
        if self.data and self.mode == DATA:
            return self.data.view.figure_aspect()
        return next(panel for panel in self.panels if not panel.isHidden()).view.figure_aspect()

    def _mark_panels_stale(self) -> None:
        for panel in self.panels:
            panel.view.mark_stale()
        if self.data:
            self.data.view.mark_stale()

    def _show_panels(self, panels: Panels) -> None:
        if self.data and self.mode == DATA:
            self.data.view.show_content(panels.shown[0][1] if panels.shown else NO_MODEL)
            return
        for place, panel in enumerate(self.panels):
            if panels.shown:
                panel.show_content(panels.offered, *panels.shown[place], panels.headings)
            else:
                panel.show_nothing()
