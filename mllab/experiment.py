"""The document. A run is a pure function of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mllab.arrays import Bools, Floats
from mllab.contract.method import CLASSIFY, Method
from mllab.data.dataset import Dataset
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.labels import encode, folded
from mllab.data.points import Points
from mllab.errors import InputError
from mllab.evaluation.threshold import Threshold
from mllab.registry import SCHOOLS, methods_for

MOST_HELD_OUT, MOST_PINNED, MOST_COMPARED = 0.9, 4, 6


@dataclass(frozen=True)
class Experiment:
    points: Points
    method: Method
    held_out: float = 0.3
    standardise: bool = False
    seed: int = 0
    step: int | None = None
    """Where the timeline stands; None is its end, however long the run."""
    recipe: Recipe | None = None
    """The generator that the points came from."""
    edited: bool = False
    """Whether the points were changed by hand, after which the recipe's truth no longer describes them."""
    pinned: tuple[Method, ...] = ()
    """Earlier settings of the method, whose optimisers race with the present one in weight space."""
    compared: tuple[Method, ...] = ()
    """The methods that stand side by side. Until the user chooses them, `contestants` has one a school."""
    extras: Extras = field(default_factory=Extras)
    threshold: Threshold | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.held_out <= MOST_HELD_OUT:
            raise InputError(f"The held-out share must be from 0 to {MOST_HELD_OUT}, not {self.held_out}.")
        if self.seed < 0 or (self.step or 0) < 0:
            raise InputError("The seed and the step cannot be negative.")
        if len(self.compared) > MOST_COMPARED or any(each.task != self.method.task for each in self.compared):
            raise InputError(f"Up to {MOST_COMPARED} methods, all of one task, can be compared.")
        if bool(self.points.classes) != (self.method.task == CLASSIFY):
            raise InputError(f"These points do not suit the task {self.method.task!r}.")

    @property
    def testing(self) -> Bools:
        return self.points.labelled & (self.points.tickets < self.held_out)

    @property
    def training(self) -> Bools:
        return self.points.labelled & ~self.testing

    @property
    def truth(self) -> Recipe | None:
        return None if self.edited else self.recipe

    @cached_property
    def seen_points(self) -> Points:
        """As methods see them: with the extra features."""
        return self.widened(self.points, self.seed)

    def widened(self, points: Points, seed: int | None) -> Points:
        if not self.extras.count:
            return points
        spreads = self.points.X.std(axis=0) if len(self.points) else np.ones(points.X.shape[1])
        X = self.extras.appended(points.X, spreads, seed)
        return replace(points, X=X, feature_names=self.extras.names(points.feature_names))

    def features_at(self, places: Floats) -> Floats:
        """All the features, for places on the canvas. Hidden ones are at their means, and copies follow theirs."""
        X = np.tile(self.points.X[self.training].mean(axis=0), (len(places), 1))
        X[:, :2] = places[:, : X.shape[1]]
        return self.extras.appended(X, np.zeros(X.shape[1]), None)

    @property
    def contestants(self) -> tuple[Method, ...]:
        own = self.method
        firsts = {kind.school: kind for kind in reversed(methods_for(own.task))}
        schools = (school for school in SCHOOLS if school in firsts)
        return self.compared or tuple(own if own.school == each else firsts[each](task=own.task) for each in schools)

    def with_method(self, method: Method) -> "Experiment":
        """It also takes the old one's place among those compared. A moved threshold was the old one's."""
        if method == self.method:
            return self
        compared = list(self.compared)
        if self.method in compared:
            compared[compared.index(self.method)] = method
        now = self if method.id == self.method.id else replace(self, step=None, pinned=())
        return replace(now, method=method, compared=tuple(compared), threshold=None)

    def turned_to(self, method: Method) -> "Experiment":
        """To another of the methods compared, which stay as they are."""
        return replace(self, method=method, step=None, threshold=None)

    def splits_like(self, other: "Experiment") -> bool:
        """Whether a method would see the same points, and be tested on the same."""
        mine, theirs = ((e.points, e.held_out, e.standardise, e.seed, e.extras, e.truth) for e in (self, other))
        return mine == theirs

    def trains_like(self, other: "Experiment") -> bool:
        return self.method == other.method and self.splits_like(other)

    def with_points(self, points: Points) -> "Experiment":
        """After an edit by hand."""
        return replace(self, points=points, edited=True)

    def emptied(self) -> "Experiment":
        """With no points, on a plain plane for drawing."""
        features = 1 if self.points.is_curve else 2
        points = Points.from_arrays(np.empty((0, features)), [], classify=bool(self.points.classes))
        return replace(self, points=points, recipe=None, edited=False, standardise=False, threshold=None)

    def tested_on(self, test: Dataset) -> "Experiment":
        """Training on all the present points, with these as the held-out ones."""
        assert test.y is not None
        points, y, classes = self.points, test.y, self.points.classes
        if classes:
            spellings = {folded(label): label for label in classes}
            y, classes = encode([spellings.get(folded(label), label) for label in y.tolist()], classes)
        tickets = np.repeat([1.0, 0.0], [len(points), len(y)])
        joined = replace(
            points, X=np.vstack([points.X, test.X]), y=np.append(points.y, y), tickets=tickets, classes=classes
        )
        return replace(self, points=joined, held_out=min(len(y) / len(joined), MOST_HELD_OUT), recipe=None)

    def generated(self, recipe: Recipe) -> "Experiment":
        """On generated points. They are not scaled unless the user asks, so that a step can be checked by hand."""
        kept = self.standardise and self.recipe is not None
        return replace(self.emptied(), points=recipe.points(), recipe=recipe, standardise=kept)


def experiment_on(data: Dataset, method: Method, seed: int = 0) -> Experiment:
    """An experiment on a table's columns, standardised."""
    y = [None] * len(data.X) if data.y is None else data.y
    points = Points.from_arrays(data.X, y, classify=method.task == CLASSIFY, seed=seed)  # type: ignore[arg-type]
    points = replace(points, feature_names=data.feature_names, target_name=data.target_name or "y")
    return Experiment(points, method, standardise=True, seed=seed)
