import numpy as np
import pytest
from support import CLASSIFIERS, experiment_of, generated

import mllab
from mllab.evaluation.automl import halving
from mllab.evaluation.automl.halving import FINAL_RUNG, leaderboards
from mllab.evaluation.automl.meta_learning import experience, likely_order
from mllab.evaluation.cross_validation import CrossValidator


def bench_of(X, y, **settings):
    return CrossValidator(experiment_of(mllab.method("knn"), X, y, **settings))


@pytest.fixture
def one_bracket(monkeypatch):
    """With time to spare, the search does not depend on the machine's speed."""
    monkeypatch.setattr(halving, "_MOST_BRACKETS", 1)
    return lambda validator: list(leaderboards(validator, 600))[-1][1]


def test_halving_keeps_a_third_and_finds_a_good_model(one_bracket):
    validator = bench_of(*generated("spirals", 300))
    entries = one_bracket(validator)
    reached = [sum(entry.rung >= rung for entry in entries) for rung in range(3)]
    assert reached[1:] == [-(-count // 3) for count in reached[:2]]
    assert (entries[0].rung, entries[0].points) == (FINAL_RUNG, 210)
    assert entries[0].trial.test_error < 0.06


def test_on_random_labels_the_test_error_is_at_chance(one_bracket):
    rng = np.random.default_rng(0)
    validator = bench_of(rng.normal(size=(1000, 2)), rng.integers(2, size=1000), held_out=0.9)
    winner = one_bracket(validator)[0].trial
    assert winner.test_error == pytest.approx(0.5, abs=3 * 0.5 / 900**0.5)


def test_the_budget_ends_the_search(monkeypatch):
    clock = iter(np.arange(0, 1e4, 0.01))
    monkeypatch.setattr(halving, "perf_counter", lambda: next(clock))
    entries = list(leaderboards(bench_of(*generated("moons", 100)), 3))[-1][1]
    assert next(clock) < 3.5
    assert 3 < len(entries) < 54
    assert entries[0].rung == FINAL_RUNG


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_meta_learning_knows_every_method_and_beats_a_fixed_order_on_unseen_kinds(task):
    known = experience(task)
    assert known.methods == [kind.id for kind in mllab.methods() if task in kind.tasks]
    score = known.score(picks=1)
    assert score["meta-learning"] < min(score["best on average"], score["random"])


def test_rings_put_the_linear_methods_last():
    X = np.random.default_rng(0).normal(size=(300, 2))
    order = likely_order(bench_of(X, np.digitize(np.hypot(*X.T), [0.8, 1.5]) % 2), CLASSIFIERS)
    assert {"linear", "ranking", "bayes_linear"} <= set(order[-5:])
