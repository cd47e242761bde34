"""The Hidden space of a regression: the layers bend the input until the answer is a linear function of the last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted, number
from mllab.data.scaling import Scaler
from mllab.figures.contours import lines_by_level
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Dots, Line, Mark, Text, segments, strokes, xy
from mllab.schools.connectionism.hidden_space import Shadow, answering_shadow, shadow_along, shadow_like
from mllab.schools.connectionism.hidden_space_view import EDGE, KNOTS, HiddenSpace

_LEVELS = 7
_LABEL_ROOM = 66
_CURVE_KNOTS = 241


@dataclass(frozen=True, eq=False)
class HiddenRegression(HiddenSpace):
    target_scaler: Scaler

    @cached_property
    def _output_weights(self) -> Floats:
        """The bias comes first."""
        *_, matrix = self.network.problem.matrices(self.network.weights)
        return np.asarray(matrix[:, 0])

    def _answer(self, last_layer: Floats) -> Floats:
        """Give the network's answers in the units of y."""
        outputs = self._output_weights[0] + last_layer @ self._output_weights[1:]
        return self.target_scaler.undo(outputs[:, None])[:, 0]

    def _layer(self, depth: int) -> str:
        return f"{self.stops[depth].capitalize()}, {counted(self.sizes[depth], 'neuron')}"


@dataclass(frozen=True, eq=False)
class HiddenCurve(HiddenRegression):
    """With one feature, y is drawn up and a layer across. The points only slide sideways, so their errors stay."""

    @cached_property
    def shadows(self) -> list[Shadow]:
        x = self._input_shadow(self._objects[0])[:, 0]
        later = [shadow_along(values, values.T @ (x - x.mean())) for values in self._objects[1:-1]]
        return self._fitted([*later, shadow_along(self._objects[-1], self._output_weights[1:])])

    @cached_property
    def _boundary(self) -> list[Floats]:
        """The fitted curve takes the place of a boundary."""
        return self._from_plane(xy(np.linspace(-1, 1, _CURVE_KNOTS), 0))

    def _height(self, y: Floats) -> Floats:
        known = self.sample.y
        return np.asarray((2 * y - known.min() - known.max()) / (np.ptp(known) or 1.0))

    def _morphed(self, layers: Sequence[Floats], stage: float) -> Floats:
        """Place inputs on the fitted curve. It breaks off where it leaves the picture."""
        heights = self._height(self._answer(layers[-1]))
        return xy(super()._morphed(layers, stage)[:, 0], np.where(np.abs(heights) <= EDGE, heights, np.nan))

    def places(self, stage: float) -> Floats:
        return xy(super().places(stage)[: len(self.sample), 0], self._height(self.sample.y))

    def _knots(self, stage: float) -> Floats:
        return xy(super()._knots(stage)[:, 0], np.linspace(-1, 1, KNOTS).repeat(KNOTS))

    def _grid_lines(self, knots: Floats) -> list[Mark]:
        """These upright lines are evenly spaced in the input."""
        across = knots[:KNOTS:2, 0]
        return [Line(segments(xy(across, -1), xy(across, 1)), "muted", 0.35)]

    def _dots(self, places: Floats, objects: Ints, size: float) -> list[Mark]:
        return [Dots(places, size=size, shades=_shares(self.sample.X[:, 0])[objects])]

    def _words(self, depth: int) -> str:
        if not depth:
            return f"The input: {self.sample.feature_names[0]} across, y up. A point's colour is its place here."
        if depth < len(self.sizes) - 1:
            return f"{self._layer(depth)}, projected across on the line most like the input. Up is y."
        return (
            f"Here the fit is exactly straight. Across is the output's weighted sum of {self.stops[depth]}, up is y, "
            "and colour is the input."
        )


@dataclass(frozen=True, eq=False)
class HiddenLevels(HiddenRegression):
    """With more features, the points are coloured by y, and the answer is drawn as its level lines."""

    boundary_width = 1.4

    @cached_property
    def shadows(self) -> list[Shadow]:
        picture = self._input_shadow(self._objects[0])
        later = [shadow_like(values, picture) for values in self._objects[1:-1]]
        return self._fitted([*later, answering_shadow(self._objects[-1], self._output_weights[1:], picture)])

    @cached_property
    def _levels(self) -> Floats:
        return np.linspace(self.sample.y.min(), self.sample.y.max(), _LEVELS + 2)[1:-1]

    @cached_property
    def _boundary(self) -> list[Floats]:
        """Trace the level lines on the plane, and send them through the network."""
        curves = [np.empty((0, 2))]
        if self.sample.features == 2:
            answers = self._answer(self._grid[-1]).reshape(KNOTS, KNOTS)
            for line in lines_by_level(answers, self._levels.tolist()):
                curves += [line / (KNOTS - 1) * 2 - 1, xy(np.nan, np.nan)]
        return self._from_plane(np.vstack(curves))

    @cached_property
    def _last_levels(self) -> tuple[Floats, Floats]:
        """List the levels that the last picture reaches, and their heights in it."""
        origin, axes = self.shadows[-1]
        middle, top = self._answer(origin + xy(0, [0, 1]) @ np.linalg.pinv(axes))
        reached = self._levels[np.abs(self._levels - middle) < top - middle]
        return reached, (reached - middle) / (top - middle)

    @property
    def is_exact(self) -> bool:
        return bool(self._output_weights[1:].any())

    def _regions(self, strength: float, width: float = 1.4) -> list[Mark]:
        _, heights = self._last_levels
        return [Line(strokes(xy([-EDGE, EDGE], heights[:, None])), "ink", strength, width=width)] if strength else []

    def figure(self, focus: Focus) -> Figure:
        """In the last picture every other level line bears its answer, or all do if they are few."""
        figure = super().figure(focus)
        left = figure.window.left - 2 * EDGE * _LABEL_ROOM / max(focus.height * focus.aspect, 2 * _LABEL_ROOM)
        figure = replace(figure, window=figure.window._replace(left=left))
        if focus.dial is not None and focus.dial < len(self.sizes) - 1:
            return figure
        levels, heights = self._last_levels
        every = slice(None, None, 2 if len(levels) > 3 else 1)
        labels = [
            Text(xy(left, height), text=f"a = {number(level)}", anchor="right")
            for level, height in zip(levels[every], heights[every], strict=True)
        ]
        return replace(figure, marks=[*figure.marks, *labels])

    def _dots(self, places: Floats, objects: Ints, size: float) -> list[Mark]:
        labelled = objects < len(self.sample)
        return [Dots(places[labelled], size=size, shades=_shares(self.sample.y)[objects[labelled]])]

    def _words(self, depth: int) -> str:
        key = "Colour is y; bold lines are levels of a." if self.sample.features == 2 else "Colour is y."
        if depth < len(self.sizes) - 1:
            return f"{super()._words(depth)} {key}"
        return (
            f"Here the answer a is exactly linear, and colour is y. {self._layer(depth)}, projected with the output "
            "weights pointing up."
        )


def _shares(values: Floats) -> Floats:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1.0))
