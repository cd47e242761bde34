"""The Layer by layer panel: which machine is learning, what it sees and restores, and when tuning starts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, segments, xy
from mllab.schools.connectionism.belief_net import DeepBeliefModel
from mllab.schools.connectionism.hidden_space import input_shadow
from mllab.schools.connectionism.hidden_space_view import HiddenSpace
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.partly_labelled import every_object

LAYER_BY_LAYER = "Layer by layer"
_LINE = 16  # A line of text takes so many pixels.
_MOST_UNITS = 12
_STACK = (0.17, 0.45)  # The units of a layer stand between these two places across.


@dataclass(frozen=True, eq=False)
class BeliefStages:
    model: DeepBeliefModel
    network: NetworkDiagram
    focus: Focus

    @property
    def machines(self) -> int:
        return len(self.network.sizes) - 2

    @cached_property
    def stage(self) -> int:
        """This is the number of the machine in training, or one more in fine tuning, or 0 at the start."""
        history = self.model.pretraining
        step = self.model.step
        if step > len(history):
            return self.machines + 1
        return history[step - 1].depth if step else 0

    @property
    def is_tuning(self) -> bool:
        return self.stage > self.machines

    @property
    def line(self) -> float:
        return _LINE / max(self.focus.height, 6 * _LINE)

    def figure(self) -> Figure:
        top = 1 - 2.2 * self.line
        if self.focus.is_low:
            frames = [Bounds(left, left + 0.47, 0.02, top - self.line) for left in (0.01, 0.52)]
            stack = []
        else:
            top -= self.line
            frames = [Bounds(0.52, 0.99, low, low + top / 2 - 1.5 * self.line) for low in (top / 2 + 0.01, 0.01)]
            stack = self._stack(top)
        pictures = self._tuned_pictures() if self.is_tuning else self._restoring_pictures()
        marks = [*self._stages(), *stack]
        sample = self.model.sample
        count = len(sample)
        spots = []
        for index, (frame, (title, places)) in enumerate(zip(frames, pictures, strict=True)):
            spots.append(frame.centre + 0.46 * frame.size * np.clip(places, -1.07, 1.07))
            marks.append(Line(rectangles(frame.low[None], frame.high[None]), "faint"))
            marks.append(Text(xy(frame.centre[0], frame.top + 0.6 * self.line), text=title))
            marks += self._dots(spots[-1], "accent" if index else "muted")
        (_, before), (_, after) = pictures
        names = ("before tuning", "now") if self.is_tuning else ("seen", "restored")
        return Figure(
            marks,
            Bounds(0, 1, 0, 1),
            caption=self._caption(),
            spots=Spots("object", np.vstack([each[:count] for each in spots]), np.tile(sample.rows, 2)),
            numbers={"class": np.array([*sample.classes, ""])[np.append(sample.y, np.full(len(before) - count, -1))]}
            | {
                f"{name}, {way}": places[:, j]
                for name, places in zip(names, (before, after), strict=True)
                for j, way in enumerate(("across", "up"))
            },
        )

    def _dots(self, places: Floats, ink: Ink) -> list[Mark]:
        """The classes' colours appear only when the labels come into use."""
        if not self.is_tuning:
            return [Dots(places, ink, 0.8, size=4)]
        sample = self.model.sample
        own, unlabelled = np.split(places, [len(sample)])
        by_class = [Dots(own[sample.y == k], k, size=5, shape="class") for k in range(sample.outputs)]
        return [Dots(unlabelled, "muted", 0.6, size=3), *by_class]

    def _restoring_pictures(self) -> list[tuple[str, Floats]]:
        """Show the machine's inputs, and the same after one way up and down, on the inputs' principal axes."""
        seen = self.model.inputs(every_object(self.model.sample))
        if not self.stage:
            shadow = input_shadow(seen).fitted(seen)
            return [
                ("Machine 1 will see the data", shadow(seen)),
                ("Nothing is restored yet", np.full((len(seen), 2), np.nan)),
            ]
        *below, machine = self.model.pretraining[self.model.step - 1].machines
        for frozen in below:
            seen = frozen.up(seen)
        shadow = input_shadow(seen).fitted(seen)
        source = f"layer {len(below)}" if below else "the data"
        return [(f"It sees {source}", shadow(seen)), ("It restores this", shadow(machine.down(machine.up(seen))))]

    def _tuned_pictures(self) -> list[tuple[str, Floats]]:
        untuned = replace(self.network, weights=self.model.trail.weights_at(len(self.model.pretraining)))
        return [
            (f"Layer {self.machines} {when}", HiddenSpace(network).places(self.machines))
            for when, network in (("before tuning", untuned), ("now", self.network))
        ]

    def _stages(self) -> list[Mark]:
        """Name the stages in their order along the top, and fill the present one."""
        roomy = self.focus.height * self.focus.aspect > 60 * (self.machines + 1)
        names = [f"machine {k}" if roomy else str(k) for k in range(1, self.machines + 1)]
        names.append("fine tuning" if roomy else "tuning")
        edges = np.linspace(0.005, 0.995, len(names) + 1)
        marks: list[Mark] = []
        for stage, name in enumerate(names, start=1):
            outline = rectangles(xy(edges[stage - 1] + 0.005, 1 - 1.5 * self.line), xy(edges[stage] - 0.005, 0.995))
            ink: Ink = "accent" if stage == self.stage else "muted"
            marks.append(Area(outline, ink, 0.2 * (stage <= self.stage)))
            marks.append(Line(outline, ink, width=2 if stage == self.stage else 0.7))
            marks.append(Text(xy(edges[stage - 1 : stage + 1].mean(), 1 - 0.8 * self.line), text=name))
        if not self.focus.is_low:
            for first, last, words in ((0, -2, "without labels, one at a time"), (-2, -1, "with labels")):
                marks.append(Text(xy(edges[[first, last]].mean(), 1 - 2.1 * self.line), "muted", text=words))
        return marks

    def _stack(self, top: float) -> list[Mark]:
        """Draw the layers from the data up, and say what each set of links between them is doing."""
        sizes = self.network.sizes
        heights = np.linspace(0.04, top - 0.04, len(sizes))
        left, right = _STACK
        middle = (left + right) / 2
        rows = []
        for height, size in zip(heights, sizes, strict=True):
            count = min(size, _MOST_UNITS)
            rows.append(xy(middle + (np.arange(count) - (count - 1) / 2) * (right - left) / max(count - 1, 5), height))
        marks: list[Mark] = []
        labels: list[Mark] = []
        for depth in range(1, len(sizes)):
            lower, upper = rows[depth - 1], rows[depth]
            learns = self.is_tuning or depth == self.stage
            ink: Ink = "accent" if learns else "muted"
            links = segments(lower.repeat(len(upper), axis=0), np.tile(upper, (len(lower), 1)))
            marks.append(Line(links, ink, 0.35 if depth <= self.stage else 0.08))
            centre = heights[depth - 1 : depth + 1].mean()
            labels.append(Text(xy(middle, centre), ink, text=self._state(depth), boxed=True))
            if depth == self.stage and not self.is_tuning:
                span = centre + np.array([-1, 1]) * ((heights[1] - heights[0]) / 2 - self.line)
                marks.append(Line(xy(0.06, span), "ink", width=2, arrow=True))
                marks.append(Line(xy(0.1, span[::-1]), "accent", width=2, arrow=True))
        names = ["data", *(f"layer {k}" for k in range(1, self.machines + 1)), "answer"]
        for depth, (row, name) in enumerate(zip(rows, names, strict=True)):
            marks.append(Dots(row, "ink" if depth <= self.stage else "faint", size=9))
            labels.append(Text(xy(0, heights[depth]), text=name, anchor="right"))
            if len(row) < sizes[depth]:
                drawn = f"{len(row)} of {sizes[depth]:,} drawn"
                labels.append(Text(xy(middle, heights[depth]), "muted", text=drawn, boxed=True))
        return [*marks, *labels]

    def _state(self, depth: int) -> str:
        if self.is_tuning:
            return "tuned by the labels"
        if depth > self.machines:
            return "not yet in use"
        return f"machine {depth} " + (
            "learns" if depth == self.stage else "is frozen" if depth < self.stage else "waits"
        )

    def _caption(self) -> str:
        if not self.stage:
            return "Each machine in turn will learn to restore the layer below it."
        if self.is_tuning:
            return "The labels now tune every layer. The pictures are projected as in Hidden space."
        error = self.model.pretraining[self.model.step - 1].error
        width = self.network.sizes[self.stage - 1]
        projected = f" Its {counted(width, 'input')} are drawn on two principal axes." if width > 2 else ""
        missed = f"misses {number(100 * error, 2)}% of their variance"
        return f"Machine {self.stage} sends its inputs up and back down, and {missed}.{projected}"
