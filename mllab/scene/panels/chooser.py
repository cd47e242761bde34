"""Which panels a model offers, and drawing those that are wanted."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.errors import InputError
from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.figures.marks import ring
from mllab.model.measures import DISTORTION, LIKELIHOOD_LOSS
from mllab.model.protocols import Parametric
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering, Reduction
from mllab.model.view import weights_view
from mllab.scene.context import RenderContext
from mllab.scene.messages import CODE, PREPARED_DATA, Panels
from mllab.scene.panels.answers import confusion, predicted_against_true, sorted_margins
from mllab.scene.panels.code import code
from mllab.scene.panels.errors import (
    calibration_curve,
    loss_distributions,
    precision_and_recall,
    ranked_by_loss,
    residuals_against_answer,
    roc,
)
from mllab.scene.panels.fitting import MOST_REFITTED, codes, loss_by_capacity, silhouette_bars, silhouette_by_capacity
from mllab.scene.panels.loss_by_step import loss_by_step
from mllab.scene.panels.loss_function import loss_function
from mllab.scene.panels.weight_space import weight_space
from mllab.scene.panels.weights import (
    has_regularisation_path,
    has_users_units,
    regularisation_path,
    scaled_weight_bars,
    step_table,
    weight_bars,
)
from mllab.scene.plane import in_users_classes
from mllab.scene.prepared import prepared_data
from mllab.schools.common.drawings import with_marks

Panel = Callable[[RenderContext], Figure | Listing]


def offered_panels(context: RenderContext) -> dict[str, Panel]:
    """Return the panels that suit the model, by title and with the most telling first."""
    model = context.model
    timeline = context.run.timeline
    classes = bool(context.run.sample.classes)
    own = [(title, partial(_own_panel, title), True) for title in context.model_view.panels()]
    answered = context.run.sample.supervised
    values = answered and not classes
    measure = context.assessment.measure
    refits = not answered and len(model.sample) <= MOST_REFITTED and bool(context.experiment.method.capacity)
    clusters = isinstance(model, Clustering)
    reduces = isinstance(model, Reduction)
    every: list[tuple[str, Panel, bool]] = [
        ("Loss", loss_by_step, timeline.last.step > timeline.first_step),
        *own,
        ("Margins" if classes else "Residuals", sorted_margins, answered),
        ("Silhouette", silhouette_bars, clusters),
        ("Elbow", loss_by_capacity, refits and measure == DISTORTION),
        ("Silhouette curve", silhouette_by_capacity, refits and clusters),
        ("Held-out likelihood", loss_by_capacity, refits and measure == LIKELIHOOD_LOSS),
        ("Codes", codes, reduces),
        ("Reconstruction error", loss_by_capacity, refits and reduces),
        ("Weight space", weight_space, isinstance(model, Parametric) and weights_view(model).weight_axes is not None),
        ("Loss function", loss_function, context.model_view.loss_curve is not None),
        ("Weights", weight_bars, isinstance(model, Parametric)),
        ("Scaled weights", scaled_weight_bars, has_users_units(model)),
        ("Regularisation path", regularisation_path, has_regularisation_path(model)),
        ("Steps", step_table, isinstance(model, Parametric)),
        ("Confusion", confusion, classes),
        ("Ranked by loss", ranked_by_loss, True),
        ("Loss distributions", loss_distributions, measure != LIKELIHOOD_LOSS),
        ("ROC", roc, classes),
        ("Precision–recall", precision_and_recall, classes),
        ("Calibration", calibration_curve, Trained(model, context.run.classes).has_probabilities),
        ("Residual plot", residuals_against_answer, values),
        ("Predicted against true", predicted_against_true, values),
        (PREPARED_DATA, prepared_data, True),
        (CODE, code, True),
    ]
    return {title: panel for title, panel, offered in every if offered}


def draw_panels(context: RenderContext) -> Panels:
    offered = offered_panels(context)
    chosen = context.view.panels
    # Where the user has made no choice that applies, the middle panel is the same for every model.
    middle = next((title for title in ("Margins", "Residuals", "Silhouette", "Codes") if title in offered), "")
    usual = ("Elbow" if "Elbow" in offered else "Loss", middle, context.model_view.featured_panel)
    defaults = ("" if title in chosen else title for title in usual)
    wanted = [own if own in offered else default for own, default in zip(chosen, defaults, strict=False)]
    spare = (title for title in offered if title not in wanted)
    titles = [title if title in offered else next(spare, next(iter(offered))) for title in wanted]
    return Panels(list(offered), [(title, _drawn(offered[title], context)) for title in titles])


def _own_panel(title: str, context: RenderContext) -> Figure | Listing:
    drawn = context.model_view.panels()[title](context.focus)
    inks = context.plane.classes
    return replace(drawn, marks=in_users_classes(drawn.marks, inks)) if isinstance(drawn, Figure) else drawn


def _drawn(panel: Panel, context: RenderContext) -> Figure | Listing:
    """Draw the panel, and ring the picked and the selected objects wherever they appear."""
    try:
        drawn = panel(context)
    except InputError as error:
        return replace(nothing_to_show("Not available"), caption=str(error))
    chosen = [*context.view.selected, *([] if context.picked is None else [context.picked])]
    if isinstance(drawn, Listing):
        rows = np.flatnonzero(np.isin(drawn.numbers, chosen)).tolist() if drawn.kind == "object" else []
        return replace(drawn, highlighted=rows or drawn.highlighted)
    spots = drawn.spots
    if chosen and spots and spots.kind == "object":
        selected = ring(spots.points[np.isin(spots.numbers, context.view.selected)], "fourth", 9)
        return with_marks(drawn, selected, ring(spots.points[spots.numbers == context.picked]))
    return drawn
