from mllab.ui.panels.listing_view import ListingView
from PySide6.QtCore import QRect
from PySide6.QtWidgets import QStyleOptionViewItem

from mllab.figures.figure import Listing

RULE = "class 1 if at least 3 of: " + "; ".join(f"0.125 < measurement {j} ≤ 7.5" for j in range(5))


def height_needed(view, row, column):
    """Qt's own measure of the cell's text, at the column's width."""
    option = QStyleOptionViewItem()
    view.initViewItemOption(option)
    option.features |= QStyleOptionViewItem.ViewItemFeature.WrapText
    option.rect = QRect(0, 0, view.columnWidth(column), 1000)
    return view.itemDelegate().sizeHint(option, view.model().index(row, column)).height()


def test_a_long_rule_wraps_within_the_table_and_unwraps_when_there_is_room(qtbot):
    view = ListingView()
    qtbot.addWidget(view)
    view.resize(260, 150)
    view.show()
    view.show_listing(Listing(("", "Vote", "Rule"), [("1", "2.1", RULE), ("2", "0.5", "class 0")] * 4))
    qtbot.waitUntil(view.verticalScrollBar().isVisible)
    assert view.wordWrap()
    assert view.horizontalHeader().length() <= view.viewport().width()
    assert view.rowHeight(0) >= height_needed(view, 0, 2) > 3 * view.rowHeight(1)
    view.resize(1600, 150)
    qtbot.waitUntil(lambda: view.rowHeight(0) == view.rowHeight(1))
    assert view.columnWidth(2) > view.fontMetrics().horizontalAdvance(RULE)
