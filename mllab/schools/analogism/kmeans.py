"""k-means: give each object to its nearest centre, then move each centre to its objects' mean.

    Q = Σᵢ ‖xᵢ − (the centre of cluster aᵢ)‖² → min
    assign:  aᵢ = argminⱼ ‖xᵢ − μⱼ‖
    move:    μⱼ = Σᵢ [aᵢ = j]·xᵢ / Σᵢ [aᵢ = j]

Each step finds the least Q while the other's result is held, so Q never rises, and the run ends in a local minimum.
Which one depends on the first centres: on iris one run finds the best, 78.851441, for 17 seeds of 40, and ten restarts
find it for all. This is EM with hard shares, and it runs in the same loop.

    μ  centres, (k, features)      a  members, (objects,)      X  objects, (objects, features)

The method is from Lloyd (1957), and the k-means++ seeding from Arthur and Vassilvitskii (2007).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.tasks import CLUSTER
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.model.unsupervised import Clustering
from mllab.optimisers.em import EmState, run_em
from mllab.schools.common.centres import CentredModel, CentreSettings


def assign(X: Floats, centres: Floats) -> tuple[Ints, float]:
    """Give each object to its nearest centre. Also give −Q, since the EM loop maximises."""
    squares = squared_distances(centres, X)
    members, least_squares = argmin_and_min(squares)
    return members, -float(least_squares.sum())


def move_centres(X: Floats, centres: Floats, members: Ints) -> Floats:
    """Move each centre to the mean of its objects. One without objects stays where it is."""
    counts, sums = count_and_sum_by_cluster(X, members, len(centres))
    means = sums / np.maximum(counts, 1)
    return np.where(counts > 0, means, centres)


def argmin_and_min(rows: Floats) -> tuple[Ints, Floats]:
    """Find the least of each column. With so few rows this is several times faster than `argmin`."""
    places = np.zeros(rows.shape[1], dtype=np.int64)
    least = rows[0]
    for j in range(1, len(rows)):
        np.maximum(places, j * (rows[j] < least), out=places)
        np.minimum(least, rows[j], out=least)
    return places, least


def count_and_sum_by_cluster(X: Floats, members: Ints, k: int) -> tuple[Floats, Floats]:
    """Count each cluster's objects, as (k, 1), and add them up, as (k, features)."""
    counts = np.zeros((k, 1))
    sums = np.zeros((k, X.shape[1]))
    for some in blocks(len(X), k):
        belongs = (members[some] == np.arange(k)[:, None]).astype(np.float64)
        counts += belongs.sum(axis=1, keepdims=True)
        sums += belongs @ X[some]
    return counts, sums


@dataclass(frozen=True, kw_only=True)
class KMeans(CentreSettings):
    id = "kmeans"
    name = "k-means"
    idea = "Give objects to the nearest centre, move the centres to their means, and repeat."
    school = "analogism"
    place = 8
    showcase = "three_groups"
    tasks = (CLUSTER,)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KMeansModel"]:
        e_step = partial(assign, data.X)
        m_step = partial(move_centres, np.asfortranarray(data.X))

        def lloyd(centres: Floats) -> Iterator[EmState[Floats]]:
            return run_em(centres, e_step, m_step, tolerance=0.0, most_iterations=self.iterations)

        for log in self.runs(data, rng, lloyd):
            yield KMeansModel(data, len(log) - 1, self, log)


@dataclass(frozen=True, eq=False)
class KMeansModel(CentredModel[Floats], Clustering):
    loss_name = "squared distance to the centre"

    def centres_of(self, parameters: Floats) -> Floats:
        return parameters

    @property
    def clusters(self) -> int:
        return self.method.k

    @property
    def sum_of_squares(self) -> float:
        """This is Q with each object at its nearest centre."""
        return abs(self.state.objectives[-1])

    def scores(self, X: Floats) -> Floats:
        return -squared_distances(self.centres, X).T

    def costs(self, X: Floats) -> Floats:
        return np.asarray(-self.scores(X).max(axis=1))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        across, down = (-((axis - self.centres[:, j, None]) ** 2) for j, axis in enumerate((xs, ys)))
        # A matrix product adds a row to a column faster than broadcasting does.
        of_rows = np.stack([down, np.ones_like(down)], axis=2)
        return np.asarray(of_rows @ np.stack([np.ones_like(across), across], axis=1))

    def confidence(self, lead: Array) -> Array:
        typical = self.sum_of_squares / len(self.sample) or float(self.sample.X.var(axis=0).sum())
        return np.asarray(np.tanh(lead / min(max(4 * typical, 1e-30), 1e30)))

    @cached_property
    def members(self) -> Ints:
        """This is each training object's cluster, as the latest assignment left it."""
        return assign(self.sample.X, self.e_step_parameters)[0]

    @cached_property
    def squares(self) -> Floats:
        """This is each training object's squared distance from the centre of its cluster."""
        return np.asarray(((self.sample.X - self.centres[self.members]) ** 2).sum(axis=1))

    @property
    def criterion(self) -> float:
        """This is Q as the objects are assigned: after a move, some are not yet with their nearest centre."""
        return float(self.squares.sum())
