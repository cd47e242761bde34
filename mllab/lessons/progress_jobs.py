"""A worker reads the student's work, which may be large, to go on with a scene or to hand a homework in."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.files.experiment_file import open_workspace, workspace_bytes
from mllab.files.workspace import Workspace
from mllab.lessons.hand_in import HandedScene, HandIn, write_hand_in
from mllab.lessons.homework import fingerprint
from mllab.lessons.lesson import Lesson, Scene, read_lesson
from mllab.lessons.progress import LessonRecord, SceneRecord
from mllab.lessons.staging import PreparedScene, SetUp


def _first_whole(files: Sequence[Path | None]) -> tuple[Workspace | None, bool]:
    """Return the first work that can be read, and whether any before it was damaged. Such a file is set aside."""
    is_damaged = False
    for path in filter(None, files):
        with suppress(OSError):
            if path.exists():
                try:
                    return replace(open_workspace(path), path=None), is_damaged
                except InputError:
                    is_damaged = True
                    path.replace(path.with_suffix(".damaged"))
    return None, is_damaged


@dataclass(frozen=True)
class ResumedScene:
    staged: PreparedScene
    work: Workspace | None = None
    is_damaged: bool = False


@dataclass(frozen=True)
class Resume(Job[ResumedScene]):
    """This job sets a scene up, and reads the work that was left in it."""

    gives_way = True
    scene: Scene
    work_file: Path | None

    def run(self, progress: Progress) -> ResumedScene:
        return ResumedScene(SetUp(self.scene).run(progress), *_first_whole([self.work_file]))


@dataclass(frozen=True)
class ReadWork(Job[Workspace]):
    path: Path

    def run(self, progress: Progress) -> Workspace:
        work, _ = _first_whole([self.path])
        if not work:
            raise InputError("The file of your solution was damaged, so the challenge has to be solved again.")
        return work


@dataclass(frozen=True)
class WriteHandIn(Job[list[int]]):
    """This job gives the numbers of the scenes in which some work was damaged."""

    record: LessonRecord
    path: Path

    def run(self, progress: Progress) -> list[int]:
        record = self.record
        handed = [_handed(scene) for scene in record.scenes]
        hand_in = HandIn(
            student=record.name,
            title=record.lesson.title,
            fingerprint=fingerprint(record.handed_out),
            scenes=tuple(scene for scene, _ in handed),
        )
        write_hand_in(hand_in, self.path)
        return [number for number, (_, is_damaged) in enumerate(handed, 1) if is_damaged]


def _handed(record: SceneRecord) -> tuple[HandedScene, bool]:
    """The work that solved the challenge goes in, whatever the student did after it."""
    work, is_damaged = _first_whole([record.solution, record.work_file(asking=False)])
    option = record.options[record.answer - 1] if record.answer else ""
    saved = workspace_bytes(work).decode() if work else ""
    return HandedScene(choice=record.answer, option=option, work=saved), is_damaged


@dataclass(frozen=True)
class ReadLessons(Job[dict[Path, Lesson]]):
    """This job reads those of the files that are still there, and still lessons."""

    paths: Sequence[Path]

    def run(self, progress: Progress) -> dict[Path, Lesson]:
        found = {}
        for path in self.paths:
            with suppress(InputError, OSError):
                if path.is_file():
                    found[path] = read_lesson(path)
        return found
