"""The keyboard has a pointer, so that whatever the mouse does in a plot can be done without one."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsView

from ..style.look import px, styled

PLOT_KEYS = {
    "Move the pointer": "Arrows",
    "Move it finely": "Ctrl+Arrows",
    "Click": "Enter",
    "Drag": "Shift+Arrows",
    "Pan the canvas": "Alt+Arrows",
}
_WAYS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_STRIDE = 10
_SIDE = 18
Button = Qt.MouseButton
Modifier = Qt.KeyboardModifier


class KeyPointer(QFrame):
    def __init__(self, plot: QGraphicsView) -> None:
        super().__init__(plot)
        self._viewport = plot.viewport()
        self._held = Button.NoButton
        self.place = QPointF()
        self.setObjectName("pointer")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        styled(self.setFixedSize, _SIDE, _SIDE)
        self.hide()

    def appear(self) -> None:
        if self.place.isNull():
            self.place = QPointF(self._viewport.rect().center())
        self._shift(QPointF())
        self.show()

    def vanish(self) -> None:
        self.hold(Button.NoButton)
        self.hide()

    def obey(self, event: QKeyEvent) -> bool:
        """Act on the key, and tell whether it was one of the pointer's own."""
        key = Qt.Key(event.key())
        modifiers = event.modifiers()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.appear()
            self.hold(Button.LeftButton)
            self.hold(Button.NoButton)
        elif key in _WAYS:
            self.appear()
            dragging = modifiers & Modifier.ShiftModifier
            panning = modifiers & Modifier.AltModifier
            self.hold(Button.LeftButton if dragging else Button.RightButton if panning else Button.NoButton)
            self._shift(QPointF(*_WAYS[key]) * (1 if modifiers & Modifier.ControlModifier else px(_STRIDE)))
            self._send(QEvent.Type.MouseMove, Button.NoButton)
        else:
            return False
        return True

    def hold(self, button: Button) -> None:
        if button == self._held:
            return
        before = self._held
        self._held = Button.NoButton
        if before != Button.NoButton:
            self._send(QEvent.Type.MouseButtonRelease, before)
        self._held = button
        if button != Button.NoButton:
            self._send(QEvent.Type.MouseButtonPress, button)

    def _shift(self, by: QPointF) -> None:
        moved = self.place + by
        width, height = self._viewport.size().toTuple()
        self.place = QPointF(min(max(moved.x(), 1), width - 1), min(max(moved.y(), 1), height - 1))
        self.move(self.place.toPoint() - self.rect().center())

    def _send(self, kind: QEvent.Type, button: Button) -> None:
        on_screen = self._viewport.mapToGlobal(self.place)
        event = QMouseEvent(kind, self.place, on_screen, button, self._held, Modifier.NoModifier)
        QApplication.sendEvent(self._viewport, event)
