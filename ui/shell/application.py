"""A Mac names a double-clicked file in an event, and not among the program's arguments."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    def __init__(self) -> None:
        self._waiting: list[Path] = []
        self._open: Callable[[Path], object] = self._waiting.append
        # A Mac sends the command line's words as such events too, and Qt drops only those that it has been told of.
        super().__init__(["mllab", *sys.orig_argv[1:]] if sys.platform == "darwin" else ["mllab"])

    def open_files_with(self, open_file: Callable[[Path], object]) -> None:
        """The event that started the lab may have come before there was a window."""
        self._open = open_file
        while self._waiting:
            open_file(self._waiting.pop(0))

    def event(self, event: QEvent) -> bool:
        """Only the application's own few events come here, and none of its widgets'."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self._open(Path(event.file()))
            return True
        return super().event(event)
