"""The weights as bars, along the regularisation path, and as a table of steps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.contract.drawings import curves
from mllab.contract.figures import Figure, Listing, round_range
from mllab.contract.marks import Area, Dots, Ink, Line, Role, Window, rectangles, xy
from mllab.contract.model import Model
from mllab.contract.protocols import Parametric
from mllab.criteria.regularisers import NONE
from mllab.errors import InputError
from mllab.optimisers.joint_problem import JointProblem
from mllab.optimisers.newton import Newton
from mllab.optimisers.problem import PENALISED, Problem
from mllab.optimisers.weighted_model import WeightedModel
from mllab.scene.moment import Moment
from mllab.words import counted, number

_MOST_NAMED, _MOST_COLUMNS, _MOST_ON_A_PATH, _ROWS = 12, 10, 100, 30
_INKS: tuple[Role, ...] = ("ink", "accent", "second", "third", "fourth", "fifth", "muted")


def weight_bars(moment: Moment) -> Figure:
    model, last = moment.model, moment.run.timeline.last
    assert isinstance(model, Parametric)
    assert isinstance(last, Parametric)
    free = model.free_weights
    weights = model.weights[free]
    places, zero = np.arange(len(weights)), weights == 0
    extremes = np.append(weights, weights if last.failure else last.weights)
    window = Window(-0.7, len(weights) - 0.3, *round_range(extremes.min(initial=0), extremes.max(initial=0)))
    marks = [
        Area(rectangles(xy(places - 0.38, 0), xy(places + 0.38, weights)), "terrain", crisp=True),
        Line(xy([window.left, window.right], 0), "muted"),
        Dots(xy(places[zero], 0), "accent", size=6),
    ]
    ticks = [(place, model.weight_terms()[j]) for place, j in enumerate(free)] if len(weights) <= _MOST_NAMED else None
    caption = counted(len(weights), "weight") + f", {zero.sum()} of them exactly zero" * bool(zero.any())
    numbers = {"feature": np.array(model.weight_terms())[free], "weight": weights}
    x_label = "feature" if ticks else "weight's number"
    return Figure(marks, window, x_label, "weight", caption, x_ticks=ticks, numbers=numbers)


def has_regularisation_path(model: Model) -> bool:
    if not isinstance(model, WeightedModel) or isinstance(model.problem, JointProblem):
        return False
    return len(model.problem.sizes) == 2 and not model.problem.dual and model.problem.regulariser != NONE


def optimal_path(problem: Problem, check_in: Callable[[], None]) -> tuple[Floats, Floats]:
    """Values of τ, and the optimal weights at each."""
    if len(problem.roles) > _MOST_ON_A_PATH:
        raise InputError(f"The path is drawn for up to {_MOST_ON_A_PATH} weights.")
    taus = np.geomspace(10, 1e-5, 31)
    weights, path = np.zeros(len(problem.roles)), []
    for tau in taus:
        check_in()
        weights = Newton(replace(problem, tau=float(tau))).optimum(weights)
        path.append(weights)
    return taus[::-1], np.array(path[::-1])


def regularisation_path(moment: Moment) -> Figure:
    model = moment.model
    assert isinstance(model, WeightedModel)
    problem, terms = model.problem, model.weight_terms()
    taus, path = moment.memo.get("path", None, lambda: optimal_path(problem, moment.check_in))
    shown = np.flatnonzero(problem.roles == PENALISED).tolist()
    named: list[tuple[str, Ink, Floats]] = [
        (terms[j] * (len(shown) <= 5), _INKS[t % len(_INKS)], path[:, j]) for t, j in enumerate(shown)
    ]
    now = float(np.log10(problem.tau)) if problem.tau else None
    figure = curves(np.log10(taus), named, "τ", "weight", now)
    ticks = [(float(power), f"{10.0**power:g}") for power in (-4, -2, 0)]
    numbers = {"τ": taus} | {f"weight of {terms[j]}": path[:, j] for j in shown}
    return replace(figure, caption="The weights that exact finds at each τ", x_ticks=ticks, numbers=numbers)


def step_table(moment: Moment) -> Listing:
    """The latest steps, each with all that is needed to check it by hand."""
    model, sample = moment.model, moment.run.sample
    assert isinstance(model, Parametric)
    timeline, names = moment.run.timeline, {j: model.weight_names[j] for j in model.free_weights[:_MOST_COLUMNS]}
    rows, objects = [], []
    for step in range(model.step, max(model.step - _ROWS, -1), -1):
        earlier = timeline.at(step)
        assert isinstance(earlier, Parametric)
        batch = model.objects_used(step, step) if step else np.empty((1, 0), dtype=np.int64)
        single = batch.item() if batch is not None and batch.size == 1 else None
        argument, gradient = model.step_details(step) if step else (None, None)
        row = {"step": str(step)}
        if step:
            row["object"] = "all" if batch is None else ", ".join(map(str, sample.rows[batch[0, :4]] + 1))
            row["object"] += ", …" * (batch is not None and batch.size > 4)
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
    caption = "Newest first; weights after the step"
    if len(model.free_weights) > len(names):
        caption += f"; the first {len(names)} of {len(model.free_weights):,}"
    return Listing(header, cells, caption, kind="object", numbers=objects)
