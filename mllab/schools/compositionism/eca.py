"""Zhuravlev's estimate calculation: over many feature subsets, each object votes for the objects that resemble it."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from mllab.arrays import Array, Bools, Floats, Ints
from mllab.contract.drawings import by_class
from mllab.contract.figures import Explanation, Figure, Focus, Listing, Spots, nothing_to_show, round_range
from mllab.contract.marks import Area, Ink, Line, Mark, Window, box, rectangles, ring, xy
from mllab.contract.method import Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Composite, Gridded, Rewindable, Staged, Weighting
from mllab.criteria.kernels import blocks, factored_sums, in_blocks
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.evaluation.metrics import evenly_chosen
from mllab.optimisers.irreducible import irreducible_tests, one_irreducible_test, search_work
from mllab.words import counted

_MOST_COMPARISONS = 72_000_000
_USUAL_WORK, _MOST_WORK = 2_000_000, 30_000_000
_MOST_SUBSETS, _MOST_BOXES_DRAWN = 200_000, 10
_NOUNS = {"tests": "irreducible test", "representative": "representative set", "subsets": "subset"}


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


@dataclass(frozen=True, kw_only=True)
class EstimateCalculation(Method):
    id = "eca"
    name = "Estimate calculation"
    idea = "Let similar objects vote, over the smallest feature subsets that tell the classes apart."
    also_called = "Zhuravlev"
    school = "compositionism"
    capacity = "epsilon"
    place = 108
    takes_gaps = True
    showcase = "deposits"

    system: str = choice(
        "Subsets",
        "tests",
        {"tests": "Irreducible tests", "representative": "Representative sets", "subsets": "All of one length"},
        "A test tells every two objects of unlike classes apart. A representative set tells one object from all "
        "those of other classes, and only that object votes on it.",
    )
    epsilon: float | Auto = real(
        "Closeness",
        AUTO,
        (0.03, 2),
        "Two values are alike if they differ by less than this many standard deviations of their feature.",
        log=True,
        limits=(1e-9, 100),
        symbol="ε",
        simplifies=True,
    )
    length: int | Auto = whole(
        "Length",
        AUTO,
        (1, 4),
        "The search is exhaustive up to this many features. Auto goes as far as is quick; for all subsets it is 2.",
        most=100,
    )
    sets: int = whole("Subsets kept", 60, (1, 500), "The most that vote; the most informative.", log=True, most=10_000)

    def card(self, classes: int) -> Card:
        lines = (
            r"\Gamma_y(x)=\frac{1}{\ell_y}\sum_{y_i=y}\sum_{\omega}B_\omega(x,x_i)\to\max_y",
            r"B_\omega=\prod_{j\in\omega}[\,|x_j-x_{ij}|<\varepsilon\sigma_j]",
        )
        find = {
            "tests": "Irreducible tests ω: least subsets with B = 0 for unlike classes.",
            "representative": "For each object, the least subsets ω with B = 0 for all of other classes.",
            "subsets": "Feature subsets ω of one length.",
        }[self.system]
        return Card(find, lines, "A gap is alike to any value.")

    def automatic(self, name: str, data: Sample) -> float:
        if name == "epsilon":
            # A box should hold some objects, however many features it bounds. A representative's must hold no foe.
            roomy = min(1.0, 2.4 * len(data) ** (-1 / (data.features + 1)))
            return float(f"{roomy / 2 if self.system == 'representative' else roomy:.2g}")
        if self.system == "subsets":
            return min(2, data.features)
        lengths = range(1, min(data.features, 20) + 1)
        return max((length for length in lengths if self._work(data, length) <= _USUAL_WORK), default=1)

    def _work(self, data: Sample, length: int) -> int:
        if self.system == "subsets":
            return comb(data.features, length) * (
                _MOST_WORK // _MOST_SUBSETS + min(len(data) ** 2, 2**data.features) // 64
            )
        if self.system == "representative":
            return len(data) * search_work(data.features, len(data), length)
        return search_work(data.features, int(len(data) ** 2 * (1 - data.prior @ data.prior) / 2), length)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["EstimatesModel"]:
        if len(data) ** 2 * max(data.features, 2) > _MOST_COMPARISONS:
            most = int((_MOST_COMPARISONS / max(data.features, 2)) ** 0.5)
            raise InputError(
                f"Every two objects are compared, so with {counted(data.features, 'feature')} this method takes up "
                f"to {most:,} training points. Use a smaller sample, or hold out more."
            )
        length = min(self.settled("length", data), data.features)
        if self._work(data, length) > _MOST_WORK:
            raise InputError(f"Trying every subset of {length} of the features would take too long. Lower the length.")
        spreads = np.ma.masked_invalid(data.X).std(axis=0).filled(0.0)
        # A constant feature tells nothing apart.
        varies = np.fmax.reduce(data.X) > np.fmin.reduce(data.X)
        reach = np.where(varies, self.settled("epsilon", data) * spreads, np.inf)
        model = EstimatesModel(data, 0, reach, _NOUNS[self.system], [], "The search is under way.")
        yield model
        found, report = yield from self._search(model, length)
        kept = sorted(found, key=lambda support: (-support.p, len(support.features), support.features))[: self.sets]
        yield replace(model, step=len(kept), shared=kept, report=report)

    def _search(
        self, model: "EstimatesModel", length: int
    ) -> Generator["EstimatesModel", None, tuple[list[Support], str]]:
        data, everyone = model.sample, np.arange(len(model.sample))
        voters: dict[tuple[int, ...], list[Ints]] = defaultdict(list)
        p: dict[tuple[int, ...], int] = defaultdict(int)
        total, inseparable, beyond = 0, 0, 0
        for group in everyone[:, None] if self.system == "representative" else [everyone]:
            gathered = []
            for block in blocks(len(group), len(data) * data.features // 2):
                gathered.append(model.patterns(group[block]))
                yield model
            own, other = (_merged(side) for side in zip(*gathered, strict=True))
            parted = other.differs.any(axis=1)
            inseparable += (lost := int(other.counts[~parted].sum()))
            if lost and self.system == "representative":
                continue
            batches = []
            for batch in self._subsets(other.differs[parted], length):
                batches += [batch] * bool(len(batch))
                yield model
            total += sum(map(len, batches))
            if not batches:
                beyond += 1
                batches = [
                    (one_irreducible_test(other.differs[parted]) if parted.any() else np.arange(data.features))[None]
                ]
            for batch in batches:
                # Every object is alike to itself.
                pairs = own.alike_on(batch) - len(group)
                for best in np.argsort(-pairs, kind="stable")[: self.sets]:
                    voters[features := tuple(batch[best].tolist())].append(group)
                    p[features] += int(pairs[best]) // (1 if len(group) == 1 else 2)
        found = [Support(features, np.concatenate(groups), p[features]) for features, groups in voters.items()]
        return found, self._report(data, length, total, inseparable, beyond)

    def _subsets(self, differs: Bools, length: int) -> Iterator[Ints]:
        if self.system == "subsets":
            yield np.array(list(combinations(range(differs.shape[1]), length)))
        elif len(differs):
            yield from irreducible_tests(differs, length)

    def _report(self, data: Sample, length: int, total: int, inseparable: int, beyond: int) -> str:
        found = counted(total, _NOUNS[self.system])
        if self.system == "subsets":
            return f"There {'is' if total == 1 else 'are'} {found} of {counted(length, 'feature')}."
        scope = f" up to length {length}" * (length < data.features)
        report = f"An exhaustive search{scope} finds {found}."
        if self.system == "representative":
            return report + f" Elimination adds a longer one for {counted(beyond, 'object')}." * bool(beyond)
        if beyond:
            report = f"No test has {length} features or fewer; elimination finds one that is longer."
            report = report if length < data.features else "Nothing tells the classes apart, so all features are used."
        return report + f" It leaves out {counted(inseparable // 2, 'pair')} that no feature parts." * bool(inseparable)


def _merged(parts: Sequence[Patterns]) -> Patterns:
    if len(parts) == 1:
        return parts[0]
    differs, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    packed = np.packbits(differs, axis=1)
    _, first, places = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return Patterns(differs[first], np.bincount(places, counts).astype(np.int64))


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
            # Patterns of many features seldom repeat.
            kinds, counts = (
                np.unique(codes[..., 0][pairs], return_counts=True)
                if features <= 32
                else (codes[pairs], np.ones(pairs.sum(), np.int64))
            )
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

    def _box(self, x: Floats, support: Support, window: Window) -> Floats:
        """Everything that is alike to x on the subset."""
        reach = np.where(np.isin([0, 1], support.features) & ~np.isnan(x), self.reach, np.inf)
        return box(np.nan_to_num(x) - reach, np.nan_to_num(x) + reach, window)

    def _voters_boxes(self, support: Support, window: Window, opacity: float) -> list[Mark]:
        marks: list[Mark] = []
        for label in np.unique(self.sample.y[support.voters]).tolist():
            own = support.voters[self.sample.y[support.voters] == label]
            drawn = own[evenly_chosen(len(own), max(_MOST_BOXES_DRAWN // self.sample.outputs, 2))]
            marks.append(
                Line(np.concatenate([self._box(self.sample.X[i], support, window) for i in drawn]), label, opacity)
            )
        return marks

    def marks(self, window: Window) -> Sequence[Mark]:
        """The ε-boxes of some of the newest subset's voters."""
        return self._voters_boxes(self.supports[-1], window, 0.9) if self.step else ()

    def explain(self, x: Floats, window: Window | None) -> Explanation:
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

    def explain_part(self, part: int, window: Window | None) -> Explanation | None:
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
    window = Window(0.3, len(places) + 0.7, 0, round_range(0, heights.max())[1])
    ticks = [(place, str(int(place))) for place in places] if len(places) < 8 else None
    return Figure(marks, window, x_label, y_label, x_ticks=ticks, numbers={x_label: places, y_label: heights})
