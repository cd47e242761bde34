"""This card lists new rows with the model's answers, and says which features those rest on."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QSize, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from mllab.base.arrays import Array
from mllab.files.live_predictions import Answers, Sorting

from ..canvas.legend import Legend
from ..plot.dots import class_icon
from ..style.look import px, styled
from ..widgets.basic import Paper, button, column, describe, label, row, tip
from .listing_view import ROOT, Index

Role = Qt.ItemDataRole
_ROWS_MEASURED = 30
_WIDEST = 340


class _AnswerCells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.answers: Answers | None = None
        self.names: list[str] = []
        self.order = np.arange(0)
        self._written: Callable[[str, int], str] = lambda name, row: ""
        self._input_names: list[str] = []

    def take(self, answers: Answers | None) -> None:
        self.beginResetModel()
        self.answers = answers
        if answers and answers.cells is not None:
            self._keep_input(answers.cells)
        self.names = [*answers.added, *self._input_names] if answers else []
        self.order = answers.order if answers else np.arange(0)
        self.endResetModel()

    def _keep_input(self, cells: Mapping[str, Sequence[str]]) -> None:
        self._input_names = list(cells)
        # Cells are packed in blocks, and in a sorted table each row is of another block.
        self._written = cache(lambda name, row: cells[name][row])

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Role.DisplayRole:
            return None
        return self.names[section] if orientation == Qt.Orientation.Horizontal else int(self.order[section]) + 1

    def text(self, place: int, column: int) -> str:
        assert self.answers
        name = self.names[column]
        row = int(self.order[place])
        is_added = column < len(self.answers.added)
        return _cell_text(self.answers.added[name], row) if is_added else self._written(name, row)

    def data(self, index: Index, role: int = 0) -> object:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.ToolTipRole:
            return tip(self.text(index.row(), index.column()))
        if role == Role.DecorationRole and index.column() == 0 and self.answers and self.answers.classes is not None:
            number = self.answers.classes[self.order[index.row()]]
            return None if np.isnan(number) else class_icon(int(number))
        return None


def _cell_text(values: Array, row: int) -> str:
    value = values[row]
    if value is None or value != value:
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


class PredictionsCard(Paper):
    picked = Signal(object)
    """It carries the number of a row in the file, from 0, or None."""
    sort_wanted = Signal(object)

    def __init__(self, save: Callable[[], object], put_away: Callable[[], object]) -> None:
        super().__init__()
        self.title = label("", "strong")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.basis = label("", "sentence", wrap=True)
        self.problem = label("", "problem", wrap=True)
        self.legend = Legend(1, 2)
        self.save = button("Save…", "Write the rows with their predictions to a CSV file.", save, style="primary")
        self.put_away = button("Put away", "Take the new rows off the canvas, and bring the panels back.", put_away)
        self.table = QTableView()
        self.cells = _AnswerCells(self.table)
        self._following = False
        self._set_up_table()
        head = row(self.title, self.put_away, self.save, spacing=6)
        head.setStretch(0, 1)
        parts = head, self.basis, self.problem, self.table, self.legend
        column(*parts, spacing=2, on=self, margins=(8, 5, 8, 4)).setStretch(3, 1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _set_up_table(self) -> None:
        table = self.table
        table.setModel(self.cells)
        describe(table, "New rows", "Choose a row to ring its star. Click a heading to sort.")
        table.setTabKeyNavigation(False)
        table.setWordWrap(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        styled(table.verticalHeader().setDefaultSectionSize, 20)
        styled(table.setIconSize, lambda: QSize(px(12), px(12)))
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        table.selectionModel().selectionChanged.connect(self._pick)
        styled(self._fit_columns)

    def show_answers(self, answers: Answers | None, sorting: Sorting | None, picked: int | None) -> None:
        self._following = True
        scrolled = [(bar, bar.value()) for bar in (self.table.horizontalScrollBar(), self.table.verticalScrollBar())]
        self.cells.take(answers)
        self._fit_columns()
        names = self.cells.names
        order = Qt.SortOrder.DescendingOrder if sorting and sorting.descending else Qt.SortOrder.AscendingOrder
        place = names.index(sorting.column) if sorting and sorting.column in names else -1
        self.table.horizontalHeader().setSortIndicator(place, order)
        self.show_picked(picked)
        for bar, value in scrolled:
            bar.setValue(value)
        self.save.setEnabled(answers is not None)

    def show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def show_picked(self, picked: int | None) -> None:
        self._following = True
        self.table.clearSelection()
        if picked is not None and picked < len(self.cells.order):
            place = int(np.argmax(self.cells.order == picked))
            self.table.setCurrentIndex(self.cells.index(place, max(self.table.columnAt(0), 0)))
        self._following = False

    def _fit_columns(self) -> None:
        measure = self.table.fontMetrics().horizontalAdvance
        rows = range(min(self.cells.rowCount(), _ROWS_MEASURED))
        for place, name in enumerate(self.cells.names):
            widest = max([name, *(self.cells.text(row, place) for row in rows)], key=len)
            self.table.setColumnWidth(place, min(measure(widest) + px(30), px(_WIDEST)))

    def _sort(self, place: int, order: Qt.SortOrder) -> None:
        if not self._following:
            descending = order == Qt.SortOrder.DescendingOrder
            self.sort_wanted.emit(Sorting(self.cells.names[place], descending) if place >= 0 else None)

    def _pick(self) -> None:
        if not self._following:
            chosen = self.table.selectionModel().selection()
            self.picked.emit(int(self.cells.order[chosen.at(0).top()]) if chosen.count() else None)
