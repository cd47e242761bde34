"""Estimate calculation: on many feature subsets, each object votes for those that resemble it.

    resemblance:  B_ω(x, xᵢ) = 1 if |xⱼ − xᵢⱼ| < ε·σⱼ for every feature j of the subset ω
    estimate:     Γ_y(x) = (1/ℓ_y)·Σ_ω Σᵢ [yᵢ = y]·B_ω(x, xᵢ)      the largest Γ is the answer
    or weighted:  Γ_y(x) = Σ_ω Σᵢ [yᵢ = y]·wᵢ·B_ω(x, xᵢ)         wᵢ = 0 unless xᵢ is a prototype
    test:         an ω with B_ω = 0 for any two objects of unlike classes, and no feature to spare

With few objects and many features, no distance over all the features can be trusted, but small subsets that part the
classes abound. Each is a weak witness, and together they vote. A representative set parts just one object from the
other classes, and only that object votes on it. Of the subsets found, those that leave most classmates alike are kept.
A missing value counts as close. The search is in eca_search.py, the vote in eca_model.py, and the learning of the
weights in eca_weights.py.

    ω  support.features      ε·σⱼ  reach (features,)      Σ_ω B_ω  votes (objects, training objects)

The method is from Dmitriev, Zhuravlev and Krendelev (1968), and from Zhuravlev and Nikiforov (1971).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.words import counted
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.optimisers.greedy_tests import greedy_tests
from mllab.optimisers.irreducible import search_work
from mllab.schools.compositionism.eca_model import EstimatesModel
from mllab.schools.compositionism.eca_search import SubsetSearch
from mllab.schools.compositionism.eca_weights import learn_weights

_MOST_COMPARISONS = 72_000_000
_MOST_WEIGHTS = 2000
_USUAL_WORK = 2_000_000
_MOST_WORK = 30_000_000
_MOST_SUBSETS = 200_000
_COMPARISONS_TO_CHOOSE = 4_000_000


@dataclass(frozen=True, kw_only=True)
class EstimateCalculation(Method):
    id = "eca"
    name = "Estimate calculation"
    idea = "Let similar objects vote, over the smallest feature subsets that tell the classes apart."
    school = "compositionism"
    capacity = "epsilon"
    place = 108
    takes_gaps = True
    showcase = "assays"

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
    weights: str = choice(
        "Weights",
        "equal",
        {"equal": "Equal", "learned": "Learned", "prototypes": "Prototypes only"},
        "Whether the objects of a class count alike; or have learned weights; or have them at a price, so that only "
        "a few prototypes keep any.",
        rare=True,
    )
    price: float = real(
        "Price of a prototype",
        0.1,
        (0.01, 10),
        "An object keeps its weight only if that lowers the squared error by more than this. An object for which "
        "nobody votes costs 1.",
        log=True,
        limits=(0, 1e6),
        symbol="τ",
        simplifies=True,
        when=lambda method: method.weights == "prototypes",
    )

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
            work_for_one = _MOST_WORK // _MOST_SUBSETS + min(len(data) ** 2, 2**data.features) // 64
            return comb(data.features, length) * work_for_one
        if self.system == "representative":
            return len(data) * search_work(data.features, len(data), length)
        unlike_pairs = int(len(data) ** 2 * (1 - data.prior @ data.prior) / 2)
        return search_work(data.features, unlike_pairs, length)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[EstimatesModel]:
        if len(data) ** 2 * max(data.features, 2) > _MOST_COMPARISONS:
            most = int((_MOST_COMPARISONS / max(data.features, 2)) ** 0.5)
            raise InputError(
                f"Every two objects are compared, so with {counted(data.features, 'feature')} this method takes up "
                f"to {most:,} training points. Use a smaller sample, or hold out more."
            )
        if self.weights != "equal" and len(data) > _MOST_WEIGHTS:
            raise InputError(
                f"Weights are learned for up to {_MOST_WEIGHTS:,} training points. Use equal weights, or fewer points."
            )
        if self.system == AUTO:
            yield from replace(self, system=_suitable_system(data)).train(data, rng)
            return
        length = min(self.settled("length", data), data.features)
        if self._work(data, length) > _MOST_WORK:
            raise InputError(f"Trying every subset of {length} of the features would take too long. Lower the length.")
        reach = _reach(data, self.settled("epsilon", data))
        model = EstimatesModel(data, 0, reach, self.system)
        yield model
        search = SubsetSearch(data, reach, self.system, length, self.sets, fills_up=self.length == AUTO, rng=rng)
        for _ in search.run():
            yield model
        supports = search.supports()
        model = replace(model, step=len(supports), all_supports=supports, findings=search.findings())
        if self.weights == "equal":
            yield model
        else:
            yield from learn_weights(model, self.price if self.weights == "prototypes" else 0.0)


def _roomy_closeness(data: Sample) -> float:
    """Choose an ε at which a box holds some objects, however many features it bounds."""
    return float(min(1.0, 2.4 * len(data) ** (-1 / (data.features + 1))))


def _reach(data: Sample, epsilon: float) -> Floats:
    """Give ε in each feature's own units. A constant feature tells nothing apart."""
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
