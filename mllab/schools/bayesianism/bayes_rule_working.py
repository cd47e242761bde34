"""Bayes' rule at one place, worked out. The outcome is the classes' probabilities."""

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.scores import softmax
from mllab.base.words import class_name, number, percent, subscript
from mllab.criteria.normals import Normals
from mllab.figures.working import Equation, Working, working
from mllab.schools.bayesianism.bayes_net import BayesianNetworkModel
from mllab.schools.bayesianism.bayes_rule import BayesClassifier
from mllab.schools.bayesianism.gaussian_classes import GaussianClasses
from mllab.schools.bayesianism.marginals import GaussianMarginal, HistogramMarginal, ParzenMarginal
from mllab.schools.bayesianism.naive_bayes import NaiveBayesModel
from mllab.schools.common.written_sums import answer_heading, board_caption, joined, power_of_e, products_added, term


def share_of_sum(logs: Floats, k: int) -> str:
    """Write one of some numbers over their sum, from their logarithms."""
    return f"{power_of_e(logs[k])} / ({joined(map(power_of_e, np.sort(logs)[::-1]), most=3)})"


def gaussian_factor(normals: Normals, k: int, square: float) -> str:
    """Write N(x; μ, Σ) from Mahalanobis's squared distance d²."""
    return f"exp(−{term(square)}/2) / {power_of_e(-normals.log_peaks[k])}"


def worked_naive_bayes(model: NaiveBayesModel, x: Floats) -> Working:
    log_factors = np.array([model.log_marginals(j, x[j : j + 1])[:, 0] for j in model.marginals])
    log_factors = log_factors.reshape(-1, model.sample.outputs)
    best = _best_two(model, log_factors.sum(axis=0))[0]
    lines = [_marginal(model, j, best, x[j]) for j in list(model.marginals)[:2]]
    return _product_rule(model, x, log_factors, lines)


def worked_without_edges(model: BayesianNetworkModel, x: Floats) -> Working:
    """Before its first edge, a Bayesian network is naive Bayes."""
    log_factors = np.array([each[:, 0] for each in model.log_conditionals(x[:, None])])
    return _product_rule(model, x, log_factors.reshape(-1, model.sample.outputs), [])


def worked_gaussian_classes(model: GaussianClasses, x: Floats) -> Working:
    normals = model.normals
    offsets = x - normals.means
    pulls = np.array([W.T @ (W @ offset) for W, offset in zip(normals.whiteners, offsets, strict=True)])
    squares = (offsets * pulls).sum(axis=1)
    log_densities = normals.log_peaks - squares / 2
    priors = model.priors_and_costs.priors
    lines = []
    for k in _best_two(model, log_densities):
        name = class_name(model.sample.classes[k])
        lines += [
            Equation(
                f"Mahalanobis's squared distance from {name}",
                "d² = ⟨x − μ, Σ⁻¹(x − μ)⟩",
                products_added(offsets[k], pulls[k], most=2),
                number(squares[k]),
            ),
            Equation(
                "Its prior, times its density at x",
                "P·exp(−d²/2) / √|2πΣ|",
                f"{number(priors[k])}·{gaussian_factor(normals, k, squares[k])}",
                power_of_e(np.log(priors[k]) + log_densities[k]),
            ),
        ]
    return _concluded(model, x, log_densities, lines)


def _best_two(model: BayesClassifier, log_densities: Floats) -> Ints:
    return np.argsort(-log_densities - model.priors_and_costs.log_factors, kind="stable")[:2]


def _marginal(model: NaiveBayesModel, j: int, k: int, value: float) -> Equation:
    marginal = model.marginals[j][k]
    x = f"x{subscript(j + 1)}"
    if isinstance(marginal, GaussianMarginal):
        formula = f"exp(−({x} − μ)² / 2σ²) / (σ·√(2π))"
        spread = term(marginal.spread)
        numbers = f"exp(−{term(abs(value - marginal.mean))}² / (2·{spread}²)) / ({spread}·2.51)"
    elif isinstance(marginal, HistogramMarginal):
        place = np.searchsorted(marginal.edges[1:-1], value)
        formula = "the bin's share / its width"
        numbers = f"{number(marginal.shares[place])} / {number(np.diff(marginal.edges)[place])}"
    else:
        assert isinstance(marginal, ParzenMarginal)
        gaps = np.sort(np.abs(value - marginal.centres))
        log_windows = GaussianMarginal(0, marginal.width).log_density(gaps)
        formula = f"Σᵢ N({x}; xᵢ, h²) / ℓ"
        numbers = f"({joined(map(power_of_e, log_windows), most=3)}) / {len(gaps)}"
    words = f"The density of {model.sample.feature_names[j]} in {class_name(model.sample.classes[k])}"
    return Equation(words, formula, numbers, power_of_e(marginal.log_density(np.array([value]))[0]))


def _product_rule(model: BayesClassifier, x: Floats, log_factors: Floats, lines: list[Equation]) -> Working:
    """`log_factors` holds each feature's log-density in each class."""
    log_densities = log_factors.sum(axis=0)
    priors = model.priors_and_costs.priors
    products = [
        Equation(
            f"The prior of {class_name(model.sample.classes[k])}, times each feature's density",
            "P·Πⱼ p(xⱼ | y)",
            joined([number(priors[k]), *map(power_of_e, log_factors[:4, k])], "·"),
            power_of_e(np.log(priors[k]) + log_densities[k]),
        )
        for k in _best_two(model, log_densities)
    ]
    return _concluded(model, x, log_densities, [*lines, *products])


def _concluded(model: BayesClassifier, x: Floats, log_densities: Floats, lines: list[Equation]) -> Working:
    priors, log_costs = model.priors_and_costs
    log_joint = np.log(priors) + log_densities
    posteriors = softmax(log_joint)
    best, second = _best_two(model, log_densities)
    name = class_name(model.sample.classes[best])
    ending = [
        Equation(
            f"Bayes' rule gives the probability of {name}",
            "P(y | x)",
            share_of_sum(log_joint, best),
            percent(posteriors[best]),
        )
    ]
    if log_costs.any():
        costs = np.exp(log_costs)
        weighed = ", ".join(f"{term(costs[k])}·{term(posteriors[k])}" for k in (best, second))
        result = number(costs[best] * posteriors[best])
        ending.append(Equation(f"With the costs, the answer is {name}", "max λ·P(y | x)", f"max({weighed})", result))
    else:
        ending.append(Equation("The answer is the most probable class", "a(x)", result=name))
    return working(answer_heading(x), [*lines, *ending], posteriors, board_caption(model.sample), key=-2)
