"""A multilayer network, trained by backpropagation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.contract.figures import Explanation, Figure, Focus, Spots
from mllab.contract.marks import Dots, Ink, Line, Mark, Tile, Window, rectangles, segments, xy
from mllab.contract.method import CLASSIFY, REGRESS, Card
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import OPTIMISER, Auto, Sizes, choice, declare, whole
from mllab.contract.protocols import Composite
from mllab.criteria.activations import ACTIVATIONS, RELU
from mllab.criteria.losses import MESHALKIN, QUANTILE
from mllab.criteria.regularisers import L2
from mllab.criteria.risk import Risk, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.errors import InputError
from mllab.optimisers.descent import Trail
from mllab.optimisers.gradient_loop import WEIGHTS
from mllab.optimisers.problem import Problem
from mllab.optimisers.settings import (
    GRADIENT_OPTIMISERS,
    DescentSettings,
    LossSettings,
    batch_field,
    optimiser_field,
    rate_field,
    tau_field,
)
from mllab.optimisers.weighted_model import WeightedModel
from mllab.words import number, subscript, vector

_VALIDATION_SHARE, _MOST_DRAWN, _TILE_PIXELS = 0.2, 16, 14


@dataclass(frozen=True, kw_only=True)
class MultilayerNetwork(LossSettings, DescentSettings):
    id = "mlp"
    name = "Multilayer network"
    idea = "Let hidden neurons learn the features, by backpropagation."
    school = "connectionism"
    capacity = "hidden"
    place = 4
    tasks = (CLASSIFY, REGRESS)

    hidden: tuple[int, ...] = declare(
        Sizes(label="Hidden layers", help="The neurons in each.", default=(8, 8), most_items=6, largest=256)
    )
    activation: str = choice(
        "Activation",
        "tanh",
        {"tanh": "Tanh", "relu": "ReLU", "sigmoid": "Sigmoid", "identity": "None (linear)"},
        "What a hidden neuron does with its weighted sum.",
    )
    tau: float = tau_field(1e-4)
    optimiser: str = optimiser_field("adam", GRADIENT_OPTIMISERS)
    rate: float = rate_field(0.02)
    batch: int | Auto = batch_field(16)
    epochs: int = whole(
        "Epochs", 120, (1, 5000), "In an epoch, ℓ objects are drawn.", log=True, most=10**6, part=OPTIMISER
    )
    patience: int = whole(
        "Early stopping",
        0,
        (0, 100),
        "Above 0, a fifth of the training objects is set aside, and training ends at their least loss, once "
        "this many epochs have not lowered it.",
        most=10**6,
        part=OPTIMISER,
        rare=True,
    )

    def card(self, classes: int) -> Card:
        mean_loss, definition = self.risk_formula(classes)
        squash = {"tanh": r"\tanh", "relu": r"\mathrm{relu}", "sigmoid": r"\sigma", "identity": ""}[self.activation]
        layer = rf"z^{{(k)}}={squash}(W^{{(k)}}z^{{(k-1)}}+b^{{(k)}})"
        note = "The criterion is not convex, so the optimum found is local."
        note += " Squares mark the objects set aside." * (self.patience > 0)
        return Card(
            "The weights w of every layer", (rf"{mean_loss}+\tau{{‖w‖}}^2\to\min_w", rf"{definition},\;{layer}"), note
        )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NetworkModel"]:
        scaler, target_scaler = (
            Scaler.near_origin(data.X),
            Scaler.identity(1) if data.classes else Scaler.near_origin(data.targets),
        )
        X, y = scaler.apply(data.X), data.y if data.classes else target_scaler.apply(data.y)
        aside = data.set_aside(_VALIDATION_SHARE * (self.patience > 0), rng)
        if self.patience and not aside.any():
            raise InputError("Early stopping needs objects to set aside. Add points, or turn it off.")
        risk = self.risk(len(data.classes))
        shape_unit = 1.0 if risk.loss == QUANTILE else target_scaler.unit[0] ** (1 + (risk.loss == MESHALKIN))
        problem = Problem(
            X[~aside],
            y[~aside],
            risk._replace(shape=risk.shape / shape_unit),
            sizes=(data.features, *self.hidden, output_count(data.outputs)),
            regulariser=L2,
            tau=self.tau,
            activation=ACTIVATIONS[self.activation],
        )
        epoch = -(-problem.objects // (self.batch_size(data, problem.objects) or problem.objects))
        start = self.starting_weights(problem, _random_weights(problem, rng))
        trails = self.descend(data, problem, start, self.epochs * epoch, rng)
        if self.patience:
            trails = _stopped_early(trails, replace(problem, X=X[aside], y=y[aside], tau=0.0), self.patience * epoch)
        for trail in trails:
            yield NetworkModel(
                data, trail.last_step, problem, trail, scaler, target_scaler, risk, np.flatnonzero(~aside), epoch
            )


def _random_weights(problem: Problem, rng: np.random.Generator) -> Floats:
    """Scaled so that signals neither die nor saturate. The first layer's thresholds spread over the data."""
    gain = 2.0 if problem.activation == RELU else 1.0
    layers = [rng.normal(size=(1 + n, m)) * np.sqrt(gain / n) for n, m in pairwise(problem.sizes)]
    for layer in layers[1:]:
        layer[0] = 0.0
    return np.concatenate([layer.ravel() for layer in layers])


def _stopped_early(trails: Iterator[Trail], validation: Problem, patience: int) -> Iterator[Trail]:
    """The same run, cut back at its end to the checkpoint with the least validation loss."""
    losses = np.empty(0)
    for trail in trails:
        losses = np.append(losses, validation.criterion(trail.states[len(losses) :, WEIGHTS]))
        best_so_far = np.maximum.accumulate(np.arange(len(losses)) * (losses == np.minimum.accumulate(losses)))
        weary = np.flatnonzero(trail.steps - trail.steps[best_so_far] >= patience)
        if weary.size:
            break
        yield trail
    best = best_so_far[weary[0] if weary.size else -1]
    yield Trail(trail.steps[: best + 1], trail.states[: best + 1], int(trail.steps[best]), trail.descent)


@dataclass(frozen=True, eq=False)
class NetworkModel(WeightedModel, Composite):
    scaler: Scaler
    target_scaler: Scaler
    own_risk: Risk
    """In the target's own units."""
    trained_on: Ints
    epoch: int

    @property
    def risk(self) -> Risk:
        return self.own_risk

    def inputs(self, X: Floats) -> Floats:
        return self.scaler.apply(X)

    def scores_of(self, weights: Floats, inputs: Floats) -> Floats:
        scores = super().scores_of(weights, inputs)
        return scores if self.sample.classes else self.target_scaler.undo(scores)

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return [
            f"w{subscript(j)} of neuron {layer}.{k + 1}"
            for layer, (inputs, outputs) in enumerate(pairwise(self.problem.sizes), start=1)
            for j in range(1 + inputs)
            for k in range(outputs)
        ]

    @property
    def weight_axes(self) -> tuple[int, int]:
        width = self.problem.sizes[1]
        return (width, 2 * width) if self.sample.features > 1 else (0, width)

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.trained_on[batches]

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: {len(self.weights):,} small random weights."
        return f"Epoch {-(-self.step // self.epoch):,}. {super().describe_step()}"

    def marks(self, window: Window) -> Sequence[Mark]:
        aside = np.delete(self.sample.places, self.trained_on, axis=0)
        return [*super().marks(window), Dots(aside, "ink", 0.45, size=13, shape="square", filled=False)]

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        *hidden, outputs = (values[0] for values in self.problem.layers(self.weights, self.inputs(x[None])))
        lines = [f"Layer {layer}: {vector(values, 2, most=8)}" for layer, values in enumerate(hidden, start=1)]
        return Explanation([*lines, f"Output: {vector(self.target_scaler.undo(outputs))}"])

    def _maps(self, window: Window, pixels: int) -> list[Floats]:
        """Each layer's values over the window, (neurons, rows, columns). Other features are at their means."""
        xs = np.linspace(window.left, window.right, pixels)
        ys = np.linspace(window.bottom, window.top, pixels if self.sample.features > 1 else 1)
        X = np.tile(self.sample.X.mean(axis=0), (len(xs) * len(ys), 1))
        X[:, :2] = xy(xs, ys[:, None]).reshape(-1, 2)[:, : X.shape[1]]
        layers = [self.inputs(X), *self.problem.layers(self.weights, self.inputs(X))]
        return [values.T.reshape(-1, len(ys), len(xs)) for values in layers]

    def explain_part(self, part: int, window: Window | None) -> Explanation | None:
        layer, k = divmod(part, _MOST_DRAWN)
        if not 0 < layer < len(self.problem.sizes) or k >= self.problem.sizes[layer]:
            return None
        incoming = list(self.problem.matrices(self.weights))[layer - 1][:, k]
        lines = [f"Neuron {layer}.{k + 1}, with threshold and weights {vector(incoming, 2)}"]
        if window is None:
            return Explanation(lines)
        values = self._maps(window, 96)[layer][k]
        lines.append(f"Its output runs from {number(values.min())} to {number(values.max())}; orange is positive.")
        marks: list[Mark] = [Tile(np.array([window.low, window.high]), opacity=0.6, values=_shades(values))]
        if self.sample.is_curve:
            heights = window.bottom + (_shades(values)[0] * 0.45 + 0.5) * window.size[1]
            marks.append(Line(xy(np.linspace(window.left, window.right, 96), heights), "accent", width=2))
        return Explanation(lines, marks)

    def panels(self) -> OwnPanels:
        return {"Network": self._diagram}

    def _diagram(self, focus: Focus) -> Figure:
        counts = [min(size, _MOST_DRAWN) for size in self.problem.sizes]
        width, half = focus.aspect * 1.1, min(0.45 / max(counts), 0.09, focus.aspect / (3.2 * len(counts)))
        columns = np.linspace(half + 0.08, width - half - 0.02, len(counts))
        places = [xy(x, 0.5 - (np.arange(n) - (n - 1) / 2) / max(n, 4)) for x, n in zip(columns, counts, strict=True)]
        marks: list[Mark] = []
        for matrix, (left, right) in zip(self.problem.matrices(self.weights), pairwise(places), strict=True):
            links = matrix[1 : 1 + len(left), : len(right)]
            strengths = np.rint(3 * links / (np.abs(links).max() or 1))
            for strength in (-1, 1, -2, 2, -3, 3):
                sources, targets = np.nonzero(strengths == strength)
                ink: Ink = "accent" if strength > 0 else "second"
                marks.append(
                    Line(segments(left[sources] + (half, 0), right[targets] - (half, 0)), ink, 0.3 * abs(strength))
                )
        around = Window.around(
            self.sample.places[:, :2] if self.sample.places.shape[1] > 1 else xy(self.sample.X[:, 0], 0)
        )
        for centres, maps in zip(places, self._maps(around, _TILE_PIXELS), strict=True):
            marks += [
                Tile(np.array([c - half, c + half]), values=_shades(m)) for c, m in zip(centres, maps, strict=False)
            ]
        every = np.concatenate(places)
        marks.append(Line(rectangles(every - half, every + half), "muted"))
        parts = np.concatenate([layer * _MOST_DRAWN + np.arange(count) for layer, count in enumerate(counts)])
        marks.append(Line(rectangles(every[parts == focus.part] - half, every[parts == focus.part] + half), width=2))
        cut = max(self.problem.sizes) > _MOST_DRAWN
        caption = f"The first {_MOST_DRAWN} of each layer" if cut else "Point at a neuron to see it on the canvas"
        return Figure(marks, Window(0, width, 0, 1), caption=caption, ratio=1.0, spots=Spots("part", every, parts))


def _shades(values: Floats) -> Floats:
    return values / (float(np.abs(values).max()) or 1.0)
