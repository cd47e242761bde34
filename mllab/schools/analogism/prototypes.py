"""STOLP: drop the noise, keep a few objects as prototypes, and answer by the nearest of them.

    a(x) = argmax_y g_y(x),      g_y(x) ∝ 1 / ρ(x, the nearest prototype of class y)
    Ω starts with each class's most typical object; noise is what its k neighbours outvote
    while more than a share ϵ of the rest is wrong:      Ω ← Ω ∪ {argminᵢ Mᵢ}

The criterion is the number of prototypes, and the greedy rule lowers it only roughly. The object with the least margin
is the one that the prototypes so far serve worst, so most of them come to lie along the boundary. Noise would be served
worst of all, which is why it goes first. Each class keeps its most typical object whatever its margin. A run that is
cut short by the limit on `prototypes` may be poor; a larger `tolerance` is the way to get fewer.

    Ω  prototypes      Mᵢ  margin, (objects,)      ρ  distances, (objects, classes)      ϵ  tolerance      δ  noise

The method is from Zagoruiko (1999), and goes back to the condensed nearest neighbour rule of Hart (1968).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.parameters import real, whole
from mllab.base.scores import margins
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.schools.analogism.knn import NearestNeighbours
from mllab.schools.common.scoring import ThresholdLoss


class Selection(NamedTuple):
    """A step selects one prototype."""

    prototype: int
    margin: float
    """This was its own margin, by the prototypes before it."""
    error: float
    """This share of the kept objects is answered wrongly after it."""


def stolp(data: Sample, typical: Ints, kept: Bools, tolerance: float) -> Iterator[Selection]:
    """Take each class's typical object, and then the worst served, until few are wrong."""
    distances = np.full((len(data), data.outputs), np.inf, order="F")
    margin = np.zeros(len(data))
    candidates = kept.copy()
    for step in count():
        i = typical[step] if step < len(typical) else worst_served(margin, candidates)
        own_margin = margin[i]
        add_prototype(i, data, distances, candidates)
        margin = margins(closeness(distances), data.y)
        wrong = margin <= 0
        error = wrong[kept].mean()
        yield Selection(int(i), float(own_margin), float(error))
        if step + 1 >= len(typical) and (error <= tolerance or not wrong[candidates].any()):
            return


def worst_served(margin: Floats, candidates: Bools) -> int:
    """Find the candidate with the least margin."""
    return int(np.where(candidates, margin, np.inf).argmin())


def add_prototype(i: int, data: Sample, distances: Floats, candidates: Bools) -> None:
    """Update every object's distance to the nearest prototype of i's class."""
    to_its_class = distances[:, data.y[i]]
    to_prototype = np.sqrt(squared_distances(data.X[None, i], data.X)[0])
    np.minimum(to_its_class, to_prototype, out=to_its_class)
    # Another prototype at the same place would add nothing to its class.
    candidates &= (to_its_class > 0) | (data.y != data.y[i])


def closeness(distances: Floats) -> Floats:
    """Score each class in proportion to 1 / (the distance to its nearest prototype)."""
    inverses = 1 / np.maximum(distances, 1e-150)
    totals = inverses @ np.ones(inverses.shape[1])
    return np.asarray(inverses / totals[:, None])


def neighbour_margins(data: Sample, k: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Give each object's margin in the vote of the k nearest others, from −1 to 1, and how far off they are."""
    k = min(k, len(data) - 1)
    distances, nearest = next(NearestNeighbours(k=k).train(data, rng)).neighbours(data.X, k + 1)
    # The first is the object itself, or another at the same place whose vote then takes the place of its own.
    itself = nearest == np.arange(len(data))[:, None]
    voters = data.y[np.where(itself, nearest[:, :1], nearest)[:, 1:]]
    votes = np.stack([(voters == label).sum(axis=1) for label in range(data.outputs)], axis=1)
    return margins(votes.astype(np.float64), data.y) / k, distances.sum(axis=1)


def most_typical(typicality: Floats, reach: Floats, y: Ints) -> Ints:
    """Find each class's object with the best margin. Among equals, the one with the nearest neighbours wins."""
    ranked = np.lexsort((reach, -typicality))
    _, first_of_each_class = np.unique(y[ranked], return_index=True)
    return ranked[first_of_each_class]


@dataclass(frozen=True, kw_only=True)
class Prototypes(Method):
    id = "prototypes"
    name = "Prototypes"
    idea = "Keep only the few objects that are needed, and ask the nearest."
    school = "analogism"
    capacity = "noise"
    place = 4
    showcase = "moons"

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

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PrototypeModel"]:
        typicality, reach = neighbour_margins(data, self.k, rng)
        typical = most_typical(typicality, reach, data.y)
        kept = typicality >= self.noise
        kept[typical] = True
        history: list[Selection] = []
        yield PrototypeModel(data, 0, self, typicality, kept, history)
        selections = stolp(data, typical, kept, self.tolerance)
        for selection in islice(selections, max(self.prototypes, data.outputs)):
            history.append(selection)
            yield PrototypeModel(data, len(history), self, typicality, kept, history)


@dataclass(frozen=True, eq=False)
class PrototypeModel(Rewindable, ThresholdLoss):
    method: Prototypes
    typicality: Floats
    """This is each object's margin among its neighbours."""
    kept: Bools
    """These objects are not noise."""
    history: list[Selection]
    """The whole run shares this list, of which this model has the first `step`."""

    continuous = True

    @cached_property
    def prototypes(self) -> Ints:
        return np.array([each.prototype for each in self.history[: self.step]], dtype=np.int64)

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return np.full((len(X), self.sample.outputs), np.nan)
        places = self.sample.X[self.prototypes]
        labels = self.sample.y[self.prototypes]

        def scores_of(some: Floats) -> Floats:
            squares = squared_distances(places, some)
            nearest = [squares[labels == k].min(axis=0, initial=np.inf) for k in range(self.sample.outputs)]
            return closeness(np.sqrt(nearest).T)

        return in_blocks(scores_of, X, self.step)

    def confidence(self, lead: Array) -> Array:
        return np.sqrt(lead)
