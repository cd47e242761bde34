"""Kernel gradient descent: train a linear model on features φ(x) that are never built.

    w = Σᵢ βᵢ·φ(xᵢ),   so that   g(x) = w₀ + Σᵢ βᵢ·K(xᵢ, x)   with   K(x, z) = ⟨φ(x), φ(z)⟩
    Q = (1/ℓ)·Σᵢ Lᵢ + τ‖w‖² → min
    βᵢ ← (1 − 2hτ)·βᵢ − h·∂Lᵢ/∂g        the last term is only for an object that was drawn

The gradient of an object's loss by w is a multiple of φ(xᵢ). So from zero, w stays a sum of objects, and only the
inner products K are needed. These are the very steps that `linear` takes on the kernel's explicit features. The
whole Gram matrix is kept, which limits the sample's size.

    w₀, β  matrix, (1 + objects, outputs)      K(xᵢ, xⱼ)  problem.X, (objects, objects)      τ  tau      h  rate

The kernel trick is from Aizerman, Braverman and Rozonoer (1964), and this use from Kivinen, Smola and
Williamson (2004).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import switch
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.kernels import Kernel
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import as_scores, output_count
from mllab.data.sample import Sample
from mllab.optimisers.problem import Problem
from mllab.schools.analogism.kernel_settings import KernelSettings
from mllab.schools.common.descent_settings import (
    ADAPTIVE_OPTIMISERS,
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    rate_field,
    steps_field,
    tau_field,
)
from mllab.schools.common.weighted_model import WeightedModel

_MOST_OBJECTS = 6000


@dataclass(frozen=True, kw_only=True)
class KernelDescent(KernelSettings, LossSettings, DescentSettings):
    id = "kernel_descent"
    name = "Kernel gradient descent"
    idea = "Train a linear model on features that are never built."
    school = "analogism"
    place = 6
    showcase = "circles"
    tasks = (CLASSIFY, REGRESS)
    class_weighted = "loss"

    tau: float = tau_field(1e-4)
    rate: float = rate_field({CLASSIFY: 0.2, REGRESS: 0.03})
    steps: int = steps_field(2000)
    intercept: bool = switch("Intercept", True, "Whether there is a free term w₀. It is never penalised.", rare=True)

    def conflict(self) -> str:
        if self.optimiser in ADAPTIVE_OPTIMISERS:
            name = GRADIENT_OPTIMISERS[self.optimiser]
            return f"{name} scales each weight by itself, so its w is no sum of objects and the kernel trick fails."
        return super().conflict()

    @property
    def capacity(self) -> str:
        return "tau" if self.kernel == "linear" else super().capacity

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["DualModel"]:
        if len(data) > _MOST_OBJECTS:
            raise InputError(
                f"This method keeps the whole Gram matrix, and takes up to {_MOST_OBJECTS:,} training points. "
                "Use fewer, or the support vector machine."
            )
        kernel = self.kernel_for(data)
        problem = Problem(
            in_blocks(lambda some: kernel.gram(some, data.X), data.X, 4 * len(data)),
            data.y,
            self.risk(len(data.classes)),
            sizes=(len(data), output_count(data.outputs)),
            regulariser=L2,
            tau=self.tau,
            intercept=self.intercept,
            dual=True,
            class_weights=data.class_weights,
        )
        start = self.starting_weights(problem)
        for trail in self.descend(data, problem, start, self.steps, rng):
            yield DualModel(data, trail.last_step, problem, trail, kernel)


@dataclass(frozen=True, eq=False)
class DualModel(WeightedModel):
    kernel: Kernel

    @property
    def matrix(self) -> Floats:
        """The shape is (1 + objects, outputs), with the intercepts first."""
        return self.weights.reshape(-1, self.problem.sizes[1])

    def inputs(self, X: Floats) -> Floats:
        return self.kernel.gram(X, self.sample.X)

    def scores(self, X: Floats) -> Floats:
        return np.asarray(self.scores_at(self.weights[None], X)[0])

    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        """Objects that were never drawn have β = 0, and cost nothing."""
        (matrices,) = self.problem.matrices(weights)
        sums = self.kernel.sums(X, self.sample.X, np.hstack(list(matrices[:, 1:])))
        outputs = sums.reshape(len(X), len(weights), self.problem.sizes[1]).swapaxes(0, 1) + matrices[:, :1]
        return as_scores(outputs, len(self.sample.classes))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        outputs = self.kernel.on_grid(self.sample.X, self.matrix[1:], xs, ys) + self.matrix[0, :, None, None]
        return np.moveaxis(as_scores(np.moveaxis(outputs, 0, -1), len(self.sample.classes)), -1, 0)
