"""The Worked step panel: the update with this step's numbers put in, or the answer at the probe."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.data.recodings import typical_row
from mllab.figures.figure import Figure, Focus, Listing, nothing_to_show, with_hint
from mllab.figures.working import Working
from mllab.model.view import ModelView, model_view
from mllab.scene.context import RenderContext

_MOVED = "timeline moved"


def has_worked_step(context: RenderContext) -> bool:
    return type(context.model_view).worked_step is not ModelView.worked_step


def worked_step(context: RenderContext) -> Figure | Listing:
    focus = context.focus
    if focus.spot is None:
        focus = replace(focus, spot=_middle(context))
    if context.experiment.step is not None:
        context.memo.put(_MOVED, None, True)
    last = context.run.timeline.last.step
    if _looks_back(context) and (first := _first_step(context, focus)):
        first = first.retitled(f"{first.heading} (the first of {last:,} steps)", "Training has ended.")
        return replace(first, hint=with_hint("Step or play to see the other steps.", first.hint))
    if board := context.model_view.worked_step(focus):
        return board
    if not context.model.step and last and (first := _first_step(context, focus)):
        return first.retitled(f"Next: {first.heading}", "This is what the first step will do.")
    if not last:
        return nothing_to_show("Training ended without a step.")
    return nothing_to_show("This step has no update.", "Step forward to see an update.")


def _middle(context: RenderContext) -> Floats:
    """Until the user probes or picks, the place to work out is in the middle of the training points."""
    sample = context.run.sample
    middle = typical_row(sample.X, [])
    if context.model_view.works_locally or not sample.classes:
        return middle
    # Between two classes the very middle is often a tie, so the nearest object stands in for it.
    return np.asarray(sample.X[((sample.X - middle) ** 2).sum(axis=1).argmin()])


def _looks_back(context: RenderContext) -> bool:
    """Once the user has moved along this run's timeline, the board follows it to the very last step."""
    has_ended = context.run.timeline.finished and context.model.step > 1 and not context.model.failure
    return has_ended and context.model_view.steps_dwindle and not context.memo.get(_MOVED, None, lambda: False)


def _first_step(context: RenderContext, focus: Focus) -> Working | None:
    view = context.memo.get("view of step 1", None, lambda: model_view(context.run.timeline.at(1)))
    return view.worked_step(focus)
