"""Taking the lab as it stands for a scene's start, its reveal or its solution."""

from collections.abc import Callable
from dataclasses import replace

from mllab.files.workspace import BESIDE, ROW, Workspace
from mllab.lessons.difference import SETUP, Take, Taken
from mllab.lessons.lesson import Lesson, Scene

from ...document.state import State
from ...files.dialogs import finish_typing
from ...files.files import Files
from ...lab.arranging import workspace_of
from ...lab.lab import Lab
from ..controller import LessonController

_QUICK_NUMBERS = 5000


def count_as_saved(state: State) -> None:
    """The lesson holds this drawing, so nobody need be asked to save it."""
    if not state.home.path:
        state.home.saved = state.experiment


class Taker:
    def __init__(self, lab: Lab, controller: LessonController, files: Files) -> None:
        self._lab = lab
        self._controller = controller
        self._files = files
        self._taken: list[tuple[State, Taken]] = []
        self.is_busy = False

    def take(self, part: str, scene: Scene, then: Callable[[Taken], object], failed: Callable[[str], object]) -> None:
        finish_typing(self._lab.window())
        state = self._lab.document.state

        def done(taken: Taken) -> None:
            self.is_busy = False
            count_as_saved(state)
            if taken.changes or taken.saved:
                self._taken.append((state, taken))
            then(taken)

        def refused(reason: str) -> None:
            self.is_busy = False
            failed(reason)

        self.is_busy = True
        is_small = state.experiment.points.X.size < _QUICK_NUMBERS
        self._files.reader.do(Take(part, scene, self._workspace(part)), done, refused, quick=is_small)

    def new_scene(self, then: Callable[[Scene], object], failed: Callable[[str], object]) -> None:
        blank = Scene(title="")
        self.take(SETUP, blank, lambda taken: then(taken.put_in(blank)), failed)

    def review(self, lesson: Lesson) -> None:
        """A drawing that the lesson has refused or has lost again, as by Undo, is unsaved work once more."""
        for state, taken in self._taken:
            if any(map(taken.is_in, lesson.scenes)):
                count_as_saved(state)
            elif not state.home.path and state.home.saved is state.experiment:
                state.home.saved = None

    def _workspace(self, part: str) -> Workspace:
        controller = self._controller
        workspace = workspace_of(self._lab)
        if self._lab.timeline.playing:
            # The step that happens to be on view was not chosen.
            workspace = replace(workspace, experiment=replace(workspace.experiment, step=None))
        arrangement = workspace.arrangement
        assert arrangement
        if part != SETUP:
            # A panel that the lab chose by itself is no change of the author's.
            arrangement = replace(arrangement, panels=self._lab.document.view.panels)
        elif not controller.lesson and arrangement.layout == ROW:
            arrangement = replace(arrangement, layout=BESIDE)
        elif controller.lesson and (controller.guess is not None or not controller.staged.workspace):
            # The ghost was left by a reveal.
            arrangement = replace(arrangement, ghost=(), pinned=None, turned_back=())
        return replace(workspace, arrangement=arrangement)
