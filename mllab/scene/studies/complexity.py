"""Error against one parameter, with the under- and overfitted models beside the best."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mllab.base.tasks import CLUSTER, EVERY_TASK
from mllab.evaluation.cross_validation import Trial, best_of, why_no_best
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.overfitting import loosening, noisy_recipe, rises, settings_text, why_no_rise
from mllab.figures.figure import Figure, nothing_to_show
from mllab.figures.marks import ring, xy
from mllab.model.measures import SHARE_OF_NOISE, SILHOUETTE_LOSS
from mllab.model.method import Method
from mllab.model.trained import Trained
from mllab.scene.backdrop import backdrop_marks, exact_backdrop, live_backdrop
from mllab.scene.handles import ParameterHandle
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, canvas_ratio, home_window
from mllab.scene.point_marks import point_marks, usual_size
from mllab.scene.studies.fitting_curves import error_curves, own_loss_curves, silhouette_curves
from mllab.scene.studies.study import (
    DRAG_TO_SET,
    FOLDS_MENU,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    against_parameter,
    column_of,
    left_out,
    parameter_menu,
    thumbnail,
    with_band,
)
from mllab.schools.common.drawings import with_marks

_CANVAS_PIXELS = (560, 560)

_NO_OVERFITTING = "No clear overfitting on these points."


def full_canvas(experiment: Experiment, trained: Trained) -> Figure:
    """Draw a model as the canvas would, with its axes and with every training point."""
    window = home_window(experiment)
    ratio = canvas_ratio(experiment)
    plane = Plane(experiment, trained.model.sample, trained.classes)
    # A figure that keeps its ratio shows more than its window, on one side or the other.
    mapped = window.widened(ratio * 0.5).widened(ratio * 1.6) if ratio else window
    view = ViewState(mapped, _CANVAS_PIXELS, band=False)
    live = live_backdrop(plane, trained.model, view)
    *_, exact = [live] if live.exact else exact_backdrop(plane, trained.model, view)
    # A fitted curve keeps its full width, and a map gets thin lines.
    marks = live.marks if experiment.points.is_curve else backdrop_marks(exact or live)
    across, up = experiment.points.axis_names
    # At a third of the stage, points of the usual size would cover an overfitted boundary.
    size = usual_size(experiment) * (1 if experiment.points.is_curve else 0.65)
    return Figure([*marks, *point_marks(experiment, with_test=False, size=size)], window, across, up, ratio=ratio)


def _loosened_note(method: Method, loosened: Mapping[str, Any]) -> str:
    parameters = method.parameters()
    settings = {parameters[name].symbol or parameters[name].label.lower(): value for name, value in loosened.items()}
    return f"Penalty off here ({settings_text(settings)})." if loosened else ""


def _flat_note(context: StudyContext, method: Method, parameter: str, trials: list[Trial]) -> str:
    """Say why a supervised method's curve shows no overfitting, or what to try."""
    experiment = context.experiment
    if not experiment.points.supervised:
        return ""
    if reason := why_no_rise(method, parameter, trials):
        return reason
    if rises(method.task, trials):
        return ""
    if parameter == method.capacity and experiment.recipe != noisy_recipe(method):
        return _NO_OVERFITTING
    fitted = [trial.train_error for trial in trials if not trial.trouble]
    if min(fitted) > 0.8 * max(fitted):
        return "Training hardly gains. A penalty or a short run may hold it back."
    return ""


def _complexity(context: StudyContext) -> Progress:
    rungs = context.ladder()
    trials: list[Trial] = []
    loosened = loosening(context.method, rungs.parameter, len(context.validator.sample))
    studied = replace(context.method, **loosened)
    methods = rungs.methods(studied)

    def small_picture(title: str, place: int) -> TitledFigure:
        error = trials[place].validation_error
        caption = f"{context.error_text(1 - error if trials[place].own else error)} at {rungs.texts()[place]}"
        draw = full_canvas if context.view.fills_stage else partial(thumbnail, caption="")
        picture = context.validator.kept(
            ("picture", context.view.fills_stage, methods[place]),
            lambda: draw(context.experiment, context.fitted(methods[place])),
        )
        return TitledFigure(title, replace(picture, caption=caption))

    def draw_clusters(finished: bool) -> StudyResult:
        best = small_picture("Best", best_of(trials)) if finished else TitledFigure("", nothing_to_show("…"))
        silhouette = TitledFigure("Silhouette", silhouette_curves(context, rungs, trials), 4)
        own = next((trial.own.measure for trial in trials if trial.own), None)
        if own == SILHOUETTE_LOSS:
            return StudyResult([silhouette, best._replace(width=3)])
        elbow = TitledFigure("Noise" if own == SHARE_OF_NOISE else "Elbow", own_loss_curves(context, rungs, trials), 4)
        return StudyResult([silhouette, elbow, best._replace(width=3)])

    def draw_result(finished: bool) -> StudyResult:
        if context.method.task == CLUSTER:
            return draw_clusters(finished)
        named = error_curves(trials, len(methods))
        figure = against_parameter(context, rungs, named, context.error_name)
        spreads = column_of(trials, "spread", len(methods))
        figure = with_band(figure, np.arange(len(methods)), named[1][2], spreads, "second")
        if figure.handle:
            figure = replace(figure, handle=ParameterHandle(studied, (rungs,), loosened))
        notice = _loosened_note(studied, loosened)
        caption = notice or "The band is ± a standard error"
        figure = replace(figure, hint="A drag sets the value and the penalty" if loosened else DRAG_TO_SET)
        if not finished:
            waiting = [TitledFigure("", nothing_to_show("…"))] * 3
            return StudyResult([TitledFigure("Error", replace(figure, caption=caption), 5), *waiting])
        best = best_of(trials)
        worked = [place for place, trial in enumerate(trials) if not trial.trouble]
        if reason := why_no_best(trials):
            ends = map(small_picture, ("First value", "Last value"), (worked[0], worked[-1]))
            return StudyResult(
                [TitledFigure("Error", replace(figure, caption=f"No value is the best. {reason}"), 6), *ends]
            )
        notes = notice, _flat_note(context, studied, rungs.parameter, trials), left_out(trials, "value")
        figure = replace(figure, caption=" ".join(filter(None, notes)) or caption)
        if _NO_OVERFITTING in notes:
            figure = replace(figure, hint="Try Overfit.")
        figure = with_marks(figure, ring(xy(best, trials[best].validation_error), "second", 13))
        # An end of the ladder is called under- or overfitted only where the errors bear that out.
        underfits = trials[worked[0]].train_error > trials[best].train_error
        gain = trials[best].train_error - trials[worked[-1]].train_error
        if why_no_rise(studied, rungs.parameter, trials):
            overfits = False
        else:
            overfits = gain > 0 or (gain == 0 and rises(studied.task, trials))
        pictures = [
            small_picture("Underfitted" if underfits else "First value", worked[0]),
            small_picture("Best", best),
            small_picture("Overfitted" if overfits else "Last value", worked[-1]),
        ]
        return StudyResult([TitledFigure("Error", figure, 5), *pictures])

    for method in methods:
        trials.append(context.validator.trial(method))
        yield len(trials) / len(methods), partial(draw_result, len(trials) == len(methods))


COMPLEXITY = Study(
    "Complexity curve",
    _complexity,
    lambda experiment: [parameter_menu(experiment), FOLDS_MENU],
    tasks=EVERY_TASK,
    offers_noisy_data=True,
)
