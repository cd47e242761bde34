"""Backpropagation finds the gradient of one object's loss L by every weight of a layered model.

    forward:    zₖ = σ(bₖ + Σⱼ wⱼₖ·zⱼ)                j is a neuron of the layer below, and k one of this layer
    backward:   δⱼ = σ′ⱼ · Σₖ wⱼₖ·δₖ                  δ is the derivative of L by a neuron's weighted sum
    gradient:   ∂L/∂wⱼₖ = zⱼ·δₖ,   ∂L/∂bₖ = δₖ

The chain rule carries δ from the outputs back to the first layer, so the whole gradient costs about as much as two
answers. A linear model is a network of one layer.

    z      (1 + layers, neurons)    z[0] is the object, and z[depth + 1] the values of the layer at that depth
    delta  (1 + layers, neurons)    δ, in the same places
    w      (weights,)               every layer's biases and then its matrix; `gradient` is laid out alike

The method is from Linnainmaa (1970), Werbos (1974), and Rumelhart, Hinton and Williams (1986).
"""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.activations import activate, activation_slope
from mllab.optimisers.problem import Layer


def forward(layers: Ints, w: Floats, z: Floats) -> None:
    """Compute each layer's values from those below, starting with the object in z[0]."""
    for depth in range(len(layers)):
        layer = layer_at(layers, depth)
        for k in range(layer.width):
            total = w[bias(layer, k)]
            for j in range(layer.inputs):
                total += w[link(layer, j, k)] * z[depth, j]
            z[depth + 1, k] = activate(layer.activation, total)


def backward(layers: Ints, w: Floats, z: Floats, delta: Floats, gradient: Floats) -> None:
    """Carry the outputs' errors δ back through the layers, and add zⱼ·δₖ to the gradient."""
    for depth in range(len(layers) - 1, -1, -1):
        layer = layer_at(layers, depth)
        for k in range(layer.width):
            gradient[bias(layer, k)] += delta[depth + 1, k]
        for j in range(layer.inputs):
            z_j = z[depth, j]
            for k in range(layer.width):
                gradient[link(layer, j, k)] += z_j * delta[depth + 1, k]
        for j in range(layer.inputs if depth > 0 else 0):  # The object's features have no δ.
            error = 0.0
            for k in range(layer.width):
                error += w[link(layer, j, k)] * delta[depth + 1, k]
            slope = activation_slope(layer_at(layers, depth - 1).activation, z[depth, j])
            delta[depth, j] = slope * error


def layer_at(layers: Ints, depth: int) -> Layer:
    """Name the numbers in one row of the table of layers."""
    return Layer(layers[depth, 0], layers[depth, 1], layers[depth, 2], layers[depth, 3])


def bias(layer: Layer, k: int) -> np.uint64:
    """Find the bias of neuron k among the weights. An unsigned index spares the check for a negative one."""
    return np.uint64(layer.start + k)


def link(layer: Layer, j: int, k: int) -> np.uint64:
    """Find the weight from input j to neuron k."""
    return np.uint64(layer.start + (1 + j) * layer.width + k)
