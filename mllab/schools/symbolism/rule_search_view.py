"""A rule that a local search found is shown among the boxes that the search tried."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.model.view import shows
from mllab.optimisers.box_search import LOWER, UPPER
from mllab.schools.symbolism.rule_search import SearchedRules
from mllab.schools.symbolism.rule_set import Rule, failed_conditions
from mllab.schools.symbolism.rule_set_view import GrowingRuleSetView

REWEIGHTING = (
    "p and n sum weights, at first 1. A rule multiplies the weights in p by exp(−w), and those in n by exp(w); "
    "then all are scaled to a mean of 1."
)
_MOST_FURTHER_BOXES = 16
_MOST_FEATURES_MOVED = 8


@shows(SearchedRules)
class SearchedRulesView(GrowingRuleSetView[SearchedRules]):
    why_exhausted = "The search finds no further rule that is more often right than wrong."

    def weights_for(self, part: int) -> Floats:
        weights = np.ones(len(self.sample))
        for rule in self.model.rules[:part]:
            weights = self.model.weights_after(rule, weights)
        return weights

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """The rivals are the rules that the search found, with any one face moved."""
        tried = [rule for t in numbers for rule in self.model.tried[t]]
        most = len(self.model.tried[numbers[0]]) + _MOST_FURTHER_BOXES
        faces = list(np.ndindex(2, min(self.sample.features, _MOST_FEATURES_MOVED)))
        return np.concatenate([self._swept(rule, side, j, counts) for rule in tried[:most] for side, j in faces])

    def _swept(self, rule: Rule, side: int, feature: int, counts: Floats) -> Floats:
        """Give the rule's (p, n) with one face at each of its places."""
        column = self.sample.X[:, feature]
        outwards = 1 if side == UPPER else -1
        lifted = np.array([rule.low, rule.high])
        lifted[side, feature] = outwards * np.inf
        failed = failed_conditions(self.sample.X, *lifted)
        fails_here = (column <= lifted[LOWER, feature]) | (column > lifted[UPPER, feature])
        always_covered = failed - fails_here < rule.misses
        slab = np.flatnonzero((failed <= rule.misses) & ~always_covered)
        slab = slab[np.argsort(column[slab] * outwards)]
        can_cut = np.diff(column[slab], append=np.inf) != 0
        return np.asarray(always_covered @ counts + counts[slab].cumsum(axis=0)[can_cut])
