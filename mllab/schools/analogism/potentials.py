"""Aizerman's potential functions: an object that is answered wrongly gains a charge, and charges make a field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.parameters import AUTO, Auto, choice, real, switch, whole
from mllab.base.scores import margins
from mllab.base.words import counted, number
from mllab.criteria.kernels import RADIAL, WINDOW_KERNELS, Kernel, WindowKernel, squared_distances
from mllab.data.sample import Sample
from mllab.figures.contours import level_lines
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, ball, ring, segments, xy
from mllab.model.method import Method
from mllab.model.protocols import Gridded, Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.parzen import voting_width
from mllab.schools.common.drawings import by_class, curves
from mllab.schools.common.scoring import ThresholdLoss

_KERNELS = {**WINDOW_KERNELS, "inverse": WindowKernel("Inverse square", r"\frac{1}{1+r^2}", lambda r2: 1 / (1 + r2))}
# A weaker field than this counts as none.
_FAINTEST = 1e-100
_LEVELS, _FIELD_PIXELS, _MOST_LISTED = (0.25, 0.5, 1, 2, 4), 96, 200


@dataclass(frozen=True, kw_only=True)
class Potentials(Method):
    id = "potentials"
    name = "Potential functions"
    idea = "Put a charge on each object that is answered wrongly, until the field answers all."
    school = "analogism"
    capacity = "h"
    place = 3

    kernel: str = choice(
        "Potential", "gaussian", {key: each.name for key, each in _KERNELS.items()}, "How a charge's field falls off."
    )
    h: float | Auto = real(
        "Width",
        AUTO,
        (0.03, 5),
        "How far a charge reaches. Auto follows the typical distance between objects.",
        log=True,
        limits=(1e-15, 1e15),
        symbol="h",
        simplifies=True,
        in_data_units=True,
    )
    corrections: int = whole(
        "Corrections", 200, (1, 5000), "The most to make, if errors remain.", log=True, most=1_000_000
    )
    keep_best: bool = switch(
        "End on the best",
        True,
        "Where classes overlap the corrections never settle, so a last step goes back to the charges that erred least.",
    )

    def card(self, classes: int) -> Card:
        answer = r"a(x)=\arg\max_y\sum_{i=1}^{\ell}[y_i=y]\,\gamma_iK(r_i)"
        kernel = rf"K(r)={_KERNELS[self.kernel].formula},\;r_i=\frac{{\rho(x,x_i)}}{{h}}"
        rule = r"M_i\leq 0\;\Rightarrow\;\gamma_i\leftarrow\gamma_i+1"
        note = "A ring's area is its charge. Thin lines join places where a class's field leads equally. "
        return Card(
            "Charges γᵢ, from zero, that answer every object rightly.", (answer, kernel, rule), note + USELESS_FEATURES
        )

    def automatic(self, name: str, data: Sample) -> float:
        # A run has few charges however many objects there are, so the width must not shrink with more of them.
        some = data.X[evenly_chosen(len(data), 300)]
        has_edge = self.kernel not in ("gaussian", "inverse")
        return voting_width(some, 4 if has_edge else 2, has_edge)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["FieldModel"]:
        h, order, turn = self.settled("h", data), rng.permutation(len(data)), 0
        X, y, potential = data.X[order], data.y[order], _KERNELS[self.kernel].of_square
        field, wrong = np.zeros((len(data), data.outputs), order="F"), np.arange(len(data))
        history: list[Correction] = []
        yield FieldModel(data, 0, self, h, history)
        while wrong.size and len(history) < self.corrections:
            # Going round the objects, the next that is answered wrongly.
            i = wrong[np.searchsorted(wrong, turn) % len(wrong)]
            field[:, y[i]] += potential(squared_distances(X[None, i], X)[0] / h**2)
            wrong, turn = np.flatnonzero(margins(field, y) <= _FAINTEST), i + 1
            history.append(Correction(int(order[i]), len(wrong)))
            yield FieldModel(data, len(history), self, h, history)
        if self.keep_best and min(each.errors for each in history) < len(wrong):
            yield FieldModel(data, len(history) + 1, self, h, history)


class Correction(NamedTuple):
    charged: int
    errors: int
    """How many training objects have no positive margin after it."""


@dataclass(frozen=True, eq=False)
class FieldModel(Rewindable, Gridded, ThresholdLoss):
    method: Potentials
    h: float
    history: list[Correction]
    """Of the whole run. A step beyond it is the return to the best charges."""

    continuous = True

    @cached_property
    def _made(self) -> int:
        """How many corrections the charges come from."""
        return self.step if self.step <= len(self.history) else 1 + int(np.argmin([e.errors for e in self.history]))

    @cached_property
    def charges(self) -> tuple[Ints, Ints]:
        """The charged objects, and their charges."""
        return np.unique(np.array([each.charged for each in self.history[: self._made]], np.int64), return_counts=True)

    @cached_property
    def _sources(self) -> tuple[Floats, Floats]:
        objects, charges = self.charges
        return self.sample.X[objects], self.sample.targets[objects] * charges[:, None]

    def _potentials(self, X: Floats) -> Floats:
        return _KERNELS[self.method.kernel].of_square(squared_distances(X, self._sources[0]) / self.h**2)

    def scores(self, X: Floats) -> Floats:
        field = in_blocks(lambda some: self._potentials(some) @ self._sources[1], X, 4 * len(self._sources[0]))
        field[field.sum(axis=1) < _FAINTEST] = np.nan
        return field

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "gaussian":
            return None
        field = Kernel(RADIAL, 0.5 / self.h**2).on_grid(*self._sources, xs, ys)
        np.copyto(field, np.nan, where=field.sum(axis=0) < _FAINTEST)
        return field

    def confidence(self, lead: Array) -> Array:
        return np.tanh(lead)

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no charges, and so no field."
        charged, errors = self.history[self._made - 1]
        left = f"Still wrong: {counted(errors, 'object')}." if errors else "No error is left."
        if self._made < self.step:
            return f"The corrections did not settle, so the best charges, of step {self._made}, return. {left}"
        charge = self.charges[1][self.charges[0] == charged].item()
        return f"The field was wrong about {self.sample.name_of(charged)}, whose charge is now {charge}. {left}"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        if not self.step:
            return ()
        xs, ys = np.linspace(window.low, window.high, _FIELD_PIXELS).T
        field = self.grid_scores(xs, ys)
        if field is None:
            field = self.scores(xy(xs, ys[:, None]).reshape(-1, 2)).T.reshape(-1, len(ys), len(xs))
        field, (objects, charges) = np.nan_to_num(field), self.charges
        marks: list[Mark] = []
        for k in np.unique(self.sample.y[objects]).tolist():
            lead = field[k] - np.delete(field, k, axis=0).max(axis=0)
            lines = [np.vstack([level_lines(lead, level), xy(np.nan, np.nan)]) for level in _LEVELS]
            marks.append(Line(window.low + np.concatenate(lines) / (_FIELD_PIXELS - 1) * window.size, k, 0.55))
        marks.append(Dots(self.sample.X[objects], "ink", 0.7, size=15 * np.sqrt(charges.clip(max=25)), filled=False))
        if self._made == self.step:
            marks.append(Line(ball(self.sample.X[self.history[self.step - 1].charged], self.h), "accent", width=2))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        (objects, charges), (potentials,) = self.charges, self._potentials(x[None])
        terms = charges * potentials
        if terms.sum() < _FAINTEST:
            return Explanation(["No charge reaches this place."])
        strongest = [place for place in np.argsort(-terms, kind="stable")[:2] if terms[place]]
        lines = [
            f"Each class's field: {by_class(self.sample, potentials @ self._sources[1])}",
            "Strongest: " + "; ".join(f"{number(terms[t])} of {self.sample.name_of(objects[t])}" for t in strongest),
        ]
        felt = self.sample.X[objects[strongest]]
        return Explanation(lines, [Line(segments(x, felt), width=1.5), ring(felt)] if window else ())

    def panels(self) -> OwnPanels:
        return {"Charges": self._charge_list, "Errors left": self._error_figure}

    def _charge_list(self, focus: Focus) -> Listing:
        sample, (objects, charges) = self.sample, self.charges
        largest = np.argsort(-charges, kind="stable")[:_MOST_LISTED]
        rows = [(str(charges[t]), sample.name_of(objects[t]), sample.classes[sample.y[objects[t]]]) for t in largest]
        caption = f"{len(objects):,} of {len(sample):,} objects are charged"
        return Listing(("γ", "Object", "Class"), rows, caption, (), "object", sample.rows[objects[largest]].tolist())

    def _error_figure(self, focus: Focus) -> Figure:
        errors = np.array([len(self.sample), *(each.errors for each in self.history)], dtype=np.float64)
        named: list[tuple[str, Ink, Floats]] = [
            ("now", "muted", errors),
            ("best so far", "ink", np.minimum.accumulate(errors)),
        ]
        figure = curves(np.arange(len(errors)), named, "correction", "objects", self._made)
        return replace(figure, caption="Objects with no positive margin")
