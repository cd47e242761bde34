"""A slice through wide data passes through the picked object."""

from dataclasses import replace

import numpy as np
import pytest
from support import experiment_of, finished, generated, served

import mllab
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.preparation import Preparation
from mllab.data.projection import Projection
from mllab.data.recodings import Components
from mllab.data.scaling import Scaler
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds
from mllab.scene.messages import CLASS_SHADES, Picture, ViewState
from mllab.scene.service import SceneService
from mllab.scene.studies.service import StudyRequest, StudyService

WIDE = np.random.default_rng(0).normal(size=(60, 5)) * [3, 3, 1, 1, 1]
BY_HIDDEN = experiment_of(mllab.method("linear"), WIDE, WIDE[:, 4] > 0)
PRINCIPAL = Projection().along(Components.of(WIDE, Scaler.identity(5), 2))


@pytest.mark.parametrize(
    "experiment",
    [
        Experiment(Recipe(generator="deposits").points(), mllab.method("eca"), preparation=Preparation(gaps="mean")),
        replace(BY_HIDDEN, points=replace(BY_HIDDEN.points, projection=PRINCIPAL)),
        experiment_of(mllab.method("knn", k=1), *generated("moons"), extras=Extras(noise_features=20, copies=3)),
    ],
)
def test_a_picked_object_lies_on_its_own_answer(experiment):
    run, stage, places = finished(experiment), SceneService(), experiment.points.places
    answers = run.assess(run.timeline.last).answers
    placed = np.flatnonzero(~np.isnan(places).any(axis=1))
    chosen = [int(picked) for k in (0, 1) for picked in placed[answers[placed] == k][:3]]
    assert len(chosen) == 6
    for picked in chosen:
        window = Bounds.around(places[picked, None]).zoomed(1e-6)
        picture = served(experiment, stage, picked=picked, window=window, pixels=(3, 3), panels=())[Picture]
        assert (picture.backdrop.shades[1, 1] - 1) // CLASS_SHADES == answers[picked]
        assert picture.legend[0].endswith(f"object {picked + 1}")
    assert served(experiment, stage, panels=())[Picture].legend_hint == "pick an object to slice through it"


@pytest.mark.parametrize("width", [2, 5])
def test_a_pick_redraws_the_map_only_where_features_are_hidden(width):
    experiment, stage = experiment_of(mllab.method("linear"), WIDE[:, :width], WIDE[:, 4] > 0), SceneService()
    served(experiment, stage)
    before, after = (served(experiment, stage, picked=picked)[Picture] for picked in (None, 3))
    assert (before.backdrop is after.backdrop) == (width == 2)
    assert any("slice" in words for words in before.legend) == (width > 2)


def validation(experiment, picked, **options):
    *_, report = StudyService().serve(
        StudyRequest(experiment, ViewState(Bounds(-9, 9, -9, 9), picked=picked), "Validation", options)
    )
    return report.result


def test_a_studys_line_on_the_canvas_lies_in_the_same_slice():
    y = WIDE[:, 0] + 5 * WIDE[:, 4] > 0
    experiment = experiment_of(mllab.method("linear"), WIDE, y)
    for picked in np.argsort(WIDE[:, 4])[[8, -8]].tolist():
        line = validation(experiment, picked).overlay[0].points
        assert np.nanmean(line[:, 0]) == pytest.approx(-5 * WIDE[picked, 4], abs=2)


def test_a_picked_object_in_no_fold_leaves_the_chosen_fold_on_view():
    for picked in (int(BY_HIDDEN.testing.argmax()), len(WIDE)):
        assert validation(BY_HIDDEN, picked, fold="2").figures[1].title == "Trained without fold 3"
