"""Successive halving: try many candidates cheaply, and give more points and folds only to the better ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from time import perf_counter

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Choice
from mllab.evaluation.automl.meta_learning import likely_order
from mllab.evaluation.cross_validation import CrossValidator, Trial, rankable
from mllab.model.ladder import ladder, sweepable
from mllab.model.method import Method
from mllab.schools.registry import methods_for

# Each rung's share of the training points, its most folds, and the share of the time by which it must end.
_RUNGS = ((0.3, 2, 0.35), (0.55, 3, 0.6), (1.0, None, 1.0))
_CANDIDATES = 54
_ONE_KEPT_IN = 3
_FEWEST_POINTS = 40
_MOST_BRACKETS = 4
FINAL_RUNG = len(_RUNGS) - 1


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate is a method with its trial on the highest rung that it has reached."""

    method: Method
    rung: int
    points: int
    trial: Trial


class _OutOfTimeError(Exception):
    pass


def leaderboards(validator: CrossValidator, seconds: float) -> Iterator[tuple[float, list[Candidate]]]:
    """Yield the share of the time that is spent, and the candidates in order of their rung and then of their error."""
    started = perf_counter()
    reached: dict[Method, Candidate] = {}
    task = validator.experiment.method.task
    rng = np.random.default_rng(validator.experiment.seed)
    kinds = {kind.id: kind for kind in methods_for(task)}
    defaults = [kinds[id](task=task) for id in likely_order(validator, list(kinds))]
    methods = _methods_to_try(defaults, validator, rng)
    fewest = max(_FEWEST_POINTS, validator.least_size)
    for _ in range(_MOST_BRACKETS):
        begun = perf_counter()
        left = started + seconds - begun
        survivors = list(islice(methods, _CANDIDATES))
        for rung, (share, folds, by) in enumerate(_RUNGS):
            size = None if rung == FINAL_RUNG else max(round(share * len(validator.sample)), fewest)
            points = min(size or len(validator.sample), len(validator.sample))
            done: list[Candidate] = []
            for method in survivors:
                # A slow candidate may not take all that is left, and the first of all may take what it needs.
                now = perf_counter()
                ends = begun + by * left
                deadline = min(ends, now + max((ends - now) / 2, left / 20)) if reached else np.inf
                trial = _timed(validator, method, size, folds, deadline) if now < deadline else None
                if trial is None or trial.trouble:
                    continue
                candidate = Candidate(method, rung, points, trial)
                done.append(candidate)
                if method not in reached or rung >= reached[method].rung:
                    reached[method] = candidate
                spent = min((perf_counter() - started) / seconds, 1)
                yield spent, sorted(reached.values(), key=_standing)
            done.sort(key=_standing)
            survivors = [each.method for each in done[: math.ceil(len(done) / _ONE_KEPT_IN)]]
        if perf_counter() > started + 0.8 * seconds:
            break
    if not reached:
        trouble = validator.trial(validator.experiment.method).trouble
        raise InputError(f"No method could be trained on every fold. {trouble or 'Add points.'}")


def _standing(candidate: Candidate) -> tuple[int, float]:
    return -candidate.rung, round(candidate.trial.validation_error, 12)


def _timed(
    validator: CrossValidator, method: Method, size: int | None, folds: int | None, deadline: float
) -> Trial | None:
    outer = validator.check_in

    def check_in() -> None:
        outer()
        if perf_counter() > deadline:
            raise _OutOfTimeError

    validator.check_in = check_in
    try:
        return rankable([validator.trial(method, size, folds)])[0]
    except _OutOfTimeError:
        return None
    finally:
        validator.check_in = outer


def _methods_to_try(defaults: list[Method], validator: CrossValidator, rng: np.random.Generator) -> Iterator[Method]:
    """Yield every method at its defaults, and then random variations, more often of the likelier methods."""
    yield from defaults
    seen = set(defaults)
    chances = 1 / (2 + np.arange(len(defaults)))
    for _ in range(2000):
        method = defaults[rng.choice(len(defaults), p=chances / chances.sum())]
        common = [name for name in sweepable(method) if not method.parameters()[name].rare]
        other = str(rng.choice(common))
        varies_other = isinstance(method.parameters()[other], Choice) or rng.random() < 0.5
        # None stands for the capacity, which always varies.
        for name in [other, None] if varies_other else [None]:
            rungs = ladder(method, name, validator.sample, count=12)
            method = method.changed(rungs.parameter, rungs.values[rng.integers(len(rungs.values))])
        if method not in seen:
            seen.add(method)
            yield method
