"""The history undoes and redoes. A step keeps only what it changed in the points, and their total has a limit."""

from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from mllab.base.arrays import Array
from mllab.data.patches import Patch, arrays_of
from mllab.data.points import own_fields
from mllab.evaluation.experiment import Experiment

from .state import State

MOST_BYTES = 500_000_000


class _Buried(NamedTuple):
    """It holds a state as that differs from the one above it in a pile."""

    state: dict[str, Any]
    experiment: dict[str, Any]
    points: Patch | None
    """This is None if the points are the very same."""
    held: list[Array]
    """List the arrays that it keeps in memory."""

    @staticmethod
    def under(above: State, state: State) -> "_Buried":
        points = state.experiment.points
        patch = None if points is above.experiment.points else Patch.of(points, above.experiment.points)
        held = patch.held if patch else []
        # The last state of a file also keeps alive what was saved in it.
        saved = state.home.saved
        if state.home is not above.home and saved:
            held += arrays_of(saved.points)
        of_state = own_fields(state)
        of_experiment = own_fields(state.experiment)
        del of_state["experiment"], of_experiment["points"]
        return _Buried(of_state, of_experiment, patch, held)

    def unearthed(self, above: State) -> State:
        points = self.points.applied(above.experiment.points) if self.points else above.experiment.points
        experiment = Experiment(points, **self.experiment)
        return State(experiment, **self.state)


class _Pile:
    """A pile is a stack of states, of which only the top one is whole."""

    def __init__(self) -> None:
        self.top: State | None = None
        self._buried: deque[_Buried] = deque()
        self._holders: Counter[int] = Counter()
        self._size = 0

    def __len__(self) -> int:
        return len(self._buried) + (self.top is not None)

    def push(self, state: State) -> None:
        if self.top:
            self._buried.append(_Buried.under(state, self.top))
            self._hold(self._buried[-1])
        self.top = state

    def pop(self) -> State:
        assert self.top
        state = self.top
        self.top = None
        if self._buried:
            below = self._buried.pop()
            self._release(below)
            self.top = below.unearthed(state)
        return state

    def trim(self, most_bytes: int) -> bool:
        """Drop the oldest states until the rest fit, and tell whether any were dropped."""
        too_large = self._size > most_bytes
        while self._size > most_bytes:
            self._release(self._buried.popleft())
        return too_large

    def _hold(self, buried: _Buried) -> None:
        """An array that several states share is counted once."""
        for array in buried.held:
            if not self._holders[id(array)]:
                self._size += array.nbytes
            self._holders[id(array)] += 1

    def _release(self, buried: _Buried) -> None:
        for array in buried.held:
            self._holders[id(array)] -= 1
            if not self._holders[id(array)]:
                self._size -= array.nbytes
                del self._holders[id(array)]


class History(QObject):
    undo_possible = Signal(bool)
    redo_possible = Signal(bool)
    shortened = Signal(int)
    """The oldest steps have been forgotten, and this many are left."""

    def __init__(self, parent: QObject, present: Callable[[], State], restore: Callable[[State], object]) -> None:
        super().__init__(parent)
        self._present = present
        self._restore = restore
        self._past = _Pile()
        self._future = _Pile()
        self._gesture: object = None

    def record(self, gesture: object) -> None:
        """The present state is about to be left. Within one `gesture`, only the first that is left is kept."""
        if gesture is not None and gesture is self._gesture:
            return
        self._gesture = gesture
        self._past.push(self._present())
        self._future = _Pile()
        if self._past.trim(MOST_BYTES):
            self.shortened.emit(len(self._past))
        self._announce()

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: _Pile, destination: _Pile) -> None:
        if source:
            self._gesture = None
            destination.push(self._present())
            self._restore(source.pop())
            self._announce()

    def _announce(self) -> None:
        self.undo_possible.emit(bool(self._past))
        self.redo_possible.emit(bool(self._future))
