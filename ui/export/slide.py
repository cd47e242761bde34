"""A slide lays out the lab's own views, with none of the controls."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton, QVBoxLayout, QWidget

from mllab.base.errors import InputError
from mllab.figures.figure import Figure, Listing
from mllab.figures.marks import Dots
from mllab.figures.space import Camera
from mllab.files.figures import figure_named, study_result_of
from mllab.files.workspace import BESIDE, COMPARE, DATA, FILL, LAB, ROW, STUDY, Workspace
from mllab.scene.compare_service import CompareService, Placed
from mllab.scene.data_views import DATA_FIGURES, data_figure
from mllab.scene.messages import CODE, PREPARED_DATA, Backdrop, Panels, Picture, Request, Statement
from mllab.scene.service import SceneService
from mllab.scene.studies.service import STUDIES, StudyService
from mllab.scene.studies.study import StudyResult, TitledFigure

from ..canvas.compare_pane import ComparePane
from ..canvas.single_pane import SinglePane
from ..canvas.tools import Tools
from ..controls.statement_card import StatementCard
from ..document.document import Document
from ..panels.figure_grid import FigureGrid
from ..panels.panel import figure_height
from ..panels.titled_view import TitledView
from ..widgets.basic import column, label, row
from .subjects import CANVAS, WHOLE_LAB

_WHOLE_HEIGHT = 720
_DATA_FIGURE_SIZES = {ROW: (1240, 180), BESIDE: (605, 560), FILL: (1240, 590)}


class Slide(QWidget):
    def __init__(self, workspace: Workspace, subject: str, result: StudyResult | None) -> None:
        super().__init__()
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
        self._layout = arrangement.layout if subject == WHOLE_LAB else ROW
        self._heading = experiment.method.summary()
        study = STUDIES.get(arrangement.study)
        if subject == WHOLE_LAB and arrangement.mode == STUDY and study and study.takes_stage:
            self._layout = FILL
            self._heading = study.name
        self._with_canvas = subject in (WHOLE_LAB, CANVAS) and self._layout != FILL
        self._comparing = document.comparing and self._with_canvas
        self._server = CompareService() if self._comparing else SceneService()
        self._pane = (ComparePane if self._comparing else SinglePane)(document, Tools(document))
        self._card = StatementCard()
        self._sentence = label("", "sentence", wrap=True)
        self.picture = Picture()
        self.cameras: Mapping[str, Camera] = {}
        """The user has turned the panels with these titles."""
        self._workspace = workspace
        self._subject = subject
        self._studies = StudyService()
        if not (result or (subject == CANVAS and self._comparing)):
            result = study_result_of(workspace, self._studies)
        self._moment = result.moment if result else None
        studied, self._panels = self._contents(workspace, subject, result)
        self._is_code = self._panels == (CODE,)
        self._titles = [label("", "strong") for _ in (*studied, *self._panels)]
        self._views = [TitledView(document, title) for title in self._titles]
        self._lay_out(subject, [each.width for each in studied])
        self.show()
        self.setFocus()
        self._pane.restore(arrangement.window)
        if result and not self._comparing:
            self._pane.canvases[0].show_overlay(result.overlay)
        self._show_figures([(each.title, each.content) for each in studied])

    def show_new_rows(self, marks: Sequence[Dots]) -> None:
        if not self._comparing:
            self._pane.canvases[0].show_new_rows(marks)

    @property
    def has_timeline(self) -> bool:
        return (
            not (self._comparing or self._is_code)
            and (self._with_canvas or bool(self._panels) or bool(self._moment))
            and self.picture.last_step > self.picture.first_step
        )

    @staticmethod
    def _contents(
        workspace: Workspace, subject: str, result: StudyResult | None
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
            return [TitledFigure(title, data_figure(title, workspace.experiment.points, *size))], ()
        if mode == LAB:
            titles = tuple(panels[place] for place in arrangement.places_on_view)
            return [], panels if arrangement.layout == ROW and not all(titles) else titles
        return list(result.figures if result else ()), (PREPARED_DATA,) if mode == DATA else ()

    def _lay_out(self, subject: str, widths: list[int]) -> None:
        whole = column(on=self)
        whole.setContentsMargins(10, 8, 14, 8)
        if self._layout == ROW:
            self._put_views_in_a_row(whole, subject, widths)
        else:
            self._put_views_on_stage(whole, widths)
        self._pane.setVisible(self._with_canvas)
        self._pane.hide_controls()
        self._sentence.setMinimumHeight(31)
        self._sentence.setIndent(12)
        self._sentence.setVisible(not self._comparing and (self._with_canvas or (self._layout == FILL and not widths)))
        if subject == WHOLE_LAB or self._is_code:
            self.setFixedSize(1280, _WHOLE_HEIGHT)
        elif subject == CANVAS:
            self.setFixedSize(960, 540)
        else:
            self.setFixedSize(800, 450)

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
        whole.addWidget(label(self._heading, "brand", wrap=True))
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
                self._pane.show_picture(place, content)
            elif isinstance(content, Backdrop):
                self._pane.canvases[place].show_backdrop(content)
            elif isinstance(content, Panels):
                self._show_figures(content.shown)
            elif isinstance(content, Statement):
                self._card.show_statement(content)
        failed = self.picture.notice and not self.picture.backdrop
        if failed and len(document.experiment.points) and not self._comparing:
            raise InputError(self.picture.notice)
        if moment := self._moment:
            self.picture = Picture(step=moment.step, last_step=moment.last_step, sentence=moment.sentence)
        steps = f"Step {self.picture.step:,} of {self.picture.last_step:,}. " if self.has_timeline else ""
        self._sentence.setText(steps + self.picture.sentence)
        _settle_layout()
        if self._is_code:
            # A picture cannot be scrolled, so it grows to hold long code.
            self.setFixedSize(self.size() + self._views[0].code_view.overflow())
            _settle_layout()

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
        for name, view, (title, content) in zip(self._titles, self._views, shown, strict=False):
            name.setText(title)
            view.figure_view.camera = self.cameras.get(title)
            view.figure_view.hints = False
            view.show_content(content)
            for control in view.findChildren(QPushButton):
                control.hide()


def _settle_layout() -> None:
    """A change of size travels up by one layout in each round of events."""
    for _ in range(4):
        QApplication.processEvents()
