"""A decision tree: split by the best question again and again, then prune the weakest branches.

    criterion:  Σᵥ (ℓᵥ/ℓ)·I(v) + α·|T| → min        over the leaves v of the tree T
    split:      the question xⱼ ≤ t with the least ℓ_left·I(left) + ℓ_right·I(right)
    answer:     the commonest class, or the mean value, in the leaf that x falls into

The best of all trees is too hard to find, so each split is greedy. A poor split may open the way to good ones, as on
XOR. The tree therefore grows to its full depth first, and only then loses the branches that do not pay for their
leaves. The impurities are in criteria/impurity.py, the splits in optimisers/cart.py and the pruning in
optimisers/pruning.py.

    I  impurity      α  pruning      j  tree.feature      t  tree.threshold      ℓᵥ  tree.count      arrays: (nodes,)

The method is CART, from Breiman, Friedman, Olshen and Stone (1984).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Probabilistic, Rewindable
from mllab.optimisers.pruning import weakest_links
from mllab.optimisers.tree_grower import LEAF, Tree, TreeGrower


def impurity_field(rare: bool = False) -> Any:
    options = {"gini": "Gini", "entropy": "Entropy"}
    help = "How mixed a leaf's classes are."
    return choice("Impurity", "gini", options, help, when=lambda method: method.task == CLASSIFY, rare=rare)


@dataclass(frozen=True, kw_only=True)
class DecisionTree(Method):
    id = "tree"
    name = "Decision tree"
    idea = "Cut the plane by the question that best separates the answers, and repeat."
    school = "symbolism"
    capacity = "max_depth"
    place = 4
    showcase = "moons"
    overfits_on = "polynomial"
    noisy_seed = 0
    tasks = (CLASSIFY, REGRESS)
    class_weighted = "count"

    criterion: str = impurity_field()
    max_depth: int | Auto = whole(
        "Depth", AUTO, (1, 20), "The most questions on one path. Auto is 4 more than the number of classes.", most=1000
    )
    min_leaf: int = whole(
        "Smallest leaf", 1, (1, 50), "The fewest objects in a leaf.", simplifies=True, log=True, most=1_000_000
    )
    pruning: float = real(
        "Pruning",
        0.0,
        (1e-4, 0.3),
        "The price of a leaf. A branch is cut off unless it lowers the mean impurity by more for each leaf it adds.",
        log=True,
        limits=(0, 1e30),
        symbol="α",
        simplifies=True,
    )

    def automatic(self, name: str, data: Sample) -> int:
        return 4 + len(data.classes)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["TreeModel"]:
        grower = TreeGrower(data, self.settled("max_depth", data), self.min_leaf, self.criterion == "entropy")
        tree = grower.grow(weights=data.weights)
        split = np.flatnonzero(tree.left != LEAF)
        pruned = weakest_links(tree, self.pruning) if self.pruning else ()
        history = np.array([*split, *pruned], dtype=np.int64)
        yield TreeModel(data, len(history), tree, history, self.criterion, self.min_leaf, self.pruning)


@dataclass(frozen=True, eq=False)
class TreeModel(Probabilistic, Rewindable):
    grown: Tree
    history: Ints
    """This is the node that each step split and, after all the splits, the node that each step pruned."""
    criterion: str
    min_leaf: int
    pruning: float

    @property
    def splits(self) -> int:
        return len(self.grown.left) // 2

    @cached_property
    def tree(self) -> Tree:
        """This is the tree as it stands at this step."""
        left = self.grown.left.copy()
        not_yet_split = self.history[self.step : self.splits]
        pruned = self.history[self.splits : self.step]
        left[not_yet_split] = LEAF
        left[pruned] = LEAF
        return replace(self.grown, left=left)

    def scores(self, X: Floats) -> Floats:
        return self.tree.answers(X)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        steps = evenly_chosen(self.step + 1, most)
        return steps, np.array([self.at_step(step).scores(X) for step in steps])

    def cuts(self, feature: int) -> Floats:
        return self.tree.cuts(feature)
