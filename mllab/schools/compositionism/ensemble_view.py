"""What the views of all ensembles share: a member can be listed, outlined and shown alone."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from mllab.base.words import counted
from mllab.figures.figure import Explanation, Listing
from mllab.figures.marks import Bounds, Line
from mllab.model.view import ModelView
from mllab.schools.compositionism.ensemble import Ensemble
from mllab.schools.compositionism.members import Member
from mllab.schools.compositionism.pictures import outline

AnyEnsemble = TypeVar("AnyEnsemble", bound=Ensemble[Any], covariant=True)
NO_MEMBERS = Explanation(["There are no members yet."])
_MOST_LISTED = 200


class EnsembleView(ModelView[AnyEnsemble]):
    """The parts of an ensemble are its members, numbered from 0."""

    @abstractmethod
    def describe_member(self, part: int) -> Sequence[str]:
        """Tell about one member in a line or two."""

    def alone(self, part: int) -> Member | None:
        return self.model.all_rounds[part].member if 0 <= part < self.step else None

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        member = self.alone(part)
        if member is None:
            return None
        marks = [Line(outline(member, window), "accent", width=2.5)] if window else []
        return Explanation(self.describe_member(part), marks)

    def listing(self, header: Sequence[str], cells: Callable[[int], Sequence[str]]) -> Listing:
        """Give each member a row, the newest first."""
        shown = range(self.step)[::-1][:_MOST_LISTED]
        caption = counted(self.step, "member")
        if len(shown) < self.step:
            caption = f"The latest {len(shown)} of {caption}"
        hint = "Point at one to see it alone" if self.step else ""
        return Listing(("t", *header), [(str(t + 1), *cells(t)) for t in shown], caption, numbers=shown, hint=hint)
