"""This table lets the user sort and type into the points. Its chosen rows are the canvas's chosen points."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelection, QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.tables.point_cells import cell_text, column_names, sort_keys, with_cell

from ..document.document import Document
from ..plot.dots import class_icon
from ..style.look import px, styled
from ..style.theme import colour
from ..widgets.basic import describe
from ..widgets.keys import deletes
from .listing_view import ROOT, Index

Role = Qt.ItemDataRole
_PART = "part"
_DIGITS_SHOWN = 8
_MOST_RUNS = 300
"""Qt's selection is slow with more runs of rows than this, so the cells then tint themselves."""
_UNSORTED = -1


class _PointCells(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, document: Document, parent: QTableView) -> None:
        super().__init__(parent)
        self._document = document
        self.shown = document.experiment
        self.names = column_names(self.shown.points)
        self.sorted_by: str | None = None
        """The rows are sorted by the column of this name. The empty name is that of the parts."""
        self.descending = False
        self._keys: Floats | None = None
        self.objects: Ints = np.arange(len(self.shown.points))
        """Each row shows the object with this number."""
        self.tinted = np.zeros(0, dtype=bool)
        """These objects are chosen, if they are too scattered for Qt's selection."""

    def refresh(self) -> bool:
        """Take the points anew, and tell whether the columns have changed."""
        now = self._document.experiment
        if now is self.shown:
            return False
        before = self.names
        same_shape = (len(now.points), column_names(now.points)) == (len(self.shown.points), before)
        if not same_shape:
            self.beginResetModel()
        self.shown = now
        self.names = column_names(now.points)
        if self.sorted_by not in ("", *self.names):
            self.sorted_by = None
        self.arrange()
        if not same_shape:
            self.endResetModel()
        return self.names != before

    def arrange(self) -> None:
        """Put the rows in order, unless they are. Equal cells keep the table's order, and gaps come last either way."""
        now = self.shown
        if self.sorted_by is None:
            if self._keys is not None or len(self.objects) != len(now.points):
                self.objects = np.arange(len(now.points))
            self._keys = None
            return
        if self.sorted_by:
            keys = sort_keys(now.points, self.sorted_by)
        else:
            keys = np.select([now.hidden, now.testing, now.training], [0.0, 1.0, 2.0], 3.0)
        keys = keys * (-1.0 if self.descending else 1.0)
        if self._keys is None or not np.array_equal(keys, self._keys, equal_nan=True):
            self._keys = keys
            self.objects = np.argsort(keys, kind="stable")

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown.points)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.NoItemFlags)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            is_sorted = ("", *self.names)[section] == self.sorted_by
            arrow = ("↓ " if self.descending else "↑ ") if is_sorted else ""
            return arrow + (_PART, *self.names)[section]
        return int(self.objects[section]) + 1

    def data(self, index: Index, role: int = 0) -> object:
        points = self.shown.points
        row = int(self.objects[index.row()])
        name = self.names[index.column() - 1] if index.column() else None
        if role == Role.ForegroundRole:
            return colour("muted" if name is None or name in points.spare else "ink")
        if role == Role.BackgroundRole and row < len(self.tinted) and self.tinted[row]:
            return colour("second", 0.25)
        if name is None:
            return str(self.shown.parts[row]) if role == Role.DisplayRole else None
        if role == Role.DecorationRole and name == points.target_name and points.classes and points.y[row] >= 0:
            return class_icon(int(points.y[row]))
        if role == Role.BackgroundRole and not cell_text(points, row, name):
            return colour("accent", 0.12)
        if role == Role.EditRole:
            return cell_text(points, row, name)
        return cell_text(points, row, name, _DIGITS_SHOWN) if role == Role.DisplayRole else None

    def setData(self, index: Index, value: object, role: int = 0) -> bool:
        now = self._document.experiment
        name = self.names[index.column() - 1]
        row = int(self.objects[index.row()])
        if value == cell_text(now.points, row, name):
            return False
        try:
            self._document.edit(now.with_points(with_cell(now.points, row, name, str(value))), "Edit cell")
        except InputError as error:
            self.refused.emit(str(error))
            return False
        return True


class PointsTable(QTableView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.cells = _PointCells(document, self)
        self._following = False
        self._chosen: tuple[int, ...] = ()
        """The rows of these objects are marked."""
        self._objects = self.cells.objects
        """The rows had this order when they were marked."""
        self.setModel(self.cells)
        describe(
            self,
            "Points",
            "Click a header to sort. Choose rows to ring their points. Double-click a cell, or type, to edit it.",
        )
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        styled(self.setIconSize, lambda: QSize(px(12), px(12)))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        styled(self.verticalHeader().setDefaultSectionSize, 20)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        # To paint a header, Qt would ask every row whether it is selected. This selection stays empty.
        header.setSelectionModel(QItemSelectionModel(self.cells, header))
        header.setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().selectionChanged.connect(self._choose)
        document.changed.connect(self._follow)
        styled(self._fit_columns)

    def showEvent(self, event: object) -> None:
        self._follow()

    def _fit_columns(self) -> None:
        for place, name in enumerate(self.cells.names, 1):
            self.setColumnWidth(place, min(max(self.fontMetrics().horizontalAdvance(name) + px(26), px(88)), px(200)))
        self.setColumnWidth(0, px(56))

    def _sort(self, place: int, order: Qt.SortOrder) -> None:
        if self._following:
            return
        # This ends an entry, while its row still shows the same object.
        self.setFocus()
        self.cells.sorted_by = None if place == _UNSORTED else ("", *self.cells.names)[place]
        self.cells.descending = order == Qt.SortOrder.DescendingOrder
        self.cells.arrange()
        self._follow()
        self.scrollToTop()

    def _choose(self) -> None:
        if self._following:
            return
        selection = self.selectionModel().selection()
        is_chosen = np.zeros(len(self.cells.objects), dtype=bool)
        for span in map(selection.at, range(selection.count())):
            is_chosen[self.cells.objects[span.top() : span.bottom() + 1]] = True
        self._chosen = tuple(np.flatnonzero(is_chosen).tolist())
        self.cells.tinted = is_chosen[:0]
        self._document.choose(list(self._chosen))

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self._following = True
        cells = self.cells
        view = self._document.view
        if cells.refresh():
            self._fit_columns()
        chosen = view.selected if view.picked is None else (view.picked,)
        is_rearranged = cells.objects is not self._objects
        if is_rearranged:
            self._follow_current_cell()
        # A reset of the cells empties Qt's selection.
        is_unmarked = chosen and not (len(cells.tinted) or self.selectionModel().hasSelection())
        if is_rearranged or is_unmarked or (chosen is not self._chosen and chosen != self._chosen):
            self._mark(chosen)
        self._chosen = chosen
        self._show_order()
        self._following = False
        self.viewport().update()

    def _follow_current_cell(self) -> None:
        """What is typed next goes to the same object, wherever its row has gone."""
        before = self._objects
        self._objects = self.cells.objects
        current = self.currentIndex()
        if current.isValid() and len(before) == len(self._objects):
            row = int(np.argmax(self._objects == before[current.row()]))
            self.selectionModel().setCurrentIndex(current.siblingAtRow(row), QItemSelectionModel.SelectionFlag.NoUpdate)

    def _mark(self, chosen: tuple[int, ...]) -> None:
        cells = self.cells
        is_chosen = self._mask(chosen)
        edges = np.flatnonzero(np.diff(is_chosen[cells.objects], prepend=False, append=False))
        runs = edges.reshape(-1, 2)
        is_scattered = len(runs) > _MOST_RUNS
        cells.tinted = is_chosen if is_scattered else is_chosen[:0]
        selection = QItemSelection()
        for first, end in [] if is_scattered else runs.tolist():
            selection.select(cells.index(first, 0), cells.index(end - 1, len(cells.names)))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(runs):
            self.scrollTo(cells.index(int(edges[0]), max(self.columnAt(0), 0)))

    def _mask(self, chosen: tuple[int, ...]) -> Bools:
        numbers = np.array(chosen, dtype=np.int64)
        mask = np.zeros(len(self.cells.objects), dtype=bool)
        mask[numbers[numbers < len(mask)]] = True
        return mask

    def _show_order(self) -> None:
        cells = self.cells
        place = _UNSORTED if cells.sorted_by is None else ("", *cells.names).index(cells.sorted_by)
        order = Qt.SortOrder.DescendingOrder if cells.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(place, order)
        self.horizontalHeader().viewport().update()
        # In a sorted table, the longest number may stand in any row.
        numbers = self.verticalHeader()
        numbers.setMinimumWidth(numbers.fontMetrics().horizontalAdvance("0" * len(str(len(cells.objects)))) + px(12))
        numbers.viewport().update()

    def event(self, event: QEvent) -> bool:
        # Digits and letters are also shortcuts, which would take the start of an entry and leave 0 of 10.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._starts_entry(event):
            event.accept()
            return True
        return super().event(event)

    def _starts_entry(self, key: QKeyEvent) -> bool:
        commanding = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        typed = key.text().strip() if key.text().isprintable() else ""
        return bool(typed) and not key.modifiers() & commanding and self.currentIndex().column() > 0

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not deletes(event) or not self._chosen:
            super().keyPressEvent(event)
            return
        now = self._document.experiment
        erased = self._mask(self._chosen)
        self._document.choose([])
        self._document.edit(now.with_points(now.points.without(erased)), "Delete rows")
