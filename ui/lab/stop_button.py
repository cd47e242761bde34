"""This button appears over the canvas while a computation lasts."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from ..style.look import px
from ..widgets.basic import describe

_LONG_MILLISECONDS = 1500
_TOP = 130


class StopButton(QPushButton):
    def __init__(self, over: QWidget) -> None:
        super().__init__("Stop", over)
        self._over = over
        self.setObjectName("primary")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self, "Stop", "Stop the computation, or start it again.")
        self._lasting = QTimer(self, singleShot=True, interval=_LONG_MILLISECONDS)
        self._lasting.timeout.connect(lambda: self.offer("Stop"))
        self.hide()

    def offer(self, text: str) -> None:
        self.setText(text)
        self.show()
        self.place()

    def place(self) -> None:
        if not self.isHidden():
            self.adjustSize()
            self.move((self._over.width() - self.width()) // 2, px(_TOP))
            self.raise_()

    def offer_if_it_lasts(self) -> None:
        self.hide()
        self._lasting.start()

    def withdraw(self) -> None:
        self._lasting.stop()
        self.hide()
