"""The points of an experiment: immutable, so every edit returns new ones."""

from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from mllab.arrays import Array, Bools, Floats, Ints
from mllab.contract.marks import xy
from mllab.data.labels import UNLABELLED, Label, as_features, as_numbers, default_feature_names, encode
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.data.split import next_tickets, stratified_tickets
from mllab.errors import InputError


@dataclass(frozen=True, eq=False)
class Points:
    X: Floats
    """Shape (objects, features), in the user's units."""
    y: Array
    """Numbers into `classes`, or `UNLABELLED`; in regression, values or NaN."""
    tickets: Floats
    """A point is held out for testing when its ticket is below the held-out share."""
    classes: tuple[Label, ...]
    """Some may have no points. Regression has none."""
    feature_names: tuple[str, ...]
    target_name: str = "y"

    @staticmethod
    def from_arrays(X: ArrayLike, y: ArrayLike, *, classify: bool, seed: int = 0, gaps: bool = False) -> "Points":
        features = as_features(X, gaps)
        answers, classes = encode(y) if classify else (as_numbers(y, "y", gaps_allowed=True), ())
        if answers.shape != (len(features),):
            raise InputError(f"X has {len(features)} objects, but y has shape {answers.shape}.")
        groups = answers if classify else np.zeros(len(features))
        classes = classes or (("A", "B") if classify else ())
        names = default_feature_names(features.shape[1])
        return Points(features, answers, stratified_tickets(groups, seed), classes, names)

    def __len__(self) -> int:
        return len(self.X)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Points)
            and (self.classes, self.feature_names) == (other.classes, other.feature_names)
            and self.target_name == other.target_name
            and np.array_equal(self.X, other.X)
            and np.array_equal(self.y, other.y, equal_nan=not self.classes)
            and np.array_equal(self.tickets, other.tickets)
        )

    @property
    def labelled(self) -> Bools:
        known: Bools = self.y != UNLABELLED if self.classes else ~np.isnan(self.y)
        return known

    @property
    def is_curve(self) -> bool:
        """Whether the canvas shows y against one feature."""
        return self.X.shape[1] == 1 and not self.classes

    @property
    def places(self) -> Floats:
        """Where the points lie on the canvas."""
        if self.X.shape[1] > 1:
            return self.X[:, :2]
        return xy(self.X[:, 0], self.y if self.is_curve else 0.0)

    @property
    def axis_names(self) -> tuple[str, str]:
        first, second, *_ = (*self.feature_names, self.target_name if self.is_curve else "")
        return first, second

    def sample(self, chosen: Bools, *, standardise: bool, one_class: bool = False) -> tuple[Sample, Ints]:
        """The chosen points as a training sample, and which of `classes` occur in it."""
        rows = np.flatnonzero(chosen)
        X, y, present = self.X[rows], self.y[rows], np.arange(0)
        if not len(rows):
            raise InputError(self._why_nothing_to_learn())
        if self.classes:
            present = np.flatnonzero(np.bincount(y))
            if len(present) < 2 and not (one_class and len(self.classes) > 1 and not self.labelled.all()):
                raise InputError(self._why_one_class(present[0]))
            if len(present) < 2:
                present = np.array([0, max(present[0], 1)])
            y = np.searchsorted(present, y)
        scaler = Scaler.standard(X) if standardise else Scaler.identity(X.shape[1])
        names = tuple(str(self.classes[k]) for k in present)
        unlabelled = scaler.apply(self.X[~self.labelled])
        return Sample(scaler.apply(X), y, names, self.feature_names, scaler, rows, unlabelled), present

    def _why_nothing_to_learn(self) -> str:
        if not len(self):
            return "There are no points yet. Add some to learn from."
        if not self.labelled.any():
            return "No point has a label. Label some, or choose a target column."
        return "Every labelled point is held out for testing. Add points, or hold out fewer."

    def _why_one_class(self, only: int) -> str:
        held_out = (self.labelled & (self.y != only)).any()
        advice = "Add points of another class" + (", or hold out fewer." if held_out else ".")
        return f"All training points are of class {self.classes[only]}. {advice}"

    def added(self, places: Floats, answer: float) -> "Points":
        """With new points on the canvas. Features that it does not show take their mean."""
        typical = self.X.mean(axis=0) if len(self) else np.zeros(self.X.shape[1])
        X = np.tile(typical, (len(places), 1))
        X[:, :2] = places[:, : X.shape[1]]
        y = places[:, 1] if self.is_curve else np.full(len(places), answer, dtype=self.y.dtype)
        peers = np.count_nonzero(self.y == answer) if self.classes else len(self)
        return replace(
            self,
            X=np.concatenate([self.X, X]),
            y=np.concatenate([self.y, y]),
            tickets=np.concatenate([self.tickets, next_tickets(int(peers), len(places))]),
        )

    def without(self, erased: Bools) -> "Points":
        return replace(self, X=self.X[~erased], y=self.y[~erased], tickets=self.tickets[~erased])

    def moved(self, index: int, place: Floats) -> "Points":
        X, y = self.X.copy(), self.y.copy()
        X[index, :2] = place[: X.shape[1]]
        if self.is_curve:
            y[index] = place[1]
        return replace(self, X=X, y=y)

    def relabelled(self, chosen: Bools, answer: float) -> "Points":
        return replace(self, y=np.where(chosen, answer, self.y).astype(self.y.dtype))

    def with_new_class(self) -> "Points":
        letters = (letter * times for times in range(1, 9) for letter in ascii_uppercase)
        name = next(name for name in letters if name not in self.classes)
        return replace(self, classes=encode([name], self.classes)[1])
