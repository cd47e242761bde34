"""The process that computes for the window: `python -m mllab.worker`.

It reads requests on standard input, and serves the newest. After a request's last reply it sends None.
Its replies go to standard output, and whatever else is printed goes to standard error.
It ends as soon as its input closes, so it never outlives the window.
"""

import importlib
import os
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, BinaryIO

from mllab.base.compiled import Loop
from mllab.base.errors import InputError
from mllab.base.jobs import Done, Job
from mllab.base.streams import take_standard_input, take_standard_output
from mllab.scene.compare_service import CompareService
from mllab.scene.messages import Placed, Request, Statement
from mllab.scene.scheduler import Superseded
from mllab.scene.service import SceneService
from mllab.schools.registry import method_modules
from mllab.worker.loading import LoadingReporter
from mllab.worker.wire import GREETING, RequestCoder, pack_reply, read_frame, widen

if TYPE_CHECKING:
    from mllab.scene.studies.service import StudyRequest, StudyService

    Asked = Request | StudyRequest | Job[Any]

_REST = 0.1


class Inbox:
    def __init__(self, pipe: BinaryIO) -> None:
        self._arrivals: queue.SimpleQueue[tuple[bytes, bytes]] = queue.SimpleQueue()
        self._coder = RequestCoder()
        self._points = self._newest = b""
        widen(pipe)
        threading.Thread(target=self._listen, args=(pipe,), daemon=True).start()

    def _listen(self, pipe: BinaryIO) -> None:
        while (points := read_frame(pipe)) is not None and (rest := read_frame(pipe)) is not None:
            self._arrivals.put((points, rest))
        os._exit(0)

    def has_request(self, seconds: float | None) -> bool:
        """Wait for a request, for ever if `seconds` is None."""
        try:
            while True:
                points, self._newest = self._arrivals.get(block=not self._newest, timeout=seconds)
                # A request that is passed over may have brought the points for those after it.
                self._points = points or self._points
        except queue.Empty:
            return bool(self._newest)

    def take(self) -> tuple[int, "Asked"]:
        self.has_request(None)
        frames = (self._points, self._newest)
        self._points = self._newest = b""
        return self._coder.unpack(*frames)


class Outbox:
    """Every write wakes the window, so what it has already is left out, and what belongs together goes together."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe
        self._unsent: list[bytes] = []
        self._card: Statement | None = None
        widen(pipe)
        pipe.write(GREETING)
        pipe.flush()

    def send(self, number: int, reply: object) -> None:
        if isinstance(reply, Statement):
            if reply == self._card:
                return
            self._card = reply
        self._unsent += pack_reply(number, reply)
        if not (isinstance(reply, Placed) and reply.next_is_near):
            self._pipe.write(b"".join(self._unsent))
            self._pipe.flush()
            self._unsent.clear()


class Compiler:
    """It fills Numba's cache in another process, since a thread would starve the pictures of the interpreter."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        command = [sys.executable, "-P", "-m", "mllab.worker.precompile"]
        self._process = self._process or subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

    def is_done(self) -> bool:
        return self._process is not None and self._process.poll() == 0

    def warm_up(self) -> Iterator[None]:
        """Do the slow loading in small pieces, at times when nothing is asked."""
        for name in method_modules():
            importlib.import_module(name)
            yield
        import scipy.spatial  # noqa: F401

        while self._process and self._process.poll() is None:
            yield
        for loop in Loop.every if self.is_done() else ():
            loop.compile()
            yield


class Services:
    def __init__(self) -> None:
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._scenes = SceneService()
        self._comparisons = CompareService()
        self._studies: StudyService | None = None

    def _study_service(self) -> "StudyService":
        """The studies are loaded when first wanted, so that the first picture does not wait for them."""
        from mllab.scene.studies.service import StudyService

        self._studies = self._studies or StudyService()
        return self._studies

    def replies(self, request: "Asked", superseded: Superseded, send: Callable[[object], None]) -> Iterator[object]:
        try:
            if isinstance(request, Job):
                yield request.run(lambda share: send(Done(share)))
            elif isinstance(request, Request):
                yield from (self._comparisons if request.comparing else self._scenes).serve(request, superseded)
            else:
                yield from self._study_service().serve(request, superseded)
        except InputError as error:
            yield error
        except Exception as error:
            traceback.print_exc()
            self._start_afresh()
            yield InputError(f"Something went wrong ({type(error).__name__}: {error}). Try other settings, or undo.")


def main() -> None:
    # Ctrl+C in a terminal is for the window to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    send = Outbox(take_standard_output()).send
    inbox = Inbox(take_standard_input())
    services = Services()
    compiler = Compiler()
    reporter = LoadingReporter(partial(send, 0))
    sys.meta_path.insert(0, reporter)
    Loop.while_compiling = reporter.compiling
    chores = compiler.warm_up()
    while True:
        number, request = inbox.take()
        # Only the canvas is too urgent to wait for the compiler.
        Loop.may_compile = compiler.is_done if isinstance(request, Request) else lambda: True
        for reply in chain(services.replies(request, inbox.has_request, partial(send, number)), [None]):
            send(number, reply)
            if isinstance(request, Request):
                compiler.start()
        # A gap between two events of a drag is no time for chores.
        if isinstance(request, Request) and not inbox.has_request(_REST):
            for _ in chores:
                if inbox.has_request(0.01):
                    break
