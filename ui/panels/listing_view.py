"""This view shows a listing as a table, which can be copied."""

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QGuiApplication, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from mllab.figures.figure import Listing
from mllab.files.tables import delimited, figure_columns

from ..style.look import px, styled, type_px
from ..style.theme import colour
from ..widgets.basic import describe, tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_ROW = 18
_PADDING = 14
_NARROWEST_WRAPPED = 120
_TYPE = 12
_ZOOMS = (1.75, 1.5, 1.25)
_LOWEST_ZOOMED = 260


class _ListingCells(QAbstractTableModel):
    listing = Listing((), ())

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.listing.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.listing.header)

    def data(self, index: Index, role: int = 0) -> object:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.listing.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.BackgroundRole and index.row() in self.listing.highlighted:
            return colour("accent", 0.18)
        return tip(self.listing.rows[index.row()][index.column()]) if role == Qt.ItemDataRole.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.listing.header[section] if wanted else None


class ListingView(QTableView):
    chosen = Signal(object)
    pointed = Signal(object)
    row_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._cells = _ListingCells(self)
        self._has_tall_rows = False
        self._zoom = 1.0
        self.setModel(self._cells)
        describe(self, "Table", "Click a row, or press Enter on it, to choose what it stands for.")
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setMouseTracking(True)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        styled(self.verticalHeader().setMinimumSectionSize, _ROW)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        styled(header.setMinimumSectionSize, 16)
        self.entered.connect(lambda index: self.pointed.emit(self._number(index, "part")))
        self.clicked.connect(self._click)
        styled(self.verticalHeader().setDefaultSectionSize, _ROW)
        styled(self._fit_columns)

    @property
    def listing(self) -> Listing:
        return self._cells.listing

    def show_listing(self, listing: Listing) -> None:
        if vars(listing) == vars(self.listing):
            return
        self._cells.beginResetModel()
        self._cells.listing = listing
        self._cells.endResetModel()
        self._fit_columns()

    def _fit_columns(self) -> None:
        """If the table is too wide, the texts of its widest column wrap, and their rows grow to hold them."""
        listing = self.listing
        if not listing.header:
            return
        columns = list(zip(listing.header, *listing.rows, strict=True))
        # The scroll bar's room is always kept, or else wrapping and the bar could bring each other in and out.
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2 * self.frameWidth()
        self._take_zoom(next((zoom for zoom in _ZOOMS if self._fits(columns, room, zoom)), 1.0))
        measure = self.fontMetrics().horizontalAdvance
        # Measuring the longest text of a column is far quicker than letting Qt ask for every cell.
        widths = [measure(max(texts, key=len)) + px(_PADDING) for texts in columns]
        widest = widths.index(max(widths))
        header, *texts = columns[widest]
        least = max(px(_NARROWEST_WRAPPED), measure(header) + px(_PADDING))
        wraps = sum(widths) > room and widths[widest] > least
        if wraps:
            longest_word = max(" ".join(texts).split(), key=len, default="")
            least = max(least, measure(longest_word) + px(_PADDING))
            widths[widest] = max(widths[widest] + room - sum(widths), least)
        self.setWordWrap(wraps)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)
        row_height = px(_ROW * self._zoom)
        self.verticalHeader().setDefaultSectionSize(row_height)
        if wraps or self._has_tall_rows:
            for row, text in enumerate(texts):
                is_long = wraps and measure(text) + px(_PADDING) > widths[widest]
                self.setRowHeight(row, self._wrapped_height(text, widths[widest]) if is_long else row_height)
        self._has_tall_rows = wraps

    def _fits(self, columns: list[tuple[str, ...]], room: int, zoom: float) -> bool:
        """Tell whether a tall panel holds the whole table in larger type, with no line wrapped."""
        if self.height() < px(zoom * max(_LOWEST_ZOOMED, _ROW * (len(self.listing.rows) + 2))):
            return False
        larger = QFont(self.font())
        larger.setPixelSize(round(type_px(_TYPE) * zoom))
        measure = QFontMetrics(larger).horizontalAdvance
        return sum(measure(max(texts, key=len)) + px(_PADDING) for texts in columns) <= room

    def _take_zoom(self, zoom: float) -> None:
        """The application's style sheet sets the type, so only another style sheet can overrule it."""
        self._zoom = zoom
        size = f"font-size: {round(type_px(_TYPE) * zoom)}px"
        sheet = f"QTableView, QHeaderView, QHeaderView::section {{ {size}; }}" if zoom > 1 else ""
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)

    def _wrapped_height(self, text: str, width: int) -> int:
        lines = self.fontMetrics().boundingRect(0, 0, width - px(_PADDING), 0, Qt.TextFlag.TextWordWrap, text)
        return lines.height() + px(6)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def copy(self) -> None:
        """Copy the table as tab-separated text, which a spreadsheet reads as numbers and plain words."""
        QGuiApplication.clipboard().setText(delimited(figure_columns(self.listing), "\t"))

    def _number(self, index: QModelIndex, kind: str) -> int | None:
        numbers = self.listing.numbers if self.listing.kind == kind else ()
        return numbers[index.row()] if index.row() < len(numbers) and numbers[index.row()] >= 0 else None

    def _click(self, index: QModelIndex) -> None:
        self.row_clicked.emit(index.row())
        if (number := self._number(index, "object")) is not None:
            self.chosen.emit([number])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._click(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)
