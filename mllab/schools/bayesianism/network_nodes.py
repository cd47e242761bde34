"""What a node of a Bayesian network holds: a feature's density, given the class and at most one other feature."""

from typing import NamedTuple, Protocol

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.losses import LN2
from mllab.criteria.normals import LEAST_SPREAD
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler

# A cell that expects this many objects has a nearly Gaussian count. Any other almost never holds four times as many.
_AMPLE_COUNT = 10


class Chance(NamedTuple):
    """The information that a sample shows between independent features. It is spread nearly as a multiple of χ²."""

    mean: float
    """In bits."""
    freedom: float
    """The degrees of freedom of that χ²."""

    def limit(self, rarity: float) -> float:
        """The bits that only this share of such samples exceeds."""
        from scipy.special import chdtri

        return float(self.mean * chdtri(self.freedom, rarity) / self.freedom) if self.mean > 0 else 0.0


class Nodes(Protocol):
    """The estimates of p(xⱼ | parent, class), for any feature j and any parent or none."""

    def information(self, j: int) -> Floats:
        """Between feature j and each feature, given the class, in bits, as the sample shows it."""

    def chance(self, j: int, other: int) -> Chance:
        """What that would be if the two were independent within each class."""

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        """Shape (classes, ...), where `values` and the parent's `given` values broadcast together."""

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        """Shape (classes, given); NaN where a class has no objects to go by."""

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats: ...


class Tables:
    """Each feature is cut into equal bins, whose outer ones also answer for values beyond them."""

    def __init__(self, data: Sample, bins: int, smoothing: float) -> None:
        low, high = data.X.min(axis=0), data.X.max(axis=0)
        self.edges = np.linspace(low, np.where(high > low, high, low + 1 + np.abs(low)), bins + 1, axis=1)
        self._data, self._bins, self._smoothing = data, bins, smoothing
        self._codes = np.array([self._bin(j, column) for j, column in enumerate(data.X.T)])
        self._tables: dict[tuple[int, int | None], Floats] = {}

    def _bin(self, j: int | None, values: Floats) -> Ints:
        return np.zeros(values.shape, dtype=np.int64) if j is None else np.searchsorted(self.edges[j, 1:-1], values)

    def _counts(self, j: int, parent: int) -> Floats:
        """Shape (classes, the parent's bins, bins)."""
        cells = (self._data.y * self._bins + self._codes[parent]) * self._bins + self._codes[j]
        counts = np.bincount(cells, minlength=self._data.outputs * self._bins**2)
        return counts.reshape(-1, self._bins, self._bins).astype(np.float64)

    def table(self, j: int, parent: int | None) -> Floats:
        """Shares, shaped as the counts. A row of few objects leans on the feature's own histogram."""
        if (j, parent) not in self._tables:
            if parent is None:
                counts = self._counts(j, j).sum(axis=1, keepdims=True) + 1 / self._bins
            else:
                counts = self._counts(j, parent) + self._smoothing * self.table(j, None)
            self._tables[j, parent] = counts / counts.sum(axis=2, keepdims=True)
        return self._tables[j, parent]

    def information(self, j: int) -> Floats:
        bits = np.empty(self._data.features)
        for other in range(len(bits)):
            joint = self._counts(j, other)
            rows, columns = joint.sum(axis=2, keepdims=True), joint.sum(axis=1, keepdims=True)
            independent = rows * columns / rows.sum(axis=1, keepdims=True)
            bits[other] = joint[joint > 0] @ np.log2(joint[joint > 0] / independent[joint > 0]) / len(self._data)
        return bits

    def chance(self, j: int, other: int) -> Chance:
        nats = sum(_shuffled_information(joint) for joint in self._counts(j, other))
        # Twice this is the mean of the G statistic. In a sparse table, a χ² of that freedom errs on the side of doubt.
        return Chance(nats / len(self._data) / LN2, 2 * nats)

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        table = np.log(self.table(j, parent) / (np.ptp(self.edges[j]) / self._bins))
        cells = self._bin(j, values) + (0 if parent is None else self._bins * self._bin(parent, given))
        return np.asarray(table.reshape(len(table), -1).take(cells, axis=1))

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        means = self.table(j, parent) @ ((self.edges[j, 1:] + self.edges[j, :-1]) / 2)
        return np.where(self._counts(j, parent).any(axis=2), means, np.nan)[:, self._bin(parent, given)]

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shares = self.table(j, parent)[y, self._bin(parent, given)]
        bins = (shares.cumsum(axis=1)[:, :-1] < rng.random((len(y), 1))).sum(axis=1)
        return np.asarray(rng.uniform(self.edges[j, bins], self.edges[j, bins + 1]))


def _shuffled_information(joint: Floats) -> float:
    """The mean of Σ n ln(n / expected n) over a table's cells, when one feature's values are shuffled."""
    from scipy.special import gammaln

    def log_ways(objects: Floats, chosen: Floats) -> Floats:
        """−∞ where so many cannot be chosen."""
        rest = objects - chosen
        return np.where(rest < 0, -np.inf, gammaln(objects + 1) - gammaln(chosen + 1) - gammaln(np.abs(rest) + 1))

    total = joint.sum()
    if total < 2:
        return 0.0
    rows, columns = np.meshgrid(joint.sum(axis=1), joint.sum(axis=0))
    expected = rows * columns / total
    # An ample cell adds half its variance over its mean.
    ample = expected >= _AMPLE_COUNT
    nats = ((total - rows[ample]) * (total - columns[ample])).sum() / (2 * total * (total - 1))
    # The count in any other cell is hypergeometric.
    scant = (expected > 0) & ~ample
    row, column = rows[scant, None], columns[scant, None]
    counts = np.arange(1.0, 4 * _AMPLE_COUNT)
    ways = log_ways(row, counts) + log_ways(total - row, np.abs(column - counts))
    chances = np.exp(np.where(counts <= column, ways - log_ways(total, column), -np.inf))
    return float(nats + (chances * counts * np.log(counts / expected[scant, None])).sum())


class Gaussians:
    """Within a class, a feature is a linear function of its parent, plus Gaussian noise."""

    def __init__(self, data: Sample) -> None:
        classes = [data.X[data.y == k] for k in range(data.outputs)]
        floor = np.diag((LEAST_SPREAD * Scaler.standard(data.X).unit) ** 2)
        self._sizes = np.bincount(data.y)
        self._prior, self._means = data.prior, np.array([own.mean(axis=0) for own in classes])
        self._covariances = np.array([np.atleast_2d(np.cov(own.T, bias=True)) + floor for own in classes])

    def information(self, j: int) -> Floats:
        variances = np.einsum("kjj->kj", self._covariances)
        unexplained = 1 - self._covariances[:, j] ** 2 / (variances * variances[:, j, None])
        return np.asarray(self._prior @ np.log2(np.maximum(unexplained, 1e-300)) / -2)

    def chance(self, j: int, other: int) -> Chance:
        """In a class of m Gaussian objects, the squared correlation follows Beta(1/2, m/2 − 1)."""
        from scipy.special import digamma

        sizes = np.maximum(self._sizes, 3)
        nats = (digamma((sizes - 1) / 2) - digamma((sizes - 2) / 2)) / 2
        # Two objects always lie on a line, so all that they show is chance.
        pair = self._covariances[:, [j, other]][:, :, [j, other]]
        shown = -np.log(1 - pair[:, 0, 1] ** 2 / (pair[:, 0, 0] * pair[:, 1, 1])) / 2
        bits = self._prior * np.where(self._sizes < 3, shown, nats) / LN2
        return Chance(float(bits.sum()), len(sizes))

    def _moments(self, j: int, parent: int | None, given: Floats) -> tuple[Floats, Floats]:
        """Each class's mean and variance, ready to broadcast over `given`."""
        shape = (-1,) + (1,) * given.ndim
        mean, variance = self._means[:, j].reshape(shape), self._covariances[:, j, j].reshape(shape)
        if parent is None:
            return mean, variance
        (centre, spread), shared = self._moments(parent, None, given), self._covariances[:, j, parent].reshape(shape)
        return mean + shared / spread * (given - centre), variance - shared**2 / spread

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        mean, variance = self._moments(j, parent, given)
        return np.asarray((values - mean) ** 2 / (-2 * variance) - np.log(2 * np.pi * variance) / 2)

    def mean(self, j: int, parent: int, given: Floats) -> Floats:
        return self._moments(j, parent, given)[0]

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shape, own = (len(self._prior), len(y)), (y, np.arange(len(y)))
        mean, variance = (np.broadcast_to(each, shape)[own] for each in self._moments(j, parent, given))
        return np.asarray(rng.normal(mean, np.sqrt(variance)))
