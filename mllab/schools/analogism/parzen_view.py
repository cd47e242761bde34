"""How Parzen's window is shown: the window around one place, and each object's weight in it."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.tasks import DENSITY
from mllab.base.words import counted, number
from mllab.criteria.kernels import WINDOW_KERNELS, squared_distances
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation, Figure, Focus
from mllab.figures.marks import Bounds, ball, box
from mllab.figures.working import Working
from mllab.model.view import Card, Functions, MethodView, ModelView, OwnPanels, shows
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.analogism.parzen import (
    Parzen,
    ParzenModel,
    nadaraya_watson,
    to_next_neighbour,
    weighted_vote,
    window_weights,
)
from mllab.schools.analogism.parzen_density import ParzenDensity, bounded_bumps, gaussian_bumps, log_heights
from mllab.schools.analogism.parzen_pictures import kernel_figure, window_marks
from mllab.schools.analogism.parzen_working import worked_window
from mllab.schools.common.drawings import by_class
from mllab.schools.common.written_sums import spot_in_focus


@shows(Parzen)
class ParzenView(MethodView[Parzen]):
    def card(self, classes: int) -> Card:
        method = self.method
        if method.task == DENSITY:
            own = "h" if method.width == "fixed" else "h_i"
            density = rf"p(x)=\frac{{1}}{{\ell}}\sum_{{i=1}}^{{\ell}}\frac{{K(\rho(x,x_i)/{own})}}{{V({own})}}"
            widths = r",\;h_i=\rho(x_i,x_i^{(k)})" if method.width == "variable" else ""
            lines = (density, f"K(r)={WINDOW_KERNELS[method.kernel].formula}{widths}")
            return Card("A density: a bump on each object.", lines, "V makes each bump's volume 1.")
        width = "h" if method.width == "fixed" else r"\rho(x,x^{(k+1)})"
        answer = r"\arg\max_y\sum_{i=1}^{\ell}[y_i=y]\,K(r_i)" if classes else r"\frac{\sum_i y_iK(r_i)}{\sum_i K(r_i)}"
        kernel = rf"K(r)={WINDOW_KERNELS[method.kernel].formula},\;r_i=\frac{{\rho(x,x_i)}}{{{width}}}"
        return Card("Each object's weight in the window around x.", (f"a(x)={answer}", kernel), USELESS_FEATURES)

    def code(self, data: Sample) -> Functions:
        method = self.method
        if method.task == DENSITY:
            bumps = gaussian_bumps if method.kernel == "gaussian" else bounded_bumps
            return ParzenDensity.add_bumps, ParzenDensity.bumps, bumps, log_heights
        width = [to_next_neighbour] if method.width == "variable" else []
        return ParzenModel.answer, *width, window_weights, weighted_vote if data.classes else nadaraya_watson


@shows(ParzenModel)
class ParzenModelView(ModelView[ParzenModel]):
    opening_panels = ("Kernel", "Worked step", "Score surface")
    works_locally = True

    def describe_step(self) -> str:
        method = self.model.method
        width = f"of width {number(self.model.h)}" if method.width == "fixed" else f"that holds {method.k} objects"
        return f"There are no steps: the sample is remembered, and a window {width} is laid over each new object."

    def _window_at(self, x: Floats) -> tuple[Floats, float]:
        """Give each training object's weight in the window around x, up to a factor, and the window's width."""
        squares = squared_distances(x[None], self.sample.X)
        squared_widths = self.model.squared_widths(squares)
        (weights,) = window_weights(squares, squared_widths, self.model.method.kernel)
        return weights, np.sqrt(squared_widths).item()

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        weights, width = self._window_at(x)
        if weights.any():
            weights = weights / weights.max()
            lines = [f"{counted(int((weights > 0.01).sum()), 'object')} weigh in a window of width {number(width)}."]
            if self.sample.classes:
                lines.append("Weight, with the nearest as 1: " + by_class(self.sample, weights @ self.sample.targets))
        else:
            lines = [f"The window of width {number(width)} is empty."]
        if window is None:
            return Explanation(lines)
        outline = box(x - width, x + width, window) if self.sample.is_curve else ball(x, width)
        return Explanation(lines, window_marks(outline, self.sample.places, weights))

    def worked_step(self, focus: Focus) -> Working:
        return worked_window(self.model, spot_in_focus(self.sample, focus))

    def panels(self) -> OwnPanels:
        return {"Kernel": self._kernel_figure}

    def _kernel_figure(self, focus: Focus) -> Figure:
        spot = spot_in_focus(self.sample, focus)
        _, width = self._window_at(spot)
        return kernel_figure(self.sample, self.model.method.kernel, spot, width, focus)
