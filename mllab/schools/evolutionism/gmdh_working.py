"""A layer of GMDH is worked out: its best neuron's output, both its criteria, and how it compares."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, counted, number, vector
from mllab.figures.working import Equation, Working, working
from mllab.schools.common.written_sums import difference
from mllab.schools.evolutionism.gmdh import fit_neuron
from mllab.schools.evolutionism.gmdh_model import GroupModel, NeuronSearch, limited, polynomial_terms


def worked_layer(model: GroupModel, output: int, picked: int | None) -> Working:
    """The outcome is the least external criterion so far, in the units of the answers."""
    search = model.searches[output]
    *earlier, layer = model.tried[output][: model.step]
    ranked = np.argsort(layer.outer, kind="stable")
    neuron = layer.neuron(ranked[0])
    terms = polynomial_terms(model.inputs_of(neuron, output, model.sample.X[search.order]), model.quadratic)
    unclipped = neuron.coefficients @ terms
    z = limited(unclipped, model.quadratic)
    unit = float(model.target_scaler.unit[0])

    shown = search.control.start if picked is None else int(np.flatnonzero(search.order == picked)[0])
    basis = "(1, p, q, pq, p², q²)" if model.quadratic else "(1, p₁, …)"
    clipping = "" if z[shown] == unclipped[shown] else f", then clipped to {number(z[shown])}"
    on_learning = _squares(z - search.y, unit)[search.learning]
    judged, outer = _external_criterion(terms, z, search, unit)
    equations = [
        Equation("Least squares fits its coefficients to the learning part L", "c", result=vector(neuron.coefficients)),
        Equation(
            f"Its output for {model.sample.name_of(search.order[shown])}{clipping}",
            f"z = c·{basis}",
            f"c·{vector(terms[:, shown])}",
            number(unclipped[shown]),
        ),
        _mean("Its error on L plays no part in selection", "Σ over L of (a − y)² / |L|", on_learning),
        judged,
    ]
    if len(ranked) > 1:
        second = layer.outer[ranked[1]] * unit**2
        numbers = difference(second, outer)
        equations.append(Equation("It leads the layer's runner-up by", "Q′ − Q", numbers, number(second - outer)))
    least = outer
    if earlier:
        before = min(each.outer.min() for each in earlier) * unit**2
        answering = model.surviving[output][max(model.surviving[output])].layer
        verdict = "It beats the earlier layers" if answering == layer.number else f"Layer {answering} still answers"
        least = min(outer, before)
        numbers = f"min({number(outer, 4)}, {number(before, 4)})"
        equations.append(Equation(verdict, "min(Q, best so far)", numbers, number(least, 4)))
    whose = f" for {class_name(model.sample.classes[output])}" if len(model.networks) > 1 else ""
    heading = f"Layer {layer.number}: the best of {counted(len(ranked), 'candidate')}{whose}"
    inputs = "p and q" if model.quadratic else "the p"
    answer = "z, and a class y is ±1" if model.sample.classes else "z in the units of y"
    caption = f"The neuron's inputs are {inputs}. Its answer a is {answer}. The features are scaled to −1…1."
    return working(heading, equations, np.array([least]), caption, key=3)


def _squares(differences: Floats, unit: float) -> Floats:
    return (unit * differences) ** 2


def _mean(words: str, formula: str, squares: Floats) -> Equation:
    return Equation(words, formula, f"{number(squares.sum(), 4)} / {len(squares):,}", number(squares.mean(), 4))


def _external_criterion(terms: Floats, z: Floats, search: NeuronSearch, unit: float) -> tuple[Equation, float]:
    y = search.y
    L, K = search.learning, search.control
    if search.criterion == "regularity":
        words = "Its error on the control part K decides"
        formula = "Q = Σ over K of (a − y)² / |K|"
        squares = _squares(z - y, unit)[K]
    elif search.criterion == "noise_immunity":
        words = "It is judged by how far noise in y moves it"
        formula = "Q = Σ (a − ã)² / ℓ"
        squares = _squares(z - fit_neuron(terms[None], y + search.noise, L, search.quadratic)[1][0], unit)
    else:
        _, (from_control,) = fit_neuron(terms[None], y, K, search.quadratic)
        if search.criterion == "consistency":
            words = "It is judged by how far a′, its fit to K, differs"
            formula = "Q = Σ (a − a′)² / ℓ"
            squares = _squares(z - from_control, unit)
        else:
            words = "It is judged on K, and its fit to K, a′, on L"
            formula = "Q = (Σ (a − y)² + Σ (a′ − y)²) / ℓ"
            squares = _squares(np.concatenate([z[K] - y[K], from_control[L] - y[L]]), unit)
    return _mean(words, formula, squares), float(squares.mean())
