"""How a model that is linear in other features is seen in three dimensions.

    g(x) = offset + ⟨slopes, x⟩ + z(x)

The height z is the model's own weighted sum of its nonlinear features. So g is linear in (x₁, x₂, z), and g = 0 is
exactly a plane there, however many features z sums.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import weighted_sum
from mllab.criteria.kernels import POLYNOMIAL, RADIAL, Kernel
from mllab.model.model import Model
from mllab.schools.analogism.kernel_descent import DualModel
from mllab.schools.analogism.svm import SupportModel
from mllab.schools.connectionism.linear import LinearModel

_MOST_TERMS_WRITTEN = 3


class Lift(NamedTuple):
    offset: float
    slopes: Floats
    """The slopes are in the model's units."""
    height: Callable[[int], str]
    """This says what z is for the sign 1, and what −z is for the sign −1."""
    is_polynomial: bool = True


@singledispatch
def lift_of(model: Model) -> Lift | None:
    """Split the first output of a model, if it is linear in features that are not all linear in x."""
    return None


@lift_of.register
def _of_features(model: LinearModel) -> Lift | None:
    features = model.features
    degrees = features.terms.sum(axis=1)
    intercept = float(model.matrix[0, 0])
    weights = model.matrix[1:, 0]
    if features.kind in ("radial", "sine"):
        words = f"the weighted sum of all {len(weights)} {features.kind} features"
        return Lift(intercept, np.zeros(model.sample.features), _signed(words), is_polynomial=False)
    bent = degrees > 1
    if not bent.any():
        return None
    # The features of degree 1 are u = (x − origin) / unit.
    slopes = weights[~bent] @ features.terms[~bent] / features.scaler.unit
    offset = intercept - float(slopes @ features.scaler.origin)
    if bent.sum() > _MOST_TERMS_WRITTEN:
        return Lift(offset, slopes, _signed(f"the weighted sum of the {bent.sum()} features of degree 2 and up"))
    names = np.array(features.names)[bent].tolist()
    return Lift(offset, slopes, lambda sign: f"{weighted_sum(sign * weights[bent], names)}, where u is x scaled")


@lift_of.register
def _of_support_vectors(model: SupportModel) -> Lift | None:
    coefficients, intercepts = model.expansion
    return _of_kernel(model.kernel, model.sample.X, coefficients[:, 0], float(intercepts[0]))


@lift_of.register
def _of_dual_weights(model: DualModel) -> Lift | None:
    return _of_kernel(model.kernel, model.sample.X, model.matrix[1:, 0], float(model.matrix[0, 0]))


def _of_kernel(kernel: Kernel, X: Floats, coefficients: Floats, intercept: float) -> Lift | None:
    if kernel.code == RADIAL:
        words = "⟨w, φ(x)⟩, the weighted sum of the bumps K(xᵢ, x)"
        return Lift(intercept, np.zeros(X.shape[1]), _signed(words), is_polynomial=False)
    if kernel.code != POLYNOMIAL or kernel.degree < 2:
        return None
    # By the binomial theorem, (γ⟨xᵢ, x⟩ + r)ᵈ = rᵈ + d·rᵈ⁻¹·γ⟨xᵢ, x⟩ + terms of degree 2 and up.
    _, gamma, r, d = kernel
    offset = intercept + r**d * float(coefficients.sum())
    slopes = d * r ** (d - 1) * gamma * (coefficients @ X)
    return Lift(offset, slopes, _signed("the sum of the terms of degree 2 and up in ⟨w, φ(x)⟩"))


def _signed(words: str) -> Callable[[int], str]:
    return lambda sign: words if sign > 0 else f"minus {words}"
