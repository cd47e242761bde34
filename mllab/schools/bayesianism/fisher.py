"""Fisher's linear discriminant: Gaussian classes with one covariance have straight boundaries.

    model:      p(x | y) = N(x; μ_y, Σ),   a(x) = argmax_y λ_y·P_y·p(x | y)
    criterion:  Σᵢ ln p(xᵢ | yᵢ) → max
    solution:   μ_y = the mean of class y,   Σ = (1/ℓ)·Σᵢ (xᵢ − μ_yᵢ)(xᵢ − μ_yᵢ)ᵀ

The term xᵀΣ⁻¹x is the same for every class, so what tells them apart is linear in x. The scatter is divided by ℓ, as
maximum likelihood has it. With few objects for the features, Σ is then shrunk towards a round matrix.

    μ_y  means (classes, n)      Σ  pooled (n, n)      λ_y, P_y  priors_and_costs (classes,)      w  direction (n,)

The method is from Fisher (1936), and its form for many classes from Rao (1948).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.sample import Sample
from mllab.schools.bayesianism.gaussian_classes import DiscriminantSettings, GaussianClasses, class_moments


@dataclass(frozen=True, kw_only=True)
class Fisher(DiscriminantSettings):
    id = "fisher"
    name = "Fisher's discriminant"
    idea = "Fit Gaussians of one shape to the classes; the boundary is straight."
    school = "bayesianism"
    place = 2
    showcase = "blobs"
    overfits_on = "correlated"
    resists = "A straight boundary overfits only where features are nearly as many as objects."

    def maximum_likelihood(self, data: Sample) -> tuple[Floats, Floats]:
        """Estimate each class's mean, and give all the classes one pooled covariance."""
        counts, means, scatters = class_moments(data)
        pooled = scatters.sum(axis=0) / counts.sum()
        return means, np.broadcast_to(pooled, scatters.shape)

    def objects_per_covariance(self, data: Sample) -> int:
        return len(data)

    def vc_dimension(self, data: Sample) -> int:
        return data.features + 1

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["FisherModel"]:
        normals = self.normals(data)
        yield FisherModel(data, 0, normals, priors_and_costs=self.priors_and_costs(data), sampling=self.sampling(rng))


class FisherModel(GaussianClasses):
    @cached_property
    def middle(self) -> Floats:
        """This is the mean of the classes' means, weighted by the priors."""
        return self.priors_and_costs.priors @ self.normals.means

    @cached_property
    def direction(self) -> Floats:
        """Fisher's direction w has the most variance between the classes, for a variance of 1 within them.

        Once Σ is whitened, that is the means' first principal axis. For two classes it is along Σ⁻¹(μ₁ − μ₀).
        """
        whitener = self.normals.whiteners[0]
        means = (self.normals.means - self.middle) @ whitener.T
        weighted_means = means * np.sqrt(self.priors_and_costs.priors)[:, None]
        _, _, axes = np.linalg.svd(weighted_means, full_matrices=False)
        # It points from the first class towards the last.
        sign = -1 if (means[-1] - means[0]) @ axes[0] < 0 else 1
        return np.asarray(sign * axes[0] @ whitener)

    def project(self, X: Floats) -> Floats:
        """Find each object's place along w."""
        return (X - self.middle) @ self.direction

    @property
    def separation(self) -> float:
        """Fisher's ratio is the variance between the classes over that within them, along w."""
        return float(self.priors_and_costs.priors @ self.project(self.normals.means) ** 2)
