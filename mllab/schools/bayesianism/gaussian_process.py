"""A Gaussian process: a whole distribution of functions narrows with each object.

    model:      y = ȳ + g(x) + N(0, σ²),   g is Gaussian, with cov(g(x), g(z)) = K(x, z) = s²·k(x, z)
    posterior:  mean ȳ + κᵀC⁻¹(y − ȳ),   variance K(x, x) − κᵀC⁻¹κ,   κᵢ = K(xᵢ, x),   C = K + σ²I
    criterion:  the evidence p(y | h, s, σ) → max, for those of them that are Auto

This is the Bayesian linear model with its features seen only through their inner products, so there may be infinitely
many. With k = 1 + ⟨x, z⟩ the two agree. Step t is the posterior after the first t objects, in a random order, while
ȳ, h, s and σ come from all of them. Cholesky's factor of the first t objects is a corner of the whole one.

The features are standardised, so the length h is in their standard deviations. s and σ are in the units of y.

    h  length      s  prior      σ  noise      L  factor, with C = L·Lᵀ      L⁻¹(y − ȳ)  surprises

The predictor is the kriging of Matheron (1963), and the computation follows Rasmussen and Williams (2006).
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, cast

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import REGRESS
from mllab.criteria.kernels import RADIAL, Kernel
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.schools.bayesianism.process_evidence import Evidence, Hyperparameters, correlations

MOST_OBJECTS = 2000


def solve(L: Floats, b: Floats, transposed: bool = False) -> Floats:
    """Give L⁻¹b, or (Lᵀ)⁻¹b, for a lower triangular L."""
    from scipy.linalg import solve_triangular

    if not b.size:
        return b
    return np.asarray(solve_triangular(L, b, trans="T" if transposed else "N", lower=True, check_finite=False))


def condition(K: Floats, y: Floats, noise: float) -> tuple[Floats, Floats]:
    """Each object's surprise is its miss by those before it, over the expected miss."""
    C = K + noise**2 * np.eye(len(y))
    L = np.asarray(np.linalg.cholesky(C))
    surprises = solve(L, y)
    return L, surprises


def posterior(L: Floats, surprises: Floats, kappa: Floats, before: Floats) -> tuple[Floats, Floats]:
    """Each object moves the mean by its surprise, and takes away some of the variance."""
    shares = solve(L, kappa)  # The shape is (objects, places).
    mean = surprises @ shares  # This is κᵀC⁻¹y.
    variance = before - (shares**2).sum(axis=0)  # This is K(x, x) − κᵀC⁻¹κ.
    return mean, np.maximum(variance, 0)


@dataclass(frozen=True, kw_only=True)
class GaussianProcess(Method):
    id = "gaussian_process"
    name = "Gaussian process"
    idea = "Keep a whole distribution of functions, and narrow it with each object."
    school = "bayesianism"
    place = 7
    showcase = "sinc"
    tasks = (REGRESS,)

    kernel: str = choice(
        "Kernel",
        "rbf",
        {"rbf": "Radial (RBF)", "matern": "Matérn 3/2", "exponential": "Exponential", "linear": "Linear"},
        "What the functions are like beforehand: very smooth, less smooth, jagged or straight.",
    )
    length: float | Auto = real(
        "Length scale",
        AUTO,
        (0.01, 30),
        "Over this distance, in standard deviations of the features, a function keeps close to its value. "
        "Auto maximises the evidence.",
        log=True,
        limits=(1e-6, 1e6),
        symbol="h",
        simplifies=True,
        when=lambda method: method.kernel != "linear",
    )
    prior: float | Auto = real(
        "Prior's spread",
        AUTO,
        (0.03, 100),
        "The standard deviation of the function beforehand, in the units of y. Auto maximises the evidence.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="s",
        in_data_units=True,
    )
    noise: float | Auto = real(
        "Noise",
        AUTO,
        (0.01, 10),
        "The standard deviation of y about the function. Auto maximises the evidence.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="σ",
        simplifies=True,
        in_data_units=True,
    )
    samples: int = whole("Sampled functions", 5, (0, 40), "Functions drawn at random, and shown faintly.", rare=True)

    @property
    def capacity(self) -> str:
        return "prior" if self.kernel == "linear" else "length"

    def automatic(self, name: str, data: Sample) -> float:
        unit = 1.0 if name == "length" else Scaler.standard(data.targets).unit[0]
        return float(f"{getattr(_hyperparameters(self, data), name) * unit:.2g}")

    def evidence(self, data: Sample) -> Evidence:
        target_scaler = Scaler.standard(data.targets)
        prior, noise = (None if each == AUTO else each / target_scaler.unit[0] for each in (self.prior, self.noise))
        return Evidence(Scaler.standard(data.X).apply(data.X), target_scaler.apply(data.y), self.kernel, prior, noise)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["ProcessModel"]:
        chosen = _hyperparameters(self, data)
        order = rng.permutation(len(data))
        evidence = self.evidence(data)
        X = evidence.X[order]
        K = chosen.prior**2 * correlations(self.kernel, chosen.length, X, X)
        L, surprises = condition(K, evidence.y[order], chosen.noise)
        scalers = Scaler.standard(data.X), Scaler.standard(data.targets)
        yield ProcessModel(data, len(data), self, chosen, *scalers, order, X, L, surprises, int(rng.integers(2**62)))


@lru_cache(maxsize=1)
def _hyperparameters(method: GaussianProcess, data: Sample) -> Hyperparameters:
    """The search is made once for training and for all the controls that show what Auto stands for."""
    if len(data) > MOST_OBJECTS:
        raise InputError(
            f"A Gaussian process takes up to {MOST_OBJECTS:,} training points, since its cost grows as their cube, "
            f"and there are {len(data):,}. Use fewer, or the Bayesian linear model with radial features."
        )
    evidence = method.evidence(data)
    if method.kernel == "linear":
        return evidence.at(1.0)
    with _one_thread():
        return evidence.maximum() if method.length == AUTO else evidence.at(method.length)


def _one_thread() -> AbstractContextManager[object]:
    """NumPy and SciPy each have threads, which hinder each other when the two take quick turns."""
    return cast(AbstractContextManager[object], _thread_pools().limit(limits=1, user_api="blas"))


@cache
def _thread_pools() -> Any:
    """Finding them means a search of every loaded library, so it is done once."""
    import scipy.linalg  # noqa: F401
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@dataclass(frozen=True, eq=False)
class ProcessModel(Rewindable):
    method: GaussianProcess
    chosen: Hyperparameters
    """These, like the factor and the surprises, are for standardised features and answers."""
    scaler: Scaler
    target_scaler: Scaler
    order: Ints
    objects: Floats
    """These are the standardised objects, in the order in which they are seen."""
    factor: Floats
    surprises: Floats
    seed: int
    """The sampled functions have the same random numbers at every step, so that they move smoothly."""

    continuous = True

    @property
    def unit(self) -> float:
        """This is the standard deviation of y."""
        return float(self.target_scaler.unit[0])

    @cached_property
    def L(self) -> Floats:
        return np.ascontiguousarray(self.factor[: self.step, : self.step])

    @cached_property
    def coefficients(self) -> Floats:
        """The mean is Σ αᵢ·K(xᵢ, x) over the objects seen, with α = C⁻¹y."""
        return solve(self.L, self.surprises[: self.step], transposed=True)

    @property
    def log_evidence(self) -> float:
        """This is of the objects seen, in the units of y: the sum of each one's ln p, given those before it."""
        spreads = self.L.diagonal() * self.unit
        return float(-(self.surprises[: self.step] ** 2 + np.log(2 * np.pi * spreads**2)).sum() / 2)

    def covariances(self, A: Floats, B: Floats) -> Floats:
        """Give K(x, z) for standardised places."""
        return self.chosen.prior**2 * correlations(self.method.kernel, self.chosen.length, A, B)

    def kappa(self, X: Floats) -> Floats:
        """Give K(xᵢ, x) for the objects seen, in the shape (objects, places)."""
        return self.covariances(self.objects[: self.step], self.scaler.apply(X))

    def scores(self, X: Floats) -> Floats:
        means = in_blocks(lambda some: self.coefficients @ self.kappa(some), X, 4 * self.step)
        return self.target_scaler.undo(means[:, None])

    def deviations(self, X: Floats) -> Floats:
        """Give the posterior's standard deviation of the function at each place. The noise is not included."""

        def variances(some: Floats) -> Floats:
            growth = (self.scaler.apply(some) ** 2).sum(axis=1) * (self.method.kernel == "linear")
            before = self.chosen.prior**2 * (1 + growth)
            return posterior(self.L, self.surprises[: self.step], self.kappa(some), before)[1]

        return np.sqrt(in_blocks(variances, X, self.step // 4)) * self.unit

    def functions(self, X: Floats, count: int) -> Floats:
        """Draw functions from the posterior, and give their values at these places: (functions, places)."""
        places = self.scaler.apply(X)
        shares = solve(self.L, self.kappa(X))
        variances, axes = np.linalg.eigh(self.covariances(places, places) - shares.T @ shares)
        root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
        draws = np.random.default_rng(self.seed).normal(size=(count, len(X)))
        return self.target_scaler.undo(self.surprises[: self.step] @ shares + draws @ root)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "rbf" or not self.coefficients.any():
            return None
        across, down = ((axis - self.scaler.origin[j]) / self.scaler.unit[j] for j, axis in enumerate((xs, ys)))
        weights = self.chosen.prior**2 * self.coefficients[:, None]
        sums = Kernel(RADIAL, 0.5 / self.chosen.length**2).on_grid(self.objects[: self.step], weights, across, down)
        return self.target_scaler.undo(sums)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        """The steps crowd at the start, where the posterior changes most."""
        steps = np.unique(np.geomspace(1, self.step + 1, most).round().astype(np.int64) - 1)
        is_seen = np.arange(self.step)[:, None] < steps
        coefficients = solve(self.L, self.surprises[: self.step, None] * is_seen, transposed=True)
        means = in_blocks(lambda some: self.kappa(some).T @ coefficients, X, 4 * self.step)
        return steps, self.target_scaler.undo(means.T[..., None])
