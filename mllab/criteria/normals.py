"""Gaussian distributions: their estimates, densities, ellipses and draws."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.base.scores import log_sum_exp
from mllab.base.words import counted
from mllab.criteria.kernels import gaussian
from mllab.figures.marks import ball

# Objects that lie on a line still need some width: this share of the feature's standard deviation.
LEAST_SPREAD = 1e-4
SHAPES = {"full": "Full", "diagonal": "Diagonal", "spherical": "Spherical"}
SHAPES_HELP = "A full covariance is any ellipse, a diagonal one lies along the axes, and a spherical one is a circle."
_MOST_ENTRIES = 1_000_000


def feature_units(X: Floats) -> Floats:
    """Each feature's standard deviation. A constant feature borrows the largest."""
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


def moments(X: Floats, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
    """For each column of weights: their sum (k,), the mean (k, n), and the scatter Σ w (x − μ)(x − μ)ᵀ (k, n, n)."""
    rows = np.ones((1, len(X))) if weights is None else weights.T
    # Counting from one of the objects keeps a constant feature exactly constant.
    columns, totals = np.subtract(X.T, X[0, :, None], order="C"), rows.sum(axis=1)
    means = rows @ columns.T / np.maximum(totals, 1e-300)[:, None]
    scatters = []
    for some in blocks(len(rows), X.size):
        offsets = columns - means[some, :, None]
        scatters.append((offsets * rows[some, None]) @ offsets.swapaxes(1, 2))
    return totals, X[0] + means, np.concatenate(scatters)


@dataclass(frozen=True, eq=False)
class Normals:
    """k Gaussians in n dimensions."""

    means: Floats
    """Shape (k, n)."""
    whiteners: Floats
    """Shape (k, n, n). Each takes x − μ to a standard normal vector, so Σ⁻¹ = WᵀW."""
    log_peaks: Floats
    """The log-density at the mean: −½ ln |2πΣ|."""
    flat: Ints
    """In how many directions each was too thin, and was given the least spread."""

    @staticmethod
    def of(means: Floats, covariances: Floats, units: Floats, shape: str = "full") -> "Normals":
        """The likeliest of this shape, for objects with these moments, that are nowhere thinner than the least spread.

        Raising the small eigenvalues solves that constrained problem exactly, so EM still never loses likelihood.
        """
        if shape == "spherical":
            units = np.full(len(units), np.sqrt((units**2).mean()))
        scaled = covariances / units / units[:, None]
        if shape == "full":
            variances, axes = np.linalg.eigh(scaled)
        else:
            variances, axes = scaled.diagonal(axis1=1, axis2=2), np.eye(len(units))[None]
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
        """Σ = root · rootᵀ."""
        return np.asarray(np.linalg.inv(self.whiteners), dtype=np.float64)

    @property
    def covariances(self) -> Floats:
        return self.roots @ self.roots.swapaxes(1, 2)

    def squared_distances(self, X: Floats) -> Floats:
        """Mahalanobis's, of shape (objects, k)."""
        columns, squares = np.ascontiguousarray(X.T), np.empty((len(self), len(X)))
        for some in blocks(len(self), X.size):
            standard = self.whiteners[some] @ (columns - self.means[some, :, None])
            np.einsum("kni,kni->ki", standard, standard, out=squares[some])
        # Objects stay adjacent in memory, which makes sums over the k Gaussians fast.
        return squares.T

    def log_densities(self, X: Floats) -> Floats:
        """Shape (objects, k)."""
        return self.log_peaks - self.squared_distances(X) / 2

    def on_grid(self, xs: Floats, ys: Floats, log_factors: Floats | float = 0.0) -> Floats:
        """ln(factor · density), of shape (k, len(ys), len(xs)). A quadratic form on a grid is a matrix product."""
        (a, b), (_, c) = np.moveaxis(self.whiteners.swapaxes(1, 2) @ self.whiteners, 0, -1)[..., None]
        across, down = xs - self.means[:, :1], ys - self.means[:, 1:]
        heights = (self.log_peaks + log_factors)[:, None] - c / 2 * down**2
        of_rows = np.stack([heights, down, np.ones_like(down)], axis=2)
        return np.asarray(of_rows @ np.stack([np.ones_like(across), -b * across, -a / 2 * across**2], axis=1))

    def expected_log_densities(self, covariance: Floats, mean: Floats | None = None) -> Floats:
        """The mean log-density, under each, of objects with these moments; by default they lie around its own mean."""
        traces = ((self.whiteners @ covariance) * self.whiteners).sum(axis=(1, 2))
        return np.asarray((self.log_peaks if mean is None else self.log_densities(mean[None])[0]) - traces / 2)

    def ellipses(self, sigmas: float) -> Floats:
        """Shape (k, points, 2): the places so many standard deviations from each mean."""
        return self.means[:, None] + ball(np.zeros(2), sigmas) @ self.roots.swapaxes(1, 2)

    def draw(self, counts: Ints, rng: np.random.Generator) -> list[Floats]:
        standard = np.split(rng.normal(size=(counts.sum(), self.means.shape[1])), counts.cumsum()[:-1])
        return [mean + own @ root.T for mean, root, own in zip(self.means, self.roots, standard, strict=True)]


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats
    normals: Normals

    def log_joint(self, X: Floats) -> Floats:
        """ln(wⱼ pⱼ(x)), of shape (objects, components)."""
        return self.normals.log_densities(X) + np.log(self.weights)

    def log_density(self, X: Floats) -> Floats:
        return log_sum_exp(self.log_joint(X))

    def log_joint_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        return self.normals.on_grid(xs, ys, np.log(self.weights))

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        densities = np.empty((len(ys), len(xs)))
        for rows in blocks(len(ys), 4 * len(xs) * len(self.weights)):
            joint = self.log_joint_on_grid(xs, ys[rows])
            top = joint.max(axis=0)
            densities[rows] = top + np.log(gaussian(top - joint).sum(axis=0))
        return densities

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return self.normals.draw(rng.multinomial(count, self.weights), rng)


def shaped_formula(shape: str, matrix: str) -> str:
    """In LaTeX, the likeliest covariance of this shape for objects whose own is `matrix`."""
    forms = {"diagonal": rf"\mathrm{{diag}}\,{matrix}", "spherical": rf"\frac{{\mathrm{{tr}}\,{matrix}}}{{n}}I"}
    return forms.get(shape, matrix)
