"""The update rules of gradient descent. Each moves the weights w in place, given the gradient g and the rate h.

    plain:      w ← w − h·g
    momentum:   w ← w − h·g + γ·Δw                  Δw is the last move
    Nesterov:   w ← w − h·g + γ·Δw                  g is taken ahead, at w + γ·Δw
    AdaGrad:    w ← w − h·g / √v                    v is the sum of all g² so far
    RMSProp:    w ← w − h·g / √v                    v is a fading mean of g²
    Adam:       w ← w − h·m / √v                    m and v are fading means of g and g²
    proximal:   w ← argmin_u ½(u − w)² + h·τ·R(u)   after any of those, if the penalty has a kink

A new rule needs a function here, a code, and a branch in `update`. descent_settings.py offers it to the user.

Momentum is from Polyak (1964) and Nesterov (1983), AdaGrad from Duchi, Hazan and Singer (2011), RMSProp from
Tieleman and Hinton (2012), Adam from Kingma and Ba (2015), and the proximal operator from Moreau (1962).
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.criteria.regularisers import proximal
from mllab.optimisers.problem import PENALISED

PLAIN = 0
MOMENTUM = 1
ADAM = 2
NESTEROV = 3
ADAGRAD = 4
RMSPROP = 5
BETA = 0.999  # Adam's mean of the squares fades by this factor.
RHO = 0.9  # RMSProp's fades by this one.
TINY = 1e-8  # This is added to a root, so that nothing is divided by zero.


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
    """This is the mean of the squared gradients, or AdaGrad's sum of them."""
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


def look_ahead(w: Floats, gamma: float, move: Floats) -> None:
    """Repeat a share γ of the last move, before the gradient is taken."""
    for j in range(len(w)):
        move[j] *= gamma
        w[j] += move[j]


def nesterov_step(w: Floats, g: Floats, rate: float, move: Floats) -> None:
    """Correct the look ahead by the gradient g that was found there."""
    for j in range(len(w)):
        move[j] -= rate * g[j]
        w[j] -= rate * g[j]


def adagrad_step(w: Floats, g: Floats, rate: float, memory: Memory) -> None:
    """Move against the gradient g, over the root of the sum of all its squares so far."""
    _, v, scales = memory
    for j in range(len(w)):
        v[j] += g[j] ** 2
        scales[j] = np.sqrt(v[j]) + TINY
        w[j] -= rate / scales[j] * g[j]


def rmsprop_step(w: Floats, g: Floats, rate: float, memory: Memory) -> None:
    """Move against the gradient g, over the root of a fading mean of its squares."""
    _, v, scales = memory
    for j in range(len(w)):
        v[j] = RHO * v[j] + (1 - RHO) * g[j] ** 2
        scales[j] = np.sqrt(v[j]) + TINY
        w[j] -= rate / scales[j] * g[j]


def adam_step(w: Floats, g: Floats, rate: float, gamma: float, memory: Memory, t: int) -> None:
    """Move against the mean of the gradient g, over its root mean square."""
    m, v, scales = memory
    m_bias = 1 - gamma**t  # Both means start from zero, so at first they are too small.
    v_bias = 1 - BETA**t
    for j in range(len(w)):
        m[j] += (1 - gamma) * (g[j] - m[j])
        v[j] += (1 - BETA) * (g[j] ** 2 - v[j])
        scales[j] = np.sqrt(v[j] / v_bias) + TINY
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
    elif optimiser.rule == NESTEROV:
        nesterov_step(w, gradient, rate, memory.velocity)
    elif optimiser.rule == ADAGRAD:
        adagrad_step(w, gradient, rate, memory)
    elif optimiser.rule == RMSPROP:
        rmsprop_step(w, gradient, rate, memory)
    elif optimiser.rule == ADAM:
        adam_step(w, gradient, rate, optimiser.gamma, memory, t)
    else:
        gradient_step(w, gradient, rate)
