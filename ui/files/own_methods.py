"""Loading a student's method, and loading it again whenever its file is saved."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mllab.errands import LoadMethod
from mllab.errors import InputError
from mllab.export.safe_file import Stamp, stamp_of, write_safely
from mllab.guests.guest import Blueprint, Guest, kind_of, successor
from mllab.locations import RESOURCES

from ..document import Document
from .dialogs import ask_for_file, ask_where_to_save
from .errands import Errands
from .files import Files

EXAMPLE = RESOURCES / "nearest_centre.py"
_SETTLING_MILLISECONDS, _MOST_SECONDS = 150, 15


class OwnMethods(QObject):
    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._files, self._window = document, files, window
        self.loader, self._watcher = Errands(self), QFileSystemWatcher(self)
        self._stamps: dict[Path, Stamp] = {}
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self.patience = QTimer(self, singleShot=True, interval=1000 * _MOST_SECONDS)
        # Many editors save by renaming, which only the folder hears of.
        self._watcher.directoryChanged.connect(lambda: self._settling.start())
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        self._settling.timeout.connect(self._load_changed)
        self.patience.timeout.connect(self._give_up)
        self.loader.emptied.connect(self.patience.stop)

    def choose(self) -> None:
        ask_for_file(self._window, "Load a method, and run its code", self._files.folder, "Python (*.py)", self.load)

    def start_from_example(self) -> None:
        def copy_to(path: Path) -> None:
            try:
                write_safely(path, EXAMPLE.read_bytes())
            except InputError as error:
                self._files.complain(str(error))
            else:
                self.load(path)

        proposed = self._files.folder / EXAMPLE.name
        ask_where_to_save(self._window, "Save the example method", proposed, copy_to, self._files.complain)

    def watch(self, path: Path) -> None:
        if stamp := stamp_of(path):
            self._stamps[path] = stamp
            self._watcher.addPaths([str(path), str(path.parent)])

    def load(self, path: Path, again: bool = False) -> None:
        self.watch(path.absolute())
        self.loader.cancel()
        self.patience.start()
        self._files.said.emit(f"Loading {path.name}…", False)
        self.loader.do(
            LoadMethod(path.absolute()), lambda blueprint: self._take(blueprint, again), self._files.complain
        )

    def _load_changed(self) -> None:
        for path, stamp in list(self._stamps.items()):
            if stamp_of(path) not in (stamp, None):
                self.load(path, again=True)

    def _give_up(self) -> None:
        self.loader.cancel()
        self._files.complain(
            f"The file was stopped after {_MOST_SECONDS} s. Look for an endless loop outside its class."
        )

    def _take(self, blueprint: Blueprint, again: bool) -> None:
        self._document.welcome(kind := kind_of(blueprint))
        now = self._document.experiment.method
        if now.task not in kind.tasks:
            self._files.said.emit(f"Loaded {kind.name}. To use it, choose the task {kind.tasks[0]}.", False)
            return
        renamed = isinstance(now, Guest) and now.blueprint.origin == blueprint.origin
        if now.id != kind.id and (renamed or not again):
            self._document.set_method(successor(now, kind), kind.name)
        self._files.said.emit(f"Loaded {kind.name}. It reloads when you save {blueprint.origin}.", False)
