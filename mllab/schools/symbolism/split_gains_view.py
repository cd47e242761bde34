"""The Split gain panel shows what every threshold of each feature would gain in one node, over its objects."""

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import counted, number
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Dots, Ink, Line, Mark, Text
from mllab.schools.symbolism.node_facts_view import GainCurve, NodeFacts
from mllab.schools.symbolism.page_view import LINE, at, class_dots, page, page_size, stretched, words

_LEAST_ROW = 92
_LEFT = 8


def split_gains(facts: NodeFacts, node: int, focus: Focus) -> Figure:
    """All rows have one scale of gain. Where not all features fit, the best are shown."""
    sample = facts.sample
    width, height = page_size(focus)
    objects = facts.objects_in(node)
    curves = [facts.gain_curve(objects, j) for j in range(sample.features)]
    peaks = np.array([curve.gains.max(initial=0) for curve in curves])
    chosen = int(facts.tree.feature[node])
    fate = "Pruned" if node in facts.model.history[facts.model.splits : facts.model.step] else "Chosen"
    ranked = sorted(range(sample.features), key=lambda j: (j != chosen, -peaks[j]))
    shown = sorted(ranked[: max(int(height // _LEAST_ROW), 1)])
    row_height = height / len(shown)
    strip = float(np.clip(row_height / 6, 12, 36))

    marks: list[Mark] = []
    places = []
    for row, j in enumerate(shown):
        top = row * row_height
        base = top + row_height - strip - LINE - 6
        scale = (base - top - LINE - 8) / (peaks.max() or 1.0)
        column = sample.X[objects, j]
        ink: Ink = "accent" if j == chosen else "muted"
        outline = _staircase(curves[j], column, width, base, scale)
        marks += [Area(outline, ink, 0.18), Line(outline, ink, width=1.4), Line(at([_LEFT, width], base), "muted")]
        places.append(at(stretched(column, column, _LEFT, width), base + 5 + (strip - 6) * _lanes(facts, objects)))
        foot = base + strip + LINE / 2 + 2
        marks.append(words(sample.in_users_units(j, column.min()), _LEFT, foot, "muted"))
        marks.append(Text(at(width / 2, foot), text=sample.feature_names[j]))
        marks.append(words(sample.in_users_units(j, column.max()), width - 2, foot, "muted", "left"))
        if not curves[j].gains.size:
            marks.append(Text(at(width / 2, base - LINE), "muted", text="No threshold is allowed here."))
            continue
        best = curves[j].gains.argmax()
        threshold = facts.tree.threshold[node] if j == chosen else (curves[j].below[best] + curves[j].above[best]) / 2
        across = stretched(threshold, column, _LEFT, width)
        peak = at(across, base - scale * peaks[j])
        question = f"{sample.feature_names[j]} ≤ {sample.threshold_text(j, threshold)}"
        label = f"{fate if j == chosen else 'At best'}: {question} gains {number(peaks[j])}"
        marks.append(Line(np.concatenate([peak, at(across, base + strip)]), ink, width=1.6, dashed=j != chosen))
        marks += [Dots(peak, ink, size=8), Text(peak, ink, text=label, anchor="above")]

    points = np.concatenate(places)
    members = np.tile(objects, len(shown))
    marks += class_dots(points, sample.y[members], 6) if sample.classes else [Dots(points, "ink", 0.6, size=4)]
    caption = f"Each threshold's fall in {facts.impurity_name}, for a node of {counted(len(objects), 'object')}."
    if len(shown) < sample.features:
        caption += f" Best {len(shown)} of {sample.features:,} features."
    spots = Spots("object", points, sample.rows[members])
    return Figure(marks, page(width + _LEFT, height), caption=caption, spots=spots, numbers=_numbers(facts, curves))


def _lanes(facts: NodeFacts, objects: Ints) -> Floats:
    """Under the curve each class has a lane, and a larger value lies higher. These are depths from 0 to 1."""
    answers = facts.sample.y[objects]
    return stretched(answers, answers, 0, 1) if facts.sample.classes else stretched(answers, answers, 1, 0)


def _staircase(curve: GainCurve, column: Floats, width: float, base: float, scale: float) -> Floats:
    """Outline the gain, which stays level between two objects. Steps within one pixel are drawn as their highest."""
    if not curve.gains.size:
        return np.empty((0, 2))
    starts = stretched(curve.below, column, _LEFT, width)
    firsts = np.unique(starts.astype(np.int64), return_index=True)[1]
    edges = np.append(starts[firsts], stretched(curve.above[-1], column, _LEFT, width))
    heights = np.maximum.reduceat(curve.gains, firsts)
    return at(edges.repeat(2), base - scale * np.pad(heights.repeat(2), 1))


def _numbers(facts: NodeFacts, curves: list[GainCurve]) -> dict[str, Array]:
    features = np.repeat(np.arange(len(curves)), [len(curve.gains) for curve in curves])
    thresholds = np.concatenate([(curve.below + curve.above) / 2 for curve in curves])
    scaler = facts.sample.scaler
    return {
        "feature": np.array(facts.sample.feature_names)[features],
        "threshold": thresholds * scaler.unit[features] + scaler.origin[features],
        "gain": np.concatenate([curve.gains for curve in curves]),
    }
