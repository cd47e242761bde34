"""One step of a run, seen through one view: what the canvas and every panel draw from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from mllab.base.arrays import Ints
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Assessment, Run
from mllab.evaluation.scoring import Scoring
from mllab.evaluation.threshold import with_threshold
from mllab.figures.figure import Focus
from mllab.model.model import Model
from mllab.model.partition import Partition
from mllab.model.view import ModelView, model_view
from mllab.scene.messages import ViewState
from mllab.scene.plane import Plane, hidden_features

Value = TypeVar("Value")


class Memo:
    """A memo keeps the latest result under each name, for as long as its key stays the same."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Hashable, Any]] = {}

    def get(self, name: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        if name not in self._kept or self._kept[name][0] != key:
            self.put(name, key, compute())
        value: Value = self._kept[name][1]
        return value

    def put(self, name: str, key: Hashable, value: object) -> None:
        self._kept[name] = (key, value)


@dataclass(frozen=True, eq=False)
class RenderContext:
    experiment: Experiment
    view: ViewState
    run: Run
    memo: Memo
    """This memo lives as long as the run."""
    model: Model
    check_in: Callable[[], None] = lambda: None
    """Slow panels call this now and then. It raises when they should give way."""
    lasting: Memo = field(default_factory=Memo)
    """This memo lives as long as the points and their split, whatever the method."""
    palette: Ints | None = None
    """The palette gives each cluster's ink. Without one, a cluster's ink is its number."""
    dial: float | None = None
    """The user has moved the dial of the panel that is being drawn to here."""

    @cached_property
    def plane(self) -> Plane:
        inks = self.run.classes if self.palette is None else self.palette
        # The map is kept while its plane is, so a pick must not replace a plane that hides nothing.
        through = self.picked if hidden_features(self.experiment) else None
        return self.memo.get(
            "plane", (inks.tobytes(), through), lambda: Plane(self.experiment, self.run.sample, inks, through)
        )

    @cached_property
    def model_view(self) -> ModelView[Model]:
        """What a view works out is kept while the timeline stands at its step."""
        return self.memo.get("model view", self.model.step, lambda: model_view(self.model))

    @cached_property
    def scoring(self) -> Scoring:
        return self.memo.get("scoring", self.model.step, lambda: Scoring(self.model, self.run.X))

    @cached_property
    def assessment(self) -> Assessment:
        model = self.model
        threshold = self.experiment.threshold
        if isinstance(model, Partition):
            return self.memo.get("assessment", (model.step, threshold), lambda: self.run.assess(model))
        return self.memo.get(
            "assessment", (model.step, threshold), lambda: self.run.assess(model, threshold, self.scoring.finish())
        )

    @cached_property
    def decider(self) -> Model:
        """Return the model that gives the answers, which differs from the trained one if its threshold was moved."""
        return with_threshold(self.model, self.run.classes, self.experiment.threshold)

    @cached_property
    def member(self) -> Model | None:
        """Return the member of an ensemble that the pointer is on."""
        return None if self.view.part is None else self.model_view.alone(self.view.part)

    @property
    def mapped(self) -> Model:
        """Return the model whose answers the canvas shows."""
        return self.member or self.decider

    @property
    def picked(self) -> int | None:
        return self.view.picked_among(len(self.experiment.points))

    @cached_property
    def focus(self) -> Focus:
        spot = None if self.picked is None else self.run.X[self.picked]
        if self.view.probe is not None and spot is None:
            spot = self.plane.features(self.plane.scaler.apply(np.array([self.view.probe])))[0]
        in_sample = [] if self.picked is None else np.flatnonzero(self.run.sample.rows == self.picked).tolist()
        picked = in_sample[0] if in_sample else None
        return Focus(spot, self.view.part, self.view.panel_aspect, picked, self.dial, self.view.panel_height)
