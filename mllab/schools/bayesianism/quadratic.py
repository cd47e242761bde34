"""The quadratic discriminant: each class is a Gaussian with a covariance of its own.

    model:      p(x | y) = N(x; μ_y, Σ_y),   a(x) = argmax_y λ_y·P_y·p(x | y)
    criterion:  Σᵢ ln p(xᵢ | yᵢ) → max
    solution:   μ_y = the mean of class y,   Σ_y = (1/ℓ_y)·Σᵢ [yᵢ = y]·(xᵢ − μ_y)(xᵢ − μ_y)ᵀ

The terms xᵀΣ_y⁻¹x differ from class to class, so a boundary is an ellipse, a parabola or a hyperbola. The scatter is
divided by ℓ_y, as maximum likelihood has it. A class needs more objects than features to fill the space, so with few
of them the covariances are shrunk towards round ones.

    ℓ_y  counts (classes,)      μ_y  means (classes, n)      Σ_y  covariances (classes, n, n)

The method is from Smith (1947). Friedman (1989) regularised it by shrinkage.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.sample import Sample
from mllab.schools.bayesianism.gaussian_classes import DiscriminantSettings, GaussianClasses, class_moments


@dataclass(frozen=True, kw_only=True)
class QuadraticDiscriminant(DiscriminantSettings):
    id = "quadratic"
    name = "Quadratic discriminant"
    idea = "Fit a Gaussian to each class; unequal ellipses bend the boundary."
    school = "bayesianism"
    place = 3
    showcase = "circles"
    overfits_on = "correlated"
    resists = "One Gaussian for each class overfits only where features are many for so few objects."

    def maximum_likelihood(self, data: Sample) -> tuple[Floats, Floats]:
        """Estimate each class's mean and covariance from its own objects alone."""
        counts, means, scatters = class_moments(data)
        covariances = scatters / counts[:, None, None]
        return means, covariances

    def objects_per_covariance(self, data: Sample) -> int:
        return int(np.bincount(data.y).min())

    def vc_dimension(self, data: Sample) -> int:
        return (data.features + 1) * (data.features + 2) // 2

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["QuadraticModel"]:
        normals = self.normals(data)
        yield QuadraticModel(
            data, 0, normals, priors_and_costs=self.priors_and_costs(data), sampling=self.sampling(rng)
        )


class QuadraticModel(GaussianClasses):
    """Each of its Gaussians has a shape of its own."""
