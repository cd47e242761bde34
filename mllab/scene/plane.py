"""How the canvas, in the user's units, relates to the space that a model sees."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.marks import Mark, Window
from mllab.contract.model import Model
from mllab.data.points import Points
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.experiment import Experiment

_DRAWING_AREA = Window(-3, 3, -2.4, 2.4)


def home_window(experiment: Experiment) -> Window:
    """A window that holds every point."""
    places = experiment.points.places[~np.isnan(experiment.points.places).any(axis=1)]
    if experiment.recipe or not len(places):
        # Generated data keeps one frame while its sliders move.
        corners = np.array([_DRAWING_AREA.low, _DRAWING_AREA.high])
        return Window.around(np.vstack([places, corners]), 0.03)
    return Window.around(places)


def true_ratio(experiment: Experiment) -> float | None:
    """How many units up look as long to the model as one unit across; None where y is no feature."""
    X = experiment.points.X[experiment.training]
    if X.shape[1] < 2:
        return None
    if not experiment.standardise or not len(X):
        return 1.0
    across, up = Scaler.standard(X[:, :2]).unit
    return float(up / across)


def value_range(points: Points) -> tuple[float, float]:
    """The ends of the colour scale of values."""
    known = points.y[points.labelled]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    return (low, high) if high > low else (low - 1 - abs(low) / 10, high + 1 + abs(low) / 10)


def in_users_classes(marks: Iterable[Mark], classes: Ints) -> list[Mark]:
    """A model numbers only the classes that it was trained on; colours go by all of the user's."""
    return [replace(mark, ink=int(classes[mark.ink])) if isinstance(mark.ink, int) else mark for mark in marks]


class Plane:
    """The canvas shows the first two real features. Through any others it is a slice."""

    def __init__(self, experiment: Experiment, sample: Sample, classes: Ints) -> None:
        self.experiment, self.classes, self._sample = experiment, classes, sample
        shown = min(experiment.points.X.shape[1], 2)
        self.hidden = sample.features - shown
        self._is_plane = shown == 2 and not self.hidden
        self.is_whole = self._is_plane or sample.is_curve
        origin, unit = np.append(sample.scaler.origin[:shown], 0.0), np.append(sample.scaler.unit[:shown], 1.0)
        self.scaler = Scaler(origin[:2], unit[:2])

    def window(self, window: Window) -> Window:
        return Window.between(self.scaler.apply(window.low), self.scaler.apply(window.high))

    def features(self, places: Floats) -> Floats:
        """From places in the model's units to all of its features."""
        if not self.hidden:
            return places[:, : self._sample.features]
        return self._sample.scaler.apply(self.experiment.features_at(self.scaler.undo(places)))

    def flattened(self, model: Model) -> Model:
        """The model as a function of the canvas's two coordinates."""
        if self._is_plane:
            return model
        places = self.scaler.apply(self.experiment.points.places[model.sample.rows])
        return _Slice(replace(model.sample, X=places), model.step, model, self)

    def to_canvas(self, marks: Iterable[Mark]) -> list[Mark]:
        return [replace(mark, points=self.scaler.undo(mark.points)) for mark in in_users_classes(marks, self.classes)]


@dataclass(frozen=True, eq=False)
class _Slice(Model):
    whole: Model
    plane: Plane

    def scores(self, X: Floats) -> Floats:
        return self.whole.scores(self.plane.features(X))

    def confidence(self, lead: Array) -> Array:
        return self.whole.confidence(lead)

    def describe_step(self) -> str:
        return self.whole.describe_step()
