"""The newest subset's vote is worked out at the probe: for one object feature by feature, and then for each class."""

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.words import class_name, number, vector
from mllab.figures.working import Equation, Working, working
from mllab.schools.common.drawings import answer_of
from mllab.schools.compositionism.eca_model import EstimatesModel

_MOST_FEATURES = 3


def worked_vote(model: EstimatesModel, x: Floats) -> Working:
    """The outcome is each class's estimate Γ at x, with this step's subset counted in."""
    sample = model.sample
    support = model.supports[-1]
    likeness = model.likeness(x, support)
    voter = int(support.voters[likeness[:, support.voters].sum(axis=0).argmax()])
    alike = likeness[:, voter]
    # A feature that refuses the vote is never among those left out.
    worked = sorted(np.argsort(alike, kind="stable")[:_MOST_FEATURES])
    equations = [_comparison(model, x, voter, support.features[place]) for place in worked]
    verdict = f"votes for {class_name(sample.classes[sample.y[voter]])}" if alike.all() else "does not vote"
    factors = "·".join(str(int(each)) for each in alike) if 1 < len(alike) <= 20 else ""
    equations.append(Equation(f"So {sample.name_of(voter)} {verdict}", "B = Π bⱼ", factors, str(int(alike.all()))))

    new = model.ballot(x, support) @ sample.targets
    before = model.at_step(model.step - 1).votes(x[None])[0] @ sample.targets
    sizes = sample.targets.sum(axis=0)
    gammas = (before + new) / sizes
    best = int(gammas.argmax())
    equations.append(Equation("All its voters are asked so, class by class", "Σ B", result=vector(new)))
    equations.append(
        Equation(
            f"The estimate of {class_name(sample.classes[best])}",
            "Γ = (earlier votes + Σ B) / class size",
            f"({before[best]:.0f} + {new[best]:.0f}) / {sizes[best]:.0f}",
            number(gammas[best]),
        )
    )
    answer = f"The largest wins: {answer_of(sample, gammas)}" if gammas.any() else "Nobody votes, so there is no answer"
    equations.append(Equation(answer, "Γ of each class", result=vector(gammas)))
    caption = f"Of the subset's voters, {sample.name_of(voter)} is close to the probe in most features"
    if len(alike) > _MOST_FEATURES:
        caption += f". {_MOST_FEATURES} of the {len(alike)} features are worked out"
    return working(f"Subset {model.step} votes at the probe", equations, gammas, caption)


def _comparison(model: EstimatesModel, x: Floats, voter: int, j: int) -> Equation:
    """Compare one feature, in the user's units."""
    sample = model.sample
    name = sample.feature_names[j]
    theirs = sample.X[voter, j]
    if np.isnan(x[j] - theirs):
        return Equation(f"A value of {name} is missing, which counts as close", "b", result="1")
    if np.isinf(model.reach[j]):
        return Equation(f"{name} is constant, which counts as close", "b", result="1")
    close = abs(x[j] - theirs) < model.reach[j]
    difference = f"{sample.in_users_units(j, x[j])} − {sample.in_users_units(j, theirs)}".replace("− −", "+ ")
    return Equation(
        f"In {name}, {sample.name_of(voter)} is {'close to' if close else 'far from'} the probe",
        "b = [|xⱼ − xᵢⱼ| < εσⱼ]",
        f"[|{difference}| < {number(model.reach[j] * sample.scaler.unit[j])}]",
        str(int(close)),
    )
