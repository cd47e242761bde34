"""A button's own text neither wraps nor holds a formula, so this one carries labels."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from ..style.look import px
from ..widgets.basic import column, describe


class WordyButton(QPushButton):
    def __init__(self, name: str, help: str, *lines: QLabel, rim: int = 1) -> None:
        super().__init__()
        self.lines = lines
        for line in lines:
            line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        describe(self, name, help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._layout = column(*lines, spacing=1, on=self, margins=(8, rim, 8, rim))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, px(20))
