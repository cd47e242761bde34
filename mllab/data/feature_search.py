"""Which features tell most about the target, judged by nearest neighbours so that any shape of class counts."""

from itertools import combinations

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.scaling import Scaler

SEARCH_ROWS = 1000
_NEIGHBOURS = 10
_MOST_PAIRED = 24


class FeatureSearch:
    """Features are judged by the leave-one-out squared error of ten neighbours' mean answer, on up to 1,000 rows."""

    def __init__(self, X: Floats, targets: Floats) -> None:
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(X))[:SEARCH_ROWS]
        # A little noise breaks ties, which would give many objects the same neighbours.
        noise = 1e-9 * rng.normal(size=(len(rows), X.shape[1]))
        self._X = Scaler.standard(X[rows]).apply(X[rows]) + noise
        self._targets = targets[rows]

    def error(self, features: list[int]) -> float:
        from scipy.spatial import KDTree

        X = self._X[:, features]
        if len(X) < 2:
            return 0.0
        count = min(_NEIGHBOURS, len(X) // 2)
        _, nearest = KDTree(X).query(X, count + 1)
        # Each object's nearest is itself.
        neighbours = np.asarray(nearest)[:, 1:]
        residuals = self._targets[neighbours].mean(axis=1) - self._targets
        return float((residuals**2).sum(axis=1).mean())

    def greedy(self, count: int) -> list[int]:
        """Add the best feature again and again, and return the features in the order in which they were chosen."""
        chosen: list[int] = []
        while len(chosen) < min(count, self._X.shape[1]):
            rest = (j for j in range(self._X.shape[1]) if j not in chosen)
            chosen.append(min(rest, key=lambda j: self.error([*chosen, j])))
        return chosen

    def best_pair(self) -> list[int]:
        """Find the pair with the least error, among the 24 features that are best alone."""
        candidates = sorted(range(self._X.shape[1]), key=lambda j: self.error([j]))[:_MOST_PAIRED]
        pairs = map(list, combinations(sorted(candidates), 2))
        return min(pairs, key=self.error, default=candidates)
