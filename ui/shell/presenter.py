"""The presenter fills the screen with large type, and obeys a clicker's keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QCursor, QGuiApplication, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QFrame, QWidget

from ..canvas.sketch import POINTER, SKETCHING
from ..lab.lab import Lab
from ..lessons.controller import LessonController
from ..style.look import px
from ..style.theme import colour
from .appearance import Appearance

_SPOT = 22


class _Blank(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("blank")
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()


def _red_spot(density: float) -> QCursor:
    side = round(px(_SPOT) * density)
    picture = QPixmap(side, side)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for opacity, inset in ((0.3, 0), (1.0, side // 4)):
            painter.setBrush(colour("truth", opacity))
            painter.drawEllipse(picture.rect().adjusted(inset, inset, -inset, -inset))
    picture.setDevicePixelRatio(density)
    return QCursor(picture)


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
        self._pointing = False
        self.keys: dict[str, tuple[str, Callable[[], object]]] = {
            **{name: (key, partial(lab.tools.take_or_put_down, tool)) for tool, (name, key, _) in SKETCHING.items()},
            "Wipe the sketch": ("W", lab.tools.sketch.wipe),
            "Larger type": ("+; =", partial(appearance.magnify, 1)),
            "Smaller type": ("-", partial(appearance.magnify, -1)),
        }
        """These commands, each with its keys, work only while presenting."""
        lesson_controller.turned.connect(lab.tools.sketch.wipe)
        lab.tools.changed.connect(self._show_pointer)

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
        # Outside a presentation there is no eraser.
        self._lab.tools.sketch.wipe()
        if self._lab.tools.tool in SKETCHING:
            self._lab.tools.choose("move")
        self.switched.emit(self.on)
        window.setWindowState(Qt.WindowState.WindowFullScreen if self.on else self._state)
        self._lab.take_focus()
        self._appearance.adapt_soon()

    def _show_pointer(self) -> None:
        """The red spot goes everywhere, and not only over the canvas."""
        pointing = self._lab.tools.tool == POINTER
        if pointing and not self._pointing:
            QGuiApplication.setOverrideCursor(_red_spot(self._window.devicePixelRatioF()))
        elif self._pointing and not pointing:
            QGuiApplication.restoreOverrideCursor()
        self._pointing = pointing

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
