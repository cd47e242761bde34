"""The Hidden space panel: the objects and a grid, as each layer of a network warps them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.scores import margins
from mllab.base.words import counted
from mllab.criteria.risk import as_scores
from mllab.data.sample import Sample
from mllab.figures.contours import level_lines
from mllab.figures.figure import Dial, Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, rectangles, ring, segments, strokes, xy
from mllab.schools.connectionism.hidden_space import (
    Shadow,
    class_means,
    class_region,
    deciding_shadow,
    input_shadow,
    shadow_like,
)
from mllab.schools.connectionism.network_diagram import NetworkDiagram
from mllab.schools.connectionism.partly_labelled import every_object

HIDDEN_SPACE = "Hidden space"
KNOTS = 49
_KNOTS_IN_A_CELL = 4
EDGE = 1.07
_FRAME = EDGE * np.array([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])
_CROWD = 600


@dataclass(frozen=True, eq=False)
class HiddenSpace:
    """A predictor is followed to its last hidden layer, and an autoencoder to its reconstruction.

    Every picture reaches from −1 to 1 both ways. Lists have an entry for the input, and one for each layer.
    """

    network: NetworkDiagram

    boundary_width = 2.2

    @property
    def sample(self) -> Sample:
        return self.network.sample

    @property
    def sizes(self) -> list[int]:
        return self.network.sizes[:-1] if self.sample.supervised else self.network.sizes

    def _through(self, inputs: Floats) -> list[Floats]:
        network = self.network
        layers = [inputs, *network.problem.layers(network.weights, inputs, network.route)]
        return layers[: len(self.sizes)]

    @cached_property
    def _objects(self) -> list[Floats]:
        return self._through(self.network.scaler.apply(every_object(self.sample)))

    @cached_property
    def _input_shadow(self) -> Shadow:
        return input_shadow(self._objects[0]).fitted(self._objects[0])

    def _from_plane(self, places: Floats) -> list[Floats]:
        """Send places in the first picture through the network."""
        origin, axes = self._input_shadow
        return self._through(origin + places @ np.linalg.pinv(axes))

    @cached_property
    def _grid(self) -> list[Floats]:
        side = np.linspace(-1, 1, KNOTS)
        return self._from_plane(xy(side, side[:, None]).reshape(-1, 2))

    @cached_property
    def _class_weights(self) -> Floats:
        """These are the output layer's weights, (1 + neurons, classes)."""
        *_, matrix = self.network.problem.matrices(self.network.weights)
        return as_scores(matrix, len(self.sample.classes))

    @property
    def _answers(self) -> bool:
        return bool(self.sample.classes and self._class_weights[1:].any())

    @cached_property
    def _grid_scores(self) -> Floats:
        return np.asarray(self._class_weights[0] + self._grid[-1] @ self._class_weights[1:])

    @cached_property
    def shadows(self) -> list[Shadow]:
        sample = self.sample
        first = self._input_shadow
        picture = first(self._objects[0])
        later = [shadow_like(values, picture) for values in self._objects[1:-1]]
        if sample.classes:
            values = self._objects[-1][: len(sample)]
            # Before there are output weights, the class means show where they will first point.
            weights = self._class_weights[1:] if self._answers else class_means(values, sample.y, sample.outputs).T
            later.append(deciding_shadow(values, weights, picture[: len(sample)], sample.y))
        # Reconstructions lie in the input's own space.
        return self._fitted(later) if sample.classes else [*self._fitted(later), first]

    def _fitted(self, later: Sequence[Shadow]) -> list[Shadow]:
        """Stretch the layers' pictures to hold the objects and the grid, and put the input's before them."""
        fitted = [
            shadow.fitted(np.vstack([self._objects[depth], self._grid[depth]]))
            for depth, shadow in enumerate(later, start=1)
        ]
        return [self._input_shadow, *fitted]

    @cached_property
    def _boundary(self) -> list[Floats]:
        """Trace the boundary on the plane, and send it through the network."""
        curves = [np.empty((0, 2))]
        if self._answers and self.sample.features == 2:
            for k in range(1 if self.sample.outputs == 2 else 0, self.sample.outputs):
                leads = margins(self._grid_scores, np.full(KNOTS**2, k)).reshape(KNOTS, KNOTS)
                curves += [level_lines(leads, 0.0) / (KNOTS - 1) * 2 - 1, xy(np.nan, np.nan)]
        return self._from_plane(np.vstack(curves))

    @property
    def is_exact(self) -> bool:
        """Tell whether the last picture holds all that decides an answer."""
        return self._answers and (self.sample.outputs <= 3 or self.sizes[-1] <= 2)

    def _morphed(self, layers: Sequence[Floats], stage: float) -> Floats:
        """Between two layers, each point slides straight from one picture to the next."""
        below = min(int(stage), len(layers) - 2)
        share = stage - below
        return (1 - share) * self.shadows[below](layers[below]) + share * self.shadows[below + 1](layers[below + 1])

    def places(self, stage: float) -> Floats:
        """Place the labelled objects, and then the unlabelled."""
        return self._morphed(self._objects, stage)

    def _knots(self, stage: float) -> Floats:
        return self._morphed(self._grid, stage)

    @property
    def stops(self) -> tuple[str, ...]:
        names = ["input", *(f"layer {depth}" for depth in range(1, len(self.sizes)))]
        if not self.sample.supervised:
            names[len(names) // 2] = "code"
            names[-1] = "output"
        return tuple(names)

    def figure(self, focus: Focus) -> Figure:
        last = len(self.sizes) - 1
        stage = last if focus.dial is None else min(max(focus.dial, 0), last)
        places = self.places(stage)
        # As the last layer arrives, its exact borders take over from the traced boundary.
        arrived = max(stage - last + 0.3, 0) / 0.3 if self.is_exact else 0.0
        marks = [
            *self._regions(arrived),
            *self._grid_lines(self._knots(stage)),
            Line(self._morphed(self._boundary, stage), "ink", 1 - arrived, width=self.boundary_width),
            *self._dots(places, np.arange(len(places)), 6.5 if len(places) < _CROWD else 3.5),
        ]
        if focus.spot is not None and focus.picked is None:
            marks.append(ring(self._morphed(self._through(self.network.scaler.apply(focus.spot[None])), stage)))
        window = Bounds(-EDGE, EDGE, -EDGE, EDGE)
        if not focus.is_low:
            strip, top = self._strip(round(stage))
            marks += strip
            window = window._replace(top=top)
        count = len(self.sample)
        return Figure(
            marks,
            window.zoomed(1.01),
            caption=self._caption(stage),
            spots=Spots("object", places[:count], self.sample.rows),
            numbers=self._numbers(places[:count], stage),
            dial=Dial(self.stops, stage),
        )

    def _numbers(self, places: Floats, stage: float) -> dict[str, Array]:
        sample = self.sample
        numbers: dict[str, Array] = {"object": sample.rows + 1}
        if sample.classes:
            numbers["class"] = np.array(sample.classes)[sample.y]
        elif sample.supervised:
            numbers["y"] = sample.y
        return numbers | {"layer": np.full(len(sample), stage), "across": places[:, 0], "up": places[:, 1]}

    def _regions(self, strength: float, width: float = 2.2) -> list[Mark]:
        """Shade each class's region of the last picture, and draw the borders between them."""
        if not strength:
            return []
        weights = self.shadows[-1].flattened(self._class_weights)
        marks: list[Mark] = []
        for k in range(self.sample.outputs):
            corners = class_region(weights, k, _FRAME)
            following = np.roll(corners, -1, axis=0)
            inner = np.abs(corners + following).max(axis=1, initial=0) < 2 * EDGE - 1e-9
            marks.append(Area(corners, k, 0.12 * strength))
            marks.append(Line(segments(corners[inner], following[inner]), "ink", strength, width=width))
        return marks

    def _grid_lines(self, knots: Floats) -> list[Mark]:
        """Each piece of the grid has the colour of the model's answer there."""
        lines = _lines_of(knots, _KNOTS_IN_A_CELL)
        if not self._answers:
            return [Line(strokes(lines), "muted", 0.55)]
        answers = _lines_of(self._grid_scores, _KNOTS_IN_A_CELL).argmax(axis=-1)
        marks: list[Mark] = []
        for k in range(self.sample.outputs):
            own = answers == k
            own[:, 1:] |= own[:, :-1].copy()
            marks.append(Line(strokes(np.where(own[..., None], lines, np.nan)), k, 0.5))
        return marks

    def _dots(self, places: Floats, objects: Ints, size: float) -> list[Mark]:
        sample = self.sample
        if not sample.classes:
            codes = self.places(len(self.sizes) // 2)[objects, 0]
            return [Dots(places, size=size, shades=np.clip((codes + 1) / 2, 0, 1))]
        y = np.append(sample.y, np.full(len(sample.unlabelled), -1))[objects]
        by_class = [Dots(places[y == k], k, size=size, shape="class") for k in range(sample.outputs)]
        return [Dots(places[y < 0], "muted", 0.6, size=0.6 * size), *by_class]

    def _strip(self, current: int) -> tuple[list[Mark], float]:
        """Draw every layer in small, in a row above the large picture. Give the marks and the row's top."""
        count = len(self.sizes)
        pitch = min(2 * EDGE / count, 0.72)
        half = np.array([0.4 * pitch, min(0.4 * pitch, 0.24)])
        centres = xy((np.arange(count) - (count - 1) / 2) * pitch, EDGE + 0.07 + half[1])
        marks: list[Mark] = []
        places = []
        for stage, centre in enumerate(centres):
            knots = centre + half / EDGE * self._knots(stage)
            marks.append(Line(strokes(_lines_of(knots, 2 * _KNOTS_IN_A_CELL)[:, ::2]), "muted", 0.4))
            is_straight = self.is_exact and stage == count - 1
            borders = self._regions(1.0, 1.0) if is_straight else [Line(self._morphed(self._boundary, stage))]
            marks += [replace(mark, points=centre + half / EDGE * mark.points) for mark in borders]
            name = self.stops[stage] if count <= 5 else self.stops[stage].removeprefix("layer ")
            marks.append(
                Text(xy(centre[0], centre[1] + half[1]), "ink" if stage == current else "muted", 1, name, "above")
            )
            places.append(centre + half / EDGE * self.places(stage))
        gap = np.array([half[0] + 0.02 * pitch, 0])
        marks += [Line(np.array([a + gap, b - gap]), "muted", arrow=True) for a, b in pairwise(centres)]
        marks.append(Line(rectangles(centres - half, centres + half), "faint"))
        marks.append(Line(rectangles(centres[[current]] - half, centres[[current]] + half), "accent", width=2))
        marks += self._dots(np.vstack(places), np.tile(np.arange(len(places[0])), count), 2.5)
        return marks, float(centres[0, 1] + half[1] + 0.18)

    def _caption(self, stage: float) -> str:
        depth = round(stage)
        if abs(stage - depth) > 0.01:
            return f"From {self.stops[int(stage)]} to {self.stops[int(stage) + 1]}: each point slides to its new place."
        return self._words(depth)

    def _words(self, depth: int) -> str:
        """Say what one layer's picture is."""
        width = self.sizes[depth]
        is_last = depth == len(self.sizes) - 1
        if not depth or (is_last and not self.sample.supervised):
            what = "The reconstructions" if depth else "The input, with a grid on it"
            how = f": {width:,} features on their two principal axes" if width > 2 else ""
            colours = "" if self.sample.supervised else " An object's colour is its place across the code."
            return f"{what}{how}.{colours}"
        layer = f"{self.stops[depth].capitalize()}, {counted(width, 'neuron')}"
        if width <= 2:
            how = "with an axis for each" if width == 2 else "drawn across"
        elif not is_last:
            how = "projected on the plane where it looks most like the input"
        elif not self._answers:
            how = "projected on a plane that parts the class means"
        else:
            how = "projected on a plane through the output weights"
        if not is_last:
            return f"{layer}, {how}."
        if self.is_exact:
            return f"Here the boundary is exactly straight. {layer}, {how}."
        borders = "The flat borders do not fit in one plane." if self._answers else "There are no answers yet."
        return f"{borders} {layer}, {how}."


def _lines_of(knots: Floats, every: int) -> Floats:
    """Pick some rows and columns of a square grid, as (lines, knots, numbers)."""
    square = knots.reshape(KNOTS, KNOTS, -1)
    return np.concatenate([square[::every], square[:, ::every].swapaxes(0, 1)])
