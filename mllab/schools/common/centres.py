"""Runs of EM that begin from k centres: their seeding, and their restarts.

The first centres are objects, or else those that the user dragged (`start`, centre by centre). Every restart is on the
timeline, and a last step returns to the best. Dragged centres make one run.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.random import Generator

from mllab.base.arrays import Floats, Ints
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, choice, whole
from mllab.criteria.kernels import squared_distances
from mllab.data.labels import MOST_CLASSES
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Rewindable
from mllab.optimisers.em import EmState, Parameters


def plus_plus_seed(X: Floats, squares: Floats, k: int, rng: Generator) -> tuple[int, Floats]:
    """Seed a centre by greedy k-means++. `squares` are those to the nearest centre so far."""
    candidates = draw_in_proportion(squares, 2 + int(np.log(k)), rng)
    squares_with_each = np.minimum(squared_distances(X[candidates], X), squares)
    best = squares_with_each.sum(axis=1).argmin()
    return candidates[best], squares_with_each[best]


def random_seed(X: Floats, squares: Floats, k: int, rng: Generator) -> tuple[int, Floats]:
    """Seed a centre on any object where there is none. `squares` are those to the nearest."""
    (chosen,) = draw_in_proportion(np.sign(squares), 1, rng)
    return chosen, np.minimum(squared_distances(X[None, chosen], X)[0], squares)


SEEDINGS = {"plus_plus": plus_plus_seed, "random": random_seed}


def draw_in_proportion(weights: Floats, count: int, rng: Generator) -> Ints:
    """Draw so many objects, with chances in proportion to their weights."""
    running_totals = np.cumsum(weights)
    draws = (1 - rng.random(count)) * running_totals[-1]
    return np.asarray(np.searchsorted(running_totals, draws))


def seed_centres(X: Floats, k: int, rng: Generator, seeding: str = "plus_plus") -> Floats:
    """Choose k distinct objects, or all that there are. They come in order from left to right."""
    chosen = [int(rng.random() * len(X))]
    squares = squared_distances(X[chosen], X)[0]
    while len(chosen) < k and squares.any():
        seed, squares = SEEDINGS[seeding](X, squares, k, rng)
        chosen.append(seed)
    # In a fixed order, clusters tend to keep their colours while the points are edited.
    return X[chosen][np.argsort(X[chosen, 0], kind="stable")]


class RunStep(NamedTuple, Generic[Parameters]):
    """A step of the timeline belongs to one of the restarts."""

    run: int
    began: int
    """That run started at this step of the timeline."""
    state: EmState[Parameters]
    chosen: bool = False
    """The last step goes back to the best of several runs, and is marked so."""


@dataclass(frozen=True, kw_only=True)
class CentreSettings(Method):
    capacity = "k"

    k: int = whole("Centres", 3, (1, 15), "How many clusters or components.", most=MOST_CLASSES, symbol="k")
    seeding: str = choice(
        "Seeding",
        "plus_plus",
        {"plus_plus": "k-means++", "random": "Random"},
        "Which objects are the first centres; k-means++ prefers those far apart. Dragged centres override this.",
        part=OPTIMISER,
    )
    restarts: int = whole(
        "Restarts",
        1,
        (1, 20),
        "How many runs to make, each from new centres. The best is kept. Dragged centres make one run.",
        most=200,
        part=OPTIMISER,
    )
    iterations: int = whole(
        "Most iterations", 500, (1, 1000), "Of one run.", log=True, most=3000, rare=True, part=OPTIMISER
    )

    def is_dragged(self, data: Sample) -> bool:
        return len(self.start) == self.k * data.features

    def first_centres(self, data: Sample, rng: Generator) -> Floats:
        centres = seed_centres(data.X, self.k, rng, self.seeding)
        if len(centres) < self.k:
            raise InputError(
                f"k = {self.k} needs as many distinct training points, and the sample has {len(centres)}. "
                "Lower k, or add points."
            )
        return np.reshape(self.start, centres.shape) if self.is_dragged(data) else centres

    def runs(
        self,
        data: Sample,
        rng: Generator,
        run_from: Callable[[Floats], Iterator[EmState[Parameters]]],
        merit: Callable[[EmState[Parameters]], Any] = lambda state: state.objectives[-1],
    ) -> Iterator[list[RunStep[Parameters]]]:
        """Yield the log of all the runs, one list that grows by a step each time."""
        log: list[RunStep[Parameters]] = []
        ends = []
        for run in range(1 if self.is_dragged(data) else self.restarts):
            began = len(log)
            for state in run_from(self.first_centres(data, rng)):
                log.append(RunStep(run, began, state))
                yield log
            ends.append(log[-1])
        if len(ends) > 1:
            best = max(ends, key=lambda end: merit(end.state))
            log.append(best._replace(chosen=True))
            yield log


@dataclass(frozen=True, eq=False)
class CentredModel(Rewindable, Generic[Parameters]):
    method: CentreSettings
    log: list[RunStep[Parameters]]
    """The whole training shares this list, so it may reach beyond this step."""

    continuous = True

    @abstractmethod
    def centres_of(self, parameters: Parameters) -> Floats: ...

    @property
    def state(self) -> EmState[Parameters]:
        return self.log[self.step].state

    @property
    def centres(self) -> Floats:
        return self.centres_of(self.state.parameters)

    @property
    def path(self) -> list[Parameters]:
        """These are this run's parameters at its start, and after each M step so far."""
        began = self.log[self.step].began
        return [each.state.parameters for each in self.log[began : began + self.state.step + 1 : 2]]

    @property
    def e_step_parameters(self) -> Parameters:
        """The latest E step used these parameters."""
        return self.state.parameters if self.state.after_e_step else self.path[-2:][0]
