"""KoRa's Candidates panel shows the chosen conjunction beside the best one that was rejected for each reason."""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import class_name, number, percent
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Area, Ink, Line, Mark, rectangles, segments
from mllab.optimisers.conjunctions import Conjunctions
from mllab.schools.symbolism.kora import KoraModel, most_informative, novel
from mllab.schools.symbolism.page_view import (
    LINE,
    at,
    block,
    class_dots,
    is_low,
    page,
    page_size,
    stretched,
    text_width,
    words,
)
from mllab.schools.symbolism.rule_set import Rule, failed_conditions

_LEAST_CELL = (165, 125)
_MOST_DOTS = 600
_KEY = (
    "In a box, the right objects",
    "are those of the rule's class,",
    "and p is their weight.",
    "",
    "Small points weigh less:",
    "earlier rules cover them.",
)
_HEADINGS = {
    "Chosen": "Chosen",
    "Too many errors": "{:,} erred too often",
    "Outscored": "{:,} scored less",
    "Too few objects": "{:,} covered too few",
    "Nothing new": "{:,} added nothing",
}


class Fate(NamedTuple):
    """So many conjunctions met this fate, and `best` is the most informative of them."""

    name: str
    conjunctions: int
    best: Rule
    m: int
    merit: float
    reason: str


def fates(model: KoraModel, part: int, weights: Floats) -> list[Fate]:
    """Repeat the search for one rule, and sort all the conjunctions by what became of them."""
    data = model.sample
    label = model.rules[part].label
    search = model.searches[label]
    own = data.y == label
    m = search.counts(own)
    n = search.counts(~own)
    p = search.counts(weights * own)
    support = min(model.support, int(own.sum()))
    supported = m >= support
    pure = n <= model.impurity * (m + n) + 1e-9
    allowed = left = np.flatnonzero(supported & pure)
    for earlier in model.rules[:part]:
        if earlier.label == label:
            left = novel(left, earlier, search, data, m, n)
    criterion = INFORMATIVENESS[model.criterion]
    P = float(weights[own].sum())
    N = float((~own).sum())

    def merit(p: float, n: float) -> float:
        return informativeness(criterion.code, p, n, P, N) if p else 0.0

    chosen = most_informative(search, left, p, n, merit)

    def fate(name: str, numbers: Ints, telling: Ints) -> Fate:
        """The example is taken from those `telling` ones, if there are any."""
        best = most_informative(search, _unbeaten(telling if telling.size else numbers, p, n), p, n, merit)
        score = merit(p[best], n[best])
        reasons = {
            "Too many errors": f"{percent(n[best] / max(m[best] + n[best], 1))} wrong, {model.impurity:.0%} allowed",
            "Too few objects": f"at least {support} must be right",
            "Nothing new": "an earlier rule has them",
        }
        reason = reasons.get(name, f"{criterion.name} = {number(score)}")
        return Fate(name, len(numbers), Rule(label, *search.box(best), p[best], n[best]), int(m[best]), score, reason)

    groups = {
        "Chosen": np.array([chosen]),
        "Too many errors": np.flatnonzero(supported & ~pure),
        "Outscored": left[left != chosen],
        "Too few objects": np.flatnonzero(~supported),
        "Nothing new": np.setdiff1d(allowed, left, assume_unique=True),
    }
    # Neither a tie with the chosen one nor an empty box would teach anything.
    differs = (m > 0) & ((p != p[chosen]) | (n != n[chosen]))
    return [fate(name, numbers, numbers[differs[numbers]]) for name, numbers in groups.items() if numbers.size]


def _unbeaten(numbers: Ints, p: Floats, n: Floats) -> Ints:
    """Of the conjunctions with equally many errors keep those of the largest p, which spares sorting them all."""
    errors = n[numbers].astype(np.int64)
    largest = np.zeros(errors.max() + 1)
    np.maximum.at(largest, errors, p[numbers])
    return np.asarray(numbers[p[numbers] == largest[errors]])


def candidates_figure(model: KoraModel, part: int, found: list[Fate], weights: Floats, focus: Focus) -> Figure:
    sample = model.sample
    width, height = page_size(focus)
    most_columns, most_rows = (
        max(int(size // least), 1) for size, least in zip((width, height), _LEAST_CELL, strict=True)
    )
    shown = found[: most_columns * most_rows]
    shapes = [(columns, -(-len(shown) // columns)) for columns in range(1, most_columns + 1)]
    columns, rows = max(shapes, key=lambda shape: (shape[1] <= most_rows, min(width / shape[0], height / shape[1])))
    label = model.rules[part].label
    is_wide = sample.features > 2
    drawn = evenly_chosen(len(sample), _MOST_DOTS)
    # A low panel is lower than its page, so lines need more of it, and the reason is left out.
    line_height = 1.5 * LINE if is_low(focus) else LINE
    notes = (1 if is_low(focus) else 2) + is_wide

    marks: list[Mark] = []
    places = []
    members = []
    for place, fate in enumerate(shown):
        row, column = divmod(place, columns)
        left = column * width / columns + 4
        top = row * height / rows
        right = left + width / columns - 8
        bottom = top + height / rows - notes * line_height - 8
        first_note = bottom + 2 * line_height / 3
        ink: Ink = "ink" if place else "accent"
        marks += [
            words(_HEADINGS[fate.name].format(fate.conjunctions), left, top + 9, ink),
            words(f"{fate.m:,} right, {fate.best.n:,.0f} wrong, p = {number(fate.best.p)}", left, first_note),
        ]
        if not is_low(focus):
            marks.append(words(fate.reason, left, first_note + line_height, "muted"))
        plane = _SmallPlane(model, fate.best, (left, right), (bottom, top + line_height + 3))
        marks += plane.marks(model.searches[label], ink)
        if is_wide:
            last_note = first_note + (notes - 1) * line_height
            marks.append(words(plane.axes_in_words(right - left), left, last_note, "muted"))
        members.append(drawn[plane.in_slice[drawn]])
        places.append(plane.places(sample.X[members[-1]]))
    if len(shown) < columns * rows:
        corner = (width - width / columns + 10, height - height / rows + 9)
        marks += [words(line, corner[0], corner[1] + row * LINE, "muted") for row, line in enumerate(_KEY)]
    objects = np.concatenate(members)
    points = np.concatenate(places)
    marks += class_dots(points, sample.y[objects], np.maximum(5.5 * weights[objects] ** 0.4, 3.2))

    tried = sum(fate.conjunctions for fate in found)
    name = class_name(sample.classes[label])
    caption = f"Rule {part + 1}, for {name}, won among {tried:,} boxes."
    hint = "" if len(shown) > 1 else "Enlarge to see the rejected."
    if len(shown) > 1:
        caption += " Each kind's best is drawn. The right objects weigh p, and n are wrong."
    if any(len(fate.best.features) > 2 for fate in shown):
        caption += " Points that fail a third condition are left out."
    if len(drawn) < len(sample):
        caption += f" {len(drawn)} of the points are drawn."
    numbers = {
        "fate": np.array([fate.name for fate in found]),
        "conjunctions": np.array([fate.conjunctions for fate in found]),
        "m of the best": np.array([fate.m for fate in found]),
        "p of the best": np.array([fate.best.p for fate in found]),
        "n of the best": np.array([fate.best.n for fate in found]),
        "merit of the best": np.array([fate.merit for fate in found]),
    }
    spots = Spots("object", points, sample.rows[objects])
    return Figure(marks, page(width, height), caption=caption, hint=hint, spots=spots, numbers=numbers)


class _SmallPlane:
    """This is the plane of a conjunction's first two features, with the objects that meet its third condition."""

    def __init__(self, model: KoraModel, rule: Rule, across: tuple[float, float], down: tuple[float, float]) -> None:
        self._sample = model.sample
        self._rule = rule
        self._spans = (across, down)
        searched = model.searches[rule.label].features
        features = list(dict.fromkeys([*rule.features, *searched]))[:2]
        self._axes = (min(features), max(features))
        hidden = ~np.isin(np.arange(self._sample.features), features)
        self.in_slice = failed_conditions(self._sample.X[:, hidden], rule.low[hidden], rule.high[hidden]) == 0

    def _along(self, axis: int, values: Floats) -> Floats:
        return stretched(values, self._sample.X[:, self._axes[axis]], *self._spans[axis])

    def places(self, X: Floats) -> Floats:
        return at(*(self._along(axis, X[:, j]) for axis, j in enumerate(self._axes)))

    def marks(self, search: Conjunctions, ink: Ink) -> list[Mark]:
        (left, right), (bottom, top) = self._spans
        xs, ys = (self._along(axis, search.thresholds_of(j)) for axis, j in enumerate(self._axes))
        grid = np.concatenate([segments(at(xs, bottom), at(xs, top)), segments(at(left, ys), at(right, ys))])
        outline = rectangles(self.places(self._rule.low[None]), self.places(self._rule.high[None]))
        return [
            Line(grid, "faint"),
            Line(block(left, top, right - left, bottom - top), "muted", 0.6),
            Area(outline, ink, 0.12),
            Line(outline, ink, width=2, dashed=ink != "accent"),
        ]

    def axes_in_words(self, room: float) -> str:
        """Name the two features, with the names cut short if there is too little room."""
        names = [self._sample.feature_names[j] for j in self._axes]
        while text_width(text := "→ {}  ↑ {}".format(*names)) > room:
            longer = int(len(names[1]) > len(names[0]))
            names[longer] = names[longer][:-2] + "…"
        return text
