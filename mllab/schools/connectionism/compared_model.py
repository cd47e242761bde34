"""A linear model of partly labelled objects, drawn beside the one that a plainer criterion gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.scores import winners_and_leads
from mllab.base.words import class_name, number
from mllab.criteria.centres import CentredFeatures
from mllab.criteria.features import FeatureMap
from mllab.criteria.kernels import squared_distances
from mllab.criteria.losses import HINGE
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, segments, xy
from mllab.model.boundaries import model_boundary
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.schools.common.drawings import answer_of
from mllab.schools.connectionism.linear import LinearModel
from mllab.schools.connectionism.partly_labelled import every_object

PLAIN_INK: Ink = "fourth"
_BOUNDARY_PIXELS = 140


@dataclass(frozen=True, eq=False)
class ComparedModel(LinearModel):
    problem: JointProblem
    plain_trail: Trail | None
    plain_features: FeatureMap
    order: Ints
    """For each of the problem's objects, its place in `every_object`."""

    own_name: ClassVar[str]
    plain_name: ClassVar[str]
    """Of the two boundaries."""

    @cached_property
    def plain(self) -> LinearModel | None:
        """The plain run at the same step."""
        trail = self.plain_trail
        if not (trail and trail.descent):
            return None
        step = min(self.step, trail.last_step)
        return LinearModel(self.sample, step, trail.descent.problem, trail, self.plain_features)

    @property
    def has_probabilities(self) -> bool:
        # A second term, or a weight, bends the scores away from the odds.
        return not self.plain_trail and super().has_probabilities

    @property
    def has_margin_band(self) -> bool:
        """Only for the hinge loss: its dashes would otherwise crowd the plain boundary for nothing."""
        return self.risk.loss == HINGE

    def landmarks(self) -> Mapping[str, Floats]:
        return {}

    def objects_used(self, first: int, last: int) -> Ints | None:
        """Those of the first term, which are all labelled."""
        batches, term = super().objects_used(first, last), self.problem.terms[0]
        if batches is None or not self.trail.descent or self.trail.descent.batch >= term.stop:
            return None
        return self.order[batches[:, : self.trail.descent.batch]]

    def drawn(self) -> list[Ints]:
        """For each term, the objects of the latest step, by their places in `every_object`."""
        assert self.trail.descent
        return [self.order[part] for part in self.trail.descent.by_term(self.step)]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not (self.plain and self.step):
            return []
        own, plain = (model_boundary(model, window, _BOUNDARY_PIXELS) for model in (self, self.plain))
        X = every_object(self.sample)
        obstacles = X[evenly_chosen(len(X), 300)]
        own_place = _clear_place(own, plain, obstacles, window)
        marks = [Line(plain, PLAIN_INK, width=2.2, dashed=True), Text(own_place, text=self.own_name, boxed=True)]
        if len(plain):
            place = _clear_place(plain, own, obstacles, window, own_place)
            return [*marks, Text(place, PLAIN_INK, text=self.plain_name, boxed=True)]
        answer = answer_of(self.sample, self.plain.scores(window.centre[None])[0])
        corner = xy(window.right, window.top)
        return [*marks, Text(corner, PLAIN_INK, text=f"{self.plain_name}: no boundary, all is {answer}", boxed=True)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        named = [(self.own_name, self), (self.plain_name, self.plain)] if self.plain else [("here", self)]
        lines, marks = list[str](), list[Mark]()
        for name, model in named:
            (winner,), (lead,) = winners_and_leads(model.scores(x[None]))
            lines.append(f"{name.capitalize()}, {class_name(self.sample.classes[winner])} leads by {number(lead)}.")
        if window and isinstance(self.features, CentredFeatures):
            shares = self.inputs(x[None])[0]
            centres = self.features.centres[shares > 0.02]
            marks.append(Line(segments(x, centres), "ink", 0.6))
            marks.append(Dots(centres, "ink", size=8 + 16 * shares[shares > 0.02] ** 0.5, shape="square", filled=False))
            lines.append("Squares mark the centres that answer here.")
        return Explanation(lines, marks)


def _clear_place(line: Floats, other: Floats, objects: Floats, window: Bounds, taken: Floats | None = None) -> Floats:
    """For the line's name: its point with most room from the other line, objects, edges and a name already placed."""
    if not len(line := line[~np.isnan(line[:, 0])]):
        return xy(np.nan, np.nan)

    def distance_to(points: Floats) -> Floats:
        return np.asarray(np.sqrt(squared_distances(line, points[~np.isnan(points[:, 0])]).min(axis=1, initial=np.inf)))

    # Where the lines coincide, either name is true, so that counts as some room.
    rooms = [distance_to(other) + window.size.min() / 12, distance_to(objects)]
    rooms.append(1.5 * (window.size / 2 - np.abs(line - window.centre)).min(axis=1))
    rooms += [] if taken is None else [distance_to(taken) / 4]
    return line[None, np.min(rooms, axis=0).argmax()]
