"""The GAN and the VAE share these pictures: the grid of noise as a network warps it, and two losses by step."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.data.sample import Sample
from mllab.figures.figure import Dial, Figure, Focus, Spots
from mllab.figures.marks import Bounds, Dots, Line, Mark, strokes, xy
from mllab.figures.working import Equation
from mllab.optimisers.batch_network import Learner
from mllab.optimisers.update_rules import BETA, TINY
from mllab.schools.common.written_sums import before_and_after, term
from mllab.schools.connectionism.two_networks import TwoNetworksModel, even_noise

MOST_OBJECTS = 2000
_GRID_LINES = 15
_POINTS_ON_A_LINE = 200
_CURVE_POINTS = 120


def on_plane(sample: Sample, X: Floats) -> Floats:
    """Keep the first two features, in the user's units if those are known. One feature lies along a line."""
    X = sample.scaler.undo(X) if sample.only_scaled else X
    return X[:, :2] if X.shape[1] > 1 else xy(X[:, 0], 0.0)


def plane_figure(sample: Sample, marks: list[Mark], shown: Ints, window: Bounds, caption: str) -> Figure:
    """Frame marks that lie on that plane, where the `shown` training objects can be picked."""
    across, up = [*sample.feature_names, " "][:2]
    if sample.features > 2:
        caption += f" These are the first 2 of {sample.features:,} features."
    if len(shown) < len(sample):
        caption += f" {len(shown):,} of the {len(sample):,} objects are shown."
    is_round = sample.features > 1 and 0.25 < window.size[0] / window.size[1] < 4
    spots = Spots("object", on_plane(sample, sample.X[shown]), sample.rows[shown])
    return Figure(marks, window, across, up, caption, ratio=1.0 if is_round else None, spots=spots)


def warped_grid(sample: Sample, warp: Callable[[Floats], Floats], dimensions: int, name: str, focus: Focus) -> Figure:
    """Show where a network sends a grid of equally likely cells. The dial slides it there from where it starts."""
    share = 1.0 if focus.dial is None else min(max(focus.dial, 0.0), 1.0)
    shown = evenly_chosen(len(sample), MOST_OBJECTS)
    objects = on_plane(sample, sample.X[shown])
    window = Bounds.around(objects, 0.2)
    ticks = even_noise(_GRID_LINES, 1)[:, 0]
    along = np.linspace(ticks[0], ticks[-1], _POINTS_ON_A_LINE)

    def places(z: Floats) -> Floats:
        flat = z.reshape(-1, 2)
        start = window.centre + flat / ticks[-1] * window.size / 2.3
        end = on_plane(sample, warp(flat[:, :dimensions]))
        return np.asarray(start + share * (end - start)).reshape(z.shape)

    heights = ticks if dimensions > 1 else np.zeros(1)
    nodes = xy(ticks, heights[:, None]).reshape(-1, 2)
    marks: list[Mark] = [Dots(objects, "muted", 0.45, size=6)]
    marks.append(Line(strokes(places(xy(along, heights[:, None]))), "second", 0.6))
    if dimensions > 1:
        marks.append(Line(strokes(places(xy(ticks[:, None], along))), "accent", 0.6))
    ends = places(nodes)
    marks.append(Dots(ends, "ink", size=3.5 if dimensions > 1 else 6))
    caption = f"Each node stands for an equal share of the {name}s z. Nodes crowd where objects are likely."
    if focus.is_low:
        caption = f"Where a grid of {name}s lands."
    numbers = {"z₁": nodes[:, 0], "z₂": nodes[:, 1], "across": ends[:, 0], "up": ends[:, 1]}
    if dimensions == 1:
        del numbers["z₂"]
    figure = plane_figure(sample, marks, shown, window, caption)
    return replace(figure, dial=Dial((name, "objects"), share), numbers=numbers)


def mean_losses(model: TwoNetworksModel[Any]) -> tuple[Ints, Floats]:
    """Average the batches' two losses over short stretches of the run. Give the last step of each, and the means."""
    ends = np.unique(np.linspace(0, model.reached, _CURVE_POINTS + 1).round().astype(np.int64))
    sums = np.add.reduceat(model.history.losses[: model.reached], ends[:-1])
    return ends[1:], sums / np.diff(ends)[:, None]


def adam_line(words: str, learner: Learner, gradient: Floats, rate: float) -> tuple[Equation, Floats]:
    """Work out Adam's next move of the weight with the steepest slope. Give the line, and all the new weights."""
    t = learner.updates + 1
    gamma = learner.gamma
    m = (gamma * learner.memory[0] + (1 - gamma) * gradient) / (1 - gamma**t)
    root = np.sqrt((BETA * learner.memory[1] + (1 - BETA) * gradient**2) / (1 - BETA**t)) + TINY
    moved = learner.weights - rate * m / root
    j = int(np.abs(gradient).argmax())
    before, after = before_and_after(learner.weights[j : j + 1], moved[j : j + 1])
    numbers = f"{before} − {number(rate)}·{term(m[j])}/{term(root[j])}"
    return Equation(words, "w ← w − h·m/√v", numbers, after), moved
