"""How the Parzen–Rosenblatt density is shown: the bumps that reach one place, and a section through them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, percent
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, Line, Mark, ball, strokes, xy
from mllab.figures.working import Working
from mllab.model.view import OwnPanels, shows
from mllab.schools.analogism.parzen_density import ParzenDensity
from mllab.schools.analogism.parzen_pictures import kernel_figure, spot_in_words, window_marks
from mllab.schools.analogism.parzen_working import worked_density
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.common.generative_view import GenerativeView
from mllab.schools.common.written_sums import spot_in_focus

_MOST_BUMPS = 30


@shows(ParzenDensity)
class ParzenDensityView(GenerativeView[ParzenDensity]):
    opening_panels = ("Score surface", "Cross-section", "Worked step")
    works_locally = True

    @property
    def _is_fixed(self) -> bool:
        return not self.model.neighbours

    def _all_bumps(self, X: Floats) -> tuple[Floats, Floats]:
        return self.model.bumps(X, np.arange(len(self.sample)))

    def describe_step(self) -> str:
        width = (
            f"of width {number(self.model.widths[0])}"
            if self._is_fixed
            else f"that reaches {counted(self.model.neighbours, 'neighbour')}"
        )
        return f"There are no steps: a bump {width} stands on each object, and the density is their mean."

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return self.generative_marks(window)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        weights = self._all_bumps(x[None])[0][0]
        loudest = int(weights.argmax())
        if weights.any():
            count = counted(int((weights > 0.01 * weights[loudest]).sum()), "object")
            share = percent(weights[loudest] / weights.sum())
            lines = [f"The bumps of {count} reach here; {self.sample.name_of(loudest)} gives {share} of the density."]
            weights = weights / weights[loudest]
        else:
            lines = ["No object's window reaches here, so the density is zero."]
        lines += self.typicality(x)
        if window is None:
            return Explanation(lines)
        if self._is_fixed:
            outline = ball(x, self.model.widths[0])
        else:
            largest = np.argsort(-weights)[:3]
            outline = strokes(np.array([ball(self.sample.X[i], self.model.widths[i]) for i in largest]))
        return Explanation(lines, window_marks(outline, self.sample.X, weights))

    def worked_step(self, focus: Focus) -> Working:
        return worked_density(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        own = {"Kernel": self._kernel_figure} if self._is_fixed else {}
        return {"Cross-section": self._section_figure, **own}

    def _kernel_figure(self, focus: Focus) -> Figure:
        return kernel_figure(
            self.sample, self.model.kernel, spot_in_focus(self.sample, focus), self.model.widths[0], focus
        )

    def _section_figure(self, focus: Focus) -> Figure:
        """Plot the density along the first feature through the spot, as the sum of the objects' bumps."""
        spot = spot_in_focus(self.sample, focus)
        column = self.sample.X[:, 0]
        scaler = self.sample.scaler
        room = 2 * float(np.median(self.model.widths))
        line = np.tile(spot, (160, 1))
        line[:, 0] = np.linspace(column.min() - room, column.max() + room, len(line))
        bumps, log_scales = self._all_bumps(line)
        bumps *= np.exp(np.minimum(log_scales - np.log(scaler.unit).sum(), 600))[:, None]
        along = line[:, 0] * scaler.unit[0] + scaler.origin[0]
        now = spot[0] * scaler.unit[0] + scaler.origin[0]
        figure = curves(along, [("", "ink", bumps.sum(axis=1))], self.sample.feature_names[0], "density", now)
        highest = bumps.T[np.argsort(-bumps.max(axis=0))[:_MOST_BUMPS]]
        caption = f"Through {spot_in_words(focus)}"
        figure = with_marks(figure, Line(strokes(xy(along, highest)), "second", 0.6))
        return replace(figure, caption=caption, legend=[("top bumps", "second")])
