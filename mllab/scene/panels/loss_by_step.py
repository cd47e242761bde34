"""The mean loss on training and test objects at each step."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.contract.drawings import curves, with_marks
from mllab.contract.figures import Figure
from mllab.contract.marks import Ink, ring, xy
from mllab.contract.protocols import Staged
from mllab.contract.unsupervised import Unsupervised
from mllab.evaluation.measures import LIKELIHOOD_LOSS
from mllab.evaluation.run import Run
from mllab.scene.likelihood_curves import likelihood_curves
from mllab.scene.moment import Moment

_SCORES_AT_ONCE = 500_000


def staged_losses(run: Run) -> tuple[Ints, Floats]:
    """Steps, and at each the loss of every scored point."""
    last, X = run.timeline.last, run.X[run.scored]
    most = int(np.clip(_SCORES_AT_ONCE // (len(X) * run.sample.outputs), 12, 100))
    if isinstance(last, Staged) and run.sample.supervised:
        steps, scores = last.staged_scores(X, most)
        return steps, last.losses(last.scores_or_prior(scores), run.scored_y)
    models = run.timeline.checkpoints(most if run.sample.supervised else min(most, 40))
    losses = [
        model.costs(X)
        if isinstance(model, Unsupervised)
        else model.losses(model.scores_or_prior(model.scores(X)), run.scored_y)
        for model in models
    ]
    return np.array([model.step for model in models]), np.array(losses)


def loss_by_step(moment: Moment) -> Figure:
    run, step, picked = moment.run, moment.model.step, moment.picked
    steps, losses = moment.memo.get("losses", run.timeline.last.step, lambda: staged_losses(run))
    parts: list[tuple[str, Ink, Bools]] = [("train", "ink", run.training[run.scored])]
    parts += [("test", "accent", run.testing[run.scored])]
    named = [(name, ink, losses[:, chosen].mean(axis=1)) for name, ink, chosen in parts if chosen.any()]
    ceiling = 3 * max(named[0][2][0], named[0][2].min()) or np.inf
    own = None
    if picked is not None and run.scored[picked]:
        own = moment.assessment.losses[picked]
        named.append((f"object {picked + 1}", "second", losses[:, run.scored[:picked].sum()]))
        ceiling = max(ceiling, own)
    figure = curves(steps, named, "step", "loss", step, ceiling)
    if moment.assessment.measure == LIKELIHOOD_LOSS:
        figure = likelihood_curves(steps, named, "step", "loss", step)
    figure = replace(figure, caption=f"Mean {moment.model.loss_name}")
    return figure if own is None else with_marks(figure, ring(xy(step, own)))
