"""How a decision tree is shown: its cuts on the canvas, the path to an answer, and its diagram."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number
from mllab.criteria.impurity import Impurity, entropy, gini, variance
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, nothing_to_show
from mllab.figures.marks import Area, Bounds, Line, Mark, box
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.optimisers.cart import best_split, measure_cuts
from mllab.optimisers.pruning import weakest_links
from mllab.optimisers.tree_grower import LEAF
from mllab.schools.common.drawings import answer_of, by_class, conditions, tree_cuts
from mllab.schools.common.written_sums import joined
from mllab.schools.symbolism.node_facts_view import NodeFacts
from mllab.schools.symbolism.split_gains_view import split_gains
from mllab.schools.symbolism.tree import DecisionTree, TreeModel
from mllab.schools.symbolism.tree_diagram_view import tree_diagram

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
    opening_panels = ("Tree", "Split gain", "Worked step")
    steps_dwindle = True

    @cached_property
    def _facts(self) -> NodeFacts:
        return NodeFacts(self.model)

    def _question(self, node: int) -> str:
        return self._facts.question(node)

    def describe_step(self) -> str:
        if not self.step:
            return f"The start: one leaf, which answers {answer_of(self.sample, self.model.tree.value[0])} everywhere."
        node = self.model.history[self.step - 1]
        if self.step > self.model.splits:
            return f"The branch at {self._question(node)} gains too little for its leaves, and is pruned."
        sizes = self.model.tree.count[self.model.tree.left[node] :]
        gain = self.model.tree.gain[node]
        own_gain = gain * self._facts.sizes[0] / self._facts.sizes[node]
        fall = (
            f"Their impurity falls by {number(own_gain)}, the whole tree's by" if node else "The mean impurity falls by"
        )
        return (
            f"The question {self._question(node)} splits {counted(self.model.tree.count[node], 'object')} into "
            f"{sizes[0]:,} and {sizes[1]:,}. {fall} {number(gain)}."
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
        holds = f"mean {number(value[0])}"
        if self.sample.classes:
            holds = by_class(self.sample, self._facts.class_counts(part).astype(np.float64))
        lines = [f"The cell {conditions(self.sample, low, high)}", f"It holds {counted(count, 'object')}: {holds}."]
        if self.model.tree.left[part] != LEAF:
            lines.append(f"Its question: {self._question(part)}?")
        if window is None:
            return Explanation(lines, [])
        outline = box(low, high, window)
        return Explanation(lines, [Area(outline, "ink", 0.1), Line(outline, width=2)])

    def panels(self) -> OwnPanels:
        return {"Tree": partial(tree_diagram, self._facts), "Split gain": self._gains}

    def _gains(self, focus: Focus) -> Figure:
        """Show the split that the pointer is on, or else the latest. At the start, show the first."""
        splits = self.model.history[: self.model.splits]
        if not splits.size:
            return nothing_to_show("The tree has no split.")
        if focus.part is not None and focus.part in splits[: self.step]:
            return split_gains(self._facts, focus.part, focus)
        return split_gains(self._facts, int(self.model.history[max(self.step - 1, 0)]), focus)

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            start = self._impurity_line("The impurity of all the objects", "I", 0)
            return working("The start: one leaf", [start], np.array([self._facts.impurity(0)]))
        node = int(self.model.history[self.step - 1])
        return self._worked_split(node) if self.step <= self.model.splits else self._worked_pruning(node)

    def _worked_split(self, node: int) -> Working:
        yes, no = self._facts.children(node)
        size, size_yes, size_no = self._facts.sizes[[node, yes, no]]
        all_, left, right = map(self._facts.size_text, (size, size_yes, size_no))
        count, count_yes, count_no = self.model.tree.count[[node, yes, no]]
        words = (
            f"The node has ℓᵥ = {counted(count, 'object')}",
            f"Yes, for ℓ₁ = {count_yes:,} of them",
            f"No, for ℓ₂ = {count_no:,}",
        )
        if self.sample.class_weights is not None:
            words = (
                f"The node's objects weigh ℓᵥ = {all_}",
                f"Yes, for a weight of ℓ₁ = {left}",
                f"No, for ℓ₂ = {right}",
            )
        before, impurity_yes, impurity_no = (self._facts.impurity(each) for each in (node, yes, no))
        gain = max(before - (size_yes * impurity_yes + size_no * impurity_no) / size, 0.0)
        fall = size / len(self.sample) * gain
        equations = [
            self._impurity_line(words[0], "I", node),
            self._impurity_line(words[1], "I₁", yes),
            self._impurity_line(words[2], "I₂", no),
            Equation(
                "No other question gains more",
                "gain = I − (ℓ₁·I₁ + ℓ₂·I₂)/ℓᵥ",
                f"{number(before)} − ({left}·{number(impurity_yes)} + {right}·{number(impurity_no)})/{all_}",
                number(gain),
            ),
            Equation(
                "The whole tree's mean impurity falls by",
                "gain·ℓᵥ/ℓ",
                f"{number(gain)}·{all_}/{len(self.sample)}",
                number(fall),
            ),
        ]
        return working(f"Split {self.step}: {self._question(node)}?", equations, np.array([fall]), key=-2)

    def _worked_pruning(self, node: int) -> Working:
        earlier = NodeFacts(self.model.at_step(self.step - 1))
        branch = [node]
        for each in branch:
            branch += earlier.children(each)
        leaves = [each for each in branch if not earlier.children(each)]
        count = self._facts.sizes
        text = self._facts.size_text
        as_leaf = count[node] * earlier.impurity(node) / len(self.sample)
        as_branch = sum(count[leaf] * earlier.impurity(leaf) for leaf in leaves) / len(self.sample)
        worth = (as_leaf - as_branch) / (len(leaves) - 1)
        terms = [f"{text(count[leaf])}·{number(earlier.impurity(leaf))}" for leaf in leaves]
        equations = [
            Equation(
                "As one leaf, it adds to the mean impurity",
                "A = ℓᵥ·I(v)/ℓ",
                f"{text(count[node])}·{number(earlier.impurity(node))}/{len(self.sample)}",
                number(as_leaf),
            ),
            Equation(
                f"Its {len(leaves):,} leaves u add",
                "B = Σ ℓᵤ·I(u)/ℓ",
                f"({joined(terms, most=3)})/{len(self.sample)}",
                number(as_branch),
            ),
            Equation(
                f"Each extra leaf gains no more than its price α = {number(self.model.pruning)}",
                "(A − B)/(leaves − 1)",
                f"({number(as_leaf)} − {number(as_branch)})/{len(leaves) - 1}",
                number(worth),
            ),
        ]
        return working(f"Pruning the branch at {self._question(node)}", equations, np.array([worth]))

    def _impurity_line(self, words: str, symbol: str, node: int) -> Equation:
        size = self.model.tree.count[node]
        impurity = self._facts.impurity(node)
        if not self.sample.classes:
            words += f", with the mean ȳ = {number(self.model.tree.value[node, 0])}"
            return Equation(words, f"{symbol} = Σ(y − ȳ)²/count", f"{number(impurity * size)}/{size}", number(impurity))
        weight = self._facts.sizes[node]
        text = self._facts.size_text
        shares = [f"({text(share * weight)}/{text(weight)})" for share in self.model.tree.value[node] if share]
        if self._facts.criterion == "gini":
            squares = joined([f"{share}²" for share in shares], " − ", most=3)
            return Equation(words, f"{symbol} = 1 − Σp²", f"1 − {squares}", number(impurity))
        logarithms = joined([f"{share}·log₂{share}" for share in shares], " − ", most=2)
        return Equation(words, f"{symbol} = −Σp·log₂p", f"−{logarithms}", number(impurity))
