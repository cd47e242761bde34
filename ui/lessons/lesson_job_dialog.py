"""What the lecturer's dialogs share: the choice of a lesson, and a long job with its progress and Cancel."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QWidget

from mllab.base.jobs import Job, Outcome
from mllab.lessons.course import lessons
from mllab.lessons.lesson import LESSON_SUFFIX, is_lesson
from mllab.lessons.setting import lesson_path

from ..document.jobs import Jobs
from ..document.memory import opened_lessons, remember_lesson
from ..files.dialogs import ask_for_file
from ..files.files import Files
from ..widgets.basic import Field, Picker, ProgressLine, button, label, row

NAME_WIDTH = 64


class LessonJobDialog(QDialog):
    def __init__(self, parent: QWidget, files: Files, lesson_id: str) -> None:
        """The lesson with this id is chosen at first if it comes with mllab, and else the file opened last."""
        super().__init__(parent)
        self.files = files
        self.jobs = Jobs(self)
        self.progress = ProgressLine()
        self.jobs.progressed.connect(self.progress.show_share)
        self.status = label("", wrap=True)
        self.leave = button("Close", "Stop what is under way, or else close this window.", self.reject)
        self.lesson = Picker("Lesson", lambda key: self.choice_changed(), "Your own copy, which has the answers.")
        self._other = button("Choose a file…", "Choose a lesson of your own.", self._ask_for_lesson)
        self.lesson_row = row(Field("Lesson", self.lesson, NAME_WIDTH), self._other, spacing=6)
        self.lesson_row.setStretch(0, 1)
        self.inputs: list[QWidget] = [self.lesson, self._other]
        """These are disabled while a job runs."""
        self.offer_lessons(lesson_id)
        self.progress.hide()

    @property
    def source(self) -> Path:
        return lesson_path(self.lesson.currentData())

    def choice_changed(self) -> None:
        self.say("")

    def offer_lessons(self, chosen: str) -> None:
        paths = [*opened_lessons(), Path(chosen)]
        own = {str(path): path.name for path in paths if is_lesson(path) and path.is_file()}
        bundled = {lesson.id: lesson.title for lesson in lessons() if not lesson.is_card}
        options = own | bundled
        headings = {next(iter(group)): name for group, name in ((own, "Files"), (bundled, "The course")) if group}
        self.lesson.offer(options, chosen if chosen in options else next(iter(options)), headings)

    def _ask_for_lesson(self) -> None:
        ask_for_file(self, "Choose your own copy", self.files.folder, f"Lessons (*{LESSON_SUFFIX})", self.use_lesson)

    def use_lesson(self, path: Path) -> None:
        if not is_lesson(path):
            self.complain(f"{path.name} is not a lesson. A lesson's name ends in {LESSON_SUFFIX}.")
            return
        remember_lesson(path)
        self.files.folder = path.absolute().parent
        self.offer_lessons(str(path.absolute()))
        self.choice_changed()

    def say(self, text: str, style: str = "") -> None:
        self.status.setText(text)
        self.status.setObjectName(style)
        self.status.style().polish(self.status)

    def complain(self, reason: str) -> None:
        self.say(reason, "problem")

    def start(self, job: Job[Outcome], doing: str, then: Callable[[Outcome], object]) -> None:
        def done(outcome: Outcome) -> None:
            self._rest()
            then(outcome)

        def failed(reason: str) -> None:
            self._rest()
            self.complain(reason)

        self.say(doing, "muted")
        self._show_busy(True)
        self.jobs.do(job, done, failed)

    def _rest(self) -> None:
        self.jobs.stop()
        self._show_busy(False)

    def _show_busy(self, busy: bool) -> None:
        self.progress.show_share(0)
        self.progress.setVisible(busy)
        self.leave.setText("Cancel" if busy else "Close")
        for each in self.inputs:
            each.setEnabled(not busy)

    def reject(self) -> None:
        if self.jobs.busy:
            self._rest()
            self.say("Cancelled.", "muted")
        else:
            super().reject()
