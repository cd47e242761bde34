"""The votes of estimate calculation over given feature subsets, and their pictures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import blocks, evenly_chosen, in_blocks
from mllab.base.words import counted
from mllab.criteria.kernels import factored_sums
from mllab.figures.figure import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.figures.marks import Area, Bounds, Ink, Line, Mark, box, rectangles, ring, xy
from mllab.model.protocols import Composite, Gridded, Rewindable, Staged, Weighting
from mllab.model.view import OwnPanels
from mllab.schools.common.drawings import by_class

_MOST_BOXES_DRAWN = 10


class Support(NamedTuple):
    """A feature subset ω, and the objects that vote on it."""

    features: tuple[int, ...]
    voters: Ints
    p: int
    """Pairs of a voter and another object of its class that are alike on these features."""


class Patterns(NamedTuple):
    """Pairs of objects, gathered by which features tell them apart."""

    differs: Bools
    counts: Ints

    def alike_on(self, subsets: Ints) -> Ints:
        """How many pairs each subset leaves alike."""
        alike = np.ascontiguousarray(~self.differs.T)
        chunks = blocks(len(subsets), len(self.counts))
        return np.concatenate([alike[subsets[chunk].T].all(axis=0) @ self.counts for chunk in chunks])


@dataclass(frozen=True, eq=False)
class EstimatesModel(Rewindable, Staged, Gridded, Composite, Weighting):
    reach: Floats
    """ε in each feature's own units."""
    noun: str
    shared: list[Support]
    """The whole run's subsets, the most informative first. This model has the first `step`."""
    report: str

    works_locally = True

    @property
    def supports(self) -> list[Support]:
        return self.shared[: self.step]

    def _differs(self, j: int, values: Floats) -> Bools:
        """Shape (values, training objects). A comparison with a gap is false, so a gap differs from nothing."""
        return np.asarray(np.abs(values[:, None] - self.sample.X[:, j]) >= self.reach[j])

    def patterns(self, rows: Ints) -> tuple[Patterns, Patterns]:
        """These training objects paired with all those of their own class, and with all the others."""
        X, features = self.sample.X, self.sample.features
        codes = np.zeros((len(rows), len(X), 1 + (features - 1) // 32), dtype="<u4")
        for j in range(features):
            codes[..., j // 32] |= self._differs(j, X[rows, j]) * np.uint32(1 << j % 32)

        def gathered(pairs: Bools) -> Patterns:
            if features <= 32:
                kinds, counts = np.unique(codes[..., 0][pairs], return_counts=True)
            else:
                # Patterns of many features seldom repeat.
                kinds, counts = codes[pairs], np.ones(pairs.sum(), np.int64)
            octets = kinds.view(np.uint8).reshape(len(kinds), 4 * codes.shape[2])
            return Patterns(np.unpackbits(octets, axis=1, count=features, bitorder="little").view(bool), counts)

        same = self.sample.y[rows, None] == self.sample.y
        return gathered(same), gathered(~same)

    def _growing_votes(self, X: Floats) -> Iterator[Array]:
        """After each subset, how often each training object has voted for each row of X. The array is reused."""
        used = {j for support in self.supports for j in support.features}
        alike = {j: ~self._differs(j, X[:, j]) for j in used}
        yield (votes := np.zeros((len(X), len(self.sample)), dtype=np.uint16))
        for features, voters, _ in self.supports:
            columns = voters if len(voters) < len(self.sample) else slice(None)
            votes[:, columns] += reduce(np.logical_and, (alike[j][:, columns] for j in features))
            yield votes

    def scores(self, X: Floats) -> Floats:
        """Each class's share of the estimates Γ."""

        def estimates(some: Floats) -> Floats:
            *_, votes = self._growing_votes(some)
            return self._shares(votes @ self.sample.targets)

        return in_blocks(estimates, X, len(self.sample))

    def _shares(self, votes: Floats) -> Floats:
        """From whole votes (..., classes), so that a tie is exact. NaN where nobody votes."""
        estimates = votes / self.sample.targets.sum(axis=0)
        with np.errstate(invalid="ignore"):
            return np.asarray(estimates / (estimates @ np.ones(self.sample.outputs))[..., None])

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        wanted, targets = set(steps.tolist()), self.sample.targets

        def staged(some: Floats) -> Floats:
            return np.stack(
                [votes @ targets for t, votes in enumerate(self._growing_votes(some)) if t in wanted], axis=1
            )

        return steps, self._shares(in_blocks(staged, X, len(self.sample)).swapaxes(0, 1))

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats:
        """A box is a product of two intervals, so the votes on a grid are a matrix product."""
        # Single precision counts votes exactly, and twice as fast.
        ballots: Array = self.sample.targets.astype(np.float32)
        votes = np.zeros((self.sample.outputs, len(ys), len(xs)))
        for features, voters, _ in self.supports:
            sides: list[Array] = [
                (~self._differs(j, axis) | (j not in features))[:, voters].astype(np.float32)
                for j, axis in enumerate((xs, ys))
            ]
            votes += factored_sums(sides[0], sides[1], ballots[voters])
        return np.moveaxis(self._shares(np.moveaxis(votes, 0, -1)), -1, 0)

    def object_weights(self) -> Floats | None:
        """On how many subsets each object votes, where they differ in that."""
        if all(len(support.voters) == len(self.sample) for support in self.supports):
            return None
        voters = np.concatenate([support.voters for support in self.supports])
        return np.bincount(voters, minlength=len(self.sample)).astype(np.float64)

    def _names(self, support: Support) -> str:
        return ", ".join(self.sample.feature_names[j] for j in support.features)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: nobody votes yet. {self.report}"
        support = self.supports[-1]
        newest = f"Subset {self.step} is {{{self._names(support)}}}"
        if self.step == len(self.shared):
            return f"{newest}. {self.report}"
        voters, pairs = counted(len(support.voters), "voter"), counted(support.p, "pair")
        return f"{newest}. It has {voters}, and leaves {pairs} of classmates alike."

    def _box(self, x: Floats, support: Support, window: Bounds) -> Floats:
        """Everything that is alike to x on the subset."""
        reach = np.where(np.isin([0, 1], support.features) & ~np.isnan(x), self.reach, np.inf)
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
        """The ε-boxes of some of the newest subset's voters."""
        return self._voters_boxes(self.supports[-1], window, 0.9) if self.step else ()

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        *_, (votes,) = self._growing_votes(x[None])
        if not votes.any():
            lines = ["No object is alike to this one on any subset."]
        else:
            whole = votes @ self.sample.targets
            lines = [
                f"Votes over {counted(self.step, 'subset')}: {by_class(self.sample, whole)}",
                f"Γ, votes over class size: {by_class(self.sample, whole / self.sample.targets.sum(axis=0))}",
            ]
        if window is None:
            return Explanation(lines)
        voting = [support for support in self.supports if votes[support.voters].any()]
        outlines = [self._box(x, support, window) for support in voting or self.supports]
        boxes = [mark for each in outlines for mark in (Area(each, "ink", 0.15), Line(each, width=1.6, dashed=True))]
        return Explanation(lines, [*boxes, ring(self.sample.X[votes > 0], "ink", 14)])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= self.step:
            return None
        support = self.supports[part]
        voters = by_class(self.sample, np.bincount(self.sample.y[support.voters]))
        lines = [f"Subset {part + 1}: {self._names(support)}", f"Its voters: {voters}"]
        return Explanation(lines, self._voters_boxes(support, window, 1.0) if window else ())

    def panels(self) -> OwnPanels:
        return {"Subsets found": self._listing, "Votes": self._votes, "Feature weights": self._feature_weights}

    def _listing(self, focus: Focus) -> Listing:
        rows = [
            (str(t + 1), self._names(support), f"{support.p:,}", f"{len(support.voters):,}")
            for t, support in enumerate(self.supports)
        ]
        caption = "p counts pairs of alike classmates"
        return Listing(("", self.noun.capitalize(), "p", "Voters"), rows, caption, numbers=range(self.step))

    def _votes(self, focus: Focus) -> Figure:
        if focus.spot is None:
            return nothing_to_show("Probe the canvas, or pick a point.")
        *_, (votes,) = self._growing_votes(focus.spot[None])
        order = np.argsort(self.sample.y, kind="stable")
        places, heights = np.arange(len(order)) + 1.0, votes[order].astype(np.float64)
        bars = [(k, self.sample.y[order] == k) for k in range(self.sample.outputs)]
        figure = _bars(places, heights, bars, "training objects, by class", "votes")
        spots = Spots("object", xy(places, heights), self.sample.rows[order], upright=True)
        return replace(figure, caption="Who votes for the chosen spot", spots=spots)

    def _feature_weights(self, focus: Focus) -> Figure:
        """Zhuravlev's information weight of a feature: the share of the subsets that hold it."""
        used = [j for support in self.supports for j in support.features]
        shares = np.bincount(np.array(used, dtype=np.int64), minlength=self.sample.features) / max(self.step, 1)
        figure = _bars(np.arange(len(shares)) + 1, shares, [("ink", shares > 0)], "feature", "share of subsets")
        leaders = (self.sample.feature_names[j] for j in np.argsort(-shares, kind="stable")[:4] if shares[j])
        return replace(figure, caption="Most often: " + ", ".join(leaders) if used else "")


def _bars(places: Array, heights: Floats, groups: Sequence[tuple[Ink, Bools]], x_label: str, y_label: str) -> Figure:
    half = 0.4 if len(places) < 40 else 0.5
    marks = [
        Area(rectangles(xy(places - half, 0)[chosen], xy(places + half, heights)[chosen]), ink)
        for ink, chosen in groups
    ]
    window = Bounds(0.3, len(places) + 0.7, 0, round_range(0, heights.max())[1])
    ticks = [(place, str(int(place))) for place in places] if len(places) < 8 else None
    return Figure(marks, window, x_label, y_label, x_ticks=ticks, numbers={x_label: places, y_label: heights})
