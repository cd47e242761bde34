"""Lloyd's k-means: give each object to its nearest centre, then move each centre to the mean of its objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.tasks import CLUSTER
from mllab.base.words import counted, number
from mllab.criteria.kernels import squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Line, Mark, segments
from mllab.model.protocols import Gridded
from mllab.model.unsupervised import Clustering
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.em import Half, alternate
from mllab.schools.common.centres import CentredModel, CentreSettings
from mllab.schools.common.drawings import place_in_words

_MOST_SPOKES = 1500


def assign(X: Floats, centres: Floats) -> tuple[Ints, float]:
    """Each object's nearest centre, and minus the sum of squares, since EM maximises."""
    squares = squared_distances(centres, X)
    nearest, least = np.zeros(len(X), dtype=np.int64), squares[0]
    # Several times faster than argmin over so short an axis.
    for j in range(1, len(centres)):
        np.maximum(nearest, j * (squares[j] < least), out=nearest)
        np.minimum(least, squares[j], out=least)
    return nearest, -float(least.sum())


def move(X: Floats, centres: Floats, nearest: Ints) -> Floats:
    """A centre without objects stays where it is."""
    counts, sums = np.zeros((len(centres), 1)), np.zeros(centres.shape)
    for some in blocks(len(X), len(centres)):
        belongs = (nearest[some] == np.arange(len(centres))[:, None]).astype(np.float64)
        counts += belongs.sum(axis=1, keepdims=True)
        sums += belongs @ X[some]
    return np.where(counts > 0, sums / np.maximum(counts, 1), centres)


@dataclass(frozen=True, kw_only=True)
class KMeans(CentreSettings):
    id = "kmeans"
    name = "k-means"
    idea = "Give objects to the nearest centre, move the centres to their means, and repeat."
    school = "analogism"
    place = 8
    tasks = (CLUSTER,)

    def card(self, classes: int) -> Card:
        criterion = r"\sum_{i=1}^{\ell}{‖x_i-\mu_{a_i}‖}^2\to\min"
        halves = r"a_i=\arg\min_j‖x_i-\mu_j‖,\quad\mu_j=\frac{1}{\ell_j}\sum_{a_i=j}x_i"
        note = "It finds a local minimum. Squares mark where the centres started; drag either."
        return Card("Centres μⱼ, and a cluster aᵢ for each object.", (criterion, halves), note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["KMeansModel"]:
        steps = partial(assign, data.X), partial(move, np.asfortranarray(data.X))

        def lloyd(centres: Floats) -> Iterator[Half[Floats]]:
            return alternate(centres, *steps, tolerance=0.0, most_iterations=self.iterations)

        for log in self.runs(data, rng, lloyd):
            yield KMeansModel(data, len(log) - 1, self, log)


@dataclass(frozen=True, eq=False)
class KMeansModel(CentredModel[Floats], Clustering, Gridded):
    loss_name = "squared distance to the centre"

    def centres_of(self, parameters: Floats) -> Floats:
        return parameters

    @property
    def clusters(self) -> int:
        return self.method.k

    @property
    def sum_of_squares(self) -> float:
        """With each object at its nearest centre."""
        return abs(self.half.objectives[-1])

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
        """Each training object's cluster, as the latest assignment left it."""
        return assign(self.sample.X, self.assigner)[0]

    @cached_property
    def _switched(self) -> Ints:
        """The objects that this step gave to another centre."""
        if not (self.half.after_e_step and self.half.iteration):
            return np.empty(0, dtype=np.int64)
        return np.flatnonzero(self.members != assign(self.sample.X, self.path[-2])[0])

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(((self.sample.X - self.centres[self.members]) ** 2).sum(axis=1))

    @property
    def criterion(self) -> float:
        """The sum of squares as the objects are assigned: after a move, some are not yet with their nearest centre."""
        return float(self._squares.sum())

    def describe_step(self) -> str:
        result = f"the sum of squares is {number(self.criterion, 5)}"
        if not self.half.after_e_step:
            sentence = f"Move: each centre goes to the mean of its objects; {result}."
        elif self.half.converged:
            sentence = f"Assign: no object finds a nearer centre, so the run has converged; {result}."
        elif self.half.iteration:
            sentence = f"Assign: a nearer centre takes {counted(len(self._switched), 'object')}; {result}."
        else:
            sentence = f"Assign: every object goes to its nearest centre; {result}."
        if empty := self.clusters - int(np.count_nonzero(np.bincount(self.members))):
            sentence += f" No object is with {counted(empty, 'centre')}."
        return self.in_run(sentence, result)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        X, marks = self.sample.X, list[Mark]()
        if self.half.step and len(X) <= _MOST_SPOKES:
            opacity = 0.18 if self.half.ended else 0.45
            marks += [Line(segments(X[self.members == j], centre), j, opacity) for j, centre in enumerate(self.centres)]
        marks.append(Dots(X[self._switched], "ink", size=13, filled=False))
        return [*marks, *self.centre_marks(range(self.clusters))]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        distances = np.sqrt(-self.scores(x[None])[0])
        order = np.argsort(distances, kind="stable")[:3]
        lines = [f"Centre {j} lies {number(distances[j])} away." for j in order]
        if window is None:
            return Explanation(lines)
        nearest, others = segments(x, self.centres[order[:1]]), segments(x, self.centres[order[1:]])
        return Explanation(lines, [Line(others, "ink", 0.7, dashed=True), Line(nearest, width=2, arrow=True)])

    def panels(self) -> OwnPanels:
        return {"Criterion": self._criterion_figure, "Clusters": self._listing}

    def _criterion_figure(self, focus: Focus) -> Figure:
        return self.objective_figure("sum of squares", -1, "To each object's nearest centre")

    def _listing(self, focus: Focus) -> Listing:
        counts = np.bincount(self.members, minlength=self.clusters)
        sums = np.bincount(self.members, self._squares, self.clusters)
        rows = [
            (str(j), f"{counts[j]:,}", number(sums[j]), place_in_words(self.sample, centre))
            for j, centre in enumerate(self.centres)
        ]
        return Listing(("j", "size", "squares", "centre"), rows, f"The squares add up to {number(sums.sum(), 5)}")
