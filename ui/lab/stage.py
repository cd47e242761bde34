"""The stage holds the canvas and the views that explain it: under it, beside it or in its place."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

from mllab.files.workspace import FILL, ROW

from ..canvas.single_pane import SinglePane
from ..panels.panel import Panel
from ..style.look import px, styled
from ..widgets.basic import Paper, column
from .split import Split

_WIDTH_FOR_ONE_LINE = 780


class Stage(QWidget):
    def __init__(self, single: SinglePane, views: QWidget, gap: int) -> None:
        super().__init__()
        self._single = single
        self.panes = QStackedWidget()
        self.views = QStackedWidget()
        self.split = Split()
        styled(self.split.setHandleWidth, gap)
        for stack, first, height in ((self.panes, single, 190), (self.views, views, 110)):
            stack.addWidget(first)
            styled(stack.setMinimumSize, 150, height)
            self.split.addWidget(stack)
        self._foot = Paper()
        self._foot_line = column(on=self._foot, margins=(8, 0, 8, 0))
        self._foot.hide()
        self._timeline_holder: QWidget = single
        self._wants_foot = True
        column(self.split, self._foot, spacing=3, on=self).setStretch(0, 1)
        styled(self._fit_timeline)

    def lay_out(self, layout: str, kind: str) -> None:
        """`kind` says what lies under the canvas in the row, which decides its share of the height."""
        self.panes.setVisible(layout != FILL)
        self.split.setOrientation(Qt.Orientation.Vertical if layout == ROW else Qt.Orientation.Horizontal)
        self.split.make_room_for(kind if layout == ROW else "beside")

    def put_timeline(self, at_foot: bool, code_panel: Panel | None) -> None:
        """It lies under the canvas, across the stage's foot, or in the title of code that needs every line."""
        holder = code_panel or (self._foot if at_foot else self._single)
        if holder is self._timeline_holder:
            return
        self._timeline_holder = holder
        timeline = self._single.lend_timeline()
        if code_panel:
            code_panel.take_into_title_row(timeline)
        elif at_foot:
            self._foot_line.addWidget(timeline)
            timeline.sentence.show()
        else:
            self._single.take_timeline_back()
        self._foot.setVisible(holder is self._foot and self._wants_foot)
        self._fit_timeline()

    def want_foot(self, wanted: bool) -> None:
        """Without the timeline at its foot, the stage is all plots."""
        self._wants_foot = wanted
        self._foot.setVisible(self._timeline_holder is self._foot and wanted)

    def resizeEvent(self, event: object) -> None:
        self._fit_timeline()

    def _fit_timeline(self) -> None:
        """On a wide foot the sentence stands beside the controls, which leaves more height for the plots."""
        across = self._timeline_holder is self._foot and self.width() >= px(_WIDTH_FOR_ONE_LINE)
        parts = self._single.timeline.layout()
        assert isinstance(parts, QBoxLayout)
        parts.setDirection(QBoxLayout.Direction.LeftToRight if across else QBoxLayout.Direction.TopToBottom)
        styled(parts.setSpacing, 12 if across else 3)
        parts.setStretch(0, 4 if across else 0)
        parts.setStretch(1, 5 if across else 0)
