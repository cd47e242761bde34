"""Where points crowd on the screen, they and their marks are drawn smaller and paler. None is left out."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.figures.marks import Dots, Line, Mark

ToPixels = Callable[[Floats], Floats]

_FEWEST = 100
# More are counted into pixels by the canvas, which shows their crowding by itself.
_MOST = 20_000
_CELL = 24
_CELLS_ACROSS = 128
_SMALLEST_POINT = 4.0
# So many outlines lie over one another where each next shade begins. Then come each shade's opacity and size.
_DEPTHS = (1.5, 4, 10)
_SHADES = ((1.0, 1.0), (0.55, 0.85), (0.3, 0.7), (0.15, 0.6))
_PALEST = 0.06
_PALEST_SPOKE = 0.15
_MOST_COVER_OF_SPOKES = 0.2


def _cells(pixels: Floats) -> Ints:
    """Number the square of the screen that each pixel lies in. All that are far out of sight share the square 0."""
    x, y = pixels.T / _CELL
    seen = (x >= 0) & (x < _CELLS_ACROSS) & (y >= 0) & (y < _CELLS_ACROSS)
    return np.where(seen, 1 + np.floor(x) * _CELLS_ACROSS + np.floor(y), 0).astype(np.int64)


def _neighbours(pixels: Floats) -> Ints:
    """Count the points in each one's square, itself included."""
    cells = _cells(pixels)
    return np.where(cells > 0, np.bincount(cells)[cells], 1)


def point_size(usual: float, places: Floats, to_pixels: ToPixels) -> float:
    """Shrink the points to the room that a typical one has. All shrink alike, since a size may stand for a weight."""
    if not _FEWEST <= len(places) <= _MOST or usual <= _SMALLEST_POINT:
        return usual
    ranked = np.sort(_neighbours(to_pixels(places)))
    median = int(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2
    return float(min(usual, max(round(_CELL / median**0.5), _SMALLEST_POINT)))


def thinned(marks: Iterable[Mark], to_pixels: ToPixels) -> list[Mark]:
    """Thin out rings, squares, crosses and spokes. Those that have room, as after a zoom, stay as they are."""
    result: list[Mark] = []
    for mark in marks:
        if not _FEWEST <= len(mark.points) <= _MOST:
            result.append(mark)
        elif isinstance(mark, Dots) and not mark.are_objects and (mark.shape == "cross" or not mark.filled):
            result += _thinned_outlines(mark, to_pixels)
        elif isinstance(mark, Line) and len(mark.points) % 3 == 0 and np.isnan(mark.points[2::3]).all():
            result.append(_thinned_spokes(mark, to_pixels))
        else:
            result.append(mark)
    return result


def _thinned_outlines(dots: Dots, to_pixels: ToPixels) -> list[Dots]:
    depths = _neighbours(to_pixels(dots.points)) * (np.mean(dots.size) / _CELL) ** 2
    levels = np.digitize(depths, _DEPTHS)
    if not levels.any():
        return [dots]
    parts = []
    for level, (opacity, shrinkage) in enumerate(_SHADES):
        own = levels == level
        size = dots.size[own] if isinstance(dots.size, np.ndarray) else dots.size
        paler = min(dots.opacity, max(round(dots.opacity * opacity, 2), _PALEST))
        shades = None if dots.shades is None else dots.shades[own]
        parts.append(replace(dots, points=dots.points[own], opacity=paler, size=size * shrinkage, shades=shades))
    return [part for part in parts if len(part.points)]


def _thinned_spokes(spokes: Line, to_pixels: ToPixels) -> Line:
    """Spokes fade as they cover more of the squares that they pass through."""
    starts = to_pixels(spokes.points[0::3])
    ends = to_pixels(spokes.points[1::3])
    shares = np.linspace(0.1, 0.9, 5)
    cells = np.array([_cells(starts + share * (ends - starts)) for share in shares])
    ink = spokes.width * np.nansum(np.hypot(*(ends - starts).T) * (cells > 0).mean(axis=0))
    squares = max(int(np.count_nonzero(np.bincount(cells.ravel())[1:])), 1)
    cover = ink / (squares * _CELL**2)
    if cover <= _MOST_COVER_OF_SPOKES:
        return spokes
    # Spokes of one mark do not darken one another, so a cover over 1 is no worse than 1.
    paler = spokes.opacity * _MOST_COVER_OF_SPOKES / min(cover, 1)
    return replace(spokes, opacity=float(min(spokes.opacity, max(paler, _PALEST_SPOKE))))
