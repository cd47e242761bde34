"""How the multilayer network is shown: its epochs, and the objects that are set aside for early stopping."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from mllab.base.arrays import Array, Ints
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.backpropagation import backward, forward
from mllab.schools.common.descent_settings_view import risk_formula, step_formula, step_note, update_functions
from mllab.schools.common.remarks import scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.connectionism.hidden_regression_view import HiddenCurve, HiddenLevels
from mllab.schools.connectionism.hidden_space_view import HIDDEN_SPACE
from mllab.schools.connectionism.mlp import MultilayerModel, MultilayerNetwork
from mllab.schools.connectionism.network_view import NetworkView, layer_formula


@shows(MultilayerNetwork)
class MultilayerNetworkView(MethodView[MultilayerNetwork]):
    def card(self, classes: int) -> Card:
        mean_loss, definition = risk_formula(self.method, classes)
        lines = (
            rf"Q={mean_loss}+\tau{{‖W‖}}^2\to\min_w",
            rf"{definition},\;{layer_formula(self.method.activation)}",
            step_formula(self.method),
        )
        note = sentences(
            "The last layer is linear. The optimum found is local.",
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
        return forward, backward, *update_functions(self.method)


@shows(MultilayerModel)
class MultilayerModelView(NetworkView[MultilayerModel]):
    opening_panels = ("Hidden space", "Backpropagation", "Network", "Loss")

    @property
    def answers(self) -> Array:
        return self.sample.y if self.sample.classes else self.model.target_scaler.apply(self.sample.y)

    def panels(self) -> OwnPanels:
        if self.sample.classes:
            return super().panels()
        space = HiddenCurve if self.sample.features == 1 else HiddenLevels
        return {**super().panels(), HIDDEN_SPACE: space(self.diagram, self.model.target_scaler).figure}

    def passes_figure(self, focus: Focus) -> Figure:
        figure = super().passes_figure(focus)
        scaling = self.model.target_scaler.name
        return replace(figure, caption=f"{figure.caption} The output and y are {scaling}.") if scaling else figure

    def objects_used(self, first: int, last: int) -> Ints | None:
        batches = super().objects_used(first, last)
        return None if batches is None else self.model.trained_on[batches]

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: {len(self.model.weights):,} small random weights."
        return f"Epoch {ceil(self.step / self.model.epoch):,}. {super().describe_step()}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        aside = np.delete(self.sample.places, self.model.trained_on, axis=0)
        return [*super().marks(window), Dots(aside, "ink", 0.45, size=13, shape="square", filled=False)]
