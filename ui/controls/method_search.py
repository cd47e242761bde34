"""Lists give each method's idea, and a search finds a method among all schools and tasks."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mllab.schools.names import Found

from ..style.look import px
from ..style.theme import colour, font
from ..widgets.basic import tip
from ..widgets.keys import native

IDEA = Qt.ItemDataRole.UserRole + 1
LIST_WIDTH = 470
_FOUND = Qt.ItemDataRole.UserRole


class IdeaDelegate(QStyledItemDelegate):
    """It paints a name, with the text of its `IDEA` role under it."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(px(LIST_WIDTH), px(38))

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        chosen = option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver)
        painter.fillRect(option.rect, colour("faint", 0.6) if chosen else colour("paper"))
        room = option.rect.adjusted(px(8), px(3), -px(8), -px(4))
        for text, size, side in (
            (index.data(), 13, Qt.AlignmentFlag.AlignTop),
            (index.data(IDEA), 11, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font(size))
            painter.setPen(colour("ink" if size == 13 else "muted"))
            painter.drawText(
                room, side, painter.fontMetrics().elidedText(text or "", Qt.TextElideMode.ElideRight, room.width())
            )


class MethodSearch(QLineEdit):
    def __init__(self, find: Callable[[str], list[Found]], chosen: Callable[[Found], object]) -> None:
        super().__init__(placeholderText="Find a method")
        self._find = find
        self._chosen = chosen
        self.setObjectName("search")
        self.setAccessibleName("Find a method")
        self.setToolTip(tip(f"By its name, idea, school or task ({native('Ctrl+F')})."))
        self.found = QStandardItemModel(self)
        self._completer = QCompleter(self.found, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(12)
        self._completer.setWidget(self)
        popup = self._completer.popup()
        assert popup
        self.popup = popup
        popup.setItemDelegate(IdeaDelegate(popup))
        popup.clicked.connect(self._take)
        self.textEdited.connect(self._list)

    def _list(self, text: str) -> None:
        self.found.clear()
        for found in self._find(text):
            item = QStandardItem(f"{found.names[0]} · {found.kind.school.capitalize()} · {', '.join(found.tasks)}")
            item.setData(found, _FOUND)
            item.setData(found.idea, IDEA)
            self.found.appendRow(item)
        if not self.found.rowCount():
            self.found.appendRow(QStandardItem("No method has those words."))
        self._completer.complete(self.rect().adjusted(self.width() - px(LIST_WIDTH), 0, 0, 0))
        self.popup.setCurrentIndex(self.popup.model().index(0, 0))

    def _take(self, index: QModelIndex) -> None:
        found = index.data(_FOUND)
        self._close()
        if found:
            self._chosen(found)

    def _close(self) -> None:
        self.popup.hide()
        self.clear()
        self.clearFocus()

    def event(self, event: QEvent) -> bool:
        # Esc is also a shortcut of the window, which would otherwise get the key first.
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._take(self.popup.currentIndex() if self.popup.isVisible() else QModelIndex())
        elif event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)
