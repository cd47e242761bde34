"""Cross-validation fits many models to one experiment's training points. Nothing here is chosen on test points."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.tasks import CLUSTER
from mllab.data.points import Points
from mllab.data.rebalancing import AS_THEY_ARE, balanced_weights
from mllab.data.split import stratified_tickets
from mllab.evaluation.clusters import silhouettes
from mllab.evaluation.experiment import Experiment
from mllab.model.measures import BALANCED_ERROR, SILHOUETTE_LOSS, Measure, balanced_error, measure_of
from mllab.model.method import Method
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering

LEAVE_ONE_OUT = 0
HOLD_OUT = 1
_HOLD_OUT_PARTS = 4
_MOST_LEFT_OUT = 2000
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial holds one method's errors. They are NaN if it could not be trained, and `trouble` says why."""

    fold_errors: Floats
    train_error: float = np.nan
    test_error: float = np.nan
    seconds: float = np.nan
    """This is the median time of one fit."""
    trouble: str = ""
    measure: Measure | None = None
    own: "Trial | None" = None
    """A clustering is judged by its silhouette. This is the same trial by the loss that the method minimises."""

    @property
    def validation_error(self) -> float:
        return float(self.fold_errors.mean())

    @property
    def spread(self) -> float:
        """Return the standard error of the mean over the folds."""
        folds = len(self.fold_errors)
        return float(self.fold_errors.std(ddof=1) / np.sqrt(folds)) if folds > 1 else 0.0


class CrossValidator:
    """A cross-validator remembers every result, so that interrupted work can resume."""

    def __init__(self, experiment: Experiment, folds: int = 5) -> None:
        """`folds` is their number, `LEAVE_ONE_OUT`, or `HOLD_OUT` for one validation part of a quarter."""
        self.experiment = experiment
        self.folds = folds
        self.points = experiment.seen_points
        self.training = experiment.training
        self.testing = experiment.testing
        self.check_in: Callable[[], None] = lambda: None
        """Training calls this every few milliseconds. It may raise, to stop the work."""
        self._kept: dict[Hashable, Any] = {}
        self.is_balanced = bool(self.points.classes) and experiment.preparation.rebalance != AS_THEY_ARE
        """If the classes are rebalanced, every error is the balanced one."""
        each_once = replace(experiment.preparation, rebalance=AS_THEY_ARE)
        self.sample = self.points.sample(self.training, each_once, one_class=experiment.method.takes_one_class)[0]

    def kept(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._kept:
            self._kept[key] = compute()
        value: Value = self._kept[key]
        return value

    @cached_property
    def parts(self) -> list[Bools]:
        """Return each fold's validation points. Classes are dealt out in turn, so every fold has its share of each."""
        rows = np.flatnonzero(self.training)
        if self.folds == LEAVE_ONE_OUT and len(rows) > _MOST_LEFT_OUT:
            raise InputError(f"Leave-one-out takes up to {_MOST_LEFT_OUT:,} training points. Use folds.")
        count = {LEAVE_ONE_OUT: len(rows), HOLD_OUT: _HOLD_OUT_PARTS}.get(self.folds, self.folds)
        if len(rows) < max(count, 2):
            raise InputError(f"{count} folds need as many training points, and there are {len(rows)}. Add points.")
        groups = self.points.y[rows] if self.points.classes else np.zeros(len(rows))
        fold_of = np.full(len(self.points), -1)
        dealing_order = np.lexsort((self.points.tickets[rows], groups))
        fold_of[rows[dealing_order]] = np.arange(len(rows)) % count
        return [fold_of == fold for fold in range(1 if self.folds == HOLD_OUT else count)]

    def fit(self, method: Method, chosen: Bools, points: Points | None = None) -> Trained:
        """The preparation is fitted on the chosen points too."""
        source = self.points if points is None else points
        sample, classes = method.sample_of(source, chosen, self.experiment.preparation)
        for model in method.train(sample, np.random.default_rng(self.experiment.seed)):  # noqa: B007
            self.check_in()
        if model.failure:
            raise InputError(model.failure)
        return Trained(model, classes)

    def error(self, trained: Trained, chosen: Bools) -> float:
        """Return the error that models are chosen by.

        For a clustering it is 1 − silhouette, since more clusters always lower its own loss.
        """
        model = trained.model
        if not (isinstance(model, Clustering) and chosen.any()):
            return self.loss(trained, chosen)
        X = model.sample.prepare(self.points.X[chosen])
        return 1 - float(silhouettes(model, X, np.flatnonzero(chosen), self.check_in).mean())

    def loss(self, trained: Trained, chosen: Bools) -> float:
        """Return the mean error on the chosen points, by a measure that the scoreboard shows."""
        if not chosen.any():
            return np.nan
        return self.mean_error(trained.errors(self.points.X[chosen], self.points.y[chosen]), chosen)

    def mean_error(self, errors: Floats, chosen: Bools) -> float:
        """Average the chosen points' errors. If the classes are rebalanced, each class has an equal say."""
        y = self.points.y[chosen]
        if not self.is_balanced:
            return float(errors.mean())
        if self._a_fold_lacks_a_class and any(chosen is part for part in self.parts):
            # Such folds cannot be balanced one by one. With these weights, their mean is balanced.
            return float(np.mean(balanced_weights(self.points.y[self.training])[y] * errors))
        return balanced_error(errors, y)

    @cached_property
    def _a_fold_lacks_a_class(self) -> bool:
        sizes = np.bincount(self.points.y[self.training])
        return bool(sizes[sizes > 0].min() < (self.folds or sizes.sum()))

    def thinned(self, chosen: Bools, size: int) -> Bools:
        """Keep `size` of the chosen points, with the classes in proportion. A smaller set lies within a larger."""
        kept = np.zeros(len(chosen), dtype=bool)
        kept[self._in_thinning_order(chosen)[:size]] = True
        return kept

    @cached_property
    def least_size(self) -> int:
        """Return the fewest points to which every fold can be thinned and still have two classes to learn from."""
        if not self.points.classes:
            return 1
        labels = (self.points.y[self._in_thinning_order(self.training & ~part)] for part in self.parts)
        return max(int(np.argmax(each != each[0])) + 1 for each in labels)

    def _in_thinning_order(self, chosen: Bools) -> Ints:
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(self._thinning_order[rows], kind="stable")]

    @cached_property
    def _thinning_order(self) -> Floats:
        groups: Ints = np.where(self.training, self.points.y if self.points.classes else 0, -1)
        return stratified_tickets(groups, self.experiment.seed + 1)

    def trial(self, method: Method, size: int | None = None, most_folds: int | None = None) -> Trial:
        """With a `size`, every fit takes only so many points, and all three errors are means over the folds."""
        parts = self.parts[:most_folds]
        return self.kept(("trial", method, size, len(parts)), lambda: self._trial(method, size, parts))

    def require_two_classes_without(self, part: Bools, method: Method) -> None:
        if not self.points.classes or method.takes_one_class:
            return
        left = np.bincount(self.points.y[self.training & ~part], minlength=len(self.points.classes))
        if np.count_nonzero(left) < 2:
            lost = next(label for label in self.points.y[part] if not left[label])
            raise InputError(
                f"Class {self.points.classes[lost]} has only one training point, so the fold that validates on it has "
                "one class left to learn from. Add points of that class, or hold out fewer."
            )

    def _trial(self, method: Method, size: int | None, parts: list[Bools]) -> Trial:
        judges = (self.error, self.loss) if method.task == CLUSTER else (self.error,)

        def judged(trained: Trained, *sets: Bools) -> list[list[float]]:
            return [[judge(trained, chosen) for chosen in sets] for judge in judges]

        errors = []
        others = []
        times = []
        try:
            for part in parts:
                self.require_two_classes_without(part, method)
                chosen = self.training & ~part if size is None else self.thinned(self.training & ~part, size)
                started = perf_counter()
                trained = self.fit(method, chosen)
                times.append(perf_counter() - started)
                errors.append(judged(trained, part))
                if size is not None:
                    others.append(judged(trained, chosen, self.testing))
            if size is None:
                trained = self.fit(method, self.training)
                others.append(judged(trained, self.training, self.testing))
            if not self.points.supervised and np.isinf(errors).any():
                raise InputError("A validation point has a density of 0, so its loss is infinite. Smooth it more.")
        except InputError as error:
            return Trial(np.full(len(parts), np.nan), trouble=str(error))
        seconds = float(np.median(times))
        measure = BALANCED_ERROR if self.is_balanced else measure_of(trained.model)
        trials = [
            Trial(folds, train_error, test_error, seconds, measure=measure)
            for folds, (train_error, test_error) in zip(
                np.hstack(errors), np.mean(others, axis=0).tolist(), strict=True
            )
        ]
        if method.task == CLUSTER:
            by_silhouette, by_own_loss = trials
            return replace(by_silhouette, measure=SILHOUETTE_LOSS, own=by_own_loss)
        return trials[0]


def why_no_best(trials: list[Trial]) -> str:
    """Say why the least validation error does not mark the best trial. The text is empty if it does."""
    measures = {trial.measure for trial in trials if trial.measure}
    if caveats := [measure.caveat for measure in measures if measure.caveat]:
        return caveats[0]
    return "A longer code loses less, even on new objects." if len(measures) > 1 else ""


def rankable(trials: list[Trial]) -> list[Trial]:
    """Keep the trials that share the first fair measure among them. The others lose their errors, and say why."""
    fair = [trial for trial in trials if trial.measure and not trial.measure.caveat][:1]
    reasons = (why_no_best([*fair, trial]) for trial in trials)
    return [
        Trial(np.full_like(trial.fold_errors, np.nan), trouble=f"Not ranked. {reason}") if reason else trial
        for trial, reason in zip(trials, reasons, strict=True)
    ]


def require_a_result(trials: list[Trial]) -> None:
    """Raise the first trial's trouble if none of them could be trained."""
    if trials and np.isnan([trial.validation_error for trial in trials]).all():
        raise InputError(trials[0].trouble)


def best_of(trials: list[Trial]) -> int:
    """Return the index of the first trial with the least validation error."""
    require_a_result(trials)
    errors = np.array([trial.validation_error for trial in trials])
    return int(np.nanargmin(errors.round(12)))


def paired_difference(first: Trial, second: Trial) -> tuple[float, float]:
    """Return the mean difference over the same folds, and the half-width of its 95% interval.

    Folds share training points, so the variance has Nadeau and Bengio's correction.
    """
    from scipy.special import stdtrit

    differences = first.fold_errors - second.fold_errors
    folds = len(differences)
    if folds < 2:
        return float(differences.mean()), np.nan
    variance = differences.var(ddof=1) * (1 / folds + 1 / (folds - 1))
    return float(differences.mean()), float(stdtrit(folds - 1, 0.975) * np.sqrt(variance))
