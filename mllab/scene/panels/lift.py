"""The Lift: the points rise into a space where the model's curved boundary, or its fitted curve, is a flat plane."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number
from mllab.criteria.risk import as_outputs
from mllab.figures.figure import Dial
from mllab.figures.marks import Mark
from mllab.figures.scenery import Sheet
from mllab.figures.space import Camera, Space, space
from mllab.scene.context import RenderContext
from mllab.scene.panels.relief import Relief, threshold_of
from mllab.schools.lifts import lift_of

_STOPS = ("flat", "lifted")
_FROM_ABOVE = Camera(0, 90)


def can_lift(context: RenderContext) -> bool:
    """One plane parts only two classes, and the floor has room only for two features, or for one and y."""
    sample = context.run.sample
    fits = sample.is_curve or len(sample.classes) == sample.features == 2
    return fits and context.plane.is_whole and lift_of(context.model) is not None


def lift(context: RenderContext) -> Space:
    parts = lift_of(context.model)
    assert parts is not None
    is_curve = context.run.sample.is_curve
    relief = Relief(context)
    # The linear part goes into the units of the floor, where a curve's second coordinate is y and has no weight.
    scaler = context.plane.scaler
    slopes = np.append(parts.slopes, 0.0)[:2] / scaler.unit
    offset = parts.offset - float(slopes @ scaler.origin)

    def bent_part(scores: Floats, places: Floats) -> Floats:
        return np.asarray(as_outputs(scores)[..., 0] - offset - places @ slopes)

    heights = bent_part(context.scoring.finish(), relief.places)
    scores = relief.survey(heights, lambda scores: bent_part(scores, relief.grid))
    grid = bent_part(scores, relief.grid)
    # A bowl is easier to read than a dome, so a polynomial that bends down is turned over.
    # Chebyshev features hold a constant, so their dome falls from its middle, not from 0.
    middle = grid[len(grid) // 2, grid.shape[1] // 2]
    sign = -1 if parts.is_polynomial and np.quantile(grid, 0.8) < max(middle, 0) else 1
    grid = sign * grid
    heights = sign * heights
    if is_curve:
        sheet = Sheet(-sign * offset, (float(-sign * slopes[0]), sign), "g(x) = y")
        surfaces = []
        needles: list[Mark] = []
        moral = "The fit is a flat plane. From above, its bold track is the fitted curve."
    else:
        threshold = threshold_of(context)
        across, along = (-sign * slopes).tolist()
        sheet = Sheet(sign * (threshold - offset), (across, along), f"g(x) = {number(threshold)}")
        under, over = context.run.classes[::sign].tolist()
        surfaces = [relief.surface(grid, over, under)]
        needles, note = relief.needles(heights, grid)
        moral = f"From above, the flat cut is the boundary.{note}"
    room = relief.room("z", heights, grid, float(sheet.heights(relief.floor.centre)))
    rise = 1.0 if context.dial is None else min(max(context.dial, 0.0), 1.0)
    return space(
        room,
        [*relief.cut(grid, sheet), *needles, *relief.points(heights, room)],
        surfaces,
        sheet,
        relief.spots(heights),
        _camera(rise),
        rise=rise,
        heading=f"Lifted by z = {parts.formula(sign)}",
        caption=f"{parts.meaning(sign)} {moral}",
        numbers=relief.numbers(height=heights, plane=sheet.heights(relief.places)),
        dial=Dial(_STOPS, rise),
    )


def _camera(rise: float) -> Camera:
    """Flat points are seen from above, as on the canvas. The camera soon swings down, to see them rise."""
    above = (1 - rise) ** 3
    return Camera(*(above * np.array(_FROM_ABOVE) + (1 - above) * np.array(Camera())).tolist())
