"""A ghost in a panel: the pinned figure lies under the present one, or a button turns back to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from mllab.figures.figure import Code, Figure, Listing
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Regions, Text, Tile

Ticks = Sequence[tuple[float, str]] | None

# Thinner lines are axes, guides and level lines.
_LEAST_CURVE_WIDTH = 1.4


def with_ghost(now: Figure | Listing, before: Figure | Listing, turned_back: bool) -> Figure | Listing:
    """Two plots with the same axes share them. Two diagrams or tables cannot, so they take turns."""
    if isinstance(now, Figure) and isinstance(before, Figure) and _share_axes(now, before):
        return _laid_over(now, before)
    if isinstance(now, Code):
        return now
    if not turned_back:
        return replace(now, is_pinned=False)
    # What is pinned is only looked at: its objects and parts may be gone.
    past = replace(before, is_pinned=True, handle=None, caption=f"The pinned model. {before.caption}".strip())
    return replace(past, spots=None) if isinstance(past, Figure) else replace(past, numbers=())


def _share_axes(now: Figure, before: Figure) -> bool:
    same_names = bool(now.x_label and now.y_label) and (now.x_label, now.y_label) == (before.x_label, before.y_label)
    same_scales = _same_scale(now.x_ticks, before.x_ticks) and _same_scale(now.y_ticks, before.y_ticks)
    has_curves = any(map(_is_curve, before.marks))
    has_cells = any(isinstance(mark, Text | Tile | Regions) for mark in before.marks)
    return same_names and same_scales and (has_curves or not has_cells)


def _same_scale(ticks: Ticks, others: Ticks) -> bool:
    """Two axes with their own ticks agree if they share a tick, and no text or place is paired otherwise."""
    if ticks is None or others is None:
        return ticks is others
    both = {*ticks, *others}
    places = {place for place, _ in both}
    texts = {text for _, text in both}
    return len(both) == len(places) == len(texts) < len(ticks) + len(others)


def _is_curve(mark: Mark) -> TypeGuard[Line]:
    return isinstance(mark, Line) and mark.width >= _LEAST_CURVE_WIDTH


def _laid_over(now: Figure, before: Figure) -> Figure:
    curves = [replace(mark, ink="fourth", opacity=0.65, width=3.0) for mark in before.marks if _is_curve(mark)]
    bars = [replace(mark, ink="fourth", opacity=0.3) for mark in before.marks if isinstance(mark, Area)]
    dots = [Dots(mark.points, "fourth", 0.4, size=4) for mark in before.marks if isinstance(mark, Dots)]
    marks = [*curves, *now.marks] if curves else [*dots, *now.marks, *bars]
    both = replace(now, marks=marks, legend=[*now.legend, ("pinned", "fourth")])
    if now.handle:
        # The axes must not move under a drag.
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
    return max(ticks, others, key=lambda each: max(each)[0] - min(each)[0]) if ticks and others else ticks
