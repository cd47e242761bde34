"""k nearest neighbours: an object is answered by the vote, or the mean, of those most like it.

    for classes:  a(x) = argmax_y Σᵢ wᵢ·[y⁽ⁱ⁾ = y]        i = 1…k, from the nearest neighbour on
    for values:   a(x) = Σᵢ wᵢ·y⁽ⁱ⁾ / Σᵢ wᵢ

Nothing is trained, so there is no update rule: the sample is remembered. The criterion, for choosing k, is the
leave-one-out error, in which each object is answered by all the others. The search is in criteria/neighbours.py.

    wᵢ  weights      y⁽ⁱ⁾  answers      ρ(x, x⁽ⁱ⁾)  distances      each of shape (objects, k)

The method is from Fix and Hodges (1951), and its bound on the error from Cover and Hart (1967).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted
from mllab.criteria.neighbours import NeighbourIndex
from mllab.data.rebalancing import COPY
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Probabilistic


def equal_weights(distances: Floats) -> Floats:
    """Every neighbour counts alike: wᵢ = 1."""
    return np.ones_like(distances)


def weights_by_rank(distances: Floats) -> Floats:
    """The nearest neighbour weighs k, the next k − 1, and the last 1."""
    k = distances.shape[1]
    return np.broadcast_to(np.arange(k, 0, -1.0), distances.shape)


def weights_by_distance(distances: Floats) -> Floats:
    """The weights go as 1/ρ, with the nearest as 1. An object at the very spot decides alone."""
    nearest = distances[:, :1]
    at_the_spot = nearest == 0
    return np.where(at_the_spot, distances == 0, nearest / np.where(at_the_spot, 1, distances))


def vote(answers: Ints, weights: Floats, classes: int) -> Floats:
    """Give each class its share of the neighbours' weight. The result is (objects, classes)."""
    objects = len(answers)
    # Each object has a ballot box for every class, and a neighbour puts its weight into one.
    boxes = objects * answers + np.arange(objects)[:, None]
    totals = np.bincount(boxes.T.ravel(), weights.T.ravel(), classes * objects)
    return np.asarray(totals.reshape(classes, objects).T / weights.sum(axis=1, keepdims=True))


def weighted_mean(answers: Floats, weights: Floats) -> Floats:
    """Average the neighbours' values. The result is (objects, 1)."""
    total = (weights * answers).sum(axis=1, keepdims=True)
    return np.asarray(total / weights.sum(axis=1, keepdims=True))


WEIGHTINGS = {"uniform": equal_weights, "rank": weights_by_rank, "distance": weights_by_distance}


@dataclass(frozen=True, kw_only=True)
class NearestNeighbours(Method):
    id = "knn"
    name = "Nearest neighbours"
    idea = "Ask the k most similar objects."
    school = "analogism"
    capacity = "k"
    place = 1
    showcase = "moons"
    tasks = (CLASSIFY, REGRESS)

    k: int | Auto = whole(
        "Neighbours",
        5,
        (1, 100),
        "How many objects are asked. Auto takes the k with the least leave-one-out error.",
        log=True,
        most=1_000_000,
        or_auto=True,
        symbol="k",
        simplifies=True,
    )
    weights: str = choice(
        "Weights",
        "uniform",
        {"uniform": "Equal", "rank": "By rank", "distance": "By 1 / distance"},
        "Whether nearer neighbours count for more.",
    )
    metric: str = choice(
        "Metric",
        "minkowski",
        {"minkowski": "Minkowski", "chebyshev": "Chebyshev"},
        "How distance is measured. Chebyshev's takes the largest difference.",
    )
    p: float = real(
        "Exponent",
        2.0,
        (1, 8),
        "1 is the city-block distance, and 2 the Euclidean.",
        symbol="p",
        when=lambda method: method.metric == "minkowski",
    )

    @property
    def exponent(self) -> float:
        return self.p if self.metric == "minkowski" else np.inf

    def automatic(self, name: str, data: Sample) -> int:
        return next(self.train(data, np.random.default_rng(0))).k

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NeighboursModel"]:
        if self.k != AUTO and self.k > len(data):
            raise InputError(
                f"k is {self.k:,}, but there {'is' if len(data) == 1 else 'are'} only "
                f"{counted(len(data), 'training point')}. Lower k, or add points."
            )
        model = NeighboursModel(data, 0, self, NeighbourIndex(data.X), 1 if self.k == AUTO else self.k)
        if self.k == AUTO and len(data) > 1:
            ks, errors = model.leave_one_out
            model = replace(model, k=int(ks[errors.argmin()]))
        yield model


@dataclass(frozen=True, eq=False)
class NeighboursModel(Probabilistic):
    method: NearestNeighbours
    index: NeighbourIndex
    k: int

    def neighbours(self, X: Floats, k: int) -> tuple[Floats, Ints]:
        """Find each object's k nearest training objects: their distances and their numbers."""
        return self.index.query(X, k, p=self.method.exponent)

    def ask(self, distances: Floats, nearest: Ints) -> Floats:
        """Ask the neighbours: they vote for a class, or their values are averaged."""
        weights = WEIGHTINGS[self.method.weights](distances)
        answers = self.sample.y.take(nearest.T).T
        if self.sample.classes:
            return vote(answers, weights, len(self.sample.classes))
        return weighted_mean(answers, weights)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self.ask(*self.neighbours(some, self.k)), X, self.k)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def _other_neighbours(self, most: int) -> tuple[Floats, Ints]:
        """Find up to so many neighbours of each training object, leaving out the object itself."""
        count = len(self.sample)
        most = min(most, count - 1)
        distances, nearest = self.neighbours(self.sample.X, most + 1)
        itself = nearest == np.arange(count)[:, None]
        # Among many equal points an object may miss its own list; then the last one goes.
        itself[~itself.any(axis=1), -1] = True
        return distances[~itself].reshape(count, most), nearest[~itself].reshape(count, most)

    def _neighbours_past_copies(self, most: int) -> tuple[Floats, Ints]:
        """Leave out an object's copies too, which would give its answer away. A neighbour's copies all count."""
        sample = self.sample
        originals, copy_of = sample.originals
        times = np.bincount(copy_of)
        once = replace(sample, X=sample.X[originals], y=sample.y[originals], rows=sample.rows[originals])
        distances, nearest = replace(self, sample=once, index=NeighbourIndex(once.X))._other_neighbours(most)
        most = min(most, len(sample) - times.max())
        repeats = np.diff(np.minimum(times[nearest].cumsum(axis=1), most), prepend=0).ravel()
        places = np.arange(nearest.size).repeat(repeats).reshape(-1, most)[copy_of]
        return distances.take(places), originals[nearest.take(places)]

    @cached_property
    def leave_one_out(self) -> tuple[Ints, Floats]:
        """These are values of k, and the error at each when every object is answered by the others."""
        y = self.sample.y
        find = self._neighbours_past_copies if self.sample.rebalancing == COPY else self._other_neighbours
        distances, nearest = find(max(30, self.k))
        most = nearest.shape[1]
        ks = np.union1d(np.geomspace(1, most, 32).round().astype(np.int64), [min(self.k, most)])
        errors = []
        for k in ks:
            scores = self.ask(distances[:, :k], nearest[:, :k])
            losses = scores.argmax(axis=1) != y if self.sample.classes else (scores[:, 0] - y) ** 2
            errors.append(losses.mean())
        return ks, np.array(errors)
