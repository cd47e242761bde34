"""One of the three panels: an exhibit whose title chooses what it shows."""

from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy

from mllab.figures.figure import Figure, Listing, nothing_to_show

from ..document.document import Document
from ..style.look import styled
from ..widgets.basic import Card, Picker, button, column
from .titled_view import ExhibitView

NO_MODEL = nothing_to_show("There is no model yet.")


class Panel(Card):
    def __init__(self, document: Document, place: int) -> None:
        super().__init__()
        self._document, self._place = document, place
        self.title = Picker("Panel", self._choose, "What this panel shows.")
        self.title.setObjectName("title")
        self.enlarge = button(
            "",
            "Give this panel the whole row, or share it again.",
            lambda: None,
            picture="fit",
            style="quiet",
            checkable=True,
        )
        self.exhibit = ExhibitView(document, self.title, self.enlarge)
        self.figure_view, self.listing_view = self.exhibit.figure_view, self.exhibit.listing_view
        column(self.exhibit, on=self, margins=(8, 5, 8, 4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.exhibit.top.setStretch(0, 1000)
        self.exhibit.top.setStretch(1, 1)
        self.show_nothing()
        styled(self._fit_title)

    def show_nothing(self) -> None:
        title = self.title.currentData() or "Panel"
        self.show_content([title], title, NO_MODEL)

    def show_content(self, offered: Sequence[str], title: str, content: Figure | Listing) -> None:
        self.title.offer({each: each for each in offered}, title)
        self.figure_view.setAccessibleName(title)
        self._fit_title()
        self.exhibit.show_content(content)

    def _fit_title(self) -> None:
        """In a narrow panel it gives way to the buttons."""
        self.title.setMaximumWidth(self.title.needed_width())

    def _choose(self, title: str) -> None:
        titles = list(self._document.view.panels)
        titles[self._place] = title
        self._document.look(panels=tuple(titles))
