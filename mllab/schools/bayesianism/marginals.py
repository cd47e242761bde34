"""Naive Bayes has three ways to estimate a marginal, which is the density of one feature in one class.

In each, `own` holds the feature's values in the class, and `column` its values in the whole sample.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.scores import log_sum_exp
from mllab.criteria.normals import LEAST_SPREAD


class Marginal(Protocol):
    def log_density(self, values: Floats) -> Floats: ...

    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...


def deviation(own: Floats, column: Floats) -> float:
    """Find the class's standard deviation, but keep it above a small share of the whole feature's."""
    spread = float(own.std())
    if spread > LEAST_SPREAD * np.abs(column).max():  # No deviation is above the largest value.
        return spread
    spread = max(spread, LEAST_SPREAD * float(column.std()))
    if np.ptp(own):
        return spread
    # A needle-thin bell would veto the class at any other value, so take its one value to be a rounded one.
    gap = np.abs(column[column != own[0]] - own[0]).min()
    return max(spread, float(gap / np.sqrt(12)))


def fit_gaussian(own: Floats, column: Floats) -> "GaussianMarginal":
    """The likeliest Gaussian has the mean μ and the standard deviation σ of the class's values."""
    return GaussianMarginal(mean=own.mean(), spread=deviation(own, column))


def fit_parzen(own: Floats, column: Floats, smoothing: float) -> "ParzenMarginal":
    """Put a Gaussian window on each of the class's values. Its width h follows Silverman's rule."""
    width = smoothing * 1.06 * deviation(own, column) * len(own) ** -0.2
    return ParzenMarginal(own, width)


def fit_histogram(own: Floats, column: Floats, bins: int) -> "HistogramMarginal":
    """Count the class's values in equal bins. Half an object more makes every bin possible."""
    edges = np.unique(np.linspace(column.min(), column.max(), bins + 1))
    own_bins = np.searchsorted(edges[1:-1], own)
    counts = np.bincount(own_bins, minlength=len(edges) - 1) + 0.5
    return HistogramMarginal(edges, shares=counts / counts.sum())


@dataclass(frozen=True, eq=False)
class GaussianMarginal:
    mean: float
    spread: float

    def log_density(self, values: Floats) -> Floats:
        """Compute ln N(x; μ, σ²)."""
        z = (values - self.mean) / self.spread
        return -0.5 * z**2 - float(np.log(self.spread * np.sqrt(2 * np.pi)))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.mean + self.spread * rng.normal(size=count)


@dataclass(frozen=True, eq=False)
class ParzenMarginal:
    centres: Floats
    width: float

    def log_mean_window(self, values: Floats) -> Floats:
        """Compute the logarithm of the mean of N(x; xᵢ, h²) over the class's values xᵢ."""
        exponents = -0.5 * ((values[:, None] - self.centres) / self.width) ** 2
        scale = len(self.centres) * self.width * np.sqrt(2 * np.pi)
        return log_sum_exp(exponents) - float(np.log(scale))

    def log_density(self, values: Floats) -> Floats:
        return in_blocks(self.log_mean_window, values, 4 * len(self.centres))

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return np.asarray(rng.choice(self.centres, count) + self.width * rng.normal(size=count))


@dataclass(frozen=True, eq=False)
class HistogramMarginal:
    edges: Floats
    shares: Floats

    def log_density(self, values: Floats) -> Floats:
        """A bin's density is its share over its width. The outer bins answer for values beyond them."""
        densities = self.shares / np.diff(self.edges)
        return np.log(densities)[np.searchsorted(self.edges[1:-1], values)]

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        bins = rng.choice(len(self.shares), count, p=self.shares)
        return rng.uniform(self.edges[bins], self.edges[bins + 1])
