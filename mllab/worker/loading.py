"""A worker reports that it is loading code, so that the window does not take it for stuck."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Loading:
    """This reply belongs to no request. It makes the window's wait begin anew."""

    is_long: bool
    """This is true if the next reply may be long in coming."""


class LoadingReporter:
    """The reporter tells of each new module and each compilation. It stands in `sys.meta_path`, and finds nothing."""

    def __init__(self, send: Callable[[Loading], None]) -> None:
        self._send = send
        self._sender = os.getpid(), threading.get_ident()
        self._modules: set[str] = set()
        self._is_compiling = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name not in self._modules and not self._is_compiling:
            self._modules.add(name)
            self._tell()

    @contextmanager
    def compiling(self) -> Iterator[None]:
        self._is_compiling = True
        self._tell()
        try:
            yield
        finally:
            self._is_compiling = False
            self._tell()

    def _tell(self) -> None:
        # An external method's own thread or process would write into the middle of a reply.
        if (os.getpid(), threading.get_ident()) == self._sender:
            self._send(Loading(self._is_compiling))
