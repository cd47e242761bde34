"""How an average or a weighted vote comes to its answer at one place, once its newest member has joined."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, number
from mllab.data.sample import Sample
from mllab.figures.working import Equation, Working, working
from mllab.schools.common.written_sums import added, term
from mllab.schools.compositionism.bagging import BaggedModel
from mllab.schools.compositionism.committee import Committee
from mllab.schools.compositionism.members_view import member_name
from mllab.schools.compositionism.stacking import StackedModel

AT_THE_PROBE = "x is the probe or the picked point, or else in the middle of the data."


def leading_output(sample: Sample, scores: Floats) -> tuple[int, str]:
    """The winning class's score is worked out, or the value. Give its column, and the words for it."""
    k = int(scores.argmax())
    return k, f"the score of {class_name(sample.classes[k])}" if sample.classes else "the value"


def averaging_step(model: BaggedModel, x: Floats) -> Working:
    sample = model.sample
    answers = np.concatenate([member.scores(x[None]) for member in model.members])
    k, subject = leading_output(sample, answers.sum(axis=0))
    *earlier, newest = answers[:, k]
    counts = model.rounds[-1].counts
    mean = (sum(earlier) + newest) / model.step
    equations = [
        Equation(
            f"It makes {int(counts.sum()):,} draws, and misses this share of the objects",
            "out of the bag",
            f"{np.count_nonzero(counts == 0):,} / {len(sample):,}",
            number(np.mean(counts == 0)),
        ),
        Equation(f"Trained on its draws, it gives {subject} at x", "b(x)", "", number(newest)),
        Equation("The members before it add up to", "S", "", number(sum(earlier))),
        Equation(
            "The ensemble takes the mean of all T members",
            "(S + b(x)) / T",
            f"({number(sum(earlier))} + {term(newest)}) / {model.step}",
            number(mean),
        ),
    ]
    return working(f"Member {model.step} joins", equations, np.array([mean]), AT_THE_PROBE)


def committee_step(model: Committee, x: Floats) -> Working:
    sample = model.sample
    k, subject = leading_output(sample, model.scores(x[None])[0])
    answers = np.array([member.scores(x[None])[0, k] for member in model.members])
    weights = model.weights_at(x[None])[0]
    equations = [
        Equation(
            f"Member {t + 1}, {member_name(member)}: its weight, times its answer",
            "α·b(x)",
            f"{term(weight)}·{term(answer)}",
            number(weight * answer),
        )
        for t, (member, weight, answer) in enumerate(zip(model.members, weights, answers, strict=True))
    ]
    terms = weights * answers
    total = float(terms.sum())
    numbers = added(terms, most=len(terms)) if len(terms) > 1 else ""
    equations.append(Equation("Their weighted sum", "Σ αₜ·bₜ(x)", numbers, number(total)))
    if isinstance(model, StackedModel):
        rest = 1 - weights.sum()
        mean = sample.prior[k]
        numbers = f"{number(total)} + {term(rest)}·{term(mean)}"
        total += rest * mean
        words = "The weight that is left goes to the mean answer ȳ"
        equations.append(Equation(words, "F(x) = Σ αₜ·bₜ(x) + (1 − Σ αₜ)·ȳ", numbers, number(total)))
    return working(f"Member {model.step} joins: {subject} at x", equations, np.array([total]), AT_THE_PROBE)
