"""The controller knows which scene is on, whether its question is answered, and how its challenge stands."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.errors import InputError
from mllab.files.workspace import Workspace
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.staging import Attempt, PreparedScene, SetUp, Verdict, with_named_panels

from ..document.document import Document
from ..document.worker_client import WorkerClient
from ..files.files import Files
from ..lab.arranging import arrangement_of, workspace_of
from ..lab.lab import Lab
from .scene_tools import SceneTools

_LULL_MILLISECONDS = 250


class LessonController(QObject):
    turned = Signal()
    """The user has turned to another scene, or has left the lesson."""
    progressed = Signal()
    """The user has got further within the scene."""

    def __init__(self, document: Document, files: Files, lab: Lab) -> None:
        super().__init__(lab)
        self._document = document
        self._files = files
        self._lab = lab
        self.method_column = lab.method_column
        self.tools_for = partial(SceneTools, lab)
        self.lesson: Lesson | None = None
        self.place = 0
        self.staged = PreparedScene(None, {})
        self.guess: int | None = None
        """This is the option chosen, from 1. It is 0 for a reveal without one, and None before the reveal."""
        self.verdict = Verdict(False, "")
        self._start = document.experiment
        self._home = document.state.home
        self.judge = WorkerClient()
        self.judge.replied.connect(self._hear)
        self.judge.failed.connect(lambda reason: self._hear(self.judge.asked, InputError(reason)))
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
    def is_text_alone(self) -> bool:
        """Tell whether the scene has no use for the lab."""
        scene = self.scene
        if not scene or self.staged.workspace or scene.controls or scene.challenge:
            return False
        question = scene.question
        return not (question and (question.then or question.play or question.hide))

    @property
    def settled(self) -> bool:
        return not (self.lesson and self._lull.isActive()) and self.judge.completed == self.judge.asked

    def begin(self, lesson: Lesson, place: int = 0) -> None:
        if 0 <= place < len(lesson.scenes):
            self._files.reader.do(
                SetUp(lesson.scenes[place]), lambda staged: self._offer(lesson, place, staged), self._files.complain
            )

    def _offer(self, lesson: Lesson, place: int, staged: PreparedScene) -> None:
        def enter() -> None:
            self._lab.set_staged("lesson", True)
            if self.is_text_alone:
                # Setting the scene up has uncovered the lab, as any edit does.
                self._lab.folds["method"].setChecked(False)
            if staged.workspace and (wanted := staged.workspace.arrangement):
                self._lab.set_layout(wanted.layout, wanted.enlarged, wanted.alongside)
            self.lesson = lesson
            self.place = place
            self.staged = staged
            self.guess = None
            self.verdict = Verdict(False, "")
            self._start = self._document.experiment
            self._home = self._document.state.home
            question = lesson.scenes[place].question
            self._document.conceal(bool(question and question.hide))
            self.turned.emit()
            if staged.refusal:
                self._files.complain(staged.refusal)

        if staged.workspace:
            # What was drawn in a scene is practice, and needs no question before it goes. Undo brings it back.
            practice = self.lesson and self.staged.workspace and not self._home.path
            self._files.take(staged.workspace, enter, expendable=self._home if practice else None)
        else:
            enter()

    def stop(self) -> None:
        self.lesson = None
        self.judge.abandon()

    def end(self) -> None:
        self.stop()
        self._document.look(model=True, ghost=())
        self._lab.set_staged("lesson", False)
        self.turned.emit()

    def turn(self, by: int) -> None:
        if self.lesson:
            self.begin(self.lesson, self.place + by)

    def advance(self) -> None:
        """Go on as a clicker does: first to the reveal, then to the next scene."""
        if self.is_asking:
            self.reveal(0)
        else:
            self.turn(1)

    def reveal(self, guess: int) -> None:
        assert self.scene
        assert self.scene.question
        self.guess = guess
        question = self.scene.question
        before = self._document.experiment
        view = self._document.view
        if question.then and question.ghost and not question.hide and not question.play:
            self._lab.pin_boundary()
        self._document.conceal(False)
        self.apply(question.then, "Reveal")
        placement = with_named_panels(self._lab.placement, self.scene, revealed=True)
        self._lab.set_layout(placement.layout, placement.enlarged, placement.alongside)
        if self._document.experiment == before:
            # Only the view has changed, so a new ghost would lie under the boundary.
            self._document.look(ghost=view.ghost, pinned=view.pinned)
        self._start = self._document.experiment
        if question.play:
            self._lab.loop.play_from_start()
        self._lull.start()
        self.progressed.emit()

    def apply(self, changes: Mapping[str, Any], text: str, gesture: object = None) -> None:
        before = workspace_of(self._lab)
        try:
            after = changed(before, changes)
        except InputError as error:
            self._files.complain(str(error))
            return
        if after.experiment.recipe != before.experiment.recipe or after.source != before.source:
            self._document.start_over(after.experiment, text, gesture, after.source)
        else:
            self._document.edit(after.experiment, text, gesture)
        if after.arrangement != before.arrangement:
            self._files.arranged.emit(after.arrangement)

    def _submit(self) -> None:
        if self.scene and self.scene.challenge and not self.is_asking:
            state = self._document.state
            attempt = Workspace(
                state.experiment, state.source, replace(arrangement_of(self._lab), ghost=(), pinned=None)
            )
            self.judge.ask(Attempt(self.scene.challenge, self._start, attempt))

    def _hear(self, number: int, reply: Verdict | InputError) -> None:
        if number == self.judge.asked and not self._lull.isActive():
            self.verdict = Verdict(False, str(reply)) if isinstance(reply, InputError) else reply
            self.progressed.emit()
