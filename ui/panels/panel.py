"""One panel: a title that chooses what it shows, a figure or a table, and a caption."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStackedLayout

from mllab.contract.figures import Figure, Listing, nothing_to_show
from mllab.experiment import MOST_PINNED

from ..canvas.legend import Entry, Legend
from ..controls.widgets import Card, Picker, button, column, label, row, tip
from ..document import Document
from .figure_view import FigureView
from .listing_view import ListingView


class Panel(Card):
    def __init__(self, document: Document, place: int) -> None:
        super().__init__()
        self._document, self._place, self._gesture = document, place, object()
        self.title = Picker("Panel", self._choose, "What this panel shows.")
        self.title.setObjectName("title")
        self.legend, self.caption = Legend(lines=1, pixels=11), label("", "caption")
        self.caption.setFixedHeight(15)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.figure_view, self.listing_view = FigureView(), ListingView()
        self.long_legend = Legend(lines=1, pixels=11)
        self.long_legend.setParent(self.figure_view)
        self.long_legend.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.pin = button(
            "", "Pin this run, to race it against another optimiser.", self._pin, picture="pin", style="quiet"
        )
        self.unpin = button(
            "", "Remove the pinned runs and the chosen start.", self._unpin, picture="reset", style="quiet"
        )
        self.copy = button("", "Copy the table.", self.listing_view.copy, picture="copy", style="quiet")
        self._pages = QStackedLayout()
        for view in (self.figure_view, self.listing_view):
            self._pages.addWidget(view)
            view.picked.connect(document.pick)
            view.pointed.connect(lambda part: document.look(part=part))
        self.figure_view.start_dragged.connect(self._drag_start)
        self.figure_view.start_released.connect(self._release_start)
        top = row(self.title, self.legend, self.pin, self.unpin, self.copy, spacing=2)
        column(top, self._pages, self.caption, spacing=0, on=self).setContentsMargins(8, 5, 8, 4)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_nothing()

    def figure_aspect(self) -> float:
        """Of the area inside ordinary axes."""
        return round(max(self.figure_view.width() - 58, 20) / max(self.figure_view.height() - 39, 20), 2)

    def show_nothing(self) -> None:
        title = self.title.currentData() or "Panel"
        self.show_content([title], title, nothing_to_show("There is no model yet."))

    def show_content(self, offered: Sequence[str], title: str, content: Figure | Listing) -> None:
        self.title.offer({each: each for each in offered}, title)
        self.title.setFixedWidth(int(self.title.fontMetrics().horizontalAdvance(title) * 1.04) + 30)
        room = self.caption.width()
        self.caption.setText(self.caption.fontMetrics().elidedText(content.caption, Qt.TextElideMode.ElideRight, room))
        self.caption.setToolTip(tip(content.caption))
        figure = content if isinstance(content, Figure) else None
        self._pages.setCurrentWidget(self.figure_view if figure else self.listing_view)
        starter, now = figure and figure.starter, self._document.experiment
        self.pin.setVisible(bool(starter and starter.pinnable))
        self.unpin.setVisible(bool(starter and (now.pinned or now.method.start)))
        self.copy.setVisible(not figure)
        # A legend too long for the title's line lies over the figure.
        entries = [Entry(text, ink) for text, ink in figure.legend] if figure else []
        crowded = not self.legend.holds(entries)
        self.legend.show_entries([] if crowded else entries)
        self.long_legend.show_entries(entries if crowded else [])
        self.long_legend.setGeometry(0, 0, self.figure_view.width() - 8, self.long_legend.height())
        if isinstance(content, Figure):
            self.figure_view.show_figure(content)
        else:
            self.listing_view.show_listing(content)

    def _choose(self, title: str) -> None:
        titles = list(self._document.view.panels)
        titles[self._place] = title
        self._document.look(panels=tuple(titles))

    def _drag_start(self, weights: tuple[float, ...]) -> None:
        if self._document.view.weight_window is None and self.figure_view.figure:
            self._gesture = object()
            self._document.look(weight_window=self.figure_view.figure.window)
        self._document.set_method(replace(self._document.experiment.method, start=weights), "Start", self._gesture)

    def _release_start(self) -> None:
        self._document.look(weight_window=None)

    def _pin(self) -> None:
        now = self._document.experiment
        if now.method not in now.pinned:
            self._document.edit(replace(now, pinned=(*now.pinned, now.method)[-MOST_PINNED:]), "Pin run")

    def _unpin(self) -> None:
        now = self._document.experiment
        self._document.edit(replace(now, pinned=(), method=replace(now.method, start=())), "Reset weight space")
