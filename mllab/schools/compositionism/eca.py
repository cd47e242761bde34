"""Zhuravlev's estimate calculation: over many feature subsets, each object votes for the objects that resemble it."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from math import comb

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import blocks, evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.view import Card
from mllab.optimisers.greedy_tests import greedy_tests
from mllab.optimisers.irreducible import irreducible_tests, one_irreducible_test, search_work
from mllab.schools.compositionism.eca_model import EstimatesModel, Patterns, Support

_MOST_COMPARISONS = 72_000_000
_USUAL_WORK, _MOST_WORK = 2_000_000, 30_000_000
_MOST_SUBSETS = 200_000
_COMPARISONS_TO_CHOOSE = 4_000_000
_NOUNS = {"tests": "irreducible test", "representative": "representative set", "subsets": "subset"}


@dataclass(frozen=True, kw_only=True)
class EstimateCalculation(Method):
    id = "eca"
    name = "Estimate calculation"
    idea = "Let similar objects vote, over the smallest feature subsets that tell the classes apart."
    school = "compositionism"
    capacity = "epsilon"
    place = 108
    takes_gaps = True
    showcase = "deposits"

    system: str = choice(
        "Subsets",
        AUTO,
        {
            AUTO: "Suit the data",
            "tests": "Irreducible tests",
            "representative": "Representative sets",
            "subsets": "All of one length",
        },
        "A test tells every two objects of unlike classes apart. A representative set tells one object from all "
        "those of other classes, and only that object votes on it. Auto takes tests, unless there are more than "
        "two features and a test needs over a third of them.",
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
    sets: int = whole(
        "Subsets kept",
        60,
        (1, 500),
        "The most that vote; the most informative. Of representative sets, each class keeps so many.",
        log=True,
        most=10_000,
    )

    def card(self, classes: int) -> Card:
        lines = (
            r"\Gamma_y(x)=\frac{1}{\ell_y}\sum_{y_i=y}\sum_{\omega\in\Omega_i}B_\omega(x,x_i)\to\max_y",
            r"B_\omega=\prod_{j\in\omega}[\,|x_j-x_{ij}|<\varepsilon\sigma_j]",
        )
        find = {
            AUTO: "Least subsets ω with B = 0 for unlike classes: tests or, if those are long, each object's own.",
            "tests": "Irreducible tests ω: least subsets with B = 0 for unlike classes.",
            "representative": "For each object, the least subsets ω with B = 0 for all of other classes.",
            "subsets": "Feature subsets ω of one length.",
        }[self.system]
        note = "Ωᵢ holds the kept subsets that xᵢ votes on. A gap, or a constant feature, is alike to any value."
        return Card(find, lines, note)

    def automatic(self, name: str, data: Sample) -> float:
        if self.system == AUTO:
            return replace(self, system=_suitable_system(data)).automatic(name, data)
        if name == "epsilon":
            # A representative's box must hold no foe.
            roomy = _roomy_closeness(data)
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
        if self.system == AUTO:
            yield from replace(self, system=_suitable_system(data)).train(data, rng)
            return
        length = min(self.settled("length", data), data.features)
        if self._work(data, length) > _MOST_WORK:
            raise InputError(f"Trying every subset of {length} of the features would take too long. Lower the length.")
        reach = _reach(data, self.settled("epsilon", data))
        model = EstimatesModel(data, 0, reach, _NOUNS[self.system], [], "The search is under way.")
        yield model
        kept, report = yield from self._search(model, length, rng)
        yield replace(model, step=len(kept), shared=kept, report=report)

    def _search(
        self, model: "EstimatesModel", length: int, rng: np.random.Generator
    ) -> Generator["EstimatesModel", None, tuple[list[Support], str]]:
        """The subsets that are to vote, the most informative first, and a report on the search."""
        data, everyone = model.sample, np.arange(len(model.sample))
        by_object = self.system == "representative"
        voters: dict[tuple[int, ...], list[Ints]] = defaultdict(list)
        p: Counter[tuple[int, ...]] = Counter()
        # Classes do not compete for representative sets, or the largest would take them all.
        merits: dict[int, Counter[tuple[int, ...]]] = defaultdict(Counter)
        total, inseparable, beyond = 0, 0, 0
        for group in everyone[:, None] if by_object else [everyone]:
            gathered = []
            for block in blocks(len(group), len(data) * data.features // 2):
                gathered.append(model.patterns(group[block]))
                yield model
            own, other = (_merged(side) for side in zip(*gathered, strict=True))
            parted = other.differs.any(axis=1)
            inseparable += (lost := int(other.counts[~parted].sum()))
            if lost and by_object:
                continue
            batches = []
            for batch in self._subsets(other.differs[parted], length):
                if len(batch):
                    batches.append(batch)
                yield model
            total += (count := sum(map(len, batches)))
            longer: dict[tuple[int, ...], Ints] = {}
            for subset in self._longer_subsets(other.differs[parted], length, count, rng):
                longer[tuple(subset.tolist())] = subset[None]
                yield model
            beyond += len(longer)
            for batch in [*batches, *longer.values()]:
                # Every object is alike to itself.
                friends = own.alike_on(batch) - len(group)
                merit = _contrast(friends, own, other, batch) if self.system == "subsets" else friends
                for best in np.argsort(-merit, kind="stable")[: self.sets]:
                    voters[features := tuple(batch[best].tolist())].append(group)
                    p[features] += int(friends[best]) // (1 if len(group) == 1 else 2)
                    merits[int(data.y[group[0]]) if by_object else 0][features] += int(merit[best])
        chosen = {features for among in merits.values() for features in _ranked(among)[: self.sets]}
        overall = Counter({features: sum(among[features] for among in merits.values()) for features in chosen})
        kept = [Support(features, np.concatenate(voters[features]), p[features]) for features in _ranked(overall)]
        return kept, self._report(data, length, total, inseparable, beyond)

    def _longer_subsets(self, differs: Bools, length: int, found: int, rng: np.random.Generator) -> Iterator[Ints]:
        """What is added where the exhaustive search has found too little."""
        features = differs.shape[1]
        if not found and not len(differs):
            yield np.arange(features)
        elif not found and self.system == "representative":
            yield one_irreducible_test(differs)
        elif self.system == "tests" and length < features and (self.length == AUTO or not found):
            # Few new objects are alike to any other on one long test, so it takes many to answer them.
            tests = islice(greedy_tests(differs, rng), max(self.sets - found, 0))
            yield from (test for test in tests if len(test) > length)

    def _subsets(self, differs: Bools, length: int) -> Iterator[Ints]:
        if self.system == "subsets":
            yield np.array(list(combinations(range(differs.shape[1]), length)))
        elif len(differs):
            yield from irreducible_tests(differs, length)

    def _report(self, data: Sample, length: int, total: int, inseparable: int, beyond: int) -> str:
        found = counted(total, _NOUNS[self.system])
        if self.system == "subsets":
            return f"There {'is' if total == 1 else 'are'} {found} of {counted(length, 'feature')}."
        scope = f" up to length {length}" if length < data.features else ""
        report = f"An exhaustive search{scope} finds {found}."
        if self.system == "representative":
            return f"{report} Elimination adds a longer one for {counted(beyond, 'object')}." if beyond else report
        if inseparable == len(data) ** 2 - int((np.bincount(data.y) ** 2).sum()):
            report = "Nothing tells the classes apart, so all features are used."
        elif beyond and total:
            report += f" A greedy one adds {counted(beyond, 'longer test')}."
        elif beyond:
            report = f"No test is as short as {length}; a greedy search finds {counted(beyond, 'longer one')}."
        if inseparable:
            report += f" It leaves out {counted(inseparable // 2, 'pair')} that no feature parts."
        return report


def _roomy_closeness(data: Sample) -> float:
    """An ε at which a box holds some objects, however many features it bounds."""
    return float(min(1.0, 2.4 * len(data) ** (-1 / (data.features + 1))))


def _reach(data: Sample, epsilon: float) -> Floats:
    """ε in each feature's own units. A constant feature tells nothing apart."""
    spreads = np.ma.masked_invalid(data.X).std(axis=0).filled(0.0)
    varies = np.fmax.reduce(data.X) > np.fmin.reduce(data.X)
    return np.where(varies, epsilon * spreads, np.inf)


def _suitable_system(data: Sample) -> str:
    """Tests need features to spare: where each takes most of them, all are much the same, and few objects get a vote.

    One test, for some objects of each class, shows which is the case.
    """
    if data.features <= 2:
        return "tests"
    most = 2 + int((_COMPARISONS_TO_CHOOSE / max(data.features, 40)) ** 0.5)
    rows = np.argsort(data.y, kind="stable")[evenly_chosen(len(data), most)]
    first, second = np.nonzero(data.y[rows, None] < data.y[rows])
    differs = np.abs(data.X[rows[first]] - data.X[rows[second]]) >= _reach(data, _roomy_closeness(data))
    test = next(greedy_tests(differs[differs.any(axis=1)], np.random.default_rng(0)))
    return "representative" if 3 * len(test) > data.features else "tests"


def _contrast(friends: Ints, own: Patterns, other: Patterns, subsets: Ints) -> Ints:
    """√p − √n in millionths, on the shares of the pairs of classmates and of foes that each subset leaves alike."""
    p = friends / own.counts.sum()
    n = other.alike_on(subsets) / max(other.counts.sum(), 1)
    return np.asarray(1e6 * (np.sqrt(p) - np.sqrt(n)), dtype=np.int64)


def _ranked(merits: Counter[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """The most informative subsets first, and of equal ones the shortest."""
    return sorted(merits, key=lambda features: (-merits[features], len(features), features))


def _merged(parts: Sequence[Patterns]) -> Patterns:
    if len(parts) == 1:
        return parts[0]
    differs, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    packed = np.packbits(differs, axis=1)
    _, first, places = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return Patterns(differs[first], np.bincount(places, counts).astype(np.int64))
