"""The arrival of one object, worked out as an update of a Gaussian's mean and covariance."""

import numpy as np

from mllab.base.words import number
from mllab.figures.working import Equation, Working, working
from mllab.schools.bayesianism.em_working import shaped_line
from mllab.schools.bayesianism.gaussian import GaussianModel, maximum_a_posteriori, maximum_likelihood
from mllab.schools.common.written_sums import board_caption, short_vector, term


def worked_arrival(model: GaussianModel) -> Working:
    """The outcome is the new mean and covariance, in one row."""
    sample = model.sample
    method = model.method
    *earlier, newest = model.order[: model.seen]
    if method.estimate == "map":
        mean, S = maximum_a_posteriori(sample.X[earlier], method.strength, method.spread)
        count = model.seen + method.strength
        numbers = f"{model.seen} + {number(method.strength)}"
        counting = Equation("The objects seen, and the imagined ones", "N = ℓ + κ", numbers, number(count, 4))
    else:
        mean, S = maximum_likelihood(sample.X[earlier], method.variance == "unbiased")
        count = model.seen
        counting = Equation("The objects seen so far", "N = ℓ", result=str(count))
    unbiased = method.estimate == "mle" and method.variance == "unbiased"

    x = sample.X[newest]
    d = x - mean
    new_mean = mean + d / count
    divisor = count - 1 if unbiased else count
    new_S = S * (divisor - 1) / divisor + np.outer(d, d) * (count - 1) / (count * divisor)

    N = number(count, 4)
    if unbiased:
        formula = "S₁₁ ← S₁₁·(N − 2)/(N − 1) + d₁²/N"
        numbers = f"{number(S[0, 0], 4)}·{number(count - 2)}/{number(count - 1)} + {term(d[0])}²/{N}"
    else:
        formula = "S₁₁ ← (S₁₁ + d₁²/N)·(N − 1)/N"
        numbers = f"({number(S[0, 0], 4)} + {term(d[0])}²/{N})·{number(count - 1, 4)}/{N}"
    shaping, covariance = shaped_line(new_S, method.covariance, model.units)
    lines = [
        counting,
        Equation("Its offset from the mean", "d = x − μ", f"{short_vector(x)} − {short_vector(mean)}", short_vector(d)),
        Equation(
            "The mean moves towards it",
            "μ ← μ + d / N",
            f"{short_vector(mean)} + {short_vector(d)} / {N}",
            short_vector(new_mean),
        ),
        Equation("The first feature's variance", formula, numbers, number(new_S[0, 0], 4)),
        shaping,
    ]
    heading = f"{sample.name_of(newest).capitalize()} arrives"
    caption = board_caption(sample, "This update gives the same as the card's sums over all the objects seen.")
    return working(heading, lines, np.append(new_mean, covariance), caption, key=2)
