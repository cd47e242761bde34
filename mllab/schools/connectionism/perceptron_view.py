"""How the perceptron is shown: the raw weights beside those in the pocket, and the object that was just corrected."""

from collections.abc import Mapping, Sequence

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.scores import margins
from mllab.base.words import class_name, counted, number, scaling_note, subscript, vector, weighted_sum
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Focus
from mllab.figures.marks import Bounds, Line, Mark, ring, straight_line, strokes
from mllab.figures.working import Equation, Working, working
from mllab.model.view import Card, Functions, MethodView, WeightsView, shows
from mllab.schools.common.drawings import weight_arrow
from mllab.schools.common.remarks import scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.common.written_sums import products_added, short_vector, term
from mllab.schools.connectionism.perceptron import (
    Perceptron,
    PerceptronModel,
    best_rival,
    correct,
    dot,
    k_class_step,
    margin,
    pocket_step,
    two_class_step,
)


@shows(Perceptron)
class PerceptronView(MethodView[Perceptron]):
    def card(self, classes: int) -> Card:
        x = "f(x)" if self.method.hidden else "x"
        x_i = x.replace("x", "x_i")
        if classes > 2:
            find = f"g = w₀ + ⟨w, {x}⟩ for each class"
            definition = r"M_i=g_{y_i}(x_i)-\max_{y\ne y_i}g_y(x_i)"
            rule = rf"M_i\le0:\;(w_0,w)_{{y_i}}\gets(w_0,w)_{{y_i}}+h\,(1,{x_i})"
        else:
            find = f"a(x) = sign g(x), g = w₀ + ⟨w, {x}⟩"
            definition = r"M_i=y_i\,g(x_i)"
            rule = rf"M_i\le0:\;(w_0,w)\gets(w_0,w)+h\,y_i(1,{x_i})"
        note = sentences(
            "The best rival's weights move the other way." if classes > 2 else "",
            "f holds the random units' outputs, ±1." if self.method.hidden else "",
            "The answer comes from the pocket: the weights with the fewest errors so far.",
        )
        return Card(f"Weights of {find}", (r"\frac{1}{\ell}\sum_{i=1}^{\ell}(-M_i)_+\to\min_w", definition, rule), note)

    def remarks(self, data: Sample) -> list[str]:
        scaling = "" if self.method.hidden else scaling_remark("x", Scaler.near_origin(data.X))
        return [sign_remark(data), scaling, width_remark(data)]

    def code(self, data: Sample) -> Functions:
        if len(data.classes) > 2:
            return best_rival, correct, k_class_step, pocket_step
        return margin, correct, two_class_step, pocket_step


@shows(PerceptronModel)
class PerceptronModelView(WeightsView[PerceptronModel]):
    landmarks_move = True
    opening_panels = ("Worked step", "Weight space", "Margins")

    @property
    def feature_scaling(self) -> str:
        return self.model.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        return None if self.model.has_units else self.model.unscaled_weights(self.step)

    @property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output([f"w{subscript(j)}" for j in range(self.model.path.shape[1])])

    @property
    def weight_axes(self) -> tuple[int, int]:
        inputs, outputs = self.model.path.shape[1:]
        return (outputs, 2 * outputs) if inputs > 2 else (0, outputs)

    def landmarks(self) -> Mapping[str, Floats]:
        return {"pocket": self.model.path[self.model.pocket].ravel()}

    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        chosen = self.model.corrected[step : step + 1]
        scores = self.model.scores_with(self.model.path[step - 1], self.sample.X[chosen])
        return margins(scores, self.sample.y[chosen]).item(), None

    def objects_used(self, first: int, last: int) -> Ints:
        return self.model.corrected[first : last + 1, None]

    def describe_step(self) -> str:
        model = self.model
        weights = vector(model.weights) + ("" if model.has_units else scaling_note(self.feature_scaling))
        if not self.step:
            return f"The start: w = {weights}. A margin of zero counts as an error."
        if model.pocket == self.step:
            pocket = "These weights go into the pocket."
        else:
            pocket = f"The pocket keeps step {model.pocket:,}, with {counted(model.errors[model.pocket], 'error')}."
        return (
            f"{self.sample.name_of(model.corrected[self.step]).capitalize()} was wrong, and is corrected: "
            f"w = {weights} makes {counted(model.errors[self.step], 'error')}. {pocket}"
        )

    def worked_step(self, focus: Focus) -> Working | None:
        if not self.step:
            return None
        model = self.model
        i = model.corrected[self.step]
        (x,) = model.inputs(self.sample.X[[i]])
        before = model.path[self.step - 1]
        if self.sample.outputs == 2:
            lines, after = _two_class_lines(before[:, 0], x, 2 * self.sample.y[i] - 1, model.rate)
        else:
            lines, after = _k_class_lines(before, x, self.sample.y[i], model.rate, self.sample.classes)
        inputs = "the random units' outputs" if model.has_units else "the features"
        if self.feature_scaling and not model.has_units:
            inputs += f", {self.feature_scaling}"
        key = next(place for place, line in enumerate(lines) if "←" in line.formula)
        heading = f"Correction {self.step:,}: {self.sample.name_of(i)}, with x = {short_vector(x)}"
        return working(heading, lines, after.ravel(), f"Here x is a constant 1 and then {inputs}.", key=key)

    def marks(self, window: Bounds) -> Sequence[Mark]:
        model = self.model
        marks: list[Mark] = []
        if model.has_units:
            lines = np.array([straight_line(unit[0], unit[1:], window) for unit in model.units.T])
            marks.append(Line(strokes(lines), "muted", opacity=0.3))
        elif self.sample.outputs == 2:
            raw = model.unscaled_weights(self.step)[:, 0]
            best = model.unscaled_weights(model.pocket)[:, 0]
            if model.pocket != self.step:
                marks.append(Line(straight_line(raw[0], raw[1:], window), "accent", width=1.5, dashed=True))
                marks += weight_arrow(raw[0], raw[1:], window, "accent", "raw w")
            marks += weight_arrow(best[0], best[1:], window)
        if self.step:
            marks.append(ring(self.sample.X[model.corrected[self.step]], "ink", 15))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        model = self.model
        (inputs,) = model.inputs(x[None])
        matrix = model.path[model.pocket]
        k = int((inputs @ matrix).argmax())
        name = f"g of {class_name(self.sample.classes[k])}" if matrix.shape[1] > 1 else "g"
        if model.has_units:
            terms = f"a weighted sum of {len(inputs) - 1} random units, {(inputs[1:] > 0).sum()} of them on,"
        else:
            terms = weighted_sum(matrix[:, k], ["", *(f"x{subscript(j)}" for j in range(1, len(inputs)))])
        lines = [
            f"{name} = {terms} = {number(inputs @ matrix[:, k])}",
            f"The weights are those of step {model.pocket:,}.",
        ]
        if not (model.has_units or model.scaler.changes_nothing):
            lines.append(f"Centred and scaled, x is {vector(inputs[1:])}.")
        return Explanation(lines)


def _moved(words: str, formula: str, weights: Floats, x: Floats, amount: float) -> Equation:
    numbers = f"{short_vector(weights)} {'−' if amount < 0 else '+'} {number(abs(amount))}·{short_vector(x)}"
    return Equation(words, formula, numbers, short_vector(weights + amount * x))


def _two_class_lines(weights: Floats, x: Floats, sign: int, rate: float) -> tuple[list[Equation], Floats]:
    score = float(weights @ x)
    squared_length = float(x @ x)
    before = sign * score
    lines = [
        Equation("Its score", "g = ⟨w, x⟩", products_added(weights, x), number(score)),
        Equation("Its margin is not positive: an error", "M = y·g", f"{number(sign)}·{term(score)}", number(before)),
        _moved(f"Turn w {'towards' if sign > 0 else 'away from'} x", "w ← w + h·y·x", weights, x, rate * sign),
        Equation(
            "Its margin has grown",
            "M ← M + h·‖x‖²",
            f"{number(before)} + {number(rate)}·{number(squared_length)}",
            number(before + rate * squared_length),
        ),
    ]
    return lines, weights + rate * sign * x


def _k_class_lines(
    weights: Floats, x: Floats, own: int, rate: float, classes: Sequence[str]
) -> tuple[list[Equation], Floats]:
    scores = dot(x, weights.T)
    rival = best_rival(scores, own)
    lines = [
        Equation(
            f"The score of {role}, {class_name(classes[k])}",
            formula,
            products_added(weights[:, k], x),
            number(scores[k]),
        )
        for role, formula, k in (("its own class", "g = ⟨w, x⟩", own), ("the best rival", "g′ = ⟨w′, x⟩", rival))
    ]
    lines += [
        Equation(
            "Its margin is not positive: an error",
            "M = g − g′",
            f"{number(scores[own])} − {term(scores[rival])}",
            number(scores[own] - scores[rival]),
        ),
        _moved("Its own class turns towards x", "w ← w + h·x", weights[:, own], x, rate),
        _moved("The rival turns away", "w′ ← w′ − h·x", weights[:, rival], x, -rate),
    ]
    after = weights.copy()
    after[:, own] += rate * x
    after[:, rival] -= rate * x
    return lines, after
