"""This box holds a whole number, and has arrows to step it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QSpinBox

from mllab.base.errors import InputError
from mllab.tables.typed_numbers import typed_number

from .message import Refusal


class CountBox(QSpinBox):
    """Qt's own box passes over the keys that it dislikes, and so reads 1,5 as 15. This one refuses the whole entry."""

    def __init__(self, least: int, most: int) -> None:
        super().__init__(minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self._refusal = Refusal(self)
        self.valueChanged.connect(self._refusal.withdraw)

    def _read(self, text: str) -> int:
        if text and text == self.specialValueText():
            return self.minimum()
        count = typed_number(text, count=True)
        if count is None or not self.minimum() <= count <= self.maximum() or count % 1:
            raise InputError(f"Type a whole number from {self.minimum():,} to {self.maximum():,}, not {text!r}.")
        return int(count)

    def _fault_in(self, text: str) -> str:
        try:
            self._read(text)
        except InputError as error:
            return str(error)
        return ""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        state = QValidator.State.Intermediate if self._fault_in(text) else QValidator.State.Acceptable
        return state, text, position

    def valueFromText(self, text: str) -> int:
        return self.value() if self._fault_in(text) else self._read(text)

    def fixup(self, text: str) -> str:
        """Qt calls it when an entry that is not acceptable is finished, and then puts the old value back."""
        self._refusal.say(self._fault_in(text))
        return text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        refused = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._fault_in(self.text())
        super().keyPressEvent(event)
        if refused:
            # The key must not go on to confirm a dialog.
            event.accept()
