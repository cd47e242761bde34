"""How the canvas, in the user's units, relates to the space that a model sees."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.data.labels import MOST_CLASSES, default_feature_names
from mllab.data.points import Points
from mllab.data.projection import Projection
from mllab.data.recodings import Fill, typical_row
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds, Mark
from mllab.model.model import Model
from mllab.model.partition import Assigning, Partition
from mllab.model.unsupervised import Clustering, Reduction

_DRAWING_AREA = Bounds(-3, 3, -2.4, 2.4)


def home_window(experiment: Experiment) -> Bounds:
    """Return a window that holds every point."""
    # Column by column, which is many times faster.
    columns = np.ascontiguousarray(experiment.points.places.T)
    placed = columns.compress(~np.isnan(columns).any(axis=0), axis=1)
    places = np.array([placed.min(axis=1), placed.max(axis=1)]) if placed.size else placed.T
    if experiment.recipe or not len(places):
        # Generated data keeps one frame while its sliders move.
        corners = np.array([_DRAWING_AREA.low, _DRAWING_AREA.high])
        return Bounds.around(np.vstack([places, corners]), 0.03)
    window = Bounds.around(places)
    # Each value of a text feature has a stripe of its own.
    room = np.array([0.5 * (ticks is not None) for ticks in text_ticks(experiment.points)])
    return Bounds.between(
        np.minimum(window.low, places.min(axis=0) - room), np.maximum(window.high, places.max(axis=0) + room)
    )


def true_ratio(experiment: Experiment) -> float | None:
    """Return how many units up look as long to the model as one unit across.

    The result is None where y is no feature, or where a feature on an axis is text.
    """
    points = experiment.points
    if points.X.shape[1] < 2 or any(name in points.levels for name in points.axis_names):
        return None
    if experiment.preparation.scale == "none" or points.projection.directions:
        return 1.0
    places = points.places[experiment.training & ~np.isnan(points.places.sum(axis=1))]
    across, up = experiment.preparation.proportions(places).unit if len(places) else (1, 1)
    return float(up / across)


def is_table(experiment: Experiment) -> bool:
    """Tell whether the features are a table's columns. Generated and drawn ones have no names of their own."""
    points = experiment.points
    return not experiment.recipe and points.feature_names != default_feature_names(points.X.shape[1])


def canvas_ratio(experiment: Experiment) -> float | None:
    """A table is stretched to fill the canvas. Generated and drawn points keep their true geometry."""
    return None if is_table(experiment) else true_ratio(experiment)


def is_stretched(experiment: Experiment) -> bool:
    """Tell whether the canvas gives up a true geometry, so that the model's circles look like ellipses."""
    points = experiment.points
    return is_table(experiment) and points.X.shape[1] > 1 and not set(points.axis_names) & set(points.levels)


def text_ticks(points: Points) -> list[list[tuple[float, str]] | None]:
    """For each axis that shows a text feature, list the places and names of its values."""
    ticks: list[list[tuple[float, str]] | None] = []
    for name in points.axis_names:
        every = [(float(k), text[:12]) for k, text in enumerate(points.levels.get(name, ()))]
        stride = 1 + len(every) // 12
        ticks.append(every[::stride] or None)
    return ticks


def value_range(points: Points) -> tuple[float, float]:
    """Return the ends of the colour scale of values."""
    known = points.y[points.labelled]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    return (low, high) if high > low else (low - 1 - abs(low) / 10, high + 1 + abs(low) / 10)


def in_users_classes(marks: Iterable[Mark], classes: Ints) -> list[Mark]:
    """A model numbers only the classes that it was trained on; colours go by all of the user's."""
    return [
        replace(mark, ink=int(classes[mark.ink])) if isinstance(mark.ink, int) and mark.ink < len(classes) else mark
        for mark in marks
    ]


def hidden_features(experiment: Experiment) -> int:
    """Count the features that the canvas has no axis for."""
    return max(experiment.points.X.shape[1] - 2, 0) + experiment.extras.count


def slice_features(experiment: Experiment, places: Floats, through: int | None) -> Floats:
    """Return all the features at places on the canvas. Hidden ones are those of the object `through`, or typical."""
    if through is None:
        return experiment.features_at(places)
    points = experiment.points
    own = experiment.seen_points.X[through]
    real = own[None, : points.X.shape[1]]
    no_spreads = np.zeros(points.X.shape[1])
    # The object keeps the noise that its extra features have, while its copies follow their originals.
    noise = np.nan_to_num(own - experiment.extras.appended(real, no_spreads, None))
    moved = points.placed(real.repeat(len(places), axis=0), places)
    return np.asarray(experiment.extras.appended(moved, no_spreads, None) + noise)


class Plane:
    """The canvas shows a plane of the user's features. Through any others it is a slice, at the mean or an object."""

    def __init__(self, experiment: Experiment, sample: Sample, classes: Ints, through: int | None = None) -> None:
        """`classes` has the ink of each of the model's classes or clusters. With none, a cluster's is its number."""
        self.experiment = experiment
        self.classes = classes
        self._sample = sample
        self.through = through
        points = experiment.points
        shown = min(points.X.shape[1], 2)
        all_shown = not (hidden_features(experiment) or points.coded) and points.projection == Projection()
        self._direct = sample.only_scaled and all_shown
        self._is_plane = self._direct and shown == 2
        self.is_whole = self._is_plane or (self._direct and sample.is_curve)
        """This is true if the canvas is the model's own space, so that its marks can be drawn."""
        origin = np.append(sample.scaler.origin[:shown], 0.0)
        unit = np.append(sample.scaler.unit[:shown], 1.0)
        self.scaler = Scaler(origin[:2], unit[:2]) if self._direct else Scaler.identity(2)

    @cached_property
    def places(self) -> Floats:
        """Return the places of all the points, with their gaps filled."""
        points = self.experiment.points
        median = self.experiment.preparation.gaps == "median"
        if points.complete.all():
            return points.places
        fill = Fill(typical_row(points.X[self._sample.rows], points.coded, median))
        return replace(points, X=fill(points.X)).places

    def window(self, window: Bounds) -> Bounds:
        return Bounds.between(self.scaler.apply(window.low), self.scaler.apply(window.high))

    def features(self, places: Floats) -> Floats:
        """Convert places in the units of `scaler` to all the model's features."""
        if self._direct:
            return places[:, : self._sample.features]
        return self._sample.prepare(slice_features(self.experiment, places, self.through))

    def flattened(self, model: Model) -> Model:
        """Return the model as a function of the canvas's two coordinates. A code keeps only its first number."""
        if self._is_plane and not isinstance(model, Reduction):
            return model
        places = self.scaler.apply(self.places[model.sample.rows])
        kind = _PartitionSlice if isinstance(model, Partition) else _Slice
        return kind(replace(model.sample, X=places), model.step, model, self)

    def inks(self, model: Model) -> Ints:
        """Return the ink of each of the model's classes or clusters."""
        if isinstance(model, Clustering) and not self.classes.size:
            return np.arange(model.clusters) % MOST_CLASSES
        return self.classes

    def places_of(self, X: Floats) -> Floats:
        """Return where objects of the model's own space lie on the canvas. Its features must be `only_scaled`."""
        points = self.experiment.points
        return replace(points, X=self._sample.scaler.undo(X)[:, : points.X.shape[1]]).places

    def to_canvas(self, marks: Iterable[Mark]) -> list[Mark]:
        return [replace(mark, points=self.scaler.undo(mark.points)) for mark in in_users_classes(marks, self.classes)]


@dataclass(frozen=True, eq=False)
class _Slice(Model):
    whole: Model
    plane: Plane

    def scores(self, X: Floats) -> Floats:
        scores = self.whole.scores(self.plane.features(X))
        return scores[:, :1] if isinstance(self.whole, Reduction) else scores

    def confidence(self, lead: Array) -> Array:
        return self.whole.confidence(lead)


class _PartitionSlice(_Slice, Assigning):
    whole: Partition

    def assign(self, X: Floats) -> Ints:
        return self.whole.assign(self.plane.features(X))
