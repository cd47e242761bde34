"""The diagram of a layered network shows its links, and each neuron's map of the plane."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.words import number, scaling_note, vector
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Bounds, Ink, Line, Mark, Tile, rectangles, segments, xy
from mllab.optimisers.problem import Layer, Problem
from mllab.schools.connectionism.passes import layer_masks

MOST_DRAWN = 16
_TILE_PIXELS = 14


@dataclass(frozen=True, eq=False)
class NetworkDiagram:
    sample: Sample
    scaler: Scaler
    """It turns the sample's features into the network's inputs."""
    problem: Problem
    weights: Floats
    route: Sequence[Layer]
    mask: Floats | None = None
    """This is the row of dropout's factors with which the latest step was made."""

    @property
    def sizes(self) -> list[int]:
        return [self.route[0].inputs, *(layer.width for layer in self.route)]

    def _maps(self, window: Bounds, pixels: int) -> list[Floats]:
        """Give each layer's values over the window, (neurons, rows, columns). Other features are at their means."""
        xs = np.linspace(window.left, window.right, pixels)
        ys = np.linspace(window.bottom, window.top, pixels if self.sample.features > 1 else 1)
        X = np.tile(self.sample.X.mean(axis=0), (len(xs) * len(ys), 1))
        X[:, :2] = xy(xs, ys[:, None]).reshape(-1, 2)[:, : X.shape[1]]
        inputs = self.scaler.apply(X)
        layers = [inputs, *self.problem.layers(self.weights, inputs, self.route)]
        return [values.T.reshape(-1, len(ys), len(xs)) for values in layers]

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        layer, k = divmod(part, MOST_DRAWN)
        if not 0 < layer < len(self.sizes) or k >= self.sizes[layer]:
            return None
        incoming = list(self.problem.matrices(self.weights, self.route))[layer - 1][:, k]
        scaling = scaling_note(self.scaler.name or self.sample.scaler.name) if layer == 1 else ""
        lines = [f"Neuron {layer}.{k + 1}, with threshold and weights {vector(incoming, 2)}{scaling}"]
        if window is None:
            return Explanation(lines)
        values = self._maps(window, 96)[layer][k]
        lines.append(f"Its output runs from {number(values.min())} to {number(values.max())}; orange is positive.")
        marks: list[Mark] = [Tile(np.array([window.low, window.high]), opacity=0.6, values=_shades(values))]
        if self.sample.is_curve:
            heights = window.bottom + (_shades(values)[0] * 0.45 + 0.5) * window.size[1]
            marks.append(Line(xy(np.linspace(window.left, window.right, 96), heights), "accent", width=2))
        return Explanation(lines, marks)

    def figure(self, focus: Focus) -> Figure:
        counts = [min(size, MOST_DRAWN) for size in self.sizes]
        width = focus.aspect * 1.1
        half = min(0.45 / max(counts), 0.09, focus.aspect / (3.2 * len(counts)))
        columns = np.linspace(half + 0.08, width - half - 0.02, len(counts))
        places = [xy(x, 0.5 - (np.arange(n) - (n - 1) / 2) / max(n, 4)) for x, n in zip(columns, counts, strict=True)]
        every = np.concatenate(places)
        parts = np.concatenate([layer * MOST_DRAWN + np.arange(count) for layer, count in enumerate(counts)])
        pointed_at = every[parts == focus.part]
        kept = self._kept(counts)
        dropped = every[~np.concatenate(kept)]
        slant = np.array([half, -half])
        marks = [
            *self._links(places, kept, half),
            *self._tiles(places, kept, half),
            Line(np.vstack([segments(dropped - arm, dropped + arm) for arm in (half, slant)]), "truth", width=1.6),
            Line(rectangles(every - half, every + half), "muted"),
            Line(rectangles(pointed_at - half, pointed_at + half), width=2),
        ]
        cut = max(self.sizes) > MOST_DRAWN
        caption = f"The first {MOST_DRAWN} of each layer" if cut else ""
        hint = "" if cut else "Point at a neuron to see it on the canvas"
        if self.mask is not None:
            caption = f"Crossed neurons sat out this step; answers use them all. {caption}".strip()
        return Figure(
            marks, Bounds(0, width, 0, 1), caption=caption, ratio=1.0, spots=Spots("part", every, parts), hint=hint
        )

    def _kept(self, counts: list[int]) -> list[Bools]:
        """Mark the drawn neurons of each layer that are not dropped."""
        masks = map(np.ones, counts) if self.mask is None else layer_masks(self.mask, self.sizes)
        return [mask[:count] > 0 for mask, count in zip(masks, counts, strict=True)]

    def _links(self, places: list[Floats], kept: list[Bools], half: float) -> list[Mark]:
        """Draw the weights in three strengths of each sign, between neurons whose squares are 2·half wide."""
        marks: list[Mark] = []
        matrices = self.problem.matrices(self.weights, self.route)
        for matrix, (left, right), ends in zip(matrices, pairwise(places), pairwise(kept), strict=True):
            links = matrix[1 : 1 + len(left), : len(right)]
            strengths = np.rint(3 * links / (np.abs(links).max() or 1)) * np.outer(*ends)
            for strength in (-1, 1, -2, 2, -3, 3):
                sources, targets = np.nonzero(strengths == strength)
                ink: Ink = "accent" if strength > 0 else "second"
                lines = segments(left[sources] + (half, 0), right[targets] - (half, 0))
                marks.append(Line(lines, ink, 0.3 * abs(strength)))
        return marks

    def _tiles(self, places: list[Floats], kept: list[Bools], half: float) -> list[Mark]:
        """Fill each neuron's square with its values around the objects."""
        sample = self.sample
        around = Bounds.around(sample.places[:, :2] if sample.places.shape[1] > 1 else xy(sample.X[:, 0], 0))
        return [
            Tile(np.array([centre - half, centre + half]), opacity=1.0 if is_kept else 0.25, values=_shades(values))
            for centres, flags, maps in zip(places, kept, self._maps(around, _TILE_PIXELS), strict=True)
            for centre, is_kept, values in zip(centres, flags, maps, strict=False)
        ]


def _shades(values: Floats) -> Floats:
    return values / (float(np.abs(values).max()) or 1.0)
