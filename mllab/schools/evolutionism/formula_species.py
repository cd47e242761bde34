"""Formulas are a species: sums of trees are founded, crossed, mutated and evaluated here.

A tree gets no weight, and adds nothing to the size, if its divisor nears zero on the training objects, or if an
exponential makes it grow tenfold just beyond them. At a pole elsewhere, the formula has no answer.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.optimisers.evolution import Species, uniform_crossover
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.formula import CONSTANT, FEATURE, Tree

NO_TERM = 0
_NUMBERS_KEPT = 4_000_000
_LARGEST_VALUE = 1e30
_LARGEST_WEIGHT = 8
# An exponential may grow tenfold at most, when the outermost objects move 30% further from the mean.
_LARGEST_GROWTH = 10
_STRETCH = 1.3


def least_squares(terms: Floats, y: Floats) -> tuple[Array, Array]:
    """Fit each individual's weights to the values. With all standardised, the intercept is 0."""
    gram = terms @ terms.swapaxes(1, 2) / len(y)
    moments = terms @ y / len(y)
    weights = np.linalg.solve(gram + 1e-10 * np.eye(terms.shape[1]), moments)
    # Huge terms that cancel each other would be nonsense once they are rounded for reading.
    weights[np.abs(weights).max(axis=(1, 2)) > _LARGEST_WEIGHT] = 0.0
    return np.zeros((len(terms), 1, 1)), weights


def fisher_discriminant(terms: Floats, y: Floats, prior: Floats) -> tuple[Array, Array]:
    """Fit each individual's intercepts and weights to the classes, which share its trees."""
    gram = terms @ terms.swapaxes(1, 2) / len(y)
    moments = terms @ y / len(y)
    means = moments / prior
    within = gram - means @ moments.swapaxes(1, 2) + 1e-4 * np.eye(terms.shape[1])
    weights = np.linalg.solve(within, means)
    return np.log(prior) - (means * weights).sum(axis=1, keepdims=True) / 2, weights


class SumOfTrees(NamedTuple):
    """This is one individual, with its coefficients."""

    trees: list[Tree]
    weights: Floats
    """The shape is (1 + trees, outputs), with the constant first."""

    def terms(self, columns: Floats) -> Floats:
        values = np.ones((1 + len(self.trees), columns.shape[1]))
        with np.errstate(all="ignore"):
            for row, tree in zip(values[1:], self.trees, strict=True):
                row[:] = formula.value(tree, columns)
        # At a pole, or where it overflows, the formula has no answer.
        return np.where(np.abs(values) < _LARGEST_VALUE, values, np.nan)

    def scores(self, columns: Floats) -> Floats:
        return np.asarray((self.weights.T @ self.terms(columns)).T)


class FormulaSpecies(Species):
    """A gene is the number of a tree in `trees`. Number 0 is a constant, and stands for no term."""

    def __init__(self, data: Sample, terms: int, nodes: int, operations: Sequence[str], seed: int) -> None:
        self.data = data
        self.scaler = Scaler.near_origin(data.X)
        self.work = len(data) * (terms + data.outputs) // 2
        self._terms = terms
        self._most_nodes = nodes
        self._operations = operations
        # Trees take their random numbers one at a time, which NumPy is slow at.
        self._random = Random(seed)

        self.trees: list[Tree] = [formula.constant(0)]
        self._genes = {self.trees[NO_TERM]: NO_TERM}
        self._sizes = [0]
        self._known_values: dict[int, Floats] = {}

        self._columns = self.columns(data.X)
        outermost = self._columns[:, np.union1d(self._columns.argmin(axis=1), self._columns.argmax(axis=1))]
        mean = self._columns.mean(axis=1, keepdims=True)
        self._beyond = mean + _STRETCH * (outermost - mean)
        self._target_scaler = Scaler.identity(data.outputs) if data.classes else Scaler.standard(data.targets)
        self._y = self._target_scaler.apply(data.targets)

    def columns(self, X: Floats) -> Floats:
        """Give the features as the trees read them: rescaled if need be, and of shape (features, objects)."""
        return np.ascontiguousarray(self.scaler.apply(X).T)

    @np.errstate(all="ignore")
    def founders(self, count: int, rng: np.random.Generator) -> Ints:
        genomes = np.array([[self._gene(self._random_tree(3)) for _ in range(self._terms)] for _ in range(count)])
        # One founder is plainly linear in the most relevant features, so that evolution has that to beat.
        chosen = sorted(Relevance(self.data.X).ranking(self.data.targets)[: self._terms].tolist())
        genomes[0] = NO_TERM
        genomes[0, : len(chosen)] = [self._gene((FEATURE, j)) for j in chosen]
        return genomes

    @np.errstate(all="ignore")
    def cross(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> Array:
        """Whole terms come from either parent, and every other child also gets a branch of its father's."""
        children = uniform_crossover(mothers, fathers, rng)
        for child, father in zip(children[::2], fathers[::2].tolist(), strict=True):
            place = self._random.randrange(self._terms)
            branch = formula.random_subtree(self.trees[self._random.choice(father)], self._random)
            if branch != self.trees[NO_TERM]:
                tree = formula.graft(self.trees[child[place]], branch, self._random)
                child[place] = self._gene(tree, otherwise=child[place])
        return children

    @np.errstate(all="ignore")
    def mutants(self, genomes: Array, rng: np.random.Generator) -> Array:
        """One term of each formula mutates."""
        genomes = genomes.copy()
        for genome in genomes:
            place = self._random.randrange(self._terms)
            tree = self._mutant(self.trees[genome[place]])
            genome[place] = self._gene(tree, otherwise=genome[place])
        return genomes

    def evaluate(self, genomes: Array) -> Floats:
        terms = np.ascontiguousarray(self._standardised(genomes)[..., 2:])
        intercepts, weights = self._coefficients(terms)
        answers = weights.swapaxes(1, 2) @ terms + intercepts.swapaxes(1, 2)
        if self.data.classes:
            answers = np.exp(np.maximum(answers - answers.max(axis=1, keepdims=True), -50))
            answers /= answers.sum(axis=1, keepdims=True)
        error_of_constant = self._y.var(axis=0).sum() * len(self._y) or 1
        errors = ((answers - self._y.T) ** 2).sum(axis=(1, 2)) / error_of_constant
        sizes = np.array([[self._sizes[gene] for gene in genome] for genome in genomes.tolist()])
        # A tree without weight is no part of the formula.
        return np.column_stack([np.sqrt(errors), (sizes * weights.any(axis=2)).sum(axis=1)])

    def sum_of(self, genome: Ints) -> SumOfTrees:
        """Give an individual's formula, in the units of the terms and of the answer."""
        (rows,) = self._standardised(genome[None])
        intercepts, weights = self._coefficients(rows[None, :, 2:])
        used = weights[0].any(axis=1)
        means = rows[used, 0]
        spreads = rows[used, 1:2]
        weights = weights[0, used] / spreads
        intercepts = self._target_scaler.undo(intercepts[0, 0] - means @ weights)
        trees = [self.trees[gene] for gene in genome[used]]
        return SumOfTrees(trees, np.vstack([intercepts, weights * self._target_scaler.unit]))

    def _coefficients(self, terms: Floats) -> tuple[Array, Array]:
        """Give intercepts (individuals, 1, outputs) and weights (individuals, terms, outputs) of standardised terms."""
        if self.data.classes:
            return fisher_discriminant(terms, self._y, self.data.prior)
        return least_squares(terms, self._y)

    def _random_tree(self, most_depth: int) -> Tree:
        depth = self._random.randint(0, most_depth)
        return formula.random_tree(depth, self.data.features, self._operations, self._random)

    def _mutant(self, tree: Tree) -> Tree:
        """Replace or drop the whole tree, or hoist, regrow, wrap or rescale a part of it."""
        random = self._random
        chance = random.random()
        if tree[0] == CONSTANT or chance < 0.15:
            return self._random_tree(3)
        if chance < 0.25:
            return self.trees[NO_TERM]
        if chance < 0.35:
            return formula.change_subtree(tree, lambda branch: formula.random_subtree(branch, random), random)
        if chance < 0.5:
            return formula.change_subtree(tree, lambda branch: self._random_tree(2), random)
        if chance < 0.7:
            return formula.change_subtree(tree, self._wrapped, random)
        return formula.change_subtree(tree, self._rescaled, random, stop=0)

    def _wrapped(self, branch: Tree) -> Tree:
        """Make a branch the first argument of a random operation."""
        name = self._random.choice(self._operations)
        arguments = [branch, self._random_tree(1)]
        return formula.joined(name, *arguments[: formula.arity(name)])

    def _rescaled(self, leaf: Tree) -> Tree:
        """Nudge a constant, or give a feature a factor."""
        if leaf[0] == CONSTANT:
            spread = 10 ** self._random.uniform(-2, -0.3)
            return formula.constant(leaf[1] * self._random.lognormvariate(0, spread))
        factor = formula.constant(self._random.lognormvariate(0.2, 0.5))
        return formula.joined("multiply", factor, leaf)

    def _gene(self, tree: Tree, otherwise: int = NO_TERM) -> int:
        """Give a tree its number. One with too many nodes is refused, and `otherwise` stands in."""
        if tree[0] == CONSTANT:
            return NO_TERM
        if tree not in self._genes:
            size = formula.size(tree)
            if size > self._most_nodes:
                return otherwise
            self._genes[tree] = len(self.trees)
            self.trees.append(tree)
            self._sizes.append(size)
        return self._genes[tree]

    def _standardised(self, genomes: Ints) -> Floats:
        """Give (individuals, terms, 2 + objects) numbers, and work out only the trees that are not remembered."""
        genes = np.unique(genomes).tolist()
        if len(self._known_values) * len(self.data) > _NUMBERS_KEPT:
            self._known_values = {gene: self._known_values[gene] for gene in genes if gene in self._known_values}
        if new := [gene for gene in genes if gene not in self._known_values]:
            self._known_values.update(zip(new, self._standardised_values(new), strict=True))
        return np.array([self._known_values[gene] for gene in genes])[np.searchsorted(genes, genomes)]

    @np.errstate(all="ignore")
    def _standardised_values(self, genes: list[int]) -> Floats:
        """Give a row for each tree: its mean, its spread, and its standardised value at each object.

        A tree that is constant, has a pole, overflows or explodes is all zeros, and so gets no weight.
        """
        values = np.empty((len(genes), len(self.data)))
        for row, gene in zip(values, genes, strict=True):
            row[:] = formula.value(self.trees[gene], self._columns, refuse_poles=True)
            if self._explodes(self.trees[gene], row):
                row[:] = np.nan
        mean = values.mean(axis=1, keepdims=True)
        spread = values.std(axis=1, keepdims=True)
        usable = (1e-6 * (np.abs(mean) + 1e-6) < spread) & (spread < 1e6)
        return np.where(usable, np.hstack([mean, spread, (values - mean) / spread]), 0.0)

    def _explodes(self, tree: Tree, values: Floats) -> bool:
        """Tell whether, like exp(exp(x)), the tree could fit one training object and be absurd just past it."""
        if not formula.uses(tree, "exp"):
            return False
        return bool(np.abs(formula.value(tree, self._beyond)).max() > _LARGEST_GROWTH * np.abs(values).max())
