"""A weighted sum of a few different methods: the model of both voting and stacking."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import whole
from mllab.base.words import error_text, number
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Line, Mark, Text, rectangles, xy
from mllab.model.method import Method
from mllab.model.protocols import Probabilistic
from mllab.model.view import OwnPanels
from mllab.schools.compositionism.ensemble import NO_MEMBERS, Ensemble
from mllab.schools.compositionism.members import Meanwhile, Member, train_member
from mllab.schools.compositionism.pictures import ink_of, named_outlines, opinion, weight_maps


def folds_field(when: Any) -> Any:
    help = "Each object is answered by a copy of the member that was trained on the other folds."
    return whole("Folds", 5, (2, 10), help, most=100, when=when, rare=True)


def out_of_fold(
    base: Method, data: Sample, folds: int, seed: int, meanwhile: Meanwhile, sure: bool = False
) -> Generator[Meanwhile, None, Floats]:
    """Each object's scores, from the method trained without its fold. One seed gives all members the same folds."""
    if len(data) < 2:
        raise InputError("Cross-validation needs two training points. Add more.")
    rng, scores = np.random.default_rng(seed), np.empty((len(data), data.outputs))
    # Dealt in order of their answers, the objects fall evenly into the folds.
    order = np.lexsort((rng.random(len(data)), data.y))
    for fold in range(min(folds, len(data))):
        held = order[fold::folds]
        copy = yield from train_member(base, data, np.delete(np.arange(len(data)), held), rng, meanwhile, sure=sure)
        scores[held] = copy.scores(data.X[held])
    return scores


class Seat(NamedTuple):
    member: Member
    error: float
    weights: Floats
    """Of all members up to this one: shape (1, members), or (1 + features, members) if they vary with the place."""


def meta_features(sample: Sample, X: Floats, count: int) -> Floats:
    """The first `count` of: the constant 1, and the standardised features."""
    return np.column_stack([np.ones(len(X)), *([Scaler.standard(sample.X).apply(X)] if count > 1 else [])])


@dataclass(frozen=True, eq=False)
class Committee(Ensemble, Probabilistic):
    shared: list[Seat]
    """The whole run's members, of which this model has the first `step`."""
    validated: bool
    """Whether the members' errors are out of fold."""
    convex: bool
    """Whether the weights are shares of a whole, as in voting."""

    def member(self, part: int) -> Member:
        return self.shared[part].member

    def weights_at(self, X: Floats) -> Floats:
        """Shape (objects, members)."""
        weights = self.shared[self.step - 1].weights
        return meta_features(self.sample, X, len(weights)) @ weights

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return np.full((len(X), self.sample.outputs), np.nan)
        # Free weights act on departures from the prior. For shares that changes nothing but would round ties.
        base = 0.0 if self.convex else self.sample.prior
        total = np.zeros((len(X), self.sample.outputs))
        for part, weight in enumerate(self.weights_at(X).T):
            total += weight[:, None] * (self.member(part).scores(X) - base)
        return base + total

    @property
    def has_probabilities(self) -> bool:
        return self.convex

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    @cached_property
    def _names(self) -> list[str]:
        return [self.member(part).name for part in range(self.step)]

    @property
    def _varies(self) -> bool:
        return any(len(seat.weights) > 1 for seat in self.shared)

    @property
    def _mean_weights(self) -> Floats:
        return np.asarray(self.shared[self.step - 1].weights[0])

    @property
    def _error_name(self) -> str:
        return "out-of-fold error" if self.validated else "training error"

    def _error(self, part: int) -> str:
        return error_text(self.shared[part].error, bool(self.sample.classes))

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no members."
        weights = ", ".join(number(weight, 2) for weight in self._mean_weights)
        return (
            f"Member {self.step}, {self._names[-1]}, joins with the {self._error_name} {self._error(self.step - 1)}. "
            f"The {'mean ' * self._varies}{'weights are now' if self.step > 1 else 'weight is'} {weights}."
        )

    def about(self, part: int) -> Sequence[str]:
        weight = f"{'mean ' * self._varies}weight {number(self._mean_weights[part], 2)}"
        return [f"Member {part + 1}: {self._names[part]}", f"Its {self._error_name} is {self._error(part)}; {weight}."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return named_outlines([self.member(part) for part in range(self.step)], self._names, window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        opinions = [opinion(self.sample, self.member(part).scores(x[None])[0]) for part in range(self.step)]
        voices = zip(self._names, self.weights_at(x[None])[0], opinions, strict=True)
        return Explanation([f"{name}, weight {number(weight, 2)}: {answer}" for name, weight, answer in voices])

    def panels(self) -> OwnPanels:
        return {"Members' weights": self._weight_figure, "Members": self._member_list}

    def _weight_figure(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show("There are no members yet.")
        if self._varies:
            return weight_maps(self.sample, self.weights_at, self._names, focus)
        weights, parts = self._mean_weights, np.arange(self.step)
        window = Bounds(*round_range(min(weights.min(), 0), max(weights.max(), 1)), 0.6 - self.step, 0.6)
        marks: list[Mark] = [Line(xy(0, window[2:]), "muted")]
        for part, (weight, name) in enumerate(zip(weights, self._names, strict=True)):
            marks.append(Area(rectangles(xy(0, -part - 0.3), xy(weight, -part)), ink_of(part), crisp=True))
            marks.append(Text(xy(0, 0.25 - part), text=f"{name}: {number(weight, 2)}", anchor="right"))
        # Spots cover each row, so that the pointer finds it anywhere.
        cover = xy(np.linspace(*window[:2], 30), np.array([[-0.2], [0.2]])).reshape(-1, 2)
        spots = Spots("part", (cover - xy(0, parts)[:, None]).reshape(-1, 2), parts.repeat(len(cover)))
        caption, numbers = "Point at a member to see it alone", {"member": parts + 1, "weight": weights}
        return Figure(marks, window, caption=caption, spots=spots, numbers=numbers)

    def _member_list(self, focus: Focus) -> Listing:
        header = ("Mean α" if self._varies else "α", "Error", "Member")
        return self.listing(header, lambda t: (number(self._mean_weights[t], 2), self._error(t), self._names[t]))
