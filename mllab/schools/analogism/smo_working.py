"""One step of SMO, worked out, for the support vector machine and the one-class SVM.

The outcome is the pair's new values, as the board names them.
"""

from typing import NamedTuple

import numpy as np

from mllab.base.arrays import Floats, Ints
from mllab.base.words import class_name, number
from mllab.criteria.kernels import Kernel
from mllab.criteria.one_against_rest import signs
from mllab.data.sample import Sample
from mllab.figures.working import Equation, Working, working
from mllab.optimisers.smo import DualProblem, Updates, curvature
from mllab.schools.analogism.svdd import BallModel, ball_dual
from mllab.schools.analogism.svm import SupportModel, classification_dual, regression_dual
from mllab.schools.common.written_sums import board_caption, digits_apart, term

_DIGITS = 4


class _Move(NamedTuple):
    """The first of the pair rises by δ, and the second falls by as much."""

    pair: Ints
    before: Floats
    delta: float
    lines: list[Equation]


def worked_margin_step(model: SupportModel) -> Working:
    sample = model.sample
    index = next(m for m, machine in enumerate(model.machines) if machine.count >= model.step)
    updates = model.machines[index]
    if not sample.classes:
        problem = regression_dual(sample.y, model.C, model.epsilon)
        targets = ["yᵢ − ϵ" if v < len(sample) else "yᵢ + ϵ" for v in updates.pairs[model.step]]
        targets[1] = targets[1].replace("ᵢ", "ⱼ")
        move = _move(sample, model.kernel, problem, updates, model.step, targets, "βₖ")
        note = "Each object has one β from 0 to C, and one from −C to 0."
        return _plain_update(sample, model.step, move, "β", note)

    y = signs(sample.y, sample.outputs)[:, index]
    move = _move(sample, model.kernel, classification_dual(y, model.prices), updates, model.step, ["yᵢ", "yⱼ"], "αₖyₖ")
    y_i, y_j = y[move.pair]
    alpha_i, alpha_j = np.abs(move.before)
    after = np.array([alpha_i + y_i * move.delta, alpha_j - y_j * move.delta])
    delta = term(move.delta, _DIGITS)
    lines = [
        *move.lines,
        Equation(
            "One multiplier α moves by δ",
            "αᵢ ← αᵢ + yᵢ·δ",
            f"{_shown(alpha_i)} + {term(y_i)}·{delta}",
            _shown(after[0]),
        ),
        Equation(
            "The other keeps Σ αy at 0", "αⱼ ← αⱼ − yⱼ·δ", f"{_shown(alpha_j)} − {term(y_j)}·{delta}", _shown(after[1])
        ),
    ]
    positive = class_name(sample.classes[index if len(model.machines) > 1 else 1])
    note = f"Here y is 1 for {positive}, and −1 otherwise."
    return working(_heading(sample, model.step, move), lines, after, board_caption(sample, note), key=-2)


def worked_ball_step(model: BallModel) -> Working:
    problem = ball_dual(model.kernel.diagonal(model.sample.X), model.C)
    move = _move(model.sample, model.kernel, problem, model.updates, model.step, ["Kᵢᵢ/2", "Kⱼⱼ/2"], "αₖ")
    return _plain_update(model.sample, model.step, move, "α", "The farther from the centre, the larger the slope.")


def _shown(value: float) -> str:
    return number(value, _DIGITS)


def _heading(sample: Sample, step: int, move: _Move) -> str:
    i, j = sample.rows[move.pair % len(sample)] + 1
    return f"Step {step} of SMO: objects i = {i} and j = {j}"


def _move(
    sample: Sample, kernel: Kernel, problem: DualProblem, updates: Updates, step: int, targets: list[str], factor: str
) -> _Move:
    """Work out δ. `targets` are the symbols of the pair's two t, and `factor` is that of β."""
    pair = updates.pairs[step]
    i, j = pair
    beta = updates.variables_at(step - 1)
    places = sample.X[pair % len(sample)]
    coefficients = beta.reshape(-1, len(sample)).sum(axis=0)
    pulls = kernel.sums(places, sample.X, coefficients[:, None])[:, 0]
    slopes = problem.targets[pair] - pulls
    K = kernel.gram(places, places)
    bend = curvature(K[0, 0], K[1, 1], K[0, 1])
    best = (slopes[0] - slopes[1]) / bend
    room = min(problem.high[i] - beta[i], beta[j] - problem.low[j])
    delta = min(best, room)
    # Two objects that are much alike leave η as a small difference of large numbers.
    fine = digits_apart(K[0, 0] + K[1, 1], 2 * K[0, 1]) + 1

    lines = [
        Equation(
            f"The dual's slope at {letter}",
            f"s{low} = {target} − Σₖ {factor}·Kₖ{low}",
            f"{_shown(problem.targets[v])} − {term(pull, _DIGITS)}",
            _shown(slope),
        )
        for letter, low, target, v, pull, slope in zip("ij", "ᵢⱼ", targets, pair, pulls, slopes, strict=True)
    ]
    lines += [
        Equation(
            "How sharply the dual bends; K is the pair's kernel",
            "η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ",
            f"{number(K[0, 0], fine)} + {number(K[1, 1], fine)} − 2·{term(K[0, 1], fine)}",
            _shown(bend),
        ),
        Equation(
            "The move stops at a bound" if room < best else "The move goes to the top of the parabola",
            "δ = min((sᵢ − sⱼ) / η, room to a bound)",
            f"min({_shown(slopes[0] - slopes[1])} / {_shown(bend)}, {_shown(room) if room < np.inf else '∞'})",
            _shown(delta),
        ),
    ]
    return _Move(pair, beta[pair], float(delta), lines)


def _plain_update(sample: Sample, step: int, move: _Move, symbol: str, note: str) -> Working:
    after = move.before + np.array([move.delta, -move.delta])
    first, second = map(_shown, move.before)
    delta = term(move.delta, _DIGITS)
    lines = [
        *move.lines,
        Equation(
            f"One multiplier {symbol} rises by δ", f"{symbol}ᵢ ← {symbol}ᵢ + δ", f"{first} + {delta}", _shown(after[0])
        ),
        Equation("The other falls as much", f"{symbol}ⱼ ← {symbol}ⱼ − δ", f"{second} − {delta}", _shown(after[1])),
    ]
    return working(_heading(sample, step, move), lines, after, board_caption(sample, note), key=-2)
