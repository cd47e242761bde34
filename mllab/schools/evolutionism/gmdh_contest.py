"""The candidates of GMDH are drawn: who won, who was rejected, and who fitted the learning part best."""

from functools import partial

import numpy as np

from mllab.base.arrays import Bools, Floats
from mllab.base.blocks import evenly_chosen
from mllab.base.words import class_name, counted
from mllab.criteria.one_against_rest import rest_scores
from mllab.figures.figure import Figure, Focus, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Ink, Line, Mark, xy
from mllab.figures.ticks import log_ticks
from mllab.schools.evolutionism.gallery import (
    INKS,
    OTHERS_SHOWN,
    OVERFITTED,
    REJECTED,
    RUNNER_UP,
    WINNER,
    Candidate,
    gallery,
    is_low,
    named_points,
)
from mllab.schools.evolutionism.gmdh_model import GroupModel, Neuron, neuron_output

NO_LAYER = "There is no layer yet."


class Contest:
    """All the candidates for one output, up to the model's layer, are numbered in the order of their trial."""

    def __init__(self, model: GroupModel, output: int) -> None:
        self.model = model
        self.output = output
        self.layers = model.tried[output][: model.step]
        self.search = model.searches[output]
        squared_unit = model.target_scaler.unit[0] ** 2
        self.layer_of = np.array([layer.number for layer in self.layers for _ in range(len(layer.inner))])
        self.inner = np.concatenate([[], *(layer.inner for layer in self.layers)]) * squared_unit
        self.outer = np.concatenate([[], *(layer.outer for layer in self.layers)]) * squared_unit

    @property
    def criterion(self) -> str:
        return "control error" if self.search.criterion == "regularity" else "external criterion"

    def neuron(self, k: int) -> Neuron:
        layer = int(self.layer_of[k])
        return self.layers[layer - 1].neuron(k - int(np.searchsorted(self.layer_of, layer)))

    def finalists(self) -> dict[str, int]:
        """Name the winner and the overfitted candidate. If nothing fits better than the winner, name the runner-up."""
        surviving = self.model.surviving[self.output]
        layer = surviving[max(surviving)].layer
        winner = int(np.searchsorted(self.layer_of, layer) + self.layers[layer - 1].outer.argmin())
        closest = int(self.inner.argmin())
        if self.inner[closest] < self.inner[winner] - 1e-9 * self.inner.max():
            return {WINNER: winner, OVERFITTED: closest}
        others = [int(k) for k in np.argsort(self.outer, kind="stable")[:2] if k != winner]
        return {WINNER: winner, RUNNER_UP: others[0]} if others else {WINNER: winner}

    def _survived(self) -> Bools:
        ranks = [layer.outer.argsort(kind="stable").argsort() for layer in self.layers]
        return np.asarray(np.concatenate(ranks) < self.search.survivors)

    def _scores(self, neuron: Neuron, X: Floats) -> Floats:
        """The candidate takes the place of its output's winner, and the other classes keep theirs."""
        model = self.model
        z = neuron_output(neuron, model.inputs_of(neuron, self.output, X), model.quadratic)
        if not model.sample.classes:
            return model.target_scaler.undo(z[:, None])
        outputs = model.outputs(X) if len(model.networks) > 1 else np.empty((len(X), 1))
        outputs[:, self.output] = z
        return rest_scores(outputs)

    def _whose(self) -> str:
        return f" for {class_name(self.model.sample.classes[self.output])}" if len(self.model.networks) > 1 else ""

    def gallery(self, focus: Focus) -> Figure:
        if not self.layers:
            return nothing_to_show(NO_LAYER)
        finalists = self.finalists()
        ranked = np.argsort(self.outer, kind="stable")
        rejected = ranked[~self._survived()[ranked] & ~np.isin(ranked, list(finalists.values()))]
        others = [(REJECTED, int(k)) for k in rejected[evenly_chosen(len(rejected), OTHERS_SHOWN)]]
        candidates = [
            Candidate(
                verdict,
                f"layer {self.layer_of[k]}",
                self.inner[k],
                self.outer[k],
                partial(self._scores, self.neuron(k)),
            )
            for verdict, k in [*finalists.items(), *others]
        ]
        tried = counted(len(self.inner), "candidate") + self._whose()
        if OVERFITTED in finalists:
            caption = f"Of {tried}, the overfitted one fits the dots best, but loses on {self.criterion}"
        else:
            caption = f"Of {tried}, the winner also fits the dots best"
        return gallery(self.model.sample, candidates, self.criterion, caption, focus, self.model.control)

    def by_layer(self, focus: Focus) -> Figure:
        """Plot each layer as a column of its candidates. The heights are logarithms, which part the best ones."""
        if not self.layers:
            return nothing_to_show(NO_LAYER)
        least = 1e-12 * self.outer.max() or 1e-12
        heights = np.log10(np.maximum(self.outer, least))
        spread = np.arange(len(heights)) * 0.618 % 1 - 0.5
        points = xy(self.layer_of + 0.5 * spread, heights)
        survived = self._survived()
        closest = np.log10(np.maximum([self.inner[self.layer_of == t.number].min() for t in self.layers], least))
        trend = xy(np.arange(len(closest)) + 1, closest)
        low = min(heights.min(), closest.min())
        span = heights.max() - low
        # A range of five times at least holds two round ticks.
        room = max(0.1 * span, (0.7 - span) / 2)
        window = Bounds(0.5, len(self.layers) + 0.5, low - room, heights.max() + room)
        named = {verdict: points[k] for verdict, k in self.finalists().items() if verdict != RUNNER_UP}
        marks: list[Mark] = [
            Line(trend, "ink", width=1.6, dashed=True),
            Dots(trend, "ink", size=5),
            Dots(points[~survived], "muted", 0.45, size=4),
            Dots(points[survived], "second", size=6),
            *(mark for mark in named_points(named, window) if isinstance(mark, Dots) or not is_low(focus)),
        ]
        legend: list[tuple[str, Ink]] = [("kept", "second"), ("rejected", "muted")]
        if is_low(focus):
            legend = [(verdict.lower(), INKS[verdict]) for verdict in named]
        numbers = {"layer": self.layer_of, "learning error": self.inner, self.criterion: self.outer, "kept": survived}
        return Figure(
            marks,
            window,
            "layer",
            self.criterion,
            f"A dot is a candidate{self._whose()}, and the lowest are kept. Dashes show the least learning error",
            legend,
            x_ticks=[(layer.number, str(layer.number)) for layer in self.layers],
            y_ticks=log_ticks(10**window.bottom, 10**window.top),
            numbers=numbers,
        )
