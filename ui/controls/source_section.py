"""This section chooses where the points come from: a generator, real data or a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from mllab.data.classics import CLASSICS
from mllab.data.generators import GENERATORS, Recipe
from mllab.evaluation.overfitting import on_noisy_data

from ..document.document import Document
from ..files.files import Files
from ..style.look import look, px, styled
from ..style.theme import colour, value_colours
from ..widgets.basic import Picker, button, column, heading, row
from .form import Form
from .prepare_section import PrepareSection
from .table_section import TableSection

_THUMBNAIL = 30


def _pen(paint: QColor) -> QPen:
    return QPen(paint, 4.5 * look.scale, c=Qt.PenCapStyle.RoundCap)


def _thumbnail(generator: str) -> QIcon:
    points = Recipe(generator=generator, size=170, noise=0.14).points()
    side = px(2 * _THUMBNAIL)
    if not points.supervised:
        pens = [_pen(colour("terrain"))] * len(points)
    elif points.classes:
        of_class = [_pen(colour(k)) for k in range(len(points.classes))]
        pens = [of_class[k] for k in points.y.tolist()]
    elif points.is_curve:
        pens = [_pen(colour(0))] * len(points)
    else:
        shades = (points.y - points.y.min()) / np.ptp(points.y) * (len(value_colours(1.0)) - 1)
        pens = [_pen(QColor.fromRgba(int(pixel))) for pixel in value_colours(1.0)[shades.astype(int)]]
    centred = points.places - (points.places.min(axis=0) + points.places.max(axis=0)) / 2
    pixels = (centred / np.abs(centred).max() * (0.45, -0.45) + 0.5) * side
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (x, y), pen in zip(pixels.tolist(), pens, strict=True):
            painter.setPen(pen)
            painter.drawPoint(QPointF(x, y))
    return QIcon(pixmap)


class SourceSection(QWidget):
    def __init__(self, document: Document, files: Files) -> None:
        super().__init__()
        self._document = document
        self._files = files
        self._shown: object = None
        self._grid = QGridLayout()
        styled(self._grid.setSpacing, 4)
        self.thumbnails: dict[str, QPushButton] = {}
        self.recipe_form = Form(Recipe(generator=next(iter(GENERATORS))), self._change_recipe)

        self.table = TableSection(document, files)
        self.prepare = PrepareSection(document)
        self.resample = button("Resample", "Draw new points from the same distribution.", self._resample)
        self.clear = button("Clear", "Remove all points, to draw your own.", self.clear_points)
        self.classics = Picker("Real data", self._open_classic, "Classic data sets that come with mllab.")
        self.classics.setPlaceholderText("Real data")
        self.classics.offer({key: classic.name for key, classic in CLASSICS.items()}, "")
        sources = row(self.classics, self.resample, self.clear)
        sources.setStretch(0, 1)
        for each in (self.resample, self.clear):
            each.setObjectName("tool")
        column(
            heading("Or start from"),
            self._grid,
            sources,
            self.recipe_form,
            self.table,
            self.prepare,
            spacing=3,
            on=self,
        )
        document.edited.connect(self._show_state)
        self._show_state()

    def clear_points(self) -> None:
        self._document.start_over(self._document.experiment.emptied(), "Clear")

    def generate(self, key: str, share_labelled: float | None = None) -> None:
        """The sliders stay as they are, except to and from wide data, which has a size of its own."""
        now = self._document.experiment
        recipe = Recipe(generator=key)
        if now.recipe and now.recipe.has_truth and recipe.has_truth:
            recipe = replace(now.recipe, generator=key)
        self._replace_points(recipe, recipe.source.name, share_labelled)

    def take_noisy_data(self) -> None:
        self._after_asking(lambda: self._document.start_over(on_noisy_data(self._document.experiment), "Noisy data"))

    def _replace_points(self, recipe: Recipe, text: str, share_labelled: float | None = None) -> None:
        self._after_asking(partial(self._start_from, recipe, text, share_labelled=share_labelled))

    def _after_asking(self, start: Callable[[], None]) -> None:
        """A drawing or an edited table is asked about; generated points that were only moved are not."""
        state = self._document.state
        now = self._document.experiment
        if now.edited and state.has_unsaved_work and not (now.recipe and now.recipe.size == len(now.points)):
            self._files.ask_to_save(state, "replacing its points", start)
        else:
            start()

    def _start_from(
        self, recipe: Recipe, text: str, gesture: object = None, share_labelled: float | None = None
    ) -> None:
        experiment = self._document.experiment.generated(recipe)
        if share_labelled is not None:
            experiment = replace(experiment, share_labelled=share_labelled)
        self._document.start_over(experiment, text, gesture)

    def _change_recipe(self, name: str, value: Any, gesture: object) -> None:
        if recipe := self._document.experiment.recipe:
            self._start_from(replace(recipe, **{name: value}), Recipe.parameters()[name].label, gesture)

    def _resample(self) -> None:
        if recipe := self._document.experiment.recipe:
            self._replace_points(replace(recipe, seed=recipe.seed + 1), "Resample")

    def _open_classic(self, key: str) -> None:
        self.classics.setCurrentIndex(-1)
        self._files.open_classic(CLASSICS[key])

    def _show_state(self) -> None:
        now = self._document.experiment
        shown = (now.recipe, now.method.task)
        if shown == self._shown:
            return
        self._shown = shown
        for index, key in enumerate(key for key, each in GENERATORS.items() if each.task == now.method.task):
            if key not in self.thumbnails:
                name = GENERATORS[key].name
                thumbnail = button("", name, partial(self.generate, key), style="swatch", checkable=True)
                thumbnail.setProperty("thumbnail", True)
                styled(thumbnail.setIcon, partial(_thumbnail, key))
                thumbnail.clicked.connect(self._show_choice)
                self._grid.addWidget(thumbnail, *divmod(index, 4))
                self.thumbnails[key] = thumbnail
        self._show_choice()
        self.recipe_form.setVisible(now.recipe is not None)
        if now.recipe:
            self.recipe_form.show_settings(now.recipe)
        self.resample.setVisible(now.recipe is not None)

    def _show_choice(self) -> None:
        now = self._document.experiment
        for key, thumbnail in self.thumbnails.items():
            thumbnail.setVisible(GENERATORS[key].task == now.method.task)
            thumbnail.setChecked(now.recipe is not None and now.recipe.generator == key)
