"""Panels on how well a model without answers fits, and how that depends on its capacity."""

from dataclasses import replace
from time import perf_counter

import numpy as np

from mllab.base.errors import InputError
from mllab.base.parameters import Number
from mllab.base.words import number, subscript
from mllab.evaluation.clusters import silhouette_notes, silhouettes
from mllab.evaluation.cross_validation import HOLD_OUT, CrossValidator, Trial, best_of
from mllab.figures.figure import Figure, Spots, round_range
from mllab.figures.marks import Bounds, Line, xy
from mllab.model.ladder import Ladder, ladder
from mllab.model.partition import NOISE
from mllab.model.unsupervised import Clustering
from mllab.scene.context import RenderContext
from mllab.scene.panels.answers import by_object, object_bars, object_dots, shown_objects
from mllab.scene.studies.fitting_curves import own_loss_curves, silhouette_curves
from mllab.scene.studies.study import StudyContext
from mllab.schools.common.drawings import with_marks

# Each value of the capacity takes two fits. A larger sample is for the complexity study, which shows its progress.
MOST_REFITTED = 3000
_RUNGS = 8
_LONGEST_HOLD_UP = 0.3


def silhouette_bars(context: RenderContext) -> Figure:
    model = context.model
    objects = shown_objects(context)
    assert isinstance(model, Clustering)
    everyone = np.arange(len(context.run.X))
    values = context.memo.get(
        "silhouettes", model.step, lambda: silhouettes(model, context.run.X, everyone, context.check_in)
    )
    objects = objects[np.lexsort((-values[objects], context.assessment.answers[objects]))]
    figure = object_bars(context, objects, "silhouette", values[objects], (min(values[objects].min(), 0) - 0.05, 1.05))
    mean = float(values[model.sample.rows].mean())
    noise = ["Noise comes first, and counts as 0"] if NOISE in context.assessment.answers[objects] else []
    caption = ". ".join([f"Training mean {number(mean, 2)}; 1 is well apart", *noise, *silhouette_notes(model.sample)])
    figure = replace(figure, x_label="objects, by cluster", caption=caption)
    return with_marks(figure, Line(xy([0, len(objects)], mean), dashed=True))


def codes(context: RenderContext) -> Figure:
    """A code of one number is set against each object's error."""
    objects = shown_objects(context)
    result = context.assessment
    columns = {f"z{subscript(j + 1)}": column for j, column in enumerate(result.scores[objects].T)}
    length = len(columns)
    columns["squared error"] = result.losses[objects]
    (across, xs), (up, ys), *_ = columns.items()
    places = xy(xs, ys)
    window = Bounds(*round_range(xs.min(), xs.max()), *round_range(ys.min(), ys.max()))
    caption = f"The first 2 of its {length} numbers" if length > 2 else "Each object's code"
    marks = object_dots(context, objects, places)
    numbers = by_object(context, objects, columns)
    spots = Spots("object", places, objects)
    return Figure(marks, window, across, up, caption, spots=spots, numbers=numbers)


def _along_capacity(context: RenderContext) -> tuple[StudyContext, Ladder, list[Trial]]:
    """Try each value of the capacity on a quarter of the training points, so that the test points choose nothing."""
    method = replace(context.experiment.method, start=())
    validator = context.lasting.get("validator", None, lambda: CrossValidator(context.experiment, HOLD_OUT))
    validator.check_in = context.check_in
    parameter = method.parameters()[method.capacity]
    given = range(0)
    if isinstance(parameter, Number) and parameter.integer and not (parameter.log or parameter.simplifies):
        last = int(min(max(method.settled(method.capacity, validator.sample) + 2, _RUNGS), parameter.most))
        given = range(max(int(parameter.low), last - 2 * _RUNGS), last + 1)
    rungs = ladder(method, None, validator.sample, _RUNGS + 4, given)
    trials = []
    due = perf_counter() + _LONGEST_HOLD_UP
    for each in rungs.methods(method):
        # The run on the canvas stands still meanwhile. The validator keeps the trials that are done.
        if not context.run.timeline.finished and perf_counter() > due:
            raise InputError("It takes many fits, so it waits for training to end.")
        trials.append(validator.trial(each))
    best_of(trials)
    worked = {value: trial for value, trial in zip(rungs.values, trials, strict=True) if not trial.trouble}
    study_context = StudyContext(context.experiment, context.view, {}, validator, context.memo)
    return study_context, replace(rungs, values=tuple(worked)), list(worked.values())


def loss_by_capacity(context: RenderContext) -> Figure:
    return own_loss_curves(*_along_capacity(context), with_test=False)


def silhouette_by_capacity(context: RenderContext) -> Figure:
    return silhouette_curves(*_along_capacity(context), with_test=False)
