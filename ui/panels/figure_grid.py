"""A study's figures lie in one row under the canvas, and in two where they have more height."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from mllab.figures.figure import UNDER
from mllab.files.workspace import BESIDE, FILL

from ..style.look import px, styled

PICTURES = 3
"""Of more figures than this, so many at the end are pictures."""
_HEIGHT_FOR_TWO_ROWS = 360
_LOWEST_MAIN_FIGURE = 165


class _Row(QHBoxLayout):
    def __init__(self) -> None:
        super().__init__()
        styled(self.setSpacing, 10)

    def hasHeightForWidth(self) -> bool:
        """A row's height follows from its share alone, whatever its captions would like."""
        return False


class FigureGrid(QVBoxLayout):
    def __init__(self, views: Sequence[QWidget]) -> None:
        super().__init__()
        self._views = views
        self._upper = _Row()
        self._lower = _Row()
        self.addLayout(self._upper)
        self.addLayout(self._lower)
        self._placed: object = None
        for view in views:
            self._upper.addWidget(view)
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def place(self, widths: Sequence[int], layout: str, height: int, with_main: bool = True) -> None:
        """Give each figure its share of a row's width. In two rows, the main figure has the upper one."""
        is_crowded = layout == FILL and len(widths) > PICTURES
        has_two_rows = (layout == BESIDE and len(widths) > 1) or (is_crowded and height >= px(_HEIGHT_FOR_TWO_ROWS))
        last_is_under = len(widths) > 1 and widths[-1] == UNDER
        has_two_rows = has_two_rows or last_is_under
        placed = widths, layout, has_two_rows, height, with_main
        if placed == self._placed:
            return
        self._placed = placed
        # Four figures of like weight would be crushed three abreast.
        above = (
            2 if layout == BESIDE and len(widths) == 4 and widths[0] < 2 * widths[1] else max(len(widths) - PICTURES, 1)
        )
        if last_is_under:
            above = len(widths) - 1
        for place, view in enumerate(self._views):
            self._upper.removeWidget(view)
            self._lower.removeWidget(view)
            line = self._lower if has_two_rows and place >= above else self._upper
            line.addWidget(view, stretch=1 if is_crowded or place >= len(widths) else widths[place])
        shares = (5, 3) if last_is_under else (3, 3 if above == 2 else 2)
        if layout == FILL and not last_is_under:
            # The lower figures stand for the canvas, so they take all that the main one can spare.
            upper = max(px(_LOWEST_MAIN_FIGURE), round((0.3 if above == 1 else 0.47) * height))
            shares = (upper if with_main or not has_two_rows else 0, max(height - upper, 1))
        self.setStretch(0, shares[0])
        self.setStretch(1, shares[1] if has_two_rows else 0)
