"""A calculation as a lecturer writes it on the blackboard: each formula, then its numbers, then its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mllab.base.arrays import Floats
from mllab.figures.figure import Listing


class Equation(NamedTuple):
    """All four parts are plain text. The last three are joined by equals signs, and an empty one is left out."""

    words: str
    """A few words say what the line does, such as "The margin of object 7"."""
    formula: str
    """The formula is in symbols, such as "M = y·⟨w, x⟩"."""
    numbers: str = ""
    """This is its right side with the numbers put in, such as "−1·(0.5 + 2·0.25)"."""
    result: str = ""

    @property
    def text(self) -> str:
        return " = ".join(filter(None, (self.formula, self.numbers, self.result)))


@dataclass(frozen=True, eq=False)
class Working(Listing):
    heading: str = ""
    equations: Sequence[Equation] = ()
    outcome: Floats | None = None
    """The last line comes to these numbers. They are computed as the board shows, not copied from the model."""
    key: int = -1
    """The equation at this place matters most. A board with too little room for all puts it first."""
    note: str = ""
    """If the step that is worked out is not the one on the timeline, this says so."""

    def retitled(self, heading: str, note: str) -> "Working":
        return replace(self, header=[heading, *self.header[1:]], heading=heading, note=note)


def working(
    heading: str,
    equations: Sequence[Equation],
    outcome: Floats | None = None,
    caption: str = "",
    key: int = -1,
    hint: str = "",
) -> Working:
    rows = [[equation.words, equation.text] for equation in equations]
    return Working(
        [heading, "Calculation"],
        rows,
        caption,
        heading=heading,
        equations=equations,
        outcome=outcome,
        key=key,
        hint=hint,
    )
