"""The compared methods' paired errors, and where two of them disagree."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.errors import InputError
from mllab.base.tasks import EVERY_TASK
from mllab.base.words import number, percent
from mllab.evaluation.cross_validation import Trial, best_of, paired_difference, rankable
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.figures.marks import Area, Line, Mark, Tile, rectangles, xy
from mllab.model.measures import usual_measure
from mllab.model.trained import Trained
from mllab.scene.handles import MethodHandle
from mllab.scene.plane import canvas_ratio, home_window, value_range
from mllab.scene.studies.outlines import raster_for
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Menu,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    small_points,
)


def pair_menus(experiment: Experiment) -> list[Menu]:
    names = [(str(place), f"{place + 1}. {method.name}") for place, method in enumerate(experiment.contestants)]
    return [Menu("a", "Model A", dict(names)), Menu("b", "Model B", dict(names[1:] + names[:1]))]


def chosen_pair(context: StudyContext) -> list[Trained]:
    methods = {side: context.experiment.contestants[int(context.choices[side])] for side in "ab"}
    return [context.memo.get(side, method, partial(context.fitted, method)) for side, method in methods.items()]


def _disagreement(context: StudyContext) -> Figure:
    experiment = context.experiment
    points = context.validator.points
    window = home_window(context.experiment)
    try:
        a, b = chosen_pair(context)
    except InputError as error:
        return replace(nothing_to_show("Not available"), caption=str(error))
    xs, ys = raster_for(experiment, window, 180).axes()
    X = experiment.features_at(xy(xs, ys[:, None]).reshape(-1, 2))
    first = a.answers(X)
    second = b.answers(X)
    on_points = a.errors(points.X, b.answers(points.X)).mean()
    marks: list[Mark] = []
    if experiment.points.is_curve:
        lines = [xy(xs, np.clip(each, window.zoomed(9).bottom, window.zoomed(9).top)) for each in (first, second)]
        marks += [Area(np.vstack([lines[0], lines[1][::-1]]), "accent", 0.3), *map(Line, lines)]
    elif points.classes:
        x_edges = np.linspace(window.left, window.right, len(xs) + 1)
        y_edges = np.linspace(window.bottom, window.top, len(ys) + 1)
        # Each run of differing pixels in a row is one rectangle.
        differing = (first != second).reshape(len(ys), -1)
        rows, columns = np.nonzero(np.diff(differing, axis=1, prepend=False, append=False))
        low = xy(x_edges[columns[::2]], y_edges[rows[::2]])
        high = xy(x_edges[columns[1::2]], y_edges[rows[::2] + 1])
        marks.append(Area(rectangles(low, high), "fourth", 0.4, crisp=True))
    else:
        differences = 4 * (second - first).reshape(len(ys), -1) / np.ptp(value_range(experiment.points))
        marks.append(Tile(np.array([window.low, window.high]), values=differences))
    marks += [Line(rectangles(window.low[None], window.high[None]), "faint"), *small_points(experiment)]
    caption = (
        f"On {percent(on_points)} of the points"
        if points.classes
        else f"By {number(on_points**0.5)} at the points (RMS)"
    )
    return Figure(marks, window.zoomed(1.02), caption=caption, ratio=canvas_ratio(experiment))


def _standings(context: StudyContext) -> Progress:
    methods = context.experiment.contestants
    supervised = context.validator.points.supervised
    disagreement = [TitledFigure("Where the two models disagree", _disagreement(context))] if supervised else []
    tried: list[Trial] = []

    def draw_result() -> StudyResult:
        trials = rankable(tried)
        order = np.argsort([trial.validation_error for trial in trials], kind="stable").tolist()
        measure = trials[order[0]].measure or usual_measure(context.method.task)
        rows = []
        text = measure.text
        for place in order:
            trial = trials[place]
            name = f"{place + 1}. {methods[place].name}"
            behind, reach = paired_difference(trial, trials[order[0]])
            against = text(behind)
            if place == order[0]:
                against = "best"
            elif np.isfinite(reach):
                against += f" ± {text(reach)}"
            figures = (
                text(trial.validation_error),
                against,
                text(trial.test_error),
                f"{number(1000 * trial.seconds, 2)} ms",
            )
            rows.append((name, "–", trial.trouble, "", "") if trial.trouble else (name, *figures))
        caption = "The same folds for all; ± is a 95% interval of the paired difference"
        caption = caption if supervised else f"By {measure.name}. {caption}"
        header = "Method", "Validation", "Behind the best", "Test", "Fit"
        handle = MethodHandle([methods[place] for place in order])
        return StudyResult(
            [TitledFigure("Cross-validation", Listing(header, rows, caption, handle=handle), 4), *disagreement]
        )

    for method in methods:
        tried.append(context.validator.trial(method))
        yield len(tried) / len(methods), draw_result
    best_of(rankable(tried))


def _menus(experiment: Experiment) -> list[Menu]:
    return [*pair_menus(experiment), FOLDS_MENU] if experiment.points.supervised else [FOLDS_MENU]


STANDINGS = Study("Standings", _standings, _menus, compares=True, tasks=EVERY_TASK)
