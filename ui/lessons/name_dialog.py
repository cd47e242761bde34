"""A homework asks whose it is."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from mllab.lessons.hand_in import LONGEST_NAME
from mllab.lessons.homework import has_own_samples, plain_name
from mllab.lessons.progress import LessonRecord

from ..document.memory import settings
from ..style.look import styled
from ..widgets.basic import button, column, describe, label, row

_LAST_NAME = "student"


def _consequence(record: LessonRecord) -> str:
    if not has_own_samples(record.handed_out):
        return "It goes into the file that you hand in. You can correct it later, in the Lessons menu."
    if not record.name:
        return "Your name chooses your own sample of points, so write it as your lecturer knows it."
    return (
        "Your name chooses your own sample of points. Another spelling may give other points, on which the challenges"
        " must be solved again. Your answers stay, and the old spelling brings the old work back."
    )


class NameDialog(QDialog):
    def __init__(self, parent: QWidget, record: LessonRecord, named: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._named = named
        self.setWindowTitle("Your name")
        self.entry = QLineEdit(record.name or str(settings().value(_LAST_NAME, "")), maxLength=LONGEST_NAME)
        self.entry.setObjectName("entry")
        self.entry.setPlaceholderText("Your full name")
        describe(self.entry, "Your name", "The name under which this homework is handed in.")
        self.confirm = button(
            "OK" if record.name else "Start", "Go on under this name.", self._confirm, style="primary"
        )
        self.confirm.setDefault(True)
        self.entry.textChanged.connect(self._show_state)
        self._show_state()
        column(
            label(record.lesson.title, "brand", wrap=True),
            label("This is homework. What is your name?"),
            self.entry,
            label(_consequence(record), "muted", wrap=True),
            None,
            row(None, button("Cancel", "Change nothing.", self.reject), self.confirm, spacing=6),
            spacing=8,
            on=self,
            margins=(18, 14, 18, 12),
        )
        styled(self.setMinimumWidth, 460)
        self.entry.selectAll()

    def _show_state(self) -> None:
        self.confirm.setEnabled(bool(plain_name(self.entry.text())))

    def _confirm(self) -> None:
        name = " ".join(self.entry.text().split())
        settings().setValue(_LAST_NAME, name)
        self.accept()
        self._named(name)
