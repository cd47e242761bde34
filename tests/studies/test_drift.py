"""Drift: the stream's geometry, the learners against scikit-learn, and what the study shows."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.neighbors import KNeighborsClassifier

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.drift import (
    STEPS,
    DriftingStream,
    Frozen,
    Online,
    Window,
    prequential,
    running_mean,
    sgd,
    warmed_up,
)
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Dots
from mllab.files.figures import study_result_of
from mllab.files.workspace import STUDY, Arrangement, Workspace
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService

PLAIN_STEPS = {"penalty": None, "fit_intercept": False, "learning_rate": "constant", "shuffle": False}


def example(generator="moons", **settings):
    recipe = Recipe(generator=generator, noise=0.4)
    return Experiment(recipe.points(), mllab.method("knn", task=recipe.task, k=1), recipe=recipe, **settings)


def report_of(experiment, service=None, **options):
    request = StudyRequest(experiment, ViewState(home_window(experiment)), "Drift", options)
    *_, report = (service or StudyService()).serve(request)
    return report


def curves_of(experiment, **options):
    return {title: content.numbers for title, content, _ in report_of(experiment, **options).result.figures}


def test_the_online_steps_are_scikit_learns():
    rng = np.random.default_rng(0)
    Phi = rng.normal(size=(50, 6)) / 3
    y = Phi[:, 0] + rng.normal(size=50) / 5
    weights = sgd(np.zeros((6, 1)), Phi, y[:, None], np.zeros(1), 0.3)
    assert np.allclose(weights[:, 0], SGDRegressor(eta0=0.3, **PLAIN_STEPS).partial_fit(Phi, y).coef_)
    # With two columns both move, so their difference moves at twice the rate.
    labels = (y > 0).astype(int)
    weights = sgd(np.zeros((6, 2)), Phi, np.eye(2)[labels], np.zeros(2), 0.3)
    theirs = SGDClassifier(loss="log_loss", eta0=0.6, **PLAIN_STEPS).partial_fit(Phi, labels, classes=[0, 1])
    assert np.allclose(weights[:, 1] - weights[:, 0], theirs.coef_[0])


def test_the_objects_turn_or_slide_and_keep_their_answers():
    validator = CrossValidator(example())
    still, turned, slid = (DriftingStream(validator, kind).batch(STEPS) for kind in ("none", "gradual", "slide"))
    X = validator.sample.X
    before, after = ((each.X - X.mean(axis=0)) / X.std(axis=0) for each in (still, turned))
    assert np.allclose(after, np.column_stack([-before[:, 1], before[:, 0]]))
    assert np.allclose(slid.X - still.X, [X[:, 0].std(), 0])
    assert (still.y == turned.y).all()
    assert np.allclose(DriftingStream(validator, "returning").batch(STEPS).X, still.X)


def test_the_window_answers_a_batch_before_it_learns_from_it():
    validator = CrossValidator(example())
    stream = DriftingStream(validator, "gradual")
    method = validator.experiment.method
    trained = validator.fit(method, validator.training)
    records = list(prequential(stream, [Frozen(trained), Window(trained, validator, method, 80)]))
    first = KNeighborsClassifier(1).fit(validator.sample.X, validator.sample.y)
    for step in (3, 30, STEPS):
        a, b, batch = (stream.batch(t) for t in (step - 2, step - 1, step))
        recent = KNeighborsClassifier(1).fit(np.vstack([a.X, b.X]), np.append(a.y, b.y))
        assert [each.error for each in records[step]] == pytest.approx(
            [1 - model.score(batch.X, batch.y) for model in (first, recent)]
        )
        old = stream.first_regime
        assert records[step - 1][1].first_error == pytest.approx(1 - recent.score(old.X, old.y))


@pytest.mark.parametrize("generator", ["moons", "sine"])
def test_forgetting_is_the_online_models_own_error_on_the_first_regime(generator):
    validator = CrossValidator(example(generator))
    stream = DriftingStream(validator, "gradual")
    records = list(prequential(stream, [Online(warmed_up(validator))]))
    old = stream.first_regime
    for (record,) in records[::10]:
        assert record.first_error == pytest.approx(record.trained.errors(old.X, old.y).mean())


def test_the_running_mean_looks_only_back():
    assert np.allclose(running_mean(np.array([1, 3, np.nan, 8.0]), 2), [1, 2, 3, 8])


def test_learners_keep_up_and_forget_and_replay_trades_one_for_the_other():
    curves = curves_of(example(), question="forget")
    now = {name: values[-1] for name, values in curves["Running error"].items()}
    old = curves["Forgetting"]
    assert now["frozen"] > 0.35 > 0.16 > max(now["window"], now["online SGD"])
    assert np.ptp(old["frozen"]) == 0
    assert old["online SGD"][-1] > old["online SGD"][0] + 0.15
    assert old["SGD with replay"][-1] < old["online SGD"][-1]
    assert now["SGD with replay"] > now["online SGD"]


def test_a_model_that_chooses_its_data_stays_wrong_unless_it_explores():
    curves = curves_of(example("xor"), question="feedback", motion="sudden")
    assert curves["Good objects missed"]["greedy"][-1] > 0.8 > 0.25 > curves["Good objects missed"]["exploring"][-1]
    assert curves["Running error"]["greedy"][-1] > 2 * curves["Running error"]["exploring"][-1]


def test_repeated_points_are_never_the_test():
    """With random labels, a nearest neighbour that was tested on what it had seen would look far better than chance."""
    experiment = example()
    labels = np.random.default_rng(0).permutation(experiment.points.y)
    experiment = experiment.with_points(replace(experiment.points, y=labels))
    assert curves_of(experiment, motion="none", window="400")["Running error"]["window"][-1] > 0.35
    assert "20 test points" in report_of(replace(experiment, held_out=0.02)).notice


def test_a_moment_shows_the_stream_so_far_and_trains_nothing_again(monkeypatch):
    experiment = example("sine")
    service = StudyService()
    whole = report_of(experiment, service).result
    monkeypatch.setattr(CrossValidator, "fit", None)
    start, third = (report_of(experiment, service, moment=step).result for step in ("0", "3"))
    assert (whole.moment.step, third.moment.step, third.moment.last_step) == (STEPS, 3, STEPS)
    assert not any(isinstance(mark, Dots) for mark in start.overlay)
    assert sum(len(mark.points) for mark in third.overlay if isinstance(mark, Dots)) == 120
    assert list(third.figures[0].content.numbers["window"]) == list(whole.figures[0].content.numbers["window"][:4])
    workspace = Workspace(replace(experiment, step=3), arrangement=Arrangement(mode=STUDY, study="Drift"))
    assert study_result_of(workspace, service).moment == third.moment
