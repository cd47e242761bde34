"""The canvas at one moment: marks, figures and sentences over the backdrop."""

import numpy as np

from mllab.arrays import Floats
from mllab.contract.figures import Explanation
from mllab.contract.marks import Dots, Line, Mark, Text, Window, segments, xy
from mllab.contract.parameters import AUTO
from mllab.contract.protocols import Adjustable, Banded, Composite, Grip, Parametric, Weighting
from mllab.contract.unsupervised import Clustering, Unsupervised
from mllab.evaluation.measures import measure_of
from mllab.evaluation.metrics import winners_and_leads
from mllab.evaluation.population import Population
from mllab.evaluation.trained import Trained
from mllab.scene import without_answers
from mllab.scene.backdrop import shows_margin_band
from mllab.scene.messages import UNANSWERED, Backdrop, Picture
from mllab.scene.moment import Moment
from mllab.scene.prepared import preparation_marks, preparation_words, slice_words
from mllab.scene.truth import TRUTH_WORDS, truth_line
from mllab.words import class_name, number, vector

_MOST_STICKS = 5000


def picture(moment: Moment, backdrop: Backdrop, assessed: bool = True) -> Picture:
    """Unless the points are `assessed`, their errors are left for a later picture."""
    model, view, plane, timeline = moment.model, moment.view, moment.plane, moment.run.timeline
    window = plane.window(view.window) if plane.is_whole else None
    explanation = _explanation(moment, window)
    working = [*(model.marks(window) if window and view.working and moment.mapped is model else ()), *explanation.marks]
    marks = [*plane.to_canvas(working), *preparation_marks(moment)]
    marks += [*_error_marks(moment), *_picked_label(moment)] if assessed else []
    marks += _truth_marks(moment) if view.truth else []
    alone = ["The map shows it alone; the errors above are of all together."] if moment.member else []
    boxable = isinstance(model, Adjustable) and model.takes_a_box and plane.is_whole and view.working
    return Picture(
        backdrop,
        notice=model.failure if timeline.finished else "",
        marks=marks,
        sizes=None if moment.member else _sizes(moment),
        callout=[*explanation.lines, *alone],
        legend=_legend(moment, backdrop) + ([] if assessed else ["errors: still being counted"]),
        train_error=moment.assessment.train_error if assessed else None,
        test_error=moment.assessment.test_error if assessed else None,
        measure=measure_of(model),
        memberships=without_answers.memberships(moment),
        grips=_grips(moment),
        box_units=plane.scaler if boxable else None,
        step=model.step,
        first_step=timeline.first_step,
        last_step=timeline.last.step,
        training=not timeline.finished,
        sentence=model.describe_step(),
        automatic=moment.memo.get("automatic", None, lambda: _automatic_values(moment)),
    )


def _grips(moment: Moment) -> list[Grip]:
    """Only what is drawn can be dragged."""
    model, scaler = moment.model, moment.plane.scaler
    if not (isinstance(model, Adjustable) and moment.plane.is_whole and moment.view.working):
        return []
    return [Grip(scaler.undo(place), start, follows / scaler.unit) for place, start, follows in model.grips()]


def _truth_marks(moment: Moment) -> list[Mark]:
    experiment, window = moment.experiment, moment.view.window
    corner = xy(window.left, window.top)
    if not experiment.truth:
        known = experiment.recipe and experiment.recipe.has_truth
        why = "The points were edited, so the truth no longer applies." if known else "The truth is unknown."
        return [Text(corner, "truth", text=why, boxed=True)]
    population = moment.memo.get("population", None, lambda: Population(experiment))
    text = population.verdict(Trained(moment.decider, moment.run.classes))
    return [truth_line(experiment.truth, window, moment.view.pixels), Text(corner, "truth", text=text, boxed=True)]


def _automatic_values(moment: Moment) -> dict[str, float]:
    method = moment.experiment.method
    numbers = (name for name, each in method.parameters().items() if each.automatic)
    return {name: method.automatic(name, moment.run.sample) for name in numbers if getattr(method, name) == AUTO}


def _explanation(moment: Moment, window: Window | None) -> Explanation:
    model, view, spot = moment.model, moment.view, moment.focus.spot
    if view.part is not None and isinstance(model, Composite) and (part := model.explain_part(view.part, window)):
        return part
    if view.probe is not None and spot is not None:
        own = model.explain(spot, window)
        moved = [] if moment.decider is model else [f"The threshold was moved: {_threshold_words(moment)}."]
        return Explanation([_verdict(moment, spot), *own.lines, *_scaling_words(moment), *moved], own.marks)
    if not (model.works_locally and window and view.working):
        return Explanation(())
    if spot is not None:
        return Explanation((), model.explain(spot, window).marks)
    middle = model.sample.places.mean(axis=0, keepdims=True)
    example = model.explain(middle[0, : model.sample.features], window)
    return Explanation((), [*example.marks, Dots(middle, "accent", size=11, shape="cross")])


def _scaling_words(moment: Moment) -> list[str]:
    model = moment.model
    if not (isinstance(model, Parametric) and model.feature_scaling):
        return []
    return [f"The weights act on features that are {model.feature_scaling}."]


def _threshold_words(moment: Moment) -> str:
    assert moment.experiment.threshold
    label, lead = moment.experiment.threshold
    how = f"must lead by {number(lead)}" if lead >= 0 else f"may trail by {number(-lead)}"
    return f"{class_name(moment.experiment.points.classes[label])} {how}"


def _verdict(moment: Moment, spot: Floats) -> str:
    sample, scores = moment.model.sample, moment.decider.scores(spot[None])
    place = vector(sample.scaler.undo(spot), 4)
    if not sample.only_scaled:
        place = f"the prepared features {vector(spot)}"
    elif not sample.scaler.changes_nothing:
        place += f", scaled {vector(spot)},"
    if isinstance(moment.model, Unsupervised):
        return f"At {place} {without_answers.verdict(moment.model, spot)}."
    stand_in = moment.decider.scores_or_prior(scores)[0]
    answer = class_name(sample.classes[stand_in.argmax()]) if sample.classes else number(stand_in[0], 4)
    if np.isnan(scores).any():
        substitute = "commonest answer" if sample.classes else "mean"
        return f"At {place} there is no answer; the {substitute}, {answer}, stands in."
    tie = sample.classes and not winners_and_leads(scores)[1][0]
    return f"At {place} the answer is {answer}{', as the first in a tie' if tie else ''}."


def _error_marks(moment: Moment) -> list[Mark]:
    points, run = moment.experiment.points, moment.run
    shown = run.training | (run.testing & moment.view.test_points)
    if not moment.view.errors or moment.member:
        return []
    if not points.supervised:
        return without_answers.reconstruction_marks(moment)
    if points.classes:
        wrong = moment.plane.places.compress(moment.assessment.wrong & shown, axis=0)
        return [Dots(wrong, "ink", size=12 if len(points) < 1500 and moment.view.card else 7, shape="cross")]
    if not points.is_curve or shown.sum() > _MOST_STICKS:
        return []
    places = moment.plane.places[shown]
    return [Line(segments(places, xy(places[:, 0], moment.assessment.answers[shown])), "accent", 0.45)]


def _picked_label(moment: Moment) -> list[Mark]:
    picked, result, points = moment.picked, moment.assessment, moment.experiment.points
    if picked is None or moment.view.probe is not None:
        return []
    facts = [f"object {picked + 1}"]
    if moment.run.testing[picked]:
        facts.append("test")
    if moment.run.scored[picked]:
        if points.supervised:
            facts.append(f"{'margin' if points.classes else 'residual'} {number(result.margins[picked])}")
        elif isinstance(moment.model, Clustering):
            facts.append(f"cluster {without_answers.clusters_of(moment)[picked]}")
        facts.append(f"loss {number(result.losses[picked])}")
    return [Text(moment.plane.places[picked, None], text=" · ".join(facts), anchor="right", boxed=True)]


def _sizes(moment: Moment) -> Floats | None:
    model = moment.model
    if not (moment.view.working and isinstance(model, Weighting)) or (weights := model.object_weights()) is None:
        return None
    sizes = np.ones(len(moment.experiment.points))
    sizes[model.sample.rows] = np.clip(
        np.sqrt(weights / (weights[weights > 0].mean() if weights.any() else 1)), 0.45, 3.5
    )
    return sizes


def _legend(moment: Moment, backdrop: Backdrop) -> list[str]:
    model, view, sample = moment.mapped, moment.view, moment.run.sample
    curve = moment.experiment.points.is_curve
    words = [*slice_words(moment), *preparation_words(moment)]
    if sample.classes:
        words.append("shade: confidence")
    words += without_answers.legend_words(moment)
    if view.band and shows_margin_band(model):
        words.append("dashed: margin 1")
    if view.band and curve and isinstance(model, Banded) and (tube := model.tube(sample.X[:1])):
        words.append(f"dashed: {tube.name}")
    if backdrop.shades is not None and backdrop.shades.min() == UNANSWERED:
        words.append("hatched: no answer")
    if view.truth and moment.experiment.truth:
        words.append("red: " + TRUTH_WORDS[moment.experiment.method.task])
    if moment.member:
        words.append("map: one member alone")
    elif model is not moment.model:
        words.append(f"threshold: {_threshold_words(moment)}")
    if view.errors and curve and len(moment.experiment.points) > _MOST_STICKS:
        words.append("too many residuals to draw")
    return words
