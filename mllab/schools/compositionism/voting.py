"""Voting: different methods learn from the same sample, and their answers are counted or averaged.

    for classes:  a(x) = argmax_y Σₜ αₜ·[bₜ(x) = y]     αₜ = 1/T, or αₜ ∝ ln((|Y| − 1)(1 − εₜ)/εₜ)
    for values:   a(x) = Σₜ αₜ·bₜ(x)                    αₜ = 1/T, or αₜ ∝ 1/εₜ
    or optimised: Q(α) = mean ‖Σₜ αₜ·bₜ(xᵢ) − yᵢ‖² = αᵀCα → min,    αₜ ≥ 0,  Σₜ αₜ = 1

Each member is trained alone, by its own criterion, and a step adds one. If the members beat chance and err
independently, their errors tend to be outvoted. Weights give more say to those that err less. The error ε is measured
out of fold, since the training error would favour a member that has memorised the sample.

Optimised weights also heed how the members err together: Cₛₜ is the mean product of two members' residuals, out of
fold. For classes, b and y are vectors with a place for each class. The weights lie in a simplex, and a member that
adds nothing to the others gets exactly zero. See simplex.py.

    bₜ(x)  answers  (objects, outputs)      αₜ  weights  (members,)      εₜ  errors  (members,)

The argument for a majority is from Condorcet (1785), the weights by log odds from Nitzan and Paroush (1982), and the
optimised ones from Perrone and Cooper (1993) and Breiman (1996).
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
from mllab.optimisers.simplex import least_on_simplex
from mllab.schools.compositionism.committee import Committee, CommitteeRound, folds_field, out_of_fold, weighted_vote
from mllab.schools.compositionism.members import base_method, complexity_field, errors_of, members_field, train_member


def mean_errors(answers: list[Floats], data: Sample) -> Floats:
    return np.array([errors_of(data, b).mean() for b in answers])


def equal_weights(answers: list[Floats], data: Sample) -> Floats:
    """Every member counts alike: αₜ = 1/T."""
    return np.full(len(answers), 1 / len(answers))


def weights_by_log_odds(answers: list[Floats], data: Sample) -> Floats:
    """A member no better than chance gets no vote, unless all are so."""
    half_an_error = 0.5 / len(data)  # This keeps a faultless member's weight finite.
    errors = mean_errors(answers, data).clip(half_an_error, 1 - half_an_error)
    log_odds = np.maximum(np.log((data.outputs - 1) * (1 - errors) / errors), 0)
    return log_odds / log_odds.sum() if log_odds.any() else equal_weights(answers, data)


def weights_by_precision(answers: list[Floats], data: Sample) -> Floats:
    """The weights go as 1/ε, where ε is the mean squared error."""
    errors = mean_errors(answers, data)
    least = 1e-12 * errors.max() or 1.0  # This keeps a faultless member's weight finite.
    precisions = 1 / np.maximum(errors, least)
    return np.asarray(precisions / precisions.sum())


def residual_products(answers: list[Floats], data: Sample) -> Floats:
    """Give C, where Cₛₜ is the mean of ⟨bₛ(xᵢ) − yᵢ, bₜ(xᵢ) − yᵢ⟩, so that Q(α) = αᵀCα."""
    residuals = np.array([(b - data.targets).ravel() for b in answers])
    return np.asarray(residuals @ residuals.T / len(data))


def optimised_weights(answers: list[Floats], data: Sample) -> Floats:
    """Minimise the vote's squared error, αᵀCα, under α ≥ 0 and Σα = 1."""
    return least_on_simplex(residual_products(answers, data))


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
        {"equal": "Equal", "error": "By out-of-fold error", "optimised": "Optimised"},
        "A simple vote; one in which members that err less count for more; or the weights, none below 0 and with a "
        "sum of 1, that give the vote its least squared error out of fold.",
    )
    ballots: str = choice(
        "Ballots",
        "answers",
        {"answers": "Answers", "probabilities": "Probabilities"},
        "Whether a member names one class, or shares its vote out. One without probabilities always names a class.",
        when=lambda method: method.task == CLASSIFY,
    )
    folds: int = folds_field(lambda method: method.weights != "equal")

    def weighting(self) -> Callable[[list[Floats], Sample], Floats]:
        """Choose the rule that turns the members' answers into their weights."""
        if self.weights == "error":
            return weights_by_log_odds if self.task == CLASSIFY else weights_by_precision
        return optimised_weights if self.weights == "optimised" else equal_weights

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["VotingModel"]:
        sure = self.ballots == "answers"
        weigh = self.weighting()
        seed = int(rng.integers(2**62))
        answers: list[Floats] = []
        kind = OptimisedVotingModel if self.weights == "optimised" else VotingModel
        model = kind(data, 0, [], validated=self.weights != "equal", all_answers=answers)
        yield model
        for id in self.members:
            base = base_method(id, self.complexity, data)
            member = yield from train_member(base, data, np.arange(len(data)), rng, model, sure=sure)
            if model.validated:
                answers.append((yield from out_of_fold(base, data, self.folds, seed, model, sure)))
            else:
                answers.append(member.scores(data.X))
            error = errors_of(data, answers[-1]).mean()
            model = model.extended(CommitteeRound(member, error, weigh(answers, data)[None]))
            yield model


@dataclass(frozen=True, eq=False)
class VotingModel(Committee, Probabilistic):
    """The weights are shares of a whole, so the scores of classes are probabilities."""

    all_answers: list[Floats]
    """These are the members' answers for the training objects. All the models of a run share the list."""

    def weights_at(self, X: Floats) -> Floats:
        return self.weights.repeat(len(X), axis=0)

    def scores(self, X: Floats) -> Floats:
        if not self.step:
            return self.no_answers(X)
        return weighted_vote((member.scores(X) for member in self.members), self.weights_at(X))

    def probabilities(self, X: Floats) -> Floats:
        return self.scores(X)


class OptimisedVotingModel(VotingModel):
    @property
    def products(self) -> Floats:
        return residual_products(self.all_answers[: self.step], self.sample)
