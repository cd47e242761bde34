"""Plain geometry: all that a model may ask the window to draw."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mllab.base.arrays import Array, Floats

Role = Literal["ink", "muted", "faint", "paper", "accent", "second", "third", "fourth", "fifth", "terrain", "truth"]
Ink = int | Role
"""An ink is a class's number or a role. The theme turns it into a colour."""


class Bounds(NamedTuple):
    """The bounds enclose the visible part of a plane."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def low(self) -> Floats:
        return np.array([self.left, self.bottom])

    @property
    def high(self) -> Floats:
        return np.array([self.right, self.top])

    @property
    def size(self) -> Floats:
        return np.array([self.right - self.left, self.top - self.bottom])

    @property
    def centre(self) -> Floats:
        return (self.low + self.high) / 2

    @staticmethod
    def between(low: Floats, high: Floats) -> "Bounds":
        return Bounds(float(low[0]), float(high[0]), float(low[1]), float(high[1]))

    @staticmethod
    def around(points: Floats, padding: float = 0.08) -> "Bounds":
        low, high = points.min(axis=0), points.max(axis=0)
        room = np.where(high > low, (high - low) * padding, 1.0)
        return Bounds.between(low - room, high + room)

    def zoomed(self, factor: float, centre: Floats | None = None) -> "Bounds":
        centre = self.centre if centre is None else centre
        return Bounds.between(centre + (self.low - centre) * factor, centre + (self.high - centre) * factor)

    def shifted(self, by: Floats) -> "Bounds":
        return Bounds.between(self.low + by, self.high + by)

    def widened(self, aspect: float) -> "Bounds":
        """Grow the bounds about their centre until width over height is `aspect`."""
        width, height = self.size
        half = np.array([max(width, height * aspect), max(height, width / aspect)]) / 2
        return Bounds.between(self.centre - half, self.centre + half)


@dataclass(frozen=True, eq=False)
class Mark:
    points: Floats
    """The shape is (n, 2). In a line or an area, a row of NaN lifts the pen."""
    ink: Ink = "ink"
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Line(Mark):
    width: float = 1.0
    dashed: bool = False
    arrow: bool = False


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """An area is a filled outline. An outline inside another makes a hole."""

    crisp: bool = False
    """A crisp area is drawn on whole pixels, as bars should be."""


@dataclass(frozen=True, eq=False)
class Dots(Mark):
    size: float | Floats = 7.0
    """The size is in pixels."""
    shape: Literal["dot", "class", "cross", "square", "star"] = "dot"
    filled: bool = True
    shades: Floats | None = None
    """Each dot may have a place from 0 to 1 on the colour scale of values, which then replaces `ink`."""
    are_objects: bool = False
    """This is true if each dot is one object. Those that coincide are then drawn as a pile, with their count."""
    sweeps: Floats | None = None
    """These make each dot a slice of a pie: this share of the circle, clockwise from the top."""

    def taken(self, which: Array) -> "Dots":
        """Keep some of the dots, or put them in another order, each with its own size and shade."""
        own = {name: value[which] for name, value in vars(self).items() if np.ndim(value)}
        return replace(self, **own)


@dataclass(frozen=True, eq=False)
class Facets(Mark):
    """Facets are the small polygons of a surface, which are painted in turn. Each has so many of the points."""

    corners: int = field(kw_only=True)
    light: Floats = field(kw_only=True)
    """Each facet is lit from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Text(Mark):
    text: str = ""
    anchor: Literal["centre", "left", "right", "above", "below"] = "centre"
    """The text lies on this side of its point."""
    boxed: bool = False
    zoom: float = 1.0
    """The type is so many times its usual size. Larger type shrinks as far as that if it must, to fit the figure."""


@dataclass(frozen=True, eq=False)
class Formula(Mark):
    """A formula is typeset between two corners. It breaks between its pieces, and shrinks, until it fits."""

    pieces: tuple[bytes, ...] = field(kw_only=True)
    """The pieces are SVG pictures, each with its baseline at y = 0."""


@dataclass(frozen=True, eq=False)
class Tile(Mark):
    """A tile is a small heat map, between a lower left and an upper right point."""

    values: Floats = field(kw_only=True)
    """The values run from −1 to 1, and the rows from the bottom up."""


@dataclass(frozen=True, eq=False)
class Regions(Mark):
    """This is a small decision map between two corners, coded as the canvas's is."""

    shades: Array = field(kw_only=True)
    of_values: bool = False


def xy(xs: ArrayLike, ys: ArrayLike) -> Floats:
    """Make points from their coordinates, either of which may be a single number."""
    points = np.empty((*(np.broadcast(xs, ys).shape or (1,)), 2))
    points[..., 0] = xs
    points[..., 1] = ys
    return points


def strokes(shapes: Floats) -> Floats:
    """Join shapes of equal length, (shapes, points, 2 or 3), into one array with the pen lifted between them."""
    count, length, dimensions = shapes.shape
    joined = np.empty((count, length + 1, dimensions))
    joined[:, :-1] = shapes
    joined[:, -1] = np.nan
    return joined.reshape(-1, dimensions)


def segments(starts: Floats, ends: Floats) -> Floats:
    return strokes(np.stack(np.broadcast_arrays(starts, ends), axis=1))


def rectangles(low: Floats, high: Floats) -> Floats:
    """Make closed outlines from opposite corners, each in the shape (n, 2)."""
    corners = [low, xy(high[:, 0], low[:, 1]), high, xy(low[:, 0], high[:, 1]), low]
    return strokes(np.stack(corners, axis=1))


def box(low: Floats, high: Floats, window: Bounds) -> Floats:
    """Outline a box whose open sides lie just outside the window. Bounds on x alone make an upright band."""
    if len(low) == 1:
        low, high = np.append(low, -np.inf), np.append(high, np.inf)
    beyond = window.size / 20
    corners = np.clip([low, high], window.low - beyond, window.high + beyond)
    return rectangles(corners[:1], corners[1:])


def ball(centre: Floats, radius: float | Floats, exponent: float = 2.0) -> Floats:
    """Outline a Minkowski ball. Unequal radii make an ellipse."""
    angles = np.linspace(0, 2 * np.pi, 97)
    directions = xy(np.cos(angles), np.sin(angles))
    lengths: Floats = np.linalg.norm(directions, ord=exponent, axis=1, keepdims=True)
    return centre + radius * directions / lengths


def straight_line(offset: float, normal: Floats, window: Bounds) -> Floats:
    """Draw the line offset + ⟨normal, x⟩ = 0 across the window. A line that passes far from it is all NaN."""
    length = np.hypot(*normal)
    centre = window.centre
    reach = np.hypot(*window.size)
    if not abs(offset + normal @ centre) < reach * length:
        return np.full((2, 2), np.nan)
    foot = centre - (offset + normal @ centre) / length * normal / length
    along = np.array([-normal[1], normal[0]]) / length * reach
    return np.array([foot - along, foot + along])


def ring(points: Floats, ink: Ink = "accent", size: float = 18) -> Dots:
    return Dots(np.atleast_2d(points), ink, size=size, filled=False)
