"""k nearest neighbours: an object is answered by the vote, or the mean, of those most like it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.contract.drawings import by_class, curves
from mllab.contract.figures import Explanation, Figure, Focus
from mllab.contract.marks import Line, Mark, Window, ball, box, ring, segments
from mllab.contract.method import CLASSIFY, REGRESS, Card, Method
from mllab.contract.model import OwnPanels
from mllab.contract.parameters import AUTO, Auto, choice, real, whole
from mllab.contract.protocols import Probabilistic
from mllab.criteria.kernels import in_blocks
from mllab.data.sample import Sample
from mllab.errors import InputError
from mllab.schools.analogism.notes import USELESS_FEATURES
from mllab.words import counted, number, percent, vector

_WEIGHT_FORMULAS = {"uniform": "", "rank": r"\frac{k+1-i}{k}", "distance": r"\frac{1}{\rho(x,x^{(i)})}"}


@dataclass(frozen=True, kw_only=True)
class NearestNeighbours(Method):
    id = "knn"
    name = "Nearest neighbours"
    idea = "Ask the k most similar objects."
    school = "analogism"
    capacity = "k"
    place = 1
    tasks = (CLASSIFY, REGRESS)

    k: int | Auto = whole(
        "Neighbours",
        5,
        (1, 100),
        "How many objects are asked. Auto takes the k with the least leave-one-out error.",
        log=True,
        most=1_000_000,
        or_auto=True,
        symbol="k",
        simplifies=True,
    )
    weights: str = choice(
        "Weights",
        "uniform",
        {"uniform": "Equal", "rank": "By rank", "distance": "By 1 / distance"},
        "Whether nearer neighbours count for more.",
    )
    metric: str = choice(
        "Metric",
        "minkowski",
        {"minkowski": "Minkowski", "chebyshev": "Chebyshev"},
        "How distance is measured. Chebyshev's takes the largest difference.",
    )
    p: float = real(
        "Exponent",
        2.0,
        (1, 8),
        "1 is the city-block distance, and 2 the Euclidean.",
        symbol="p",
        when=lambda method: method.metric == "minkowski",
    )

    @property
    def exponent(self) -> float:
        return self.p if self.metric == "minkowski" else np.inf

    def card(self, classes: int) -> Card:
        weight = _WEIGHT_FORMULAS[self.weights]
        if classes:
            lines = [rf"a(x)=\arg\max_y\sum_{{i=1}}^k{weight}[y^{{(i)}}=y]"]
        elif weight:
            lines = [r"a(x)=\sum_{i=1}^k w_i\,y^{(i)}/\sum_{i=1}^k w_i,\quad w_i=" + weight]
        else:
            lines = [r"a(x)=\frac{1}{k}\sum_{i=1}^k y^{(i)}"]
        distance = rf"(\sum_j|x_j-z_j|^{{{self.p:g}}})^{{1/{self.p:g}}}"
        lines.append(r"\rho(x,z)=" + (distance if self.metric == "minkowski" else r"\max_j|x_j-z_j|"))
        return Card("The k objects nearest to x. Nothing is trained.", tuple(lines), USELESS_FEATURES)

    def automatic(self, name: str, data: Sample) -> int:
        return next(self.train(data, np.random.default_rng(0))).k

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["NeighboursModel"]:
        from scipy.spatial import KDTree

        if self.k != AUTO and self.k > len(data):
            raise InputError(
                f"k is {self.k:,}, but there {'is' if len(data) == 1 else 'are'} only "
                f"{counted(len(data), 'training point')}. Lower k, or add points."
            )
        model = NeighboursModel(data, 0, self, KDTree(data.X), 1 if self.k == AUTO else self.k)
        if self.k == AUTO and len(data) > 1:
            ks, errors = model.leave_one_out
            model = replace(model, k=int(ks[errors.argmin()]))
        yield model


@dataclass(frozen=True, eq=False)
class NeighboursModel(Probabilistic):
    method: NearestNeighbours
    index: Any
    k: int

    works_locally = True

    def neighbours(self, X: Floats, k: int) -> tuple[Floats, Ints]:
        """Distances and object numbers, each (objects, k), the nearest first."""
        distances, nearest = self.index.query(X, k, p=self.method.exponent)
        return distances.reshape(len(X), k), nearest.reshape(len(X), k)

    def scores(self, X: Floats) -> Floats:
        return in_blocks(lambda some: self._vote(*self.neighbours(some, self.k)), X, self.k)

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)

    def _weights(self, distances: Floats) -> Floats:
        if self.method.weights == "distance":
            # An object at the very spot decides alone.
            exact = distances[:, :1] == 0
            return np.where(exact, distances == 0, distances[:, :1] / np.where(exact, 1, distances))
        k = distances.shape[1]
        by_rank = np.arange(k, 0, -1.0) if self.method.weights == "rank" else np.ones(k)
        return np.broadcast_to(by_rank, distances.shape)

    def _vote(self, distances: Floats, nearest: Ints) -> Floats:
        weights, outputs, answers = self._weights(distances), self.sample.outputs, self.sample.y[nearest]
        if self.sample.classes:
            ballots = (answers + outputs * np.arange(len(answers))[:, None]).ravel()
            totals = np.bincount(ballots, weights.ravel(), len(answers) * outputs).reshape(-1, outputs)
        else:
            totals = (weights * answers).sum(axis=1, keepdims=True)
        return np.asarray(totals / weights.sum(axis=1, keepdims=True), dtype=np.float64)

    @cached_property
    def leave_one_out(self) -> tuple[Ints, Floats]:
        """Values of k, and the error at each when every object is answered by the others."""
        count, y = len(self.sample), self.sample.y
        most = min(max(30, self.k), count - 1)
        distances, nearest = self.neighbours(self.sample.X, most + 1)
        itself = nearest == np.arange(count)[:, None]
        # Among many equal points an object may miss its own list; then the last one goes.
        itself[~itself.any(axis=1), -1] = True
        distances, nearest = distances[~itself].reshape(count, most), nearest[~itself].reshape(count, most)
        ks = np.union1d(np.geomspace(1, most, 32).round().astype(np.int64), [min(self.k, most)])
        votes = (self._vote(distances[:, :k], nearest[:, :k]) for k in ks)
        errors = [(vote.argmax(axis=1) != y if self.sample.classes else (vote[:, 0] - y) ** 2).mean() for vote in votes]
        return ks, np.array(errors)

    def describe_step(self) -> str:
        asked = f"{counted(self.k, 'neighbour')}{', chosen by leave-one-out,' * (self.method.k == AUTO)}"
        return f"There are no steps: the sample is remembered, and {asked} will be asked for each answer."

    def explain(self, x: Floats, window: Window | None) -> Explanation:
        (distances,), (nearest,) = self.neighbours(x[None], self.k)
        lines = [f"{counted(self.k, 'neighbour')} within a distance of {number(distances[-1])}."]
        if self.sample.classes:
            weights = self._weights(distances[None])[0]
            votes = by_class(self.sample, np.bincount(self.sample.y[nearest], weights / weights[0]))
            lines.append(f"Votes{', with the nearest as 1' * (self.method.weights == 'distance')}: {votes}")
        else:
            lines.append("Their values: " + vector(self.sample.y[nearest]))
        if window is None:
            return Explanation(lines)
        marks: list[Mark] = [ring(self.sample.places[nearest], "ink", 14)]
        if self.sample.is_curve:
            marks.append(Line(box(x - distances[-1], x + distances[-1], window), "ink", dashed=True))
        else:
            marks.append(Line(ball(x, distances[-1], self.method.exponent), "ink", dashed=True))
            marks.append(Line(segments(x, self.sample.X[nearest]), "ink", opacity=0.6))
        return Explanation(lines, marks)

    def panels(self) -> OwnPanels:
        return {"Leave-one-out": self._error_by_k} if len(self.sample) > 1 else {}

    def _error_by_k(self, focus: Focus) -> Figure:
        ks, errors = self.leave_one_out
        name, show = ("error", percent) if self.sample.classes else ("squared error", number)
        figure = curves(ks, [("", "ink", errors)], "k", name, now=self.k)
        return replace(figure, caption=f"Least at k = {ks[errors.argmin()]}: {show(errors.min())}")
