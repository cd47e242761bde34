"""The Order panel: each object's answer against its score, with the pairs that are in the wrong order."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, percent
from mllab.data.class_order import class_ranks
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, rectangles, segments, xy
from mllab.schools.connectionism.ranking import OrderModel, stretch_to_values, thresholds_between

_MOST_PAIRS_DRAWN = 60
_JITTER = 0.44


def order_figure(model: OrderModel, focus: Focus) -> Figure:
    sample = model.sample
    scores = model.order_scores(model.weights, model.training_features)
    heights = model.grades.astype(np.float64)
    if sample.classes:
        # Multiples of the golden ratio spread a class's objects evenly over its row.
        heights += _JITTER * (sample.rows * 0.618034 % 1 - 0.5)
    places = xy(scores, heights)
    window = Bounds.around(places)
    ticks = None
    if sample.classes:
        window = window._replace(bottom=-0.5, top=sample.outputs - 0.5)
        ticks = sorted(zip(class_ranks(sample.classes).tolist(), sample.classes, strict=True))
        behind = _thresholds(model, scores, window)
        dots: list[Mark] = [Dots(places[sample.y == k], k, size=6, shape="class") for k in range(sample.outputs)]
    else:
        a, b = stretch_to_values(scores, sample.y)
        ends = np.array([window.left, window.right])
        behind = [Line(xy(ends, a + b * ends), width=1.4, dashed=True)]
        dots = [Dots(places, size=6, shades=(heights - heights.min()) / np.ptp(heights))]

    if focus.picked is None:
        pairs = model.pairs[scores[model.pairs[:, 0]] > scores[model.pairs[:, 1]]]
        whose = ""
    else:
        i = focus.picked
        rivals = np.flatnonzero(np.sign(scores - scores[i]) * np.sign(model.grades - model.grades[i]) < 0)
        pairs = np.column_stack([np.full(len(rivals), i), rivals])
        whose = f" of the {len(pairs):,} with {sample.name_of(i)}"
    drawn = pairs[evenly_chosen(len(pairs), _MOST_PAIRS_DRAWN)]
    share = float(model.wrong_share(model.weights))
    caption = f"{percent(share)} of {counted(len(model.pairs), 'pair')} are in the wrong order"
    if len(drawn):
        caption += f"; falling lines join {len(drawn)}{whose or ' of them'}"
    elif not np.ptp(scores):
        caption += ", as a tie is half wrong"
    caption += f". Dashed: {'the thresholds' if sample.classes else 'the answer'}"
    wrong = Line(segments(places[drawn[:, 0]], places[drawn[:, 1]]), "ink", 0.55)
    answers = np.array(sample.classes)[sample.y] if sample.classes else sample.y
    return Figure(
        [*behind, wrong, *dots] if sample.classes else [*behind, *dots, wrong],
        window,
        "score",
        "class" if sample.classes else "y",
        caption,
        spots=Spots("object", places, sample.rows),
        y_ticks=ticks,
        numbers={"object": sample.rows + 1, "score": scores, "y": answers},
    )


def _thresholds(model: OrderModel, scores: Floats, window: Bounds) -> list[Mark]:
    """Draw the thresholds, and tint the part of each class's row where its objects get the right answer."""
    thresholds = thresholds_between(scores, model.grades)
    edges = np.concatenate([[window.left], thresholds, [window.right]])
    cells = [
        Area(rectangles(xy(edges[rank], rank - 0.5), xy(edges[rank + 1], rank + 0.5)), k, 0.16)
        for k, rank in enumerate(class_ranks(model.sample.classes).tolist())
    ]
    return [*cells, Line(segments(xy(thresholds, window.bottom), xy(thresholds, window.top)), width=1.2, dashed=True)]
