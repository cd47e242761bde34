"""Trials along a parameter as curves. The complexity study and the fitting panels share them."""

from dataclasses import replace

import numpy as np

from mllab.evaluation.clusters import silhouette_notes
from mllab.evaluation.cross_validation import Trial, best_of
from mllab.figures.figure import Figure
from mllab.figures.marks import ring, xy
from mllab.model.ladder import Ladder
from mllab.model.measures import DISTORTIONS
from mllab.scene.studies.study import DRAG_TO_SET, Curve, StudyContext, against_parameter, column_of
from mllab.schools.common.drawings import with_marks


def error_curves(trials: list[Trial], length: int) -> list[Curve]:
    return [
        ("train", "ink", column_of(trials, "train_error", length)),
        ("validation", "second", column_of(trials, "validation_error", length)),
        ("test", "accent", column_of(trials, "test_error", length)),
    ]


def silhouette_curves(context: StudyContext, rungs: Ladder, trials: list[Trial], with_test: bool = True) -> Figure:
    named = [(name, ink, 1 - errors) for name, ink, errors in error_curves(trials, len(rungs.values))]
    figure = against_parameter(context, rungs, named if with_test else named[:2], "silhouette")
    caption = "Higher is better"
    if len(trials) == len(rungs.values):
        best = best_of(trials)
        figure = with_marks(figure, ring(xy(best, named[1][2][best]), "second", 13))
        caption = f"Highest at {rungs.texts()[best]}"
        figure = replace(figure, hint=DRAG_TO_SET)
    return replace(figure, caption=". ".join([caption, *silhouette_notes(context.validator.sample)]))


def own_loss_curves(context: StudyContext, rungs: Ladder, trials: list[Trial], with_test: bool = True) -> Figure:
    """Draw the errors by the scoreboard's measure. The least is ringed only where it marks the best model."""
    own = [trial.own or trial for trial in trials]
    measures = {trial.measure for trial in own if trial.measure}
    named = error_curves(own, len(rungs.values))
    measure = next(iter(measures), None)
    y_label = measure.short if measure else "loss"
    figure = against_parameter(context, rungs, named if with_test else named[:2], y_label)
    if measure is None or len(trials) < len(rungs.values):
        return figure
    if measure in DISTORTIONS or len(measures) > 1:
        return replace(figure, caption="Look for a bend, and not for the least")
    if measure.caveat:
        return replace(figure, caption="The least is not the best")
    best = int(np.nanargmin(named[1][2]))
    figure = with_marks(figure, ring(xy(best, named[1][2][best]), "second", 13))
    return replace(figure, caption=f"Least at {rungs.texts()[best]}", hint=DRAG_TO_SET)
