"""How the multilayer network is shown: its epochs, its dropout, what a poor start does, and early stopping."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil

import numpy as np

from mllab.base.arrays import Array, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, number
from mllab.criteria.activations import SIGMOID, TANH
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.backpropagation import backward, forward
from mllab.optimisers.gradient_loop import drop_out
from mllab.schools.common.descent_settings_view import risk_formula, step_formula, step_note, update_functions
from mllab.schools.common.remarks import scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.connectionism.hidden_regression_view import HiddenCurve, HiddenLevels
from mllab.schools.connectionism.hidden_space_view import HIDDEN_SPACE
from mllab.schools.connectionism.mlp import EQUAL_WEIGHT, TOO_LARGE, MultilayerModel, MultilayerNetwork
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.network_view import NetworkView, layer_formula

_STARTS = {
    "scaled": "small random weights",
    "zeros": "weights, all 0",
    "equal": f"weights, all {EQUAL_WEIGHT}",
    "large": f"random weights, {TOO_LARGE} times the usual size",
}
# At so large a value, the slope of tanh is a fiftieth of its steepest.
_SATURATED = 0.99
_MOST_PROBED = 1000


@shows(MultilayerNetwork)
class MultilayerNetworkView(MethodView[MultilayerNetwork]):
    def card(self, classes: int) -> Card:
        mean_loss, definition = risk_formula(self.method, classes)
        lines = (
            rf"Q={mean_loss}+\tau{{‖W‖}}^2\to\min_w",
            rf"{definition},\;{layer_formula(self.method.activation)}",
            *([r"z\gets r\,z,\;\;r=0\;\mathrm{or}\;1/(1-p)"] if self.method.dropout else []),
            step_formula(self.method),
        )
        note = sentences(
            "The last layer is linear. The optimum found is local.",
            "In each step, a hidden neuron has r = 0 with the chance p. Answers take r = 1."
            if self.method.dropout
            else "",
            "" if self.method.initialisation == "scaled" else f"It starts from {_STARTS[self.method.initialisation]}.",
            step_note(self.method),
            "Hollow squares mark the objects set aside." if self.method.patience else "",
        )
        return Card("The weights w = (W, b) of every layer", lines, note)

    def remarks(self, data: Sample) -> list[str]:
        answers = sign_remark(data) if data.classes else scaling_remark("y", Scaler.near_origin(data.targets))
        if answers and self.method.chosen_loss.shape not in ("", "quantile"):
            answers += " The loss keeps its shape in the units of y."
        return [scaling_remark("x", Scaler.near_origin(data.X)), answers, width_remark(data)]

    def code(self, data: Sample) -> Functions:
        if self.method.dropout:
            return drop_out, forward, backward
        return forward, backward, *update_functions(self.method)


@shows(MultilayerModel)
class MultilayerModelView(NetworkView[MultilayerModel]):
    opening_panels = ("Hidden space", "Backpropagation", "Network", "Loss")

    @property
    def answers(self) -> Array:
        return self.sample.y if self.sample.classes else self.model.target_scaler.apply(self.sample.y)

    @cached_property
    def diagram(self) -> NetworkDiagram:
        descent = self.model.trail.descent
        mask = descent.masks(self.step - 1, self.step)[0] if descent and descent.dropout and self.step else None
        model = self.model
        return NetworkDiagram(self.sample, model.scaler, model.problem, model.weights, model.problem.route, mask)

    @cached_property
    def ailment(self) -> str:
        """Say what a poor start is doing to the network at this step, as its weights show it."""
        if self.model.initialisation == "scaled":
            return ""
        if self.model.initialisation == "large":
            return self._saturation()
        problem = self.model.problem
        *hidden, last = problem.matrices(self.model.weights)
        if not any(matrix.any() for matrix in (*hidden, last[1:])) and problem.activation != SIGMOID:
            return "Every hidden z and δ is 0, so every link's gradient z·δ is 0. Only the output's bias can learn."
        if max(problem.sizes[1:-1]) > 1 and all(np.allclose(matrix, matrix[:, :1], 1e-9, 0) for matrix in hidden):
            return "A layer's neurons are all alike, so they get the same gradient and act as one neuron."
        return ""

    def _saturation(self) -> str:
        problem = self.model.problem
        X = problem.X[evenly_chosen(problem.objects, _MOST_PROBED)]
        *hidden, outputs = problem.layers(self.model.weights, X)
        if problem.activation not in (TANH, SIGMOID):
            return f"These neurons have no ceiling, and the outputs reach {number(np.abs(outputs).max(), 2)}."
        values = np.hstack(hidden)
        as_tanh = values if problem.activation == TANH else 2 * values - 1
        share = np.mean(np.abs(as_tanh) > _SATURATED)
        return f"{share:.0%} of the hidden values are saturated: there σ′ ≈ 0, and almost no error passes back."

    def _network_figure(self, focus: Focus) -> Figure:
        figure = self.diagram.figure(focus)
        return replace(figure, caption=sentences(self.ailment, figure.caption))

    def panels(self) -> OwnPanels:
        panels = {**super().panels(), "Network": self._network_figure}
        if self.sample.classes:
            return panels
        space = HiddenCurve if self.sample.features == 1 else HiddenLevels
        return {**panels, HIDDEN_SPACE: space(self.diagram, self.model.target_scaler).figure}

    def passes_figure(self, focus: Focus) -> Figure:
        figure = super().passes_figure(focus)
        scaling = self.model.target_scaler.name
        return replace(figure, caption=f"{figure.caption} The output and y are {scaling}.") if scaling else figure

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.model.trained_on[batches]

    def describe_step(self) -> str:
        if not self.step:
            return sentences(
                f"The start: {len(self.model.weights):,} {_STARTS[self.model.initialisation]}.", self.ailment
            )
        epoch = f"Epoch {ceil(self.step / self.model.epoch):,}"
        if (mask := self.diagram.mask) is not None:
            epoch += f", with {np.count_nonzero(mask == 0):,} of {counted(len(mask) - 1, 'neuron')} dropped"
        if self.ailment:
            return f"{epoch}. {self.ailment} Q is {number(self.model.criterion(self.model.weights[None])[0], 4)}."
        return f"{epoch}. {super().describe_step()}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        aside = np.delete(self.sample.places, self.model.trained_on, axis=0)
        return [*super().marks(window), Dots(aside, "ink", 0.45, size=13, shape="square", filled=False)]
