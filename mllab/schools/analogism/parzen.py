"""Parzen's window: every object counts, with a weight that falls with distance.

    for classes:    a(x) = argmax_y Σᵢ [yᵢ = y]·wᵢ          wᵢ = K(ρ(x, xᵢ) / h)
    for values:     a(x) = Σᵢ wᵢ·yᵢ / Σᵢ wᵢ
    for a density:  p(x) = Σᵢ K(ρ(x, xᵢ) / hᵢ) / (ℓ·V(hᵢ))      V is the volume under K

Nothing is trained, so there is no update rule: the sample is remembered. The weighted mean is the constant with the
least weighted squared error around x. The width h sets how smooth the answer is; a variable one reaches to the
(k + 1)-th neighbour of x. In the training error an object is its own neighbour. The density is in `parzen_density.py`.

    w  weights, (objects, training objects)      ρ²  squares, of the same shape      K  kernel      h  h

The density is from Rosenblatt (1956) and Parzen (1962), and the weighted mean from Nadaraya and Watson (both 1964).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, DENSITY, REGRESS
from mllab.criteria.kernels import MOST_UNDERFLOWED, SMALLEST_FACTOR, WINDOW_KERNELS, gaussian_grid, squared_distances
from mllab.criteria.patches import NEGLIGIBLE_EXPONENT, by_patches
from mllab.data.sample import Sample
from mllab.model.protocols import Probabilistic
from mllab.schools.analogism.parzen_density import ParzenDensity, own_widths
from mllab.schools.analogism.window_width import density_width, voting_width
from mllab.schools.common.generative import GenerativeSettings


def window_weights(squares: Floats, squared_widths: Floats, kernel: str) -> Floats:
    """Weigh each training object by K(ρ/h), given ρ² and h²."""
    if kernel == "gaussian":
        # Weighing against the nearest object changes no share, and never underflows.
        squares -= squares.min(axis=1, keepdims=True)
    return WINDOW_KERNELS[kernel].of_square(squares / squared_widths)


def to_next_neighbour(squares: Floats, k: int) -> Floats:
    """Give the squared distance to the (k + 1)-th neighbour, so that the window holds k."""
    return np.maximum(np.partition(squares, k, axis=1)[:, k, None], 1e-100)


def weighted_vote(weights: Floats, targets: Floats) -> Floats:
    """Give each class its share of the weight. `targets` has a 1 in each object's class."""
    votes = weights @ targets
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def nadaraya_watson(weights: Floats, targets: Floats) -> Floats:
    """Take the weighted mean of the training objects' values."""
    return np.asarray(weights @ targets / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True, kw_only=True)
class Parzen(GenerativeSettings):
    id = "parzen"
    name = "Parzen window"
    idea = "Let every object vote, the nearer the louder."
    school = "analogism"
    place = 2
    showcase = "moons"
    tasks = (CLASSIFY, REGRESS, DENSITY)

    kernel: str = choice(
        "Kernel",
        "gaussian",
        {key: kernel.name for key, kernel in WINDOW_KERNELS.items()},
        "How weight falls with distance. All but the Gaussian end at the window's edge.",
    )
    width: str = choice(
        "Window",
        "fixed",
        {"fixed": "Fixed width", "variable": "Variable width"},
        "A variable window reaches to the (k + 1)-th neighbour, so it widens where objects are sparse.",
    )
    h: float | Auto = real(
        "Width",
        AUTO,
        (0.01, 5),
        "The window's radius. In a plane, auto is the typical distance to the √ℓ/2-th neighbour, or for a density to "
        "the one that Silverman's rule would reach; twice that if the window has an edge. More features narrow it.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="h",
        simplifies=True,
        in_data_units=True,
        when=lambda method: method.width == "fixed",
    )
    k: int = whole(
        "Neighbours",
        10,
        (1, 100),
        "How many objects lie inside a variable window.",
        log=True,
        most=1_000_000,
        symbol="k",
        simplifies=True,
        when=lambda method: method.width == "variable",
    )

    @property
    def capacity(self) -> str:
        return "h" if self.width == "fixed" else "k"

    @property
    def generates(self) -> bool:
        return self.task == DENSITY

    def automatic(self, name: str, data: Sample) -> float:
        has_edge = self.kernel != "gaussian"
        if self.task == DENSITY:
            return density_width(data.X, has_edge)
        return voting_width(data.X, 2 if has_edge else 1, has_edge)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ParzenModel | ParzenDensity"]:
        if self.width == "variable" and self.k >= len(data):
            raise InputError(
                f"A variable window with k = {self.k:,} needs {self.k + 1:,} training points, and there are "
                f"{len(data):,}. Lower k, or add points."
            )
        h = self.settled("h", data)
        if self.task == DENSITY:
            neighbours = 0 if self.width == "fixed" else self.k
            widths = own_widths(data.X, neighbours) if neighbours else np.full(len(data), h)
            yield ParzenDensity(data, 0, self.kernel, neighbours, widths, sampling=self.sampling(rng))
        else:
            yield ParzenModel(data, 0, self, h)


@dataclass(frozen=True, eq=False)
class ParzenModel(Probabilistic):
    method: Parzen
    h: float

    continuous = True

    def answer(self, X: Floats, objects: Floats, targets: Floats) -> Floats:
        """Lay a window over each of X, and ask the training objects in it."""
        squares = squared_distances(X, objects)
        weights = window_weights(squares, self.squared_widths(squares), self.method.kernel)
        if self.sample.classes:
            return weighted_vote(weights, targets)
        return nadaraya_watson(weights, targets)

    def squared_widths(self, squares: Floats) -> Floats:
        """Give h² for the window around each object, as a column."""
        if self.method.width == "fixed":
            return np.full((len(squares), 1), self.h**2)
        return to_next_neighbour(squares, self.method.k)

    def scores(self, X: Floats) -> Floats:
        # An empty window gives 0/0, which is no answer.
        with np.errstate(invalid="ignore"):
            return by_patches(self._answer_patch, X, self.sample.X, self._within_reach)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def _answer_patch(self, patch: Floats, near: Ints) -> Floats:
        objects = self.sample.X.take(near, axis=0)
        targets = self.sample.targets.take(near, axis=0)
        return in_blocks(lambda some: self.answer(some, objects, targets), patch, 4 * len(near))

    def _within_reach(self, near: Ints, least: Floats, greatest: Floats) -> Bools:
        reach = self.squared_widths(greatest[None]).item()
        if self.method.kernel == "gaussian":
            reach = greatest.min() + 2 * NEGLIGIBLE_EXPONENT * reach
        return np.asarray(least <= reach)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        """A Gaussian window of fixed width factors by axis. The pixels where that underflows are answered singly."""
        if self.method.kernel != "gaussian" or self.method.width != "fixed":
            return None
        sample = self.sample
        # A column of ones sums the weights, as the classes' columns do together.
        terms = sample.targets if sample.classes else np.column_stack([sample.y, np.ones(len(sample))])
        sums, _ = gaussian_grid(sample.X, np.full(len(sample), self.h), terms, xs, ys)
        total = sums.sum(axis=0) if sample.classes else sums[1]
        underflowed = total < SMALLEST_FACTOR * 1e15
        if underflowed.mean() > MOST_UNDERFLOWED:
            return None
        scores = sums[: sample.outputs]
        scores /= np.maximum(total, SMALLEST_FACTOR, out=total)
        if underflowed.any():
            rows, columns = np.nonzero(underflowed)
            scores[:, rows, columns] = self.scores(np.column_stack([xs[columns], ys[rows]])).T
        return scores
