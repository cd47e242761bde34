"""Optimisers are compared fairly when each gets its own best learning rate, found in one and the same way.

Of the rates …, 0.1, 0.2, 0.5, 1, 2, 5, 10, the best gives the least mean Q over the first 100 updates. A mean rewards
both a fast fall and a steady end. The powers of ten are tried first, from the largest down to one that is merely too
slow, and then the rates round the best of them. Q is never negative, so a trial ends once its sum is too large to win.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.optimisers.descent import Descent
from mllab.optimisers.gradient_loop import WEIGHTS, Checkpoints

TRIAL_UPDATES = 100
RATES = [float(f"{digit}e{power}") for power in range(-7, 1) for digit in (1, 2, 5)] + [10.0]
# Q is taken at every third update. An odd stride sees both ends of a swing.
_TAKEN = np.arange(1, TRIAL_UPDATES + 1, 3)
_STAGES = (0, 16, 46, TRIAL_UPDATES)
"""A trial may be given up after these updates."""


class _Trial(NamedTuple):
    total: float
    """This is the sum of Q. It is infinite if the run diverged or was given up."""
    criteria: Floats
    """These are the values of Q that were taken. A run that diverged has only infinity."""


def _trial(descent: Descent, start: Floats, rate: float, to_beat: float) -> _Trial:
    descent = replace(descent.update_by_update(), rate_from=[(0, rate)])
    state = np.zeros((3, len(start)))
    state[WEIGHTS] = start
    criteria = np.empty(0)
    for done, stop in pairwise(_STAGES):
        updates = _TAKEN[(done < _TAKEN) & (stop >= _TAKEN)]
        kept = Checkpoints(updates, np.zeros((len(updates), *state.shape)))
        if descent.advance(state, done, stop, kept) < stop - done:
            return _Trial(np.inf, np.array([np.inf]))
        criteria = np.append(criteria, descent.problem.criterion(kept.states[:, WEIGHTS]))
        if not criteria.sum() <= to_beat:
            return _Trial(np.inf, criteria)
    return _Trial(float(criteria.sum()), criteria)


def fair_rate(descent: Descent, start: Floats, check_in: Callable[[], None] = lambda: None) -> float:
    totals: dict[int, float] = {}
    with np.errstate(over="ignore", invalid="ignore"):
        at_start = descent.problem.criterion(start[None])

    def is_too_slow(place: int) -> bool:
        """Try a rate. If Q falls steadily and yet loses, a smaller rate would only fall more slowly."""
        check_in()
        least = min(totals.values(), default=np.inf)
        with np.errstate(over="ignore", invalid="ignore"):
            trial = _trial(descent, start, RATES[place], least)
            falls = bool((np.diff(trial.criteria, prepend=at_start) < 0).all())
        totals[place] = trial.total
        return falls and trial.total > least

    def best() -> int:
        return min(sorted(totals), key=totals.__getitem__)

    for place in range(len(RATES) - 1, -1, -3):
        if is_too_slow(place):
            break
    rough = best()
    for place in range(min(rough + 2, len(RATES) - 1), max(rough - 3, -1), -1):
        if place != rough and is_too_slow(place) and place < best():
            break
    return RATES[best()]
