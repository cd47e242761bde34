"""What the models of all ensembles share: a step adds a member, which can be listed, outlined and shown alone."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted
from mllab.figures.figure import Explanation, Listing
from mllab.figures.marks import Bounds, Line
from mllab.model.protocols import Composite, Rewindable
from mllab.schools.compositionism.members import Member
from mllab.schools.compositionism.pictures import outline

_MOST_LISTED = 200
NO_MEMBERS = Explanation(["There are no members yet."])


class Ensemble(Rewindable, Composite):
    @abstractmethod
    def member(self, part: int) -> Member: ...

    @abstractmethod
    def about(self, part: int) -> Sequence[str]:
        """Lines on one member."""

    def alone(self, part: int) -> Member | None:
        return self.member(part) if 0 <= part < self.step else None

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if (member := self.alone(part)) is None:
            return None
        return Explanation(self.about(part), [Line(outline(member, window), "accent", width=2.5)] if window else ())

    def listing(self, header: Sequence[str], cells: Callable[[int], Sequence[str]]) -> Listing:
        """A row for each member, the newest first."""
        shown = range(self.step)[::-1][:_MOST_LISTED]
        caption = counted(self.step, "member")
        if len(shown) < self.step:
            caption = f"The latest {len(shown)} of {caption}"
        if self.step:
            caption += "; point at one to see it alone"
        return Listing(("t", *header), [(str(t + 1), *cells(t)) for t in shown], caption, numbers=shown)

    def running_sums(self, terms: Iterable[Floats], shape: tuple[int, int], most: int) -> tuple[Ints, Floats]:
        """At most `most` steps, and at each the sum of its members' terms."""
        steps = evenly_chosen(self.step + 1, most)
        staged = np.zeros((len(steps), *shape))
        for term, stage in zip(terms, np.searchsorted(steps, np.arange(self.step) + 1), strict=True):
            staged[stage] += term
        return steps, staged.cumsum(axis=0)
