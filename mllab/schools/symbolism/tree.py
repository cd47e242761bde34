"""A decision tree: CART splits, then cost-complexity pruning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import counted, number
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, box, ring, segments, xy
from mllab.model.method import Method
from mllab.model.protocols import Boxed, Composite, Probabilistic, Rewindable, Staged
from mllab.model.view import Card, OwnPanels
from mllab.optimisers.tree_grower import LEAF, Tree, TreeGrower
from mllab.schools.common.drawings import answer_of, by_class, conditions, tree_cuts


def impurity_field(rare: bool = False) -> Any:
    options, help = {"gini": "Gini", "entropy": "Entropy"}, "How mixed a leaf's classes are."
    return choice("Impurity", "gini", options, help, when=lambda method: method.task == CLASSIFY, rare=rare)


@dataclass(frozen=True, kw_only=True)
class DecisionTree(Method):
    id = "tree"
    name = "Decision tree"
    idea = "Cut the plane by the question that best separates the answers, and repeat."
    school = "symbolism"
    capacity = "max_depth"
    place = 4
    tasks = (CLASSIFY, REGRESS)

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

    def card(self, classes: int) -> Card:
        impurity = r"1-\sum_y p_{vy}^2" if self.criterion == "gini" else r"-\sum_y p_{vy}\log_2 p_{vy}"
        if not classes:
            impurity = r"\frac{1}{\ell_v}\sum_{x_i\in v}(y_i-\bar{y}_v)^2"
        total = r"\sum_{v\in T}\frac{\ell_v}{\ell}I(v)" + r"+\alpha|T|" * (self.pruning > 0) + r"\to\min_T"
        letters = "p is a class's share of them" if classes else "it answers with their mean ȳ"
        note = f"Leaf v holds ℓᵥ objects, and {letters}. Each split is greedy: it lowers the sum most."
        if self.pruning:
            note += " Pruning follows when the tree is grown."
        return Card("The leaves T of a tree of questions xⱼ ≤ t.", (total, "I(v)=" + impurity), note)

    def automatic(self, name: str, data: Sample) -> int:
        return 4 + len(data.classes)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["TreeModel"]:
        entropy = self.criterion == "entropy"
        tree = TreeGrower(data, self.settled("max_depth", data), self.min_leaf, entropy).grow(np.ones(len(data)))
        splits = np.flatnonzero(tree.left != LEAF)
        history = np.array([*splits, *_weakest_links(tree, splits, self.pruning)], dtype=np.int64)
        yield TreeModel(data, len(history), tree, history)


def _weakest_links(tree: Tree, splits: Ints, price: float) -> Iterator[int]:
    """The branches to cut off, in order: each gains least for a leaf, and no more than `price`."""
    if not price or not splits.size:
        return
    gain, size, parent = tree.gain.copy(), (tree.left != LEAF).astype(np.int64), np.full(len(tree.left), -1)
    for node in splits[::-1]:
        children = slice(tree.left[node], tree.left[node] + 2)
        gain[node], size[node], parent[children] = (gain[node] + gain[children].sum(), 1 + size[children].sum(), node)
    worth = np.where(size > 0, gain / np.maximum(size, 1), np.inf)
    while worth[weakest := int(worth.argmin())] <= price:
        yield weakest
        above = parent[weakest]
        while above >= 0:
            gain[above], size[above] = gain[above] - gain[weakest], size[above] - size[weakest]
            worth[above], above = gain[above] / size[above], parent[above]
        below = [weakest]
        while below:
            if np.isfinite(worth[node := below.pop()]):
                worth[node] = np.inf
                below += [tree.left[node], tree.left[node] + 1]


@dataclass(frozen=True, eq=False)
class TreeModel(Probabilistic, Rewindable, Staged, Boxed, Composite):
    grown: Tree
    history: Ints
    """The node that each step split and, after all the splits, the node that each step pruned."""

    @property
    def _splits(self) -> int:
        return len(self.grown.left) // 2

    @cached_property
    def tree(self) -> Tree:
        """As it stands at this step."""
        left = self.grown.left.copy()
        left[self.history[self.step : self._splits]] = left[self.history[self._splits : self.step]] = LEAF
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

    def _question(self, node: int) -> str:
        feature = self.tree.feature[node]
        return (
            f"{self.sample.feature_names[feature]} ≤ {self.sample.in_users_units(feature, self.tree.threshold[node])}"
        )

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: one leaf, which answers {answer_of(self.sample, self.tree.value[0])} everywhere."
        node = self.history[self.step - 1]
        if self.step > self._splits:
            return f"The branch at {self._question(node)} gains too little for its leaves, and is pruned."
        sizes = self.tree.count[self.tree.left[node] :]
        return (
            f"The question {self._question(node)} splits {counted(self.tree.count[node], 'object')} into "
            f"{sizes[0]:,} and {sizes[1]:,}. The mean impurity falls by {number(self.tree.gain[node])}."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [Line(tree_cuts(self.tree, window), "ink", 0.35)]
        if 0 < self.step <= self._splits:
            newest = self.history[self.step - 1 : self.step]
            marks.append(Line(tree_cuts(self.tree, window, newest), "accent", width=2.5))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        path = self.tree.path(x)
        answers = [
            f"{self._question(node)}? {'Yes' if child == self.tree.left[node] else 'No'}."
            for node, child in pairwise(path)
        ]
        leaf = self.explain_part(path[-1], window) or Explanation(())
        return Explanation([" ".join(answers), *leaf.lines[1:]], leaf.marks)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part not in np.concatenate(self.tree.levels()):
            return None
        low, high = (corner[part] for corner in self.tree.cells(self.sample.features))
        count, value = self.tree.count[part], self.tree.value[part]
        holds = by_class(self.sample, value * count) if self.sample.classes else f"mean {number(value[0])}"
        lines = [f"The cell {conditions(self.sample, low, high)}", f"It holds {counted(count, 'object')}: {holds}."]
        if self.tree.left[part] != LEAF:
            lines.append(f"Its question: {self._question(part)}?")
        outline = [box(low, high, window)] if window else []
        return Explanation(lines, [mark for each in outline for mark in (Area(each, "ink", 0.1), Line(each, width=2))])

    def panels(self) -> OwnPanels:
        return {"Tree": self._diagram}

    def _diagram(self, focus: Focus) -> Figure:
        tree, levels = self.tree, self.tree.levels()
        inner = [level[tree.left[level] != LEAF] for level in levels]
        leaves, first = np.ones(len(tree.left)), np.zeros(len(tree.left))
        for nodes in inner[::-1]:
            leaves[nodes] = leaves[tree.left[nodes]] + leaves[tree.left[nodes] + 1]
        places = np.zeros((len(tree.left), 2))
        for depth, nodes in enumerate(inner, start=1):
            left = tree.left[nodes]
            first[left], first[left + 1] = first[nodes], first[nodes] + leaves[left]
            places[left, 1] = places[left + 1, 1] = -depth
        places[:, 0] = (first + leaves / 2) / leaves[0]

        nodes, parents = np.concatenate(levels), np.concatenate(inner)
        ends = nodes[tree.left[nodes] == LEAF]
        marks: list[Mark] = [
            Line(segments(places[parents.repeat(2)], places[nodes[1:]]), "muted"),
            Dots(places[parents], "muted", size=5),
        ]
        size, answers = float(np.clip(260 / len(ends), 4, 11)), tree.value[ends].argmax(axis=1)
        if self.sample.classes:
            marks += [
                Dots(places[ends[answers == k]], k, size=size, shape="class") for k in np.unique(answers).tolist()
            ]
        else:
            marks.append(Dots(places[ends], "ink", size=size))
        if parents.size:
            marks.append(Text(places[:1], text=self._question(0) + "?", anchor="above"))
        if focus.spot is not None:
            path = places[tree.path(focus.spot)]
            marks += [Line(path, "accent", width=2), ring(path[-1])]
        window = Bounds.around(xy([0, 1], [1 - len(levels), 0.13 * len(levels)]), 0.07)
        caption = f"{counted(len(ends), 'leaf', 'leaves')}; yes goes left. Point at a node for its cell."
        return Figure(marks, window, caption=caption, spots=Spots("part", places[nodes], nodes))
