"""A mixture of Gaussians by EM: share each object among the components, then refit them.

    p(x) = Σⱼ wⱼ·N(x; μⱼ, Cⱼ),      Σᵢ ln p(xᵢ) → max
    E step:  gᵢⱼ = wⱼ·N(xᵢ; μⱼ, Cⱼ) / p(xᵢ)
    M step:  Nⱼ = Σᵢ gᵢⱼ,   wⱼ ∝ Nⱼ + κ,   μⱼ = Σᵢ gᵢⱼ·xᵢ / Nⱼ,
             Cⱼ = (Σᵢ gᵢⱼ·(xᵢ − μⱼ)(xᵢ − μⱼ)ᵀ + κV) / (Nⱼ + κ)      κ = 0 without a prior

The E step makes a lower bound touch the likelihood, and the M step raises that bound, so the likelihood never falls.
It has no maximum, though: a component may collapse onto a few objects. With `estimate="map"` each component also holds
κ imagined objects around its own mean, whose variances V are the n features' divided by k^(2/n). That is a Dirichlet
prior on the weights, and an inverse Wishart kernel on the covariances.

    w  weights, (k,)      μ  means, (k, n)      C  covariances, (k, n, n)      g  shares, (objects, k)
    N  counts, (k,)       κ  strength           V  prior_covariance, (n, n)

EM is from Dempster, Laird and Rubin (1977), and for mixtures from Schlesinger (1968).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.grid_terms import GridTerms
from mllab.base.parameters import OPTIMISER, PENALTY, choice, real
from mllab.base.tasks import CLUSTER, DENSITY
from mllab.criteria.normals import (
    SHAPES,
    SHAPES_HELP,
    Mixture,
    Normals,
    feature_units,
    moments,
    require_room,
    require_spread,
)
from mllab.data.sample import Sample
from mllab.model.unsupervised import Clustering, Density
from mllab.optimisers.cluster_sums import nearest_centres
from mllab.optimisers.em import EmState, responsibilities, run_em
from mllab.schools.common.centres import CentredModel, CentreSettings
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings, strength_field
from mllab.schools.common.scoring import LogOdds

LEAST_COUNT = 1e-100


@dataclass(frozen=True, eq=False)
class MixtureProblem:
    """The problem holds one sample and the prior, and makes the E and M steps on them."""

    X: Floats
    """The steps are fastest if each feature's values are adjacent in memory."""
    shape: str
    units: Floats
    strength: float
    prior_covariance: Floats

    def e_step(self, mixture: Mixture) -> tuple[Floats, float]:
        """Share each object among the components. Also give the objective, for one object."""
        log_joint = np.log(mixture.weights) + mixture.normals.log_densities(self.X)
        shares, log_likelihood = responsibilities(log_joint)
        return shares, log_likelihood + self.log_prior(mixture) / len(self.X)

    def m_step(self, mixture: Mixture, shares: Floats) -> Mixture:
        """Fit each component to its shares. One that no object wants stays where it is."""
        counts, means, scatters = moments(self.X, shares)  # Σ g,  Σ g·x / Σ g,  Σ g·(x − μ)(x − μ)ᵀ
        means[counts == 0] = mixture.normals.means[counts == 0]
        counts = np.maximum(counts + self.strength, LEAST_COUNT)
        weights = counts / counts.sum()
        covariances = (scatters + self.strength * self.prior_covariance) / counts[:, None, None]
        return Mixture(weights, Normals.of(means, covariances, self.units, self.shape))

    def log_prior(self, mixture: Mixture) -> float:
        """Give the log-likelihood of the imagined objects."""
        if not self.strength:
            return 0.0
        imagined = np.log(mixture.weights) + mixture.normals.expected_log_densities(self.prior_covariance)
        return self.strength * float(imagined.sum())

    def start(self, centres: Floats) -> Mixture:
        """Give the components equal weights, and make all as wide as the objects lie around their nearest centres."""
        k = len(centres)
        nearest, _ = nearest_centres(self.X, centres, power=2)
        variances = ((self.X.T - centres.T.take(nearest, axis=1)) ** 2).mean(axis=1)
        covariances = np.tile(np.diag(variances), (k, 1, 1))
        return Mixture(np.full(k, 1 / k), Normals.of(centres, covariances, self.units, self.shape))

    def run(self, centres: Floats, tolerance: float, iterations: int) -> Iterator[EmState[Mixture]]:
        return run_em(self.start(centres), self.e_step, self.m_step, tolerance, iterations)


def merit_of_run(end: EmState[Mixture]) -> tuple[int, float]:
    """A collapse can make the likelihood as large as one likes, so a run with one loses to any without."""
    return -int(end.parameters.normals.flat.sum()), end.objectives[-1]


@dataclass(frozen=True, kw_only=True)
class GaussianMixture(GenerativeSettings, CentreSettings):
    id = "mixture"
    name = "Gaussian mixture"
    idea = "Share objects among k Gaussians, refit each to its shares, and repeat."
    school = "bayesianism"
    place = 8
    showcase = "stripes"
    tasks = (CLUSTER, DENSITY)

    covariance: str = choice("Covariance", "full", SHAPES, SHAPES_HELP)
    estimate: str = choice(
        "Estimate",
        "mle",
        {"mle": "Likelihood", "map": "Posterior"},
        "Maximum likelihood lets a component collapse onto a few objects. A prior (MAP) prevents that.",
        part=PENALTY,
    )
    strength: float = strength_field(
        1.0,
        (0.01, 100),
        "Each component also holds so many imagined objects, spread over a k-th of the sample's volume.",
    )
    tolerance: float = real(
        "Tolerance",
        1e-7,
        (1e-10, 0.01),
        "EM stops when an iteration adds no more than this to the objective, for one object.",
        log=True,
        limits=(0, 1),
        rare=True,
        part=OPTIMISER,
    )

    def problem(self, data: Sample) -> MixtureProblem:
        units = feature_units(data.X)
        strength = self.strength if self.estimate == "map" else 0.0
        prior_covariance = np.diag(units**2) / self.k ** (2 / data.features)
        return MixtureProblem(np.asfortranarray(data.X), self.covariance, units, strength, prior_covariance)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["MixtureModel"]:
        require_room(self.k, data.features)
        require_spread(data.X)
        run = partial(self.problem(data).run, tolerance=self.tolerance, iterations=self.iterations)
        kind = MixtureClustering if self.task == CLUSTER else MixtureDensity
        sampling = self.sampling(rng)
        other_bics: dict[int, float] = {}
        for log in self.runs(data, rng, run, merit_of_run):
            yield kind(data, len(log) - 1, self, log, other_bics, sampling=sampling)


@dataclass(frozen=True, eq=False)
class MixtureModel(CentredModel[Mixture], GenerativeModel):
    method: GaussianMixture
    other_bics: dict[int, float]
    """The BIC panel keeps its trials of other k here, so that all steps of the training share them."""

    loss_name = "negative log-likelihood"

    def centres_of(self, parameters: Mixture) -> Floats:
        return parameters.normals.means

    @property
    def mixture(self) -> Mixture:
        return self.state.parameters

    def log_density(self, X: Floats) -> Floats:
        return self.mixture.log_density(X)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        return self.mixture.log_density_on_grid(xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.mixture.draw(count, rng)

    @cached_property
    def shares(self) -> Floats:
        """These are the responsibilities for the training objects, as the latest E step left them."""
        return responsibilities(self.e_step_parameters.log_joint(self.sample.X))[0]

    @cached_property
    def log_likelihood(self) -> float:
        return float(self.log_density(self.sample.X).sum())

    @property
    def bic(self) -> float:
        """The Bayesian information criterion is −2 ln L + (free parameters) · ln ℓ. The less, the better."""
        k, n = self.centres.shape
        spreads = {"full": n * (n + 1) // 2, "diagonal": n, "spherical": 1}[self.method.covariance]
        return float(-2 * self.log_likelihood + (k * (1 + n + spreads) - 1) * np.log(len(self.sample)))


@dataclass(frozen=True, eq=False)
class MixtureClustering(MixtureModel, Clustering, LogOdds):
    @property
    def clusters(self) -> int:
        return self.method.k

    @property
    def members(self) -> Ints:
        """This is each training object's cluster, as the latest E step left it."""
        return np.asarray(self.shares.argmax(axis=1))

    def scores(self, X: Floats) -> Floats:
        return self.mixture.log_joint(X)

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms:
        return self.mixture.log_joint_on_grid(xs, ys)

    def costs(self, X: Floats) -> Floats:
        return -self.log_density(X)


@dataclass(frozen=True, eq=False)
class MixtureDensity(MixtureModel, Density):
    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.log_density_on_grid(xs, ys)[None]
