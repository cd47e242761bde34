"""The Worked step panel: the update with this step's numbers put in, or the answer at the probe."""

from dataclasses import replace

from mllab.data.recodings import typical_row
from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.model.view import ModelView
from mllab.scene.context import RenderContext


def has_worked_step(context: RenderContext) -> bool:
    return type(context.model_view).worked_step is not ModelView.worked_step


def worked_step(context: RenderContext) -> Figure | Listing:
    """Until the user probes or picks, the place to work out is the training points' mean."""
    focus = context.focus
    if focus.spot is None:
        focus = replace(focus, spot=typical_row(context.run.sample.X, []))
    return context.model_view.worked_step(focus) or nothing_to_show("Step forward to see an update.")
