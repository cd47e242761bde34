"""What a drag in a figure, or a click on a row, does to the experiment."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mllab.arrays import Floats
from mllab.contract.method import Method
from mllab.evaluation.sweeps import Ladder
from mllab.evaluation.threshold import Threshold
from mllab.experiment import MOST_PINNED, Experiment
from mllab.optimisers.settings import DescentSettings


class Handle(ABC):
    name: ClassVar[str]
    """Of the edit."""

    @abstractmethod
    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        """The figure may be a moment older than the experiment."""

    def reset(self, experiment: Experiment) -> Experiment:
        """As if it had never been used."""
        return experiment

    def pinned(self, experiment: Experiment) -> Experiment | None:
        """With the present run kept for comparison; None if that means nothing here."""
        return None


@dataclass(frozen=True, eq=False)
class StartHandle(Handle):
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
        return replace(experiment.with_method(replace(experiment.method, start=())), pinned=())

    def pinned(self, experiment: Experiment) -> Experiment | None:
        if not isinstance(experiment.method, DescentSettings):
            return None
        return replace(experiment, pinned=tuple(dict.fromkeys([*experiment.pinned, experiment.method]))[-MOST_PINNED:])


@dataclass(frozen=True, eq=False)
class ThresholdHandle(Handle):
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
class ParameterHandle(Handle):
    """A ladder along each axis that has one."""

    method: Method
    ladders: tuple[Ladder, ...]
    name = "Parameter"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        method = experiment.method
        if (method.id, method.task) != (self.method.id, self.method.task):
            return experiment
        for rungs, along in zip(self.ladders, place, strict=False):
            method = method.changed(rungs.parameter, rungs.nearest(along))
        return experiment.with_method(method)


@dataclass(frozen=True, eq=False)
class ExtrasHandle(Handle):
    counts: Ladder
    name = "Extra features"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        return replace(
            experiment, extras=replace(experiment.extras, **{self.counts.parameter: self.counts.nearest(place[0])})
        )


@dataclass(frozen=True, eq=False)
class MethodHandle(Handle):
    """A method for each row of a listing."""

    methods: list[Method]
    name = "Method"

    def dragged(self, experiment: Experiment, place: Floats) -> Experiment:
        method = self.methods[int(place[1])]
        if method.task != experiment.method.task:
            return experiment
        return experiment.turned_to(method) if method in experiment.compared else experiment.with_method(method)
