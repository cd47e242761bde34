"""How a network of GMDH is shown: its neurons as a diagram and as formulas, and both criteria by layer."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, counted, number, scaling_note, subscript, weighted_sum
from mllab.figures.figure import Explanation, Figure, Focus, Listing, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ring, segments, xy
from mllab.figures.working import Working
from mllab.model.view import ModelView, OwnPanels, shows
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.evolutionism.gmdh_contest import NO_LAYER, Contest
from mllab.schools.evolutionism.gmdh_model import GroupModel, Neuron
from mllab.schools.evolutionism.gmdh_working import worked_layer


@shows(GroupModel)
class GroupModelView(ModelView[GroupModel]):
    has_margin_band = True
    opening_panels = ("Candidates", "Selection", "Worked step")

    @property
    def _has_many_outputs(self) -> bool:
        return len(self.model.networks) > 1

    @cached_property
    def _criteria(self) -> Floats:
        """These are (layers, 2): the inner and outer criteria of each layer's best neuron, averaged over outputs."""
        by_output = []
        for network in self.model.networks:
            # A layer's best neuron comes first, so it is the last to be written.
            best = {neuron.layer: (neuron.inner, neuron.outer) for neuron in reversed(network)}
            by_output.append([best[layer] for layer in range(1, self.step + 1)])
        return np.asarray(np.mean(by_output, axis=0) * self.model.target_scaler.unit**2)

    def describe_step(self) -> str:
        model = self.model
        if not self.step:
            pool = counted(len(model.pool.terms), "input")
            return f"The start: a pool of {pool}, and {model.control.sum():,} objects set aside as the control part."
        inner, outer = self._criteria[-1]
        answering_layers = {neurons[max(neurons)].layer for neurons in model.surviving}
        if self.step not in answering_layers:
            verdict = f"That is no better than layer {max(answering_layers)}, which still answers."
        elif len(answering_layers) > 1:
            verdict = "That is the best so far for some classes."
        else:
            verdict = "That is the best so far."
        averaged = ", averaged over the classes" if self._has_many_outputs else ""
        return (
            f"Layer {self.step}'s best neuron has error {number(inner)} on the learning part and external criterion "
            f"{number(outer)}{averaged}. {verdict}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [Dots(self.sample.places[self.model.control], "ink", 0.45, size=13, shape="square", filled=False)]

    def _output_at(self, spot: Floats | None) -> int:
        """Choose the network to show: that of the class which wins at the spot, or else the first."""
        if self._has_many_outputs and self.step and spot is not None:
            return int(self.model.scores(spot[None]).argmax())
        return 0

    def _node_names(self, output: int) -> dict[int, str]:
        neurons = {node: f"z{subscript(t + 1)}" for t, node in enumerate(self.model.surviving[output])}
        return dict(enumerate(self.model.pool.names)) | neurons

    def _meaning(self, output: int) -> str:
        """Say what the last neuron of this network stands for."""
        if self._has_many_outputs:
            return f"the score of {class_name(self.sample.classes[output])}"
        if self.sample.classes:
            return f"above 0 means {class_name(self.sample.classes[1])}"
        scaler = self.model.target_scaler
        names = self._node_names(output)
        return f"a(x) = {weighted_sum([scaler.origin[0], scaler.unit[0]], ['', names[max(names)]])}"

    def _formula(self, neuron: Neuron, names: dict[int, str]) -> str:
        inputs = [names[j] for j in neuron.inputs]
        terms = ["", *inputs]
        if self.model.quadratic:
            terms.append("·".join(inputs))
            terms += [f"({name})²" if len(name) > 2 else f"{name}²" for name in inputs]
        return weighted_sum(np.where(np.abs(neuron.coefficients) > 1e-7, neuron.coefficients, 0), terms)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return Explanation([NO_LAYER])
        output = self._output_at(x)
        values = self.model.forward(output, self.model.inputs(x[None]))
        told = {node: f"{name} = {number(values[node][0])}" for node, name in self._node_names(output).items()}
        neurons = self.model.surviving[output].items()
        lines = [f"{' and '.join(told[j] for j in neuron.inputs)} give {told[node]}" for node, neuron in neurons]
        return Explanation([*lines[-4:], f"The last is the output: {self._meaning(output)}."])

    def panels(self) -> OwnPanels:
        return {
            "Candidates": lambda focus: self._contest(focus).gallery(focus),
            "Selection": lambda focus: self._contest(focus).by_layer(focus),
            "Inner and outer criteria": self._criteria_figure,
            "Network": self._diagram,
            "Polynomial": self._listing,
        }

    def _contest(self, focus: Focus) -> Contest:
        return Contest(self.model, self._output_at(focus.spot))

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_layer(self.model, self._output_at(focus.spot), focus.picked) if self.step else None

    def _criteria_figure(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show(NO_LAYER)
        inner, outer = self._criteria.T
        layers = np.arange(self.step) + 1
        figure = curves(layers, [("inner", "ink", inner), ("outer", "accent", outer)], "layer", "criterion")
        return with_marks(figure, ring(xy(outer.argmin() + 1, outer.min()), size=13))

    def _listing(self, focus: Focus) -> Listing:
        output = self._output_at(focus.spot)
        names = self._node_names(output)
        neurons = self.model.surviving[output]
        rows = [(f"{names[node]} =", self._formula(neuron, names)) for node, neuron in neurons.items()]
        caption = f"The last is the output: {self._meaning(output)}{scaling_note(self.model.pool.scaler.name)}"
        return Listing(("", "Neuron"), rows, caption if rows else NO_LAYER)

    def _diagram(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show(NO_LAYER)
        output = self._output_at(focus.spot)
        names = self._node_names(output)
        neurons = self.model.surviving[output]
        places = _places(neurons)
        starts = np.concatenate([places[j] for neuron in neurons.values() for j in neuron.inputs])
        ends = np.concatenate([places[node] for node, neuron in neurons.items() for _ in neuron.inputs])
        marks: list[Mark] = [Line(segments(starts, ends), "muted")]
        for node, place in places.items():
            marks.append(Text(place, "ink" if node in neurons else "muted", text=names[node], boxed=True))
        last = neurons[max(neurons)].layer
        window = Bounds(-last / 8, last * 1.1, -0.03, 1.03)
        return Figure(marks, window, caption=f"The surviving neurons; {self._meaning(output)}")


def _places(neurons: dict[int, Neuron]) -> dict[int, Floats]:
    """Put each layer in a column, after a column of the pool's terms that are used."""
    columns: dict[int, list[int]] = {}
    for node in sorted({*neurons, *(j for neuron in neurons.values() for j in neuron.inputs)}):
        layer = neurons[node].layer if node in neurons else 0
        columns.setdefault(layer, []).append(node)
    places = {}
    for layer, nodes in columns.items():
        # Alternate columns are offset, so that a long link does not hide behind a neuron.
        offset = 0.12 * (-1) ** layer if layer else 0.0
        for row, node in enumerate(nodes):
            places[node] = xy(layer, (row + 0.5 + offset) / len(nodes))
    return places
