"""The lesson browser shows a map of the six schools, and a thumbnail for each lesson."""

import tomllib
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QWidget

from mllab.lessons.course import lessons
from mllab.lessons.lesson import LESSONS, Lesson

from ..style.look import look, px, styled
from ..style.theme import toned
from ..widgets.basic import button, column, describe, heading, label, row, tip

_THUMBNAIL = QSize(176, 99)
_CELL = QSize(190, 156)


def _thumbnail(lesson: Lesson) -> QIcon:
    picture = QPixmap.fromImage(toned(QImage(str(LESSONS / ("card.svg" if lesson.is_card else f"{lesson.id}.png")))))
    if picture.width() < px(_THUMBNAIL.width()) and not picture.isNull():
        picture = picture.scaledToWidth(px(_THUMBNAIL.width()), Qt.TransformationMode.SmoothTransformation)
    thumbnail = QIcon(picture)
    # Qt would tint the chosen one.
    thumbnail.addPixmap(picture, QIcon.Mode.Selected)
    return thumbnail


class LessonBrowser(QDialog):
    def __init__(self, parent: QWidget, chosen: Callable[[Lesson], object], open_file: Callable[[], object]) -> None:
        super().__init__(parent)
        self._chosen = chosen
        self.setWindowTitle("Lessons")
        described = tomllib.loads((LESSONS / "schools.toml").read_text("utf-8"))
        self.schools = {school: self._school_card(school, **facts) for school, facts in described.items()}
        self.list = QListWidget()
        self._summary = label("", "muted", wrap=True)
        describe(self.list, "Lessons", "Double-click a lesson to start it.")
        self.list.setObjectName("shelf")
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.setIconSize(_THUMBNAIL * look.scale)
        self.list.setGridSize(_CELL * look.scale)
        self.list.setWordWrap(True)
        for number, lesson in enumerate(lessons(), 1):
            picture = _thumbnail(lesson)
            item = QListWidgetItem(picture, lesson.title if lesson.is_card else f"{number}. {lesson.title}", self.list)
            item.setToolTip(tip(lesson.summary))
            item.setSizeHint((_CELL - QSize(6, 4)) * look.scale)
        self.list.currentRowChanged.connect(lambda place: self._summary.setText(lessons()[place].summary))
        self.list.itemDoubleClicked.connect(self._start)
        self.list.setCurrentRow(0)
        self.start = button("Start", "Open the chosen lesson.", self._start, style="primary")
        self.start.setDefault(True)
        from_file = button("Open a file…", "A lesson that was handed out.", self.accept)
        from_file.clicked.connect(lambda: open_file())
        foot = row(self._summary, from_file, button("Close", "Back to the lab.", self.reject), self.start, spacing=6)
        foot.setStretch(0, 1)
        layout = column(
            heading("Six schools"), row(*self.schools.values(), spacing=6), self.list, foot, spacing=8, on=self
        )
        styled(layout.setContentsMargins, 14, 6, 14, 12)
        layout.setStretch(2, 1)
        self.resize((QSize(1200, 760) * look.scale).boundedTo(parent.size() - QSize(40, 40)))
        self.list.setFocus()

    def _school_card(self, school: str, idea: str, founders: str) -> QPushButton:
        card = button(
            "", f"Show only the lessons on {school}.", partial(self._filter, school), style="swatch", checkable=True
        )
        card.setAccessibleName(school.capitalize())
        card.setAutoDefault(False)
        parts = (
            label(school.capitalize(), "strong"),
            label(idea, "sentence", wrap=True),
            label(founders, "caption", wrap=True),
        )
        for part in parts:
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        column(*parts[:2], None, parts[2], spacing=2, on=card, margins=(9, 6, 7, 6))
        card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return card

    def resizeEvent(self, event: object) -> None:
        """A button takes no notice of the height of the labels on it."""
        cards = self.schools.values()
        height = max(layout.totalHeightForWidth(card.width()) for card in cards if (layout := card.layout()))
        for card in cards:
            card.setFixedHeight(height + px(4))

    def _filter(self, school: str) -> None:
        for name, card in self.schools.items():
            card.setChecked(name == school and card.isChecked())
        shown = [school in lesson.schools or not self.schools[school].isChecked() for lesson in lessons()]
        for place, visible in enumerate(shown):
            self.list.item(place).setHidden(not visible)
        self.list.setCurrentRow(shown.index(True))

    def _start(self) -> None:
        self.accept()
        self._chosen(lessons()[self.list.currentRow()])
