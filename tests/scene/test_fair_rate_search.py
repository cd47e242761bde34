"""The quick search for a fair rate finds what whole trials of every rate find."""

from dataclasses import replace

import numpy as np
import pytest
from support import experiment_of, finished, generated

import mllab
from mllab.optimisers.descent import Descent
from mllab.optimisers.fair_rate import RATES, fair_rate
from mllab.optimisers.update_rules import ADAM, MOMENTUM, PLAIN


def descent_and_start(id, scale, **changes):
    X, y = generated("moons")
    method = mllab.method(id, **({"epochs": 1} if id == "mlp" else {"optimiser": "gd", "steps": 1}))
    trail = finished(experiment_of(method, scale * X[::3], y[::3], False, held_out=0)).timeline.last.trail
    return replace(trail.descent.update_by_update(), memory=0.9, decay=0.0, **changes), trail.weights_at(0)


@pytest.mark.parametrize(("id", "scale"), [("linear", 1), ("linear", 100), ("mlp", 1)])
@pytest.mark.parametrize(("rule", "batch"), [(PLAIN, 0), (PLAIN, 1), (MOMENTUM, 0), (ADAM, 0)])
def test_the_winner_is_that_of_whole_trials_of_every_rate(id, scale, rule, batch):
    descent, start = descent_and_start(id, scale, rule=rule, batch=batch)

    def mean(rate):
        *_, trail = replace(descent, rate_from=[(0, rate)]).trails(start, 100)
        return np.inf if trail.diverged else descent.problem.criterion(trail.weights_along(range(1, 101, 3))).mean()

    assert fair_rate(descent, start) == min(RATES, key=mean)


def test_the_search_makes_fewer_updates_than_seven_whole_trials(monkeypatch):
    descent, start = descent_and_start("mlp", 1, rule=ADAM, batch=0)
    updates = []
    advance = Descent.advance

    def counted(*arguments):
        updates.append(advance(*arguments))
        return updates[-1]

    monkeypatch.setattr(Descent, "advance", counted)
    fair_rate(descent, start)
    assert 100 <= sum(updates) < 700
