"""Kernels: the windows of Parzen's method, and the inner products of the kernel trick."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import comb, lgamma, log, pi
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import blocks, in_blocks

# Products of smaller factors would be subnormal numbers, on which processors crawl.
SMALLEST_FACTOR = 1e-150
# Beyond this share of a grid's pixels, redoing those that underflow is slower than having no fast path.
MOST_UNDERFLOWED = 0.03


@dataclass(frozen=True)
class WindowKernel:
    name: str
    formula: str
    of_square: Callable[[Floats], Floats]
    """This gives K(r) from r², with K(0) = 1."""
    powers: tuple[int, int] | None = None
    """These are the a and b of K(r) = (1 − rᵃ)₊ᵇ. The Gaussian has none."""

    def log_volume(self, features: int) -> float:
        """Compute ln ∫ K(‖x‖) dx."""
        if self.powers is None:
            return features / 2 * log(2 * pi)
        a, b = self.powers
        unit_ball = features / 2 * log(pi) - lgamma(features / 2 + 1)
        return unit_ball + lgamma(features / a + 1) + lgamma(b + 1) - lgamma(features / a + b + 1)

    def draw(self, count: int, features: int, rng: np.random.Generator) -> Floats:
        """Draw from the density that is proportional to K(‖x‖)."""
        normal = rng.normal(size=(count, features))
        if self.powers is None:
            return normal
        a, b = self.powers
        radii = rng.beta(features / a, b + 1, (count, 1)) ** (1 / a)
        return np.asarray(radii * normal / np.linalg.norm(normal, axis=1, keepdims=True))


def gaussian(exponent: Floats) -> Floats:
    """Compute exp(−exponent), with what is negligible made exactly zero."""
    values = np.asarray(-exponent)
    np.exp(np.clip(values, np.log(SMALLEST_FACTOR) - 1, np.inf, out=values), out=values)
    values *= values > SMALLEST_FACTOR
    return values


WINDOW_KERNELS = {
    "gaussian": WindowKernel("Gaussian", r"e^{-r^2/2}", lambda square: gaussian(square / 2)),
    "epanechnikov": WindowKernel("Epanechnikov", r"(1-r^2)_+", lambda square: np.maximum(1 - square, 0), (2, 1)),
    "quartic": WindowKernel("Quartic", r"(1-r^2)_+^2", lambda square: np.maximum(1 - square, 0) ** 2, (2, 2)),
    "triangular": WindowKernel("Triangular", r"(1-|r|)_+", lambda square: np.maximum(1 - np.sqrt(square), 0), (1, 1)),
    "rectangular": WindowKernel("Rectangular", r"[|r|<1]", lambda square: (square < 1).astype(np.float64), (1, 0)),
}


def squared_distances(A: Floats, B: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(A, B, "sqeuclidean"), dtype=np.float64)


def manhattan_distances(A: Floats, B: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(A, B, "cityblock"), dtype=np.float64)


def factored_sums(across: Floats, down: Floats, coefficients: Floats) -> Floats:
    """Compute Σᵢ cᵢ · down[row, i] · across[column, i] for each column of coefficients: (outputs, rows, columns).

    A Gaussian kernel factors by axis, which makes its sum over a grid one matrix product.
    """
    sums = np.empty((coefficients.shape[1], len(down), len(across)))
    for total, column in zip(sums, coefficients.T, strict=True):
        used = slice(None) if column.all() else np.flatnonzero(column)
        np.matmul(down[:, used] * column[used], across[:, used].T, out=total)
    return sums


def gaussian_grid(
    centres: Floats, widths: Floats, coefficients: Floats, xs: Floats, ys: Floats
) -> tuple[Floats, Floats]:
    """Compute Σᵢ cᵢ exp(−‖x − centreᵢ‖² / 2hᵢ²) on a grid, up to a factor for each pixel, and that factor's log.

    Along each axis the nearest centre counts as 1, so that few pixels underflow.
    """
    sums = np.zeros((coefficients.shape[1], len(ys), len(xs)))
    groups = list(blocks(len(centres), 500))

    def exponents(axis: Floats, j: int, some: slice) -> Floats:
        return np.asarray(np.subtract.outer(axis, centres[some, j]) ** 2 * (0.5 / widths[some] ** 2))

    least = [
        np.min([exponents(axis, j, some).min(axis=1) for some in groups], axis=0) for j, axis in enumerate((xs, ys))
    ]
    for some in groups:
        across, down = (gaussian(exponents(axis, j, some) - least[j][:, None]) for j, axis in enumerate((xs, ys)))
        sums += factored_sums(across, down, coefficients[some])
    return sums, -least[0] - least[1][:, None]


LINEAR, POLYNOMIAL, RADIAL = range(3)
KERNEL_TYPE = "Tuple((i8, f8, f8, i8))"


class Kernel(NamedTuple):
    """A kernel is an inner product K(x, z) of features that are never built."""

    code: int
    gamma: float = 1.0
    offset: float = 0.0
    degree: int = 1

    def gram(self, A: Floats, B: Floats) -> Floats:
        measures = squared_distances(A, B) if self.code == RADIAL else A @ B.T
        return np.asarray(kernel_value(self, measures))

    def diagonal(self, X: Floats) -> Floats:
        """Give K(x, x) for each object."""
        return np.asarray(kernel_value(self, np.zeros(len(X)) if self.code == RADIAL else (X * X).sum(axis=1)))

    def sums(self, X: Floats, centres: Floats, coefficients: Floats) -> Floats:
        """Compute Σᵢ cᵢ K(centreᵢ, x) for each column of coefficients: (objects, outputs)."""
        centres, coefficients = _in_use(centres, coefficients)
        if self.code == LINEAR:
            return X @ (centres.T @ coefficients)
        return in_blocks(lambda some: self.gram(some, centres) @ coefficients, X, 4 * len(centres))

    def on_grid(self, centres: Floats, coefficients: Floats, xs: Floats, ys: Floats) -> Floats:
        """Compute Σᵢ cᵢ K(centreᵢ, (x, y)) for each column of coefficients: (outputs, len(ys), len(xs))."""
        centres, coefficients = _in_use(centres, coefficients)
        if self.code == RADIAL:
            # The centres go in groups, since a factor for every centre and pixel of an axis may not fit in memory.
            sums = (self._radial_grid(centres[some], coefficients[some], xs, ys) for some in blocks(len(centres), 250))
            return reduce(iadd, sums)
        # The kernel is a polynomial in x and y, whose coefficients come from the multinomial theorem.
        powers = np.arange(self.degree + 1)
        across, down = ((self.gamma * centres[:, j, None]) ** powers for j in (0, 1))
        rest = self.degree - powers[:, None] - powers
        ways = [[comb(self.degree, row) * comb(self.degree - row, column) for column in powers] for row in powers]
        terms = (down.T * coefficients.T[:, None]) @ across * ways * self.offset ** np.maximum(rest, 0)
        return np.asarray(ys[:, None] ** powers @ terms @ (xs ** powers[:, None]))

    def _radial_grid(self, centres: Floats, coefficients: Floats, xs: Floats, ys: Floats) -> Floats:
        across, down = (gaussian(self.gamma * (axis[:, None] - centres[:, j]) ** 2) for j, axis in enumerate((xs, ys)))
        return factored_sums(across, down, coefficients)


def _in_use(centres: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
    used = coefficients.any(axis=1)
    return centres[used], coefficients[used]


def kernel_value(kernel: tuple[int, float, float, int], measure: Any) -> Any:
    """Give K from a squared distance, for the radial kernel, or else from an inner product. Arrays will do too."""
    code, gamma, offset, degree = kernel
    if code == RADIAL:
        return np.exp(np.maximum(-gamma * measure, -300.0))
    # A negative power could raise an error, and Numba would then slow every caller by counting references.
    return (gamma * measure + offset) ** max(degree, 0)
