"""Bias and variance over many fits, and the folds of a validation."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.arrays import Floats
from mllab.contract.figures import Figure, round_range
from mllab.contract.marks import Area, Dots, Ink, Line, Mark, Text, Tile, Window, rectangles, ring, xy
from mllab.contract.method import Method
from mllab.errors import InputError
from mllab.evaluation.bench import HOLD_OUT, LEAVE_ONE_OUT, best_of
from mllab.evaluation.bias_variance import Decomposition, decompose, resampled_fits
from mllab.evaluation.metrics import winners_and_leads
from mllab.evaluation.trained import Trained
from mllab.experiment import Experiment
from mllab.scene.backdrop import Raster
from mllab.scene.contours import boundary, level_lines
from mllab.scene.decision_map import GridAnswers
from mllab.scene.plane import home_window, true_ratio, value_range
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
    parameter_menu,
    thumbnail,
)
from mllab.words import number

_FITS, _MOST_NUMBERED = 30, 400


def estimates_over(experiment: Experiment, raster: Raster, trained: Trained) -> Floats:
    """Shape (rows, columns, outputs)."""
    xs, ys = raster.axes()
    X = experiment.features_at(xy(xs, ys[:, None]).reshape(-1, 2))
    return trained.estimates(X, len(experiment.points.classes)).reshape(len(ys), len(xs), -1)


def raster_for(experiment: Experiment, window: Window, columns: int) -> Raster:
    return Raster(window, 2 * columns, 1) if experiment.points.is_curve else Raster(window, columns, columns * 2 // 3)


def _outline(experiment: Experiment, raster: Raster, estimates: Floats) -> Floats:
    """A boundary, a curve, or on a heat map the line of the middle value."""
    if experiment.points.classes:
        return raster.places(boundary(GridAnswers(*winners_and_leads(estimates), exact=True), continuous=True))
    if experiment.points.is_curve:
        near = raster.window.zoomed(20)
        return xy(raster.axes()[0], np.clip(estimates[0, :, 0], near.bottom, near.top))
    return raster.places(level_lines(estimates[..., 0], sum(value_range(experiment.points)) / 2))


def _maps(setting: Setting, fits: list[tuple[Trained, Floats]], parts: Decomposition) -> list[Exhibit]:
    experiment, window = setting.experiment, home_window(setting.experiment)
    raster = raster_for(experiment, window, 48)
    estimates = np.array([estimates_over(experiment, raster, trained) for trained, _ in fits])
    fields = {"Variance": estimates.var(axis=0).sum(axis=-1)}
    means = {"Variance": parts.variance.mean(), "Bias²": max(parts.bias.mean(), 0)}
    xs, ys = raster.axes()
    if experiment.truth and parts.noise is not None:
        truth, noise = experiment.truth.moments(xy(xs, ys[:, None]).reshape(-1, 2)[:, : experiment.points.X.shape[1]])
        bias = ((estimates.mean(axis=0) - truth.reshape(estimates.shape[1:])) ** 2).sum(axis=-1)
        fields, means["Noise"] = {"Bias²": bias, **fields, "Noise": noise.reshape(bias.shape)}, parts.noise.mean()
    # The maps share one scale, set where the objects are: far from them a model may be wild.
    usual = min(float(np.quantile(parts.measured, 0.9)), setting.bench.sample.constant_error)
    top = 0.5 if experiment.points.classes else usual or 1.0
    exhibits = []
    for name, values in fields.items():
        if experiment.points.is_curve:
            line = Line(xy(xs, np.minimum(values[0], 3 * top)), "accent", width=1.6)
            limits = Window(window.left, window.right, -top / 25, top)
            figure = Figure([line], limits, experiment.points.feature_names[0], name.lower())
        else:
            tile = Tile(np.array([window.low, window.high]), values=np.minimum(values / top, 1))
            marks = [tile, Line(rectangles(window.low[None], window.high[None]), "faint")]
            figure = Figure(marks, window.zoomed(1.02), ratio=true_ratio(experiment))
        exhibits.append(Exhibit(name, replace(figure, caption=f"Mean {number(means[name], 2)}")))
    if parts.noise is None:
        places = parts.X[:, :2] if experiment.points.X.shape[1] > 1 else xy(parts.X[:, 0], parts.bias)
        dots = Dots(places, "accent", 0.6, size=2 + 9 * np.sqrt(np.clip(parts.bias / (2 * top), 0, 1)))
        caption = f"Mean {number(parts.bias.mean(), 2)}, by object"
        names = experiment.points.feature_names[0], "bias² + noise"
        x_name, y_name = names if experiment.points.X.shape[1] == 1 else ("", "")
        figure = Figure([dots], Window.around(places), x_name, y_name, caption, ratio=true_ratio(experiment))
        exhibits.insert(0, Exhibit("Bias² + noise", figure))
    return exhibits


def _bias_and_variance(setting: Setting) -> Progress:
    bench, experiment, rungs = setting.bench, setting.experiment, setting.ladder(10)
    methods, known = rungs.methods(setting.method), experiment.truth is not None
    means = np.full((4, len(methods)), np.nan)
    fits = setting.memo.get("fits", setting.method, lambda: list(resampled_fits(bench, setting.method, _FITS)))
    maps = setting.memo.get("maps", setting.method, lambda: _maps(setting, fits, decompose(bench, fits)))
    raster = raster_for(experiment, setting.view.window, 90)
    estimates = np.array([estimates_over(experiment, raster, trained) for trained, _ in fits])
    overlay = [Line(_outline(experiment, raster, each), "fourth", 0.35) for each in estimates]
    overlay.append(Line(_outline(experiment, raster, estimates.mean(axis=0)), "fourth", width=3))

    def sheet() -> Sheet:
        bias, variance, noise, measured = means
        named: list[Curve] = [
            ("error", "ink", measured),
            ("bias²" if known else "bias² + noise", "second", bias),
            ("variance", "accent", variance),
            ("noise", "muted", noise),
        ]
        figure = against_parameter(setting, rungs, named, "squared error")
        caption = f"Purple: {len(fits)} {'fresh' if known else 'bootstrap'} fits and their mean"
        if experiment.points.classes:
            caption += "; errors of probabilities" if fits[0][0].has_probabilities else "; answers count as certain"
        return Sheet(
            [Exhibit("Decomposition" if known else "By the bootstrap", replace(figure, caption=caption), 5), *maps],
            overlay,
        )

    def mean_parts(method: Method) -> list[float]:
        try:
            parts = decompose(bench, list(resampled_fits(bench, method, _FITS)))
        except InputError:
            return [np.nan] * 4
        return [
            max(parts.bias.mean(), 0),
            parts.variance.mean(),
            np.nan if parts.noise is None else parts.noise.mean(),
            parts.measured.mean(),
        ]

    yield 0.05, sheet
    for place, method in enumerate(methods):
        means[:, place] = bench.kept(("decomposition", method), partial(mean_parts, method))
        yield (place + 1) / len(methods), sheet


def _validation(setting: Setting) -> Progress:
    bench, experiment, method = setting.bench, setting.experiment, setting.method
    trial, places, parts = bench.trial(method), experiment.points.places, bench.parts
    best_of([trial])
    folds, rows = np.arange(len(parts)) + 1.0, [np.flatnonzero(part) for part in parts]
    picked = setting.view.picked
    shown = next((fold for fold, part in enumerate(parts) if picked is not None and part[picked]), 0)
    shown = shown if picked is not None else int(setting.choices["fold"]) % len(parts)

    top = round_range(0, np.nanmax([*trial.fold_errors, trial.test_error, trial.train_error]))[1]
    window = Window(0.3, len(parts) + 0.7, -top / 25, top)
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
        setting.error_name,
        "Scaling is fitted inside each fold. Test points take no part",
        [(f"{name} {setting.error_text(level)}", ink) for name, ink, level in levels if np.isfinite(level)],
        x_ticks=[(fold, f"{fold:.0f}") for fold in folds] if len(parts) <= 10 else None,
    )
    trained = bench.fit(method, bench.training & ~parts[shown])
    picture = thumbnail(
        experiment, trained, f"It errs by {setting.error_text(trial.fold_errors[shown])} on the ringed points"
    )
    picture = replace(picture, marks=[*picture.marks, ring(places[rows[shown]], "second", 9)])

    raster = raster_for(experiment, setting.view.window, 120)
    overlay: list[Mark] = [
        Line(_outline(experiment, raster, estimates_over(experiment, raster, trained)), "second", width=2, dashed=True),
        ring(places[rows[shown]], "second", 17),
    ]
    if bench.folds not in (HOLD_OUT, LEAVE_ONE_OUT) and len(bench.sample) <= _MOST_NUMBERED:
        overlay += [
            Text(places[i, None], text=str(fold + 1), anchor="above") for fold, own in enumerate(rows) for i in own
        ]
    yield (
        1.0,
        lambda: Sheet(
            [Exhibit("Error of each fold", errors, 3), Exhibit(f"Trained without fold {shown + 1}", picture)], overlay
        ),
    )


def _validation_menus(experiment: Experiment) -> list[Menu]:
    return [FOLDS_MENU, Menu("fold", "Show", {str(fold): f"Fold {fold + 1}" for fold in range(10)})]


BIAS_AND_VARIANCE = Study("Bias and variance", _bias_and_variance, lambda experiment: [parameter_menu(experiment)])
VALIDATION = Study("Validation", _validation, _validation_menus)
