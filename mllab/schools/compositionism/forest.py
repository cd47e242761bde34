"""Breiman's random forest: bagged trees, each of whose splits may choose only among a few random features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.parameters import AUTO, Auto, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.view import Card
from mllab.optimisers.tree_grower import TreeGrower
from mllab.schools.compositionism.bagging import (
    LEAF_NOTE,
    MARKS_NOTE,
    Bag,
    BaggedModel,
    Bags,
    averaging,
    count_field,
    depth_field,
    draws,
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

    def card(self, classes: int) -> Card:
        split = r"\max_{j\in J_v,\,\theta}\Delta I(x_j\leq\theta),\quad|J_v|=m"
        find = "Trees bₜ from bootstrap samples. A node v asks about random features J."
        impurity = {"gini": "Gini's index", "entropy": "the entropy"}[self.criterion] if classes else "the variance"
        notes = [f"I is {impurity}.", *([LEAF_NOTE] if classes else []), MARKS_NOTE]
        return Card(find, (averaging(classes), split), " ".join(notes))

    def automatic(self, name: str, data: Sample) -> int:
        # A value often hangs on a few features, which a split among only some of them would often miss.
        return int(data.features**0.5) if data.classes else data.features

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[BaggedModel]:
        all_counts = draws(len(data), self.trees, self.share, True, rng)
        grower = TreeGrower(data, self.max_depth, self.min_leaf, self.criterion == "entropy")
        tried, bags = self.settled("max_features", data), Bags(data)
        yield BaggedModel(data, 0, bags)
        for counts in all_counts:
            tree = grower.grow(counts.astype(np.float64), tried=tried, rng=rng)
            bags.drawn.append(Bag(TreeMember(data, 0, tree), counts))
            yield BaggedModel(data, len(bags.drawn), bags)
