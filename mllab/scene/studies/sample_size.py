"""The learning curve, the gap between training and test error, and the curse of dimensionality."""

from dataclasses import replace

import numpy as np

from mllab.contract.marks import Role
from mllab.data.extras import MOST_EXTRAS, Extras
from mllab.evaluation.bench import Bench, Trial, best_of
from mllab.evaluation.sweeps import Ladder
from mllab.experiment import Experiment
from mllab.registry import method
from mllab.scene.handles import ExtrasHandle
from mllab.scene.studies.complexity import error_curves
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Curve,
    Exhibit,
    Menu,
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

_EXTRA_COUNTS = (0, 1, 2, 4, 8, 16, 32, 64, MOST_EXTRAS)
# One that drowns in useless features, and two that can ignore them.
_YARDSTICKS: tuple[tuple[str, dict[str, object]], ...] = (
    ("knn", {}),
    ("tree", {}),
    ("linear", {"regulariser": "l1", "tau": 0.04}),
)
_INKS: tuple[Role, ...] = ("ink", "accent", "third", "second")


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


def _dimensionality(setting: Setting) -> Progress:
    counts, task = Ladder(setting.choices["extra"], _EXTRA_COUNTS), setting.method.task
    methods = list(dict.fromkeys([setting.method, *(method(id, task=task, **given) for id, given in _YARDSTICKS)]))
    errors = np.full((len(methods), len(_EXTRA_COUNTS)), np.nan)

    def sheet() -> Sheet:
        named = [(each.summary(), ink, row) for each, ink, row in zip(methods, _INKS, errors, strict=False)]
        name, now = Extras.parameters()[counts.parameter].label, getattr(setting.experiment.extras, counts.parameter)
        figure = along_rungs(
            setting, counts.texts(), named, name.lower(), f"validation {setting.error_name}", counts.place_of(now)
        )
        figure = replace(figure, caption="Drag to add that many to the experiment", handle=ExtrasHandle(counts))
        return Sheet([Exhibit("Useless features", figure)])

    for column, count in enumerate(_EXTRA_COUNTS):
        wider = replace(setting.bench.experiment, extras=Extras(**{counts.parameter: count}))  # type: ignore[arg-type]
        bench = setting.bench.kept(wider.extras, lambda: Bench(wider, setting.bench.folds))  # noqa: B023
        bench.check_in = setting.bench.check_in
        for row, each in enumerate(methods):
            errors[row, column] = bench.trial(each).validation_error
            yield (column * len(methods) + row + 1) / errors.size, sheet


def _extras_menus(experiment: Experiment) -> list[Menu]:
    return [Menu("extra", "Add", {name: each.label for name, each in Extras.parameters().items()}), FOLDS_MENU]


LEARNING = Study(
    "Learning curve", _learning, lambda experiment: [parameter_menu(experiment, label="Capacity"), FOLDS_MENU]
)
DIMENSIONALITY = Study(
    "Dimensionality", _dimensionality, _extras_menus, basis=lambda each: replace(each, extras=Extras())
)
