"""An E step of a mixture of experts for one object, and the mixture's answer after an M step."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import number, vector
from mllab.figures.working import Equation, Working, working
from mllab.schools.common.written_sums import products_added
from mllab.schools.compositionism.committee_working import AT_THE_PROBE, leading_output
from mllab.schools.compositionism.experts import ExpertsModel

_GATE = "g = softmax(⟨vₜ, x⟩)"


def sharing_step(model: ExpertsModel, picked: int | None) -> Working:
    """Follow the picked object, or else the one that is most evenly shared. It ends with the object's shares."""
    i = int(model.shares.max(axis=1).argmin()) if picked is None else picked
    competences = model.competences(model.sample.X[i : i + 1])[0]
    likelihoods = np.exp(model.problem.log_likelihoods(model.mixture)[:, i])
    joint = competences * likelihoods
    total = joint.sum() or np.nan
    shares = joint / total
    equations = [
        Equation("The gate says how competent each expert is there", _GATE, "", vector(competences, 2)),
        Equation("How likely each expert finds the true answer", "pₜ(yᵢ | xᵢ)", "", vector(likelihoods, 2)),
        Equation("The two are multiplied", "gₜ·pₜ", "", vector(joint, 2)),
        Equation(
            "Each expert takes its share of the object",
            "hₜ = gₜ·pₜ / Σ g·p",
            f"{vector(joint, 2)} / {number(total, 2)}",
            vector(shares, 2),
        ),
    ]
    heading = f"E step, for object {model.sample.rows[i] + 1}"
    return working(heading, equations, shares, hint="Pick a training point to follow it.")


def mixing_step(model: ExpertsModel, x: Floats) -> Working:
    """The M step solves a system for each expert, so the board shows what its new weights answer."""
    problem = model.problem
    inputs = problem.inputs_of(x[None])
    k, subject = leading_output(model.sample, model.scores(x[None])[0])
    scores = (model.mixture.gate @ inputs)[:, 0]
    competences = model.competences(x[None])[0]
    answers = problem.answers(model.mixture.experts, inputs)[:, k, 0]
    mixed = float(competences @ answers)
    equations = [
        Equation("The refitted gate scores each expert at x", "⟨vₜ, x⟩", "", vector(scores, 2)),
        Equation("The scores become competences, which add up to 1", _GATE, "", vector(competences, 2)),
        Equation(f"Each refitted expert gives {subject}", "bₜ(x)", "", vector(answers, 2)),
        Equation(
            "The mixture weighs them",
            "Σ gₜ·bₜ(x)",
            products_added(competences, answers, most=len(answers)),
            number(mixed),
        ),
    ]
    return working(f"After M step {model.step // 2}", equations, np.array([mixed]), AT_THE_PROBE)
