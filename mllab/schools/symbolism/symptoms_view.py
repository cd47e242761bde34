"""A syndrome is shown as one band for each condition, and by how many of them each object meets."""

from itertools import pairwise, product

import numpy as np

from mllab.base.arrays import Ints
from mllab.base.words import class_name, counted
from mllab.data.sample import Sample
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Text, box, xy
from mllab.schools.symbolism.page_view import LINE, at, block, class_dots, is_low, page, page_size, stretched, words
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.votes_view import conditions_of, holding

_LEAST_BAND = 34
_MOST_BAND = 100
_LEAST_TALLY = 110
_EDGE = 6


def band_marks(rule: Rule, window: Bounds) -> list[Mark]:
    """On the plane each condition is a band, and each region says how many of them hold in it."""
    marks: list[Mark] = []
    for j in rule.features:
        alone = np.arange(2) == j
        band = box(np.where(alone, rule.low, -np.inf), np.where(alone, rule.high, np.inf), window)
        marks += [Area(band, "ink", 0.07), Line(band, "ink", 0.6, dashed=True)]
    edges = np.clip([window.low, rule.low, rule.high, window.high], window.low, window.high)
    for (left, right), (bottom, top) in product(pairwise(edges[:, 0]), pairwise(edges[:, 1])):
        if right - left > window.size[0] / 8 and top - bottom > window.size[1] / 12:
            # A label keeps to the outer side of its region, where the points are fewer.
            place = xy((left + right) / 2, (bottom + top) / 2)
            if top == window.top or bottom == window.bottom:
                place[0, 1] = top - window.size[1] / 24 if top == window.top else bottom + window.size[1] / 24
            held = holding(rule, place).sum()
            ink: Ink = "accent" if rule.covers(place)[0] else "muted"
            marks.append(Text(place, ink, text=f"{held} of {len(rule.features)}", boxed=True))
    return marks


def symptoms_figure(sample: Sample, rule: Rule, part: int, focus: Focus) -> Figure:
    width, height = page_size(focus)
    held = holding(rule, sample.X)
    terms = held.shape[1]
    needed = max(terms - rule.misses, 0)
    shown = min(terms, max(int((height - _LEAST_TALLY) // _LEAST_BAND), 0))
    band_height = min((height - max(_LEAST_TALLY, height / 3)) / max(shown, 1), _MOST_BAND)
    band_height = max(band_height, _LEAST_BAND)
    at_probe = None if focus.spot is None else holding(rule, focus.spot[None])[0]

    marks: list[Mark] = []
    places = [np.empty((0, 2))]
    for row, (j, text) in enumerate(zip(rule.features[:shown], conditions_of(rule, sample), strict=False)):
        column = sample.X[:, j]
        top = row * band_height + LINE + 2
        depth = band_height - LINE - 6
        left, right = stretched([rule.low[j], rule.high[j]], column, _EDGE, width - _EDGE)
        marks.append(Area(block(left, top, right - left, depth), "accent", 0.16))
        marks.append(Line(block(_EDGE, top, width - 2 * _EDGE, depth), "faint"))
        lanes = (sample.y + 0.5) / sample.outputs
        places.append(at(stretched(column, column, _EDGE, width - _EDGE), top + depth * lanes))
        if focus.spot is not None and at_probe is not None:
            text = f"{'✓' if at_probe[row] else '✗'} {text}: the probe has {sample.in_users_units(j, focus.spot[j])}"
            across = stretched(focus.spot[j], column, _EDGE, width - _EDGE)
            marks.append(Line(at(across, [top - 2, top + depth + 2]), width=2.5))
        marks.append(words(text, _EDGE, top - LINE / 2 - 1))
    points = np.concatenate(places)
    marks += class_dots(points, np.tile(sample.y, shown), 5)

    own = sample.y == rule.label
    tally = np.array([np.bincount(held[side].sum(axis=1), minlength=terms + 1) for side in (own, ~own)])
    inks: tuple[Ink, Ink] = (rule.label, 1 - rule.label if sample.outputs == 2 else "muted")
    marks += _tally_marks(tally, inks, needed, width, shown * band_height + 4, height, is_low(focus))
    name = class_name(sample.classes[rule.label])
    caption = f"Rule {part + 1}, for {name}, needs {needed} of {counted(terms, 'condition')}."
    if at_probe is not None:
        caption += f" The probe has {at_probe.sum()}."
    caption += "" if shown < terms else " A condition holds in its shaded band."
    hint = "Enlarge to see each." if shown < terms and not is_low(focus) else ""
    if is_low(focus):
        caption = f"Objects, by how many of rule {part + 1}'s {counted(terms, 'condition')} hold. It needs {needed}."
    numbers = {"conditions that hold": np.arange(terms + 1), f"objects of {name}": tally[0], "others": tally[1]}
    spots = Spots("object", points, np.tile(sample.rows, shown))
    legend = [("other classes", inks[1])] if sample.outputs > 2 else []
    return Figure(marks, page(width, height), caption=caption, hint=hint, legend=legend, spots=spots, numbers=numbers)


def _tally_marks(
    tally: Ints, inks: tuple[Ink, Ink], needed: int, width: float, top: float, bottom: float, low: bool
) -> list[Mark]:
    """Draw how many objects of the rule's class, and how many others, meet each number of conditions."""
    slot = (width - 2 * _EDGE) / tally.shape[1]
    base = bottom - (1.5 if low else 2) * LINE - 2
    cut = _EDGE + needed * slot
    scale = (base - top - 2 * LINE - 4) / tally.max()
    bar = min(0.42 * slot, 36)
    marks: list[Mark] = [
        Area(block(cut, top, width - _EDGE - cut, base - top), "accent", 0.1),
        Line(at(cut, [top, base]), "accent", width=2),
        Text(at((cut + width - _EDGE) / 2, top + 9), "accent", text="fires"),
        Line(at([_EDGE, width - _EDGE], base), "muted"),
    ]
    if not low:
        marks.append(Text(at(width / 2, base + 1.5 * LINE + 1), "muted", text="objects, by how many conditions hold"))
    if needed:
        marks.append(Text(at((_EDGE + cut) / 2, top + 9), "muted", text="silent"))
    for held, counts in enumerate(tally.T):
        middle = _EDGE + (held + 0.5) * slot
        marks.append(Text(at(middle, base + (LINE if low else LINE / 2 + 1)), text=str(held)))
        for left, ink, count in zip((middle - bar, middle), inks, counts, strict=True):
            if count:
                marks.append(Area(block(left, base - count * scale, bar, count * scale), ink))
                marks.append(Text(at(left + bar / 2, base - count * scale - 8), text=f"{count:,}"))
    return marks
