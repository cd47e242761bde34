"""Estimate calculation shows its comparisons, and works out its votes."""

import numpy as np
import pytest
from support import experiment_of, finished, generated

import mllab
from mllab.figures.figure import Focus
from mllab.figures.marks import Area
from mllab.model.view import model_view


def gapped(classes):
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(15, 8)) * np.arange(1.0, 9)
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, np.arange(15) % classes


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("system", ["tests", "representative", "subsets"])
def test_the_worked_vote_and_the_chart_equal_a_direct_count(system, classes):
    X, y = gapped(classes)
    last = mllab.method("eca", system=system, epsilon=1, sets=5).fit(X, y).model
    for model in map(last.at_step, range(1, last.step + 1)):
        x = X[model.supports[-1].voters[0]]
        close = ~(np.abs(X - x) >= np.nanstd(X, axis=0))
        votes = sum(close[:, s.features].all(axis=1) & np.isin(range(15), s.voters) for s in model.supports)
        board = model_view(model).worked_step(Focus(x))
        assert board.outcome == pytest.approx(np.bincount(y, votes) / np.bincount(y))
        assert board.outcome / board.outcome.sum() == pytest.approx(model.scores(x[None])[0])
        assert 3 <= len(board.equations) <= 7

        numbers = model_view(model).panels()["Likeness"](Focus(x)).numbers
        order = numbers["object"] - 1
        assert np.array_equal(numbers["all votes"], votes[order])
        for j in model.supports[-1].features:
            assert np.array_equal(numbers[f"alike in {model.sample.feature_names[j]}"], close[order, j])


def test_the_comparison_is_written_in_the_users_units():
    X = np.array([[100.0], [110], [150], [160]])
    run = finished(experiment_of(mllab.method("eca", epsilon=1), X, [0, 0, 1, 1], standardise=True, held_out=0))
    board = model_view(run.timeline.last).worked_step(Focus(run.sample.prepare(np.array([[90.0]]))[0]))
    assert (board.equations[0].numbers, board.equations[0].result) == ("[|90 − 100| < 25.5]", "1")


def test_the_solid_cells_stand_under_the_objects_that_vote():
    X, y = generated("moons", 200)
    model = mllab.method("eca").fit(X, y).model
    chart = model_view(model).panels()["Likeness"](Focus(X[0]))
    solid = [mark.points for mark in chart.marks if isinstance(mark, Area) and mark.opacity == 1]
    corners = np.concatenate(solid).reshape(-1, 6, 2)
    columns = chart.spots.points[:, :1]
    under = ((corners[:, 0, 0] < columns) & (columns < corners[:, 1, 0])).any(axis=1)
    assert sorted(chart.spots.numbers[under]) == np.flatnonzero(model.votes(X[:1])[0]).tolist() != []
