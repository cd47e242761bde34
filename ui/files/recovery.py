"""Each window autosaves its changed experiments in a locked folder, which a clean exit removes."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mllab.evaluation.experiment import Experiment
from mllab.files.experiment_file import SUFFIX
from mllab.files.jobs import OpenSaved
from mllab.files.workspace import Workspace

from ..document.document import Document
from ..document.memory import own_folder
from ..document.state import Home, State
from .dialogs import Button, ask, when
from .files import Files

_EVERY_MILLISECONDS = 2000


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    # Only a dead owner, and never age, makes it stale.
    lock.setStaleLockTime(0)
    return lock


def _note_on(state: State) -> str:
    """Note what a copy cannot say of itself: which file it is of, and which version of that file it grew from."""
    home = state.home
    table = state.source.name if state.source else ""
    return json.dumps({"path": home.path and str(home.path.absolute()), "stamp": home.stamp, "table": table})


def _note_of(copy: Path) -> Path:
    return copy.with_suffix(".json")


def _origin_of(copy: Path) -> tuple[Home, str]:
    """Find a copy's file and its table's name. Without a note it belongs to no file, and so can replace none."""
    try:
        note = json.loads(_note_of(copy).read_bytes())
        path = Path(note["path"]) if note["path"] else None
        return Home(path, stamp=tuple(note["stamp"]) if note["stamp"] else None), note["table"]
    except (OSError, ValueError, KeyError, TypeError):
        return Home(), ""


def _described(copy: Path) -> str:
    home, table = _origin_of(copy)
    time = when(copy.stat().st_mtime)
    if not home.path:
        return f"An unsaved experiment{table and ' on ' + table} ({copy.stem}), as it was {time}."
    words = f"{home.path.name} in {home.path.parent}, as it was {time}."
    if changed := home.changed_elsewhere:
        words += f" The file itself was saved {when(changed)}, with changes that this copy may lack."
    return words


def _copies_in(folder: Path) -> list[Path]:
    """The newest comes last."""
    return sorted(folder.glob("*" + SUFFIX), key=lambda each: each.stat().st_mtime)


class Recovery(QObject):
    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self._files = files
        self._window = window
        self._folder = own_folder() / "recovery" / uuid.uuid4().hex
        self._lock = _lock_of(self._folder)
        self._kept: dict[str, tuple[Experiment, str]] = {}
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self.keep)
        document.edited.connect(self._soon)
        files.saved.connect(self.keep)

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
                self._keep(state)
        except OSError as error:
            self._warn(f"{error.strerror}.")

    def _keep(self, state: State) -> None:
        task = state.experiment.method.task
        note = _note_on(state)
        copy = self._folder / (task + SUFFIX)
        kept_experiment, kept_note = self._kept.get(task, (None, ""))
        if not state.is_changed:
            self._kept.pop(task, None)
            copy.unlink(missing_ok=True)
        elif kept_experiment is not state.experiment or kept_note != note:
            self._kept[task] = state.experiment, note
            # A kill must never leave a copy beside the note of another.
            if kept_note != note:
                _note_of(copy).unlink(missing_ok=True)
            self._files.write(state, copy, partial(self._write_note, note), self._warn)

    def _write_note(self, note: str, copy: Path) -> None:
        try:
            _note_of(copy).write_text(note)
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
        """List the folders of windows that were killed, the newest first."""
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
            box.setInformativeText("\n\n".join(map(_described, _copies_in(folder))))
            box.button(Button.Open).setText("Recover")
            box.button(Button.Cancel).setText("Ask next time")

    def _recover(self, folder: Path) -> None:
        for copy in _copies_in(folder):
            self._files.reader.do(OpenSaved(copy), partial(self._take, copy), self._files.complain)

    def _take(self, copy: Path, workspace: Workspace) -> None:
        self._files.take(workspace, partial(self._adopt, copy), home=_origin_of(copy)[0])

    def _adopt(self, copy: Path) -> None:
        """The copy moves to this window's folder, so that at no moment is there none."""
        self.keep()
        with suppress(OSError):
            for each in (copy, _note_of(copy)):
                each.replace(self._folder / each.name)
