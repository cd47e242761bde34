"""Rosenblatt's perceptron: find an error, and turn the weights towards it.

    a(x) = sign⟨w, x⟩,    Q(w) = (1/ℓ) Σᵢ max(0, −Mᵢ) → min,    with margins Mᵢ = yᵢ⟨w, xᵢ⟩
    while some Mᵢ ≤ 0:    w ← w + h·yᵢ·xᵢ
    with k > 2 classes:   a(x) = argmax_y ⟨w_y, x⟩;  xᵢ's class gains h·xᵢ, its best rival loses it

Each correction raises that object's margin by h‖xᵢ‖². On separable data, from a start at zero, there are at most
(R/δ)² of them, where R bounds ‖x‖ and δ is the widest margin. Otherwise they never end, so the weights with the
fewest errors so far are kept in a pocket, and those give the answers.

An object x is a constant 1 and then its features, or the outputs ±1 of random threshold units. Features that lie far
from the origin, or are far from unit size, are first centred and given one common scale, so that shapes are kept.

    w  weights, (inputs,) or (classes, inputs)      X  objects, (objects, inputs)
    y  signs ±1, or classes, (objects,)             h  rate

The method is from Rosenblatt (1957), the bound from Novikoff (1962), and the pocket from Gallant (1990).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.base.arrays import Array, Floats, Ints
from mllab.base.blocks import evenly_chosen, in_blocks
from mllab.base.compiled import compiled
from mllab.base.errors import InputError
from mllab.base.parameters import AUTO, Auto, real, whole
from mllab.base.scores import margins, winners_and_leads
from mllab.base.tanh import tanh_in_place
from mllab.criteria.features import FeatureMap
from mllab.criteria.risk import as_scores, output_count
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.model.protocols import Parametric
from mllab.schools.common.scoring import ThresholdLoss

_WORK_IN_A_CHUNK = 10_000_000
_MOST_NUMBERS_KEPT = 20_000_000


def margin(weights: Floats, X: Floats, y: Ints) -> Floats:
    """Give every object's margin, yᵢ⟨w, xᵢ⟩. It is positive where the answer is right."""
    return y * dot(weights, X)


def correct(weights: Floats, x: Floats, sign: int, rate: float) -> None:
    """Turn the weights towards x, or away from it: w ← w + h·y·x."""
    for j in range(len(weights)):
        weights[j] += rate * sign * x[j]


def two_class_step(weights: Floats, X: Floats, y: Ints, rate: float, start: int) -> tuple[int, int]:
    """Correct the first error from `start` on. Return how many there were, and that one."""
    errors, i = find_errors(margin(weights, X, y), start)
    if errors > 0:
        correct(weights, X[i], y[i], rate)
    return errors, i


def best_rival(scores: Floats, own: int) -> int:
    """Find the class that scores highest, other than the object's own."""
    rival = 1 if own == 0 else 0
    for k in range(len(scores)):
        if k != own and scores[k] > scores[rival]:
            rival = k
    return rival


def k_class_step(weights: Floats, X: Floats, y: Ints, rate: float, start: int) -> tuple[int, int]:
    """Correct the first error from `start` on. Return how many there were, and that one."""
    errors, i = find_errors(k_class_margin(weights, X, y), start)
    if errors > 0:
        rival = best_rival(dot(X[i], weights), y[i])
        correct(weights[y[i]], X[i], +1, rate)
        correct(weights[rival], X[i], -1, rate)
    return errors, i


def pocket_step(errors: Ints) -> int:
    """The pocket holds the weights of the step that has made the fewest errors so far."""
    return int(errors.argmin())


def k_class_margin(weights: Floats, X: Floats, y: Ints) -> Floats:
    """Give every object's margin among many classes: its own class's score less the best rival's."""
    own = np.empty(len(X))
    rival = np.full(len(X), -np.inf)
    scores = np.empty(len(X))
    for k in range(len(weights)):
        _dot_into(scores, weights[k], X)
        for i in range(len(X)):
            score = scores[i]
            own[i] = score if y[i] == k else own[i]
            rival[i] = max(rival[i], -np.inf if y[i] == k else score)
    for i in range(len(X)):
        own[i] -= rival[i]
    return own


def find_errors(margins: Floats, start: int) -> tuple[int, int]:
    """Count the margins that are not positive, and find the first of them from `start` on, going round the end."""
    errors = 0
    for i in range(len(margins)):
        errors += int(margins[i] <= 0)
    first = start
    while errors > 0 and margins[first] > 0:
        first = (first + 1) % len(margins)
    return errors, first


def dot(vector: Floats, rows: Floats) -> Floats:
    """Multiply each row by the vector. In Numba, `rows @ vector` calls BLAS, whose rounding varies by machine."""
    products = np.empty(len(rows))
    _dot_into(products, vector, rows)
    return products


def _dot_into(products: Floats, vector: Floats, rows: Floats) -> None:
    """Going column by column lets the processor take several rows at once."""
    factor = vector[0]
    for i in range(len(rows)):
        products[i] = factor * rows[i, 0]
    for j in range(1, len(vector)):
        factor = vector[j]
        for i in range(len(rows)):
            products[i] += factor * rows[i, j]


@compiled("i8(f8[:, ::1], i8[::1], f8, i8[::1], i8, i8, Tuple((f8[:, :, ::1], i8[::1], i8[::1])))")
def _run_steps(
    columns: Floats, y: Ints, rate: float, starts: Ints, first: int, last: int, log: tuple[Floats, Ints, Ints]
) -> int:
    """Log the steps from `first` to `last`, or until no error is left, and return the step reached."""
    path, corrected, errors = log
    X = columns.T
    signs = 2 * y - 1
    weights = path[first].T.copy()
    for step in range(first, last + 1):
        for k in range(weights.shape[0]):
            for j in range(weights.shape[1]):
                path[step, j, k] = weights[k, j]
        if len(weights) == 1:
            errors[step], i = two_class_step(weights[0], X, signs, rate, starts[step])
        else:
            errors[step], i = k_class_step(weights, X, y, rate, starts[step])
        if step == last or errors[step] == 0:
            break
        corrected[step + 1] = i
    return step


def random_units(X: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw planes that pass among the objects. Their weights are (1 + features, count)."""
    ranges = np.ptp(X, axis=0)
    spreads = np.where(ranges, X.std(axis=0), np.inf)
    normals = rng.normal(size=(X.shape[1], count)) / spreads[:, None]
    through = X.min(axis=0) + rng.random((count, X.shape[1])) * ranges
    return np.vstack([-(through * normals.T).sum(axis=1), normals])


def _inputs(X: Floats, scaler: Scaler, units: Floats) -> Floats:
    """The inputs are a constant 1, and then the features or the random units' outputs ±1."""
    values = np.where(X @ units[1:] + units[0] > 0, 1.0, -1.0) if units.size else scaler.apply(X)
    return np.column_stack([np.ones(len(X)), values])


@dataclass(frozen=True, kw_only=True)
class Perceptron(Method):
    id = "perceptron"
    name = "Perceptron"
    idea = "Find an error, and turn the weights towards it."
    school = "connectionism"
    capacity = "hidden"
    place = 1
    showcase = "separable"
    overfits_on = "moons"
    resists = "Corrections stop once every object is right, so further units do not fit the noise more closely."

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

    def automatic(self, name: str, data: Sample) -> int:
        return 500 * (data.outputs - 1)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["PerceptronModel"]:
        order = rng.permutation(len(data))
        scaler = Scaler.near_origin(data.X)
        units = random_units(data.X, self.hidden, rng)
        columns = np.ascontiguousarray(_inputs(data.X, scaler, units)[order].T)
        y = data.y[order]
        most = self.settled("corrections", data)
        path = self._empty_path(most, len(columns), output_count(data.outputs))
        corrected = np.zeros(most + 1, dtype=np.int64)
        errors = np.zeros(most + 1, dtype=np.int64)
        # Looking for each error from a random place keeps the corrections from falling into a cycle.
        starts = rng.integers(len(data), size=most + 1)
        step = 0
        while True:
            chunk = 1 + _run_steps.affordable(_WORK_IN_A_CHUNK) // (len(data) * path[0].size)
            step = _run_steps(columns, y, self.rate, starts, step, min(step + chunk, most), (path, corrected, errors))
            yield PerceptronModel(data, step, scaler, units, path, order[corrected], errors, self.rate)
            if step == most or errors[step] == 0:
                return

    def _empty_path(self, corrections: int, inputs: int, outputs: int) -> Floats:
        """Make room for the weights of every step. The first are the chosen start, if it fits, or else zero."""
        if corrections * inputs * outputs > _MOST_NUMBERS_KEPT:
            raise InputError("So many corrections of so many weights do not fit in memory. Make fewer.")
        path = np.zeros((corrections + 1, inputs, outputs))
        if len(self.start) == inputs * outputs:
            path[0] = np.reshape(self.start, (inputs, outputs))
        return path


@dataclass(frozen=True, eq=False)
class PerceptronModel(Parametric, ThresholdLoss):
    scaler: Scaler
    units: Floats
    path: Floats
    """These are the raw weights, (steps, inputs, outputs). They and the next two are filled up to `step`."""
    corrected: Ints
    errors: Ints
    rate: float

    continuous = True

    @cached_property
    def pocket(self) -> int:
        return pocket_step(self.errors[: self.step + 1])

    @property
    def has_units(self) -> bool:
        return self.units.size > 0

    def inputs(self, X: Floats) -> Floats:
        return _inputs(X, self.scaler, self.units)

    def scores_with(self, matrices: Floats, X: Floats) -> Floats:
        """Score the objects with weights of shape (..., inputs, outputs)."""
        outputs = matrices.swapaxes(-1, -2) @ self.inputs(X).T
        return as_scores(outputs.swapaxes(-1, -2), self.sample.outputs)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self.scores_with(self.path[self.pocket], some), X, self.path.shape[1])

    def unscaled_weights(self, step: int) -> Floats:
        """Give a step's weights for the features as they stand in the sample."""
        return self.scaler.unscaled_weights(self.path[step])

    def grid_scores(self, xs: Floats, ys: Floats) -> Floats | None:
        if self.has_units:
            return None
        weights = as_scores(self.unscaled_weights(self.pocket), self.sample.outputs)
        return FeatureMap.fitted("raw", 1, self.sample.X).on_grid(weights, xs, ys)

    def staged_scores(self, X: Floats, most: int) -> tuple[Ints, Floats]:
        # The answers change only when the pocket does.
        best = np.minimum.accumulate(self.errors[: self.step + 1])
        pockets = np.flatnonzero(np.diff(best, prepend=best[0] + 1))
        steps = np.unique([*pockets, *(pockets[1:] - 1), self.step])
        steps = steps[evenly_chosen(len(steps), most)]
        return steps, self.scores_with(self.path[pockets[np.searchsorted(pockets, steps, side="right") - 1]], X)

    def confidence(self, lead: Array) -> Array:
        return tanh_in_place(lead / self._typical_lead)

    @cached_property
    def _typical_lead(self) -> float:
        return float(winners_and_leads(self.scores(self.sample.X))[1].mean()) or 1.0

    @property
    def weights(self) -> Floats:
        return np.asarray(self.path[self.step].ravel())

    def weight_path(self) -> tuple[Ints, Floats]:
        return np.arange(self.step + 1), self.path[: self.step + 1].reshape(self.step + 1, -1)

    def scores_at(self, weights: Floats, X: Floats) -> Floats:
        return self.scores_with(weights.reshape(-1, *self.path.shape[1:]), X)

    def criterion(self, weights: Floats) -> Floats:
        def mean_shortfall(some: Floats) -> Floats:
            scores = self.scores_at(some, self.sample.X)
            return np.asarray(np.maximum(-margins(scores, self.sample.y), 0).mean(axis=1))

        return in_blocks(mean_shortfall, weights, 4 * len(self.sample) * self.sample.outputs)
