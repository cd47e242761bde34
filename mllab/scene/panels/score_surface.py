"""The Score surface: what the model computes at each place, as a landscape that its threshold cuts."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.words import class_name, number, percent, scaling_note
from mllab.figures.marks import Ink, Line, segments
from mllab.figures.scenery import Sheet, xyz
from mllab.figures.space import Camera, Space, space
from mllab.model.unsupervised import Density, Generative
from mllab.scene.context import RenderContext
from mllab.scene.panels.relief import Relief, threshold_of
from mllab.scene.plane import hidden_features
from mllab.schools.common.generative import GenerativeModel

_CAMERA = Camera(elevation=26)
_RARE = 0.05
_MOST_STEMS = 1000
"""More would hide the surface."""


def has_score_surface(context: RenderContext) -> bool:
    """The floor must hold every feature, and a grid of facets would misplace the edges of a model that jumps."""
    model = context.model
    points = context.experiment.points
    on_a_plane = points.X.shape[1] == 2 and not points.coded and not hidden_features(context.experiment)
    has_a_score = model.sample.supervised or isinstance(model, Density | Generative)
    return on_a_plane and has_a_score and model.continuous


def score_surface(context: RenderContext) -> Space:
    model = context.model
    relief = Relief(context)
    if len(model.sample.classes) == 2:
        return _of_two_classes(context, relief)
    if model.sample.classes:
        return _of_many_classes(context, relief)
    if model.sample.supervised:
        return _of_values(context, relief)
    if isinstance(model, Density) and not model.has_density:
        heights = context.scoring.finish()[:, 0]
        caption = "Height is the score, which is positive for typical objects. The cut outlines them."
        sheet = Sheet(0.0, label="score = 0")
        grid = _only(relief.survey(heights, _only))
        return _cut(relief, "score", heights, grid, sheet, ("second", "muted"), caption)
    assert isinstance(model, Density | Generative)
    return _of_density(context, relief, model)


def _cut(
    relief: Relief, name: str, heights: Floats, grid: Floats, sheet: Sheet, inks: tuple[Ink, Ink], caption: str
) -> Space:
    room = relief.room(name, heights, grid, sheet.offset)
    needles, note = relief.needles(heights, grid)
    return space(
        room,
        [*relief.cut(grid, sheet), *needles, *relief.points(heights, room)],
        [relief.surface(grid, *inks)],
        sheet,
        relief.spots(heights),
        _CAMERA,
        caption=f"{caption}{note}",
        numbers=relief.numbers(height=heights),
    )


def _only(scores: Floats) -> Floats:
    return scores[..., 0]


def _leads(scores: Floats, k: int) -> Floats:
    """Find how far one class's score is ahead of the best other's. Where neither is possible, there is no lead."""
    with np.errstate(invalid="ignore"):
        return np.asarray(scores[..., k] - np.delete(scores, k, axis=-1).max(axis=-1))


def _of_two_classes(context: RenderContext, relief: Relief) -> Space:
    first, second = map(class_name, context.run.sample.classes)
    under, over = context.run.classes.tolist()
    threshold = threshold_of(context)
    sheet = Sheet(threshold, label=f"g(x) = {number(threshold)}")
    caption = f"Height g(x) is the score of {second} less that of {first}. Seen from above, the cut is the boundary."
    heights = _leads(context.scoring.finish(), 1)
    grid = _leads(relief.survey(heights, lambda scores: _leads(scores, 1)), 1)
    return _cut(relief, "g(x)", heights, grid, sheet, (over, under), caption)


def _of_many_classes(context: RenderContext, relief: Relief) -> Space:
    """Each class has a hill where it wins, and the hills meet on the floor."""
    classes = context.run.classes
    threshold = context.experiment.threshold
    handicaps = 0.0 if threshold is None else np.where(classes == threshold.label, threshold.lead, 0.0)

    def hills_of(scores: Floats) -> Floats:
        return np.array([_leads(scores - handicaps, k) for k in range(len(classes))])

    heights = hills_of(context.scoring.finish()).max(axis=0)
    hills = hills_of(relief.survey(heights, lambda scores: hills_of(scores).max(axis=0)))
    needles, note = relief.needles(heights, hills.max(axis=0))
    room = relief.room("lead", heights, hills.max(axis=0), 0.0, on_floor=True)
    boundaries = [relief.cut(hill, Sheet(0.0))[-1] for hill in hills[1:]]
    return space(
        room,
        [*boundaries, *needles, *relief.points(heights, room)],
        [relief.surface(hill, ink) for hill, ink in zip(hills, classes.tolist(), strict=True)],
        spots=relief.spots(heights),
        camera=Camera(elevation=42),
        caption=f"Height is the winning class's lead over the next. It falls to 0 on the boundary.{note}",
        numbers=relief.numbers(height=heights),
    )


def _of_values(context: RenderContext, relief: Relief) -> Space:
    y = context.experiment.points.y
    answers = context.scoring.finish()[:, 0]
    grid = _only(relief.survey(answers, _only))
    needles, note = relief.needles(answers, grid)
    room = relief.room(context.experiment.points.target_name, y, grid, float(context.run.sample.prior[0]))
    ends = [xyz(relief.places, heights)[relief.objects] for heights in (y, answers)]
    residuals = segments(*ends)
    stems = [Line(residuals, "ink", 0.6, width=0.6)] if len(relief.objects) <= _MOST_STEMS else []
    return space(
        room,
        [*stems, *needles, *relief.points(y, room)],
        [relief.surface(grid, "terrain")],
        spots=relief.spots(y),
        camera=_CAMERA,
        caption="The surface is the model's answer. A point stands at its true value, off the surface by its residual."
        + note,
        numbers=relief.numbers(height=y, answer=answers),
    )


def _of_density(context: RenderContext, relief: Relief, model: Density | Generative) -> Space:
    """The level is the model's own if it flags atypical objects, and otherwise one that few training points miss."""
    logs = context.scoring.finish()[:, 0] if isinstance(model, Density) else model.log_density(context.run.X)
    trained = logs[model.sample.rows]
    if not abs(trained.max()) < 300:
        raise InputError("The density is too large or too small to draw. Standardise the features.")
    if isinstance(model, GenerativeModel) and model.sampling.flag:
        level = model.typical_level
        meaning = "Objects under the cut are flagged as atypical."
    else:
        level = float(np.quantile(trained, _RARE, method="lower"))
        meaning = f"The cut holds {percent(float(np.mean(trained >= level)))} of the training points."
    sheet = Sheet(float(np.exp(level)), label=f"p(x) = {number(np.exp(level), 2)}")
    caption = f"Height is the density p(x){scaling_note(model.sample.scaler.name)}. {meaning}"
    heights = np.exp(logs)
    log_density = None if isinstance(model, Density) else model.log_density
    grid = np.exp(_only(relief.survey(heights, lambda scores: np.exp(_only(scores)), log_density)))
    return _cut(relief, "p(x)", heights, grid, sheet, ("second", "muted"), caption)
