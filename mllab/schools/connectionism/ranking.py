"""Learning to rank: a linear score that puts pairs of objects in the right order, and so maximises AUC."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import LOSS, choice, whole
from mllab.base.scores import margins, softmax
from mllab.base.words import class_name, percent, subscript, weighted_sum
from mllab.criteria.features import FeatureMap, feature_note
from mllab.criteria.losses import MARGIN_LOSSES
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import BINARY, Risk, as_outputs, as_scores, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Line, Mark, segments
from mllab.model.protocols import Gridded
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.problem import Problem
from mllab.schools.common.descent_settings import DescentSettings, rate_field, schedule_field, steps_field, tau_field
from mllab.schools.common.drawings import curves, weight_arrow
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, width_remark
from mllab.schools.common.scoring import ThresholdLoss
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NUMBERS = 30_000_000


@dataclass(frozen=True, kw_only=True)
class Ranking(DescentSettings, Remarking):
    id = "ranking"
    name = "Pairwise ranking"
    idea = "Score objects so that pairs of unlike classes fall in the right order."
    school = "connectionism"
    capacity = "degree"
    place = 3

    degree: int = whole("Degree", 1, (1, 8), "Of the polynomial features. Degree 1 is the raw ones.", most=30)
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

    def vc_dimension(self, data: Sample) -> int:
        return 1 + len(FeatureMap.fitted("polynomial", self.degree, data.X).terms)

    def card(self, classes: int) -> Card:
        total = rf"Q=\frac{{1}}{{N}}\sum_{{i\prec j}}{MARGIN_LOSSES[self.loss].of('M_{ij}')}+\tau{{‖w‖}}^2\to\min_w"
        weights = "w_{y_j}-w_{y_i}" if classes > 2 else "w"
        x, difference = ("f(u)", "f(u_j)-f(u_i)") if self.degree > 1 else ("x", "x_j-x_i")
        note = sentences(
            f"The N pairs are all in which j has the later class, or {self.pairs:,} of them at random.",
            "Order needs no threshold; one is set to give each class its share.",
            feature_note("polynomial", self.degree),
            self.step_note(),
        )
        lines = (total, f"M_{{ij}}=⟨{weights},{difference}⟩", self.step_formula())
        return Card(f"Weights of the score ⟨w, {x}⟩" + " for each class" * (classes > 2), lines, note)

    def remarks(self, data: Sample) -> list[str]:
        return ["" if self.degree > 1 else scaling_remark("x", Scaler.near_origin(data.X)), width_remark(data)]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["RankingModel"]:
        features = FeatureMap.fitted("polynomial", self.degree, data.X).near_origin(data.X)
        F, pairs = features.apply(data.X), _unlike_pairs(data.y, self.pairs, rng)
        lower, upper = pairs.T
        differences, outputs = F[upper] - F[lower], output_count(data.outputs)
        if differences.size * outputs > _MOST_NUMBERS:
            raise InputError("So many pairs, features and classes do not fit in memory. Lower the most pairs.")
        if outputs > 1:
            # A pair's margin is linear in all the classes' weights together.
            owners = data.targets[upper] - data.targets[lower]
            differences = (differences[:, :, None] * owners[:, None, :]).reshape(len(pairs), -1)
        risk, ones = Risk(MARGIN_LOSSES[self.loss].code, BINARY), np.ones(len(pairs), dtype=np.int64)
        problem = Problem(differences, ones, risk, (differences.shape[1], 1), L2, self.tau, intercept=False)
        start = self.starting_weights(problem)
        for trail in self.descend(data, problem, start, self.steps, rng):
            yield RankingModel(data, trail.last_step, problem, trail, features, pairs, F)


def _unlike_pairs(y: Ints, most: int, rng: np.random.Generator) -> Ints:
    """Shape (pairs, 2): objects of which the second has the later class."""
    order = np.argsort(y, kind="stable")
    earlier = np.searchsorted(y[order], y[order])
    ends = earlier.cumsum()
    chosen = np.arange(ends[-1]) if ends[-1] <= most else rng.choice(ends[-1], most, replace=False)
    upper = np.searchsorted(ends, chosen, side="right")
    return np.column_stack([order[chosen - (ends - earlier)[upper]], order[upper]])


@dataclass(frozen=True, eq=False)
class RankingModel(ThresholdLoss, WeightedModel, Gridded):
    features: FeatureMap
    pairs: Ints
    training_features: Floats

    loss_curve = None
    has_margin_band = has_probabilities = False
    featured_panel = "ROC"

    @property
    def feature_scaling(self) -> str:
        return self.features.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        if self.features.kind != "raw":
            return None
        return as_outputs(self.score_weights(self.weights))

    def inputs(self, X: Floats) -> Floats:
        return self.features.apply(X)

    def score_weights(self, weights: Floats) -> Floats:
        """Shape (..., 1 + features, classes). The intercepts give each class its share of the softmax on average."""
        matrices = weights[..., 1:].reshape(*weights.shape[:-1], len(self.features.terms), -1)
        slopes, prior = as_scores(matrices, self.sample.outputs), self.sample.prior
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

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return ["w₀", *self.for_each_output([f"w{subscript(j + 1)}" for j in range(len(self.features.terms))])]

    @property
    def weight_axes(self) -> tuple[int, int] | None:
        outputs = (len(self.weights) - 1) // len(self.features.terms)
        return (1, 1 + outputs) if len(self.features.terms) > 1 else None

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.pairs[batches].reshape(len(batches), -1)

    def name_batch(self, batch: Ints | None) -> str:
        if batch is None or batch.size > 1:
            return f"All {len(self.pairs):,} pairs are taken" if batch is None else f"{batch.size:,} pairs are drawn"
        lower, upper = self.sample.rows[self.pairs[batch[0]]] + 1
        return f"The pair of objects {lower} and {upper} is drawn"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [*super().marks(window)]
        if self.step and (used := self.objects_used(self.step, self.step)) is not None:
            marks.append(Line(segments(self.sample.X[used[0, ::2]], self.sample.X[used[0, 1::2]]), "accent", width=1.6))
        if self.features.kind == "raw" and self.sample.outputs == 2:
            first, second = self.score_weights(self.weights).T
            marks += weight_arrow(second[0] - first[0], (second - first)[1:], window)
        return marks

    def _ranks(self, spot: Floats | None) -> tuple[int, Floats]:
        """The class in focus, and its lead over the best rival for each training object and then the spot."""
        scores = self.scores(self.sample.X if spot is None else np.vstack([self.sample.X, spot]))
        k = 1 if self.sample.outputs == 2 else 0 if spot is None else int(scores[-1].argmax())
        return k, margins(scores, np.full(len(scores), k))

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        k, leads = self._ranks(x)
        below = leads[:-1] < leads[-1]
        own = self.sample.y == k
        name = class_name(self.sample.classes[k])
        peers, others = (percent(below[part].mean()) for part in (own, ~own))
        lines = [f"As {name} it outranks {peers} of {name}, and {others} of the rest."]
        if self.sample.outputs == 2 and len(self.weights) <= 7:
            lines.append(f"The score is {weighted_sum(self.weights[1:], self.features.names)}.")
        return Explanation(lines)

    def panels(self) -> OwnPanels:
        return {"Pair loss": self._pair_loss_figure}

    def _pair_loss_figure(self, focus: Focus) -> Figure:
        steps, path = self.weight_path()
        chosen = evenly_chosen(len(steps), 30)
        figure = curves(steps[chosen], [("", "ink", self.criterion(path[chosen]))], "step", "Q")
        return replace(figure, caption=f"The criterion, over {len(self.pairs):,} pairs")
