"""A student's progress lies in a folder for each lesson, with a file for each fact.

So two windows never write over what the other has learnt, and a damaged file loses no more than itself. A file is named
after the part of the scene that its fact is about, and so follows a scene that is moved, but not one that is changed.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.files.experiment_file import SUFFIX
from mllab.files.safe_file import stamp_of, write_safely
from mllab.lessons.hand_in import LONGEST_NAME
from mllab.lessons.homework import for_student
from mllab.lessons.lesson import Lesson, Scene

_KEY_LENGTH = 24
_LONGEST_NOTE = 4 * LONGEST_NAME


def _key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:_KEY_LENGTH]


def _read(path: Path) -> str:
    """A note that is missing or damaged says nothing."""
    try:
        with path.open("rb") as file:
            return file.read(_LONGEST_NOTE).decode()
    except (OSError, ValueError):
        return ""


def _write(path: Path, note: str) -> None:
    make_room_for(path)
    write_safely(path, note.encode())


def make_room_for(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Could not make the folder {path.parent}: {error.strerror}.") from None


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Could not remove {path}: {error.strerror}.") from None


def _is_there(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file()
    return False


@dataclass(frozen=True)
class SceneRecord:
    """Nothing is held in memory: each question to a record is put to the disk."""

    scene: Scene
    question_stem: Path
    work_stem: Path
    goal_stem: Path

    @property
    def is_seen(self) -> bool:
        return _is_there(self.question_stem.with_suffix(".seen"))

    def note_seen(self) -> None:
        if not self.is_seen:
            _write(self.question_stem.with_suffix(".seen"), "")

    @property
    def options(self) -> tuple[str, ...]:
        return self.scene.question.options if self.scene.question else ()

    def _option_in(self, suffix: str) -> int | None:
        numbers = {str(number): number for number in range(len(self.options) + 1)}
        return numbers.get(_read(self.question_stem.with_suffix(suffix))) if self.scene.question else None

    @property
    def answer(self) -> int:
        """Return the first option that was ever chosen, from 1, or 0 if none was."""
        return self._option_in(".answer") or 0

    def note_answer(self, option: int) -> None:
        if option and not self.answer:
            _write(self.question_stem.with_suffix(".answer"), str(option))

    @property
    def guess(self) -> int | None:
        """Return the option with which the scene was left revealed, or None if it was left asking."""
        return self._option_in(".guess")

    def note_guess(self, option: int) -> None:
        _write(self.question_stem.with_suffix(".guess"), str(option))

    def work_file(self, asking: bool) -> Path:
        """Work from before the reveal is kept apart, so that it is never taken for work from after it."""
        return self.work_stem.with_suffix((".asking" if asking else ".work") + SUFFIX)

    @property
    def has_work(self) -> bool:
        return _is_there(self.work_file(asking=True)) or _is_there(self.work_file(asking=False))

    def solution_file(self, shown: bool) -> Path:
        return self.goal_stem.with_suffix((".shown" if shown else ".solved") + SUFFIX)

    @property
    def solution(self) -> Path | None:
        """Find the work that solved the challenge. The student's own comes before any that followed "Show me"."""
        files = [self.solution_file(shown) for shown in (False, True)] if self.scene.challenge else []
        return next(filter(_is_there, files), None)

    @property
    def is_solved_unaided(self) -> bool:
        return self.solution == self.solution_file(shown=False)

    @property
    def was_shown(self) -> bool:
        """Tell whether the student has asked to be shown a solution."""
        return _is_there(self.goal_stem.with_suffix(".helped"))

    def note_shown(self) -> None:
        _write(self.goal_stem.with_suffix(".helped"), "")

    @property
    def is_unanswered(self) -> bool:
        return bool(self.options) and not self.answer

    @property
    def is_unsolved(self) -> bool:
        return bool(self.scene.challenge) and not self.solution

    @property
    def is_done(self) -> bool:
        return self.is_seen and not self.is_unanswered and not self.is_unsolved

    def restart(self) -> None:
        """Forget the work and the reveal. The first answer and the solution stay."""
        _remove([self.work_file(True), self.work_file(False), self.question_stem.with_suffix(".guess")])

    def forget(self, keeping_answer: bool) -> None:
        self.restart()
        _remove([self.solution_file(True), self.solution_file(False), self.goal_stem.with_suffix(".helped")])
        if not keeping_answer:
            _remove(self.question_stem.with_suffix(suffix) for suffix in (".answer", ".seen"))


class LessonRecord:
    def __init__(self, root: Path, lesson: Lesson) -> None:
        self.handed_out = lesson
        self._folder = root / _key(lesson.id or lesson.title, lesson.homework)
        self.name = _read(self._folder / "name")[:LONGEST_NAME] if lesson.homework else ""
        self.lesson = for_student(lesson, self.name)
        """This is the lesson on the student's own samples."""
        self.scenes: list[SceneRecord] = []
        copies: Counter[str] = Counter()
        for common, own in zip(lesson.scenes, self.lesson.scenes, strict=True):
            question = own.question
            challenge = own.challenge
            stage = _key(own.title, common.setup, own.saved, question and question.then)
            asked = _key(stage, question and (question.ask, question.options))
            copies[asked] += 1
            # An answer outlasts a change of the name, which would otherwise let a student answer again.
            question_key = _key(asked, copies[asked])
            work_key = _key(question_key, own.setup)
            goal_key = _key(work_key, challenge and (challenge.goal, challenge.free))
            self.scenes.append(SceneRecord(own, *(self._folder / key for key in (question_key, work_key, goal_key))))

    def note_name(self, name: str) -> None:
        """The name holds for the records that are made after this one."""
        _write(self._folder / "name", name)

    @property
    def place(self) -> int:
        """Return the scene at which the lesson was left, or the first if that one is gone."""
        key = _read(self._folder / "place")
        return next((place for place, each in enumerate(self.scenes) if each.question_stem.name == key), 0)

    def note_place(self, place: int) -> None:
        if place != self.place:
            _write(self._folder / "place", self.scenes[place].question_stem.name)

    def start_afresh(self) -> None:
        """A homework's answers are final, so they alone stay."""
        for scene in self.scenes:
            scene.forget(keeping_answer=self.lesson.homework)
        self.note_place(0)

    @property
    def last_used(self) -> int:
        """Return the time of the latest note, in nanoseconds, or 0 if there is none."""
        stamp = stamp_of(self._folder)
        return stamp[0] if stamp else 0

    @property
    def is_begun(self) -> bool:
        return any(scene.is_seen for scene in self.scenes)

    @property
    def scenes_done(self) -> int:
        return sum(scene.is_done for scene in self.scenes)

    def tally(self) -> str:
        """Sum the progress up in a sentence or two. Of a homework it does not say which answers are right."""
        questions = [each for each in self.scenes if each.options]
        challenges = [each for each in self.scenes if each.scene.challenge]
        answered = sum(bool(each.answer) for each in questions)
        right = sum(each.answer == each.scene.question.answer for each in questions if each.scene.question)
        unaided = sum(each.is_solved_unaided for each in challenges)
        shown = sum(bool(each.solution) for each in challenges) - unaided
        sentences = []
        if questions:
            marks = f", {right} rightly" if answered and not self.lesson.homework else ""
            sentences.append(f"You answered {answered} of {counted(len(questions), 'question')}{marks}.")
        if challenges:
            helped = f", and were shown {shown}" if shown else ""
            sentences.append(f"You solved {unaided} of {counted(len(challenges), 'challenge')}{helped}.")
        return " ".join(sentences) or f"You read {self.scenes_done} of {counted(len(self.scenes), 'scene')}."

    def still_open(self) -> str:
        """Name the scenes whose question is unanswered or whose challenge is unsolved."""
        numbered = list(enumerate(self.scenes, 1))
        unanswered = [number for number, each in numbered if each.is_unanswered]
        unsolved = [number for number, each in numbered if each.is_unsolved]
        return " ".join(
            filter(None, (_lack("question", unanswered, "answered"), _lack("challenge", unsolved, "solved")))
        )


def _lack(noun: str, numbers: list[int], wanted: str) -> str:
    if len(numbers) < 2:
        return f"The {noun} in scene {numbers[0]} is not {wanted}." if numbers else ""
    return f"The {noun}s in scenes {', '.join(map(str, numbers[:-1]))} and {numbers[-1]} are not {wanted}."
