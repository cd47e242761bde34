"""This loop keeps the lab live: document → request → worker → replies → views."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from mllab.base.errors import InputError
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import COMPARE, DATA, LAB
from mllab.scene.messages import PREPARED_DATA, Backdrop, Panels, Picture, Placed, Reply, Request, Statement

from ..canvas.pane import CanvasPane
from ..canvas.timeline_bar import TimelineBar
from ..document.document import Document
from ..document.worker_client import WorkerClient
from .stop_button import StopButton

_STALE_MILLISECONDS = 400


class LiveLoop(QObject):
    request_due = Signal()
    """Something has changed. Whoever shows the views should `ask`, if they are on the screen."""
    pictured = Signal(int)
    """The canvases have been given the picture for the request of this number."""
    statement_arrived = Signal(object)
    automatic_values_arrived = Signal(object)
    panels_arrived = Signal(object)
    panels_aged = Signal()
    """The panels have waited so long that they may be taken for those of the present model."""

    def __init__(
        self, document: Document, worker: WorkerClient, pane: CanvasPane, timeline: TimelineBar, stop_button: StopButton
    ) -> None:
        super().__init__(pane)
        self._document = document
        self._worker = worker
        self._pane = pane
        self._timeline = timeline
        self._stop_button = stop_button
        self._mode = LAB
        self._asked: Request | None = None
        self._outdated_until = 0
        """Replies up to this request were for another mode's views."""
        self._pictured_for: dict[int, int] = {}
        """Each canvas last had a picture for the request of this number."""
        self._plays_after: int | None = None
        self._stopped: Experiment | None = None
        self._titles: tuple[str, ...] = ()
        """The panels last came with these titles."""
        self._held: tuple[str, ...] = ()
        """During a drag, these titles are asked for again, so that no panel comes or goes."""
        self._subject: object = None
        # One request covers all the changes that a single event makes.
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self.request_due)
        self._ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._ageing.timeout.connect(self._mark_canvases_stale)
        self._panels_ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._panels_ageing.timeout.connect(self.panels_aged)
        self._stop_button.clicked.connect(self._stop_or_resume)
        self._document.changed.connect(self._asking.start)
        self._document.replaced.connect(self._forget_playing)
        self._worker.replied.connect(self._receive)
        self._worker.failed.connect(self._fail)
        self._worker.finished.connect(self._stop_button.withdraw)

    @property
    def settled(self) -> bool:
        return self._worker.completed == self._worker.asked and self._asked == self._request()

    def ask_soon(self) -> None:
        self._asking.start()

    def begin_mode(self, mode: str, pane: CanvasPane) -> None:
        self._mode = mode
        self._pane = pane
        self._outdated_until = self._worker.asked
        self.ask_soon()

    def play_from_start(self) -> None:
        """Play as soon as the run that is asked for now is known."""
        self._document.set_step(0)
        self._plays_after = self._worker.asked
        self._asked = None
        self.ask_soon()

    def _forget_playing(self) -> None:
        """Playing was asked for the points that have gone, as when a page is turned right after its reveal."""
        self._plays_after = None

    def _request(self) -> Request:
        view = self._document.view
        mode = self._mode
        panels = {LAB: self._held or view.panels, DATA: (PREPARED_DATA,)}.get(mode, ())
        view = replace(view, panels=panels, holds_panels=bool(self._held))
        return Request(self._document.experiment.bare, view, mode == COMPARE)

    def _hold_panels(self) -> None:
        """What a drag has held stays until the model changes again, so that letting go moves nothing either."""
        document = self._document
        subject = self._mode, document.experiment.method.id, document.experiment.method.task, document.view.panels
        if subject != self._subject:
            self._subject = subject
            self._held = self._titles = ()
        elif not (self._asked and self._asked.experiment.trains_like(document.experiment)):
            is_dragging = document.drawing or QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
            self._held = self._titles if is_dragging else ()

    def ask(self) -> None:
        self._hold_panels()
        request = self._request()
        if self._stopped and self._stopped.trains_like(request.experiment):
            # Looking around must not start again what the user has stopped.
            self._asked = request
        elif request != self._asked:
            self._asked = request
            self._stopped = None
            self._stop_button.offer_if_it_lasts()
            self._worker.ask(request)
            for timer in (self._ageing, self._panels_ageing):
                if not timer.isActive():
                    timer.start()
        self._pane.show_points()

    def _stop_or_resume(self) -> None:
        if self._stopped:
            self._stopped = self._asked = None
            self.request_due.emit()
            return
        self._timeline.pause()
        self._worker.abandon()
        self._fail("Stopped. Change something, or run it again.")
        self._stopped = self._document.experiment.bare
        self._stop_button.offer("Run again")

    def _receive(self, number: int, reply: Reply | Placed | InputError) -> None:
        place, content = (reply.place, reply.reply) if isinstance(reply, Placed) else (0, reply)
        if isinstance(content, Statement):
            self.statement_arrived.emit(content)
        elif number <= self._outdated_until:
            return
        elif isinstance(content, InputError):
            self._fail(str(content))
        elif isinstance(content, Backdrop):
            self._pane.canvases[place].show_backdrop(content)
        elif isinstance(content, Panels):
            self._show_panels(content)
        else:
            self._show_picture(number, place, content)

    def _show_picture(self, number: int, place: int, picture: Picture) -> None:
        now = self._document.experiment
        self._pane.show_picture(place, picture)
        self._pictured_for[place] = number
        if not self._panels_ageing.isActive():
            self._panels_ageing.start()
        methods = now.contestants if self._mode == COMPARE else (now.method,)
        if place < len(methods) and methods[place] == now.method:
            self.automatic_values_arrived.emit(picture.automatic)
        if place >= len(methods) - 1:
            self._ageing.stop()
            if number < self._worker.asked:
                self._ageing.start()
            self.pictured.emit(number)
        if self._plays_after is not None and number > self._plays_after:
            self._plays_after = None
            self._timeline.toggle()

    def _show_panels(self, panels: Panels) -> None:
        self._panels_ageing.stop()
        self._titles = tuple(title for title, _ in panels.shown) or self._titles
        self.panels_arrived.emit(panels)

    def _mark_canvases_stale(self) -> None:
        """Fade the canvases that still wait. One that has had its picture may get no other."""
        for place in range(len(self._pane.canvases)):
            if self._pictured_for.get(place, 0) < self._worker.asked:
                self._pane.mark_stale(place)

    def _fail(self, reason: str) -> None:
        self._stop_button.withdraw()
        for place in range(len(self._pane.canvases)):
            self._show_picture(self._worker.asked, place, Picture(notice=reason))
        self._show_panels(Panels())
