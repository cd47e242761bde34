"""The presenter fills the screen with large type, and obeys a clicker's keys."""

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from ..lab.lab import Lab
from ..lessons.controller import LessonController
from .appearance import Appearance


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
    advance_wanted = Signal()
    """The lesson should go on, to the rest of its text or to what comes after that."""

    def __init__(self, window: QWidget, lab: Lab, lesson_controller: LessonController, appearance: Appearance) -> None:
        super().__init__(window)
        self._window = window
        self._lab = lab
        self._lesson_controller = lesson_controller
        self._appearance = appearance
        self.blank = _Blank(window)
        self.on = False
        self._geometry = QByteArray()
        self._state = window.windowState()

    @property
    def usual_geometry(self) -> QByteArray:
        return self._geometry if self.on else self._window.saveGeometry()

    def toggle(self) -> None:
        window = self._window
        if not self.on:
            self._geometry = window.saveGeometry()
            self._state = window.windowState()
        self.on = self._appearance.large = not self.on
        self.blank.hide()
        self.switched.emit(self.on)
        window.setWindowState(Qt.WindowState.WindowFullScreen if self.on else self._state)
        self._lab.take_focus()
        self._appearance.adapt_soon()

    def toggle_blank(self) -> None:
        self.blank.resize(self._window.screen().size().expandedTo(self._window.size()))
        self.blank.raise_()
        self.blank.setVisible(self.blank.isHidden())

    def step(self, by: int) -> None:
        """Step through a lesson's scenes, or else along the timeline."""
        document = self._lab.document
        if self.blank.isVisible():
            self.blank.hide()
        elif self._lesson_controller.lesson:
            self._step_in_lesson(by)
        elif by > 0 and not document.view.model:
            document.conceal(False)
        elif by > 0 and document.experiment.step is None:
            # A clicker has no other way to the start.
            self._lab.timeline.to_start()
        else:
            self._lab.timeline.step_by(by)

    def _step_in_lesson(self, by: int) -> None:
        if by < 0:
            self._lesson_controller.turn(by)
        else:
            self.advance_wanted.emit()
