"""A scroll bar that took its room from the page could change the page's height, and so come and go for ever."""

from mllab.ui.lessons.columns import Columns
from mllab.ui.widgets.basic import scrolling
from PySide6.QtWidgets import QLabel


def block_of(height):
    block = QLabel()
    block.setMargin(height // 2)
    return block


def test_a_page_that_is_lower_when_narrower_comes_to_rest_at_every_width(user, qtbot):
    low, high = block_of(20), block_of(200)
    columns = Columns()
    columns.hold({low: 100, high: 100})
    columns.keep_under(400)
    columns.offer([low, high])
    area = scrolling(columns, None)
    qtbot.addWidget(area)
    area.show()
    scrolls = []
    # The high block joins the low one, and the page outgrows the area, once there is room for both.
    for width in range(230, 270):
        area.resize(width, 100)
        qtbot.wait(2)
        scrolls.append(area.verticalScrollBar().maximum() > 0)
        assert scrolls[-1] == high.isVisible()
    assert scrolls == sorted(scrolls)
    assert set(scrolls) == {False, True}


def test_the_bar_shows_only_when_it_is_needed_and_leaves_the_page_its_width(user, qtbot):
    block = block_of(200)
    area = scrolling(block, None)
    qtbot.addWidget(area)
    area.show()
    widths, colours = [], []
    for height in (400, 100, 400):
        area.resize(300, height)
        qtbot.wait(2)
        picture = area.grab().toImage()
        widths.append(block.width())
        colours.append(len({picture.pixel(x, 12) for x in range(picture.width() - 10, picture.width())}))
    assert widths[0] == widths[1] == widths[2]
    assert colours == [1, 2, 1]
