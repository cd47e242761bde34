"""Gaussian distributions are estimated, evaluated and drawn from here.

    N(x; μ, Σ) = exp(−½ (x − μ)ᵀΣ⁻¹(x − μ)) / √|2πΣ|

No Gaussian is thinner than `LEAST_SPREAD`. Its small eigenvalues are raised, and nothing is added to the others, so an
ordinary estimate is exact.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.base.grid_terms import GridTerms
from mllab.base.scores import log_sum_exp
from mllab.base.words import counted
from mllab.criteria.kernels import gaussian

# Objects that lie on a line still need some width: this share of the feature's standard deviation.
LEAST_SPREAD = 1e-4
SHAPES = {"full": "Full", "diagonal": "Diagonal", "spherical": "Spherical"}
SHAPES_HELP = "A full covariance is any ellipse, a diagonal one lies along the axes, and a spherical one is a circle."
_MOST_ENTRIES = 1_000_000


def feature_units(X: Floats) -> Floats:
    """Find each feature's standard deviation. A constant feature borrows the largest."""
    spreads = np.subtract(X.T, X[0, :, None], order="C").std(axis=1)
    return np.where(spreads > 1e-140, spreads, spreads.max() if spreads.max() > 1e-140 else 1.0)


def require_room(count: int, features: int) -> None:
    if count * features**2 > _MOST_ENTRIES:
        raise InputError(
            f"{counted(count, 'covariance matrix', 'covariance matrices')} of {features:,} features would pass the "
            f"limit of {_MOST_ENTRIES:,} entries. Use fewer features."
        )


def require_spread(X: Floats) -> None:
    if (X[0] == X).all():
        raise InputError("All the points lie at one place, so they have no spread. Add points elsewhere.")


def mean_and_scatter(X: Floats) -> tuple[Floats, Floats]:
    """Find the objects' mean μ, and their scatter Σᵢ (xᵢ − μ)(xᵢ − μ)ᵀ."""
    # Counting from one of the objects keeps a constant feature exactly constant.
    shifted = np.subtract(X, X[0], order="F")
    centre = shifted.mean(axis=0)
    offsets = shifted - centre
    return X[0] + centre, offsets.T @ offsets


def moments(X: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each column of weights has a sum (k,), a mean (k, n), and a scatter Σ w (x − μ)(x − μ)ᵀ (k, n, n)."""
    rows = weights.T
    # Counting from one of the objects keeps a constant feature exactly constant.
    columns = np.subtract(X.T, X[0, :, None], order="C")
    totals = rows.sum(axis=1)
    means = rows @ columns.T / np.maximum(totals, 1e-300)[:, None]
    scatters = []
    for some in blocks(len(rows), X.size):
        offsets = columns - means[some, :, None]
        scatters.append((offsets * rows[some, None]) @ offsets.swapaxes(1, 2))
    return totals, X[0] + means, np.concatenate(scatters)


@dataclass(frozen=True, eq=False)
class Normals:
    """These are k Gaussians in n dimensions."""

    means: Floats
    """The shape is (k, n)."""
    whiteners: Floats
    """The shape is (k, n, n). Each takes x − μ to a standard normal vector, so Σ⁻¹ = WᵀW."""
    log_peaks: Floats
    """The log-density at the mean is −½ ln |2πΣ|."""
    flat: Ints
    """Each was too thin in so many directions, and was given the least spread there."""

    @staticmethod
    def of(means: Floats, covariances: Floats, units: Floats, shape: str = "full") -> "Normals":
        """Find the likeliest of this shape, for objects with these moments, that are nowhere too thin.

        Raising the small eigenvalues solves that constrained problem exactly, so EM still never loses likelihood.
        """
        if shape == "spherical":
            units = np.full(len(units), np.sqrt((units**2).mean()))
        scaled = covariances / units / units[:, None]
        if shape == "full":
            variances, axes = np.linalg.eigh(scaled)
        else:
            variances = scaled.diagonal(axis1=1, axis2=2)
            axes = np.eye(len(units))[None]
            if shape == "spherical":
                variances = variances.mean(axis=1, keepdims=True).repeat(len(units), axis=1)
        spreads = np.sqrt(np.maximum(variances, LEAST_SPREAD**2))
        whiteners = axes.swapaxes(1, 2) / spreads[:, :, None] / units
        log_peaks = -np.log(spreads * (units * np.sqrt(2 * np.pi))).sum(axis=1)
        return Normals(means, whiteners, log_peaks, (variances < LEAST_SPREAD**2).sum(axis=1))

    def __len__(self) -> int:
        return len(self.means)

    @cached_property
    def roots(self) -> Floats:
        """Each covariance is root · rootᵀ."""
        return np.asarray(np.linalg.inv(self.whiteners), dtype=np.float64)

    @property
    def covariances(self) -> Floats:
        return self.roots @ self.roots.swapaxes(1, 2)

    def squared_distances(self, X: Floats) -> Floats:
        """Compute Mahalanobis's (x − μ)ᵀΣ⁻¹(x − μ). The result is (objects, k)."""
        columns = np.ascontiguousarray(X.T)
        squares = np.empty((len(self), len(X)))
        for some in blocks(len(self), X.size):
            standard = self.whiteners[some] @ (columns - self.means[some, :, None])
            np.einsum("kni,kni->ki", standard, standard, out=squares[some])
        # Objects stay adjacent in memory, which makes sums over the k Gaussians fast.
        return squares.T

    def log_densities(self, X: Floats) -> Floats:
        """Compute ln N(x; μ, Σ) = −½ ln |2πΣ| − ½ (x − μ)ᵀΣ⁻¹(x − μ), as (objects, k)."""
        return self.log_peaks - self.squared_distances(X) / 2

    def on_grid(self, xs: Floats, ys: Floats, log_factors: Floats | float = 0.0) -> GridTerms:
        """Split ln(factor · density) on a grid into its terms."""
        precisions = self.whiteners.swapaxes(1, 2) @ self.whiteners
        (a, b), (_, c) = precisions.transpose(1, 2, 0)[..., None]
        across = xs - self.means[:, :1]
        down = ys - self.means[:, 1:]
        heights = (self.log_peaks + log_factors)[:, None] - c / 2 * down**2
        return GridTerms(heights, -a / 2 * across**2, down, -b * across)

    def expected_log_densities(self, covariance: Floats, mean: Floats | None = None) -> Floats:
        """Find the mean log-density, under each, of objects with these moments. By default they share its mean."""
        traces = ((self.whiteners @ covariance) * self.whiteners).sum(axis=(1, 2))
        at_mean = self.log_peaks if mean is None else self.log_densities(mean[None])[0]
        return np.asarray(at_mean - traces / 2)

    def draw(self, counts: Ints, rng: np.random.Generator) -> list[Floats]:
        standard = np.split(rng.normal(size=(counts.sum(), self.means.shape[1])), counts.cumsum()[:-1])
        return [mean + own @ root.T for mean, root, own in zip(self.means, self.roots, standard, strict=True)]


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    normals: Normals

    def log_joint(self, X: Floats) -> Floats:
        """Compute ln(wⱼ pⱼ(x)). The result is (objects, components)."""
        return self.normals.log_densities(X) + np.log(self.weights)

    def log_density(self, X: Floats) -> Floats:
        return log_sum_exp(self.log_joint(X))

    def log_joint_on_grid(self, xs: Floats, ys: Floats) -> GridTerms:
        return self.normals.on_grid(xs, ys, np.log(self.weights))

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        densities = np.empty((len(ys), len(xs)))
        for rows in blocks(len(ys), 4 * len(xs) * len(self.weights)):
            joint = self.log_joint_on_grid(xs, ys[rows]).scores()
            top = joint.max(axis=0)
            densities[rows] = top + np.log(gaussian(top - joint).sum(axis=0))
        return densities

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normals.draw(rng.multinomial(count, self.weights), rng)
