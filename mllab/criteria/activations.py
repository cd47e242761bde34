"""A neuron's activation function takes a number or an array."""

from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.tanh import tanh_in_place

TANH, RELU, SIGMOID, IDENTITY = range(4)
ACTIVATIONS = {"tanh": TANH, "relu": RELU, "sigmoid": SIGMOID, "identity": IDENTITY}


def activate(code: int, z: Any) -> Any:
    if code == TANH:
        # This is several times faster than tanh itself in a compiled loop.
        return 1 - 2 / (1 + np.exp(np.minimum(2 * z, 500.0)))
    if code == RELU:
        return np.maximum(z, 0.0)
    return 1 / (1 + np.exp(np.minimum(-z, 500.0))) if code == SIGMOID else z


def activate_in_place(code: int, sums: Floats) -> Floats:
    """Do the same to a large array, which may be overwritten. There are faster ways for the usual two."""
    if code == TANH:
        return tanh_in_place(sums)
    return sums.clip(0.0, np.inf, out=sums) if code == RELU else np.asarray(activate(code, sums))


def activation_slope(code: int, output: float) -> float:
    """Give the derivative, from the neuron's output."""
    if code == TANH:
        return 1 - output * output
    if code == RELU:
        return 1.0 if output > 0 else 0.0
    return output * (1 - output) if code == SIGMOID else 1.0
