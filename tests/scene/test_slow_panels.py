"""A panel that takes many fits holds up neither the run on the canvas nor a newer request."""

from dataclasses import replace

import pytest

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.scene import scheduler, service
from mllab.scene.messages import Panels, Picture, Request, ViewState
from mllab.scene.panels import fitting
from mllab.scene.plane import home_window

TITLE = "Reconstruction error"
EXPERIMENT = Experiment(Recipe(generator="bow", size=60).points(), mllab.method("autoencoder", epochs=5))
USUAL = ViewState(home_window(EXPERIMENT), (30, 20), card=False)
ASKING = replace(USUAL, panels=(TITLE, "", ""))


@pytest.fixture
def fits(monkeypatch):
    begun, fit = [], CrossValidator.fit
    monkeypatch.setattr(CrossValidator, "fit", lambda *arguments: begun.append(1) or fit(*arguments))
    return begun


def test_it_is_offered_but_not_shown_unasked(fits):
    *_, panels = (each for each in service.SceneService().serve(Request(EXPERIMENT, USUAL)) if isinstance(each, Panels))
    assert TITLE in panels.offered
    assert not fits


def test_it_gives_way_to_a_newer_request(fits, monkeypatch):
    monkeypatch.setattr(scheduler, "GLANCE", 0)
    replies = list(service.SceneService().serve(Request(EXPERIMENT, ASKING), superseded=lambda seconds: len(fits) >= 3))
    assert len(fits) == 3
    assert not any(isinstance(each, Panels) for each in replies)


def test_it_waits_for_training_to_end(fits, monkeypatch):
    monkeypatch.setattr(fitting, "_LONGEST_HOLD_UP", -1)
    endless = EXPERIMENT.with_method(replace(EXPERIMENT.method, epochs=500_000))
    replies = service.SceneService().serve(Request(endless, ASKING))
    panels = next(each for each in replies if isinstance(each, Panels))
    assert "waits for training" in panels.shown[0][1].caption
    assert not fits
    assert next(each for each in replies if isinstance(each, Picture)).training
