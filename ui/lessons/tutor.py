"""Runs a lesson: which scene is on, whether its question is answered, and how its challenge stands."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.errors import InputError
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.staging import Attempt, SetUp, Staged, Verdict
from mllab.workspace import Workspace

from ..document import Document
from ..files.files import Files
from ..worker_client import WorkerClient

if TYPE_CHECKING:
    from ..window import MainWindow

_LULL_MILLISECONDS = 250


class Tutor(QObject):
    turned = Signal()
    """To another scene, or out of the lesson."""
    progressed = Signal()
    """Within the scene."""

    def __init__(self, document: Document, files: Files, window: "MainWindow") -> None:
        super().__init__(window)
        self._document, self._files, self._window = document, files, window
        self.lesson: Lesson | None = None
        self.place, self.staged = 0, Staged(None, {})
        self.guess: int | None = None
        """The option chosen, from 1; 0 for a reveal without one; None before the reveal."""
        self.verdict = Verdict(False, "")
        self._start, self._home = document.experiment, document.state.home
        self.judge = WorkerClient()
        self.judge.replied.connect(self._hear)
        self._lull = QTimer(self, singleShot=True, interval=_LULL_MILLISECONDS)
        self._lull.timeout.connect(self._submit)
        document.changed.connect(self._lull.start)

    @property
    def scene(self) -> Scene | None:
        return self.lesson.scenes[self.place] if self.lesson else None

    @property
    def is_asking(self) -> bool:
        return bool(self.scene and self.scene.question and self.guess is None)

    @property
    def settled(self) -> bool:
        return not (self.lesson and self._lull.isActive()) and self.judge.completed == self.judge.asked

    def begin(self, lesson: Lesson, place: int = 0) -> None:
        if 0 <= place < len(lesson.scenes):
            self._files.reader.do(
                SetUp(lesson.scenes[place]), lambda staged: self._offer(lesson, place, staged), self._files.complain
            )

    def _offer(self, lesson: Lesson, place: int, staged: Staged) -> None:
        def enter() -> None:
            self.lesson, self.place, self.staged = lesson, place, staged
            self.guess, self.verdict = None, Verdict(False, "")
            self._start, self._home = self._document.experiment, self._document.state.home
            question = lesson.scenes[place].question
            self._document.conceal(bool(question and question.hide))
            self.turned.emit()

        self._release_scene()
        if staged.workspace:
            self._files.take(staged.workspace, then=enter)
        else:
            enter()

    def _release_scene(self) -> None:
        """What was drawn in a scene is practice, which needs no question before it goes. Undo brings it back."""
        state = self._document.state
        if self.lesson and self.staged.workspace and state.home is self._home and not state.home.path:
            state.home.saved = state.experiment

    def stop(self) -> None:
        self.lesson = None
        self.judge.abandon()

    def end(self) -> None:
        self.stop()
        self._document.conceal(False)
        self.turned.emit()

    def turn(self, by: int) -> None:
        if self.lesson:
            self.begin(self.lesson, self.place + by)

    def advance(self) -> None:
        """As a clicker does: first the reveal, then the next scene."""
        if self.is_asking:
            self.reveal(0)
        else:
            self.turn(1)

    def reveal(self, guess: int) -> None:
        assert self.scene
        assert self.scene.question
        question, lab, self.guess = self.scene.question, self._window.lab, guess
        before, ghost = self._document.experiment, self._document.view.ghost
        if question.then and not question.hide and not question.play:
            lab.pin_boundary()
        self._document.conceal(False)
        self.apply(question.then, "Reveal")
        if self._document.experiment == before:
            # Only the view has changed, so a new ghost would lie under the boundary.
            self._document.look(ghost=ghost)
        self._start = self._document.experiment
        if question.play:
            lab.play_from_start()
        self._lull.start()
        self.progressed.emit()

    def apply(self, changes: Mapping[str, Any], text: str, gesture: object = None) -> None:
        state, arrangement = self._document.state, self._window.lab.arrangement()
        try:
            after = changed(Workspace(state.experiment, state.source, arrangement), changes)
        except InputError as error:
            self._files.complain(str(error))
            return
        if after.experiment.recipe != state.experiment.recipe or after.source != state.source:
            self._document.start_over(after.experiment, text, gesture, after.source)
        else:
            self._document.edit(after.experiment, text, gesture)
        if after.arrangement != arrangement:
            self._files.arranged.emit(after.arrangement)

    def _submit(self) -> None:
        if self.scene and self.scene.challenge and not self.is_asking:
            state = self._document.state
            attempt = Workspace(state.experiment, state.source, replace(self._window.lab.arrangement(), ghost=()))
            self.judge.ask(Attempt(self.scene.challenge, self._start, attempt))

    def _hear(self, number: int, reply: Verdict | InputError) -> None:
        if number == self.judge.asked and not self._lull.isActive():
            self.verdict = Verdict(False, str(reply)) if isinstance(reply, InputError) else reply
            self.progressed.emit()
