"""The table of marks has a row for each hand-in, under one for the whole class."""

from itertools import product

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from mllab.lessons.mark_sheet import QUESTION, Entry, Mark, MarkSheet, Task

from ..style.look import px
from ..style.theme import colour
from ..widgets.basic import describe, tip

_BEFORE_TASKS = ("Student", "Total")
_WIDTHS = (170, 64)
_TASK_WIDTH = 104
_NOTES_WIDTH = 240


class MarksTable(QTableWidget):
    chosen = Signal(object, int)
    """It carries a student's entry, and the place of the scene to open."""

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Marks", "Click a mark, or press Enter on it, to open that student's solution.")
        self._sheet: MarkSheet | None = None
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.clicked.connect(self._choose)

    def show_sheet(self, sheet: MarkSheet | None) -> None:
        self._sheet = sheet
        self.clearSpans()
        self.setRowCount(0)
        self.setColumnCount(0)
        if not sheet:
            return
        tasks = sheet.tasks
        titles = [*_BEFORE_TASKS, *(task.name.capitalize() for task in tasks), "Notes"]
        self.setColumnCount(len(titles))
        self.setRowCount(1 + len(sheet.entries))
        self.setHorizontalHeaderLabels(titles)
        self.verticalHeader().setDefaultSectionSize(px(22))
        self._fill_class(sheet)
        for row, entry in enumerate(sheet.entries, 1):
            self._fill_entry(row, entry, tasks)
        for column, width in enumerate([*_WIDTHS, *[_TASK_WIDTH] * len(tasks), _NOTES_WIDTH]):
            self.setColumnWidth(column, px(width))
        self.recolour()

    def _put(self, row: int, column: int, text: str, help: str = "", ink: str = "ink") -> None:
        item = QTableWidgetItem(text)
        item.setToolTip(tip(help or text))
        item.setData(Qt.ItemDataRole.UserRole, ink)
        self.setItem(row, column, item)

    def recolour(self) -> None:
        for row, column in product(range(self.rowCount()), range(self.columnCount())):
            if item := self.item(row, column):
                item.setForeground(colour(item.data(Qt.ItemDataRole.UserRole)))
                item.setBackground(colour("paper") if row else colour("faint", 0.4))

    def _fill_class(self, sheet: MarkSheet) -> None:
        marked = sheet.marked
        mean = sum(entry.total for entry in marked) / len(marked) if marked else 0
        self._put(0, 0, "The whole class")
        self._put(0, 1, f"{mean:.1f} of {len(sheet.tasks)}", "The mean total.")
        for column, task in enumerate(sheet.tasks, len(_BEFORE_TASKS)):
            earned = sum(mark.earned for mark in sheet.marks_for(task))
            self._put(0, column, f"{earned} of {len(marked)}", sheet.outcome(task))
        self._put(0, self.columnCount() - 1, "")

    def _fill_entry(self, row: int, entry: Entry, tasks: list[Task]) -> None:
        notes = " ".join(entry.notes)
        if not entry.marks:
            self._put(row, 0, entry.student or entry.file, entry.file, "muted")
            self._put(row, 1, f"Passed over {entry.file}. {notes}", ink="fault")
            self.setSpan(row, 1, 1, self.columnCount() - 1)
            return
        self._put(row, 0, entry.student, f"{entry.student}, in {entry.file}")
        self._put(row, 1, f"{entry.total} of {len(tasks)}")
        for column, (task, mark) in enumerate(zip(tasks, entry.marks, strict=True), len(_BEFORE_TASKS)):
            ink = "third" if mark.earned else "fault" if mark.tried else "muted"
            self._put(row, column, _in_brief(task, mark), mark.words, ink)
        self._put(row, self.columnCount() - 1, notes)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        sheet = self._sheet
        task = index.column() - len(_BEFORE_TASKS)
        if sheet and index.row() > 0 and 0 <= task < len(sheet.tasks):
            entry = sheet.entries[index.row() - 1]
            if entry.marks:
                self.chosen.emit(entry, sheet.tasks[task].place)


def _in_brief(task: Task, mark: Mark) -> str:
    if not mark.tried:
        return "no answer" if task.kind == QUESTION else "not tried"
    if task.kind == QUESTION:
        return "✓ right" if mark.earned else f"✗ {mark.words}"
    return "✓ solved" if mark.earned else "✗ void" if mark.void else "✗ not solved"
