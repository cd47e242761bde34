"""An estimator on many fresh samples of growing size: its bias, its spread and its consistency."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.tasks import DENSITY, REGRESS
from mllab.base.words import number, subscript
from mllab.data.distributions import Oval
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.population import fresh_points
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Mark, xy
from mllab.model.method import Method
from mllab.scene.studies.study import Menu, Progress, Study, StudyContext, StudyResult, TitledFigure
from mllab.schools.bayesianism.gaussian import Gaussian
from mllab.schools.common.drawings import curves

_MOMENT_SIZES = (2, 3, 5, 10, 20, 50, 200)
_MOMENT_SAMPLES = 2000
_WEIGHT_SIZES = (5, 10, 20, 50, 200)
_WEIGHT_SAMPLES = 100
_SAMPLES_AT_ONCE = 50
_BINS = 40


class SampleStatistic(NamedTuple):
    name: str
    ink: Ink
    estimates: Callable[[int], Floats]
    """This function gives one estimate from each fresh sample of the given size."""


class Quantity(NamedTuple):
    name: str
    truth: float
    sizes: tuple[int, ...]
    estimators: list[SampleStatistic]
    """The estimator that the method's settings choose comes first."""


def _mean_or_variance(context: StudyContext) -> Quantity:
    experiment = context.experiment
    own = context.method
    if not isinstance(own, Gaussian):
        raise InputError(f"This study estimates a mean or a variance. Choose the method {Gaussian.name}.")
    if own.covariance == "spherical":
        raise InputError("A spherical Gaussian has no variance for one feature. Choose another covariance.")
    if not (context.validator.sample.only_scaled and context.validator.sample.scaler.changes_nothing):
        raise InputError("The truth is known for the features as they are. Turn their preparation off.")
    assert experiment.truth
    kind = context.choices["of"][:-1]
    feature = int(context.choices["of"][-1]) - 1

    def drawn() -> Floats:
        pool = fresh_points(experiment, _MOMENT_SIZES[-1] * _MOMENT_SAMPLES, 1).X[:, feature]
        # A generator lists its groups one after another.
        return np.random.default_rng(experiment.seed).permutation(pool).reshape(-1, _MOMENT_SAMPLES)

    pool = context.validator.kept(("samples", feature), drawn)
    first, *others = experiment.truth.distributions
    mean = pool.mean()
    variance = pool.var()
    if isinstance(first, Oval) and not others:
        mean = first.mean[feature]
        variance = first.covariance[feature, feature]

    def estimates(method: Gaussian, size: int) -> Floats:
        # A diagonal Gaussian estimates each column alone, so one fit serves many samples.
        columns = np.hsplit(pool[:size], _MOMENT_SAMPLES // _SAMPLES_AT_ONCE)
        fits = [method.estimated(X, np.ones(_SAMPLES_AT_ONCE)) for X in columns]
        return np.concatenate([fit.means[0] if kind == "mean" else fit.whiteners[0].diagonal() ** -2 for fit in fits])

    def estimator(name: str, ink: Ink, estimate: str, variance: str) -> SampleStatistic:
        method = replace(own, covariance="diagonal", estimate=estimate, variance=variance)
        return SampleStatistic(name, ink, partial(estimates, method))

    every = [estimator("MLE", "ink", "mle", "biased"), estimator("MAP", "accent", "map", "biased")]
    if kind == "variance":
        every.append(estimator("unbiased", "second", "mle", "unbiased"))
    if own.estimate == "map":
        present = every.pop(1)
    elif own.variance == "unbiased" and kind == "variance":
        present = every.pop(2)
    else:
        present = every.pop(0)
    estimators = [present, *every] if context.choices["beside"] == "others" else [present]
    return Quantity(kind, float(mean if kind == "mean" else variance), _MOMENT_SIZES, estimators)


def _weights_of(function: Callable[[Floats], Floats], X: Floats, complaint: str) -> Floats:
    """Return the intercept and the slopes of a function that is linear over X."""
    design = np.column_stack([np.ones(len(X)), X])
    values = function(X)[:, 0]
    weights: Floats = np.linalg.lstsq(design, values, rcond=None)[0]
    if not np.allclose(design @ weights, values, atol=1e-6):
        raise InputError(complaint)
    return weights


def _weight(context: StudyContext) -> Quantity:
    experiment = context.experiment
    validator = context.validator
    place = int(context.choices["of"][-1])
    assert experiment.truth
    if experiment.extras.count:
        raise InputError("The true weights are those of the generator's own features. Remove the extra ones.")
    X = fresh_points(experiment, 50, 0).X
    truth = _weights_of(experiment.truth.truth, X, "This truth has no weights. Generate a line or a plane.")
    complaint = "This model is not linear in the features. Choose a linear model of degree 1."
    _weights_of(context.fitted(context.method).scores, X, complaint)
    pool = validator.kept("samples", lambda: fresh_points(experiment, _WEIGHT_SIZES[-1] * _WEIGHT_SAMPLES, 1))

    def estimates(method: Method, size: int) -> Floats:
        rows = np.arange(len(pool)).reshape(_WEIGHT_SAMPLES, -1)[:, :size]
        samples = (replace(pool, X=pool.X[some], y=pool.y[some], tickets=np.ones(size)) for some in rows)
        fits = (validator.fit(method, sample.labelled, sample) for sample in samples)
        return np.array([_weights_of(fit.scores, X, complaint)[place] for fit in fits])

    estimator = SampleStatistic("estimate", "ink", partial(estimates, context.method))
    return Quantity(f"w{subscript(place)}", float(truth[place]), _WEIGHT_SIZES, [estimator])


def _by_size(figure: Figure, sizes: tuple[int, ...], caption: str, columns: dict[str, Floats]) -> Figure:
    """Space the sizes evenly along the figure. The columns may be shorter than the sizes, while work goes on."""
    done = len(next(iter(columns.values())))
    return replace(
        figure,
        window=figure.window._replace(left=-0.55, right=len(sizes) - 0.45),
        x_label="objects ℓ",
        x_ticks=list(enumerate(map(str, sizes))),
        caption=caption,
        numbers={"objects": np.array(sizes[:done]), **columns},
    )


def _level(height: float, quantity: Quantity) -> Line:
    return Line(xy([-1, len(quantity.sizes)], height), "truth", width=1.4, dashed=True)


def _histograms(quantity: Quantity, estimates: Floats) -> Figure:
    """`estimates` has shape (sizes, samples). The view holds the middle 96% of each size's."""
    ends = np.append(np.quantile(estimates, [0.02, 0.98], axis=1), quantity.truth)
    bottom, top = round_range(ends.min(), ends.max() + 1e-6)
    name, ink, _ = quantity.estimators[0]
    means = estimates.mean(axis=1)
    marks: list[Mark] = []
    for place, values in enumerate(estimates):
        counts, edges = np.histogram(values, np.linspace(bottom, top, _BINS + 1))
        half = np.repeat(0.44 * counts / counts.max(), 2)
        heights = np.repeat(edges, 2)[1:-1]
        marks.append(Area(np.vstack([xy(place - half, heights), xy(place + half, heights)[::-1]]), ink, 0.3))
    marks += [_level(quantity.truth, quantity), Dots(xy(np.arange(len(means)), means), ink, size=7)]
    legend: list[tuple[str, Ink]] = [(name, ink), (f"truth {number(quantity.truth)}", "truth")]
    low, middle, high = np.quantile(estimates, [0.05, 0.5, 0.95], axis=1)
    columns = {"mean": means, "truth": np.full(len(means), quantity.truth), "5%": low, "median": middle, "95%": high}
    figure = Figure(marks, Bounds(0, 1, bottom, top), y_label=quantity.name, legend=legend)
    return _by_size(figure, quantity.sizes, f"{estimates.shape[1]:,} samples each", columns)


def _summary(quantity: Quantity, values: Floats, y_label: str, caption: str) -> Figure:
    """`values` has shape (sizes, estimators)."""
    named = [(name, ink, column) for (name, ink, _), column in zip(quantity.estimators, values.T, strict=True)]
    figure = curves(np.arange(len(values)), named, "", y_label)
    figure = _by_size(figure, quantity.sizes, caption, {name: column for name, _, column in named})
    # These figures are narrow.
    return replace(figure, x_ticks=(figure.x_ticks or [])[::2], legend=figure.legend if len(named) > 1 else ())


def _sampling_distribution(context: StudyContext) -> Progress:
    if not context.experiment.truth:
        raise InputError("Fresh samples need a known truth. Generate the points, and leave them unedited.")
    quantity = _mean_or_variance(context) if context.method.task == DENSITY else _weight(context)
    found: list[list[Floats]] = []

    def draw_result() -> StudyResult:
        estimates = np.array(found)
        misses = estimates - quantity.truth
        error = _summary(quantity, np.sqrt((misses**2).mean(axis=2)), "root mean square", "√(bias² + spread²)")
        bias = _summary(quantity, misses.mean(axis=2), "mean − truth", "How far off on average")
        spread = _summary(quantity, estimates.std(axis=2), "standard deviation", "From sample to sample")
        # Chance alone moves an unbiased mean a little, and a tight axis would make that look large.
        reach = 0.5 * error.window.top
        window = bias.window._replace(bottom=min(bias.window.bottom, -reach), top=max(bias.window.top, reach / 2))
        return StudyResult(
            [
                TitledFigure("Estimates", _histograms(quantity, estimates[:, 0]), 4),
                TitledFigure("Bias", replace(bias, marks=[_level(0, quantity), *bias.marks], window=window), 3),
                TitledFigure("Spread", spread, 3),
                TitledFigure("Error", error, 3),
            ]
        )

    for size in quantity.sizes:
        key = ("estimates", context.method, context.choices["of"], size)
        found.append([context.validator.kept((key, name), partial(run, size)) for name, _, run in quantity.estimators])
        yield len(found) / len(quantity.sizes), draw_result


def _menus(experiment: Experiment) -> list[Menu]:
    features = range(1, min(experiment.points.X.shape[1], 2) + 1)
    if experiment.method.task == REGRESS:
        return [Menu("of", "Of", {**{f"w{j}": f"Weight w{subscript(j)}" for j in features}, "w0": "Intercept w₀"})]
    moments = {f"{kind}{j}": f"{kind.title()} of x{subscript(j)}" for kind in ("variance", "mean") for j in features}
    return [Menu("of", "Of", moments), Menu("beside", "Beside", {"others": "Other estimators", "none": "Nothing"})]


SAMPLING_DISTRIBUTION = Study("Estimator", _sampling_distribution, _menus, tasks=(REGRESS, DENSITY))
