"""The answer of the nearest neighbours at one place, worked out."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import counted, number, vector
from mllab.figures.working import Equation, Working, working
from mllab.schools.analogism.knn import NeighboursModel
from mllab.schools.analogism.votes_working import tally
from mllab.schools.common.written_sums import (
    added,
    answer_heading,
    board_caption,
    difference,
    joined,
    squares_added,
    term,
)


def worked_neighbours(model: NeighboursModel, x: Floats) -> Working:
    sample = model.sample
    (distances,), (nearest,) = model.neighbours(x[None], model.k)
    answers = sample.y[nearest]
    if sample.classes:
        told = "(" + joined((sample.classes[k] for k in answers), ", ", most=7) + ")"
    else:
        told = vector(answers, most=5)
    weights, weighing = _weights(model.method.weights, distances)
    votes, scores = tally(sample, answers, weights, "wᵢ")
    lines = [
        _distance(f"The distance to the nearest point z, {sample.name_of(nearest[0])}", x, sample.X[nearest[0]], model),
        Equation(f"The distances to the {counted(model.k, 'neighbour')}", "ρᵢ", result=vector(distances, most=5)),
        Equation("Their classes" if sample.classes else "Their values", "yᵢ", result=told),
        weighing,
        *votes,
    ]
    return working(answer_heading(x), lines, scores, board_caption(sample))


def _distance(words: str, x: Floats, z: Floats, model: NeighboursModel) -> Equation:
    gaps = np.abs(x - z)
    p = model.method.exponent
    if len(x) == 1:
        formula = "ρ = |x − z|"
        numbers = difference(max(x[0], z[0]), min(x[0], z[0]))
    elif p == np.inf:
        formula = "ρ = maxⱼ |xⱼ − zⱼ|"
        numbers = "max" + vector(gaps, most=4)
    elif p == 1:
        formula = "ρ = Σⱼ |xⱼ − zⱼ|"
        numbers = added(gaps)
    elif p == 2:
        formula = "ρ = √(Σⱼ (xⱼ − zⱼ)²)"
        numbers = f"√({squares_added(gaps)})"
    else:
        formula = "ρ = (Σⱼ |xⱼ − zⱼ|^p)^(1/p)"
        numbers = f"({joined((f'{term(gap)}^{p:g}' for gap in gaps), most=2)})^(1/{p:g})"
    return Equation(words, formula, numbers, number(float(np.linalg.norm(gaps, p))))


def _weights(weighting: str, distances: Floats) -> tuple[Floats, Equation]:
    """These are the card's weights. The model's are a multiple of them, which gives the same answer."""
    k = len(distances)
    if weighting == "uniform":
        return np.ones(k), Equation("Each has one vote", "wᵢ", result="1")
    if weighting == "rank":
        weights = np.arange(k, 0, -1) / k
        return weights, Equation("The weights fall with rank", "wᵢ = (k + 1 − i) / k", result=vector(weights, most=5))
    if distances[0] == 0:
        weights = (distances == 0).astype(np.float64)
        return weights, Equation("An object at x decides alone", "wᵢ = [ρᵢ = 0]", result=vector(weights, most=5))
    weights = 1 / distances
    return weights, Equation("The weights fall with distance", "wᵢ = 1 / ρᵢ", result=vector(weights, most=5))
