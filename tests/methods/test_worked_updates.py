"""The blackboard of a gradient or Newton step comes to the model's next weights, and its arithmetic is right."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from mllab.data.generators import Recipe
from mllab.data.preparation import STANDARDISED
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.schools.analogism.kernel_descent import KernelDescent
from mllab.schools.common.descent_settings import GRADIENT_OPTIMISERS
from mllab.schools.connectionism.linear import Linear
from mllab.schools.connectionism.pu import PositiveUnlabelled
from mllab.schools.connectionism.ranking import Ranking
from mllab.schools.connectionism.semi_supervised import SemiSupervised
from mllab.schools.registry import method as method_named


def model_at(step, kind, generator, share_labelled=1.0, **settings):
    recipe = Recipe(generator=generator, size=60)
    method = kind(task=recipe.task, **settings)
    experiment = Experiment(recipe.points(), method, preparation=STANDARDISED, share_labelled=share_labelled)
    timeline = Run(experiment).timeline
    while not timeline.finished:
        timeline.advance()
    return replace(timeline.last, step=min(step, timeline.last.step))


def value_of(text):
    """Compute what is written on the board."""
    for old, new in {"−": "-", "·": "*", "²": "**2", "ln 2": "log(2)"}.items():
        text = text.replace(old, new)
    text = re.sub(r"√([\d.e-]+)", r"√(\1)", text).replace("√", "sqrt")
    text = re.sub(r"\(([^()]*, [^()]*)\)", r"array([\1])", text)
    return eval(text, {"array": np.array, "exp": math.exp, "log": math.log, "sqrt": math.sqrt})


def check(model):
    board = model_view(model).worked_step(Focus())
    assert board.outcome == pytest.approx(model.weights, rel=1e-7, abs=1e-9)
    assert 2 <= len(board.equations) <= 8
    for line in board.equations:
        if line.numbers and not re.search(r"…|Σ|L′|prox|sign|\[|₊", line.numbers):
            assert value_of(line.numbers) == pytest.approx(value_of(line.result), rel=0.02, abs=0.011), line
    return board


@pytest.mark.parametrize("generator", ["blobs", "mixture", "line"])
@pytest.mark.parametrize("optimiser", GRADIENT_OPTIMISERS)
@pytest.mark.parametrize("regulariser", ["l2", "l1", "rfm", "elastic_net"])
def test_a_linear_update_comes_to_the_next_weights(generator, optimiser, regulariser):
    settings = {"optimiser": optimiser, "regulariser": regulariser, "tau": 0.05, "schedule": "inverse", "steps": 9}
    for step in (1, 7):
        check(model_at(step, Linear, generator, **settings))


@pytest.mark.parametrize("loss", ["hinge", "exponential", "quadratic", "sigmoid", "robust"])
@pytest.mark.parametrize("generator", ["moons", "mixture"])
def test_each_loss_has_its_own_slope(loss, generator):
    for step in (2, 3, 4):
        check(model_at(step, Linear, generator, optimiser="sgd", loss=loss, steps=5))


@pytest.mark.parametrize("generator", ["moons", "mixture"])
@pytest.mark.parametrize("optimiser", ["gd", "sgd", "momentum", "nesterov"])
@pytest.mark.parametrize("kind", [KernelDescent, Ranking, SemiSupervised, PositiveUnlabelled])
def test_the_other_criteria_come_to_their_next_weights(kind, optimiser, generator):
    check(model_at(5, kind, generator, 0.5, optimiser=optimiser, steps=30))


@pytest.mark.parametrize("optimiser", ["sgd", "nesterov", "adam"])
def test_a_network_comes_to_its_next_weights(optimiser):
    kind = type(method_named("mlp"))
    length = {name: 4 for name in ("epochs", "steps") if name in kind.parameters()}
    check(model_at(3, kind, "moons", optimiser=optimiser, **length))


@pytest.mark.parametrize(
    ("generator", "settings"),
    [
        ("blobs", {}),
        ("mixture", {}),
        ("moons", {"degree": 3}),
        ("moons", {"intercept": False}),
        ("moons", {"loss": "sigmoid"}),
        ("line", {}),
        ("sine", {"loss": "cauchy", "optimiser": "newton"}),
    ],
)
def test_a_newton_step_comes_to_the_next_weights(generator, settings):
    for step in (1, 2):
        assert "∇²Q" in check(model_at(step, Linear, generator, **settings)).equations[1].formula


@pytest.mark.parametrize("kind", [Linear, KernelDescent, SemiSupervised])
def test_the_picked_object_is_worked_out(kind):
    model = model_at(3, kind, "moons", 0.5, optimiser="gd", steps=5)
    board = model_view(model).worked_step(Focus(picked=7))
    first, second = model_at(2, kind, "moons", 0.5, optimiser="gd", steps=5).scores(model.sample.X[7:8])[0]
    assert board.equations[0].words.endswith(model.sample.name_of(7))
    assert value_of(board.equations[0].result) == pytest.approx(second - first, rel=0.01)
    assert board.outcome == pytest.approx(model.weights)


def test_a_run_of_newton_steps_shows_the_criterion():
    model = model_at(2, Linear, "blobs", loss="hinge", tau=0.1)
    line = model_view(model).worked_step(Focus()).equations[-1]
    assert value_of(line.numbers) == pytest.approx(model.criterion(model.weights[None])[0], rel=2e-3)
