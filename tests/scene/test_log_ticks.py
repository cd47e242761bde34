"""Logarithmic axes are marked at round numbers, each at its true place."""

import numpy as np
import pytest

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.ticks import log_ticks, round_values, rung_ticks
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        (1, 60, "1 2 5 10 20 50"),
        (0.03, 3, "0.05 0.1 0.2 0.5 1 2"),
        (0.01, 1000, "0.01 0.1 1 10 100 1000"),
        (1e-5, 0.1, "10⁻⁵ 10⁻⁴ 0.001 0.01 0.1"),
        (1e-8, 1e4, "10⁻⁸ 10⁻⁶ 10⁻⁴ 0.01 1 100 10000"),
        (1.5e5, 1e6, "2·10⁵ 5·10⁵ 10⁶"),
        (6, 9, ""),
    ],
)
def test_round_values_thin_out_as_the_range_grows(low, high, texts):
    assert [text for _, text in round_values(low, high)] == texts.split()


def test_ticks_lie_where_their_values_are_plotted():
    assert log_ticks(0.9, 2.1) == [(0, "1"), (pytest.approx(0.30103), "2")]
    assert rung_ticks([12, 8, 4, 2]) == [(0.5, "10"), (1.75, "5"), (3, "2")]


@pytest.mark.parametrize("study", ["Complexity curve", "Learning curve", "Two parameters", "Dimensionality"])
def test_a_study_has_round_ticks(study):
    recipe = Recipe(generator="moons", size=40)
    experiment = Experiment(recipe.points(), mllab.method("svm"), recipe=recipe)
    request = StudyRequest(experiment, ViewState(home_window(experiment)), study, {"folds": "1"})
    *_, report = StudyService().serve(request)
    places, texts = zip(*report.result.figures[0].content.x_ticks, strict=True)
    assert len(texts) > 1
    assert {text.strip("0.") for text in texts} <= {"", "1", "2", "5"}
    assert (np.diff(places) > 0).all()
