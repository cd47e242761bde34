"""Standardisation of features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    origin: Floats
    unit: Floats
    name: str = "scaled"
    """This tells what is done to the features, as a caption would say it."""

    @staticmethod
    def identity(features: int) -> "Scaler":
        return Scaler(np.zeros(features), np.ones(features), "")

    @staticmethod
    def standard(X: Floats) -> "Scaler":
        """Give each feature zero mean and unit variance. A constant feature becomes exactly zero."""
        # NumPy is many times faster down a column whose values are adjacent.
        X = np.asfortranarray(X)
        varies = X.max(axis=0) > X.min(axis=0)
        origin = np.where(varies, X.mean(axis=0), X[0])
        unit = np.where(varies, X.std(axis=0), 1.0)
        return Scaler(origin, unit, "standardised")

    @staticmethod
    def near_origin(X: Floats) -> "Scaler":
        """Bring points to about unit size near the origin, keeping their shape. Those that are there already stay."""
        standard = Scaler.standard(X)
        spread = float(np.sqrt(X.var(axis=0).mean())) if np.ptp(X, axis=0).any() else 1.0
        if 0.1 < spread < 3 and np.abs(standard.origin).max() < 3.5:
            return Scaler.identity(X.shape[1])
        return Scaler(standard.origin, np.full(X.shape[1], spread), "centred and scaled")

    @staticmethod
    def unit_box(X: Floats) -> "Scaler":
        """Scale every feature to the range from −1 to 1."""
        X = np.asfortranarray(X)
        low, high = X.min(axis=0), X.max(axis=0)
        return Scaler((low + high) / 2, np.where(high > low, (high - low) / 2, 1.0), "scaled to −1…1")

    @cached_property
    def changes_nothing(self) -> bool:
        return not (np.count_nonzero(self.origin) or np.count_nonzero(self.unit != 1))

    def apply(self, X: Floats) -> Floats:
        return np.array(X, dtype=np.float64) if self.changes_nothing else (X - self.origin) / self.unit

    def undo(self, X: Floats) -> Floats:
        return X * self.unit + self.origin

    def unscaled_weights(self, weights: Floats) -> Floats:
        """Turn weights of scaled features into those that give the same scores before scaling.

        Both have the shape (1 + features, outputs), with the intercepts first.
        """
        slopes = weights[1:] / self.unit[:, None]
        intercepts = weights[0] - self.origin @ slopes
        return np.vstack([intercepts, slopes])
