"""Opening and saving. Files are read by a worker of their own, so that a large one freezes nothing."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from mllab.contract.method import Method
from mllab.errors import InputError
from mllab.experiment_file import SUFFIX, is_experiment, save_experiment
from mllab.opening import Opened, Opening

from .document import Document
from .examples import TASKS, example
from .worker_client import WorkerClient

_EXPERIMENTS = f"Experiments (*{SUFFIX})"


class Files(QObject):
    said = Signal(str, bool)
    """A message for the user, and whether it tells of a fault."""
    saved = Signal()

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._folder = Path.cwd()
        self._same_table = False
        self.reader = WorkerClient()
        self.reader.replied.connect(self._receive)
        self.reader.failed.connect(lambda reason: self.said.emit(reason, True))

    def choose(self) -> None:
        dialog = QFileDialog(self._window, "Open", str(self._folder), f"All files (*);;{_EXPERIMENTS}")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        _show(dialog, self.open)

    def open(self, path: Path) -> None:
        self._folder, now = path.parent, self._document.experiment.method.task
        self._read(
            Opening(path.absolute(), tuple(map(self._method_for, sorted(TASKS, key=lambda task: task != now)))),
            same_table=False,
        )

    def choose_columns(self, features: tuple[str, ...] | None, target: str | None, task: str = "") -> None:
        if source := self._document.state.source:
            method = self._method_for(task or self._document.experiment.method.task)
            self._read(Opening(source.path, (method,), features, target), same_table=True)

    def _method_for(self, task: str) -> Method:
        method = self._document.experiment.method
        if task == method.task:
            return replace(method, start=(), changes=())
        return type(method if task in method.tasks else example(task).method)(task=task)

    def _read(self, opening: Opening, same_table: bool) -> None:
        self._same_table = same_table
        self.said.emit(f"Reading {opening.path.name}…", False)
        self.reader.ask(opening)

    def _receive(self, number: int, reply: Opened | InputError) -> None:
        if number != self.reader.asked:
            return
        if isinstance(reply, InputError):
            self.said.emit(str(reply), True)
            return
        if self._same_table:
            now = self._document.experiment
            kept = replace(reply.experiment, held_out=now.held_out, standardise=now.standardise, extras=now.extras)
            self._document.start_over(kept, "Choose columns", source=reply.source)
        else:
            self._document.open(reply)
        self.said.emit("", False)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if path := self._document.state.home.path:
            self.save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        dialog = QFileDialog(self._window, "Save experiment", str(self._folder), _EXPERIMENTS)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(SUFFIX[1:])
        dialog.selectFile(str(self._document.state.home.path or f"experiment{SUFFIX}"))
        _show(dialog, lambda path: self.save_to(path, then))

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        experiment, home = self._document.experiment, self._document.state.home
        try:
            if not is_experiment(path) and (path := path.with_name(path.name + SUFFIX)).exists():
                raise InputError(f"{path.name} exists already. Choose it by that name to replace it.")
            save_experiment(experiment, path)
        except InputError as error:
            self.said.emit(str(error), True)
            return
        home.path, home.saved, self._folder = path, experiment, path.parent
        self.said.emit(f"Saved {path.name}.", False)
        self.saved.emit()
        if then:
            then()

    def ask_to_save(self, then: Callable[[], object]) -> None:
        buttons = QMessageBox.StandardButton
        question = QMessageBox(
            QMessageBox.Icon.NoIcon, "mllab", "Save this experiment before closing?", parent=self._window
        )
        question.addButton(buttons.Save).clicked.connect(lambda: self.save(then))
        question.addButton(buttons.Discard).clicked.connect(lambda: self._give_up(then))
        question.addButton(buttons.Cancel)
        question.finished.connect(question.deleteLater)
        question.open()

    def _give_up(self, then: Callable[[], object]) -> None:
        self._document.state.home.saved = self._document.experiment
        then()


def _show(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
