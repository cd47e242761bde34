"""A multilayer network, trained by backpropagation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, Auto, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.activations import ACTIVATIONS
from mllab.criteria.losses import MESHALKIN, QUANTILE
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import Risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.view import Card
from mllab.optimisers.descent import Trail
from mllab.optimisers.gradient_loop import WEIGHTS
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    tau_field,
)
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.connectionism.network import (
    NetworkModel,
    activation_field,
    hidden_field,
    layer_formula,
    random_weights,
)

_VALIDATION_SHARE = 0.2


@dataclass(frozen=True, kw_only=True)
class MultilayerNetwork(LossSettings, DescentSettings, Remarking):
    id = "mlp"
    name = "Multilayer network"
    idea = "Let hidden neurons learn the features, by backpropagation."
    school = "connectionism"
    capacity = "hidden"
    place = 6
    tasks = (CLASSIFY, REGRESS)

    hidden: tuple[int, ...] = hidden_field((8, 8))
    activation: str = activation_field()
    tau: float = tau_field(1e-4)
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.02)
    batch: int | Auto = batch_field(16)
    epochs: int = epochs_field(120)
    patience: int = whole(
        "Early stopping",
        0,
        (0, 100),
        "Above 0, a fifth of the training objects is set aside, and training ends at their least loss, once "
        "this many epochs have not lowered it.",
        most=10**6,
        part=OPTIMISER,
        rare=True,
    )

    def card(self, classes: int) -> Card:
        mean_loss, definition = self.risk_formula(classes)
        lines = (
            rf"Q={mean_loss}+\tau{{‖W‖}}^2\to\min_w",
            rf"{definition},\;{layer_formula(self.activation)}",
            self.step_formula(),
        )
        note = sentences(
            "The last layer is linear. The optimum found is local.",
            self.step_note(),
            "Hollow squares mark the objects set aside." if self.patience else "",
        )
        return Card("The weights w = (W, b) of every layer", lines, note)

    def remarks(self, data: Sample) -> list[str]:
        answers = sign_remark(data) if data.classes else scaling_remark("y", Scaler.near_origin(data.targets))
        if answers and self.chosen_loss.shape not in ("", "quantile"):
            answers += " The loss keeps its shape in the units of y."
        return [scaling_remark("x", Scaler.near_origin(data.X)), answers, width_remark(data)]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["MultilayerModel"]:
        scaler = Scaler.near_origin(data.X)
        target_scaler = Scaler.identity(1) if data.classes else Scaler.near_origin(data.targets)
        X, y = scaler.apply(data.X), data.y if data.classes else target_scaler.apply(data.y)
        aside = data.set_aside(_VALIDATION_SHARE * (self.patience > 0), rng)
        if self.patience and not aside.any():
            raise InputError("Early stopping needs objects to set aside. Add points, or turn it off.")
        risk = self.risk(len(data.classes))
        shape_unit = 1.0 if risk.loss == QUANTILE else target_scaler.unit[0] ** (1 + (risk.loss == MESHALKIN))
        problem = Problem(
            X[~aside],
            y[~aside],
            risk._replace(shape=risk.shape / shape_unit),
            sizes=(data.features, *self.hidden, output_count(data.outputs)),
            regulariser=L2,
            tau=self.tau,
            activation=ACTIVATIONS[self.activation],
        )
        epoch = self.epoch_length(data, problem)
        start = self.starting_weights(problem, random_weights(problem, rng))
        trails = self.descend(data, problem, start, self.epochs * epoch, rng)
        if self.patience:
            trails = _stopped_early(trails, replace(problem, X=X[aside], y=y[aside], tau=0.0), self.patience * epoch)
        for trail in trails:
            yield MultilayerModel(
                data, trail.last_step, problem, trail, scaler, target_scaler, risk, np.flatnonzero(~aside), epoch
            )


def _stopped_early(trails: Iterator[Trail], validation: Problem, patience: int) -> Iterator[Trail]:
    """The same run, cut back at its end to the checkpoint with the least validation loss."""
    losses = np.empty(0)
    for trail in trails:
        losses = np.append(losses, validation.criterion(trail.states[len(losses) :, WEIGHTS]))
        best_so_far = np.maximum.accumulate(np.arange(len(losses)) * (losses == np.minimum.accumulate(losses)))
        weary = np.flatnonzero(trail.steps - trail.steps[best_so_far] >= patience)
        if weary.size:
            break
        yield trail
    best = best_so_far[weary[0] if weary.size else -1]
    yield Trail(trail.steps[: best + 1], trail.states[: best + 1], int(trail.steps[best]), trail.descent)


@dataclass(frozen=True, eq=False)
class MultilayerModel(NetworkModel):
    target_scaler: Scaler
    own_risk: Risk
    """In the target's own units."""
    trained_on: Ints
    epoch: int

    @property
    def risk(self) -> Risk:
        return self.own_risk

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        scores = super().scores_of(weights, inputs)
        return scores if self.sample.classes else self.target_scaler.undo(scores)

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.trained_on[batches]

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: {len(self.weights):,} small random weights."
        return f"Epoch {-(-self.step // self.epoch):,}. {super().describe_step()}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        aside = np.delete(self.sample.places, self.trained_on, axis=0)
        return [*super().marks(window), Dots(aside, "ink", 0.45, size=13, shape="square", filled=False)]
