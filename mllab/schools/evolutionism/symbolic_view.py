"""Symbolic regression is shown as the fittest formula, typeset, among the curves of its rivals."""

import textwrap
from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.scores import softmax
from mllab.base.words import class_name, counted, number, subscript, weighted_sum
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Listing
from mllab.figures.marks import Bounds, Formula, Line, Mark, xy
from mllab.figures.working import Equation
from mllab.model.boundaries import score_boundary
from mllab.model.view import Card, Functions, MethodView, OwnPanels, shows
from mllab.optimisers.evolution import next_generation, tournament
from mllab.schools.evolutionism.evolved_model_view import EvolvedModelView
from mllab.schools.evolutionism.formula import change_subtree, graft, size
from mllab.schools.evolutionism.formula_species import SumOfTrees, fisher_discriminant, least_squares
from mllab.schools.evolutionism.formula_spelling import numeral, product, spelled
from mllab.schools.evolutionism.symbolic import SymbolicModel, SymbolicRegression

_RIVALS_DRAWN = 5
_GRID = 56


@shows(SymbolicRegression)
class SymbolicRegressionView(MethodView[SymbolicRegression]):
    def card(self, classes: int) -> Card:
        if classes:
            model = r"g_y(x)=w_{y0}+\sum_t w_{yt}f_t(x)"
            error = "the Brier score of softmax g"
        else:
            model = r"a(x)=w_0+\sum_t w_t f_t(x)"
            error = "the squared error"
        fit = "Fisher's discriminant" if classes else "least squares"
        return Card(
            f"The formulas fₜ, by evolution; {fit} gives w.",
            (model, r"\sqrt{Q/Q_0}+\lambda\sum_t|f_t|\to\min_f"),
            f"Q is {error} on the training objects, and Q₀ that of a constant. "
            "|f| counts a formula's nodes: its features, numbers and operations. Squaring is one operation.",
        )

    def code(self, data: Sample) -> Functions:
        fit = fisher_discriminant if data.classes else least_squares
        return next_generation, tournament, graft, change_subtree, fit


@shows(SymbolicModel)
class SymbolicModelView(EvolvedModelView[SymbolicModel]):
    opening_panels = ("Candidates", "Formula", "Error against size")
    size_symbol = "Σ|fₜ|"
    size_unit = "node"

    @property
    def _letter(self) -> str:
        """Features are called x in the user's own units, and u if they have been rescaled."""
        unscaled = self.model.species.scaler.changes_nothing and self.sample.scaler.changes_nothing
        return "x" if unscaled and self.sample.only_scaled else "u"

    def _shown(self, individual: SumOfTrees, spot: Floats | None = None) -> tuple[Floats, str]:
        """Give the coefficients of the one formula to show, and say what it stands for."""
        classes = self.sample.classes
        weights = individual.weights
        if len(classes) > 2:
            label = 0 if spot is None else int(np.nan_to_num(self.model.scores(spot[None])).argmax())
            return weights[:, label], f"The score of {class_name(classes[label])}; the probe picks the class"
        if classes:
            return weights[:, 1] - weights[:, 0], f"Above 0 means {class_name(classes[1])}"
        # What is left of rounding is not part of the formula.
        terms = individual.terms(self.model.species.columns(self.sample.X[:200]))
        sizes = np.abs(weights[:, 0]) * np.abs(terms).max(axis=1)
        return np.where(sizes > 1e-8 * self.sample.y.std(), weights[:, 0], 0.0), "The fittest formula"

    def _names(self, individual: SumOfTrees, latex: bool = False) -> list[str]:
        return ["", *(spelled(tree, self._letter, latex) for tree in individual.trees)]

    def text(self, place: int = 0) -> str:
        individual = self.model.individual(place)
        return weighted_sum(self._shown(individual)[0], self._names(individual))

    def describe_fittest(self) -> str:
        nodes = counted(int(self.model.generation.sizes[0]), "node")
        error = number(self.model.generation.errors[0])
        return f"has {nodes} and the relative training error {error}"

    def _drawing(self, place: int, window: Bounds) -> Floats:
        """Draw an individual's curve or its boundary. Values over a plane have neither."""
        individual = self.model.individual(place)
        if self.sample.is_curve:
            xs = np.linspace(window.left, window.right, 240)
            return xy(xs, individual.scores(self.model.species.columns(xs[:, None]))[:, 0])
        if not self.sample.classes:
            return np.empty((0, 2))
        return score_boundary(lambda X: individual.scores(self.model.species.columns(X)), window, _GRID)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        rivals = self.distinct()[1:]
        return [
            Line(self._drawing(place, window), "muted", 0.45)
            for place in rivals[evenly_chosen(len(rivals), _RIVALS_DRAWN)]
        ]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        weights, meaning = self._shown(self.model.fittest, x)
        parts = weights * self.model.fittest.terms(self.model.species.columns(x[None]))[:, 0]
        lines = [
            f"{weighted_sum([weight], [name])} gives {number(part)}"
            for weight, name, part in list(zip(weights, self._names(self.model.fittest), parts, strict=True))[1:]
        ]
        total = f"With {number(weights[0])}, the sum is {number(parts.sum())}."
        if self.sample.classes:
            total += f" {meaning.partition(';')[0]}."
        if len(lines) > 6:
            lines = [*lines[:6], "…"]
        return Explanation([*lines, total])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        now = self.model.generation
        if part >= len(now.costs):
            return None
        lines = [f"Individual {part + 1}: error {number(now.errors[part])}, size {now.sizes[part]:.0f}"]
        owner = f"Score of {class_name(self.sample.classes[0])}: " if self.sample.outputs > 2 else ""
        lines += textwrap.wrap(owner + self.text(part), 60)
        return Explanation(lines, [Line(self._drawing(part, window), "accent", width=2.5)] if window else ())

    def panels(self) -> OwnPanels:
        return {
            "Formula": self._typeset,
            "Candidates": self.candidates_figure,
            "Population": self._population,
            "Error against size": lambda focus: self.error_against_size("relative error", focus),
            "Fitness": self.fitness_figure,
        }

    def scores_of(self, genome: Array, X: Floats) -> Floats:
        return self.model.species.sum_of(genome).scores(self.model.species.columns(X))

    def worked_error(self) -> tuple[Equation, float]:
        targets = self.sample.targets
        scores = self.model.scores(self.sample.X)
        answers = softmax(scores) if self.sample.classes else scores
        Q = ((answers - targets) ** 2).sum(axis=1).mean()
        Q0 = targets.var(axis=0).sum()
        words = "The fittest formula's error, against a constant's"
        if not np.ptp(targets):
            return Equation("All answers are equal, so a constant makes no error", "E", result="0"), 0.0
        error = float(np.sqrt(Q / Q0))
        return Equation(words, "E = √(Q / Q₀)", f"√({number(Q, 4)} / {number(Q0, 4)})", number(error, 4)), error

    def worked_size(self) -> tuple[Equation, float]:
        sizes = [size(tree) for tree in self.model.fittest.trees]
        numbers = " + ".join(map(str, sizes)) if 1 < len(sizes) <= 12 else ""
        return Equation("The nodes of its terms", self.size_symbol, numbers, str(sum(sizes))), sum(sizes)

    def _typeset(self, focus: Focus) -> Figure:
        from mllab.figures.typesetting import typeset

        weights, caption = self._shown(self.model.fittest, focus.spot)
        pieces: list[str] = []
        for weight, name in zip(weights, self._names(self.model.fittest, latex=True), strict=True):
            if not weight:
                continue
            term = numeral(abs(weight), latex=True)
            if name:
                term = name if term == "1" else product(term, name)
            sign = "-" if weight < 0 else "+" if pieces else ""
            pieces.append(rf"{sign}\,{term}")
        pieces = pieces or ["0"]
        left_side = "g(x)=" if self.sample.classes else "a(x)="
        pieces[0] = left_side + pieces[0]
        if self._letter == "u":
            caption += ". " + ", ".join(map(self._meaning_of_u, range(min(self.sample.features, 8))))
        mark = Formula(xy([0, 1], [0, 1]), pieces=tuple(map(typeset, pieces)))
        numbers = {"term": np.array(["1", *self._names(self.model.fittest)[1:]]), "coefficient": weights}
        return Figure([mark], Bounds(0, 1, 0, 1), caption=caption, numbers=numbers)

    def _meaning_of_u(self, j: int) -> str:
        own = self.model.species.scaler
        name = self.sample.feature_names[j]
        shifted = f"{name} − {self.sample.in_users_units(j, own.origin[j])}".replace("− −", "+ ")
        return f"u{subscript(j + 1)} = ({shifted}) / {number(own.unit[j] * self.sample.scaler.unit[j])}"

    def _population(self, focus: Focus) -> Listing:
        now = self.model.generation
        shown = self.distinct()[:30].tolist()
        rows = [(number(now.errors[place], 2), f"{now.sizes[place]:.0f}", self.text(place)) for place in shown]
        title = f"Score of {class_name(self.sample.classes[0])}" if self.sample.outputs > 2 else "Formula"
        return Listing(("Error", "Size", title), rows, "The fittest distinct formulas", numbers=shown)
