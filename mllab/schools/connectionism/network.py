"""What the multilayer networks share: their parameters, their starting weights and their model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import Sizes, choice, declare
from mllab.base.words import counted, number, subscript, vector
from mllab.criteria.activations import RELU
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Line, Mark, segments
from mllab.model.protocols import Composite
from mllab.model.view import OwnPanels
from mllab.optimisers.descent import Trail
from mllab.optimisers.problem import Problem
from mllab.schools.common.weighted_model import WeightedModel
from mllab.schools.connectionism.network_diagram import NetworkDiagram

_MOST_RESTORED = 1500
_HIDDEN_HELP = "One number for each hidden layer: 3 is one layer of three neurons, and 8, 8 is two layers of eight."


def hidden_field(default: object, help: str = _HIDDEN_HELP, most_items: int = 6, **details: Any) -> Any:
    return declare(
        Sizes(label="Neurons per layer", help=help, default=default, most_items=most_items, largest=256, **details)
    )


def activation_field(**details: Any) -> Any:
    options = {"tanh": "Tanh", "relu": "ReLU", "sigmoid": "Sigmoid", "identity": "None (linear)"}
    return choice("Activation", "tanh", options, "What a hidden neuron does with its weighted sum.", **details)


def layer_formula(activation: str) -> str:
    """A hidden layer's values, in LaTeX."""
    squash = {"tanh": r"\tanh", "relu": r"\mathrm{relu}", "sigmoid": r"\sigma", "identity": ""}[activation]
    return rf"z^{{(k)}}={squash}(W^{{(k)}}z^{{(k-1)}}+b^{{(k)}})"


def centring(X: Floats, unit: float = 1.0) -> Scaler:
    """To zero mean, with one unit for all features so that shapes are kept: this share of their spread."""
    origin = Scaler.standard(X).origin
    spread = float(np.sqrt(((X - origin) ** 2).mean())) or 1.0
    return Scaler(origin, np.full(X.shape[1], unit * spread), "centred and scaled")


def epoch_result(trail: Trail, step: int) -> str:
    assert trail.descent
    old, new = trail.descent.problem.criterion(trail.weights_along(np.array([step - 1, step])))
    return f"{counted(trail.descent.stride, 'update')}, and Q goes from {number(old, 4)} to {number(new, 4)}."


def reconstruction_marks(X: Floats, restore: Callable[[Floats], Floats]) -> list[Mark]:
    """A line from each object to where it comes back."""
    shown = X[evenly_chosen(len(X), _MOST_RESTORED)]
    restored = restore(shown)
    return [Line(segments(shown, restored), "accent", 0.4), Dots(restored, "accent", size=3.5)]


def random_weights(problem: Problem, rng: np.random.Generator) -> Floats:
    """Scaled so that signals neither die nor saturate. The first layer's thresholds spread over the data."""
    gain = 2.0 if problem.activation == RELU else 1.0
    layers = [rng.normal(size=(1 + n, m)) * np.sqrt(gain / n) for _, n, m, _ in problem.every_layer]
    for layer in layers[1:]:
        layer[0] = 0.0
    return np.concatenate([layer.ravel() for layer in layers])


@dataclass(frozen=True, eq=False)
class NetworkModel(WeightedModel, Composite):
    scaler: Scaler

    @property
    def feature_scaling(self) -> str:
        return self.scaler.name or self.sample.scaler.name

    def inputs(self, X: Floats) -> Floats:
        return self.scaler.apply(X)

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return [
            f"w{subscript(j)} of neuron {depth}.{k + 1}"
            for depth, layer in enumerate(self.problem.every_layer, start=1)
            for j in range(1 + layer.inputs)
            for k in range(layer.width)
        ]

    @property
    def weight_axes(self) -> tuple[int, int]:
        width = self.problem.sizes[1]
        return (width, 2 * width) if self.sample.features > 1 else (0, width)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        *hidden, outputs = (values[0] for values in self.problem.layers(self.weights, self.inputs(x[None])))
        lines = [f"Layer {layer}: {vector(values, 2, most=8)}" for layer, values in enumerate(hidden, start=1)]
        shown = outputs if self.sample.classes else self.scores(x[None])[0]
        return Explanation([*lines, f"Output: {vector(shown)}"])

    @property
    def diagram(self) -> NetworkDiagram:
        return NetworkDiagram(self.sample, self.scaler, self.problem, self.weights, self.problem.route)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        return self.diagram.explain_part(part, window)

    def panels(self) -> OwnPanels:
        return {"Network": self.diagram.figure}
