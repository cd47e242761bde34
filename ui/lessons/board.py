"""The board shows a scene of text alone, in large type, where the lab would be."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from mllab.lessons.glossary import Glossary
from mllab.lessons.lesson import Scene

from ..style.look import styled
from ..widgets.basic import Paper, column, discard, label, row, scrolling
from .passage import Passage

_WIDEST = 720


class Board(Paper):
    def __init__(self) -> None:
        super().__init__()
        self._page: QWidget | None = None
        self._place = row(None, None)
        self.scroller = scrolling(None, self._place, None)
        column(self.scroller, on=self, margins=(12, 12, 12, 12))

    def show_scene(self, scene: Scene, formulas: Mapping[str, bytes], glossary: Glossary | None = None) -> None:
        discard(self._page)
        self._page = QWidget()
        self._page.setObjectName("board")
        styled(self._page.setMaximumWidth, _WIDEST)
        title = label(scene.title, "brand", wrap=True)
        column(title, Passage(scene.text, formulas, glossary), spacing=14, on=self._page)
        self._place.insertWidget(1, self._page, stretch=1)
        self.scroller.verticalScrollBar().setValue(0)
