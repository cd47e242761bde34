"""Rules one after another, each by a local search that moves one face of a box at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.compiled import compiled
from mllab.base.scores import own_scores
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness
from mllab.criteria.relevance import Relevance, drawn_features
from mllab.data.sample import Sample
from mllab.optimisers.tree_grower import cut_between
from mllab.schools.symbolism.rule_set import GrowingRuleSet, Rule, failed_conditions, vote_for

REWEIGHTING = (
    "p and n sum weights, at first 1. A rule multiplies the weights in p by exp(−w), and those in n by exp(w); "
    "then all are scaled to a mean of 1."
)
# The search starts from random boxes, so one round without a useful rule proves little.
_MOST_FAILURES = 5

Starts = Callable[[Floats], tuple[Ints, Floats, Ints]]
"""From the objects' weights to the rules to search from: their classes, boxes (rules, 2, features) and misses."""


def boxes_around(
    data: Sample, relevance: Relevance, weights: Floats, sizes: Ints, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Classes, and boxes of all widths that bound `sizes` features, around objects drawn evenly by weight.

    A local search seldom trades one feature for another, so a box prefers those that set its class apart.
    """
    by_class = np.argsort(data.y, kind="stable")
    marks = (np.arange(len(sizes)) + 1 - rng.random(len(sizes))) / len(sizes)
    totals = weights[by_class].cumsum()
    seeds = by_class[np.searchsorted(totals, marks * totals[-1])]
    centres = data.X[seeds]
    spreads = np.ascontiguousarray(data.X.T).std(axis=1)
    reach = (spreads + 1e-9 * np.abs(centres) + 1e-300) * np.exp(rng.uniform(-2.5, 1.5, centres.shape))
    labels, merits = data.y[seeds], np.zeros((data.outputs, data.features))
    if sizes.min() < data.features:
        for label in np.unique(labels):
            merits[label] = relevance.to(data.y == label, weights)
    reach[~drawn_features(merits[labels], sizes, rng)] = np.inf
    return labels, np.stack([centres - reach, centres + reach], axis=1)


def add_rules(model: "SearchedRules", most: int, terms: int, support: int, starts: Starts) -> Iterator["SearchedRules"]:
    """From a model without rules, on to `most` of them."""
    data, columns = model.sample, np.ascontiguousarray(model.sample.X.T)
    order, weights = np.argsort(columns, axis=1), np.ones(len(data))
    settings = (INFORMATIVENESS[model.criterion][0], terms, support)
    failures = 0
    yield model
    while model.step < most and weights.any():
        labels, boxes, misses = starts(weights)
        merit, p, n = _improve_boxes(columns, order, data.y, weights, settings, labels, boxes, misses).T
        # A rule that is wrong as often as right would have no vote.
        useful = (p > n * (1 + 1e-9)) & np.isfinite(merit)
        failures = 0 if useful.any() else failures + 1
        if failures == _MOST_FAILURES:
            yield replace(model, ending="The search finds no further rule that is more often right than wrong.")
            return
        if failures:
            continue
        tried = [
            Rule(int(labels[b]), boxes[b, 0], boxes[b, 1], p[b], n[b], misses=int(misses[b])) for b in range(len(boxes))
        ]
        rule = tried[np.lexsort((p, merit, useful))[-1]]
        rule = rule._replace(vote=rule.p / (rule.p + rule.n) if model.is_list else vote_for(rule.p, rule.n))
        model.shared.append(rule)
        model.tried.append([each for each in tried if each.label == rule.label])
        weights = model.reweighted(weights, rule)
        yield (model := replace(model, step=model.step + 1))


@compiled("f8[:, ::1](f8[:, ::1], i8[:, ::1], i8[::1], f8[::1], UniTuple(i8, 3), i8[::1], f8[:, :, ::1], i8[::1])")
def _improve_boxes(
    columns: Floats,
    order: Ints,
    y: Ints,
    weights: Floats,
    settings: tuple[int, int, int],
    labels: Ints,
    boxes: Floats,
    misses: Ints,
) -> Floats:
    """Move each face of each box in turn to its best place, until none gains. Returns rows (merit, p, n)."""
    criterion, most_terms, support = settings
    features, count = columns.shape
    found = np.full((len(boxes), 3), -np.inf)
    faults, slab = np.empty(count, dtype=np.int64), np.empty(count + 1, dtype=np.int64)
    for b in range(len(boxes)):
        low, high = boxes[b, 0], boxes[b, 1]
        P, N, members = 0.0, 0.0, 0
        for i in range(count):
            own = y[i] == labels[b]
            P, N, members = (P + weights[i] * own, N + weights[i] * (not own), members + (own and weights[i] > 0))
            # How many conditions the object fails beyond those allowed. One that is set aside always fails.
            faults[i] = 1 if weights[i] == 0 else -misses[b]
            for j in range(features):
                faults[i] += (columns[j, i] <= low[j]) + (columns[j, i] > high[j])

        face, idle = 0, 0
        while idle < 2 * features:
            j, upper = face // 2 % features, face % 2
            face, idle, column = face + 1, idle + 1, columns[j]
            others = 0
            for other in range(features):
                others += other != j and (low[other] > -np.inf or high[other] < np.inf)
            if others >= most_terms:
                continue
            # Lift this face, and list the objects that it decides, from the opposite face outwards.
            size, old = 0, boxes[b, upper, j]
            for i in range(count):
                faults[i] -= column[i] > old if upper else column[i] <= old
            p, n, covered = 0.0, 0.0, 0
            for place in range(count):
                slab[size] = i = order[j, place if upper else count - 1 - place]
                # A syndrome covers some objects wherever this face stands.
                if misses[b] and faults[i] < (column[i] <= low[j] if upper else column[i] > high[j]):
                    own = y[i] == labels[b]
                    p, n, covered = p + weights[i] * own, n + weights[i] * (not own), covered + own
                else:
                    size += faults[i] == 0
            # The face stays unless another place is as good, up to rounding.
            best, bound = found[b, 0] - 1e-12 * abs(found[b, 0]), old
            for place in range(size):
                i, last = slab[place], place == size - 1
                own = y[i] == labels[b]
                p, n, covered = p + weights[i] * own, n + weights[i] * (not own), covered + own
                beyond = column[i] if last else column[slab[place + 1]]
                if covered and (last or beyond != column[i]):
                    # Too little support is worse than any merit, and the less the worse.
                    lacking = max(min(support, members) - covered, 0)
                    merit = -1e30 * lacking if lacking else informativeness(criterion, p, n, P, N)
                    if merit >= best:
                        best, found[b, 1], found[b, 2] = merit, p, n
                        bound = (
                            (2 * upper - 1) * np.inf
                            if last
                            else cut_between(min(column[i], beyond), max(column[i], beyond))
                        )
            boxes[b, upper, j] = bound
            for i in range(count):
                faults[i] += column[i] > bound if upper else column[i] <= bound
            if best > found[b, 0] + 1e-9 * abs(best):
                idle = 1
            found[b, 0] = best
        if found[b, 0] <= -1e30:
            found[b, 0] = -np.inf
    return found


@dataclass(frozen=True, eq=False)
class SearchedRules(GrowingRuleSet):
    tried: list[list[Rule]]
    """For each rule of the run, all that the search found for its class."""

    def reweighted(self, weights: Floats, rule: Rule) -> Floats:
        """The objects' weights once this rule is in."""
        covered = rule.covers(self.sample.X)
        if self.is_list:
            return weights * ~covered
        weights = weights * np.exp(np.where(self.sample.y == rule.label, -rule.vote, rule.vote) * covered)
        return np.asarray(np.maximum(weights / float(weights.mean()), 1e-100))

    def weights_for(self, rule: int) -> Floats:
        return reduce(self.reweighted, self.rules[:rule], np.ones(len(self.sample)))

    def rivals(self, numbers: Sequence[int], counts: Floats) -> Floats:
        """The rules that the search found, with any one face moved."""
        X, rivals = self.sample.X, [np.empty((0, 2))]
        tried = [rule for t in numbers for rule in self.tried[t]]
        for rule in tried[: len(self.tried[numbers[0]]) + 16]:
            for upper, j in np.ndindex(2, min(self.sample.features, 8)):
                lifted = np.array([rule.low, rule.high])
                lifted[upper, j] = np.inf if upper else -np.inf
                failed = failed_conditions(X, *lifted)
                sure = failed - ((X[:, j] <= lifted[0, j]) | (X[:, j] > lifted[1, j])) < rule.misses
                slab = np.flatnonzero((failed <= rule.misses) & ~sure)
                slab = slab[np.argsort(X[slab, j] * (2 * upper - 1))]
                rivals.append(sure @ counts + counts[slab].cumsum(axis=0)[np.diff(X[slab, j], append=np.inf) != 0])
        return np.concatenate(rivals)

    @property
    def loss_name(self) -> str:
        return super().loss_name if self.is_list else "exponential loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        if self.is_list:
            return super().losses(scores, y)
        # The own class's votes, less those of all the others.
        return np.asarray(np.exp(np.minimum(scores.sum(axis=-1) - 2 * own_scores(scores, y), 500)))
