"""Potential functions: a wrongly answered object gains a charge, and the charges make a field.

    a(x) = argmax_y g_y(x),      g_y(x) = Σᵢ [yᵢ = y]·γᵢ·K(ρ(x, xᵢ) / h)
    while some margin Mᵢ = g_yᵢ(xᵢ) − (the strongest other field) ≤ 0:      γᵢ ← γᵢ + 1

This is the perceptron's rule with a kernel, and its criterion is the number of errors. The objects are visited round
and round in one random order. Where classes overlap the corrections never settle, so by default a last step returns
to the charges that erred least. K is one of Parzen's five windows, or 1/(1 + r²).

    γᵢ  charges      g  field, (objects, classes)      K  kernel      h  h      X  objects, (objects, features)

The method is from Aizerman, Braverman and Rozonoer (1964).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.parameters import AUTO, Auto, choice, real, switch, whole
from mllab.base.scores import margins
from mllab.base.tanh import tanh_in_place
from mllab.criteria.kernels import RADIAL, WINDOW_KERNELS, Kernel, WindowKernel, squared_distances
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.schools.analogism.window_width import voting_width
from mllab.schools.common.scoring import ThresholdLoss

KERNELS = {**WINDOW_KERNELS, "inverse": WindowKernel("Inverse square", r"\frac{1}{1+r^2}", lambda r2: 1 / (1 + r2))}
# A weaker field than this counts as none, and gives no answer.
FAINTEST = 1e-100


class Correction(NamedTuple):
    """A correction adds a unit of charge to one object."""

    charged: int
    errors: int
    """So many training objects have no positive margin after it."""


def potentials(A: Floats, B: Floats, kernel: WindowKernel, h: float) -> Floats:
    """Give K(ρ/h), the field of a unit charge, between each of A and each of B."""
    return kernel.of_square(squared_distances(A, B) / h**2)


def next_in_turn(wrong: Ints, turn: int) -> int:
    """Take the first wrong object from this turn on, or else go round to the start."""
    return int(wrong[np.searchsorted(wrong, turn) % len(wrong)])


def add_charges(data: Sample, order: Ints, kernel: WindowKernel, h: float) -> Iterator[Correction]:
    """Go round the objects in this order, and charge the wrong ones until none is left."""
    X, y = data.X[order], data.y[order]
    field = np.zeros((len(X), data.outputs), order="F")
    wrong = np.arange(len(X))
    turn = 0
    while wrong.size:
        i = next_in_turn(wrong, turn)
        # With γᵢ ← γᵢ + 1, the field of this object's class grows around it.
        field[:, y[i]] += potentials(X[None, i], X, kernel, h)[0]
        wrong = np.flatnonzero(margins(field, y) <= FAINTEST)
        turn = i + 1
        yield Correction(charged=int(order[i]), errors=len(wrong))


@dataclass(frozen=True, kw_only=True)
class Potentials(Method):
    id = "potentials"
    name = "Potential functions"
    idea = "Put a charge on each object that is answered wrongly, until the field answers all."
    school = "analogism"
    capacity = "h"
    place = 3
    showcase = "spirals"

    kernel: str = choice(
        "Potential", "gaussian", {key: each.name for key, each in KERNELS.items()}, "How a charge's field falls off."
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

    def automatic(self, name: str, data: Sample) -> float:
        # A run has few charges however many objects there are, so the width must not shrink with more of them.
        some = data.X[evenly_chosen(len(data), 300)]
        has_edge = self.kernel not in ("gaussian", "inverse")
        return voting_width(some, 4 if has_edge else 2, has_edge)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["FieldModel"]:
        h = self.settled("h", data)
        order = rng.permutation(len(data))
        history: list[Correction] = []
        yield FieldModel(data, 0, self, h, history)
        corrections = add_charges(data, order, KERNELS[self.kernel], h)
        for correction in islice(corrections, self.corrections):
            history.append(correction)
            yield FieldModel(data, len(history), self, h, history)
        if self.keep_best and min(each.errors for each in history) < history[-1].errors:
            yield FieldModel(data, len(history) + 1, self, h, history)


@dataclass(frozen=True, eq=False)
class FieldModel(Rewindable, ThresholdLoss):
    method: Potentials
    h: float
    history: list[Correction]
    """The whole run shares this list. A step beyond it is the return to the best charges."""

    continuous = True

    @cached_property
    def corrections_made(self) -> int:
        """The charges come from so many corrections."""
        if self.step <= len(self.history):
            return self.step
        return 1 + int(np.argmin([each.errors for each in self.history]))

    @cached_property
    def charges(self) -> tuple[Ints, Ints]:
        """These are the charged objects, and their charges."""
        charged = [each.charged for each in self.history[: self.corrections_made]]
        return np.unique(np.array(charged, np.int64), return_counts=True)

    @cached_property
    def sources(self) -> Floats:
        """These are the places of the charged objects."""
        return self.sample.X[self.charges[0]]

    @cached_property
    def class_charges(self) -> Floats:
        """Each source has its charge in the column of its class. The shape is (sources, classes)."""
        objects, charges = self.charges
        return self.sample.targets[objects] * charges[:, None]

    def field(self, X: Floats) -> Floats:
        """Add up the potentials of each class's charges. The result is (objects, classes)."""
        kernel = KERNELS[self.method.kernel]
        return potentials(X, self.sources, kernel, self.h) @ self.class_charges

    def scores(self, X: Floats) -> Floats:
        field = in_blocks(self.field, X, 4 * len(self.sources))
        field[field.sum(axis=1) < FAINTEST] = np.nan
        return field

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.method.kernel != "gaussian":
            return None
        field = Kernel(RADIAL, 0.5 / self.h**2).on_grid(self.sources, self.class_charges, xs, ys)
        np.copyto(field, np.nan, where=field.sum(axis=0) < FAINTEST)
        return field

    def confidence(self, lead: Array) -> Array:
        return tanh_in_place(lead.copy())
