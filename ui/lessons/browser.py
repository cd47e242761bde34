"""The lesson browser shows a map of the six schools, the course in its chapters, and the files that were opened."""

import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QSizePolicy, QWidget
from shiboken6 import isValid

from mllab.files.safe_file import stamp_of
from mllab.lessons.course import chapters, lessons
from mllab.lessons.lesson import LESSONS, Lesson
from mllab.lessons.progress import LessonRecord
from mllab.lessons.progress_jobs import ReadLessons

from ..document.memory import opened_lessons, progress_folder
from ..files.files import Files
from ..style.look import look, px, styled
from ..widgets.basic import button, column, describe, heading, label, row
from .shelf import Entry, Shelf

_OWN_FILES = "Your files"
_QUICK_BYTES = 100_000


def _course() -> list[tuple[str, list[Entry]]]:
    numbers = {lesson.id: number for number, lesson in enumerate(lessons(), 1)}

    def entry(lesson: Lesson) -> Entry:
        caption = lesson.title if lesson.is_card else f"{numbers[lesson.id]}. {lesson.title}"
        picture = "card.svg" if lesson.is_card else f"{lesson.id}.png"
        return Entry(LessonRecord(progress_folder(), lesson), caption, lesson.summary, picture)

    return [(chapter.title, list(map(entry, chapter.lessons))) for chapter in chapters()]


def _entry_for_file(path: Path, lesson: Lesson) -> Entry:
    caption = f"Homework: {lesson.title}" if lesson.homework else lesson.title
    about = f"{lesson.summary} ({path.name} in {path.parent})".strip()
    return Entry(LessonRecord(progress_folder(), lesson), caption, about, "card.svg")


class LessonBrowser(QDialog):
    afresh_wanted = Signal(object)
    """It carries a lesson's record."""

    def __init__(
        self, parent: QWidget, files: Files, chosen: Callable[[Lesson], object], edit_copy: Callable[[Lesson], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons")
        described = tomllib.loads((LESSONS / "schools.toml").read_text("utf-8"))
        self.schools = {school: self._school_card(school, **facts) for school, facts in described.items()}
        self._chapters = _course()
        self.list = Shelf()
        self.contents = QListWidget()
        describe(self.contents, "Chapters", "Go to a chapter.")
        self.contents.setObjectName("shelf")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        styled(self.contents.setFixedWidth, 224)
        self._headings: list[int] = []
        """These rows of the shelf hold the titles of the chapters that are in the contents."""
        self.summary = label("", "muted", wrap=True)
        self.start = button("Start", "Open the chosen lesson.", partial(self._leave_for, chosen), style="primary")
        self.start.setDefault(True)
        self.afresh = button("Start afresh…", "Forget your progress in the chosen lesson.", self._want_afresh)
        self.edit = button("Edit a copy", "Open a copy in the editor.", partial(self._leave_for, edit_copy))
        from_file = button("Open a file…", "A lesson that was handed out.", self.accept)
        from_file.clicked.connect(lambda: files.choose())
        close = button("Close", "Back to the lab.", self.reject)
        foot = row(self.summary, from_file, self.edit, self.afresh, close, self.start, spacing=6)
        foot.setStretch(0, 1)
        schools = row(*self.schools.values(), spacing=6)
        layout = column(heading("Six schools"), schools, row(self.contents, self.list), foot, spacing=8, on=self)
        styled(layout.setContentsMargins, 14, 6, 14, 12)
        layout.setStretch(2, 1)
        self.resize((QSize(1320, 800) * look.scale).boundedTo(parent.size() - QSize(40, 40)))
        self.list.currentRowChanged.connect(self._show_chosen)
        self.list.itemDoubleClicked.connect(self.start.click)
        self.contents.currentRowChanged.connect(self._go_to_chapter)
        self.contents.itemClicked.connect(lambda: self._go_to_chapter(self.contents.currentRow()))
        self._fill()
        paths = [path for path in opened_lessons() if path.parent != LESSONS]
        size = sum(stamp[1] for stamp in map(stamp_of, paths) if stamp)
        files.reader.do(ReadLessons(paths), self._add_files, files.complain, quick=size < _QUICK_BYTES)
        self.list.setFocus()

    def _add_files(self, found: Mapping[Path, Lesson]) -> None:
        if found and isValid(self):
            self._chapters.insert(0, (_OWN_FILES, [_entry_for_file(*each) for each in found.items()]))
            self._fill()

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

    def showEvent(self, event: object) -> None:
        self._show_chapter_of(self.list.currentRow())

    def _filter(self, school: str) -> None:
        for name, card in self.schools.items():
            card.setChecked(name == school and card.isChecked())
        self._fill()

    def _fill(self) -> None:
        """Shelve the lessons of the chosen school, or all, and choose the one that was worked on last."""
        wanted = {school for school, card in self.schools.items() if card.isChecked()}
        shown = [
            (title, kept)
            for title, entries in self._chapters
            if (kept := [each for each in entries if wanted <= {*each.record.lesson.schools}])
        ]
        self._headings = []
        self.contents.clear()
        self.list.fill(shown)
        for title, entries in shown:
            done = sum(all(each.scenes_done) for each in entries)
            QListWidgetItem(f"{title} ({done} of {len(entries)})" if done else title, self.contents)
        self._headings = [place for place, entry in enumerate(self.list.entries) if not entry]
        times = {place: entry.record.last_used for place, entry in enumerate(self.list.entries) if entry}
        self.list.setCurrentRow(max(times, key=times.__getitem__, default=-1))
        self._show_chapter_of(self.list.currentRow())

    def _show_chapter_of(self, place: int) -> None:
        if above := [row for row in self._headings if row < place]:
            self.list.scrollToItem(self.list.item(above[-1]), QListWidget.ScrollHint.PositionAtTop)
            self.list.scrollToItem(self.list.item(place))

    def _go_to_chapter(self, number: int) -> None:
        if 0 <= number < len(self._headings):
            self.list.setCurrentRow(self._headings[number] + 1)
            self._show_chapter_of(self.list.currentRow())

    def _show_chosen(self, place: int) -> None:
        entry = self.list.chosen
        self.start.setEnabled(bool(entry))
        self.edit.setEnabled(bool(entry and not entry.record.lesson.homework))
        self.afresh.setEnabled(bool(entry and entry.standing))
        self.start.setText("Continue" if entry and entry.standing and not all(entry.scenes_done) else "Start")
        self.summary.setText(f"{entry.about} {entry.record.tally() if entry.standing else ''}" if entry else "")
        self.contents.blockSignals(True)
        self.contents.setCurrentRow(sum(row < place for row in self._headings) - 1)
        self.contents.blockSignals(False)

    def _want_afresh(self) -> None:
        if entry := self.list.chosen:
            self.afresh_wanted.emit(entry.record)

    def _leave_for(self, use: Callable[[Lesson], object]) -> None:
        if entry := self.list.chosen:
            self.accept()
            use(entry.record.handed_out)
