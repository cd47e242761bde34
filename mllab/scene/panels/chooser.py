"""Which panels a model offers, and drawing those that are wanted."""

from dataclasses import replace
from functools import partial

import numpy as np

from mllab.base.errors import InputError
from mllab.figures.figure import Figure, Listing, nothing_to_show
from mllab.figures.marks import ring
from mllab.model.measures import DISTORTIONS, LIKELIHOOD_LOSS
from mllab.model.setting_handle import LevelHandle
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering, Reduction
from mllab.scene.context import RenderContext
from mllab.scene.handles import SettingHandle
from mllab.scene.messages import CODE, WORKED_STEP, Panels
from mllab.scene.panels.answers import confusion, predicted_against_true, sorted_margins
from mllab.scene.panels.before_and_after import axes_mean_alike, name_of_ghost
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
from mllab.scene.panels.ghost import with_ghost
from mllab.scene.panels.importance import IMPORTANCE, importance_on_test, is_quick
from mllab.scene.panels.offer import Offer, Panel
from mllab.scene.panels.spaces import space_panels
from mllab.scene.panels.training import training_panels
from mllab.scene.panels.worked_step import has_worked_step, worked_step
from mllab.scene.plane import in_users_classes
from mllab.schools.common.drawings import with_marks


def _is_wide(context: RenderContext) -> bool:
    return len(context.experiment.seen_points.feature_names) > 2


def _judging_panels(context: RenderContext) -> list[str]:
    """The canvas shows only a slice of a wide table's model, so that opens on the views that judge it whole."""
    experiment = context.experiment
    if experiment.recipe or not experiment.points.supervised or len(experiment.points.feature_names) <= 2:
        return []
    importance = [IMPORTANCE] if context.run.testing.sum() > 1 and is_quick(context) else []
    return ["Confusion", "Predicted against true", *importance, "Margins", "Residual plot"]


def _offers(context: RenderContext) -> dict[str, list[Offer]]:
    """List every panel, under the headings of the menu."""
    model = context.model
    sample = context.run.sample
    classes = bool(sample.classes)
    values = sample.supervised and not classes
    measure = context.assessment.measure
    refits = not sample.supervised and len(sample) <= MOST_REFITTED and bool(context.experiment.method.capacity)
    clusters = isinstance(model, Clustering)
    reduces = isinstance(model, Reduction)
    return {
        "The idea": [
            *(Offer(title, partial(_own_panel, title)) for title in context.model_view.panels()),
            Offer(WORKED_STEP, worked_step, has_worked_step(context)),
            Offer(CODE, code),
        ],
        "Spaces": [*space_panels(context), Offer("Codes", codes, reduces)],
        "Training": training_panels(context),
        "Results": [
            Offer("Margins" if classes else "Residuals", sorted_margins, sample.supervised),
            Offer("Silhouette", silhouette_bars, clusters),
            Offer("Elbow", loss_by_capacity, refits and measure in DISTORTIONS),
            Offer("Silhouette curve", silhouette_by_capacity, refits and clusters),
            Offer("Held-out likelihood", loss_by_capacity, refits and measure == LIKELIHOOD_LOSS),
            Offer("Reconstruction error", loss_by_capacity, refits and reduces),
            Offer("Confusion", confusion, classes),
            Offer(IMPORTANCE, importance_on_test, sample.supervised and _is_wide(context)),
            Offer("Ranked by loss", ranked_by_loss),
            Offer("Loss distributions", loss_distributions, measure != LIKELIHOOD_LOSS),
            Offer("ROC", roc, classes),
            Offer("Precision–recall", precision_and_recall, classes),
            Offer("Calibration", calibration_curve, Trained(model, context.run.classes).has_probabilities),
            Offer("Residual plot", residuals_against_answer, values),
            Offer("Predicted against true", predicted_against_true, values),
        ],
    }


def grouped_panels(context: RenderContext) -> dict[str, dict[str, Panel]]:
    """Return the panels that suit the model, by heading and title."""
    idle = context.model_view.idle_panels
    return {
        heading: {offer.title: offer.draw for offer in offers if offer.suits and offer.title not in idle}
        for heading, offers in _offers(context).items()
    }


def offered_panels(context: RenderContext) -> dict[str, Panel]:
    return _ungrouped(grouped_panels(context))


def _ungrouped(groups: dict[str, dict[str, Panel]]) -> dict[str, Panel]:
    return {title: panel for group in groups.values() for title, panel in group.items()}


def draw_panels(context: RenderContext, pinned: RenderContext | None = None) -> Panels:
    """A place for which the user has made no choice that applies gets the next of the method's opening panels."""
    groups = grouped_panels(context)
    offered = _ungrouped(groups)
    pinned = pinned and _with_same_pick(pinned, context)
    chosen = context.view.panels
    usual = ("Elbow", "Loss", "Margins", "Residuals", "Silhouette", "Codes", *context.model_view.panels())
    favourites = dict.fromkeys([*_judging_panels(context), *context.model_view.opening_panels, *usual, *offered])
    spare = (title for title in favourites if title in offered and title not in chosen)
    titles = [title if title in offered else next(spare, next(iter(offered))) for title in chosen]
    shown = [
        (title, nothing_to_show("") if place in context.view.hidden_panels else _shown(title, offered, context, pinned))
        for place, title in enumerate(titles)
    ]
    return Panels(list(offered), shown, {next(iter(group)): heading for heading, group in groups.items() if group})


def _shown(
    title: str, offered: dict[str, Panel], context: RenderContext, pinned: RenderContext | None
) -> Figure | Listing:
    dial = dict(context.view.dials).get(title)
    now = _drawn(offered[title], context if dial is None else replace(context, dial=dial))
    if pinned is None:
        return now
    turned_back = title in context.view.turned_back
    # While the pinned figure is out of view, a move of the dial need not draw it again.
    before = _pinned_figure(title, replace(pinned, dial=dial) if turned_back else pinned)
    if before is None:
        return now
    name = name_of_ghost(context, pinned)
    return with_ghost(now, before, name, axes_mean_alike(title, context, pinned), turned_back)


def _with_same_pick(pinned: RenderContext, context: RenderContext) -> RenderContext:
    """Both models are asked about the picked object, if it was there when the earlier one was pinned."""
    if context.picked is None:
        return pinned
    same = np.flatnonzero(pinned.experiment.points.tickets == context.experiment.points.tickets[context.picked])
    picked = context.picked if context.picked in same else next(iter(same.tolist()), None)
    return replace(pinned, view=replace(pinned.view, picked=picked))


def _pinned_figure(title: str, pinned: RenderContext) -> Figure | Listing | None:
    """It is drawn once, and not with every frame of a drag. A method that lacks this panel has no ghost in it."""

    def draw() -> Figure | Listing | None:
        panel = offered_panels(pinned).get(title)
        return _drawn(panel, pinned) if panel else None

    view = pinned.view
    key = view.panel_aspect, view.panel_height, view.probe, view.picked, pinned.dial
    return pinned.memo.get(f"ghost of {title}", key, draw)


def _own_panel(title: str, context: RenderContext) -> Figure | Listing:
    drawn = context.model_view.panels()[title](context.focus)
    if isinstance(drawn.handle, LevelHandle):
        drawn = replace(drawn, handle=SettingHandle(drawn.handle))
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
