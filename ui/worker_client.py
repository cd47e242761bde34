"""The window's end of a worker process: the newest request wins, and a stuck or dead worker is replaced."""

import sys

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from mllab.wire import HEADER, pack, unpack

_STUCK_MILLISECONDS, _MOST_DEATHS = 2500, 3


class WorkerClient(QObject):
    replied = Signal(int, object)
    """A request's number and one reply to it."""
    failed = Signal(str)
    finished = Signal()
    """The newest request has had its last reply."""

    def __init__(self) -> None:
        super().__init__()
        self.asked = self.completed = 0
        """The numbers of the newest request, and of the newest that has had its last reply."""
        self._request: object = None
        self._deaths = 0
        self._unread = bytearray()
        self._process: QProcess | None = None
        self._patience = QTimer(self, singleShot=True, interval=_STUCK_MILLISECONDS)
        self._patience.timeout.connect(self._replace)

    @property
    def process_id(self) -> int:
        return self._process.processId() if self._process else 0

    def start(self) -> None:
        self._process = process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        # The matrices are small, and a second thread would compete with the painting.
        for library in ("OPENBLAS", "MKL", "OMP"):
            environment.insert(f"{library}_NUM_THREADS", "1")
        process.setProcessEnvironment(environment)
        process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._died)
        # -P keeps Python files in the current folder from being imported.
        process.start(sys.executable, ["-P", "-m", "mllab.worker"])

    def stop(self) -> None:
        self._patience.stop()
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(1000)
            process.deleteLater()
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
        self._request, self.asked, self._deaths = request, self.asked + 1, 0
        self._send()

    def _send(self) -> None:
        if self._process is None:
            self.start()
        assert self._process is not None
        self._process.write(pack(self.asked, self._request))
        self._process.waitForBytesWritten(0)

    def _read(self) -> None:
        if self._process is None:
            return
        self._unread += self._process.readAllStandardOutput().data()
        while len(self._unread) >= HEADER.size:
            end = HEADER.size + HEADER.unpack_from(self._unread)[0]
            if len(self._unread) < end:
                return
            number, reply = unpack(bytes(self._unread[HEADER.size : end]))
            del self._unread[:end]
            self._receive(number, reply)

    def _receive(self, number: int, reply: object) -> None:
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
            self._send()
