"""Panels on how each object was answered. Every supervised model has them."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import percent, short_name
from mllab.figures.figure import Figure, Spots, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, Text, rectangles, xy
from mllab.model.measures import balanced_error
from mllab.model.partition import NOISE
from mllab.model.unsupervised import Clustering
from mllab.scene.context import RenderContext

_MOST_LABELLED_CLASSES = 8
_LONGEST_LABEL = 12
_MOST_BARS = 600


def shown_objects(context: RenderContext) -> Ints:
    """Return the numbers of the points that have a margin and are on view."""
    return np.flatnonzero(context.run.scored & (context.run.training | context.view.test_points))


def groups(context: RenderContext, objects: Ints) -> list[tuple[Ink, bool, Ints]]:
    """Group the positions in `objects` by their ink and by whether they train."""
    points = context.experiment.points
    training = context.run.training[objects]
    inks = points.y[objects] if points.classes else np.zeros(len(objects), dtype=np.int64)
    if isinstance(context.model, Clustering):
        inks = np.append(context.plane.inks(context.model), NOISE)[context.assessment.answers[objects]]
    every = [(int(k), trains) for k in np.unique(inks) for trains in (False, True)]
    found = [(k, trains, np.flatnonzero((inks == k) & (training == trains))) for k, trains in every]
    return [("muted" if k == NOISE else k, trains, places) for k, trains, places in found if places.size]


def object_dots(context: RenderContext, objects: Ints, places: Floats) -> list[Mark]:
    return [
        Dots(places[some], ink, size=7, shape="class", filled=trains, are_objects=True)
        for ink, trains, some in groups(context, objects)
    ]


def by_object(context: RenderContext, objects: Ints, columns: dict[str, Array]) -> dict[str, Array]:
    """Build a figure's table of numbers, with a row for each of these objects."""
    return {"object": objects + 1, "part": np.where(context.run.training[objects], "train", "test"), **columns}


def robust_range(values: Floats) -> tuple[float, float]:
    """Return a range that holds zero and all but the wildest values, which would flatten the rest."""
    low, high = np.quantile(values, [0.05, 0.95])
    reach = 3 * max(abs(low), abs(high)) or np.inf
    return round_range(max(values.min(initial=0), -reach), min(values.max(initial=0), reach))


def object_bars(
    context: RenderContext, objects: Ints, name: str, values: Floats, limits: tuple[float, float]
) -> Figure:
    """Draw a bar for each object in its class's colour. A test object's bar is pale."""
    heights = np.clip(values, *limits)
    marks: list[Mark] = []
    # Bars far thinner than a pixel cannot be seen, so then one stands for its neighbours.
    drawn = evenly_chosen(len(objects), _MOST_BARS)
    for ink, trains, places in groups(context, objects[drawn]):
        edges = (places[:, None] + [0, 0, 1, 1]) * len(objects) / len(drawn)
        outline = xy(edges, heights[drawn[places], None] * [0, 1, 1, 0]).reshape(-1, 2)
        marks.append(Area(outline, ink, 1.0 if trains else 0.45, crisp=True))
    window = Bounds(-len(objects) / 40, len(objects) * 1.025, *limits)
    marks.append(Line(xy([window.left, window.right], 0), "muted"))
    spots = Spots("object", xy(np.arange(len(objects)) + 0.5, heights), objects, upright=True)
    return Figure(
        marks, window, "objects, sorted", name, spots=spots, numbers=by_object(context, objects, {name: values})
    )


def sorted_margins(context: RenderContext) -> Figure:
    objects = shown_objects(context)
    values = context.assessment.margins
    objects = objects[np.argsort(values[objects], kind="stable")]
    if context.run.sample.classes:
        name = "margin"
        caption = "Below 0 is an error"
    else:
        name = "residual"
        caption = "Answer less truth"
    figure = object_bars(context, objects, name, values[objects], robust_range(values[objects]))
    if context.decider is not context.model:
        caption = "Before the threshold was moved"
    if context.run.testing[objects].any():
        caption += "; test objects are pale"
    return replace(figure, caption=caption)


def confusion(context: RenderContext) -> Figure:
    points = context.experiment.points
    run = context.run
    chosen = run.testing if run.testing.any() else run.training
    present = np.unique(points.y[points.labelled])
    count = len(present)
    true, answered = (np.searchsorted(present, each) for each in (points.y, context.assessment.answers))
    counts = np.bincount(true[chosen] * count + answered[chosen], minlength=count**2).reshape(count, count)
    # The counts are the message, so they grow with their cells.
    zoom = float(np.clip(context.focus.height / count / 80, 1, 2.4))
    marks: list[Mark] = []
    for row, column in np.argwhere(counts if count > _MOST_LABELLED_CLASSES else counts >= 0):
        centre = xy(column, -row)
        share = counts[row, column] / max(counts[row].sum(), 1)
        cell = rectangles(centre - 0.48, centre + 0.48)
        marks.append(Area(cell, int(present[column]), 0.05 + 0.55 * share**0.5, crisp=True))
        if count <= _MOST_LABELLED_CLASSES:
            marks.append(Text(centre, text=f"{counts[row, column]:,}", zoom=zoom))
    labels = [str(points.classes[k]) for k in present]
    names = [short_name(label, _LONGEST_LABEL) for label in labels]
    objects = np.flatnonzero(chosen)
    wrong = (true != answered)[chosen].astype(np.float64)
    errors = f"error {percent(wrong.mean())}, balanced error {percent(balanced_error(wrong, true[chosen]))}"
    return Figure(
        marks,
        Bounds(-0.5, count - 0.5, 0.5 - count, 0.5),
        "answer",
        "true class",
        f"{'Test' if run.testing.any() else 'Training'} objects: {errors}",
        spots=Spots("object", xy(answered[objects], -true[objects]), objects),
        x_ticks=list(enumerate(names))[:: 1 + count // 8],
        y_ticks=[(-k, name) for k, name in enumerate(names)][:: 1 + count // 8],
        numbers={"true class": np.array(labels)}
        | {f"answer {name}": n for name, n in zip(labels, counts.T, strict=True)},
    )


def predicted_against_true(context: RenderContext) -> Figure:
    objects = shown_objects(context)
    true = context.experiment.points.y[objects]
    low, high = round_range(true.min(), true.max())
    places = xy(true, np.clip(context.assessment.answers[objects], low, high))
    marks = [Line(xy([low, high], [low, high]), "muted"), *object_dots(context, objects, places)]
    spots = Spots("object", places, objects)
    caption = "An exact answer lies on the line"
    numbers = by_object(context, objects, {"true value": true, "answer": context.assessment.answers[objects]})
    return Figure(marks, Bounds(low, high, low, high), "true value", "answer", caption, spots=spots, numbers=numbers)
