"""Ivakhnenko's group method of data handling.

Candidate polynomials are fitted by least squares on the learning part of the sample, and selected by an external
criterion that uses the control part. The model grows a layer at a time, and answers with its best layer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Array, Bools, Floats
from mllab.base.blocks import blocks, in_blocks
from mllab.base.errors import InputError
from mllab.base.parameters import choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.base.words import class_name, counted, number, scaling_note, subscript, weighted_sum
from mllab.criteria.features import FeatureMap
from mllab.criteria.losses import QUADRATIC
from mllab.criteria.one_against_rest import rest_losses, rest_scores, signs
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.figures.figure import Explanation, Figure, Focus, Listing, nothing_to_show
from mllab.figures.marks import Bounds, Dots, Line, Mark, Text, ring, segments, xy
from mllab.model.protocols import Banded, Rewindable
from mllab.model.view import Card, OwnPanels
from mllab.schools.common.drawings import curves, with_marks
from mllab.schools.common.remarks import Remarking

_FEWEST_OBJECTS = 6
_LARGEST_POOL = {"multilayer": 100, "combinatorial": 14}
_MOST_FEATURES = {"multilayer": 1000, "combinatorial": 14}
_NOISE = 0.5
_MOST_PAIRED = 100
_CRITERIA = {
    "regularity": ("Control sample", r"\frac{1}{|K|}\sum_{i\in K}(a_L(x_i)-y_i)^2"),
    "cross_validation": ("Cross-validation", r"\frac{1}{\ell}(\sum_{K}(a_L-y)^2+\sum_{L}(a_K-y)^2)"),
    "consistency": ("Consistency", r"\frac{1}{\ell}\sum_{i=1}^{\ell}(a_L(x_i)-a_K(x_i))^2"),
    "noise_immunity": ("Noise immunity", r"\frac{1}{\ell}\sum_{i=1}^{\ell}(a_L(x_i)-\tilde{a}_L(x_i))^2"),
}


class Neuron(NamedTuple):
    """A polynomial of earlier nodes. The first nodes are the pool of the features' powers and products."""

    inputs: tuple[int, ...]
    coefficients: Floats
    layer: int
    inner: float
    outer: float


@dataclass(frozen=True, kw_only=True)
class GroupMethod(Remarking):
    id = "gmdh"
    name = "GMDH"
    idea = "Breed polynomials layer by layer, and select them on objects that they were not fitted to."
    school = "evolutionism"
    capacity = "layers"
    tasks = (CLASSIFY, REGRESS)

    form: str = choice(
        "Form",
        "multilayer",
        {"multilayer": "Multilayer", "combinatorial": "Combinatorial"},
        "Layers of quadratic neurons on pairs of inputs; or in layer t, every sum of t terms of the pool.",
    )
    criterion: str = choice(
        "Criterion", "regularity", {key: name for key, (name, _) in _CRITERIA.items()}, "The external criterion."
    )
    layers: int = whole("Layers", 6, (1, 14), "The most layers. The model answers with the best of them.")
    survivors: int = whole(
        "Survivors",
        5,
        (1, 20),
        "How many neurons of a layer are offered to the next.",
        when=lambda method: method.form == "multilayer",
    )
    degree: int = whole("Pool's degree", 3, (1, 6), "The highest power among the inputs; less if they are many.")
    control: float = real(
        "Control share", 0.4, (0.1, 0.7), "The share of the training objects in the control part.", rare=True
    )

    def card(self, classes: int) -> Card:
        lines = [_CRITERIA[self.criterion][1] + r"\to\min"]
        notes = ["Squares mark the control part K, whose criterion flatters the winner."]
        if not classes:
            notes.append("u and z are x and y scaled to −1…1.")
        else:
            notes.append(f"u is x scaled to −1…1, and y = ±1{' for each class against the rest' * (classes > 2)}.")
        if self.form == "multilayer":
            lines.append(r"z=c_0+c_1p+c_2q+c_3pq+c_4p^2+c_5q^2")
            notes.append(f"p and q are powers of u, or earlier z. u stops at ±1, and z at ±{_largest_output(True):g}.")
        else:
            lines.append(r"z=c_0+c_1p_1+\dots+c_tp_t")
            notes.append(f"Each p is a product of powers of u, and z stops at ±{_largest_output(False):g}.")
        if self.criterion == "noise_immunity":
            notes.append(f"ã is fitted with noise of σ = {_NOISE} added to z's targets.")
        if self.criterion in ("consistency", "noise_immunity"):
            notes.append("This criterion ignores the error, so it favours the simplest models.")
        find = "The structure of a polynomial, which least squares fits to the learning part L."
        return Card(find, tuple(lines), " ".join(notes))

    def remarks(self, data: Sample) -> list[str]:
        if self.form == "combinatorial" or data.features <= _MOST_PAIRED:
            return []
        return [f"The first layer pairs only the {_MOST_PAIRED} most relevant features."]

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["GroupModel"]:
        control = data.set_aside(self.control, rng)
        if len(data) < _FEWEST_OBJECTS or control.all() or not control.any():
            raise InputError(
                f"GMDH needs objects for both parts of its sample, {_FEWEST_OBJECTS} at least. Add points."
            )
        pool = self._pool(data.X)
        # Networks learn −1 and 1, or the value scaled to that range.
        scaler = Scaler.identity(1) if data.classes else Scaler.unit_box(data.targets)
        targets = signs(data.y, data.outputs) if data.classes else scaler.apply(data.targets)
        noise = _NOISE * rng.normal(size=len(data))
        values = _pool_values(pool, data.X)
        searches = [self._layers(values, _Judge(self.criterion, control, y, noise)) for y in targets.T]
        networks: list[list[Neuron]] = [[] for _ in searches]
        model = GroupModel(data, 0, pool, networks, self.form == "multilayer", control, scaler)
        yield model
        for step in range(1, self.layers + 1):
            layers = [next(search, []) for search in searches]
            if not any(layers):
                return
            for network, layer in zip(networks, layers, strict=True):
                network += layer
            yield replace(model, step=step)

    def _pool(self, X: Floats) -> FeatureMap:
        features = X.shape[1]
        if features > _MOST_FEATURES[self.form]:
            raise InputError(f"The {self.form} form takes up to {_MOST_FEATURES[self.form]:,} features. Choose fewer.")
        degrees = range(1, self.degree + 1)
        degree = max((d for d in degrees if comb(features + d, d) - 1 <= _LARGEST_POOL[self.form]), default=1)
        return replace(FeatureMap.fitted("polynomial", degree, X), kind="polynomial", scaler=Scaler.unit_box(X))

    def _layers(self, pool: Floats, judge: "_Judge") -> Iterator[list[Neuron]]:
        """Each layer's surviving neurons, the best first."""
        if self.form == "combinatorial":
            for layer in range(1, len(pool) + 1):
                yield judge.best(pool, list(combinations(range(len(pool)), layer)), False, layer, 1)
            return
        values = pool
        candidates = list(combinations(judge.most_relevant(pool, _MOST_PAIRED), 2)) or [(0, 0)]
        for layer in range(1, self.layers + 1):
            yield (neurons := judge.best(values, candidates, True, layer, self.survivors))
            newest = range(len(values), len(values) + len(neurons))
            values = np.vstack([values, *(_output(neuron, values[list(neuron.inputs)], True) for neuron in neurons)])
            candidates = [*combinations(newest, 2), *((new, old) for new in newest for old in range(len(pool)))]


def _pool_values(pool: FeatureMap, X: Floats) -> Floats:
    """Shape (inputs, objects). A pool of first powers needs no products, which would be slow for many features."""
    return np.ascontiguousarray((pool.scaler.apply(X) if pool.degree == 1 else pool.apply(X)).T)


def _terms(inputs: Floats, quadratic: bool) -> Floats:
    """From inputs (..., inputs, objects) to a polynomial's terms (..., terms, objects)."""
    count = inputs.shape[-2]
    terms = np.empty((*inputs.shape[:-2], 1 + count + 3 * quadratic, inputs.shape[-1]))
    terms[..., 0, :], terms[..., 1 : 1 + count, :] = 1.0, inputs
    if quadratic:
        np.multiply(inputs[..., 0, :], inputs[..., 1, :], out=terms[..., 3, :])
        np.square(inputs, out=terms[..., 4:, :])
    return terms


def _largest_output(quadratic: bool) -> float:
    """The answers lie within ±1. Layers square their inputs, so a stray output would explode in the next ones."""
    return 1.2 if quadratic else 3.0


def _limited(outputs: Floats, quadratic: bool) -> Floats:
    return outputs.clip(-_largest_output(quadratic), _largest_output(quadratic))


def _output(neuron: Neuron, inputs: Floats, quadratic: bool) -> Floats:
    return _limited(neuron.coefficients @ _terms(inputs, quadratic), quadratic)


class _Judge:
    """Fits many candidates at once, and ranks them by the external criterion."""

    def __init__(self, criterion: str, control: Bools, y: Floats, noise: Floats) -> None:
        self._criterion, self._order = criterion, np.argsort(control, kind="stable")
        self._learning = slice(0, (~control).sum())
        self._control = slice((~control).sum(), None)
        self._y, self._noise = y[self._order], noise

    def most_relevant(self, values: Floats, count: int) -> list[int]:
        """Up to `count` of the inputs: those that alone tell most about the answers of the learning part."""
        if len(values) <= count:
            return list(range(len(values)))
        relevance = Relevance(values[:, self._order[self._learning]].T).to(self._y[self._learning])
        return sorted(np.argsort(-relevance, kind="stable")[:count].tolist())

    def best(
        self, values: Floats, candidates: Sequence[tuple[int, ...]], quadratic: bool, layer: int, count: int
    ) -> list[Neuron]:
        ordered, inputs = values.take(self._order, axis=1), np.array(candidates)
        judged = [self._judge(ordered[inputs[block]], quadratic) for block in blocks(len(inputs), 6 * len(self._y))]
        coefficients, inner, outer = (np.concatenate(column) for column in zip(*judged, strict=True))
        ranking = np.argsort(outer, kind="stable")[:count]
        return [Neuron(candidates[c], coefficients[c], layer, inner[c], outer[c]) for c in ranking]

    def _judge(self, inputs: Floats, quadratic: bool) -> tuple[Floats, Floats, Floats]:
        """Each candidate's coefficients, inner criterion and outer criterion."""
        learning, control = self._learning, self._control
        terms, y = _terms(inputs, quadratic), self._y

        def fit(answers: Floats, part: slice) -> tuple[Floats, Floats]:
            coefficients, values = _least_squares(terms, answers, part)
            return coefficients, _limited(values, quadratic)

        coefficients, fitted = fit(y, learning)
        squares = (fitted - y) ** 2
        if self._criterion == "regularity":
            outer = squares[:, control].mean(axis=1)
        elif self._criterion == "cross_validation":
            swapped = (fit(y, control)[1] - y) ** 2
            outer = (squares[:, control].sum(axis=1) + swapped[:, learning].sum(axis=1)) / len(y)
        elif self._criterion == "consistency":
            outer = ((fitted - fit(y, control)[1]) ** 2).mean(axis=1)
        else:
            outer = ((fitted - fit(y + self._noise, learning)[1]) ** 2).mean(axis=1)
        return coefficients, squares[:, learning].mean(axis=1), outer


def _least_squares(terms: Floats, y: Floats, part: slice) -> tuple[Floats, Floats]:
    """Each candidate's coefficients from one part of the sample, and its values on all of it."""
    own = terms[..., part]
    gram = own @ own.swapaxes(1, 2)
    # A trace of ridge settles terms that are copies of each other.
    diagonal = np.einsum("cii->ci", gram)
    diagonal += 1e-10 * diagonal + 1e-12
    coefficients: Array = np.linalg.solve(gram, (own @ y[part])[..., None])
    return coefficients[..., 0], (coefficients.swapaxes(1, 2) @ terms)[:, 0]


@dataclass(frozen=True, eq=False)
class GroupModel(Rewindable, Banded):
    pool: FeatureMap
    networks: list[list[Neuron]]
    """The whole run's neurons for each output. This model has the first `step` layers of them."""
    quadratic: bool
    control: Bools
    target_scaler: Scaler

    continuous = True

    @cached_property
    def surviving(self) -> list[dict[int, Neuron]]:
        """For each output, by node: the best neuron so far, last, and those that it is built on."""
        first, result = len(self.pool.terms), []
        for network in self.networks:
            built = [node for node, neuron in enumerate(network) if neuron.layer <= self.step]
            # A later layer must be better by more than rounding.
            wanted = {first + min(built, key=lambda node: round(network[node].outer, 12))} if built else set()
            for node in reversed(built):
                if first + node in wanted:
                    wanted.update(network[node].inputs)
            result.append({node: network[node - first] for node in sorted(wanted) if node >= first})
        return result

    def _inputs(self, X: Floats) -> Floats:
        """The pool's values, (inputs, objects)."""
        if self.quadratic:
            # Layers make a polynomial of high degree, which means nothing beyond the training range.
            scaler = self.pool.scaler
            X = X.clip(scaler.origin - scaler.unit, scaler.origin + scaler.unit)
        return _pool_values(self.pool, X)

    def _values(self, output: int, pool: Floats) -> dict[int, Floats]:
        values = dict(enumerate(pool))
        for node, neuron in self.surviving[output].items():
            values[node] = _output(neuron, np.array([values[j] for j in neuron.inputs]), self.quadratic)
        return values

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return np.full((len(X), self.sample.outputs), np.nan)
        return in_blocks(self._scores, X, 4 * len(self.pool.terms))

    def _scores(self, X: Floats) -> Floats:
        pool = self._inputs(X)
        outputs = np.array([self._values(k, pool)[max(best)] for k, best in enumerate(self.surviving)]).T
        if not self.sample.classes:
            return self.target_scaler.undo(outputs)
        return rest_scores(outputs)

    @property
    def loss_name(self) -> str:
        return "quadratic loss" if self.sample.classes else super().loss_name

    def losses(self, scores: Floats, y: Array) -> Floats:
        return rest_losses(QUADRATIC, scores, y) if self.sample.classes else super().losses(scores, y)

    def _criteria(self) -> Floats:
        """Shape (layers, 2): the inner and outer criteria of each layer's best neuron, averaged over outputs."""
        best = [{neuron.layer: (neuron.inner, neuron.outer) for neuron in network[::-1]} for network in self.networks]
        means = np.mean([[each[layer] for layer in range(1, self.step + 1)] for each in best], axis=0)
        return np.asarray(means * self.target_scaler.unit**2)

    def describe_step(self) -> str:
        if not self.step:
            pool = counted(len(self.pool.terms), "input")
            return f"The start: a pool of {pool}, and {self.control.sum():,} objects set aside as the control part."
        inner, outer = self._criteria()[-1]
        kept = {best[max(best)].layer for best in self.surviving}
        verdict = f"That is no better than layer {max(kept)}, which still answers."
        if self.step in kept:
            verdict = "That is the best so far" + (" for some classes." if len(kept) > 1 else ".")
        averaged = ", averaged over the classes" * (len(self.networks) > 1)
        return (
            f"Layer {self.step}'s best neuron has error {number(inner)} on the learning part and external criterion "
            f"{number(outer)}{averaged}. {verdict}"
        )

    def marks(self, window: Bounds) -> Sequence[Mark]:
        return [Dots(self.sample.places[self.control], "ink", 0.45, size=13, shape="square", filled=False)]

    def _in_focus(self, spot: Floats | None) -> tuple[int, dict[int, str], str]:
        """The output that wins at the spot, its nodes' names, and what it stands for."""
        many = len(self.networks) > 1
        output = int(self.scores(spot[None]).argmax()) if many and self.step and spot is not None else 0
        names = dict(enumerate(self.pool.names))
        names |= {node: f"z{subscript(t + 1)}" for t, node in enumerate(self.surviving[output])}
        if many:
            return output, names, f"the score of {class_name(self.sample.classes[output])}"
        if self.sample.classes:
            return output, names, f"above 0 means {class_name(self.sample.classes[1])}"
        origin, unit = self.target_scaler.origin[0], self.target_scaler.unit[0]
        return output, names, f"a(x) = {weighted_sum([origin, unit], ['', names[max(names)]])}"

    def _formula(self, neuron: Neuron, names: dict[int, str]) -> str:
        terms = ["", *(names[j] for j in neuron.inputs)]
        if self.quadratic:
            terms += [f"{terms[1]}·{terms[2]}", *(f"({name})²" if len(name) > 2 else f"{name}²" for name in terms[1:])]
        return weighted_sum(np.where(np.abs(neuron.coefficients) > 1e-7, neuron.coefficients, 0), terms)

    def explain(self, x: Floats, window: Bounds | None) -> Explanation:
        if not self.step:
            return Explanation(["There is no layer yet."])
        output, names, meaning = self._in_focus(x)
        values = self._values(output, self._inputs(x[None]))
        told = {node: f"{name} = {number(values[node][0])}" for node, name in names.items()}
        neurons = self.surviving[output].items()
        lines = [f"{' and '.join(told[j] for j in neuron.inputs)} give {told[node]}" for node, neuron in neurons]
        return Explanation([*lines[-4:], f"The last is the output: {meaning}."])

    def panels(self) -> OwnPanels:
        return {
            "Inner and outer criteria": self._criteria_figure,
            "Network": self._diagram,
            "Polynomial": self._listing,
        }

    def _criteria_figure(self, focus: Focus) -> Figure:
        if not self.step:
            return nothing_to_show("There is no layer yet.")
        inner, outer = self._criteria().T
        figure = curves(
            np.arange(self.step) + 1, [("inner", "ink", inner), ("outer", "accent", outer)], "layer", "criterion"
        )
        return with_marks(figure, ring(xy(outer.argmin() + 1, outer.min()), size=13))

    def _listing(self, focus: Focus) -> Listing:
        output, names, meaning = self._in_focus(focus.spot)
        rows = [(f"{names[node]} =", self._formula(neuron, names)) for node, neuron in self.surviving[output].items()]
        caption = f"The last is the output: {meaning}{scaling_note(self.pool.scaler.name)}"
        return Listing(("", "Neuron"), rows, caption if rows else "There is no layer yet.")

    def _diagram(self, focus: Focus) -> Figure:
        output, names, meaning = self._in_focus(focus.spot)
        neurons = self.surviving[output]
        if not neurons:
            return nothing_to_show("There is no layer yet.")
        links = [(j, node) for node, neuron in neurons.items() for j in neuron.inputs]
        columns: dict[int, list[int]] = {}
        for node in sorted({node for link in links for node in link}):
            columns.setdefault(neurons[node].layer if node in neurons else 0, []).append(node)
        # Alternate columns are offset, so that a long link does not hide behind a neuron.
        places = {
            node: xy(layer, (row + 0.5 + 0.12 * (-1) ** layer * (layer > 0)) / len(nodes))
            for layer, nodes in columns.items()
            for row, node in enumerate(nodes)
        }
        starts, ends = (np.concatenate([places[link[end]] for link in links]) for end in (0, 1))
        marks: list[Mark] = [Line(segments(starts, ends), "muted")]
        marks += [
            Text(place, "ink" if node in neurons else "muted", text=names[node], boxed=True)
            for node, place in places.items()
        ]
        last = max(columns)
        return Figure(marks, Bounds(-last / 8, last * 1.1, -0.03, 1.03), caption=f"The surviving neurons; {meaning}")
