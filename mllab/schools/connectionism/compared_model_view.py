"""How a model of partly labelled objects is shown: its boundary beside the plain one, each with its name."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.scores import winners_and_leads
from mllab.base.words import class_name, number
from mllab.criteria.centres import CentredFeatures
from mllab.criteria.kernels import squared_distances
from mllab.criteria.losses import HINGE
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, Text, segments, xy
from mllab.model.boundaries import model_boundary
from mllab.model.model import Model
from mllab.schools.common.drawings import answer_of
from mllab.schools.connectionism.compared_model import ComparedModel
from mllab.schools.connectionism.linear_view import LinearModelView
from mllab.schools.connectionism.partly_labelled import every_object

AnyCompared = TypeVar("AnyCompared", bound=ComparedModel, covariant=True)
PLAIN_INK: Ink = "fourth"
_BOUNDARY_PIXELS = 140


class ComparedModelView(LinearModelView[AnyCompared]):
    own_name: ClassVar[str]
    plain_name: ClassVar[str]
    """These name the two boundaries."""

    @property
    def has_margin_band(self) -> bool:
        """Only the hinge loss has one, or its dashes would crowd the plain boundary for nothing."""
        return self.model.risk.loss == HINGE

    @property
    def input_symbol(self) -> str:
        return "φ(x)" if isinstance(self.model.features, CentredFeatures) else super().input_symbol

    def row_of(self, index: int) -> int:
        return int(np.flatnonzero(self.model.order == index)[0])

    def name_row(self, row: int) -> str:
        return self.sample.name_of(int(self.model.order[row]))

    def landmarks(self) -> Mapping[str, Floats]:
        return {}

    def objects_used(self, first: int, last: int) -> Ints | None:
        """List those of the first term, which are all labelled."""
        batches = super().objects_used(first, last)
        term = self.model.problem.terms[0]
        if batches is None or not self.model.trail.descent or self.model.trail.descent.batch >= term.stop:
            return None
        return self.model.order[batches[:, : self.model.trail.descent.batch]]

    def drawn(self) -> list[Ints]:
        """For each term, list the objects of the latest step, by their places in `every_object`."""
        assert self.model.trail.descent
        return [self.model.order[part] for part in self.model.trail.descent.by_term(self.step)]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not (self.model.plain and self.step):
            return []
        own, plain = (model_boundary(model, window, _BOUNDARY_PIXELS) for model in (self.model, self.model.plain))
        X = every_object(self.sample)
        obstacles = X[evenly_chosen(len(X), 300)]
        own_place = _clear_place(own, plain, obstacles, window)
        marks = [Line(plain, PLAIN_INK, width=2.2, dashed=True), Text(own_place, text=self.own_name, boxed=True)]
        if len(plain):
            place = _clear_place(plain, own, obstacles, window, own_place)
            return [*marks, Text(place, PLAIN_INK, text=self.plain_name, boxed=True)]
        answer = answer_of(self.sample, self.model.plain.scores(window.centre[None])[0])
        corner = xy(window.right, window.top)
        return [*marks, Text(corner, PLAIN_INK, text=f"{self.plain_name}: no boundary, all is {answer}", boxed=True)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        plain = self.model.plain
        named: dict[str, Model] = {self.own_name: self.model, self.plain_name: plain} if plain else {"here": self.model}
        lines: list[str] = []
        marks: list[Mark] = []
        for name, model in named.items():
            (winner,), (lead,) = winners_and_leads(model.scores(x[None]))
            lines.append(f"{name.capitalize()}, {class_name(self.sample.classes[winner])} leads by {number(lead)}.")
        if window and isinstance(self.model.features, CentredFeatures):
            shares = self.model.inputs(x[None])[0]
            centres = self.model.features.centres[shares > 0.02]
            marks.append(Line(segments(x, centres), "ink", 0.6))
            marks.append(Dots(centres, "ink", size=8 + 16 * shares[shares > 0.02] ** 0.5, shape="square", filled=False))
            lines.append("Squares mark the centres that answer here.")
        return Explanation(lines, marks)


def _clear_place(line: Floats, other: Floats, objects: Floats, window: Bounds, taken: Floats | None = None) -> Floats:
    """Put the line's name at its point with most room from the other line, objects, edges and another name."""
    line = line[~np.isnan(line[:, 0])]
    if not len(line):
        return xy(np.nan, np.nan)

    def distance_to(points: Floats) -> Floats:
        return np.asarray(np.sqrt(squared_distances(line, points[~np.isnan(points[:, 0])]).min(axis=1, initial=np.inf)))

    # Where the lines coincide, either name is true, so that counts as some room.
    rooms = [distance_to(other) + window.size.min() / 12, distance_to(objects)]
    rooms.append(1.5 * (window.size / 2 - np.abs(line - window.centre)).min(axis=1))
    rooms += [] if taken is None else [distance_to(taken) / 4]
    return line[None, np.min(rooms, axis=0).argmax()]
