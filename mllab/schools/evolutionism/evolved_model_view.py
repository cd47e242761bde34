"""Every evolution shows its winner among the rejected, works out a generation, and plots its fitness."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from mllab.base.arrays import Array, Bools, Floats, Ints
from mllab.base.blocks import evenly_chosen
from mllab.base.words import counted, number
from mllab.figures.figure import Figure, Focus, Spots, round_range
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import ModelView
from mllab.schools.common.drawings import curves
from mllab.schools.evolutionism.evolved_model import EvolvedModel
from mllab.schools.evolutionism.gallery import (
    INKS,
    OTHERS_SHOWN,
    OVERFITTED,
    REJECTED,
    RUNNER_UP,
    WINNER,
    Candidate,
    gallery,
    is_low,
    named_points,
)

AnyEvolvedModel = TypeVar("AnyEvolvedModel", bound=EvolvedModel, covariant=True)


class Individual(NamedTuple):
    genome: Array
    error: float
    size: float
    cost: float


class EvolvedModelView(ModelView[AnyEvolvedModel]):
    size_symbol: str
    """The card writes an individual's size so."""
    why_runner_up = "No rejected one fits the learning points better, so the runner-up is shown"

    @property
    @abstractmethod
    def size_unit(self) -> str:
        """The size counts these."""

    @abstractmethod
    def scores_of(self, genome: Array, X: Floats) -> Floats:
        """Give the answers of any individual."""

    @abstractmethod
    def worked_error(self) -> tuple[Equation, float]:
        """Work out the fittest one's error E from its answers."""

    @abstractmethod
    def worked_size(self) -> tuple[Equation, float]:
        """Work out the fittest one's size from its parts."""

    @abstractmethod
    def describe_fittest(self) -> str:
        """Give the words that follow "The fittest"."""

    def distinct(self) -> Ints:
        """List the first individual with each finite cost."""
        costs = self.model.generation.costs.round(9)
        return np.flatnonzero(np.isfinite(costs) & np.append(True, costs[1:] != costs[:-1]))

    def individual(self, place: int, step: int | None = None) -> Individual:
        at = self.model.history[self.step if step is None else step]
        return Individual(at.genomes[place], at.errors[place], at.sizes[place], at.costs[place])

    def learning_error(self, individual: Individual) -> float:
        return individual.error

    def overfitted(self) -> Individual | None:
        """Of all generations so far, find the one that erred least, unless that is the fittest."""
        history = self.model.history[: self.step + 1]
        step = int(np.argmin([generation.errors.min() for generation in history]))
        closest = self.individual(int(history[step].errors.argmin()), step)
        return closest if closest.error < self.model.generation.errors[0] - 1e-6 else None

    @property
    def control(self) -> Bools | None:
        """These objects are set aside to judge the individuals, if any are."""
        return None

    @property
    def why_rejected(self) -> str:
        return "The overfitted one errs least of all so far, but its size costs more than it gains"

    def candidates_figure(self, focus: Focus) -> Figure:
        overfitted = self.overfitted()
        others = [self.individual(place) for place in self.distinct()[1:]]
        if overfitted:
            others = [other for other in others if abs(other.cost - overfitted.cost) > 1e-9]
            named = [(OVERFITTED, overfitted)]
        else:
            named = [(RUNNER_UP, others.pop(0))] if others else []
        named += [(REJECTED, others[k]) for k in evenly_chosen(len(others), OTHERS_SHOWN)]
        candidates = [
            Candidate(
                verdict,
                counted(int(each.size), self.size_unit),
                self.learning_error(each),
                each.cost,
                partial(self.scores_of, each.genome),
            )
            for verdict, each in [(WINNER, self.individual(0)), *named]
        ]
        caption = self.why_rejected if overfitted else self.why_runner_up
        return gallery(self.sample, candidates, "cost", caption, focus, self.control, self.telling_features)

    @property
    def telling_features(self) -> Sequence[int]:
        """The candidates' maps are drawn along these features, if any are named."""
        return ()

    def _rival(self) -> tuple[str, Individual] | None:
        """A fitter child has beaten the former champion. Otherwise the fittest has held off the runner-up."""
        if self.step and not self.model.generation.idle:
            return "The former champion", self.individual(0, self.step - 1)
        others = self.distinct()[1:]
        return ("The runner-up", self.individual(others[0])) if len(others) else None

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is the generation's least cost."""
        price = self.model.price
        error_line, error = self.worked_error()
        size_line, size = self.worked_size()
        cost = error + price * size
        formula = f"cost = E + λ·{self.size_symbol}"
        numbers = f"{number(error, 4)} + {number(price)}·{size:.0f}"
        equations = [error_line, size_line, Equation("Its size has a price", formula, numbers, number(cost, 4))]
        if not self.step:
            heading = "The fittest of the founders"
        else:
            news = "the champion holds on" if self.model.generation.idle else "a child takes the lead"
            heading = f"Generation {self.step}: {news}"
        if (found := self._rival()) is None:
            return working(heading, equations, np.array([cost]), "It has no rival of another cost")
        name, rival = found
        rivals_cost = rival.error + price * rival.size
        numbers = f"{number(rival.error, 4)} + {number(price)}·{rival.size:.0f}"
        equations.append(Equation(name, "cost′", numbers, number(rivals_cost, 4)))
        least = min(cost, rivals_cost)
        numbers = f"min({number(cost, 4)}, {number(rivals_cost, 4)})"
        equations.append(Equation("The lower cost wins", "min(cost, cost′)", numbers, number(least, 4)))
        return working(heading, equations, np.array([least]), self._how_it_won(rival))

    def _how_it_won(self, rival: Individual) -> str:
        fittest = self.individual(0)
        gain = rival.error - fittest.error
        extra = int(fittest.size - rival.size)
        parts = counted(abs(extra), self.size_unit)
        worth = number(self.model.price * abs(extra))
        if extra > 0:
            return f"It errs {number(gain)} less, which outweighs the price of {parts} more, {worth}"
        if not extra:
            return f"It is of the same size, and errs {number(gain)} less"
        if gain < -1e-9:
            return f"It errs {number(-gain)} more, but saves {worth} by having {parts} fewer"
        errs = f"errs {number(gain)} less" if gain > 1e-9 else "errs as much"
        return f"It {errs}, and has {parts} fewer"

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

    def error_against_size(self, error: str, focus: Focus, linked: bool = True) -> Figure:
        """Plot this generation over the earlier ones. If `linked`, its dots are the parts with their ranks' numbers."""
        now = self.model.generation
        size = f"{self.size_unit}s"
        shown = self.distinct()
        points = xy(now.sizes[shown], now.errors[shown])
        earlier = np.concatenate([xy(each.sizes, each.errors) for each in self.model.history[: self.step + 1]])
        earlier = np.unique(earlier[np.isfinite(earlier[:, 1])], axis=0)
        largest = max(generation.sizes.max() for generation in self.model.history)
        window = Bounds(*round_range(0, largest), *round_range(earlier[:, 1].min(), points[:, 1].max()))
        ends = np.array([window.left, window.right])
        named = {WINNER: points[0]}
        if overfitted := self.overfitted():
            named[OVERFITTED] = np.array([overfitted.size, overfitted.error])
        marks: list[Mark] = [
            Line(xy(ends, now.costs[0] - self.model.price * ends), INKS[WINNER], width=1.4, dashed=True),
            Dots(earlier, "muted", 0.35, size=4),
            Dots(points, "second", 0.8, size=6),
            *(mark for mark in named_points(named, window) if isinstance(mark, Dots) or not is_low(focus)),
        ]
        legend: list[tuple[str, Ink]] = [("this generation", "second"), ("died out", "muted")]
        if is_low(focus):
            legend = [(verdict.lower(), INKS[verdict]) for verdict in named]
        caption = "On the dashed line the cost equals the winner's. All above it cost more, and lose"
        spots = Spots("part", points, shown) if linked else None
        numbers = {size: points[:, 0], error: points[:, 1]}
        return Figure(marks, window, size, error, caption, legend, spots=spots, numbers=numbers)
