"""The one EM loop: estimate the hidden variables from the parameters (E), then the parameters from them (M)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.criteria.kernels import gaussian

Parameters = TypeVar("Parameters")


@dataclass(frozen=True, eq=False)
class Half(Generic[Parameters]):
    """A run after `step` half-iterations: 0 is the start, an odd step is an E step, and an even one an M step."""

    step: int
    parameters: Parameters
    hidden: Array | None
    """What the latest E step found; None at the start. After an M step, it is what the parameters were fitted to."""
    objectives: tuple[float, ...]
    """At the start and after each M step so far. The last belongs to `parameters`."""
    converged: bool = False
    exhausted: bool = False
    """Whether the run ends here for want of iterations."""

    @property
    def after_e_step(self) -> bool:
        return self.step % 2 == 1

    @property
    def iteration(self) -> int:
        """How many M steps were made."""
        return self.step // 2

    @property
    def ended(self) -> bool:
        return self.converged or self.exhausted


def alternate(
    start: Parameters,
    expect: Callable[[Parameters], tuple[Array, float]],
    maximise: Callable[[Parameters, Array], Parameters],
    tolerance: float,
    most_iterations: int,
) -> Iterator[Half[Parameters]]:
    """Yield the start, and the run after each half. It ends on an E step.

    `expect` gives the hidden variables, and the objective that EM raises, such as the mean log-likelihood.
    `maximise` gives better parameters; it gets the present ones too, to start from or to keep in part.
    The run has converged once an iteration gains no more than `tolerance`, or leaves the hidden variables as they were.
    """
    hidden, objective = expect(start)
    half, converged = Half(0, start, None, (objective,)), False
    while True:
        yield half
        exhausted = not converged and half.iteration >= most_iterations
        half = Half(half.step + 1, half.parameters, hidden, half.objectives, converged, exhausted)
        yield half
        if half.ended:
            return
        parameters = maximise(half.parameters, hidden)
        # The next E step is worked out at once, since it also tells what the new parameters are worth.
        fitted_to, (hidden, objective) = hidden, expect(parameters)
        converged = not objective - half.objectives[-1] > tolerance or np.array_equal(hidden, fitted_to)
        half = Half(half.step + 1, parameters, fitted_to, (*half.objectives, objective))


def responsibilities(log_joint: Floats) -> tuple[Floats, float]:
    """A mixture's E step, from ln(wⱼ pⱼ(xᵢ)) of shape (objects, components).

    Gives each component's share of each object, and the mean log-likelihood.
    """
    top = log_joint.max(axis=1, keepdims=True)
    shares = gaussian(top - log_joint)
    totals = shares.sum(axis=1, keepdims=True)
    return shares / totals, float((top + np.log(totals)).mean())
