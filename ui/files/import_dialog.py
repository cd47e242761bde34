"""The import preview shows the table, a scatter plot, and every guess, each of which can be changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QListWidget, QListWidgetItem, QWidget

from mllab.base.errors import InputError
from mllab.base.tasks import SUPERVISED
from mllab.base.words import counted
from mllab.data.dataset import Rival
from mllab.figures.figure import Listing
from mllab.files.live_predictions import NewTable
from mllab.files.opening import Opening, Preview
from mllab.scene.messages import Picture, ViewState
from mllab.scene.plane import home_window
from mllab.tables.columns import MOST_RIVALS
from mllab.tables.reading import DECIMALS, ENCODINGS, FORMATS, SEPARATORS, Reading

from ..canvas.canvas import Canvas
from ..canvas.legend import Legend
from ..canvas.scoreboard import legend_entries
from ..document.jobs import Jobs
from ..panels.listing_view import ListingView
from ..style.look import px, styled
from ..widgets.basic import Field, Picker, ProgressLine, button, column, describe, heading, label, row, tip
from ..widgets.count_box import CountBox

_MENUS = {"format": FORMATS, "sheet": {}, "encoding": ENCODINGS, "separator": SEPARATORS, "decimal": DECIMALS}
_NAMES = {"decimal": "Decimal mark", "header_row": "Header row", "first_row": "First data row"}
_GUESS = ""


class ImportDialog(QDialog):
    chosen = Signal(object)
    """It carries the workspace to open."""
    predictions_wanted = Signal(object)
    """It carries the table to predict for."""

    def __init__(self, parent: QWidget, opening: Opening, jobs: Jobs) -> None:
        super().__init__(parent)
        self._opening = opening
        self._jobs = jobs
        self.preview = Preview(opening.reading)
        self.setWindowTitle(f"Import {opening.name}")
        self.menus = {key: Picker(_name(key), partial(self._reread, key), "How the file is read.") for key in _MENUS}
        self.lines = {key: self._line_box(key) for key in ("header_row", "first_row")}
        self._fields = {key: Field(_name(key), each) for key, each in (*self.menus.items(), *self.lines.items())}
        self.task = Picker("Task", self._choose_task, "What is to be learned.")
        self.target = Picker("Target", self._choose_target, "The column of labels or values.")
        self.rivals = [
            button("Rival", "Take another target.", partial(self._choose_rival, place), style="chip")
            for place in range(MOST_RIVALS)
        ]
        self.features = QListWidget()
        self.features.setToolTip(tip("The columns to train on. The canvas shows the first two."))
        self.features.setAccessibleName("Features")
        self.features.itemChanged.connect(self._choose_features)
        self.table = ListingView()
        self.scatter = Canvas()
        self._legend = Legend(1, 2)
        self.summary = label("", wrap=True)
        self.problem = label("", "problem", wrap=True)
        self._progress = ProgressLine()
        self.confirm = button("Open", "Open the table as it is shown.", self._accept, style="primary")
        self.cancel = button("Cancel", "Leave the lab as it is.", self.reject)
        self.offer = label("", "strong", wrap=True)
        self.predict = button("Predict", "Keep the lab's data, and answer these rows.", self._predict, style="primary")
        self._offer_box = QFrame()
        self._offer_box.setObjectName("box")
        row(self.offer, self.predict, spacing=12, on=self._offer_box, margins=(12, 8, 12, 8)).setStretch(0, 1)
        self.confirm.setDefault(True)
        for each in (self.cancel, *self.rivals):
            each.setAutoDefault(False)
        self._lay_out()
        jobs.progressed.connect(self._progress.show_share)
        self.rejected.connect(jobs.cancel)
        self._show(self.preview)
        self._ask(opening)

    def _line_box(self, key: str) -> CountBox:
        box = CountBox(0, 10_000)
        box.setSpecialValueText("none" if key == "header_row" else "guess")
        box.setAccessibleName(_name(key))
        box.setToolTip(tip("The number of its line in the file."))
        box.valueChanged.connect(lambda line: self._reread(key, line if key == "header_row" else line or None))
        return box

    def _lay_out(self) -> None:
        side = QWidget()
        styled(side.setFixedWidth, 310)
        roles = heading("Columns"), Field("Task", self.task), Field("Target", self.target), *self.rivals
        column(heading("Reading"), *self._fields.values(), *roles, label("Features"), self.features, on=side)
        views = column(self.table, self._legend, self.scatter)
        views.setStretch(0, 4)
        views.setStretch(2, 5)
        foot = row(column(self.problem, self.summary, spacing=0), self.cancel, self.confirm, spacing=8)
        foot.setStretch(0, 1)
        layout = column(self._offer_box, row(side, views, spacing=16), self._progress, foot, spacing=8, on=self)
        styled(layout.setContentsMargins, 16, 8, 16, 12)
        layout.setStretch(1, 1)
        self.resize(QSize(px(1000), px(620)).boundedTo(self.screen().availableSize() * 0.94))

    def _ask(self, opening: Opening) -> None:
        self._opening = opening
        self.confirm.setEnabled(False)
        self.predict.setEnabled(False)
        self.summary.setText(f"Reading {opening.name}…")
        self._progress.show_share(0.02)
        self._jobs.cancel()
        self._jobs.do(opening, self._show, lambda reason: self._show(Preview(opening.reading, problem=reason)))

    def _reread(self, key: str, value: object) -> None:
        changes = {key: None if value == _GUESS else value}
        # Lines and marks that suited one format or sheet say nothing of another.
        wanted = self._opening.reading
        kept = Reading(format=wanted.format) if key in ("format", "sheet") else wanted
        try:
            reading = replace(kept, **changes)  # type: ignore[arg-type]
        except InputError as error:
            self._show(replace(self.preview, workspace=None, problem=str(error)))
        else:
            self._ask(replace(self._opening, reading=reading, features=None, target=None))

    def _choose_task(self, task: str) -> None:
        self._ask(replace(self._opening, task=task, features=None, target=None))

    def _choose_target(self, target: str) -> None:
        """The new target's values tell the task again."""
        features = tuple(name for name in self._opening.features or () if name != target)
        supervised_first = sorted(self._opening.methods, key=lambda method: method.task not in SUPERVISED)
        guessing = replace(self._opening, methods=tuple(supervised_first), task="")
        self._ask(replace(guessing, features=features or None, target=target or None))

    def _choose_rival(self, place: int) -> None:
        self._choose_target(self.preview.rivals[place].name)

    def _choose_features(self) -> None:
        items = [self.features.item(place) for place in range(self.features.count())]
        features = tuple(item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        target = self.target.currentData()
        target = None if target in (*features, _GUESS) else target
        self._ask(replace(self._opening, task=self.task.currentData(), features=features, target=target))

    def _show(self, preview: Preview) -> None:
        self.preview = preview
        workspace = preview.workspace
        self._progress.show_share(0)
        self._show_reading(preview)
        self._show_columns(preview)
        self._show_offer(preview.is_to_predict)
        self.problem.setText(preview.problem)
        self.problem.setVisible(bool(preview.problem))
        self.confirm.setEnabled(workspace is not None)
        self.summary.clear()
        for each in (self.scatter, self._legend):
            each.setVisible(workspace is not None)
        if workspace and workspace.source:
            experiment = replace(workspace.experiment, held_out=0)
            points = experiment.points
            view = ViewState(home_window(experiment))
            rows = counted(int(experiment.usable.sum()), "row")
            if points.classes and points.labelled.any():
                rows += f" in {counted(len(points.classes), 'class', 'classes')}"
            self.summary.setText(" ".join([f"{rows}.", *experiment.gap_notes(), *workspace.source.notes]))
            self.scatter.go_home(experiment)
            self.scatter.show_points(experiment, view)
            self._legend.show_entries(legend_entries(experiment, view, Picture()))

    def _show_offer(self, offered: bool) -> None:
        """While predictions are on offer they are the default, since opening would displace the model."""
        self._offer_box.setVisible(offered)
        self.predict.setEnabled(offered)
        self.confirm.setText("Open as new data" if offered else "Open")
        self.confirm.setObjectName("" if offered else "primary")
        self.confirm.style().polish(self.confirm)
        (self.predict if offered else self.confirm).setDefault(True)
        if offered and (present := self._opening.present):
            target = present.experiment.points.target_name
            lacks = f", but no values of '{target}'" if target else ""
            self.offer.setText(
                f"This table has your model's features{lacks}. Predict for its rows, and keep your data?\n"
                "Or open it as new data, as shown below."
            )

    def _predict(self) -> None:
        self.accept()
        self.predictions_wanted.emit(NewTable(self._opening.origin, self._opening.reading))

    def _show_reading(self, preview: Preview) -> None:
        """Show only the choices that apply to a table that was read, and otherwise all that might help."""
        for key, menu in self.menus.items():
            options = {name: name for name in preview.sheets} if key == "sheet" else _MENUS[key]
            used = getattr(preview.reading, key)
            wanted = getattr(self._opening.reading, key)
            guess = f"{options.get(used, used)} (guessed)" if used and not wanted else "Guess"
            menu.offer({_GUESS: guess} | options, wanted or _GUESS)
            has_marks = key == "decimal" and preview.reading.format in ("text", "orange", "workbook")
            self._fields[key].setVisible(bool(options) and (used is not None or has_marks or not preview.names))
        for key, box in self.lines.items():
            box.blockSignals(True)
            box.setValue(getattr(preview.reading, key) or 0)
            box.blockSignals(False)
            self._fields[key].setVisible(getattr(preview.reading, key) is not None or not preview.names)

    def _show_columns(self, preview: Preview) -> None:
        if preview.workspace:
            experiment = preview.workspace.experiment
            task = experiment.method.task
            features = experiment.points.feature_names
            target = experiment.points.target_name if experiment.points.target_name in preview.names else _GUESS
        else:
            task = self._opening.task or self._opening.methods[0].task
            features = self._opening.features or ()
            target = self._opening.target or _GUESS
        self.task.offer({each.task: each.task.capitalize() for each in self._opening.methods}, task)
        guess = "None found" if preview.workspace and not target else "Guess"
        self.target.offer({_GUESS: guess} | {name: name for name in preview.names}, target)
        self.target.setEnabled(task in SUPERVISED)
        self._show_rivals(preview.rivals)
        scrolled = self.features.verticalScrollBar().value()
        self.features.blockSignals(True)
        self.features.clear()
        for name in preview.names:
            item = QListWidgetItem(name, self.features)
            item.setCheckState(Qt.CheckState.Checked if name in features else Qt.CheckState.Unchecked)
        self.features.blockSignals(False)
        self.features.doItemsLayout()
        self.features.verticalScrollBar().setValue(scrolled)
        roles = [_with_roles(name, target, features) for name in preview.names]
        rows = [[str(line), *cells] for line, cells in zip(preview.lines, preview.rows, strict=True)]
        self.table.show_listing(Listing(["line", *(roles or ["text"])], rows))

    def _show_rivals(self, rivals: Sequence[Rival]) -> None:
        for chip, rival in zip_longest(self.rivals, rivals):
            chip.setVisible(rival is not None)
            if rival:
                name = chip.fontMetrics().elidedText(rival.name, Qt.TextElideMode.ElideRight, px(150))
                # A single & would mark a shortcut key.
                chip.setText(f"{rival.task.capitalize()} '{name}' instead".replace("&", "&&"))
                describe(
                    chip, f"Take {rival.name} as the target", f"'{rival.name}' is about as likely to be the target."
                )

    def _accept(self) -> None:
        self.accept()
        self.chosen.emit(self.preview.workspace)


def _name(key: str) -> str:
    return _NAMES.get(key, key.capitalize())


def _with_roles(name: str, target: str | None, features: Sequence[str]) -> str:
    words = [name]
    if name == target:
        words.append("target")
    if name in features:
        words.append("feature")
    return " · ".join(words)
