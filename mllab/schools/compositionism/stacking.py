"""Stacking: a linear model learns how far to trust each member, from answers on unseen objects.

    model:      F(x) = ȳ + Σₜ αₜ(x)·(bₜ(x) − ȳ),    αₜ(x) = vₜ₀, or vₜ₀ + Σⱼ vₜⱼ·fⱼ(x)
    criterion:  Σᵢ ‖F(xᵢ) − yᵢ‖² + τS·‖v − v⁰‖² → min,    v⁰ is the simple vote, S = Σᵢ ‖yᵢ − ȳ‖²
    solution:   (ZᵀZ + τS·I)·v = Zᵀ(y − ȳ) + τS·v⁰,    Z holds each fⱼ(xᵢ)·(bₜ(xᵢ) − ȳ), f₀ = 1

On its own training objects a member that has memorised them looks perfect, and would get all the weight. So the
weights are fitted to answers out of fold. A step adds a member, and fits all the weights anew.

The weights are free, so the scores are not probabilities. The features f are standardised. For classes, y and b are
vectors with a place for each class, and all classes share the weights.

    bₜ(xᵢ)  answers  (objects, outputs, members)      f   features     (objects, 1 or 1 + features)
    v       weights  (1 or 1 + features, members)     v⁰  simple_vote

Stacking is from Wolpert (1992) and Breiman (1996), and its feature-weighted form from Sill and others (2009).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import choice, real, switch
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.method import Method
from mllab.schools.compositionism.committee import Committee, CommitteeRound, folds_field, out_of_fold, weighted_vote
from mllab.schools.compositionism.members import base_method, complexity_field, errors_of, members_field, train_member

_MOST_WEIGHTS = 1500


def fit_weights(data: Sample, answers: Floats, features: Floats, tau: float) -> Floats:
    """Regress y on the members' answers, with a ridge that draws v towards the simple vote."""
    members = answers.shape[2]
    simple_vote = np.zeros((features.shape[1], members))
    simple_vote[0] = 1 / members
    y = data.targets - data.prior
    penalty = tau * (float((y**2).sum()) or 1.0)
    gram = penalty * np.eye(simple_vote.size)
    moments = penalty * simple_vote.ravel()
    for k in range(data.outputs):
        Z = (features[:, :, None] * (answers[:, None, k] - data.prior[k])).reshape(len(data), -1)
        gram += Z.T @ Z
        moments += Z.T @ y[:, k]
    return np.linalg.solve(gram, moments).reshape(simple_vote.shape).astype(np.float64)


def meta_features(sample: Sample, X: Floats, feature_weighted: bool) -> Floats:
    """A weight is linear in these: the constant 1 and, if it varies with the place, the standardised features."""
    constant = np.ones((len(X), 1))
    return np.hstack([constant, Scaler.standard(sample.X).apply(X)]) if feature_weighted else constant


@dataclass(frozen=True, kw_only=True)
class Stacking(Method):
    id = "stacking"
    name = "Stacking"
    idea = "Learn how far to trust each of several methods, and where."
    school = "compositionism"
    overfits_on = "waves"
    showcase = "circles"
    capacity = "complexity"
    place = 106
    tasks = (CLASSIFY, REGRESS)

    members: tuple[str, ...] = members_field("The methods whose answers are combined.")
    complexity: int = complexity_field()
    form: str = choice(
        "Weights",
        "plain",
        {"plain": "Plain", "feature_weighted": "Feature-weighted"},
        "Whether a member has one weight everywhere, or a weight that is linear in the features.",
    )
    out_of_fold: bool = switch(
        "Out of fold", True, "Without this, the weights favour whichever member has memorised the sample."
    )
    folds: int = folds_field(lambda method: method.out_of_fold)
    tau: float = real(
        "Regularisation",
        0.01,
        (1e-4, 10),
        "How strongly the weights are drawn towards a simple vote.",
        log=True,
        limits=(1e-9, 1e9),
        symbol="τ",
        simplifies=True,
    )

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator["StackedModel"]:
        features = meta_features(data, data.X, self.form == "feature_weighted")
        count = features.shape[1] * len(self.members)
        if count > _MOST_WEIGHTS:
            raise InputError(f"Stacking takes up to {_MOST_WEIGHTS:,} weights, not {count:,}. Use a plain form.")
        seed = int(rng.integers(2**62))
        answers: list[Floats] = []
        model = StackedModel(data, 0, [], validated=self.out_of_fold)
        yield model
        for id in self.members:
            base = base_method(id, self.complexity, data)
            member = yield from train_member(base, data, np.arange(len(data)), rng, model)
            if self.out_of_fold:
                own_answers = yield from out_of_fold(base, data, self.folds, seed, model)
            else:
                own_answers = member.scores(data.X)
            answers.append(own_answers)
            weights = fit_weights(data, np.stack(answers, axis=-1), features, self.tau)
            model = model.extended(CommitteeRound(member, errors_of(data, own_answers).mean(), weights))
            yield model


class StackedModel(Committee):
    def weights_at(self, X: Floats) -> Floats:
        return meta_features(self.sample, X, feature_weighted=len(self.weights) > 1) @ self.weights

    def scores(self, X: Floats) -> Floats:
        """The weights act on the members' departures from the mean answer ȳ."""
        if not self.step:
            return self.no_answers(X)
        departures = (member.scores(X) - self.sample.prior for member in self.members)
        return self.sample.prior + weighted_vote(departures, self.weights_at(X))
