"""How a decision tree is shown: its cuts on the canvas, the path to an answer, and its diagram."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.criteria.impurity import Impurity, entropy, gini, variance
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Line, Mark, Text, box, ring, segments, xy
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.cart import best_split, measure_cuts
from mllab.optimisers.pruning import weakest_links
from mllab.optimisers.tree_grower import LEAF, Tree
from mllab.schools.common.drawings import answer_of, by_class, conditions, tree_cuts
from mllab.schools.symbolism.tree import DecisionTree, TreeModel

_IMPURITIES: dict[str, Impurity] = {"gini": gini, "entropy": entropy, "variance": variance}


def split_code(data: Sample, criterion: str = "gini") -> Functions:
    """List the impurity and the search that make one split. A tree on values always uses the variance."""
    return _IMPURITIES[criterion if data.classes else "variance"], best_split


@shows(DecisionTree)
class DecisionTreeView(MethodView[DecisionTree]):
    def card(self, classes: int) -> Card:
        impurity = r"1-\sum_y p_{vy}^2" if self.method.criterion == "gini" else r"-\sum_y p_{vy}\log_2 p_{vy}"
        if not classes:
            impurity = r"\frac{1}{\ell_v}\sum_{x_i\in v}(y_i-\bar{y}_v)^2"
        price = r"+\alpha|T|" if self.method.pruning else ""
        total = r"\sum_{v\in T}\frac{\ell_v}{\ell}I(v)" + price + r"\to\min_T"
        letters = "p is a class's share of them" if classes else "it answers with their mean ȳ"
        note = f"Leaf v holds ℓᵥ objects, and {letters}. Each split is greedy: it lowers the sum most."
        if self.method.pruning:
            note += " Pruning follows when the tree is grown."
        return Card("The leaves T of a tree of questions xⱼ ≤ t.", (total, "I(v)=" + impurity), note)

    def code(self, data: Sample) -> Functions:
        impurity, search = split_code(data, self.method.criterion)
        if self.method.pruning:
            return impurity, search, weakest_links
        return impurity, measure_cuts, search


@shows(TreeModel)
class TreeModelView(ModelView[TreeModel]):
    def _question(self, node: int) -> str:
        feature = self.model.tree.feature[node]
        threshold = self.sample.in_users_units(feature, self.model.tree.threshold[node])
        return f"{self.sample.feature_names[feature]} ≤ {threshold}"

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: one leaf, which answers {answer_of(self.sample, self.model.tree.value[0])} everywhere."
        node = self.model.history[self.step - 1]
        if self.step > self.model.splits:
            return f"The branch at {self._question(node)} gains too little for its leaves, and is pruned."
        sizes = self.model.tree.count[self.model.tree.left[node] :]
        return (
            f"The question {self._question(node)} splits {counted(self.model.tree.count[node], 'object')} into "
            f"{sizes[0]:,} and {sizes[1]:,}. The mean impurity falls by {number(self.model.tree.gain[node])}."
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks = [Line(tree_cuts(self.model.tree, window), "ink", 0.35)]
        if 0 < self.step <= self.model.splits:
            newest = self.model.history[self.step - 1 : self.step]
            marks.append(Line(tree_cuts(self.model.tree, window, newest), "accent", width=2.5))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        path = self.model.tree.path(x)
        answers = [
            f"{self._question(node)}? {'Yes' if child == self.model.tree.left[node] else 'No'}."
            for node, child in pairwise(path)
        ]
        leaf = self.explain_part(path[-1], window) or Explanation(())
        return Explanation([" ".join(answers), *leaf.lines[1:]], leaf.marks)

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part not in np.concatenate(self.model.tree.levels()):
            return None
        low, high = (corner[part] for corner in self.model.tree.cells(self.sample.features))
        count = self.model.tree.count[part]
        value = self.model.tree.value[part]
        holds = by_class(self.sample, value * count) if self.sample.classes else f"mean {number(value[0])}"
        lines = [f"The cell {conditions(self.sample, low, high)}", f"It holds {counted(count, 'object')}: {holds}."]
        if self.model.tree.left[part] != LEAF:
            lines.append(f"Its question: {self._question(part)}?")
        if window is None:
            return Explanation(lines, [])
        outline = box(low, high, window)
        return Explanation(lines, [Area(outline, "ink", 0.1), Line(outline, width=2)])

    def panels(self) -> OwnPanels:
        return {"Tree": self._diagram}

    def _diagram(self, focus: Focus) -> Figure:
        tree = self.model.tree
        levels = tree.levels()
        places = _layout(tree)
        nodes = np.concatenate(levels)
        parents = nodes[tree.left[nodes] != LEAF]
        ends = nodes[tree.left[nodes] == LEAF]
        marks: list[Mark] = [
            Line(segments(places[parents.repeat(2)], places[nodes[1:]]), "muted"),
            Dots(places[parents], "muted", size=5),
        ]
        size = float(np.clip(260 / len(ends), 4, 11))
        answers = tree.value[ends].argmax(axis=1)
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


def _layout(tree: Tree) -> Floats:
    """Place the leaves evenly from 0 to 1, and each node over the middle of its leaves, at minus its depth."""
    inner = [level[tree.left[level] != LEAF] for level in tree.levels()]
    leaves = np.ones(len(tree.left))
    for nodes in inner[::-1]:
        leaves[nodes] = leaves[tree.left[nodes]] + leaves[tree.left[nodes] + 1]
    first_leaf = np.zeros(len(tree.left))
    places = np.zeros((len(tree.left), 2))
    for depth, nodes in enumerate(inner, start=1):
        left = tree.left[nodes]
        first_leaf[left] = first_leaf[nodes]
        first_leaf[left + 1] = first_leaf[nodes] + leaves[left]
        places[left, 1] = places[left + 1, 1] = -depth
    places[:, 0] = (first_leaf + leaves / 2) / leaves[0]
    return places
