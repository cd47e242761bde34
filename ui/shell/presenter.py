"""Presenting: the full screen with large type, and what a clicker's keys do."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

if TYPE_CHECKING:
    from .window import MainWindow


class _Blank(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("blank")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


class Presenter(QObject):
    switched = Signal(bool)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self.blank = window, _Blank(window)
        self.on = False
        self._geometry, self._state = QByteArray(), window.windowState()

    @property
    def usual_geometry(self) -> QByteArray:
        return self._geometry if self.on else self._window.saveGeometry()

    def toggle(self) -> None:
        window = self._window
        if not self.on:
            self._geometry, self._state = window.saveGeometry(), window.windowState()
        self.on = window.appearance.large = not self.on
        self.blank.hide()
        self.switched.emit(self.on)
        window.setWindowState(Qt.WindowState.WindowFullScreen if self.on else self._state)
        window.lab.take_focus()
        window.appearance.adapt_soon()

    def toggle_blank(self) -> None:
        self.blank.resize(self._window.screen().size().expandedTo(self._window.size()))
        self.blank.raise_()
        self.blank.setVisible(self.blank.isHidden())

    def step(self, by: int) -> None:
        """Through a lesson's scenes, or else along the timeline."""
        window = self._window
        if self.blank.isVisible():
            self.blank.hide()
        elif window.tutor.lesson:
            self._step_in_lesson(by)
        elif by > 0 and not window.document.view.model:
            window.document.conceal(False)
        elif by > 0 and window.document.experiment.step is None:
            # A clicker has no other way to the start.
            window.lab.timeline.to_start()
        else:
            window.lab.timeline.step_by(by)

    def _step_in_lesson(self, by: int) -> None:
        tutor, column = self._window.tutor, self._window.lesson_column
        if by < 0:
            tutor.turn(by)
        elif not (self.on and column and column.read_on()):
            tutor.advance()
