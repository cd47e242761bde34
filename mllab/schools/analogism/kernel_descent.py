"""The kernel trick: gradient descent on w = Σ βᵢ φ(xᵢ), which needs only K(x, z) = ⟨φ(x), φ(z)⟩."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import switch
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, number, subscript
from mllab.criteria.kernels import Kernel
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import as_scores, output_count
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, ring
from mllab.model.protocols import Gridded, Weighting
from mllab.model.view import Card
from mllab.optimisers.problem import Problem
from mllab.schools.analogism.kernel_settings import KernelSettings
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.common.descent_settings import DescentSettings, LossSettings, rate_field, steps_field, tau_field
from mllab.schools.common.weighted_model import WeightedModel

_MOST_OBJECTS = 6000


@dataclass(frozen=True, kw_only=True)
class KernelDescent(KernelSettings, LossSettings, DescentSettings):
    id = "kernel_descent"
    name = "Kernel gradient descent"
    idea = "Train a linear model on features that are never built."
    school = "analogism"
    place = 6
    tasks = (CLASSIFY, REGRESS)

    tau: float = tau_field(1e-4)
    rate: float = rate_field({CLASSIFY: 0.2, REGRESS: 0.03})
    steps: int = steps_field(2000)
    intercept: bool = switch("Intercept", True, "Whether there is a free term w₀. It is never penalised.", rare=True)

    def conflict(self) -> str:
        if self.optimiser == "adam":
            return "Adam scales each weight by itself, so its w is no sum of objects and the kernel trick fails."
        return super().conflict()

    @property
    def capacity(self) -> str:
        return "tau" if self.kernel == "linear" else super().capacity

    def card(self, classes: int) -> Card:
        mean_loss, definition = self.risk_formula(classes)
        g = "g" if classes else "a"
        find = f"Coefficients β of {g}(x) = {'w₀ + ' * self.intercept}Σ βᵢK(xᵢ, x)"
        share = r"\frac{h}{\ell}" if self.optimiser == "gd" else r"h\,s_i"
        step = rf"\beta_i\leftarrow(1-2h\tau)\beta_i-{share}\,\partial L_i/\partial {g}"
        if self.optimiser == "momentum":
            step += rf"+{self.momentum:g}\,\Delta\beta_i"
        notes = ["The gradient is by w = Σ βᵢφ(xᵢ), as in a linear model on the features φ(x)."]
        if self.optimiser != "gd":
            notes.append("sᵢ is the object's share of the batch.")
        notes += ["A point's area is |β|.", USELESS_FEATURES]
        lines = (rf"{mean_loss}+\tau{{‖w‖}}^2\to\min_w", definition, self.kernel_formula, step)
        return Card(find, lines, " ".join(notes))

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
        )
        start = self.starting_weights(problem)
        for trail in self.descend(data, problem, start, self.steps, rng):
            yield DualModel(data, trail.last_step, problem, trail, kernel)


@dataclass(frozen=True, eq=False)
class DualModel(WeightedModel, Gridded, Weighting):
    kernel: Kernel

    weight_axes = None

    @property
    def matrix(self) -> Floats:
        """Shape (1 + objects, outputs), the intercepts first."""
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

    def object_weights(self) -> Floats:
        return np.asarray(np.abs(self.matrix[1:]).max(axis=1))

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output(["w₀", *(f"β{subscript(row + 1)}" for row in self.sample.rows.tolist())])

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        terms = self.matrix * np.append(1, self.inputs(x[None]))[:, None]
        k = int(terms.sum(axis=0).argmax())
        loudest = np.argsort(-np.abs(terms[1:, k]))[:3]
        name = (
            f"g of {class_name(self.sample.classes[k])}" if terms.shape[1] > 1 else "g" if self.sample.classes else "a"
        )
        lines = [
            f"{name} = {number(terms[:, k].sum())}, of which w₀ gives {number(terms[0, k])}.",
            "Loudest: " + ", ".join(f"{self.sample.name_of(i)} with {number(terms[1 + i, k])}" for i in loudest),
        ]
        return Explanation(lines, [ring(self.sample.places[loudest], size=22)] if window else ())
