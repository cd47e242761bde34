"""This section chooses which of a table's columns lie on the axes, which the model sees, and which is the target."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.data.column_edits import numeric_columns, on_principal_plane, showing, with_every_column, with_features
from mllab.data.points import Points
from mllab.data.projection import Projection
from mllab.evaluation.experiment import Experiment
from mllab.files.jobs import FindPair

from ..document.document import Document
from ..files.files import Files
from ..widgets.basic import Field, Picker, button, column, label, row

_NO_COLUMN = ""
_NAME_WIDTH = 56
SHOWN = "shown"
NUMERIC = "numeric"
ALL = "all"
CHOSEN = "chosen"
SLICE = "slice"
PRINCIPAL = "principal"


class TableSection(QWidget):
    importance_wanted = Signal()

    def __init__(self, document: Document, files: Files) -> None:
        super().__init__()
        self._document = document
        self._files = files
        self._name = label("", "strong", wrap=True)
        self.notes = label("", "caption", wrap=True)
        self.axes = [
            Picker(name, partial(self._choose_axis, place), f"The column on the {direction} axis.")
            for place, (name, direction) in enumerate((("Across", "horizontal"), ("Up", "vertical")))
        ]
        self.target = Picker("Target", self._choose_target, "The column of labels or values.")
        self.inputs = Picker("Train on", self._choose_inputs, "The columns that the model sees.")
        self.plane = Picker(
            "View", self._choose_plane, "A slice through the other features' means, or the plane of most variance."
        )
        self.best_pair = button(
            "Best pair", "Show the two columns that tell most about the target.", self._find_pair, style="chip"
        )
        self.importance = button(
            "What matters?",
            "Train on all the columns, and rank them by their importance.",
            self._rank_columns,
            style="chip",
        )
        self.options = button("Import…", "Read the file again, with other options.", files.import_again, style="chip")
        pickers = *self.axes, self.target, self.inputs, self.plane
        self._fields = {each: Field(each.accessibleName(), each, _NAME_WIDTH) for each in pickers}
        chips = row(self.best_pair, self.importance, self.options, None, spacing=3)
        column(self._name, self.notes, chips, *self._fields.values(), on=self)
        document.edited.connect(self._show_state)
        self._show_state()

    def _change(self, text: str, change: Callable[[Experiment], Experiment]) -> None:
        try:
            self._document.edit(change(self._document.experiment), text)
        except InputError as error:
            self._files.complain(str(error))
        self._show_state()

    def _change_points(self, text: str, change: Callable[[Points, int], Points]) -> None:
        self._change(text, lambda now: now.with_columns(change(now.points, now.seed)))

    def _choose_axis(self, place: int, name: str) -> None:
        axes = _axes(self._document.experiment.points)
        # Picking the other axis's column swaps the two.
        if axes[1 - place] == name:
            axes[1 - place] = axes[place]
        axes[place] = name
        self._show_axes([name for name in axes if name])

    def _show_axes(self, names: list[str]) -> None:
        self._change_points("Axes", lambda points, seed: showing(points, names, seed))

    def _choose_target(self, name: str) -> None:
        if name != self._document.experiment.points.target_name:
            self._change("Target", lambda now: now.with_target(name, now.method))

    def _choose_inputs(self, key: str) -> None:
        points = self._document.experiment.points
        names = self._input_sets(points)[key]
        axes = [name for name in _axes(points) if name]
        names = list(dict.fromkeys([*names, *axes]))
        if len(axes) < 2:
            axes = list(dict.fromkeys([*axes, *names]))[:2]
        self._change_points("Features", lambda points, seed: showing(with_features(points, names, seed), axes, seed))

    def _choose_plane(self, key: str) -> None:
        now = self._document.experiment
        if key == PRINCIPAL:
            self._change_points(
                "PCA plane", lambda points, seed: on_principal_plane(points, now.training, now.preparation)
            )
        else:
            self._change_points(
                "Slice", lambda points, seed: replace(points, projection=Projection(points.projection.axes))
            )

    def _rank_columns(self) -> None:
        self._change_points("Features", with_every_column)
        self.importance_wanted.emit()

    def _find_pair(self) -> None:
        asked = self._document.experiment

        def found(names: list[str]) -> None:
            # Other points may have been opened meanwhile.
            if self._document.experiment.points is asked.points:
                self._show_axes(names)
                self._files.said.emit(f"On the training rows, {' and '.join(names)} tell most about the target.", False)

        self._files.reader.do(FindPair(asked), found, self._files.complain)

    def _in_order(self, names: list[str]) -> list[str]:
        source = self._document.state.source
        places = {name: place for place, name in enumerate(source.columns if source else ())}
        return sorted(names, key=lambda name: places.get(name, len(places)))

    def _input_sets(self, points: Points) -> dict[str, list[str]]:
        return {
            SHOWN: [name for name in _axes(points) if name],
            NUMERIC: self._in_order(numeric_columns(points)),
            ALL: self._in_order([*points.feature_names, *points.spare]),
            CHOSEN: list(points.feature_names),
        }

    def _show_state(self) -> None:
        now = self._document.experiment
        source = self._document.state.source
        points = now.points
        self.setVisible(source is not None or len(points.feature_names) > 2)
        if self.isHidden():
            return
        self._name.setText(source.name if source else "")
        self._name.setVisible(source is not None)
        self.notes.setText(" ".join([*now.gap_notes(), *(source.notes if source else ())]))
        self.notes.setVisible(bool(self.notes.text()))
        self.options.setVisible(bool(source and source.path))
        sets = self._input_sets(points)
        supervised = now.method.task in SUPERVISED
        names = {name: name for name in sets[ALL]}
        alone = {_NO_COLUMN: "(the target)" if supervised and not points.classes else "(one feature)"}
        for picker, options, name in zip(self.axes, (names, names | alone), _axes(points), strict=True):
            picker.offer(options, name)
            self._fields[picker].setVisible(not points.projection.directions)
        targets = self._in_order([*sets[ALL if points.classes else NUMERIC], points.target_name])
        self.target.offer({name: name for name in targets}, points.target_name)
        self._fields[self.target].setVisible(supervised and source is not None)
        self.best_pair.setVisible(supervised and len(sets[NUMERIC]) > 2)
        self.importance.setVisible(supervised and len(sets[ALL]) > 2)
        # Sets that are the same are offered once, under the first name.
        distinct = {frozenset(names): key for key, names in reversed(sets.items())}
        words = {SHOWN: "The shown", NUMERIC: "All numeric", ALL: "All, with text", CHOSEN: "The chosen"}
        offered = {key: f"{words[key]} ({len(sets[key])})" for key in sets if key in distinct.values()}
        self.inputs.offer(offered, distinct[frozenset(points.feature_names)])
        self._fields[self.inputs].setVisible(len(offered) > 1)
        self.plane.offer(
            {SLICE: "A slice", PRINCIPAL: "The PCA plane"}, PRINCIPAL if points.projection.directions else SLICE
        )
        self._fields[self.plane].setVisible(len(points.feature_names) > 2 or bool(points.projection.directions))


def _axes(points: Points) -> list[str]:
    return [(*points.feature_names, _NO_COLUMN)[axis] for axis in points.projection.axes]
