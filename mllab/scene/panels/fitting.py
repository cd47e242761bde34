"""Panels on how well a model without answers fits, and how that depends on its capacity."""

from dataclasses import replace
from time import perf_counter

import numpy as np

from mllab.contract.drawings import with_marks
from mllab.contract.figures import Figure, Spots, round_range
from mllab.contract.marks import Line, Window, xy
from mllab.contract.parameters import Number
from mllab.contract.unsupervised import Clustering
from mllab.errors import InputError
from mllab.evaluation.bench import HOLD_OUT, Bench, Trial, best_of
from mllab.evaluation.clusters import silhouette_notes, silhouettes
from mllab.evaluation.sweeps import Ladder, ladder
from mllab.scene.moment import Moment
from mllab.scene.panels.answers import by_object, object_bars, object_dots, shown_objects
from mllab.scene.studies.fitting_curves import own_loss_curves, silhouette_curves
from mllab.scene.studies.study import Setting
from mllab.words import number, subscript

# Each value of the capacity takes two fits. A larger sample is for the complexity study, which shows its progress.
MOST_REFITTED = 3000
_RUNGS = 8
_LONGEST_HOLD_UP = 0.3


def silhouette_bars(moment: Moment) -> Figure:
    model, objects = moment.model, shown_objects(moment)
    assert isinstance(model, Clustering)
    everyone = np.arange(len(moment.run.X))
    values = moment.memo.get(
        "silhouettes", model.step, lambda: silhouettes(model, moment.run.X, everyone, moment.check_in)
    )
    objects = objects[np.lexsort((-values[objects], moment.assessment.answers[objects]))]
    figure = object_bars(moment, objects, "silhouette", values[objects], (min(values[objects].min(), 0) - 0.05, 1.05))
    mean = float(values[model.sample.rows].mean())
    caption = ". ".join([f"Training mean {number(mean, 2)}; 1 is well apart", *silhouette_notes(model.sample)])
    figure = replace(figure, x_label="objects, by cluster", caption=caption)
    return with_marks(figure, Line(xy([0, len(objects)], mean), dashed=True))


def codes(moment: Moment) -> Figure:
    """A code of one number is set against each object's error."""
    objects, result = shown_objects(moment), moment.assessment
    columns = {f"z{subscript(j + 1)}": column for j, column in enumerate(result.scores[objects].T)}
    length, columns["squared error"] = len(columns), result.losses[objects]
    (across, xs), (up, ys), *_ = columns.items()
    places, window = xy(xs, ys), Window(*round_range(xs.min(), xs.max()), *round_range(ys.min(), ys.max()))
    caption = f"The first 2 of its {length} numbers" if length > 2 else "Each object's code"
    marks = object_dots(moment, objects, places)
    numbers, spots = by_object(moment, objects, columns), Spots("object", places, objects)
    return Figure(marks, window, across, up, caption, spots=spots, numbers=numbers)


def _along_capacity(moment: Moment) -> tuple[Setting, Ladder, list[Trial]]:
    """Validated on a quarter of the training points, so that the test points choose nothing."""
    method = replace(moment.experiment.method, start=())
    bench = moment.lasting.get("bench", None, lambda: Bench(moment.experiment, HOLD_OUT))
    bench.check_in = moment.check_in
    parameter, given = method.parameters()[method.capacity], range(0)
    if isinstance(parameter, Number) and parameter.integer and not (parameter.log or parameter.simplifies):
        last = int(min(max(method.settled(method.capacity, bench.sample) + 2, _RUNGS), parameter.most))
        given = range(max(int(parameter.low), last - 2 * _RUNGS), last + 1)
    rungs = ladder(method, None, bench.sample, _RUNGS + 4, given)
    trials, due = [], perf_counter() + _LONGEST_HOLD_UP
    for each in rungs.methods(method):
        # The run on the canvas stands still meanwhile. The bench keeps the trials that are done.
        if not moment.run.timeline.finished and perf_counter() > due:
            raise InputError("It takes many fits, so it waits for training to end.")
        trials.append(bench.trial(each))
    best_of(trials)
    worked = {value: trial for value, trial in zip(rungs.values, trials, strict=True) if not trial.trouble}
    setting = Setting(moment.experiment, moment.view, {}, bench, moment.memo)
    return setting, replace(rungs, values=tuple(worked)), list(worked.values())


def loss_by_capacity(moment: Moment) -> Figure:
    return own_loss_curves(*_along_capacity(moment), with_test=False)


def silhouette_by_capacity(moment: Moment) -> Figure:
    return silhouette_curves(*_along_capacity(moment), with_test=False)
