"""This table lets the user type into the points. Its chosen rows are the canvas's chosen points."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelection, QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mllab.base.errors import InputError
from mllab.tables.point_cells import cell_text, column_names, with_cell

from ..document.document import Document
from ..plot.dots import class_icon
from ..style.look import px, styled
from ..style.theme import colour
from ..widgets.basic import describe
from .listing_view import ROOT, Index

Role = Qt.ItemDataRole
_PART = "part"
_DIGITS_SHOWN = 8


class _PointCells(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, document: Document, parent: QTableView) -> None:
        super().__init__(parent)
        self._document = document
        self.shown = document.experiment
        self.names = column_names(self.shown.points)

    def refresh(self) -> bool:
        """Take the points anew, and tell whether the columns have changed."""
        now = self._document.experiment
        before = self.names
        same_shape = (len(now.points), column_names(now.points)) == (len(self.shown.points), before)
        if not same_shape:
            self.beginResetModel()
        self.shown = now
        self.names = column_names(now.points)
        if not same_shape:
            self.endResetModel()
        return self.names != before

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown.points)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names) + 1

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.NoItemFlags)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Role.DisplayRole:
            return None
        return (_PART, *self.names)[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def data(self, index: Index, role: int = 0) -> object:
        points = self.shown.points
        row = index.row()
        name = self.names[index.column() - 1] if index.column() else None
        if role == Role.ForegroundRole:
            return colour("muted" if name is None or name in points.spare else "ink")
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
        if value == cell_text(now.points, index.row(), name):
            return False
        try:
            self._document.edit(now.with_points(with_cell(now.points, index.row(), name, str(value))), "Edit cell")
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
        self.setModel(self.cells)
        describe(self, "Points", "Choose rows to ring their points. Double-click a cell, or type, to edit it.")
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        styled(self.setIconSize, lambda: QSize(px(12), px(12)))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        styled(self.verticalHeader().setDefaultSectionSize, 20)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.selectionModel().selectionChanged.connect(self._choose)
        document.changed.connect(self._follow)
        styled(self._fit_columns)

    def showEvent(self, event: object) -> None:
        self._follow()

    def _fit_columns(self) -> None:
        for place, name in enumerate(self.cells.names, 1):
            self.setColumnWidth(place, min(max(self.fontMetrics().horizontalAdvance(name) + px(12), px(88)), px(200)))
        self.setColumnWidth(0, px(56))

    def _rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = (selection.at(place) for place in range(selection.count()))
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def _choose(self) -> None:
        if not self._following:
            self._document.choose(self._rows())

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self._following = True
        view = self._document.view
        if self.cells.refresh():
            self._fit_columns()
        chosen = sorted(view.selected) if view.picked is None else [view.picked]
        if chosen != self._rows():
            selection = QItemSelection()
            for run in np.split(np.array(chosen), np.flatnonzero(np.diff(chosen) > 1) + 1) if chosen else ():
                selection.select(
                    self.cells.index(int(run[0]), 0), self.cells.index(int(run[-1]), len(self.cells.names))
                )
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if chosen:
                self.scrollTo(self.cells.index(chosen[0], max(self.columnAt(0), 0)))
        self._following = False
        self.viewport().update()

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
        if event.key() != Qt.Key.Key_Delete or not (rows := self._rows()):
            super().keyPressEvent(event)
            return
        now = self._document.experiment
        self._document.choose([])
        self._document.edit(
            now.with_points(now.points.without(np.isin(np.arange(len(now.points)), rows))), "Delete rows"
        )
