"""How a committee is shown: each member's boundary or curve, and the weights as bars or as maps."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import error_text, number
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Line, Mark, Text, rectangles, xy
from mllab.figures.working import Working
from mllab.model.view import OwnPanels, shows
from mllab.schools.compositionism.committee import Committee
from mllab.schools.compositionism.committee_working import committee_step
from mllab.schools.compositionism.ensemble_view import NO_MEMBERS, EnsembleView
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.pictures import ink_of, named_outlines, opinion, weight_maps


@shows(Committee)
class CommitteeView(EnsembleView[Committee]):
    opening_panels = ("Worked step", "Members' weights", "Members")

    @cached_property
    def _names(self) -> list[str]:
        return [member_name(member) for member in self.model.members]

    @property
    def _weights_vary(self) -> bool:
        return any(len(each.weights) > 1 for each in self.model.all_rounds)

    @property
    def _mean_weights(self) -> Floats:
        """The features are centred, so the mean of a weight is its constant term."""
        return np.asarray(self.model.weights[0])

    @property
    def _weight_name(self) -> str:
        return "mean weight" if self._weights_vary else "weight"

    @property
    def _error_name(self) -> str:
        return "out-of-fold error" if self.model.validated else "training error"

    def _error(self, part: int) -> str:
        return error_text(self.model.all_rounds[part].error, bool(self.sample.classes))

    def describe_step(self) -> str:
        if not self.step:
            return "The start: there are no members."
        weights = ", ".join(number(weight, 2) for weight in self._mean_weights)
        subject = f"{self._weight_name}s are now" if self.step > 1 else f"{self._weight_name} is"
        return (
            f"Member {self.step}, {self._names[-1]}, joins with the {self._error_name} {self._error(self.step - 1)}. "
            f"The {subject} {weights}."
        )

    def describe_member(self, part: int) -> Sequence[str]:
        weight = f"{self._weight_name} {number(self._mean_weights[part], 2)}"
        return [f"Member {part + 1}: {self._names[part]}", f"Its {self._error_name} is {self._error(part)}; {weight}."]

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return named_outlines(self.model.members, self._names, window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return NO_MEMBERS
        opinions = [opinion(self.sample, member.scores(x[None])[0]) for member in self.model.members]
        voices = zip(self._names, self.model.weights_at(x[None])[0], opinions, strict=True)
        return Explanation([f"{name}, weight {number(weight, 2)}: {answer}" for name, weight, answer in voices])

    def worked_step(self, focus: Focus) -> Working | None:
        return committee_step(self.model, focus.spot) if self.step and focus.spot is not None else None

    def panels(self) -> OwnPanels:
        return {"Members' weights": self._weight_figure, "Members": self._member_list}

    def _weight_figure(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show("There are no members yet.")
        if self._weights_vary:
            return weight_maps(self.sample, self.model.weights_at, self._names, focus)
        weights = self._mean_weights
        parts = np.arange(self.step)
        window = Bounds(*round_range(min(weights.min(), 0), max(weights.max(), 1)), 0.6 - self.step, 0.6)
        marks: list[Mark] = [Line(xy(0, window[2:]), "muted")]
        for part, (weight, name) in enumerate(zip(weights, self._names, strict=True)):
            marks.append(Area(rectangles(xy(0, -part - 0.3), xy(weight, -part)), ink_of(part), crisp=True))
            marks.append(Text(xy(0, 0.25 - part), text=f"{name}: {number(weight, 2)}", anchor="right"))
        # Spots cover each row, so that the pointer finds it anywhere.
        cover = xy(np.linspace(*window[:2], 30), np.array([[-0.2], [0.2]])).reshape(-1, 2)
        spots = Spots("part", (cover - xy(0, parts)[:, None]).reshape(-1, 2), parts.repeat(len(cover)))
        numbers = {"member": parts + 1, "weight": weights}
        return Figure(marks, window, hint="Point at a member to see it alone", spots=spots, numbers=numbers)

    def _member_list(self, focus: Focus) -> Listing:
        header = ("Mean α" if self._weights_vary else "α", "Error", "Member")
        return self.listing(header, lambda t: (number(self._mean_weights[t], 2), self._error(t), self._names[t]))
