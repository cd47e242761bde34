"""A genetic search is shown as its genomes and its control sample. The fittest model explains its own answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.words import counted, number, value_text
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Dots, Mark
from mllab.figures.working import Equation
from mllab.model.view import Card, Functions, MethodView, OwnPanels, model_view, shows
from mllab.optimisers.evolution import next_generation, tournament, uniform_crossover
from mllab.schools.evolutionism.evolved_model_view import EvolvedModelView, Individual
from mllab.schools.evolutionism.genetic_search import (
    GeneticSearch,
    Layouts,
    SearchModel,
    Structure,
    Structures,
    Subsets,
)
from mllab.schools.evolutionism.genome_chart import breeding_chart, ranking_chart


@shows(GeneticSearch)
class GeneticSearchView(MethodView[GeneticSearch]):
    def card(self, classes: int) -> Card:
        if self.method.criterion == "regularity":
            error = r"\frac{Q_K(a_L^G)}{Q_0}"
        else:
            error = r"\frac{Q_K(a_L^G)+Q_L(a_K^G)}{2Q_0}"
        selects_features = self.method.subject == "features"
        what = "The features G for nearest neighbours" if selects_features else "A network's hidden layers G"
        unit = "features" if selects_features else "neurons"
        return Card(
            f"{what}. The fittest is refitted to all objects.",
            (error + r"+\lambda|G|\to\min_G",),
            f"Q is the {'Brier score' if classes else 'mean squared error'} on a half: the learning part L, or the "
            f"control part K, which squares mark. Q₀ is that of a constant answer, on all objects. |G| counts {unit}. "
            "Choosing the best of many flatters the winner, so judge it by test points.",
        )

    def code(self, data: Sample) -> Functions:
        mutants = Subsets.mutants if self.method.subject == "features" else Layouts.mutants
        return next_generation, tournament, uniform_crossover, mutants, Structures.error


@shows(SearchModel)
class SearchModelView(EvolvedModelView[SearchModel]):
    opening_panels = ("Genomes", "Candidates", "Breeding")
    size_symbol = "|G|"
    why_runner_up = "None does better on the learning half but worse on the other, so the runner-up is shown"

    @property
    def _selects_features(self) -> bool:
        return isinstance(self.model.species, Subsets)

    def _describe_structure(self, structure: Structure) -> str:
        if not self._selects_features:
            return f"has hidden layers {value_text(structure)}"
        names = [self.sample.feature_names[j] for j in structure]
        return "uses " + (", ".join(names) if len(names) <= 6 else counted(len(names), "feature"))

    def _describe_individual(self, place: int) -> str:
        words = self._describe_structure(self.model.species.structure(self.model.generation.genomes[place]))
        return f"{words}, with a selection score of {number(self.model.generation.errors[place])}"

    def describe_fittest(self) -> str:
        return f"{self._describe_individual(0)} (its control error; a constant has 1)"

    def marks(self, window: Bounds) -> Sequence[Mark]:
        control = self.sample.places[self.model.species.control]
        return [Dots(control, "ink", 0.45, size=13, shape="square", filled=False)]

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        used = self.model.species.features(self.model.structure)
        refitted = self.model.species.refitted(self.model.structure)
        inner = model_view(refitted).explain(x[used], window if len(used) == len(x) else None)
        return replace(inner, lines=[f"The fittest {self._describe_structure(self.model.structure)}.", *inner.lines])

    def explain_part(self, part: int, window: Bounds | None) -> Explanation | None:
        if part >= len(self.model.generation.costs) or np.isinf(self.model.generation.costs[part]):
            return None
        return Explanation([f"Individual {part + 1} {self._describe_individual(part)}."])

    def panels(self) -> OwnPanels:
        return {
            "Genomes": lambda focus: ranking_chart(self.model, focus),
            "Breeding": lambda focus: breeding_chart(self.model, focus),
            "Candidates": self.candidates_figure,
            "Fitness": self.fitness_figure,
            "Error against size": lambda focus: self.error_against_size("selection score", focus),
        }

    @property
    def size_unit(self) -> str:
        return "feature" if self._selects_features else "neuron"

    @property
    def control(self) -> Bools:
        return self.model.species.control

    @property
    def telling_features(self) -> Sequence[int]:
        return self.model.structure if self._selects_features else ()

    @property
    def why_rejected(self) -> str:
        return "The overfitted one errs less in learning, but more on control"

    def scores_of(self, genome: Array, X: Floats) -> Floats:
        return self.model.species.scores(self.model.species.structure(genome), X)

    def learning_error(self, individual: Individual) -> float:
        return self.model.species.learning_error(self.model.species.structure(individual.genome))

    def overfitted(self) -> Individual | None:
        """Of those in this generation that do worse than the fittest on control, find one that learnt better."""
        fittest, *others = (self.individual(place) for place in self.distinct())
        closest = min((other for other in others if other.error > fittest.error), key=self.learning_error, default=None)
        return closest if closest and self.learning_error(closest) < self.learning_error(fittest) else None

    def worked_error(self) -> tuple[Equation, float]:
        species = self.model.species
        targets = self.sample.targets
        if not np.ptp(targets):
            return Equation("All answers are equal, so a constant makes no error", "E", result="0"), 0.0
        # The Brier score sums over the classes.
        Q = [species.error(self.model.structure, ~half, half) * self.sample.outputs for half in species.controls]
        Q0 = targets.var(axis=0).sum()
        error = float(np.mean(Q) / Q0)
        if len(Q) == 1:
            words = "The fittest learns L, and is judged on K"
            formula = "E = Q(K) / Q₀"
            numbers = f"{number(Q[0], 4)} / {number(Q0, 4)}"
        else:
            words = "The fittest learns each half, and is judged on the other"
            formula = "E = (Q(K) + Q(L)) / 2Q₀"
            numbers = f"({number(Q[0], 4)} + {number(Q[1], 4)}) / (2·{number(Q0, 4)})"
        return Equation(words, formula, numbers, number(error, 4)), error

    def worked_size(self) -> tuple[Equation, float]:
        structure = self.model.structure
        size = len(structure) if self._selects_features else sum(structure)
        numbers = "" if self._selects_features or len(structure) == 1 else " + ".join(map(str, structure))
        return Equation(f"It {self._describe_structure(structure)}", "|G|", numbers, str(size)), size
