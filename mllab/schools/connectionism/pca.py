"""Principal components: the axes that lie nearest to the objects keep the most of their variance.

    code  z = Uᵀ(x − μ),    reconstruction  x̂ = μ + U·z,    where UᵀU = I
    Q(U) = Σᵢ ‖x̂ᵢ − xᵢ‖² → min
    with X − μ = V·S·Aᵀ (the SVD), U is the first m columns of A, and λⱼ = sⱼ²/ℓ

By Pythagoras, ‖x − μ‖² = ‖z‖² + ‖x̂ − x‖², so the axes that lose the least also keep the most variance. They are the
eigenvectors of the covariance matrix, and λⱼ is the variance along the j-th. One singular value decomposition gives
them all, so there are no steps. Without centring μ is 0. Variances are divided by ℓ, and not by ℓ − 1.

    μ  origin, (features,)      Uᵀ  kept axes, (m, features)      √λ  spreads, (axes,)      z  codes, (objects, m)

The method is from Pearson (1901) and Hotelling (1933).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import switch, whole
from mllab.base.tasks import REDUCE
from mllab.base.words import counted
from mllab.criteria.normals import require_spread
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.unsupervised import Reduction


def mean(X: Floats) -> Floats:
    """Find μ. Measuring from the first object keeps a constant feature exact."""
    return np.asarray(X[0] + (X - X[0]).mean(axis=0))


def principal_axes(X: Floats, origin: Floats) -> tuple[Floats, Floats]:
    """Find the axes, as rows from the widest on, and the objects' spread √λ along each."""
    _, singular_values, axes = np.linalg.svd(X - origin, full_matrices=False)
    spreads = singular_values / np.sqrt(len(X))
    return axes, spreads


def encode(X: Floats, origin: Floats, kept_axes: Floats) -> Floats:
    """Project each object on the first m axes: z = Uᵀ(x − μ)."""
    return (X - origin) @ kept_axes.T


def whitening_divisors(spreads: Floats) -> Floats:
    """Whitening divides zⱼ by √λⱼ, unless nothing but rounding errors varies along axis j."""
    return np.where(spreads > 1e-12 * spreads[0], spreads, 1.0)


def oriented(axes: Floats) -> Floats:
    """An axis could point either way. This rule keeps it from flipping while points are dragged."""
    points_back = axes.sum(axis=1, keepdims=True) + axes[:, :1] / 2 < 0
    return np.where(points_back, -axes, axes)


@dataclass(frozen=True, kw_only=True)
class PrincipalComponents(Method):
    id = "pca"
    name = "Principal components"
    idea = "Keep the directions in which the objects vary most."
    school = "connectionism"
    place = 8
    showcase = "streak"
    tasks = (REDUCE,)
    capacity = "components"

    components: int = whole("Components", 1, (1, 10), "The code's length.", most=10_000, symbol="m")
    centre: bool = switch("Centre", True, "Subtract the mean first. Without that, the axes pass through the origin.")
    whiten: bool = switch("Whiten", False, "Scale each part of the code to a mean square of 1.", rare=True)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PrincipalModel"]:
        require_spread(data.X)
        if self.components > min(data.X.shape):
            raise InputError(
                f"{counted(len(data), 'training point')} of {counted(data.features, 'feature')} cannot have "
                f"{self.components:,} principal components. Lower the components to {min(data.X.shape):,}."
            )
        origin = mean(data.X) if self.centre else np.zeros(data.features)
        axes, spreads = principal_axes(data.X, origin)
        yield PrincipalModel(data, 0, self, origin, oriented(axes), spreads)


@dataclass(frozen=True, eq=False)
class PrincipalModel(Reduction):
    method: PrincipalComponents
    origin: Floats
    axes: Floats
    """All the axes are here, as rows, from the widest on."""
    spreads: Floats
    """A spread is the root mean square along an axis."""

    continuous = True
    loss_name = "squared reconstruction error"

    @property
    def kept(self) -> Floats:
        return self.axes[: self.method.components]

    @property
    def explained(self) -> Floats:
        """Each axis explains this share of the variance."""
        variances = (self.spreads / self.spreads[0]) ** 2
        return np.asarray(variances / variances.sum())

    @property
    def _code_units(self) -> Floats | float:
        return whitening_divisors(self.spreads[: self.method.components]) if self.method.whiten else 1.0

    def scores(self, X: Floats) -> Floats:
        return encode(X, self.origin, self.kept) / self._code_units

    def decode(self, codes: Floats) -> Floats:
        return self.origin + codes * self._code_units @ self.kept
