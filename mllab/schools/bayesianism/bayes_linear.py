"""A Bayesian linear model: a whole distribution of the weights narrows with each object.

    model:      g(x) = ⟨w, f(x)⟩,   p(w | data) ∝ N(w; 0, s²I)·Πᵢ p(yᵢ | xᵢ, w) ≈ N(w; m, A⁻¹)
    values:     A = FᵀF / σ² + I / s²,   m = A⁻¹Fᵀy / σ²                       (exact)
    classes:    m = the mode,   A = −∇² ln p(w | data) at m                    (Laplace)
    criterion:  the evidence p(data | s, σ) → max, for s and σ that are Auto

An answer averages over all the weights that the data leave possible, so it is less sure far from the objects. Step t
is the posterior after the first t objects, in a random order. All weights have the same prior, the intercept too.
That presumes data near the origin and of unit size, so other data are moved there, with one scale for all features.

    F  design (objects, terms)      m  mean (weights,)      A  precision (weights, weights)      s  prior      σ  noise

The approximation is from Laplace (1774). The re-estimation of s and σ, and the moderated outputs, are from MacKay
(1992).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.features import FeatureMap
from mllab.criteria.risk import as_scores
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.optimisers.newton import MOST_WEIGHTS
from mllab.schools.bayesianism.posterior import Observations, Posterior
from mllab.schools.common.scoring import LogLoss

# Each point of a curve is a posterior of its own, whose cost grows as the cube of the weights.
MOST_WEIGHTS_FOR_CURVES = 800


def design_matrix(features: FeatureMap, X: Floats) -> Floats:
    """Each row is f(x): a constant 1, and then the object's features."""
    return np.column_stack([np.ones(len(X)), features.apply(X)])


class Predictive(NamedTuple):
    """The distribution of g(x) needs only this much of a posterior."""

    mean: Floats
    """The shape is (terms, outputs)."""
    covariance: Floats
    """This is the covariance of one output's weights or, among many classes, of a typical difference of two."""

    def moments(self, F: Floats) -> tuple[Floats, Floats]:
        """Over the posterior, g(x) is Gaussian, with the mean ⟨m, f⟩ and the variance fᵀA⁻¹f."""
        variances = np.einsum("ij,ij->i", F @ self.covariance, F)
        return F @ self.mean, np.maximum(variances, 0)


def moderated(means: Floats, variances: Floats) -> Floats:
    """Average the probabilities over the posterior, nearly: doubt about g draws them together."""
    return np.asarray(means / np.sqrt(1 + np.pi * variances / 8)[:, None])


@dataclass(frozen=True, kw_only=True)
class BayesianLinear(Method):
    id = "bayes_linear"
    name = "Bayesian linear model"
    idea = "Keep a whole distribution of weights, and narrow it with each object."
    school = "bayesianism"
    capacity = "degree"
    place = 6
    showcase = "blobs"
    loosened: ClassVar = {"prior": 1e4}
    tasks = (CLASSIFY, REGRESS)

    features: str = choice(
        "Features",
        "polynomial",
        {"polynomial": "Polynomial", "radial": "Radial", "sine": "Sine"},
        "What the model is linear in.",
    )
    degree: int = whole(
        "Degree", 1, (1, 12), "The highest power or frequency. A polynomial of degree 1 is the raw features.", most=30
    )
    prior: float | Auto = real(
        "Prior's spread",
        {CLASSIFY: 5.0, REGRESS: AUTO},
        (0.03, 100),
        "The standard deviation of each weight beforehand. Auto maximises the evidence.",
        log=True,
        limits=(1e-6, 1e6),
        or_auto=True,
        symbol="s",
    )
    noise: float | Auto = real(
        "Noise",
        AUTO,
        (0.01, 10),
        "The standard deviation of y about the model. Auto maximises the evidence.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="σ",
        simplifies=True,
        when=lambda method: method.task == REGRESS,
    )
    samples: int = whole("Sampled models", 8, (0, 40), "Models drawn from the posterior, and shown faintly.")

    def vc_dimension(self, data: Sample) -> int:
        return 1 + len(FeatureMap.fitted(self.features, self.degree, data.X).terms)

    def automatic(self, name: str, data: Sample) -> float:
        model = next(self.train(data, np.random.default_rng(0)))
        return model.prior if name == "prior" else float(f"{model.noise * model.target_scaler.unit[0]:.2g}")

    @property
    def resists(self) -> str:
        reason = "The prior holds the weights small, and the answer averages over all the likely ones."
        return reason if self.prior == AUTO or self.prior <= 100 else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["BayesianLinearModel"]:
        features = FeatureMap.fitted(self.features, self.degree, data.X).near_origin(data.X)
        target_scaler = Scaler.identity(1) if data.classes else Scaler.near_origin(data.targets)
        y = data.y if data.classes else target_scaler.apply(data.y)
        order = rng.permutation(len(data))
        observations = Observations(design_matrix(features, data.X[order]), y[order], len(data.classes))
        given_prior = None if self.prior == AUTO else self.prior
        given_noise: float | None
        if data.classes:
            _require_few_weights(observations)
            given_noise = 1.0  # Classes have no σ to estimate.
        else:
            given_noise = None if self.noise == AUTO else self.noise / target_scaler.unit[0]
        prior, noise = observations.maximise_evidence(given_prior, given_noise)
        draws = rng.normal(size=(self.samples, observations.weight_count))
        yield BayesianLinearModel(data, len(data), features, target_scaler, order, observations, prior, noise, draws)


def _require_few_weights(observations: Observations) -> None:
    # Newton's method also counts an intercept for each output, which stays at zero here.
    most = MOST_WEIGHTS - observations.outputs
    if observations.weight_count > most:
        raise InputError(
            f"Laplace's approximation takes up to {most:,} weights, and this model has {observations.weight_count:,}. "
            "Lower the degree, or use fewer features."
        )


@dataclass(frozen=True, eq=False)
class BayesianLinearModel(Rewindable, LogLoss):
    features: FeatureMap
    target_scaler: Scaler
    order: Ints
    observations: Observations
    prior: float
    noise: float
    draws: Floats
    """These standard normal numbers are the same at every step, so that the sampled models move smoothly."""

    continuous = True

    @cached_property
    def posterior(self) -> Posterior:
        return self.observations.posterior(self.step, self.prior, self.noise)

    def identified(self, root: Floats) -> Floats:
        """Take away what is common to all classes' weights: softmax ignores it, so no data can narrow it."""
        if self.observations.outputs == 1:
            return root
        by_class = root.reshape(-1, self.observations.outputs, root.shape[-1])
        return np.asarray(by_class - by_class.mean(axis=1, keepdims=True)).reshape(root.shape)

    def _predictive_of(self, posterior: Posterior) -> Predictive:
        terms = self.observations.design.shape[1]
        outputs = self.observations.outputs
        root = self.identified(posterior.root).reshape(terms, -1)
        # Among many classes, this turns the sum of their covariances into the mean one of a difference of two.
        factor = 2 / (outputs - 1) if outputs > 1 else 1
        return Predictive(posterior.mean.reshape(terms, -1), root @ root.T * factor)

    @cached_property
    def predictive(self) -> Predictive:
        return self._predictive_of(self.posterior)

    def _scores(self, predictive: Predictive, design: Floats) -> Floats:
        means, variances = predictive.moments(design)
        if self.sample.classes:
            return as_scores(moderated(means, variances), self.sample.outputs)
        return self.target_scaler.undo(means)

    def scores(self, X: Floats) -> Floats:
        cost = self.observations.weight_count
        return in_blocks(lambda some: self._scores(self.predictive, design_matrix(self.features, some)), X, cost)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        """The steps crowd at the start, where the posterior changes most. Costly posteriors get fewer."""
        count = min(most, 12 if self.observations.weight_count <= MOST_WEIGHTS_FOR_CURVES else 4)
        steps = np.unique(np.geomspace(1, self.step + 1, count).round().astype(np.int64) - 1)
        design = design_matrix(self.features, X)
        staged = []
        near = None
        for step in steps.tolist():
            if step == self.step:
                posterior = self.posterior
            else:
                posterior = self.observations.posterior(step, self.prior, self.noise, near)
            staged.append(self._scores(self._predictive_of(posterior), design))
            near = posterior.mean
        return steps, np.array(staged)
