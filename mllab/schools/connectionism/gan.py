"""A generative adversarial network: a generator G learns to fool a discriminator D.

    x̂ = G(z),  z ~ N(0, I);    D(x) = σ(a(x)) is the probability that x is real
    min_G max_D  E ln D(x) + E ln(1 − D(G(z)));    in practice G lowers −E ln D(G(z))

Against a fixed generator the best discriminator is p(x) / (p(x) + p_G(x)). It is ½ everywhere only if the generated
objects are distributed as the real ones. The generator never sees an object: it only follows the slope of D. If it
learns much faster than D does, it sends all its noise to the place that D likes best, which is mode collapse.

G draws objects, but gives no formula for their density. The noise has two dimensions, so the objects lie on a surface.
The features are centred and given one common scale.

    z  noise      x̂  fake      x  real      a  logits, the discriminator's last sums

The method is from Goodfellow and others (2014).
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import LOSS, OPTIMISER, choice, whole
from mllab.criteria.activations import SIGMOID, activate
from mllab.data.sample import Sample
from mllab.model.implicit import Implicit
from mllab.optimisers.batch_network import Network
from mllab.schools.connectionism.network import activation_field, hidden_field
from mllab.schools.connectionism.two_networks import (
    Losses,
    TwoNetworks,
    TwoNetworksModel,
    adam_rate_field,
    batch_size_field,
    even_noise,
    shown_field,
    steps_field,
)

NOISE_DIMENSIONS = 2
_MOMENTUM = 0.5  # With more, the two players circle round each other.
# A steep first layer scatters the first objects widely, so that every mode has some near it.
_GENERATOR_GAINS = (4.0, 1.0, 0.5)
_DISCRIMINATOR_GAINS = (1.0, 1.0, 0.3)
_REPRESENTATIVES = 512


class Players(NamedTuple):
    G: Network
    D: Network


def log_loss(logits: Floats, is_real: Floats | float) -> tuple[Floats, Floats]:
    """Give each object's −ln D(x) if it is real, or else −ln(1 − D(x)); and its derivative by the logit."""
    return np.logaddexp(0, logits) - is_real * logits, activate(SIGMOID, logits) - is_real


def discriminator_gradient(D: Network, real: Floats, fake: Floats) -> tuple[float, Floats]:
    """D lowers −mean ln D(x) − mean ln(1 − D(x̂))."""
    values = D.forward(np.concatenate([real, fake]))
    losses, slopes = log_loss(values[-1], is_real=np.repeat([[1.0], [0.0]], len(real), axis=0))
    gradient, _ = D.backward(values, slopes / len(real))
    return losses.sum() / len(real), gradient


def non_saturating(logits: Floats) -> tuple[Floats, Floats]:
    """The loss −ln D(x̂) is steepest where the generator is worst."""
    return log_loss(logits, is_real=1.0)


def minimax(logits: Floats) -> tuple[Floats, Floats]:
    """The loss ln(1 − D(x̂)) is flat where D is sure that x̂ is fake."""
    losses, slopes = log_loss(logits, is_real=0.0)
    return -losses, -slopes


GENERATOR_LOSSES = {"non_saturating": non_saturating, "minimax": minimax}


def generator_gradient(G: Network, D: Network, noise: Floats, loss: str) -> tuple[float, Floats]:
    """The gradient passes back through D, which stays as it is, and on through G."""
    generated = G.forward(noise)
    judged = D.forward(generated[-1])
    losses, slopes = GENERATOR_LOSSES[loss](judged[-1])
    _, by_fake = D.backward(judged, slopes / len(noise))
    gradient, _ = G.backward(generated, by_fake)
    return losses.sum() / len(noise), gradient


@dataclass(frozen=True, kw_only=True)
class AdversarialNetwork(TwoNetworks[Players]):
    id = "gan"
    name = "Generative adversarial network"
    idea = "A generator learns to make objects that a discriminator cannot tell from real ones."
    place = 11

    hidden: tuple[int, ...] = hidden_field(
        (24, 24), "The neurons in each hidden layer of the generator, and of the discriminator.", most_items=4
    )
    activation: str = activation_field(rare=True)
    loss: str = choice(
        "Generator's loss",
        "non_saturating",
        {"non_saturating": "−ln D (non-saturating)", "minimax": "ln(1 − D) (minimax)"},
        "What a generated object costs. The minimax loss has no slope where the discriminator is sure of a fake.",
        part=LOSS,
        rare=True,
    )
    rate: float = adam_rate_field("Generator's rate", 0.008, "Adam's learning rate for the generator.")
    discriminator_rate: float = adam_rate_field(
        "Discriminator's rate", 0.008, "Adam's learning rate for the discriminator."
    )
    generator_updates: int = whole(
        "Generator's updates",
        1,
        (1, 10),
        "The generator makes so many updates for each of the discriminator's. Many lead to mode collapse.",
        most=20,
        part=OPTIMISER,
    )
    batch: int = batch_size_field(64)
    steps: int = steps_field(800, "In each step the discriminator is updated, and then the generator.")
    samples: int = shown_field()

    def first_state(self, features: int, rng: np.random.Generator) -> Players:
        G = self.network(NOISE_DIMENSIONS, features, _GENERATOR_GAINS, _MOMENTUM, rng)
        D = self.network(features, 1, _DISCRIMINATOR_GAINS, _MOMENTUM, rng)
        return Players(G, D)

    def draw_batch(self, X: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw real objects, and a batch of noise for each update of the generator. D is shown the first of those."""
        real = X[rng.integers(len(X), size=self.batch)]
        return real, rng.normal(size=(self.generator_updates, self.batch, NOISE_DIMENSIONS))

    def update(self, state: Players, X: Floats, rng: np.random.Generator, step: int) -> Losses:
        G, D = state
        real, noises = self.draw_batch(X, rng)
        loss_of_D, gradient = discriminator_gradient(D, real, fake=G.forward(noises[0])[-1])
        D.descend(gradient, self.discriminator_rate * self.cooling(step))
        for noise in noises:
            loss_of_G, gradient = generator_gradient(G, D, noise, self.loss)
            G.descend(gradient, self.rate * self.cooling(step))
        return loss_of_D, loss_of_G

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["AdversarialModel"]:
        shown_noise = deepcopy(rng).normal(size=(self.samples, NOISE_DIMENSIONS))
        for step, history in self.run(data, rng):
            yield AdversarialModel(data, step, history, step, self, shown_noise)


@dataclass(frozen=True, eq=False)
class AdversarialModel(TwoNetworksModel[Players], Implicit):
    """Its score is the discriminator's answer D(x)."""

    method: AdversarialNetwork
    shown_noise: Floats
    """The objects on the canvas come from this same noise at every step."""

    def scores(self, X: Floats) -> Floats:
        return np.asarray(activate(SIGMOID, self.state.D(self.scaler.apply(X))))

    def generate(self, noise: Floats) -> Floats:
        return self.scaler.undo(self.state.G(noise))

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        return [self.generate(rng.normal(size=(count, NOISE_DIMENSIONS)))]

    @cached_property
    def representatives(self) -> Floats:
        return self.generate(even_noise(_REPRESENTATIVES, NOISE_DIMENSIONS))

    def pulls(self, fake: Floats) -> Floats:
        """Give minus the gradient of the generator's loss by each of these objects, in the networks' units."""
        judged = self.state.D.forward(self.scaler.apply(fake))
        _, slopes = GENERATOR_LOSSES[self.method.loss](judged[-1])
        return -self.state.D.backward(judged, slopes)[1]
