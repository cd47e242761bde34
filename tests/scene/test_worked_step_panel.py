"""Which step the Worked step panel works out, at the start of a run, along it and at its end."""

from dataclasses import replace

import numpy as np
import pytest
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.figures.working import Working
from mllab.scene.messages import WORKED_STEP, Panels, Picture
from mllab.scene.service import SceneService
from mllab.schools.common.written_sums import before_and_after

GENERATORS = {"classify": "moons", "regress": "sine"}


def experiment_of(id, generator="moons", **settings):
    return Experiment(Recipe(generator=generator, size=60).points(), mllab.method(id, **settings))


def board_of(experiment, service=None, step=None):
    ((_, board),) = served(replace(experiment, step=step), service, panels=(WORKED_STEP,))[Panels].shown
    return board


@pytest.mark.parametrize("id", ["linear", "svm", "tree", "gradient_boosting"])
def test_a_finished_run_looks_back_at_its_first_step_and_says_so(id):
    experiment = experiment_of(id)
    last = served(experiment)[Picture].last_step
    opening, first = board_of(experiment), board_of(experiment, step=1)
    assert opening.equations == first.equations
    assert opening.heading == opening.header[0] == f"{first.heading} (the first of {last} steps)"
    assert opening.note.startswith("Training has ended")
    assert not first.note


def test_once_the_user_steps_the_board_follows_to_the_last_step_until_the_next_edit():
    experiment = experiment_of("linear")
    timeline = Run(experiment).timeline
    timeline.finish()
    service = SceneService()
    assert board_of(experiment, service).outcome == pytest.approx(timeline.at(1).weights)
    assert board_of(experiment, service, 2).outcome == pytest.approx(timeline.at(2).weights)
    at_the_end = board_of(experiment, service)
    assert at_the_end.heading == f"Step {timeline.last.step} of Newton's method"
    assert at_the_end.outcome == pytest.approx(timeline.last.weights)
    assert board_of(experiment_of("linear", tau=0.1), service).heading.startswith("Step 1 ")


def test_an_ensembles_answer_is_that_of_the_model_on_the_canvas():
    assert board_of(experiment_of("bagging")).heading == "Member 25 joins"


@pytest.mark.parametrize(
    ("kind", "task"),
    [(kind, task) for kind in mllab.methods() for task in kind.tasks],
    ids=lambda x: getattr(x, "id", x),
)
def test_no_board_is_empty_at_the_start(kind, task):
    recipe = Recipe(generator=GENERATORS.get(task, kind.showcase), size=40)
    points = recipe.points() if recipe.task == task else Recipe(generator="five_groups", size=40).points()
    experiment = Experiment(points, kind(task=task))
    start = board_of(experiment, step=0)
    assert isinstance(start, Working)
    assert start.equations[start.key].text
    if start.note:
        first = board_of(experiment, step=1)
        assert (start.heading, start.equations) == (f"Next: {first.heading}", first.equations)


def test_a_small_move_is_written_with_digits_enough_to_be_seen():
    board = board_of(experiment_of("linear", optimiser="adam", rate=0.001, steps=400), step=400)
    update = board.equations[board.key]
    before, after = (float(text.split()[0].replace("−", "-")) for text in (update.numbers, update.result))
    assert 0.0002 < abs(after - before) < 0.002
    assert np.abs(board.outcome - after).min() < 1e-4


def test_only_an_entry_that_moves_little_gets_more_digits():
    before, after = before_and_after(np.array([0, -1.5, 1.23456]), np.array([-0.032115, -1.51026, 1.23478]))
    assert (before, after) == ("(0, −1.5, 1.2346)", "(−0.0321, −1.51, 1.2348)")


def test_fisher_does_not_open_on_a_tie():
    board = board_of(replace(experiment_of("fisher", "blobs"), held_out=0))
    assert abs(board.outcome[0] - 0.5) > 0.01
