"""Rosenblatt's perceptron: correct one error at a time, and keep the best weights in a pocket."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.compiled import compiled
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.scores import margins, winners_and_leads
from mllab.base.words import class_name, counted, number, scaling_note, subscript, vector, weighted_sum
from mllab.criteria.features import FeatureMap
from mllab.criteria.risk import as_scores, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation
from mllab.figures.marks import Bounds, Line, Mark, ring, straight_line, strokes
from mllab.model.protocols import Gridded, Parametric, Rewindable, Staged
from mllab.model.view import Card
from mllab.schools.common.drawings import weight_arrow
from mllab.schools.common.remarks import Remarking, scaling_remark, sentences, sign_remark, width_remark
from mllab.schools.common.scoring import ThresholdLoss

_WORK_IN_A_CHUNK, _MOST_NUMBERS_KEPT = 10_000_000, 20_000_000


@dataclass(frozen=True, kw_only=True)
class Perceptron(Remarking):
    id = "perceptron"
    name = "Perceptron"
    idea = "Find an error, and turn the weights towards it."
    school = "connectionism"
    capacity = "hidden"
    place = 1

    corrections: int | Auto = whole(
        "Corrections",
        AUTO,
        (1, 20_000),
        "Training stops here if errors remain. Auto is 500 for each class but the first.",
        log=True,
    )
    hidden: int = whole(
        "Random units", 0, (0, 200), "Rosenblatt's first layer: threshold units that are random and never trained."
    )
    rate: float = real(
        "Learning rate",
        1.0,
        (0.01, 10),
        "The size of a correction. From a start at zero it scales w and changes no answer.",
        log=True,
        symbol="h",
        rare=True,
    )

    def vc_dimension(self, data: Sample) -> int:
        return 1 + (self.hidden or data.features)

    def card(self, classes: int) -> Card:
        x = "f(x)" if self.hidden else "x"
        x_i = x.replace("x", "x_i")
        if classes > 2:
            find = f"g = w₀ + ⟨w, {x}⟩ for each class"
            margin = r"M_i=g_{y_i}(x_i)-\max_{y\ne y_i}g_y(x_i)"
            rule = rf"M_i\le0:\;(w_0,w)_{{y_i}}\gets(w_0,w)_{{y_i}}+h\,(1,{x_i})"
        else:
            find = f"a(x) = sign g(x), g = w₀ + ⟨w, {x}⟩"
            margin = r"M_i=y_i\,g(x_i)"
            rule = rf"M_i\le0:\;(w_0,w)\gets(w_0,w)+h\,y_i(1,{x_i})"
        note = sentences(
            "The best rival's weights move the other way." if classes > 2 else "",
            "f holds the random units' outputs, ±1." if self.hidden else "",
            "The answer comes from the pocket: the weights with the fewest errors so far.",
        )
        return Card(f"Weights of {find}", (r"\frac{1}{\ell}\sum_{i=1}^{\ell}(-M_i)_+\to\min_w", margin, rule), note)

    def remarks(self, data: Sample) -> list[str]:
        scaling = "" if self.hidden else scaling_remark("x", Scaler.near_origin(data.X))
        return [sign_remark(data), scaling, width_remark(data)]

    def automatic(self, name: str, data: Sample) -> int:
        return 500 * (data.outputs - 1)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PerceptronModel"]:
        order = rng.permutation(len(data))
        scaler, units = Scaler.near_origin(data.X), _random_units(data.X, self.hidden, rng)
        inputs = _inputs(data.X, scaler, units)
        most = self.settled("corrections", data)
        shape = (inputs.shape[1], output_count(data.outputs))
        if most * shape[0] * shape[1] > _MOST_NUMBERS_KEPT:
            raise InputError("So many corrections of so many weights do not fit in memory. Make fewer.")
        path, corrected = np.zeros((most + 1, *shape)), np.zeros(most + 1, dtype=np.int64)
        errors = np.zeros(most + 1, dtype=np.int64)
        if len(self.start) == path[0].size:
            path[0] = np.reshape(self.start, shape)
        # Looking for each error from a random place keeps the corrections from falling into a cycle.
        places = rng.integers(len(data), size=most + 1)
        columns, y = np.ascontiguousarray(inputs[order].T), data.y[order]
        step = 0
        while True:
            chunk = 1 + _correct.affordable(_WORK_IN_A_CHUNK) // (len(data) * path[0].size)
            step = _correct(columns, y, self.rate, places, step, min(step + chunk, most), path, corrected, errors)
            yield PerceptronModel(data, step, scaler, units, path, order[corrected], errors)
            if step == most or not errors[step]:
                return


def _random_units(X: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Weights (1 + features, count) of planes that pass among the objects."""
    normals = rng.normal(size=(X.shape[1], count)) / np.where(np.ptp(X, axis=0), X.std(axis=0), np.inf)[:, None]
    through = X.min(axis=0) + rng.random((count, X.shape[1])) * np.ptp(X, axis=0)
    return np.vstack([-(through * normals.T).sum(axis=1), normals])


def _inputs(X: Floats, scaler: Scaler, units: Floats) -> Floats:
    """A constant 1, then the features or the random units' outputs ±1."""
    values = np.where(X @ units[1:] + units[0] > 0, 1.0, -1.0) if units.size else scaler.apply(X)
    return np.column_stack([np.ones(len(X)), values])


@compiled("i8(f8[:, ::1], i8[::1], f8, i8[::1], i8, i8, f8[:, :, ::1], i8[::1], i8[::1])")
def _correct(
    columns: Floats,
    y: Ints,
    rate: float,
    places: Ints,
    step: int,
    stop: int,
    path: Floats,
    corrected: Ints,
    errors: Ints,
) -> int:
    """Go on from `step` until `stop`, or until no error is left. Returns the step reached."""
    inputs, outputs = path.shape[1:]
    scores, own, rival = np.empty((outputs, len(y))), np.empty(len(y)), np.empty(len(y))
    while True:
        own[:], rival[:] = 0.0, 0.0 if outputs == 1 else -np.inf
        for k in range(outputs):
            score = scores[k]
            score[:] = 0.0
            for j in range(inputs):
                weight, column = path[step, j, k], columns[j]
                for i in range(len(y)):
                    score[i] += weight * column[i]
            for i in range(len(y)):
                # A single output scores the second class against a constant zero.
                mine = y[i] == (k if outputs > 1 else 1)
                own[i] = score[i] if mine else own[i]
                rival[i] = rival[i] if mine else score[i] if outputs == 1 else max(rival[i], score[i])
        errors[step] = 0
        for i in range(len(y)):
            errors[step] += own[i] <= rival[i]
        if step == stop or not errors[step]:
            return step

        i = places[step]
        while own[i] > rival[i]:
            i = (i + 1) % len(y)
        step += 1
        corrected[step], blamed = i, False
        for k in range(outputs):
            sign = 2 * y[i] - 1 if outputs == 1 else int(k == y[i])
            if outputs > 1 and k != y[i] and scores[k, i] == rival[i] and not blamed:
                sign, blamed = -1, True
            for j in range(inputs):
                path[step, j, k] = path[step - 1, j, k] + sign * rate * columns[j, i]


@dataclass(frozen=True, eq=False)
class PerceptronModel(Parametric, Rewindable, Staged, Gridded, ThresholdLoss):
    scaler: Scaler
    units: Floats
    path: Floats
    """Shape (steps, inputs, outputs): the raw weights. This and the next two are filled up to `step`."""
    corrected: Ints
    errors: Ints

    continuous = True
    landmarks_move = True

    @cached_property
    def pocket(self) -> int:
        """The step with the fewest errors so far."""
        return int(self.errors[: self.step + 1].argmin())

    def _scores(self, matrices: Floats, X: Floats) -> Floats:
        outputs = matrices.swapaxes(-1, -2) @ _inputs(X, self.scaler, self.units).T
        return as_scores(outputs.swapaxes(-1, -2), self.sample.outputs)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self._scores(self.path[self.pocket], some), X, self.path.shape[1])

    def _unscaled(self, step: int) -> Floats:
        """The weights of the features as they stand in the sample."""
        return self.scaler.unscaled_weights(self.path[step])

    @property
    def feature_scaling(self) -> str:
        return self.scaler.name or self.sample.scaler.name

    def linear_weights(self) -> Floats | None:
        return None if self.units.size else self._unscaled(self.step)

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.units.size:
            return None
        weights = as_scores(self._unscaled(self.pocket), self.sample.outputs)
        return FeatureMap.fitted("raw", 1, self.sample.X).on_grid(weights, xs, ys)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        # The answers change only when the pocket does.
        best = np.minimum.accumulate(self.errors[: self.step + 1])
        pockets = np.flatnonzero(np.diff(best, prepend=best[0] + 1))
        steps = np.unique([*pockets, *(pockets[1:] - 1), self.step])
        steps = steps[evenly_chosen(len(steps), most)]
        return steps, self._scores(self.path[pockets[np.searchsorted(pockets, steps, side="right") - 1]], X)

    def confidence(self, lead: Array) -> Array:
        return np.asarray(np.tanh(lead / self._typical_lead))

    @cached_property
    def _typical_lead(self) -> float:
        return float(winners_and_leads(self.scores(self.sample.X))[1].mean()) or 1.0

    @property
    def weights(self) -> Floats:
        return np.asarray(self.path[self.step].ravel())

    @property
    def weight_names(self) -> Sequence[str]:
        return self.for_each_output([f"w{subscript(j)}" for j in range(self.path.shape[1])])

    @property
    def weight_axes(self) -> tuple[int, int]:
        inputs, outputs = self.path.shape[1:]
        return (outputs, 2 * outputs) if inputs > 2 else (0, outputs)

    def weight_path(self) -> tuple[Ints, Floats]:
        return np.arange(self.step + 1), self.path[: self.step + 1].reshape(self.step + 1, -1)

    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        return self._scores(weights.reshape(-1, *self.path.shape[1:]), X)

    def criterion(self, weights: Floats) -> Floats:
        def mean_shortfall(some: Floats) -> Floats:
            scores = self.scores_at(some, self.sample.X)
            return np.asarray(np.maximum(-margins(scores, self.sample.y), 0).mean(axis=1))

        return in_blocks(mean_shortfall, weights, 4 * len(self.sample) * self.sample.outputs)

    def landmarks(self) -> Mapping[str, Floats]:
        return {"pocket": self.path[self.pocket].ravel()}

    def step_details(self, step: int) -> tuple[float | None, Floats | None]:
        chosen = self.corrected[step : step + 1]
        margin = margins(self._scores(self.path[step - 1], self.sample.X[chosen]), self.sample.y[chosen])
        return margin.item(), None

    def objects_used(self, first: int, last: int) -> Ints:
        return self.corrected[first : last + 1, None]

    def describe_step(self) -> str:
        weights = vector(self.weights) + ("" if self.units.size else scaling_note(self.feature_scaling))
        if not self.step:
            return f"The start: w = {weights}. A margin of zero counts as an error."
        left = self.errors[self.step]
        pocket = (
            "These weights go into the pocket."
            if self.pocket == self.step
            else f"The pocket keeps step {self.pocket:,}, with {self.errors[self.pocket]:,}."
        )
        return (
            f"{self.sample.name_of(self.corrected[self.step]).capitalize()} was wrong, and is corrected: "
            f"w = {weights} makes {counted(left, 'error')}. {pocket}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        marks: list[Mark] = []
        if self.units.size:
            lines = np.array([straight_line(unit[0], unit[1:], window) for unit in self.units.T])
            marks.append(Line(strokes(lines), "muted", opacity=0.3))
        elif self.sample.outputs == 2:
            raw, best = self._unscaled(self.step)[:, 0], self._unscaled(self.pocket)[:, 0]
            if self.pocket != self.step:
                marks.append(Line(straight_line(raw[0], raw[1:], window), "accent", width=1.5, dashed=True))
                marks += weight_arrow(raw[0], raw[1:], window, "accent", "raw w")
            marks += weight_arrow(best[0], best[1:], window)
        if self.step:
            marks.append(ring(self.sample.X[self.corrected[self.step]], "ink", 15))
        return marks

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        inputs, matrix = _inputs(x[None], self.scaler, self.units)[0], self.path[self.pocket]
        k = int((inputs @ matrix).argmax())
        name = f"g of {class_name(self.sample.classes[k])}" if matrix.shape[1] > 1 else "g"
        if self.units.size:
            terms = f"a weighted sum of {len(inputs) - 1} random units, {(inputs[1:] > 0).sum()} of them on,"
        else:
            terms = weighted_sum(matrix[:, k], ["", *(f"x{subscript(j)}" for j in range(1, len(inputs)))])
        lines = [
            f"{name} = {terms} = {number(inputs @ matrix[:, k])}",
            f"The weights are those of step {self.pocket:,}.",
        ]
        if not (self.units.size or self.scaler.changes_nothing):
            lines.append(f"Centred and scaled, x is {vector(inputs[1:])}.")
        return Explanation(lines)
