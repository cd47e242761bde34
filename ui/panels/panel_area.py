"""The three panels lie in a row or stand in a stack. Each that is out of view has a tab."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from ..style.look import styled
from ..widgets.basic import Paper, button, column, row
from .panel import Panel


class PanelArea(QWidget):
    tab_chosen = Signal(int)

    def __init__(self, panels: Sequence[Panel], gap: int) -> None:
        super().__init__()
        self._panels = panels
        self.tabs = [
            button(
                "Panel",
                "Show this panel in place of the one above.",
                partial(self.tab_chosen.emit, place),
                style="quiet",
            )
            for place in range(len(panels))
        ]
        self._tab_row = Paper()
        self._tab_row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row(*self.tabs, None, spacing=10, on=self._tab_row, margins=(7, 0, 7, 0))
        self._line = row(spacing=gap)
        for panel in panels:
            self._line.addWidget(panel, stretch=1)
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        whole = column(self._line, self._tab_row, on=self)
        whole.setStretch(0, 1)
        styled(whole.setSpacing, 2)
        self._tab_row.hide()

    def show_only(self, places: Collection[int], stacked: bool, with_tabs: bool) -> None:
        self._line.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)
        for place, (panel, tab) in enumerate(zip(self._panels, self.tabs, strict=True)):
            panel.setVisible(place in places)
            tab.setVisible(place not in places)
        self._tab_row.setVisible(with_tabs and len(places) < len(self._panels))

    def name_tabs(self) -> None:
        for panel, tab in zip(self._panels, self.tabs, strict=True):
            title = panel.title.currentText()
            tab.setText(title.replace("&", "&&"))
            tab.setAccessibleName(title)
