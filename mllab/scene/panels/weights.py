"""These panels show the weights as bars, along the regularisation path, and as a table of steps."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.words import counted, number, scaling_note, weighted_sum
from mllab.criteria.regularisers import NONE
from mllab.criteria.risk import COUNT
from mllab.figures.figure import Figure, Listing, round_range
from mllab.figures.marks import Area, Bounds, Dots, Ink, Line, Role, Text, rectangles, xy
from mllab.figures.ticks import log_ticks
from mllab.model.model import Model
from mllab.model.protocols import Parametric
from mllab.model.view import WeightsView, weights_view
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.newton import Newton
from mllab.optimisers.problem import PENALISED, Problem
from mllab.scene.context import RenderContext
from mllab.schools.common.drawings import curves
from mllab.schools.common.weighted_model import WeightedModel

_MOST_NAMED = 12
_MOST_COLUMNS = 10
_MOST_ON_A_PATH = 100
_ROWS = 30
_MOST_WRITTEN = 6
_MOST_IN_A_FORMULA = 3
_INKS: tuple[Role, ...] = ("ink", "accent", "second", "third", "fourth", "fifth", "muted")


def has_users_units(model: Model) -> bool:
    """Tell whether the features were scaled, and the weights can be told without that."""
    return (
        isinstance(model, Parametric)
        and bool(model.sample.scaler.name)
        and weights_view(model).linear_weights() is not None
    )


def weight_bars(context: RenderContext) -> Figure:
    """Draw the weights in the user's units, where the model is linear in the features."""
    model = context.model
    last = context.run.timeline.last
    if not has_users_units(model):
        return scaled_weight_bars(context)
    assert isinstance(model, Parametric)
    assert isinstance(last, Parametric)
    view = weights_view(model)
    matrix = _in_users_units(view)
    final = matrix if last.failure else _in_users_units(weights_view(last))
    terms = ["intercept", *model.sample.feature_names]
    figure = _bars(matrix.ravel(), final.ravel(), view.for_each_output(terms))
    if matrix.shape[1] > 1:
        figure = _coloured_by_class(figure, matrix, terms, context.run.classes)
    caption = f"{figure.caption}, in the features' own units"
    if not model.sample.classes and len(matrix) <= _MOST_IN_A_FORMULA:
        name = context.experiment.points.target_name or "a"
        formula = weighted_sum(matrix[:, 0], ["", *model.sample.feature_names])
        if isinstance(model, WeightedModel) and model.risk.form == COUNT:
            formula = f"exp({formula})"
        caption = f"{name} = {formula}, in the features' own units"
    return replace(figure, caption=caption)


def scaled_weight_bars(context: RenderContext) -> Figure:
    """Draw the weights as training sees them."""
    model = context.model
    last = context.run.timeline.last
    assert isinstance(model, Parametric)
    assert isinstance(last, Parametric)
    view = weights_view(model)
    free = view.free_weights
    terms = view.weight_terms()
    weights = model.weights[free]
    figure = _bars(weights, weights if last.failure else last.weights, [terms[j] for j in free])
    return with_scaling_named(figure, view.feature_scaling)


def with_scaling_named(figure: Figure, scaling: str) -> Figure:
    """Name the scaling in the caption, and in a last column of the exported numbers."""
    if not (scaling and figure.numbers):
        return figure
    rows = len(next(iter(figure.numbers.values())))
    numbers = {**figure.numbers, "scaling of features": np.full(rows, scaling)}
    return replace(figure, caption=figure.caption + scaling_note(scaling), numbers=numbers)


def _in_users_units(view: WeightsView[Parametric]) -> Floats:
    matrix = view.linear_weights()
    assert matrix is not None
    unscaled = view.sample.scaler.unscaled_weights(matrix)
    # An intercept of zero comes out as a difference of large numbers, with only their rounding left.
    unscaled[0, np.abs(unscaled[0]) < 1e-12 * np.abs(matrix[0])] = 0
    return unscaled


def _coloured_by_class(figure: Figure, matrix: Floats, terms: Sequence[str], classes: Ints) -> Figure:
    """Each feature has a bar for every class, in the canvas's colours, and is named once."""
    places = np.arange(matrix.size).reshape(matrix.shape)
    bars = [_bar_area(places[:, k], matrix[:, k], ink) for k, ink in enumerate(classes.tolist())]
    marks = [*bars, *(mark for mark in figure.marks if not isinstance(mark, Area))]
    if len(terms) > _MOST_NAMED:
        return replace(figure, marks=marks)
    ticks = list(zip(places.mean(axis=1).tolist(), terms, strict=True))
    return replace(figure, marks=marks, x_ticks=ticks, x_label="feature, with a bar for each class")


def _bar_area(places: Ints, weights: Floats, ink: Ink) -> Area:
    return Area(rectangles(xy(places - 0.38, 0), xy(places + 0.38, weights)), ink, crisp=True)


def _bars(weights: Floats, final: Floats, terms: Sequence[str]) -> Figure:
    """The axis holds the `final` weights too, so that it stands still while training plays."""
    places = np.arange(len(weights))
    zero = weights == 0
    extremes = np.append(weights, final)
    window = Bounds(-0.7, len(weights) - 0.3, *round_range(extremes.min(initial=0), extremes.max(initial=0)))
    marks = [
        _bar_area(places, weights, "terrain"),
        Line(xy([window.left, window.right], 0), "muted"),
        Dots(xy(places[zero], 0), "accent", size=6),
    ]
    if len(weights) <= _MOST_WRITTEN:
        # Beside a large intercept, a slope's bar may be too low to read.
        tops = xy(places, np.maximum(weights, 0))
        marks += [Text(top[None], text=number(value), anchor="above") for top, value in zip(tops, weights, strict=True)]
        headroom = extremes.max(initial=0) + 0.25 * window.size[1]
        window = window._replace(top=round_range(window.bottom, headroom)[1])
    ticks = list(enumerate(terms)) if len(weights) <= _MOST_NAMED else None
    caption = counted(len(weights), "weight")
    if zero.any():
        caption += f", {zero.sum()} of them exactly zero"
    numbers = {"feature": np.array(terms), "weight": weights}
    x_label = "feature" if ticks else "weight's number"
    return Figure(marks, window, x_label, "weight", caption, x_ticks=ticks, numbers=numbers)


def has_regularisation_path(model: Model) -> bool:
    if not isinstance(model, WeightedModel) or isinstance(model.problem, JointProblem):
        return False
    return len(model.problem.sizes) == 2 and not model.problem.dual and model.problem.regulariser != NONE


def optimal_path(problem: Problem, check_in: Callable[[], None]) -> tuple[Floats, Floats]:
    """Give values of τ, and the optimal weights at each."""
    if len(problem.roles) > _MOST_ON_A_PATH:
        raise InputError(f"The path is drawn for up to {_MOST_ON_A_PATH} weights.")
    taus = np.geomspace(10, 1e-5, 31)
    weights = np.zeros(len(problem.roles))
    path = []
    for tau in taus:
        check_in()
        weights = Newton(replace(problem, tau=float(tau))).optimum(weights)
        path.append(weights)
    return taus[::-1], np.array(path[::-1])


def regularisation_path(context: RenderContext) -> Figure:
    model = context.model
    assert isinstance(model, WeightedModel)
    view = weights_view(model)
    problem = model.problem
    terms = view.weight_terms()
    taus, path = context.memo.get("path", None, lambda: optimal_path(problem, context.check_in))
    shown = np.flatnonzero(problem.roles == PENALISED).tolist()
    named: list[tuple[str, Ink, Floats]] = [
        (terms[j] if len(shown) <= 5 else "", _INKS[t % len(_INKS)], path[:, j]) for t, j in enumerate(shown)
    ]
    now = float(np.log10(problem.tau)) if problem.tau else None
    figure = curves(np.log10(taus), named, "τ", "weight", now)
    ticks = log_ticks(taus.min(), taus.max())
    numbers = {"τ": taus} | {f"weight of {terms[j]}": path[:, j] for j in shown}
    figure = replace(figure, caption="The weights that exact finds at each τ", x_ticks=ticks, numbers=numbers)
    return with_scaling_named(figure, view.feature_scaling)


def step_table(context: RenderContext) -> Listing:
    """List the latest steps, each with all that is needed to check it by hand."""
    model = context.model
    sample = context.run.sample
    assert isinstance(model, Parametric)
    view = weights_view(model)
    free = view.free_weights
    names = {j: view.weight_names[j] for j in free[:_MOST_COLUMNS]}
    rows = []
    objects = []
    for step in range(model.step, max(model.step - _ROWS, -1), -1):
        earlier = context.run.timeline.at(step)
        assert isinstance(earlier, Parametric)
        batch = view.objects_used(step, step) if step else np.empty((1, 0), dtype=np.int64)
        single = batch.item() if batch is not None and batch.size == 1 else None
        argument, gradient = view.step_details(step) if step else (None, None)
        row = {"step": str(step)}
        if step:
            row["object"] = "all" if batch is None else ", ".join(map(str, sample.rows[batch[0, :4]] + 1))
            if batch is not None and batch.size > 4:
                row["object"] += ", …"
        if argument is not None:
            row["margin" if sample.classes else "residual"] = number(argument, 5)
        row |= {name: number(earlier.weights[j], 5) for j, name in names.items()}
        if gradient is not None:
            row |= {f"∂/∂{name}": number(gradient[j], 5) for j, name in names.items()}
        if single is not None and sample.features <= _MOST_COLUMNS:
            row |= {f"x{j + 1}": number(value, 5) for j, value in enumerate(sample.X[single])}
            row["y"] = sample.classes[sample.y[single]] if sample.classes else number(sample.y[single], 5)
        rows.append(row)
        objects.append(-1 if single is None else int(sample.rows[single]))
    header = list(dict.fromkeys(name for row in rows for name in row))
    cells = [[row.get(name, "") for name in header] for row in rows]
    caption = "Newest first; weights after the step" + scaling_note(model.sample.scaler.name)
    if len(free) > len(names):
        caption += f"; the first {len(names)} of {len(free):,}"
    return Listing(header, cells, caption, kind="object", numbers=objects)
