"""Sweeps and comparisons without a window."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mllab.base.errors import InputError
from mllab.base.tasks import CLUSTER
from mllab.base.words import value_text
from mllab.evaluation.clusters import silhouette_notes
from mllab.evaluation.cross_validation import (
    HOLD_OUT,
    LEAVE_ONE_OUT,
    CrossValidator,
    best_of,
    paired_difference,
    rankable,
    why_no_best,
)
from mllab.evaluation.overfitting import loosening, settings_text, why_no_rise
from mllab.model.ladder import ladder
from mllab.model.method import Method
from mllab.schools.registry import methods_for

_SCHEMES = {"loo": LEAVE_ONE_OUT, "holdout": HOLD_OUT}


@dataclass(frozen=True)
class Sweep:
    """The lists run from the underfitted end to the overfitted one."""

    param: str
    values: list[Any]
    train_error: list[float]
    validation_error: list[float]
    validation_spread: list[float]
    test_error: list[float | None]
    best: Any
    """The best is the simplest value with the least validation error, or the highest silhouette.

    It is None if neither is a fair judge.
    """
    notes: list[str]
    measure: str
    """This names the measure of the errors."""
    silhouette: list[float] | None
    """A clustering has a silhouette for each value, measured on the validation points."""
    loosened: dict[str, Any] = field(default_factory=dict)
    """Every fit took these settings, in place of defaults that hide overfitting."""


@dataclass(frozen=True)
class Standing:
    """A standing is one method's result in a comparison.

    Its errors are None if it could not be trained or ranked, and `note` says why.
    """

    method: str
    school: str
    validation_error: float | None
    validation_spread: float | None
    behind_best: float | None
    interval: float | None
    """This is half the width of the 95% interval of `behind_best`."""
    train_error: float | None
    test_error: float | None
    seconds: float | None
    note: str
    measure: str
    """This names the measure of the errors."""


def folds_from(scheme: int | str) -> int:
    """Turn a number of folds, `loo` or `holdout` into the `folds` of a cross-validator."""
    if str(scheme) not in _SCHEMES and not (str(scheme).isdecimal() and int(scheme) >= 2):
        raise InputError(f"folds must be a whole number from 2, loo or holdout, not {scheme!r}.")
    return _SCHEMES[scheme] if scheme in _SCHEMES else int(scheme)


def _known(value: float) -> float | None:
    return value if np.isfinite(value) else None


def sweep_on(
    validator: CrossValidator, param: str | None = None, values: Sequence[Any] = (), kept: Collection[str] = ()
) -> Sweep:
    """The settings named in `kept` are never loosened, and nor is any if the `values` are given."""
    method = validator.experiment.method
    rungs = ladder(method, param, validator.sample, given=values)
    loosened = {} if len(values) else loosening(method, rungs.parameter, len(validator.sample), kept)
    method = replace(method, **loosened)
    trials = [validator.trial(each) for each in rungs.methods(method)]
    best = rungs.values[best_of(trials)]
    tried = list(zip(rungs.values, trials, strict=True))
    worked = [trial.own or trial for trial in trials if not trial.trouble]
    no_best = why_no_best(trials)
    notes = [f"Left out {value_text(value)}: {trial.trouble}" for value, trial in tried if trial.trouble]
    if no_best:
        notes.insert(0, f"No value is called the best. {no_best}")
    if not len(values) and (reason := why_no_rise(method, rungs.parameter, trials)):
        notes.insert(0, reason)
    if loosened:
        notes.insert(
            0,
            f"The default penalty hides overfitting, so it is off here: every fit has {settings_text(loosened)}. "
            "Set the same to get one of these models, or set a penalty of your own to keep it.",
        )
    if method.task == CLUSTER:
        notes += silhouette_notes(validator.sample)
    assert worked[0].measure
    return Sweep(
        param=rungs.parameter,
        values=[value for value, trial in tried if not trial.trouble],
        train_error=[trial.train_error for trial in worked],
        validation_error=[trial.validation_error for trial in worked],
        validation_spread=[trial.spread for trial in worked],
        test_error=[_known(trial.test_error) for trial in worked],
        best=None if no_best else best,
        notes=notes,
        measure=worked[0].measure.name,
        silhouette=[1 - trial.validation_error for trial in trials if trial.own] or None,
        loosened=loosened,
    )


def compare_on(validator: CrossValidator, methods: Sequence[Method] = ()) -> list[Standing]:
    """Rank the methods, the best first. If none are given, compare every method of the task at its defaults."""
    task = validator.experiment.method.task
    methods = methods or [kind(task=task) for kind in methods_for(task)]
    if any(method.task != task for method in methods):
        raise InputError(f"Every method compared must have the task {task}.")
    trials = rankable([validator.trial(method) for method in methods])
    best = trials[best_of(trials)]
    standings = []
    assert best.measure
    for method, trial in zip(methods, trials, strict=True):
        behind, interval = paired_difference(trial, best)
        standing = Standing(
            method=method.id,
            school=method.school,
            validation_error=_known(trial.validation_error),
            validation_spread=_known(trial.spread),
            behind_best=_known(behind),
            interval=_known(interval),
            train_error=_known(trial.train_error),
            test_error=_known(trial.test_error),
            seconds=_known(trial.seconds),
            note=trial.trouble,
            measure=best.measure.name,
        )
        standings.append(standing)
    return sorted(standings, key=lambda each: np.inf if each.validation_error is None else each.validation_error)


def first_method(task: str) -> Method:
    if kinds := methods_for(task):
        return kinds[0](task=task)
    raise InputError(f"No method has the task {task!r}.")
