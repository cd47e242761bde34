"""Each of the three panels has a title that chooses what it shows."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.scene.messages import CODE

from ..document.document import Document
from ..style.look import look, px, styled, type_size
from ..widgets.basic import Paper, Picker, column
from .code_view import CodeView
from .corner import Corner
from .listing_view import ListingView
from .titled_view import TitledView

_FIGURE_TYPE = 11
NO_MODEL = nothing_to_show("There is no model yet.")


def figure_height(view: TitledView) -> int:
    """Return the height inside ordinary axes, at the scale at which a figure's text has its usual size."""
    return round(max(view.height() - px(76), 20) / look.scale * _FIGURE_TYPE / type_size(_FIGURE_TYPE))


class Panel(Paper):
    code_chosen = Signal(bool)
    """The user has turned this panel to the code, or away from it."""

    def __init__(self, document: Document, place: int) -> None:
        super().__init__()
        self._document = document
        self._place = place
        self.title = Picker("Panel", self._choose, "What this panel shows.")
        self.title.setObjectName("title")
        self.corner = Corner()
        self.enlarge = self.corner.enlarge
        self.view = TitledView(document, self.title, self.corner)
        self.view.dial.moved.connect(self._move_dial)
        self.view.turn_back.clicked.connect(lambda wanted: self.view.show_pinned(self.title.currentData(), wanted))
        self.figure_view = self.view.figure_view
        column(self.view, on=self, margins=(6, 5, 6, 4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.view.top.setStretch(0, 1000)
        self.view.top.setStretch(1, 1)
        self.show_nothing()
        styled(self._fit_title)

    @property
    def listing_view(self) -> ListingView:
        return self.view.listing_view

    @property
    def code_view(self) -> CodeView:
        return self.view.code_view

    @property
    def shown_title(self) -> str:
        """Return the title that was asked for until a model has answered."""
        return self.title.currentData() if self.title.count() > 1 else self._document.view.panels[self._place]

    def hasHeightForWidth(self) -> bool:
        """Stacked panels share the height equally, whatever their captions would like."""
        return False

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
        if involves_code:
            self.code_chosen.emit(title == CODE)
