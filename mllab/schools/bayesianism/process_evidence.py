"""The evidence of a Gaussian process tells how probable the answers were beforehand, and so chooses h, s and σ.

    ln p(y) = −½·yᵀC⁻¹y − ½·ln det C − (ℓ/2)·ln 2π,        C = s²K + σ²I

Along the eigenvectors of K the answers are independent, with the variances s²λ + σ². So one decomposition for each
length h serves every s and σ. The features and the answers are standardised. A value of None is to be chosen.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.kernels import gaussian, squared_distances

LEAST_NOISE = 1e-5
"""With a noise below this share of the function's spread, C would be singular within rounding."""
_LEAST_SPREAD = 1e-6


def correlations(kernel: str, length: float, A: Floats, B: Floats) -> Floats:
    """Give k(x, z) for each x in A and z in B. The values at close places are nearly the same."""
    if kernel == "linear":
        return 1 + A @ B.T
    squares = squared_distances(A, B) / length**2
    if kernel == "rbf":
        return gaussian(squares / 2)
    if kernel == "exponential":
        return gaussian(np.sqrt(squares))
    r = np.sqrt(3 * squares)
    return np.asarray((1 + r) * gaussian(r))


class Hyperparameters(NamedTuple):
    log_evidence: float
    length: float
    prior: float
    noise: float


def log_evidence(squares: Floats, variances: Floats) -> Floats:
    """Add up the log densities of independent Gaussians: a wide one pays for its width."""
    return np.asarray(-(squares / variances + np.log(2 * np.pi * variances)).sum(axis=-1) / 2)


def spectrum(K: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Give the eigenvalues of K, and the square of y's part along each eigenvector."""
    from scipy.linalg.lapack import dpstrf

    # A smooth kernel has few eigenvalues above rounding, and Cholesky's pivoted factor finds their span quickly.
    factor, pivots, rank, _ = dpstrf(K, lower=1)
    if 2 * rank > len(y):
        eigenvalues, vectors = np.linalg.eigh(K)
        return np.maximum(eigenvalues, 0), (y @ vectors) ** 2
    vectors, singular, _ = np.linalg.svd(np.tril(factor[:, :rank]), full_matrices=False)
    y = y[pivots - 1]
    parts = y @ vectors
    others = len(y) - rank
    rest = ((y - vectors @ parts) ** 2).sum()
    return np.append(singular**2, np.zeros(others)), np.append(parts**2, np.full(others, rest / others))


class Evidence(NamedTuple):
    """This is the evidence of some objects as a function of the length, with s and σ as given or at their best."""

    X: Floats
    y: Floats
    kernel: str
    prior: float | None
    noise: float | None

    def at(self, length: float) -> Hyperparameters:
        """One number is left to search for, on a grid that closes in on the best."""
        eigenvalues, squares = spectrum(correlations(self.kernel, length, self.X, self.X), self.y)
        powers = np.linspace(np.log10(LEAST_NOISE), 3, 25)
        for _ in range(4):
            priors, noises = self._candidates(10**powers, eigenvalues, squares)
            noises = np.maximum(noises, LEAST_NOISE * priors * np.sqrt(eigenvalues.mean()))
            values = log_evidence(squares, np.outer(priors**2, eigenvalues) + noises[:, None] ** 2)
            best = int(values.argmax())
            powers = np.linspace(*_neighbours(powers.tolist(), best), 13)
        return Hyperparameters(float(values[best]), length, float(priors[best]), float(noises[best]))

    def _candidates(self, tried: Floats, eigenvalues: Floats, squares: Floats) -> tuple[Floats, Floats]:
        """If both s and σ are free, their ratio is tried, and the best s for it has a closed form."""
        if self.prior is None and self.noise is None:
            priors = np.sqrt((squares / (eigenvalues + tried[:, None] ** 2)).mean(axis=1))
            priors = np.maximum(priors, _LEAST_SPREAD)
            return priors, priors * tried
        priors = tried if self.prior is None else np.full(len(tried), self.prior)
        noises = tried if self.noise is None else np.full(len(tried), self.noise)
        return priors, noises

    def lengths(self) -> Floats:
        """List the lengths worth trying, longest first. Objects lie further apart among more features."""
        return np.asarray(np.sqrt(self.X.shape[1]) * np.geomspace(32, 1 / 128, 13))

    def maximum(self) -> Hyperparameters:
        """The evidence may have several peaks, so halve the length all the way down, and then climb the highest."""
        from scipy.optimize import minimize_scalar

        hopeless = 20 + len(self.y) / 10
        tried: list[Hyperparameters] = []
        for length in self.lengths().tolist():
            tried.append(self.at(length))
            if tried[-1].log_evidence < max(tried).log_evidence - hopeless:
                break

        def shortfall(log_length: float) -> float:
            tried.append(self.at(float(np.exp(log_length))))
            return -tried[-1].log_evidence

        longer, shorter = _neighbours([each.length for each in tried], tried.index(max(tried)))
        minimize_scalar(shortfall, bounds=(np.log(shorter), np.log(longer)), options={"xatol": 0.03})
        return max(tried)


def _neighbours(values: Sequence[float], place: int) -> tuple[float, float]:
    return values[max(place - 1, 0)], values[min(place + 1, len(values) - 1)]
