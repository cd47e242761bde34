"""A genetic search is shown as its genomes and its control sample. The fittest model explains its own answers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, number, value_text
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus, Spots
from mllab.figures.marks import Area, Bounds, Dots, Ink, Mark, rectangles, xy
from mllab.model.view import Card, Functions, MethodView, OwnPanels, model_view, shows
from mllab.optimisers.evolution import next_generation, tournament, uniform_crossover
from mllab.schools.evolutionism.evolved_model_view import EvolvedModelView
from mllab.schools.evolutionism.genetic_search import (
    WIDTHS,
    GeneticSearch,
    Layouts,
    SearchModel,
    Structure,
    Structures,
    Subsets,
)

_INKS: tuple[Ink, Ink] = ("second", "accent")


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
            f"control part K, which squares mark. Q₀ is a constant's on all objects. |G| counts {unit}. "
            "Selection flatters the winner, so judge it by test points.",
        )

    def code(self, data: Sample) -> Functions:
        mutants = Subsets.mutants if self.method.subject == "features" else Layouts.mutants
        return next_generation, tournament, uniform_crossover, mutants, Structures.external_error


@shows(SearchModel)
class SearchModelView(EvolvedModelView[SearchModel]):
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
        return f"{self._describe_individual(0)} (a constant has 1), which flatters the winner"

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
        unit = "features" if self._selects_features else "neurons"
        return {
            "Genomes": self._genomes,
            "Fitness": self.fitness_figure,
            "Error against size": lambda focus: self.error_against_size("selection score", unit),
        }

    def _genomes(self, focus: Focus) -> Figure:
        """Draw a row for each individual. A cell's width shows its gene."""
        genomes = self.model.generation.genomes
        gene = "feature" if self._selects_features else "layer"
        count, genes = genomes.shape
        rows, columns = np.nonzero(genomes)
        largest = 1 if self._selects_features else WIDTHS[-1]
        centres = xy(columns + 1, count - rows)
        half = xy(0.42 * genomes[rows, columns] / largest, 0.42)
        marks = [
            Area(rectangles((centres - half)[chosen], (centres + half)[chosen]), ink)
            for chosen, ink in zip((rows > 0, rows == 0), _INKS, strict=True)
        ]
        caption = "A row is a genome; " + ("filled means used" if largest == 1 else f"a full bar is {largest} neurons")
        numbers = {f"{gene} {j + 1}": column for j, column in enumerate(genomes.T)}
        return Figure(
            marks,
            Bounds(0.4, genes + 0.6, 0.3, count + 0.7),
            gene,
            "rank",
            caption,
            spots=Spots("part", centres, rows),
            x_ticks=[(j + 1, str(j + 1)) for j in evenly_chosen(genes, 6).tolist()],
            y_ticks=[(count, "1"), (1, str(count))],
            numbers=numbers | {"cost": self.model.generation.costs},
        )
