"""One Gaussian: a mean and a covariance are estimated anew as the objects arrive one by one.

    model:  p(x) = N(x; μ, Σ),   with x̄ the objects' mean and S = Σᵢ (xᵢ − x̄)(xᵢ − x̄)ᵀ their scatter
    MLE:    Σᵢ ln p(xᵢ) → max                μ = x̄             Σ = S / ℓ
    MAP:    Σᵢ ln p(xᵢ) + ln p(μ, Σ) → max   μ = ℓx̄ / (ℓ + κ)   Σ = (S + κ(s²I + μx̄ᵀ)) / (ℓ + κ)

The objects come in a random order. Without a prior, step 0 has seen n + 1 of them, since fewer have no volume. The
prior acts as κ imagined objects from N(0, s²I), so data far from the origin should be standardised. It is the
normal–inverse Wishart prior with κ − n − 2 degrees of freedom, which is improper up to κ = 2n + 1.

    ℓ  count      x̄  mean (n,)      S  scatter (n, n)      κ  strength      s  spread

Maximum likelihood is from Fisher (1922), and conjugate priors are from Raiffa and Schlaifer (1961).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.parameters import PENALTY, choice, real
from mllab.base.tasks import DENSITY
from mllab.criteria.normals import (
    SHAPES,
    SHAPES_HELP,
    Normals,
    feature_units,
    mean_and_scatter,
    require_room,
    require_spread,
)
from mllab.data.sample import Sample
from mllab.model.protocols import Rewindable
from mllab.model.unsupervised import SingleGaussian
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings, strength_field


def maximum_likelihood(X: Floats, unbiased: bool) -> tuple[Floats, Floats]:
    """Estimate μ and Σ. The likeliest Σ is too small on average, and ℓ − 1 for ℓ mends that."""
    mean, scatter = mean_and_scatter(X)
    divisor = len(X) - 1 if unbiased else len(X)
    return mean, scatter / divisor


def maximum_a_posteriori(X: Floats, strength: float, spread: float) -> tuple[Floats, Floats]:
    """Estimate μ and Σ from the objects together with κ imagined ones from N(0, s²I)."""
    count, features = X.shape
    prior_covariance = spread**2 * np.eye(features)
    if count == 0:
        return np.zeros(features), prior_covariance
    mean, scatter = mean_and_scatter(X)
    total = count + strength
    shrunk_mean = mean * count / total
    # The imagined objects add their own scatter, and more for lying away from the real ones.
    added_scatter = strength * (prior_covariance + np.outer(shrunk_mean, mean))
    return shrunk_mean, (scatter + added_scatter) / total


@dataclass(frozen=True, kw_only=True)
class Gaussian(GenerativeSettings):
    id = "gaussian"
    name = "One Gaussian"
    idea = "Estimate a mean and a covariance, with or without a prior."
    school = "bayesianism"
    place = 7
    showcase = "bell"
    tasks = (DENSITY,)

    covariance: str = choice("Covariance", "full", dict(reversed(SHAPES.items())), SHAPES_HELP)
    estimate: str = choice(
        "Estimate",
        "mle",
        {"mle": "Likelihood", "map": "Posterior"},
        "The most likely Gaussian (MLE), or the most probable one under a prior (MAP).",
    )
    variance: str = choice(
        "Variance",
        "biased",
        {"biased": "Biased", "unbiased": "Unbiased"},
        "Maximum likelihood divides the scatter by ℓ, which is too small on average. Dividing by ℓ − 1 is not.",
        when=lambda method: method.estimate == "mle",
    )
    strength: float = strength_field(
        10.0, (0.1, 1000), "The prior counts as so many imagined objects around the origin."
    )
    spread: float = real(
        "Prior's spread",
        1.0,
        (0.1, 10),
        "The standard deviation of the imagined objects, in every direction.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="s",
        when=lambda method: method.estimate == "map",
        part=PENALTY,
    )

    @property
    def capacity(self) -> str:
        return "strength" if self.estimate == "map" else "covariance"

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["GaussianModel"]:
        require_room(1, data.features)
        if self.estimate == "mle":
            require_spread(data.X)
        # Without a prior, it takes n + 1 objects to give the ellipse any volume.
        first = min(data.features + 1, len(data)) if self.estimate == "mle" else 0
        order = rng.permutation(len(data))
        units = feature_units(data.X)
        yield GaussianModel(data, len(data) - first, self, order, first, units, sampling=self.sampling(rng))

    def estimated(self, X: Floats, units: Floats) -> Normals:
        """Estimate the Gaussian from these objects, and give its covariance the chosen shape."""
        if self.estimate == "mle":
            mean, covariance = maximum_likelihood(X, self.variance == "unbiased")
        else:
            mean, covariance = maximum_a_posteriori(X, self.strength, self.spread)
        return Normals.of(mean[None], covariance[None], units, self.covariance)


@dataclass(frozen=True, eq=False)
class GaussianModel(Rewindable, GenerativeModel, SingleGaussian):
    method: Gaussian
    order: Ints
    first: int
    """The start has seen so many objects."""
    units: Floats

    continuous = True
    loss_name = "negative log-likelihood"

    @property
    def seen(self) -> int:
        return self.first + self.step

    @cached_property
    def normal(self) -> Normals:
        return self.method.estimated(self.sample.X[self.order[: self.seen]], self.units)

    @property
    def mean(self) -> Floats:
        return np.asarray(self.normal.means[0])

    @property
    def covariance(self) -> Floats:
        return np.asarray(self.normal.covariances[0])

    def divergence_from(self, mean: Floats, covariance: Floats) -> float:
        entropy = np.linalg.slogdet(2 * np.pi * np.e * covariance)[1] / 2
        return float(-entropy - self.normal.expected_log_densities(covariance, mean)[0])

    def log_density(self, X: Floats) -> Floats:
        return self.normal.log_densities(X)[:, 0]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.normal.on_grid(xs, ys).scores()

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normal.draw(np.array([count]), rng)

    @cached_property
    def typical_level(self) -> float:
        """The level is exact, since Mahalanobis's squared distance follows χ²."""
        from scipy.special import chdtri

        return float(self.normal.log_peaks[0] - chdtri(self.sample.features, self.sampling.rarity) / 2)
