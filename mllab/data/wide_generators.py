"""Example data, each made to show one method's point. Of more than two features, the canvas shows the first two."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.tasks import CLASSIFY, REGRESS

DEPENDENCE_PARENTS = (0, 0, 1, 1, 2, 2, 5)
"""In `dependence_tree`, these are the parents of the features after the first."""
TELLING_SIGNS = (6, 17, 28, 41, 59, 72, 83, 94)
"""In `deposits`, these yes-or-no features go with the class."""


@dataclass(frozen=True)
class Wide:
    name: str
    size: int
    """The generator makes so many points by default."""
    task: str
    make: Callable[[np.random.Generator, int, float], tuple[Floats, Array]]
    """This takes a random generator, a size and noise from 0 to 1, and returns the objects and their answers."""


def _dependence_tree(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """A feature follows its parent in one class and opposes it in the other, so alone it says nothing."""
    y = np.arange(size) % 2
    X = rng.normal(size=(size, 1 + len(DEPENDENCE_PARENTS)))
    correlation = 0.9 - 0.6 * noise
    for child, parent in enumerate(DEPENDENCE_PARENTS, start=1):
        X[:, child] = (1 - 2 * y) * correlation * X[:, parent] + np.sqrt(1 - correlation**2) * X[:, child]
    return X, y


def _needles(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """The class is the XOR of the first two features, and 14 more are useless.

    Neither of the two says anything alone, so greedy selection fails.
    """
    y = np.arange(size) % 2
    X = rng.uniform(-2, 2, (size, 16))
    X[:, 1] = np.abs(X[:, 1]) * np.sign(X[:, 0]) * (1 - 2 * y)
    return X + noise / 2 * rng.normal(size=X.shape), y


def _deposits(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """This follows Zhuravlev's problem: 7 deposits and 11 barren sites, with 2 measurements and 98 yes-or-no signs."""
    y = (np.arange(size) >= round(size * 7 / 18)).astype(np.int64)
    X = rng.integers(2, size=(size, 100)).astype(np.float64)
    X[:, :2] = np.outer(1 - 2 * y, [0.8, 0.5]) + (0.5 + noise) * rng.normal(size=(size, 2))
    X[:, TELLING_SIGNS] = (y[:, None] == 0) ^ (rng.random((size, len(TELLING_SIGNS))) < noise / 3)
    # The two measurements have no gaps, so that every site has a place on the canvas.
    X[:, 2:][rng.random((size, 98)) < 0.08] = np.nan
    return X, y


def _assays(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """A few rock samples have 12 measurements each. All go with the class, and the first two most, but none is sure."""
    y = np.arange(size) % 2
    shifts = np.array([1.1] * 2 + [0.55] * 10)
    return np.outer(1 - 2 * y, shifts) + (0.5 + noise) * rng.normal(size=(size, len(shifts))), y


def _symptoms(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """A patient is ill if at least 3 of 5 measurements are raised, so no single one is necessary or enough."""
    X = rng.uniform(-2, 2, (size, 5))
    # At their means, two of the last three are raised. So the canvas's slice shows a border: either of the first two.
    norms = np.array([0, 0, -0.4, 0.4, -0.4])
    y = ((X - norms > 0).sum(axis=1) >= 3).astype(np.int64)
    return X + noise / 4 * rng.normal(size=X.shape), y


def _correlated(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """All 20 features follow one common factor, and only the difference of the first two tells the class.

    So a round covariance is too simple, and a full one has too many numbers for so few objects.
    """
    y = np.arange(size) % 2
    X = rng.normal(size=(size, 1)) + (0.35 + 0.6 * noise) * rng.normal(size=(size, 20))
    X[:, :2] += np.outer(1 - 2 * y, [0.5, -0.5])
    return X, y


def _grades(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Ints]:
    """A hidden merit grows along one direction, and is cut into four grades of equal size."""
    X = rng.uniform(-1, 1, (size, 2)) * [2.6, 1.8]
    merit = X @ [0.85, 0.5] + 1.4 * noise * rng.normal(size=size)
    return X, merit.argsort().argsort() * 4 // size


def _few_values(rng: np.random.Generator, size: int, noise: float) -> tuple[Floats, Floats]:
    """The value grows along a horseshoe, and is known for one object in ten. The others show only the shape."""
    along = rng.uniform(-1, 1, size)
    X = 1.8 * np.column_stack([np.sin(2.4 * along), np.cos(2.4 * along)]) + 0.5 * noise * rng.normal(size=(size, 2))
    y = 2 * along + 0.4 * noise * rng.normal(size=size)
    return X, np.where(np.arange(size) % 10, np.nan, y)


WIDE_GENERATORS: dict[str, Wide] = {
    "dependence_tree": Wide("Tree of 8 dependent features", 1000, CLASSIFY, _dependence_tree),
    "needles": Wide("XOR among 14 useless features", 300, CLASSIFY, _needles),
    "deposits": Wide("Deposits: 7 + 11 sites, 100 features, gaps", 18, CLASSIFY, _deposits),
    "assays": Wide("Assays: 36 samples, 12 measurements", 36, CLASSIFY, _assays),
    "grades": Wide("Four grades in order", 200, CLASSIFY, _grades),
    "few_values": Wide("A horseshoe with few known values", 300, REGRESS, _few_values),
    "symptoms": Wide("Any 3 of 5 symptoms", 300, CLASSIFY, _symptoms),
    "correlated": Wide("20 correlated features, few objects", 50, CLASSIFY, _correlated),
}
