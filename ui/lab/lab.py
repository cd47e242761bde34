"""The lab holds the views, and decides which of them each mode shows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from mllab.files.workspace import BESIDE, CANVAS_ALONE, COMPARE, DATA, FILL, LAB, ROW, STUDY, Arrangement
from mllab.scene.data_views import DATA_FIGURES
from mllab.scene.messages import PREPARED_DATA, Panels
from mllab.scene.presenting import outlines_of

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
from ..panels.panel import NO_MODEL, Panel, figure_height
from ..panels.panel_area import PanelArea
from ..panels.titled_view import TitledView
from ..style.look import styled
from ..widgets.basic import Paper, column, label, row, scrolling
from .fold import Fold
from .live_loop import LiveLoop
from .predictor import Predictor
from .stage import Stage
from .stop_button import StopButton

if TYPE_CHECKING:
    from mllab.scene.studies.study import StudyResult

    from ..panels.data_strip import DataStrip
    from ..panels.study_strip import StudyStrip

GAP = 5
_METHOD_WIDTH = 292
MODES = {
    LAB: "One method, step by step.",
    DATA: "A summary of each column, their pairs, and the rows to edit.",
    STUDY: "Under- and overfitting: curves, validation, bias and variance, the search for the best model.",
    COMPARE: "Several methods side by side.",
}


class Lab(QWidget):
    pictured = Signal(int)
    """The canvases have been given the picture for the request of this number."""
    laid_out = Signal()
    study_set = Signal()
    """A choice in the study has changed, which is no change of the document."""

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
        self._placed = Arrangement()
        """Only the layout and the places of the enlarged panels are kept here."""
        self._staged_for: set[str] = set()
        self._wants_lower = True
        self._was_hidden = False
        self._before_staging = self._placed, [True, True]
        self._complain = files.complain
        self.predictor = Predictor(document, files, self.tools, self.canvas)
        self.predictor.switched.connect(self._show_lower)
        self._lay_out()
        self.stop_button = StopButton(self.stage)
        self.loop = LiveLoop(document, worker, self.single, self.timeline, self.stop_button)
        self.loop.request_due.connect(self._ask)
        self.loop.pictured.connect(self.pictured)
        self.loop.statement_arrived.connect(self.method_column.card.show_statement)
        self.loop.automatic_values_arrived.connect(self.method_column.show_automatic)
        self.loop.panels_arrived.connect(self._show_panels)
        self.loop.panels_aged.connect(self._mark_panels_stale)
        self.panel_area.tab_chosen.connect(lambda place: self.set_layout(self._placed.layout, place))
        for place, panel in enumerate(self.panels):
            panel.view.allow_sketching(self.tools)
            panel.corner.chosen.connect(partial(self._move_panel, place))
            panel.code_chosen.connect(partial(self._make_room_for_code, place))
            panel.figure_view.moved.connect(self.loop.ask_soon)
        self.canvas.moved.connect(self.stop_button.place)
        document.replaced.connect(self.timeline.pause)
        document.reconfigured.connect(self._show_lower)
        self._show_lower()

    @property
    def placement(self) -> Arrangement:
        """Return the part of the arrangement that says which views are on the stage, and where."""
        return replace(self._placed, mode=self.mode, panels=self.document.view.panels)

    def set_layout(self, layout: str, enlarged: int | None = None, alongside: tuple[int, ...] = ()) -> None:
        self._placed = Arrangement(layout=layout, enlarged=enlarged, alongside=alongside)
        self._show_lower()

    def choose_layout(self, layout: str) -> None:
        """Move the views that are on the stage."""
        if layout == ROW:
            self.set_layout(ROW)
        else:
            self.set_layout(layout, self._placed.enlarged, self._placed.alongside)

    def _move_panel(self, place: int, layout: str) -> None:
        if self._code_panel and self._placed.layout != ROW:
            # Code never stands beside the canvas, so the next panel does.
            self.set_layout(self._placed.layout, (place + 1) % len(self.panels))
        else:
            self.set_layout(layout, None if layout == ROW else place)

    def _make_room_for_code(self, place: int, chosen: bool) -> None:
        """Code cannot be read in a third of a row, so it comes enlarged, and gives the room back as it goes."""
        layout = self._placed.layout
        self.set_layout(layout, place if chosen or layout != ROW else None)

    def set_staged(self, purpose: str, staged: bool) -> None:
        """While a lesson or a talk lasts, the plots have the columns' room. Afterwards all is as it was."""
        if staged == (purpose in self._staged_for):
            return
        folds = self.folds.values()
        if not self._staged_for:
            self._before_staging = self._placed, [fold.isChecked() for fold in folds]
        self._staged_for ^= {purpose}
        if staged:
            for fold in folds:
                fold.setChecked(False)
            if self._placed.layout == ROW:
                self.choose_layout(BESIDE)
        elif not self._staged_for:
            placed, shown = self._before_staging
            for fold, was_shown in zip(folds, shown, strict=True):
                fold.setChecked(was_shown)
            self.set_layout(placed.layout, placed.enlarged, placed.alongside)
        self._show_lower()

    def toggle_columns(self) -> None:
        shown = not any(fold.isChecked() for fold in self.folds.values())
        for fold in self.folds.values():
            fold.setChecked(shown)

    def _keep_one_column(self, name: str, shown: bool) -> None:
        """On a staged lab, a second column would leave the plots no room."""
        if shown and self._staged_for:
            for other, fold in self.folds.items():
                fold.setChecked(other == name)

    @property
    def pane(self) -> CanvasPane:
        return self.compare if self.compare and self.mode == COMPARE else self.single

    @property
    def settled(self) -> bool:
        """Tell whether everything on view is final for the present experiment."""
        return (
            self.loop.settled
            and self.predictor.settled
            and all(strip.settled for strip in (self.strip, self.data) if strip)
        )

    @property
    def titles(self) -> list[str]:
        """List the titles of the figures that go with the canvas."""
        if self.mode == DATA:
            return [*DATA_FIGURES, PREPARED_DATA]
        if self.mode == LAB:
            return [panel.title.currentData() for panel in self.panels]
        return [each.title for each in self.strip.result.figures] if self.strip else []

    @property
    def finished_result(self) -> "StudyResult | None":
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
        ghost = outlines_of(shown) if shown and self.mode != COMPARE else ()
        self.document.look(ghost=ghost, pinned=self.document.experiment.bare, turned_back=())

    def toggle_ghost(self) -> None:
        if self.document.view.ghost:
            self.document.look(ghost=())
        else:
            self.pin_boundary()

    def show_in_strip(self, widget: QWidget) -> None:
        """Put the widget under all the rest, at full width."""
        self._rows.addWidget(widget)

    def cover(self, widget: QWidget | None) -> None:
        """Cover all but the strip with the widget. None takes the cover off."""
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
        elif self.stage.panes.isHidden():
            self.below.setFocus()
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
        styled(self.left.setFixedWidth, 248)
        self.left_scroller = scrolling(self.draw_section, self.source_section, None)
        switches = row(self.show_section, margins=(12, 0, 12, 0))
        column(self.left_scroller, switches, spacing=0, on=self.left, margins=(0, 0, 0, 4))
        self.panel_area = PanelArea(self.panels, GAP)
        self.stage = Stage(self.single, self.panel_area, GAP)
        self.below = self.stage.views
        self.split = self.stage.split
        self._laid_out_for: object = None
        self._curtain = Paper()
        row(None, label("The model is hidden.", "muted"), None, on=self._curtain)
        self.below.addWidget(self._curtain)
        self.side = QStackedWidget()
        self.side.addWidget(self.method_column)
        styled(self.side.setFixedWidth, _METHOD_WIDTH)
        self.folds = {
            "data": Fold(self.left, "Column of tools and data", on_the_left=True),
            "method": Fold(self.side, "Column of the method", on_the_left=False),
        }
        for name, fold in self.folds.items():
            fold.toggled.connect(partial(self._keep_one_column, name))
        self._covers = QStackedWidget()
        self._work_area = QWidget()
        parts = self.left, self.folds["data"], self.stage, self.folds["method"], self.side
        row(*parts, spacing=0, on=self._work_area).setStretch(2, 1)
        self._covers.addWidget(self._work_area)
        self._rows = column(self._covers, spacing=3, on=self)
        self._rows.setStretch(0, 1)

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
        self._turn(self.stage.panes, self.pane)
        self._show_lower()
        if self.strip:
            self.strip.refresh()
        self.stop_button.place()

    def _build_views_of(self, mode: str) -> None:
        if mode == COMPARE and not self.compare:
            self.compare = ComparePane(self.document, self.tools)
            self.stage.panes.addWidget(self.compare)
            self.compare.canvases[0].moved.connect(self.stop_button.place)
        if mode == DATA and not self.data:
            from ..panels.data_strip import DataStrip

            self.data = DataStrip(self.document, GAP)
            self.data.view.allow_sketching(self.tools)
            self.data.table.cells.refused.connect(self._complain)
            self.data.failed.connect(self._complain)
            self.data.view.figure_view.moved.connect(self.loop.ask_soon)
            self.data.corner.chosen.connect(self.choose_layout)
            self.below.addWidget(self.data)
        if mode in (STUDY, COMPARE) and not self.strip:
            from ..panels.study_strip import StudyStrip

            self.strip = StudyStrip(self.document)
            for view in self.strip.views:
                view.allow_sketching(self.tools)
            self.strip.overlaid.connect(self.canvas.show_overlay)
            self.strip.moment_shown.connect(partial(self.timeline.follow, set_moment=self.strip.set_moment))
            self.strip.study_chosen.connect(self._show_lower)
            self.strip.options_changed.connect(self.study_set)
            self.strip.noisy_data_wanted.connect(self.source_section.take_noisy_data)
            self.strip.corner.chosen.connect(self.choose_layout)
            self.below.addWidget(self.strip)
            self.strip.restore(*self._study)

    def set_lower_visible(self, visible: bool) -> None:
        """Fold or unfold what lies under the canvas."""
        self._wants_lower = visible
        self._show_lower()

    def _show_lower(self) -> None:
        """The panels would give a hidden model away, so they keep only their axes, or leave the stage."""
        hidden = not self.document.view.model
        for view in (*(panel.view for panel in self.panels), *(self.strip.views if self.strip else ())):
            view.conceal(hidden)
        if self.strip and hidden != self._was_hidden:
            self.strip.show_again()
        self._was_hidden = hidden
        is_open = not hidden or self._invites_a_guess()
        own = {LAB: self.panel_area, DATA: self.data}.get(self.mode, self.strip) or self.panel_area
        card = self.predictor.card if self.predictor.table and self.mode == LAB else None
        if card and self.below.indexOf(card) < 0:
            self.below.addWidget(card)
        self._turn(self.below, (card or own) if is_open else self._curtain)
        # Under the canvas a curtain keeps the room, so that the points stay where they are.
        placement = self.placement
        wants_views = self._wants_lower and (placement.layout != CANVAS_ALONE or bool(card))
        self.below.setVisible(wants_views and (is_open or placement.layout == ROW))
        on_view = is_open and wants_views
        if self.mode == STUDY and self.strip and self.strip.study.takes_stage:
            placement = replace(placement, layout=FILL)
        if card:
            # The new rows take the room of one enlarged panel, and the canvas stays on view.
            placement = Arrangement(layout=ROW if placement.layout == ROW else BESIDE, enlarged=0)
        has_moments = bool(self.strip and self.strip.study.has_timeline)
        if (wanted := (placement, on_view, has_moments, card)) != self._laid_out_for:
            self._laid_out_for = wanted
            self._place_views(placement, on_view, has_moments)

    def _invites_a_guess(self) -> bool:
        """Tell whether there is a pen, and a pair of axes on the stage to sketch on."""
        if "present" not in self._staged_for or self.mode == DATA:
            return False
        return self.mode != LAB or any(self.panels[place].view.has_axes for place in self.placement.places_on_view)

    def _place_views(self, placement: Arrangement, on_view: bool, has_moments: bool) -> None:
        focus = self.focusWidget()
        had_focus = bool(focus and focus.isVisible())
        places = placement.places_on_view
        is_code = placement.shows_large_code
        layout = FILL if is_code and on_view else placement.layout
        if layout == FILL and not on_view:
            layout = BESIDE
        self._code_panel = self.panels[places[0]] if is_code and on_view else None
        self.panel_area.show_only(places, stacked=layout == BESIDE, with_tabs=layout != ROW and not is_code)
        is_enlarged = layout != ROW or placement.enlarged is not None
        for place, panel in enumerate(self.panels):
            panel.corner.show_state(is_enlarged and place in places, layout == FILL, may_fill=not is_code)
        for strip in (self.strip, self.data):
            if strip:
                strip.lay_out(layout)
        in_the_lab = "strip" if self.predictor.table else "enlarged" if is_enlarged else "panels"
        kind = {LAB: in_the_lab, DATA: "data"}.get(self.mode, "strip")
        self.stage.lay_out(layout, kind)
        # Most studies do not follow the timeline, and the comparison has none.
        is_still = (layout, self.mode) == (FILL, STUDY) and not has_moments
        at_foot = layout != ROW and self.mode != COMPARE and not is_still
        self.stage.put_timeline(at_foot, self._code_panel)
        if focus and had_focus and not focus.isVisible():
            self.take_focus()
        self.loop.ask_soon()
        self.laid_out.emit()

    def stop(self) -> None:
        self.timeline.pause()
        self.worker.stop()
        if self.data:
            self.data.stop()
        self.predictor.stop()
        if self.strip:
            self.strip.hide()
            self.strip.worker.stop()

    def showEvent(self, event: object) -> None:
        self.loop.ask_soon()

    def _ask(self) -> None:
        if self.isVisible():
            places = self.placement.places_on_view
            view = self._view_in(min(places, default=0))
            hidden = [place for place in range(len(self.panels)) if self.mode == LAB and place not in places]
            self.document.look(
                hidden_panels=tuple(hidden), panel_aspect=view.figure_aspect(), panel_height=figure_height(view)
            )
            self.loop.ask()

    def _view_in(self, place: int) -> TitledView:
        return self.data.view if self.data and self.mode == DATA else self.panels[place].view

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
        self.panel_area.name_tabs()
        if not self.document.view.model:
            self._show_lower()
