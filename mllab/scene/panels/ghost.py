"""A ghost in a panel: the pinned figure lies under the present one, or a button turns back to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from mllab.figures.figure import Code, Figure, Listing
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Regions, Text, Tile
from mllab.figures.space import Space
from mllab.scene.handles import ThresholdHandle

Ticks = Sequence[tuple[float, str]] | None

# Thinner lines are axes, guides and level lines.
_LEAST_CURVE_WIDTH = 1.4


def with_ghost(
    now: Figure | Listing, before: Figure | Listing, name: str, alike: bool, turned_back: bool
) -> Figure | Listing:
    """Two plots with the same axes share them, if these mean `alike` for both models. Any other two take turns."""
    if alike and isinstance(now, Figure) and isinstance(before, Figure) and _share_axes(now, before):
        return _laid_over(now, before, name)
    if isinstance(now, Code):
        return now
    if not turned_back:
        return replace(now, is_pinned=False)
    # What is pinned is only looked at: its objects and parts may be gone.
    past = replace(
        before, is_pinned=True, handle=None, hint="", caption=f"{name[0].upper()}{name[1:]}. {before.caption}".strip()
    )
    if isinstance(past, Space):
        return replace(past, spots=None, solid_spots=None)
    return replace(past, spots=None) if isinstance(past, Figure) else replace(past, numbers=())


def _share_axes(now: Figure, before: Figure) -> bool:
    has_axes = bool(now.x_label.strip() and now.y_label.strip())
    same_names = (now.x_label, now.y_label) == (before.x_label, before.y_label)
    same_scales = _same_scale(now.x_ticks, before.x_ticks) and _same_scale(now.y_ticks, before.y_ticks)
    same_class = _class_in_focus(now) == _class_in_focus(before)
    return has_axes and same_names and same_scales and same_class and _would_be_seen(now, before)


def _would_be_seen(now: Figure, before: Figure) -> bool:
    """A ghost is made of curves, bars and dots. It cannot stand for a map or for words, or lie out of view."""
    marks = [*now.marks, *before.marks]
    if any(isinstance(mark, Tile | Regions) or (_is_curve(mark) and mark.ink == "fourth") for mark in marks):
        return False
    curves = [mark.points for mark in before.marks if _is_curve(mark) and not mark.dashed]
    if not curves:
        return not any(isinstance(mark, Text) for mark in before.marks)
    if not _keeps_its_window(now):
        return True
    points = np.concatenate(curves)
    inside = ((now.window.low <= points) & (points <= now.window.high)).all(axis=1)
    return bool(inside.mean() > 0.5)


def _keeps_its_window(figure: Figure) -> bool:
    """Weight space is shaded only as far as its own window, which must also hold still under a drag."""
    return bool(figure.handle and figure.ratio)


def _class_in_focus(figure: Figure) -> int | None:
    return figure.handle.label if isinstance(figure.handle, ThresholdHandle) else None


def _same_scale(ticks: Ticks, others: Ticks) -> bool:
    """Two axes with their own ticks agree if they share a tick, and no text or place is paired otherwise."""
    if _is_plain(ticks) and _is_plain(others):
        return True
    if ticks is None or others is None:
        return False
    both = {*ticks, *others}
    places = {place for place, _ in both}
    texts = {text for _, text in both}
    return len(both) == len(places) == len(texts) < len(ticks) + len(others)


def _is_plain(ticks: Ticks) -> bool:
    """A short run has a tick at each whole step, on the same scale as a long run's ordinary axis."""
    return all(text == f"{place:g}" for place, text in ticks or ())


def _is_curve(mark: Mark) -> TypeGuard[Line]:
    return isinstance(mark, Line) and mark.width >= _LEAST_CURVE_WIDTH


def _pink_curves(before: Figure) -> list[Line]:
    """Where curves differ in colour, as training and test do, a thread of each one's own runs along its ghost."""
    curves = [mark for mark in before.marks if _is_curve(mark)]
    if len({curve.ink for curve in curves}) < 2:
        return [replace(curve, ink="fourth", opacity=0.65, width=3.0) for curve in curves]
    bands = [replace(curve, ink="fourth", opacity=0.45, width=5.0, dashed=False) for curve in curves]
    threads = [replace(curve, width=1.0, dashed=True) for curve in curves]
    return [*bands, *threads]


def _laid_over(now: Figure, before: Figure, name: str) -> Figure:
    curves = _pink_curves(before)
    bars = [replace(mark, ink="fourth", opacity=0.3) for mark in before.marks if isinstance(mark, Area)]
    dots = [Dots(mark.points, "fourth", 0.4, size=4) for mark in before.marks if isinstance(mark, Dots)]
    shows_objects = before.spots is not None and before.spots.kind == "object"
    if curves:
        # Shading would hide what lay under it.
        shaded = max((place + 1 for place, mark in enumerate(now.marks) if isinstance(mark, Area)), default=0)
        marks = [*now.marks[:shaded], *curves, *(dots if shows_objects else []), *now.marks[shaded:]]
    else:
        marks = [*dots, *now.marks, *bars]
    both = replace(now, marks=marks, legend=[*now.legend, (name, "fourth")], pinned_numbers=before.numbers)
    if _keeps_its_window(now):
        return both
    low = np.minimum(now.window.low, before.window.low)
    high = np.maximum(now.window.high, before.window.high)
    return replace(
        both,
        window=Bounds.between(low, high),
        x_ticks=_wider(now.x_ticks, before.x_ticks),
        y_ticks=_wider(now.y_ticks, before.y_ticks),
    )


def _wider(ticks: Ticks, others: Ticks) -> Ticks:
    """Choose the ticks that reach further, since the two together could collide."""
    return max(ticks, others, key=lambda each: max(each)[0] - min(each)[0]) if ticks and others else None
