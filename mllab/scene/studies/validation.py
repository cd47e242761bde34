"""The folds of a validation, on the canvas and as bars."""

from dataclasses import replace

import numpy as np

from mllab.base.tasks import EVERY_TASK
from mllab.evaluation.cross_validation import HOLD_OUT, LEAVE_ONE_OUT, best_of
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, Text, rectangles, ring, xy
from mllab.scene.studies.outlines import estimates_over, outline, raster_for
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Menu,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    thumbnail,
)

_MOST_NUMBERED = 400


def _validation(context: StudyContext) -> Progress:
    validator = context.validator
    experiment = context.experiment
    method = context.method
    trial = validator.trial(method)
    places = experiment.points.places
    parts = validator.parts
    best_of([trial])
    folds = np.arange(len(parts)) + 1.0
    rows = [np.flatnonzero(part) for part in parts]
    folds_of_picked = (fold for fold, part in enumerate(parts) if context.picked is not None and part[context.picked])
    shown = next(folds_of_picked, int(context.choices["fold"]) % len(parts))

    heights = np.array([0, *trial.fold_errors, trial.test_error, trial.train_error])
    bottom, top = round_range(heights[np.isfinite(heights)].min(), heights[np.isfinite(heights)].max())
    window = Bounds(0.3, len(parts) + 0.7, bottom if np.nanmin(heights) < 0 else -top / 25, top)
    bars = rectangles(xy(folds - 0.4, 0), xy(folds + 0.4, trial.fold_errors))
    levels: list[tuple[str, Ink, float]] = [
        ("train", "ink", trial.train_error),
        ("validation", "second", trial.validation_error),
        ("test", "accent", trial.test_error),
    ]
    marks: list[Mark] = [
        Area(bars, "second", 0.3, crisp=True),
        Area(bars[6 * shown : 6 * shown + 5], "second", 0.6, crisp=True),
    ]
    marks += [Line(xy([window.left, window.right], level), ink, width=1.6) for _, ink, level in levels]
    errors = Figure(
        marks,
        window,
        "fold",
        context.error_name,
        "Features are prepared inside each fold. Test points take no part",
        [(f"{name} {context.error_text(level)}", ink) for name, ink, level in levels if np.isfinite(level)],
        x_ticks=[(fold, f"{fold:.0f}") for fold in folds] if len(parts) <= 10 else None,
        numbers={"fold": np.arange(len(parts)) + 1, context.error_name: trial.fold_errors},
    )
    trained = validator.fit(method, validator.training & ~parts[shown])
    caption = f"It errs by {context.error_text(trial.fold_errors[shown])} on the ringed points"
    picture = thumbnail(experiment, trained, caption)
    picture = replace(picture, marks=[*picture.marks, ring(places[rows[shown]], "second", 9)])

    raster = raster_for(experiment, context.view.window, 120)
    overlay: list[Mark] = [ring(places[rows[shown]], "second", 17)]
    if experiment.points.supervised:
        line = outline(experiment, raster, estimates_over(experiment, raster, trained, context.picked))
        overlay.insert(0, Line(line, "second", width=2, dashed=True))
    if validator.folds not in (HOLD_OUT, LEAVE_ONE_OUT) and len(validator.sample) <= _MOST_NUMBERED:
        overlay += [
            Text(places[i, None], text=str(fold + 1), anchor="above") for fold, own in enumerate(rows) for i in own
        ]
    figures = [
        TitledFigure("Error of each fold", errors, 3),
        TitledFigure(f"Trained without fold {shown + 1}", picture),
    ]
    yield 1.0, lambda: StudyResult(figures, overlay)


def _validation_menus(experiment: Experiment) -> list[Menu]:
    folds = {str(fold): f"Fold {fold + 1}" for fold in range(10)}
    # A scheme's key is its number of folds, but 0 for leave-one-out.
    return [FOLDS_MENU, Menu("fold", "Show", folds, most=lambda choices: int(choices["folds"]) or None)]


VALIDATION = Study("Validation", _validation, _validation_menus, tasks=EVERY_TASK)
