"""The keeper writes down what the student does in a scene, soon after it is done."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from mllab.base.errors import InputError
from mllab.files.workspace import Workspace
from mllab.lessons.progress import make_room_for

from ..document.state import Home
from ..files.files import Files
from ..lab.arranging import arrangement_of
from ..lab.lab import Lab

_EVERY_MILLISECONDS = 1000


class WorkKeeper(QObject):
    solution_kept = Signal()

    def __init__(self, files: Files, lab: Lab) -> None:
        super().__init__(lab)
        self._files = files
        self._lab = lab
        self._document = lab.document
        self._path: Path | None = None
        self._owns_the_lab = False
        """This is false in a scene that sets nothing up, and so works on the user's own experiment."""
        self._homes: list[Home] = []
        self._kept: Workspace | None = None
        self._solution: tuple[Path, Workspace] | None = None
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MILLISECONDS)
        self._timer.timeout.connect(self._keep_unless_busy)
        self._document.changed.connect(self._soon)
        self._document.leaving.connect(self.keep)
        lab.laid_out.connect(self._soon)
        lab.study_set.connect(self._soon)

    def watch(self, path: Path, owns_the_lab: bool, goes_on: bool) -> None:
        """Keep any change to what is on view in this file. In a scene that `goes_on`, Undo may bring work back."""
        self._path = path
        self._owns_the_lab = owns_the_lab
        self._homes = [*(self._homes if goes_on else ()), self._document.state.home]
        self._kept = self._work()

    def pause(self) -> None:
        self._timer.stop()
        self._path = None
        self._solution = None

    def adopt(self) -> None:
        """A scene's own change of the task brings a new home, which is still the scene's."""
        self._homes.append(self._document.state.home)

    def move_to(self, path: Path) -> None:
        if self._path:
            self._path = path
            self._kept = None
            self.keep()

    def _soon(self) -> None:
        if self._path and not self._timer.isActive():
            self._timer.start()

    def _keep_unless_busy(self) -> None:
        """A write would make a drag stutter, so it waits for the button to be let go."""
        if self._files.writer.busy or QGuiApplication.mouseButtons():
            self._soon()
        else:
            self.keep()

    def _work(self) -> Workspace:
        state = self._document.state
        # A run that is being played is kept at its end, which is where it is bound for.
        experiment = replace(state.experiment, step=None) if self._lab.timeline.playing else state.experiment
        # The panels' menus lag behind a new scene, so the titles are those that were asked for.
        arrangement = replace(arrangement_of(self._lab), panels=self._document.view.panels)
        return Workspace(experiment, state.source, arrangement)

    def keep(self) -> None:
        """A file that was opened meanwhile, or an earlier scene that Undo has brought back, is not the work."""
        self._timer.stop()
        home = self._document.state.home
        if self._path and home in self._homes and (work := self._work()) != self._kept:
            self._kept = work
            self._write(work, self._path, partial(self._count_as_saved, home if self._owns_the_lab else None, work))

    def _count_as_saved(self, home: Home | None, work: Workspace) -> None:
        """Work that is kept needs no question before it goes, unless it has a file of the user's own."""
        if home and not home.path:
            home.saved = work.experiment
            self._files.saved.emit()

    def keep_solution(self, work: Workspace, path: Path) -> None:
        if (path, work) != self._solution:
            self._solution = path, work
            self._write(work, path, self.solution_kept.emit)

    def _write(self, work: Workspace, path: Path, done: Callable[[], object]) -> None:
        if self.note(partial(make_room_for, path)):
            self._files.write_workspace(work, path, lambda path: done(), self._warn)

    def note(self, write: Callable[[], object]) -> bool:
        """Make a note, and tell whether that worked. A fault is told of, but never stops the lesson."""
        try:
            write()
        except InputError as error:
            self._warn(str(error))
            return False
        return True

    def _warn(self, reason: str) -> None:
        self._kept = self._solution = None
        if not self._has_warned:
            self._files.complain(f"Your progress in lessons is not being kept. {reason}")
        self._has_warned = True
