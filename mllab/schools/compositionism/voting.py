"""Voting: different methods learn from the same sample, and their answers are counted or averaged.

    for classes:  a(x) = argmax_y Σₜ αₜ·[bₜ(x) = y]     αₜ = 1/T, or αₜ ∝ ln((|Y| − 1)(1 − εₜ)/εₜ)
    for values:   a(x) = Σₜ αₜ·bₜ(x)                    αₜ = 1/T, or αₜ ∝ 1/εₜ

Each member is trained alone, by its own criterion, and a step adds one. If the members beat chance and err
independently, their errors tend to be outvoted. Weights give more say to those that err less. The error ε is measured
out of fold, since the training error would favour a member that has memorised the sample.

    bₜ(x)  answers  (objects, outputs)      αₜ  weights  (members,)      εₜ  errors  (members,)

The argument for a majority is from Condorcet (1785), and the weights by log odds from Nitzan and Paroush (1982).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import choice
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.protocols import Probabilistic
from mllab.schools.compositionism.committee import Committee, CommitteeRound, folds_field, out_of_fold, weighted_vote
from mllab.schools.compositionism.members import base_method, complexity_field, errors_of, members_field, train_member


def equal_weights(errors: Floats, data: Sample) -> Floats:
    """Every member counts alike: αₜ = 1/T."""
    return np.full(len(errors), 1 / len(errors))


def weights_by_log_odds(errors: Floats, data: Sample) -> Floats:
    """A member no better than chance gets no vote, unless all are so."""
    half_an_error = 0.5 / len(data)  # This keeps a faultless member's weight finite.
    errors = errors.clip(half_an_error, 1 - half_an_error)
    log_odds = np.maximum(np.log((data.outputs - 1) * (1 - errors) / errors), 0)
    return log_odds / log_odds.sum() if log_odds.any() else equal_weights(errors, data)


def weights_by_precision(errors: Floats, data: Sample) -> Floats:
    """The weights go as 1/ε, where ε is the mean squared error."""
    least = 1e-12 * errors.max() or 1.0  # This keeps a faultless member's weight finite.
    precisions = 1 / np.maximum(errors, least)
    return np.asarray(precisions / precisions.sum())


@dataclass(frozen=True, kw_only=True)
class Voting(Method):
    id = "voting"
    name = "Voting"
    idea = "Ask several different methods, and go with the majority."
    school = "compositionism"
    showcase = "moons"
    capacity = "complexity"
    place = 105
    tasks = (CLASSIFY, REGRESS)

    members: tuple[str, ...] = members_field("The methods that vote.")
    complexity: int = complexity_field()
    weights: str = choice(
        "Weights",
        "equal",
        {"equal": "Equal", "error": "By out-of-fold error"},
        "A simple vote, or one in which members that err less count for more.",
    )
    ballots: str = choice(
        "Ballots",
        "answers",
        {"answers": "Answers", "probabilities": "Probabilities"},
        "Whether a member names one class, or shares its vote out. One without probabilities always names a class.",
        when=lambda method: method.task == CLASSIFY,
    )
    folds: int = folds_field(lambda method: method.weights == "error")

    def weighting(self) -> Callable[[Floats, Sample], Floats]:
        """Choose the rule that turns the members' errors into their weights."""
        if self.weights == "equal":
            return equal_weights
        return weights_by_log_odds if self.task == CLASSIFY else weights_by_precision

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["VotingModel"]:
        sure = self.ballots == "answers"
        weigh = self.weighting()
        seed = int(rng.integers(2**62))
        errors: list[float] = []
        model = VotingModel(data, 0, [], validated=self.weights == "error")
        yield model
        for id in self.members:
            base = base_method(id, self.complexity, data)
            member = yield from train_member(base, data, np.arange(len(data)), rng, model, sure=sure)
            if model.validated:
                answers = yield from out_of_fold(base, data, self.folds, seed, model, sure)
            else:
                answers = member.scores(data.X)
            errors.append(errors_of(data, answers).mean())
            weights = weigh(np.array(errors), data)
            model = model.extended(CommitteeRound(member, errors[-1], weights[None]))
            yield model


class VotingModel(Committee, Probabilistic):
    """The weights are shares of a whole, so the scores of classes are probabilities."""

    def weights_at(self, X: Floats) -> Floats:
        return self.weights.repeat(len(X), axis=0)

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return self.no_answers(X)
        return weighted_vote((member.scores(X) for member in self.members), self.weights_at(X))

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)
