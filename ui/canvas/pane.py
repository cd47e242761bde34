"""A pane holds one canvas or several. It frames the data, and shows the points at once."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer

from mllab.figures.marks import Bounds
from mllab.scene.messages import Picture

from ..document.document import Document
from ..widgets.basic import Paper
from .canvas import Canvas
from .tools import Tools

_NEXT_PICTURE_MILLISECONDS = 25


class CanvasPane(Paper):
    def __init__(self, document: Document, tools: Tools, canvases: Sequence[Canvas]) -> None:
        super().__init__()
        self.document = document
        self.canvases = canvases
        self._batch: object = None
        self.steered_to: Bounds | None = None
        """The user has zoomed or panned to these bounds."""
        self._points_are_waiting = False
        # It runs while the next picture of a drag is expected, which is a little more than a frame after the last.
        self._expecting = QTimer(self, singleShot=True, interval=_NEXT_PICTURE_MILLISECONDS)
        self._expecting.setTimerType(Qt.TimerType.PreciseTimer)
        self._expecting.timeout.connect(self._show_waiting_points)
        for canvas in canvases:
            tools.attach(canvas)
            canvas.steered.connect(partial(self._follow, canvas))
        canvases[0].moved.connect(self._report_geometry)
        document.edited.connect(self._frame_data)
        tools.finished.connect(self._frame_data)

    def restore(self, window: Bounds | None) -> None:
        """Frame the data as a saved file had it, even before the canvas is on view."""
        self._batch = self._framing()
        self.go_home()
        if window:
            self.canvases[0].steer(window)

    def hide_controls(self) -> None:
        """Hide what a slide has no use for."""

    def _framing(self) -> object:
        state = self.document.state
        return state.batch, state.experiment.preparation.scale, state.experiment.points.axis_names

    def go_home(self) -> None:
        self.steered_to = None
        for canvas in self.canvases:
            canvas.go_home(self.document.experiment)
        self.show_points()

    def show_points(self) -> None:
        """While the user draws on one canvas, the others get their points with their next picture.

        So does that one, as long as its pictures keep up with the hand, and then each frame is painted only once.
        """
        self._points_are_waiting = self.document.drawing and self._expecting.isActive()
        if self._points_are_waiting:
            return
        for canvas in self.canvases:
            if canvas.isVisible() and (canvas.in_use or not self.document.drawing):
                canvas.show_points(self.document.experiment, self.document.view)

    def _show_waiting_points(self) -> None:
        if self._points_are_waiting:
            self.show_points()

    def mark_stale(self, place: int) -> None:
        self.canvases[place].set_stale(True)

    def show_picture(self, place: int, picture: Picture) -> None:
        canvas = self.canvases[place]
        restyled = any(each.sizes is not None or each.memberships for each in (picture, canvas.picture))
        canvas.show_picture(picture)
        if restyled or self._points_are_waiting or not canvas.in_use:
            canvas.show_points(self.document.experiment, self.document.view)
        if canvas.in_use:
            self._points_are_waiting = False
            self._expecting.start()

    def showEvent(self, event: object) -> None:
        self._frame_data()
        self._report_geometry()

    def _frame_data(self) -> None:
        state = self.document.state
        if not self.isVisible():
            return
        if (batch := self._framing()) != self._batch:
            self._batch = batch
            self.go_home()
        elif not self.document.drawing:
            for canvas in self.canvases:
                canvas.keep_true(state.experiment)

    def _follow(self, leader: Canvas) -> None:
        self.steered_to = leader.wanted
        for canvas in self.canvases:
            if canvas is not leader:
                canvas.follow(leader)

    def _report_geometry(self) -> None:
        if self.isVisible():
            first = self.canvases[0]
            width, height = (max(round(side * first.devicePixelRatioF()), 2) for side in first.area().size().toTuple())
            self.document.look(window=first.visible, pixels=(width, height))
