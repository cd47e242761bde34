"""Jobs queue for a worker of their own. Unlike the canvas's requests, each waits for its turn."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from mllab.base.errors import InputError
from mllab.base.jobs import Done, Job, Outcome

from .worker_client import WorkerClient


class _Waiting(NamedTuple):
    job: Job[Any]
    then: Callable[[Any], object]
    failed: Callable[[str], object]


class Jobs(QObject):
    progressed = Signal(float)
    emptied = Signal()
    loaded = Signal()
    """The worker has got further with loading its code."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._queue: deque[_Waiting] = deque()
        self._worker = WorkerClient()
        self._worker.replied.connect(self._receive)
        self._worker.loaded.connect(self.loaded)
        self._worker.failed.connect(lambda reason: self._receive(self._worker.asked, InputError(reason)))

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    @property
    def is_loading(self) -> bool:
        return self._worker.is_loading

    def do(
        self, job: Job[Outcome], then: Callable[[Outcome], object], failed: Callable[[str], object], quick: bool = False
    ) -> None:
        """A `quick` one is done on the spot, unless it would overtake another."""
        if self._queue and self._queue[-1].job.gives_way:
            # If the worker is stuck in it, the next request has the worker replaced.
            self._queue.pop()
        if quick and not self._queue:
            try:
                outcome = job.run(lambda share: None)
            except InputError as error:
                failed(str(error))
            else:
                then(outcome)
            return
        self._queue.append(_Waiting(job, then, failed))
        if len(self._queue) == 1:
            self._worker.ask(job)

    def cancel(self) -> None:
        """Drop every job, and end the worker too if it is at work."""
        if self._queue:
            self.stop()

    def stop(self) -> None:
        self._queue.clear()
        self._worker.abandon()

    def _receive(self, number: int, reply: object) -> None:
        if number < self._worker.asked or not self._queue:
            return
        if isinstance(reply, Done):
            self.progressed.emit(reply.share)
            return
        finished = self._queue.popleft()
        if self._queue:
            self._worker.ask(self._queue[0].job)
        if isinstance(reply, InputError):
            finished.failed(str(reply))
        else:
            finished.then(reply)
        if not self._queue:
            self.emptied.emit()
