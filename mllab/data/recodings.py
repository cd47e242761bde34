"""Changes of the features that are learned from training rows, and then apply to any rows."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.data.scaling import Scaler


class Recoding(Protocol):
    def __call__(self, X: Floats) -> Floats: ...


def typical_row(X: Floats, coded: list[int], median: bool = False) -> Floats:
    """Take each feature's mean or median, or its commonest value if it is `coded` text. An empty one gives 0."""
    typical = np.zeros(X.shape[1])
    for j, column in enumerate(X.T):
        known = column[~np.isnan(column)]
        if known.size and j in coded:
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
    """A curve is an increasing function of one feature."""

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
    """Ranks run from 0 for the least training value to 1 for the greatest. Equal values share their mean rank."""

    def __init__(self, x: Floats) -> None:
        self._values, counts = np.unique(x, return_counts=True)
        self._ranks = (counts.cumsum() - (counts + 1) / 2) / max(len(x) - 1, 1)

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.interp(x, self._values, self._ranks))


class Logarithm:
    """A positive feature becomes ln x, and any other becomes ln(1 + x − min)."""

    def __init__(self, x: Floats) -> None:
        least = float(x.min())
        self.shifted = least <= 0
        self._origin = least if self.shifted else 0.0
        self._offset = 1.0 if self.shifted else 0.0
        # New objects may lie where there is no logarithm.
        self._floor = (1.0 if self.shifted else least) / 1000

    def __call__(self, x: Floats) -> Floats:
        return np.log(np.maximum(x - self._origin + self._offset, self._floor))


class Bins:
    """The bins hold equal counts. A value becomes its bin's mean, and so keeps its units."""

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
    """Each new feature marks this code of its source. NaN means that the source is passed on unchanged."""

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
    """The shape is (components, features)."""
    shares: Floats
    """Each component explains this share of the variance."""

    @staticmethod
    def of(X: Floats, scaler: Scaler, count: int) -> "Components":
        centring = Scaler(X.mean(axis=0), scaler.unit)
        centred = centring.apply(X)
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        directions = vectors.T[::-1][:count]
        # A fixed sign keeps the picture from flipping while a point is dragged.
        first_nonzero = (np.abs(directions) > 1e-6).argmax(axis=1)
        signs = np.sign(directions[np.arange(len(directions)), first_nonzero])
        shares = variances[::-1][:count] / (variances.sum() or 1)
        return Components(centring, directions * signs[:, None], shares)

    def __call__(self, X: Floats) -> Floats:
        return self.scaler.apply(X) @ self.directions.T
