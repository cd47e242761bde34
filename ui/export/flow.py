"""On a page or in a column, the views flow into rows as words do, each with at least the width that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

_GAP = 10
_BEST_ASPECT = 1.2
_LOWEST_ROW = 200
_HIGHEST_ROW = 370
_HIGHEST_LATER_ROW = 270


@dataclass
class Cell:
    widget: QWidget
    least_width: int
    least_height: int = 0
    most_height: int = _HIGHEST_ROW


class Flow(QWidget):
    def __init__(self, cells: Sequence[Cell], has_free_height: bool) -> None:
        super().__init__()
        self.cells = cells
        self._has_free_height = has_free_height
        for cell in cells:
            cell.widget.setParent(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.place()

    def place(self) -> None:
        rows = self._rows()
        heights = [self._natural_height(row) for row in rows]
        gaps = _GAP * (len(rows) - 1)
        if self._has_free_height:
            self.setFixedHeight(sum(heights) + gaps)
        top = 0
        for row, natural in zip(rows, heights, strict=True):
            height = (self.height() - gaps) * natural // sum(heights)
            left = 0
            for cell in row:
                width = (self.width() - _GAP * (len(row) - 1)) * cell.least_width // _load(row)
                cell.widget.setGeometry(left, top, width, height)
                left += width + _GAP
            top += height + _GAP

    def _natural_height(self, row: Sequence[Cell]) -> int:
        usual = max(round(0.9 * self.width() / len(row)), _LOWEST_ROW)
        highest = _HIGHEST_ROW if row[0] is self.cells[0] else _HIGHEST_LATER_ROW
        return max(max(min(usual, highest, cell.most_height), cell.least_height) for cell in row)

    def _rows(self) -> list[list[Cell]]:
        """Take as few rows as will do, evenly filled. In a given height, take those whose cells are best in shape."""
        # In a low room, narrow cells are better than flat ones.
        capacities = range(round(max(self.width(), 1) * (1 if self._has_free_height else 1.3)), 0, -10)
        # Of the packings with one number of rows, the last is the most even.
        packings = {len(rows): rows for rows in map(self._packed, capacities)}
        if self._has_free_height:
            return packings[min(packings)]
        return min(packings.values(), key=self._misshapenness)

    def _packed(self, capacity: int) -> list[list[Cell]]:
        """The rows are filled from the end, so that the first view, which matters most, has any room to spare."""
        rows: list[list[Cell]] = []
        for cell in reversed(self.cells):
            if rows and _load(rows[0]) + cell.least_width <= capacity:
                rows[0].insert(0, cell)
            else:
                rows.insert(0, [cell])
        return rows

    def _misshapenness(self, rows: list[list[Cell]]) -> float:
        height = max(self.height(), 1) / len(rows)
        return max(abs(log(max(self.width(), 1) / len(row) / height / _BEST_ASPECT)) for row in rows)


def _load(row: Sequence[Cell]) -> int:
    return sum(cell.least_width for cell in row)
