"""Other runs go down the present criterion: those that the user pinned, or the optimisers of a race."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mllab.base.errors import InputError
from mllab.base.words import number
from mllab.evaluation.run import Run
from mllab.figures.marks import Ink, Role
from mllab.model.method import Method
from mllab.model.protocols import Parametric
from mllab.optimisers.descent import Descent
from mllab.optimisers.fair_rate import TRIAL_UPDATES, fair_rate
from mllab.optimisers.update_rules import ADAM, MOMENTUM, PLAIN
from mllab.scene.context import RenderContext
from mllab.schools.common.descent_settings import GRADIENT_OPTIMISERS, DescentSettings
from mllab.schools.common.weighted_model import WeightedModel

RIVAL_INKS: tuple[Role, ...] = ("second", "third", "fourth", "fifth")
# Each has a rule and a batch. Only SGD draws objects, so that the others differ by their rules alone.
_RACERS = {"GD": (PLAIN, 0), "SGD": (PLAIN, 1), "Momentum": (MOMENTUM, 0), "Adam": (ADAM, 0)}
_MEMORY = 0.9


class Runner(NamedTuple):
    name: str
    ink: Ink
    model: Parametric


def is_racing(context: RenderContext) -> bool:
    return context.experiment.racing and isinstance(context.model, WeightedModel)


def rivals(context: RenderContext) -> list[Runner]:
    """Give each rival at the end of its run."""
    if is_racing(context):
        named = context.memo.get("race", context.run.timeline.last.step, lambda: _race(context))
    else:
        named = context.memo.get("rivals", context.experiment.pinned, lambda: _pinned_runs(context))
    return [Runner(name, ink, model) for ink, (name, model) in zip(RIVAL_INKS, named, strict=False)]


def runners(context: RenderContext) -> list[Runner]:
    """Give the rivals and then the user's own run, at the timeline's step. At its end every run is whole."""
    model = context.model
    assert isinstance(model, Parametric)
    others = rivals(context)
    if model.step < context.run.timeline.last.step:
        others = [each._replace(model=replace(each.model, step=min(model.step, each.model.step))) for each in others]
    name = _optimiser_name(context.experiment.method) if others else ""
    return [*others, Runner(f"your {name}" if is_racing(context) else name, "ink", model)]


def ball_sizes(everyone: list[Runner], least: float) -> list[float]:
    """Each ball is painted over a larger one, so that all are seen where they meet."""
    return [least + 2.2 * later for later in reversed(range(len(everyone)))]


def _race(context: RenderContext) -> list[tuple[str, Parametric]]:
    """All start where the user's own descent does, and take as many steps."""
    last = context.run.timeline.last
    assert isinstance(last, WeightedModel)
    own = last.trail.descent or Descent(last.problem)
    start = last.trail.weights_at(own.first_step)
    steps = max(last.step - own.first_step, 1) if last.trail.descent and not last.trail.diverged else TRIAL_UPDATES
    named: list[tuple[str, Parametric]] = []
    for name, (rule, batch) in _RACERS.items():
        descent = replace(own, rule=rule, batch=batch, memory=_MEMORY, decay=0.0)
        rate = context.memo.get(f"rate of {name}", None, partial(fair_rate, descent, start, context.check_in))
        for trail in replace(descent, rate_from=[(0, rate)]).trails(start, steps):
            context.check_in()
            racer = replace(last, step=trail.last_step, trail=trail)
        named.append((f"{name} h={number(rate)}", racer))
    return named


def _pinned_runs(context: RenderContext) -> list[tuple[str, Parametric]]:
    """Run each pinned optimiser on the present criterion."""
    method = context.experiment.method
    runs = []
    for pinned in context.experiment.pinned:
        if not (isinstance(method, DescentSettings) and isinstance(pinned, type(method))):
            continue
        try:
            timeline = Run(replace(context.experiment, method=method.optimised_like(pinned))).timeline
        except InputError:
            # It does not suit this criterion, as Newton's method does not suit a kink.
            continue
        while not timeline.finished:
            context.check_in()
            timeline.advance()
        assert isinstance(timeline.last, Parametric)
        runs.append((_optimiser_name(pinned), timeline.last))
    return runs


def _optimiser_name(method: Method) -> str:
    key: str = method.settings()["optimiser"]
    return GRADIENT_OPTIMISERS.get(key, key.capitalize())
