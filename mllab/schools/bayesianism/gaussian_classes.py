"""The linear and the quadratic discriminant both take each class to be one Gaussian."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.grid_terms import GridTerms
from mllab.base.parameters import AUTO, Auto, real
from mllab.criteria.normals import Normals, feature_units, mean_and_scatter, require_room
from mllab.data.sample import Sample
from mllab.schools.bayesianism.bayes_rule import BayesClassifier, BayesSettings


def class_moments(data: Sample) -> tuple[Floats, Floats, Floats]:
    """Find each class's count (classes,), mean (classes, n) and scatter (classes, n, n)."""
    classes = [data.X.compress(data.y == k, axis=0) for k in range(data.outputs)]
    counts = [float(len(own)) for own in classes]
    means, scatters = zip(*map(mean_and_scatter, classes), strict=True)
    return np.array(counts), np.array(means), np.array(scatters)


def shrink(covariances: Floats, tau: float, units: Floats) -> Floats:
    """Move each Σ the share τ of the way to (tr Σ / n)·I, which is round in these units."""
    variances = covariances.diagonal(axis1=1, axis2=2) / units**2
    round_ones = variances.mean(axis=1)[:, None, None] * np.diag(units**2)
    return np.asarray(covariances + tau * (round_ones - covariances))


@dataclass(frozen=True, kw_only=True)
class DiscriminantSettings(BayesSettings):
    capacity = "shrinkage"

    shrinkage: float | Auto = real(
        "Shrinkage",
        AUTO,
        (0, 1),
        "Moves the covariance towards a round one of the same total variance. Auto is 0 unless objects are few for "
        "so many features, and works in standardised units.",
        symbol="τ",
        simplifies=True,
    )

    @abstractmethod
    def maximum_likelihood(self, data: Sample) -> tuple[Floats, Floats]:
        """Estimate the classes' means (classes, n) and covariances (classes, n, n)."""

    @abstractmethod
    def objects_per_covariance(self, data: Sample) -> int:
        """Count the fewest objects from which a covariance is estimated."""

    def automatic(self, name: str, data: Sample) -> float:
        """With under two objects for each feature, the thinnest directions of a covariance are mostly chance."""
        # On a plane, a thin ellipse is there to be seen, and an exercise of a few points must come out as by hand.
        if data.features <= 2:
            return 0.0
        return round(max(1 - self.objects_per_covariance(data) / (2 * data.features), 0.0), 2)

    def normals(self, data: Sample) -> Normals:
        """Fit the likeliest Gaussians to the classes, and shrink their covariances."""
        require_room(data.outputs, data.features)
        means, covariances = self.maximum_likelihood(data)
        units = feature_units(data.X)
        # Nobody asked for the automatic shrinkage, so it must not let a feature in large units swamp the others.
        round_in = units if self.shrinkage == AUTO else np.ones(data.features)
        shrunk = shrink(covariances, self.settled("shrinkage", data), round_in)
        return Normals.of(means, shrunk, units)


@dataclass(frozen=True, eq=False)
class GaussianClasses(BayesClassifier):
    normals: Normals

    def class_log_densities(self, X: Floats) -> Floats:
        return self.normals.log_densities(X)

    def grid_terms(self, xs: Floats, ys: Floats) -> GridTerms:
        return self.normals.on_grid(xs, ys, self.priors_and_costs.log_factors)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normals.draw(rng.multinomial(count, self.priors_and_costs.priors), rng)
