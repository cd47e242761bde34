"""Logical rules and syndromes are found one after another, each by local searches from several random boxes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.scores import own_scores
from mllab.criteria.informativeness import INFORMATIVENESS, precision
from mllab.criteria.relevance import Relevance, drawn_features
from mllab.data.sample import Sample
from mllab.optimisers.box_search import improve_boxes
from mllab.schools.symbolism.rule_set import GrowingRuleSet, Rule, vote_for

# The search starts from random boxes, so one round without a useful rule proves little.
_MOST_ROUNDS = 5


def add_rules(model: "SearchedRules", search: "RuleSearch", most: int) -> Iterator["SearchedRules"]:
    """Add the best rule for the present weights, and turn the weights to what it leaves."""
    weights = np.ones(len(model.sample))
    while model.step < most and weights.any():
        rule = search.best_rule(weights)
        if rule is None:
            yield replace(model, exhausted=True)
            return
        weights = model.weights_after(rule, weights)
        model = model.with_rule(rule)
        yield model


def reweight(weights: Floats, rule: Rule, data: Sample) -> Floats:
    """In a vote, the objects that the rule gets right lose weight, and its errors gain it."""
    margins = np.where(data.y == rule.label, rule.vote, -rule.vote) * rule.covers(data.X)
    weights = weights * np.exp(-margins)
    return np.asarray(np.maximum(weights / weights.mean(), 1e-100))


def set_aside(weights: Floats, rule: Rule, data: Sample) -> Floats:
    """In a list, the objects that the rule covers never reach a later rule."""
    return weights * ~rule.covers(data.X)


class StartingRules(NamedTuple):
    """A local search starts from each of these."""

    labels: Ints
    boxes: Floats
    """The shape is (rules, 2, features)."""
    misses: Ints


def boxes_around(
    data: Sample, relevance: Relevance, weights: Floats, sizes: Ints, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Draw objects evenly by weight, and give their classes and boxes round them that bound `sizes` features.

    A local search seldom trades one feature for another, so a box prefers those that set its class apart.
    """
    by_class = np.argsort(data.y, kind="stable")
    shares = (np.arange(len(sizes)) + 1 - rng.random(len(sizes))) / len(sizes)
    totals = weights[by_class].cumsum()
    seeds = by_class[np.searchsorted(totals, shares * totals[-1])]
    labels = data.y[seeds]
    centres = data.X[seeds]

    spreads = np.ascontiguousarray(data.X.T).std(axis=1)
    reach = (spreads + 1e-9 * np.abs(centres) + 1e-300) * np.exp(rng.uniform(-2.5, 1.5, centres.shape))
    relevances = np.zeros((data.outputs, data.features))
    if sizes.min() < data.features:
        for label in np.unique(labels):
            relevances[label] = relevance.to(data.y == label, weights)
    reach[~drawn_features(relevances[labels], sizes, rng)] = np.inf
    return labels, np.stack([centres - reach, centres + reach], axis=1)


class RuleSearch:
    """This finds the rules of one run. `starts` draws the rules to start from, given the objects' weights."""

    def __init__(
        self, model: "SearchedRules", terms: int, support: int, starts: Callable[[Floats], StartingRules]
    ) -> None:
        self._model = model
        self._starts = starts
        self._settings = (INFORMATIVENESS[model.criterion].code, terms, support)
        self._columns = np.ascontiguousarray(model.sample.X.T)
        self._order = np.argsort(self._columns, axis=1)

    def best_rule(self, weights: Floats) -> Rule | None:
        """Improve several random boxes, and take the most informative. Give up after five fruitless rounds."""
        y = self._model.sample.y
        for _ in range(_MOST_ROUNDS):
            labels, boxes, misses = self._starts(weights)
            merit, p, n = improve_boxes(self._columns, self._order, y, weights, self._settings, labels, boxes, misses).T
            # A rule that is wrong as often as right would have no vote.
            useful = (p > n * (1 + 1e-9)) & np.isfinite(merit)
            if useful.any():
                found = [
                    Rule(int(labels[b]), low, high, p[b], n[b], misses=int(misses[b]))
                    for b, (low, high) in enumerate(boxes)
                ]
                best = found[int(np.lexsort((p, merit, useful))[-1])]
                self._model.tried.append([rule for rule in found if rule.label == best.label])
                strength = precision if self._model.is_list else vote_for
                return best._replace(vote=strength(best.p, best.n))
        return None


@dataclass(frozen=True, eq=False)
class SearchedRules(GrowingRuleSet):
    tried: list[list[Rule]] = field(default_factory=list)
    """For each rule of the run, this lists all that the search found for its class."""

    def weights_after(self, rule: Rule, weights: Floats) -> Floats:
        """Give the objects' weights once this rule is in."""
        update = set_aside if self.is_list else reweight
        return update(weights, rule, self.sample)

    @property
    def loss_name(self) -> str:
        return super().loss_name if self.is_list else "exponential loss"

    def losses(self, scores: Floats, y: Array) -> Floats:
        if self.is_list:
            return super().losses(scores, y)
        # The margin is the own class's votes, less those of all the others.
        margins = 2 * own_scores(scores, y) - scores.sum(axis=-1)
        return np.asarray(np.exp(np.minimum(-margins, 500)))
