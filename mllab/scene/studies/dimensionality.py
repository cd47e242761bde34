"""The curse of dimensionality: error against the number of useless features."""

from dataclasses import replace

import numpy as np

from mllab.data.extras import MOST_EXTRAS, Extras
from mllab.data.sample import Sample
from mllab.evaluation.cross_validation import CrossValidator, Trial, require_a_result
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Role
from mllab.figures.ticks import rung_ticks
from mllab.model.ladder import Ladder
from mllab.model.method import Method
from mllab.scene.handles import ExtrasHandle
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Menu,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    along_rungs,
    left_out,
)
from mllab.schools.registry import method

_EXTRA_COUNTS = (0, 1, 2, 4, 8, 16, 32, 64, MOST_EXTRAS)
_INKS: tuple[Role, ...] = ("ink", "accent", "third", "second")


def _yardsticks(sample: Sample, task: str) -> list[Method]:
    """Return one method that drowns in useless features, and two that can ignore them."""
    tau = 0.08 if sample.classes else float(f"{0.6 * sample.y.std():.1g}")
    return [
        method("knn", task=task),
        method("tree", task=task, min_leaf=10),
        method("linear", task=task, regulariser="l1", tau=tau),
    ]


def _dimensionality(context: StudyContext) -> Progress:
    counts = Ladder(context.choices["extra"], _EXTRA_COUNTS)
    task = context.method.task
    methods = list(dict.fromkeys([context.method, *_yardsticks(context.validator.sample, task)]))
    errors = np.full((len(methods), len(_EXTRA_COUNTS)), np.nan)
    trials: list[Trial] = []

    def draw_result() -> StudyResult:
        named = [(each.summary(), ink, row) for each, ink, row in zip(methods, _INKS, errors, strict=False)]
        name = Extras.parameters()[counts.parameter].label
        now = getattr(context.experiment.extras, counts.parameter)
        figure = along_rungs(
            context, counts.texts(), named, name.lower(), f"validation {context.error_name}", counts.place_of(now)
        )
        caption = left_out(trials, "point")
        # The first rung, for no extra features, lies off the logarithmic scale.
        ticks = [(0.0, "0"), *((place + 1, text) for place, text in rung_ticks(_EXTRA_COUNTS[1:]))]
        figure = replace(
            figure,
            caption=caption,
            x_ticks=ticks,
            handle=ExtrasHandle(counts),
            hint="Drag to add that many to the experiment",
        )
        return StudyResult([TitledFigure("Useless features", figure)])

    for column, count in enumerate(_EXTRA_COUNTS):
        wider = replace(context.validator.experiment, extras=Extras(**{counts.parameter: count}))  # type: ignore[arg-type]
        validator = context.validator.kept(wider.extras, lambda: CrossValidator(wider, context.validator.folds))  # noqa: B023
        validator.check_in = context.validator.check_in
        for row, each in enumerate(methods):
            trials.append(validator.trial(each))
            errors[row, column] = trials[-1].validation_error
            yield (column * len(methods) + row + 1) / errors.size, draw_result
    require_a_result(trials)


def _extras_menus(experiment: Experiment) -> list[Menu]:
    return [Menu("extra", "Add", {name: each.label for name, each in Extras.parameters().items()}), FOLDS_MENU]


DIMENSIONALITY = Study(
    "Dimensionality", _dimensionality, _extras_menus, basis=lambda each: replace(each, extras=Extras())
)
