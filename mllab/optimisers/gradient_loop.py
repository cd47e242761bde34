"""The one gradient loop: backpropagation over a batch, then an update. It serves every layered model."""

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.compiled import compiled
from mllab.criteria.activations import activate, activation_slope
from mllab.criteria.regularisers import is_kinked, penalty_term, proximal
from mllab.criteria.risk import RISK_TYPE, object_slopes
from mllab.optimisers.problem import FROZEN, PENALISED

PLAIN, MOMENTUM, ADAM = range(3)
WEIGHTS, VELOCITY, SQUARES = range(3)
_ADAM_MEMORY, _ADAM_FLOOR = 0.999, 1e-8


@compiled(
    f"i8(f8[:, ::1], f8[::1], Tuple((i8[::1], i8, b1, i8[::1])), {RISK_TYPE}, Tuple((i8, f8, f8)),"
    "Tuple((i8, f8, f8)), i8, f8[::1], i8[:, ::1], f8[:, ::1], f8[::1], i8[::1], f8[:, :, ::1])"
)
def run_updates(
    X: Floats,
    y: Floats,
    network: tuple[Ints, int, bool, Ints],
    risk: tuple[int, int, float],
    penalty: tuple[int, float, float],
    optimiser: tuple[int, float, float],
    first_step: int,
    rates: Floats,
    batches: Ints,
    state: Floats,
    gradient: Floats,
    record_steps: Ints,
    records: Floats,
) -> int:
    """Make an update of `state` for each rate, and return how many were made before any diverged.

    The batches repeat if there are fewer than rates. The state after each of `record_steps` is copied
    to `records`, and `gradient` is left as the last update found it.
    """
    sizes, activation, dual, roles = network
    regulariser, tau, mu = penalty
    rule, memory, largest = optimiser
    weights, recorded, last = state[WEIGHTS], 0, len(sizes) - 1
    values, errors = np.empty((2, len(sizes), sizes[1:].max()))
    updated = np.empty(len(weights))

    for t in range(len(rates)):
        for j in range(len(weights)):
            gradient[j] = 0.0
        batch = t % len(batches)
        for place in range(batches.shape[1]):
            i = batches[batch, place]
            end = _forward(X[i], weights, sizes, activation, values)
            object_slopes(risk, values[last, : sizes[last]], y[i], 0.0, errors[last])
            if dual:
                # w = Σ βᵢ φ(xᵢ), so a step along φ(xᵢ) changes βᵢ alone.
                for k in range(sizes[1]):
                    gradient[k] += errors[1, k]
                    gradient[(1 + i) * sizes[1] + k] += errors[1, k]
            else:
                _backward(X[i], weights, sizes, activation, values, errors, end, gradient)

        step = first_step + t + 1
        mean_bias, square_bias = (1 - memory**step, 1 - _ADAM_MEMORY**step) if rule == ADAM else (1.0, 1.0)
        for j in range(len(weights)):
            gradient[j] = 0.0 if roles[j] == FROZEN else gradient[j] / batches.shape[1]
            if roles[j] == PENALISED and not is_kinked(regulariser):
                gradient[j] += tau * penalty_term(regulariser, weights[j], 1, mu, 0.0)
            rate, direction = rates[t], gradient[j]
            if rule == ADAM:
                state[VELOCITY, j] += (1 - memory) * (gradient[j] - state[VELOCITY, j])
                state[SQUARES, j] += (1 - _ADAM_MEMORY) * (gradient[j] ** 2 - state[SQUARES, j])
                rate /= np.sqrt(state[SQUARES, j] / square_bias) + _ADAM_FLOOR
                direction = state[VELOCITY, j] / mean_bias
            updated[j] = weights[j] - rate * direction
            if rule == MOMENTUM:
                updated[j] += memory * state[VELOCITY, j]
            if roles[j] == PENALISED and is_kinked(regulariser):
                updated[j] = proximal(regulariser, updated[j], rate * tau, mu)
            if rule == MOMENTUM:
                state[VELOCITY, j] = updated[j] - weights[j]
            if not abs(updated[j]) < largest:
                return t
        for j in range(len(weights)):
            weights[j] = updated[j]

        if recorded < len(record_steps) and record_steps[recorded] == step:
            for row in range(len(state)):
                for j in range(len(weights)):
                    records[recorded, row, j] = state[row, j]
            recorded += 1
    return len(rates)


def _forward(x: Floats, weights: Floats, sizes: Ints, activation: int, values: Floats) -> int:
    """Fill each layer's row of `values`. Returns the number of weights."""
    at = 0
    for layer in range(1, len(sizes)):
        inputs, width = sizes[layer - 1], sizes[layer]
        below = x if layer == 1 else values[layer - 1]
        for k in range(width):
            total = weights[at + k]
            for j in range(inputs):
                total += weights[at + (1 + j) * width + k] * below[j]
            values[layer, k] = activate(activation, total) if layer < len(sizes) - 1 else total
        at += (1 + inputs) * width
    return at


def _backward(
    x: Floats, weights: Floats, sizes: Ints, activation: int, values: Floats, errors: Floats, at: int, gradient: Floats
) -> None:
    """Carry the last layer's `errors` back through the others, adding to `gradient`."""
    for layer in range(len(sizes) - 1, 0, -1):
        inputs, width = sizes[layer - 1], sizes[layer]
        below = x if layer == 1 else values[layer - 1]
        at -= (1 + inputs) * width
        for k in range(width):
            gradient[at + k] += errors[layer, k]
        for j in range(inputs):
            row, carried = at + (1 + j) * width, 0.0
            for k in range(width):
                gradient[row + k] += errors[layer, k] * below[j]
                carried += errors[layer, k] * weights[row + k]
            if layer > 1:
                errors[layer - 1, j] = carried * activation_slope(activation, below[j])
