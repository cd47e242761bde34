"""Each of the three panels has a title that chooses what it shows."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.scene.messages import CODE

from ..document.document import Document
from ..style.look import styled
from ..widgets.basic import Paper, Picker, button, column
from .titled_view import TitledView

NO_MODEL = nothing_to_show("There is no model yet.")


class Panel(Paper):
    def __init__(self, document: Document, place: int) -> None:
        super().__init__()
        self._document = document
        self._place = place
        self.title = Picker("Panel", self._choose, "What this panel shows.")
        self.title.setObjectName("title")
        self.enlarge = button(
            "",
            "Enlarge this panel, or bring the others back.",
            lambda: None,
            picture="fit",
            style="quiet",
            checkable=True,
        )
        self.view = TitledView(document, self.title, self.enlarge)
        self.view.dial.moved.connect(self._move_dial)
        self.figure_view = self.view.figure_view
        self.listing_view = self.view.listing_view
        self.code_view = self.view.code_view
        column(self.view, on=self, margins=(8, 5, 8, 4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.view.top.setStretch(0, 1000)
        self.view.top.setStretch(1, 1)
        self.show_nothing()
        styled(self._fit_title)

    @property
    def shows_large_code(self) -> bool:
        return self.enlarge.isChecked() and self._document.view.panels[self._place] == CODE

    def take_into_title_row(self, widget: QWidget) -> None:
        self.view.top.insertWidget(2, widget, stretch=1000)

    def show_nothing(self) -> None:
        title = self.title.currentData() or "Panel"
        self.show_content([title], title, NO_MODEL)

    def show_content(
        self, offered: Sequence[str], title: str, content: Figure | Listing, headings: Mapping[str, str] = {}
    ) -> None:
        self.title.offer({each: each for each in offered}, title, headings)
        self.figure_view.setAccessibleName(title)
        self._fit_title()
        self.view.show_content(content)

    def _move_dial(self, value: float) -> None:
        dials = dict(self._document.view.dials) | {self.title.currentData(): value}
        self._document.look(dials=tuple(dials.items()))

    def _fit_title(self) -> None:
        """In a narrow panel it gives way to the buttons."""
        self.title.setMaximumWidth(self.title.needed_width())

    def _choose(self, title: str) -> None:
        titles = list(self._document.view.panels)
        involves_code = CODE in (title, titles[self._place])
        titles[self._place] = title
        self._document.look(panels=tuple(titles))
        # Code cannot be read in a third of a row, so it comes enlarged, and gives the room back as it goes.
        if involves_code:
            self.enlarge.setChecked(title == CODE)
