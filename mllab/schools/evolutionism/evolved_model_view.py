"""Every evolution has a sentence on its generation, a curve of its fitness, and a plot of error against size."""

from abc import abstractmethod
from dataclasses import replace
from typing import TypeVar

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import counted, number
from mllab.criteria.informativeness import pareto_front
from mllab.figures.figure import Figure, Focus, Spots, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, ring, xy
from mllab.model.view import ModelView
from mllab.schools.common.drawings import curves
from mllab.schools.evolutionism.evolved_model import EvolvedModel

AnyEvolvedModel = TypeVar("AnyEvolvedModel", bound=EvolvedModel, covariant=True)


class EvolvedModelView(ModelView[AnyEvolvedModel]):
    @abstractmethod
    def describe_fittest(self) -> str:
        """Give the words that follow "The fittest"."""

    def distinct(self) -> Ints:
        """List the first individual with each finite cost."""
        costs = self.model.generation.costs
        return np.flatnonzero(np.isfinite(costs) & np.append(True, costs[1:] != costs[:-1]))

    def describe_step(self) -> str:
        now = self.model.generation
        if now.waiting:
            judged = f"{len(now.costs):,} of {len(now.costs) + now.waiting:,} founders judged so far"
            return f"The start: {judged}. The fittest {self.describe_fittest()}."
        if not self.step:
            return f"The start: {len(now.costs):,} founders. The fittest {self.describe_fittest()}."
        if now.idle >= self.model.patience:
            news = f"Nothing fitter in {counted(now.idle, 'generation')}, so evolution ends"
        else:
            news = f"Generation {self.step} has {'no' if now.idle else 'a'} fitter child"
        return f"{news}. The fittest {self.describe_fittest()}."

    def fitness_figure(self, focus: Focus) -> Figure:
        costs = np.array([generation.costs for generation in self.model.history])
        best = costs[:, 0]
        median = costs[:, costs.shape[1] // 2]
        named: list[tuple[str, Ink, Floats]] = [("best", "accent", best), ("median", "muted", median)]
        figure = curves(np.arange(len(costs)), named, "generation", "cost", self.step)
        return replace(figure, caption=f"Error + λ · size, now {number(best[self.step])}. Less is fitter")

    def error_against_size(self, error: str, size: str) -> Figure:
        """Plot this generation. Each dot is the part with the individual's number."""
        now = self.model.generation
        shown = self.distinct()
        points = xy(now.sizes[shown], now.errors[shown])
        front = points[pareto_front(-points[:, 0], points[:, 1])]
        marks = [Line(front, "ink", width=1.6), Dots(points, "second", 0.6, size=6), ring(points[0], size=13)]
        largest = max(generation.sizes.max() for generation in self.model.history)
        window = Bounds(*round_range(0, largest), *round_range(0, points[:, 1].max()))
        spots = Spots("part", points, shown)
        numbers = {size: points[:, 0], error: points[:, 1]}
        return Figure(marks, window, size, error, "The fittest is ringed. Point at any", spots=spots, numbers=numbers)
