"""Open and save files, and ask before unsaved work is displaced."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.data.classics import Classic
from mllab.evaluation.experiment import Experiment
from mllab.files.experiment_file import SUFFIX, check_size, is_experiment
from mllab.files.jobs import OpenSaved, Save
from mllab.files.live_predictions import NewTable, without_rows
from mllab.files.opening import OpenClassic, Opening
from mllab.files.safe_file import stamp_of
from mllab.files.workspace import Arrangement, Workspace
from mllab.lessons.hand_in import is_hand_in
from mllab.lessons.homework import about_hand_in
from mllab.lessons.lesson import LESSON_SUFFIX, is_lesson
from mllab.lessons.staging import ReadLesson
from mllab.model.method import Method

from ..document.document import Document
from ..document.examples import TASKS, default_method
from ..document.jobs import Jobs
from ..document.memory import remember_file, remember_lesson
from ..document.state import Home, State
from .dialogs import Button, ask, ask_for_file, ask_where_to_save, finish_typing, open_once, when

_QUICK_NUMBERS = 20_000


class Files(QObject):
    said = Signal(str, bool)
    """It carries a message for the user, and whether that tells of a fault."""
    saved = Signal()
    arranged = Signal(object)
    """A file has been opened that tells how the lab was arranged."""
    lesson_opened = Signal(object)
    predictions_wanted = Signal(object)
    """It carries a table of new rows."""

    def __init__(self, document: Document, window: QWidget, arrangement: Callable[[], Arrangement]) -> None:
        super().__init__(window)
        self._document = document
        self._window = window
        self._arrangement = arrangement
        self.folder = Path.cwd()
        self.reader = Jobs(self)
        self.writer = Jobs(self)
        self._arrived: deque[Callable[[], object]] = deque()
        self._waiting = QTimer(self, singleShot=True, interval=50)
        self._waiting.timeout.connect(self._let_in)

    def complain(self, reason: str) -> None:
        self.said.emit(reason, True)

    def choose(self) -> None:
        ask_for_file(
            self._window,
            "Open",
            self.folder,
            f"All files (*);;Experiments (*{SUFFIX});;Lessons (*{LESSON_SUFFIX})",
            self.open,
        )

    def choose_new_rows(self) -> None:
        def chosen(path: Path) -> None:
            self.folder = path.absolute().parent
            self.predictions_wanted.emit(NewTable(path.absolute()))

        ask_for_file(self._window, "Predict for a table", self.folder, "All files (*)", chosen)

    def _present(self, origin: Path | str) -> Workspace | None:
        """Describe the model that could answer a table. One that is opened again is no table of new rows."""
        state = self._document.state
        if not state.experiment.training.any() or (state.source and state.source.path == origin):
            return None
        return Workspace(without_rows(state.experiment), state.source)

    def open(self, path: Path) -> None:
        self.folder = path.absolute().parent
        path = path.absolute()
        if path.suffix.lower() == ".py":
            self.complain(f"{path.name} is code, which opening never runs. To use it, choose File → Load a method.")
        elif is_hand_in(path):
            self.complain(about_hand_in(path))
        elif is_lesson(path):
            remember_file(path)
            remember_lesson(path)
            self.reader.do(ReadLesson(path), self.lesson_opened.emit, self.complain)
        elif is_experiment(path):
            self.said.emit(f"Reading {path.name}…", False)
            self.reader.do(OpenSaved(path), self.take, self.complain)
        else:
            self._import(Opening(path, self._methods(), present=self._present(path)))

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self._import(Opening(text, self._methods(), present=self._present(text)))
        else:
            self.complain("There is no text on the clipboard. Copy some cells in a spreadsheet first.")

    def import_again(self) -> None:
        if (source := self._document.state.source) and source.path:
            points = self._document.experiment.points
            target = points.target_name if points.target_name in source.columns else None
            task = self._document.experiment.method.task
            features = points.feature_names
            self._import(
                Opening(source.path, self._methods(), source.reading, features, target, task=task, test=source.test)
            )

    def open_classic(self, classic: Classic) -> None:
        self.reader.do(OpenClassic(classic, self.method_for(classic.task)), self.take, self.complain)

    def _methods(self) -> tuple[Method, ...]:
        now = self._document.experiment.method.task
        return tuple(map(self.method_for, sorted(TASKS, key=lambda task: task != now)))

    def method_for(self, task: str) -> Method:
        method = self._document.experiment.method
        if task == method.task:
            return replace(method, start=(), changes=())
        return type(method)(task=task) if task in method.tasks else default_method(task)

    def _import(self, opening: Opening) -> None:
        from .import_dialog import ImportDialog

        dialog = ImportDialog(self._window, opening, self.reader)
        dialog.chosen.connect(self.take)
        dialog.predictions_wanted.connect(self.predictions_wanted)
        open_once(dialog)

    def take(
        self,
        workspace: Workspace,
        then: Callable[[], object] = lambda: None,
        expendable: Home | None = None,
        home: Home | None = None,
    ) -> None:
        """Work of the `expendable` home goes without a question. A recovered copy brings a `home` of its own."""
        home = home or Home.of(workspace)

        def go_on() -> None:
            self._document.open(workspace, home)
            self.arranged.emit(workspace.arrangement)
            path = home.path or (workspace.source and workspace.source.path)
            if path and not path.is_relative_to(RESOURCES):
                remember_file(path)
            then()

        def enter() -> None:
            self.said.emit("", False)
            displaced = self._document.state_of(workspace.experiment.method.task)
            if displaced and displaced.has_unsaved_work and displaced.home is not expendable:
                self.ask_to_save(displaced, "opening another", go_on)
            else:
                go_on()

        self._arrived.append(enter)
        self._let_in()

    def _let_in(self) -> None:
        # An open question, such as where to save, is about the experiment that is on view now.
        while self._arrived and not QApplication.activeModalWidget():
            self._arrived.popleft()()
        if self._arrived:
            self._waiting.start()

    def save(self, then: Callable[[], object] | None = None) -> None:
        finish_typing(self._window)
        home = self._document.state.home
        if not (path := home.path):
            self.save_as(then)
        elif changed := home.changed_elsewhere:
            question = f"{path.name} was changed {when(changed)}, and those changes are not in this window. Replace it?"
            answers = {Button.Yes: lambda: self.save_to(path, then), Button.No: lambda: self.save_as(then)}
            box = ask(self._window, question, answers)
            box.button(Button.Yes).setText("Replace")
            box.button(Button.No).setText("Save as…")
            box.setDefaultButton(Button.No)
        else:
            self.save_to(path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        finish_typing(self._window)
        try:
            check_size(self._document.experiment.points)
        except InputError as error:
            self.complain(str(error))
            return
        proposed = self._document.state.home.path or self.folder / "experiment"
        path = proposed.with_suffix(SUFFIX)
        ask_where_to_save(self._window, "Save experiment", path, lambda path: self.save_to(path, then), self.complain)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        state = self._document.state
        quick = self._is_quick(state.experiment) and not self.writer.busy
        # What follows a save displaces the experiment, so until then neither an edit nor another file may come in.
        hold = ask(self._window, f"Saving {path.name} first…", {}) if then and not quick else None
        waiting = [hold] if hold else []
        if hold:
            hold.button(Button.Cancel).setText("Only save")
            hold.finished.connect(waiting.clear)

        def release() -> bool:
            """Tell whether the user still wants what was to follow."""
            wanted = not hold or bool(waiting)
            if waiting:
                waiting[0].done(0)
            return wanted

        def done(path: Path) -> None:
            state.home.path = path
            state.home.saved = state.experiment
            self.folder = path.parent
            state.home.stamp = stamp_of(path)
            remember_file(path.absolute())
            self.said.emit(f"Saved {path.name}.", False)
            self.saved.emit()
            if release() and then:
                then()

        def failed(reason: str) -> None:
            release()
            self.complain(reason)

        self.said.emit(f"Saving {path.name}…", False)
        self.write(state, path, done, failed)

    @staticmethod
    def _is_quick(experiment: Experiment) -> bool:
        points = experiment.points
        return points.X.size + len(points) * (2 + len(points.spare)) < _QUICK_NUMBERS

    def write(self, state: State, path: Path, done: Callable[[Path], object], failed: Callable[[str], object]) -> None:
        arrangement = self._arrangement() if state.batch is self._document.state.batch else None
        self.write_workspace(Workspace(state.experiment, state.source, arrangement), path, done, failed)

    def write_workspace(
        self, workspace: Workspace, path: Path, done: Callable[[Path], object], failed: Callable[[str], object]
    ) -> None:
        self.writer.do(Save(workspace, path), done, failed, self._is_quick(workspace.experiment))

    def ask_to_save(self, state: State, before: str, then: Callable[[], object]) -> None:
        """The state is put on view first, if it was left under another task."""
        if state.experiment.method.task != self._document.experiment.method.task:
            self._document.switch_task(state.experiment)
        answers = {Button.Save: lambda: self.save(then), Button.Discard: then}
        ask(self._window, f"Save this experiment before {before}?", answers)
