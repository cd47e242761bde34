"""The support vector machine: the widest margin, found through its dual problem by SMO.

    model:   g(x) = w₀ + Σ βᵢK(xᵢ, x)        for classes βᵢ = αᵢyᵢ
    primal:  ½‖w‖² + C·Σ slackᵢ → min        slack is (1 − yᵢg(xᵢ))₊, or (|g(xᵢ) − yᵢ| − ϵ)₊
    dual:    Σ tᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ → max     with Σβ = 0, and each β between its bounds
    step:    βᵢ += δ,  βⱼ −= δ               δ = (slopeᵢ − slopeⱼ) / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ), clipped

The dual sees the objects only through inner products, so a kernel may stand in for them. At its optimum β is zero for
every object outside the margin, and the others are the support vectors. C means what it does in libsvm. With more
than two classes, each has a machine of its own against the rest. With class weights, an object's price is C times
its class's weight.

    β  coefficients (objects, machines)      w₀  intercepts (machines,)      t  targets      ϵ  epsilon

The method is from Boser, Guyon and Vapnik (1992), and its soft margin from Cortes and Vapnik (1995).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real
from mllab.base.tanh import tanh_in_place
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.kernels import Kernel
from mllab.criteria.losses import EPSILON, HINGE, loss_term
from mllab.criteria.one_against_rest import rest_losses, rest_scores, signs
from mllab.data.sample import Sample
from mllab.model.protocols import Rewindable
from mllab.optimisers.kernel_cache import KernelCache, empty_cache
from mllab.optimisers.smo import DUAL, INTERCEPT, MOST_UPDATES, DualProblem, Smo, Updates
from mllab.schools.analogism.kernel_settings import KernelSettings

# Classes that come closer than this share of the sample's size count as inseparable.
_THINNEST_MARGIN = 1e-4


def classification_dual(y: Floats, C: float | Floats) -> DualProblem:
    """With y = ±1 and 0 ≤ α ≤ C, each β = αy lies between 0 and Cy."""
    return DualProblem(targets=y, low=np.where(y > 0, 0.0, -C), high=np.where(y > 0, C, 0.0))


def regression_dual(y: Floats, C: float, epsilon: float) -> DualProblem:
    """Each object has one β that pulls the curve up, and another that pulls it down."""
    targets = np.append(y - epsilon, y + epsilon)
    return DualProblem(targets, low=np.repeat([0.0, -C], len(y)), high=np.repeat([C, 0.0], len(y)))


def margin_vanishes(solver: Smo, cache: KernelCache) -> bool:
    """No hard margin is wider than ‖w‖ / Σα, where ‖w‖² = 2(Σα − dual)."""
    total = np.abs(solver.beta).sum()
    squared_norm = 2 * (total - solver.updates.log[-1, DUAL])
    return bool(squared_norm < (_THINNEST_MARGIN * total) ** 2 * cache.diagonal.mean())


@dataclass(frozen=True, kw_only=True)
class SupportVectorMachine(KernelSettings):
    id = "svm"
    name = "Support vector machine"
    idea = "Find the widest margin; only the objects on or inside it matter."
    school = "analogism"
    place = 5
    showcase = "circles"
    tasks = (CLASSIFY, REGRESS)
    class_weighted = "price of slack"

    margin: str = choice(
        "Margin",
        "soft",
        {"soft": "Soft", "hard": "Hard"},
        "A hard margin lets no object in.",
        when=lambda method: method.task == CLASSIFY,
    )
    C: float | Auto = real(
        "Price of slack",
        {CLASSIFY: 1.0, REGRESS: AUTO},
        (0.01, 1000),
        "What it costs to violate the margin by 1. Auto is 1, or in regression 3 standard deviations of y.",
        log=True,
        limits=(1e-15, 1e15),
        or_auto=True,
        symbol="C",
        in_data_units=True,
        when=lambda method: not method.is_hard,
    )
    epsilon: float | Auto = real(
        "Tube",
        AUTO,
        (0, 2),
        "Residuals up to this size cost nothing. Auto is a fifth of the standard deviation of y.",
        limits=(0, 1e15),
        symbol="ϵ",
        simplifies=True,
        in_data_units=True,
        when=lambda method: method.task == REGRESS,
    )
    tolerance: float = real(
        "Tolerance", 1e-3, (1e-9, 0.1), "SMO stops when no KKT condition is off by more.", log=True, rare=True
    )

    @property
    def is_hard(self) -> bool:
        return self.margin == "hard" and self.task == CLASSIFY

    def automatic(self, name: str, data: Sample) -> float:
        if name == "gamma":
            return super().automatic(name, data)
        spread = 1 / 3 if data.classes else float(data.y.std()) or 1.0
        return float(f"{spread * (3 if name == 'C' else 0.2):.2g}")

    @property
    def capacity(self) -> str:
        return "C" if self.kernel == "linear" and not self.is_hard else super().capacity

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SupportModel"]:
        if self.is_hard and data.class_weights is not None:
            raise InputError("A hard margin allows no slack, so class weights have nothing to weigh. Use a soft one.")
        kernel = self.kernel_for(data)
        C = np.inf if self.is_hard else self.settled("C", data)
        if data.classes:
            epsilon = 0.0
            tolerance = self.tolerance
            problems = [classification_dual(y, C * data.weights) for y in signs(data.y, data.outputs).T]
        else:
            epsilon = self.settled("epsilon", data)
            tolerance = self.tolerance * (float(data.y.std()) or 1.0)
            problems = [regression_dual(data.y, C, epsilon)]
        cache = empty_cache(kernel, data.X)
        solvers = [Smo(problem, cache, tolerance) for problem in problems]

        unfinished = solvers
        while unfinished:
            for solver in unfinished:
                solver.advance()
            unfinished = [solver for solver in solvers if not solver.converged]
            gave_up = any(each.exhausted or (self.is_hard and margin_vanishes(each, cache)) for each in unfinished)
            machines = [solver.updates for solver in solvers]
            step = max(machine.count for machine in machines)
            yield SupportModel(data, step, kernel, machines, C, epsilon, tolerance, gave_up)
            if gave_up:
                return


class BinaryMachine(NamedTuple):
    """This is one machine at one step. The arrays run over the training objects."""

    coefficients: Floats
    intercept: float
    overshoot: Floats
    """Each object is so far inside the margin, or outside the tube. The positive part is the slack."""
    squared_norm: float


@dataclass(frozen=True, eq=False)
class SupportModel(Rewindable):
    kernel: Kernel
    machines: list[Updates]
    C: float
    epsilon: float
    tolerance: float
    gave_up: bool

    continuous = True

    @property
    def prices(self) -> Floats:
        """Each object's slack has this price, which also bounds its α."""
        return self.C * self.sample.weights

    def _expansion(self, step: int) -> tuple[Floats, Floats]:
        """Give the coefficients, as (objects, machines), and the intercepts."""
        coefficients = [each.variables_at(step).reshape(-1, len(self.sample)).sum(axis=0) for each in self.machines]
        intercepts = [each.log[min(step, each.count), INTERCEPT] for each in self.machines]
        return np.array(coefficients).T, np.array(intercepts)

    @cached_property
    def expansion(self) -> tuple[Floats, Floats]:
        return self._expansion(self.step)

    def _outputs(self, coefficients: Floats, intercepts: Floats, X: Floats) -> Floats:
        return self.kernel.sums(X, self.sample.X, coefficients) + intercepts

    def _as_scores(self, outputs: Floats) -> Floats:
        return rest_scores(outputs) if self.sample.classes else outputs

    def scores(self, X: Floats) -> Floats:
        return self._as_scores(self._outputs(*self.expansion, X))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        coefficients, intercepts = self.expansion
        outputs = self.kernel.on_grid(self.sample.X, coefficients, xs, ys)
        outputs += intercepts[:, None, None]
        return np.moveaxis(self._as_scores(np.moveaxis(outputs, 0, -1)), -1, 0)

    def staged_outputs(self, X: Floats, most: int) -> tuple[Ints, Floats, Floats]:
        """Choose steps, and give the coefficients and the outputs on X at each: (steps, objects, machines)."""
        steps = evenly_chosen(self.step + 1, min(most, 40))
        coefficients, intercepts = zip(*map(self._expansion, steps), strict=True)
        outputs = self._outputs(np.hstack(coefficients), np.hstack(intercepts), X)
        return steps, np.array(coefficients), outputs.reshape(len(X), len(steps), -1).swapaxes(0, 1)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps, _, outputs = self.staged_outputs(X, most)
        return steps, self._as_scores(outputs)

    @property
    def loss_name(self) -> str:
        return "hinge loss" if self.sample.classes else "ε-insensitive loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        if self.sample.classes:
            return rest_losses(HINGE, scores, y)
        return np.asarray(loss_term(EPSILON, scores[..., 0] - y, 0, self.epsilon, 0.0))

    def confidence(self, lead: Array) -> Array:
        return tanh_in_place(0.8 * lead)

    def at_step(self, step: int) -> Self:
        return replace(self, step=step, gave_up=False)

    @property
    def failure(self) -> str:
        if not self.gave_up:
            return ""
        if np.isinf(self.C):
            return "This kernel cannot separate the classes, so no hard margin exists. Use a soft one."
        return f"SMO has not converged in {MOST_UPDATES:,} steps. Lower C, or standardise the features."

    def overshoots(self, outputs: Floats) -> Floats:
        if self.sample.classes:
            return 1 - outputs * signs(self.sample.y, self.sample.outputs)
        return np.abs(outputs - self.sample.targets) - self.epsilon

    def machine(self, index: int) -> BinaryMachine:
        coefficients, intercepts = self.expansion
        outputs = self._outputs(coefficients, intercepts, self.sample.X)
        squared_norm = coefficients[:, index] @ (outputs[:, index] - intercepts[index])
        overshoot = self.overshoots(outputs)[:, index]
        return BinaryMachine(coefficients[:, index], intercepts[index], overshoot, max(squared_norm, 0))

    def dual_objective(self, step: int) -> float:
        """Sum the dual objective over the machines."""
        return float(sum(each.log[min(step, each.count), DUAL] for each in self.machines))
