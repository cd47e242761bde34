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
_CANDIDATES, _ONE_KEPT_IN, _FEWEST_POINTS, _MOST_BRACKETS = 54, 3, 40, 4
FINAL_RUNG = len(_RUNGS) - 1


@dataclass(frozen=True, eq=False)
class Entry:
    method: Method
    rung: int
    points: int
    trial: Trial


class _OutOfTimeError(Exception):
    pass


def leaderboards(validator: CrossValidator, seconds: float) -> Iterator[tuple[float, list[Entry]]]:
    """The share of the time that is spent, and the entries: those that got farthest first, then by error."""
    started = perf_counter()
    entries: dict[Method, Entry] = {}
    task, rng = validator.experiment.method.task, np.random.default_rng(validator.experiment.seed)
    kinds = {kind.id: kind for kind in methods_for(task)}
    candidates = _candidates([kinds[id](task=task) for id in likely_order(validator, list(kinds))], validator, rng)
    fewest = max(_FEWEST_POINTS, validator.least_size)
    for _ in range(_MOST_BRACKETS):
        begun = perf_counter()
        left, field = started + seconds - begun, list(islice(candidates, _CANDIDATES))
        for rung, (share, folds, by) in enumerate(_RUNGS):
            size = None if rung == FINAL_RUNG else max(round(share * len(validator.sample)), fewest)
            done: list[Entry] = []
            for method in field:
                # A slow candidate may not take all that is left, and the first of all may take what it needs.
                now, ends = perf_counter(), begun + by * left
                deadline = min(ends, now + max((ends - now) / 2, left / 20)) if entries else np.inf
                if now < deadline and (trial := _timed(validator, method, size, folds, deadline)) and not trial.trouble:
                    done.append(
                        entry := Entry(method, rung, min(size or len(validator.sample), len(validator.sample)), trial)
                    )
                    entries[method] = max(entry, entries.get(method, entry), key=lambda each: each.rung)
                    yield min((perf_counter() - started) / seconds, 1), sorted(entries.values(), key=_standing)
            field = [each.method for each in sorted(done, key=_standing)[: math.ceil(len(done) / _ONE_KEPT_IN)]]
        if perf_counter() > started + 0.8 * seconds:
            break
    if not entries:
        trouble = validator.trial(validator.experiment.method).trouble
        raise InputError(f"No method could be trained on every fold. {trouble or 'Add points.'}")


def _standing(entry: Entry) -> tuple[int, float]:
    return -entry.rung, round(entry.trial.validation_error, 12)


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


def _candidates(defaults: list[Method], validator: CrossValidator, rng: np.random.Generator) -> Iterator[Method]:
    """Every method at its defaults; then variations, the likelier methods' more often."""
    yield from defaults
    seen, chances = set(defaults), 1 / (2 + np.arange(len(defaults)))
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
