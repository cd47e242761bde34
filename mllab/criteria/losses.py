"""Losses of a margin M or a residual ε, each with its two derivatives.

Every function takes a number or an array, so NumPy and the compiled loops share it. `order` picks the
value (0), the slope (1) or the curvature (2). A `blur` above zero rounds off kinks, for Newton's method.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

LN2 = math.log(2)
LOGISTIC, HINGE, EXPONENTIAL, QUADRATIC, SIGMOID, ROBUST = range(6)
SQUARED, ABSOLUTE, QUANTILE, EPSILON, HUBER, CAUCHY, MESHALKIN = range(6, 13)


@dataclass(frozen=True)
class Loss:
    code: int
    name: str
    formula: str
    """LaTeX, with `@` for the margin or residual."""
    convex: bool = True
    kinked: bool = False
    shape: str = ""
    """The parameter that shapes it."""

    def of(self, argument: str) -> str:
        return self.formula.replace("@", argument)


MARGIN_LOSSES = {
    "logistic": Loss(LOGISTIC, "Logistic", r"\log_2(1+e^{-@})"),
    "hinge": Loss(HINGE, "Hinge", r"(1-@)_+", kinked=True),
    "exponential": Loss(EXPONENTIAL, "Exponential", r"e^{-@}"),
    "quadratic": Loss(QUADRATIC, "Quadratic", r"(1-@)^2"),
    "sigmoid": Loss(SIGMOID, "Sigmoid", r"\frac{2}{1+e^{@}}", convex=False),
    "robust": Loss(ROBUST, "Robust", r"\log_2(1+(1-@)_+^2)", convex=False),
}
RESIDUAL_LOSSES = {
    "quadratic": Loss(SQUARED, "Quadratic", r"@^2"),
    "absolute": Loss(ABSOLUTE, "Absolute", r"|@|", kinked=True),
    "quantile": Loss(QUANTILE, "Quantile", r"\max(-q@,(1-q)@)", kinked=True, shape="quantile"),
    "epsilon": Loss(EPSILON, "ε-insensitive", r"(|@|-\epsilon)_+", kinked=True, shape="epsilon"),
    "huber": Loss(HUBER, "Huber", r"\frac{1}{2}(@^2-(|@|-c)_+^2)", shape="c"),
    "cauchy": Loss(CAUCHY, "Cauchy", r"\frac{c^2}{2}\ln(1+@^2/c^2)", convex=False, shape="c"),
    "meshalkin": Loss(MESHALKIN, "Meshalkin", r"b(1-e^{-@^2/b})", convex=False, shape="b"),
}


def loss_term(code: int, z: Any, order: int, shape: float, blur: float) -> Any:
    if code == LOGISTIC:
        return _logistic(z, order)
    if code == HINGE:
        return (-1) ** order * ramp(1 - z, order, blur)
    if code == EXPONENTIAL:
        return (-1) ** order * np.exp(np.minimum(-z, 500.0))
    if code == QUADRATIC:
        return square(z - 1, order)
    if code == SIGMOID:
        return _sigmoid(z, order)
    if code == ROBUST:
        return _robust(z, order)
    if code == SQUARED:
        return square(z, order)
    if code == ABSOLUTE:
        return magnitude(z, order, blur)
    if code == QUANTILE:
        return (1 - shape) * ramp(z, order, blur) + shape * (-1) ** order * ramp(-z, order, blur)
    if code == EPSILON:
        return ramp(z - shape, order, blur) + (-1) ** order * ramp(-z - shape, order, blur)
    if code == HUBER:
        return (square(z, order) - square_of_excess(z, order, shape + blur)) / 2
    if code == CAUCHY:
        return (shape + blur) ** 2 / 2 * log_of_square(z, order, 1 / (shape + blur) ** 2)
    return _meshalkin(z, order, shape + blur**2)


def square(z: Any, order: int) -> Any:
    return z * z if order == 0 else 2 * z if order == 1 else 0 * z + 2


def magnitude(z: Any, order: int, blur: float) -> Any:
    """|z|, or √(z² + blur²)."""
    if blur == 0:
        return np.abs(z) if order == 0 else np.sign(z) if order == 1 else 0 * z
    root = np.sqrt(z * z + blur * blur)
    return root if order == 0 else z / root if order == 1 else (blur / root) ** 2 / root


def ramp(z: Any, order: int, blur: float) -> Any:
    """(z)₊, which is (z + |z|) / 2."""
    return (magnitude(z, order, blur) + (z if order == 0 else 1.0 if order == 1 else 0.0)) / 2


def square_of_excess(z: Any, order: int, limit: Any) -> Any:
    """(|z| − limit)₊²."""
    excess = z - np.minimum(np.maximum(z, -limit), limit)
    return square(excess, order) if order < 2 else 2.0 * (excess != 0)


def log_of_square(z: Any, order: int, factor: float) -> Any:
    """ln(1 + factor · z²)."""
    scaled = factor * z * z
    if order == 0:
        return np.log1p(scaled)
    return 2 * factor * z / (1 + scaled) if order == 1 else 2 * factor * (1 - scaled) / (1 + scaled) ** 2


def _error_chance(margin: Any) -> Any:
    return 1 / (1 + np.exp(np.minimum(margin, 500.0)))


def _logistic(margin: Any, order: int) -> Any:
    if order == 0:
        return (np.log1p(np.exp(-np.abs(margin))) + np.maximum(-margin, 0.0)) / LN2
    chance = _error_chance(margin)
    return -chance / LN2 if order == 1 else chance * (1 - chance) / LN2


def _sigmoid(margin: Any, order: int) -> Any:
    chance = _error_chance(margin)
    if order == 0:
        return 2 * chance
    return -2 * chance * (1 - chance) * (1.0 if order == 1 else 2 * chance - 1)


def _robust(margin: Any, order: int) -> Any:
    shortfall = np.maximum(1 - margin, 0.0)
    return (-1) ** order * log_of_square(shortfall, order, 1.0) * (shortfall > 0) / LN2


def _meshalkin(residual: Any, order: int, bound: float) -> Any:
    scaled = residual * residual / bound
    if order == 0:
        return -bound * np.expm1(-scaled)
    return 2 * np.exp(-scaled) * (residual if order == 1 else 1 - 2 * scaled)
