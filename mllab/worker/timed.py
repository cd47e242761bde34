"""A worker for jobs that may never end. It is ended when a job's time is up, and another takes its place."""

import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import BinaryIO, cast

from mllab.base.errors import InputError
from mllab.base.jobs import Done, Job, Outcome
from mllab.base.threads import ONE_THREAD
from mllab.worker.loading import Loading
from mllab.worker.wire import GREETING, RequestCoder, read_frame, unpack_reply

_ENDED = InputError("The computation stopped, perhaps for lack of memory.")


class TimedWorker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_loading = False

    def do(self, job: Job[Outcome], seconds: float | None) -> tuple[Outcome, float]:
        """Return the outcome with the seconds that it took, or raise TimeoutError.

        The clock starts anew whenever code is loaded, so that a slow start is not taken for a slow job.
        """
        process = self._process or self._start()
        assert process.stdin
        # If the worker has ended, its reader says so.
        with suppress(OSError):
            process.stdin.writelines(self._coder.pack(1, job))
            process.stdin.flush()
        began = monotonic()
        while True:
            left = None if seconds is None or self._is_loading else max(began + seconds - monotonic(), 0)
            try:
                reply = self._replies.get(timeout=left)
            except queue.Empty:
                self.stop()
                raise TimeoutError from None
            if isinstance(reply, Loading):
                self._is_loading = reply.is_long
                began = monotonic()
            elif reply is _ENDED:
                self.stop()
                raise InputError(str(reply))
            elif isinstance(reply, InputError):
                raise reply
            elif not (reply is None or isinstance(reply, Done)):
                return cast(Outcome, reply), monotonic() - began

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "mllab.worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD
        )
        self._coder = RequestCoder()
        self._replies: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._is_loading = True
        threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()
        return self._process

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()


def _listen(pipe: BinaryIO, replies: queue.SimpleQueue[object]) -> None:
    try:
        with pipe:
            printed = b""
            while not printed.endswith(GREETING) and (byte := pipe.read(1)):
                printed += byte
            replies.put(Loading(is_long=False))
            while (frame := read_frame(pipe)) is not None:
                replies.put(unpack_reply(memoryview(frame))[1])
    finally:
        replies.put(_ENDED)
