"""A figure in three dimensions. Its marks are what a camera sees, so it is drawn and exported like any other."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.figures.figure import Figure, Spots
from mllab.figures.marks import Bounds, Dots, Facets, Line, Mark, Text, xy
from mllab.figures.scenery import HEIGHT, Room, Scenery, Sheet, Surface, scenery_of
from mllab.figures.ticks import round_ticks

_VEIL = 0.25
_LEAST_NUMBERED_SIDE = 230
_LEAST_NUMBERED_UNIT = 45
"""The axis of heights has numbers if a unit of the room's height takes so many pixels."""
_SIDE_FOR_FULL_DOTS = 320
_MOST_SPREAD = 1.8
_LEAST_SPREAD = 0.75
_HEADING_ZOOM = 1.55
_HEADING_ROOM = 20
"""A heading in the usual type takes so many pixels of height."""


class Camera(NamedTuple):
    """The angles are in degrees. At azimuth 0 and elevation 90 the floor is seen as the canvas shows it."""

    azimuth: float = 28.0
    elevation: float = 20.0

    def moved(self, around: float, up: float) -> "Camera":
        return Camera((self.azimuth + around) % 360, min(max(self.elevation + up, 0.0), 90.0))

    @property
    def axes(self) -> Floats:
        """The rows point to the right of the screen, up it, and out of it towards the viewer."""
        a, e = np.radians(self)
        right = [np.cos(a), np.sin(a), 0]
        up = [-np.sin(a) * np.sin(e), np.cos(a) * np.sin(e), np.cos(e)]
        out = [np.sin(a) * np.cos(e), -np.cos(a) * np.cos(e), np.sin(e)]
        return np.array([right, up, out])

    @property
    def window(self) -> Bounds:
        """The window holds the room at every azimuth, so that the picture keeps its size as it spins."""
        e = np.radians(self.elevation)
        reach = 2**0.5
        depth = float(reach * np.sin(e))
        return Bounds(-reach - 0.12, reach + 0.12, -depth - 0.08, depth + float(HEIGHT * np.cos(e)) + 0.02)


@dataclass(frozen=True, eq=False)
class Space(Figure):
    """A space is made by `space`. Its `marks`, `window` and `spots` follow from the rest."""

    room: Room = field(kw_only=True)
    solids: Sequence[Mark] = field(kw_only=True)
    """These dots, lines and texts are in the room's units. Those with two coordinates lie on the floor."""
    sheet: Sheet | None = field(kw_only=True)
    scenery: Scenery = field(kw_only=True)
    solid_spots: Spots | None = field(kw_only=True)
    camera: Camera = field(kw_only=True)
    rise: float = field(default=1.0, kw_only=True)
    """The room stands at this share of its height. At 0 everything lies on the floor."""
    full_rise: float = field(default=1.0, kw_only=True)
    """The window has space for the room to rise so far."""
    heading: str = field(default="", kw_only=True)
    """The heading stands over the room in large type."""

    def _axes(self, camera: Camera) -> Floats:
        return np.asarray(camera.axes * np.array([1, 1, self.rise]))

    def seen(self, points: Floats) -> Floats:
        """Find where points in the room's units appear in the figure."""
        return np.asarray(self.room.drawn(points) @ self._axes(self.camera)[:2].T)

    def turned(self, camera: Camera, width: float = 500, height: float = 500) -> "Space":
        """Look from another side, in a panel of so many pixels. A small one has smaller dots and no numbers."""
        numbered = min(width, height) >= _LEAST_NUMBERED_SIDE
        shrink = min(min(width, height) / _SIDE_FOR_FULL_DOTS, 1) ** 0.5
        scenery = self.scenery
        axes = self._axes(camera)
        from_over = scenery.plane[:3] * np.array([self.rise, self.rise, 1]) @ camera.axes[2] >= 0
        far, near = (scenery.under, scenery.over) if from_over else (scenery.over, scenery.under)
        # Dots are painted after all else, so those behind the sheet are veiled instead.
        veil = 1 - _VEIL * self.rise
        far = [replace(mark, opacity=mark.opacity * veil) if isinstance(mark, Dots) else mark for mark in far]
        sheet = [replace(mark, opacity=mark.opacity * min(4 * self.rise, 1)) for mark in scenery.sheet]
        words = _sheet_label(scenery, self.sheet, axes) if numbered and self.rise > 0.25 else []
        unused = (1 - self.full_rise) * HEIGHT * float(camera.axes[1, 2])
        # The numbers of the heights stand to the left of the room.
        letters = max(len(_tick_text(value)) for value in round_ticks(self.room.low, self.room.high))
        margin = 0.04 * letters * float(camera.axes[1, 2]) if numbered else 0.0
        window = camera.window._replace(left=camera.window.left - margin, top=camera.window.top - unused)
        upright = self.rise * camera.axes[1, 2]
        if upright > 0.3:
            words += _axis_of_heights(
                self.room, camera, numbered and upright * height / window.size[1] > _LEAST_NUMBERED_UNIT
            )
        layers = [_floor(self.room, camera, numbered), scenery.on_floor, far, sheet, near, words]
        marks = [_projected(mark, axes, shrink) for layer in layers for mark in layer if len(mark.points)]
        spots = self.solid_spots
        if spots:
            spots = replace(spots, points=self.room.drawn(spots.points) @ axes[:2].T)
        if self.heading:
            zoom = _HEADING_ZOOM if numbered else 1.0
            window = window._replace(top=window.top + _HEADING_ROOM * zoom / max(height, 100) * float(window.size[1]))
            marks.append(Text(xy(window.centre[0], window.top), text=self.heading, zoom=zoom))
        # The room spreads into a low panel and rises into a tall one, except from above, where a circle must stay one.
        across, up = window.size
        fit = width / max(height, 1) * up / across
        spare = np.clip(0.8 * fit, 1, _MOST_SPREAD) if fit > 1 else max(fit, _LEAST_SPREAD)
        ratio = float(spare ** np.cos(np.radians(camera.elevation)))
        return replace(self, marks=marks, window=window, ratio=ratio, spots=spots, camera=camera)


def space(
    room: Room,
    solids: Sequence[Mark],
    surfaces: Sequence[Surface] = (),
    sheet: Sheet | None = None,
    spots: Spots | None = None,
    camera: Camera | None = None,
    **rest: Any,
) -> Space:
    """Furnish a room. The spots have three coordinates, and `rest` has the caption, heading, dial and the like."""
    camera = camera or Camera()
    scenery = scenery_of(room, solids, surfaces, sheet)
    parts: dict[str, Any] = {"room": room, "solids": solids, "sheet": sheet, "scenery": scenery, "solid_spots": spots}
    return Space((), camera.window, camera=camera, **parts, **rest).turned(camera)


def _projected(mark: Mark, axes: Floats, shrink: float) -> Mark:
    """Flatten a mark, with its dots or facets in order from the farthest to the nearest."""
    seen = mark.points @ axes.T
    if isinstance(mark, Facets):
        polygons = seen.reshape(-1, mark.corners, 3)
        order = polygons[..., 2].mean(axis=1).argsort()
        return replace(mark, points=polygons[order, :, :2].reshape(-1, 2), light=mark.light[order])
    if isinstance(mark, Dots):
        return replace(mark, points=seen[:, :2], size=shrink * mark.size).taken(seen[:, 2].argsort())
    return replace(mark, points=seen[:, :2])


def _sheet_label(scenery: Scenery, sheet: Sheet | None, axes: Floats) -> list[Mark]:
    if sheet is None or not sheet.label or not len(corners := scenery.sheet[0].points):
        return []
    return [Text(corners[[(corners @ axes[0]).argmax()]], text=sheet.label, anchor="above", boxed=True)]


def _floor(room: Room, camera: Camera, numbered: bool) -> list[Mark]:
    """Rule the floor, and name its two near edges."""
    right, _, _ = camera.axes
    near = np.where([right[1] >= 0, right[0] < 0], 1.0, -1.0)
    ticks = [round_ticks(low, high) for low, high in zip(room.floor.low, room.floor.high, strict=True)]
    rules = []
    marks: list[Mark] = []
    for j, other in ((0, 1), (1, 0)):
        along, across = np.eye(3)[[j, other]]
        places = (ticks[j] - room.floor.centre[j]) / room.floor.size[j] * 2
        for place in (-1, *places, 1):
            rules += [place * along - across, place * along + across, np.full(3, np.nan)]
        edge = near[other] * across
        # An edge that is seen end on has no room for words.
        length = np.hypot(*camera.axes[:2, j])
        # A long name stands farther out, to clear the numbers.
        out = 1.48 if len(room.names[j]) > 6 else 1.3
        if length > 0.3:
            marks.append(Text((edge * (out if numbered else 1.1))[None], "muted", text=room.names[j], anchor="below"))
        if numbered and length > 0.3:
            for value, place in zip(ticks[j], places, strict=True):
                # Along a steep edge, a number that is level with the name would run into it.
                over_name = (place * along - (out - 1.14) * edge) @ camera.axes[1]
                clashes = abs(right[j]) < 0.75 and -0.2 < over_name < 0.03
                if abs(place) < 0.92 and not clashes:
                    marks.append(Text((place * along + 1.14 * edge)[None], "muted", text=_tick_text(value)))
    marks.append(Line(np.array(rules), "muted", 0.45, width=0.5))
    return marks


def _axis_of_heights(room: Room, camera: Camera, numbered: bool) -> list[Mark]:
    """The axis stands in the leftmost corner."""
    right = camera.axes[0]
    foot = np.append(np.where(right[:2] > 0, -1.0, 1.0), 0)
    up = np.array([0, 0, HEIGHT])
    marks: list[Mark] = [
        Line(np.array([foot, foot + up]), "muted"),
        Text((foot + up)[None], "muted", text=room.names[2], anchor="above"),
    ]
    for value in round_ticks(room.low, room.high) if numbered else ():
        share = (value - room.low) / (room.high - room.low)
        if 0.05 < share < 0.96:
            at = foot + share * up
            marks.append(Line(np.array([at, at - 0.03 * right]), "muted"))
            marks.append(Text((at - 0.02 * right)[None], "muted", text=_tick_text(value), anchor="left"))
    return marks


def _tick_text(value: float) -> str:
    return f"{value:.6g}".replace("-", "−")
