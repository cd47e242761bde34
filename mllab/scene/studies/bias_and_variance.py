"""Many resampled fits over each other, and the parts of their error."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.words import number
from mllab.data.recodings import Fill
from mllab.evaluation.bias_variance import Decomposition, decompose, resampled_fits
from mllab.figures.figure import Figure
from mllab.figures.marks import Bounds, Dots, Ink, Line, Tile, rectangles, xy
from mllab.model.method import Method
from mllab.model.trained import Trained
from mllab.scene.plane import canvas_ratio, home_window
from mllab.scene.studies.outlines import estimates_over, outline, raster_for
from mllab.scene.studies.study import (
    Curve,
    Progress,
    Study,
    StudyContext,
    StudyResult,
    TitledFigure,
    against_parameter,
    parameter_menu,
)

_FITS = 30
_INKS: dict[str, Ink] = {"Bias²": "second", "Variance": "accent", "Noise": "muted"}


def _maps(context: StudyContext, fits: list[tuple[Trained, Floats]], parts: Decomposition) -> list[TitledFigure]:
    experiment = context.experiment
    window = home_window(context.experiment)
    raster = raster_for(experiment, window, 48)
    estimates = np.array([estimates_over(experiment, raster, trained) for trained, _ in fits])
    fields = {"Variance": estimates.var(axis=0).sum(axis=-1)}
    means = {"Variance": parts.variance.mean(), "Bias²": max(parts.bias.mean(), 0)}
    xs, ys = raster.axes()
    if experiment.truth and parts.noise is not None:
        places = xy(xs, ys[:, None]).reshape(-1, 2)
        truth, noise = experiment.truth.moments(places[:, : experiment.points.X.shape[1]])
        bias = ((estimates.mean(axis=0) - truth.reshape(estimates.shape[1:])) ** 2).sum(axis=-1)
        fields = {"Bias²": bias, **fields, "Noise": noise.reshape(bias.shape)}
        means["Noise"] = parts.noise.mean()
    # The maps share one scale, set where the objects are: far from them a model may be wild.
    usual = min(float(np.quantile(parts.measured, 0.9)), context.validator.sample.constant_error)
    top = 0.5 if experiment.points.classes else usual or 1.0
    figures = []
    for name, values in fields.items():
        if experiment.points.is_curve:
            line = Line(xy(xs, np.minimum(values[0], 3 * top)), _INKS[name], width=1.6)
            limits = Bounds(window.left, window.right, -top / 25, top)
            figure = Figure([line], limits, experiment.points.feature_names[0], name.lower())
        else:
            tile = Tile(np.array([window.low, window.high]), values=np.minimum(values / top, 1))
            marks = [tile, Line(rectangles(window.low[None], window.high[None]), "faint")]
            figure = Figure(marks, window.zoomed(1.02), ratio=canvas_ratio(experiment))
        figures.append(TitledFigure(name, replace(figure, caption=f"Mean {number(means[name], 2)}")))
    if parts.noise is None:
        real = Fill(experiment.typical)(parts.X[:, : experiment.points.X.shape[1]])
        places = experiment.points.projection.places(real) if real.shape[1] > 1 else xy(real[:, 0], parts.bias)
        dots = Dots(places, "accent", 0.6, size=2 + 9 * np.sqrt(np.clip(parts.bias / (2 * top), 0, 1)))
        caption = f"Mean {number(parts.bias.mean(), 2)}, by object"
        names = experiment.points.feature_names[0], "bias² + noise"
        x_name, y_name = names if experiment.points.X.shape[1] == 1 else ("", "")
        figure = Figure([dots], Bounds.around(places), x_name, y_name, caption, ratio=canvas_ratio(experiment))
        figures.insert(0, TitledFigure("Bias² + noise", figure))
    return figures


def _bias_and_variance(context: StudyContext) -> Progress:
    validator = context.validator
    experiment = context.experiment
    rungs = context.ladder(10)
    methods = rungs.methods(context.method)
    known = experiment.truth is not None
    means = np.full((4, len(methods)), np.nan)
    fits = context.memo.get("fits", context.method, lambda: list(resampled_fits(validator, context.method, _FITS)))
    maps = context.memo.get("maps", context.method, lambda: _maps(context, fits, decompose(validator, fits)))
    raster = raster_for(experiment, context.view.window, 90)
    estimates = np.array([estimates_over(experiment, raster, trained, context.picked) for trained, _ in fits])
    overlay = [Line(outline(experiment, raster, each), "fourth", 0.35) for each in estimates]
    overlay.append(Line(outline(experiment, raster, estimates.mean(axis=0)), "fourth", width=3))

    def draw_result() -> StudyResult:
        bias, variance, noise, measured = means
        named: list[Curve] = [
            ("error", "ink", measured),
            ("bias²" if known else "bias² + noise", "second", bias),
            ("variance", "accent", variance),
            ("noise", "muted", noise),
        ]
        figure = against_parameter(context, rungs, named, "squared error")
        caption = f"Purple: {len(fits)} {'fresh' if known else 'bootstrap'} fits and their mean"
        if experiment.points.classes:
            caption += "; errors of probabilities" if fits[0][0].has_probabilities else "; answers count as certain"
        title = "Decomposition" if known else "By the bootstrap"
        return StudyResult([TitledFigure(title, replace(figure, caption=caption), 5), *maps], overlay)

    def mean_parts(method: Method) -> list[float]:
        try:
            parts = decompose(validator, list(resampled_fits(validator, method, _FITS)))
        except InputError:
            return [np.nan] * 4
        return [
            max(parts.bias.mean(), 0),
            parts.variance.mean(),
            np.nan if parts.noise is None else parts.noise.mean(),
            parts.measured.mean(),
        ]

    yield 0.05, draw_result
    for place, method in enumerate(methods):
        means[:, place] = validator.kept(("decomposition", method), partial(mean_parts, method))
        yield (place + 1) / len(methods), draw_result


BIAS_AND_VARIANCE = Study("Bias and variance", _bias_and_variance, lambda experiment: [parameter_menu(experiment)])
