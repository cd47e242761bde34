"""Up to six canvases show the same points, each with a method of its own."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QVBoxLayout, QWidget

from mllab.data.rebalancing import AS_THEY_ARE
from mllab.evaluation.experiment import MOST_COMPARED
from mllab.model.measures import usual_measure
from mllab.scene.messages import Picture

from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import button, column, describe, row
from ..widgets.lines import ALL_LINES, Lines
from .canvas import Canvas
from .legend import Legend
from .pane import CanvasPane
from .scoreboard import legend_entries
from .tools import Tools


class ComparePane(CanvasPane):
    def __init__(self, document: Document, tools: Tools, most_abreast: int = 3) -> None:
        super().__init__(document, tools, [Canvas(small=True) for _ in range(MOST_COMPARED)])
        self._most_abreast = most_abreast
        places = range(MOST_COMPARED)
        self.titles = [button("", "", partial(self._choose, place), style="chip", checkable=True) for place in places]
        self.closers = [
            button("", "Remove this canvas.", partial(self._remove, place), picture="reset", style="quiet")
            for place in places
        ]
        self.errors = [Lines("caption", 1, 2) for _ in places]
        self.add = button("Add a canvas", "With a copy of the chosen method.", self._add, picture="plus", style="quiet")
        self.legend = Legend(1, 3)
        self._grid = QGridLayout()
        self._cells = [QWidget() for _ in places]
        self._columns: list[QVBoxLayout] = []
        styled(self._grid.setSpacing, 4)
        for place, cell in enumerate(self._cells):
            self.titles[place].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            top = row(self.titles[place], self.closers[place], spacing=1)
            top.setStretch(0, 1)
            self._columns.append(column(top, self.canvases[place], self.errors[place], spacing=0, on=cell))
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column(row(self.add, self.legend), self._grid, spacing=3, on=self, margins=(8, 5, 8, 4))
        self._count = 0
        self._titled_for: object = None
        document.edited.connect(self._follow_methods)
        self.canvases[0].moved.connect(self._show_contestants)
        self._show_contestants()

    def show_picture(self, place: int, picture: Picture) -> None:
        super().show_picture(place, picture)
        experiment = self.document.experiment
        measure = picture.measure or usual_measure(experiment.method.task)
        train, test = map(measure.text, (picture.train_error, picture.test_error))
        # Without answers, the methods side by side may each have another measure.
        name = "" if experiment.points.supervised else f"{measure.short}: "
        under_way = " · training…" if picture.training else ""
        beside = (
            f" · {picture.second_opinion}"
            if experiment.preparation.rebalance != AS_THEY_ARE and picture.second_opinion
            else ""
        )
        self.errors[place].say(f"{name}train {train} · test {test}{under_way}{beside}")
        common = [words for words in picture.legend if words.startswith(("slice", "red", "axes", "area", "specks"))]
        # Each canvas has clusters and a colour bar of its own, which one legend cannot name.
        shared = Picture(picture.backdrop and replace(picture.backdrop, bar=None), legend=common)
        piled = self.canvases[place].points.piles is not None
        self.legend.show_entries(legend_entries(experiment, self.document.view, shared, piled))

    def hide_controls(self) -> None:
        """The tabs give way to plain titles."""
        for control in (self.add, *self.closers, *self.titles):
            control.hide()
        self.legend.show_whole()
        for place, method in enumerate(self.document.experiment.contestants):
            name = Lines("strong", 1, ALL_LINES)
            name.say(f"{place + 1}. {method.summary()}")
            self._columns[place].insertWidget(0, name)
            self.errors[place].set_most_lines(ALL_LINES)

    def mark_stale(self, place: int) -> None:
        super().mark_stale(place)
        self.errors[place].say("")

    def _follow_methods(self) -> None:
        now = self.document.experiment
        if (now.method, now.compared) != self._titled_for:
            self._show_contestants()

    def _show_contestants(self) -> None:
        now = self.document.experiment
        if not self.isVisible() and self._count:
            return
        self._titled_for = now.method, now.compared
        methods = now.contestants
        if len(methods) != self._count:
            self._count = len(methods)
            columns = min(2 if len(methods) == 4 else 3, self._most_abreast)
            for place, cell in enumerate(self._cells):
                self._grid.removeWidget(cell)
                self._grid.addWidget(cell, *divmod(place if place < len(methods) else 0, columns))
                cell.setVisible(place < len(methods))
                self.closers[place].setEnabled(len(methods) > 1)
            self.add.setEnabled(len(methods) < MOST_COMPARED)
        chosen = methods.index(now.method) if now.method in methods else None
        for place, method in enumerate(methods):
            title = self.titles[place]
            text = f"{place + 1}. {method.summary()}"
            title.setText(
                title.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, max(title.width() - px(12), 40))
            )
            describe(title, text, f"{text}. Click to set it with the controls on the right.")
            title.setChecked(place == chosen)

    def showEvent(self, event: object) -> None:
        self._show_contestants()
        super().showEvent(event)

    def _choose(self, place: int) -> None:
        now = self.document.experiment
        self.document.edit(replace(now, compared=now.contestants).turned_to(now.contestants[place]), "Choose canvas")
        self._show_contestants()

    def _add(self) -> None:
        now = self.document.experiment
        self.document.edit(replace(now, compared=(*now.contestants, now.method)), "Add canvas")

    def _remove(self, place: int) -> None:
        now = self.document.experiment
        rest = now.contestants[:place] + now.contestants[place + 1 :]
        self.document.edit(
            replace(now, compared=rest, method=now.method if now.method in rest else rest[0]), "Remove canvas"
        )
