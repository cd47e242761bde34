"""Choose the theme and the size of everything for a window, and remember how the window was left."""

from math import ceil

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
_STEPS = 8
# In a hall, no type is under this share of the screen's height.
_LEAST_SHARE = 1 / 40
_HALL_TYPE = 13
_HALL_STEPS = 32
_HALL_WEIGHT = 1.1
_NARROWEST_HALL = 4 / 3
_MAGNIFICATIONS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5)
_SETTLING_MILLISECONDS = 120


class Appearance(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.large = False
        self._magnification = _MAGNIFICATIONS.index(1.0)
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

    def magnify(self, steps: int) -> None:
        """Make the type for a hall larger or smaller."""
        self._magnification = min(max(self._magnification + steps, 0), len(_MAGNIFICATIONS) - 1)
        self.adapt_soon()

    def adapt_soon(self) -> None:
        self._settling.start()

    def adapt(self) -> None:
        self._settling.stop()
        dark = self.theme == "Dark" or (self.theme == "System" and self._hints.colorScheme() == Qt.ColorScheme.Dark)
        size = self._window.size()
        if self.large:
            # An upright screen counts as no taller than a slide across it.
            height = min(size.height(), size.width() / _NARROWEST_HALL)
            wanted = _LEAST_SHARE * height * _MAGNIFICATIONS[self._magnification] / _HALL_TYPE
            change_look(Look(dark, ceil(_HALL_STEPS * wanted) / _HALL_STEPS, _HALL_WEIGHT, _HALL_TYPE))
        else:
            spare = min(size.width() / _ROOM_AT_A_DESK.width(), size.height() / _ROOM_AT_A_DESK.height())
            change_look(Look(dark, max(int(_STEPS * spare) / _STEPS, 1)))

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
