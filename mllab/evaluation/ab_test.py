"""An A/B test on a stream that drifts, beside the ordinary hold-out."""

from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.errors import InputError
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.drift import FEWEST_TESTED, slid
from mllab.evaluation.population import fresh_points
from mllab.model.trained import Trained

STREAM_LENGTH = 3000
_Z = 1.96


@dataclass(frozen=True, eq=False)
class Stream:
    """A stream holds objects in the order that they arrive. A coin chooses the one model that serves each."""

    served_by_b: Bools
    errors: Floats

    def difference(self, seen: int) -> tuple[float, float]:
        """Return B's error less A's over the first `seen` objects, and half the width of its 95% interval."""
        a, b = (self.errors[:seen][self.served_by_b[:seen] == side] for side in (False, True))
        if min(len(a), len(b)) < 2:
            return np.nan, np.nan
        return float(b.mean() - a.mean()), _Z * float(np.sqrt(a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b)))


def hold_out_difference(validator: CrossValidator, a: Trained, b: Trained) -> tuple[float, float]:
    """Return B's error less A's on the test points, and half the width of its 95% interval.

    Both models answer every test point, so the differences are paired.
    """
    if validator.testing.sum() < FEWEST_TESTED:
        raise InputError(f"An A/B test needs {FEWEST_TESTED} test points. Add points, or hold out more.")
    X = validator.points.X[validator.testing]
    y = validator.points.y[validator.testing]
    differences = b.errors(X, y) - a.errors(X, y)
    return float(differences.mean()), _Z * float(differences.std(ddof=1) / np.sqrt(len(y)))


def drifting_stream(validator: CrossValidator, a: Trained, b: Trained, drift: float) -> Stream:
    """Serve a stream whose first feature slides by `drift` standard deviations, while the answers stay.

    The objects are fresh where the truth is known. Otherwise they are the test points, each once.
    """
    rng = np.random.default_rng(validator.experiment.seed)
    points = fresh_points(validator.experiment, STREAM_LENGTH, 0) if validator.experiment.truth else validator.points
    rows = rng.permutation(np.flatnonzero(points.labelled if validator.experiment.truth else validator.testing))
    X = slid(points.X[rows], np.linspace(0, drift, len(rows)), validator.points.X[validator.training])
    y = points.y[rows]
    served_by_b = rng.random(len(rows)) < 0.5
    return Stream(served_by_b, np.where(served_by_b, b.errors(X, y), a.errors(X, y)))
