"""Runs of EM that begin from k centres: seeding, dragging, restarts and trails."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import OPTIMISER, choice, whole
from mllab.base.words import counted
from mllab.criteria.kernels import squared_distances
from mllab.data.labels import MOST_CLASSES
from mllab.data.sample import Sample
from mllab.figures.figure import Figure
from mllab.figures.marks import Dots, Ink, Line, Mark, strokes
from mllab.model.method import Method
from mllab.model.protocols import Adjustable, Rewindable
from mllab.model.view import Grip
from mllab.optimisers.em import Half, Parameters
from mllab.schools.common.drawings import mean_marks, zoomed_curve


def seed_centres(X: Floats, k: int, rng: np.random.Generator, far_apart: bool = True) -> Floats:
    """k distinct objects, or all that there are, from left to right.

    k-means++ draws each with a chance that grows as its squared distance from those before. This is its greedy
    form, which draws a few and keeps the one that lowers the sum of squares most.
    """
    chosen = [int(rng.random() * len(X))]
    nearest = squared_distances(X[chosen], X)[0]
    while len(chosen) < k and nearest.any():
        chances = np.cumsum(nearest if far_apart else nearest > 0)
        drawn = np.searchsorted(chances, (1 - rng.random(2 + int(np.log(k)) if far_apart else 1)) * chances[-1])
        trials = np.minimum(squared_distances(X[drawn], X), nearest)
        best = trials.sum(axis=1).argmin()
        chosen.append(drawn[best])
        nearest = trials[best]
    # In a fixed order, clusters tend to keep their colours while the points are edited.
    return X[chosen][np.argsort(X[chosen, 0], kind="stable")]


class Entry(NamedTuple, Generic[Parameters]):
    """One step of the timeline."""

    run: int
    began: int
    """The timeline's step at which that run started."""
    half: Half[Parameters]
    """Without its hidden variables, which would fill the memory, and follow from the parameters."""
    chosen: bool = False
    """Whether this is the last step, which goes back to the best of several runs."""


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

    def runs(
        self,
        data: Sample,
        rng: np.random.Generator,
        run_from: Callable[[Floats], Iterator[Half[Parameters]]],
        merit: Callable[[Half[Parameters]], Any] = lambda half: half.objectives[-1],
    ) -> Iterator[list[Entry[Parameters]]]:
        """Yield the log of all the runs, one list that grows by a step each time."""
        log: list[Entry[Parameters]] = []
        ends = []
        for run in range(1 if self.is_dragged(data) else self.restarts):
            centres, began = seed_centres(data.X, self.k, rng, self.seeding == "plus_plus"), len(log)
            if len(centres) < self.k:
                raise InputError(
                    f"k = {self.k} needs as many distinct training points, and the sample has {len(centres)}. "
                    "Lower k, or add points."
                )
            for half in run_from(np.reshape(self.start, centres.shape) if self.is_dragged(data) else centres):
                log.append(Entry(run, began, replace(half, hidden=None)))
                yield log
            ends.append(log[-1])
        if len(ends) > 1:
            log.append(max(ends, key=lambda end: merit(end.half))._replace(chosen=True))
            yield log


@dataclass(frozen=True, eq=False)
class CentredModel(Rewindable, Adjustable, Generic[Parameters]):
    method: CentreSettings
    log: list[Entry[Parameters]]
    """Shared by the whole training, so it may reach beyond this step."""

    continuous = True

    @abstractmethod
    def centres_of(self, parameters: Parameters) -> Floats: ...

    @property
    def half(self) -> Half[Parameters]:
        return self.log[self.step].half

    @property
    def centres(self) -> Floats:
        return self.centres_of(self.half.parameters)

    @property
    def path(self) -> list[Parameters]:
        """This run's parameters at its start, and after each M step so far."""
        began = self.log[self.step].began
        return [entry.half.parameters for entry in self.log[began : began + self.half.step + 1 : 2]]

    @property
    def assigner(self) -> Parameters:
        """The parameters that the latest E step used."""
        return self.half.parameters if self.half.after_e_step else self.path[-2:][0]

    def grips(self) -> Sequence[Grip]:
        """A centre can be taken where it is now, or where it started."""
        if self.sample.features != 2:
            return []
        moves = np.eye(self.centres.size)
        return [
            Grip(place, centres.ravel(), moves[:, 2 * j : 2 * j + 2])
            for centres in (self.centres, self.centres_of(self.path[0]))
            for j, place in enumerate(centres)
        ]

    def centre_marks(self, inks: Sequence[Ink]) -> list[Mark]:
        trails = np.stack([self.centres_of(parameters) for parameters in self.path], axis=1)
        return [
            Line(strokes(trails), "accent", width=2),
            Dots(trails[:, 1:-1].reshape(-1, 2), "accent", size=5),
            Dots(trails[:, 0], "accent", size=12, shape="square", filled=False),
            *mean_marks(self.centres, inks),
        ]

    def in_run(self, sentence: str, result: str) -> str:
        """The step's sentence, with the run's number if there are several. `result` says how good the model is."""
        entry, runs = self.log[self.step], self.method.restarts
        if entry.chosen:
            return f"Run {entry.run + 1} is the best of {runs}, and is kept: {result}."
        if not self.half.step:
            seeded = "k-means++" if self.method.seeding == "plus_plus" else "chance"
            how = "where they were dragged" if self.method.is_dragged(self.sample) else f"on objects chosen by {seeded}"
            sentence = f"The start: {counted(self.method.k, 'centre')} {how}; {result}."
        if self.half.exhausted:
            sentence += f" The limit of {counted(self.method.iterations, 'iteration')} ends the run early."
        return sentence if runs == 1 or self.method.is_dragged(self.sample) else f"Run {entry.run + 1}. {sentence}"

    def objective_figure(self, name: str, factor: float, caption: str) -> Figure:
        """The objective times `factor` at every step, with the pen lifted between runs."""
        steps = np.arange(len(self.log))
        values = factor * np.array([entry.half.objectives[-1] for entry in self.log])
        starts = [step for step, entry in enumerate(self.log) if entry.began == step or entry.chosen][1:]
        figure = zoomed_curve(steps, values, "step", name, self.step, breaks=starts)
        return replace(figure, caption=caption)
