"""What a drag in a figure, or a click on a row, does to the experiment."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.evaluation.experiment import MOST_PINNED, Experiment
from mllab.evaluation.threshold import Threshold
from mllab.figures.handle import Handle
from mllab.model.ladder import Ladder
from mllab.model.method import Method
from mllab.optimisers.fair_rate import TRIAL_UPDATES
from mllab.schools.common.descent_settings import GRADIENT_OPTIMISERS, DescentSettings


@dataclass(frozen=True, eq=False)
class StartHandle(Handle[Experiment]):
    anchor: Floats
    axes: list[int]
    name = "Start"

    def weights_at(self, place: Floats) -> Floats:
        weights = self.anchor.copy()
        weights[self.axes] = place
        return weights

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        return experiment.with_method(replace(experiment.method, start=tuple(self.weights_at(place))))

    def reset(self, experiment: Experiment) -> Experiment:
        return replace(experiment.with_method(replace(experiment.method, start=())), pinned=(), racing=False)

    def pinned(self, experiment: Experiment) -> Experiment | None:
        if not isinstance(experiment.method, DescentSettings):
            return None
        pinned = tuple(dict.fromkeys([*experiment.pinned, experiment.method]))
        return replace(experiment, pinned=pinned[-MOST_PINNED:], racing=False)

    def raced(self, experiment: Experiment) -> Experiment | None:
        """Start a race, or end it. Newton's few steps would leave no timeline to race along, so GD takes over."""
        method = experiment.method
        if not isinstance(method, DescentSettings):
            return None
        if experiment.racing:
            return replace(experiment, racing=False)
        if method.optimiser not in GRADIENT_OPTIMISERS:
            method = method.changed("optimiser", "gd").changed("steps", TRIAL_UPDATES)
        return replace(experiment.with_method(method), racing=True, step=None)


@dataclass(frozen=True, eq=False)
class ThresholdHandle(Handle[Experiment]):
    label: int
    curve: Floats
    thresholds: Floats
    name = "Threshold"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        nearest = np.hypot(*(self.curve - place).T).argmin()
        return replace(experiment, threshold=Threshold(self.label, float(self.thresholds[nearest])))

    def reset(self, experiment: Experiment) -> Experiment:
        return replace(experiment, threshold=None)


@dataclass(frozen=True, eq=False)
class ParameterHandle(Handle[Experiment]):
    """A drag sets one parameter for each axis that has a ladder."""

    method: Method
    ladders: tuple[Ladder, ...]
    loosened: Mapping[str, Any] = field(default_factory=dict)
    """The figure's models have these settings too, so a drag sets them as well."""
    name = "Parameter"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        method = experiment.method
        if (method.id, method.task) != (self.method.id, self.method.task):
            return experiment
        method = replace(method, **self.loosened)
        for rungs, along in zip(self.ladders, place, strict=False):
            method = method.changed(rungs.parameter, rungs.nearest(along))
        return experiment.with_method(method)


@dataclass(frozen=True, eq=False)
class SettingHandle(Handle[Experiment]):
    """A model's own figure knows only the method. A new setting is shown at the end of its run."""

    own: Handle[Method]
    name = "Parameter"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        return replace(experiment.with_method(self.own.dragged(experiment.method, place)), step=None)

    def reset(self, experiment: Experiment) -> Experiment:
        return experiment.with_method(self.own.reset(experiment.method))


@dataclass(frozen=True, eq=False)
class ExtrasHandle(Handle[Experiment]):
    counts: Ladder
    name = "Extra features"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        count = self.counts.nearest(place[0])
        extras = replace(experiment.extras, **{self.counts.parameter: count})
        return replace(experiment, extras=extras)


@dataclass(frozen=True, eq=False)
class MethodHandle(Handle[Experiment]):
    """A click on a row of a listing chooses that row's method."""

    methods: list[Method]
    name = "Method"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        method = self.methods[int(place[1])]
        if method.task != experiment.method.task:
            return experiment
        return experiment.turned_to(method) if method in experiment.compared else experiment.with_method(method)
