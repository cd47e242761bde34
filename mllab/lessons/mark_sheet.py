"""The marks of a class, and how they read in a table and in words."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.files.safe_file import check_writable, refuse_to_overwrite, write_safely
from mllab.files.tables import delimited
from mllab.lessons.lesson import Changes, Lesson

QUESTION = "question"
CHALLENGE = "challenge"
_OPENING = "student,file,total,out of,".encode("utf-8-sig")


@dataclass(frozen=True)
class Task:
    """A task is a question with options or a challenge, and is worth one mark."""

    place: int
    kind: str

    @property
    def name(self) -> str:
        return f"{self.kind} {self.place + 1}"


def tasks_of(lesson: Lesson) -> list[Task]:
    return [
        Task(place, kind)
        for place, scene in enumerate(lesson.scenes)
        for kind, is_there in ((QUESTION, scene.question and scene.question.options), (CHALLENGE, scene.challenge))
        if is_there
    ]


@dataclass(frozen=True)
class Mark:
    earned: bool
    words: str
    """This is the option chosen, or how the attempt stands."""
    tried: bool = True
    choice: int = 0
    void: bool = False
    """If this is true, the attempt changed what it may not."""
    sample: Changes | None = None
    """The attempt was judged on this sample, if not on the common one."""


@dataclass(frozen=True)
class Entry:
    """Each file in the folder has an entry. One that was passed over has no marks, and its notes say why."""

    file: str
    """This is the path within the folder."""
    student: str = ""
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return sum(mark.earned for mark in self.marks)


@dataclass(frozen=True)
class MarkSheet:
    lesson: Lesson
    source: Path
    folder: Path
    entries: tuple[Entry, ...]
    own_samples: bool

    @property
    def tasks(self) -> list[Task]:
        return tasks_of(self.lesson)

    @property
    def marked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.marks]

    @property
    def passed_over(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.marks]

    def marks_for(self, task: Task) -> list[Mark]:
        column = self.tasks.index(task)
        return [entry.marks[column] for entry in self.marked]

    def wrong_answers(self, task: Task) -> list[tuple[int, int]]:
        """List each wrong option that was chosen with its count, the commonest first."""
        counts = Counter(mark.choice for mark in self.marks_for(task) if mark.choice and not mark.earned)
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))

    def headline(self) -> str:
        words = f"Marked {counted(len(self.marked), 'hand-in')}"
        if any(task.kind == CHALLENGE for task in self.tasks):
            words += " on each student's own samples" if self.own_samples else " on the common samples"
        return words + (f", and passed over {counted(len(self.passed_over), 'file')}." if self.passed_over else ".")

    def outcome(self, task: Task) -> str:
        """Tell how the class did at a task, with the wrong answers that it gave."""
        marks = self.marks_for(task)
        scene = self.lesson.scenes[task.place]
        earned = sum(mark.earned for mark in marks)
        counts = [f"{earned} of {len(marks)} {'right' if task.kind == QUESTION else 'solved'}"]
        if untried := sum(not mark.tried for mark in marks):
            counts.append(f"{untried} {'gave no answer' if task.kind == QUESTION else 'did not try'}")
        if void := sum(mark.void for mark in marks):
            counts.append(f"{void} void")
        options = scene.question.options if scene.question else ()
        wrong = "; ".join(f"{count} chose “{options[choice - 1]}”" for choice, count in self.wrong_answers(task))
        return f"{task.name.capitalize()}, {scene.title}: {', '.join(counts)}." + (wrong and f" Wrong: {wrong}.")

    def as_csv(self) -> bytes:
        entries = self.entries
        columns: list[tuple[str, list[object]]] = [
            ("student", [entry.student for entry in entries]),
            ("file", [entry.file for entry in entries]),
            ("total", [entry.total if entry.marks else None for entry in entries]),
            ("out of", [len(entry.marks) or None for entry in entries]),
        ]
        for column, task in enumerate(self.tasks):
            marks = [entry.marks[column] if entry.marks else None for entry in entries]
            columns.append((task.name, [mark and int(mark.earned) for mark in marks]))
            if task.kind == QUESTION:
                columns.append((f"answer {task.place + 1}", [mark and mark.words for mark in marks]))
        columns.append(("notes", [" ".join(entry.notes) for entry in entries]))
        return delimited(columns).encode("utf-8-sig", errors="replace")

    def save(self, path: Path) -> None:
        check_output(path, [self.source, *(self.folder / entry.file for entry in self.entries)])
        write_safely(path, self.as_csv())


def check_output(path: Path, inputs: list[Path]) -> None:
    refuse_to_overwrite(path, inputs)
    if path.suffix.lower() != ".csv":
        raise InputError("The name of the marks' file must end in .csv.")
    check_writable(path)


def holds_marks(path: Path) -> bool:
    """Tell whether an earlier marking wrote this file."""
    try:
        if path.suffix.lower() != ".csv" or not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING
    except OSError:
        return False
