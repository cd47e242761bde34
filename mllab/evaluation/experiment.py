"""An experiment is the document that the user edits. A run is a pure function of it."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from numbers import Real

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.errors import InputError
from mllab.base.tasks import CLASSIFY, SUPERVISED
from mllab.base.words import counted
from mllab.data.column_edits import likely_target, with_spare_answers, with_target, without_answers
from mllab.data.dataset import Dataset
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.labels import unused_name
from mllab.data.points import Points, own_fields
from mllab.data.preparation import AS_GIVEN, STANDARDISED, Preparation
from mllab.data.recodings import typical_row
from mllab.data.split import is_given, keeping_labels
from mllab.evaluation.threshold import Threshold
from mllab.model.method import Method
from mllab.schools.registry import SCHOOLS, methods_for

MOST_HELD_OUT = 0.9
MOST_PINNED = 4
MOST_COMPARED = 6


@dataclass(frozen=True)
class Experiment:
    points: Points
    method: Method
    held_out: float = 0.3
    preparation: Preparation = AS_GIVEN
    seed: int = 0
    step: int | None = None
    """The timeline stands at this step. None means its end, however long the run."""
    recipe: Recipe | None = None
    """The points came from this generator."""
    edited: bool = False
    """This is true once the points are changed by hand, after which the recipe's truth no longer describes them."""
    pinned: tuple[Method, ...] = ()
    """The optimisers of these earlier settings race with the present one in weight space."""
    compared: tuple[Method, ...] = ()
    """These methods stand side by side. Until the user chooses them, `contestants` has one a school, or all."""
    extras: Extras = field(default_factory=Extras)
    threshold: Threshold | None = None
    share_labelled: float = 1.0
    """This share of the training points keep their labels. The labels of the others are hidden from the method."""
    racing: bool = False
    """If this is true, the classic optimisers race with the present one, each at its best rate."""

    def __post_init__(self) -> None:
        if not 0 <= self.held_out <= MOST_HELD_OUT:
            raise InputError(f"The held-out share must be from 0 to {MOST_HELD_OUT}, not {self.held_out}.")
        if not (isinstance(self.share_labelled, Real) and 0 <= self.share_labelled <= 1):
            raise InputError(f"The share labelled must be from 0 to 1, not {self.share_labelled!r}.")
        if self.seed < 0 or (self.step or 0) < 0:
            raise InputError("The seed and the step cannot be negative.")
        if len(self.compared) > MOST_COMPARED or any(each.task != self.method.task for each in self.compared):
            raise InputError(f"Up to {MOST_COMPARED} methods, all of one task, can be compared.")
        task = self.method.task
        if (bool(self.points.classes), self.points.supervised) != (task == CLASSIFY, task in SUPERVISED):
            raise InputError(f"These points do not suit the task {self.method.task!r}.")

    @cached_property
    def answerable(self) -> Bools:
        """Mark the points that no gap keeps from the method."""
        return self.points.complete | (self.preparation.gaps != "drop")

    @cached_property
    def hidden(self) -> Bools:
        """Mark the points that would train, but whose labels are hidden."""
        points = self.points
        hidden = np.zeros(len(self.points), dtype=bool)
        if self.share_labelled < 1:
            rows = np.flatnonzero(points.labelled & self.answerable & (points.tickets >= self.held_out))
            groups = points.y[rows] if points.classes else np.zeros(len(rows))
            hidden[rows] = ~keeping_labels(groups, points.tickets[rows], self.share_labelled)
        return hidden

    @cached_property
    def usable(self) -> Bools:
        """Mark the points that train or test."""
        return self.points.eligible & self.answerable & ~self.hidden

    @property
    def testing(self) -> Bools:
        return self.usable & (self.points.tickets < self.held_out)

    @property
    def training(self) -> Bools:
        return self.usable & ~self.testing

    @cached_property
    def parts(self) -> Array:
        """Name each point's part in the split, in one word."""
        return np.select([self.training, self.testing, self.hidden], ["train", "test", "hidden"], "unused")

    @cached_property
    def typical(self) -> Floats:
        """Return the training points' mean, through which a slice passes."""
        return typical_row(self.points.X[self.training], self.points.coded)

    def __getstate__(self) -> dict[str, object]:
        return own_fields(self)

    @property
    def bare(self) -> "Experiment":
        """Return the experiment with only what training needs, so that it is quick to send to a worker."""
        # An experiment that cached itself would outlive its use, until the garbage collector came by.
        return self._without_spare if self.points.spare else self

    @cached_property
    def _without_spare(self) -> "Experiment":
        return replace(self, points=self.points.bare)

    def gap_notes(self) -> list[str]:
        """Describe the rows that are not trained or tested on, or whose gaps are filled."""
        points = self.points
        notes = []
        if gapped := int((~points.complete).sum()):
            names = [f"'{points.feature_names[j]}'" for j in np.flatnonzero(np.isnan(points.X).any(axis=0))]
            where = ", ".join(names) if len(names) < 5 else counted(len(names), "feature")
            rows = f"{gapped:,} of {len(points):,} rows"
            listed = ", ".join(str(row + 1) for row in np.flatnonzero(~points.complete)[:3])
            where += f" ({'rows' if gapped > 1 else 'row'} {listed}{', …' if gapped > 3 else ''})"
            dropped = self.preparation.gaps == "drop"
            notes.append(f"Left out {rows} for gaps in {where}." if dropped else f"Kept {rows} with gaps in {where}.")
        if unlabelled := int((~points.eligible & points.complete).sum()):
            notes.append(f"{counted(unlabelled, 'row has', 'rows have')} no '{points.target_name}'.")
        return notes

    @property
    def truth(self) -> Recipe | None:
        return self.recipe if self.recipe and self.recipe.has_truth and not self.edited else None

    @cached_property
    def seen_points(self) -> Points:
        """Return the points as methods see them: with the extra features, and without the hidden labels."""
        return self.widened(self.censored, self.seed)

    @property
    def censored(self) -> Points:
        """Return the points without the hidden labels."""
        return self.points.relabelled(self.hidden, self.points.no_label) if self.hidden.any() else self.points

    def widened(self, points: Points, seed: int | None) -> Points:
        if not self.extras.count:
            return points
        known = self.points.X[self.points.complete]
        spreads = known.std(axis=0) if len(known) else np.ones(points.X.shape[1])
        X = self.extras.appended(points.X, spreads, seed)
        return replace(points, X=X, feature_names=self.extras.names(points.feature_names))

    def features_at(self, places: Floats) -> Floats:
        """Return all the features at places on the canvas. Hidden ones are at their means, and copies follow theirs."""
        X = self.points.placed(np.tile(self.typical, (len(places), 1)), places)
        return self.extras.appended(X, np.zeros(X.shape[1]), None)

    @property
    def contestants(self) -> tuple[Method, ...]:
        if self.compared:
            return self.compared
        own = self.method
        kinds = methods_for(self.method.task)
        if len(kinds) <= MOST_COMPARED:
            usual = [own if kind is type(own) else _at_defaults(kind, own.task) for kind in kinds]
        else:
            firsts = {kind.school: kind for kind in reversed(kinds)}
            schools = (school for school in SCHOOLS if school in firsts)
            usual = [own if own.school == each else _at_defaults(firsts[each], own.task) for each in schools]
        return tuple(usual if own in usual else [own, *usual][:MOST_COMPARED])

    def with_method(self, method: Method) -> "Experiment":
        """Put the method in the old one's place, also among those compared.

        A moved threshold belonged to the old method, and is reset.
        """
        if method == self.method:
            return self
        compared = list(self.compared)
        if self.method in compared:
            compared[compared.index(self.method)] = method
        now = self if method.id == self.method.id else replace(self, step=None, pinned=(), racing=False)
        return replace(now, method=method, compared=tuple(compared), threshold=None)

    def turned_to(self, method: Method) -> "Experiment":
        """Switch to another of the compared methods, and leave their list as it is."""
        return replace(self, method=method, step=None, threshold=None)

    def splits_like(self, other: "Experiment") -> bool:
        """Tell whether a method would train and be tested on the same points in both experiments."""
        mine, theirs = (
            (e.points, e.held_out, e.share_labelled, e.preparation, e.seed, e.extras, e.truth) for e in (self, other)
        )
        return mine == theirs

    def trains_like(self, other: "Experiment") -> bool:
        return self.method == other.method and self.splits_like(other)

    def with_points(self, points: Points) -> "Experiment":
        """Take points that were edited by hand."""
        return replace(self, points=points, edited=True)

    def with_columns(self, points: Points) -> "Experiment":
        """Take the same rows, seen in other columns.

        That counts as an edit, since a generator's truth is a function of all its features, in their order.
        """
        moved = points.feature_names != self.points.feature_names
        now = self._without_start() if moved else self
        return replace(now, points=points, edited=self.edited or (moved and self.recipe is not None))

    def with_preparation(self, preparation: Preparation) -> "Experiment":
        return replace(self if preparation == self.preparation else self._without_start(), preparation=preparation)

    def _without_start(self) -> "Experiment":
        """A start is in the model's units, and means nothing once the features or their scales are others."""
        return self.with_method(replace(self.method, start=()))

    def with_target(self, name: str | None, method: Method) -> "Experiment":
        """Choose another target in the same table, perhaps for another task. With no name, take the likeliest."""
        classify = method.task == CLASSIFY
        if method.task in SUPERVISED:
            points = with_target(self.points, name or likely_target(self.points, classify), classify, self.seed)
        else:
            points = without_answers(self.points, self.seed)
        if method.task == self.method.task:
            return replace(self._without_start(), points=points, threshold=None)
        return replace(self, points=points, method=method, threshold=None, step=None, pinned=(), compared=())

    def emptied(self) -> "Experiment":
        """Remove all the points, and leave a plain plane to draw on."""
        X = np.empty((0, 1 if self.points.is_curve else 2))
        y = np.empty(0) if self.points.supervised else None
        points = Points.from_arrays(X, y, classify=bool(self.points.classes))
        return replace(self._on_other_points(points), recipe=None, preparation=AS_GIVEN, share_labelled=1.0)

    def tested_on(self, test: Dataset) -> "Experiment":
        """Train on all the present points, and hold these out."""
        # The canvas's worker reads no tables, so it is spared their loading.
        from mllab.tables.second_table import joined

        points = joined(self.points, test)
        return replace(self, points=points, held_out=min(len(test.X) / len(points), MOST_HELD_OUT), recipe=None)

    def _on_other_points(self, points: Points) -> "Experiment":
        """The share of a given split was not the user's choice, so it goes with its points."""
        held_out = Experiment.held_out if is_given(self.points.tickets) else self.held_out
        return replace(self, points=points, held_out=held_out, edited=False, threshold=None)

    def generated(self, recipe: Recipe) -> "Experiment":
        """Take a generator's points. They are not scaled unless the user asks, so a step can be checked by hand."""
        kept = self.preparation if self.recipe else AS_GIVEN
        points = recipe.points()
        if self.recipe is None or self.recipe.generator != recipe.generator:
            # Leaving out the rows with gaps could leave none.
            kept = replace(kept, gaps=AS_GIVEN.gaps if points.complete.all() else "mean")
        return replace(self._on_other_points(points), recipe=recipe, preparation=kept)


@cache
def _at_defaults(kind: type[Method], task: str) -> Method:
    """Making a method checks all its settings, which is too slow for every frame of a drag."""
    return kind(task=task)


def experiment_on(data: Dataset, method: Method, seed: int = 0) -> Experiment:
    """Build an experiment on a table's columns, which it standardises."""
    supervised = method.task in SUPERVISED
    y = None
    target = ""
    if supervised:
        y = np.full(len(data.X), None) if data.y is None else data.y
        target = data.target_name or unused_name("y", {*data.feature_names, *data.spare})
    points = Points.from_arrays(data.X, y, classify=method.task == CLASSIFY, seed=seed, gaps=True)
    points = replace(points, feature_names=data.feature_names, target_name=target, levels=data.levels, spare=data.spare)
    if not supervised and data.y is not None:
        points = with_spare_answers(points, data.target_name or "y", data.y)
    return Experiment(points, method, preparation=STANDARDISED, seed=seed)
