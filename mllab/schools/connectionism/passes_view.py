"""The Backpropagation panel: one object's values flow forward through the network, and its errors flow back.

With n layers, the dial's stop 0 is the object, stops 1 to n compute the layers' values, stops n + 1 to 2n their δ from
the last layer down, and stop 2n + 1 the gradient.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.words import number, scaling_note
from mllab.criteria.activations import IDENTITY, RELU, SIGMOID, TANH
from mllab.figures.figure import Dial, Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, segments, xy
from mllab.optimisers.descent import Trail
from mllab.schools.common.written_sums import term
from mllab.schools.connectionism.network_diagram import MOST_DRAWN, NetworkDiagram
from mllab.schools.connectionism.passes import Passes, passes

BACKPROPAGATION = "Backpropagation"
_SQUASHES = {TANH: "tanh", RELU: "relu", SIGMOID: "σ", IDENTITY: ""}
_BACK: Ink = "fourth"
_LOWEST_WITH_COLUMNS = 70  # A lower panel has room for one neuron of each layer.
_NARROW_COLUMN = 50
_AXIS = 60  # A diagram also has the width that an axis would take.
_LINE = 16  # A line of text takes so many pixels.


def backpropagation_figure(
    network: NetworkDiagram, trail: Trail, step: int, batch: Ints | None, answers: Array | None, focus: Focus
) -> Figure:
    """Follow the picked object, or else the one with the largest loss. `answers` are None for reconstruction.

    An object of the step's batch meets the weights from before the step and the step's dropout, as it did in training.
    """
    sample = network.sample
    problem = network.problem
    X = network.scaler.apply(sample.X)
    weights = network.weights
    mask = None
    if focus.picked is not None:
        chosen = focus.picked
        why = "the picked one" if network.mask is None else "the picked one, answered by all the neurons"
    else:
        candidates = np.arange(len(X)) if batch is None else batch
        mask = network.mask
        if trail.descent and (batch is not None or mask is not None):
            weights = trail.descent.lookout(trail.state_at(step - 1))
        thinned = weights if mask is None else weights * mask[problem.senders]
        outputs = problem.outputs(thinned, X[candidates], network.route)
        if answers is None:
            losses = ((outputs - X[candidates]) ** 2).sum(axis=1)
        else:
            losses = problem.losses(outputs, answers[candidates])
        chosen = int(candidates[losses.argmax()])
        why = "with the largest loss" if batch is None and mask is None else "the worst of the batch, before the step"
    flow = passes(problem, weights, network.route, X[chosen], None if answers is None else answers[chosen], mask)
    whose = f"{sample.name_of(chosen).capitalize()}, {why}{scaling_note(network.scaler.name or sample.scaler.name)}."
    if mask is not None:
        whose += (
            f" Neurons marked × are dropped; the others are multiplied by r = {number(mask.max())}."
            if mask[1:].any()
            else " Every neuron is dropped."
        )
    if problem.class_weights is not None:
        whose += f" L includes the class's weight, {number(sample.weights[chosen])}."
    return PassesDiagram(network, flow, focus).figure(whose)


@dataclass(frozen=True, eq=False)
class PassesDiagram:
    network: NetworkDiagram
    flow: Passes
    focus: Focus

    @property
    def layers(self) -> int:
        return len(self.flow.matrices)

    @property
    def is_narrow(self) -> bool:
        """A narrow panel has room for the numbers of one layer only."""
        return self.focus.height * self.focus.aspect + _AXIS < _NARROW_COLUMN * (self.layers + 0.8)

    @property
    def _worked_layer(self) -> int:
        stop = ceil(self.stage)
        if stop <= 2 * self.layers:
            return min(stop, 2 * self.layers + 1 - stop)
        pointed = (self.focus.part or 0) // MOST_DRAWN
        return pointed if 0 < pointed <= self.layers else min(2, self.layers)

    @property
    def stage(self) -> float:
        end = 2 * self.layers + 1
        return end if self.focus.dial is None else min(max(self.focus.dial, 0), end)

    @property
    def line(self) -> float:
        """A line of text takes this share of the figure's height."""
        return _LINE / max(self.focus.height, 5 * _LINE)

    @property
    def room(self) -> float:
        """The neurons have this share of the height, between the headings and the working."""
        return 1 - self.line * (2.4 if self.focus.is_low else 5.2)

    @cached_property
    def counts(self) -> list[int]:
        most = min(int(self.room / self.line / (1.1 if self.focus.is_low else 2.05)), MOST_DRAWN)
        if self.focus.height < _LOWEST_WITH_COLUMNS:
            most = 1
        return [min(size, most) for size in self.network.sizes]

    @cached_property
    def places(self) -> list[Floats]:
        pitch = min(self.room / max(self.counts), 0.22)
        middle = 0.5 if self.focus.is_low else 0.5 + self.line / 2
        columns = (np.arange(self.layers + 1) + 0.4) / (self.layers + 0.8)
        return [xy(x, middle - (np.arange(n) - (n - 1) / 2) * pitch) for x, n in zip(columns, self.counts, strict=True)]

    def _kept(self, depth: int) -> Bools:
        """Mark the drawn neurons of a layer that are not dropped."""
        count = self.counts[depth]
        return self.flow.masks[depth][:count] > 0 if self.flow.masks else np.ones(count, dtype=bool)

    def _factor(self, depth: int, k: int) -> tuple[str, str]:
        """Write dropout's factor of a hidden neuron, as a symbol and as a number."""
        if not self.flow.masks or depth == self.layers:
            return "", ""
        return "r·", f"{number(self.flow.masks[depth][k])}·"

    def _back_stop(self, depth: int) -> int:
        """This stop computes the δ of the layer at that depth."""
        return 2 * self.layers + 1 - depth

    def figure(self, whose: str) -> Figure:
        n = self.layers
        stops = (
            "forward",
            *(f"values of layer {depth}" for depth in range(1, n + 1)),
            *(f"δ of layer {depth}" for depth in range(n, 0, -1)),
            "gradient",
        )
        links = [mark for depth in range(n) for mark in self._links(depth)]
        parts = np.concatenate([depth * MOST_DRAWN + np.arange(count) for depth, count in enumerate(self.counts)])
        cut = " Neurons not drawn count in the sums." if self.counts != self.network.sizes else ""
        hint = "The slider brings up each layer's numbers." if self.is_narrow else ""
        sizes = self.network.sizes
        return Figure(
            [*links, *self._working(), *self._neurons(), *self._headings()],
            Bounds(0, 1, 0, 1),
            caption=whose + cut,
            hint=hint if self.stage else "Move the slider to send them forward.",
            spots=Spots("part", np.concatenate(self.places), parts),
            numbers={
                "layer": np.repeat(np.arange(n + 1), sizes),
                "neuron": np.concatenate([1 + np.arange(size) for size in sizes]),
                "value z": np.concatenate(self.flow.z),
                "δ": np.concatenate([np.full(sizes[0], np.nan), *self.flow.delta[1:]]),
            }
            | ({"dropout's factor r": np.concatenate(self.flow.masks)} if self.flow.masks else {}),
            dial=Dial(stops, self.stage),
        )

    def _ends(self, depth: int) -> tuple[Floats, Floats]:
        """Links stop short of the columns, which leaves room for the numbers."""
        gap = np.array([min(1.5 * self.line / self.focus.aspect, 0.36 / (self.layers + 0.8)), 0])
        return self.places[depth] + gap, self.places[depth + 1] - gap

    def _links(self, depth: int) -> list[Mark]:
        """A link is as strong as what it carries: w·z forward, w·δ back, and at the end its gradient z·δ."""
        flow = self.flow
        left, right = self._ends(depth)
        weights = flow.matrices[depth][1:]
        forward = self.stage - depth
        back = self.stage - self._back_stop(depth + 1)
        if self.stage > 2 * self.layers:
            carried = flow.gradient(depth)[1:]
        elif back > 0:
            carried = weights * flow.delta[depth + 1]
        else:
            carried = weights * flow.z[depth][:, None] * (forward > 0)
        carried = carried[: len(left), : len(right)]
        is_live = np.outer(self._kept(depth), self._kept(depth + 1))
        carried = carried * is_live
        strengths = np.rint(3 * np.abs(carried) / (np.abs(carried).max() or 1))
        ink: Ink = _BACK if back > 0 else "second"
        marks: list[Mark] = []
        for strength in range(4):
            sources, targets = np.nonzero((strengths == strength) & is_live)
            lines = segments(left[sources], right[targets])
            marks.append(Line(lines, ink, 0.22 * strength) if strength else Line(lines, "muted", 0.15))
        share = forward if 0 < forward < 1 else 1 - back
        if 0 < share < 1 and self.stage < 2 * self.layers:
            sources, targets = np.nonzero(strengths)
            pulses = left[sources] + share * (right[targets] - left[sources])
            marks.append(Dots(pulses, ink, size=2 + 2 * strengths[sources, targets]))
        return marks

    def _neurons(self) -> list[Mark]:
        marks: list[Mark] = []
        for depth, places in enumerate(self.places):
            kept = self._kept(depth)
            marks += [Text(place, "truth", text="×", boxed=True) for place in places[~kept, None]]
            if self.is_narrow and depth != self._worked_layer:
                marks.append(Dots(places[kept], "muted", size=7))
                continue
            has_delta = depth > 0 and self.stage >= self._back_stop(depth)
            for k in np.flatnonzero(kept):
                place = places[k, None]
                z = self.flow.z[depth][k]
                delta = self.flow.delta[depth][k]
                if has_delta and self.focus.is_low:
                    marks.append(Text(place, _BACK, text=number(delta, 2), boxed=True))
                    continue
                marks.append(Text(place, text=number(z, 2) if self.stage >= depth else "?", boxed=True))
                if has_delta:
                    marks.append(Text(place - (0, self.line), _BACK, text=number(delta, 2)))
        return marks

    def _headings(self) -> list[Mark]:
        """Name each column, say how much of it is drawn, and show which way the numbers go."""
        marks: list[Mark] = []
        short = self.layers > 4
        for depth, (places, size) in enumerate(zip(self.places, self.network.sizes, strict=True)):
            name = "x" if not depth else "output" if depth == self.layers else f"{'' if short else 'layer '}{depth}"
            if size > len(places):
                name = f"{len(places)}/{size}" if short else f"{len(places)} of {size}"
            marks.append(
                Text(xy(places[0, 0], 1 - self.line * (0.6 if self.focus.is_low else 1.8)), "muted", text=name)
            )
        if not self.focus.is_low:
            marks.append(Text(xy(0, 1 - 0.6 * self.line), "second", text="values z go forward →", anchor="right"))
            if self.stage > self.layers:
                marks.append(Text(xy(1, 1 - 0.6 * self.line), _BACK, text="← errors δ go back", anchor="left"))
        return marks

    def _shown_neuron(self, depth: int, amounts: Floats) -> int:
        """Take the neuron under the pointer, or else the one with the largest number."""
        pointed = -1 if self.focus.part is None else self.focus.part - depth * MOST_DRAWN
        return pointed if 0 <= pointed < self.counts[depth] else int(np.abs(amounts[: self.counts[depth]]).argmax())

    def _working(self) -> list[Mark]:
        """Work out one number of this stop under the diagram, and draw the links that it takes in bold."""
        stop = ceil(self.stage)
        n = self.layers
        links = np.empty((0, 2))
        if not stop:
            words, sum_ = "Nothing has been sent forward yet.", "The object's features enter on the left."
        elif stop <= n:
            words, sum_, links = self._forward_working(stop)
        elif stop == n + 1:
            k = self._shown_neuron(n, self.flow.delta[n])
            words = f"The loss is L = {number(self.flow.loss)}. Its slope starts the way back."
            sum_ = f"δ = ∂L/∂output = {number(self.flow.delta[n][k])}"
        elif stop <= 2 * n:
            words, sum_, links = self._backward_working(self._worked_layer)
        else:
            words, sum_, links = self._gradient_working()
        ink: Ink = _BACK if stop > n else "second"
        marks: list[Mark] = [Line(links, ink, width=2.6), Text(xy(0.5, 0.6 * self.line), text=sum_)]
        return marks if self.focus.is_low else [*marks, Text(xy(0.5, 1.7 * self.line), "muted", text=words)]

    def _forward_working(self, depth: int) -> tuple[str, str, Floats]:
        flow = self.flow
        k = self._shown_neuron(depth, flow.z[depth])
        weights = flow.matrices[depth - 1][:, k]
        squash = _SQUASHES[self.network.route[depth - 1].activation]
        terms = f"{number(weights[0])} + {term(float(weights[1:] @ flow.z[depth - 1]))}"
        r, factor = self._factor(depth, k)
        sums = f"{r}{squash}(b + Σ w·z) = {factor}{squash}({terms})" if squash or r else f"b + Σ w·z = {terms}"
        left, right = self._ends(depth - 1)
        words = f"Neuron {depth}.{k + 1} weighs the values on its left."
        return words, f"z = {sums} = {number(flow.z[depth][k])}", segments(left[self._kept(depth - 1)], right[k])

    def _backward_working(self, depth: int) -> tuple[str, str, Floats]:
        flow = self.flow
        j = self._shown_neuron(depth, flow.delta[depth])
        error = float(flow.matrices[depth][1 + j] @ flow.delta[depth + 1])
        left, right = self._ends(depth)
        words = f"Neuron {depth}.{j + 1} weighs the errors on its right; σ′ is its slope."
        r, factor = self._factor(depth, j)
        product = f"{factor}{number(flow.slopes[depth][j])}·{term(error)}"
        links = segments(left[j], right[self._kept(depth + 1)])
        return words, f"δ = {r}σ′·Σ w·δ = {product} = {number(flow.delta[depth][j])}", links

    def _gradient_working(self) -> tuple[str, str, Floats]:
        flow = self.flow
        depth = self._worked_layer
        k = self._shown_neuron(depth, flow.delta[depth])
        j = self._shown_neuron(depth - 1, flow.z[depth - 1])
        left, right = self._ends(depth - 1)
        product = f"{number(flow.z[depth - 1][j])}·{term(flow.delta[depth][k])}"
        words = "The bold link's gradient is z on its left times δ on its right."
        result = number(flow.gradient(depth - 1)[1 + j, k])
        formula = "∂L/∂w" if self.focus.is_low else "∂L/∂w = z·δ"
        return words, f"{formula} = {product} = {result}", segments(left[[j]], right[[k]])
