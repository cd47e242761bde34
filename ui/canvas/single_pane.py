"""The lab's one canvas has its errors above and its timeline below."""

from dataclasses import replace

from mllab.scene.messages import Picture

from ..document.document import Document
from ..widgets.basic import column
from .canvas import Canvas
from .pane import CanvasPane
from .scoreboard import Scoreboard
from .timeline_bar import TimelineBar
from .tools import Tools


class SinglePane(CanvasPane):
    def __init__(self, document: Document, tools: Tools) -> None:
        super().__init__(document, tools, [canvas := Canvas()])
        self.scoreboard = Scoreboard()
        self.timeline = TimelineBar(document)
        self._rows = column(self.scoreboard, canvas, self.timeline, spacing=2, on=self, margins=(12, 3, 8, 4))
        canvas.new_rows_switched.connect(self._show_score)

    def lend_timeline(self) -> TimelineBar:
        """Give the timeline's controls to a view that takes the canvas's place. They fit in one line."""
        self.timeline.sentence.hide()
        return self.timeline

    def take_timeline_back(self) -> None:
        self._rows.addWidget(self.timeline)
        self.timeline.sentence.show()

    def mark_stale(self, place: int) -> None:
        super().mark_stale(place)
        self.scoreboard.show_state(self.document.experiment, self.document.view, Picture())

    def show_picture(self, place: int, picture: Picture) -> None:
        super().show_picture(place, picture)
        self._show_score()
        self.timeline.show_picture(picture)

    def _show_score(self) -> None:
        canvas = self.canvases[0]
        picture = canvas.picture
        piled = canvas.points.piles is not None
        if canvas.new_rows.shown:
            picture = replace(picture, legend=[*picture.legend, "star: a new row"])
        self.scoreboard.show_state(self.document.experiment, self.document.view, picture, piled)

    def hide_controls(self) -> None:
        self.timeline.hide()
        self.scoreboard.legend.show_whole()
