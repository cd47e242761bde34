"""The update rules of gradient descent. Each moves the weights w in place, given the gradient g and the rate h.

    plain:      w ← w − h·g
    momentum:   w ← w − h·g + γ·Δw                  Δw is the last move
    Adam:       w ← w − h·m / √v                    m and v are fading means of g and g²
    proximal:   w ← argmin_u ½(u − w)² + h·τ·R(u)   after any of those, if the penalty has a kink

A new rule needs a function here, a code, and a branch in `update`. descent_settings.py offers it to the user.

Momentum is from Polyak (1964), Adam from Kingma and Ba (2015), and the proximal operator from Moreau (1962).
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.regularisers import proximal
from mllab.optimisers.problem import PENALISED

PLAIN = 0
MOMENTUM = 1
ADAM = 2
_BETA = 0.999  # Adam's mean of the squares fades by this factor.


class Optimiser(NamedTuple):
    rule: int
    gamma: float
    """A step keeps this share of its past direction."""


class Penalty(NamedTuple):
    """The penalty is τ·R(w), over the weights whose role is `PENALISED`."""

    roles: Ints
    regulariser: int
    tau: float
    mu: float


class Memory(NamedTuple):
    """An optimiser remembers these numbers, one for each weight, from one update to the next."""

    velocity: Floats
    """This is the last move, or Adam's mean of the gradients."""
    squares: Floats
    """This is the mean of the squared gradients."""
    scales: Floats
    """An adaptive rule divides each weight's rate by its scale. Other rules leave it at 1."""


def gradient_step(w: Floats, g: Floats, rate: float) -> None:
    """Move against the gradient g: w ← w − h·g."""
    for j in range(len(w)):
        w[j] -= rate * g[j]


def momentum_step(w: Floats, g: Floats, rate: float, gamma: float, last_move: Floats) -> None:
    """Move against the gradient g, and repeat a share γ of the last move."""
    for j in range(len(w)):
        moved = w[j] - rate * g[j] + gamma * last_move[j]
        last_move[j] = moved - w[j]
        w[j] = moved


def adam_step(w: Floats, g: Floats, rate: float, gamma: float, memory: Memory, t: int) -> None:
    """Move against the mean of the gradient g, over its root mean square."""
    m, v, scales = memory
    m_bias = 1 - gamma**t  # Both means start from zero, so at first they are too small.
    v_bias = 1 - _BETA**t
    for j in range(len(w)):
        m[j] += (1 - gamma) * (g[j] - m[j])
        v[j] += (1 - _BETA) * (g[j] ** 2 - v[j])
        scales[j] = np.sqrt(v[j] / v_bias) + 1e-8
        w[j] -= rate / scales[j] * (m[j] / m_bias)


def proximal_step(w: Floats, penalty: Penalty, rate: float, scales: Floats) -> None:
    """Shrink each weight towards zero by the penalty. A small one lands exactly on zero."""
    for j in range(len(w)):
        if penalty.roles[j] == PENALISED:
            amount = rate / scales[j] * penalty.tau
            w[j] = proximal(penalty.regulariser, w[j], amount, penalty.mu)


def update(optimiser: Optimiser, w: Floats, gradient: Floats, rate: float, memory: Memory, t: int) -> None:
    """Make update number t, counted from 1, by the optimiser's rule."""
    if optimiser.rule == MOMENTUM:
        momentum_step(w, gradient, rate, optimiser.gamma, memory.velocity)
    elif optimiser.rule == ADAM:
        adam_step(w, gradient, rate, optimiser.gamma, memory, t)
    else:
        gradient_step(w, gradient, rate)
