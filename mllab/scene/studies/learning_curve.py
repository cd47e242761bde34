"""The learning curve, and the gap between training and test error."""

from dataclasses import replace

import numpy as np

from mllab.base.tasks import DENSITY, REDUCE, SUPERVISED
from mllab.evaluation.cross_validation import Trial, require_a_result
from mllab.figures.ticks import rung_ticks
from mllab.scene.studies.fitting_curves import error_curves
from mllab.scene.studies.study import (
    DRAG_TO_SET,
    FOLDS_MENU,
    Curve,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    against_parameter,
    along_rungs,
    column_of,
    left_out,
    parameter_menu,
    with_band,
)


def _gap(trials: list[Trial], length: int) -> list[Curve]:
    (_, _, train), (_, _, validation), (_, _, test) = error_curves(trials, length)
    return [("to validation", "second", np.abs(validation - train)), ("to test", "accent", np.abs(test - train))]


def _learning(context: StudyContext) -> Progress:
    validator = context.validator
    rungs = context.ladder(12)
    largest = len(validator.sample) - max(int(part.sum()) for part in validator.parts)
    usual = 5 * validator.sample.outputs
    least = validator.least_size
    smallest = min(max(usual, least), largest)
    sizes = np.unique(np.geomspace(smallest, largest, 12).round().astype(int)).tolist()
    texts = [str(size) for size in sizes]
    rounds = rung_ticks(sizes)
    methods = rungs.methods(context.method)
    means = "Means over the folds"
    if least > usual:
        means += f". With under {least:,} objects, a sample may hold only one class"
    by_size: list[Trial] = []
    by_capacity: list[Trial] = []

    def draw_result() -> StudyResult:
        named = error_curves(by_size, len(sizes))
        curve = along_rungs(context, texts, named, "training objects", context.error_name)
        curve = with_band(curve, np.arange(len(sizes)), named[1][2], column_of(by_size, "spread", len(sizes)), "second")
        size_gap = along_rungs(context, texts, _gap(by_size, len(sizes)), "training objects", "gap")
        if len(rounds) > 1:
            curve = replace(curve, x_ticks=rounds)
            size_gap = replace(size_gap, x_ticks=rounds)
        capacity_gap = against_parameter(context, rungs, _gap(by_capacity, len(methods)), "gap")
        gaps = left_out(by_size, "size")
        caption = gaps or "How far the training error is from the others"
        capacity_caption = left_out(by_capacity, "value")
        return StudyResult(
            [
                TitledFigure("Learning curve", replace(curve, caption=gaps or means), 3),
                TitledFigure("Gap by size", replace(size_gap, caption=caption)),
                TitledFigure("Gap by capacity", replace(capacity_gap, caption=capacity_caption, hint=DRAG_TO_SET)),
            ]
        )

    for size in sizes:
        by_size.append(validator.trial(context.method, size))
        yield len(by_size) / (len(sizes) + len(methods)), draw_result
    require_a_result(by_size)
    for each in methods:
        by_capacity.append(validator.trial(each))
        yield (len(sizes) + len(by_capacity)) / (len(sizes) + len(methods)), draw_result


LEARNING = Study(
    "Learning curve",
    _learning,
    lambda experiment: [parameter_menu(experiment, label="Capacity"), FOLDS_MENU],
    tasks=(*SUPERVISED, DENSITY, REDUCE),
)
