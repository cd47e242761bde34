"""The list of scenes marks those that have a fault. A scene is moved by dragging it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QDropEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QListWidget

from ...style.look import styled
from ...style.theme import colour
from ...widgets.basic import describe, tip
from ...widgets.keys import deletes, native
from .checker import Checker
from .session import Session

FAULT = "⚠"


class SceneList(QListWidget):
    def __init__(self, session: Session, checker: Checker) -> None:
        super().__init__()
        self._session = session
        self._checker = checker
        moving = f"{native('Alt+Up')} or {native('Alt+Down')}"
        describe(self, "Scenes", f"Drag a scene to move it, or press {moving}. Delete removes it.")
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        styled(self.setFixedHeight, 104)
        self.currentRowChanged.connect(session.choose)
        styled(self.show_draft)

    def show_draft(self) -> None:
        session = self._session
        self.blockSignals(True)
        while self.count() > session.count:
            self.takeItem(self.count() - 1)
        self.addItems([""] * (session.count - self.count()))
        for place, scene in enumerate(session.draft.lesson.scenes):
            faults = [fault.words for fault in self._checker.faults(place)]
            item = self.item(place)
            title = " ".join(scene.title.split()) or "Untitled"
            item.setText(f"{place + 1}. {FAULT} {title}" if faults else f"{place + 1}. {title}")
            item.setForeground(colour("accent" if faults else "ink"))
            item.setToolTip(tip(" ".join(faults)))
        self.setCurrentRow(session.place)
        self.blockSignals(False)

    def dropEvent(self, event: QDropEvent) -> None:
        """The session moves the scene, and Qt must not move the row as well."""
        target = self.indexAt(event.position().toPoint())
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QAbstractItemView.State.NoState)
        is_below = self.dropIndicatorPosition() == QAbstractItemView.DropIndicatorPosition.BelowItem
        gap = target.row() + is_below if target.isValid() else self.count()
        self._session.move(gap - (gap > self._session.place))
        self.viewport().update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End) or deletes(event))
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key())
        if by and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._session.move(self._session.place + by)
        elif deletes(event):
            self._session.delete()
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)
