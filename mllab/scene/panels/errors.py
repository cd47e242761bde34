"""Error analysis: where the loss lies, and what a threshold trades."""

import math
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.scores import margins
from mllab.base.words import class_name
from mllab.evaluation.ranking_curves import Cuts, calibration
from mllab.figures.figure import Figure, Spots, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.model.measures import LIKELIHOOD_LOSS
from mllab.model.trained import Trained
from mllab.scene.context import RenderContext
from mllab.scene.handles import ThresholdHandle
from mllab.scene.panels.answers import by_object, object_bars, object_dots, robust_range, shown_objects

_UNIT_SQUARE = Bounds(-0.04, 1.04, -0.04, 1.04)
_MOST_POINTS = 1000


def _parts(context: RenderContext, usable: Bools) -> list[tuple[str, Ink, Ints]]:
    """List the test objects and then the training objects, so that the latter are drawn on top."""
    every: list[tuple[str, Ink, Bools]] = [
        ("test", "accent", context.run.testing),
        ("train", "ink", context.run.training),
    ]
    return [(name, ink, np.flatnonzero(part & usable)) for name, ink, part in every if (part & usable).any()]


def ranked_by_loss(context: RenderContext) -> Figure:
    objects = shown_objects(context)
    losses = context.assessment.losses
    objects = objects[np.argsort(-losses[objects], kind="stable")]
    if context.assessment.measure == LIKELIHOOD_LOSS:
        # Such losses may be negative or infinite, and so have no shares.
        limits = robust_range(np.append(losses[np.isfinite(losses)], 0))
        return replace(object_bars(context, objects, "loss", losses[objects], limits), caption="The least likely first")
    worst_tenth = objects[: math.ceil(len(objects) / 10)]
    share = losses[worst_tenth].sum() / (losses[objects].sum() or np.inf)
    figure = object_bars(context, objects, "loss", losses[objects], round_range(0, losses[objects[0]]))
    return replace(figure, caption=f"The worst tenth has {share:.0%} of the loss")


def loss_distributions(context: RenderContext) -> Figure:
    losses = context.assessment.losses
    marks = []
    places = []
    numbers = []
    right = robust_range(losses[context.run.scored])[1]
    parts = _parts(context, context.run.scored)
    for _, ink, objects in parts:
        ranked = objects[np.argsort(losses[objects], kind="stable")]
        tops = xy(np.minimum(losses[ranked], 2 * right), np.arange(1, len(ranked) + 1) / len(ranked))
        kept = tops[evenly_chosen(len(tops), _MOST_POINTS)]
        stairs = xy(np.append(kept[:, 0].repeat(2), 2 * right), np.append(0, kept[:, 1].repeat(2)))
        marks.append(Line(stairs, ink, width=1.6))
        places.append(tops)
        numbers.append(ranked)
    spots = Spots("object", np.concatenate(places), np.concatenate(numbers))
    window = Bounds(-right / 25, right, -0.04, 1.04)
    legend = [(name, ink) for name, ink, _ in parts[::-1]]
    columns = by_object(
        context, spots.numbers, {"loss": losses[spots.numbers], "share at or below": spots.points[:, 1]}
    )
    caption = f"The {context.model.loss_name}"
    return Figure(marks, window, "loss", "share at or below", caption, legend, spots=spots, numbers=columns)


def _class_in_focus(context: RenderContext) -> int:
    """Return the index of the class whose curves are drawn.

    It is the class of a moved threshold, or else of the picked object, or else the second of two or the commonest of
    many.
    """
    classes = context.run.classes
    threshold = context.experiment.threshold
    picked = context.picked
    if threshold and threshold.label in classes:
        return threshold.label
    if len(classes) > 2 and picked is not None and context.run.scored[picked]:
        return int(context.experiment.points.y[picked])
    return int(classes[1 if len(classes) == 2 else context.run.sample.prior.argmax()])


def _threshold_figure(context: RenderContext, precision: bool) -> Figure:
    """The threshold is dragged along the training curve, so that nothing is chosen on the test set."""
    points = context.experiment.points
    label = _class_in_focus(context)
    threshold = context.experiment.threshold
    leads = margins(context.assessment.scores, np.full(len(points), np.searchsorted(context.run.classes, label)))
    now = threshold.lead if threshold and threshold.label == label else 0.0
    marks: list[Mark] = [] if precision else [Line(xy([0, 1], [0, 1]), "faint")]
    legend: list[tuple[str, Ink]] = []
    places = []
    numbers = []
    for name, ink, objects in _parts(context, points.labelled):
        positive = points.y[objects] == label
        if len(np.unique(positive)) < 2:
            continue
        cuts = Cuts.of(leads[objects], positive)
        curve = cuts.recall_and_precision if precision else cuts.roc
        area = cuts.average_precision if precision else cuts.auc
        # Between two cuts, the objects accepted are those of the stricter one.
        accepted = cuts.first_accepting[leads[objects] > now].max(initial=0)
        marks += [
            Line(curve[evenly_chosen(len(curve), _MOST_POINTS)], ink, width=1.6),
            Dots(curve[None, accepted], ink, size=9),
        ]
        legend.insert(0, (f"{name} {area:.3f}", ink))
        places.append(curve[cuts.first_accepting])
        numbers.append(objects)
    if not places:
        raise InputError("This curve needs labelled objects of two classes. Add some of another.")
    names = ("recall", "precision") if precision else ("false positive rate", "true positive rate")
    measure = "Average precision" if precision else "AUC"
    caption = f"{measure} of {class_name(points.classes[label])}"
    spots = Spots("object", np.concatenate(places), np.concatenate(numbers))
    handle = ThresholdHandle(label, curve, cuts.thresholds)
    at_own_lead = {"lead": leads[spots.numbers], names[0]: spots.points[:, 0], names[1]: spots.points[:, 1]}
    columns = by_object(context, spots.numbers, at_own_lead)
    return Figure(
        marks,
        _UNIT_SQUARE,
        *names,
        caption,
        legend,
        spots=spots,
        handle=handle,
        numbers=columns,
        hint="Drag the threshold",
    )


def roc(context: RenderContext) -> Figure:
    return _threshold_figure(context, precision=False)


def precision_and_recall(context: RenderContext) -> Figure:
    return _threshold_figure(context, precision=True)


def calibration_curve(context: RenderContext) -> Figure:
    points = context.experiment.seen_points
    label = _class_in_focus(context)
    chances = Trained(context.model, context.run.classes).estimates(points.X, len(points.classes))[:, label]
    marks: list[Mark] = [Line(xy([0, 1], [0, 1]), "faint")]
    parts = _parts(context, points.labelled)
    places = []
    for _, ink, objects in parts:
        bins, own = calibration(chances[objects], points.y[objects] == label)
        marks += [Line(bins, ink, width=1.4), Dots(bins, ink, size=4 + 12 * np.sqrt(np.bincount(own) / len(own)))]
        places.append(bins[own])
    spots = Spots("object", np.concatenate(places), np.concatenate([objects for _, _, objects in parts]))
    names = f"probability of {class_name(points.classes[label])}", "actual share"
    legend = [(name, ink) for name, ink, _ in parts[::-1]]
    own_bin = {names[0]: chances[spots.numbers], "its bin's mean": spots.points[:, 0], names[1]: spots.points[:, 1]}
    caption = "A dot's size is its number of objects"
    columns = by_object(context, spots.numbers, own_bin)
    return Figure(marks, _UNIT_SQUARE, *names, caption, legend, spots=spots, numbers=columns)


def residuals_against_answer(context: RenderContext) -> Figure:
    objects = shown_objects(context)
    result = context.assessment
    true = context.experiment.points.y[objects]
    window = Bounds(*round_range(true.min(), true.max()), *robust_range(result.margins[objects]))
    places: Floats = np.clip(xy(result.answers[objects], result.margins[objects]), window.low, window.high)
    marks = [Line(xy([window.left, window.right], 0), "muted"), *object_dots(context, objects, places)]
    caption = "A pattern is what the model missed"
    columns = by_object(context, objects, {"answer": result.answers[objects], "residual": result.margins[objects]})
    return Figure(marks, window, "answer", "residual", caption, spots=Spots("object", places, objects), numbers=columns)
