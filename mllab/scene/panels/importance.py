"""Which features the model on the canvas leans on. It needs no new fit, so it can follow the timeline."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.data.projection import Projection
from mllab.data.rebalancing import AS_THEY_ARE
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.importance import Importance, error_rises
from mllab.figures.figure import Figure
from mllab.figures.handle import Handle
from mllab.model.measures import BALANCED_ERROR, balanced_error
from mllab.model.trained import Trained
from mllab.scene.context import RenderContext
from mllab.scene.explaining import importance_bars, leading, name_at, unused_note

IMPORTANCE = "Importance"
_FEW_ANSWERS = 20_000
_LOWEST_BAR = 17


@dataclass(frozen=True, eq=False)
class AxisHandle(Handle[Experiment]):
    """A click on a bar lays its feature across the canvas. The feature that lay there stands upright."""

    names: tuple[str, ...]
    name = "Axes"

    def grabbed(self, place: Floats) -> "AxisHandle":
        return AxisHandle((name_at(self.names, place),))

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        points = experiment.points
        name = name_at(self.names, place)
        if name not in points.feature_names:
            return experiment
        across = points.feature_names.index(name)
        up = next(axis for axis in points.projection.axes if axis != across)
        return experiment.with_columns(replace(points, projection=Projection((across, up))))


def is_quick(context: RenderContext) -> bool:
    """Tell whether the panel may open unasked, as it would not hold up the others."""
    return int(context.run.testing.sum()) * len(context.experiment.seen_points.feature_names) <= _FEW_ANSWERS


def importance_on_test(context: RenderContext) -> Figure:
    experiment = context.experiment
    points = experiment.seen_points
    testing = context.run.testing
    if testing.sum() < 2:
        raise InputError("It needs test points to shuffle. Hold some out, or use the study Feature importance.")
    y = points.y[testing]
    is_balanced = bool(points.classes) and experiment.preparation.rebalance != AS_THEY_ARE
    measure = BALANCED_ERROR if is_balanced else context.assessment.measure

    def measured() -> Importance:
        trained = Trained(context.decider, context.run.classes)
        mean_error = partial(balanced_error, y=y) if is_balanced else _mean
        rises = []
        for rise in error_rises(trained, points.X[testing], y, mean_error, experiment.seed):
            rises.append(rise)
            context.check_in()
        return Importance(points.feature_names, np.array(rises)[:, None], measure.name)

    importance = context.memo.get("importance", (context.model.step, experiment.threshold), measured)
    most = max(int(context.view.panel_height // _LOWEST_BAR), 4)
    caption = unused_note(experiment.points) + "Shuffled among the test points"
    bars = importance_bars(
        importance, measure, most, experiment.points.axis_names, caption, narrow=context.focus.is_low
    )
    return replace(bars, handle=AxisHandle(leading(importance, most)), hint="A click puts it on the canvas")


def _mean(errors: Floats) -> float:
    return float(errors.mean())
