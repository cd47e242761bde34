"""The arrival of one object, worked out as an update of the posterior. The outcome is the new mean of the weights.

For values the update is exact. For classes the same update is Newton's first step from the old mode towards the new.
"""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.scores import softmax
from mllab.base.words import class_name, number
from mllab.figures.working import Equation, Working, working
from mllab.schools.bayesianism.bayes_linear import BayesianLinearModel
from mllab.schools.bayesianism.posterior import Posterior
from mllab.schools.common.written_sums import products_added, short_vector, term


def worked_observation(model: BayesianLinearModel, units: str) -> Working:
    """`units` is a sentence on any scaling."""
    observations = model.observations
    before = observations.posterior(model.step - 1, model.prior, model.noise, near=model.posterior.mean)
    f = observations.design[model.step - 1]
    y = observations.y[model.step - 1]
    if not model.sample.classes:
        lines, mean = _for_a_value(before, f, y, model.noise)
    else:
        if observations.outputs == 1:
            lines, stepped = _for_two_classes(before, f, y, class_name(model.sample.classes[1]))
        else:
            lines, stepped = _for_many_classes(before, f, y, class_name(model.sample.classes[y]))
        mean = observations.posterior(model.step, model.prior, model.noise, near=stepped).mean
        shown = mean.reshape(len(f), -1)[:, y if observations.outputs > 1 else 0]
        lines.append(
            Equation("More such steps, on all the objects seen, end at the mode", "m", "", short_vector(shown))
        )
    heading = f"{model.sample.name_of(model.order[model.step - 1]).capitalize()} is seen: f = {short_vector(f)}"
    caption = f"Here f is 1 and the object's features; m and C are the weights' mean and covariance so far. {units}"
    return working(heading, lines, mean, caption.strip(), key=-2 if model.sample.classes else -1)


def _expectation(mean: Floats, f: Floats, words: str = "What the weights so far expect") -> Equation:
    return Equation(words, "g = ⟨m, f⟩", products_added(mean, f), number(float(mean @ f)))


def _doubt(f: Floats, direction: Floats) -> Equation:
    return Equation(
        "How unsure they are of that", "v = ⟨f, Cf⟩", products_added(f, direction), number(float(f @ direction))
    )


def _shift(words: str, mean: Floats, gain: float, direction: Floats) -> Equation:
    numbers = f"{short_vector(mean)} + {term(gain)}·{short_vector(direction)}"
    return Equation(words, "m ← m + k·Cf", numbers, short_vector(mean + gain * direction))


def _for_a_value(before: Posterior, f: Floats, y: float, noise: float) -> tuple[list[Equation], Floats]:
    g = float(before.mean @ f)
    direction = before.root @ (before.root.T @ f)
    v = float(f @ direction)
    gain = (y - g) / (v + noise**2)
    lines = [
        _expectation(before.mean, f),
        _doubt(f, direction),
        Equation(
            "The surprise, over the doubt and the noise",
            "k = (y − g) / (v + σ²)",
            f"({number(y)} − {term(g)}) / ({number(v)} + {term(noise)}²)",
            number(gain),
        ),
        Equation(
            "The doubt at this object shrinks",
            "v ← v·σ² / (v + σ²)",
            f"{number(v)}·{term(noise)}² / ({number(v)} + {term(noise)}²)",
            number(v * noise**2 / (v + noise**2)),
        ),
        _shift("The mean moves most where it was least sure", before.mean, gain, direction),
    ]
    return lines, before.mean + gain * direction


def _for_two_classes(before: Posterior, f: Floats, y: int, second: str) -> tuple[list[Equation], Floats]:
    g = float(before.mean @ f)
    p = softmax(np.array([0, g]))[1]
    direction = before.root @ (before.root.T @ f)
    v = float(f @ direction)
    gain = (y - p) / (1 + p * (1 - p) * v)
    lines = [
        _expectation(before.mean, f),
        Equation(
            f"The probability of {second}, where y = 1",
            "p = 1 / (1 + exp(−g))",
            f"1 / (1 + exp({number(-g)}))",
            number(p),
        ),
        _doubt(f, direction),
        Equation(
            "The surprise, damped by the doubt",
            "k = ([y = 1] − p) / (1 + p·(1 − p)·v)",
            f"({y} − {term(p)}) / (1 + {term(p)}·{term(1 - p)}·{term(v)})",
            number(gain),
        ),
        _shift("Newton's step moves the mean", before.mean, gain, direction),
    ]
    return lines, before.mean + gain * direction


def _for_many_classes(before: Posterior, f: Floats, y: int, name: str) -> tuple[list[Equation], Floats]:
    """Only the weights of the object's own class are written down."""
    means = before.mean.reshape(len(f), -1)
    identity = np.eye(means.shape[1])
    p = softmax(f @ means)
    surprise = identity[y] - p
    F = np.kron(f[:, None], identity)
    directions = before.root @ (before.root.T @ F)
    bends = np.diag(p) - np.outer(p, p)
    shift = directions @ np.linalg.solve(identity + bends @ F.T @ directions, surprise)
    own_shift = shift.reshape(means.shape)[:, y]
    lines = [
        _expectation(means[:, y], f, f"The score of its own class, {name}"),
        Equation("The classes' probabilities", "p = softmax g", result=short_vector(p)),
        Equation(
            "The surprise", "r = [y] − p", f"{short_vector(identity[y])} − {short_vector(p)}", short_vector(surprise)
        ),
        Equation(
            f"Newton's step for {name}, with the new covariance C′",
            "m ← m + C′·(f ⊗ r)",
            f"{short_vector(means[:, y])} + {short_vector(own_shift)}",
            short_vector(means[:, y] + own_shift),
        ),
    ]
    return lines, before.mean + shift
