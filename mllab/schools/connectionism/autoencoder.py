"""An autoencoder squeezes each object into a short code, and learns to restore it from that.

    code  z = f(x),    reconstruction  x̂ = g(z),    where f and g are networks with weights w
    Q(w) = (1/ℓ) Σᵢ ‖g(f(xᵢ)) − xᵢ‖² + τ‖W‖² → min,    plus λ·mean loss of a predictor on z
    w ← w − h·∇Q, by backpropagation through g and then f

The code is too short to copy the object, so the network has to find the curve or surface near which the objects lie.
The decoder mirrors the encoder, and the last layer of each is linear. With linear neurons throughout, the best code
spans the principal subspace, though its axes are neither orthogonal nor ordered. To classify or regress, a linear
predictor reads the code. Its log loss or squared error is a mean over the labelled objects, while the loss of
reconstruction takes in the unlabelled too. A target of values is standardised, so that λ does not depend on its units.

The features are centred and given one common scale, and Q is in those units. At the defaults, about one run in forty
on the horseshoe or the wave ends in a poor local optimum: a curve that is broken or too stiff.

    f  problem.encoder      g  problem.decoder      z  codes, (objects, m)
    m  components           λ  label_weight         τ  tau      h  rate

The method is from Rumelhart, Hinton and Williams (1986), the linear case from Baldi and Hornik (1989), and the
curved one from Kramer (1991). See mlp.py for backpropagation.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import in_blocks
from mllab.base.parameters import LOSS, Auto, real, whole
from mllab.base.tasks import CLASSIFY, REDUCE, REGRESS
from mllab.criteria.activations import ACTIVATIONS
from mllab.criteria.losses import SQUARED
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import RESIDUAL, Risk, logistic_risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.protocols import Rewindable
from mllab.model.unsupervised import Reduction
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import CodingProblem
from mllab.optimisers.problem import ANSWERED, RESTORED, Layer, Term
from mllab.schools.common.descent_settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    batch_field,
    epochs_field,
    optimiser_field,
    rate_field,
    schedule_field,
    tau_field,
)
from mllab.schools.common.weighted_model import WeightedModel
from mllab.schools.connectionism.network import activation_field, centring, hidden_field, random_weights
from mllab.schools.connectionism.partly_labelled import every_object

# From larger weights a curve is often learned in pieces; from smaller ones it stays too stiff.
_START_SCALE = 0.75


@dataclass(frozen=True, kw_only=True)
class Autoencoder(DescentSettings):
    id = "autoencoder"
    name = "Autoencoder"
    idea = "Squeeze each object into a short code from which it can be restored."
    school = "connectionism"
    capacity = "hidden"
    place = 9
    showcase = "horseshoe"
    overfits_on = "moons"
    loosened: ClassVar = {"tau": 0.0, "epochs": 500}
    tasks = (REDUCE, CLASSIFY, REGRESS)
    uses_unlabelled = True

    components: int = whole(
        "Code size", {REDUCE: 1, CLASSIFY: 2, REGRESS: 2}, (1, 8), "The numbers in a code.", most=256, symbol="m"
    )
    hidden: tuple[int, ...] = hidden_field(
        (8, 8), "The neurons in each layer of the encoder. The decoder mirrors it.", most_items=3
    )
    activation: str = activation_field()
    label_weight: float = real(
        "Label weight",
        3.0,
        (0.01, 100),
        "The weight of the predictor's loss against that of reconstruction.",
        log=True,
        limits=(1e-6, 1e6),
        symbol="λ",
        part=LOSS,
        when=lambda method: method.task != REDUCE,
    )
    tau: float = tau_field({REDUCE: 1e-5, CLASSIFY: 1e-4, REGRESS: 1e-4})
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.03)
    batch: int | Auto = batch_field({REDUCE: 16, CLASSIFY: 32, REGRESS: 32}, "Objects drawn at random for each update.")
    schedule: str = schedule_field("inverse_sqrt")
    epochs: int = epochs_field({REDUCE: 200, CLASSIFY: 120, REGRESS: 120})

    def encoder_sizes(self, features: int) -> tuple[int, ...]:
        """The layers lead from the features to the code. The decoder has them in reverse."""
        return features, *self.hidden, self.components

    def loss_terms(self, data: Sample, objects: int) -> tuple[Term, ...]:
        """Every object is to be restored. The labelled, which come first, are also answered."""
        reconstruction = Term(RESTORED, first=0, stop=objects)
        prediction = Term(ANSWERED, first=0, stop=len(data), weight=self.label_weight)
        return (prediction, reconstruction) if self.task != REDUCE else (reconstruction,)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["CodeModel | PredictingModel"]:
        X = every_object(data)
        scaler = centring(X)
        encoder = self.encoder_sizes(data.features)
        target_scaler = Scaler.standard(data.targets) if self.task == REGRESS else Scaler.identity(1)
        y = target_scaler.apply(data.y) if self.task == REGRESS else data.y
        problem = CodingProblem(
            scaler.apply(X),
            np.pad(y, (0, len(X) - len(data))) if self.task != REDUCE else np.zeros(len(X)),
            Risk(SQUARED, RESIDUAL) if self.task == REGRESS else logistic_risk(data.outputs),
            sizes=(*encoder, output_count(data.outputs)) if self.task != REDUCE else encoder,
            regulariser=L2,
            tau=self.tau,
            activation=ACTIVATIONS[self.activation],
            parts=self.loss_terms(data, len(X)),
            code_layer=len(encoder) - 1,
        )
        start = self.starting_weights(problem, _START_SCALE * random_weights(problem, rng))
        descent = replace(self.descent(data, problem, rng), stride=self.epoch_length(data, problem))
        for trail in descent.trails(start, self.epochs):
            if self.task != REDUCE:
                yield PredictingModel(data, trail.last_step, problem, trail, scaler, target_scaler)
            else:
                yield CodeModel(data, trail.last_step, problem, trail, scaler)


@dataclass(frozen=True, eq=False)
class CodeModel(Reduction, Rewindable):
    """Its scores are the codes."""

    problem: CodingProblem
    trail: Trail
    scaler: Scaler

    continuous = True
    loss_name = "squared reconstruction error"

    @cached_property
    def weights(self) -> Floats:
        return self.trail.weights_at(self.step)

    def scores(self, X: Floats) -> Floats:
        return self._through(self.problem.encoder, self.scaler.apply(X))

    def decode(self, codes: Floats) -> Floats:
        return self.scaler.undo(self._through(self.problem.decoder, codes))

    def reconstruct(self, X: Floats) -> Floats:
        return self.decode(self.scores(X))

    def _through(self, route: Sequence[Layer], values: Floats) -> Floats:
        return in_blocks(lambda some: self.problem.outputs(self.weights, some, route), values, max(self.problem.sizes))

    @property
    def failure(self) -> str:
        return self.trail.failure(self.step, self.problem.criterion)


@dataclass(frozen=True, eq=False)
class PredictingModel(WeightedModel):
    """Its scores are those of the predictor that reads the code."""

    problem: CodingProblem
    scaler: Scaler
    target_scaler: Scaler

    def inputs(self, X: Floats) -> Floats:
        return self.scaler.apply(X)

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        scores = super().scores_of(weights, inputs)
        return scores if self.sample.classes else self.target_scaler.undo(scores)

    def predict_from(self, codes: Floats) -> Floats:
        """Give the value that the predictor reads from each code."""
        outputs = self.problem.outputs(self.weights, codes, self.problem.route[-1:])
        return self.target_scaler.undo(outputs)[:, 0]

    @cached_property
    def coder(self) -> CodeModel:
        return CodeModel(self.sample, self.step, self.problem, self.trail, self.scaler)
