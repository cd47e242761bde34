"""Pairwise ranking: a linear score puts pairs of objects in the right order.

    Mᵢⱼ  = ⟨w, xⱼ − xᵢ⟩                          for each pair i ≺ j, in which j has the greater y
    Q(w) = (1/N)·Σ L(Mᵢⱼ) + τ‖w‖² → min          w ← w − h·∇Q

AUC is the share of pairs with a positive margin, so a loss that bounds the pairs' errors raises it. A pair is just an
object of a linear classifier, whose features are a difference and whose answer is always +1. Of more than `pairs`
pairs, that many are drawn at random.

Classes without an order get a score each. Ordered classes, and values, share one score g(x) = ⟨w, x⟩.

An order needs no intercepts, so the answers are set afterwards. With a score for each class, on average their softmax
gives each class its share. One score is cut by thresholds that do the same, or else stretched to the values by least
squares. Raw features far from the origin, or from unit size, are first brought there by one common scale.

    x  F, (objects, features)      i, j  pairs, (N, 2)      xⱼ − xᵢ  differences, (N, features)

The hinge loss of pairs is from Herbrich, Graepel and Obermayer (2000), and the logistic from Burges and others (2005).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import LOSS, choice, switch, whole
from mllab.base.scores import softmax
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.features import FeatureMap
from mllab.criteria.losses import MARGIN_LOSSES
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import BINARY, Risk, as_scores, output_count
from mllab.data.class_order import class_ranks
from mllab.data.sample import Sample
from mllab.model.model import Model
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import DescentSettings, rate_field, schedule_field, steps_field, tau_field
from mllab.schools.common.scoring import ThresholdLoss
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NUMBERS = 30_000_000


def grades_of(data: Sample) -> Array:
    """Give each object a grade, so that i ≺ j where the grade of j is greater."""
    return class_ranks(data.classes)[data.y] if data.classes else data.y


def unlike_pairs(y: Array, most: int, rng: np.random.Generator) -> Ints:
    """List the pairs of objects of which the second has the greater y, or `most` of them."""
    order = np.argsort(y, kind="stable")
    # In that order, each object makes a pair with all those of lesser y. The pairs are numbered in turn.
    earlier = np.searchsorted(y[order], y[order])
    ends = earlier.cumsum()
    chosen = np.arange(ends[-1]) if ends[-1] <= most else rng.choice(ends[-1], most, replace=False)
    upper = np.searchsorted(ends, chosen, side="right")
    lower = chosen - (ends - earlier)[upper]
    return np.column_stack([order[lower], order[upper]])


def pair_differences(F: Floats, pairs: Ints) -> Floats:
    """Make each pair one object, xⱼ − xᵢ, whose right answer is +1."""
    lower, upper = pairs.T
    return np.asarray(F[upper] - F[lower])


def thresholds_between(scores: Floats, grades: Array) -> Floats:
    """Cut the sorted scores, (..., objects), so that each grade gets as many objects as it has."""
    ordered = np.sort(scores, axis=-1)
    below = np.bincount(grades).cumsum()[:-1]
    return np.asarray((ordered[..., below - 1] + ordered[..., below]) / 2)


def stretch_to_values(scores: Floats, y: Array) -> tuple[Floats, Floats]:
    """Fit y ≈ a + b·g by least squares, with b ≥ 0 so that the order is kept."""
    mean = scores.mean(axis=-1)
    centred = scores - mean[..., None]
    spread = (centred**2).sum(axis=-1)
    b = np.maximum(centred @ (y - y.mean()), 0) / np.where(spread > 0, spread, 1)
    return y.mean() - b * mean, b


def _for_every_class(differences: Floats, signs: Floats) -> Floats:
    """A pair's margin is linear in all the classes' weights: + for the later class's, and − for the earlier's."""
    return (differences[:, :, None] * signs[:, None, :]).reshape(len(differences), -1)


@dataclass(frozen=True, kw_only=True)
class Ranking(DescentSettings):
    id = "ranking"
    name = "Pairwise ranking"
    idea = "Score objects so that pairs of unlike classes or values fall in the right order."
    school = "connectionism"
    capacity = "degree"
    place = 3
    showcase = "moons"
    tasks = (CLASSIFY, REGRESS)
    overfits_on = "polynomial"
    noisy_seed = 1
    loosened: ClassVar = {"tau": 0.0, "optimiser": "adam", "rate": 5.0}

    degree: int = whole("Degree", 1, (1, 8), "Of the polynomial features. Degree 1 is the raw ones.", most=30)
    ordered: bool = switch(
        "Ordered classes",
        False,
        "Whether the classes are grades, which share one score with thresholds between them. Their names give the "
        "order: numbers, words such as low, medium and high, or else the alphabet.",
        when=lambda method: method.task == CLASSIFY,
        rare=True,
    )
    loss: str = choice(
        "Loss",
        "logistic",
        {key: loss.name for key, loss in MARGIN_LOSSES.items()},
        "What a pair's margin costs.",
        part=LOSS,
    )
    pairs: int = whole(
        "Most pairs",
        20_000,
        (100, 1_000_000),
        "Where there are more, this many are drawn at random.",
        log=True,
        rare=True,
    )
    tau: float = tau_field(1e-4)
    rate: float = rate_field(0.5)
    schedule: str = schedule_field("inverse_sqrt")
    steps: int = steps_field(5000)

    @property
    def has_one_score(self) -> bool:
        return self.ordered or self.task == REGRESS

    def vc_dimension(self, data: Sample) -> int:
        return 1 + len(FeatureMap.fitted("polynomial", self.degree, data.X).terms)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["RankingModel | TiedModel"]:
        features = FeatureMap.fitted("polynomial", self.degree, data.X).near_origin(data.X)
        F = features.apply(data.X)
        pairs = unlike_pairs(grades_of(data) if self.has_one_score else data.y, self.pairs, rng)
        if not len(pairs):
            yield TiedModel(data, 0)
            return
        outputs = 1 if self.has_one_score else output_count(data.outputs)
        if len(pairs) * F.shape[1] * outputs > _MOST_NUMBERS:
            raise InputError("So many pairs, features and classes do not fit in memory. Lower the most pairs.")
        differences = pair_differences(F, pairs)
        if outputs > 1:
            differences = _for_every_class(differences, pair_differences(data.targets, pairs))
        risk = Risk(MARGIN_LOSSES[self.loss].code, BINARY)
        ones = np.ones(len(pairs), dtype=np.int64)
        problem = Problem(differences, ones, risk, (differences.shape[1], 1), L2, self.tau, intercept=False)
        start = self.starting_weights(problem)
        kind = OrderModel if self.has_one_score else RankingModel
        for trail in self.descend(data, problem, start, self.steps, rng):
            yield kind(data, trail.last_step, problem, trail, features, pairs, F)


@dataclass(frozen=True, eq=False)
class RankingModel(ThresholdLoss, WeightedModel):
    features: FeatureMap
    pairs: Ints
    training_features: Floats

    has_probabilities = False

    def inputs(self, X: Floats) -> Floats:
        return self.features.apply(X)

    def score_weights(self, weights: Floats) -> Floats:
        """Add intercepts that give each class its share on average. The result is (..., 1 + features, classes)."""
        matrices = weights[..., 1:].reshape(*weights.shape[:-1], len(self.features.terms), -1)
        slopes = as_scores(matrices, self.sample.outputs)
        prior = self.sample.prior
        # Fisher's intercepts, between each class's mean and the whole sample's, are a close first guess.
        means = self.sample.targets.T @ self.training_features / np.bincount(self.sample.y)[:, None]
        intercepts = np.log(prior) - (slopes * (means + prior @ means).T / 2).sum(axis=-2)
        scores = (slopes.swapaxes(-1, -2) @ self.training_features.T).swapaxes(-1, -2)
        # Steep scores would take many small corrections, so the first ones are made on softened scores.
        steepness = np.maximum((scores + intercepts[..., None, :]).std(axis=(-1, -2)), 1)[..., None]
        for power in np.linspace(1, 0, 4 if len(prior) == 2 else 24) ** 2:
            softness = steepness**power
            shares = softmax((scores + intercepts[..., None, :]) / softness[..., None]).mean(axis=-2)
            intercepts += softness * np.log(prior / np.maximum(shares, 1e-300))
        return np.concatenate([intercepts[..., None, :], slopes], axis=-2)

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        transposed = self.score_weights(weights).swapaxes(-1, -2)
        return (transposed[..., 1:] @ inputs.T + transposed[..., :1]).swapaxes(-1, -2)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        return self.features.on_grid(self.score_weights(self.weights), xs, ys)


class TiedModel(Model):
    """All the values are equal, so there are no pairs to learn from. That value is the answer."""

    def scores(self, X: Floats) -> Floats:
        return np.full((len(X), 1), self.sample.y[0])


class OrderModel(RankingModel):
    """One score g puts all the objects in order."""

    @cached_property
    def grades(self) -> Array:
        return grades_of(self.sample)

    def order_scores(self, weights: Floats, inputs: Floats) -> Floats:
        """Give g, as (..., objects)."""
        return np.asarray(weights[..., 1:] @ inputs.T)

    def wrong_share(self, weights: Floats) -> Floats:
        """Give the share of the pairs that are in the wrong order. A tie is half wrong, as in AUC."""
        scores = self.order_scores(weights, self.training_features)
        lower, upper = self.pairs.T
        margins = scores.take(upper, axis=-1) - scores.take(lower, axis=-1)
        return np.asarray((1 - np.sign(margins).mean(axis=-1)) / 2)

    def score_weights(self, weights: Floats) -> Floats:
        scores = self.order_scores(weights, self.training_features)
        if self.sample.classes:
            # A class's score leads that of the grade below by g − θ, so the largest lies between its two thresholds.
            ranks = class_ranks(self.sample.classes)
            thresholds = thresholds_between(scores, self.grades)
            intercepts = -np.insert(thresholds, 0, 0.0, axis=-1).cumsum(axis=-1)[..., ranks]
            slopes = weights[..., 1:, None] * ranks
        else:
            a, b = stretch_to_values(scores, self.sample.y)
            intercepts = a[..., None]
            slopes = weights[..., 1:, None] * b[..., None, None]
        return np.concatenate([intercepts[..., None, :], slopes], axis=-2)

    @property
    def loss_name(self) -> str:
        return super().loss_name if self.sample.classes else "squared error"

    def losses(self, scores: Floats, y: Array) -> Floats:
        return super().losses(scores, y) if self.sample.classes else Model.losses(self, scores, y)
