"""The one EM loop: estimate the hidden variables from the parameters (E), then the parameters from them (M)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.criteria.kernels import gaussian

Parameters = TypeVar("Parameters")


@dataclass(frozen=True, eq=False)
class EmState(Generic[Parameters]):
    """A run stands so after a step. Step 0 is the start, an odd step is an E step, and an even one an M step."""

    step: int
    parameters: Parameters
    objectives: tuple[float, ...]
    """There is one for the start, and one for each M step so far. The last belongs to `parameters`."""
    converged: bool = False
    exhausted: bool = False
    """An exhausted run ends here for want of iterations."""

    @property
    def after_e_step(self) -> bool:
        return self.step % 2 == 1

    @property
    def iteration(self) -> int:
        """So many M steps were made."""
        return self.step // 2

    @property
    def ended(self) -> bool:
        return self.converged or self.exhausted


def run_em(
    start: Parameters,
    e_step: Callable[[Parameters], tuple[Array, float]],
    m_step: Callable[[Parameters, Array], Parameters],
    tolerance: float,
    most_iterations: int,
) -> Iterator[EmState[Parameters]]:
    """Yield the start, and the state after each E step and each M step. The run ends on an E step.

    `e_step` gives the hidden variables, and the objective that EM raises, such as the mean log-likelihood.
    `m_step` gives better parameters; it gets the present ones too, to start from or to keep in part.
    The run has converged once an iteration gains no more than `tolerance`, or leaves the hidden variables as they were.
    The states do not keep the hidden variables, which would fill the memory, and follow from the parameters.
    """
    parameters = start
    hidden, objective = e_step(parameters)
    objectives: tuple[float, ...] = (objective,)
    converged = False
    for iteration in range(most_iterations + 1):
        yield EmState(2 * iteration, parameters, objectives)
        exhausted = not converged and iteration == most_iterations
        yield EmState(2 * iteration + 1, parameters, objectives, converged, exhausted)
        if converged or exhausted:
            return
        parameters = m_step(parameters, hidden)
        # The next E step is worked out at once, since it also tells what the new parameters are worth.
        hidden_before = hidden
        hidden, objective = e_step(parameters)
        has_gained = objective - objectives[-1] > tolerance
        converged = not has_gained or np.array_equal(hidden, hidden_before)
        objectives = (*objectives, objective)


def responsibilities(log_joint: Floats) -> tuple[Floats, float]:
    """Apply Bayes' rule to ln(wⱼ·pⱼ(xᵢ)). Give the shares gᵢⱼ, and the mean log-likelihood."""
    top = log_joint.max(axis=1, keepdims=True)
    joint = gaussian(top - log_joint)  # This is exp(log_joint − top), which cannot overflow.
    totals = joint.sum(axis=1, keepdims=True)
    log_likelihood = (top + np.log(totals)).mean()
    return joint / totals, float(log_likelihood)
