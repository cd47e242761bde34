"""DBSCAN: a cluster is all that can be reached through crowded neighbourhoods, and the rest is noise.

    U(x) = {xᵢ : ‖xᵢ − x‖ ≤ ε};  xᵢ is a core point if |U(xᵢ)| ≥ m
    a core point gives its cluster to all of U(xᵢ) that have none yet

A point that is reached, but is no core point, is a border point. One that two clusters reach stays with the first.
A new object is noise unless a core point lies within ε. If one does, it takes the cluster of the nearest core or
border point. On the training objects that gives their own partition.

    ε  eps      m  min_points, which counts the point itself      U  neighbourhood

The method is from Ester, Kriegel, Sander and Xu (1996).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.compiled import compiled
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.tasks import CLUSTER
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.partition import NOISE, Partition
from mllab.model.protocols import Rewindable
from mllab.optimisers.agglomeration import add_squares
from mllab.schools.analogism.automatic_radius import automatic_radius
from mllab.schools.analogism.pair_limits import require_few_pairs

MOST_OBJECTS = 20_000
LEAST_EPS = 1e-100
MOST_EPS = 1e100


@compiled("UniTuple(i8[::1], 3)(f8[:, ::1], f8, i8, f8[:, ::1], i8[::1], i8)")
def grow_clusters(
    X: Floats, eps: float, min_points: int, columns: Floats, numbers: Ints, axis: int
) -> tuple[Ints, Ints, Ints]:
    """Give each object's cluster, the step that reached it, and each step's core point."""
    cluster = np.full(len(X), NOISE)
    reached = np.zeros(len(X), dtype=np.int64)
    cores = np.empty(len(X), dtype=np.int64)
    step = 0
    current = 0
    for seed in range(len(X)):
        if cluster[seed] != NOISE:
            continue
        queue = [seed]
        for i in queue:
            neighbours = neighbourhood(X[i], eps, columns, numbers, axis)
            if len(neighbours) < min_points:
                continue
            cores[step] = i
            step += 1
            for j in neighbours:
                if cluster[j] == NOISE:
                    cluster[j] = current
                    reached[j] = step
                    if j != seed:
                        queue.append(j)
        if cluster[seed] != NOISE:
            current += 1
    return cluster, reached, cores[:step].copy()


def strip(x: Floats, eps: float, columns: Floats, numbers: Ints, axis: int) -> tuple[Ints, Floats]:
    """List the objects that are within ε of x along the sorted axis, and their squared distances in all."""
    reach = eps * (1 + 1e-12)
    first = np.searchsorted(columns[axis], x[axis] - reach)
    last = np.searchsorted(columns[axis], x[axis] + reach, side="right")
    squares = np.zeros(last - first)
    for feature in range(len(x)):
        add_squares(squares, columns[feature][first:last], x[feature])
    return numbers[first:last], squares


def neighbourhood(x: Floats, eps: float, columns: Floats, numbers: Ints, axis: int) -> Ints:
    """List the objects within ε. Selecting without a branch is several times faster than a mask."""
    candidates, squares = strip(x, eps, columns, numbers, axis)
    kept = np.empty(len(candidates), dtype=np.int64)
    count = 0
    for j in range(len(candidates)):
        kept[count] = candidates[j]
        count += squares[j] <= eps * eps
    return kept[:count]


@compiled("i8[::1](f8[:, ::1], f8, i8[::1], b1[::1], f8[:, ::1], i8[::1], i8)")
def answer(X: Floats, eps: float, cluster: Ints, is_core: Bools, columns: Floats, numbers: Ints, axis: int) -> Ints:
    """Answer new objects. Only the core and border points are lined up."""
    answers = np.full(len(X), NOISE)
    for i in range(len(X)):
        candidates, squares = strip(X[i], eps, columns, numbers, axis)
        for j in range(len(candidates)):
            if squares[j] <= eps * eps and is_core[candidates[j]]:
                answers[i] = cluster[candidates[squares.argmin()]]
                break
    return answers


class LinedUp(NamedTuple):
    """These objects are sorted along their widest axis, and carry their numbers in the sample."""

    columns: Floats
    numbers: Ints
    axis: int

    @staticmethod
    def of(X: Floats, numbers: Ints) -> "LinedUp":
        axis = int(X.std(axis=0).argmax()) if len(X) else 0
        order = np.argsort(X[:, axis], kind="stable")
        return LinedUp(np.ascontiguousarray(X[order].T), numbers[order], axis)


@dataclass(frozen=True, kw_only=True)
class Dbscan(Method):
    id = "dbscan"
    name = "DBSCAN"
    idea = "Grow clusters of any shape through crowded neighbourhoods, and call the rest noise."
    school = "analogism"
    place = 9
    showcase = "rings"
    tasks = (CLUSTER,)
    capacity = "eps"

    eps: float | Auto = real(
        "Radius",
        AUTO,
        (0.02, 2.0),
        "Points this near are neighbours. Auto takes a radius at which the number of clusters is steady.",
        log=True,
        limits=(LEAST_EPS, MOST_EPS),
        symbol="ε",
        in_data_units=True,
    )
    min_points: int = whole(
        "Least points", 5, (1, 30), "A core point has so many within ε, itself included.", most=1000, symbol="m"
    )

    def automatic(self, name: str, data: Sample) -> float:
        require_few_pairs(self.name, data, MOST_OBJECTS)
        rounded = float(f"{automatic_radius(data.X, self.min_points):.3g}")
        return min(max(rounded, LEAST_EPS), MOST_EPS)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["DbscanModel"]:
        require_few_pairs(self.name, data, MOST_OBJECTS)
        eps = self.settled("eps", data)
        X = np.array(data.X, order="C")
        labels, reached, cores = grow_clusters(X, eps, self.min_points, *LinedUp.of(X, np.arange(len(X))))
        yield DbscanModel(data, len(cores), self, eps, labels, reached, cores)


@dataclass(frozen=True, eq=False)
class DbscanModel(Partition, Rewindable):
    method: Dbscan
    eps: float
    labels: Ints
    """Each object ends in this cluster, or as noise."""
    reached: Ints
    """Each object of a cluster joins it at this step."""
    all_cores: Ints
    """Each step of the whole run takes the neighbourhood of one of these objects."""

    finds_noise = True
    loss_name = "1 for noise, and else 0"

    @property
    def cores(self) -> Ints:
        return self.all_cores[: self.step]

    @property
    def is_complete(self) -> bool:
        return self.step == len(self.all_cores)

    @property
    def clusters(self) -> int:
        return int(self.labels[self.cores[-1]]) + 1 if self.step else 0

    @cached_property
    def members(self) -> Ints:
        return np.where(self.reached <= self.step, self.labels, NOISE)

    @cached_property
    def is_core(self) -> Bools:
        """These objects are known, at this step, to be core points."""
        return np.isin(np.arange(len(self.sample)), self.cores)

    @cached_property
    def _clustered(self) -> LinedUp:
        numbers = np.flatnonzero(self.members != NOISE)
        return LinedUp.of(self.sample.X[numbers], numbers)

    def assign(self, X: Floats) -> Ints:
        places = np.array(X, dtype=np.float64, order="C")
        return answer(places, self.eps, self.members, self.is_core, *self._clustered)

    def costs(self, X: Floats) -> Floats:
        return np.asarray(self.assign(X) == NOISE, dtype=np.float64)
