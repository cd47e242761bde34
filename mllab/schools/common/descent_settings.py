"""Every method that is trained by gradient shares these parameters: its loss and its optimiser."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, Self

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO, LOSS, OPTIMISER, PENALTY, Auto, Option, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.losses import MARGIN_LOSSES, POISSON_LOSS, RESIDUAL_LOSSES, Loss
from mllab.criteria.risk import BINARY, COUNT, RESIDUAL, RIVAL_SUM, SOFTMAX, WORST_RIVAL, Risk
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.optimisers.descent import Descent, Trail
from mllab.optimisers.problem import FROZEN, Problem
from mllab.optimisers.update_rules import ADAGRAD, ADAM, MOMENTUM, NESTEROV, PLAIN, RMSPROP

GRADIENT_OPTIMISERS = {
    "gd": "GD",
    "sgd": "SGD",
    "momentum": "Momentum",
    "nesterov": "Nesterov",
    "adagrad": "AdaGrad",
    "rmsprop": "RMSProp",
    "adam": "Adam",
}
ADAPTIVE_OPTIMISERS = ("adagrad", "rmsprop", "adam")
"""These give each weight a rate of its own."""
_RULES = {"momentum": MOMENTUM, "nesterov": NESTEROV, "adagrad": ADAGRAD, "rmsprop": RMSPROP, "adam": ADAM}
_FORMS = {"softmax": SOFTMAX, "rival_sum": RIVAL_SUM, "worst_rival": WORST_RIVAL}
_DECAYS = {"constant": 0.0, "inverse_sqrt": 0.5, "inverse": 1.0}
_LOSS_OPTIONS = {
    **{key: Option(loss.name, CLASSIFY) for key, loss in MARGIN_LOSSES.items()},
    **{key: Option(loss.name, REGRESS) for key, loss in RESIDUAL_LOSSES.items()},
    "quadratic": Option("Quadratic"),
}


def loss_field(**more: Option) -> Any:
    defaults = {CLASSIFY: "logistic", REGRESS: "quadratic"}
    return choice("Loss", defaults, _LOSS_OPTIONS | more, "What one object's error costs.", part=LOSS)


def _shape(label: str, default: float, slider: tuple[float, float], name: str, help: str, **more: Any) -> Any:
    return real(label, default, slider, help, part=LOSS, when=lambda method: method.chosen_loss.shape == name, **more)


@dataclass(frozen=True, kw_only=True)
class LossSettings(Method):
    loss: str = loss_field()
    quantile: float = _shape(
        "Quantile", 0.75, (0.01, 0.99), "quantile", "The share of values to lie below the curve.", symbol="q"
    )
    epsilon: float = _shape(
        "Tube", 0.3, (0, 2), "epsilon", "Residuals up to this size cost nothing.", symbol="ϵ", limits=(0, 1e12)
    )
    c: float = _shape(
        "Scale", 0.5, (0.01, 10), "c", "Larger residuals count less.", symbol="c", log=True, limits=(1e-12, 1e12)
    )
    b: float = _shape(
        "Bound", 1.0, (0.01, 100), "b", "No object costs more.", symbol="b", log=True, limits=(1e-12, 1e12)
    )
    multiclass: str = choice(
        "Many classes",
        AUTO,
        {AUTO: "Suit the loss", "softmax": "Softmax", "rival_sum": "Sum over rivals", "worst_rival": "Worst rival"},
        "The criterion for three or more classes. By default softmax for the logistic loss, else the sum.",
        part=LOSS,
        when=lambda method: method.task == CLASSIFY,
        rare=True,
    )

    @property
    def chosen_loss(self) -> Loss:
        if self.loss == "poisson":
            return POISSON_LOSS
        return (MARGIN_LOSSES if self.task == CLASSIFY else RESIDUAL_LOSSES)[self.loss]

    def conflict(self) -> str:
        if self.task == CLASSIFY and self.multiclass == "softmax" and self.loss != "logistic":
            return "Softmax is the logistic loss for many classes, so it goes with no other loss."
        return super().conflict()

    def risk(self, classes: int) -> Risk:
        loss = self.chosen_loss
        if classes > 2:
            suited = SOFTMAX if self.loss == "logistic" else RIVAL_SUM
            form = _FORMS.get(self.multiclass, suited)
        elif loss is POISSON_LOSS:
            form = COUNT
        else:
            form = BINARY if classes else RESIDUAL
        return Risk(loss.code, form, getattr(self, loss.shape) if loss.shape else 0.0)


def _descends(method: "DescentSettings") -> bool:
    return method.optimiser in GRADIENT_OPTIMISERS


def optimiser_field(default: str, options: dict[str, str]) -> Any:
    return choice("Optimiser", default, options, "How the criterion is minimised.", part=OPTIMISER)


def rate_field(default: object) -> Any:
    help = "The length of a step for a unit of gradient. Moved while training plays, it applies from then on."
    return real(
        "Learning rate",
        default,
        (1e-4, 10),
        help,
        log=True,
        limits=(1e-15, 1e9),
        symbol="h",
        live=True,
        part=OPTIMISER,
        when=_descends,
    )


def batch_field(default: object, what: str = "Objects drawn at random for each step.") -> Any:
    help = f"{what} Auto is 1 for SGD, and 32 for the others."
    return whole(
        "Batch size",
        default,
        (1, 512),
        help,
        log=True,
        most=1_000_000,
        or_auto=True,
        part=OPTIMISER,
        when=lambda method: method.draws_batches,
    )


def schedule_field(default: str) -> Any:
    options = {"constant": "Constant", "inverse_sqrt": "h / √(1 + t/100)", "inverse": "h / (1 + t/100)"}
    help = "How the learning rate falls with the step t."
    return choice("Schedule", default, options, help, part=OPTIMISER, when=_descends, rare=True)


def steps_field(default: int) -> Any:
    return whole(
        "Steps",
        default,
        (1, 100_000),
        "How many updates to make.",
        log=True,
        most=10**8,
        part=OPTIMISER,
        when=_descends,
    )


def epochs_field(default: object, label: str = "Epochs") -> Any:
    return whole(label, default, (1, 5000), "In an epoch, ℓ objects are drawn.", log=True, most=10**6, part=OPTIMISER)


def tau_field(default: object, **details: Any) -> Any:
    help = "The weight of the penalty against the mean loss."
    return real(
        "Regularisation",
        default,
        (1e-6, 10),
        help,
        log=True,
        limits=(0, 1e12),
        symbol="τ",
        simplifies=True,
        part=PENALTY,
        **details,
    )


@dataclass(frozen=True, kw_only=True)
class DescentSettings(Method):
    optimiser: str = optimiser_field("sgd", GRADIENT_OPTIMISERS)
    rate: float = rate_field({CLASSIFY: 0.1, REGRESS: 0.02})
    batch: int | Auto = batch_field(AUTO)
    schedule: str = schedule_field("constant")
    momentum: float = real(
        "Momentum",
        0.9,
        (0, 0.999),
        "How much of its past direction a step keeps.",
        symbol="γ",
        part=OPTIMISER,
        when=lambda method: method.optimiser in ("momentum", "nesterov", "adam"),
        rare=True,
    )

    def automatic(self, name: str, data: Sample) -> float:
        return (1 if self.optimiser == "sgd" else 32) if name == "batch" else super().automatic(name, data)

    @property
    def draws_batches(self) -> bool:
        return _descends(self) and self.optimiser != "gd"

    def batch_size(self, data: Sample, objects: int) -> int:
        """The size is 0 where every step takes all the objects."""
        size: int = self.settled("batch", data)
        return size if self.draws_batches and size < objects else 0

    def optimised_like(self, other: "DescentSettings") -> Self:
        """Keep the criterion, and minimise it as `other` minimises its own."""
        shared = [*DescentSettings.parameters(), "start", "changes"]
        return replace(self, **{name: getattr(other, name) for name in shared})

    def starting_weights(self, problem: Problem, otherwise: Floats | None = None) -> Floats:
        """Take the chosen start, if it fits. By default all are zero, but a regression answers the mean."""
        if otherwise is None:
            otherwise = np.zeros(len(problem.roles))
            if problem.risk.of_values and problem.y.any():
                otherwise[:1] = problem.risk.linked(problem.y.mean(keepdims=True))
        weights = np.array(self.start) if len(self.start) == len(otherwise) else otherwise
        return np.where(problem.roles == FROZEN, 0.0, weights)

    def descend(
        self, data: Sample, problem: Problem, start: Floats, steps: int, rng: np.random.Generator
    ) -> Iterator[Trail]:
        return self.descent(data, problem, rng).trails(start, steps)

    def descent(self, data: Sample, problem: Problem, rng: np.random.Generator) -> Descent:
        return Descent(
            problem,
            rule=_RULES.get(self.optimiser, PLAIN),
            memory=self.momentum,
            batch=self.batch_size(data, problem.objects),
            rate_from=[(0, self.rate), *((change.step, change.value) for change in self.changes)],
            decay=_DECAYS[self.schedule],
            seed=int(rng.integers(2**62)),
        )

    def epoch_length(self, data: Sample, problem: Problem) -> int:
        """Count the updates that draw as many objects as there are."""
        return ceil(problem.objects / (self.batch_size(data, problem.objects) or problem.objects))
