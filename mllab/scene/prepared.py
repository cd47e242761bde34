"""What the preparation of the features did, and what the canvas hides, made visible."""

from dataclasses import replace

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.words import counted, number
from mllab.data.extras import Extras
from mllab.data.preparation import AS_GIVEN
from mllab.data.projection import Projection
from mllab.data.rebalancing import COPY, THIN, WEIGHTS
from mllab.data.recodings import Subset
from mllab.data.scaling import Scaler
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure, Spots
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.scene.backdrop import backdrop_marks, live_backdrop
from mllab.scene.context import RenderContext
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, hidden_features
from mllab.scene.point_marks import point_marks
from mllab.scene.without_answers import memberships


def _filled(context: RenderContext) -> Bools:
    experiment = context.experiment
    return experiment.usable & ~experiment.points.complete & bool(context.run.sample.recodings)


def _outliers(context: RenderContext) -> Bools:
    removed = context.run.training.copy()
    removed[context.run.sample.rows] = False
    removed[context.run.sample.thinned_out] = False
    return removed


def _says(context: RenderContext) -> Floats:
    """Each point counts so many times in training: its copies or its weight, and 0 if it does not train."""
    sample = context.run.sample
    return np.bincount(sample.rows, sample.weights, len(context.experiment.points)).astype(np.float64)


def rebalanced_sizes(context: RenderContext) -> Floats | None:
    """A point's area is its say in training, so every class has as much ink. One that was thinned out is a speck."""
    sample = context.run.sample
    if sample.rebalancing not in (WEIGHTS, COPY, THIN):
        return None
    says = _says(context)
    if sample.rebalancing == THIN:
        return np.where(says > 0, 1.15, 0.35)
    return np.asarray(np.clip(np.sqrt(says * context.run.training.sum() / len(sample)), 0.45, 3.5))


def _rebalancing_marks(context: RenderContext) -> list[Mark]:
    """A method may size the points by weights of its own. Then rings tell which were copied, or kept in thinning."""
    if not _has_rings(context):
        return []
    least = 1 if context.run.sample.rebalancing == COPY else 0
    return [Dots(context.plane.places[_says(context) > least], "third", size=19, filled=False)]


def _has_rings(context: RenderContext) -> bool:
    return context.run.sample.rebalancing in (COPY, THIN) and _method_sizes_points(context)


def _method_sizes_points(context: RenderContext) -> bool:
    return context.view.working and context.model_view.object_weights() is not None


def _rebalancing_words(context: RenderContext) -> list[str]:
    sample = context.run.sample
    if sample.rebalancing == WEIGHTS:
        return ["classes weighted" if _method_sizes_points(context) else "area: class weight"]
    if sample.rebalancing == COPY:
        added = len(sample) - np.count_nonzero(_says(context))
        return [f"{'rings' if _has_rings(context) else 'area'}: {counted(int(added), 'copy', 'copies')} added"]
    if sample.rebalancing == THIN:
        left_out = f"{len(sample.thinned_out):,} thinned out"
        return [f"rings: kept, and {left_out}" if _has_rings(context) else f"specks: {left_out}"]
    return []


def preparation_marks(context: RenderContext) -> list[Mark]:
    """The window cannot place a point that has a gap on an axis, so such points are drawn here."""
    experiment = context.experiment
    places = context.plane.places
    marks = _rebalancing_marks(context)
    filled = _filled(context) & (context.run.training | context.view.test_points)
    if filled.any():
        unplaced = np.isnan(experiment.points.places).any(axis=1) & filled
        marks += point_marks(
            experiment,
            context.view.test_points,
            places=np.where(unplaced[:, None], places, np.nan),
            memberships=memberships(context),
        )
        marks.append(Dots(places[filled], "third", size=17, shape="square", filled=False))
    if (outliers := _outliers(context)).any():
        marks.append(Dots(places[outliers], "truth", size=17, filled=False))
    return marks


def preparation_words(context: RenderContext) -> list[str]:
    preparation = context.experiment.preparation
    sample = context.run.sample
    words = _rebalancing_words(context)
    if filled := int(_filled(context).sum()):
        words.append(f"squares: {counted(filled, 'row')} filled in")
    if preparation.outliers:
        words.append(f"red rings: {counted(int(_outliers(context).sum()), 'outlier')} not trained on")
    if preparation.components:
        words.append(f"model sees: {counted(sample.features, 'principal component')}")
    elif any(isinstance(recoding, Subset) for recoding in sample.recodings):
        words.append(f"selected: {', '.join(sample.feature_names)}")
    return words


def slice_words(context: RenderContext) -> list[str]:
    experiment = context.experiment
    through = context.plane.through
    if not hidden_features(experiment):
        return []
    if through is None:
        return _typical_slice_words(experiment)
    if experiment.points.projection.directions:
        return [f"slice: the PCA plane, moved to pass through object {through + 1}"]
    return [f"slice: {counted(hidden_features(experiment), 'more feature')} as in object {through + 1}"]


def slice_hint(context: RenderContext) -> str:
    is_typical_slice = hidden_features(context.experiment) and context.plane.through is None
    return "pick an object to slice through it" if is_typical_slice else ""


def _typical_slice_words(experiment: Experiment) -> list[str]:
    points = experiment.points
    copies = experiment.extras.copies
    noise = experiment.extras.noise_features
    words = [f"slice: {counted(copies, 'copy', 'copies')} equal to the originals"] if copies else []
    hidden = [j for j in range(points.X.shape[1]) if j not in points.projection.axes]
    if not (hidden or noise):
        return words
    if points.projection.directions:
        return [*words, f"slice: the PCA plane of {counted(len(hidden) + 2 + noise, 'feature')}"]
    if len(hidden) <= 3 and not noise:
        named = ((points.feature_names[j], experiment.typical[j]) for j in hidden)
        texts = (f"{name} {points.levels[name][int(x)] if name in points.levels else number(x)}" for name, x in named)
        return [*words, f"slice at {', '.join(texts)}"]
    return [*words, f"slice: {counted(len(hidden) + noise, 'more feature')} at the mean"]


def prepared_data(context: RenderContext) -> Figure:
    """Draw the points as the model sees them. If it sees a plane or a curve, draw its answers and working too."""
    sample = context.run.sample
    X = context.run.X[:, :2]
    names = sample.feature_names[:2]
    points = replace(context.experiment.points, X=X, feature_names=names, levels={}, spare={}, projection=Projection())
    seen = replace(context.experiment, points=points, preparation=AS_GIVEN, extras=Extras())
    objects = np.flatnonzero(context.experiment.usable & ~np.isnan(points.places).any(axis=1))
    places = np.full_like(points.places, np.nan)
    places[objects] = points.places[objects]
    square = sample.features > 1
    window = Bounds.around(places[objects] if objects.size else np.zeros((1, 2)))
    window = window.widened(context.view.panel_aspect) if square else window
    marks: list[Mark] = []
    if sample.features <= 2:
        plain = replace(sample, scaler=Scaler.identity(sample.features), recodings=())
        plane = Plane(seen, plain, context.plane.classes)
        wide = window.zoomed(1.3) if square else window
        marks += backdrop_marks(live_backdrop(plane, context.decider, ViewState(wide, (240, 180), band=False)))
        marks += plane.to_canvas(context.model_view.marks(window) if plane.is_whole and context.view.working else ())
    marks += point_marks(seen, context.view.test_points, size=6, places=places, memberships=memberships(context))
    x_label, y_label = points.axis_names
    rest = f"; the first 2 of {sample.features:,} features" if sample.features > 2 else ""
    numbers = {"object": objects + 1} | dict(zip(sample.feature_names, context.run.X[objects].T, strict=True))
    spots = Spots("object", places[objects], objects)
    caption = "As the model sees the points" + rest
    return Figure(marks, window, x_label, y_label, caption, ratio=1.0 if square else None, spots=spots, numbers=numbers)
