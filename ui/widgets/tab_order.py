"""Tab follows the layout, however late a control was made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QScrollArea, QSplitter, QWidget


def order_tabs(window: QWidget) -> None:
    for first, second in pairwise(tab_stops(window)):
        QWidget.setTabOrder(first, second)


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
        return
    for part in _parts(widget):
        if part and not part.isHidden():
            yield from tab_stops(part)


def _parts(widget: QWidget) -> list[QWidget | None]:
    if isinstance(widget, QScrollArea):
        return [widget.widget()]
    if isinstance(widget, QSplitter):
        return [widget.widget(place) for place in range(widget.count())]
    return list(_laid_out(layout)) if (layout := widget.layout()) else []


def _laid_out(layout: QLayout) -> Iterator[QWidget | None]:
    places = list(range(layout.count()))
    if isinstance(layout, QGridLayout):
        places.sort(key=layout.getItemPosition)  # type: ignore[arg-type]
    for item in filter(None, map(layout.itemAt, places)):
        yield from _laid_out(inner) if (inner := item.layout()) else [item.widget()]
