"""A run of gradient descent can be replayed: each step's objects and rate are fixed, and checkpoints are kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.optimisers.gradient_loop import (
    VELOCITY,
    WEIGHTS,
    Checkpoints,
    Objective,
    Schedule,
    Scratch,
    run_updates,
    scratch_for,
)
from mllab.optimisers.problem import Layer, Problem
from mllab.optimisers.update_rules import NESTEROV, PLAIN, Optimiser, Penalty

_WORK_IN_A_CHUNK = 4_000_000
_MOST_CHECKPOINTS = 3000
_MOST_NUMBERS_KEPT = 240_000
_DECAY_STEPS = 100
_DROPOUT_STREAM = 1
_NO_CHECKPOINTS = Checkpoints(np.arange(0), np.empty((0, 0, 0)))


@dataclass(frozen=True, eq=False)
class Trail:
    """A trail is a run so far. Steps between its checkpoints are replayed."""

    steps: Ints
    states: Floats
    """The shape is (checkpoints, rows, weights): the weights, then what the optimiser remembers."""
    last_step: int
    descent: "Descent | None" = None
    diverged: bool = False

    @staticmethod
    def growing(start: Floats, iterates: Iterable[Floats]) -> Iterator["Trail"]:
        """Yield the trails of a short run that keeps every step."""
        path = []
        for weights in chain([start], iterates):
            path.append(weights)
            yield Trail(np.arange(len(path)), np.array(path)[:, None], len(path) - 1)

    def state_at(self, step: int) -> Floats:
        nearest = np.searchsorted(self.steps, step, side="right") - 1
        state: Floats = self.states[nearest].copy()
        if self.descent and self.steps[nearest] < step:
            self.descent.advance(state, int(self.steps[nearest]), step)
        return state

    def weights_at(self, step: int) -> Floats:
        weights: Floats = self.state_at(step)[WEIGHTS]
        return weights

    def weights_along(self, steps: Ints) -> Floats:
        return np.array([self.weights_at(min(step, self.last_step)) for step in steps])

    def sketch(self) -> tuple[Ints, Floats]:
        """Give a few checkpoints over the whole run, and the weights at each. A costly criterion gets fewer."""
        problem = self.descent.problem if self.descent else None
        costly = problem and problem.objects * len(problem.roles) > _WORK_IN_A_CHUNK / 10
        chosen = evenly_chosen(len(self.steps), 12 if costly else 50)
        return self.steps[chosen], self.states[chosen, WEIGHTS]

    def path_to(self, step: int) -> tuple[Ints, Floats]:
        earlier = np.searchsorted(self.steps, step)
        weights = np.vstack([self.states[:earlier, WEIGHTS], self.weights_at(step)])
        return np.append(self.steps[:earlier], step), weights

    def after(self, earlier: "Trail") -> "Trail":
        """Join this to a run that kept every step, and ended where this one starts."""
        states = np.concatenate([earlier.states[:-1].repeat(self.states.shape[1], axis=1), self.states])
        return replace(self, steps=np.append(earlier.steps[:-1], self.steps), states=states)

    def failure(self, step: int, criterion: Callable[[Floats], Floats]) -> str:
        """Say why the descent is of no use, if this is its last step and something is wrong."""
        if step < self.last_step or not self.descent:
            return ""
        advice = "Lower the learning rate, or standardise the features."
        if self.diverged:
            return f"The weights grow without bound, so the run stops at step {step:,}. {advice}"
        start, end = self.weights_at(self.descent.first_step), self.weights_at(step)
        with np.errstate(over="ignore", invalid="ignore"):
            *first, last = criterion(np.array([start, 0 * end, end]))
        if not last <= 3 * max(first) + 1e-9:
            return f"The steps overshoot: Q rose from {number(first[0])} to {number(last)}. {advice}"
        return ""


@dataclass(frozen=True, eq=False)
class Descent:
    problem: Problem
    rule: int = PLAIN
    memory: float = 0.0
    batch: int = 0
    """So many objects are drawn, with replacement, for each update and term. With 0, or too few, all are taken."""
    rate_from: Sequence[tuple[int, float]] = ((0, 0.0),)
    """These are steps in order, each with the learning rate that holds after it."""
    decay: float = 0.0
    """The rate is divided by (1 + t/100) to this power."""
    seed: int = 0
    stride: int = 1
    """One step has this many updates, which is more than one where a step is an epoch."""
    first_step: int = 0
    """Some other training took this many steps before."""
    dropout: float = 0.0
    """Each update leaves out each hidden neuron with this chance, for its whole batch."""

    def trails(self, start: Floats, steps: int) -> Iterator[Trail]:
        """Yield the run from `start`, longer by a few milliseconds' work each time."""
        count = min(max(_MOST_NUMBERS_KEPT // (3 * len(start)), 20), _MOST_CHECKPOINTS)
        # Denser at the start, where the weights move most.
        spread = np.arange(steps + 1) if steps <= count else np.linspace(0, 1, count) ** 1.5 * steps
        kept = self.first_step + np.unique(spread.round().astype(np.int64))
        states = np.zeros((len(kept), 3, len(start)))
        states[0, WEIGHTS] = start
        state = states[0].copy()
        done = self.first_step
        cost = self.stride * (sum(self._counts) * (len(start) + 10) + 4 * len(start))
        while done < kept[-1]:
            stop = min(done + 1 + run_updates.affordable(_WORK_IN_A_CHUNK) // cost, int(kept[-1]))
            first = np.searchsorted(kept, done, side="right")
            done += self.advance(
                state, done, stop, Checkpoints((kept[first:] - self.first_step) * self.stride, states[first:])
            )
            reached = np.searchsorted(kept, done, side="right")
            yield Trail(kept[:reached], states[:reached], done, self, diverged=done < stop)
            if done < stop:
                return

    def rates(self, start: int, stop: int) -> Floats:
        """Give the learning rate of each update after the step `start`, up to `stop`."""
        updates = np.arange(self._updates_by(start), self._updates_by(stop))
        firsts, rates = np.array(self.rate_from).T
        current: Floats = rates[np.searchsorted((firsts - self.first_step) * self.stride, updates, side="right") - 1]
        return current / (1 + updates / _DECAY_STEPS) ** self.decay

    def term_weights(self, start: int, stop: int) -> Floats:
        """Give a row for each update, until they stop changing."""
        weights, warm_ups = np.array([(term.weight, max(term.warm_up, 1)) for term in self.problem.terms]).T
        first = self._updates_by(start)
        updates = 1 + np.arange(first, max(min(self._updates_by(stop), warm_ups.max()), first + 1))
        return np.ascontiguousarray(weights * np.minimum(updates[:, None] / warm_ups, 1))

    def batches(self, start: int, stop: int) -> Ints:
        """Give a row for each update, with each term's objects in turn."""
        terms = self.problem.terms
        counts = self._counts
        if not self.batch:
            return np.concatenate([np.arange(term.first, term.stop) for term in terms])[None]
        # The generator jumps straight to any step, so a replay draws what the run drew.
        first, last = self._updates_by(start), self._updates_by(stop)
        generator = np.random.Generator(np.random.PCG64(self.seed).advance(first * sum(counts)))
        draws = generator.random((last - first, sum(counts)))
        sizes = np.array([term.stop - term.first for term in terms])
        batches: Ints = (draws * sizes.repeat(counts)).astype(np.int64)
        for term, places in zip(terms, self._split(batches), strict=True):
            if self.batch >= term.stop - term.first:
                places[:] = np.arange(term.first, term.stop)
            elif term.first:
                places += term.first
        return batches

    def masks(self, start: int, stop: int) -> Floats:
        """Give a row for each update: a 1 for the inputs and biases, and then each hidden neuron's factor.

        The factor is 0 for a dropped neuron and 1/(1 − p) for a kept one, so its mean is 1.
        """
        if not self.dropout:
            return np.empty((0, 0))
        neurons = sum(self.problem.sizes[1:-1])
        first, last = self._updates_by(start), self._updates_by(stop)
        generator = np.random.Generator(np.random.PCG64([self.seed, _DROPOUT_STREAM]).advance(first * neurons))
        masks = np.ones((last - first, 1 + neurons))
        masks[:, 1:] = (generator.random((last - first, neurons)) >= self.dropout) / (1 - self.dropout)
        return masks

    def thinning(self, step: int) -> Floats:
        """Give the factor by which dropout multiplies each weight in the first update of this step."""
        if not self.dropout:
            return np.ones(len(self.problem.roles))
        factors: Floats = self.masks(step - 1, step)[0, self.problem.senders]
        return factors

    def by_term(self, step: int) -> list[Ints]:
        """List each term's objects in the first update of this step."""
        return self._split(self.batches(step - 1, step)[0])

    @property
    def steps_are_batches(self) -> bool:
        return self.batch > 0 and self.stride == 1

    def batch_of(self, step: int) -> Ints | None:
        """There is no batch where every step takes all the objects, or is an epoch."""
        return self.batches(step - 1, step)[0] if self.steps_are_batches and step > self.first_step else None

    def update_by_update(self) -> "Descent":
        """Give the same run with each update as a step of its own, counted from its own start."""
        rate_from = [(self._updates_by(step), rate) for step, rate in self.rate_from]
        return replace(self, rate_from=rate_from, stride=1, first_step=0)

    def lookout(self, state: Floats) -> Floats:
        """Give the weights at which the next update takes its gradient. Only Nesterov's rule looks ahead."""
        ahead = self.memory * state[VELOCITY] if self.rule == NESTEROV else 0.0
        return np.asarray(state[WEIGHTS] + ahead)

    def advance(self, state: Floats, start: int, stop: int, checkpoints: Checkpoints = _NO_CHECKPOINTS) -> int:
        """Update `state` in place, and return the number of steps made before any diverged."""
        schedule = self._schedule(start, stop, self.batches(start, stop))
        return self._run(schedule, state, scratch_for(self.problem), checkpoints) // self.stride

    def gradient(self, weights: Floats, objects: Ints | None = None, step: int | None = None) -> Floats:
        """Find the criterion's gradient on a batch, or on all objects. A kinked penalty is left out.

        Terms that warm up have the weight of that `step`, or else their full one. Neurons are dropped as in that
        `step`, or else not at all.
        """
        dropout = self.dropout if step else 0.0
        state = np.zeros((3, len(weights)))
        state[WEIGHTS] = weights
        step = step or max(1, *(term.warm_up for term in self.problem.terms))
        still = Descent(self.problem, batch=0 if objects is None else self.batch, seed=self.seed, dropout=dropout)
        batches = still.batches(step - 1, step) if objects is None else objects[None]
        scratch = scratch_for(self.problem)
        still._run(still._schedule(step - 1, step, batches), state, scratch, _NO_CHECKPOINTS)
        return scratch.gradient

    def _run(self, schedule: Schedule, state: Floats, scratch: Scratch, checkpoints: Checkpoints) -> int:
        optimiser = Optimiser(self.rule, self.memory)
        return run_updates(
            tuple(self._objective), tuple(schedule), tuple(optimiser), state, tuple(scratch), tuple(checkpoints)
        )

    def _schedule(self, start: int, stop: int, batches: Ints) -> Schedule:
        kinds = np.array([term.kind for term in self.problem.terms], dtype=np.int64)
        bounds = np.array([*accumulate(self._counts[:-1], initial=0), batches.shape[1]], dtype=np.int64)
        rates = self.rates(start, stop)
        shares = self.term_weights(start, stop)
        return Schedule(self._updates_by(start), rates, batches, kinds, bounds, shares, self.masks(start, stop))

    def _split(self, batches: Ints) -> list[Ints]:
        return [batches[..., first:stop] for first, stop in pairwise(accumulate(self._counts, initial=0))]

    def _updates_by(self, step: int) -> int:
        return (step - self.first_step) * self.stride

    @cached_property
    def _counts(self) -> list[int]:
        """Each term has this many objects in a batch."""
        return [min(term.stop - term.first, self.batch or self.problem.objects) for term in self.problem.terms]

    @cached_property
    def _objective(self) -> Objective:
        problem = self.problem
        return Objective(
            problem.X,
            problem.y.astype(np.float64),
            np.ones(problem.objects) if problem.class_weights is None else problem.class_weights[problem.y],
            np.array(problem.route, dtype=np.int64),
            np.array(problem.restoring_route, dtype=np.int64).reshape(-1, len(Layer._fields)),
            problem.dual,
            (*problem.risk,),
            (*problem.unlabelled,),
            (*Penalty(problem.roles, problem.regulariser, problem.tau, problem.mu),),
            largest_weight=1e12 * (1 + float(np.abs(problem.y).max())),
            senders=problem.senders if self.dropout else np.arange(0),
        )
