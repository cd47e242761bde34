"""Optimisers are compared fairly when each gets its own best learning rate, found in one and the same way.

Of the rates …, 0.1, 0.2, 0.5, 1, 2, 5, 10, the best gives the least mean Q over the first 100 updates. A mean rewards
both a fast fall and a steady end. The powers of ten are tried first, and then the rates round the best of them.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from mllab.base.arrays import Floats
from mllab.optimisers.descent import Descent
from mllab.optimisers.gradient_loop import WEIGHTS

TRIAL_UPDATES = 100
RATES = [float(f"{digit}e{power}") for power in range(-7, 1) for digit in (1, 2, 5)] + [10.0]
# Q is taken at every third update. An odd stride sees both ends of a swing.
_STRIDE = 3


def mean_criterion(descent: Descent, start: Floats, rate: float) -> float:
    """Make a trial run at this rate. One that diverges is infinitely bad."""
    trial = replace(descent.update_by_update(), rate_from=[(0, rate)])
    trail = deque(trial.trails(start, TRIAL_UPDATES), maxlen=1).pop()
    if trail.diverged:
        return np.inf
    with np.errstate(over="ignore", invalid="ignore"):
        mean = descent.problem.criterion(trail.states[1::_STRIDE, WEIGHTS]).mean()
    return float(mean) if np.isfinite(mean) else np.inf


def fair_rate(descent: Descent, start: Floats, check_in: Callable[[], None] = lambda: None) -> float:
    @cache
    def cost(place: int) -> float:
        check_in()
        return mean_criterion(descent, start, RATES[place])

    rough = min(range(0, len(RATES), 3), key=cost)
    return RATES[min(range(max(rough - 2, 0), min(rough + 3, len(RATES))), key=cost)]
