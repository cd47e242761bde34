"""This view shows a figure, a table or code with its title, legend, buttons and caption, and obeys the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStackedLayout, QWidget

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.figures.figure import Code, Figure, Listing, nothing_to_show, with_hint
from mllab.figures.handle import Handle, OptionHandle, Options
from mllab.figures.marks import Dots
from mllab.figures.working import Working

from ..canvas.figure_sketch import FigureSketch
from ..canvas.legend import Legend, figure_entries
from ..canvas.tools import Tools
from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import button, column, label, row
from ..widgets.lines import ALL_LINES, Lines
from .blackboard import Blackboard
from .code_view import CodeView
from .dial_row import DialRow
from .figure_view import FigureView
from .listing_view import ListingView

Page = TypeVar("Page", bound=QWidget)
_HIDDEN = nothing_to_show("The model is hidden.")
_CAPTION_SHARE = 0.27
_MOST_CAPTION_LINES = 6


def _has_axes(content: Figure | Listing) -> bool:
    """A grid of named cells, such as a confusion matrix, is nothing to sketch a curve on."""
    return isinstance(content, Figure) and bool(content.x_label) and not (content.x_ticks and content.y_ticks)


def _bare_axes(content: Figure | Listing, plane: Sequence[str]) -> Figure:
    """Leave of a figure only what a class needs to sketch its guess on: its axes and, in the plane, the points."""
    if not (isinstance(content, Figure) and _has_axes(content)):
        return _HIDDEN
    is_plane = (content.x_label, content.y_label) == tuple(plane)
    return Figure(
        [mark for mark in content.marks if is_plane and isinstance(mark, Dots) and mark.are_objects],
        content.window,
        content.x_label,
        content.y_label,
        hint="Sketch your guess with the pen (D).",
        ratio=content.ratio,
        x_ticks=content.x_ticks,
        y_ticks=content.y_ticks,
    )


class TitledView(QWidget):
    options_set = Signal(object)
    """It carries a study's options, as this view's dial or handle has changed them."""

    def __init__(self, document: Document, title: QWidget, *buttons: QWidget) -> None:
        super().__init__()
        self._document = document
        self._gesture = object()
        self._handle: Handle[Any] | None = None
        self._held: Handle[Any] | None = None
        self.options: Options = {}
        self._content: Figure | Listing = _HIDDEN
        self._concealed = False
        self._is_exported = False
        self.sketch: FigureSketch | None = None
        self.figure_view = FigureView()
        self.legend = Legend(1, 1, pixels=11)
        self.long_legend = Legend(1, 3, pixels=11)
        self.caption = Lines("caption", 1, 2)
        self.pin = button(
            "", "Pin this run, to race it against another optimiser.", self._pin, picture="pin", style="quiet"
        )
        self.race = button(
            "Race",
            "Race GD, SGD, momentum and Adam, each at its best rate. Click again to end the race.",
            self._race,
            style="quiet",
            checkable=True,
        )
        self.turn_back = button(
            "",
            "Show the pinned model here, or the present one.",
            lambda: None,
            picture="ghost",
            style="quiet",
            checkable=True,
        )
        self.reset = button("", "Undo what was set in this figure.", self._reset, picture="reset", style="quiet")
        self.copy = button("", "Copy this as text.", self._copy, picture="copy", style="quiet")
        self.dial = DialRow()
        self._pages = QStackedLayout()
        self._veil = label("Computing…", "veil", parent=self)
        self._veil.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._veil.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._veil.hide()
        self._pages.addWidget(self.figure_view)
        self._link(self.figure_view)
        self.figure_view.handle_dragged.connect(self._drag)
        self.figure_view.handle_released.connect(self._release)
        self.dial.moved.connect(self._move_dial)
        self.top = row(
            title, self.legend, self.turn_back, self.race, self.pin, self.reset, self.copy, *buttons, spacing=2
        )
        styled(title.setMinimumHeight, 22)
        column(self.top, self.long_legend, self._pages, self.dial, self.caption, spacing=0, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.figure_view.moved.connect(self._place_legend)
        self.legend.resized.connect(self._place_legend)

    # Most views only ever show figures, so the other pages are built when first wanted.
    @cached_property
    def listing_view(self) -> ListingView:
        view = self._add_page(ListingView())
        self._link(view)
        view.row_clicked.connect(self._take_row)
        return view

    @cached_property
    def code_view(self) -> CodeView:
        return self._add_page(CodeView())

    @cached_property
    def blackboard(self) -> Blackboard:
        return self._add_page(Blackboard())

    def _add_page(self, page: Page) -> Page:
        self._pages.addWidget(page)
        return page

    def _link(self, view: FigureView | ListingView) -> None:
        view.chosen.connect(self._document.choose)
        view.pointed.connect(lambda part: self._document.look(part=part))

    def show_pinned(self, title: str, wanted: bool) -> None:
        """Turn the view with this title back to the pinned model, or forward to the present one."""
        others = tuple(each for each in self._document.view.turned_back if each != title)
        self._document.look(turned_back=(*others, title) if wanted else others)

    def allow_sketching(self, tools: Tools) -> None:
        self.sketch = FigureSketch(self.figure_view, tools)

    @property
    def has_axes(self) -> bool:
        return _has_axes(self._content)

    def conceal(self, concealed: bool) -> None:
        if concealed != self._concealed:
            self._concealed = concealed
            self.show_content(self._content)

    def show_content(self, content: Figure | Listing) -> None:
        self._content = content
        if self._concealed:
            content = _bare_axes(content, self._document.experiment.points.axis_names)
        self._handle = content.handle
        now = self._document.experiment
        edited: Any = self.options if isinstance(content.handle, OptionHandle) else now
        self._veil.hide()
        self.caption.say(content.caption if self._is_exported else with_hint(content.caption, content.hint))
        self.pin.setVisible(bool(content.handle and content.handle.pinned(edited)))
        self.race.setVisible(bool(content.handle and content.handle.raced(edited)))
        self.race.setChecked(now.racing)
        self.turn_back.setVisible(content.is_pinned is not None)
        self.turn_back.setChecked(bool(content.is_pinned))
        self.reset.setVisible(bool(content.handle and content.handle.reset(edited) != edited))
        self.dial.show_dial(content.dial if isinstance(content, Figure) else None)
        self.copy.setVisible(isinstance(content, Listing))
        if isinstance(content, Figure):
            self._pages.setCurrentWidget(self.figure_view)
            self.figure_view.show_figure(content)
            if self.sketch:
                self.sketch.follow(content)
        elif isinstance(content, Code):
            self._pages.setCurrentWidget(self.code_view)
            self.code_view.show_code(content)
        elif isinstance(content, Working):
            self._pages.setCurrentWidget(self.blackboard)
            self.blackboard.show_working(content)
        else:
            self._pages.setCurrentWidget(self.listing_view)
            self.listing_view.show_listing(content)
        if self._is_exported:
            for control in (self.dial, *self.findChildren(QPushButton)):
                control.hide()
        self._place_legend()

    def prepare_for_export(self) -> None:
        """Nothing can be done in an export, so it has no hints or controls. It has no tooltips, so nothing is cut."""
        self._is_exported = True
        self.figure_view.hints = False
        self.caption.set_most_lines(ALL_LINES)
        self.long_legend.show_whole()
        for page in (self.listing_view, self.blackboard, self.code_view):
            page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def overflow(self) -> QSize:
        """Say how much wider and higher the view would have to be for a table, a calculation or code to show whole."""
        page = self._pages.currentWidget()
        if page is self.code_view:
            return self.code_view.overflow()
        if page is self.blackboard:
            return QSize(0, max(ceil(self.blackboard.document().size().height()) - self.blackboard.height(), 0))
        if page is self.listing_view:
            table = self.listing_view
            needed = QSize(table.horizontalHeader().length(), table.verticalHeader().length())
            return (needed - table.viewport().size()).expandedTo(QSize(0, 0))
        return QSize(0, 0)

    def leave_out_cut_rows(self) -> None:
        """A table that cannot be scrolled ends with a whole row, and says how many it has."""
        table = self.listing_view
        if self._pages.currentWidget() is table and self.overflow().height():
            rows = table.listing.rows
            # The caption may take one more line.
            fitting = max(table.rowAt(table.viewport().height() - self.caption.fontMetrics().lineSpacing() - 1), 0)
            table.show_listing(replace(table.listing, rows=rows[:fitting]))
            self.caption.say(with_hint(table.listing.caption, f"{fitting:,} of the {len(rows):,} rows are shown."))

    def figure_aspect(self) -> float:
        """Return the width over the height of the area inside ordinary axes."""
        return round(max(self.width() - px(61), 20) / max(self.height() - px(76), 20), 2)

    def mark_stale(self) -> None:
        """Fade what is shown, so that it is not taken for the present model's."""
        self._veil.setGeometry(0, self._pages.geometry().top(), self.width(), self.height())
        self._veil.raise_()
        self._veil.show()

    def resizeEvent(self, event: object) -> None:
        lines = int(_CAPTION_SHARE * self.height() / self.caption.fontMetrics().lineSpacing())
        self.caption.set_most_lines(ALL_LINES if self._is_exported else min(max(lines, 2), _MOST_CAPTION_LINES))
        self._place_legend()

    def _place_legend(self) -> None:
        figure = self.figure_view.figure
        shown = figure if self._pages.currentWidget() is self.figure_view else None
        entries = figure_entries(shown) if shown else []
        # A legend too long for the title's line gets one of its own.
        crowded = not self.legend.holds(entries)
        self.legend.show_entries([] if crowded else entries)
        self.long_legend.setVisible(crowded)
        self.long_legend.show_entries(entries if crowded else [])

    def _edit(self, handle: Handle[Any], change: Callable[[Any], Any], gesture: object = None) -> None:
        if isinstance(handle, OptionHandle):
            self.options_set.emit(change(self.options))
            return
        try:
            changed = change(self._document.experiment)
        except InputError:
            # The value conflicts with another setting, as a disabled choice does.
            return
        self._document.edit(changed or self._document.experiment, handle.name, gesture)

    def _drag(self, figure: Figure, place: Floats) -> None:
        if figure.handle:
            handle = self._held = self._held or figure.handle.grabbed(place)
            if figure.ratio and not isinstance(handle, OptionHandle):
                self._document.look(weight_window=figure.window)
            self._edit(handle, lambda now: handle.dragged(now, place), self._gesture)

    def _move_dial(self, value: float) -> None:
        if isinstance(self._content, Figure) and (dial := self._content.dial) and dial.option:
            self.options_set.emit({**self.options, dial.option: f"{value:g}"})

    def _release(self) -> None:
        self._held = None
        self._gesture = object()
        self._document.look(weight_window=None)

    def _take_row(self, index: int) -> None:
        if handle := self._handle:
            self._edit(handle, lambda now: handle.dragged(now, np.array([0.0, index])))

    def _copy(self) -> None:
        if self._pages.currentWidget() is self.code_view:
            self.code_view.copy()
        elif self._pages.currentWidget() is self.blackboard:
            self.blackboard.copy_all()
        else:
            self.listing_view.copy()

    def _pin(self) -> None:
        if self._handle:
            self._edit(self._handle, self._handle.pinned)

    def _race(self) -> None:
        if self._handle:
            self._edit(self._handle, self._handle.raced)

    def _reset(self) -> None:
        if self._handle:
            self._edit(self._handle, self._handle.reset)
