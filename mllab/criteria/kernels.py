"""Kernels: the windows of Parzen's method, and the inner products of the kernel trick."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import comb, lgamma, log, pi
from typing import Any, NamedTuple

import numpy as np

from mllab.arrays import Floats

# Products of smaller factors would be subnormal numbers, on which processors crawl.
SMALLEST_FACTOR = 1e-150
_BLOCK = 250_000


@dataclass(frozen=True)
class WindowKernel:
    name: str
    formula: str
    of_square: Callable[[Floats], Floats]
    """K(r) from r², with K(0) = 1."""
    powers: tuple[int, int] | None = None
    """The a and b of K(r) = (1 − rᵃ)₊ᵇ. The Gaussian has none."""

    def log_volume(self, features: int) -> float:
        """ln ∫ K(‖x‖) dx."""
        if self.powers is None:
            return features / 2 * log(2 * pi)
        (a, b), unit_ball = self.powers, features / 2 * log(pi) - lgamma(features / 2 + 1)
        return unit_ball + lgamma(features / a + 1) + lgamma(b + 1) - lgamma(features / a + b + 1)

    def draw(self, count: int, features: int, rng: np.random.Generator) -> Floats:
        """From the density that is proportional to K(‖x‖)."""
        normal = rng.normal(size=(count, features))
        if self.powers is None:
            return normal
        a, b = self.powers
        radii = rng.beta(features / a, b + 1, (count, 1)) ** (1 / a)
        return np.asarray(radii * normal / np.linalg.norm(normal, axis=1, keepdims=True))


def gaussian(exponent: Floats) -> Floats:
    """exp(−exponent), with what is negligible made exactly zero."""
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


def blocks(count: int, cost: int) -> Iterator[slice]:
    """Slices of `count` items, each few enough to stay in cache at `cost` numbers an item."""
    size = max(1, _BLOCK // max(cost, 1))
    return (slice(start, start + size) for start in range(0, max(count, 1), size))


def in_blocks(function: Callable[[Floats], Floats], X: Floats, cost: int) -> Floats:
    """The function's rows for all of X. They are written into place, since they may be a whole Gram matrix."""
    first, *rest = blocks(len(X), cost)
    head = function(X[first])
    if not rest:
        return head
    rows = np.empty_like(head, shape=(len(X), *head.shape[1:]))
    rows[first] = head
    for block in rest:
        rows[block] = function(X[block])
    return rows


def factored_sums(across: Floats, down: Floats, coefficients: Floats) -> Floats:
    """Σᵢ cᵢ · down[row, i] · across[column, i] for each column of coefficients: (outputs, rows, columns).

    A Gaussian kernel factors by axis, which makes its sum over a grid one matrix product.
    """
    sums = np.empty((coefficients.shape[1], len(down), len(across)))
    for total, column in zip(sums, coefficients.T, strict=True):
        used = np.flatnonzero(column)
        np.matmul(down[:, used] * column[used], across[:, used].T, out=total)
    return sums


LINEAR, POLYNOMIAL, RADIAL = range(3)
KERNEL_TYPE = "Tuple((i8, f8, f8, i8))"


class Kernel(NamedTuple):
    """An inner product K(x, z) of features that are never built."""

    code: int
    gamma: float = 1.0
    offset: float = 0.0
    degree: int = 1

    def gram(self, A: Floats, B: Floats) -> Floats:
        measures = squared_distances(A, B) if self.code == RADIAL else A @ B.T
        return np.asarray(kernel_value(self, measures))

    def diagonal(self, X: Floats) -> Floats:
        """K(x, x) for each object."""
        return np.asarray(kernel_value(self, np.zeros(len(X)) if self.code == RADIAL else (X * X).sum(axis=1)))

    def sums(self, X: Floats, centres: Floats, coefficients: Floats) -> Floats:
        """Σᵢ cᵢ K(centreᵢ, x) for each column of coefficients: (objects, outputs)."""
        used = coefficients.any(axis=1)
        centres, coefficients = centres[used], coefficients[used]
        if self.code == LINEAR:
            return X @ (centres.T @ coefficients)
        return in_blocks(lambda some: self.gram(some, centres) @ coefficients, X, 4 * len(centres))

    def on_grid(self, centres: Floats, coefficients: Floats, xs: Floats, ys: Floats) -> Floats:
        """Σᵢ cᵢ K(centreᵢ, (x, y)) for each column of coefficients: (outputs, len(ys), len(xs))."""
        if self.code == RADIAL:
            across, down = (
                gaussian(self.gamma * (axis[:, None] - centres[:, j]) ** 2) for j, axis in enumerate((xs, ys))
            )
            return factored_sums(across, down, coefficients)
        # The kernel is a polynomial in x and y, whose coefficients come from the multinomial theorem.
        powers = np.arange(self.degree + 1)
        across, down = ((self.gamma * centres[:, j, None]) ** powers for j in (0, 1))
        rest = self.degree - powers[:, None] - powers
        ways = [[comb(self.degree, row) * comb(self.degree - row, column) for column in powers] for row in powers]
        terms = (down.T * coefficients.T[:, None]) @ across * ways * self.offset ** np.maximum(rest, 0)
        return np.asarray(ys[:, None] ** powers @ terms @ (xs ** powers[:, None]))


def kernel_value(kernel: tuple[int, float, float, int], measure: Any) -> Any:
    """From the squared distance, for the radial kernel, or else the inner product. Takes a number or an array."""
    code, gamma, offset, degree = kernel
    if code == RADIAL:
        return np.exp(np.maximum(-gamma * measure, -300.0))
    return (gamma * measure + offset) ** degree
