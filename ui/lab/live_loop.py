"""The loop that keeps the lab live: document → request → worker → replies → views."""

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from mllab.base.errors import InputError
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import COMPARE, DATA, LAB
from mllab.scene.compare_service import Placed
from mllab.scene.messages import PREPARED_DATA, Backdrop, Panels, Picture, Reply, Request, Statement

if TYPE_CHECKING:
    from .lab import Lab

_STALE_MILLISECONDS = 400


class LiveLoop(QObject):
    def __init__(self, lab: "Lab") -> None:
        super().__init__(lab)
        self._lab, self._document, self._worker = lab, lab.document, lab.worker
        self._asked: Request | None = None
        self._outdated_until = 0
        """Replies up to this request were for another mode's views."""
        self._pictured_for: dict[int, int] = {}
        """The request that each canvas last had a picture for."""
        self._plays_after: int | None = None
        self._stopped: Experiment | None = None
        # One request covers all the changes that a single event makes.
        self._asking = QTimer(self, singleShot=True, interval=0)
        self._asking.timeout.connect(self._ask)
        self._ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._ageing.timeout.connect(self._mark_canvases_stale)
        self._panels_ageing = QTimer(self, singleShot=True, interval=_STALE_MILLISECONDS)
        self._panels_ageing.timeout.connect(lab.mark_panels_stale)
        lab.brake.clicked.connect(self._stop_or_resume)
        self._document.changed.connect(self._asking.start)
        self._worker.replied.connect(self._receive)
        self._worker.failed.connect(self._fail)
        self._worker.finished.connect(lab.brake.withdraw)

    @property
    def settled(self) -> bool:
        return self._worker.completed == self._worker.asked and self._asked == self._request()

    def ask_soon(self) -> None:
        self._asking.start()

    def begin_mode(self) -> None:
        self._outdated_until = self._worker.asked
        self.ask_soon()

    def play_from_start(self) -> None:
        """As soon as the run that is asked for now is known."""
        self._document.set_step(0)
        self._plays_after = self._worker.asked
        self._asked = None
        self.ask_soon()

    def _request(self) -> Request:
        view, mode = self._document.view, self._lab.mode
        panels = {LAB: view.panels, DATA: (PREPARED_DATA,)}.get(mode, ())
        return Request(self._document.experiment.bare, replace(view, panels=panels), mode == COMPARE)

    def _ask(self) -> None:
        lab = self._lab
        if not lab.isVisible():
            return
        self._document.look(panel_aspect=lab.panel_aspect())
        request = self._request()
        if self._stopped and self._stopped.trains_like(request.experiment):
            # Looking around must not start again what the user has stopped.
            self._asked = request
        elif request != self._asked:
            self._asked, self._stopped = request, None
            lab.brake.offer_if_it_lasts()
            self._worker.ask(request)
            for timer in (self._ageing, self._panels_ageing):
                if not timer.isActive():
                    timer.start()
        lab.easel.show_points()

    def _stop_or_resume(self) -> None:
        if self._stopped:
            self._stopped = self._asked = None
            self._ask()
            return
        self._lab.timeline.pause()
        self._worker.abandon()
        self._fail("Stopped. Change something, or run it again.")
        self._stopped = self._document.experiment.bare
        self._lab.brake.offer("Run again")

    def _receive(self, number: int, reply: Reply | Placed | InputError) -> None:
        place, content = (reply.place, reply.reply) if isinstance(reply, Placed) else (0, reply)
        if isinstance(content, Statement):
            self._lab.method_column.card.show_statement(content)
        elif number <= self._outdated_until:
            return
        elif isinstance(content, InputError):
            self._fail(str(content))
        elif isinstance(content, Backdrop):
            self._lab.easel.canvases[place].show_backdrop(content)
        elif isinstance(content, Panels):
            self._show_panels(content)
        else:
            self._show_picture(number, place, content)

    def _show_picture(self, number: int, place: int, picture: Picture) -> None:
        lab, now = self._lab, self._document.experiment
        lab.easel.show_picture(place, picture)
        self._pictured_for[place] = number
        if not self._panels_ageing.isActive():
            self._panels_ageing.start()
        methods = now.contestants if lab.mode == COMPARE else (now.method,)
        if place < len(methods) and methods[place] == now.method:
            lab.method_column.show_automatic(picture.automatic)
        if place >= len(methods) - 1:
            self._ageing.stop()
            if number < self._worker.asked:
                self._ageing.start()
            lab.pictured.emit(number)
        if self._plays_after is not None and number > self._plays_after:
            self._plays_after = None
            lab.timeline.toggle()

    def _show_panels(self, panels: Panels) -> None:
        self._panels_ageing.stop()
        self._lab.show_panels(panels)

    def _mark_canvases_stale(self) -> None:
        """Not a canvas that has had its picture, and may get no other."""
        easel = self._lab.easel
        for place in range(len(easel.canvases)):
            if self._pictured_for.get(place, 0) < self._worker.asked:
                easel.mark_stale(place)

    def _fail(self, reason: str) -> None:
        self._lab.brake.withdraw()
        for place in range(len(self._lab.easel.canvases)):
            self._show_picture(self._worker.asked, place, Picture(notice=reason))
        self._show_panels(Panels())
