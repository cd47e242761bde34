"""How kernel gradient descent is shown: each coefficient as its object's size, and the loudest terms of an answer."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, number, subscript
from mllab.data.sample import Sample
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, ring
from mllab.model.view import Card, Functions, MethodView, shows
from mllab.optimisers.gradient_loop import add_dual_gradient, average_and_penalise
from mllab.schools.analogism.kernel_descent import DualModel, KernelDescent
from mllab.schools.analogism.kernel_settings_view import kernel_formula
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.schools.common.descent_settings_view import loss_function, risk_formula, update_functions
from mllab.schools.common.weighted_model_view import WeightedModelView


@shows(KernelDescent)
class KernelDescentView(MethodView[KernelDescent]):
    def card(self, classes: int) -> Card:
        method = self.method
        mean_loss, definition = risk_formula(method, classes)
        g = "g" if classes else "a"
        intercept = "w₀ + " if method.intercept else ""
        find = f"Coefficients β of {g}(x) = {intercept}Σ βᵢK(xᵢ, x)"
        share = r"\frac{h}{\ell}" if method.optimiser == "gd" else r"h\,s_i"
        step = rf"\beta_i\leftarrow(1-2h\tau)\beta_i-{share}\,\partial L_i/\partial {g}"
        if method.optimiser == "momentum":
            step += rf"+{method.momentum:g}\,\Delta\beta_i"
        notes = ["The gradient is by w = Σ βᵢφ(xᵢ), as in a linear model on the features φ(x)."]
        if method.optimiser != "gd":
            notes.append("sᵢ is the object's share of the batch.")
        if method.optimiser == "nesterov":
            step = step.replace(r"(1-2h\tau)\beta_i", r"(1-2h\tau)\tilde\beta_i").partition("+")[0]
            notes.append(f"The tilde marks the look ahead, β + {method.momentum:g}·Δβ, where the slope is taken too.")
        notes += ["A point's area is |β|.", USELESS_FEATURES]
        lines = (rf"{mean_loss}+\tau{{‖w‖}}^2\to\min_w", definition, kernel_formula(method), step)
        return Card(find, lines, " ".join(notes))

    def code(self, data: Sample) -> Functions:
        loss = loss_function(self.method, len(data.classes))
        return add_dual_gradient, loss, average_and_penalise, *update_functions(self.method)


@shows(DualModel)
class DualModelView(WeightedModelView[DualModel]):
    weight_axes = None
    opening_panels = ("Lift", "Worked step", "Loss")

    def object_weights(self) -> Floats:
        return np.asarray(np.abs(self.model.matrix[1:]).max(axis=1))

    @cached_property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output(["w₀", *(f"β{subscript(row + 1)}" for row in self.sample.rows.tolist())])

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        terms = self.model.matrix * np.append(1, self.model.inputs(x[None]))[:, None]
        k = int(terms.sum(axis=0).argmax())
        loudest = np.argsort(-np.abs(terms[1:, k]))[:3]
        name = (
            f"g of {class_name(self.sample.classes[k])}" if terms.shape[1] > 1 else "g" if self.sample.classes else "a"
        )
        lines = [
            f"{name} = {number(terms[:, k].sum())}, of which w₀ gives {number(terms[0, k])}.",
            "Loudest: " + ", ".join(f"{self.sample.name_of(i)} with {number(terms[1 + i, k])}" for i in loudest),
        ]
        return Explanation(lines, [ring(self.sample.places[loudest], size=22)] if window else ())
