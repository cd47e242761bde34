"""A rule that a local search found is shown among the boxes that the search tried."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, counted, number
from mllab.figures.figure import Focus
from mllab.figures.working import Equation, Working, working
from mllab.model.view import shows
from mllab.optimisers.box_search import LOWER, UPPER
from mllab.schools.common.written_sums import added
from mllab.schools.symbolism.rule_search import SearchedRules
from mllab.schools.symbolism.rule_set import Rule, failed_conditions
from mllab.schools.symbolism.rule_set_view import GrowingRuleSetView, vote_line

REWEIGHTING = (
    "Each object has a weight, at first 1, and p and n add these up. So that the next rule looks elsewhere, a rule "
    "multiplies the weights in p by exp(−w), and those in n by exp(w); then all are scaled to a mean of 1."
)
_MOST_FURTHER_BOXES = 16
_MOST_FEATURES_MOVED = 8


def _weight_line(whose: str, symbol: str, weights: Floats) -> Equation:
    numbers = added(np.sort(weights)[::-1], most=3) if len(weights) > 1 else ""
    words = f"It covers {counted(len(weights), 'object')} {whose}"
    return Equation(words, f"{symbol} = Σ weights", numbers, number(weights.sum()))


@shows(SearchedRules)
class SearchedRulesView(GrowingRuleSetView[SearchedRules]):
    why_exhausted = "The search finds no further rule that is more often right than wrong."
    opening_panels: tuple[str, ...] = ("Rules", "Votes", "(p, n) plane")

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is the rule's vote or precision, and then one object's next weight."""
        if not self.step:
            return None
        rule = self.model.rules[-1]
        weights = self.weights_for(self.step - 1)
        covered = rule.covers(self.sample.X) & (weights > 0)
        own = self.sample.y == rule.label
        p = float(weights[covered & own].sum())
        n = float(weights[covered & ~own].sum())
        name = class_name(self.sample.classes[rule.label])
        equations = [
            _weight_line(f"of {name}", "p", weights[covered & own]),
            _weight_line("of other classes", "n", weights[covered & ~own]),
            self.merit_line("The search found no better rule", p, n, weights[own].sum(), weights[~own].sum()),
        ]
        i = int(np.argmax(weights * covered)) if focus.picked is None else focus.picked
        who = self.sample.name_of(i).capitalize()
        if self.model.is_list:
            precision = p / (p + n)
            weight = weights[i] * (1 - covered[i])
            shares = f"{number(p)}/({number(p)} + {number(n)})"
            fate = "is covered, and so set aside" if covered[i] else "keeps its weight u"
            equations += [
                Equation("The rule answers with its precision", "p/(p + n)", shares, number(precision)),
                Equation(f"{who} {fate}", "u ← u·(1 − R(x))", f"{weights[i]:g}·(1 − {covered[i]:d})", number(weight)),
            ]
            return working(self.heading, equations, np.array([precision, weight]), key=3)

        line, vote = vote_line(p, n)
        rest = float(weights[~covered].sum())
        mean = (p * np.exp(-vote) + n * np.exp(vote) + rest) / len(weights)
        sign = (-1 if own[i] else 1) if covered[i] else 0
        weight = weights[i] * np.exp(sign * vote) / mean
        fate, factor = {
            -1: ("is covered rightly", "·exp(−w)"),
            0: ("is not covered", ""),
            1: ("is an error of the rule", "·exp(w)"),
        }[sign]
        times = f"·{number(np.exp(sign * vote))}" if sign else ""
        equations += [
            line,
            Equation(
                "Dividing by Z will keep the mean weight at 1",
                "Z = (p·exp(−w) + n·exp(w) + the rest)/ℓ",
                f"({number(p * np.exp(-vote))} + {number(n * np.exp(vote))} + {number(rest)})/{len(weights)}",
                number(mean),
            ),
            Equation(
                f"{who} {fate}, so its weight u becomes",
                f"u ← u{factor}/Z",
                f"{number(weights[i])}{times}/{number(mean)}",
                number(weight),
            ),
        ]
        return working(self.heading, equations, np.array([vote, weight]), key=3)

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
