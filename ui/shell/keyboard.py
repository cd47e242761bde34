"""Decide who gets a key that both the control in focus and a command would like."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QWidget
from shiboken6 import isValid

from ..controls.method_search import MethodSearch

_KEY_EVENTS = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)


class Keyboard(QObject):
    """It watches only the control in focus: a filter on the whole application would slow every drag."""

    def __init__(self, window: QWidget, clicker: Sequence[QAction]) -> None:
        super().__init__(window)
        self._window = window
        self._clicker = clicker
        self._presenting = False
        self._watched: QWidget | None = None
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def set_presenting(self, presenting: bool) -> None:
        self._presenting = presenting
        self._watch()

    def _watch(self) -> None:
        if self._watched and isValid(self._watched):
            self._watched.removeEventFilter(self)
        # The focus changes once more as the window is destroyed.
        if not isValid(self._window):
            return
        focus = self._window.focusWidget() or self._window
        self._watched = focus if self._presenting or isinstance(focus, QAbstractButton | QComboBox) else None
        if self._watched:
            self._watched.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _KEY_EVENTS or not isinstance(event, QKeyEvent):
            return False
        asking = event.type() == QEvent.Type.ShortcutOverride
        if action := self._clicked(watched, event):
            event.accept()
            if not asking:
                action.trigger()
            return True
        # Space presses the button in focus, and plays only where there is none.
        if asking and event.key() == Qt.Key.Key_Space and isinstance(watched, QAbstractButton | QComboBox):
            event.accept()
            return True
        return False

    def _clicked(self, focus: QObject, event: QKeyEvent) -> QAction | None:
        box = focus.findChild(QLineEdit) if isinstance(focus, QAbstractSpinBox) else focus
        typing = isinstance(box, QLineEdit) and (box.isModified() or event.text() in ("b", "B", "."))
        closing = isinstance(focus, MethodSearch) and event.key() == Qt.Key.Key_Escape
        if typing or closing or not self._presenting:
            return None
        keys = QKeySequence(event.key() | (event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier).value)
        return next((action for action in self._clicker if keys in action.shortcuts()), None)
