"""The real lab and the real strip show the scene in hand. Typing leaves the lab as the author has arranged it."""

from dataclasses import replace
from enum import IntEnum
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.errors import InputError
from mllab.lessons.changes import changed
from mllab.lessons.checking import CHALLENGE, QUESTION, SCENE
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.staging import PreparedScene, SetUp, with_named_panels

from ...files.files import Files
from ...lab.lab import Lab
from ..controller import LessonController
from ..lesson_strip import LessonStrip
from .session import NO_CHALLENGE, NO_QUESTION, Session
from .taker import count_as_saved

CONTROLS = "Controls"
_LULL_MILLISECONDS = 120
_POLL_MILLISECONDS = 40
# A ghost is of the picture before the reveal, but a long training is not waited for.
_MOST_POLLS = 50


class Moment(IntEnum):
    START = 0
    REVEALED = 1
    SOLVED = 2


class Preview(QObject):
    moved = Signal()
    """Another moment of the scene is on view."""
    displaced = Signal()
    """The user has left the lesson, or has opened another."""

    def __init__(self, session: Session, controller: LessonController, files: Files, lab: Lab) -> None:
        super().__init__(session)
        self._session = session
        self._controller = controller
        self._files = files
        self._lab = lab
        self.moment = Moment.START
        self._part = SCENE
        """The strip is turned to this part of the scene."""
        self._reached = Moment.START
        self._visit = session.visit
        self._staged_for: Scene | None = None
        """The lab was set up for the scene as it was then."""
        self._lesson: Lesson | None = None
        self._staged: PreparedScene | None = None
        self._left_as: object = None
        self._is_due = False
        self._is_stopped = False
        self._polls = 0
        self._lull = QTimer(self, singleShot=True, interval=_LULL_MILLISECONDS)
        self._lull.timeout.connect(self._prepare)
        self._poll = QTimer(self, singleShot=True, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._advance)
        session.changed.connect(self._soon)
        controller.turned.connect(self._follow_turn)
        controller.progressed.connect(self._follow_reveal)
        files.reader.emptied.connect(self._ask_again)
        self._soon()

    @property
    def settled(self) -> bool:
        return not (self._is_due or self._poll.isActive())

    @property
    def is_on(self) -> bool:
        return self._controller.is_previewing and self._controller.lesson is self._lesson

    def stop(self) -> None:
        self._is_stopped = True
        self._lull.stop()
        self._poll.stop()

    def restart(self, moment: Moment) -> None:
        """Set the scene up afresh, and go on to this moment."""
        self._face(moment)
        self.moment = moment
        self._staged_for = None
        self._soon()
        self.moved.emit()

    def show(self, moment: Moment) -> None:
        """Go to a moment. The way back, or to the same one again, leads through the scene's start."""
        if moment <= self._reached or not self.is_on:
            self.restart(moment)
        else:
            self._face(moment)
            self.moment = moment
            self._polls = 0
            self._advance()
            self.moved.emit()

    def suggest(self, part: str, moment: Moment) -> None:
        """Show a part of the scene at the moment when it is read, unless that would undo what was arranged."""
        self._part = part
        self._turn_strip()
        if not self._session.scene.question:
            moment = Moment.START
        if moment > self.moment or (moment == Moment.START != self.moment and self._is_untouched()):
            self.show(moment)

    def _face(self, moment: Moment) -> None:
        """Turn to a part that has something to say of the moment."""
        if moment == Moment.SOLVED:
            self._part = CHALLENGE
        elif moment == Moment.REVEALED and self._part == SCENE:
            self._part = QUESTION

    def _turn_strip(self) -> None:
        strip = self._lab.findChild(LessonStrip)
        if self.is_on and strip and (page := strip.page):
            blocks = {QUESTION: page.question, CHALLENGE: page.challenge, CONTROLS: page.controls.parentWidget()}
            page.turn_to(blocks.get(self._part, page.text))

    def _lab_as_it_is(self) -> object:
        document = self._lab.document
        return replace(document.experiment, step=None), self._lab.mode, document.view.panels

    def _is_untouched(self) -> bool:
        return self._lab_as_it_is() == self._left_as

    def _soon(self) -> None:
        if self._visit != self._session.visit:
            self._visit = self._session.visit
            self._staged_for = None
            self.moment = Moment.START
            self.moved.emit()
        self._is_due = True
        self._lull.start()

    def _ask_again(self) -> None:
        """Setting a scene up gives way to any other job."""
        if self._is_due and not (self._is_stopped or self._lull.isActive()):
            self._lull.start()

    def _needs_staging(self) -> bool:
        if not self._staged_for:
            return True
        old, new = (self._staging_of(scene) for scene in (self._staged_for, self._session.scene))
        return old[0] != new[0] or (old[1] != new[1] and self._is_untouched())

    def _staging_of(self, scene: Scene) -> tuple[object, object]:
        """Return what the lab has been changed by so far, and the manner of the reveal."""
        question = (self._reached > Moment.START and scene.question) or NO_QUESTION
        challenge = (self._reached == Moment.SOLVED and scene.challenge) or NO_CHALLENGE
        changes = scene.setup, scene.saved, question.then, challenge.solution
        return changes, (question.hide, question.ghost, question.play)

    def _prepare(self, with_lab: bool = True) -> None:
        session = self._session
        scene = session.scene
        stages = self._needs_staging()
        job = SetUp(scene if stages and with_lab else replace(scene, setup={}, saved=""))
        present = partial(self._present, session.draft.lesson, session.visit, stages)

        def failed(reason: str) -> None:
            """The checker tells why a scene cannot be set up. Its words are shown all the same."""
            if with_lab and not self._is_stopped:
                self._prepare(with_lab=False)
            else:
                present(PreparedScene(None, {}))

        self._files.reader.do(job, present, failed)

    def _present(self, lesson: Lesson, visit: int, stages: bool, staged: PreparedScene) -> None:
        session = self._session
        if self._is_stopped or visit != session.visit or lesson is not session.draft.lesson or self._lull.isActive():
            return
        self._is_due = False
        if stages:
            self._staged_for = session.scene
            self._reached = Moment.START
            self._lesson = lesson
            self._staged = staged
            self._left_as = None
            self._controller.preview(lesson, session.place, staged)
        elif self.is_on:
            self._reword(lesson, staged)
        self._turn_strip()

    def _reword(self, lesson: Lesson, staged: PreparedScene) -> None:
        controller = self._controller
        scene = self._session.scene
        self._lesson = lesson
        self._staged = replace(staged, workspace=controller.staged.workspace)
        controller.reword(lesson, self._session.place, self._staged)
        self._lab.document.conceal(bool(controller.is_asking and scene.question and scene.question.hide))
        placed = with_named_panels(self._lab.placement, scene, revealed=not controller.is_asking)
        if self._staged.workspace:
            self._lab.set_layout(placed.layout, placed.enlarged, placed.alongside)

    def _follow_turn(self) -> None:
        controller = self._controller
        if self._is_stopped:
            return
        if not self.is_on:
            self.displaced.emit()
            return
        if controller.staged is not self._staged:
            # The page was turned in the strip.
            self._staged = controller.staged
            self._staged_for = self._left_as = None
            self._session.choose(min(controller.place, self._session.count - 1))
            self._staged_for = controller.scene
            self.moment = self._reached = Moment.START
            self.moved.emit()
        self._left_as = self._left_as or self._lab_as_it_is()
        self._polls = 0
        self._poll.start()

    def _follow_reveal(self) -> None:
        if self.is_on and self._controller.guess is not None and self._reached == Moment.START:
            self._arrive(Moment.REVEALED)

    def _arrive(self, moment: Moment) -> None:
        self._reached = moment
        self.moment = max(self.moment, moment)
        self._staged_for = self._staged_for and self._controller.scene
        if self._lab_as_it_is() == self._scenes_own(moment):
            self._left_as = self._lab_as_it_is()
            count_as_saved(self._lab.document.state)
        self.moved.emit()

    def _scenes_own(self, moment: Moment) -> object:
        """Describe the lab as the scene has it at a moment after its start, if the author has changed nothing."""
        scene = self._controller.scene
        workspace = self._controller.staged.workspace
        if not (scene and workspace):
            return None
        solution = (scene.challenge or NO_CHALLENGE).solution if moment == Moment.SOLVED else {}
        try:
            workspace = changed(changed(workspace, (scene.question or NO_QUESTION).then), solution)
        except InputError:
            return None
        assert workspace.arrangement
        return replace(workspace.experiment, step=None), workspace.arrangement.mode, workspace.arrangement.panels

    def _advance(self) -> None:
        controller = self._controller
        scene = controller.scene
        if not (self.is_on and scene) or self._is_due or self._reached >= self.moment:
            return
        self._polls += 1
        if controller.is_asking and not self._lab.settled and self._polls < _MOST_POLLS:
            self._poll.start()
            return
        if controller.is_asking:
            controller.reveal(0)
        if self.moment == Moment.SOLVED and scene.challenge:
            controller.apply(scene.challenge.solution, "Solution")
        self._arrive(self.moment)
        self._turn_strip()
