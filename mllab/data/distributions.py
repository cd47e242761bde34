"""Distributions in the plane that can be both sampled and evaluated, so that the truth is known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import log_sum_exp

# Without noise a curve or a box's edge has no density, so densities are blurred at least this much.
_LEAST_BLUR = 0.02


class Distribution(Protocol):
    def draw(self, count: int, rng: np.random.Generator) -> Floats: ...

    def log_density(self, X: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class RoundGaussians:
    """This is a mixture of round Gaussians with equal weights."""

    centres: Floats
    spread: float

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        chosen = (rng.random(count) * len(self.centres)).astype(np.int64)
        return self.centres[chosen] + self.spread * rng.spawn(1)[0].normal(size=(count, 2))

    def log_density(self, X: Floats) -> Floats:
        variance = max(self.spread, _LEAST_BLUR) ** 2
        squares = (X[:, :1] - self.centres[:, 0]) ** 2 + (X[:, 1:] - self.centres[:, 1]) ** 2
        return log_sum_exp(-squares / (2 * variance)) - float(np.log(2 * np.pi * variance * len(self.centres)))


def _rotation(angle: float) -> Floats:
    cos = np.cos(angle)
    sin = np.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


@dataclass(frozen=True, eq=False)
class Oval:
    """This is one Gaussian, with a standard deviation along each of its axes, turned by an angle."""

    mean: Floats
    spreads: tuple[float, float]
    angle: float = 0.0

    @property
    def _axes(self) -> Floats:
        return np.asarray(np.maximum(self.spreads, _LEAST_BLUR)[:, None] * _rotation(self.angle))

    @property
    def covariance(self) -> Floats:
        return self._axes.T @ self._axes

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.mean + rng.normal(size=(count, 2)) @ self._axes

    def log_density(self, X: Floats) -> Floats:
        squares = (((X - self.mean) @ np.linalg.inv(self._axes)) ** 2).sum(axis=1)
        return np.asarray(-squares / 2 - np.log(2 * np.pi * np.linalg.det(self._axes)))


@dataclass(frozen=True, eq=False)
class NoisyCurve:
    """A point is drawn on the `curve` at a uniform t from 0 to 1, and Gaussian noise is added."""

    curve: Callable[[Floats], Floats]
    noise: float

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        return self.curve(rng.random(count)) + self.noise * rng.spawn(1)[0].normal(size=(count, 2))

    def log_density(self, X: Floats) -> Floats:
        # The midpoint rule, with nodes closer together than the noise is wide.
        longest_stride = np.linalg.norm(np.diff(self.curve(np.linspace(0, 1, 201)), axis=0), axis=1).max()
        nodes = int(200 * longest_stride / max(self.noise, _LEAST_BLUR)) + 32
        return RoundGaussians(self.curve((np.arange(nodes) + 0.5) / nodes), self.noise).log_density(X)


@dataclass(frozen=True, eq=False)
class NoisyBoxes:
    """A point is drawn uniformly in one of several equal boxes, gets Gaussian noise, and is turned by an angle."""

    centres: Floats
    half_size: Floats
    noise: float
    angle: float = 0.0

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        inside = rng.spawn(1)[0].uniform(-1, 1, (count, 2)) * self.half_size
        return (RoundGaussians(self.centres, self.noise).draw(count, rng) + inside) @ _rotation(self.angle)

    def log_density(self, X: Floats) -> Floats:
        from scipy.special import log_ndtr

        blur = max(self.noise, _LEAST_BLUR)
        offsets = np.abs((X @ _rotation(self.angle).T)[:, None] - self.centres)
        near = log_ndtr((self.half_size - offsets) / blur)
        far = log_ndtr((-self.half_size - offsets) / blur)
        along_axes = near + np.log1p(-np.exp(far - near)) - np.log(2 * self.half_size)
        return log_sum_exp(along_axes.sum(axis=2)) - float(np.log(len(self.centres)))
