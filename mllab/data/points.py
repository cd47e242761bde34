"""The points of an experiment: immutable, so every edit returns new ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.data.labels import UNLABELLED, Label, as_features, as_numbers, default_feature_names, encode, encode_classes
from mllab.data.preparation import AS_GIVEN, Levels, Preparation
from mllab.data.projection import Projection
from mllab.data.recodings import typical_row
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.data.split import is_given, next_tickets, stratified_tickets
from mllab.figures.marks import xy


def own_fields(instance: Any) -> dict[str, object]:
    """Return a dataclass's fields without its cached values, which would double the cost of sending it to a worker."""
    return {each.name: getattr(instance, each.name) for each in fields(instance)}


def _same(a: Array, b: Array) -> bool:
    """Compare two arrays, counting gaps as equal. NumPy's own `equal_nan` is ten times slower."""
    if a.shape != b.shape:
        return False
    differ = a != b
    return bool(np.isnan(a[differ]).all() and np.isnan(b[differ]).all())


@dataclass(frozen=True, eq=False)
class Points:
    X: Floats
    """The shape is (objects, features), and the units are the user's. A gap is NaN."""
    y: Array
    """The answers are places in `classes` or `UNLABELLED`, or in regression values or NaN.

    In a task without answers, all are NaN.
    """
    tickets: Floats
    """A point is held out for testing when its ticket is below the held-out share."""
    classes: tuple[Label, ...]
    """Some classes may have no points. Regression has no classes."""
    feature_names: tuple[str, ...]
    target_name: str = "y"
    """The name is empty in a task without answers."""
    levels: Levels = field(default_factory=dict)
    """Each column of text has here, by name, the values that the numbers 0, 1, 2… stand for."""
    spare: Mapping[str, Floats] = field(default_factory=dict)
    """These are a table's other columns, by name. They follow every edit, so that they can be chosen later."""
    projection: Projection = field(default_factory=Projection)
    former_target: str = ""
    """This column held the answers before the task was changed."""

    @staticmethod
    def from_arrays(
        X: ArrayLike, y: ArrayLike | None, *, classify: bool, seed: int = 0, gaps: bool = False
    ) -> "Points":
        """Make points with a fresh split. If `y` is None, they are for a task without answers."""
        return Points.unsplit(X, y, classify=classify, gaps=gaps).dealt(seed)

    @staticmethod
    def unsplit(X: ArrayLike, y: ArrayLike | None, *, classify: bool, gaps: bool) -> "Points":
        """Make points of which none is ever held out."""
        features = as_features(X, gaps)
        names = default_feature_names(features.shape[1])
        tickets = np.ones(len(features))
        if y is None:
            return Points(features, np.full(len(features), np.nan), tickets, (), names, "")
        answers: Array
        if classify:
            answers, classes = encode_classes(y)
            classes = classes or ("A", "B")
        else:
            answers = as_numbers(y, "y", gaps_allowed=True)
            classes = ()
        if answers.shape != (len(features),):
            raise InputError(f"X has {len(features)} objects, but y has shape {answers.shape}.")
        return Points(features, answers, tickets, classes, names)

    def dealt(self, seed: int) -> "Points":
        """Split the points afresh, unless the user gave the split.

        Rows with gaps are split on their own, so that they do not change the split of the others.
        """
        if is_given(self.tickets):
            return self
        groups = self.y if self.classes else np.zeros(len(self))
        tickets = np.empty(len(self))
        whole = self.eligible & self.complete
        for part in (whole, ~whole):
            tickets[part] = stratified_tickets(groups[part], seed)
        return replace(self, tickets=tickets)

    def __getstate__(self) -> dict[str, object]:
        return own_fields(self)

    def __len__(self) -> int:
        return len(self.X)

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Points):
            return self is other
        mine, theirs = (
            (
                each.classes,
                each.feature_names,
                each.target_name,
                each.former_target,
                each.levels,
                each.projection,
                [*each.spare],
            )
            for each in (self, other)
        )
        arrays = ([each.X, each.y, each.tickets, *each.spare.values()] for each in (self, other))
        return mine == theirs and all(a is b or _same(a, b) for a, b in zip(*arrays, strict=True))

    @cached_property
    def complete(self) -> Bools:
        gaps = np.isnan(self.X)
        return np.asarray(~gaps.any(axis=1)) if gaps.any() else np.ones(len(self), dtype=bool)

    @property
    def coded(self) -> list[int]:
        """List the features whose numbers stand for text."""
        return [j for j, name in enumerate(self.feature_names) if name in self.levels]

    @property
    def bare(self) -> "Points":
        """Return the points without the spare columns, which no method needs."""
        # Points that cached themselves would outlive their use, until the garbage collector came by.
        return self._without_spare if self.spare else self

    @cached_property
    def _without_spare(self) -> "Points":
        return replace(self, spare={})

    @property
    def labelled(self) -> Bools:
        known: Bools = self.y != UNLABELLED if self.classes else ~np.isnan(self.y)
        return known

    @property
    def supervised(self) -> bool:
        return bool(self.target_name)

    @property
    def eligible(self) -> Bools:
        """Mark the points that have an answer, or all of them if the task needs none."""
        return self.labelled | (not self.supervised)

    @property
    def no_label(self) -> float:
        """`y` holds this value for a point without an answer."""
        return UNLABELLED if self.classes else np.nan

    @property
    def is_curve(self) -> bool:
        """Tell whether the canvas shows y against one feature."""
        return self.supervised and self.X.shape[1] == 1 and not self.classes

    @cached_property
    def places(self) -> Floats:
        """Find where the points lie on the canvas. A point with a gap on an axis has NaN there."""
        if self.X.shape[1] > 1:
            return self.projection.places(self.X)
        return xy(self.X[:, 0], self.y if self.is_curve else 0.0)

    @property
    def axis_names(self) -> tuple[str, str]:
        names = self.projection.names(self.feature_names)
        if len(names) > 1:
            return names[0], names[1]
        return names[0], self.target_name if self.is_curve else ""

    def placed(self, X: Floats, places: Floats) -> Floats:
        """Move the objects X to these places on the canvas. A feature of text takes the nearest of its values."""
        moved = self.projection.placed(X, places)
        for j in self.coded:
            moved[:, j] = np.clip(moved[:, j].round(), 0, len(self.levels[self.feature_names[j]]) - 1)
        return moved

    def sample(
        self, chosen: Bools, preparation: Preparation = AS_GIVEN, *, one_class: bool = False, keep_gaps: bool = False
    ) -> tuple[Sample, Ints]:
        """Return the chosen points as a training sample, and the numbers of the `classes` that occur in it."""
        rows = np.flatnonzero(chosen)
        X = self.X.take(rows, axis=0)
        y = self.y[rows]
        present = np.arange(0)
        if not len(rows):
            raise InputError(self._why_nothing_to_learn())
        if self.classes:
            present = np.flatnonzero(np.bincount(y))
            if len(present) < 2 and not (one_class and len(self.classes) > 1 and not self.labelled.all()):
                raise InputError(self._why_one_class(present[0]))
            if len(present) < 2:
                present = np.array([0, max(present[0], 1)])
            if present[-1] >= len(present):
                y = np.searchsorted(present, y)
        names = tuple(str(self.classes[k]) for k in present)
        scaler = Scaler.identity(X.shape[1])
        unlabelled = self.X.compress(~self.eligible & (self.complete | (preparation.gaps != "drop")), axis=0)
        raw = Sample(X, y, names, self.feature_names, scaler, rows, unlabelled, self.supervised)
        return preparation.prepared(raw, self.levels, keep_gaps), present

    def _why_nothing_to_learn(self) -> str:
        if not len(self):
            return "There are no points yet. Add some to learn from."
        if not self.eligible.any():
            return "No point has a label. Label some, or choose a target column."
        point = "labelled point" if self.supervised else "point"
        if not (self.eligible & self.complete).any():
            return f"Every {point} has a gap. Fill the gaps, or choose other columns."
        return f"Every {point} is held out for testing. Add points, or hold out fewer."

    def _why_one_class(self, only: int) -> str:
        held_out = (self.labelled & (self.y != only)).any()
        advice = "Add points of another class" + (", or hold out fewer." if held_out else ".")
        return f"All training points are of class {self.classes[only]}. {advice}"

    def added(self, places: Floats, answer: float) -> "Points":
        """Add points at these places.

        Features that the canvas does not show take their mean, and spare columns a gap.
        """
        X = self.placed(np.tile(typical_row(self.X, self.coded), (len(places), 1)), places)
        y = places[:, 1] if self.is_curve else np.full(len(places), answer, dtype=self.y.dtype)
        peers = np.count_nonzero(self.y == answer) if self.classes else len(self)
        # In a given split, new points train.
        tickets = np.ones(len(places)) if is_given(self.tickets) else next_tickets(int(peers), len(places))
        return self.extended(X, y, tickets)

    def extended(self, X: Floats, y: Array, tickets: Floats) -> "Points":
        return replace(
            self,
            X=np.concatenate([self.X, X]),
            y=np.concatenate([self.y, y]),
            tickets=np.concatenate([self.tickets, tickets]),
            spare={name: np.append(column, np.full(len(X), np.nan)) for name, column in self.spare.items()},
        )

    def without(self, erased: Bools) -> "Points":
        spare = {name: column[~erased] for name, column in self.spare.items()}
        return replace(self, X=self.X[~erased], y=self.y[~erased], tickets=self.tickets[~erased], spare=spare)

    def moved(self, index: int, place: Floats) -> "Points":
        X = self.X.copy()
        y = self.y.copy()
        X[index] = self.placed(X[None, index], place[None])[0]
        if self.is_curve:
            y[index] = place[1]
        return replace(self, X=X, y=y)

    def relabelled(self, chosen: Bools, answer: float) -> "Points":
        return replace(self, y=np.where(chosen, answer, self.y).astype(self.y.dtype))

    def with_new_class(self) -> "Points":
        letters = (letter * times for times in range(1, 9) for letter in ascii_uppercase)
        name = next(name for name in letters if name not in self.classes)
        return replace(self, classes=encode([name], self.classes)[1])
