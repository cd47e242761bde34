"""How the learned weights of estimate calculation are shown: the prototypes with their boxes, and one weight's move."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.words import counted, number
from mllab.figures.figure import Figure, Focus, Spots
from mllab.figures.marks import Bounds, Line, Mark, ring, xy
from mllab.figures.working import Equation, Working, working
from mllab.model.view import OwnPanels, shows
from mllab.schools.common.drawings import by_class, curves
from mllab.schools.common.written_sums import products_added, squares_added, term
from mllab.schools.compositionism.eca_model_view import EstimatesModelView, grouped_bars
from mllab.schools.compositionism.eca_weights import MOST_MOVES, WeightedEstimates

_MOST_BOXES = 40


@shows(WeightedEstimates)
class WeightedEstimatesView(EstimatesModelView):
    model: WeightedEstimates
    works_locally = False
    steps_dwindle = True
    opening_panels = ("Objects' weights", "Worked step", "Criterion")

    @property
    def _kept(self) -> Ints:
        return np.flatnonzero(self.model.weights)

    @property
    def _count(self) -> str:
        kept = len(self._kept)
        if self.model.price:
            return f"{kept:,} of {len(self.sample):,} objects {'is a prototype' if kept == 1 else 'are prototypes'}"
        return f"{kept:,} of {len(self.sample):,} objects {'has' if kept == 1 else 'have'} a weight"

    def object_weights(self) -> Floats | None:
        return self.model.weights if self.step else None

    def describe_step(self) -> str:
        model = self.model
        if not self.step:
            advice = " No object is worth the price, so lower it." if model.price and not model.moves else ""
            return f"The start: every weight is 0, so nobody votes yet.{advice} {self._report}"
        voter, new, _ = model.moves[self.step - 1]
        old = model.weights_after(self.step - 1)[voter]
        limit = f" The limit of {MOST_MOVES:,} moves ends the run early." if self.step == MOST_MOVES else ""
        return (
            f"The weight of {self.sample.name_of(voter)} goes from {number(old)} to {number(new)}, and Q falls to "
            f"{number(model.criteria[-1], 4)}. {self._count}.{limit}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        """Outline where the heaviest objects vote on their first subsets, and ring the one that has just moved."""
        if not self.step:
            return ()
        X, y = self.sample.X, self.sample.y
        kept = self._kept
        marks: list[Mark] = []
        if self.model.price:
            for i in kept[np.argsort(-self.model.weights[kept])[:_MOST_BOXES]].tolist():
                support = next(each for each in self.model.supports if i in each.voters)
                marks.append(Line(self._box(X[i], support, window), int(y[i]), 0.8))
            marks.append(ring(X[kept], "ink", 16))
        return [*marks, ring(X[self.model.moves[self.step - 1].voter], size=24)]

    def _tally(self, votes: Array) -> list[str]:
        if not votes.any():
            return ["No object with a weight resembles this one on any subset, so nobody votes."]
        return [
            f"Votes over {counted(len(self.model.supports), 'subset')}: "
            + by_class(self.sample, votes @ self.sample.targets),
            f"Γ, votes × weights: {by_class(self.sample, votes @ self.model.ballots)}",
        ]

    def panels(self) -> OwnPanels:
        return {"Objects' weights": self._weight_bars, "Criterion": self._criterion_figure, **super().panels()}

    def _weight_bars(self, focus: Focus) -> Figure:
        sample = self.sample
        order = np.lexsort((-self.model.weights, sample.y))
        places = np.arange(len(order)) + 1.0
        heights = self.model.weights[order]
        groups = [(k, sample.y[order] == k) for k in range(sample.outputs)]
        figure = grouped_bars(places, heights, groups, "training objects, by class and weight", "weight")
        return replace(
            figure,
            caption=f"{self._count}; any other has the weight 0, and never votes",
            spots=Spots("object", xy(places, heights), sample.rows[order], upright=True),
            numbers={"object": sample.rows[order] + 1, "weight": heights},
        )

    def _criterion_figure(self, focus: Focus) -> Figure:
        figure = curves(np.arange(self.step + 1), [("", "ink", self.model.criteria)], "step", "Q")
        return replace(figure, caption="Each step moves the weight that lowers Q most")

    def worked_step(self, focus: Focus) -> Working | None:
        """The outcome is the new weight of the object that moves."""
        if not self.step:
            return None
        model = self.model
        i = model.moves[self.step - 1].voter
        w = model.weights_after(self.step - 1)
        own = self.sample.y == self.sample.y[i]
        reached = np.flatnonzero(model.training_votes[:, i])
        votes = model.training_votes[reached, i]
        residuals = own[reached] - model.training_votes[reached] @ (w * own)
        pull = float(votes @ residuals)
        size = float(votes @ votes)
        bottom = w[i] + pull / size
        worth = size * max(bottom, 0) ** 2
        new = bottom if worth > model.price else 0.0
        equations = [
            Equation(
                f"Its votes V for {counted(len(reached), 'object')}, times what their Γ lacks",
                "c = Σ V·([same class] − Γ)",
                products_added(votes, residuals),
                number(pull),
            ),
            Equation("The squares of its votes", "s = Σ V²", squares_added(votes), number(size)),
            Equation(
                "The squared error is least at",
                "u = w + c / s",
                f"{number(w[i])} + {term(pull)} / {term(size)}",
                number(bottom),
            ),
        ]
        if bottom <= 0:
            equations.append(Equation("No weight may be negative", "w", result="0"))
        elif model.price:
            numbers = f"{number(size)}·{term(bottom)}²"
            equations.append(Equation("Against a weight of 0, that saves", "s·u²", numbers, number(worth)))
            verdict = "more, so it is a prototype" if new else "no more, so it is dropped"
            equations.append(
                Equation(f"The price is {number(model.price)}; it saves {verdict}", "w", result=number(new))
            )
        else:
            equations.append(Equation("That is not negative, so it is taken", "w", result=number(new)))
        caption = "Of all the weights, this one's move lowers Q most."
        return working(
            f"Step {self.step:,}: the weight of {self.sample.name_of(i)}", equations, np.array([new]), caption
        )
