"""The mean loss on training and test objects at each step."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import number
from mllab.data.rebalancing import AS_THEY_ARE, balanced_weights
from mllab.evaluation.run import Run
from mllab.figures.figure import Figure, round_range
from mllab.figures.marks import Ink, Line, Mark, ring, xy
from mllab.figures.ticks import log_ticks
from mllab.model.measures import LIKELIHOOD_LOSS
from mllab.model.protocols import Parametric
from mllab.model.unsupervised import Unsupervised
from mllab.model.view import weights_view
from mllab.scene.context import RenderContext
from mllab.scene.likelihood_curves import likelihood_curves
from mllab.scene.rivals import is_racing, rivals, runners
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.common.weighted_model import WeightedModel

_SCORES_AT_ONCE = 500_000
_WINNING_SHARE = 0.99


def staged_losses(run: Run) -> tuple[Ints, Floats]:
    """Return some steps of the run, and the loss of every scored point at each of them."""
    last = run.timeline.last
    X = run.X[run.scored]
    most = int(np.clip(_SCORES_AT_ONCE // (len(X) * run.sample.outputs), 12, 100))
    if run.sample.supervised and (staged := last.staged_scores(X, most)):
        steps, scores = staged
        return steps, last.losses(last.scores_or_prior(scores), run.scored_y)
    models = run.timeline.checkpoints(most if run.sample.supervised else min(most, 40))
    losses = [
        model.costs(X)
        if isinstance(model, Unsupervised)
        else model.losses(model.scores_or_prior(model.scores(X)), run.scored_y)
        for model in models
    ]
    return np.array([model.step for model in models]), np.array(losses)


def _race_criteria(context: RenderContext) -> tuple[Ints, Floats]:
    last = context.run.timeline.last
    assert isinstance(last, WeightedModel)
    models = [*(rival.model for rival in rivals(context)), last]
    return context.memo.get("race curves", last.step, lambda: _criteria_along(models))


def standing(context: RenderContext) -> str:
    """Say who is lowest at this step, or who has won by being the first to stay near the lowest end of any run."""
    steps, values = _race_criteria(context)
    values = np.where(np.isnan(values), np.inf, values)
    names = np.array([runner.name.split(" h=")[0] for runner in runners(context)])
    start = values[0, 0]
    end = values[:, -1].min()
    column = int(np.searchsorted(steps, context.model.step, side="right")) - 1
    if column < 1 or not end < start:
        return "All start from one place."
    is_down = values <= start - _WINNING_SHARE * (start - end)
    stays_down = np.logical_and.accumulate(is_down[:, ::-1], axis=1)[:, ::-1]
    finish = int(stays_down.any(axis=0).argmax())
    if finish > column:
        lowest = values[:, column].argmin()
        return f"Lowest at step {steps[column]:,}: {names[lowest]}, with Q = {number(values[lowest, column])}."
    winners = " and ".join(names[stays_down[:, finish]])
    return f"Won by {winners}: {_WINNING_SHARE:.0%} of the way down from step {steps[finish]:,}."


def _race_curves(context: RenderContext) -> Figure:
    """Plot the criterion of each optimiser in the race, and of the user's own run."""
    steps, values = _race_criteria(context)
    caption = f"{standing(context)} Each racer has its best rate h."
    named = [(runner.name, runner.ink, row) for runner, row in zip(runners(context), values, strict=True)]
    figure = curves(steps, named, "step", "Q", context.model.step, 1.3 * values[0, 0] or np.inf)
    # The runs differ most near the least Q, so the axis starts there, and a long fall gets a log scale.
    top = figure.window.top
    least = max(np.nanmin(values), top / 1e6)
    if top < 10 * least:
        bottom = max(round_range(least, top)[0], figure.window.bottom)
        return replace(figure, window=figure.window._replace(bottom=bottom), caption=caption)
    window = figure.window._replace(bottom=np.log10(least) - 0.1, top=np.log10(top))
    marks: list[Mark] = [Line(xy(context.model.step, [window.bottom, window.top]), "muted")]
    marks += [Line(xy(steps, np.log10(np.clip(row, least / 10, 10 * top))), ink, width=1.6) for _, ink, row in named]
    return replace(figure, marks=marks, window=window, y_ticks=log_ticks(least, top), caption=caption)


def _criteria_along(models: list[Parametric]) -> tuple[Ints, Floats]:
    """A run that has ended or diverged has no value at the later steps."""
    trails = [model.trail for model in models if isinstance(model, WeightedModel)]
    longest = max(trails, key=lambda trail: trail.last_step)
    most = int(np.clip(30_000_000 // weights_view(models[0]).criterion_cost, 12, 150))
    steps = longest.steps[evenly_chosen(len(longest.steps), most)]
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.array([models[0].criterion(trail.weights_along(steps)) for trail in trails])
    return steps, np.where(steps <= np.array([[trail.last_step] for trail in trails]), values, np.nan)


def _mean_losses(run: Run, losses: Floats, chosen: Bools) -> Floats:
    """Average the chosen objects' losses at each step. Where the classes are rebalanced, so is the mean."""
    if run.sample.rebalancing == AS_THEY_ARE:
        return np.asarray(losses[:, chosen].mean(axis=1))
    y = run.scored_y[chosen]
    return np.asarray((losses[:, chosen] * balanced_weights(y)[y]).mean(axis=1))


def loss_by_step(context: RenderContext) -> Figure:
    if is_racing(context):
        return _race_curves(context)
    run = context.run
    step = context.model.step
    picked = context.picked
    steps, losses = context.memo.get("losses", run.timeline.last.step, lambda: staged_losses(run))
    parts: list[tuple[str, Ink, Bools]] = [("train", "ink", run.training[run.scored])]
    parts += [("test", "accent", run.testing[run.scored])]
    named = [(name, ink, _mean_losses(run, losses, chosen)) for name, ink, chosen in parts if chosen.any()]
    ceiling = 3 * max(named[0][2][0], named[0][2].min()) or np.inf
    own = None
    if picked is not None and run.scored[picked]:
        own = context.assessment.losses[picked]
        named.append((f"object {picked + 1}", "second", losses[:, run.scored[:picked].sum()]))
        ceiling = max(ceiling, own) if np.isfinite(own) else ceiling
    figure = curves(steps, named, "step", "loss", step, ceiling)
    if context.assessment.measure == LIKELIHOOD_LOSS:
        figure = likelihood_curves(steps, named, "step", "loss", step)
    alike = "" if run.sample.rebalancing == AS_THEY_ARE else ", each class counting alike"
    figure = replace(figure, caption=f"Mean {context.model.loss_name}{alike}")
    return figure if own is None else with_marks(figure, ring(xy(step, own)))
