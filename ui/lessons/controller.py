"""The controller knows which scene is on, whether its question is answered, and how its challenge stands."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from mllab.base.errors import InputError
from mllab.evaluation.experiment import Experiment
from mllab.files.workspace import Workspace
from mllab.lessons.attempt import Attempt, Verdict
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.progress import LessonRecord, SceneRecord
from mllab.lessons.progress_jobs import ReadWork, Resume, ResumedScene
from mllab.lessons.staging import PreparedScene, SetUp, with_named_panels

from ..document.document import Document
from ..document.memory import progress_folder
from ..document.state import Home
from ..document.worker_client import WorkerClient
from ..files.dialogs import open_once
from ..files.files import Files
from ..lab.arranging import arrangement_of, workspace_of
from ..lab.lab import Lab
from .scene_tools import SceneTools
from .work_keeper import WorkKeeper

_LULL_MILLISECONDS = 250
_DAMAGED = "The file of your work in this scene was damaged, and has been set aside."


class _Visit(NamedTuple):
    """A visit is a scene as it is about to be entered."""

    lesson: Lesson
    place: int
    record: LessonRecord | None = None
    """Without a record, the scene is only previewed."""
    guess: int | None = None
    keeps_work: bool = False
    restarts: bool = False
    is_authors: bool = False


class _Submitted(NamedTuple):
    work: Workspace
    solution_file: Path | None
    visit: _Visit | None


class LessonController(QObject):
    turned = Signal()
    """The user has turned to another scene, or has left the lesson."""
    progressed = Signal()
    """The user has got further within the scene."""
    finished = Signal()
    """The student has come to the lesson's end."""

    def __init__(self, document: Document, files: Files, lab: Lab) -> None:
        super().__init__(lab)
        self._document = document
        self._files = files
        self._lab = lab
        self.method_column = lab.method_column
        self.tools_for = partial(SceneTools, lab)
        self.lesson: Lesson | None = None
        self.record: LessonRecord | None = None
        self.place = 0
        self.staged = PreparedScene(None, {})
        self.guess: int | None = None
        """This is the option chosen, from 1. It is 0 for a reveal without one, and None before the reveal."""
        self.verdict = Verdict(False, "")
        self.is_presenting = False
        self._visit: _Visit | None = None
        self._trial: Lesson | None = None
        self.is_resumed = False
        """This is true if the scene opened revealed, or with work in it."""
        self._start = document.experiment
        """A scene that sets nothing up starts its challenge from this."""
        self._own_start: tuple[PreparedScene, Experiment | None] = self.staged, None
        self._practice: list[Home] = []
        """The scenes have set up the experiments of these homes."""
        self._submitted: dict[int, _Submitted] = {}
        self._after_writing: Callable[[], object] | None = None
        self.keeper = WorkKeeper(files, lab)
        self.keeper.solution_kept.connect(self.progressed)
        self.judge = WorkerClient()
        self.judge.replied.connect(self._hear)
        self.judge.failed.connect(lambda reason: self._hear(self.judge.asked, InputError(reason)))
        self._lull = QTimer(self, singleShot=True, interval=_LULL_MILLISECONDS)
        self._lull.timeout.connect(self._submit)
        document.changed.connect(self._lull.start)
        lab.study_set.connect(self._lull.start)
        files.writer.emptied.connect(self._go_on_after_writing)

    @property
    def scene(self) -> Scene | None:
        return self.lesson.scenes[self.place] if self.lesson else None

    @property
    def scene_record(self) -> SceneRecord | None:
        return self.record.scenes[self.place] if self.record else None

    @property
    def is_previewing(self) -> bool:
        """A preview neither records nor restores anything."""
        return self.lesson is not None and self.record is None

    @property
    def is_authoring(self) -> bool:
        """Tell whether the preview is an author's, and not of a student's work."""
        return bool(self._visit and self._visit.is_authors)

    @property
    def is_homework(self) -> bool:
        return bool(self.lesson and self.lesson.homework)

    @property
    def shows_progress(self) -> bool:
        """A hall must not see what the lecturer rehearsed. A homework's answers are final on any screen."""
        return self.record is not None and (self.is_homework or not self.is_presenting)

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

    def begin(self, lesson: Lesson, place: int | None = None) -> None:
        """Take the lesson as a student. Unless a scene is named, it goes on where it was left."""
        record = self._record_of(lesson)
        if lesson.homework and not record.name:
            self.ask_name(record, place)
        elif place is None:
            self._open(record, 0 if self.is_presenting and not lesson.homework else record.place)
        else:
            self._open(record, place)

    def try_out(self, lesson: Lesson) -> None:
        """Take the lesson as a student who has never seen it."""
        self._trial = lesson
        self.start_afresh(self._record_of(lesson))

    def _record_of(self, lesson: Lesson) -> LessonRecord:
        """A trial is recorded apart, since its author may have taken the same lesson in earnest."""
        return LessonRecord(progress_folder() / "trial" if lesson is self._trial else progress_folder(), lesson)

    def ask_name(self, record: LessonRecord, place: int | None) -> None:
        from .name_dialog import NameDialog

        def named(name: str) -> None:
            try:
                record.note_name(name)
            except InputError as error:
                self._files.complain(f"A homework cannot be done while nothing can be kept. {error}")
            else:
                self.begin(record.handed_out, place)

        open_once(NameDialog(self._lab.window(), record, named))

    def preview(self, lesson: Lesson, place: int, staged: PreparedScene) -> None:
        self._offer(_Visit(lesson, place, is_authors=True), ResumedScene(staged))

    def reword(self, lesson: Lesson, place: int, staged: PreparedScene) -> None:
        """Give the previewed scene other words, controls or goals, and leave the lab as it is."""
        self.lesson = lesson
        self.place = place
        self.staged = staged
        self.turned.emit()
        self._lull.start()

    def show_work(self, lesson: Lesson, place: int, work: Workspace | None, choice: int) -> None:
        """Preview a scene after its reveal, with what a student has handed in."""
        question = lesson.scenes[place].question
        guess = (choice if choice <= len(question.options) else 0) if question else None
        self._set_up(_Visit(lesson, place, guess=guess), work)

    def _set_up(self, visit: _Visit, work: Workspace | None = None) -> None:
        self._files.reader.do(
            SetUp(visit.lesson.scenes[visit.place]),
            lambda staged: self._offer(visit, ResumedScene(staged, work)),
            self._files.complain,
        )

    def _open(self, record: LessonRecord, place: int, restarts: bool = False) -> None:
        def read() -> None:
            scene = record.scenes[place]
            is_homework = record.lesson.homework
            keeps_work = is_homework or not self.is_presenting
            resumes = keeps_work and not restarts
            guess = scene.guess if resumes else None
            if is_homework and scene.options:
                guess = scene.answer or None
            asking = scene.scene.question is not None and guess is None
            visit = _Visit(record.lesson, place, record, guess, keeps_work, restarts)
            job = Resume(scene.scene, scene.work_file(asking) if resumes else None)
            self._files.reader.do(job, partial(self._offer, visit), self._files.complain)

        if 0 <= place < len(record.scenes):
            self.once_kept(read)

    def once_kept(self, then: Callable[[], object]) -> None:
        """Large work is written by a worker, and must be on the disk before it is read or removed."""
        self.keeper.keep()
        self._after_writing = then
        if not self._files.writer.busy:
            self._go_on_after_writing()

    def _go_on_after_writing(self) -> None:
        then = self._after_writing
        self._after_writing = None
        if then:
            then()

    def _offer(self, visit: _Visit, resumed: ResumedScene) -> None:
        self._wind_up()
        if workspace := resumed.work or resumed.staged.workspace:
            # What was drawn in a scene is kept or is practice, and needs no question before it goes.
            displaced = self._document.state_of(workspace.experiment.method.task)
            home = (
                displaced.home if displaced and displaced.home in self._practice and not displaced.home.path else None
            )
            self._files.take(workspace, partial(self._enter, visit, resumed), expendable=home)
        else:
            self._enter(visit, resumed)

    def _wind_up(self) -> None:
        """A solution counts even if the page is turned before it has been judged."""
        self.keeper.keep()
        if self._lull.isActive():
            self._lull.stop()
            self._submit()

    def _enter(self, visit: _Visit, resumed: ResumedScene) -> None:
        self.keeper.pause()
        self._lab.set_staged("lesson", True)
        if self.is_text_alone:
            # Setting the scene up has uncovered the lab, as any edit does.
            self._lab.folds["method"].setChecked(False)
        workspace = resumed.work or resumed.staged.workspace
        if workspace and (wanted := workspace.arrangement):
            self._lab.set_layout(wanted.layout, wanted.enlarged, wanted.alongside)
        self._visit = visit
        self.lesson = visit.lesson
        self.record = visit.record
        self.place = visit.place
        self.staged = resumed.staged
        self.guess = visit.guess
        self.verdict = Verdict(False, "")
        self.is_resumed = resumed.work is not None or visit.guess is not None
        self._start = self._document.experiment
        if self.staged.workspace:
            self._practice.append(self._document.state.home)
        question = visit.lesson.scenes[visit.place].question
        self._document.conceal(bool(question and question.hide and self.is_asking))
        lacks_the_reveal = question is not None and not self.is_asking and not resumed.work
        if lacks_the_reveal:
            self._change_at_the_reveal()
        self._note_arrival(visit)
        if lacks_the_reveal and (scene := self.scene_record):
            self.keeper.move_to(scene.work_file(asking=False))
        self.turned.emit()
        self._lull.start()
        if complaint := _DAMAGED if resumed.is_damaged else resumed.staged.refusal:
            self._files.complain(complaint)

    def _note_arrival(self, visit: _Visit) -> None:
        if not visit.record:
            return
        scene = visit.record.scenes[visit.place]
        self.keeper.note(scene.note_seen)
        self.keeper.note(partial(visit.record.note_place, visit.place))
        if visit.keeps_work and visit.restarts:
            self.keeper.note(scene.restart)
        if visit.keeps_work and not self.is_text_alone:
            owns_the_lab = self.staged.workspace is not None
            self.keeper.watch(scene.work_file(self.is_asking), owns_the_lab, goes_on=visit.restarts)

    def set_presenting(self, presenting: bool) -> None:
        self.is_presenting = presenting
        is_rehearsed = self.is_resumed or bool(self._visit and self._visit.keeps_work and self.guess is not None)
        if self.record and is_rehearsed and not self.shows_progress:
            self._open(self.record, self.place)
        elif self.lesson:
            self._keep_from_now_on()
            self.progressed.emit()

    def _keep_from_now_on(self) -> None:
        """Back at the desk, what is done next in a scene that was opened in the hall is kept."""
        scene = self.scene_record
        is_on_view = self._document.state.home in self._practice
        if not (scene and self._visit and not self._visit.keeps_work and self.shows_progress and is_on_view):
            return
        if self.record and scene.has_work:
            # The hall's version would be written over the work that was done at the desk.
            self._open(self.record, self.place)
        else:
            self._visit = self._visit._replace(keeps_work=True, restarts=False)
            self._note_arrival(self._visit)
            if self.guess is not None and scene.guess is None:
                self.keeper.note(partial(scene.note_guess, self.guess))
            self._lull.start()

    def start_afresh(self, record: LessonRecord) -> None:
        def forget() -> None:
            self.keeper.pause()
            self._submitted.clear()
            # What is still on view must not be credited anew.
            self.record = None
            self.keeper.note(record.start_afresh)
            self.begin(record.handed_out, 0)

        self.once_kept(forget)

    def stop(self) -> None:
        self.keeper.pause()
        self.lesson = self.record = self._visit = self._after_writing = None
        self._practice.clear()
        self.judge.abandon()

    def end(self) -> None:
        self.keeper.keep()
        self.stop()
        self._document.look(model=True, ghost=())
        self._lab.set_staged("lesson", False)
        self.turned.emit()

    def finish(self) -> None:
        if self.shows_progress:
            self._wind_up()
            self.finished.emit()
        else:
            self.close_lesson()

    def close_lesson(self) -> None:
        """Leave a lesson that was taken to its end, so that it opens at its first scene next time."""
        if self.record:
            self.keeper.note(partial(self.record.note_place, 0))
        self.end()

    def turn(self, by: int) -> None:
        """To turn by 0 is to restart the scene."""
        place = self.place + by
        if self.record:
            self._open(self.record, place, restarts=by == 0)
        elif self.lesson and 0 <= place < len(self.lesson.scenes):
            self._set_up(_Visit(self.lesson, place, is_authors=self.is_authoring))

    def advance(self) -> None:
        """Go on as a clicker does: first to the reveal, then to the next scene. A homework's question is left open."""
        scene = self.scene_record
        if self.is_asking and not (self.is_homework and scene and scene.options):
            self.reveal(0)
        else:
            self.turn(1)

    def reveal(self, guess: int) -> None:
        assert self.scene
        assert self.scene.question
        scene = self.scene_record
        if scene and not self._note_guess(scene, guess):
            return
        # Another window may have answered first.
        self.guess = scene.answer if scene and self.is_homework else guess
        question = self.scene.question
        before = self._document.experiment
        view = self._document.view
        if question.then and question.ghost and not question.hide and not question.play:
            self._lab.pin_boundary()
        self._document.conceal(False)
        self._change_at_the_reveal()
        if self._document.experiment == before:
            # Only the view has changed, so a new ghost would lie under the boundary.
            self._document.look(ghost=view.ghost, pinned=view.pinned)
        if scene:
            self.keeper.move_to(scene.work_file(asking=False))
        if question.play:
            self._lab.loop.play_from_start()
        self._lull.start()
        self.progressed.emit()

    def _note_guess(self, scene: SceneRecord, guess: int) -> bool:
        """Tell whether the reveal may follow. In a homework it must not, unless the answer is on record."""
        is_noted = self.keeper.note(partial(scene.note_answer, guess))
        if self.is_homework and scene.is_unanswered:
            if not is_noted:
                self._files.complain(f"Your answer could not be kept in {progress_folder()}. Make room, and try again.")
            return False
        if self._visit and self._visit.keeps_work:
            self.keeper.note(partial(scene.note_guess, guess))
        return True

    def _change_at_the_reveal(self) -> None:
        assert self.scene
        assert self.scene.question
        self.apply(self.scene.question.then, "Reveal")
        placement = with_named_panels(self._lab.placement, self.scene, revealed=True)
        self._lab.set_layout(placement.layout, placement.enlarged, placement.alongside)
        self._start = self._document.experiment

    def show_solution(self) -> None:
        assert self.scene
        assert self.scene.challenge
        self._wind_up()
        if scene := self.scene_record:
            self.keeper.note(scene.note_shown)
        self.apply(self.scene.challenge.solution, "Solution")

    def return_to_solution(self) -> None:
        def put_back(work: Workspace) -> None:
            if self._visit is visit:
                self._document.start_over(work.experiment, "Solution", source=work.source)
                self._adopt_home()
                self._files.arranged.emit(work.arrangement)

        def failed(reason: str) -> None:
            self._files.complain(reason)
            self.progressed.emit()

        visit = self._visit
        if (scene := self.scene_record) and (solution := scene.solution):
            self._files.reader.do(ReadWork(solution), put_back, failed)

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
        if after.experiment.method.task != before.experiment.method.task:
            self._adopt_home()
        # New points undo the zoom, so a window must be set again even if it is the same.
        if after.arrangement != before.arrangement or "window" in changes:
            self._files.arranged.emit(after.arrangement)

    def _adopt_home(self) -> None:
        self.keeper.adopt()
        if self.staged.workspace:
            self._practice.append(self._document.state.home)

    def _challenge_start(self, scene: Scene) -> Experiment:
        """A challenge starts from what the lesson sets up and reveals, whatever the student did before the reveal."""
        if self._own_start[0] is not self.staged:
            start = self.staged.workspace
            if start and scene.question and scene.question.then:
                with suppress(InputError):
                    start = changed(start, scene.question.then)
            self._own_start = self.staged, start.experiment if start else None
        return self._own_start[1] or self._start

    def _submit(self) -> None:
        if self.scene and self.scene.challenge and not self.is_asking:
            state = self._document.state
            arrangement = replace(arrangement_of(self._lab), ghost=(), pinned=None, turned_back=())
            work = Workspace(state.experiment, state.source, arrangement)
            self.judge.ask(Attempt(self.scene.challenge, self._challenge_start(self.scene), work))
            scene = self.scene_record
            # A run that is being played may pass through a solution, but the student has not chosen it.
            file = scene.solution_file(scene.was_shown) if scene and not self._lab.timeline.playing else None
            self._submitted[self.judge.asked] = _Submitted(work, file, self._visit)

    def _hear(self, number: int, reply: Verdict | InputError) -> None:
        verdict = Verdict(False, str(reply)) if isinstance(reply, InputError) else reply
        submitted = self._submitted.get(number)
        self._submitted = {later: each for later, each in self._submitted.items() if later >= number}
        if not submitted:
            return
        if verdict.solved and submitted.solution_file:
            self.keeper.keep_solution(submitted.work, submitted.solution_file)
        if submitted.visit is self._visit and number == self.judge.asked and not self._lull.isActive():
            self.verdict = verdict
            self.progressed.emit()
            if verdict.solved and self.record and not submitted.solution_file:
                self._lull.start()
