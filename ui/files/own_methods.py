"""Load a student's method, and load it again whenever its file or one of its helpers is saved."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.external.helpers import helpers_of
from mllab.external.method import ExternalMethod, MethodSpec, kind_of, successor
from mllab.files.jobs import LoadMethod
from mllab.files.safe_file import Stamp, stamp_of, write_safely

from ..document.document import Document
from ..document.jobs import Jobs
from .dialogs import ask_for_file, ask_where_to_save
from .files import Files

EXAMPLE = RESOURCES / "nearest_centre.py"
_SETTLING_MILLISECONDS = 150
_MOST_SECONDS = 15


def _stamps_of(path: Path) -> dict[Path, Stamp | None]:
    return {file: stamp_of(file) for file in (path, *(helper.path for helper in helpers_of(path)))}


class OwnMethods(QObject):
    def __init__(self, document: Document, files: Files, window: QWidget) -> None:
        super().__init__(window)
        self._document = document
        self._files = files
        self._window = window
        self.loader = Jobs(self)
        self._watcher = QFileSystemWatcher(self)
        self._stamps: dict[Path, dict[Path, Stamp | None]] = {}
        """Each method's file has its own stamp here, and those of its helpers."""
        self._loading: dict[Path, bool] = {}
        """These files are being loaded. Each value tells whether the file was loaded before."""
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self.patience = QTimer(self, singleShot=True, interval=1000 * _MOST_SECONDS)
        # Many editors save by renaming, which only the folder hears of.
        self._watcher.directoryChanged.connect(lambda: self._settling.start())
        self._watcher.fileChanged.connect(lambda: self._settling.start())
        self._settling.timeout.connect(self._load_changed)
        self.patience.timeout.connect(self._give_up)
        self.loader.emptied.connect(self.patience.stop)
        self.loader.loaded.connect(self._time_loader)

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
        if stamp_of(path):
            self._stamps[path] = _stamps_of(path)
            self._watcher.addPaths([str(each) for file in self._stamps[path] for each in (file, file.parent)])

    def load(self, path: Path, again: bool = False) -> None:
        path = path.absolute()
        self.watch(path)
        # The loader may be stuck in an older text. Other files that it was to load follow this one.
        self.loader.cancel()
        self._loading = {path: again} | {other: was for other, was in self._loading.items() if other != path}
        self._files.said.emit(f"Loading {path.name}…", False)
        for each in self._loading:
            self.loader.do(LoadMethod(each), partial(self._take, each), partial(self._refuse, each))
        self._time_loader()

    def _time_loader(self) -> None:
        """The worker's own start is not the file's doing."""
        if self.loader.busy and not self.loader.is_loading:
            self.patience.start()
        else:
            self.patience.stop()

    def _load_changed(self) -> None:
        for path, stamps in list(self._stamps.items()):
            if stamp_of(path) and _stamps_of(path) != stamps:
                self.load(path, again=True)

    def _give_up(self) -> None:
        self.loader.cancel()
        self._loading.clear()
        self._files.complain(
            f"The file was stopped after {_MOST_SECONDS} s. Look for an endless loop outside its class."
        )

    def _refuse(self, path: Path, reason: str) -> None:
        del self._loading[path]
        self._files.complain(reason)

    def _take(self, path: Path, spec: MethodSpec) -> None:
        again = self._loading.pop(path)
        self._document.add_external_method(kind := kind_of(spec))
        now = self._document.experiment.method
        if now.task not in kind.tasks:
            self._files.said.emit(f"Loaded {kind.name}. To use it, choose the task {kind.tasks[0]}.", False)
            return
        renamed = isinstance(now, ExternalMethod) and now.method_spec.origin == spec.origin
        if now.id != kind.id and (renamed or not again):
            self._document.set_method(successor(now, kind), kind.name)
        self._files.said.emit(f"Loaded {kind.name}. It reloads when you save {spec.origin}.", False)
