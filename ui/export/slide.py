"""A slide lays out the lab's own views, with none of the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import ceil, inf
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLayout, QVBoxLayout, QWidget

from mllab.base.errors import InputError
from mllab.figures.figure import Figure, Listing, with_hint
from mllab.figures.marks import Dots
from mllab.figures.space import Camera
from mllab.files.figures import figure_named, study_result_of
from mllab.files.workspace import BESIDE, COMPARE, DATA, FILL, LAB, ROW, STUDY, Workspace
from mllab.scene.compare_service import CompareService
from mllab.scene.data_views import DATA_FIGURES, data_figure
from mllab.scene.messages import CODE, PREPARED_DATA, Backdrop, Outlines, Panels, Picture, Placed, Request, Statement
from mllab.scene.presenting import outlines_of
from mllab.scene.service import SceneService
from mllab.scene.studies.service import STUDIES, StudyService
from mllab.scene.studies.study import StudyResult, TitledFigure

from ..canvas.compare_pane import ComparePane
from ..canvas.legend import Legend
from ..canvas.single_pane import SinglePane
from ..canvas.tools import Tools
from ..controls.statement_card import StatementCard
from ..document.document import Document
from ..panels.figure_grid import PICTURES, FigureGrid
from ..panels.panel import figure_height
from ..panels.titled_view import TitledView
from ..plot.plot import Plot
from ..widgets.basic import column, label, row
from .colour_key import colour_key
from .flow import Cell, Flow
from .settings_line import settings_line
from .style import PIXELS_A_POINT, USUAL, WIDE_SLIDE, Sheet, Style
from .subjects import CANVAS, WHOLE_LAB

_WHOLE_HEIGHT = 720
_DATA_FIGURE_SIZES = {ROW: (1240, 180), BESIDE: (605, 560), FILL: (1240, 590)}
_USUAL_SIZES = {WHOLE_LAB: (1280, _WHOLE_HEIGHT), CODE: (1280, _WHOLE_HEIGHT), CANVAS: (960, 540)}
_USUAL_PANEL_SIZE = 800, 450

# A caption has so many pixels in the layout, and so many points in print.
_CAPTION_TYPE = 11
_PAGE_TYPE = 8
_COLUMN_TYPE = 7
_NARROWEST_PAGE = 450

# These are lengths in the layout.
_NARROWEST = 340
_LOWEST = 200
_NARROWEST_LAB = 1000
_PLOT_WIDTH = 280
_SMALL_CANVAS = 190
_LOWEST_PLOT = 110
_GOOD_PLOT = 170
_GOOD_CANVAS = 250
_HIGHEST_CELL = 520

_MOST_FITTINGS = 14
_SHRINKING = 1.1


class PlaceInLesson(NamedTuple):
    """A lesson's picture has this room on its page, and these words beside it."""

    sheet: Sheet
    words: str


class Slide(QWidget):
    """It is laid out with type of the window's size, and is magnified by its `zoom` when it is written."""

    def __init__(
        self,
        workspace: Workspace,
        subject: str,
        result: StudyResult | None,
        style: Style = USUAL,
        place: PlaceInLesson | None = None,
    ) -> None:
        super().__init__()
        self._style = style
        self.title = style.title
        self._place = place
        self.sheet = place.sheet if place else style.sheet
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        assert workspace.arrangement
        arrangement = workspace.arrangement
        experiment = workspace.experiment
        self._document = document = Document(workspace)
        document.view = arrangement.view(experiment)
        document.comparing = arrangement.mode == COMPARE
        # Enlarged code takes the canvas's place, as it does in the window.
        if subject == WHOLE_LAB and arrangement.shows_large_code:
            subject = CODE
        if subject.casefold() == CODE.casefold():
            subject = CODE
        self._layout = arrangement.layout if subject == WHOLE_LAB else ROW
        self._heading = "" if document.comparing else experiment.method.summary()
        study = STUDIES.get(arrangement.study)
        if subject == WHOLE_LAB and arrangement.mode == STUDY and study and study.takes_stage:
            self._layout = FILL
            self._heading = study.name
        self._with_canvas = subject in (WHOLE_LAB, CANVAS) and self._layout != FILL
        self._comparing = document.comparing and self._with_canvas
        self._server = CompareService() if self._comparing else SceneService()
        self.zoom = self._choose_zoom(subject)
        width = self.sheet.width / self.zoom
        is_narrow = subject == WHOLE_LAB and (width < _NARROWEST_LAB or (self.sheet.height or 0) < 540 * self.zoom)
        self._flows = bool(place) or self.sheet.height is None or is_narrow
        self._flow: Flow | None = None
        self._abreast = 2 if width < 3 * _SMALL_CANVAS else 3
        tools = Tools(document)
        self._pane = ComparePane(document, tools, self._abreast) if self._comparing else SinglePane(document, tools)
        self._settings = label("", "caption", wrap=True)
        self._key = Legend(1, 1, pixels=11)
        self._card = StatementCard()
        self._sentence = label("", "sentence", wrap=True)
        self.picture = Picture()
        self.cameras: Mapping[str, Camera] = {}
        """The user has turned the panels with these titles."""
        self._workspace = workspace
        self._subject = subject
        self._studies = StudyService()
        if subject == CANVAS and (self._comparing or not document.view.model):
            result = None
        elif not result:
            result = study_result_of(workspace, self._studies)
        self._is_concealed = subject == WHOLE_LAB and arrangement.mode != DATA and not document.view.model
        self._moment = result.moment if result and not self._is_concealed else None
        studied, self._panels = self._contents(workspace, subject, result)
        self._is_code = self._panels == (CODE,)
        self._titles = [label("", "strong") for _ in (*studied, *self._panels)]
        self._views = [TitledView(document, title) for title in self._titles]
        self._shown: Sequence[tuple[str, Figure | Listing]] = ()
        self._lay_out(subject, studied)
        self.show()
        self.setFocus()
        self._pane.restore(arrangement.window)
        if result and not (self._comparing or self._is_concealed):
            self._pane.canvases[0].show_overlay(result.overlay)
        self._show_figures([(each.title, each.content) for each in studied])

    def show_new_rows(self, marks: Sequence[Dots]) -> None:
        if not self._comparing:
            self._pane.canvases[0].show_new_rows(marks)

    @property
    def type_size(self) -> float:
        """Return the size of the captions in points."""
        return self.zoom * _CAPTION_TYPE / PIXELS_A_POINT

    @property
    def has_shrunk(self) -> bool:
        """Tell whether the type is smaller than the user asked for."""
        return self.type_size < 0.99 * (self._style.type_size or 0)

    @property
    def has_timeline(self) -> bool:
        return (
            not (self._comparing or self._is_code)
            and (self._with_canvas or bool(self._panels) or bool(self._moment))
            and self.picture.last_step > self.picture.first_step
        )

    def _contents(
        self, workspace: Workspace, subject: str, result: StudyResult | None
    ) -> tuple[list[TitledFigure], tuple[str, ...]]:
        """Return the study's figures, which stay as they are, and the titles of the panels, which follow the step."""
        assert workspace.arrangement
        arrangement = workspace.arrangement
        mode = arrangement.mode
        panels = arrangement.panels
        if subject == CANVAS:
            return [], ()
        if subject != WHOLE_LAB:
            figure = figure_named(subject, workspace, result)
            if figure.title in DATA_FIGURES or (result and any(figure is each for each in result.figures)):
                return [figure], ()
            return [], (figure.title,)
        if mode == DATA and (title := arrangement.data_view) in DATA_FIGURES:
            size = _DATA_FIGURE_SIZES[arrangement.layout]
            if self._flows:
                width = round(self.sheet.width / self.zoom)
                size = width // 2 if self._with_canvas else width, _HIGHEST_CELL // 2
            return [TitledFigure(title, data_figure(title, workspace.experiment.points, *size))], ()
        if mode == LAB:
            titles = tuple(panels[place] for place in arrangement.places_on_view)
            return [], panels if arrangement.layout == ROW and not all(titles) else titles
        return list(result.figures if result else ()), (PREPARED_DATA,) if mode == DATA else ()

    def _choose_zoom(self, subject: str) -> float:
        sheet = self.sheet
        width, height = _USUAL_SIZES.get(subject, _USUAL_PANEL_SIZE)
        if self._style.type_size:
            return self._style.type_size * PIXELS_A_POINT / _CAPTION_TYPE
        if self._style.size == WIDE_SLIDE:
            self.sheet = sheet._replace(width=width, height=height)
            return 1
        if sheet.height is None:
            return (_PAGE_TYPE if sheet.width > _NARROWEST_PAGE else _COLUMN_TYPE) * PIXELS_A_POINT / _CAPTION_TYPE
        same_area = (sheet.width * sheet.height / (width * height)) ** 0.5
        return float(max(same_area, _COLUMN_TYPE * PIXELS_A_POINT / _CAPTION_TYPE))

    def _lay_out(self, subject: str, studied: Sequence[TitledFigure]) -> None:
        widths = [each.width for each in studied]
        whole = column(on=self)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        whole.setContentsMargins(*((0, 0, 0, 0) if self._place else (10, 8, 14, 8)))
        is_headed = subject == WHOLE_LAB and not self._place and (self._flows or self._layout != ROW)
        if title := self._style.title or (self._heading if is_headed else ""):
            whole.addWidget(label(title, "brand", wrap=True))
        if self._flows:
            self._put_views_in_a_flow(whole, subject, studied)
        elif self._layout == ROW:
            self._put_views_in_a_row(whole, subject, widths)
        else:
            self._put_views_on_stage(whole, widths)
        for footer in (self._key, self._settings):
            whole.addWidget(footer)
            footer.hide()
        self._key.show_whole()
        self._pane.setVisible(self._with_canvas)
        self._pane.hide_controls()
        for view in self._views:
            view.prepare_for_export()
            view.conceal(self._is_concealed)
        self._sentence.setMinimumHeight(0 if self._flows else 31)
        self._sentence.setIndent(12)
        self._sentence.setVisible(not self._comparing and (self._with_canvas or (self._layout == FILL and not widths)))
        # Type so large that no plot would be left gives way at once.
        self._take_zoom(min(self.zoom, self.sheet.width / _NARROWEST, (self.sheet.height or inf) / _LOWEST))

    def _take_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.resize(round(self.sheet.width / zoom), round((self.sheet.height or _WHOLE_HEIGHT) / zoom))

    def _put_views_in_a_flow(self, whole: QVBoxLayout, subject: str, studied: Sequence[TitledFigure]) -> None:
        cells = []
        if self._comparing:
            count = len(self._document.experiment.contestants)
            abreast = min(2 if count == 4 else count, self._abreast)
            cells.append(Cell(self._pane, abreast * _SMALL_CANVAS + _PLOT_WIDTH, ceil(count / abreast) * 230))
        elif self._with_canvas:
            cells.append(Cell(self._pane, _PLOT_WIDTH + 30))
        if subject == WHOLE_LAB and self._layout == ROW and not (self._comparing or self._place):
            cells.append(Cell(side := QWidget(), _PLOT_WIDTH))
            column(self._card, None, on=side)
        for place, view in enumerate(self._views):
            is_picture = len(studied) > PICTURES and place >= len(studied) - PICTURES
            cells.append(Cell(view, _SMALL_CANVAS if is_picture else _PLOT_WIDTH))
        self._flow = Flow(cells, has_free_height=self.sheet.height is None)
        whole.addWidget(self._flow, 1)
        whole.addWidget(self._sentence)

    def _put_views_in_a_row(self, whole: QVBoxLayout, subject: str, widths: list[int]) -> None:
        lower = FigureGrid(self._views)
        lower.place(widths or [1] * len(self._views), ROW, _WHOLE_HEIGHT, with_main=True)
        side = QWidget()
        side.setFixedWidth(280)
        column(label(self._heading, "brand", wrap=True), self._card, None, on=side)
        side.setContentsMargins(0, 8, 0, 0)
        whole.addLayout(row(column(self._pane, self._sentence), side, spacing=18), 2 if self._with_canvas else 0)
        whole.addLayout(lower, 1 if self._views else 0)
        side.setVisible(subject == WHOLE_LAB and not self._comparing)

    def _put_views_on_stage(self, whole: QVBoxLayout, widths: list[int]) -> None:
        """The plots have the card's room too."""
        views = FigureGrid(self._views)
        views.place(widths or [1] * len(self._views), self._layout, _WHOLE_HEIGHT, with_main=True)
        if not widths and self._layout == BESIDE:
            views.setStretch(1, views.stretch(0) if len(self._views) > 1 else 0)
        stage = row(self._pane, views, spacing=18)
        stage.setStretch(0, 1)
        stage.setStretch(1, 1 if self._views else 0)
        whole.addLayout(stage, 1)
        whole.addWidget(self._sentence)

    def draw(self, step: int | None, exact: bool = True) -> None:
        """Without `exact`, the map is the live one."""
        if self._moment and step is not None:
            self._show_study_at(step)
            step = None
        _settle_layout()
        document = self._document
        aspect = self._views[0].figure_aspect() if self._views else 1.5
        height = figure_height(self._views[0]) if self._views else 400
        view = replace(document.view, panels=self._panels, panel_aspect=aspect, panel_height=height)
        view = view if self._with_canvas else replace(view, pixels=(2, 2))
        request = Request(replace(document.experiment, step=step), view, self._comparing)
        for reply in self._server.serve(request, lambda seconds: seconds > 0 and not exact):
            place, content = (reply.place, reply.reply) if isinstance(reply, Placed) else (0, reply)
            if isinstance(content, Picture):
                self.picture = content
                # It would cover much of a small canvas, so it goes under it.
                callout = () if self._flows else content.callout
                self._pane.show_picture(place, replace(content, legend_hint="", callout=callout))
            elif isinstance(content, Backdrop):
                self._pane.canvases[place].show_backdrop(content)
            elif isinstance(content, Panels):
                self._show_figures(content.shown)
            elif isinstance(content, Statement):
                self._card.show_statement(replace(content, hint=""))
        failed = self.picture.notice and not self.picture.backdrop
        if failed and len(document.experiment.points) and not (self._comparing or self._place):
            raise InputError(self.picture.notice)
        if moment := self._moment:
            self.picture = Picture(step=moment.step, last_step=moment.last_step, sentence=moment.sentence)
        steps = f"Step {self.picture.step:,} of {self.picture.last_step:,}. " if self.has_timeline else ""
        told = [steps + self.picture.sentence, *(self.picture.callout if self._flows else ())]
        self._sentence.setText(reduce(with_hint, told))
        self._write_footers()
        _settle_layout()
        if self._is_code and self._style.size == WIDE_SLIDE and not (self._style.type_size or self._place):
            # A picture cannot be scrolled, so it grows to hold long code.
            self.resize(self.size() + self._views[0].code_view.overflow())
            self.sheet = self.sheet._replace(width=self.width(), height=self.height())
            _settle_layout()

    def _write_footers(self) -> None:
        if self._style.settings:
            self._settings.setText(settings_line(self._workspace, self.picture.automatic, self._comparing))
            self._settings.show()
        if self._style.grey:
            words = [self._place.words if self._place else "", *(content.caption for _, content in self._shown)]
            words += [*self.picture.legend, *self.picture.callout] if self._with_canvas else []
            words += [self._card.note.text()] if self._card.isVisible() else []
            self._key.show_entries(colour_key(" ".join(words)))
            self._key.setVisible(bool(self._key.entries))

    def compose(self, step: int | None, exact: bool = True) -> None:
        """Draw, and make room for all that is shown: by more height where that is free, or else by smaller type."""
        self.draw(step, exact=False)
        for _ in range(_MOST_FITTINGS):
            if self._flow and self.sheet.height is None:
                self._take_needed_height(self._flow)
            if not self._is_cramped():
                break
            self._take_zoom(self.zoom / _SHRINKING)
            _settle_layout()
        self.draw(step, exact)
        if self._flow and self.sheet.height is None:
            self._take_height()
        for view in self._views:
            view.leave_out_cut_rows()
        _settle_layout()

    def _take_needed_height(self, flow: Flow) -> None:
        for cell in flow.cells:
            if isinstance(cell.widget, TitledView) and cell.widget.listing_view.isVisible():
                cell.most_height = _LOWEST_PLOT
            if isinstance(cell.widget, TitledView) and cell.widget.overflow().width():
                cell.least_width = flow.width()
        self._take_height()
        for cell in flow.cells:
            view = cell.widget
            if isinstance(view, TitledView):
                lack = max(view.overflow().height(), _lack_of_height(view.figure_view, _GOOD_PLOT))
            elif view is self._pane:
                lack = _lack_of_height(self._pane.canvases[0], _GOOD_PLOT if self._comparing else _GOOD_CANVAS)
            else:
                lack = view.heightForWidth(view.width()) - view.height()
            if lack > 0:
                cell.least_height = view.height() + lack if self._is_code else min(view.height() + lack, _HIGHEST_CELL)
        self._take_height()

    def _take_height(self) -> None:
        layout = self.layout()
        assert self._flow
        assert layout
        self._flow.place()
        _settle_layout()
        self.resize(self.width(), max(layout.totalHeightForWidth(self.width()), layout.totalMinimumSize().height()))
        _settle_layout()

    def _is_cramped(self) -> bool:
        """A long table is cut short instead, and so is a calculation in the low row under the canvas."""
        plots = [self._pane.canvases[0], *(view.figure_view for view in self._views)]
        if any(_lack_of_height(plot, _LOWEST_PLOT) for plot in plots):
            return True
        card = self._card
        if card.isVisible() and card.heightForWidth(card.width()) > card.height():
            return True
        in_low_row = self._layout == ROW and self._with_canvas and not self._flows
        return not in_low_row and any(
            view.overflow().width() or (view.overflow().height() and not view.listing_view.isVisible())
            for view in self._views
        )

    def outlines(self) -> Outlines:
        """Return the boundary, to be kept as a ghost."""
        backdrop = self._pane.canvases[0].backdrop.shown
        return outlines_of(backdrop) if backdrop and not self._comparing else ()

    def _show_study_at(self, step: int) -> None:
        workspace = replace(self._workspace, experiment=replace(self._workspace.experiment, step=step))
        result = study_result_of(workspace, self._studies)
        assert result
        self._moment = result.moment
        self._pane.canvases[0].show_overlay(result.overlay)
        studied, _ = self._contents(workspace, self._subject, result)
        self._show_figures([(each.title, each.content) for each in studied])

    def outline_code(self) -> None:
        """An SVG file carries no font, and code would fall out of its columns in any other."""
        for view in self._views:
            view.code_view.in_outlines = True

    def _show_figures(self, shown: Sequence[tuple[str, Figure | Listing]]) -> None:
        self._shown = shown or self._shown
        for name, view, (title, content) in zip(self._titles, self._views, shown, strict=False):
            name.setText(title)
            view.figure_view.camera = self.cameras.get(title)
            view.show_content(content)


def _lack_of_height(plot: Plot, least: int) -> int:
    return max(least - plot.height(), 0) if plot.isVisible() else 0


def _settle_layout() -> None:
    """A change of size travels up by one layout in each round of events."""
    for _ in range(4):
        QApplication.processEvents()
