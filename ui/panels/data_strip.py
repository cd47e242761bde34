"""In the Data mode this strip shows the editable table, and the points as the model sees them."""

from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from mllab.files.workspace import BESIDE, FILL, ROW
from mllab.scene.messages import PREPARED_DATA

from ..document.document import Document
from ..widgets.basic import Paper, column, label, row
from .corner import Corner
from .points_table import PointsTable
from .titled_view import TitledView


class DataStrip(QWidget):
    def __init__(self, document: Document, gap: int) -> None:
        super().__init__()
        self.table = PointsTable(document)
        self.corner = Corner()
        self.view = TitledView(document, label(PREPARED_DATA, "strong"), self.corner)
        self.view.turn_back.clicked.connect(lambda wanted: self.view.show_pinned(PREPARED_DATA, wanted))
        hint = label("Type into a cell; an empty one is a gap. Delete removes rows.", "caption", wrap=True)
        cards = Paper(), Paper()
        for card, parts in zip(cards, ((self.table, hint), (self.view,)), strict=True):
            column(*parts, spacing=2, on=card, margins=(8, 5, 8, 4))
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._cards = row(*cards, spacing=gap, on=self)
        self._cards.setStretch(0, 3)
        self._cards.setStretch(1, 2)

    def lay_out(self, layout: str) -> None:
        self.corner.show_state(layout != ROW, layout == FILL)
        stacked = layout == BESIDE
        self._cards.setDirection(QBoxLayout.Direction.TopToBottom if stacked else QBoxLayout.Direction.LeftToRight)
