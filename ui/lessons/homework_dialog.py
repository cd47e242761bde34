"""The lecturer exports the students' copy of a lesson here."""

from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mllab.lessons.lesson import LESSON_SUFFIX
from mllab.lessons.setting import SetHomework

from ..files.dialogs import ask_where_to_save
from ..files.files import Files
from ..style.look import px
from ..widgets.basic import button, column, describe, row, switch
from .lesson_job_dialog import LessonJobDialog

_INTRODUCTION = (
    "The copy has the questions, challenges, goals and hints. It has no answers, explanations or solutions.\n\n"
    "Give it to your students, and keep your own copy: marking needs it."
)


class HomeworkDialog(LessonJobDialog):
    def __init__(self, parent: QWidget, files: Files, lesson_id: str) -> None:
        super().__init__(parent, files, lesson_id)
        self.setWindowTitle("Export a homework copy")
        self.own_samples = switch(
            "Give each student their own sample",
            "A student's name chooses among the samples on which the scene's claims hold and your solution works.",
        )
        self.report = QPlainTextEdit(_INTRODUCTION, readOnly=True, tabChangesFocus=True)
        self.report.setObjectName("entry")
        describe(self.report, "Report", "What the copy holds.")
        self.export = button("Export…", "Choose where to write the copy.", self._ask_where, style="primary")
        self.export.setDefault(True)
        self.inputs += [self.own_samples, self.export]
        foot = row(self.status, self.leave, self.export, spacing=6)
        foot.setStretch(0, 1)
        parts = (self.lesson_row, self.own_samples, self.report, self.progress, foot)
        column(*parts, spacing=8, on=self, margins=(14, 12, 14, 12))
        self.resize(px(640), px(340))

    def choice_changed(self) -> None:
        super().choice_changed()
        self.report.setPlainText(_INTRODUCTION)

    def _ask_where(self) -> None:
        proposed = self.files.folder / f"{self.source.stem}-homework{LESSON_SUFFIX}"
        ask_where_to_save(self, "Export a homework copy", proposed, self.export_to, self.complain)

    def export_to(self, path: Path) -> None:
        def done(notes: list[str]) -> None:
            self.files.folder = path.parent
            self.say(f"Wrote {path.name}.")
            self.report.setPlainText("\n".join(notes) or _INTRODUCTION)

        self.choice_changed()
        own_samples = self.own_samples.isChecked()
        self.start(SetHomework(self.source, path, own_samples), "Trying samples…" if own_samples else "Writing…", done)
