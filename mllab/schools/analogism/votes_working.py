"""The last lines of a worked answer in which objects vote, or their values are averaged."""

import numpy as np

from mllab.base.arrays import Array, Floats
from mllab.base.words import class_name, number, percent
from mllab.data.sample import Sample
from mllab.figures.working import Equation
from mllab.schools.common.written_sums import added, joined, products_added


def tally(sample: Sample, answers: Array, weights: Floats, symbol: str) -> tuple[list[Equation], Floats]:
    """Give the lines and the scores that they come to. The voters are in order of weight, which `symbol` names."""
    answers = answers[weights > 0]
    weights = weights[weights > 0]
    if sample.classes:
        return _vote(sample, answers, weights, symbol)
    return _weighted_mean(answers, weights, symbol)


def _vote(sample: Sample, answers: Array, weights: Floats, symbol: str) -> tuple[list[Equation], Floats]:
    votes = np.bincount(answers, weights, sample.outputs)
    ranked = np.argsort(-votes, kind="stable")
    lines = [
        Equation(
            f"The votes for {class_name(sample.classes[k])}",
            f"Σᵢ [yᵢ = y]·{symbol}",
            added(weights[answers == k], most=5) if np.count_nonzero(answers == k) > 1 else "",
            number(votes[k]),
        )
        for k in ranked[:2]
    ]
    shares = votes / votes.sum()
    winner = ranked[0]
    tie = " (a tie goes to the first class)" if votes[winner] == votes[ranked[1]] else ""
    lines.append(
        Equation(
            f"The answer is {class_name(sample.classes[winner])}{tie}",
            "its share",
            f"{number(votes[winner])} / ({joined(map(number, votes[ranked]), most=3)})",
            percent(shares[winner]),
        )
    )
    return lines, shares


def _weighted_mean(values: Floats, weights: Floats, symbol: str) -> tuple[list[Equation], Floats]:
    weighted_total = float(weights @ values)
    total = float(weights.sum())
    mean = weighted_total / total
    lines = [
        Equation("The weighted values", f"Σᵢ {symbol}·yᵢ", products_added(weights, values), number(weighted_total)),
        Equation("The weights together", f"Σᵢ {symbol}", added(weights, most=5), number(total)),
        Equation("The answer is their ratio", "a(x)", f"{number(weighted_total)} / {number(total)}", number(mean)),
    ]
    return lines, np.array([mean])
