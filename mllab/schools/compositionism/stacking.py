"""Stacking: a linear model learns how far to trust each member, from answers on objects that the member never saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.parameters import choice, real, switch
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.view import Card
from mllab.schools.compositionism.committee import Committee, Seat, folds_field, meta_features, out_of_fold
from mllab.schools.compositionism.members import base_method, complexity_field, errors_of, members_field, train_member

_MOST_WEIGHTS = 1500


@dataclass(frozen=True, kw_only=True)
class Stacking(Method):
    id = "stacking"
    name = "Stacking"
    idea = "Learn how far to trust each of several methods, and where."
    school = "compositionism"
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

    def card(self, classes: int) -> Card:
        plain = self.form == "plain"
        weight, free = (r"\alpha_t", r"\alpha") if plain else (r"\alpha_t(x)", "v")
        lines = [
            rf"\sum_i\|F(x_i)-y_i\|^2+\tau S\|{free}-{free}^0\|^2\to\min",
            rf"F(x)=\bar{{y}}+\sum_t{weight}(b_t(x)-\bar{{y}})",
        ]
        if not plain:
            lines.append(r"\alpha_t(x)=v_{t0}+\sum_j v_{tj}f_j(x)")
        notes = [f"{'α' if plain else 'v'}⁰ is the simple vote, ȳ the mean of y, and S = Σ ‖yᵢ − ȳ‖²."]
        if not plain:
            notes.append("The features f are standardised.")
        if classes:
            notes.append("y and b are vectors over classes.")
        if self.out_of_fold:
            notes.append("b(xᵢ) is out of fold.")
        return Card("Members bₜ, then their weights αₜ.", tuple(lines), " ".join(notes))

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[Committee]:
        features = meta_features(data, data.X, 1 if self.form == "plain" else 1 + data.features)
        if (count := features.shape[1] * len(self.members)) > _MOST_WEIGHTS:
            raise InputError(f"Stacking takes up to {_MOST_WEIGHTS:,} weights, not {count:,}. Use a plain form.")
        seed = int(rng.integers(2**62))
        seats: list[Seat] = []
        answers: list[Floats] = []
        yield (model := Committee(data, 0, seats, self.out_of_fold, convex=False))
        for id in self.members:
            base = base_method(id, self.complexity, data)
            member = yield from train_member(base, data, np.arange(len(data)), rng, model)
            if self.out_of_fold:
                answers.append((yield from out_of_fold(base, data, self.folds, seed, model)))
            else:
                answers.append(member.scores(data.X))
            weights = self._weights(data, features, np.stack(answers, axis=-1))
            seats.append(Seat(member, errors_of(data, answers[-1]).mean(), weights))
            yield (model := Committee(data, len(seats), seats, self.out_of_fold, convex=False))

    def _weights(self, data: Sample, features: Floats, answers: Floats) -> Floats:
        """Ridge regression on each product of a feature and a member's answer; `answers` is (ℓ, outputs, members)."""
        simple = np.zeros((features.shape[1], answers.shape[2]))
        simple[0] = 1 / answers.shape[2]
        targets = data.targets - data.prior
        penalty = self.tau * (float((targets**2).sum()) or 1.0)
        gram, moments = penalty * np.eye(simple.size), penalty * simple.ravel()
        for k in range(data.outputs):
            design = (features[:, :, None] * (answers[:, None, k] - data.prior[k])).reshape(len(data), -1)
            gram, moments = gram + design.T @ design, moments + design.T @ targets[:, k]
        return np.linalg.solve(gram, moments).reshape(simple.shape).astype(np.float64)
