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
from mllab.criteria.risk import COUNT
from mllab.data.sample import Sample
from mllab.model.model import Model
from mllab.schools.analogism.kernel_descent import DualModel
from mllab.schools.analogism.svm import SupportModel
from mllab.schools.connectionism.linear import LinearModel

_MOST_TERMS_WRITTEN = 3


class Lift(NamedTuple):
    offset: float
    slopes: Floats
    """The slopes are in the model's units."""
    formula: Callable[[int], str]
    """This writes z for the sign 1, and −z for the sign −1."""
    meaning: Callable[[int], str]
    """This is a sentence that explains that formula."""
    is_polynomial: bool = True


@singledispatch
def lift_of(model: Model) -> Lift | None:
    """Split the first output of a model, if it is linear in features that are not all linear in x."""
    return None


@lift_of.register
def _of_features(model: LinearModel) -> Lift | None:
    if model.risk.form == COUNT:
        return None  # The plane would hold ln y, and a count of 0 has no place there.
    features = model.features
    degrees = features.terms.sum(axis=1)
    intercept = float(model.matrix[0, 0])
    weights = model.matrix[1:, 0]
    if features.kind in ("radial", "sine"):
        meaning = _meaning(f"the weighted sum of all {len(weights)} {features.kind} features φⱼ")
        return Lift(intercept, np.zeros(model.sample.features), _signed("Σ wⱼφⱼ(x)"), meaning, is_polynomial=False)
    bent = degrees > 1
    if not bent.any():
        return None
    # The features of degree 1 are u = (x − origin) / unit.
    slopes = weights[~bent] @ features.terms[~bent] / features.scaler.unit
    offset = intercept - float(slopes @ features.scaler.origin)
    if bent.sum() > _MOST_TERMS_WRITTEN:
        meaning = _meaning(f"the weighted sum of the {bent.sum()} features φⱼ of degree 2 and up")
        return Lift(offset, slopes, _signed("Σ wⱼφⱼ(x)"), meaning)
    names = np.array(features.names)[bent].tolist()
    return Lift(
        offset, slopes, _written(weights[bent], names), _meaning("the nonlinear part of g(x), and u is x scaled")
    )


@lift_of.register
def _of_support_vectors(model: SupportModel) -> Lift | None:
    coefficients, intercepts = model.expansion
    symbol = "αᵢyᵢ" if model.sample.classes else "βᵢ"
    return _of_kernel(model.kernel, model.sample, coefficients[:, 0], float(intercepts[0]), symbol)


@lift_of.register
def _of_dual_weights(model: DualModel) -> Lift | None:
    return _of_kernel(model.kernel, model.sample, model.matrix[1:, 0], float(model.matrix[0, 0]), "βᵢ")


def _of_kernel(kernel: Kernel, sample: Sample, coefficients: Floats, intercept: float, symbol: str) -> Lift | None:
    """The symbol is what the method's card calls a coefficient."""
    X = sample.X
    if kernel.code == RADIAL:
        meaning = _meaning("⟨w, φ(x)⟩, the weighted sum of the bumps K")
        return Lift(intercept, np.zeros(X.shape[1]), _signed(f"Σ {symbol}K(xᵢ, x)"), meaning, is_polynomial=False)
    if kernel.code != POLYNOMIAL or kernel.degree < 2:
        return None
    # By the binomial theorem, (γ⟨xᵢ, x⟩ + r)ᵈ = rᵈ + d·rᵈ⁻¹·γ⟨xᵢ, x⟩ + terms of degree 2 and up.
    _, gamma, r, d = kernel
    offset = intercept + r**d * float(coefficients.sum())
    slopes = d * r ** (d - 1) * gamma * (coefficients @ X)
    if d > 2 or X.shape[1] != 2:
        meaning = _meaning("the nonlinear part of ⟨w, φ(x)⟩")
        return Lift(offset, slopes, _signed("(terms of degree 2 and up)"), meaning)
    # The terms of degree 2 are Σᵢ βᵢ·γ²⟨xᵢ, x⟩² = xᵀAx.
    A = gamma**2 * (coefficients * X.T) @ X
    weights = np.array([A[0, 0], 2 * A[0, 1], A[1, 1]])
    if sample.scaler.name:
        meaning = _meaning("the nonlinear part of g(x), and u is x scaled")
        return Lift(offset, slopes, _written(weights, ["u₁²", "u₁u₂", "u₂²"]), meaning)
    return Lift(offset, slopes, _written(weights, ["x₁²", "x₁x₂", "x₂²"]), _meaning("the nonlinear part of g(x)"))


def _written(weights: Floats, terms: list[str]) -> Callable[[int], str]:
    return lambda sign: weighted_sum(sign * weights, terms)


def _signed(formula: str) -> Callable[[int], str]:
    return lambda sign: formula if sign > 0 else f"−{formula}"


def _meaning(words: str) -> Callable[[int], str]:
    return lambda sign: f"Height z is {words}." if sign > 0 else f"Height z is minus {words}."
