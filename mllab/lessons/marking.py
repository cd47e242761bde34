"""Marking a folder of hand-ins against the lecturer's own copy of the lesson."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Outcome, Progress
from mllab.files.workspace import Workspace
from mllab.lessons.attempt import OWN_METHOD, SIZE, Attempt, Verdict
from mllab.lessons.changes import changed
from mllab.lessons.hand_in import HAND_IN_SUFFIX, HandedScene, HandIn, is_hand_in, read_hand_in
from mllab.lessons.homework import fingerprint, on_sample, plain_name
from mllab.lessons.lesson import Changes, Lesson, Scene
from mllab.lessons.mark_sheet import CHALLENGE, Entry, Mark, MarkSheet, Task, holds_marks, tasks_of
from mllab.lessons.samples import LessonSamples, revealed
from mllab.lessons.setting import read_own_copy

SECONDS = 8
"""Each solution may take this long, or `_SLOWER` times as long as the lecturer's own if that is more."""
_SLOWER = 5
_MOST_FILES = 10_000
_BREACHES = {
    "task": "The task is not the scene's own.",
    "method": "The method is not the scene's own.",
    "points": "The points are not those that this student was given.",
    "split": "The split or its seed is not the one that this student was given.",
    OWN_METHOD: "It uses a method of the student's own, and marking runs no code.",
    SIZE: "It has too many points.",
}


class Runner(Protocol):
    """A runner does a job in another process, and raises TimeoutError once its time is up."""

    def __call__(self, job: Job[Outcome], seconds: float | None) -> tuple[Outcome, float]:
        """Return the outcome with the seconds that it took."""


def files_in(folder: Path, source: Path) -> list[Path]:
    """List what students may have sent. The system's hidden files, the lesson and earlier marks are left out."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the hand-ins.")
    files = []
    for path in _walk(folder):
        if not (_is_hidden(path) or holds_marks(path) or os.path.realpath(path) == os.path.realpath(source)):
            files.append(path)
        if len(files) > _MOST_FILES:
            raise InputError(f"{folder} holds over {_MOST_FILES:,} files. Put the hand-ins in a folder of their own.")
    if not files:
        raise InputError(f"There are no hand-ins in {folder}. Their names end in {HAND_IN_SUFFIX}.")
    return sorted(files)


def _is_hidden(path: Path) -> bool:
    """Windows keeps a folder's settings and thumbnails in it, and Office a lock beside each open file."""
    if path.name.lower() in ("desktop.ini", "thumbs.db") or path.name.startswith("._"):
        return True
    return path.name.startswith((".", "~$")) and not is_hand_in(path)


def _walk(folder: Path) -> Iterator[Path]:
    """A folder that is not entered is listed like a file, so that it is named and not lost."""
    closed: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda error: closed.append(Path(error.filename))):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names)
        yield from (Path(parent, name) for name in folders if Path(parent, name).is_symlink())
    yield from closed


@dataclass(frozen=True)
class _Judged:
    verdict: Verdict
    seed: int
    """This is the seed that the work says it is on."""
    is_untouched: bool


@dataclass(frozen=True)
class _Judge(Job[_Judged]):
    scene: Scene
    handed: HandedScene

    def run(self, progress: Progress) -> _Judged:
        start = revealed(self.scene)
        work = self.handed.workspace()
        assert self.scene.challenge
        assert start
        assert work
        verdict = Attempt(self.scene.challenge, start.experiment, work).run(progress)
        return _Judged(verdict, work.experiment.seed, work.experiment == start.experiment)


@dataclass(frozen=True)
class _TrySolution(Job[Verdict]):
    scene: Scene

    def run(self, progress: Progress) -> Verdict:
        start = revealed(self.scene)
        challenge = self.scene.challenge
        assert challenge
        assert start
        return Attempt(challenge, start.experiment, changed(start, challenge.solution)).run(progress)


@dataclass
class _Paper:
    """This is a hand-in while it is marked. Whether the class had its own samples is known only at the end."""

    path: Path
    student: str = ""
    notes: list[str] = field(default_factory=list)
    is_passed_over: bool = False
    common: dict[Task, Mark] = field(default_factory=dict)
    own: dict[Task, Mark] = field(default_factory=dict)
    """These marks take the place of the common ones if each student had their own samples."""
    is_on_own_sample: bool = False
    on_common_sample: list[Task] = field(default_factory=list)


class Marker:
    def __init__(self, source: Path, run: Runner, seconds: float = SECONDS) -> None:
        self._source = source
        self._lesson = read_own_copy(source)
        self._fingerprint = fingerprint(self._lesson)
        self._tasks = tasks_of(self._lesson)
        self._samples = LessonSamples(self._lesson)
        self._run = run
        self._seconds = seconds
        self._limits: dict[int, float] = {}
        self._common_seeds: dict[int, int] = {}

    def mark(self, folder: Path, own_samples: bool | None, progress: Progress) -> MarkSheet:
        """Unless it is told whether each student had their own samples, this goes by most of the hand-ins."""
        papers = [_Paper(path) for path in files_in(folder, self._source)]
        self._time_own_solutions()
        for done, paper in enumerate(papers):
            progress(done / len(papers))
            self._with_hand_in(paper, self._mark_paper)
        if own_samples is None:
            own_samples = self._most_had_own_samples([paper for paper in papers if not paper.is_passed_over])
        for paper in papers:
            if own_samples and paper.on_common_sample and not paper.is_passed_over:
                self._with_hand_in(paper, self._mark_on_own_samples)
        names = Counter(plain_name(paper.student) for paper in papers if not paper.is_passed_over)
        entries = [self._entry(paper, folder, own_samples, names[plain_name(paper.student)]) for paper in papers]
        entries.sort(key=lambda entry: (0, entry.student.casefold()) if entry.marks else (1, entry.file))
        return MarkSheet(self._lesson, self._source, folder, tuple(entries), own_samples)

    def _time_own_solutions(self) -> None:
        for place in (task.place for task in self._tasks if task.kind == CHALLENGE):
            scene = self._lesson.scenes[place]
            try:
                # The first run loads the code, and only the second shows the true time.
                self._run(_TrySolution(scene), None)
                _, taken = self._run(_TrySolution(scene), None)
            except InputError as error:
                raise InputError(f"The challenge of scene {place + 1} cannot be marked: {error}") from None
            self._limits[place] = max(self._seconds, _SLOWER * taken)
            start = revealed(scene)
            assert start
            self._common_seeds[place] = start.experiment.seed

    def _with_hand_in(self, paper: _Paper, mark: Callable[[_Paper, HandIn], None]) -> None:
        """The file is read each time, so that a folder of large ones is never all in memory."""
        try:
            hand_in = _read(paper.path)
            paper.student = " ".join("".join(c if c.isprintable() else " " for c in hand_in.student).split())
            self._check(hand_in)
            mark(paper, hand_in)
        except InputError as error:
            paper.notes = [str(error)]
            paper.is_passed_over = True

    def _check(self, hand_in: HandIn) -> None:
        if hand_in.fingerprint != self._fingerprint:
            if hand_in.title == self._lesson.title:
                raise InputError("It is for another version of this lesson, with other scenes, data or options.")
            raise InputError(f"It is for another lesson, “{hand_in.title:.80}”.")
        if not plain_name(hand_in.student):
            raise InputError("It is damaged: it has no name.")
        if len(hand_in.scenes) != len(self._lesson.scenes):
            raise InputError("It is damaged: its scenes are not as many as the lesson's.")

    def _mark_paper(self, paper: _Paper, hand_in: HandIn) -> None:
        if hand_in.title != self._lesson.title:
            paper.notes.append(f"Its lesson had the title “{hand_in.title:.80}”.")
        for task in self._tasks:
            handed = hand_in.scenes[task.place]
            if task.kind != CHALLENGE:
                paper.common[task] = self._mark_choice(task, handed)
            elif not handed.work:
                paper.common[task] = Mark(False, "Not tried.", tried=False)
            else:
                self._mark_work(paper, task, hand_in)

    def _mark_choice(self, task: Task, handed: HandedScene) -> Mark:
        question = self._lesson.scenes[task.place].question
        assert question
        choice = handed.choice_among(question.options)
        if choice > len(question.options):
            raise InputError(f"It is damaged: question {task.place + 1} has no such option as it chooses.")
        words = question.options[choice - 1] if choice else ""
        return Mark(choice == question.answer, words, tried=bool(choice), choice=choice)

    def _mark_work(self, paper: _Paper, task: Task, hand_in: HandIn) -> None:
        paper.common[task], seed = self._judged(task, hand_in, {})
        if paper.common[task].words == _BREACHES[SIZE]:
            return
        question = self._lesson.scenes[task.place].question
        # A reveal that sets the seed leaves only the points to tell the samples apart.
        may_differ = paper.common[task].void and question and "seed" in question.then
        if seed == self._common_seeds[task.place] and not may_differ:
            paper.on_common_sample.append(task)
        elif sample := self._samples.of_student(hand_in.student, task.place, seed):
            paper.own[task], _ = self._judged(task, hand_in, sample)
            paper.is_on_own_sample |= not paper.own[task].void

    def _most_had_own_samples(self, papers: list[_Paper]) -> bool:
        own = sum(paper.is_on_own_sample for paper in papers)
        # Work on a scene that cannot vary tells nothing either way.
        return own > 0 and own >= sum(
            any(self._samples.candidates(task.place) for task in paper.on_common_sample)
            for paper in papers
            if not paper.is_on_own_sample
        )

    def _mark_on_own_samples(self, paper: _Paper, hand_in: HandIn) -> None:
        for task in paper.on_common_sample:
            if sample := self._samples.of_student(hand_in.student, task.place, self._common_seeds[task.place]):
                paper.own[task], _ = self._judged(task, hand_in, sample)

    def _judged(self, task: Task, hand_in: HandIn, sample: Changes) -> tuple[Mark, int]:
        scene = self._lesson.scenes[task.place]
        limit = self._limits[task.place]
        try:
            judged, _ = self._run(_Judge(on_sample(scene, sample), hand_in.scenes[task.place]), limit)
        except TimeoutError:
            raise InputError(f"Its work on {task.name} was still being fitted after {limit:.0f} s.") from None
        except InputError as error:
            raise InputError(f"Its work on {task.name} cannot be marked: {error!s:.300}") from None
        verdict = judged.verdict
        words = _BREACHES.get(verdict.breach, verdict.words)
        tried = verdict.solved or not judged.is_untouched
        return Mark(verdict.solved, words, tried, void=bool(verdict.breach), sample=sample or None), judged.seed

    def _entry(self, paper: _Paper, folder: Path, own_samples: bool, namesakes: int) -> Entry:
        file = paper.path.relative_to(folder).as_posix()
        if paper.is_passed_over:
            return Entry(file, paper.student, (), tuple(paper.notes))
        marks = paper.common | paper.own if own_samples else paper.common
        notes = [f"{task.name.capitalize()} is void. {mark.words}" for task, mark in marks.items() if mark.void]
        if namesakes > 1:
            notes.insert(0, f"{namesakes} hand-ins have this name.")
        return Entry(file, paper.student, tuple(marks.values()), (*notes, *paper.notes))


def _read(path: Path) -> HandIn:
    """A hand-in counts under any name, since learning platforms rename files."""
    if os.path.isdir(path):
        raise InputError("It is a link to a folder, or a folder that cannot be read.")
    try:
        return read_hand_in(path)
    except InputError as error:
        if is_hand_in(path):
            # The table names the file already.
            reason = str(error).removeprefix(f"Could not open {path.name}: ").replace(f"{path.name} is", "it is", 1)
            raise InputError(f"{reason[0].upper()}{reason[1:300]}") from None
        if path.suffix.lower() == ".zip":
            raise InputError("It is an archive. Unpack it in this folder, and mark again.") from None
        raise InputError(f"It is not a hand-in ({HAND_IN_SUFFIX}), but another kind of file.") from None


@dataclass(frozen=True)
class Solution:
    lesson: Lesson
    """This is the lecturer's copy, on the student's samples."""
    work: Workspace | None
    choice: int


@dataclass(frozen=True)
class ReadSolution(Job[Solution]):
    sheet: MarkSheet
    entry: Entry
    place: int

    def run(self, progress: Progress) -> Solution:
        lesson = self.sheet.lesson
        hand_in = _read(self.sheet.folder / self.entry.file)
        if hand_in.fingerprint != fingerprint(lesson) or len(hand_in.scenes) != len(lesson.scenes):
            raise InputError(f"{self.entry.file} has changed since it was marked. Mark the folder again.")
        scenes = list(lesson.scenes)
        if self.sheet.own_samples:
            marks = zip(self.sheet.tasks, self.entry.marks, strict=True)
            known = [mark.sample for task, mark in marks if task.place == self.place and mark.sample]
            sample = known[0] if known else LessonSamples(lesson).of_student(hand_in.student, self.place, None)
            scenes[self.place] = on_sample(scenes[self.place], sample)
        handed = hand_in.scenes[self.place]
        question = scenes[self.place].question
        choice = handed.choice_among(question.options if question else ())
        return Solution(replace(lesson, scenes=tuple(scenes)), handed.workspace(), choice)
