"""The canvas at one step: marks, figures and sentences over the backdrop."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import AUTO
from mllab.base.scores import winners_and_leads
from mllab.base.words import class_name, number, vector
from mllab.data.rebalancing import AS_THEY_ARE
from mllab.evaluation.population import Population
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, segments, xy
from mllab.model.measures import BALANCED_ERROR, measure_of
from mllab.model.partition import NOISE
from mllab.model.protocols import Parametric
from mllab.model.trained import Trained
from mllab.model.unsupervised import Clustering, Unsupervised
from mllab.model.view import Grip, model_view, weights_view
from mllab.scene import without_answers
from mllab.scene.backdrop import shows_margin_band
from mllab.scene.context import RenderContext
from mllab.scene.messages import UNANSWERED, Backdrop, Picture
from mllab.scene.plane import is_stretched
from mllab.scene.prepared import preparation_marks, preparation_words, rebalanced_sizes, slice_hint, slice_words
from mllab.scene.truth import TRUTH_WORDS, truth_line

_MOST_STICKS = 5000
_UNEVEN = 2


def picture(context: RenderContext, backdrop: Backdrop, assessed: bool = True) -> Picture:
    """Unless the points are `assessed`, their errors are left for a later picture."""
    model = context.model
    view = context.view
    plane = context.plane
    timeline = context.run.timeline
    window = plane.window(view.window) if plane.is_whole else None
    explanation = _explanation(context, window)
    working: list[Mark] = []
    if window and view.working and context.mapped is model:
        working += context.model_view.marks(window)
    working += explanation.marks
    marks = [*plane.to_canvas(working), *preparation_marks(context)]
    if assessed:
        marks += [*_error_marks(context), *_picked_label(context)]
    if view.truth:
        marks += _truth_marks(context)
    alone = ["The map shows it alone; the errors above are of all together."] if context.member else []
    boxable = context.model_view.takes_a_box and plane.is_whole and view.working
    return Picture(
        backdrop,
        notice=model.failure if timeline.finished else "",
        marks=marks,
        sizes=None if context.member else _sizes(context),
        callout=[*explanation.lines, *alone],
        legend=_legend(context, backdrop) + ([] if assessed else ["errors: still being counted"]),
        train_error=context.assessment.train_error if assessed else None,
        test_error=context.assessment.test_error if assessed else None,
        measure=measure_of(model),
        second_opinion=_second_opinion(context) if assessed else "",
        memberships=without_answers.memberships(context),
        grips=_grips(context),
        box_units=plane.scaler if boxable else None,
        step=model.step,
        first_step=timeline.first_step,
        last_step=timeline.last.step,
        training=not timeline.finished,
        sentence=context.model_view.describe_step(),
        hint=context.model_view.step_hint(),
        legend_hint=slice_hint(context),
        automatic=context.memo.get("automatic", None, lambda: _automatic_values(context)),
    )


def _second_opinion(context: RenderContext) -> str:
    """The balanced error is told once a class is twice the size of another. Short of that, it is near the plain one."""
    result = context.assessment
    sample = context.run.sample
    if not sample.classes:
        name = "R²"
        texts = [_r2_text(value) for value in result.r2 if value is not None]
    elif sample.rebalancing != AS_THEY_ARE or sample.prior.max() >= _UNEVEN * sample.prior.min() > 0:
        name = BALANCED_ERROR.name
        texts = [BALANCED_ERROR.text(value) for value in result.balanced_errors if value is not None]
    else:
        return ""
    parts = [f"{part} {text}" for part, text in zip(("train", "test"), texts, strict=False)]
    return f"{name}: {', '.join(parts)}" if parts else ""


def _r2_text(value: float) -> str:
    return f"{round(value, 3) + 0.0:.3f}".replace("-", "−") if value > -10 else number(value)


def _grips(context: RenderContext) -> list[Grip]:
    """Only what is drawn can be dragged."""
    scaler = context.plane.scaler
    if not (context.plane.is_whole and context.view.working):
        return []
    return [
        Grip(scaler.undo(place), start, follows / scaler.unit) for place, start, follows in context.model_view.grips()
    ]


def _truth_marks(context: RenderContext) -> list[Mark]:
    experiment = context.experiment
    window = context.view.window
    corner = xy(window.left, window.top)
    if not experiment.truth:
        known = experiment.recipe and experiment.recipe.has_truth
        why = "The points were edited, so the truth no longer applies." if known else "The truth is unknown."
        return [Text(corner, "truth", text=why, boxed=True)]
    population = context.memo.get("population", None, lambda: Population(experiment))
    text = population.verdict(Trained(context.decider, context.run.classes))
    return [truth_line(experiment.truth, window, context.view.pixels), Text(corner, "truth", text=text, boxed=True)]


def _automatic_values(context: RenderContext) -> dict[str, float]:
    method = context.experiment.method
    numbers = (name for name, each in method.parameters().items() if each.automatic)
    return {name: method.automatic(name, context.run.sample) for name in numbers if getattr(method, name) == AUTO}


def _explanation(context: RenderContext, window: Bounds | None) -> Explanation:
    model = context.model
    shown = context.model_view
    view = context.view
    spot = context.focus.spot
    if view.part is not None and (part := shown.explain_part(view.part, window)):
        return part
    if view.probe is not None and spot is not None:
        own = shown.explain(spot, window)
        moved = [] if context.decider is model else [f"The threshold was moved: {_threshold_words(context)}."]
        return Explanation([_verdict(context, spot), *own.lines, *_scaling_words(context), *moved], own.marks)
    if not (shown.works_locally and window and view.working):
        return Explanation(())
    if spot is not None:
        return Explanation((), shown.explain(spot, window).marks)
    middle = model.sample.places.mean(axis=0, keepdims=True)
    example = shown.explain(middle[0, : model.sample.features], window)
    return Explanation((), [*example.marks, Dots(middle, "accent", size=11, shape="cross")])


def _scaling_words(context: RenderContext) -> list[str]:
    scaling = weights_view(context.model).feature_scaling if isinstance(context.model, Parametric) else ""
    return [f"The weights act on features that are {scaling}."] if scaling else []


def _threshold_words(context: RenderContext) -> str:
    assert context.experiment.threshold
    label, lead = context.experiment.threshold
    how = f"must lead by {number(lead)}" if lead >= 0 else f"may trail by {number(-lead)}"
    return f"{class_name(context.experiment.points.classes[label])} {how}"


def _verdict(context: RenderContext, spot: Floats) -> str:
    sample = context.model.sample
    scores = context.decider.scores(spot[None])
    place = vector(sample.scaler.undo(spot), 4)
    if not sample.only_scaled:
        place = f"the prepared features {vector(spot)}"
    elif not sample.scaler.changes_nothing:
        place += f", scaled {vector(spot)},"
    if isinstance(context.model, Unsupervised):
        return f"At {place} {without_answers.verdict(context.model, spot)}."
    stand_in = context.decider.scores_or_prior(scores)[0]
    answer = class_name(sample.classes[stand_in.argmax()]) if sample.classes else number(stand_in[0], 4)
    if np.isnan(scores).any():
        substitute = "commonest answer" if sample.classes else "mean"
        return f"At {place} there is no answer; the {substitute}, {answer}, stands in."
    tie = sample.classes and not winners_and_leads(scores)[1][0]
    return f"At {place} the answer is {answer}{', as the first in a tie' if tie else ''}."


def _error_marks(context: RenderContext) -> list[Mark]:
    points = context.experiment.points
    run = context.run
    shown = run.training | (run.testing & context.view.test_points)
    if not context.view.errors or context.member:
        return []
    if not points.supervised:
        return without_answers.reconstruction_marks(context)
    if points.classes:
        wrong = context.plane.places.compress(context.assessment.wrong & shown, axis=0)
        return [Dots(wrong, "ink", size=12 if len(points) < 1500 and context.view.card else 7, shape="cross")]
    if not points.is_curve or shown.sum() > _MOST_STICKS:
        return []
    places = context.plane.places[shown]
    return [Line(segments(places, xy(places[:, 0], context.assessment.answers[shown])), "accent", 0.45)]


def _picked_label(context: RenderContext) -> list[Mark]:
    picked = context.picked
    result = context.assessment
    points = context.experiment.points
    if picked is None or context.view.probe is not None:
        return []
    facts = [f"object {picked + 1}"]
    if context.run.testing[picked]:
        facts.append("test")
    if context.run.scored[picked]:
        if points.supervised:
            facts.append(f"{'margin' if points.classes else 'residual'} {number(result.margins[picked])}")
        elif isinstance(context.model, Clustering):
            facts.append(without_answers.cluster_name(context.model, without_answers.clusters_of(context)[picked]))
        facts.append(f"loss {number(result.losses[picked])}")
    return [Text(context.plane.places[picked, None], text=" · ".join(facts), anchor="right", boxed=True)]


def _sizes(context: RenderContext) -> Floats | None:
    model = context.model
    if not context.view.working or (weights := context.model_view.object_weights()) is None:
        return rebalanced_sizes(context)
    sizes = np.ones(len(context.experiment.points))
    mean_weight = weights[weights > 0].mean() if weights.any() else 1
    sizes[model.sample.rows] = np.clip(np.sqrt(weights / mean_weight), 0.45, 3.5)
    return sizes


def _legend(context: RenderContext, backdrop: Backdrop) -> list[str]:
    model = context.mapped
    view = context.view
    sample = context.run.sample
    curve = context.experiment.points.is_curve
    words = [*slice_words(context), *preparation_words(context)]
    if is_stretched(context.experiment):
        words.append("axes stretched to fit")
    if sample.classes:
        words.append("shade: confidence")
    words += without_answers.legend_words(context)
    if view.working and context.plane.is_whole:
        words += context.model_view.legend_words()
    if view.band and shows_margin_band(model):
        words.append("dashed: margin 1")
    if view.band and curve and (tube := model_view(model).tube(sample.X[:1])):
        words.append(f"dashed: {tube.name}")
    if backdrop.shades is not None and backdrop.shades.min() == UNANSWERED:
        blank = without_answers.cluster_name(model, NOISE) if isinstance(model, Clustering) else "no answer"
        words.append(f"hatched: {blank}")
    if view.truth and context.experiment.truth:
        words.append("red: " + TRUTH_WORDS[context.experiment.method.task])
    if context.member:
        words.append("map: one member alone")
    elif model is not context.model:
        words.append(f"threshold: {_threshold_words(context)}")
    if view.errors and curve and len(context.experiment.points) > _MOST_STICKS:
        words.append("too many residuals to draw")
    return words
