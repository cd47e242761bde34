"""What the blackboard works out for an ensemble is what the ensemble then does."""

import numpy as np
import pytest
from support import generated, timeline_of

import mllab
from mllab.base.scores import own_scores
from mllab.criteria.risk import as_outputs
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.schools.compositionism.adaboost import reweight

TASKS = {"moons": "classify", "mixture": "classify", "waves": "regress"}
SPOT = np.array([0.4, -0.3])


def model_at(step, id, data, **settings):
    return timeline_of(mllab.method(id, task=TASKS[data], **settings), *generated(data)).at(step)


def board(model, picked=None):
    return model_view(model).worked_step(Focus(SPOT, picked=picked))


@pytest.mark.parametrize("data", ["moons", "mixture"])
@pytest.mark.parametrize("shrinkage", [1.0, 0.4])
def test_adaboost_comes_to_the_members_vote_and_each_objects_next_weight(data, shrinkage):
    model = model_at(3, "adaboost", data, rounds=3, shrinkage=shrinkage)
    weights = np.full(120, 1 / 120)
    for voter in model.rounds:
        weights = reweight(weights, own_scores(voter.member.scores(model.sample.X), model.sample.y) == 0, voter.vote)
    outcomes = np.array([board(model, i).outcome for i in range(120)])
    assert outcomes[:, 0] == pytest.approx(model.rounds[-1].vote)
    assert outcomes[:, 1] == pytest.approx(weights)
    assert "is an error" in board(model).equations[-1].words


@pytest.mark.parametrize("data", TASKS)
@pytest.mark.parametrize("settings", [{}, {"subsample": 0.6}, {"ordered": True}, {"base": "knn"}])
def test_gradient_boosting_comes_to_each_objects_next_output(data, settings):
    model = model_at(3, "gradient_boosting", data, rounds=3, **settings)
    outputs = as_outputs(model.scores(model.sample.X))
    expected = own_scores(outputs, model.sample.y) if data == "mixture" else outputs[:, 0]
    assert [board(model, i).outcome[0] for i in range(0, 120, 7)] == pytest.approx(expected[::7])


@pytest.mark.parametrize("data", TASKS)
@pytest.mark.parametrize(
    ("id", "settings"),
    [
        ("bagging", {"trees": 3}),
        ("forest", {"trees": 3}),
        ("voting", {"weights": "error"}),
        ("stacking", {}),
        ("stacking", {"form": "feature_weighted"}),
        ("experts", {"iterations": 2}),
    ],
)
def test_a_mean_or_a_vote_comes_to_the_answer_at_the_probe(data, id, settings):
    model = model_at(2, id, data, **settings)
    assert board(model).outcome == pytest.approx([model.scores(SPOT[None]).max()])


@pytest.mark.parametrize("data", TASKS)
def test_an_e_step_of_experts_comes_to_the_objects_shares(data):
    model = model_at(3, "experts", data, iterations=3)
    assert board(model, 5).outcome == pytest.approx(model.shares[5])
