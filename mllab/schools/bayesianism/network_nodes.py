"""A node of a Bayesian network holds a feature's density, given the class and at most one other feature."""

from typing import Protocol

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.normals import LEAST_SPREAD
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler


def mutual_information(counts: Floats, objects: int) -> float:
    """Compute I = Σ P(y, a, b)·log₂ [P(a, b | y) / (P(a | y)·P(b | y))] from the counts n_yab."""
    rows = counts.sum(axis=2, keepdims=True)
    columns = counts.sum(axis=1, keepdims=True)
    if_independent = rows * columns / rows.sum(axis=1, keepdims=True)
    seen = counts > 0
    return float(counts[seen] @ np.log2(counts[seen] / if_independent[seen]) / objects)


class Nodes(Protocol):
    """Nodes estimate p(xⱼ | parent, class), for any feature j and any parent or none."""

    def information(self, j: int) -> Floats:
        """Measure the mutual information between feature j and each feature, given the class, in bits."""

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        """The result is (classes, ...), where `values` and the parent's `given` values broadcast together."""

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        """Draw feature j for objects of these classes, whose parent feature has the `given` values."""


class TableNodes:
    """Each feature is cut into equal bins, whose outer ones also answer for values beyond them."""

    def __init__(self, data: Sample, bins: int, smoothing: float) -> None:
        self.data = data
        self.bins = bins
        self.smoothing = smoothing
        low, high = data.X.min(axis=0), data.X.max(axis=0)
        # A constant feature still needs bins of some width.
        high = np.where(high > low, high, low + 1 + np.abs(low))
        self.edges = np.linspace(low, high, bins + 1, axis=1)
        self._binned = np.array([self.bin_of(j, column) for j, column in enumerate(data.X.T)])
        self._tables: dict[tuple[int, int | None], Floats] = {}

    def bin_of(self, j: int | None, values: Floats) -> Ints:
        """Find each value's bin. The table of a feature without a parent has only row 0."""
        return np.zeros(values.shape, dtype=np.int64) if j is None else np.searchsorted(self.edges[j, 1:-1], values)

    def counts(self, j: int, parent: int) -> Floats:
        """Count the objects in each cell. The result is (classes, the parent's bins, bins)."""
        cells = (self.data.y * self.bins + self._binned[parent]) * self.bins + self._binned[j]
        counts = np.bincount(cells, minlength=self.data.outputs * self.bins**2)
        return counts.reshape(-1, self.bins, self.bins).astype(np.float64)

    def estimate_table(self, j: int, parent: int | None) -> Floats:
        """Estimate P(bin | parent's bin, class). A row of few objects leans on the feature's own histogram."""
        if parent is None:
            counts = self.counts(j, j).sum(axis=1, keepdims=True) + 1 / self.bins
        else:
            counts = self.counts(j, parent) + self.smoothing * self.table(j, None)
        return np.asarray(counts / counts.sum(axis=2, keepdims=True))

    def table(self, j: int, parent: int | None) -> Floats:
        """A table is estimated when it is first wanted, and kept for the whole run."""
        if (j, parent) not in self._tables:
            self._tables[j, parent] = self.estimate_table(j, parent)
        return self._tables[j, parent]

    def information(self, j: int) -> Floats:
        others = range(self.data.features)
        return np.array([mutual_information(self.counts(j, other), len(self.data)) for other in others])

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        width = np.ptp(self.edges[j]) / self.bins
        table = np.log(self.table(j, parent) / width)
        row_starts = 0 if parent is None else self.bins * self.bin_of(parent, given)
        return np.asarray(table.reshape(len(table), -1).take(row_starts + self.bin_of(j, values), axis=1))

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shares = self.table(j, parent)[y, self.bin_of(parent, given)]
        bins = (shares.cumsum(axis=1)[:, :-1] < rng.random((len(y), 1))).sum(axis=1)
        return np.asarray(rng.uniform(self.edges[j, bins], self.edges[j, bins + 1]))


class GaussianNodes:
    """Within a class, a feature is a linear function of its parent, plus Gaussian noise."""

    def __init__(self, data: Sample) -> None:
        classes = [data.X[data.y == k] for k in range(data.outputs)]
        floor = np.diag((LEAST_SPREAD * Scaler.standard(data.X).unit) ** 2)
        self.sizes = np.bincount(data.y)
        self.shares = data.prior
        self.means = np.array([own.mean(axis=0) for own in classes])
        self.covariances = np.array([np.atleast_2d(np.cov(own.T, bias=True)) + floor for own in classes])

    def information(self, j: int) -> Floats:
        """Gaussian features with the correlation ρ_y in class y share I = −½ Σ_y P_y·log₂(1 − ρ_y²)."""
        variances = self.covariances.diagonal(axis1=1, axis2=2)
        rho_squared = self.covariances[:, j] ** 2 / (variances * variances[:, j, None])
        return np.asarray(-0.5 * self.shares @ np.log2(np.maximum(1 - rho_squared, 1e-300)))

    def conditional(self, j: int, parent: int | None, given: Floats) -> tuple[Floats, Floats]:
        """Find the feature's mean and variance in each class, ready to broadcast over its parent's `given` values."""
        shape = (-1,) + (1,) * given.ndim
        mean = self.means[:, j].reshape(shape)
        variance = self.covariances[:, j, j].reshape(shape)
        if parent is None:
            return mean, variance
        parent_mean, parent_variance = self.conditional(parent, None, given)
        covariance = self.covariances[:, j, parent].reshape(shape)
        slope = covariance / parent_variance
        return mean + slope * (given - parent_mean), variance - covariance**2 / parent_variance

    def log_density(self, j: int, values: Floats, parent: int | None, given: Floats) -> Floats:
        mean, variance = self.conditional(j, parent, given)
        return np.asarray((values - mean) ** 2 / (-2 * variance) - np.log(2 * np.pi * variance) / 2)

    def draw(self, j: int, y: Ints, parent: int | None, given: Floats, rng: np.random.Generator) -> Floats:
        shape = (len(self.shares), len(y))
        own_class = (y, np.arange(len(y)))
        mean, variance = (np.broadcast_to(each, shape)[own_class] for each in self.conditional(j, parent, given))
        return np.asarray(rng.normal(mean, np.sqrt(variance)))
