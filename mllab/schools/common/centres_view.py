"""How runs from k centres are shown: the centres' trails and grips, and the objective through the restarts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mllab.base.words import counted
from mllab.figures.figure import Figure
from mllab.figures.marks import Dots, Ink, Line, Mark, strokes
from mllab.model.view import Grip, ModelView
from mllab.schools.common.centres import CentredModel
from mllab.schools.common.drawings import mean_marks, zoomed_curve

AnyCentred = TypeVar("AnyCentred", bound=CentredModel[Any], covariant=True)


class CentresView(ModelView[AnyCentred]):
    def grips(self) -> Sequence[Grip]:
        """A centre can be taken where it is now, or where it started."""
        if self.sample.features != 2:
            return []
        moves = np.eye(self.model.centres.size)
        return [
            Grip(place, centres.ravel(), moves[:, 2 * j : 2 * j + 2])
            for centres in (self.model.centres, self.model.centres_of(self.model.path[0]))
            for j, place in enumerate(centres)
        ]

    def centre_marks(self, inks: Sequence[Ink]) -> list[Mark]:
        trails = np.stack([self.model.centres_of(parameters) for parameters in self.model.path], axis=1)
        return [
            Line(strokes(trails), "accent", width=2),
            Dots(trails[:, 1:-1].reshape(-1, 2), "accent", size=5),
            Dots(trails[:, 0], "accent", size=12, shape="square", filled=False),
            *mean_marks(self.model.centres, inks),
        ]

    def in_run(self, sentence: str, result: str) -> str:
        """Give the step's sentence the run's number, if there are several. `result` says how good the model is."""
        entry = self.model.log[self.step]
        runs = self.model.method.restarts
        if entry.chosen:
            return f"Run {entry.run + 1} is the best of {runs}, and is kept: {result}."
        if not self.model.state.step:
            seeded = "k-means++" if self.model.method.seeding == "plus_plus" else "chance"
            how = (
                "where they were dragged"
                if self.model.method.is_dragged(self.sample)
                else f"on objects chosen by {seeded}"
            )
            sentence = f"The start: {counted(self.model.method.k, 'centre')} {how}; {result}."
        if self.model.state.exhausted:
            sentence += f" The limit of {counted(self.model.method.iterations, 'iteration')} ends the run early."
        return (
            sentence if runs == 1 or self.model.method.is_dragged(self.sample) else f"Run {entry.run + 1}. {sentence}"
        )

    def objective_figure(self, name: str, factor: float, caption: str) -> Figure:
        """Plot the objective times `factor` at every step, with the pen lifted between runs."""
        steps = np.arange(len(self.model.log))
        values = factor * np.array([entry.state.objectives[-1] for entry in self.model.log])
        starts = [step for step, entry in enumerate(self.model.log) if entry.began == step or entry.chosen][1:]
        figure = zoomed_curve(steps, values, "step", name, self.step, breaks=starts)
        return replace(figure, caption=caption)
