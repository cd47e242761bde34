"""What stands in a three-dimensional figure, cut into the pieces that lie under and over its plane.

Nothing here depends on the camera, so it is worked out once however the figure is turned.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.figures.clipping import clipped_line, clipped_polygons
from mllab.figures.marks import Bounds, Dots, Facets, Ink, Line, Mark, xy

HEIGHT = 1.7
"""The room is drawn so high, over a floor that runs from −1 to 1 each way."""
_WIRES = 10


class Room(NamedTuple):
    """The room is the box that a figure shows, in the figure's own units."""

    floor: Bounds
    low: float
    high: float
    names: tuple[str, str, str]

    def drawn(self, points: Floats) -> Floats:
        """Bring points of shape (..., 3) to the proportions in which the room is drawn."""
        origin = np.append(self.floor.centre, self.low)
        unit = np.append(self.floor.size / 2, (self.high - self.low) / HEIGHT)
        return np.asarray((points - origin) / unit)


class Sheet(NamedTuple):
    """A sheet is the flat plane z = offset + ⟨slopes, (x, y)⟩."""

    offset: float
    slopes: tuple[float, float] = (0.0, 0.0)
    label: str = ""

    def heights(self, places: Floats) -> Floats:
        return np.asarray(self.offset + places @ np.array(self.slopes))


class Ruling(NamedTuple):
    """These are a grid's lines along one axis of the floor: where each is, and which of them are drawn as wires."""

    places: Floats
    wires: Ints

    @staticmethod
    def even(low: float, high: float, count: int) -> "Ruling":
        return Ruling(np.linspace(low, high, count), np.arange(0, count, max((count - 1) // _WIRES, 1)))

    def with_wires_at(self, added: Floats) -> "Ruling":
        places = np.union1d(self.places, added)
        return Ruling(places, np.searchsorted(places, np.union1d(self.places[self.wires], added)))


class Surface(NamedTuple):
    """A surface has heights of shape (rows, columns) on a grid that spans the floor. NaN makes a hole."""

    heights: Floats
    ink: Ink = "terrain"
    under: Ink | None = None
    """The part under the sheet may have an ink of its own."""
    opacity: float = 0.3
    rulings: tuple[Ruling, Ruling] | None = None
    """The grid is even, unless these give its columns and its rows."""


@dataclass(frozen=True, eq=False)
class Scenery:
    """These are marks with three coordinates, in the proportions in which they are drawn."""

    on_floor: Sequence[Mark]
    under: Sequence[Mark]
    sheet: Sequence[Mark]
    over: Sequence[Mark]
    plane: Floats
    """The sheet is the plane where ⟨plane, (x, y, z, 1)⟩ = 0, and this is positive over it."""


def xyz(places: Floats, heights: Floats | float) -> Floats:
    """Raise places of shape (..., 2) to these heights."""
    return np.concatenate([places, np.broadcast_to(heights, places.shape[:-1])[..., None]], axis=-1)


def grid_places(floor: Bounds, rows: int, columns: int) -> Floats:
    """Spread places evenly over the floor, as a surface's heights are: (rows, columns, 2)."""
    return xy(np.linspace(floor.left, floor.right, columns), np.linspace(floor.bottom, floor.top, rows)[:, None])


def scenery_of(room: Room, solids: Sequence[Mark], surfaces: Sequence[Surface], sheet: Sheet | None) -> Scenery:
    """Marks with two coordinates lie on the floor. Surfaces and lines end at the floor and the ceiling."""
    on_floor = [replace(m, points=room.drawn(xyz(m.points, room.low))) for m in solids if m.points.shape[1] == 2]
    raised = [_indoors(replace(m, points=room.drawn(m.points))) for m in solids if m.points.shape[1] == 3]
    meshes = [(surface, _indoors(mark)) for surface in surfaces for mark in _mesh(room, surface)]
    if sheet is None:
        return Scenery(on_floor, (), (), [*(mark for _, mark in meshes), *raised], np.array([0.0, 0, 0, 1]))

    corners = grid_places(room.floor, 2, 2).reshape(4, 2)[[0, 1, 3, 2]]
    outline = room.drawn(xyz(corners, sheet.heights(corners)))
    z = outline[:, 2]
    plane = np.array([(z[0] - z[1]) / 2, (z[0] - z[3]) / 2, 1, -z.mean()])
    pane = _indoors(Facets(outline, "muted", 0.2, corners=4, light=np.ones(1)))
    edge = Line(np.vstack([pane.points, pane.points[:1]]), "muted", 0.9)
    # A surface that is the sheet itself is on neither side of it.
    meshes = [(each, mark) for each, mark in meshes if (np.abs(mark.points @ plane[:3] + plane[3]) > 1e-9).any()]
    beneath = [mark if surface.under is None else replace(mark, ink=surface.under) for surface, mark in meshes]
    under = [_kept(mark, -plane) for mark in beneath]
    over = [_kept(mark, plane) for _, mark in meshes]
    # What lies in the sheet, as the cut does, counts as over it whatever the rounding.
    just_under = plane + np.array([0, 0, 0, 1e-6])
    under += [_kept(mark, -just_under) for mark in raised]
    over += [_kept(mark, just_under) for mark in raised]
    return Scenery(on_floor, under, [pane, edge], over, plane)


def _mesh(room: Room, surface: Surface) -> list[Mark]:
    """Make a surface's facets, lit from one side, and the wires that run across it."""
    rows, columns = surface.heights.shape
    heights = np.where(np.isfinite(surface.heights), surface.heights, np.nan)
    floor = room.floor
    even = Ruling.even(floor.left, floor.right, columns), Ruling.even(floor.bottom, floor.top, rows)
    across, along = surface.rulings or even
    grid = room.drawn(xyz(xy(across.places, along.places[:, None]), heights))
    grid[..., 2] = np.clip(grid[..., 2], -1e6, 1e6)
    quads = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 3)
    quads = quads[~np.isnan(quads[..., 2]).any(axis=1)]
    normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
    light = (1 + normals @ np.array([-0.6, -0.3, 0.74]) / np.linalg.norm(normals, axis=1)) / 2
    wires = [*grid[along.wires], *grid.swapaxes(0, 1)[across.wires]]
    pen_up = np.full((1, 3), np.nan)
    return [
        Facets(quads.reshape(-1, 3), surface.ink, surface.opacity, corners=4, light=light),
        Line(np.vstack([part for wire in wires for part in (wire, pen_up)]), surface.ink, 0.7, width=0.5),
    ]


def _indoors(mark: Mark) -> Mark:
    if not isinstance(mark, Line | Facets):
        return mark
    return _kept(_kept(mark, np.array([0, 0, 1, 1e-6])), np.array([0, 0, -1, HEIGHT + 1e-6]))


def _kept(mark: Mark, plane: Floats) -> Mark:
    """Keep the part of a mark on the positive side of a plane."""
    levels = mark.points @ plane[:3] + plane[3]
    if not (levels < 0).any():
        return mark
    if isinstance(mark, Facets):
        polygons, kept = clipped_polygons(mark.points.reshape(-1, mark.corners, 3), levels.reshape(-1, mark.corners))
        return replace(mark, points=polygons.reshape(-1, 3), corners=polygons.shape[1], light=mark.light[kept])
    if isinstance(mark, Line):
        line = clipped_line(mark.points, levels)
        return replace(mark, points=line, arrow=mark.arrow and bool(levels[-1] >= 0))
    return mark.taken(levels >= 0) if isinstance(mark, Dots) else replace(mark, points=mark.points[levels >= 0])
