"""The summary of a table is a sheet of cards, one for each column. Its units are pixels, and y falls from 0."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from unicodedata import east_asian_width

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.words import class_name, counted
from mllab.data.column_summary import ColumnSummary
from mllab.figures.figure import Figure
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Text, rectangles, xy

_LEAST_WIDTH = 126
_LEAST_HEIGHT = 82
_MOST_HEIGHT = 190
_LINE = 14
_GUTTER = 18
_FADED = 0.25


@dataclass(frozen=True)
class Sheet:
    """A sheet places so many cards in an area, starting with the cards of line `first_line`."""

    cards: int
    width: float
    height: float
    first_line: int = 0

    @property
    def across(self) -> int:
        """Return the number of cards in a line. Where all fit, they are spread evenly over the lines."""
        most = max(int(self.width // _LEAST_WIDTH), 1)
        wanted = round(np.sqrt(self.cards * self.width / max(self.height, 1) / 1.7))
        across = min(max(wanted, -(-self.cards // self._room), 1), most)
        lines = max(-(-self.cards // across), 1)
        return max(-(-self.cards // lines), 1) if lines <= self._room else across

    @property
    def _room(self) -> int:
        return max(int(self.height // _LEAST_HEIGHT), 1)

    @property
    def lines(self) -> int:
        return -(-self.cards // self.across)

    @property
    def lines_on_view(self) -> int:
        return max(min(self.lines, self._room), 1)

    @property
    def on_view(self) -> range:
        first = self.first_line * self.across
        return range(first, min(first + self.lines_on_view * self.across, self.cards))

    def card(self, place: int) -> Bounds:
        line, within = divmod(place, self.across)
        width = self.width / self.across
        height = min(self.height / self.lines_on_view, _MOST_HEIGHT)
        top = -(line - self.first_line) * height
        return Bounds(within * width, (within + 1) * width - _GUTTER, top - height, top)

    def histogram(self, place: int) -> Bounds:
        """Two lines of text stand above a card's bars, and one below."""
        card = self.card(place)
        return card._replace(bottom=card.bottom + _LINE + 7, top=card.top - 2 * _LINE - 4)

    def card_at(self, spot: Floats) -> int | None:
        """A card reaches into the gutter, so that a drag may begin just outside its bars."""
        for place in self.on_view:
            card = self.card(place)
            if card.left - _GUTTER / 2 <= spot[0] < card.right + _GUTTER / 2 and card.bottom <= spot[1] <= card.top:
                return place
        return None

    def bin_at(self, place: int, bins: int, x: float) -> int:
        card = self.card(place)
        return min(max(int((x - card.left) / (card.right - card.left) * bins), 0), bins - 1)


def summary_figure(columns: Sequence[ColumnSummary], sheet: Sheet, rows: int) -> Figure:
    has_choice = any(column.chosen.any() for column in columns)
    marks = [mark for place in sheet.on_view for mark in _card(columns[place], sheet, place, has_choice)]
    shown = sheet.on_view
    caption = f"{counted(rows, 'row')}, {counted(len(columns), 'column')}"
    if len(shown) < len(columns):
        caption += f", of which {shown.start + 1:,} to {shown.stop:,} are shown"
    window = Bounds(0, sheet.width, -sheet.height, 0)
    return Figure(marks, window, caption=caption + ".", legend=_class_counts(columns))


def summary_numbers(columns: Sequence[ColumnSummary]) -> dict[str, Array]:
    """Make a table with a row for each bin of each column. An empty column has one row, without a bin."""
    classes = _classes(columns)
    header = ["column", "role", "kind", "least", "greatest", "gaps", "value", "from", "below", "rows"]
    header += [f"rows of {name}" for name in classes]
    table: list[list[object]] = []
    for column in columns:
        facts = [column.name, column.role, column.kind, column.low, column.high, column.gaps]
        for place, counts in enumerate(column.counts.T.tolist()):
            where = [column.labels[place], None, None] if column.labels else [None, *column.edges[place : place + 2]]
            table.append([*facts, *where, sum(counts), *counts[:-1]])
        if column.kind == "empty":
            table.append([*facts, None, None, None, 0, *[0] * len(classes)])
    return dict(zip(header, np.array(table, dtype=object).T, strict=True))


def bins_in_words(columns: Sequence[ColumnSummary], place: int, first: int, last: int) -> str:
    """Say which values some neighbouring bins hold, and how many rows of each class."""
    column = columns[place]
    if column.kind == "empty":
        return f"{column.name} has only gaps."
    if not column.labels:
        values = f"from {column.edges[first]:.12g} to under {column.edges[last + 1]:.12g}"
    elif column.kind == "integer" and last > first:
        values = f"from {column.labels[first]} to {column.labels[last]}"
    else:
        values = "= " + " or ".join(column.labels[first : last + 1])
    counts = column.counts[:, first : last + 1].sum(axis=1)
    parts = [f"{class_name(name)}: {counts[k]:,}" for k, name in enumerate(_classes(columns)) if counts[k]]
    by_class = f" ({', '.join(parts)})" if parts and column.kind != "classes" else ""
    return f"{column.name} {values}: {counted(int(counts.sum()), 'row')}{by_class}."


def _classes(columns: Sequence[ColumnSummary]) -> tuple[str, ...]:
    return columns[0].labels if columns[0].kind == "classes" else ()


def _class_counts(columns: Sequence[ColumnSummary]) -> list[tuple[str, Ink]]:
    target = columns[0]
    if target.kind != "classes":
        return []
    counts = target.counts.sum(axis=0).tolist()
    legend: list[tuple[str, Ink]] = [(f"{class_name(name)}: {counts[k]:,}", k) for k, name in enumerate(target.labels)]
    return [*legend, (f"no class: {target.gaps:,}", "muted")] if target.gaps else legend


def _card(column: ColumnSummary, sheet: Sheet, place: int, has_choice: bool) -> list[Mark]:
    card = sheet.card(place)
    box = sheet.histogram(place)
    width = card.right - card.left
    kind = column.kind if column.low != column.high else "constant"
    about = kind if column.role == "feature" else f"{column.role}, {kind}"
    gaps = counted(column.gaps, "gap") if column.gaps else ""
    second_line = card.top - 1.6 * _LINE
    if not gaps and _width(about + "no gaps") + 8 < width:
        gaps = "no gaps"
    if _width(about + gaps) + 8 > width and column.role != "feature":
        about = column.role
    name_ink: Ink = "muted" if column.role == "unused" else "ink"
    marks: list[Mark] = [
        _text(card.left, card.top - 0.6 * _LINE, column.name, width, "start", name_ink),
        _text(card.left, second_line, about, width - _width(gaps) - 4, "start"),
        _text(card.right, second_line, gaps, width, "end", "accent" if column.gaps else "muted"),
        Line(xy([box.left, box.right], box.bottom), "faint"),
    ]
    if column.counts.any():
        marks += _stacked_bars(column, box, has_choice)
    return [*marks, *_axis(column, box)]


def _stacked_bars(column: ColumnSummary, box: Bounds, has_choice: bool) -> list[Mark]:
    """The chosen rows lie at the foot of each bar, and the others are faded above them."""
    layers = np.vstack([column.chosen, column.counts - column.chosen])
    groups = len(column.counts)
    totals = layers.sum(axis=0)
    sides = np.linspace(box.left, box.right, len(totals) + 1)
    margin = (sides[1] - sides[0]) * (0.12 if column.labels else 0.0)
    # A bar of a few rows among many is still two pixels high, so that an outlier shows.
    heights = layers * np.maximum((box.top - box.bottom) / totals.max(), 2 / np.maximum(totals, 1))
    tops = box.bottom + heights.cumsum(axis=0)
    inks: list[Ink] = [*range(groups - 1), "muted" if groups > 1 else "terrain"]
    bars: list[Mark] = []
    for layer in np.flatnonzero(layers.any(axis=1)).tolist():
        filled = layers[layer] > 0
        low = xy(sides[:-1] + margin, tops[layer] - heights[layer])[filled]
        high = xy(sides[1:] - margin, tops[layer])[filled]
        opacity = _FADED if has_choice and layer >= groups else 1.0
        bars.append(Area(rectangles(low, high), inks[layer % groups], opacity, crisp=True))
    return bars


def _axis(column: ColumnSummary, box: Bounds) -> list[Text]:
    """Name each bar if there is room, and otherwise give the range or the number of values."""
    y = box.bottom - 0.6 * _LINE
    width = box.right - box.left
    middle = box.left + width / 2
    if column.kind == "empty":
        return []
    if column.labels:
        each = width / len(column.labels)
        may_be_cut = column.kind in ("text", "classes") and each > 32
        if may_be_cut or max(map(_width, column.labels)) + 3 < each:
            return [_text(box.left + (k + 0.5) * each, y, text, each - 2) for k, text in enumerate(column.labels)]
    if column.kind in ("text", "classes"):
        return [_text(middle, y, f"{len(column.labels):,} {'values' if column.kind == 'text' else 'classes'}", width)]
    # A narrow range far from zero, as of dates, needs more digits to tell its ends apart.
    shared = int(np.log10(max(abs(column.high) / ((column.high - column.low) or np.inf), 1)))
    for digits in range(10 if column.kind == "integer" else 4 + shared, 1, -1):
        low, high = f"{column.low:.{digits}g}", f"{column.high:.{digits}g}"
        if _width(low + high) + 8 < width:
            break
    return [_text(box.left, y, low, width, "start"), _text(box.right, y, high, width, "end")]


def _text(
    x: float, y: float, text: str, room: float, align: Literal["start", "middle", "end"] = "middle", ink: Ink = "muted"
) -> Text:
    """Place a text, with an ellipsis for what has no room."""
    text = " ".join(text[:100].split())
    while len(text) > 1 and _width(text) > room:
        text = text.removesuffix("…")[:-1] + "…"
    if align == "start":
        return Text(xy(max(x - 4, 0), y), ink, text=text, anchor="right")
    if align == "end":
        return Text(xy(x + 4, y), ink, text=text, anchor="left")
    return Text(xy(x, y), ink, text=text)


def _width(text: str) -> float:
    """Estimate a text's width in pixels."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "mwMW@%…" or east_asian_width(letter) in "WF":
        return 11.0
    if letter in " .,:;'|!ijlI":
        return 3.2
    if letter in "frt()-_":
        return 4.8
    return 8.0 if letter.isupper() else 6.7
