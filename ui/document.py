"""The open experiment with its history, and the user's view of it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mllab.contract.marks import Window
from mllab.contract.method import Method
from mllab.experiment import Experiment
from mllab.export.safe_file import Stamp, stamp_of
from mllab.guests.guest import Guest, renewed
from mllab.scene.messages import View
from mllab.workspace import Source, Workspace


@dataclass(eq=False)
class Home:
    """The file that a line of edits belongs to. Undoing an Open returns to the earlier file too."""

    path: Path | None = None
    saved: Experiment | None = None
    stamp: Stamp | None = None
    """The file's, when it was last read or written here."""

    @staticmethod
    def of(opened: Workspace) -> "Home":
        return Home(opened.path, opened.experiment, stamp_of(opened.path) if opened.path else None)


@dataclass(frozen=True)
class State:
    experiment: Experiment
    home: Home
    source: Source | None = None
    batch: object = field(default_factory=object)
    """Differs between states whose points have nothing to do with each other."""

    @property
    def is_changed(self) -> bool:
        """Since it was opened or saved."""
        saved = self.home.saved
        return saved is None or replace(saved, step=self.experiment.step) != self.experiment

    @property
    def has_unsaved_work(self) -> bool:
        """Generated points and a table's rows can be had again; drawing, or changes to a saved file, cannot."""
        now = self.experiment
        return (self.home.path is not None or (now.edited and len(now.points) > 0)) and self.is_changed


class Document(QObject):
    changed = Signal()
    """The experiment, its step or the view has changed."""
    edited = Signal()
    """The experiment itself has changed; `changed` follows."""
    replaced = Signal()
    """The points are others, or are numbered anew; `edited` follows."""
    welcomed = Signal()
    """There is a new guest."""

    def __init__(self, opened: Workspace) -> None:
        super().__init__()
        self.state = State(opened.experiment, Home.of(opened), opened.source)
        self.view = View(Window(0, 1, 0, 1))
        self.history = QUndoStack(self)
        self.shelf: dict[str, State] = {}
        """Where each task was left."""
        method = opened.experiment.method
        self.guests: dict[str, type[Method]] = {method.id: type(method)} if isinstance(method, Guest) else {}
        """The methods that came from outside, by id."""
        self.comparing = False
        self.drawing = False
        """Whether a tool's button is down."""

    @property
    def experiment(self) -> Experiment:
        return self.state.experiment

    @property
    def states(self) -> list[State]:
        return [self.state, *self.shelf.values()]

    def state_of(self, task: str) -> State | None:
        return next((state for state in self.states if state.experiment.method.task == task), None)

    def welcome(self, kind: type[Method]) -> None:
        """New code is no edit: it takes the old code's place everywhere, and Undo does not bring that back."""
        self.guests[kind.id] = kind
        self.restore(self.state, by_history=False)
        self.welcomed.emit()

    def edit(self, experiment: Experiment, text: str, gesture: object = None) -> None:
        """Edits of one `gesture` are undone together."""
        if experiment != self.experiment:
            self._push(replace(self.state, experiment=experiment), text, gesture)

    def set_method(self, method: Method, text: str, gesture: object = None) -> None:
        now = self.experiment
        if self.comparing:
            now = replace(now, compared=now.contestants)
        self.edit(now.with_method(method), text, gesture)

    def start_over(
        self, experiment: Experiment, text: str, gesture: object = None, source: Source | None = None
    ) -> None:
        """With other points altogether. Each task has a file of its own."""
        home = self.state.home if experiment.method.task == self.experiment.method.task else Home()
        self._push(State(experiment, home, source), text, gesture)

    def open(self, opened: Workspace) -> None:
        self._push(State(opened.experiment, Home.of(opened), opened.source), "Open", None)

    def turn_table(self, turned: Experiment) -> None:
        """To another task. Its edits go with it, so only a task that has a file of its own keeps a copy."""
        left = self.state
        self.start_over(turned, turned.method.task.capitalize(), source=left.source)
        if not left.home.path:
            del self.shelf[left.experiment.method.task]

    def recover(self, copy: Workspace, path: Path | None) -> None:
        """From an autosaved copy of the file at `path`, if it had one."""
        self._push(State(copy.experiment, Home(path), copy.source), "Recover", None)

    def holds_work_for(self, task: str) -> bool:
        """Whether the task was left with a file or a drawing."""
        left = self.shelf.get(task)
        return left is not None and (left.home.path is not None or left.has_unsaved_work)

    def switch_task(self, example: Experiment) -> None:
        """To where the example's task was left, or else to the example."""
        task = example.method.task
        self._push(self.shelf.get(task) or State(example, Home(saved=example)), task.capitalize(), None)

    def set_step(self, step: int | None) -> None:
        """Moving along the timeline is saved with the experiment, but is no edit to undo."""
        if step != self.experiment.step:
            self.state = replace(self.state, experiment=replace(self.experiment, step=step))
            self.changed.emit()

    def look(self, **changes: Any) -> None:
        if (view := replace(self.view, **changes)) != self.view:
            self.view = view
            self.changed.emit()

    def conceal(self, hidden: bool) -> None:
        self.look(model=not hidden)

    def choose(self, objects: list[int]) -> None:
        """One is picked, and several are selected. A panel may be a moment old, and name some that are gone."""
        present = tuple(each for each in objects if each < len(self.experiment.points))
        if len(present) == 1:
            self.look(picked=present[0], selected=(), probe=None)
        else:
            self.look(picked=None, selected=present, probe=None)

    def _push(self, state: State, text: str, gesture: object) -> None:
        self.history.push(_Edit(self, state, text, gesture))

    def restore(self, state: State, by_history: bool) -> None:
        if self.guests:
            state = replace(state, experiment=renewed(state.experiment, self.guests))
            state.home.saved = state.home.saved and renewed(state.home.saved, self.guests)
        before, self.state = self.state, state
        if before.experiment.method.task != state.experiment.method.task:
            self.shelf[before.experiment.method.task] = before
        self.shelf.pop(state.experiment.method.task, None)
        planes = ((each.experiment.method.task, each.experiment.points.axis_names) for each in (before, state))
        if len(set(planes)) > 1:
            self.view = replace(self.view, ghost=())
        renumbered = by_history and len(state.experiment.points) != len(before.experiment.points)
        if state.batch is not before.batch or renumbered:
            self.view = replace(self.view, picked=None, selected=(), probe=None, part=None)
            self.replaced.emit()
        self.edited.emit()
        self.changed.emit()


class _Edit(QUndoCommand):
    def __init__(self, document: Document, after: State, text: str, gesture: object) -> None:
        super().__init__(text)
        self._document, self._before, self.after, self.gesture = document, document.state, after, gesture
        self._undone = False

    def id(self) -> int:
        return 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or self.gesture is None or other.gesture is not self.gesture:
            return False
        self.after = other.after
        return True

    def redo(self) -> None:
        self._document.restore(self.after, by_history=self._undone)

    def undo(self) -> None:
        self._undone = True
        self._document.restore(self._before, by_history=True)
