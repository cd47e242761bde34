"""In the Data mode this strip shows the editable table, and the points as the model sees them."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.scene.messages import PREPARED_DATA

from ..document.document import Document
from ..widgets.basic import Paper, column, label, row
from .points_table import PointsTable
from .titled_view import TitledView


class DataStrip(QWidget):
    def __init__(self, document: Document, gap: int) -> None:
        super().__init__()
        self.table = PointsTable(document)
        self.view = TitledView(document, label(PREPARED_DATA, "strong"))
        hint = label("Type into a cell; an empty one is a gap. Delete removes rows.", "caption", wrap=True)
        cards = Paper(), Paper()
        for card, parts in zip(cards, ((self.table, hint), (self.view,)), strict=True):
            column(*parts, spacing=2, on=card, margins=(8, 5, 8, 4))
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = row(*cards, spacing=gap, on=self)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
