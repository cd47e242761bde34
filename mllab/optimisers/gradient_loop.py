"""The one gradient loop serves every layered model: find the gradient on a batch, and update the weights.

    Q(w) = Σ over the terms of λ · mean loss + τ·R(w)
    g    = ∇Q, with each mean taken over the batch alone

Most criteria have one term, the loss of the answers. Others add one for unlabelled objects or for reconstructions.
The gradient is in backpropagation.py, and the updates are in update_rules.py.

Stochastic gradient descent is from Robbins and Monro (1951).
"""

from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.losses import SLOPE, square
from mllab.criteria.regularisers import is_kinked, penalty_term
from mllab.criteria.risk import RISK_TYPE, object_slopes
from mllab.criteria.unlabelled import UNLABELLED_RISK_TYPE, fill_probabilities, unlabelled_slopes
from mllab.optimisers.backpropagation import backward, bias, forward, layer_at, link
from mllab.optimisers.problem import FROZEN, PENALISED, RESTORED, UNLABELLED, Problem
from mllab.optimisers.update_rules import (
    MOMENTUM,
    NESTEROV,
    Memory,
    Optimiser,
    Penalty,
    look_ahead,
    proximal_step,
    update,
)

WEIGHTS, VELOCITY, SQUARES = range(3)


class Objective(NamedTuple):
    """This is a `Problem` in the arrays and numbers that compiled code takes."""

    X: Floats
    y: Floats
    c: Floats
    """Each object's loss is multiplied by this weight, which is 1 unless the classes are weighted."""
    route: Ints
    restoring_route: Ints
    """In both routes, a row is a `Layer`."""
    dual: bool
    risk: tuple[int, int, float]
    unlabelled_risk: tuple[int, float, Floats, Floats]
    penalty: tuple[Ints, int, float, float]
    largest_weight: float
    """A run has diverged once a weight is this large."""
    senders: Ints
    """For dropout, each weight has the number of the neuron that it leads out of."""


class Schedule(NamedTuple):
    """A schedule has a row for each update to make."""

    updates_before: int
    rates: Floats
    batches: Ints
    """A row has each term's objects in turn. A single row serves every update."""
    kinds: Ints
    bounds: Ints
    """Term number n is of kinds[n], and has the places from bounds[n] up to bounds[n + 1] in a batch."""
    term_weights: Floats
    """The last row also holds for any later updates."""
    masks: Floats
    """With dropout, a row has the factor of each sender's value. Without it there are no rows."""


class Checkpoints(NamedTuple):
    """The state after each of these updates is to be kept."""

    updates: Ints
    states: Floats


class Scratch(NamedTuple):
    """The loop makes no arrays of its own, and works in these."""

    gradient: Floats
    """It is left as the last update found it."""
    scales: Floats
    thinned: Floats
    neurons: Floats
    """These are three tables of shape (1 + layers, neurons): z, δ, and one to spare."""


def scratch_for(problem: Problem) -> Scratch:
    weights = len(problem.roles)
    depth = max(len(problem.route), len(problem.restoring_route))
    return Scratch(np.zeros(weights), np.ones(weights), np.empty(weights), np.empty((3, 1 + depth, max(problem.sizes))))


class Network(NamedTuple):
    """These arrays are what backpropagation works on."""

    layers: Ints
    w: Floats
    z: Floats
    delta: Floats
    gradient: Floats
    outputs: Floats
    slopes: Floats
    """These two are the last layer's rows of z and delta."""
    probabilities: Floats
    shares: Floats
    """These two have room for each class's probability, and for its mean over a batch of unlabelled objects."""


Packed = tuple[Any, ...]
_OBJECTIVE_TYPE = (
    f"Tuple((f8[:, ::1], f8[::1], f8[::1], i8[:, ::1], i8[:, ::1], b1, {RISK_TYPE}, {UNLABELLED_RISK_TYPE},"
    "Tuple((i8[::1], i8, f8, f8)), f8, i8[::1]))"
)
_SCHEDULE_TYPE = "Tuple((i8, f8[::1], i8[:, ::1], i8[::1], i8[::1], f8[:, ::1], f8[:, ::1]))"
_CHECKPOINTS_TYPE = "Tuple((i8[::1], f8[:, :, ::1]))"
_SCRATCH_TYPE = "Tuple((f8[::1], f8[::1], f8[::1], f8[:, :, ::1]))"
_SIGNATURE = (
    f"i8({_OBJECTIVE_TYPE}, {_SCHEDULE_TYPE}, Tuple((i8, f8)), f8[:, ::1], {_SCRATCH_TYPE}, {_CHECKPOINTS_TYPE})"
)


def add_loss_gradient(net: Network, Q: Objective, batch: Ints, weight: float) -> None:
    """Add up the gradients of the losses of the objects in the batch."""
    for i in batch:
        answer(net, Q.X, i)
        object_slopes(Q.risk, net.outputs, Q.y[i], 0.0, net.slopes)  # These are ∂L/∂output.
        backpropagate(net, weight * Q.c[i])  # A linear model adds ∂L/∂output · xᵢ.


def add_dual_gradient(net: Network, Q: Objective, batch: Ints, weight: float) -> None:
    """Since w = Σ βᵢφ(xᵢ), a step along φ(xᵢ) changes only βᵢ and the intercept."""
    layer = layer_at(net.layers, 0)
    for i in batch:
        answer(net, Q.X, i)  # X is the Gram matrix, so the output is w₀ + Σⱼ βⱼ·K(xⱼ, xᵢ).
        object_slopes(Q.risk, net.outputs, Q.y[i], 0.0, net.slopes)
        for k in range(layer.width):
            net.gradient[bias(layer, k)] += weight * Q.c[i] * net.slopes[k]
            net.gradient[link(layer, i, k)] += weight * Q.c[i] * net.slopes[k]


def add_reconstruction_gradient(net: Network, Q: Objective, batch: Ints, weight: float) -> None:
    """Add the gradient of each object's squared distance from its reconstruction."""
    for i in batch:
        answer(net, Q.X, i)
        for k in range(len(net.outputs)):
            net.slopes[k] = square(net.outputs[k] - Q.X[i, k], SLOPE)
        backpropagate(net, weight)


def add_unlabelled_gradient(net: Network, Q: Objective, batch: Ints, weight: float) -> None:
    """Find each class's share of the batch, and then push the boundary from each object."""
    net.shares[:] = 0.0
    for i in batch:
        answer(net, Q.X, i)
        fill_probabilities(net.outputs, net.probabilities)
        for k in range(len(net.shares)):
            net.shares[k] += net.probabilities[k] / len(batch)
    for i in batch:
        answer(net, Q.X, i)
        fill_probabilities(net.outputs, net.probabilities)
        unlabelled_slopes(Q.unlabelled_risk, net.outputs, net.probabilities, net.shares, net.slopes)
        backpropagate(net, weight)


def answer(net: Network, X: Floats, i: int) -> None:
    """Compute the outputs for object i."""
    for j in range(X.shape[1]):
        net.z[0, j] = X[i, j]
    forward(net.layers, net.w, net.z)


def backpropagate(net: Network, weight: float) -> None:
    """Add the gradient of the object last answered, given the slopes of its loss."""
    for k in range(len(net.slopes)):
        net.slopes[k] *= weight
    backward(net.layers, net.w, net.z, net.delta, net.gradient)


def drop_out(values: Floats, mask: Floats, senders: Ints, thinned: Floats) -> None:
    """Scale each link by its sender's mask: 0 if that is dropped, and else 1/(1 − p)."""
    for j in range(len(values)):  # The values are the weights, and later their gradient.
        thinned[j] = mask[senders[j]] * values[j]


def average_and_penalise(gradient: Floats, objects: int, w: Floats, penalty: Penalty) -> None:
    """Turn the sum over the objects into a mean, and add τ·R′(w) unless R has a kink."""
    roles, regulariser, tau, mu = penalty
    for j in range(len(w)):
        gradient[j] = 0.0 if roles[j] == FROZEN else gradient[j] / objects
        if roles[j] == PENALISED and not is_kinked(regulariser):
            gradient[j] += tau * penalty_term(regulariser, w[j], SLOPE, mu, 0.0)


@compiled(_SIGNATURE, allocates=False)
def run_updates(
    an_objective: Packed, a_schedule: Packed, an_optimiser: Packed, state: Floats, a_scratch: Packed, kept: Packed
) -> int:
    """Update `state` as scheduled, and return how many updates were made before any diverged.

    A Numba signature has only plain tuples, so they are named here.
    """
    objective = Objective(*an_objective)
    schedule = Schedule(*a_schedule)
    optimiser = Optimiser(*an_optimiser)
    checkpoints = Checkpoints(*kept)
    work = Scratch(*a_scratch)
    penalty = Penalty(*objective.penalty)
    w = state[WEIGHTS]
    gradient = work.gradient
    memory = Memory(state[VELOCITY], state[SQUARES], work.scales)
    has_dropout = len(schedule.masks) > 0
    predictor = _network(objective.route, work.thinned if has_dropout else w, gradient, work.neurons)
    restorer = _network(objective.restoring_route, w, gradient, work.neurons)
    batch_size = schedule.batches.shape[1]
    recorded = 0

    for row in range(len(schedule.rates)):
        if optimiser.rule == NESTEROV:
            look_ahead(w, optimiser.gamma, memory.velocity)
        for j in range(len(w)):
            gradient[j] = 0.0
        if has_dropout:
            drop_out(w, schedule.masks[row], objective.senders, work.thinned)
        objects = schedule.batches[min(row, len(schedule.batches) - 1)]
        term_weights = schedule.term_weights[min(row, len(schedule.term_weights) - 1)]
        for term in range(len(schedule.kinds)):
            batch = objects[schedule.bounds[term] : schedule.bounds[term + 1]]
            weight = term_weights[term] * batch_size / len(batch)
            if schedule.kinds[term] == UNLABELLED:
                add_unlabelled_gradient(predictor, objective, batch, weight)
            elif schedule.kinds[term] == RESTORED:
                add_reconstruction_gradient(restorer, objective, batch, weight)
            elif objective.dual:
                add_dual_gradient(predictor, objective, batch, weight)
            else:
                add_loss_gradient(predictor, objective, batch, weight)
        if has_dropout:
            drop_out(gradient, schedule.masks[row], objective.senders, gradient)
        average_and_penalise(gradient, batch_size, w, penalty)

        t = schedule.updates_before + row + 1
        update(optimiser, w, gradient, schedule.rates[row], memory, t)
        if is_kinked(penalty.regulariser):
            _shrink(optimiser, w, penalty, schedule.rates[row], memory)
        if _has_diverged(w, objective.largest_weight):
            return row
        if recorded < len(checkpoints.updates) and checkpoints.updates[recorded] == t:
            _record(state, checkpoints.states, recorded)
            recorded += 1
    return len(schedule.rates)


def _network(layers: Ints, w: Floats, gradient: Floats, neurons: Floats) -> Network:
    z = neurons[0]
    delta = neurons[1]
    spare = neurons[2]
    last = len(layers)
    width = layer_at(layers, last - 1).width if last else 0
    return Network(
        layers, w, z, delta, gradient, z[last, :width], delta[last, :width], spare[0, :width], spare[1, :width]
    )


def _shrink(optimiser: Optimiser, w: Floats, penalty: Penalty, rate: float, memory: Memory) -> None:
    """Take the proximal step, which momentum counts as part of the last move."""
    keeps_its_move = optimiser.rule in (MOMENTUM, NESTEROV)
    if keeps_its_move:
        for j in range(len(w)):
            memory.velocity[j] -= w[j]
    proximal_step(w, penalty, rate, memory.scales)
    if keeps_its_move:
        for j in range(len(w)):
            memory.velocity[j] += w[j]


def _has_diverged(w: Floats, largest: float) -> bool:
    """A weight that is NaN counts as too large."""
    diverged = False
    for j in range(len(w)):
        diverged |= not abs(w[j]) < largest
    return diverged


def _record(state: Floats, states: Floats, place: int) -> None:
    for row in range(len(state)):
        for j in range(state.shape[1]):
            states[place, row, j] = state[row, j]
