"""Support vector data description: the smallest ball that holds all but a few outliers.

    model:   r² − ‖φ(x) − c‖²                  with the centre c = Σ αᵢφ(xᵢ); negative for outliers
    primal:  r² + C·Σ (‖φ(xᵢ) − c‖² − r²)₊ → min        C = 1/νℓ
    dual:    Σ αᵢKᵢᵢ − ΣΣ αᵢαⱼKᵢⱼ → max        with Σα = 1 and 0 ≤ α ≤ C; SMO calls them β
    step:    αᵢ += δ,  αⱼ −= δ                 δ = (slopeᵢ − slopeⱼ) / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ), clipped

The ball lies in the kernel's space, so on the canvas its outline may have any shape. An outlier has α = C, and the α
sum to 1, so at most νℓ objects are outliers. The model is a region and has no density. With the radial kernel it
equals libsvm's one-class machine.

    α  alphas (objects,)      r²  squared_radius      ν  nu      ℓ  count

The method is from Tax and Duin (2004).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, real
from mllab.base.tasks import DENSITY
from mllab.base.words import number
from mllab.criteria.kernels import LINEAR, RADIAL, Kernel, kernel_value
from mllab.data.sample import Sample
from mllab.model.protocols import Rewindable
from mllab.model.unsupervised import Density, Flagging
from mllab.optimisers.kernel_cache import empty_cache
from mllab.optimisers.smo import DUAL, INTERCEPT, MOST_UPDATES, DualProblem, Smo, Updates
from mllab.schools.analogism.kernel_settings import KernelSettings

# The first slopes take νℓ² values of the kernel.
_MOST_WORK_TO_START = 250_000_000


def ball_dual(diagonal: Floats, C: float) -> DualProblem:
    """SMO maximises Σ tᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ, which is half the ball's dual if tᵢ = Kᵢᵢ / 2."""
    count = len(diagonal)
    return DualProblem(targets=diagonal / 2, low=np.zeros(count), high=np.full(count, C))


def first_alphas(count: int, C: float, rng: np.random.Generator) -> Floats:
    """Give all the weight to as few objects as the bound allows, chosen by chance."""
    alphas = np.clip(1 - C * rng.permutation(count), 0, C)
    alphas[alphas < 1e-9 * C] = 0
    return np.asarray(alphas)


@dataclass(frozen=True, kw_only=True)
class DataDescription(KernelSettings):
    id = "svdd"
    name = "One-class SVM"
    idea = "Find the smallest ball that holds all but a few outliers."
    school = "analogism"
    place = 7
    showcase = "strays"
    tasks = (DENSITY,)
    usual_sharpness = 0.5

    nu: float = real(
        "Share of outliers",
        0.05,
        (0.002, 0.5),
        "At most this share of the objects lie outside the ball, and at least this share are support objects.",
        log=True,
        limits=(1e-9, 0.99),
        symbol="ν",
        simplifies=True,
    )
    tolerance: float = real(
        "Tolerance",
        1e-3,
        (1e-9, 0.1),
        "SMO stops when no KKT condition is off by more, on the scale of one object's greatest pull.",
        log=True,
        rare=True,
        part=OPTIMISER,
    )

    @property
    def capacity(self) -> str:
        return "nu" if self.kernel == "linear" else super().capacity

    def vc_dimension(self, data: Sample) -> None:
        return None

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BallModel"]:
        count = len(data)
        kernel = self.kernel_for(data)
        if self.nu * count**2 > _MOST_WORK_TO_START:
            most = number(0.95 * _MOST_WORK_TO_START / count**2, 2)
            raise InputError(f"So many outliers among {count:,} points would take too long. Lower ν to {most}.")
        cache = empty_cache(kernel, data.X)
        C = min(1 / (self.nu * count), 2.0)
        # This is the objects' squared size in the kernel's space. A linear kernel's diagonal depends on the origin.
        size = float(data.X.var(axis=0).sum() if kernel.code == LINEAR else cache.diagonal.mean())
        tolerance = max(self.tolerance * min(C, 1) * size, 1e-13 * cache.diagonal.max(), 1e-300)
        solver = Smo(ball_dual(cache.diagonal, C), cache, tolerance, first_alphas(count, C, rng))
        while not (solver.converged or solver.exhausted):
            solver.advance()
            yield BallModel(data, solver.updates.count, kernel, solver.updates, C, self.nu, tolerance, solver.exhausted)


@dataclass(frozen=True, eq=False)
class BallModel(Rewindable, Density, Flagging):
    kernel: Kernel
    updates: Updates
    C: float
    nu: float
    tolerance: float
    gave_up: bool

    continuous = True
    has_density = False
    loss_name = "r² + slack / ν"

    @cached_property
    def alphas(self) -> Floats:
        return self.updates.variables_at(self.step)

    @property
    def _intercept(self) -> float:
        """This is r² − ‖c‖². Objects within the tolerance of the sphere count as inside."""
        return float(2 * (self.updates.log[self.step, INTERCEPT] + self.tolerance))

    @property
    def dual_objective(self) -> float:
        return float(2 * self.updates.log[self.step, DUAL])

    @cached_property
    def squared_radius(self) -> float:
        centre_squared = self.alphas @ self.kernel.diagonal(self.sample.X) - self.dual_objective
        return max(self._intercept + float(centre_squared), 0.0)

    def log_density(self, X: Floats) -> Floats:
        raise InputError("A one-class SVM finds a region, and no density. Use its scores, or atypical(X).")

    def scores(self, X: Floats) -> Floats:
        """The score is r² − ‖φ(x) − c‖²."""
        pull = self.kernel.sums(X, self.sample.X, self.alphas[:, None])
        return self._intercept + 2 * pull - self.kernel.diagonal(X)[:, None]

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        own = 1.0 if self.kernel.code == RADIAL else kernel_value(self.kernel, xs**2 + ys[:, None] ** 2)
        return self.kernel.on_grid(self.sample.X, 2 * self.alphas[:, None], xs, ys) + (self._intercept - own)

    def costs_of(self, scores: Floats) -> Floats:
        """The costs' mean on the training objects is the criterion. It cannot compare kernels, or values of γ."""
        return self.squared_radius + np.maximum(-scores[:, 0], 0) / self.nu

    def atypical(self, X: Floats) -> Bools:
        return self.scores(X)[:, 0] < 0

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, gave_up=False)

    @property
    def failure(self) -> str:
        if not self.gave_up:
            return ""
        return f"SMO has not converged in {MOST_UPDATES:,} steps. Raise the tolerance, or lower γ."
