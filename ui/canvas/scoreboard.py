"""The line above the canvas shows the two errors and the legend."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from mllab.base.words import number
from mllab.evaluation.experiment import Experiment
from mllab.model.measures import usual_measure
from mllab.scene.messages import Picture, ViewState
from mllab.scene.plane import value_range

from ..style.look import px, styled
from ..widgets.basic import label, row, tip
from .legend import Legend, LegendEntry

_LEAST_FOR_ONE_ROW = 520
_FIGURE_HEIGHT = 22


class Scoreboard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._names = [label("", "muted"), label("", "muted")]
        self.train_error = label("", "figure")
        self.test_error = label("", "figure")
        self.legend = Legend(2, 5)
        line = row(spacing=5)
        for name, figure in zip(self._names, (self.train_error, self.test_error), strict=True):
            # A fixed size spares the window a new layout at every frame.
            styled(figure.setFixedSize, 64, _FIGURE_HEIGHT)
            line.addWidget(name, alignment=Qt.AlignmentFlag.AlignVCenter)
            line.addWidget(figure)
        line.addStretch()
        self._parts = row(line, self.legend, spacing=0, on=self, margins=(0, 0, 8, 0))
        self._parts.setStretch(1, 1)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Over a narrow canvas the legend goes under the errors, where it needs fewer lines."""
        narrow = self.width() < px(_LEAST_FOR_ONE_ROW)
        direction = QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight
        if direction != self._parts.direction():
            self._parts.setDirection(direction)
            self.legend.set_least_lines(1 if narrow else 2)

    def show_state(self, experiment: Experiment, view: ViewState, picture: Picture, piled: bool = False) -> None:
        measure = picture.measure or usual_measure(experiment.method.task)
        figures = (self.train_error, picture.train_error), (self.test_error, picture.test_error)
        for part, name, (figure, error) in zip(("Train", "Test"), self._names, figures, strict=True):
            name.setText(f"{part} {measure.short}")
            name.setToolTip(tip(measure.help))
            text = measure.text(error)
            styled(figure.setFixedSize, max(64, 12 * len(text)), _FIGURE_HEIGHT)
            figure.setText(text)
        self.legend.show_entries(legend_entries(experiment, view, picture, piled))


def legend_entries(experiment: Experiment, view: ViewState, picture: Picture, piled: bool = False) -> list[LegendEntry]:
    """`piled` says whether some objects share a spot on the canvas."""
    points = experiment.points
    present = np.flatnonzero(np.bincount(points.y[points.labelled])).tolist() if points.classes else []
    entries = [LegendEntry(str(points.classes[k]), k, "class") for k in present]
    if picture.memberships:
        entries += [LegendEntry(str(k), ink, "class") for k, ink in enumerate(picture.memberships.palette.tolist())]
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
    return [*entries, *map(LegendEntry, picture.legend)]
