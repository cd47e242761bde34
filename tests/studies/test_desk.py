"""Every study, on every kind of data, as the window would ask for it."""

from dataclasses import replace

import numpy as np
import pytest
from hints import instructions_among, words_of
from sklearn.metrics import confusion_matrix
from support import EVERY_TASK, experiment_of, finished, generated, served

import mllab
from mllab.data.extras import Extras
from mllab.data.generators import Recipe
from mllab.data.preparation import STANDARDISED
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Figure
from mllab.figures.marks import Line, Text
from mllab.scene.messages import Panels, Picture, ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies import bias_and_variance
from mllab.scene.studies.service import STUDIES, StudyRequest, StudyService
from mllab.scene.studies.vc_bound import vc_term


def example(generator, id="knn", size=70, **settings):
    recipe = Recipe(generator=generator, size=size, noise=0.5)
    return Experiment(recipe.points(), mllab.method(id, task=recipe.task), recipe=recipe, **settings)


def last_report(experiment, study, **options):
    *_, report = StudyService().serve(
        StudyRequest(experiment, ViewState(home_window(experiment)), study, {"budget": "2", **options})
    )
    assert report.done == 1
    assert bool(report.notice) != bool(report.result.figures)
    for _, content, _ in report.result.figures:
        assert instructions_among(words_of(content)) == []
        if isinstance(content, Figure):
            assert np.isfinite(content.window).all()
            assert (content.window.size > 0).all()
    return report


def curve(figure, name):
    ink = dict(figure.legend)[name]
    return next(
        mark.points[:, 1]
        for mark in figure.marks
        if isinstance(mark, Line) and mark.ink == ink and len(mark.points) > 2
    )


# These need a few points or a known estimator, and test_theory.py runs them.
OF_THEORY = ("Shattering", "No free lunch", "Estimator")


@pytest.mark.parametrize("study", [name for name in STUDIES if not STUDIES[name].on_demand and name not in OF_THEORY])
@pytest.mark.parametrize(
    "experiment",
    [
        example("moons", "linear", extras=Extras(noise_features=1)),
        example("mixture", "tree", edited=True),
        example("sine"),
        example("sinc", "tree", edited=True, preparation=STANDARDISED),
        example("waves", "parzen"),
    ],
)
def test_every_study_works_on_every_kind_of_data(study, experiment, monkeypatch):
    monkeypatch.setattr(bias_and_variance, "_FITS", 4)
    if experiment.method.id == "linear":
        experiment = experiment.with_method(replace(experiment.method, features="raw"))
    assert not last_report(experiment, study).notice or (study == "VC bound" and experiment.method.id != "linear")


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("y", [[], [0], [0, 0, 0], [0, 1], [0, 0, 0, 0, 0, 1]])
def test_too_few_points_give_a_sentence_or_a_figure(study, y):
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    report = last_report(experiment_of(mllab.method("tree"), X, y), study)
    assert report.notice.endswith(".") or report.result.figures


@pytest.mark.parametrize(("id", "task"), EVERY_TASK)
def test_the_complexity_curve_is_one_click_away_for_every_method(id, task):
    experiment = example("moons" if task == "classify" else "sine", id, size=30)
    short = {name: 20 for name in ("steps", "epochs", "corrections") if name in experiment.method.parameters()}
    experiment = experiment.with_method(replace(experiment.method, **short))
    figure, *pictures = (each.content for each in last_report(experiment, "Complexity curve").result.figures)
    assert "from simple to complex" in figure.x_label
    assert [name for name, _ in figure.legend] == ["train", "validation", "test"]
    assert len(pictures) == 3
    changed = figure.handle.dragged(experiment, np.zeros(2)).method
    assert getattr(changed, changed.capacity) == figure.handle.ladders[0].values[0]


def test_the_learning_curve_closes_the_gap():
    experiment = example("moons", "tree", size=1000)
    figure, gap, _ = (each.content for each in last_report(experiment, "Learning curve").result.figures)
    train, test = curve(figure, "train"), curve(figure, "test")
    assert train[0] == 0 < train[-1] < test[-1] < test[0]
    assert np.allclose(curve(gap, "to test"), np.abs(test - train))


def test_the_vc_bound_holds_and_counts_the_monomials():
    experiment = example("circles", "linear", size=3000)
    sample = CrossValidator(experiment).sample
    assert [mllab.method("svm", kernel="poly", degree=d).vc_dimension(sample) for d in (1, 2, 3)] == [3, 6, 10]
    assert [mllab.method("linear", degree=d).vc_dimension(sample) for d in (1, 2, 3)] == [3, 6, 10]
    assert vc_term(3, 1000) == pytest.approx(np.sqrt((3 * (np.log(2000 / 3) + 1) + np.log(80)) / 1000))
    figure = last_report(example("circles", "linear", size=200), "VC bound").result.figures[0].content
    assert (curve(figure, "bound") > curve(figure, "test")).all()
    assert "least at 2" in figure.caption


def test_interrupted_work_resumes_where_it_stopped(monkeypatch):
    experiment, desk, fits, fit = example("moons"), StudyService(), [], CrossValidator.fit
    monkeypatch.setattr(CrossValidator, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    request = StudyRequest(experiment, ViewState(home_window(experiment)), "Two parameters")
    assert list(desk.serve(request, superseded=lambda seconds: len(fits) > 100))[-1].done < 1
    assert list(desk.serve(request))[-1].done == 1
    resumed = len(fits)
    list(StudyService().serve(request))
    assert resumed <= len(fits) - resumed + 6


def test_the_confusion_matrix_equals_scikit_learn():
    X, y = generated("mixture", noise=0.7)
    experiment = experiment_of(mllab.method("naive_bayes"), X, y)
    run, figure = finished(experiment), served(experiment, panels=("Confusion",) * 3)[Panels].shown[0][1]
    expected = confusion_matrix(y[run.testing], run.assess(run.timeline.last).answers[run.testing])
    assert [int(mark.text) for mark in figure.marks if isinstance(mark, Text)] == expected.ravel().tolist()


@pytest.mark.parametrize("generator", ["moons", "mixture"])
def test_a_dragged_threshold_gives_the_rates_at_that_point_of_the_curve(generator):
    experiment = example(generator, "linear", size=200)
    handle = served(experiment, panels=("ROC",) * 3)[Panels].shown[0][1].handle
    place = handle.curve[len(handle.curve) * 3 // 4]
    moved = handle.dragged(experiment, place)
    run = finished(moved)
    accepted = (run.assess(run.timeline.last, moved.threshold).answers == handle.label)[run.training]
    positive = moved.points.y[run.training] == handle.label
    assert (accepted[~positive].mean(), accepted[positive].mean()) == pytest.approx(place)
    assert not np.array_equal(served(moved)[Picture].backdrop.shades, served(experiment)[Picture].backdrop.shades)
    assert moved.with_method(mllab.method("tree")).threshold is None
