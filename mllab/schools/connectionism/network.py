"""The multilayer networks share these parameters, their scaling and their starting weights."""

from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import Sizes, choice, declare
from mllab.criteria.activations import RELU
from mllab.data.scaling import Scaler
from mllab.optimisers.problem import Problem

_HIDDEN_HELP = "One number for each hidden layer: 3 is one layer of three neurons, and 8, 8 is two layers of eight."


def hidden_field(default: object, help: str = _HIDDEN_HELP, most_items: int = 6, **details: Any) -> Any:
    return declare(
        Sizes(label="Neurons per layer", help=help, default=default, most_items=most_items, largest=256, **details)
    )


def activation_field(**details: Any) -> Any:
    options = {"tanh": "Tanh", "relu": "ReLU", "sigmoid": "Sigmoid", "identity": "None (linear)"}
    return choice("Activation", "tanh", options, "What a hidden neuron does with its weighted sum.", **details)


def centring(X: Floats, unit: float = 1.0) -> Scaler:
    """Centre the features, and divide all by one number so that shapes are kept: `unit` times their spread."""
    origin = Scaler.standard(X).origin
    spread = float(np.sqrt(((X - origin) ** 2).mean())) or 1.0
    return Scaler(origin, np.full(X.shape[1], unit * spread), "centred and scaled")


def random_weights(problem: Problem, rng: np.random.Generator) -> Floats:
    """Draw weights of variance 1 / inputs, or twice that for ReLU, so that signals neither die nor saturate.

    Only the first layer has random biases, which spread its neurons' thresholds over the data.
    """
    gain = 2.0 if problem.activation == RELU else 1.0
    matrices = [
        rng.normal(size=(1 + layer.inputs, layer.width)) * np.sqrt(gain / layer.inputs) for layer in problem.every_layer
    ]
    for matrix in matrices[1:]:
        matrix[0] = 0.0
    return np.concatenate([matrix.ravel() for matrix in matrices])
