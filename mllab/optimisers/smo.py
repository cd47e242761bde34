"""Sequential minimal optimisation solves the dual problem of every support vector method, two variables at a time.

    D(β) = Σ tᵢβᵢ − ½ ΣΣ βᵢβⱼKᵢⱼ → max,   with lowᵢ ≤ βᵢ ≤ highᵢ, and Σβ as it was at the start

No β can move alone without changing the sum, so a step raises one and lowers another by as much. Along that line D is
a parabola, whose top has a formula. At the optimum no β that may rise has a larger slope than one that may fall: those
are the KKT conditions. Variable v belongs to object v mod ℓ, so regression can give each object two.

    t  targets      ∂D/∂β  slopes      Kᵢᵢ  diagonal      rows i and j of K  K_i, K_j      each of shape (variables,)

The method is from Platt (1998), and the choice of the pair from Fan, Chen and Lin (2005).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.kernels import Kernel
from mllab.optimisers.kernel_cache import CACHE_TYPE, KernelCache, fetch_row

MOST_UPDATES = 1_000_000
_WORK_IN_A_CHUNK = 1_500_000
_FLATTEST = 1e-12
NEW_I, NEW_J, INTERCEPT, VIOLATION, DUAL = range(5)


class DualProblem(NamedTuple):
    """A problem gives each variable its target t and its bounds."""

    targets: Floats
    low: Floats
    high: Floats


class Dual(NamedTuple):
    """This is the state of the solution, with the work space of a step."""

    beta: Floats
    slopes: Floats
    low: Floats
    high: Floats
    cannot_rise: Floats
    """This is infinite where β is at its upper bound and 0 elsewhere, which spares the loops a branch."""
    cannot_fall: Floats
    diagonal: Floats
    K_i: Floats
    K_j: Floats
    gains: Floats


class Pair(NamedTuple):
    """βᵢ is to rise, and βⱼ to fall."""

    i: int
    j: int
    highest: float
    """This is the highest slope among the β that may rise."""
    lowest: float
    """This is the lowest slope among the β that may fall."""


def select_pair(dual: Dual, cache: KernelCache) -> Pair:
    """Take the steepest βᵢ that may rise, and the βⱼ whose fall gains most together with it."""
    i, highest, lowest = extreme_slopes(dual)  # KKT holds once highest ≤ lowest.
    fetch_row(cache, i, dual.K_i)
    for j in range(len(dual.beta)):
        slope = max(highest - dual.slopes[j] - dual.cannot_fall[j], 0.0)
        dual.gains[j] = slope**2 / curvature(dual.diagonal[i], dual.diagonal[j], dual.K_i[j])
    return Pair(i, _argmax(dual.gains), highest, lowest)


def curvature(K_ii: float, K_jj: float, K_ij: float) -> float:
    """The dual bends by the two objects' squared distance in the kernel's space."""
    return max(K_ii + K_jj - 2 * K_ij, _FLATTEST)


def update_pair(dual: Dual, cache: KernelCache, i: int, j: int) -> float:
    """Raise βᵢ and lower βⱼ, to the parabola's top or to a bound. Return the dual's gain."""
    slope = dual.slopes[i] - dual.slopes[j]
    bend = curvature(dual.diagonal[i], dual.diagonal[j], dual.K_i[j])
    room_i = dual.high[i] - dual.beta[i]
    room_j = dual.beta[j] - dual.low[j]
    delta = min(slope / bend, room_i, room_j)
    dual.beta[i] = dual.high[i] if delta == room_i else dual.beta[i] + delta
    dual.beta[j] = dual.low[j] if delta == room_j else dual.beta[j] - delta
    fetch_row(cache, j, dual.K_j)
    for v in range(len(dual.beta)):
        dual.slopes[v] -= delta * (dual.K_i[v] - dual.K_j[v])
    return float(delta * (slope - delta * bend / 2))


def extreme_slopes(dual: Dual) -> tuple[int, float, float]:
    """Find the steepest β that may rise, its slope, and the lowest slope of any β that may fall."""
    steepest = 0
    highest = -np.inf
    lowest = np.inf
    for v in range(len(dual.beta)):
        if dual.slopes[v] - dual.cannot_rise[v] > highest:
            steepest = v
            highest = dual.slopes[v]
        if dual.slopes[v] + dual.cannot_fall[v] < lowest:
            lowest = dual.slopes[v]
    return steepest, highest, lowest


def final_intercept(dual: Dual, estimate: float) -> float:
    """At the optimum the slope of every free β is the intercept. Average those, if there are any."""
    free = 0
    total = 0.0
    for v in range(len(dual.beta)):
        if dual.low[v] < dual.beta[v] < dual.high[v]:
            free += 1
            total += dual.slopes[v]
    return total / free if free else estimate


def _argmax(gains: Floats) -> int:
    """This is faster than Numba's own, which also looks for NaN."""
    best = 0
    largest = -1.0
    for v in range(len(gains)):
        if gains[v] > largest:
            best = v
            largest = gains[v]
    return best


def _note_bounds(dual: Dual, v: int) -> None:
    dual.cannot_rise[v] = np.inf if dual.beta[v] == dual.high[v] else 0.0
    dual.cannot_fall[v] = np.inf if dual.beta[v] == dual.low[v] else 0.0


@compiled(f"i8(UniTuple(f8[::1], {len(Dual._fields)}), {CACHE_TYPE}, f8, i8, i8, i8[:, ::1], f8[:, ::1])")
def _make_steps(
    dual_fields: Any, cache_fields: Any, tolerance: float, step: int, stop: int, pairs: Ints, log: Floats
) -> int:
    """Go on from `step` to `stop`, or until the optimum. Return the step reached."""
    dual = Dual(*dual_fields)
    cache = KernelCache(*cache_fields)
    for v in range(len(dual.beta)):
        _note_bounds(dual, v)
    while True:
        i, j, highest, lowest = select_pair(dual, cache)
        log[step, INTERCEPT] = (highest + lowest) / 2
        log[step, VIOLATION] = max(highest - lowest, 0.0)
        if not highest - lowest >= tolerance:
            log[step, INTERCEPT] = final_intercept(dual, log[step, INTERCEPT])
            return step
        if step == stop:
            return step

        gain = update_pair(dual, cache, i, j)
        _note_bounds(dual, i)
        _note_bounds(dual, j)
        step += 1
        pairs[step, 0], pairs[step, 1] = i, j
        log[step, NEW_I], log[step, NEW_J] = dual.beta[i], dual.beta[j]
        log[step, DUAL] = log[step - 1, DUAL] + gain


@dataclass(frozen=True, eq=False)
class Updates:
    """This is a run so far. Row t is the state after t updates."""

    pairs: Ints
    log: Floats
    """The columns are `NEW_I` to `DUAL`."""
    start: Floats

    @property
    def count(self) -> int:
        return len(self.pairs) - 1

    def variables_at(self, step: int) -> Floats:
        beta = self.start.copy()
        # Of repeated indices, the last assignment stands.
        beta[self.pairs[1 : step + 1].ravel()] = self.log[1 : step + 1, :INTERCEPT].ravel()
        return beta


class Smo:
    """A solver makes its steps a chunk at a time, and logs them for the timeline."""

    def __init__(self, problem: DualProblem, cache: KernelCache, tolerance: float, start: Floats | None = None) -> None:
        """Without a `start`, every β begins at zero. With one, each object must have just one variable."""
        variables = len(problem.targets)
        self._cache = cache
        self._tolerance = tolerance
        self._start = np.zeros(variables) if start is None else start
        self._count = 0
        self._pairs = np.zeros((1, 2), dtype=np.int64)
        self._log = np.zeros((1, 5))
        self._log[0, VIOLATION] = np.inf

        self.beta = self._start.copy()
        slopes = problem.targets.astype(np.float64)
        if start is not None:
            X = cache.columns.T
            pull = Kernel(*cache.kernel).sums(X, X, start[:, None])[:, 0]
            slopes -= pull
            self._log[0, DUAL] = start @ (problem.targets - pull / 2)
        self._dual = Dual(
            self.beta,
            slopes,
            problem.low,
            problem.high,
            cannot_rise=np.empty(variables),
            cannot_fall=np.empty(variables),
            diagonal=np.resize(cache.diagonal, variables),
            K_i=np.empty(variables),
            K_j=np.empty(variables),
            gains=np.empty(variables),
        )

    @property
    def updates(self) -> Updates:
        return Updates(self._pairs[: self._count + 1], self._log[: self._count + 1], self._start)

    @property
    def converged(self) -> bool:
        return not self._log[self._count, VIOLATION] >= self._tolerance

    @property
    def exhausted(self) -> bool:
        return self._count == MOST_UPDATES and not self.converged

    def advance(self) -> None:
        """Make a few milliseconds' worth of updates."""
        steps = 1 + _make_steps.affordable(_WORK_IN_A_CHUNK) // len(self.beta)
        stop = min(self._count + steps, MOST_UPDATES)
        if stop >= len(self._pairs):
            self._lengthen_log(2 * stop)
        self._count = _make_steps(
            tuple(self._dual), tuple(self._cache), self._tolerance, self._count, stop, self._pairs, self._log
        )

    def _lengthen_log(self, rows: int) -> None:
        so_far = self.updates
        self._pairs = np.empty((rows, 2), dtype=np.int64)
        self._pairs[: self._count + 1] = so_far.pairs
        self._log = np.empty((rows, so_far.log.shape[1]))
        self._log[: self._count + 1] = so_far.log
