"""How every multilayer network is shown: its neurons, the values in its layers, and its reconstructions."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, number, subscript, vector
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Dots, Line, Mark, segments
from mllab.model.view import OwnPanels
from mllab.optimisers.descent import Trail
from mllab.optimisers.problem import Problem
from mllab.schools.common.weighted_model_view import WeightedModelView
from mllab.schools.connectionism.autoencoder import PredictingModel
from mllab.schools.connectionism.belief_net import DeepBeliefModel
from mllab.schools.connectionism.hidden_space_view import HIDDEN_SPACE, HiddenSpace
from mllab.schools.connectionism.mlp import MultilayerModel
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.passes_view import BACKPROPAGATION, backpropagation_figure

AnyNetwork = TypeVar("AnyNetwork", bound=MultilayerModel | DeepBeliefModel | PredictingModel, covariant=True)
_MOST_RESTORED = 1500


def layer_formula(activation: str) -> str:
    """Write a hidden layer's values in LaTeX."""
    squash = {"tanh": r"\tanh", "relu": r"\mathrm{relu}", "sigmoid": r"\sigma", "identity": ""}[activation]
    return rf"z^{{(k)}}={squash}(W^{{(k)}}z^{{(k-1)}}+b^{{(k)}})"


def network_weight_names(problem: Problem) -> list[str]:
    return [
        f"w{subscript(j)} of neuron {depth}.{k + 1}"
        for depth, layer in enumerate(problem.every_layer, start=1)
        for j in range(1 + layer.inputs)
        for k in range(layer.width)
    ]


def epoch_result(trail: Trail, step: int) -> str:
    """End a sentence with what the updates of this epoch did."""
    assert trail.descent
    old, new = trail.descent.problem.criterion(trail.weights_along(np.array([step - 1, step])))
    return f"{counted(trail.descent.stride, 'update')}, and Q goes from {number(old, 4)} to {number(new, 4)}."


def reconstruction_marks(X: Floats, restore: Callable[[Floats], Floats]) -> list[Mark]:
    """Draw a line from each object to where it comes back. Of very many objects, evenly chosen ones are drawn."""
    shown = X[evenly_chosen(len(X), _MOST_RESTORED)]
    restored = restore(shown)
    return [Line(segments(shown, restored), "accent", 0.4), Dots(restored, "accent", size=3.5)]


class NetworkView(WeightedModelView[AnyNetwork]):
    @property
    def feature_scaling(self) -> str:
        return self.model.scaler.name or self.sample.scaler.name

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return network_weight_names(self.model.problem)

    @property
    def weight_axes(self) -> tuple[int, int]:
        width = self.model.problem.sizes[1]
        return (width, 2 * width) if self.sample.features > 1 else (0, width)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        model = self.model
        *hidden, outputs = (values[0] for values in model.problem.layers(model.weights, model.inputs(x[None])))
        lines = [f"Layer {layer}: {vector(values, 2, most=8)}" for layer, values in enumerate(hidden, start=1)]
        shown = outputs if self.sample.classes else model.scores(x[None])[0]
        return Explanation([*lines, f"Output: {vector(shown)}"])

    @cached_property
    def diagram(self) -> NetworkDiagram:
        model = self.model
        return NetworkDiagram(self.sample, model.scaler, model.problem, model.weights, model.problem.route)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        return self.diagram.explain_part(part, window)

    def panels(self) -> OwnPanels:
        hidden_space = {HIDDEN_SPACE: self._hidden_space.figure} if self.sample.classes else {}
        return {"Network": self.diagram.figure, **hidden_space, BACKPROPAGATION: self.passes_figure}

    @cached_property
    def _hidden_space(self) -> HiddenSpace:
        return HiddenSpace(self.diagram)

    @property
    def answers(self) -> Array:
        """These are the sample's answers, in the units of the network's outputs."""
        return self.sample.y

    def passes_figure(self, focus: Focus) -> Figure:
        batches = self.objects_used(self.step, self.step) if self.step else None
        batch = None if batches is None else batches[0]
        return backpropagation_figure(self.diagram, self.model.trail, self.step, batch, self.answers, focus)
