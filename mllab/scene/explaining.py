"""The bars of the features' importance, which a study and a panel share."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import LONGEST_NAME, short_name
from mllab.data.column_edits import unused_columns
from mllab.data.points import Points
from mllab.evaluation.importance import Importance
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Area, Bounds, Line, Mark, rectangles, segments, xy
from mllab.model.measures import Measure

_LONGEST_IN_A_PANEL = 16


def unused_note(points: Points) -> str:
    """Warn that the model is not trained on the whole table. The note is empty if it is."""
    seen = len(points.feature_names)
    unused = len(unused_columns(points))
    return f"The model sees only {seen:,} of the {seen + unused:,} columns. " if unused else ""


def name_at(names: tuple[str, ...], place: Floats) -> str:
    """Find the feature whose bar is nearest to a place. The first bar lies at 0, and the others under it."""
    return names[int(np.clip(round(-place[1]), 0, len(names) - 1))]


def leading(importance: Importance, most: int) -> tuple[str, ...]:
    """Name the most important of the features that have been measured."""
    mean = importance.mean
    return tuple(importance.features[j] for j in importance.ranking[:most] if not np.isnan(mean[j]))


def importance_bars(
    importance: Importance, measure: Measure, most: int, marked: tuple[str, ...], caption: str, narrow: bool = False
) -> Figure:
    """Draw a bar for each of the `most` leading features, and darken the `marked`. The numbers are of all features."""
    ranking = importance.ranking
    names = leading(importance, most)
    numbers = {
        "feature": np.array(importance.features)[ranking],
        f"rise in {measure.name}": importance.mean[ranking],
        "standard deviation": importance.spread[ranking],
    }
    unit = 100 if measure.is_share else 1
    means = unit * importance.mean[ranking[: len(names)]]
    spreads = unit * importance.spread[ranking[: len(names)]]
    heights = -np.arange(len(names), dtype=float)
    is_marked = np.array([name in marked for name in names])
    left, right = round_range(min((means - spreads).min(), 0), max((means + spreads).max(), 0))
    window = Bounds(left, right, 0.4 - len(names), 0.6)
    marks: list[Mark] = [
        Area(rectangles(xy(0, heights - 0.38)[which], xy(means, heights + 0.38)[which]), "second", opacity, crisp=True)
        for which, opacity in ((~is_marked, 0.35), (is_marked, 0.8))
        if which.any()
    ]
    marks.append(Line(xy(0, [window.bottom, window.top]), "muted"))
    marks.append(Line(segments(xy(means - spreads, heights), xy(means + spreads, heights)), "ink", width=1.2))
    if len(importance.features) > most:
        caption = f"The top {len(names)} of {len(importance.features):,}. {caption}"
    x_label = f"added {measure.short}{'' if narrow else ' when shuffled'}{', %' if measure.is_share else ''}"
    longest = _LONGEST_IN_A_PANEL if narrow else LONGEST_NAME
    ticks = [(height, short_name(name, longest)) for height, name in zip(heights.tolist(), names, strict=True)]
    return Figure(marks, window, x_label, " ", caption, y_ticks=ticks, numbers=numbers)
