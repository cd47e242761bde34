"""Radial features that are centred on objects follow the data in any number of dimensions, as a lattice cannot."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.words import subscript
from mllab.criteria.features import FeatureMap
from mllab.criteria.kernels import SMALLEST_FACTOR, factored_sums, gaussian, squared_distances
from mllab.data.scaling import Scaler
from mllab.figures.marks import xy

_NEIGHBOURS = 4
_MOST_MEASURED = 2000


@dataclass(frozen=True, eq=False)
class CentredFeatures(FeatureMap):
    """φⱼ(x) = exp(−‖x − cⱼ‖² / 2σ²), divided by their sum. Far from the data, the nearest centre answers."""

    places: Floats
    width: float

    @staticmethod
    def covering(X: Floats, most: int, overlap: float) -> "CentredFeatures":
        """Each new centre is the object farthest from those before.

        With an `overlap` of 1, a typical object's fourth nearest centre counts e times less than its nearest.
        """
        columns = np.ascontiguousarray(X.T)
        squares = np.full(len(X), np.inf)
        chosen: list[int] = []
        farthest = squared_distances(X, X.mean(axis=0, keepdims=True)).argmax()
        while len(chosen) < most and squares[farthest]:
            chosen.append(int(farthest))
            np.minimum(squares, ((columns - X[farthest, :, None]) ** 2).sum(axis=0), out=squares)
            farthest = squares.argmax()
        # Differences set the width, since in many dimensions the distances themselves are all alike.
        nearest = np.sort(squared_distances(X[evenly_chosen(len(X), _MOST_MEASURED)], X[chosen]))[:, :_NEIGHBOURS]
        width = overlap * float(np.sqrt(np.median(nearest[:, -1] - nearest[:, 0]) / 2)) or 1.0
        terms = np.eye(len(chosen), dtype=np.int64)
        return CentredFeatures("centred", 1, Scaler.identity(X.shape[1]), terms, X[chosen], width)

    def apply(self, X: Floats) -> Floats:
        return in_blocks(self._shares, X, len(self.places))

    def on_grid(self, weights: Floats, xs: Floats, ys: Floats) -> Floats:
        across, down = (
            self._bumps(np.subtract.outer(axis, column) ** 2)
            for axis, column in zip((xs, ys), self.places.T, strict=True)
        )
        # The features sum to one, so the intercept may be added to every weight.
        sums = factored_sums(across, down, weights[1:] + weights[0])
        total = down @ across.T
        rows, columns = np.nonzero(total < SMALLEST_FACTOR * 1e15)
        sums /= np.maximum(total, SMALLEST_FACTOR, out=total)
        redone = in_blocks(lambda some: self._shares(some) @ weights[1:], xy(xs[columns], ys[rows]), len(self.places))
        sums[:, rows, columns] = (redone + weights[0]).T
        return sums

    @cached_property
    def names(self) -> list[str]:
        return [f"φ{subscript(j + 1)}" for j in range(len(self.places))]

    @cached_property
    def centres(self) -> Floats:
        return self.places

    def _shares(self, X: Floats) -> Floats:
        bumps = self._bumps(squared_distances(X, self.places))
        return np.asarray(bumps / bumps.sum(axis=1, keepdims=True))

    def _bumps(self, squares: Floats) -> Floats:
        """The nearest centre's bump is 1, so that some are always above zero."""
        return gaussian((squares - squares.min(axis=1, keepdims=True)) / (2 * self.width**2))
