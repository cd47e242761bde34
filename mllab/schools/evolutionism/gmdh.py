"""GMDH: polynomials are fitted on one part of the sample and selected on another, layer by layer.

    neuron:     z = c₀ + c₁p + c₂q + c₃pq + c₄p² + c₅q²     or, if combinatorial, c₀ + Σⱼ cⱼpⱼ
    fit:        Σ (z − y)² → min over c, on the learning part L
    selection:  the least external criterion survives, such as Σ (z − y)² / |K| on the control part

A richer polynomial always fits the learning part better, so only a criterion from outside that fit can say when to
stop. The model answers with the best neuron of all its layers, and is not refitted on the whole sample.

The first inputs are the pool: the powers and products of the features, scaled to −1…1. In the multilayer form the
survivors of a layer become inputs of the next. In the combinatorial form, layer t tries every t terms of the pool.
Values are scaled to −1…1, and classes are ±1, each against the rest if there are more than two.

    p, q  values        (inputs, objects)                F  terms  (candidates, terms, objects)
    c     coefficients  (candidates, terms)              z         (candidates, objects)
    L     search.learning                                K  search.control

The group method of data handling is from Ivakhnenko (1968).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from math import comb

import numpy as np

from mllab.base.arrays import Bools, Floats, Ints
from mllab.base.blocks import blocks
from mllab.base.errors import InputError
from mllab.base.parameters import choice, real, whole
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.criteria.features import FeatureMap
from mllab.criteria.one_against_rest import signs
from mllab.criteria.relevance import Relevance
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.schools.evolutionism.gmdh_model import (
    GroupModel,
    Inputs,
    Layer,
    Neuron,
    NeuronSearch,
    limited,
    neuron_output,
    polynomial_terms,
    pool_values,
)

NOISE = 0.5
MOST_PAIRED = 100
_FEWEST_OBJECTS = 6
_LARGEST_POOL = {"multilayer": 100, "combinatorial": 14}
_MOST_FEATURES = {"multilayer": 1000, "combinatorial": 14}


def next_layer(values: Floats, candidates: Ints, search: NeuronSearch, layer: int) -> Layer:
    """Fit a neuron to each candidate set of inputs, and judge it by both criteria."""
    terms = polynomial_terms(values[candidates], search.quadratic)
    c, z = fit_neuron(terms, search.y, search.learning, search.quadratic)
    inner = mean_square(z[:, search.learning] - search.y[search.learning])
    return Layer(layer, candidates, c, inner, outer=external_criterion(terms, z, search))


def select(layer: Layer, survivors: int) -> list[Neuron]:
    """Keep the neurons of least external criterion, the best first."""
    return [layer.neuron(k) for k in np.argsort(layer.outer, kind="stable")[:survivors]]


def fit_neuron(terms: Floats, y: Floats, part: slice, quadratic: bool) -> tuple[Floats, Floats]:
    """Solve FFᵀc = Fy on one part of the sample. Give c, and the outputs z on all of it."""
    F = terms[..., part]
    c = solve_normal_equations(F @ F.mT, F @ y[part])
    z = (c[:, None] @ terms)[:, 0]
    return c, limited(z, quadratic)


def external_criterion(terms: Floats, z: Floats, search: NeuronSearch) -> Floats:
    """Test the outputs z, which were fitted on L, by something that took no part in that fit."""
    y = search.y
    L, K = search.learning, search.control
    if search.criterion == "regularity":
        return mean_square(z[:, K] - y[K])
    if search.criterion == "noise_immunity":
        _, z_noisy = fit_neuron(terms, y + search.noise, L, search.quadratic)
        return mean_square(z - z_noisy)
    _, z_from_control = fit_neuron(terms, y, K, search.quadratic)
    if search.criterion == "consistency":
        return mean_square(z - z_from_control)
    # In cross-validation each part is answered by the fit to the other.
    return (sum_of_squares(z[:, K] - y[K]) + sum_of_squares(z_from_control[:, L] - y[L])) / len(y)


def next_pairs(survivors: range, pool: range) -> list[Inputs]:
    """The next layer pairs the survivors with each other, and with the terms of the pool."""
    return [*combinations(survivors, 2), *product(survivors, pool)]


def solve_normal_equations(gram: Floats, moments: Floats) -> Floats:
    """Solve each candidate's system. A trace of ridge, added in place, settles terms that are copies of each other."""
    diagonal = np.einsum("cii->ci", gram)
    diagonal += 1e-10 * diagonal + 1e-12
    return np.asarray(np.linalg.solve(gram, moments[..., None])[..., 0])


def sum_of_squares(differences: Floats) -> Floats:
    return np.asarray((differences**2).sum(axis=1))


def mean_square(differences: Floats) -> Floats:
    return np.asarray((differences**2).mean(axis=1))


def multilayer_search(pool: Floats, search: NeuronSearch, layers: int) -> Iterator[Layer]:
    """Yield each layer, whose survivors are inputs of the next. A pool of one term is paired with itself."""
    values = pool
    candidates: Sequence[Inputs] = list(combinations(_most_relevant(pool, search), 2)) or [(0, 0)]
    for layer in range(1, layers + 1):
        tried = _layer_in_blocks(values, candidates, search, layer)
        yield tried
        neurons = select(tried, search.survivors)
        survivors = range(len(values), len(values) + len(neurons))
        outputs = [neuron_output(neuron, values[list(neuron.inputs)], True) for neuron in neurons]
        values = np.vstack([values, *outputs])
        candidates = next_pairs(survivors, range(len(pool)))


def combinatorial_search(pool: Floats, search: NeuronSearch, layers: int) -> Iterator[Layer]:
    """Yield all sums of one term of the pool, then of two, and so on."""
    for layer in range(1, min(layers, len(pool)) + 1):
        yield _layer_in_blocks(pool, list(combinations(range(len(pool)), layer)), search, layer)


def _layer_in_blocks(values: Floats, candidates: Sequence[Inputs], search: NeuronSearch, layer: int) -> Layer:
    """Try the candidates a block at a time, which bounds the memory."""
    ordered = values.take(search.order, axis=1)
    inputs = np.array(candidates)
    parts = [next_layer(ordered, inputs[block], search, layer) for block in blocks(len(inputs), 6 * len(search.y))]
    coefficients = np.concatenate([part.coefficients for part in parts])
    inner = np.concatenate([part.inner for part in parts])
    outer = np.concatenate([part.outer for part in parts])
    return Layer(layer, inputs, coefficients, inner, outer)


def _most_relevant(pool: Floats, search: NeuronSearch) -> list[int]:
    """Of a large pool, choose the terms that alone tell most about the answers of the learning part."""
    if len(pool) <= MOST_PAIRED:
        return list(range(len(pool)))
    relevance = Relevance(pool[:, search.order[search.learning]].T).to(search.y[search.learning])
    return sorted(np.argsort(-relevance, kind="stable")[:MOST_PAIRED].tolist())


@dataclass(frozen=True, kw_only=True)
class GroupMethod(Method):
    id = "gmdh"
    name = "GMDH"
    idea = "Breed polynomials layer by layer, and select them on objects that they were not fitted to."
    school = "evolutionism"
    capacity = "layers"
    tasks = (CLASSIFY, REGRESS)
    showcase = "checkerboard"
    overfits_on = "waves"

    form: str = choice(
        "Form",
        "multilayer",
        {"multilayer": "Multilayer", "combinatorial": "Combinatorial"},
        "Layers of quadratic neurons on pairs of inputs; or in layer t, every sum of t terms of the pool.",
    )
    criterion: str = choice(
        "Criterion",
        "regularity",
        {
            "regularity": "Control sample",
            "cross_validation": "Cross-validation",
            "consistency": "Consistency",
            "noise_immunity": "Noise immunity",
        },
        "The external criterion.",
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

    @property
    def is_multilayer(self) -> bool:
        return self.form == "multilayer"

    @property
    def resists(self) -> str:
        reason = "An external criterion picks the best layer, so a deeper one counts only if it wins there."
        return reason if self.task == CLASSIFY else ""

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[GroupModel]:
        control = data.set_aside(self.control, rng)
        if len(data) < _FEWEST_OBJECTS or control.all() or not control.any():
            raise InputError(
                f"GMDH needs objects for both parts of its sample, {_FEWEST_OBJECTS} at least. Add points."
            )
        pool = self._pool(data.X)
        values = pool_values(pool, data.X)
        scaler = Scaler.identity(1) if data.classes else Scaler.unit_box(data.targets)
        targets = signs(data.y, data.outputs) if data.classes else scaler.apply(data.targets)
        noise = NOISE * rng.normal(size=len(data))
        grow = multilayer_search if self.is_multilayer else combinatorial_search
        searches = [self._search(y, control, noise) for y in targets.T]
        model = GroupModel(
            data,
            0,
            pool,
            networks=[[] for _ in searches],
            quadratic=self.is_multilayer,
            control=control,
            target_scaler=scaler,
            searches=searches,
            tried=[[] for _ in searches],
        )
        yield model
        growing = [grow(values, search, self.layers) for search in searches]
        for step, layers in enumerate(zip(*growing, strict=True), start=1):
            for output, layer in enumerate(layers):
                model.tried[output].append(layer)
                model.networks[output] += select(layer, searches[output].survivors)
            yield replace(model, step=step)

    def _search(self, y: Floats, control: Bools, noise: Floats) -> NeuronSearch:
        order = np.argsort(control, kind="stable")
        learning_size = np.count_nonzero(~control)
        return NeuronSearch(
            order,
            y[order],
            learning=slice(0, learning_size),
            control=slice(learning_size, None),
            noise=noise,
            criterion=self.criterion,
            quadratic=self.is_multilayer,
            survivors=self.survivors if self.is_multilayer else 1,
        )

    def _pool(self, X: Floats) -> FeatureMap:
        """Take the highest degree, up to the chosen one, at which the pool is small enough to search."""
        features = X.shape[1]
        if features > _MOST_FEATURES[self.form]:
            raise InputError(f"The {self.form} form takes up to {_MOST_FEATURES[self.form]:,} features. Choose fewer.")
        degrees = range(1, self.degree + 1)
        degree = max((d for d in degrees if comb(features + d, d) - 1 <= _LARGEST_POOL[self.form]), default=1)
        return replace(FeatureMap.fitted("polynomial", degree, X), kind="polynomial", scaler=Scaler.unit_box(X))
