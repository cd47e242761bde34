"""Error against one parameter, against two, and against the VC bound."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.arrays import Floats
from mllab.contract.drawings import with_marks
from mllab.contract.figures import Figure, nothing_to_show
from mllab.contract.marks import Area, Line, Mark, Text, Window, rectangles, ring, xy
from mllab.contract.method import Method
from mllab.contract.parameters import Choice
from mllab.errors import InputError
from mllab.evaluation.bench import Trial, best_of
from mllab.evaluation.sweeps import Ladder
from mllab.experiment import Experiment
from mllab.scene.handles import ParameterHandle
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
    column_of,
    parameter_menu,
    thumbnail,
    ticks_for,
    with_band,
)
from mllab.words import counted

_DOUBT, _CELLS = 0.05, 8


def error_curves(trials: list[Trial], length: int) -> list[Curve]:
    return [
        ("train", "ink", column_of(trials, "train_error", length)),
        ("validation", "second", column_of(trials, "validation_error", length)),
        ("test", "accent", column_of(trials, "test_error", length)),
    ]


def _complexity(setting: Setting) -> Progress:
    rungs = setting.ladder()
    trials: list[Trial] = []
    methods = rungs.methods(setting.method)

    def small_picture(title: str, place: int) -> Exhibit:
        caption = f"{rungs.texts()[place]}: validation {setting.error_text(trials[place].validation_error)}"
        picture = setting.bench.kept(
            ("thumbnail", methods[place]), lambda: thumbnail(setting.experiment, setting.fitted(methods[place]), "")
        )
        return Exhibit(title, replace(picture, caption=caption))

    def sheet(finished: bool) -> Sheet:
        named = error_curves(trials, len(methods))
        figure = against_parameter(setting, rungs, named, setting.error_name)
        figure = with_band(
            figure, np.arange(len(methods)), named[1][2], column_of(trials, "spread", len(methods)), "second"
        )
        caption = "Drag to set the value. The band is ± a standard error"
        if not finished:
            waiting = [Exhibit("", nothing_to_show("…"))] * 3
            return Sheet([Exhibit("Error", replace(figure, caption=caption), 5), *waiting])
        best, worked = best_of(trials), [place for place, trial in enumerate(trials) if not trial.trouble]
        if len(worked) < len(trials):
            trouble = next(trial.trouble for trial in trials if trial.trouble)
            caption = f"{counted(len(trials) - len(worked), 'value')} left out. {trouble}"
        figure = with_marks(
            replace(figure, caption=caption), ring(xy(best, trials[best].validation_error), "second", 13)
        )
        # An end of the ladder is called under- or overfitted only where the errors bear that out.
        first, last = (trials[place].train_error - trials[best].train_error for place in (worked[0], worked[-1]))
        titles = "Underfitted" if first > 0 else "First value", "Best", "Overfitted" if last < 0 else "Last value"
        return Sheet([Exhibit("Error", figure, 5), *map(small_picture, titles, (worked[0], best, worked[-1]))])

    for method in methods:
        trials.append(setting.bench.trial(method))
        yield len(trials) / len(methods), partial(sheet, len(trials) == len(methods))


def _two_menus(experiment: Experiment) -> list[Menu]:
    first, second = parameter_menu(experiment, label="Across"), parameter_menu(experiment, "second", "Up")
    parameters = experiment.method.parameters()
    order = sorted(
        second.options, key=lambda name: (name == experiment.method.capacity, isinstance(parameters[name], Choice))
    )
    return [first, replace(second, options={name: second.options[name] for name in order}), FOLDS_MENU]


def _heat_map(setting: Setting, ladders: tuple[Ladder, Ladder], errors: Floats) -> Figure:
    marks: list[Mark] = []
    known, shares = errors[np.isfinite(errors)], bool(setting.experiment.points.classes)
    for row, column in np.argwhere(np.isfinite(errors)):
        centre, error = xy(column, row), errors[row, column]
        marks.append(
            Area(
                rectangles(centre - 0.49, centre + 0.49),
                "terrain",
                0.04 + 0.6 * float(np.mean(known < error)),
                crisp=True,
            )
        )
        marks.append(Text(centre, text=f"{100 * error:.0f}" if shares else f"{error:.2g}"))
    now = [rungs.place_of(setting.value_of(rungs.parameter)) for rungs in ladders]
    if now[0] is not None and now[1] is not None:
        marks.append(Line(rectangles(xy(now[0], now[1]) - 0.5, xy(now[0], now[1]) + 0.5), "accent", width=2))
    across, up = (setting.method.parameters()[rungs.parameter] for rungs in ladders)
    return Figure(
        marks,
        Window(-0.55, errors.shape[1] - 0.45, -0.55, len(errors) - 0.45),
        across.symbol or across.label,
        up.symbol or up.label,
        ("Per cent" if shares else "Squared error") + "; paler is better. Click to set both",
        x_ticks=ticks_for(ladders[0].texts(), _CELLS),
        y_ticks=ticks_for(ladders[1].texts(), _CELLS),
        handle=ParameterHandle(setting.method, ladders),
    )


def _two_parameters(setting: Setting) -> Progress:
    across, up = ladders = setting.ladder(_CELLS), setting.ladder(_CELLS, "second")
    if across.parameter == up.parameter:
        raise InputError("Choose two different parameters.")
    errors = np.full((2, len(up.values), len(across.values)), np.nan)

    def sheet() -> Sheet:
        titles = "Validation error", "Training error"
        return Sheet(
            [Exhibit(title, _heat_map(setting, ladders, each)) for title, each in zip(titles, errors, strict=True)]
        )

    for done, (row, column) in enumerate(np.ndindex(errors.shape[1:]), start=1):
        try:
            method: Method = across.methods(setting.method)[column].changed(up.parameter, up.values[row])
        except InputError:
            # The two values make no sense together, so their cell stays empty.
            pass
        else:
            trial = setting.bench.trial(method)
            errors[:, row, column] = trial.validation_error, trial.train_error
        yield done / errors[0].size, sheet


def vc_term(dimension: Floats, objects: int) -> Floats:
    """With probability 0.95, the true error exceeds the training error by less than this, for the whole family."""
    usable = np.minimum(dimension, 2 * objects)
    return np.asarray(np.sqrt((usable * (np.log(2 * objects / usable) + 1) - np.log(_DOUBT / 4)) / objects))


def _vc_bound(setting: Setting) -> Progress:
    sample, rungs = setting.bench.sample, setting.ladder(15)
    trials: list[Trial] = []
    dimensions: list[float] = []
    methods = rungs.methods(setting.method)
    if len(sample.classes) != 2:
        raise InputError("The VC bound is for two classes.")
    if setting.method.vc_dimension(sample) is None:
        raise InputError(
            "This family's VC dimension is infinite or unknown. Try a linear model, or a polynomial kernel."
        )

    def sheet() -> Sheet:
        train, _, test = error_curves(trials, len(methods))
        sizes = np.array([*dimensions, *[np.nan] * (len(methods) - len(dimensions))])
        term = vc_term(sizes, len(sample))
        named: list[Curve] = [train, test, ("capacity term", "muted", term), ("bound", "third", train[2] + term)]
        figure = against_parameter(setting, rungs, named, "error")
        if np.isfinite(bound := train[2] + term).any():
            best = int(np.nanargmin(bound))
            caption = f"Structural risk is least at {rungs.texts()[best]}: error below {bound[best]:.0%}, 95% sure"
            figure = with_marks(replace(figure, caption=caption), ring(xy(best, bound[best]), "third", 13))
        growth = against_parameter(setting, rungs, [("", "ink", sizes)], "VC dimension")
        return Sheet(
            [Exhibit("VC bound", figure, 3), Exhibit("Capacity", replace(growth, caption=f"ℓ = {len(sample):,}"))]
        )

    for method in methods:
        trials.append(setting.bench.trial(method))
        dimensions.append(np.nan if trials[-1].trouble else method.vc_dimension(sample) or np.nan)
        yield len(trials) / len(methods), sheet


COMPLEXITY = Study("Complexity curve", _complexity, lambda experiment: [parameter_menu(experiment), FOLDS_MENU])
TWO_PARAMETERS = Study("Two parameters", _two_parameters, _two_menus)
VC_BOUND = Study("VC bound", _vc_bound, lambda experiment: [parameter_menu(experiment)])
