"""Where the points come from: a generator or a table's columns; and how they are split and scaled."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QWidget

from mllab.contract.parameters import Number, real
from mllab.data.generators import GENERATORS, Recipe
from mllab.experiment import MOST_HELD_OUT

from ..document import Document
from ..files import Files
from ..theme import colour, value_colours
from .form import Form
from .number_row import NumberRow
from .widgets import Field, Picker, button, column, heading, label, row, tip

_HELD_OUT: Number = real(
    "Held out for test",
    0.3,
    (0, MOST_HELD_OUT),
    "The share of each class that is not trained on. Its points are hollow.",
).metadata["parameter"]
_THUMBNAIL, _NO_COLUMN = 42, ""


def _thumbnail(generator: str) -> QIcon:
    points, side = Recipe(generator=generator, size=170, noise=0.14).points(), 2 * _THUMBNAIL
    if points.classes or points.is_curve:
        colours = [colour(int(k) if points.classes else 0) for k in points.y]
    else:
        shades = (points.y - points.y.min()) / np.ptp(points.y) * (len(value_colours(1.0)) - 1)
        colours = [QColor.fromRgba(int(pixel)) for pixel in value_colours(1.0)[shades.astype(int)]]
    centred = points.places - (points.places.min(axis=0) + points.places.max(axis=0)) / 2
    pixels = (centred / np.abs(centred).max() * (0.45, -0.45) + 0.5) * side
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (x, y), paint in zip(pixels.tolist(), colours, strict=True):
            painter.setPen(QPen(paint, 4.5, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoint(QPointF(x, y))
    return QIcon(pixmap)


class SourceSection(QWidget):
    def __init__(self, document: Document, files: Files) -> None:
        super().__init__()
        self._document, self._files = document, files
        self._shown: object = None
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self.thumbnails: dict[str, QPushButton] = {}
        self.recipe_form = Form(Recipe(generator=next(iter(GENERATORS))), self._change_recipe)

        self._table_name, self.table_notes = label("", "strong"), label("", "caption", wrap=True)
        self.columns = [Picker(name, self._change_columns, help) for name, help in (
            ("Across", "The feature on the horizontal axis."),
            ("Up", "The feature on the vertical axis."),
            ("Target", "The column of labels or values."),
        )]  # fmt: skip
        self._table = QWidget()
        column(
            self._table_name,
            self.table_notes,
            *(Field(each.accessibleName(), each, 48) for each in self.columns),
            on=self._table,
        )
        self.standardise = QCheckBox("Standardise features")
        self.standardise.setToolTip(tip("The model sees features of mean 0 and variance 1 on the training points."))
        self.standardise.clicked.connect(self._change_scaling)

        self.held_out = NumberRow(_HELD_OUT, self._change_share)
        self.extras_form = Form(document.experiment.extras, self._change_extras)
        self.resample = button("Resample", "Draw new points from the same distribution.", self._resample)
        self.clear = button("Clear", "Remove all points, to draw your own.", self.clear_points)
        column(
            heading("Or start from"),
            *(self._grid, self.recipe_form, self._table, self.held_out, self.standardise, self.extras_form),
            row(
                self.resample,
                self.clear,
                button("Open…", "A table or a saved experiment. Dropping one works too.", files.choose),
            ),
            on=self,
        )
        document.edited.connect(self._show_state)
        self._show_state()

    def clear_points(self) -> None:
        self._document.start_over(self._document.experiment.emptied(), "Clear")

    def _generate(self, text: str, gesture: object = None, **changes: object) -> None:
        now = self._document.experiment
        settings = (
            {"seed": now.recipe.seed, "generator": now.recipe.generator, **now.recipe.settings()} if now.recipe else {}
        )
        self._document.start_over(now.generated(Recipe(**settings | changes)), text, gesture)  # type: ignore[arg-type]

    def _change_recipe(self, name: str, value: object, gesture: object) -> None:
        self._generate(Recipe.parameters()[name].label, gesture, **{name: value})

    def _resample(self) -> None:
        if recipe := self._document.experiment.recipe:
            self._generate("Resample", seed=recipe.seed + 1)

    def _change_share(self, share: object, gesture: object) -> None:
        assert isinstance(share, int | float)
        self._document.edit(replace(self._document.experiment, held_out=share), "Held-out share", gesture)

    def _change_extras(self, name: str, count: object, gesture: object) -> None:
        now = self._document.experiment
        self._document.edit(replace(now, extras=replace(now.extras, **{name: count})), "Extra features", gesture)  # type: ignore[arg-type]

    def _change_scaling(self, standardise: bool) -> None:
        self._document.edit(replace(self._document.experiment, standardise=standardise), "Standardise")

    def _change_columns(self, picked: str) -> None:
        before, chosen = self._column_names(), [picker.currentData() or _NO_COLUMN for picker in self.columns]
        moved = next((place for place in range(3) if chosen[place] != before[place]), None)
        if moved is not None:
            # Picking a column that is in use swaps the two.
            *features, target = (
                before[moved] if name == picked and place != moved else name for place, name in enumerate(chosen)
            )
            self._files.choose_columns(tuple(filter(None, features)), target or None)
        self._show_columns()

    def _column_names(self) -> list[str]:
        points = self._document.experiment.points
        first, second, *_ = (*points.feature_names, _NO_COLUMN)
        return [first, second, points.target_name if points.labelled.any() else _NO_COLUMN]

    def _show_columns(self) -> None:
        if source := self._document.state.source:
            self._table_name.setText(source.path.name)
            self.table_notes.setText(" ".join(source.notes))
            self.table_notes.setVisible(bool(source.notes))
            numeric, classes = (
                {name: name for name in source.numeric_columns},
                self._document.experiment.points.classes,
            )
            targets = {name: name for name in source.columns} if classes else numeric
            offers = numeric, numeric | {_NO_COLUMN: "(one feature)" if classes else "(the target)"}, targets
            for picker, options, name in zip(self.columns, offers, self._column_names(), strict=True):
                picker.offer(options, name)

    def _show_state(self) -> None:
        now, source = self._document.experiment, self._document.state.source
        self.extras_form.show_settings(now.extras)
        shown = (now.recipe, now.edited, now.held_out, now.standardise, now.method.task, source, self._column_names())
        if shown == self._shown:
            return
        self._shown = shown
        for index, key in enumerate(key for key, each in GENERATORS.items() if each.task == now.method.task):
            if key not in self.thumbnails:
                name = GENERATORS[key].name
                thumbnail = button(
                    "", name, partial(self._generate, name, generator=key), style="swatch", checkable=True
                )
                thumbnail.setIcon(_thumbnail(key))
                thumbnail.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
                thumbnail.clicked.connect(self._show_choice)
                thumbnail.setStyleSheet(f"min-height: {_THUMBNAIL}px")
                self._grid.addWidget(thumbnail, *divmod(index, 4))
                self.thumbnails[key] = thumbnail
        self._show_choice()
        self.recipe_form.setVisible(now.recipe is not None)
        if now.recipe:
            self.recipe_form.show_settings(now.recipe)
        self.resample.setEnabled(now.recipe is not None)
        self._table.setVisible(source is not None)
        self._show_columns()
        self.standardise.setChecked(now.standardise)
        self.held_out.show_value(now.held_out)

    def _show_choice(self) -> None:
        now = self._document.experiment
        for key, thumbnail in self.thumbnails.items():
            thumbnail.setVisible(GENERATORS[key].task == now.method.task)
            thumbnail.setChecked(now.recipe is not None and now.recipe.generator == key)
