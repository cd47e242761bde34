"""Which features tell most about the target, judged by nearest neighbours so that any shape of class counts."""

from itertools import combinations

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.scaling import Scaler

MOST_JUDGES = 1000
_NEIGHBOURS = 10
_MOST_PAIRED = 24


class Judge:
    """The leave-one-out squared error of ten neighbours' mean answer, on up to 1,000 rows."""

    def __init__(self, X: Floats, targets: Floats) -> None:
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(X))[:MOST_JUDGES]
        # A little noise breaks ties, which would give many objects the same neighbours.
        self._X = Scaler.standard(X[rows]).apply(X[rows]) + 1e-9 * rng.normal(size=(len(rows), X.shape[1]))
        self._targets = targets[rows]

    def error(self, features: list[int]) -> float:
        from scipy.spatial import KDTree

        X = self._X[:, features]
        if len(X) < 2:
            return 0.0
        others = np.asarray(KDTree(X).query(X, min(_NEIGHBOURS, len(X) // 2) + 1)[1])[:, 1:]
        return float(((self._targets[others].mean(axis=1) - self._targets) ** 2).sum(axis=1).mean())

    def greedy(self, count: int) -> list[int]:
        """In the order of their choice."""
        chosen: list[int] = []
        while len(chosen) < min(count, self._X.shape[1]):
            rest = (j for j in range(self._X.shape[1]) if j not in chosen)
            chosen.append(min(rest, key=lambda j: self.error([*chosen, j])))
        return chosen

    def best_pair(self) -> list[int]:
        """Among the 24 features that are best alone, or among all if there are no more."""
        candidates = sorted(range(self._X.shape[1]), key=lambda j: self.error([j]))[:_MOST_PAIRED]
        return min(map(list, combinations(sorted(candidates), 2)), key=self.error, default=candidates)
