"""A variational autoencoder: each object's code is a small Gaussian cloud.

    model  z ~ N(0, I),  x ~ N(g(z), σ²I);    encoder  q(z | x) = N(μ(x), diag s²(x))
    −ELBO = E −ln p(x | z) + KL(q ‖ N(0, I)) → min,    where z = μ + s·ε and ε ~ N(0, I)

The ELBO is a lower bound of ln p(x), and falls short of it by KL(q(z | x) ‖ p(z | x)). Its first term wants the clouds
small and apart, and the second wants each to be the prior. Together they make the clouds fill the prior, so that a
code drawn from it decodes to something like an object. Writing z = μ + s·ε lets the gradient pass through the draw.
With linear neurons the model is probabilistic PCA.

The code has one or two numbers, so p(x) = ∫ p(x | z) p(z) dz can be summed over a fine lattice of codes. The model's
`log_density` is that estimate of ln p(x), and not the ELBO. The features are centred and given one common scale.

    g  decoder      μ  means      s  spreads      ε  noise      z  codes      σ  sigma      β  kl_weight

The method is from Kingma and Welling (2014) and Rezende, Mohamed and Wierstra (2014), and β from Higgins and others
(2017).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import PENALTY, real, whole
from mllab.base.scores import softmax
from mllab.data.sample import Sample
from mllab.model.unsupervised import Density
from mllab.optimisers.batch_network import Learner, Network
from mllab.schools.analogism.parzen_density import ParzenDensity
from mllab.schools.common.generative import GenerativeModel, GenerativeSettings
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

LossesAndGradients = tuple[Losses, list[Floats]]
LEAST_SIGMA = 0.02  # Without a floor, a few objects could be given an infinite density.
# The encoder, the decoder and σ get these shares of the rate. A faster decoder sharpens the borders between groups.
PACES = (0.3, 1.0, 0.3)
_FIRST_SIGMA = 0.3  # From a larger σ the decoder may learn to ignore the code.
_MOMENTUM = 0.9
_ENCODER_GAINS = (1.0, 1.0, 0.3)
_DECODER_GAINS = (4.0, 2.0, 0.1)
_WIDEST_LOG_SPREAD = 20.0
_LATTICE_CODES = 4096
_LATTICE_STRETCH = 1.3


class Coders(NamedTuple):
    encoder: Network
    """Its outputs are μ, and then ln s."""
    decoder: Network
    log_sigma: Learner


def cloud_of(outputs: Floats) -> tuple[Floats, Floats]:
    """Read μ and s from the encoder's outputs. The bound on ln s keeps a far object's cloud finite."""
    size = outputs.shape[1] // 2
    return outputs[:, :size], np.exp(np.minimum(np.maximum(outputs[:, size:], -_WIDEST_LOG_SPREAD), _WIDEST_LOG_SPREAD))


def kl_terms(means: Floats, spreads: Floats) -> Floats:
    """Each number of the code adds so much to KL(q ‖ N(0, I))."""
    return np.asarray((means**2 + spreads**2 - 1) / 2 - np.log(spreads))


def reconstruction_terms(residuals: Floats, sigma: float) -> Floats:
    """Each feature adds so much to −ln p(x | z)."""
    return np.asarray(residuals**2 / (2 * sigma**2) + np.log(2 * np.pi * sigma**2) / 2)


def elbo_gradients(coders: Coders, X: Floats, noise: Floats, beta: float) -> LossesAndGradients:
    """Give the batch's mean reconstruction loss and KL, and the gradients of loss + β·KL."""
    count = len(X)
    sigma = np.exp(coders.log_sigma.weights[0])
    encoded = coders.encoder.forward(X)
    means, spreads = cloud_of(encoded[-1])
    decoded = coders.decoder.forward(means + spreads * noise)
    residuals = decoded[-1] - X
    reconstruction = reconstruction_terms(residuals, sigma).sum() / count
    kl = kl_terms(means, spreads).sum() / count

    by_decoder, by_codes = coders.decoder.backward(decoded, residuals / (sigma**2 * count))
    by_means = by_codes + beta / count * means
    by_log_spreads = by_codes * spreads * noise + beta / count * (spreads**2 - 1)
    by_encoder, _ = coders.encoder.backward(encoded, np.hstack([by_means, by_log_spreads]))
    by_log_sigma = (1 - residuals**2 / sigma**2).sum() / count
    return (reconstruction, kl), [by_encoder, by_decoder, np.array([by_log_sigma])]


@dataclass(frozen=True, kw_only=True)
class VariationalAutoencoder(TwoNetworks[Coders], GenerativeSettings):
    id = "vae"
    name = "Variational autoencoder"
    idea = "Encode each object as a small cloud, so that any code drawn at random decodes to a new object."
    place = 12

    components: int = whole("Code size", 2, (1, 2), "The numbers in a code.", symbol="m")
    hidden: tuple[int, ...] = hidden_field(
        (24, 24, 24), "The neurons in each hidden layer of the encoder, and of the decoder.", most_items=4
    )
    activation: str = activation_field(rare=True)
    kl_weight: float = real(
        "Weight of KL",
        1.0,
        (0.01, 10),
        "At 1 the criterion is the ELBO. Less leaves holes between the clouds, and more makes them all the prior.",
        log=True,
        limits=(1e-6, 1e3),
        symbol="β",
        simplifies=True,
        part=PENALTY,
    )
    rate: float = adam_rate_field(
        "Learning rate", 0.02, "The decoder's rate in Adam. The encoder and σ have 0.3 of it."
    )
    batch: int = batch_size_field(256)
    steps: int = steps_field(1200, "Each step is one update of both networks, on one batch.")
    samples: int = shown_field()

    def first_state(self, features: int, rng: np.random.Generator) -> Coders:
        encoder = self.network(features, 2 * self.components, _ENCODER_GAINS, _MOMENTUM, rng)
        decoder = self.network(self.components, features, _DECODER_GAINS, _MOMENTUM, rng)
        # The clouds start smaller than the prior, so that the decoder can tell them apart.
        biases, _ = encoder.parts[-1]
        biases[self.components :] = -1.0
        return Coders(encoder, decoder, Learner(np.log([_FIRST_SIGMA]), _MOMENTUM))

    def draw_batch(self, X: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw objects, and the noise ε for the code of each."""
        return X[rng.integers(len(X), size=self.batch)], rng.normal(size=(self.batch, self.components))

    def update(self, state: Coders, X: Floats, rng: np.random.Generator, step: int) -> Losses:
        batch, noise = self.draw_batch(X, rng)
        losses, gradients = elbo_gradients(state, batch, noise, self.kl_weight)
        for learner, gradient, pace in zip(state, gradients, PACES, strict=True):
            learner.descend(gradient, pace * self.rate * self.cooling(step))
        state.log_sigma.weights[0] = max(state.log_sigma.weights[0], np.log(LEAST_SIGMA))
        return losses

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["VariationalModel"]:
        sampling = self.sampling(rng)
        for step, history in self.run(data, rng):
            yield VariationalModel(data, step, history, step, self, sampling=sampling)


@cache
def _lattice(dimensions: int) -> tuple[Floats, Floats]:
    """Give codes that reach a little wider than the prior does, and the weights that make up for that."""
    codes = _LATTICE_STRETCH * even_noise(_LATTICE_CODES, dimensions)
    log_ratios = -(codes**2).sum(axis=1) / 2 * (1 - 1 / _LATTICE_STRETCH**2)
    return codes, softmax(log_ratios[None])[0]


@dataclass(frozen=True, eq=False)
class _DecodedBumps(ParzenDensity):
    """A bump N(g(z), σ²I) stands on each decoded code of the lattice. The bumps' shares sum to 1."""

    shares: Floats

    @cached_property
    def _log_heights(self) -> Floats:
        return np.asarray(np.log(self.shares) - self.sample.features / 2 * np.log(2 * np.pi * self.widths**2))


@dataclass(frozen=True, eq=False)
class VariationalModel(TwoNetworksModel[Coders], GenerativeModel, Density):
    method: VariationalAutoencoder

    loss_name = "negative log-likelihood, estimated on a lattice of codes"

    @property
    def sigma(self) -> float:
        """This is σ in the sample's units."""
        return float(np.exp(self.state.log_sigma.weights[0]) * self.scaler.unit[0])

    def encode(self, X: Floats) -> tuple[Floats, Floats]:
        """Give the means μ and the spreads s of the objects' clouds."""
        return cloud_of(self.state.encoder(self.scaler.apply(X)))

    def decode(self, codes: Floats) -> Floats:
        return self.scaler.undo(self.state.decoder(codes))

    def elbo_terms(self, x: Floats) -> tuple[float, float]:
        """Give one object's expected reconstruction loss, and its KL. Their sum is −ELBO."""
        means, spreads = self.encode(x[None])
        codes = means + spreads * even_noise(256, self.method.components)
        reconstruction = reconstruction_terms(self.decode(codes) - x, self.sigma).sum(axis=1).mean()
        return float(reconstruction), float(kl_terms(means, spreads).sum())

    @cached_property
    def _bumps(self) -> _DecodedBumps:
        codes, shares = _lattice(self.method.components)
        centres = replace(self.sample, X=self.decode(codes))
        widths = np.full(len(codes), self.sigma)
        return _DecodedBumps(centres, self.step, "gaussian", 0, widths, shares, sampling=self.sampling)

    def log_density(self, X: Floats) -> Floats:
        return self._bumps.log_density(X)

    def log_density_on_grid(self, xs: Floats, ys: Floats) -> Floats:
        return self._bumps.log_density_on_grid(xs, ys)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        return self._bumps.grid_scores(xs, ys)

    def draw(self, count: int, rng: np.random.Generator) -> list[Floats]:
        centres = self.decode(rng.normal(size=(count, self.method.components)))
        return [centres + self.sigma * rng.normal(size=centres.shape)]

    @property
    def _draws_for_level(self) -> int:
        return 2000
