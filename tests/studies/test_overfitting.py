"""Every supervised method shows the U on its noisy sample, or says why it does not."""

import json
from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli.entry import main

import mllab
from mllab.base.tasks import SUPERVISED
from mllab.data.generators import Recipe
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.examples import opening_method
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.overfitting import loosening, noisy_recipe
from mllab.model.ladder import ladder
from mllab.scene.messages import ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService

EVERY = [(kind.id, task) for kind in mllab.methods() for task in kind.tasks if task in SUPERVISED]
# These have a reason for other data, and must overfit on their own all the same.
EXCUSED_ELSEWHERE = ("fisher", "quadratic", "bayes_linear")


def on(recipe, method):
    return Experiment(recipe.points(), method, recipe=recipe)


def noisy(id, **settings):
    method = mllab.method(id, **settings)
    return on(noisy_recipe(method), method)


def true_errors(method, seeds=3, rungs=7):
    """Return the error on 600 fresh objects along the default curve, as a mean over samples."""
    recipe = noisy_recipe(method)
    fresh = replace(recipe, size=600, seed=99).points()
    method = replace(method, **loosening(method, method.capacity, recipe.size))
    curves = []
    for seed in range(seeds):
        validator = CrossValidator(on(replace(recipe, seed=recipe.seed + seed), method))
        curve = []
        for each in ladder(method, None, validator.sample, rungs).methods(method):
            try:
                curve.append(validator.fit(each, validator.training).errors(fresh.X, fresh.y).mean())
            except mllab.InputError:
                curve.append(np.nan)
        curves.append(curve)
    means = np.mean(curves, axis=0)
    return means[np.isfinite(means)]


def curve_of(experiment, service=None):
    request = StudyRequest(experiment, ViewState(home_window(experiment)), "Complexity curve")
    *_, report = (service or StudyService()).serve(request)
    return report.result.figures[0].content


@pytest.mark.parametrize(("id", "task"), EVERY)
def test_the_true_error_falls_and_rises_again_or_the_method_says_why_not(id, task):
    method = mllab.method(id, task=task)
    if method.resists and id not in EXCUSED_ELSEWHERE:
        errors = true_errors(method, seeds=2, rungs=4)
        assert errors[-1] < 1.3 * errors.min()
    else:
        errors = true_errors(method)
        assert errors[0] > 1.03 * errors.min()
        assert errors[-1] > 1.08 * errors.min()


@pytest.mark.parametrize(
    ("id", "task"),
    [(id, "classify") for id in ("linear", "prototypes", "fisher", "quadratic", "ranking", "bayes_linear", "experts")]
    + [(id, "regress") for id in ("linear", "bayes_linear", "experts")],
)
def test_the_default_sweep_shows_the_u_on_the_noisy_sample(id, task):
    experiment = noisy(id, task=task)
    points = experiment.points
    found = mllab.sweep(id, points.X, points.y, task=task, standardise=False, seed=experiment.recipe.seed)
    least = min(found.validation_error)
    assert found.validation_error[0] > 1.25 * least
    assert found.validation_error[-1] > 1.25 * least


def test_a_sweep_says_what_it_loosened_and_keeps_what_the_user_set():
    points = noisy("linear").points

    def swept(values=(), param=None, **settings):
        return mllab.sweep(mllab.method("linear", **settings), points.X, points.y, param, values, folds="holdout")

    default = swept()
    assert default.loosened == {"tau": 0.0}
    assert "tau = 0" in default.notes[0]
    assert default.validation_error == swept(tau=0).validation_error
    penalised = swept(values=default.values)
    assert default.train_error[-1] == 0 < penalised.train_error[-1]
    assert swept(tau=1e-4).validation_error == penalised.validation_error
    for found in penalised, swept(tau=0.01), swept(regulariser="l1"), swept(param="intercept"):
        assert not found.loosened


def test_the_opening_settings_are_not_the_users_and_a_large_sample_keeps_its_penalty():
    opening = opening_method("classify").changed("degree", 4)
    assert loosening(opening, "degree", 210) == {"tau": 0.0, "optimiser": "exact"}
    assert loosening(opening.changed("tau", 0.003), "degree", 210) == {}
    assert loosening(mllab.method("ranking", optimiser="momentum"), "degree", 210) == {"tau": 0.0}
    assert loosening(mllab.method("linear"), "degree", 501) == {}


def test_the_command_line_says_so_too(tmp_path, capsys):
    points = noisy("linear").points
    table = tmp_path / "noisy.csv"
    table.write_text(
        "a,b,class\n" + "".join(f"{a},{b},{'AB'[y]}\n" for (a, b), y in zip(points.X, points.y, strict=True))
    )
    command = ["sweep", str(table), "--method", "linear", "--folds", "holdout"]
    main(command)
    assert "every fit has tau = 0" in capsys.readouterr().out
    main([*command, "--set", "tau=0.0001", "--json"])
    assert json.loads(capsys.readouterr().out)["loosened"] == {}


def test_a_drag_gives_the_model_that_the_curve_shows():
    experiment = noisy("linear")
    service = StudyService()
    figure = curve_of(experiment, service)
    assert "Penalty off" in figure.caption
    dragged = figure.handle.dragged(experiment, np.array([7.0, 0.0]))
    trial = CrossValidator(dragged).trial(dragged.method)
    assert dragged.method.degree == 8
    assert (trial.train_error, trial.test_error) == (figure.numbers["train"][7], figure.numbers["test"][7])
    after = curve_of(dragged, service)
    assert "Penalty off" not in after.caption
    assert np.array_equal(after.numbers["validation"], figure.numbers["validation"])


def test_a_flat_curve_gives_the_reason_that_holds_for_the_settings():
    blobs = Recipe(generator="blobs", size=100)
    assert "average cancels" in curve_of(on(blobs, mllab.method("forest", trees=12))).caption
    assert "average" not in curve_of(on(blobs, mllab.method("forest", trees=1))).caption
    assert "straight boundary" in curve_of(on(blobs, mllab.method("fisher"))).caption
    assert "straight boundary" not in curve_of(noisy("fisher")).caption
    assert "Your penalty is kept (tau = 0.1)" in curve_of(on(blobs, mllab.method("linear", tau=0.1))).caption
