"""How estimate calculation is shown: the voters' boxes, the subsets found, and who votes for one place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, round_range
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, box, rectangles, ring, xy
from mllab.figures.working import Working
from mllab.model.view import ModelView, OwnPanels, shows
from mllab.schools.common.drawings import by_class
from mllab.schools.compositionism.eca_likeness import likeness_chart, probe_of
from mllab.schools.compositionism.eca_model import EstimatesModel, Support
from mllab.schools.compositionism.eca_working import worked_vote

_MOST_BOXES_DRAWN = 10
_NOUNS = {"tests": "irreducible test", "representative": "representative set", "subsets": "subset"}


@shows(EstimatesModel)
class EstimatesModelView(ModelView[EstimatesModel]):
    works_locally = True
    opening_panels = ("Likeness", "Worked step", "Subsets found")

    @property
    def _report(self) -> str:
        """These sentences say what the search found."""
        if self.model.findings is None:
            return "The search is under way."
        length, short, longer, inseparable = self.model.findings
        found = counted(short, _NOUNS[self.model.system])
        if self.model.system == "subsets":
            return f"There {'is' if short == 1 else 'are'} {found} of {counted(length, 'feature')}."
        scope = f" up to length {length}" if length < self.sample.features else ""
        report = f"An exhaustive search{scope} finds {found}."
        if self.model.system == "representative":
            return f"{report} Elimination adds a longer one for {counted(longer, 'object')}." if longer else report
        unlike_pairs = len(self.sample) ** 2 - int((np.bincount(self.sample.y) ** 2).sum())
        if inseparable == unlike_pairs:
            report = "Nothing tells the classes apart, so all features are used."
        elif longer and short:
            report += f" A greedy one adds {counted(longer, 'longer test')}."
        elif longer:
            report = f"No test is as short as {length}; a greedy search finds {counted(longer, 'longer one')}."
        if inseparable:
            report += f" It leaves out {counted(inseparable // 2, 'pair')} that no feature parts."
        return report

    def object_weights(self) -> Floats | None:
        """Count the subsets on which each object votes, if they differ in that."""
        if all(len(support.voters) == len(self.sample) for support in self.model.supports):
            return None
        voters = np.concatenate([support.voters for support in self.model.supports])
        return np.bincount(voters, minlength=len(self.sample)).astype(np.float64)

    def _names(self, support: Support) -> str:
        return ", ".join(self.sample.feature_names[j] for j in support.features)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: nobody votes yet. {self._report}"
        support = self.model.supports[-1]
        newest = f"Subset {self.step} is {{{self._names(support)}}}"
        if self.step == len(self.model.all_supports):
            return f"{newest}. {self._report}"
        voters = counted(len(support.voters), "voter")
        pairs = counted(support.p, "pair")
        return f"{newest}. It has {voters}, and finds {pairs} of objects of one class alike."

    def _box(self, x: Floats, support: Support, window: Bounds) -> Floats:
        """Outline everything that is alike to x on the subset."""
        reach = np.where(np.isin([0, 1], support.features) & ~np.isnan(x), self.model.reach, np.inf)
        return box(np.nan_to_num(x) - reach, np.nan_to_num(x) + reach, window)

    def _voters_boxes(self, support: Support, window: Bounds, opacity: float) -> list[Mark]:
        marks: list[Mark] = []
        for label in np.unique(self.sample.y[support.voters]).tolist():
            own = support.voters[self.sample.y[support.voters] == label]
            drawn = own[evenly_chosen(len(own), max(_MOST_BOXES_DRAWN // self.sample.outputs, 2))]
            marks.append(
                Line(np.concatenate([self._box(self.sample.X[i], support, window) for i in drawn]), label, opacity)
            )
        return marks

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Draw the ε-boxes of some of the newest subset's voters."""
        return self._voters_boxes(self.model.supports[-1], window, 0.9) if self.step else ()

    def _votes_for(self, x: Floats) -> Array:
        """Count each object's votes for x. One without a weight casts none."""
        return np.asarray(self.model.votes(x[None])[0] * self.model.ballots.any(axis=1))

    def _tally(self, votes: Array) -> list[str]:
        if not votes.any():
            return ["No object resembles this one on any subset, so nobody votes."]
        whole = votes @ self.sample.targets
        return [
            f"Votes over {counted(self.step, 'subset')}: {by_class(self.sample, whole)}",
            f"Γ, votes ÷ class size: {by_class(self.sample, whole / self.model.divisors)}",
        ]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        votes = self._votes_for(x)
        lines = self._tally(votes)
        if window is None:
            return Explanation(lines)
        voting = [support for support in self.model.supports if votes[support.voters].any()]
        outlines = [self._box(x, support, window) for support in voting or self.model.supports]
        boxes = [mark for each in outlines for mark in (Area(each, "ink", 0.15), Line(each, width=1.6, dashed=True))]
        return Explanation(lines, [*boxes, ring(self.sample.X[votes > 0], "ink", 14)])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self.model.supports):
            return None
        support = self.model.supports[part]
        voters = by_class(self.sample, np.bincount(self.sample.y[support.voters]))
        lines = [f"Subset {part + 1}: {self._names(support)}", f"Its voters: {voters}"]
        return Explanation(lines, self._voters_boxes(support, window, 1.0) if window else ())

    def panels(self) -> OwnPanels:
        return {
            "Likeness": lambda focus: likeness_chart(self.model, focus),
            "Subsets found": self._listing,
            "Votes": self._votes,
            "Feature weights": self._feature_weights,
        }

    def worked_step(self, focus: Focus) -> Working | None:
        return worked_vote(self.model, probe_of(self.model, focus)) if self.step else None

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(t + 1), self._names(support), f"{support.p:,}", f"{len(support.voters):,}")
            for t, support in enumerate(self.model.supports)
        ]
        caption = "p counts the pairs of one class that are alike on the subset: the more, the better"
        return Listing(
            ("", _NOUNS[self.model.system].capitalize(), "p", "Voters"), rows, caption, numbers=range(len(rows))
        )

    def _votes(self, focus: Focus) -> Figure:
        votes = self._votes_for(probe_of(self.model, focus))
        order = np.argsort(self.sample.y, kind="stable")
        places = np.arange(len(order)) + 1.0
        heights = votes[order].astype(np.float64)
        bars = [(k, self.sample.y[order] == k) for k in range(self.sample.outputs)]
        figure = grouped_bars(places, heights, bars, "training objects, by class", "votes")
        spots = Spots("object", xy(places, heights), self.sample.rows[order], upright=True)
        where = "the mean point" if focus.spot is None else "the probe"
        return replace(figure, caption=f"On how many subsets each object votes for {where}", spots=spots)

    def _feature_weights(self, focus: Focus) -> Figure:
        """Zhuravlev's information weight of a feature is the share of the subsets that hold it."""
        used = [j for support in self.model.supports for j in support.features]
        shares = np.bincount(np.array(used, dtype=np.int64), minlength=self.sample.features) / max(
            len(self.model.supports), 1
        )
        figure = grouped_bars(np.arange(len(shares)) + 1, shares, [("ink", shares > 0)], "feature", "share of subsets")
        leaders = (self.sample.feature_names[j] for j in np.argsort(-shares, kind="stable")[:4] if shares[j])
        return replace(figure, caption="Most often: " + ", ".join(leaders) if used else "")


def grouped_bars(
    places: Array, heights: Floats, groups: Sequence[tuple[Ink, Bools]], x_label: str, y_label: str
) -> Figure:
    half = 0.4 if len(places) < 40 else 0.5
    marks = [
        Area(rectangles(xy(places - half, 0)[chosen], xy(places + half, heights)[chosen]), ink)
        for ink, chosen in groups
    ]
    window = Bounds(0.3, len(places) + 0.7, 0, round_range(0, heights.max())[1])
    ticks = [(place, str(int(place))) for place in places] if len(places) < 8 else None
    return Figure(marks, window, x_label, y_label, x_ticks=ticks, numbers={x_label: places, y_label: heights})
