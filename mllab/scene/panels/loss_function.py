"""This panel shows the loss as a function of the margin or residual, with the training objects sitting on it."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.criteria.losses import EPSILON, MARGIN_LOSSES, QUANTILE, RESIDUAL_LOSSES, VALUE, loss_term
from mllab.figures.figure import Figure, Spots, round_range
from mllab.figures.marks import Bounds, Line, Mark, strokes, xy
from mllab.scene.context import RenderContext
from mllab.scene.panels.answers import by_object, object_dots, robust_range

_SHAPES = {QUANTILE: 0.75, EPSILON: 0.3}


def loss_function(context: RenderContext) -> Figure:
    run = context.run
    loss_curve = context.model_view.loss_curve
    assert loss_curve
    code, shape = loss_curve
    classes = len(run.sample.classes)
    objects = np.flatnonzero(run.training | (run.scored & (np.arange(len(run.scored)) == context.picked)))
    # The axes follow the end of the run, so that they hold still while the objects move.
    final = context.memo.get("final", run.timeline.last.step, lambda: run.assess(run.timeline.last))
    low, high = robust_range(final.margins[run.training])
    if classes:
        left = min(max(low, -6), -3)
        right = max(min(high, 12), 3)
        top = 4.0
    else:
        right = 1.5 * max(-low, high)
        left = -right
        top = round_range(0, loss_term(code, np.array([-right, right]), VALUE, shape, 0.0).max())[1]
    along = np.linspace(left, right, 161)

    def curve(code: int, shape: float) -> Floats:
        return xy(along, np.minimum(loss_term(code, along, VALUE, shape, 0.0), 2 * top))

    family = (MARGIN_LOSSES if classes else RESIDUAL_LOSSES).values()
    others = [curve(each.code, _SHAPES.get(each.code, 1.0)) for each in family if each.code != code]
    marks: list[Mark] = [Line(strokes(np.array(others)), "muted", 0.3)]
    if classes:
        marks.append(Line(xy([left, 0, 0, right], [1, 1, 0, 0]), "muted", dashed=True))
    marks.append(Line(curve(code, shape), "ink", width=2))
    places = xy(context.assessment.margins[objects], context.assessment.losses[objects])
    inside = (places[:, 0] >= left) & (places[:, 0] <= right) & (places[:, 1] <= top)
    marks += object_dots(context, objects[inside], places[inside])
    caption = "Other rivals may add to it" if classes > 2 else "Others are faint"
    if not inside.all():
        caption += f"; {np.count_nonzero(~inside):,} off the plot"
    spots = Spots("object", places[inside], objects[inside])
    window = Bounds(left, right, -top / 20, top)
    names = "margin M" if classes else "residual ε", context.model.loss_name
    numbers = by_object(context, objects, dict(zip(names, places.T, strict=True)))
    return Figure(marks, window, *names, caption, spots=spots, numbers=numbers)
