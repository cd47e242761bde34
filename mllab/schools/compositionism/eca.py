"""Zhuravlev's estimate calculation: over many feature subsets, each object votes for the objects that resemble it."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from mllab.arrays import Bools, Ints
from mllab.contract.method import Card, Method
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.criteria.kernels import blocks
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.optimisers.irreducible import irreducible_tests, one_irreducible_test, search_work
from mllab.schools.compositionism.eca_model import EstimatesModel, Patterns, Support
from mllab.words import counted

_MOST_COMPARISONS = 72_000_000
_USUAL_WORK, _MOST_WORK = 2_000_000, 30_000_000
_MOST_SUBSETS = 200_000
_NOUNS = {"tests": "irreducible test", "representative": "representative set", "subsets": "subset"}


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
                if len(batch):
                    batches.append(batch)
                yield model
            total += sum(map(len, batches))
            if not batches:
                beyond += 1
                longer = one_irreducible_test(other.differs[parted]) if parted.any() else np.arange(data.features)
                batches = [longer[None]]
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
        scope = f" up to length {length}" if length < data.features else ""
        report = f"An exhaustive search{scope} finds {found}."
        if self.system == "representative":
            return f"{report} Elimination adds a longer one for {counted(beyond, 'object')}." if beyond else report
        if beyond:
            report = f"No test has {length} features or fewer; elimination finds one that is longer."
            report = report if length < data.features else "Nothing tells the classes apart, so all features are used."
        if inseparable:
            report += f" It leaves out {counted(inseparable // 2, 'pair')} that no feature parts."
        return report


def _merged(parts: Sequence[Patterns]) -> Patterns:
    if len(parts) == 1:
        return parts[0]
    differs, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
    packed = np.packbits(differs, axis=1)
    _, first, places = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return Patterns(differs[first], np.bincount(places, counts).astype(np.int64))
