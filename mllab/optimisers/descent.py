"""Gradient descent as a replayable run: which objects and rate each step takes, and a trail of checkpoints."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.optimisers.gradient_loop import PLAIN, WEIGHTS, run_updates
from mllab.optimisers.problem import Problem

_WORK_IN_A_CHUNK = 4_000_000
_MOST_CHECKPOINTS, _MOST_NUMBERS_KEPT = 3000, 240_000
_DECAY_STEPS = 100


@dataclass(frozen=True, eq=False)
class Trail:
    """A run so far. Steps between its checkpoints are replayed."""

    steps: Ints
    states: Floats
    """Shape (checkpoints, rows, weights): the weights, then what the optimiser remembers."""
    last_step: int
    descent: "Descent | None" = None
    diverged: bool = False

    @staticmethod
    def growing(start: Floats, iterates: Iterable[Floats]) -> Iterator["Trail"]:
        """The trails of a short run that keeps every step."""
        path = []
        for weights in chain([start], iterates):
            path.append(weights)
            yield Trail(np.arange(len(path)), np.array(path)[:, None], len(path) - 1)

    def weights_at(self, step: int) -> Floats:
        nearest = np.searchsorted(self.steps, step, side="right") - 1
        state: Floats = self.states[nearest].copy()
        if self.descent and self.steps[nearest] < step:
            self.descent.advance(state, int(self.steps[nearest]), step)
        weights: Floats = state[WEIGHTS]
        return weights

    def path_to(self, step: int) -> tuple[Ints, Floats]:
        earlier = np.searchsorted(self.steps, step)
        weights = np.vstack([self.states[:earlier, WEIGHTS], self.weights_at(step)])
        return np.append(self.steps[:earlier], step), weights


@dataclass(frozen=True, eq=False)
class Descent:
    problem: Problem
    rule: int = PLAIN
    memory: float = 0.0
    batch: int = 0
    """Objects drawn at random, with replacement, for each step; 0 takes them all."""
    rate_from: Sequence[tuple[int, float]] = ((0, 0.0),)
    """Steps in order, each with the learning rate that holds after it."""
    decay: float = 0.0
    """The rate is divided by (1 + t/100) to this power."""
    seed: int = 0

    def trails(self, start: Floats, steps: int) -> Iterator[Trail]:
        """The run from `start`, longer by a few milliseconds' work each time."""
        count = min(max(_MOST_NUMBERS_KEPT // (3 * len(start)), 20), _MOST_CHECKPOINTS)
        # Denser at the start, where the weights move most.
        spread = np.arange(steps + 1) if steps <= count else np.linspace(0, 1, count) ** 1.5 * steps
        kept = np.unique(spread.round().astype(np.int64))
        states = np.zeros((len(kept), 3, len(start)))
        states[0, WEIGHTS] = start
        state, done = states[0].copy(), 0
        cost = (self.batch or self.problem.objects) * (len(start) + 10) + 4 * len(start)
        while done < steps:
            stop = min(done + 1 + run_updates.affordable(_WORK_IN_A_CHUNK) // cost, steps)
            first = np.searchsorted(kept, done, side="right")
            done += self.advance(state, done, stop, kept[first:], states[first:])[0]
            reached = np.searchsorted(kept, done, side="right")
            yield Trail(kept[:reached], states[:reached], done, self, diverged=done < stop)
            if done < stop:
                return

    def rates(self, start: int, stop: int) -> Floats:
        """The learning rate of each update after `start`, up to `stop`."""
        steps = np.arange(start, stop)
        firsts, rates = np.array(self.rate_from).T
        current: Floats = rates[np.searchsorted(firsts, steps, side="right") - 1]
        return current / (1 + steps / _DECAY_STEPS) ** self.decay

    def batches(self, start: int, stop: int) -> Ints:
        if not self.batch:
            return np.arange(self.problem.objects)[None]
        # The generator jumps straight to any step, so a replay draws what the run drew.
        generator = np.random.Generator(np.random.PCG64(self.seed).advance(start * self.batch))
        return (generator.random((stop - start, self.batch)) * self.problem.objects).astype(np.int64)

    def batch_of(self, step: int) -> Ints | None:
        """None where every step takes all the objects."""
        return self.batches(step - 1, step)[0] if self.batch else None

    def advance(
        self,
        state: Floats,
        start: int,
        stop: int,
        record_steps: Ints | None = None,
        records: Floats | None = None,
        batches: Ints | None = None,
    ) -> tuple[int, Floats]:
        """Update `state` in place. Returns the number of finite updates, and the last one's gradient."""
        problem, gradient = self.problem, np.zeros(state.shape[1])
        made = run_updates(
            problem.X,
            problem.y.astype(np.float64),
            (np.array(problem.sizes, dtype=np.int64), problem.activation, problem.dual, problem.roles),
            (*problem.risk,),
            (problem.regulariser, problem.tau, problem.mu),
            (self.rule, self.memory, self._largest_weight),
            start,
            self.rates(start, stop),
            self.batches(start, stop) if batches is None else batches,
            state,
            gradient,
            np.arange(0) if record_steps is None else record_steps,
            np.empty((0, 0, 0)) if records is None else records,
        )
        return made, gradient

    def gradient(self, weights: Floats, objects: Ints | None = None) -> Floats:
        """Of the criterion on these objects, or on all. A kinked penalty has its own step, and is left out."""
        state = np.zeros((3, len(weights)))
        state[WEIGHTS] = weights
        batches = None if objects is None else objects[None]
        return Descent(self.problem).advance(state, 0, 1, batches=batches)[1]

    @cached_property
    def _largest_weight(self) -> float:
        return 1e12 * (1 + float(np.abs(self.problem.y).max()))
