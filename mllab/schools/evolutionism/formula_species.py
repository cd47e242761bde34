"""Formulas as a species: how sums of trees are founded, crossed, mutated and judged."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.breeding import Species
from mllab.schools.evolutionism.formula import CONSTANT, FEATURE, Tree

_NUMBERS_KEPT, _LARGEST_VALUE, _LARGEST_WEIGHT = 4_000_000, 1e30, 8
# An exponential may grow tenfold at most, when the outermost objects move 30% further from the mean.
_STRETCH, _LARGEST_GROWTH = 1.3, 10


class Sum(NamedTuple):
    """One individual, with its coefficients."""

    trees: list[Tree]
    weights: Floats
    """Shape (1 + trees, outputs), the constant first."""

    def terms(self, columns: Floats) -> Floats:
        values = np.ones((1 + len(self.trees), columns.shape[1]))
        with np.errstate(all="ignore"):
            for row, tree in zip(values[1:], self.trees, strict=True):
                row[:] = formula.value(tree, columns)
        # At a pole, or where it overflows, the formula has no answer.
        return np.where(np.abs(values) < _LARGEST_VALUE, values, np.nan)

    def scores(self, columns: Floats) -> Floats:
        return np.asarray((self.weights.T @ self.terms(columns)).T)


class Formulas(Species):
    """A gene is the number of a tree in `trees`. Number 0 is a constant, and stands for no term."""

    def __init__(self, data: Sample, terms: int, nodes: int, operations: Sequence[str], seed: int) -> None:
        self.data, self.scaler = data, Scaler.near_origin(data.X)
        self.cost = len(data) * (terms + data.outputs) // 2
        self.trees: list[Tree] = [formula.constant(0)]
        self._terms, self._nodes, self._operations = terms, nodes, operations
        self._columns, self._numbers, self._sizes = self.columns(data.X), {self.trees[0]: 0}, [0]
        outermost = self._columns[:, np.union1d(self._columns.argmin(axis=1), self._columns.argmax(axis=1))]
        mean = self._columns.mean(axis=1, keepdims=True)
        self._beyond = mean + _STRETCH * (outermost - mean)
        self._known: dict[int, Floats] = {}
        # Trees take their random numbers one at a time, which NumPy is slow at.
        self._dice = Random(seed)
        self._targets = Scaler.identity(data.outputs) if data.classes else Scaler.standard(data.targets)
        self._y = self._targets.apply(data.targets)

    def columns(self, X: Floats) -> Floats:
        return np.ascontiguousarray(self.scaler.apply(X).T)

    def _gene(self, tree: Tree, otherwise: int = 0) -> int:
        if tree[0] == CONSTANT:
            return 0
        if tree not in self._numbers:
            if (size := formula.size(tree)) > self._nodes:
                return otherwise
            self._numbers[tree] = len(self.trees)
            self.trees.append(tree)
            self._sizes.append(size)
        return self._numbers[tree]

    def _grown(self, most_depth: int) -> Tree:
        return formula.random_tree(self._dice.randint(0, most_depth), self.data.features, self._operations, self._dice)

    @np.errstate(all="ignore")
    def founders(self, count: int, rng: np.random.Generator) -> Ints:
        genomes = np.array([[self._gene(self._grown(3)) for _ in range(self._terms)] for _ in range(count)])
        # One founder is plainly linear in the most relevant features, so that evolution has that to beat.
        chosen = sorted(Relevance(self.data.X).ranking(self.data.targets)[: self._terms].tolist())
        genomes[0] = [self._gene((FEATURE, j)) for j in chosen] + [0] * (self._terms - len(chosen))
        return genomes

    @np.errstate(all="ignore")
    def crossed(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
        """Whole terms come from either parent, and half the children also get a branch of the father grafted on."""
        children, dice = super().crossed(mothers, fathers, rng), self._dice
        for child, father in zip(children[::2], fathers[::2].tolist(), strict=True):
            place, graft = dice.randrange(self._terms), formula.subtree(self.trees[dice.choice(father)], dice)
            if graft != self.trees[0]:
                tree = formula.changed(self.trees[child[place]], lambda _, graft=graft: graft, dice)  # type: ignore[misc]
                child[place] = self._gene(tree, child[place])
        return children

    @np.errstate(all="ignore")
    def mutated(self, genomes: Array, rng: np.random.Generator) -> Array:
        genomes = genomes.copy()
        for genome in genomes:
            place = self._dice.randrange(self._terms)
            genome[place] = self._gene(self._mutant(self.trees[genome[place]]), genome[place])
        return genomes

    def _mutant(self, tree: Tree) -> Tree:
        dice, kind = self._dice, self._dice.random()

        def wrapped(branch: Tree) -> Tree:
            name = dice.choice(self._operations)
            return formula.joined(name, *[branch, self._grown(1)][: len(formula.OPERATIONS[name].needs)])

        def rescaled(leaf: Tree) -> Tree:
            if leaf[0] == CONSTANT:
                return formula.constant(leaf[1] * dice.lognormvariate(0, 10 ** dice.uniform(-2, -0.3)))
            return formula.joined("multiply", formula.constant(dice.lognormvariate(0.2, 0.5)), leaf)

        if tree[0] == CONSTANT or kind < 0.15:
            return self._grown(3)
        if kind < 0.25:
            return self.trees[0]
        if kind < 0.35:
            return formula.changed(tree, lambda branch: formula.subtree(branch, dice), dice)
        if kind < 0.5:
            return formula.changed(tree, lambda _: self._grown(2), dice)
        return formula.changed(tree, wrapped, dice) if kind < 0.7 else formula.changed(tree, rescaled, dice, stop=0)

    def _explodes(self, tree: Tree, values: Floats) -> bool:
        """Whether, like exp(exp(x)), it could fit one training object and be absurd just past it."""
        if not formula.uses(tree, "exp"):
            return False
        return bool(np.abs(formula.value(tree, self._beyond)).max() > _LARGEST_GROWTH * np.abs(values).max())

    def _standardised(self, genomes: Ints) -> Floats:
        """Shape (individuals, terms, 2 + objects): a term's mean, spread and standardised values.

        A term that is constant, has a pole, overflows or explodes is all zeros, and so gets no weight.
        """
        genes = np.unique(genomes).tolist()
        if len(self._known) * len(self.data) > _NUMBERS_KEPT:
            self._known = {gene: self._known[gene] for gene in genes if gene in self._known}
        if new := [gene for gene in genes if gene not in self._known]:
            values = np.empty((len(new), len(self.data)))
            with np.errstate(all="ignore"):
                for row, gene in zip(values, new, strict=True):
                    row[:] = formula.value(self.trees[gene], self._columns, refuse_poles=True)
                    if self._explodes(self.trees[gene], row):
                        row[:] = np.nan
                mean, spread = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
                usable = (1e-6 * (np.abs(mean) + 1e-6) < spread) & (spread < 1e6)
                rows = np.where(usable, np.hstack([mean, spread, (values - mean) / spread]), 0.0)
            self._known.update(zip(new, rows, strict=True))
        return np.array([self._known[gene] for gene in genes])[np.searchsorted(genes, genomes)]

    def _fitted(self, terms: Floats) -> tuple[Array, Array]:
        """Constants (individuals, 1, outputs) and weights (individuals, terms, outputs) for standardised terms."""
        gram, moments = terms @ terms.swapaxes(1, 2) / len(self._y), terms @ self._y / len(self._y)
        if not self.data.classes:
            weights = np.linalg.solve(gram + 1e-10 * np.eye(self._terms), moments)
            # Huge terms that cancel each other would be nonsense once their coefficients are rounded for reading.
            weights[np.abs(weights).max(axis=(1, 2)) > _LARGEST_WEIGHT] = 0.0
            return np.zeros((len(terms), 1, 1)), weights
        centres = moments / self.data.prior
        within = gram - centres @ moments.swapaxes(1, 2) + 1e-4 * np.eye(self._terms)
        weights = np.linalg.solve(within, centres)
        return np.log(self.data.prior) - (centres * weights).sum(axis=1, keepdims=True) / 2, weights

    def judged(self, genomes: Array) -> Floats:
        terms = np.ascontiguousarray(self._standardised(genomes)[..., 2:])
        constants, weights = self._fitted(terms)
        answers = weights.swapaxes(1, 2) @ terms + constants.swapaxes(1, 2)
        if self.data.classes:
            answers = np.exp(np.maximum(answers - answers.max(axis=1, keepdims=True), -50))
            answers /= answers.sum(axis=1, keepdims=True)
        errors = ((answers - self._y.T) ** 2).sum(axis=(1, 2)) / (self._y.var(axis=0).sum() * len(self._y) or 1)
        sizes = np.array([[self._sizes[gene] for gene in genome] for genome in genomes.tolist()])
        # A tree without weight is no part of the formula.
        return np.column_stack([np.sqrt(errors), (sizes * weights.any(axis=2)).sum(axis=1)])

    def sum_of(self, genome: Ints) -> Sum:
        """In the units of the terms and of the answer."""
        (rows,) = self._standardised(genome[None])
        ((constants,),), (weights,) = self._fitted(rows[None, :, 2:])
        used = weights.any(axis=1)
        weights = weights[used] / rows[used, 1:2]
        constants = self._targets.undo(constants - rows[used, 0] @ weights)
        return Sum([self.trees[gene] for gene in genome[used]], np.vstack([constants, weights * self._targets.unit]))
