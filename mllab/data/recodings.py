"""Changes of the features that are learned from training rows, and then apply to any rows."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.data.scaling import Scaler


class Recoding(Protocol):
    def __call__(self, X: Floats) -> Floats: ...


def typical_row(X: Floats, coded: list[int], median: bool = False) -> Floats:
    """Each feature's mean or median, or the commonest value if it is `coded` text; 0 where nothing is known."""
    typical = np.zeros(X.shape[1])
    for j, column in enumerate(X.T):
        if (known := column[~np.isnan(column)]).size and j in coded:
            typical[j] = np.bincount(known.astype(np.int64)).argmax()
        elif known.size:
            typical[j] = np.median(known) if median else known.mean()
    return typical


@dataclass(frozen=True, eq=False)
class Fill:
    values: Floats

    def __call__(self, X: Floats) -> Floats:
        gaps = np.isnan(X)
        return np.where(gaps, self.values, X) if gaps.any() else X


class Curve(Protocol):
    """An increasing function of one feature."""

    def __call__(self, x: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class EachFeature:
    curves: dict[int, Curve]

    def __call__(self, X: Floats) -> Floats:
        changed = X.copy()
        for j, curve in self.curves.items():
            changed[:, j] = curve(X[:, j])
        return changed


class Ranks:
    """From 0 for the least training value to 1 for the greatest. Equal values share their mean rank."""

    def __init__(self, x: Floats) -> None:
        self._values, counts = np.unique(x, return_counts=True)
        self._ranks = (counts.cumsum() - (counts + 1) / 2) / max(len(x) - 1, 1)

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self._values, self._ranks))


class Logarithm:
    """ln x for a positive feature, and ln(1 + x − min) for any other."""

    def __init__(self, x: Floats) -> None:
        least = float(x.min())
        self.shifted = least <= 0
        self._origin, self._offset = (least, 1.0) if self.shifted else (0.0, 0.0)
        # New objects may lie where there is no logarithm.
        self._floor = (1.0 if self.shifted else least) / 1000

    def __call__(self, x: Floats) -> Floats:
        return np.log(np.maximum(x - self._origin + self._offset, self._floor))


class Bins:
    """Of equal counts. A value becomes its bin's mean, and so keeps its units."""

    def __init__(self, x: Floats, count: int) -> None:
        edges = np.unique(np.quantile(x, np.arange(1, count) / count))
        occupied, own = np.unique(np.searchsorted(edges, x, "right"), return_inverse=True)
        self._edges = edges[occupied[1:] - 1]
        self._means = np.bincount(own, x) / np.bincount(own)

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self._means[np.searchsorted(self._edges, x, "right")], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class OneHot:
    sources: Ints
    values: Floats
    """For each new feature, the code that it marks; NaN where the source is passed on."""

    def __call__(self, X: Floats) -> Floats:
        taken = X.take(self.sources, axis=1)
        return np.where(np.isnan(self.values), taken, taken == self.values)


@dataclass(frozen=True, eq=False)
class Subset:
    features: list[int]

    def __call__(self, X: Floats) -> Floats:
        return X.take(self.features, axis=1)


@dataclass(frozen=True, eq=False)
class Components:
    scaler: Scaler
    directions: Floats
    """Shape (components, features)."""
    shares: Floats
    """Of the variance."""

    @staticmethod
    def of(X: Floats, scaler: Scaler, count: int) -> "Components":
        centring = Scaler(X.mean(axis=0), scaler.unit)
        centred = centring.apply(X)
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        directions = vectors.T[::-1][:count]
        # A fixed sign keeps the picture from flipping while a point is dragged.
        signs = np.sign(directions[np.arange(len(directions)), (np.abs(directions) > 1e-6).argmax(axis=1)])
        return Components(centring, directions * signs[:, None], variances[::-1][:count] / (variances.sum() or 1))

    def __call__(self, X: Floats) -> Floats:
        return self.scaler.apply(X) @ self.directions.T
