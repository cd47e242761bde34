"""The predictor keeps a table of new rows answered by the present model, on the canvas and in a card.

The rows are no part of the experiment, so they never train, and there is nothing to undo or to save with it.
"""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.words import counted
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds, Dots, ring
from mllab.files.live_predictions import Answer, Answers, NewTable, SavePredictions, Sorting, basis_of
from mllab.files.predicting import check_output
from mllab.files.workspace import Workspace
from mllab.scene.plane import in_users_classes

from ..canvas.canvas import Canvas
from ..canvas.legend import LegendEntry
from ..canvas.tools import Tools
from ..document.document import Document
from ..document.jobs import Jobs
from ..files.dialogs import ask_where_to_save, finish_typing
from ..files.files import Files
from ..panels.predictions_card import PredictionsCard
from ..style.look import px
from ..widgets.basic import tip

_REST_MILLISECONDS = 120
_REACH = 11


class Predictor(QObject):
    switched = Signal()
    """New rows have come, or have been put away."""

    def __init__(self, document: Document, files: Files, tools: Tools, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._document = document
        self._files = files
        self._tools = tools
        self._canvas = canvas
        self.jobs = Jobs(self)
        self.card: PredictionsCard | None = None
        """It is built when first wanted, which keeps the launch quick."""
        self.table: NewTable | None = None
        self.answers: Answers | None = None
        self.picked: int | None = None
        self._sorting: Sorting | None = None
        self._asked: Experiment | None = None
        self._owner: object = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._ask)
        document.changed.connect(self._follow)
        canvas.pictured.connect(self._draw)
        canvas.moved.connect(self._show_legend)

    @property
    def settled(self) -> bool:
        return not (self._rest.isActive() or self.jobs.busy)

    @property
    def marks(self) -> list[Dots]:
        """A hidden model gives no answers away, and places in another plane would be false."""
        answers = self.answers
        if not (answers and self._document.view.model and answers.axes == self._document.experiment.points.axis_names):
            return []
        marks = answers.marks
        if memberships := self._canvas.picture.memberships:
            marks = [dots for dots in in_users_classes(marks, memberships.palette) if isinstance(dots, Dots)]
        place = None if self.picked is None else answers.places[self.picked]
        return [*marks, *([] if place is None or np.isnan(place).any() else [ring(place, size=34)])]

    def begin(self, table: NewTable) -> None:
        if not self.card:
            self.card = PredictionsCard(self.choose_where_to_save, self.put_away)
            self.card.picked.connect(self._pick_in_table)
            self.card.sort_wanted.connect(self._sort)
            self._canvas.viewport().installEventFilter(self)
        self.table = table
        self._owner = self._present_owner()
        self._sorting = None
        self._show(None)
        self._ask()
        self.switched.emit()

    def stop(self) -> None:
        self._rest.stop()
        self.jobs.stop()

    def put_away(self) -> None:
        self.table = None
        self.stop()
        self._show(None)
        self.switched.emit()

    def _present_owner(self) -> object:
        """The rows were brought for this experiment, and go when another is opened."""
        state = self._document.state
        return state.home, state.source

    def _follow(self) -> None:
        if not (self.table and self.card):
            return
        if self._present_owner() != self._owner:
            self.put_away()
            return
        if self._document.experiment is not self._asked and not self._rest.isActive():
            self.card.title.setText(f"Predicting for {self.table.name}…")
            self._rest.start()
        self._draw()

    def _workspace(self) -> Workspace:
        return Workspace(self._document.experiment.bare, self._document.state.source)

    def _ask(self) -> None:
        assert self.table
        assert self.card
        self._asked = self._document.experiment
        self.card.title.setText(f"Predicting for {self.table.name}…")
        known = self.answers.version if self.answers else None
        self.jobs.do(Answer(self._workspace(), self.table, self._sorting, known), self._show, self._fail)

    def _sort(self, sorting: Sorting | None) -> None:
        self._sorting = sorting
        self._ask()

    def _fail(self, reason: str) -> None:
        assert self.table
        assert self.card
        self._show(None)
        self.card.title.setText(f"No predictions for {self.table.name}")
        self.card.show_problem(reason)

    def _show(self, answers: Answers | None) -> None:
        assert self.card
        self.answers = answers
        if not answers or answers.cells is not None:
            self.picked = None
        self.card.show_problem("")
        self.card.show_answers(answers, self._sorting, self.picked)
        self.card.basis.setText(basis_of(self._document.experiment))
        self.card.basis.setToolTip(tip(", ".join(self._document.experiment.points.feature_names)))
        if answers and self.table and not self._rest.isActive():
            self.card.title.setText(f"Predictions for {counted(len(answers.order), 'row')} of {self.table.name}")
            self.card.title.setToolTip(tip(" ".join([f"{self.card.title.text()}.", *answers.notes])))
        self._draw()
        self._show_legend()

    def _draw(self) -> None:
        self._canvas.show_new_rows(self.marks)

    def _in_view(self, places: Floats) -> int:
        left, right, bottom, top = self._canvas.visible
        x, y = places.T
        return int(np.count_nonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top)))

    def _show_legend(self) -> None:
        if not self.card:
            return
        entries = []
        if answers := self.answers:
            beyond = len(answers.places) - answers.unplaced - self._in_view(answers.places)
            counts = (
                (len(answers.places) - answers.unanswered, LegendEntry("answered", "ink", "star", filled=False)),
                (answers.unanswered, LegendEntry("unanswered", "ink", "star")),
                (answers.far, LegendEntry("far from the training data", "ink", "square", filled=False)),
                (beyond, LegendEntry("out of view until picked")),
                (answers.unplaced, LegendEntry("not drawn, for a gap on an axis")),
            )
            entries = [entry._replace(text=f"{count:,} {entry.text}") for count, entry in counts if count]
        self.card.legend.show_entries(entries)

    def _pick_in_table(self, row: int | None) -> None:
        self.picked = row
        if row is not None and self.answers:
            place = self.answers.places[[row]]
            if not np.isnan(place).any() and not self._in_view(place):
                window = self._canvas.visible
                self._canvas.steer(Bounds.around(np.vstack([window.low, window.high, place]), 0.06))
        self._draw()

    def drop_pick(self) -> None:
        if self.card:
            self.card.show_picked(None)
            self._pick_in_table(None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on a star picks its row, and must not take hold of a training point under it."""
        is_press = event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if not (is_press and isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton):
            return False
        if not (self.card and self._tools.tool == "move" and self.marks):
            return False
        self.picked = self._row_at(event.position())
        self.card.show_picked(self.picked)
        self._draw()
        return self.picked is not None

    def _row_at(self, pixel: QPointF) -> int | None:
        assert self.answers
        distances = np.hypot(*(self._canvas.to_pixels(self.answers.places) - np.array([pixel.x(), pixel.y()])).T)
        near = np.flatnonzero(distances <= px(_REACH))
        return int(near[distances[near].argmin()]) if len(near) else None

    def choose_where_to_save(self) -> None:
        assert self.table
        finish_typing(self._canvas.window())
        origin = self.table.origin
        name = f"{origin.stem}-predictions.csv" if isinstance(origin, Path) else "predictions.csv"
        proposed = self._files.folder / name
        ask_where_to_save(self._canvas.window(), "Save predictions", proposed, self.save_to, self._files.complain)

    def save_to(self, path: Path) -> None:
        if not self.table:
            return
        origin = self.table.origin
        try:
            check_output(path, [*self._document.open_files, *([origin] if isinstance(origin, Path) else [])])
        except InputError as error:
            self._files.complain(str(error))
            return
        self._files.said.emit(f"Saving {path.name}…", False)
        # The window waits for its writer before it closes.
        self._files.writer.do(
            SavePredictions(self._workspace(), self.table, path),
            lambda written: self._files.said.emit(f"Wrote {written.name}.", False),
            self._files.complain,
        )
