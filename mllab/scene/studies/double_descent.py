"""The error and the weights' norm against the number of random features, past the interpolation threshold."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.evaluation.double_descent import (
    Fit,
    feature_counts,
    finer_and_fainter,
    fits_on,
    interpolation_threshold,
    peak_of,
)
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, nothing_to_show
from mllab.figures.marks import Area, Bounds, Line, Mark, Text, rectangles, ring, xy
from mllab.figures.ticks import log_ticks
from mllab.model.measures import usual_measure
from mllab.model.trained import Trained
from mllab.scene.backdrop import backdrop_marks, exact_backdrop
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, canvas_ratio, home_window
from mllab.scene.point_marks import point_marks, usual_size
from mllab.scene.studies.study import Curve, Menu, Progress, Study, StudyContext, StudyResult, TitledFigure
from mllab.schools.common.drawings import curves, with_marks

_DRAWS = 5
_FEWEST_POINTS = 5
_MOST_TESTED = 1000
_PENALTY = Menu("ridge", "Penalty", {tau: f"τ = {tau}" for tau in ("0.3", "3", "0.001", "0.000001")})
_SIZE = Menu("most_points", "Points", {size: f"Up to {size} points" for size in ("300", "100", "30")})
_X_LABEL = "random features"


def _middle(fits: list[Fit]) -> Fit:
    """Choose the draw with the median test error."""
    return sorted(fits, key=lambda fit: fit.test_error)[len(fits) // 2]


def _against_counts(
    counts: Ints, threshold: int, named: list[Curve], y_label: str, extent: tuple[float, float] | None
) -> Figure:
    """Plot curves over a logarithmic axis. With an extent the upright one is so too, and zero lies below it."""
    xs = np.log10(counts)
    figure = curves(xs, named, _X_LABEL, y_label)
    if extent:
        low, high = np.log10(extent)
        room = (high - low) / 25
        logs: list[Curve] = [(name, ink, np.log10(np.maximum(ys, extent[0] / 1000))) for name, ink, ys in named]
        window = figure.window._replace(bottom=low - room, top=high + room)
        figure = replace(curves(xs, logs, _X_LABEL, y_label), window=window, y_ticks=log_ticks(*extent))
    # The threshold's name stands above the peak.
    window = figure.window._replace(top=figure.window.top + 0.2 * figure.window.size[1])
    at = np.log10(threshold)
    under: list[Mark] = [
        Area(rectangles(xy(at, window.bottom), window.high[None]), "muted", 0.08),
        Line(xy(at, [window.bottom, window.top]), "muted", dashed=True),
    ]
    name = Text(xy(at, window.top), "muted", text=f"threshold {threshold}", anchor="below", boxed=True)
    return replace(
        figure,
        marks=[*under, *figure.marks, name],
        window=window,
        x_label=f"{_X_LABEL} in a least-squares fit",
        x_ticks=[(float(power), f"{10**power}") for power in range(int(xs[-1]) + 1) if power >= xs[0]],
        numbers={_X_LABEL: counts} | {name: ys for name, _, ys in named},
    )


def _extent(*values: Floats) -> tuple[float, float]:
    positive = np.concatenate(values)
    positive = positive[positive > 0]
    low, high = (float(positive.min()), float(positive.max())) if positive.size else (1.0, 1.0)
    return low / 3, max(high, 3 * low)


def _verdict(context: StudyContext, counts: Ints, threshold: int, test: Floats, penalised: Floats, rise: float) -> str:
    text = usual_measure(context.method.task).text
    peak = peak_of(test, counts, threshold, rise)
    if peak is None:
        at_threshold = test[counts == threshold][0]
        return (
            f"No clear peak on these points: at best {text(test.min())}, {text(at_threshold)} at the threshold, "
            f"{text(test[-1])} at the end."
        )
    cure = "removes the peak" if peak_of(penalised, counts, threshold, rise) is None else "is too weak to remove it"
    return (
        f"Test error falls to {text(test[:peak].min())}, peaks at {text(test[peak])}, "
        f"and falls again to {text(test[-1])}. The penalty {cure}."
    )


def _map_marks(experiment: Experiment, trained: Trained, window: Bounds) -> list[Mark]:
    """Every pixel is computed, since waves hide between coarse samples. In a slice that is slow, so they are fewer."""
    plane = Plane(experiment, trained.model.sample, trained.classes)
    view = ViewState(window, (400, 320) if plane.is_whole else (90, 72), band=False)
    *_, backdrop = exact_backdrop(plane, trained.model, view)
    assert backdrop
    regions, *lines = backdrop_marks(backdrop)
    return [regions, *(replace(line, opacity=0.6 * line.opacity) for line in lines)]


def _curve_marks(experiment: Experiment, trained: Trained, window: Bounds) -> list[Mark]:
    """The curve is drawn through its value at each training point, since its finest spikes fall between pixels."""
    xs = np.union1d(np.linspace(window.left, window.right, 400), experiment.points.places[experiment.training, 0])
    xs = xs[~np.isnan(xs)]
    near = window.zoomed(3)
    ys = np.clip(trained.answers(experiment.features_at(xy(xs, 0))), near.bottom, near.top)
    return [Line(xy(xs, ys), "ink", 0.75)]


def _picture(experiment: Experiment, trained: Trained) -> Figure:
    window = home_window(experiment)
    draw = _curve_marks if experiment.points.is_curve else _map_marks
    dots = point_marks(experiment, with_test=False, size=0.65 * usual_size(experiment))
    return Figure([*draw(experiment, trained, window), *dots], window, ratio=canvas_ratio(experiment))


def _double_descent(context: StudyContext) -> Progress:
    validator = context.validator
    if validator.is_balanced:
        raise InputError("Double descent is about fitting every object exactly, each once. Turn Rebalance off.")
    points = validator.points
    chosen = validator.thinned(validator.training, int(context.choices["most_points"]))
    tested = validator.thinned(validator.testing, _MOST_TESTED)
    sample, classes = points.sample(chosen, context.experiment.preparation)
    threshold = interpolation_threshold(sample)
    if threshold < _FEWEST_POINTS or not tested.any():
        raise InputError(
            f"Double descent needs {_FEWEST_POINTS} different training points and a test point. Add or hold out points."
        )
    measure = usual_measure(context.method.task)
    counts = feature_counts(threshold)
    tau = float(context.choices["ridge"])
    notes = [
        f"On {used.sum():,} of the {every.sum():,} {part} points."
        for used, every, part in ((chosen, validator.training, "training"), (tested, validator.testing, "test"))
        if used.sum() < every.sum()
    ]
    # The pictures show only the points that were fitted.
    fitted = replace(context.experiment.points, tickets=chosen.astype(np.float64))
    pictured = replace(context.experiment, points=fitted, held_out=0.5, share_labelled=1.0)
    draws: list[list[list[Fit]]] = []

    def fit_draw(draw: int) -> list[list[Fit]]:
        features = finer_and_fainter(sample, counts[-1], np.random.default_rng([context.experiment.seed, draw]))
        return fits_on(features, sample, classes, (points.X[tested], points.y[tested]), counts, tau)

    def median(name: str, with_penalty: bool) -> Floats:
        values = [[getattr(pair[with_penalty], name) for pair in draw] for draw in draws]
        return np.asarray(np.median(values, axis=0))

    def picture(title: str, place: int) -> TitledFigure:
        fit = _middle([draw[place][0] for draw in draws])
        key = "double descent picture", len(sample), place
        figure = validator.kept(key, lambda: _picture(pictured, fit.trained))
        caption = f"{counts[place]:,} features: test {measure.text(fit.test_error)}"
        return TitledFigure(title, replace(figure, caption=caption))

    def draw_result() -> StudyResult:
        test = median("test_error", False)
        penalised = median("test_error", True)
        named: list[Curve] = [
            ("train", "ink", median("train_error", False)),
            ("test", "accent", test),
            ("test with penalty", "third", penalised),
        ]
        extent = None if sample.classes else _extent(test, penalised)
        errors = _against_counts(counts, threshold, named, measure.name, extent)
        norm = median("norm", False)
        named = [("no penalty", "accent", norm), ("penalty", "third", median("norm", True))]
        norms = _against_counts(counts, threshold, named, "norm of the weights", _extent(norm, named[1][2]))
        if len(draws) < _DRAWS:
            waiting = [TitledFigure("", nothing_to_show("…"))] * 3
            return StudyResult(
                [TitledFigure("Error", errors, 5), TitledFigure("Norm of the weights", norms, 4), *waiting]
            )

        # With few test points, a rise of two wrong answers may be chance.
        rise = max(0.03, 2 / tested.sum()) if sample.classes else 0.0
        peak = peak_of(test, counts, threshold, rise)
        before = int(test[counts < threshold].argmin())
        middle = int(counts.searchsorted(threshold)) if peak is None else peak
        places = [before, middle, len(counts) - 1]
        heights = test if extent is None else np.log10(np.maximum(test, extent[0]))
        errors = with_marks(errors, ring(xy(np.log10(counts), heights)[places], "accent", 11))
        caption = " ".join([_verdict(context, counts, threshold, test, penalised, rise), *notes])
        explanation = f"The norm is largest at {counts[norm.argmax()]:,} features."
        if norm[-1] < norm.max() / 2:
            explanation += " More features allow a shorter exact fit."
        titles = ("Before", "At threshold", "Far past") if peak is None else ("Before", "At the peak", "Far past")
        return StudyResult(
            [
                TitledFigure("Error", replace(errors, caption=caption), 5),
                TitledFigure("Norm of the weights", replace(norms, caption=explanation), 4),
                *map(picture, titles, places),
            ]
        )

    for draw in range(_DRAWS):
        draws.append(context.memo.get(f"double descent {draw}", (len(sample), tau), partial(fit_draw, draw)))
        yield len(draws) / _DRAWS, draw_result


DOUBLE_DESCENT = Study("Double descent", _double_descent, lambda experiment: [_PENALTY, _SIZE], takes_stage=True)
