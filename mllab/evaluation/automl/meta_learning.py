"""Meta-learning guesses which method will win on a problem, from the solved problems that resemble it."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mllab.base.arrays import Floats
from mllab.evaluation.cross_validation import CrossValidator
from mllab.schools.registry import method

SOLVED_PROBLEMS = Path(__file__).with_name("solved_problems.json")
_NEIGHBOURS = 25
_LANDMARK_SIZE = 300
# Quick methods whose errors tell what kind of problem this is.
_LANDMARKS = (("knn", {"k": 1}), ("knn", {"k": 9}), ("tree", {"max_depth": 3}), ("linear", {"loss": "quadratic"}))


def describe_problem(validator: CrossValidator) -> Floats:
    """Return the problem's size, width, number of classes and largest correlation, and the landmarks' errors.

    Each error is a share of a constant model's error.
    """
    sample = validator.sample
    task = validator.experiment.method.task
    trials = (validator.trial(method(id, task=task, **settings), _LANDMARK_SIZE, 3) for id, settings in _LANDMARKS)
    shares = [trial.validation_error / (sample.constant_error or 1) for trial in trials]
    errors = np.nan_to_num(shares, nan=1.0).clip(0, 1.5)
    varying = sample.X[:_LANDMARK_SIZE, np.ptp(sample.X[:_LANDMARK_SIZE], axis=0) > 0]
    correlation = np.abs(np.triu(np.corrcoef(varying.T), 1)).max() if varying.shape[1] > 1 else 0.0
    sizes = np.log([len(sample), sample.features, sample.outputs])
    return np.array([*sizes, correlation, errors.min(), *(errors - errors.min())])


@dataclass(frozen=True, eq=False)
class Experience:
    """The experience holds the solved problems of one task."""

    methods: list[str]
    kinds: list[str]
    descriptions: Floats
    regrets: Floats
    """A regret is a method's error less the best one's, as a share of a constant model's.

    The shape is (problems, methods).
    """

    def expected_regrets(self, description: Floats, unseen_kind: str = "") -> Floats:
        usable = np.array(self.kinds) != unseen_kind
        known = self.descriptions[usable]
        distances = np.abs((known - description) / np.maximum(known.std(axis=0), 0.05)).sum(axis=1)
        ranks = distances.argsort(kind="stable").argsort()
        # A problem's weight fades with its rank, since a sharp cut makes the order hang on a few noisy problems.
        weights = np.exp(-ranks / _NEIGHBOURS)
        return np.asarray(np.average(self.regrets[usable], axis=0, weights=weights))

    def score(self, picks: int) -> dict[str, float]:
        """Return the mean regret of the best of the first few picks, on kinds of problem left out of learning."""
        rng = np.random.default_rng(0)
        found = []
        for kind, description, regrets in zip(self.kinds, self.descriptions, self.regrets, strict=True):
            usual = self.regrets[np.array(self.kinds) != kind].mean(axis=0)
            orders = self.expected_regrets(description, kind).argsort(), usual.argsort()
            blind = np.mean([rng.permutation(regrets)[:picks].min() for _ in range(50)])
            found.append([*(regrets[order[:picks]].min() for order in orders), blind])
        return dict(zip(("meta-learning", "best on average", "random"), np.mean(found, axis=0).tolist(), strict=True))


@cache
def experience(task: str) -> Experience:
    saved = json.loads(SOLVED_PROBLEMS.read_bytes())[task]
    kinds, descriptions, regrets = zip(*saved["problems"], strict=True)
    return Experience(saved["methods"], list(kinds), np.array(descriptions), np.array(regrets))


def likely_order(validator: CrossValidator, ids: list[str]) -> list[str]:
    """Sort the methods, the likeliest winner first. One that the solved problems do not know goes in the middle.

    All the solved problems have answers, so in other tasks the order stays as it is.
    """
    if not validator.points.supervised:
        return ids
    known = experience(validator.experiment.method.task)
    regrets = known.expected_regrets(describe_problem(validator))
    expected = dict(zip(known.methods, regrets, strict=True))
    return sorted(ids, key=lambda id: expected.get(id, np.median(regrets)))
