"""The lab's own views, laid out for a slide with none of the controls."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QWidget

from mllab.base.errors import InputError
from mllab.figures.figure import Figure, Listing
from mllab.files.figures import exhibit_named, sheet_of
from mllab.files.workspace import COMPARE, DATA, LAB, Workspace
from mllab.scene.compare_service import CompareService, Placed
from mllab.scene.messages import PREPARED_DATA, Backdrop, Panels, Picture, Request, Statement
from mllab.scene.service import SceneService
from mllab.scene.studies.study import StudyResult, TitledFigure

from ..canvas.compare_pane import ComparePane
from ..canvas.single_pane import SinglePane
from ..canvas.tools import Tools
from ..controls.statement_card import StatementCard
from ..document.document import Document
from ..panels.titled_view import ExhibitView
from ..widgets.basic import column, label, row
from .job import CANVAS, WHOLE_LAB


class Slide(QWidget):
    def __init__(self, workspace: Workspace, subject: str, sheet: StudyResult | None) -> None:
        super().__init__()
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        assert workspace.arrangement
        arrangement, experiment = workspace.arrangement, workspace.experiment
        self._document = document = Document(workspace)
        document.view, document.comparing = arrangement.view(experiment), arrangement.mode == COMPARE
        self._with_canvas = subject in (WHOLE_LAB, CANVAS)
        self._comparing = document.comparing and self._with_canvas
        self._server = CompareService() if self._comparing else SceneService()
        self._easel = (ComparePane if self._comparing else SinglePane)(document, Tools(document))
        self._card, self._sentence = StatementCard(), label("", "sentence", wrap=True)
        self.picture = Picture()
        sheet = sheet or (None if subject == CANVAS and self._comparing else sheet_of(workspace))
        studied, self._panels = self._contents(workspace, subject, sheet)
        self._titles = [label("", "strong") for _ in (*studied, *self._panels)]
        self._exhibits = [ExhibitView(document, title) for title in self._titles]
        self._lay_out(subject, [each.width for each in studied])
        self.show()
        self.setFocus()
        self._easel.restore(arrangement.window)
        if sheet and not self._comparing:
            self._easel.canvases[0].show_overlay(sheet.overlay)
        self._show_exhibits([(each.title, each.content) for each in studied])

    @property
    def has_timeline(self) -> bool:
        return (
            not self._comparing
            and (self._with_canvas or bool(self._panels))
            and self.picture.last_step > self.picture.first_step
        )

    @staticmethod
    def _contents(
        workspace: Workspace, subject: str, sheet: StudyResult | None
    ) -> tuple[list[TitledFigure], tuple[str, ...]]:
        """The study's figures, which stay as they are, and the titles of the panels, which follow the step."""
        assert workspace.arrangement
        arrangement = workspace.arrangement
        mode, panels, enlarged = arrangement.mode, arrangement.panels, arrangement.enlarged
        if subject == CANVAS:
            return [], ()
        if subject != WHOLE_LAB:
            exhibit = exhibit_named(subject, workspace, sheet)
            if sheet and any(exhibit is each for each in sheet.exhibits):
                return [exhibit], ()
            return [], (exhibit.title,)
        if mode == LAB:
            return [], panels if enlarged is None or not panels[enlarged] else (panels[enlarged],)
        return list(sheet.exhibits if sheet else ()), (PREPARED_DATA,) if mode == DATA else ()

    def _lay_out(self, subject: str, widths: list[int]) -> None:
        lower, side = row(*self._exhibits, spacing=14), QWidget()
        for place, view in enumerate(self._exhibits):
            lower.setStretch(place, widths[place] if widths else 1)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        side.setFixedWidth(280)
        column(label(self._document.experiment.method.summary(), "brand", wrap=True), self._card, None, on=side)
        side.setContentsMargins(0, 8, 0, 0)
        whole = column(row(column(self._easel, self._sentence), side, spacing=18), lower, on=self)
        whole.setContentsMargins(10, 8, 14, 8)
        whole.setStretch(0, 2 * self._with_canvas)
        whole.setStretch(1, bool(self._exhibits))
        side.setVisible(subject == WHOLE_LAB and not self._comparing)
        self._easel.setVisible(self._with_canvas)
        self._easel.hide_controls()
        self._sentence.setMinimumHeight(31)
        self._sentence.setIndent(12)
        self._sentence.setVisible(self._with_canvas and not self._comparing)
        self.setFixedSize(*{WHOLE_LAB: (1280, 720), CANVAS: (960, 540)}.get(subject, (800, 450)))

    def draw(self, step: int | None, exact: bool = True) -> None:
        """Without `exact`, the map is the live one."""
        _settle_layout()
        document = self._document
        aspect = self._exhibits[0].figure_aspect() if self._exhibits else 1.5
        view = replace(document.view, panels=self._panels, panel_aspect=aspect)
        view = view if self._with_canvas else replace(view, pixels=(2, 2))
        request = Request(replace(document.experiment, step=step), view, self._comparing)
        for reply in self._server.serve(request, lambda seconds: seconds > 0 and not exact):
            place, content = (reply.place, reply.reply) if isinstance(reply, Placed) else (0, reply)
            if isinstance(content, Picture):
                self.picture = content
                self._easel.show_picture(place, content)
            elif isinstance(content, Backdrop):
                self._easel.canvases[place].show_backdrop(content)
            elif isinstance(content, Panels):
                self._show_exhibits(content.shown)
            elif isinstance(content, Statement):
                self._card.show_statement(content)
        failed = self.picture.notice and not self.picture.backdrop
        if failed and len(document.experiment.points) and not self._comparing:
            raise InputError(self.picture.notice)
        steps = f"Step {self.picture.step:,} of {self.picture.last_step:,}. " if self.has_timeline else ""
        self._sentence.setText(steps + self.picture.sentence)
        _settle_layout()

    def _show_exhibits(self, shown: Sequence[tuple[str, Figure | Listing]]) -> None:
        for name, view, (title, content) in zip(self._titles, self._exhibits, shown, strict=False):
            name.setText(title)
            view.show_content(content)
            for control in view.findChildren(QPushButton):
                control.hide()


def _settle_layout() -> None:
    """A change of size travels up by one layout in each round of events."""
    for _ in range(4):
        QApplication.processEvents()
