"""The line above the canvas shows the two errors and the legend."""

from math import ceil

import numpy as np
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from mllab.base.words import number
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Area, Dots
from mllab.model.measures import Measure, usual_measure
from mllab.scene.messages import NOISE_INK, Memberships, Picture, ViewState
from mllab.scene.plane import value_range

from ..style.look import look, px, styled
from ..widgets.basic import label, row, tip
from .legend import Legend, LegendEntry

_NARROW = 520
_REGION_TINT = 0.27
_MOST_LINES = 5
_MOST_NAMED_CLUSTERS = 15
_LINES_IN_A_HALL = 2
# The notes that begin so give way first. The picture would mislead without the others.
_DISPENSABLE = ("pick an object", "shade: confidence", "number:", "dashed:")


class Scoreboard(QWidget):
    """The errors lie at the legend's left end. Over a narrow canvas they are terse, and it flows under them."""

    def __init__(self) -> None:
        super().__init__()
        self._names = [label("", "muted"), label("", "muted")]
        self.train_error = label("", "figure")
        self.test_error = label("", "figure")
        self.legend = Legend(2, _MOST_LINES)
        self._measure = ""
        self._figures: object = None
        self._errors = QWidget(self)
        row(self._names[0], self.train_error, self._names[1], self.test_error, spacing=5, on=self._errors)
        row(self.legend, on=self, margins=(0, 2, 8, 0))
        self._errors.raise_()
        styled(self._place_errors)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_errors()

    def _place_errors(self) -> None:
        narrow = self.width() < px(_NARROW)
        for part, name in zip(("Train", "Test"), self._names, strict=True):
            name.setText(part if narrow and self._measure == "error" else f"{part} {self._measure}")
        for figure in (self.train_error, self.test_error):
            # A fixed size spares the window a new layout at every frame.
            figure.setFixedWidth(px(max(58 if narrow else 64, 12 * len(figure.text()))))
        width = self._errors.sizeHint().width()
        self._errors.setGeometry(0, 0, width, px(19 if narrow else 32))
        self.legend.keep_clear(ceil(width / look.scale), 1 if narrow else _MOST_LINES)

    def show_state(self, experiment: Experiment, view: ViewState, picture: Picture, piled: bool = False) -> None:
        measure = picture.measure or usual_measure(experiment.method.task)
        self._show_errors(measure, measure.text(picture.train_error), measure.text(picture.test_error))
        entries = legend_entries(experiment, view, picture, piled)
        self.legend.show_entries(self._shortened(entries) if look.least_type else entries)
        self.legend.setToolTip(tip(" · ".join(entry.text for entry in entries)))

    def _show_errors(self, measure: Measure, train: str, test: str) -> None:
        self.train_error.setText(train)
        self.test_error.setText(test)
        if (figures := (measure.short, measure.help, len(train), len(test))) != self._figures:
            self._figures = figures
            self._measure = measure.short
            for name in self._names:
                name.setToolTip(tip(measure.help))
            self._place_errors()

    def _shortened(self, entries: list[LegendEntry]) -> list[LegendEntry]:
        """In the large type of a hall, some notes are left to the tooltip, so that the canvas keeps its height."""
        for start in _DISPENSABLE:
            if self.legend.lines_for(entries) <= _LINES_IN_A_HALL:
                break
            entries = [entry for entry in entries if entry.shape or not entry.text.startswith(start)]
        return entries


def _cluster_entries(memberships: Memberships) -> list[LegendEntry]:
    inks = memberships.palette.tolist()
    named = inks if len(inks) <= _MOST_NAMED_CLUSTERS else inks[:5]
    entries = [LegendEntry(str(k), ink, "class") for k, ink in enumerate(named)]
    if len(named) < len(inks):
        entries.append(LegendEntry(f"… {len(inks):,} clusters in all"))
    if NOISE_INK in memberships.inks:
        entries.append(LegendEntry("noise", "muted", "cross"))
    return entries


def _with_region(entry: LegendEntry) -> LegendEntry:
    """Show a class's dot on a patch of its region."""
    nowhere = np.empty((0, 2))
    return entry._replace(samples=(Area(nowhere, entry.ink, _REGION_TINT), Dots(nowhere, entry.ink, shape="class")))


def legend_entries(experiment: Experiment, view: ViewState, picture: Picture, piled: bool = False) -> list[LegendEntry]:
    """`piled` says whether some objects share a spot on the canvas."""
    points = experiment.points
    present = np.flatnonzero(np.bincount(points.y[points.labelled])).tolist() if points.classes else []
    entries = [LegendEntry(picture.second_opinion, "ink")] if picture.second_opinion else []
    entries += [LegendEntry(str(points.classes[k]), k, "class") for k in present]
    if picture.memberships:
        entries += _cluster_entries(picture.memberships)
    if look.grey and picture.backdrop and not picture.backdrop.of_values:
        entries = [_with_region(entry) if isinstance(entry.ink, int) else entry for entry in entries]
    if picture.backdrop and (bar := picture.backdrop.bar):
        entries.append(LegendEntry(bar.text, shape="scale", span=(bar.left, bar.right)))
    heat_map = points.supervised and not points.classes and not points.is_curve
    if heat_map:
        entries.append(LegendEntry("{} to {}".format(*map(number, value_range(points))), shape="scale"))
    if view.test_points and experiment.testing.any():
        entries.append(LegendEntry("test", "ink", "square" if heat_map else "class", filled=False))
    gapped = points.eligible & ~experiment.answerable & ~np.isnan(points.places[:, 0] + points.places[:, 1])
    grey = []
    if not points.eligible.all() or experiment.hidden.any():
        grey.append("no label")
    if gapped.any():
        grey.append("has a gap")
    if grey:
        entries.append(LegendEntry(", or ".join(grey), "muted", "dot"))
    if view.errors and points.classes and picture.backdrop:
        entries.append(LegendEntry("error", "ink", "cross"))
    if piled:
        entries.append(LegendEntry("number: objects at one spot"))
    return [*entries, *map(LegendEntry, filter(None, (*picture.legend, picture.legend_hint)))]
