"""The E step and the M step of a mixture of Gaussians, worked out for one object or one component."""

from collections.abc import Sequence

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import softmax
from mllab.base.words import number, vector
from mllab.criteria.normals import Mixture, Normals
from mllab.figures.working import Equation
from mllab.optimisers.em import responsibilities
from mllab.schools.bayesianism.bayes_rule_working import gaussian_factor, share_of_sum
from mllab.schools.bayesianism.mixture import MixtureProblem
from mllab.schools.common.written_sums import added, joined, matrix_rows, power_of_e, products_added, short_vector, term

E_STEP_NOTE = "Here d is Mahalanobis's distance."
E_STEP_HINT = "Click any object."
M_STEP_NOTE = "Each object counts with its share g."
M_STEP_HINT = "Click an object to see its component."


def e_step_lines(mixture: Mixture, x: Floats, names: Sequence[str]) -> tuple[list[Equation], Floats]:
    """Give the lines, and the object's shares. Each component has a name."""
    normals = mixture.normals
    squares = normals.squared_distances(x[None])[0]
    log_joint = np.log(mixture.weights) + normals.log_peaks - squares / 2
    shares = softmax(log_joint)
    ranked = np.argsort(-log_joint, kind="stable")
    lines = [
        Equation(
            f"The weight of {names[j]}, times its density at x",
            "w·N(x) = w·exp(−d²/2) / √|2πΣ|",
            f"{number(mixture.weights[j])}·{gaussian_factor(normals, j, squares[j])}",
            power_of_e(log_joint[j]),
        )
        for j in ranked[:3]
    ]
    top = ranked[0]
    lines += [
        Equation(
            f"The share of {names[top]}", "g = w·N(x) / Σⱼ wⱼ·Nⱼ(x)", share_of_sum(log_joint, top), number(shares[top])
        ),
        Equation("All the object's shares, which add up to 1", "gᵢ", result=vector(shares.round(3))),
    ]
    return lines, shares


def m_step_lines(problem: MixtureProblem, before: Mixture, j: int) -> tuple[list[Equation], Floats]:
    """Give the lines, and component j's new weight, mean and covariance in one row."""
    shares = responsibilities(before.log_joint(problem.X))[0][:, j]
    # The sums begin with the shares nearest to ¾, since a row of ones would hide that shares are fractions.
    order = np.argsort(np.abs(shares - 0.75), kind="stable")
    g = shares[order]
    X = problem.X[order]
    kappa = problem.strength
    total = g.sum()
    count = total + kappa
    everything = len(X) + kappa * len(before.weights)
    mean = g @ X / total
    offsets = X - mean
    scatter = (offsets.T * g) @ offsets
    covariance = (scatter + kappa * problem.prior_covariance) / count

    squares = joined((f"{term(share)}·{term(offset)}²" for share, offset in zip(g, offsets[:, 0], strict=True)), most=1)
    imagined = f" + {term(kappa)}·{term(problem.prior_covariance[0, 0])}" if kappa else ""
    shaping, shaped = shaped_line(covariance, problem.shape, problem.units)
    lines = [
        Equation(
            "Its shares of the objects" + (", and the imagined ones" if kappa else ""),
            "N = Σᵢ gᵢ" + (" + κ" if kappa else ""),
            added(g, most=3) + (f" + {term(kappa)}" if kappa else ""),
            number(count),
        ),
        Equation("Its weight", "w = N / Σⱼ Nⱼ", f"{number(count)} / {number(everything)}", number(count / everything)),
        Equation(
            "Its mean, in the first feature",
            "μ₁ = Σᵢ gᵢ·xᵢ₁ / Σᵢ gᵢ",
            f"({products_added(g, X[:, 0], most=2)}) / {number(total)}",
            number(mean[0]),
        ),
        Equation("And in all the features", "μ", result=short_vector(mean)),
        Equation(
            "Its variance, in the first feature",
            "S₁₁ = (Σᵢ gᵢ·(xᵢ₁ − μ₁)² + κV₁₁) / N" if kappa else "S₁₁ = Σᵢ gᵢ·(xᵢ₁ − μ₁)² / N",
            f"({squares}{imagined}) / {number(count)}",
            number(covariance[0, 0]),
        ),
        shaping,
    ]
    return lines, np.concatenate([[count / everything], mean, shaped.ravel()])


def shaped_line(covariance: Floats, shape: str, units: Floats) -> tuple[Equation, Floats]:
    """Give the objects' covariance S the chosen shape, and write the Σ that results."""
    normals = Normals.of(np.zeros((1, len(units))), covariance[None], units, shape)
    shaped = normals.covariances[0]
    words, formula = {
        "full": ("The whole covariance, row by row", "Σ = S"),
        "diagonal": ("The covariance keeps only the variances", "Σ = diag S"),
        "spherical": ("The covariance takes the mean variance", "Σ = (tr S / n)·I"),
    }[shape]
    if normals.flat[0]:
        words = "S is flat, so it is given the least width allowed"
        formula = "Σ"
    return Equation(words, formula, result=matrix_rows(shaped)), shaped
