"""One round of AdaBoost or of gradient boosting, worked out for one training object."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import own_scores
from mllab.base.words import class_name, counted, number
from mllab.criteria.risk import RESIDUAL, SOFTMAX
from mllab.figures.working import Equation, Working, working
from mllab.optimisers.leaf_steps import LONGEST_NEWTON_STEP, TINY, LocalLoss, newton_steps, pseudo_residuals, step_rule
from mllab.schools.common.written_sums import term
from mllab.schools.compositionism.adaboost import LEAST_ERROR, BoostedModel
from mllab.schools.compositionism.gradient_boosting import GradientModel
from mllab.schools.compositionism.increments import TreeIncrement


def weights_after(model: BoostedModel) -> Floats:
    """An object's weight is its share of the exponential loss, and the next member is trained with it."""
    own = own_scores(model.scores_or_prior(model.scores(model.sample.X)), model.sample.y)
    weights = np.exp(-2 * (own - own.min()))
    return np.asarray(weights / float(weights.sum()))


def adaboost_round(model: BoostedModel, picked: int | None) -> Working:
    """Follow the picked object, or else the heaviest that the newest member gets wrong. It ends with a new weight."""
    sample = model.sample
    weights = weights_after(model.at_step(model.step - 1))
    wrong = own_scores(model.rounds[-1].member.scores(sample.X), sample.y) == 0
    i = int(np.argmax(weights * wrong)) if picked is None else picked
    error = float(weights[wrong].sum())
    alpha, voting = _vote(error, sample.outputs, model.method.shrinkage)
    growth = float(np.exp(2 * alpha))
    total = (1 - error) + error * growth
    new_weight = weights[i] * (growth if wrong[i] else 1) / total
    name = f"Object {sample.rows[i] + 1}"
    if wrong[i]:
        numbers = f"{number(weights[i])}·{number(growth)} / {number(total)}"
        update = Equation(f"{name} is an error, so it gains weight", "wᵢ·exp(2α) / Z", numbers, number(new_weight))
    else:
        numbers = f"{number(weights[i])} / {number(total)}"
        update = Equation(f"{name} is right, so it loses weight", "wᵢ / Z", numbers, number(new_weight))
    equations = [
        Equation(
            f"It errs on {counted(int(wrong.sum()), 'object')}, whose weight is",
            "ε = Σ wᵢ·[b(xᵢ) ≠ yᵢ]",
            "",
            number(error),
        ),
        voting,
        Equation("Each error's weight is multiplied by", "exp(2α)", f"exp(2·{number(alpha)})", number(growth)),
        Equation(
            "The weights then add up to",
            "Z = 1 − ε + ε·exp(2α)",
            f"{number(1 - error)} + {number(error)}·{number(growth)}",
            number(total),
        ),
        update,
    ]
    hint = "Pick a training point to follow its weight."
    return working(f"Member {model.step} joins", equations, np.array([alpha, new_weight]), key=1, hint=hint)


def _vote(error: float, classes: int, shrinkage: float) -> tuple[float, Equation]:
    counted_error = max(error, LEAST_ERROR)
    alpha = shrinkage / 2 * float(np.log((classes - 1) * (1 - error) / counted_error))
    share, share_number = ("ν·", f"{number(shrinkage)}·") if shrinkage != 1 else ("", "")
    rivals, rivals_number = ("(|Y| − 1)·", f"{classes - 1}·") if classes > 2 else ("", "")
    formula = f"α = {share}½·ln({rivals}(1 − ε)/ε)"
    numbers = f"{share_number}½·ln({rivals_number}{number(1 - error)}/{number(counted_error)})"
    words = "The smaller its error, the larger its vote" if error else "A tiny ε stands for 0, to keep its vote finite"
    return alpha, Equation(words, formula, numbers, number(alpha))


def gradient_round(model: GradientModel, outputs_before: Floats, picked: int | None) -> Working:
    """Follow the picked object, or else the one with the largest pseudo-residual. It ends with its new output."""
    sample = model.sample
    loss = pseudo_residuals(model.risk, outputs_before, sample.y)
    i = int(np.abs(loss.residuals).sum(axis=1).argmax()) if picked is None else picked
    # Of many outputs, the object's own class has the one that is followed.
    k = int(sample.y[i]) if outputs_before.shape[1] > 1 else 0
    g = "g" if sample.classes else "a"
    truth = class_name(sample.classes[sample.y[i]]) if sample.classes else f"y = {number(sample.y[i])}"
    before = outputs_before[i, k]
    step, stepping = _members_step(model, loss, i, k)
    after = before + model.method.shrinkage * step
    numbers = f"{number(before)} + {number(model.method.shrinkage)}·{term(step)}"
    equations = [
        Equation(f"Object {sample.rows[i] + 1} ({truth}) has the output", f"{g}(xᵢ)", "", number(before)),
        Equation(
            "Its pseudo-residual says which way lowers its loss", f"rᵢ = −∂L/∂{g}", "", number(loss.residuals[i, k])
        ),
        *stepping,
        Equation("Its new output takes a share ν of that step", f"{g}(xᵢ) + ν·b(xᵢ)", numbers, number(after)),
    ]
    caption = "This is the output of the object's own class." if outputs_before.shape[1] > 1 else ""
    return working(
        f"Member {model.step} joins", equations, np.array([after]), caption, hint="Pick a training point to follow it."
    )


def _members_step(model: GradientModel, loss: LocalLoss, i: int, k: int) -> tuple[float, list[Equation]]:
    X = model.sample.X
    member, drawn, _ = model.rounds[-1]
    taken = float(member.outputs(X[i : i + 1])[0, k])
    if not isinstance(member, TreeIncrement):
        fit = float(member.fitted(X[i : i + 1])[0, k])
        return taken, [
            Equation("The base method's fit to all the r gives it", "r̂(xᵢ)", "", number(fit)),
            Equation("A search stretches that fit to the least loss", "b(xᵢ)", "", number(taken)),
        ]
    leaves = member.tree.leaves(X)
    in_leaf = (leaves == leaves[i]) & (True if drawn is None else drawn)
    pull = float(loss.residuals[in_leaf, k].sum())
    summing = Equation(
        f"The new tree's leaf for it holds {counted(int(in_leaf.sum()), 'object')}", "Σ r", "", number(pull)
    )
    if step_rule(model.risk) is not newton_steps:
        return taken, [
            summing,
            Equation("The leaf steps that way, as far as the card says", "b(xᵢ)", "", number(taken)),
        ]
    curvature = max(float(loss.curvatures[in_leaf, k].sum()), TINY)
    classes = loss.outputs.shape[1]
    factor = (classes - 1) / classes if model.risk.form == SOFTMAX else 1
    step = factor * pull / curvature
    words = "The leaf takes Newton's step; L″ is the loss's curvature"
    if model.risk.form != RESIDUAL and abs(step) > LONGEST_NEWTON_STEP:
        step = float(np.copysign(LONGEST_NEWTON_STEP, step))
        return step, [summing, Equation("The leaf takes Newton's step, cut to its limit", "b(xᵢ)", "", number(step))]
    symbols, share = ("(|Y| − 1)/|Y| · ", f"{classes - 1}/{classes} · ") if factor != 1 else ("", "")
    numbers = f"{share}{number(pull)} / {number(curvature)}"
    return step, [summing, Equation(words, f"b(xᵢ) = {symbols}Σ r / Σ L″", numbers, number(step))]
