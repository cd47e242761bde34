"""Autosave. Each window keeps copies of its changed experiments in a locked folder, which a clean exit removes."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mllab.errands import OpenSaved
from mllab.experiment import Experiment
from mllab.experiment_file import SUFFIX
from mllab.workspace import Workspace

from ..document import Document
from .dialogs import Button, ask
from .files import Files
from .memory import own_folder

_EVERY_MILLISECONDS = 2000


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    # Only a dead owner, and never age, makes it stale.
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._files, self._window = document, files, window
        self._folder = own_folder() / "recovery" / uuid.uuid4().hex
        self._lock = _lock_of(self._folder)
        self._kept: dict[str, Experiment] = {}
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        document.edited.connect(self._soon)
        files.saved.connect(self._soon)

    def _soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def keep(self) -> None:
        if self._files.writer.busy:
            self._soon()
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (self._lock.isLocked() or self._lock.tryLock(0)):
                raise OSError(0, "its folder cannot be locked")
            for state in self._document.states:
                task = state.experiment.method.task
                copy = self._folder / (task + SUFFIX)
                if not state.is_changed:
                    self._kept.pop(task, None)
                    copy.unlink(missing_ok=True)
                elif self._kept.get(task) is not state.experiment:
                    self._kept[task] = state.experiment
                    copy.with_suffix(".home").write_bytes(bytes(state.home.path) if state.home.path else b"")
                    self._files.write(state, copy, lambda path: None, self._warn)
        except OSError as error:
            self._warn(f"{error.strerror}.")

    def _warn(self, reason: str) -> None:
        self._kept.clear()
        if not self._warned:
            self._files.complain(f"Autosave is not working, so save your work yourself. {reason}")
        self._warned = True

    def close(self) -> None:
        self._timer.stop()
        self._lock.unlock()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _abandoned(self) -> Iterator[Path]:
        """The folders of windows that were killed, the newest first."""
        with suppress(OSError):
            for folder in sorted(self._folder.parent.iterdir(), key=lambda each: -each.stat().st_mtime):
                if folder != self._folder and _lock_of(folder).tryLock(0):
                    if any(folder.glob("*" + SUFFIX)):
                        yield folder
                    else:
                        shutil.rmtree(folder)

    def offer(self) -> None:
        if folder := next(self._abandoned(), None):
            answers = {
                Button.Open: lambda: self._recover(folder),
                Button.Discard: lambda: shutil.rmtree(folder, ignore_errors=True),
            }
            box = ask(self._window, "mllab was closed before your last changes were saved. Recover them?", answers)
            box.button(Button.Open).setText("Recover")
            box.button(Button.Cancel).setText("Ask next time")

    def _recover(self, folder: Path) -> None:
        for copy in sorted(folder.glob("*" + SUFFIX), key=lambda each: each.stat().st_mtime):
            self._files.reader.do(OpenSaved(copy), self._adopt, self._files.complain)

    def _adopt(self, workspace: Workspace) -> None:
        """The copy moves to this window's folder, so that at no moment is there none."""
        assert workspace.path
        copy, home = workspace.path, b""
        with suppress(OSError):
            home = copy.with_suffix(".home").read_bytes()
        self._document.recover(workspace, Path(os.fsdecode(home)) if home else None)
        self._files.arranged.emit(workspace.arrangement)
        self.keep()
        with suppress(OSError):
            copy.replace(self._folder / copy.name)
