"""Every method opens on views that explain it, works out a step, and offers data that suits it."""

from dataclasses import replace

import pytest
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.working import Working
from mllab.model.view import model_view
from mllab.scene.messages import WORKED_STEP, Panels
from mllab.scene.service import SceneService


@pytest.mark.parametrize("kind", mllab.methods(), ids=lambda kind: kind.id)
def test_a_method_opens_on_its_own_views_and_has_a_worked_step(kind):
    recipe = Recipe(generator=kind.showcase, size=80)
    method = kind(task=recipe.task)
    experiment = replace(Experiment(recipe.points(), method).generated(recipe), share_labelled=kind.showcase_labelled)
    service = SceneService()
    panels = served(experiment, service)[Panels]
    wanted = model_view(service._run.timeline.last).opening_panels
    opened = [title for title, _ in panels.shown]
    assert len(set(opened)) == 3
    assert set(opened[:2]) <= set(wanted)
    ((title, board),) = served(experiment, service, panels=(WORKED_STEP,))[Panels].shown
    assert title == WORKED_STEP
    assert isinstance(board, Working)
    assert all(equation.words and equation.text for equation in board.equations)
    assert set(panels.headings) <= set(panels.offered)
    assert panels.headings[panels.offered[0]] == "The idea"
