"""Keys are named and obeyed as is usual on the system. Qt's Ctrl is a Mac's ⌘."""

import re
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence


def native(keys: str) -> str:
    """Write keys such as "Ctrl+Z" as the system does."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def shortcuts(keys: str) -> list[QKeySequence]:
    """Read keys such as "F1; Ctrl+/". Menus name the first, so F-keys go last on a Mac, where they need fn."""
    listed = QKeySequence.listFromString(keys)
    return sorted(listed, key=_is_function_key) if sys.platform == "darwin" else listed


def _is_function_key(keys: QKeySequence) -> bool:
    return re.search(r"F\d+$", keys.toString()) is not None


def deletes(event: QKeyEvent) -> bool:
    """The key that a Mac labels "delete" is Backspace. With Ctrl it is the command that clears all points."""
    is_plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return event.key() == Qt.Key.Key_Delete or (event.key() == Qt.Key.Key_Backspace and is_plain)
