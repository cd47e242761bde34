"""Each loss of a margin M or a residual ε is one function, with its two derivatives beside it.

Every function takes a number or an array, so NumPy and the compiled loops share it. `order` picks the `VALUE`, the
`SLOPE` or the `CURVATURE`. A `blur` above zero rounds off kinks, for Newton's method.

Every loss of a margin is 1 at M = 0, so that it bounds the count of errors. That is why logarithms are to base 2.
Poisson's loss alone is of neither a margin nor a residual, and takes the model's output and the count apart.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

LN2 = math.log(2)
VALUE, SLOPE, CURVATURE = range(3)
LOGISTIC, HINGE, EXPONENTIAL, QUADRATIC, SIGMOID, ROBUST = range(6)
POISSON, SQUARED, ABSOLUTE, QUANTILE, EPSILON, HUBER, CAUCHY, MESHALKIN = range(6, 14)
_LARGEST_EXPONENT = 500.0


def logistic_loss(margin: Any, order: int) -> Any:
    """L = log₂(1 + e⁻ᴹ). Its slope is in proportion to the probability of an error."""
    if order == VALUE:
        return (np.log1p(np.exp(-np.abs(margin))) + np.maximum(-margin, 0.0)) / LN2
    p_error = error_probability(margin)
    if order == SLOPE:
        return -p_error / LN2
    return p_error * (1 - p_error) / LN2


def hinge_loss(margin: Any, order: int, blur: float) -> Any:
    """L = (1 − M)₊. Its slope is −1 up to a margin of 1, and 0 beyond."""
    if order == SLOPE:
        return -ramp(1 - margin, SLOPE, blur)
    return ramp(1 - margin, order, blur)


def exponential_loss(margin: Any, order: int) -> Any:
    """L = e⁻ᴹ. Its slope is −L, and its curvature is L."""
    loss = np.exp(np.minimum(-margin, _LARGEST_EXPONENT))
    return -loss if order == SLOPE else loss


def quadratic_loss(margin: Any, order: int) -> Any:
    """L = (1 − M)². Its slope is 2(M − 1)."""
    return square(margin - 1, order)


def sigmoid_loss(margin: Any, order: int) -> Any:
    """L = 2 / (1 + eᴹ), which is twice the probability of an error."""
    p_error = error_probability(margin)
    if order == VALUE:
        return 2 * p_error
    slope = -2 * p_error * (1 - p_error)
    return slope if order == SLOPE else slope * (2 * p_error - 1)


def robust_loss(margin: Any, order: int) -> Any:
    """L = log₂(1 + s²) of the shortfall s = (1 − M)₊. Its slope is −2s / (1 + s²) / ln 2."""
    shortfall = np.maximum(1 - margin, 0.0)
    by_shortfall = log_of_square(shortfall, order, 1.0) * (shortfall > 0) / LN2
    return -by_shortfall if order == SLOPE else by_shortfall


def squared_loss(residual: Any, order: int) -> Any:
    """L = ε². Its slope is 2ε."""
    return square(residual, order)


def absolute_loss(residual: Any, order: int, blur: float) -> Any:
    """L = |ε|. Its slope is the sign of ε."""
    return magnitude(residual, order, blur)


def quantile_loss(residual: Any, order: int, q: float, blur: float) -> Any:
    """L = (1 − q)·(ε)₊ + q·(−ε)₊. Its slope is 1 − q above zero, and −q below."""
    above = (1 - q) * ramp(residual, order, blur)
    below = q * ramp(-residual, order, blur)
    return above - below if order == SLOPE else above + below


def epsilon_insensitive_loss(residual: Any, order: int, tube: float, blur: float) -> Any:
    """L = (|ε| − ϵ)₊. Its slope is 0 within the tube, and ±1 outside."""
    above = ramp(residual - tube, order, blur)
    below = ramp(-residual - tube, order, blur)
    return above - below if order == SLOPE else above + below


def huber_loss(residual: Any, order: int, c: float) -> Any:
    """L = ½(ε² − (|ε| − c)₊²). Its slope is ε, clipped to ±c."""
    return (square(residual, order) - square_of_excess(residual, order, c)) / 2


def cauchy_loss(residual: Any, order: int, c: float) -> Any:
    """L = ½c²·ln(1 + ε²/c²). Its slope is ε / (1 + ε²/c²)."""
    return c**2 / 2 * log_of_square(residual, order, 1 / c**2)


def meshalkin_loss(residual: Any, order: int, b: float) -> Any:
    """L = b·(1 − exp(−ε²/b)). Its slope fades to zero for an outlier."""
    scaled = residual * residual / b
    if order == VALUE:
        return -b * np.expm1(-scaled)
    if order == SLOPE:
        return 2 * np.exp(-scaled) * residual
    return 2 * np.exp(-scaled) * (1 - 2 * scaled)


def poisson_loss(g: Any, order: int, y: Any) -> Any:
    """L = a − y − y·ln(a / y) for the mean count a = exp(g). Its slope by g is a − y."""
    a = np.exp(np.minimum(g, _LARGEST_EXPONENT))
    if order == VALUE:
        return np.maximum(a - y - y * (g - np.log(y * (y > 0) + (y <= 0))), 0.0)
    return a - y if order == SLOPE else a


def loss_term(code: int, z: Any, order: int, shape: float, blur: float) -> Any:
    """Call the loss that has this code, since compiled loops take numbers and not functions."""
    if code == LOGISTIC:
        return logistic_loss(z, order)
    if code == HINGE:
        return hinge_loss(z, order, blur)
    if code == EXPONENTIAL:
        return exponential_loss(z, order)
    if code == QUADRATIC:
        return quadratic_loss(z, order)
    if code == SIGMOID:
        return sigmoid_loss(z, order)
    if code == ROBUST:
        return robust_loss(z, order)
    if code == SQUARED:
        return squared_loss(z, order)
    if code == ABSOLUTE:
        return absolute_loss(z, order, blur)
    if code == QUANTILE:
        return quantile_loss(z, order, shape, blur)
    if code == EPSILON:
        return epsilon_insensitive_loss(z, order, shape, blur)
    if code == HUBER:
        return huber_loss(z, order, shape + blur)
    if code == CAUCHY:
        return cauchy_loss(z, order, shape + blur)
    return meshalkin_loss(z, order, shape + blur**2)


def error_probability(margin: Any) -> Any:
    """Give 1 / (1 + eᴹ), the probability of the other class if the margin is the log odds."""
    return 1 / (1 + np.exp(np.minimum(margin, _LARGEST_EXPONENT)))


def square(z: Any, order: int) -> Any:
    if order == VALUE:
        return z * z
    if order == SLOPE:
        return 2 * z
    return 0 * z + 2


def magnitude(z: Any, order: int, blur: float) -> Any:
    """Give |z|, or with a blur √(z² + blur²)."""
    if blur == 0:
        if order == VALUE:
            return np.abs(z)
        return np.sign(z) if order == SLOPE else 0 * z
    root = np.sqrt(z * z + blur * blur)
    if order == VALUE:
        return root
    return z / root if order == SLOPE else (blur / root) ** 2 / root


def ramp(z: Any, order: int, blur: float) -> Any:
    """Give (z)₊, which is (|z| + z) / 2."""
    if order == VALUE:
        return (magnitude(z, VALUE, blur) + z) / 2
    if order == SLOPE:
        return (magnitude(z, SLOPE, blur) + 1) / 2
    return magnitude(z, CURVATURE, blur) / 2


def square_of_excess(z: Any, order: int, limit: Any) -> Any:
    """Give (|z| − limit)₊²."""
    excess = z - np.minimum(np.maximum(z, -limit), limit)
    return 2.0 * (excess != 0) if order == CURVATURE else square(excess, order)


def log_of_square(z: Any, order: int, factor: float) -> Any:
    """Give ln(1 + factor · z²)."""
    scaled = factor * z * z
    if order == VALUE:
        return np.log1p(scaled)
    if order == SLOPE:
        return 2 * factor * z / (1 + scaled)
    return 2 * factor * (1 - scaled) / (1 + scaled) ** 2


@dataclass(frozen=True)
class Loss:
    code: int
    name: str
    formula: str
    """This is LaTeX, with `@` for the margin or residual."""
    function: Callable[..., Any]
    convex: bool = True
    kinked: bool = False
    shape: str = ""
    """This names the parameter that shapes it."""

    def of(self, argument: str) -> str:
        return self.formula.replace("@", argument)


MARGIN_LOSSES = {
    "logistic": Loss(LOGISTIC, "Logistic", r"\log_2(1+e^{-@})", logistic_loss),
    "hinge": Loss(HINGE, "Hinge", r"(1-@)_+", hinge_loss, kinked=True),
    "exponential": Loss(EXPONENTIAL, "Exponential", r"e^{-@}", exponential_loss),
    "quadratic": Loss(QUADRATIC, "Quadratic", r"(1-@)^2", quadratic_loss),
    "sigmoid": Loss(SIGMOID, "Sigmoid", r"\frac{2}{1+e^{@}}", sigmoid_loss, convex=False),
    "robust": Loss(ROBUST, "Robust", r"\log_2(1+(1-@)_+^2)", robust_loss, convex=False),
}
RESIDUAL_LOSSES = {
    "quadratic": Loss(SQUARED, "Quadratic", r"@^2", squared_loss),
    "absolute": Loss(ABSOLUTE, "Absolute", r"|@|", absolute_loss, kinked=True),
    "quantile": Loss(QUANTILE, "Quantile", r"\max(-q@,(1-q)@)", quantile_loss, kinked=True, shape="quantile"),
    "epsilon": Loss(
        EPSILON, "ε-insensitive", r"(|@|-\epsilon)_+", epsilon_insensitive_loss, kinked=True, shape="epsilon"
    ),
    "huber": Loss(HUBER, "Huber", r"\frac{1}{2}(@^2-(|@|-c)_+^2)", huber_loss, shape="c"),
    "cauchy": Loss(CAUCHY, "Cauchy", r"\frac{c^2}{2}\ln(1+@^2/c^2)", cauchy_loss, convex=False, shape="c"),
    "meshalkin": Loss(MESHALKIN, "Meshalkin", r"b(1-e^{-@^2/b})", meshalkin_loss, convex=False, shape="b"),
}
POISSON_LOSS = Loss(POISSON, "Poisson", r"(@-y_i-y_i\ln\frac{@}{y_i})", poisson_loss)
