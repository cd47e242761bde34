"""The window speaks to the user through these messages."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QWidget

from ..style.look import px


class Message(QLabel):
    """A message is a line over the top of the lab. News goes by itself; a fault stays until it is clicked."""

    def __init__(self, lab: QWidget) -> None:
        super().__init__(lab, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("message")
        self._lab = lab
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str, fault: bool = False) -> None:
        self.setText(text)
        self.setProperty("fault", fault)
        self.style().polish(self)
        self.setVisible(bool(text))
        self.raise_()
        self.place()
        self._timer.stop()
        if not fault and not text.endswith("…"):
            self._timer.start(2500 + 60 * len(text))

    def place(self) -> None:
        room = max(self._lab.width() - px(600), px(360))
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + px(32), room)
        self.resize(width, self.heightForWidth(width))
        self.move((self._lab.width() - width) // 2, px(48))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Refusal:
    """It tells why a control's entry was not taken, until a better one is. A tooltip would go as the focus moves."""

    def __init__(self, control: QWidget) -> None:
        self._control = control
        self._reason = ""

    def _message(self) -> Message:
        window = self._control.window()
        return window.findChild(Message) or Message(window)

    def say(self, reason: str) -> None:
        self._reason = reason
        self._message().say(reason, fault=True)

    def withdraw(self) -> None:
        if self._reason and self._message().text() == self._reason:
            self._message().say("")
        self._reason = ""
