"""Setting a lesson as homework: writing the copy that the students get."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.base.words import counted
from mllab.files.safe_file import check_writable, refuse_to_overwrite, write_safely
from mllab.lessons.course import lessons
from mllab.lessons.draft import Draft
from mllab.lessons.homework import fingerprint
from mllab.lessons.lesson import LESSON_SUFFIX, LESSONS, MOST_BYTES, VERSION, Lesson, Scene, is_lesson, read_lesson
from mllab.lessons.samples import LessonSamples, SceneSamples, is_marked
from mllab.lessons.writing import text_of


def lesson_path(name: str) -> Path:
    """Find a lesson by its file's name, or by its id if it comes with mllab."""
    if is_lesson(Path(name)):
        return Path(name)
    if name not in (lesson.id for lesson in lessons()):
        raise InputError(f"{name!r} is neither a {LESSON_SUFFIX} file nor a lesson's id. `mllab lessons` lists those.")
    return LESSONS / (name + LESSON_SUFFIX)


def read_own_copy(path: Path) -> Lesson:
    """Read a lesson that homework is set from and marked against."""
    lesson = read_lesson(path)
    if lesson.homework:
        raise InputError(
            f"{path.name} is the students' homework copy, which has no answers. Use your own copy of the lesson."
        )
    if not any(map(is_marked, lesson.scenes)):
        raise InputError(f"{path.name} has nothing to mark: no question with options, and no challenge.")
    for number, scene in enumerate(lesson.scenes, 1):
        if scene.challenge and not (scene.setup or scene.saved):
            raise InputError(f"Scene {number} has a challenge, but no experiment to mark it against. Give it one.")
    return lesson


def without_answers(lesson: Lesson) -> Lesson:
    return replace(lesson, scenes=tuple(map(_without_answers, lesson.scenes)), homework=True, version=VERSION)


def _without_answers(scene: Scene) -> Scene:
    question = scene.question and replace(scene.question, answer=0, explanation="", claims=())
    challenge = scene.challenge and replace(scene.challenge, praise="", solution={})
    return replace(scene, claims=(), question=question, challenge=challenge, samples=())


@dataclass(frozen=True)
class SetHomework(Job[list[str]]):
    """This job writes the copy, and returns what the lecturer should know about it."""

    source: Path
    output: Path
    own_samples: bool = False

    def run(self, progress: Progress) -> list[str]:
        lesson = read_own_copy(self.source)
        self._check_output()
        copy = without_answers(lesson)
        notes: list[str] = []
        if self.own_samples:
            copy, notes = _with_samples(copy, lesson, progress)
        if fingerprint(lesson) in map(fingerprint, lessons()):
            notes.append("This lesson comes with mllab, so students can find its answers under Lessons.")
        content = text_of(Draft(copy, ("",) * len(copy.scenes))).encode()
        if len(content) > MOST_BYTES:
            raise InputError("The copy would pass a lesson's limit of 20 MB. Use fewer scenes or smaller tables.")
        write_safely(self.output, content)
        return notes

    def _check_output(self) -> None:
        output = self.output
        if not is_lesson(output):
            raise InputError(f"The copy's name must end in {LESSON_SUFFIX}.")
        refuse_to_overwrite(output, [self.source])
        check_writable(output)
        if output.exists() and output.stat().st_size and not _is_homework_copy(output):
            raise InputError(f"{output.name} is not a homework copy, and its answers would be lost. Write to another.")


def _is_homework_copy(path: Path) -> bool:
    with suppress(InputError):
        return read_lesson(path).homework
    return False


def _with_samples(copy: Lesson, lesson: Lesson, progress: Progress) -> tuple[Lesson, list[str]]:
    samples = LessonSamples(lesson)
    scenes = []
    notes = []
    for place, (scene, tried) in enumerate(zip(copy.scenes, samples.scenes, strict=True)):
        candidates = samples.candidates(place)
        fair = []
        for done, sample in enumerate(candidates):
            progress((place + done / len(candidates)) / len(copy.scenes))
            if not tried.fault(sample):
                fair.append(sample)
        scenes.append(replace(scene, samples=tuple(fair)))
        if scene.setup or scene.saved:
            notes.append(f"Scene {place + 1}, “{scene.title}”, {_told(lesson.scenes[place], tried, len(fair))}")
    if not any(scene.samples for scene in scenes):
        notes.append("No scene can vary, so all students have the same homework.")
    return replace(copy, scenes=tuple(scenes)), notes


def _told(scene: Scene, tried: SceneSamples, fair: int) -> str:
    if tried.why_common:
        return f"keeps the common sample: {tried.why_common}."
    question = scene.question
    is_unchecked = question and question.options and not (question.claims or scene.claims)
    caution = " It has no claims, so nothing checked that its answer holds on them." if is_unchecked else ""
    return f"has {counted(fair, 'sample')}.{caution}"
