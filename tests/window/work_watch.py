"""The watch keeps its own account of the user's work, and fails as soon as the window has lost any."""

from contextlib import suppress
from dataclasses import fields, replace
from itertools import chain, islice
from os.path import getmtime

import numpy as np
from mllab.ui.document.memory import drafts_folder, progress_folder

from mllab.base.errors import InputError
from mllab.files.experiment_file import open_workspace
from mllab.lessons.changes import changed
from mllab.lessons.lesson import read_lesson
from mllab.lessons.progress import LessonRecord
from mllab.lessons.staging import workspace_of

# No one action makes more steps of the history than this.
_MOST_STEPS = 30
_HOLDERS = (".mllab", ".mllesson")
_KEPT = (".answer", ".solved.mllab", ".shown.mllab", ".work.mllab", ".asking.mllab")


def _print_of(points):
    return hash((points.X.tobytes(), points.y.tobytes()))


def _are_alike(kept, points):
    """A scene keeps points to a few digits."""
    pairs = (kept.X, points.X), (kept.y, points.y)
    return all(a.shape == b.shape and np.allclose(a, b, rtol=1e-2, atol=1e-2, equal_nan=True) for a, b in pairs)


def _experiments_in(lesson):
    """List each scene's experiment at its start, after its reveal, and solved."""
    for scene in lesson.scenes:
        with suppress(InputError):
            workspace = workspace_of(scene)
            later = scene.question and scene.question.then, scene.challenge and scene.challenge.solution
            for changes in (None, *later) if workspace else ():
                workspace = changed(workspace, changes) if changes else workspace
                yield workspace.experiment


def _states_in(pile):
    """List what Undo would bring back, one step after another, and leave the pile as it is."""
    if state := pile.top:
        yield state
        for buried in reversed(pile._buried):
            state = buried.unearthed(state)
            yield state


def _work_files(scene):
    return [scene.work_file(asking) for asking in (True, False)]


def _answer_file(scene):
    return scene.question_stem.with_suffix(".answer")


class DrawingWatch:
    """The user's own points must stay within reach of Undo, and must not count as saved unless they are in a file."""

    def __init__(self, window, folder):
        self._window = window
        self._document = window.document
        self._folder = folder
        self._last = self._latest = self._document.state
        """One was the state after the last action, and the other after the last edit."""
        self._undone = 0
        self._drawn = set()
        self._unfiled = {}
        """These are the latest states of the homes in which the user has drawn."""
        self._document.edited.connect(self._follow)

    def _follow(self):
        now = self._document.state
        undone = len(self._document.history._future)
        if undone > self._undone:
            # What the user undoes is given up.
            self._last = now
        is_edit = not (undone or self._undone) and now.batch is self._latest.batch
        if self._document.drawing or (is_edit and now.experiment.points is not self._latest.experiment.points):
            self._drawn.add(_print_of(now.experiment.points))
            self._unfiled[now.home] = now
        elif now.home in self._unfiled:
            self._unfiled[now.home] = now
        self._undone = undone
        self._latest = now

    def give_up(self):
        self._unfiled.pop(self._document.state.home, None)

    def _filed(self):
        """List the experiments in the lesson that is edited, and then in any file, the newest first."""
        if editor := self._window.author.editor:
            yield from _experiments_in(editor.session.draft.lesson)
        paths = [*self._folder.glob("*"), *progress_folder().rglob("*.mllab"), *drafts_folder().glob("*.mllesson")]
        for path in sorted((each for each in paths if each.suffix in _HOLDERS), key=getmtime, reverse=True):
            if path.suffix == ".mllab":
                yield open_workspace(path).experiment
            else:
                yield from _experiments_in(read_lesson(path))

    def check(self):
        last = self._last
        now = self._last = self._document.state
        points = last.experiment.points
        if (last.experiment.edited or last.source) and points is not now.experiment.points:
            ways_back = chain(self._document.states, islice(_states_in(self._document.history._past), _MOST_STEPS))
            assert any(state.experiment.points == points for state in ways_back), "The user's points are gone."
        for state in [each for each in self._unfiled.values() if not each.has_unsaved_work]:
            del self._unfiled[state.home]
            points = state.experiment.points
            if state.experiment.edited and len(points) and _print_of(points) in self._drawn:
                is_filed = any(_are_alike(each.points, points) for each in self._filed())
                assert is_filed, "A drawing is in no file, yet closing would not ask about it."


class ProgressWatch:
    """Answers, solutions and work stay until Restart or a fresh start, and a scene opens as it was left."""

    def __init__(self, window):
        self._document = window.document
        self._controller = window.lesson_controller
        self._presenter = window.presenter
        self.scenes_entered = 0
        self._files = set()
        self._answers = {}
        self._work = {}
        self._allowed = set()
        self._is_at_a_desk = False
        self._faults = []
        self._document.edited.connect(self._note_work)
        self._controller.progressed.connect(self._note_answer)
        self._controller.turned.connect(self._compare_work)

    def allow_restart(self):
        if scene := self._controller.scene_record:
            self._allowed |= set(_work_files(scene))

    def allow_starting_afresh(self, trial=None):
        record = LessonRecord(progress_folder() / "trial", trial) if trial else self._controller.record
        for scene in record.scenes:
            self._allowed |= {*_work_files(scene), scene.solution_file(True), scene.solution_file(False)}
            if not record.lesson.homework:
                self._allowed.add(_answer_file(scene))

    def _note_answer(self):
        scene = self._controller.scene_record
        # A reveal in the hall goes on record too.
        if scene and self._controller.guess:
            self._answers.setdefault(_answer_file(scene), str(self._controller.guess))

    def _note_work(self):
        controller = self._controller
        scene = controller.scene_record
        if scene and not self._is_at_a_desk and not self._presenter.on:
            self._work.pop(scene.work_file(controller.is_asking), None)
        if scene and self._is_at_a_desk and self._document.state.home in controller.keeper._homes:
            self._work[scene.work_file(controller.is_asking)] = self._document.experiment

    def _compare_work(self):
        controller = self._controller
        self.scenes_entered += controller.lesson is not None
        scene = controller.scene_record
        self._is_at_a_desk = controller.shows_progress and not controller.is_text_alone
        self._forget_what_was_given_up()
        if self._is_at_a_desk and (left := self._work.get(path := scene.work_file(controller.is_asking))):
            now = self._document.experiment
            if path in self._allowed:
                del self._work[path]
            elif controller.staged.workspace and replace(left, step=now.step) != now:
                parts = [each.name for each in fields(now) if getattr(left, each.name) != getattr(now, each.name)]
                self._faults.append(f"The scene “{scene.scene.title}” has not opened as it was left: see its {parts}.")

    def _forget_what_was_given_up(self):
        for path in self._allowed:
            if not path.exists():
                self._files.discard(path)
                self._answers.pop(path, None)
                self._work.pop(path, None)

    def check(self):
        assert not self._faults, self._faults[0]
        self._forget_what_was_given_up()
        files = {path for path in progress_folder().rglob("*") if path.name.endswith(_KEPT)}
        assert files >= self._files, f"Progress is gone: {sorted(path.name for path in self._files - files)}."
        self._files = files
        scene = self._controller.scene_record
        if scene and (answer := self._answers.get(path := _answer_file(scene))):
            assert path in files, "An answer is not on record."
            assert path.read_text() == answer, "A first answer has changed."

    def end_of_action(self):
        self._allowed.clear()


class DraftWatch:
    """The file has every edit whenever the editor says so, and once the editor is closed."""

    def __init__(self, window):
        self._author = window.author
        self._editor = None
        self._compared = None

    def require(self, text, field):
        assert text in repr(self._author.editor.session.draft.lesson), f"The draft lacks what was typed in {field}."

    def check(self):
        if editor := self._editor:
            wanted = editor.session.draft, editor.autosave.path
            is_closed = editor is not self._author.editor
            if (is_closed or editor.autosave.is_saved) and wanted != self._compared:
                self._compared = draft, path = wanted
                # A lesson of an older format is saved in the newest, and that is no edit of the author's.
                filed = replace(read_lesson(path), version=draft.lesson.version)
                assert filed == draft.lesson, "The lesson's file lacks an edit."
        self._editor = self._author.editor


class Watch:
    def __init__(self, window, folder):
        self._drawing = DrawingWatch(window, folder)
        self._progress = ProgressWatch(window)
        self._draft = DraftWatch(window)
        self.require_in_the_draft = self._draft.require

    @property
    def scenes_entered(self):
        return self._progress.scenes_entered

    def allow_restart(self):
        self._drawing.give_up()
        self._progress.allow_restart()

    def allow_starting_afresh(self, trial=None):
        self._drawing.give_up()
        self._progress.allow_starting_afresh(trial)

    def check(self):
        self._drawing.check()
        self._progress.check()
        self._draft.check()
        self._progress.end_of_action()
