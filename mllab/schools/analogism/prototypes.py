"""STOLP: drop the noise, keep a few objects as prototypes, and answer by the nearest of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.parameters import real, whole
from mllab.base.scores import margins
from mllab.base.words import counted, number, percent
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, ring, segments, xy
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.schools.analogism.knn import NearestNeighbours
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.common.drawings import curves
from mllab.schools.common.scoring import ThresholdLoss

_MOST_LISTED = 200


@dataclass(frozen=True, kw_only=True)
class Prototypes(Method):
    id = "prototypes"
    name = "Prototypes"
    idea = "Keep only the few objects that are needed, and ask the nearest."
    school = "analogism"
    capacity = "tolerance"
    place = 4

    tolerance: float = real(
        "Errors allowed",
        0.0,
        (0, 0.3),
        "Selection ends when no larger share of the objects, the noise apart, is answered wrongly.",
        limits=(0, 1),
        symbol="ϵ",
        simplifies=True,
    )
    noise: float = real(
        "Noise margin",
        0.0,
        (-1, 1),
        "An object with a lower margin among its neighbours is dropped as noise. At −1 none is.",
        symbol="δ",
        simplifies=True,
    )
    k: int = whole(
        "Neighbours",
        9,
        (1, 50),
        "How many vote on an object's margin, if there are so many.",
        log=True,
        most=200,
        symbol="k",
        rare=True,
    )
    prototypes: int = whole(
        "Most prototypes", 5000, (2, 5000), "Every class gets one anyway.", log=True, most=100_000, rare=True
    )

    def card(self, classes: int) -> Card:
        goal = r"\sum_{x_i\in U}[a(x_i)\ne y_i]\leq\epsilon|U|"
        share = r"g_y(x)\propto1/\min_{\omega\in\Omega_y}\rho(x,\omega),\quad\sum_yg_y=1"
        note = (
            "U is the sample without its noise. After one from each class, a step adds the object of U with the least "
            f"margin. Rings are prototypes, and squares noise. {USELESS_FEATURES}"
        )
        return Card("As few prototypes Ω as will do. The nearest answers.", (share, goal), note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PrototypeModel"]:
        typicality, reach = _neighbour_margins(data, self.k, rng)
        ranked = np.lexsort((reach, -typicality))
        firsts = ranked[np.unique(data.y[ranked], return_index=True)[1]]
        kept = typicality >= self.noise
        kept[firsts] = True
        chosen: list[Selection] = []
        yield PrototypeModel(data, 0, self, typicality, kept, chosen)

        distances, free = np.full((len(data), data.outputs), np.inf, order="F"), kept.copy()
        served = np.zeros(len(data))
        while len(chosen) < max(self.prototypes, data.outputs):
            i = firsts[len(chosen)] if len(chosen) < data.outputs else np.where(free, served, np.inf).argmin()
            nearest = distances[:, data.y[i]]
            np.minimum(nearest, np.sqrt(squared_distances(data.X[None, i], data.X)[0]), out=nearest)
            before, served = served[i], margins(_shares(distances), data.y)
            # Another prototype at the same place would add nothing to its class.
            free &= (nearest > 0) | (data.y != data.y[i])
            chosen.append(Selection(int(i), float(before), float(np.mean(served[kept] <= 0))))
            yield PrototypeModel(data, len(chosen), self, typicality, kept, chosen)
            if len(chosen) >= data.outputs and (chosen[-1].error <= self.tolerance or not (served[free] <= 0).any()):
                return


def _neighbour_margins(data: Sample, k: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Each object's margin in the vote of the k nearest others, from −1 to 1; and how far off they are."""
    k = min(k, len(data) - 1)
    distances, nearest = next(NearestNeighbours(k=k).train(data, rng)).neighbours(data.X, k + 1)
    # The first is the object itself, or another at the same place whose vote then takes the place of its own.
    itself = nearest == np.arange(len(data))[:, None]
    voters = data.y[np.where(itself, nearest[:, :1], nearest)[:, 1:]]
    votes = np.stack([(voters == label).sum(axis=1) for label in range(data.outputs)], axis=1)
    return margins(votes.astype(np.float64), data.y) / k, distances.sum(axis=1)


def _shares(distances: Floats) -> Floats:
    """From the distance to each class's nearest prototype: scores in proportion to 1 / distance."""
    closeness = 1 / np.maximum(distances, 1e-150)
    return np.asarray(closeness / (closeness @ np.ones(closeness.shape[1]))[:, None])


class Selection(NamedTuple):
    prototype: int
    margin: float
    """Its own, by the prototypes before it."""
    error: float
    """The share of the kept objects that are answered wrongly after it."""


@dataclass(frozen=True, eq=False)
class PrototypeModel(Rewindable, ThresholdLoss):
    method: Prototypes
    typicality: Floats
    """Each object's margin among its neighbours."""
    kept: Bools
    history: list[Selection]
    """Of the whole run, of which this model has the first `step`."""

    continuous = True

    @cached_property
    def prototypes(self) -> Ints:
        return np.array([each.prototype for each in self.history[: self.step]], dtype=np.int64)

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return np.full((len(X), self.sample.outputs), np.nan)
        places, labels = self.sample.X[self.prototypes], self.sample.y[self.prototypes]

        def shares(some: Floats) -> Floats:
            squares = squared_distances(places, some)
            nearest = [squares[labels == k].min(axis=0, initial=np.inf) for k in range(self.sample.outputs)]
            return _shares(np.sqrt(nearest).T)

        return in_blocks(shares, X, self.step)

    def confidence(self, lead: Array) -> Array:
        return np.sqrt(lead)

    def describe_step(self) -> str:
        if not self.step:
            dropped = counted(int((~self.kept).sum()), "object is", "objects are")
            return f"The start: {dropped} dropped as noise, for a low margin in the neighbours' vote."
        prototype, margin, error = self.history[self.step - 1]
        why = f"had the lowest margin, {number(margin)}"
        if self.step <= self.sample.outputs:
            why = f"is the most typical of class {self.sample.classes[self.step - 1]}"
        left = f"Noise apart, the error is {percent(error)}."
        if self.step >= self.method.prototypes and error > self.method.tolerance:
            left += " No more are allowed."
        return f"Prototype {self.step}, {self.sample.name_of(prototype)}, {why}. {left}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X = self.sample.X
        noise = Dots(X[~self.kept], "ink", size=16 if len(X) < 1500 else 8, shape="square", filled=False)
        rings = [ring(X[self.prototypes], "ink", size) for size in (17, 20)]
        return [noise, *rings, ring(X[self.prototypes[-1:]], "accent", 28)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return Explanation(["There are no prototypes yet."])
        sample, distances = self.sample, np.sqrt(squared_distances(x[None], self.sample.X[self.prototypes])[0])
        ranked = np.argsort(distances, kind="stable")
        labels = sample.y[self.prototypes[ranked]]
        places = [ranked[0], *ranked[labels != labels[0]][:1]]
        found = zip(("prototype", "rival"), self.prototypes[places], distances[places], strict=False)
        lines = [
            f"Nearest {what}: {sample.name_of(i)}, of class {sample.classes[sample.y[i]]}, at {number(distance)}."
            for what, i, distance in found
        ]
        ends = sample.X[self.prototypes[places]] if window else ()
        return Explanation(lines, [Line(segments(x, end[None]), width=1.5, dashed=t > 0) for t, end in enumerate(ends)])

    def panels(self) -> OwnPanels:
        return {"Selection": self._error_figure, "Noise": self._margin_figure, "Prototypes": self._prototype_list}

    def _error_figure(self, focus: Focus) -> Figure:
        errors = np.array([1.0, *(each.error for each in self.history)])
        figure = curves(np.arange(len(errors)), [("", "ink", errors)], "prototypes", "error", self.step)
        return replace(figure, caption=f"On the {counted(int(self.kept.sum()), 'object')} that are not noise")

    def _margin_figure(self, focus: Focus) -> Figure:
        sample, order = self.sample, np.argsort(self.typicality, kind="stable")
        places = xy(order.argsort() + 1, self.typicality)
        window = Bounds(-len(sample) / 30, len(sample) * 1.04 + 1, -1.15, 1.15)
        marks: list[Mark] = [Line(xy(window[:2], self.method.noise), "muted", dashed=True)]
        marks += [Dots(places[sample.y == k], k, size=5, shape="class") for k in range(sample.outputs)]
        marks.append(ring(places[self.prototypes], "ink", 10))
        caption = "Noise is below the dashed line"
        numbers = {"object": sample.rows + 1, "margin": self.typicality}
        spots = Spots("object", places, sample.rows)
        return Figure(marks, window, "objects, sorted", "margin", caption, spots=spots, numbers=numbers)

    def _prototype_list(self, focus: Focus) -> Listing:
        sample, shown = self.sample, self.prototypes[::-1][:_MOST_LISTED]
        rows = [(str(self.step - t), sample.name_of(i), sample.classes[sample.y[i]]) for t, i in enumerate(shown)]
        caption = f"{self.step:,} of {counted(len(sample), 'object')}"
        return Listing(("t", "Object", "Class"), rows, caption, (), "object", sample.rows[shown].tolist())
