"""The shelf shows lessons as thumbnails under the titles of their chapters, each with the student's progress."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mllab.lessons.lesson import LESSONS
from mllab.lessons.progress import LessonRecord

from ..style.look import look, px
from ..style.theme import colour, font, toned
from ..widgets.basic import describe, tip

_THUMBNAIL = QSize(160, 90)
_CELL = QSize(172, 162)
_HEADING_HEIGHT = 30
_RIM = 6
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Entry:
    record: LessonRecord
    caption: str
    about: str
    picture_name: str

    @cached_property
    def scenes_done(self) -> list[bool]:
        return [scene.is_done for scene in self.record.scenes]

    @cached_property
    def standing(self) -> str:
        if all(self.scenes_done):
            return "Done"
        return f"{sum(self.scenes_done)} of {len(self.scenes_done)}" if self.record.is_begun else ""

    @cached_property
    def thumbnail(self) -> QPixmap:
        """It is made when it is first painted, so that a long course opens as quickly as a short one."""
        path = LESSONS / self.picture_name
        return QPixmap.fromImage(toned(QImage(str(path if path.exists() else LESSONS / "card.svg"))))


class _Painter(QStyledItemDelegate):
    def __init__(self, shelf: "Shelf") -> None:
        super().__init__(shelf)
        self._shelf = shelf

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        if self._shelf.entries[index.row()]:
            return _CELL * look.scale
        # A heading is as wide as the shelf, and so begins a row and ends it.
        return QSize(self._shelf.viewport().width() - px(2), px(_HEADING_HEIGHT))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        cell: QRect = option.rect
        within = cell.adjusted(px(_RIM), px(_RIM), -px(_RIM), -px(2))
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if entry := self._shelf.entries[index.row()]:
            if option.state & QStyle.StateFlag.State_Selected:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour("faint", 0.7))
                painter.drawRoundedRect(cell, px(6), px(6))
            _paint_entry(painter, within, entry)
        else:
            strong = font(14)
            strong.setWeight(QFont.Weight.DemiBold)
            painter.setFont(strong)
            painter.setPen(colour("ink"))
            painter.drawText(within, Qt.AlignmentFlag.AlignVCenter, index.data())
        painter.restore()


def _paint_entry(painter: QPainter, within: QRect, entry: Entry) -> None:
    frame = QRect(within.topLeft(), _THUMBNAIL * look.scale)
    fitted = QRect(frame.topLeft(), entry.thumbnail.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(frame.center())
    painter.drawPixmap(fitted, entry.thumbnail)
    strip = QRect(frame.left(), frame.bottom() + px(2), frame.width(), px(14))
    _paint_progress(painter, strip, entry)
    painter.setFont(font(12))
    painter.setPen(colour("ink"))
    words = QRect(strip.bottomLeft(), within.bottomRight())
    # Two lines' worth of letters always fit in the three that there are.
    caption = painter.fontMetrics().elidedText(entry.caption, Qt.TextElideMode.ElideRight, words.width() * 5 // 2)
    painter.drawText(words, Qt.TextFlag.TextWordWrap, caption)


def _paint_progress(painter: QPainter, strip: QRect, entry: Entry) -> None:
    """Each scene has a dash, which is filled once the scene is done."""
    painter.setFont(font(11))
    painter.setPen(colour("third" if all(entry.scenes_done) else "muted"))
    painter.drawText(strip, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, entry.standing)
    room = strip.width() - (painter.fontMetrics().horizontalAdvance(entry.standing) + px(4) if entry.standing else 0)
    step = room / len(entry.scenes_done)
    for place, is_done in enumerate(entry.scenes_done):
        dash = QRect(strip.left() + round(place * step), strip.center().y(), max(round(step) - px(2), 1), px(3))
        painter.fillRect(dash, colour("third" if is_done else "faint"))


class Shelf(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry | None] = []
        """There is one for each row of the list, and None for a heading."""
        describe(self, "Lessons", "Double-click a lesson to start it.")
        self.setObjectName("shelf")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Painter(self))

    @property
    def chosen(self) -> Entry | None:
        return self.entries[self.currentRow()] if self.currentRow() >= 0 else None

    def fill(self, chapters: list[tuple[str, list[Entry]]]) -> None:
        self.clear()
        self.entries = [each for _, entries in chapters for each in (None, *entries)]
        for title, entries in chapters:
            QListWidgetItem(title, self).setFlags(Qt.ItemFlag.NoItemFlags)
            for entry in entries:
                item = QListWidgetItem(entry.caption, self)
                item.setToolTip(tip(entry.about))
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, entry.standing)

    def updateGeometries(self) -> None:
        """Left to itself, a turn of the wheel would skip whole chapters."""
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(px(24))
