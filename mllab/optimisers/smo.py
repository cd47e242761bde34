"""The one SMO: maximise Σ tᵢβᵢ − ½ ΣΣ βᵢβⱼ K(xᵢ, xⱼ), with each β in its own interval and Σβ as at the start.

Each update moves the pair of variables that gains most (the second-order choice of Fan, Chen and Lin).
Variable v belongs to object v mod ℓ, so regression can give each object two.
"""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.compiled import compiled
from mllab.criteria.kernels import KERNEL_TYPE, RADIAL, Kernel, kernel_value

MOST_UPDATES = 1_000_000
_WORK_IN_A_CHUNK, _NUMBERS_CACHED = 1_500_000, 25_000_000
_FLATTEST = 1e-12
NEW_I, NEW_J, INTERCEPT, VIOLATION, DUAL = range(5)


@dataclass(frozen=True, eq=False)
class Updates:
    """A run so far. Row t is the state after t updates."""

    pairs: Ints
    log: Floats
    """Columns `NEW_I` to `DUAL`."""
    start: Floats

    @property
    def count(self) -> int:
        return len(self.pairs) - 1

    def variables_at(self, step: int) -> Floats:
        beta = self.start.copy()
        # Of repeated indices, the last assignment stands.
        beta[self.pairs[1 : step + 1].ravel()] = self.log[1 : step + 1, :INTERCEPT].ravel()
        return beta


class KernelRows:
    """Rows of the Gram matrix, computed when needed. The oldest are dropped beyond 200 MB."""

    def __init__(self, kernel: Kernel, X: Floats) -> None:
        count = len(X)
        self.kernel, self.columns = kernel, np.ascontiguousarray(X.T)
        self.diagonal = kernel.diagonal(X)
        self.rows = np.empty((max(min(count, _NUMBERS_CACHED // count), 3), count))
        self.slot_of = np.full(count, -1, dtype=np.int64)
        self.owners = np.full(len(self.rows) + 1, -1, dtype=np.int64)
        """Each slot's object. The last entry is the slot that was filled last."""


class Smo:
    def __init__(
        self,
        rows: KernelRows,
        targets: Floats,
        low: Floats,
        high: Floats,
        tolerance: float,
        start: Floats | None = None,
    ) -> None:
        """Without a `start`, every β begins at zero. With one, each object must have just one variable."""
        self._rows, self._tolerance = rows, tolerance
        self._start = np.zeros(len(targets)) if start is None else start
        self.beta = self._start.copy()
        self._state = np.array([targets, low, high])
        self._pairs, self._log = np.zeros((1, 2), dtype=np.int64), np.zeros((1, 5))
        self._count, self._log[0, VIOLATION] = 0, np.inf
        if start is not None:
            pull = rows.kernel.sums(rows.columns.T, rows.columns.T, start[:, None])[:, 0]
            self._state[0] -= pull
            self._log[0, DUAL] = start @ (targets - pull / 2)

    @property
    def updates(self) -> Updates:
        return Updates(self._pairs[: self._count + 1], self._log[: self._count + 1], self._start)

    @property
    def converged(self) -> bool:
        return not self._log[self._count, VIOLATION] >= self._tolerance

    def advance(self) -> None:
        """Make a few milliseconds' worth of updates."""
        stop = min(self._count + 1 + _update_pairs.affordable(_WORK_IN_A_CHUNK) // len(self.beta), MOST_UPDATES)
        if stop >= len(self._pairs):
            pairs, log = np.empty((2 * stop, 2), dtype=np.int64), np.empty((2 * stop, self._log.shape[1]))
            pairs[: self._count + 1], log[: self._count + 1] = self.updates.pairs, self.updates.log
            self._pairs, self._log = pairs, log
        rows = self._rows
        cache = (rows.columns, rows.diagonal, rows.rows, rows.slot_of, rows.owners)
        self._count = _update_pairs(
            (*rows.kernel,), cache, self._state, self.beta, self._tolerance, self._count, stop, self._pairs, self._log
        )


Cache = tuple[Floats, Floats, Floats, Ints, Ints]


def _row(kernel: tuple[int, float, float, int], cache: Cache, index: int, spared: int) -> Floats:
    """The kernel between one object and all. The row of object `spared` stays in the cache."""
    columns, _, rows, slot_of, owners = cache
    if slot_of[index] < 0:
        slot = (owners[-1] + 1) % len(rows)
        slot = (slot + 1) % len(rows) if owners[slot] == spared else slot
        if owners[slot] >= 0:
            slot_of[owners[slot]] = -1
        owners[-1], owners[slot], slot_of[index] = slot, index, slot
        row = rows[slot]
        row[:] = 0.0
        for column in columns:
            own = column[index]
            for k in range(len(row)):
                row[k] += (column[k] - own) ** 2 if kernel[0] == RADIAL else column[k] * own
        for k in range(len(row)):
            row[k] = kernel_value(kernel, row[k])
    result: Floats = rows[slot_of[index]]
    return result


def _barred(value: float, bound: float) -> float:
    return np.inf if value == bound else 0.0


@compiled(
    f"i8({KERNEL_TYPE}, Tuple((f8[:, ::1], f8[::1], f8[:, ::1], i8[::1], i8[::1])), f8[:, ::1], f8[::1], f8, i8, i8,"
    "i8[:, ::1], f8[:, ::1])"
)
def _update_pairs(
    kernel: tuple[int, float, float, int],
    cache: Cache,
    state: Floats,
    beta: Floats,
    tolerance: float,
    step: int,
    stop: int,
    pairs: Ints,
    log: Floats,
) -> int:
    """Go on from `step` to `stop`, or until the optimum. Returns the step reached."""
    slopes, low, high, diagonal = state[0], state[1], state[2], cache[1]
    count, gains = len(diagonal), np.empty(len(beta))
    # Infinite where a variable is at its bound, which spares the loops below their branches.
    cannot_rise, cannot_fall = np.empty(len(beta)), np.empty(len(beta))
    for v in range(len(beta)):
        cannot_rise[v], cannot_fall[v] = _barred(beta[v], high[v]), _barred(beta[v], low[v])
    while True:
        # At the optimum, no variable that may rise has a larger slope than one that may fall.
        i, top, bottom = 0, -np.inf, np.inf
        for v in range(len(beta)):
            if slopes[v] - cannot_rise[v] > top:
                i, top = v, slopes[v]
            if slopes[v] + cannot_fall[v] < bottom:
                bottom = slopes[v]
        log[step, INTERCEPT], log[step, VIOLATION] = (top + bottom) / 2, max(top - bottom, 0.0)
        if not top - bottom >= tolerance:
            free, total = 0, 0.0
            for v in range(len(beta)):
                if low[v] < beta[v] < high[v]:
                    free, total = free + 1, total + slopes[v]
            log[step, INTERCEPT] = total / free if free else log[step, INTERCEPT]
            return step
        if step == stop:
            return step

        row_i, own = _row(kernel, cache, i % count, -2), diagonal[i % count]
        for first in range(0, len(beta), count):
            part, barred, gain = slopes[first:], cannot_fall[first:], gains[first:]
            for k in range(count):
                gain[k] = max(top - part[k] - barred[k], 0.0) ** 2 / max(own + diagonal[k] - 2 * row_i[k], _FLATTEST)
        j, best = 0, -1.0
        for v in range(len(beta)):
            if gains[v] > best:
                j, best = v, gains[v]
        bend = max(own + diagonal[j % count] - 2 * row_i[j % count], _FLATTEST)
        row_j, rise = _row(kernel, cache, j % count, i % count), top - slopes[j]
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        move = min(rise / bend, room_i, room_j)
        beta[i] = high[i] if move == room_i else beta[i] + move
        beta[j] = low[j] if move == room_j else beta[j] - move
        for v in (i, j):
            cannot_rise[v], cannot_fall[v] = _barred(beta[v], high[v]), _barred(beta[v], low[v])
        for first in range(0, len(beta), count):
            part = slopes[first : first + count]
            for k in range(count):
                part[k] -= move * (row_i[k] - row_j[k])
        step += 1
        pairs[step, 0], pairs[step, 1], log[step, NEW_I], log[step, NEW_J] = i, j, beta[i], beta[j]
        log[step, DUAL] = log[step - 1, DUAL] + move * (rise - move * bend / 2)
