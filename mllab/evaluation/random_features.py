"""Random Fourier features, and the linear model on them (Rahimi and Recht, 2007).

    φⱼ(x) = cⱼ cos(⟨ωⱼ, x⟩ + bⱼ),   a(x) = ȳ + Σⱼ wⱼ φⱼ(x)

The frequencies ω and the phases b are drawn at random, and only the weights w are learnt.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.scaling import Scaler
from mllab.model.model import Model

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class RandomFeatures:
    scaler: Scaler
    """The waves run over standardised features."""
    frequencies: Floats
    """The shape is (features, waves)."""
    phases: Floats
    amplitudes: Floats

    @staticmethod
    def drawn(X: Floats, fineness: Floats, amplitudes: Floats, rng: np.random.Generator) -> "RandomFeatures":
        """Draw a wave for each amplitude, whose frequency is about as long as its `fineness`."""
        features = X.shape[1]
        frequencies = rng.normal(size=(features, len(amplitudes))) * fineness / np.sqrt(features)
        phases = rng.uniform(0, 2 * np.pi, len(amplitudes))
        return RandomFeatures(Scaler.standard(X), frequencies, phases, amplitudes)

    def __call__(self, X: Floats) -> Floats:
        return np.asarray(self.amplitudes * np.cos(self.scaler.apply(X) @ self.frequencies + self.phases))

    def first(self, count: int) -> "RandomFeatures":
        return replace(
            self,
            frequencies=self.frequencies[:, :count],
            phases=self.phases[:count],
            amplitudes=self.amplitudes[:count],
        )


@dataclass(frozen=True, eq=False)
class RandomFeatureModel(Model):
    features: RandomFeatures
    weights: Floats
    """The shape is (waves, outputs)."""

    continuous: ClassVar[bool] = True

    def scores(self, X: Floats) -> Floats:
        pieces = np.array_split(X, 1 + len(X) // _ROWS_AT_ONCE)
        return np.vstack([self.sample.prior + self.features(piece) @ self.weights for piece in pieces])

    def confidence(self, lead: Floats) -> Floats:
        return np.minimum(lead, 1.0)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        """Since cos(u + v) = cos u cos v − sin u sin v, a grid needs only the waves along its two sides."""
        waves = self.features
        origin = waves.scaler.origin
        unit = waves.scaler.unit
        u = np.outer(waves.frequencies[0], (xs - origin[0]) / unit[0])
        v = np.outer((ys - origin[1]) / unit[1], waves.frequencies[1]) + waves.phases
        heights = (waves.amplitudes * self.weights.T)[:, None, :]
        sums = (heights * np.cos(v)) @ np.cos(u) - (heights * np.sin(v)) @ np.sin(u)
        return np.asarray(self.sample.prior[:, None, None] + sums)
