"""k-means: give each object to its nearest centre, then move each centre to its objects' mean.

    Q = Σᵢ ‖xᵢ − (the centre of cluster aᵢ)‖² → min,    or the sum of the Manhattan distances
    assign:  aᵢ = argminⱼ ‖xᵢ − μⱼ‖
    move:    μⱼ = Σᵢ [aᵢ = j]·xᵢ / Σᵢ [aᵢ = j],                or the median of each feature

Each step finds the least Q while the other's result is held, so Q never rises, and the run ends in a local minimum.
Which one depends on the first centres: on iris one run finds the best, 78.851441, for 17 seeds of 40, and ten restarts
find it for all. This is EM with hard shares, and it runs in the same loop.

Under the Manhattan metric, Q adds up the distances Σ_d |x_d − μ_d| themselves, with no square. The place with the least
such sum is the median of each feature, so the method becomes k-medians, which a stray object hardly moves.

    μ  centres, (k, features)      a  members, (objects,)      X  objects, (objects, features)

The method is from Lloyd (1957), k-medians from Bradley, Mangasarian and Street (1997), and the k-means++ seeding from
Arthur and Vassilvitskii (2007).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.grid_terms import GridTerms
from mllab.base.parameters import LOSS, choice
from mllab.base.tanh import tanh_in_place
from mllab.base.tasks import CLUSTER
from mllab.criteria.kernels import manhattan_distances, squared_distances
from mllab.data.sample import Sample
from mllab.model.unsupervised import Clustering
from mllab.optimisers.cluster_sums import count_and_sum_by_cluster, nearest_centres
from mllab.optimisers.em import EmState, run_em
from mllab.schools.common.centres import CentredModel, CentreSettings


def assign(X: Floats, centres: Floats) -> tuple[Ints, float]:
    """Give each object to its nearest centre. Also give −Q, since the EM loop maximises."""
    members, least_squares = nearest_centres(X, centres, power=2)
    return members, -float(least_squares.sum())


def move_centres(X: Floats, centres: Floats, members: Ints) -> Floats:
    """Move each centre to the mean of its objects. One without objects stays where it is."""
    counts, sums = count_and_sum_by_cluster(X, members, len(centres))
    means = sums / np.maximum(counts, 1)
    return np.where(counts > 0, means, centres)


def assign_by_manhattan(X: Floats, centres: Floats) -> tuple[Ints, float]:
    """Give each object to the centre with the least Σ_d |x_d − μ_d|. Also give −Q."""
    members, least_distances = nearest_centres(X, centres, power=1)
    return members, -float(least_distances.sum())


def move_to_medians(X: Floats, centres: Floats, members: Ints) -> Floats:
    """Move each centre to its objects' median, feature by feature. One without objects stays."""
    moved = centres.copy()
    for j in np.unique(members):
        moved[j] = np.median(X[members == j], axis=0)
    return moved


@dataclass(frozen=True, kw_only=True)
class KMeans(CentreSettings):
    id = "kmeans"
    name = "k-means"
    idea = "Give objects to the nearest centre, move the centres to their means, and repeat."
    school = "analogism"
    place = 8
    showcase = "three_groups"
    tasks = (CLUSTER,)

    metric: str = choice(
        "Metric",
        "euclidean",
        {"euclidean": "Euclidean", "manhattan": "Manhattan"},
        "Squared Euclidean distances make each centre a mean. Manhattan distances make it a median, which strays "
        "hardly move.",
        part=LOSS,
        rare=True,
    )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KMeansModel"]:
        is_manhattan = self.metric == "manhattan"
        X = np.array(data.X, order="F")
        e_step = partial(assign_by_manhattan if is_manhattan else assign, X)
        m_step = partial(move_to_medians if is_manhattan else move_centres, X)
        kind = KMediansModel if is_manhattan else KMeansModel

        def lloyd(centres: Floats) -> Iterator[EmState[Floats]]:
            return run_em(centres, e_step, m_step, tolerance=0.0, most_iterations=self.iterations)

        for log in self.runs(data, rng, lloyd):
            yield kind(data, len(log) - 1, self, log)


@dataclass(frozen=True, eq=False)
class KMeansModel(CentredModel[Floats], Clustering):
    loss_name = "squared distance to the centre"

    def centres_of(self, parameters: Floats) -> Floats:
        return parameters

    @property
    def clusters(self) -> int:
        return self.method.k

    @property
    def least_criterion(self) -> float:
        """This is Q with each object at its nearest centre."""
        return abs(self.state.objectives[-1])

    def cost_of(self, offsets: Floats) -> Floats:
        """Give what each feature's offset from a centre adds to Q."""
        return offsets**2

    def nearest(self, centres: Floats) -> Ints:
        """Find each training object's nearest among these centres."""
        return assign(self.sample.X, centres)[0]

    def scores(self, X: Floats) -> Floats:
        return -squared_distances(self.centres, X).T

    def costs(self, X: Floats) -> Floats:
        return np.asarray(-self.scores(X).max(axis=1))

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms:
        across, down = (-self.cost_of(axis - self.centres[:, j, None]) for j, axis in enumerate((xs, ys)))
        return GridTerms.added(down, across)

    def confidence(self, lead: Array) -> Array:
        typical = self.least_criterion / len(self.sample) or float(self.cost_of(self.sample.X.std(axis=0)).sum())
        return tanh_in_place(lead / min(max(4 * typical, 1e-30), 1e30))

    @cached_property
    def members(self) -> Ints:
        """This is each training object's cluster, as the latest assignment left it."""
        return self.nearest(self.e_step_parameters)

    @cached_property
    def terms(self) -> Floats:
        """This is what each training object adds to Q, in the cluster that it has now."""
        return np.asarray(self.cost_of(self.sample.X - self.centres[self.members]).sum(axis=1))

    @property
    def criterion(self) -> float:
        """This is Q as the objects are assigned: after a move, some are not yet with their nearest centre."""
        return float(self.terms.sum())


class KMediansModel(KMeansModel):
    loss_name = "Manhattan distance to the centre"
    is_manhattan = True

    def cost_of(self, offsets: Floats) -> Floats:
        return np.abs(offsets)

    def nearest(self, centres: Floats) -> Ints:
        return assign_by_manhattan(self.sample.X, centres)[0]

    def scores(self, X: Floats) -> Floats:
        return -manhattan_distances(self.centres, X).T
