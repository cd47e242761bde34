"""A linear model of partly labelled objects, drawn beside the one that a plainer criterion gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.contract.drawings import answer_of
from mllab.contract.figures import Explanation
from mllab.contract.marks import Dots, Ink, Line, Mark, Text, Window, segments, xy
from mllab.criteria.centres import CentredFeatures
from mllab.criteria.kernels import squared_distances
from mllab.optimisers.descent import Trail
from mllab.optimisers.joint_problem import JointProblem
from mllab.scene.contours import boundary
from mllab.scene.decision_map import answers_on_grid
from mllab.schools.connectionism.linear import LinearModel

_BOUNDARY_PIXELS = 140


@dataclass(frozen=True, eq=False)
class ComparedModel(LinearModel):
    problem: JointProblem
    plain_trail: Trail | None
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
        return LinearModel(self.sample, min(self.step, trail.last_step), trail.descent.problem, trail, self.features)

    @property
    def has_probabilities(self) -> bool:
        # A second term, or a weight, bends the scores away from the odds.
        return not self.plain_trail and super().has_probabilities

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

    def marks(self, window: Window) -> Sequence[Mark]:
        if not (self.plain and self.step):
            return []
        own, plain = _boundary(self, window), _boundary(self.plain, window)
        marks = [Line(plain, "third", width=2.2, dashed=True), *_label(own, plain, window, self.own_name, "ink")]
        if len(plain):
            return marks + _label(plain, own, window, self.plain_name, "third")
        answer = answer_of(self.sample, self.plain.scores(window.centre[None])[0])
        foot = xy(window.centre[0], window.bottom + window.size[1] / 12)
        return [*marks, Text(foot, "third", text=f"{self.plain_name}: no boundary, all is {answer}", boxed=True)]

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        lines, marks = [*super().explain(x, window).lines], list[Mark]()
        if self.plain:
            lines.append(f"{self.plain_name.capitalize()}: {answer_of(self.sample, self.plain.scores(x[None])[0])}.")
        if window and isinstance(self.features, CentredFeatures):
            shares = self.inputs(x[None])[0]
            centres = self.features.centres[shares > 0.02]
            marks.append(Line(segments(x, centres), "ink", 0.6))
            marks.append(Dots(centres, "ink", size=8 + 16 * shares[shares > 0.02] ** 0.5, shape="square", filled=False))
            lines.append("Squares mark the centres that answer here.")
        return Explanation(lines, marks)


def _boundary(model: LinearModel, window: Window) -> Floats:
    xs, ys = np.linspace(window.low, window.high, _BOUNDARY_PIXELS).T
    pixels = boundary(answers_on_grid(model, xs, ys), continuous=True)
    return window.low + pixels * window.size / (_BOUNDARY_PIXELS - 1)


def _label(line: Floats, other: Floats, window: Window, text: str, ink: Ink) -> list[Mark]:
    """A name on the line, well inside the window and as far as can be from the other line."""
    line, other = line[~np.isnan(line[:, 0])], other[~np.isnan(other[:, 0])]
    inner = line[(np.abs(line - window.centre) < 0.4 * window.size).all(axis=1)]
    if not len(places := inner if len(inner) else line):
        return []
    # Where the two lines coincide, this sends their names to opposite ends.
    leaning = (places - window.centre).sum(axis=1) * (0.1 if ink == "ink" else -0.1)
    gaps = np.sqrt(squared_distances(places, other).min(axis=1)) if len(other) else 0.0
    return [Text(places[None, (gaps + leaning).argmax()], ink, text=text, boxed=True)]
