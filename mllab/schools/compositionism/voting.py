"""Voting: different methods learn from the same sample, and their answers are counted or averaged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.parameters import choice
from mllab.base.tasks import CLASSIFY, REGRESS
from mllab.data.sample import Sample
from mllab.model.method import Method
from mllab.model.view import Card
from mllab.schools.compositionism.committee import Committee, Seat, folds_field, out_of_fold
from mllab.schools.compositionism.members import base_method, complexity_field, errors_of, members_field, train_member


@dataclass(frozen=True, kw_only=True)
class Voting(Method):
    id = "voting"
    name = "Voting"
    idea = "Ask several different methods, and go with the majority."
    school = "compositionism"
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

    def card(self, classes: int) -> Card:
        ballot = "b_t(x)" if not classes else "[b_t(x)=y]" if self.ballots == "answers" else r"b_t(y\mid x)"
        answer = "a(x)=" + r"\arg\max_y" * bool(classes) + r"\sum_{t=1}^{T}\alpha_t\," + ballot
        if self.weights == "equal":
            return Card("Members bₜ, each trained alone.", (answer, r"\alpha_t=1/T"))
        odds = r"\left(\ln\frac{" + "(|Y|-1)" * (classes > 2) + r"(1-\varepsilon_t)}{\varepsilon_t}\right)_+"
        weight = r"\alpha_t\propto" + (odds if classes else r"1/\varepsilon_t") + r",\quad\sum_t\alpha_t=1"
        note = "ε is the out-of-fold " + ("error, and at least ½ an object." if classes else "mean squared error.")
        return Card("Members bₜ, each trained alone, and their weights αₜ.", (answer, weight), note)

    def train(self, data: Sample, rng: np.random.Generator) -> Iterator[Committee]:
        weighted, sure, seed = self.weights == "error", self.ballots == "answers", int(rng.integers(2**62))
        seats: list[Seat] = []
        yield (model := Committee(data, 0, seats, weighted, convex=True))
        for id in self.members:
            base = base_method(id, self.complexity, data)
            member = yield from train_member(base, data, np.arange(len(data)), rng, model, sure=sure)
            if weighted:
                scores = yield from out_of_fold(base, data, self.folds, seed, model, sure)
            else:
                scores = member.scores(data.X)
            errors = np.array([*(seat.error for seat in seats), errors_of(data, scores).mean()])
            merits = _merits(errors, data) if weighted else np.ones(len(errors))
            seats.append(Seat(member, errors[-1], merits[None] / merits.sum()))
            yield (model := Committee(data, len(seats), seats, weighted, convex=True))


def _merits(errors: Floats, data: Sample) -> Floats:
    if not data.classes:
        return 1 / np.maximum(errors, 1e-12 * errors.max() or 1.0)
    # Half an error keeps a faultless member's weight finite.
    rates = errors.clip(0.5 / len(data), 1 - 0.5 / len(data))
    odds = np.maximum(np.log((data.outputs - 1) * (1 - rates) / rates), 0)
    return odds if odds.any() else np.ones(len(errors))
