"""The one gradient loop: backpropagation over a batch, then an update. It serves every layered model."""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.activations import activate, activation_slope
from mllab.criteria.losses import square
from mllab.criteria.regularisers import is_kinked, penalty_term, proximal
from mllab.criteria.risk import RISK_TYPE, object_slopes
from mllab.criteria.unlabelled import UNLABELLED_RISK_TYPE, fill_chances, unlabelled_slopes
from mllab.optimisers.problem import FROZEN, PENALISED, RESTORED, UNLABELLED

PLAIN, MOMENTUM, ADAM = range(3)
WEIGHTS, VELOCITY, SQUARES = range(3)
_START, _INPUTS, _WIDTH, _ACTIVATION = range(4)
_ADAM_MEMORY, _ADAM_FLOOR = 0.999, 1e-8


@compiled(
    f"i8(f8[:, ::1], f8[::1], Tuple((i8[:, ::1], i8, b1, i8[::1])), {RISK_TYPE},"
    f"{UNLABELLED_RISK_TYPE}, Tuple((i8[::1], i8[::1], f8[:, ::1])), Tuple((i8, f8, f8)),"
    "Tuple((i8, f8, f8)), i8, f8[::1], i8[:, ::1], f8[:, ::1], f8[::1], i8[::1], f8[:, :, ::1])"
)
def run_updates(
    X: Floats,
    y: Floats,
    network: tuple[Ints, int, bool, Ints],
    risk: tuple[int, int, float],
    unlabelled_risk: tuple[int, float, Floats, Floats],
    terms: tuple[Ints, Ints, Floats],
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

    The layers are those of the route to the outputs, then those of any route to a reconstruction.
    The batches repeat if there are fewer than rates. The terms have a kind, a run of places in the batch, and
    a weight at each update, of which the last stays. The state after each of `record_steps` is copied
    to `records`, and `gradient` is left as the last update found it.
    """
    layers, answering_depth, dual, roles = network
    kinds, bounds, term_weights = terms
    regulariser, tau, mu = penalty
    rule, memory, largest = optimiser
    weights, recorded, widest = state[WEIGHTS], 0, layers[:, _WIDTH].max()
    values, errors = np.empty((2, len(layers), widest))
    chances, mean_chances = np.empty((2, widest))
    updated = np.empty(len(weights))

    for t in range(len(rates)):
        for j in range(len(weights)):
            gradient[j] = 0.0
        batch = t % len(batches)
        for term in range(len(kinds)):
            kind, count = kinds[term], bounds[term + 1] - bounds[term]
            first, last = (answering_depth, len(layers) - 1) if kind == RESTORED else (0, answering_depth - 1)
            share = term_weights[min(t, len(term_weights) - 1), term] * batches.shape[1] / count
            outputs, slopes = values[last, : layers[last, _WIDTH]], errors[last]
            for k in range(len(outputs)):
                mean_chances[k] = 0.0
            # Unlabelled objects are gone through twice: at first only to find each class's share of them.
            for turn in range(-count if kind == UNLABELLED else 0, count):
                i = batches[batch, bounds[term] + (turn + count if turn < 0 else turn)]
                _forward(X, i, weights, layers, first, last, values)
                if kind == UNLABELLED:
                    fill_chances(outputs, chances)
                    if turn < 0:
                        for k in range(len(outputs)):
                            mean_chances[k] += chances[k] / count
                        continue
                    unlabelled_slopes(unlabelled_risk, outputs, chances, mean_chances, slopes)
                elif kind == RESTORED:
                    for k in range(len(outputs)):
                        slopes[k] = square(outputs[k] - X[i, k], 1)
                else:
                    object_slopes(risk, outputs, y[i], 0.0, slopes)
                for k in range(len(outputs)):
                    slopes[k] *= share
                if dual:
                    # w = Σ βᵢ φ(xᵢ), so a step along φ(xᵢ) changes βᵢ alone.
                    for k in range(len(outputs)):
                        gradient[k] += slopes[k]
                        gradient[(1 + i) * len(outputs) + k] += slopes[k]
                else:
                    _backward(X, i, weights, layers, first, last, values, errors, gradient)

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


def _forward(X: Floats, i: int, weights: Floats, layers: Ints, first: int, last: int, values: Floats) -> None:
    """Fill the rows of `values` for the layers from `first` to `last`. A row of `layers` is a `Layer`.

    Rows are indexed in place, since Numba counts the references to a view, at more cost than a linear model's step.
    """
    for depth in range(first, last + 1):
        at, inputs, width = layers[depth, _START], layers[depth, _INPUTS], layers[depth, _WIDTH]
        activation = layers[depth, _ACTIVATION]
        for k in range(width):
            total = weights[at + k]
            for j in range(inputs):
                total += weights[at + (1 + j) * width + k] * (X[i, j] if depth == first else values[depth - 1, j])
            values[depth, k] = activate(activation, total)


def _backward(
    X: Floats,
    i: int,
    weights: Floats,
    layers: Ints,
    first: int,
    last: int,
    values: Floats,
    errors: Floats,
    gradient: Floats,
) -> None:
    """Carry the last layer's `errors` back through the others, adding to `gradient`."""
    for depth in range(last, first - 1, -1):
        at, inputs, width = layers[depth, _START], layers[depth, _INPUTS], layers[depth, _WIDTH]
        activation = layers[depth - 1, _ACTIVATION]
        for k in range(width):
            gradient[at + k] += errors[depth, k]
        for j in range(inputs):
            row, carried, below = at + (1 + j) * width, 0.0, X[i, j] if depth == first else values[depth - 1, j]
            for k in range(width):
                gradient[row + k] += errors[depth, k] * below
                carried += errors[depth, k] * weights[row + k]
            if depth > first:
                errors[depth - 1, j] = carried * activation_slope(activation, below)
