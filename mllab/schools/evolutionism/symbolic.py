"""Symbolic regression by genetic programming.

An individual is a few trees. Evolution finds their structure, and their coefficients are worked out
directly: by least squares for values, and by Fisher's discriminant for classes.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.parameters import choice, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, counted, number, subscript, weighted_sum
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Formula, Line, Mark, xy
from mllab.model.boundaries import score_boundary
from mllab.model.view import Card, OwnPanels
from mllab.schools.common.scoring import LogLoss
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.breeding import (
    EvolutionSettings,
    generations_field,
    patience_field,
    population_field,
    price_field,
)
from mllab.schools.evolutionism.evolved_model import EvolvedModel
from mllab.schools.evolutionism.formula_species import Formulas, Sum

_POLYNOMIAL = ("add", "subtract", "multiply", "multiply", "square")
_FUNCTIONS = {
    "all": ("+ − × / sin cos exp", (*_POLYNOMIAL, "divide", "sin", "sin", "cos", "cos", "exp")),
    "rational": ("+ − × /", (*_POLYNOMIAL, "divide")),
    "polynomial": ("+ − ×", _POLYNOMIAL),
}
_RIVALS_DRAWN, _GRID = 5, 56


@dataclass(frozen=True, kw_only=True)
class SymbolicRegression(EvolutionSettings):
    id = "symbolic"
    name = "Symbolic regression"
    idea = "Breed formulas, and keep those that are both accurate and short."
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
            f"Q is {error} on the training objects, and Q₀ that of a constant. "
            "|f| counts nodes: features, numbers and operations, of which a square is one.",
        )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["SymbolicModel"]:
        species = Formulas(data, self.terms, self.nodes, _FUNCTIONS[self.functions][1], int(rng.integers(2**62)))
        for history in self.evolve(species, rng):
            yield SymbolicModel(data, len(history) - 1, history, self.patience, species)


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
            return weights[:, label], f"The score of {class_name(classes[label])}; the probe picks the class"
        if classes:
            return weights[:, 1] - weights[:, 0], f"Above 0 means {class_name(classes[1])}"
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
        return f"has {size} and the relative training error {error}"

    def _drawing(self, place: int, window: Bounds) -> Floats:
        """An individual's curve or its boundary; nothing for values over a plane."""
        individual, xs = self._individual(place), np.linspace(window.left, window.right, 240)
        if self.sample.is_curve:
            return xy(xs, individual.scores(self.species.columns(xs[:, None]))[:, 0])
        if not self.sample.classes:
            return np.empty((0, 2))
        return score_boundary(lambda X: individual.scores(self.species.columns(X)), window, _GRID)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        rivals = self.distinct()[1:]
        return [
            Line(self._drawing(place, window), "muted", 0.45)
            for place in rivals[evenly_chosen(len(rivals), _RIVALS_DRAWN)]
        ]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        weights, meaning = self._shown(self.fittest, x)
        parts = weights * self.fittest.terms(self.species.columns(x[None]))[:, 0]
        lines = [
            f"{weighted_sum([weight], [name])} gives {number(part)}"
            for weight, name, part in list(zip(weights, self._names(self.fittest), parts, strict=True))[1:]
        ]
        total = f"With {number(weights[0])}, the sum is {number(parts.sum())}."
        if self.sample.classes:
            total += f" {meaning.partition(';')[0]}."
        if len(lines) > 6:
            lines = [*lines[:6], "…"]
        return Explanation([*lines, total])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        now = self.generation
        if part >= len(now.costs):
            return None
        lines = [f"Individual {part + 1}: error {number(now.errors[part])}, size {now.sizes[part]:.0f}"]
        owner = f"Score of {class_name(self.sample.classes[0])}: " if self.sample.outputs > 2 else ""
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
        from mllab.figures.typesetting import typeset

        weights, caption = self._shown(self.fittest, focus.spot)
        pieces: list[str] = []
        for weight, name in zip(weights, self._names(self.fittest, latex=True), strict=True):
            if not weight:
                continue
            term = formula.numeral(abs(weight), latex=True)
            if name:
                term = name if term == "1" else formula.product(term, name)
            sign = "-" if weight < 0 else "+" if pieces else ""
            pieces.append(rf"{sign}\,{term}")
        pieces = [("g" if self.sample.classes else "a") + "(x)=" + "".join(pieces[:1] or "0"), *pieces[1:]]
        if self._letter == "u":
            caption += ". " + ", ".join(map(self._meaning_of_u, range(min(self.sample.features, 8))))
        mark = Formula(xy([0, 1], [0, 1]), pieces=tuple(map(typeset, pieces)))
        numbers = {"term": np.array(["1", *self._names(self.fittest)[1:]]), "coefficient": weights}
        return Figure([mark], Bounds(0, 1, 0, 1), caption=caption, numbers=numbers)

    def _meaning_of_u(self, j: int) -> str:
        own, name = self.species.scaler, self.sample.feature_names[j]
        shifted = f"{name} − {self.sample.in_users_units(j, own.origin[j])}".replace("− −", "+ ")
        return f"u{subscript(j + 1)} = ({shifted}) / {number(own.unit[j] * self.sample.scaler.unit[j])}"

    def _population(self, focus: Focus) -> Listing:
        now, shown = self.generation, self.distinct()[:30].tolist()
        rows = [(number(now.errors[place], 2), f"{now.sizes[place]:.0f}", self.text(place)) for place in shown]
        title = f"Score of {class_name(self.sample.classes[0])}" if self.sample.outputs > 2 else "Formula"
        return Listing(("Error", "Size", title), rows, "The fittest distinct formulas", numbers=shown)
