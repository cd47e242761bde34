"""Relevance is how much a feature tells about the answer on its own. A search among many starts from the best."""

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints

# Noise passes it about once in fifty times.
_CRITICAL_VALUE = 1.9


class Relevance:
    """Kuiper's statistic is the most that one interval of a feature gathers of a quantity that sums to zero.

    For a class, the quantity is 1/P on its objects and −1/N on the others, so this is the largest |p/P − n/N|.
    """

    def __init__(self, X: Floats) -> None:
        columns = np.ascontiguousarray(X.T)
        self._order = np.argsort(columns, axis=1)
        # No threshold can part equal values.
        self._can_cut = np.diff(np.take_along_axis(columns, self._order, axis=1), append=np.inf) != 0

    def to(self, answers: Array, weights: Floats | float = 1.0) -> Floats:
        """Give each feature a number from 0 to 1. The answers are values, or 1 for a class and 0 for the others."""
        weights = np.broadcast_to(weights, answers.shape)
        excess = weights * (answers - np.average(answers, weights=weights))
        gathered = excess[self._order].cumsum(axis=1) * self._can_cut
        return np.asarray(np.ptp(gathered, axis=1) / (np.abs(excess).sum() / 2 or 1))

    def beyond_chance(self, answers: Array) -> Floats:
        """Give the same numbers, but 0 where a feature of pure noise could well do as much."""
        excess = answers - answers.mean()
        relevance = self.to(answers)
        gathered = relevance * np.abs(excess).sum() / 2
        return np.where(gathered > _CRITICAL_VALUE * np.linalg.norm(excess), relevance, 0.0)

    def ranking(self, targets: Floats) -> Ints:
        """Rank the features that are beyond chance by relevance, and then the rest. The targets' columns take turns."""
        rankings = np.array([np.argsort(-self.beyond_chance(column), kind="stable") for column in targets.T])
        in_turn = rankings.T.ravel()
        _, first_mentions = np.unique(in_turn, return_index=True)
        return in_turn[np.sort(first_mentions)]


def drawn_features(relevance: Floats, sizes: Ints | int, rng: np.random.Generator) -> Bools:
    """Draw `sizes` features for each row of relevances. The more relevant are the likelier."""
    places = (-relevance).argsort(axis=1, kind="stable").argsort(axis=1)
    # The even share is for features that matter only together, as in XOR.
    rates = (relevance > 0) / (places + 2.0) ** 2 + 0.3 / relevance.shape[1]
    # Of exponential clocks, each rings first with a chance in proportion to its rate.
    keys = -np.log1p(-rng.random(relevance.shape)) / rates
    return np.asarray(keys.argsort(axis=1).argsort(axis=1) < np.reshape(sizes, (-1, 1)))
