"""Squared error = bias² + variance + noise, over many resampled fits.

For classes it is the squared error of the class probabilities, since the share of errors does not add up so.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.population import Population, fresh_points
from mllab.model.method import Method
from mllab.model.trained import Trained

_OBJECTS = 1500


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each array has an entry for each object of `X`."""

    X: Floats
    bias: Floats
    """The squared bias is an estimate, and may fall below zero. Where the truth is unknown, the noise is in it."""
    variance: Floats
    noise: Floats | None
    measured: Floats
    """This is the fits' mean squared error against the object's actual answer."""


def resampled_fits(validator: CrossValidator, method: Method, count: int) -> Iterator[tuple[Trained, Floats]]:
    """Fit the method to fresh samples where the truth is known, or else to bootstrap samples.

    With each comes, for every training point, 1 if the fit did not see it. A sample of one class is passed over.
    """
    points = validator.points
    rows = np.flatnonzero(validator.training)
    failure = None
    # Every fit has the same unlabelled objects.
    unlabelled = ~points.labelled
    rng = np.random.default_rng(validator.experiment.seed)
    for draw in range(1, count + 1):
        drawn = rng.integers(len(rows), size=len(rows))
        if validator.experiment.truth:
            sample = fresh_points(validator.experiment, len(rows), draw)
        else:
            sample = replace(points, X=points.X[rows[drawn]], y=points.y[rows[drawn]], tickets=np.ones(len(rows)))
        sample = sample.extended(points.X[unlabelled], points.y[unlabelled], points.tickets[unlabelled])
        if points.classes and not method.takes_one_class and np.ptp(sample.y[sample.labelled]) == 0:
            continue
        try:
            unseen = np.bincount(drawn, minlength=len(rows)) == 0
            yield validator.fit(method, sample.labelled, sample), unseen.astype(np.float64)
        except InputError as error:
            if failure and draw == 2:
                raise
            failure = error


def decompose(validator: CrossValidator, fits: list[tuple[Trained, Floats]]) -> Decomposition:
    """Split the fits' error into its parts, on fresh objects where the truth is known.

    Otherwise each training point is judged by the bootstrap fits that did not see it.
    """
    classes = len(validator.points.classes)
    if validator.experiment.truth:
        population = validator.kept("population", lambda: Population(validator.experiment, _OBJECTS))
        X = population.points.X
        y = population.points.y
        weights = np.ones((len(fits), _OBJECTS))
    else:
        weights = np.array([unseen for _, unseen in fits])
        judged = weights.sum(axis=0) > 1
        if not judged.any():
            raise InputError("The bootstrap needs more training points. Add some.")
        rows = np.flatnonzero(validator.training)[judged]
        X = validator.points.X[rows]
        y = validator.points.y[rows]
        weights = weights[:, judged]
    actual = np.eye(classes)[y] if classes else y[:, None]
    estimates = np.array([trained.estimates(X, classes) for trained, _ in fits])
    shares = weights / weights.sum(axis=0)
    mean = np.einsum("fi,fik->ik", shares, estimates)

    def mean_squared_distance(centre: Array) -> Floats:
        return np.asarray((shares * ((estimates - centre) ** 2).sum(axis=2)).sum(axis=0))

    variance = mean_squared_distance(mean)
    measured = mean_squared_distance(actual)
    truth, noise = population.moments if validator.experiment.truth else (actual, None)
    # The mean of a few fits still varies, and that must not be taken for bias.
    variance_of_mean = variance / np.maximum(weights.sum(axis=0) - 1, 1)
    bias = ((mean - truth) ** 2).sum(axis=1) - variance_of_mean
    return Decomposition(X, bias, variance + variance_of_mean, noise, measured)
