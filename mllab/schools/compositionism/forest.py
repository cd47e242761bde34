"""Random forest: bagged trees, each of whose splits may choose only among a few random features.

    model:  a(x) is the mean of T trees' probabilities or values, each from a bootstrap sample
    split:  ΔI(xⱼ ≤ θ) → max over θ and j ∈ J, where J is m features drawn anew at each node

Bagged trees are still much alike, since all of them split first on the strongest features. Hiding most features from
each split makes the trees less correlated, so more of their errors cancel in the mean.

As in scikit-learn, m is √n for classes and all n features for values, and a leaf may hold one object. A feature that
allows no split does not use up a try.

    T  trees      m  tried      I  criterion      how often a tree drew each object  counts  (objects,)

The method is from Breiman (2001).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.parameters import AUTO, Auto, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.optimisers.tree_grower import TreeGrower
from mllab.schools.compositionism.bagging import (
    Bag,
    BaggedModel,
    bootstrap,
    count_field,
    depth_field,
    leaf_field,
    share_field,
)
from mllab.schools.compositionism.members import TreeMember
from mllab.schools.symbolism.tree import impurity_field


@dataclass(frozen=True, kw_only=True)
class RandomForest(Method):
    id = "forest"
    name = "Random forest"
    idea = "Average deep trees, made unlike by random objects and random features."
    school = "compositionism"
    showcase = "spirals"
    capacity = "max_depth"
    place = 104
    tasks = (CLASSIFY, REGRESS)

    trees: int = count_field("Trees", 100)
    max_features: int | Auto = whole(
        "Features tried",
        AUTO,
        (1, 10),
        "How many random features a split chooses among, if there are so many. Of n features, auto is √n for "
        "classes. For values it is all n, as in scikit-learn; Breiman took n/3.",
        most=1_000_000,
        symbol="m",
    )
    max_depth: int = depth_field()
    min_leaf: int = leaf_field()
    criterion: str = impurity_field(rare=True)
    share: float = share_field()

    def automatic(self, name: str, data: Sample) -> int:
        # A value often hangs on a few features, which a split among only some of them would often miss.
        return int(data.features**0.5) if data.classes else data.features

    @property
    def resists(self) -> str:
        reason = "Each deep tree overfits in its own way, and their average cancels much of that."
        return reason if self.trees >= 10 else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[BaggedModel]:
        model = BaggedModel.empty(data, room=self.trees)
        grower = TreeGrower(data, self.max_depth, self.min_leaf, self.criterion == "entropy")
        tried = self.settled("max_features", data)
        yield model
        for _ in range(self.trees):
            counts = bootstrap(len(data), self.share, replacement=True, rng=rng)
            tree = grower.grow(counts.astype(np.float64), tried=tried, rng=rng)
            model = model.extended(Bag(TreeMember(data, 0, tree), counts))
            yield model
