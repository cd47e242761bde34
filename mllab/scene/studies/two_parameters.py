"""Error over two parameters, as heat maps."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import Choice
from mllab.base.tasks import EVERY_TASK
from mllab.base.words import number
from mllab.evaluation.cross_validation import Trial, require_a_result, why_no_best
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure
from mllab.figures.marks import Area, Bounds, Line, Mark, Text, rectangles, xy
from mllab.model.ladder import Ladder
from mllab.model.measures import LIKELIHOOD_LOSS
from mllab.model.method import Method
from mllab.scene.handles import ParameterHandle
from mllab.scene.studies.study import (
    FOLDS_MENU,
    Menu,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    left_out,
    parameter_menu,
    ticks_on,
)

_CELLS = 8


def _two_menus(experiment: Experiment) -> list[Menu]:
    first = parameter_menu(experiment, label="Across")
    second = parameter_menu(experiment, "second", "Up")
    parameters = experiment.method.parameters()
    order = sorted(
        second.options, key=lambda name: (name == experiment.method.capacity, isinstance(parameters.get(name), Choice))
    )
    return [first, replace(second, options={name: second.options[name] for name in order}), FOLDS_MENU]


def _heat_map(context: StudyContext, ladders: tuple[Ladder, Ladder], errors: Floats, unfair: bool) -> Figure:
    marks: list[Mark] = []
    known = errors[np.isfinite(errors)]
    shares = context.measure.is_share
    digits = 3 if context.measure == LIKELIHOOD_LOSS else 2
    for row, column in np.argwhere(np.isfinite(errors)):
        centre = xy(column, row)
        error = errors[row, column]
        opacity = 0.04 + 0.6 * float(np.mean(known < error))
        marks.append(Area(rectangles(centre - 0.49, centre + 0.49), "terrain", opacity, crisp=True))
        marks.append(Text(centre, text=f"{100 * error:.0f}" if shares else number(error, digits)))
    now = [rungs.place_of(context.value_of(rungs.parameter)) for rungs in ladders]
    if now[0] is not None and now[1] is not None:
        cell = xy(now[0], now[1]).round()
        marks.append(Line(rectangles(cell - 0.5, cell + 0.5), "accent", width=2, dashed=(cell != now).any().item()))
    across, up = (context.method.parameters()[rungs.parameter] for rungs in ladders)
    name = "Per cent" if context.validator.sample.classes else context.measure.name.capitalize()
    return Figure(
        marks,
        Bounds(-0.55, errors.shape[1] - 0.45, -0.55, len(errors) - 0.45),
        across.symbol or across.label,
        up.symbol or up.label,
        f"{name}; fainter is {'less, not always better' if unfair else 'better'}",
        hint="Click to set both",
        x_ticks=ticks_on(ladders[0], context.method, _CELLS),
        y_ticks=ticks_on(ladders[1], context.method, _CELLS),
        handle=ParameterHandle(context.method, ladders),
        numbers={
            ladders[0].parameter: np.tile(ladders[0].texts(), len(errors)),
            ladders[1].parameter: np.repeat(ladders[1].texts(), errors.shape[1]),
            context.error_name: errors.ravel(),
        },
    )


def _two_parameters(context: StudyContext) -> Progress:
    across = context.ladder(_CELLS)
    up = context.ladder(_CELLS, "second")
    if across.parameter == up.parameter:
        raise InputError("Choose two different parameters.")
    errors = np.full((2, len(up.values), len(across.values)), np.nan)
    trials: list[Trial] = []

    def draw_result() -> StudyResult:
        unfair = bool(why_no_best(trials))
        validation = _heat_map(context, (across, up), errors[0], unfair)
        training = _heat_map(context, (across, up), errors[1], unfair)
        training = replace(training, caption=left_out(trials, "cell") or training.caption)
        return StudyResult([TitledFigure("Validation error", validation), TitledFigure("Training error", training)])

    for done, (row, column) in enumerate(np.ndindex(errors.shape[1:]), start=1):
        try:
            method: Method = across.methods(context.method)[column].changed(up.parameter, up.values[row])
        except InputError:
            # The two values make no sense together, so their cell stays empty.
            pass
        else:
            trial = context.validator.trial(method)
            trials.append(trial)
            errors[:, row, column] = trial.validation_error, trial.train_error
        yield done / errors[0].size, draw_result
    require_a_result(trials)


TWO_PARAMETERS = Study("Two parameters", _two_parameters, _two_menus, tasks=EVERY_TASK)
