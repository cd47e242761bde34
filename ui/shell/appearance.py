"""Choose the theme and the size of everything for a window, and remember how the window was left."""

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ..document.memory import settings
from ..style.look import Look
from ..style.theme import change_look

THEMES = {"System": Qt.ColorScheme.Unknown, "Light": Qt.ColorScheme.Light, "Dark": Qt.ColorScheme.Dark}
_LARGEST_AT_FIRST = QSize(1440, 900)
_FRAME = 40
# The lab grows with the window so as to be laid out in about this much room.
_ROOM_AT_A_DESK = QSize(1700, 880)
_ROOM_IN_A_HALL = QSize(1024, 576)
_STEPS = 8
_HALL_WEIGHT = 1.25
_SETTLING_MILLISECONDS = 120


class Appearance(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.large = False
        self._hints = QGuiApplication.styleHints()
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._settling.timeout.connect(self.adapt)
        self._hints.colorSchemeChanged.connect(self.adapt_soon)
        remembered = str(settings().value("theme"))
        self._take(remembered if remembered in THEMES else "System")

    def choose_theme(self, name: str) -> None:
        settings().setValue("theme", name)
        self._take(name)

    def _take(self, name: str) -> None:
        self.theme = name
        # The window's frame and the system's own dialogs follow this.
        self._hints.setColorScheme(THEMES[name])
        self.adapt()

    def adapt_soon(self) -> None:
        self._settling.start()

    def adapt(self) -> None:
        self._settling.stop()
        dark = self.theme == "Dark" or (self.theme == "System" and self._hints.colorScheme() == Qt.ColorScheme.Dark)
        room = _ROOM_IN_A_HALL if self.large else _ROOM_AT_A_DESK
        size = self._window.size()
        scale = max(int(_STEPS * min(size.width() / room.width(), size.height() / room.height())) / _STEPS, 1)
        change_look(Look(dark, scale, _HALL_WEIGHT if self.large else 1))

    def show_as_left(self) -> None:
        """Qt brings a remembered window back onto a screen that is there."""
        window = self._window
        left = settings().value("geometry")
        if not (isinstance(left, QByteArray) and window.restoreGeometry(left)):
            screen = window.screen().availableSize()
            window.resize(_LARGEST_AT_FIRST.boundedTo(screen).expandedTo(screen * 0.8))
            if screen.height() <= _LARGEST_AT_FIRST.height() + _FRAME:
                window.setWindowState(Qt.WindowState.WindowMaximized)
        self.adapt()
        window.show()

    def remember(self, geometry: QByteArray) -> None:
        self._settling.stop()
        settings().setValue("geometry", geometry)
