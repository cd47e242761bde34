"""The learning curve, and the gap between training and test error."""

from dataclasses import replace

import numpy as np

from mllab.contract.method import DENSITY, REDUCE, SUPERVISED
from mllab.evaluation.bench import Trial, best_of
from mllab.scene.studies.fitting_curves import error_curves
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Curve,
    Exhibit,
    Progress,
    Setting,
    Sheet,
    Study,
    against_parameter,
    along_rungs,
    column_of,
    parameter_menu,
    with_band,
)


def _gap(trials: list[Trial], length: int) -> list[Curve]:
    (_, _, train), (_, _, validation), (_, _, test) = error_curves(trials, length)
    return [("to validation", "second", np.abs(validation - train)), ("to test", "accent", np.abs(test - train))]


def _learning(setting: Setting) -> Progress:
    bench, rungs = setting.bench, setting.ladder(12)
    largest = len(bench.sample) - max(int(part.sum()) for part in bench.parts)
    sizes = np.unique(np.geomspace(min(5 * bench.sample.outputs, largest), largest, 12).round().astype(int)).tolist()
    texts, methods = [str(size) for size in sizes], rungs.methods(setting.method)
    by_size: list[Trial] = []
    by_capacity: list[Trial] = []

    def sheet() -> Sheet:
        named = error_curves(by_size, len(sizes))
        curve = along_rungs(setting, texts, named, "training objects", setting.error_name)
        curve = with_band(curve, np.arange(len(sizes)), named[1][2], column_of(by_size, "spread", len(sizes)), "second")
        size_gap = along_rungs(setting, texts, _gap(by_size, len(sizes)), "training objects", "gap")
        capacity_gap = against_parameter(setting, rungs, _gap(by_capacity, len(methods)), "gap")
        caption = "How far the training error is from the others"
        return Sheet(
            [
                Exhibit("Learning curve", replace(curve, caption="Means over the folds"), 3),
                Exhibit("Gap by size", replace(size_gap, caption=caption)),
                Exhibit("Gap by capacity", replace(capacity_gap, caption="Drag to set the value")),
            ]
        )

    for size in sizes:
        by_size.append(bench.trial(setting.method, size))
        yield len(by_size) / (len(sizes) + len(methods)), sheet
    best_of(by_size)
    for each in methods:
        by_capacity.append(bench.trial(each))
        yield (len(sizes) + len(by_capacity)) / (len(sizes) + len(methods)), sheet


LEARNING = Study(
    "Learning curve",
    _learning,
    lambda experiment: [parameter_menu(experiment, label="Capacity"), FOLDS_MENU],
    tasks=(*SUPERVISED, DENSITY, REDUCE),
)
