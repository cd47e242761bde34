"""The document holds the open experiment with its history, and the user's view of it."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.external.method import ExternalMethod, renewed
from mllab.external.student import StudentsMethod
from mllab.figures.marks import Bounds
from mllab.files.workspace import Source, Workspace
from mllab.model.method import Method
from mllab.scene.messages import ViewState

from .history import History
from .state import Home, State


class Document(QObject):
    changed = Signal()
    """The experiment, its step or the view has changed."""
    reconfigured = Signal()
    """It comes before `changed`, unless a tool has changed the points alone. Controls need follow no more than this."""
    edited = Signal()
    """The experiment itself has changed; `changed` follows."""
    replaced = Signal()
    """The points are others, or are numbered anew; `edited` follows."""
    leaving = Signal()
    """The experiment on view is about to give way to that of another home."""
    method_loaded = Signal()
    """A method has come from outside, or its code has changed."""

    def __init__(self, opened: Workspace) -> None:
        super().__init__()
        self.state = State(opened.experiment, Home.of(opened), opened.source)
        self.view = ViewState(Bounds(0, 1, 0, 1))
        self.history = History(self, lambda: self.state, partial(self.restore, by_history=True))
        self.shelf: dict[str, State] = {}
        """The shelf keeps each task as it was left."""
        method = opened.experiment.method
        self.external_methods: dict[str, type[Method]] = (
            {method.id: type(method)} if isinstance(method, ExternalMethod) else {}
        )
        """These methods came from outside. The keys are their ids."""
        self.comparing = False
        self.drawing = False
        """This is true while a tool's button is down."""

    @property
    def experiment(self) -> Experiment:
        return self.state.experiment

    @property
    def states(self) -> list[State]:
        return [self.state, *self.shelf.values()]

    @property
    def open_files(self) -> list[Path]:
        """List the files that any task's experiment was read from or saved in, and the code of the user's methods."""
        homes = [state.home.path for state in self.states if state.home.path]
        tables = [path for state in self.states if state.source for path in state.source.paths]
        specs = (kind.method_spec for kind in self.external_methods.values() if issubclass(kind, ExternalMethod))
        scripts = [each.script.path for each in specs if isinstance(each, StudentsMethod)]
        return [*homes, *tables, *scripts]

    def state_of(self, task: str) -> State | None:
        return next((state for state in self.states if state.experiment.method.task == task), None)

    def add_external_method(self, kind: type[Method]) -> None:
        """New code is no edit: it takes the old code's place everywhere, and Undo does not bring that back."""
        self.external_methods[kind.id] = kind
        self.restore(self.state, by_history=False)
        self.method_loaded.emit()

    def edit(self, experiment: Experiment, text: str, gesture: object = None) -> None:
        """Edits of one `gesture` are undone together."""
        if experiment != self.experiment:
            self._push(replace(self.state, experiment=experiment), text, gesture)

    def edit_points(self, points: Points, text: str, gesture: object) -> None:
        """A tool has moved, added, erased or relabelled some points, and left their columns and classes as they are."""
        if (experiment := self.experiment.with_points(points)) != self.experiment:
            self.history.record(gesture)
            self.state = replace(self.state, experiment=experiment)
            self.edited.emit()
            self.changed.emit()

    def set_method(self, method: Method, text: str, gesture: object = None) -> None:
        now = self.experiment
        if self.comparing:
            now = replace(now, compared=now.contestants)
        self.edit(now.with_method(method), text, gesture)

    def start_over(
        self, experiment: Experiment, text: str, gesture: object = None, source: Source | None = None
    ) -> None:
        """Go on with other points altogether. Each task has a file of its own."""
        home = self.state.home if experiment.method.task == self.experiment.method.task else Home()
        self._push(State(experiment, home, source), text, gesture)

    def open(self, opened: Workspace, home: Home) -> None:
        self._push(State(opened.experiment, home, opened.source), "Open", None)

    def turn_table(self, turned: Experiment) -> None:
        """Turn the table to another task. Its edits go with it, so only a task with a file of its own keeps a copy."""
        left = self.state
        self.start_over(turned, turned.method.task.capitalize(), source=left.source)
        if not left.home.path:
            del self.shelf[left.experiment.method.task]

    def holds_work_for(self, task: str) -> bool:
        """Tell whether the task was left with a file or a drawing."""
        left = self.shelf.get(task)
        return left is not None and (left.home.path is not None or left.has_unsaved_work)

    def switch_task(self, example: Experiment) -> None:
        """Go to where the example's task was left, or else to the example."""
        task = example.method.task
        self._push(self.shelf.get(task) or State(example, Home(saved=example)), task.capitalize(), None)

    def set_step(self, step: int | None) -> None:
        """Moving along the timeline is saved with the experiment, but is no edit to undo."""
        if step != self.experiment.step:
            self.state = replace(self.state, experiment=replace(self.experiment, step=step))
            self._announce()

    def look(self, **changes: Any) -> None:
        if any(getattr(self.view, name) != value for name, value in changes.items()):
            self.view = replace(self.view, **changes)
            self._announce()

    def conceal(self, hidden: bool) -> None:
        self.look(model=not hidden)

    def choose(self, objects: list[int]) -> None:
        """One is picked, and several are selected. A panel may be a moment old, and name some that are gone."""
        count = len(self.experiment.points)
        present = tuple(each for each in objects if each < count)
        if len(present) == 1:
            self.look(picked=present[0], selected=(), probe=None)
        else:
            self.look(picked=None, selected=present, probe=None)

    def _push(self, state: State, text: str, gesture: object) -> None:
        self.history.record(gesture)
        self.restore(state, by_history=False)

    def restore(self, state: State, by_history: bool) -> None:
        if self.external_methods:
            state = replace(state, experiment=renewed(state.experiment, self.external_methods))
            state.home.saved = state.home.saved and renewed(state.home.saved, self.external_methods)
        if state.home is not self.state.home:
            self.leaving.emit()
        before = self.state
        self.state = state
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
        self._announce()

    def _announce(self) -> None:
        self.reconfigured.emit()
        self.changed.emit()
