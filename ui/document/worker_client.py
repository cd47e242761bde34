"""This is the window's end of a worker process. The newest request wins, and a stuck or dead worker is replaced."""

import sys
from collections import deque

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Qt, QTimer, Signal

from mllab.base.threads import ONE_THREAD
from mllab.worker.loading import Loading
from mllab.worker.wire import GREETING, HEADER, PIPE_BYTES, RequestCoder, unpack_reply

_STUCK_MILLISECONDS = 2500
_LOADING_MILLISECONDS = 120_000
_MOST_DEATHS = 3
_KEPT_BYTES = 2**25


class WorkerClient(QObject):
    replied = Signal(int, object)
    """It carries a request's number and one reply to it."""
    failed = Signal(str)
    finished = Signal()
    """The newest request has had its last reply."""
    loaded = Signal()
    """The worker has got further with loading its code."""

    def __init__(self) -> None:
        super().__init__()
        self.asked = self.completed = 0
        """These are the numbers of the newest request, and of the newest that has had its last reply."""
        self._request: object = None
        self._coder = RequestCoder()
        self._sent = 0
        self._deaths = 0
        self._has_greeted = False
        self.is_loading = False
        """This is true while the worker is starting or compiling, which on a cold machine takes long."""
        self._unsent: deque[bytes | memoryview] = deque()
        self._unread = bytearray()
        self._process: QProcess | None = None
        self._patience = QTimer(self, singleShot=True)
        self._patience.timeout.connect(self._replace)

    @property
    def process_id(self) -> int:
        return self._process.processId() if self._process else 0

    def start(self) -> None:
        self._process = process = QProcess(self)
        self._coder = RequestCoder()
        self._sent = self.completed
        self._has_greeted = False
        self._note_loading(True)
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in ONE_THREAD.items():
            environment.insert(name, value)
        # Left to itself, glibc gives a picture's arrays back to the system, and pays for every page again.
        environment.insert("MALLOC_MMAP_THRESHOLD_", str(_KEPT_BYTES // 2))
        environment.insert("MALLOC_TRIM_THRESHOLD_", str(_KEPT_BYTES))
        process.setProcessEnvironment(environment)
        process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        process.readyReadStandardOutput.connect(self._read)
        process.bytesWritten.connect(self._send, Qt.ConnectionType.QueuedConnection)
        process.finished.connect(self._died)
        # -P keeps Python files in the current folder from being imported.
        process.start(sys.executable, ["-P", "-m", "mllab.worker"])
        # Otherwise the first request would not leave until the event loop turns.
        process.waitForStarted()

    def stop(self) -> None:
        self._patience.stop()
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(1000)
            process.deleteLater()
        self._unsent.clear()
        self._unread.clear()

    def abandon(self) -> None:
        """Stop for good what was asked. The next request starts a new worker."""
        self.completed = self.asked
        self.stop()

    def ask(self, request: object) -> None:
        """The worker passes over any request that a newer one overtakes."""
        if self.completed < self.asked and not self._patience.isActive():
            # It is still busy with an older one, and may be stuck in it.
            self._patience.start()
        self._request = request
        self.asked = self.asked + 1
        self._deaths = 0
        self._start_and_send()

    def _start_and_send(self) -> None:
        if self._process is None:
            self.start()
        self._send()

    def _send(self) -> None:
        """While a large request is still on its way, newer ones wait, and only the newest will follow it."""
        process = self._process
        if process is None or process.bytesToWrite():
            return
        if not self._unsent and self._sent < self.asked:
            self._sent = self.asked
            self._unsent.extend(self._coder.pack(self.asked, self._request))
        if self._unsent:
            # Qt passes on one piece at each turn of the event loop, so the pieces are joined.
            pipeful = bytearray()
            while self._unsent and len(pipeful) < PIPE_BYTES:
                pipeful += self._unsent.popleft()
            process.write(bytes(pipeful))
            process.waitForBytesWritten(0)

    def _read(self) -> None:
        if self._process is None:
            return
        self._unread += self._process.readAllStandardOutput().data()
        if not self._has_greeted:
            if GREETING not in self._unread:
                return
            printed, _, self._unread = self._unread.partition(GREETING)
            print(printed.decode(errors="replace"), end="", file=sys.stderr)
            self._has_greeted = True
            self._note_loading(False)
        while len(self._unread) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(self._unread)[0]
            if len(self._unread) < end:
                return
            with memoryview(self._unread)[HEADER.size : end] as body:
                number, reply = unpack_reply(body)
            del self._unread[:end]
            self._receive(number, reply)

    def _note_loading(self, is_long: bool) -> None:
        self.is_loading = is_long
        # This starts the timer anew, if it is running.
        self._patience.setInterval(_LOADING_MILLISECONDS if is_long else _STUCK_MILLISECONDS)
        self.loaded.emit()

    def _receive(self, number: int, reply: object) -> None:
        if isinstance(reply, Loading):
            self._note_loading(reply.is_long)
            return
        if reply is None or number == self.asked:
            self._patience.stop()
        else:
            self._patience.start()
        if reply is None:
            self.completed = number
            if number == self.asked:
                self.finished.emit()
        else:
            self.replied.emit(number, reply)

    def _died(self) -> None:
        self._deaths += 1
        if self._deaths < _MOST_DEATHS:
            self._replace()
            return
        self.abandon()
        self.failed.emit("The computation keeps stopping, perhaps for lack of memory. Try less data or other settings.")

    def _replace(self) -> None:
        self.stop()
        if self.completed < self.asked:
            self._start_and_send()
