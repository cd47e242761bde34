"""What the GAN and the VAE share: two networks that learn together, one of which turns Gaussian noise into objects.

A run keeps a copy of its state now and then, and reaches any other step by repeating the updates since the last copy.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, cached_property
from statistics import NormalDist
from typing import Any, Generic, TypeVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, real, whole
from mllab.base.tasks import DENSITY
from mllab.criteria.activations import ACTIVATIONS
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.optimisers.batch_network import Network
from mllab.schools.connectionism.network import centring

State = TypeVar("State")
Losses = tuple[float, float]
_MOST_WEIGHTS = 40_000
_MOST_COPIES = 100
_UPDATES_IN_A_TURN = 25


def adam_rate_field(label: str, default: float, help: str) -> Any:
    help += " It falls to zero over the second half of the run."
    return real(label, default, (1e-4, 0.1), help, log=True, limits=(1e-9, 1), part=OPTIMISER)


def steps_field(default: int, help: str) -> Any:
    return whole("Steps", default, (1, 10_000), help, log=True, most=100_000, part=OPTIMISER)


def batch_size_field(default: int) -> Any:
    help = "Objects drawn at random, with replacement, for each update."
    return whole("Batch size", default, (1, 256), help, log=True, most=1024, part=OPTIMISER, rare=True)


def shown_field() -> Any:
    return whole("New objects", 100, (0, 500), "Objects drawn from the model, and shown as stars.", part=OPTIMISER + 1)


@cache
def even_noise(count: int, dimensions: int) -> Floats:
    """Spread points of equal weight evenly over N(0, I): at quantiles on a line, or on a sunflower's spiral."""
    shares = (np.arange(count) + 0.5) / count
    if dimensions == 1:
        return np.array([[NormalDist().inv_cdf(share)] for share in shares])
    radii = np.sqrt(-2 * np.log1p(-shares))
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


@dataclass(frozen=True, kw_only=True)
class TwoNetworks(Method, Generic[State]):
    school = "connectionism"
    capacity = "hidden"
    showcase = "ring_of_blobs"
    tasks = (DENSITY,)

    # Each method declares these as parameters, with defaults and words of its own.
    hidden: tuple[int, ...] = ()
    activation: str = ""
    steps: int = 0

    @abstractmethod
    def first_state(self, features: int, rng: np.random.Generator) -> State:
        """Make the networks, with random weights."""

    @abstractmethod
    def update(self, state: State, X: Floats, rng: np.random.Generator, step: int) -> Losses:
        """Make the update that follows `step` others, in place. Return the two losses of its batch."""

    def network(
        self, inputs: int, outputs: int, gains: Sequence[float], gamma: float, rng: np.random.Generator
    ) -> Network:
        """Draw weights of variance 2·gain² / inputs. There is a gain for the first layer, the middle ones and the last.

        A gain above 1 makes steep steps of bounded neurons. It would only inflate other neurons, which do without.
        """
        network = Network((inputs, *self.hidden, outputs), ACTIVATIONS[self.activation], gamma)
        if len(network.weights) > _MOST_WEIGHTS:
            raise InputError(
                f"Each network may have up to {_MOST_WEIGHTS:,} weights, and one would have {len(network.weights):,}. "
                "Use fewer neurons or features."
            )
        first, middle, last = gains if self.activation in ("tanh", "sigmoid") else np.minimum(gains, 1)
        for depth, (b, W) in enumerate(network.parts):
            gain = last if depth == len(self.hidden) else middle if depth else first
            spread = gain * np.sqrt(2 / len(W))
            W[:] = rng.normal(0, spread, W.shape)
            if depth == 0:
                b[:] = rng.normal(0, spread, b.shape)
        return network

    def cooling(self, step: int) -> float:
        """Give the share of the learning rate that is left. It falls to zero over the second half of the run."""
        return min(1.0, 2 * (1 - step / self.steps))

    def run(self, data: Sample, rng: np.random.Generator) -> Iterator[tuple[int, "History[State]"]]:
        """Yield the number of updates made, every few of them, with the history that reaches them all."""
        scaler = centring(data.X)
        history = History(self, scaler, scaler.apply(data.X), np.zeros((self.steps, 2)))
        state = self.first_state(data.features, rng)
        for step in range(self.steps + 1):
            if step % history.stride == 0 or step == self.steps:
                history.copies[step] = deepcopy((state, rng))
            if step % _UPDATES_IN_A_TURN == 0 or step == self.steps:
                yield step, history
            if step < self.steps:
                history.losses[step] = self.update(state, history.X, rng, step)


@dataclass(frozen=True, eq=False)
class History(Generic[State]):
    """A history only grows, so the models of earlier steps can share it."""

    method: TwoNetworks[State]
    scaler: Scaler
    X: Floats
    """These are the training objects as the networks see them."""
    losses: Floats
    """Row t has the two losses of the batch of update t + 1."""
    copies: dict[int, tuple[State, np.random.Generator]] = field(default_factory=dict)

    @property
    def stride(self) -> int:
        return _UPDATES_IN_A_TURN * (1 + self.method.steps // (_UPDATES_IN_A_TURN * _MOST_COPIES))

    def at(self, step: int) -> tuple[State, np.random.Generator]:
        """Give a fresh copy of the state after so many updates, and the random numbers that the next will use."""
        kept = step if step in self.copies else step - step % self.stride
        state, rng = deepcopy(self.copies[kept])
        for earlier in range(kept, step):
            self.method.update(state, self.X, rng, earlier)
        return state, rng


@dataclass(frozen=True, eq=False)
class TwoNetworksModel(Rewindable, Generic[State]):
    history: History[State]
    reached: int
    """The run had made so many updates when it yielded this model. Rewinding leaves the number as it is."""

    continuous = True

    @cached_property
    def state(self) -> State:
        return self.history.at(self.step)[0]

    @property
    def scaler(self) -> Scaler:
        return self.history.scaler
