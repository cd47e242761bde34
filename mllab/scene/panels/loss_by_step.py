"""The mean loss on training and test objects at each step."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.evaluation.run import Run
from mllab.figures.figure import Figure
from mllab.figures.marks import Ink, ring, xy
from mllab.model.measures import LIKELIHOOD_LOSS
from mllab.model.unsupervised import Unsupervised
from mllab.scene.context import RenderContext
from mllab.scene.likelihood_curves import likelihood_curves
from mllab.schools.common.drawings import curves, with_marks

_SCORES_AT_ONCE = 500_000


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


def loss_by_step(context: RenderContext) -> Figure:
    run = context.run
    step = context.model.step
    picked = context.picked
    steps, losses = context.memo.get("losses", run.timeline.last.step, lambda: staged_losses(run))
    parts: list[tuple[str, Ink, Bools]] = [("train", "ink", run.training[run.scored])]
    parts += [("test", "accent", run.testing[run.scored])]
    named = [(name, ink, losses[:, chosen].mean(axis=1)) for name, ink, chosen in parts if chosen.any()]
    ceiling = 3 * max(named[0][2][0], named[0][2].min()) or np.inf
    own = None
    if picked is not None and run.scored[picked]:
        own = context.assessment.losses[picked]
        named.append((f"object {picked + 1}", "second", losses[:, run.scored[:picked].sum()]))
        ceiling = max(ceiling, own) if np.isfinite(own) else ceiling
    figure = curves(steps, named, "step", "loss", step, ceiling)
    if context.assessment.measure == LIKELIHOOD_LOSS:
        figure = likelihood_curves(steps, named, "step", "loss", step)
    figure = replace(figure, caption=f"Mean {context.model.loss_name}")
    return figure if own is None else with_marks(figure, ring(xy(step, own)))
