"""Symbolic regression by genetic programming.

An individual is a few trees. Evolution finds their structure, and their coefficients are worked out
directly: by least squares for values, and by Fisher's discriminant for classes.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from mllab.arrays import Array, Floats, Ints
from mllab.contract.boundaries import score_boundary
from mllab.contract.figures import Explanation, Figure, Focus, Listing
from mllab.contract.marks import Formula, Line, Mark, Window, xy
from mllab.contract.method import CLASSIFY, REGRESS, Card
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import choice, whole
from mllab.criteria.scoring import LogLoss
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.evaluation.metrics import evenly_chosen
from mllab.optimisers.evolution import (
    EvolutionSettings,
    Species,
    generations_field,
    patience_field,
    population_field,
    price_field,
)
from mllab.optimisers.evolved_model import EvolvedModel
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.formula import CONSTANT, FEATURE, Tree
from mllab.words import counted, number, subscript, weighted_sum

_POLYNOMIAL = ("add", "subtract", "multiply", "multiply", "square")
_FUNCTIONS = {
    "all": ("+ − × / sin cos exp", (*_POLYNOMIAL, "divide", "sin", "sin", "cos", "cos", "exp")),
    "rational": ("+ − × /", (*_POLYNOMIAL, "divide")),
    "polynomial": ("+ − ×", _POLYNOMIAL),
}
_NUMBERS_KEPT, _LARGEST_VALUE, _LARGEST_WEIGHT = 4_000_000, 1e30, 8
_RIVALS_DRAWN, _GRID = 5, 56


@dataclass(frozen=True, kw_only=True)
class SymbolicRegression(EvolutionSettings):
    id = "symbolic"
    name = "Symbolic regression"
    idea = "Breed formulas, and keep those that are both accurate and short."
    also_called = "genetic programming"
    school = "evolutionism"
    capacity = "terms"
    place = 101
    tasks = (CLASSIFY, REGRESS)

    functions: str = choice(
        "Functions", "all", {key: name for key, (name, _) in _FUNCTIONS.items()}, "What formulas are made of."
    )
    terms: int = whole(
        "Terms", {CLASSIFY: 6, REGRESS: 3}, (1, 10), "The most trees in a formula, each with a coefficient.", most=30
    )
    nodes: int = whole("Nodes in a term", 12, (1, 30), "The largest tree allowed.", most=100, rare=True)
    price: float = price_field({CLASSIFY: 0.004, REGRESS: 0.0015}, "node")
    population: int = population_field({CLASSIFY: 40, REGRESS: 80})
    patience: int = patience_field({CLASSIFY: 10, REGRESS: 15})
    generations: int = generations_field({CLASSIFY: 30, REGRESS: 40})

    def card(self, classes: int) -> Card:
        if classes:
            model, error = r"g_y(x)=w_{y0}+\sum_t w_{yt}f_t(x)", "the Brier score of softmax g"
        else:
            model, error = r"a(x)=w_0+\sum_t w_t f_t(x)", "the squared error"
        fit = "Fisher's discriminant" if classes else "least squares"
        return Card(
            f"The formulas fₜ, by evolution; {fit} gives w.",
            (model, r"\sqrt{Q/Q_0}+\lambda\sum_t|f_t|\to\min_f"),
            f"Q is {error}, Q₀ that of a constant, and |f| the number of nodes.",
        )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SymbolicModel"]:
        species = Formulas(data, self.terms, self.nodes, _FUNCTIONS[self.functions][1], int(rng.integers(2**62)))
        for history in self.evolve(species, rng):
            yield SymbolicModel(data, len(history) - 1, history, self.patience, species)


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
        # One founder is plainly linear, so that evolution has that to beat.
        genomes[0] = [self._gene((FEATURE, j)) if j < self.data.features else 0 for j in range(self._terms)]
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

    def _standardised(self, genomes: Ints) -> Floats:
        """Shape (individuals, terms, 2 + objects): a term's mean, spread and standardised values.

        A term that is constant, has a pole or overflows is all zeros, and so gets no weight.
        """
        genes = np.unique(genomes).tolist()
        if len(self._known) * len(self.data) > _NUMBERS_KEPT:
            self._known = {gene: self._known[gene] for gene in genes if gene in self._known}
        if new := [gene for gene in genes if gene not in self._known]:
            values = np.empty((len(new), len(self.data)))
            with np.errstate(all="ignore"):
                for row, gene in zip(values, new, strict=True):
                    row[:] = formula.value(self.trees[gene], self._columns, refuse_poles=True)
                mean, spread = values.mean(axis=1, keepdims=True), values.std(axis=1, keepdims=True)
                usable = (1e-6 * (np.abs(mean) + 1e-6) < spread) & (spread < 1e6)
                rows = np.where(usable, np.hstack([mean, spread, (values - mean) / spread]), 0.0)
            self._known.update(zip(new, rows, strict=True))
        return np.array([self._known[gene] for gene in genes])[np.searchsorted(genes, genomes)]

    def _fitted(self, terms: Floats) -> tuple[Array, Array]:
        """Constants (individuals, 1, outputs) and weights (individuals, terms, outputs) for standardised terms."""
        gram, moments = terms @ terms.swapaxes(1, 2) / len(self._y), terms @ self._y / len(self._y)
        if not self.data.classes:
            return np.zeros((len(terms), 1, 1)), np.linalg.solve(gram + 1e-10 * np.eye(self._terms), moments)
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
        if not self.data.classes:
            # Huge terms that cancel each other would be nonsense once their coefficients are rounded for reading.
            errors[np.abs(weights).max(axis=(1, 2)) > _LARGEST_WEIGHT] = 1.0
        return np.column_stack(
            [np.sqrt(errors), [sum(self._sizes[gene] for gene in genome) for genome in genomes.tolist()]]
        )

    def sum_of(self, genome: Ints) -> Sum:
        """In the units of the terms and of the answer."""
        (rows,) = self._standardised(genome[None])
        ((constants,),), (weights,) = self._fitted(rows[None, :, 2:])
        used = rows[:, 1] > 0
        weights = weights[used] / rows[used, 1:2]
        constants = self._targets.undo(constants - rows[used, 0] @ weights)
        return Sum([self.trees[gene] for gene in genome[used]], np.vstack([constants, weights * self._targets.unit]))


@dataclass(frozen=True, eq=False)
class SymbolicModel(EvolvedModel, LogLoss):
    species: Formulas

    continuous = True

    @cached_property
    def fittest(self) -> Sum:
        return self._individual(0)

    def _individual(self, place: int) -> Sum:
        return self.species.sum_of(self.generation.genomes[place])

    def scores(self, X: Floats) -> Floats:
        return self.fittest.scores(self.species.columns(X))

    @property
    def has_probabilities(self) -> bool:
        return bool(self.sample.classes)

    @property
    def _letter(self) -> str:
        unscaled = self.species.scaler.changes_nothing and self.sample.scaler.changes_nothing
        return "x" if unscaled and self.sample.only_scaled else "u"

    def _shown(self, individual: Sum, spot: Floats | None = None) -> tuple[Floats, str]:
        """The coefficients of the one formula to show, and what it stands for."""
        classes, weights = self.sample.classes, individual.weights
        if len(classes) > 2:
            label = 0 if spot is None else int(np.nan_to_num(self.scores(spot[None])).argmax())
            return weights[:, label], f"The score of {classes[label]}; the probe picks the class"
        if classes:
            return weights[:, 1] - weights[:, 0], f"Above 0 means {classes[1]}"
        # What is left of rounding is not part of the formula.
        sizes = np.abs(weights[:, 0]) * np.abs(individual.terms(self.species.columns(self.sample.X[:200]))).max(axis=1)
        return np.where(sizes > 1e-8 * self.sample.y.std(), weights[:, 0], 0.0), "The fittest formula"

    def _names(self, individual: Sum, latex: bool = False) -> list[str]:
        return ["", *(formula.spelled(tree, self._letter, latex) for tree in individual.trees)]

    def text(self, place: int = 0) -> str:
        individual = self._individual(place)
        return weighted_sum(self._shown(individual)[0], self._names(individual))

    def describe_fittest(self) -> str:
        size, error = counted(int(self.generation.sizes[0]), "node"), number(self.generation.errors[0])
        return f"has {size} and the relative error {error}"

    def _drawing(self, place: int, window: Window) -> Floats:
        """An individual's curve or its boundary; nothing for values over a plane."""
        individual, xs = self._individual(place), np.linspace(window.left, window.right, 240)
        if self.sample.is_curve:
            return xy(xs, individual.scores(self.species.columns(xs[:, None]))[:, 0])
        if not self.sample.classes:
            return np.empty((0, 2))
        return score_boundary(lambda X: individual.scores(self.species.columns(X)), window, _GRID)

    def marks(self, window: Window) -> Sequence[Mark]:
        rivals = self.distinct()[1:]
        return [
            Line(self._drawing(place, window), "muted", 0.45)
            for place in rivals[evenly_chosen(len(rivals), _RIVALS_DRAWN)]
        ]

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        weights, meaning = self._shown(self.fittest, x)
        parts = weights * self.fittest.terms(self.species.columns(x[None]))[:, 0]
        lines = [
            f"{weighted_sum([weight], [name])} gives {number(part)}"
            for weight, name, part in list(zip(weights, self._names(self.fittest), parts, strict=True))[1:]
        ]
        total = f"With {number(weights[0])}, the sum is {number(parts.sum())}."
        return Explanation(
            [
                *lines[:6],
                *["…"] * (len(lines) > 6),
                f"{total} {meaning.partition(';')[0]}." if self.sample.classes else total,
            ]
        )

    def explain_part(self, part: int, window: Window | None) -> Explanation | None:
        now = self.generation
        if part >= len(now.costs):
            return None
        lines = [f"Individual {part + 1}: error {number(now.errors[part])}, size {now.sizes[part]:.0f}"]
        owner = f"{self.sample.classes[0]}: " if self.sample.outputs > 2 else ""
        lines += textwrap.wrap(owner + self.text(part), 60)
        return Explanation(lines, [Line(self._drawing(part, window), "accent", width=2.5)] if window else ())

    def panels(self) -> OwnPanels:
        return {
            "Formula": self._typeset,
            "Population": self._population,
            "Error against size": lambda focus: self.error_against_size("relative error", "nodes"),
            "Fitness": self.fitness_figure,
        }

    def _typeset(self, focus: Focus) -> Figure:
        from mllab.scene.statement import typeset

        weights, caption = self._shown(self.fittest, focus.spot)
        pieces: list[str] = []
        for weight, name in zip(weights, self._names(self.fittest, latex=True), strict=True):
            amount = formula.numeral(abs(weight), latex=True)
            term = amount if not name else name if amount == "1" else formula.product(amount, name)
            pieces += [("-" if weight < 0 else "+" * bool(pieces)) + r"\," + term] * bool(weight)
        pieces = [("g" if self.sample.classes else "a") + "(x)=" + "".join(pieces[:1] or "0"), *pieces[1:]]
        if self._letter == "u":
            caption += ". " + ", ".join(map(self._meaning_of_u, range(min(self.sample.features, 8))))
        mark = Formula(xy([0, 1], [0, 1]), pieces=tuple(map(typeset, pieces)))
        numbers = {"term": np.array(["1", *self._names(self.fittest)[1:]]), "coefficient": weights}
        return Figure([mark], Window(0, 1, 0, 1), caption=caption, numbers=numbers)

    def _meaning_of_u(self, j: int) -> str:
        own, name = self.species.scaler, self.sample.feature_names[j]
        shifted = f"{name} − {self.sample.in_users_units(j, own.origin[j])}".replace("− −", "+ ")
        return f"u{subscript(j + 1)} = ({shifted}) / {number(own.unit[j] * self.sample.scaler.unit[j])}"

    def _population(self, focus: Focus) -> Listing:
        now, shown = self.generation, self.distinct()[:30].tolist()
        rows = [(number(now.errors[place], 2), f"{now.sizes[place]:.0f}", self.text(place)) for place in shown]
        title = f"Score of {self.sample.classes[0]}" if self.sample.outputs > 2 else "Formula"
        return Listing(("Error", "Size", title), rows, "The fittest distinct formulas", numbers=shown)
