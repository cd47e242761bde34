"""Keys are named and obeyed as is usual on the system. Qt's Ctrl is a Mac's ⌘."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence


def native(keys: str) -> str:
    """Write keys such as "Ctrl+Z" as the system does."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def deletes(event: QKeyEvent) -> bool:
    """The key that a Mac labels "delete" is Backspace. With Ctrl it is the command that clears all points."""
    is_plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return event.key() == Qt.Key.Key_Delete or (event.key() == Qt.Key.Key_Backspace and is_plain)
