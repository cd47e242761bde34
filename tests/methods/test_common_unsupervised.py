"""The checks that every registered method must pass in the tasks without answers."""

import pickle

import numpy as np
import pytest
from refusals import fit_unless_listed, required_refusal, variations
from support import generated
from test_awkward_data import CENTRES, CLOUD, DOUBTFUL, EXTREME, LINE

import mllab
from mllab.base.tasks import SUPERVISED
from mllab.data.scaling import Scaler
from mllab.evaluation.timeline import Timeline
from mllab.figures.figure import Figure, Focus
from mllab.figures.marks import Bounds, xy
from mllab.figures.typesetting import typeset
from mllab.model.implicit import Implicit
from mllab.model.ladder import ladder
from mllab.model.unsupervised import Clustering, Density, Reduction
from mllab.model.view import method_view, model_view

EVERY_TASK = [(kind.id, task) for kind in mllab.methods() for task in kind.tasks if task not in SUPERVISED]
KINDS = {"cluster": Clustering, "density": Density | Implicit, "reduce": Reduction}
every_task = pytest.mark.parametrize(("id", "task"), EVERY_TASK)
X = generated("mixture", 60)[0]


def timeline_of(method, points):
    sample = method.fit(points).model.sample
    timeline = Timeline(lambda: method.train(sample, np.random.default_rng(0)))
    timeline.finish()
    return timeline


def show(model):
    """Everything that a model draws or says."""
    view = model_view(model)
    points = model.sample.X
    window = Bounds.around(points) if points.shape[1] == 2 else None
    assert view.describe_step().endswith(".")
    explanation = view.explain(points[0] / 2, window)
    assert not any("nan" in line for line in [view.describe_step(), *explanation.lines])
    for mark in [*explanation.marks, *(view.marks(window) if window else ())]:
        assert mark.points.shape[1:] == (2,)
        assert not np.isinf(mark.points).any()
    for title, panel in view.panels().items():
        if isinstance(drawn := panel(Focus(points[0])), Figure):
            assert np.isfinite(drawn.window).all(), title
            assert (drawn.window.size > 0).all(), title
            assert not drawn.x_label or len({len(column) for column in drawn.numbers.values()}) == 1, title
        else:
            assert all(len(row) == len(drawn.header) for row in drawn.rows), title


def assert_sensible(fitted, points):
    """Right in the way that any method of its task can be."""
    model, points = fitted.model, np.asarray(points, dtype=float)
    assert np.isfinite(model.costs(points)).all()
    if isinstance(model, Clustering):
        # Too few points to make one core point are all noise, as they are in scikit-learn.
        if len(points) < getattr(getattr(model, "method", None), "min_points", 0):
            assert set(fitted.predict(points)) == {-1}
        else:
            assert len(set(fitted.predict(points))) > 1 or model.clusters == 1
    elif isinstance(model, Implicit):
        # The generated objects are centred within the points' own spread. Points at one place have the spread 1.
        assert np.linalg.norm(fitted.sample(500).X.mean(axis=0) - points.mean(axis=0)) < (
            np.sqrt(points.var(axis=0).sum()) if np.ptp(points, axis=0).any() else 1
        )
    elif isinstance(model, Density):
        far = points.max(axis=0) + 20 * (np.ptp(points, axis=0) + (not np.ptp(points, axis=0).any()))
        assert fitted.scores([far]) < np.median(fitted.scores(points))
    else:
        assert model.costs(points).mean() <= 1.01 * points.var(axis=0).sum() + 0.01


@every_task
def test_a_run_is_a_pure_function(id, task):
    kept = X.copy()
    first, second = (mllab.method(id, task=task).fit(X, seed=3) for _ in range(2))
    assert np.array_equal(first.scores(X), second.scores(X))
    assert np.array_equal(X, kept)
    assert np.array_equal(pickle.loads(pickle.dumps(first)).scores(X), first.scores(X))


@every_task
@pytest.mark.parametrize("features", [1, 2, 5])
def test_any_number_of_features_is_learned_and_shown(id, task, features):
    groups = np.repeat([0, 1, 2], 20)
    points = np.random.default_rng(features).normal(size=(60, features)) / 4 + 2.0 * (groups[:, None] - 1)
    fitted = mllab.method(id, task=task).fit(points)
    model, answers = fitted.model, fitted.predict(points)
    assert isinstance(model, KINDS[task])
    assert len(fitted.predict(np.empty((0, features)))) == 0
    assert model.costs(points).shape == (60,)
    assert_sensible(fitted, points)
    if task == "cluster":
        assert fitted.scores(points).shape == (60, model.clusters)
        assert len(set(zip(groups, answers, strict=True))) == len(set(answers)) == 3
    if task == "reduce":
        assert np.mean((fitted.reconstruct(points) - points) ** 2) < 0.15
    show(model)


@every_task
def test_the_timeline_agrees_with_fit_and_every_step_can_be_shown(id, task):
    method = mllab.method(id, task=task)
    timeline = timeline_of(method, X)
    first, last = timeline.first_step, timeline.last.step
    assert np.array_equal(timeline.last.scores(X), method.fit(X).scores(X))
    for step in {min(step, last) for step in (first, first + 1, first + 2, (first + last) // 2, last)}:
        model = timeline.at(step)
        assert model.step == step
        assert np.isfinite(model.costs(X)).all()
        show(model)
    assert first == last or timeline.last.costs(X).mean() < timeline.at(first).costs(X).mean()


@every_task
def test_every_option_gives_a_model_or_a_sentence_and_has_a_card(id, task):
    xs, ys = np.linspace(-4, 4, 13), np.linspace(-3, 3, 11)
    for method in variations(mllab.method(id, task=task)):
        assert all(b"<path" in typeset(line) for line in method_view(method).card(0).criterion)
        if not (fitted := fit_unless_listed(method, X[::2])):
            continue
        model = fitted.model
        assert np.isfinite(model.scores(X[::2])).all(), method
        assert model_view(model).describe_step().endswith(".")
        model_view(model).marks(Bounds(-4, 4, -3, 3))
        if (fast := model.grid_scores(xs, ys)) is not None:
            assert np.allclose(fast.reshape(len(fast), -1).T, model.scores(xy(xs, ys[:, None]).reshape(-1, 2))), method


@every_task
def test_the_capacity_leads_to_a_closer_fit(id, task):
    method, points = mllab.method(id, task=task), X @ [[1, 0.7], [0, 1]]
    fitted = method.fit(points).model
    rungs = ladder(method, None, fitted.sample, count=2).methods(method)
    assert len(rungs) > 1
    if getattr(fitted, "has_density", True):
        wide = np.hstack([points**power for power in range(1, 6)]) if task == "reduce" else points
        wide = Scaler.standard(wide).apply(wide)
        simplest, richest = (each.fit(wide).model.costs(wide).mean() for each in (rungs[0], rungs[-1]))
        assert richest < simplest


SOLVABLE = {
    "a line": LINE @ [[1, 1], [0, 1]],
    "a line beside a cloud": np.vstack([LINE, CLOUD]),
    "a constant feature": np.column_stack([np.full(60, 0.1), X[:, 0]]),
    "equal points": np.vstack([X, X[:3].repeat(5, axis=0)]),
    "15 clouds": CENTRES.repeat(6, axis=0) + np.tile(CLOUD, (3, 1)),
    "more features than points": np.random.default_rng(0).normal(size=(9, 20)),
    **{f"{name}, standardised": Scaler.standard(points).apply(points) for name, points in EXTREME.items()},
}


@every_task
@pytest.mark.parametrize("case", SOLVABLE)
def test_solves(id, task, case):
    fitted = mllab.method(id, task=task).fit(SOLVABLE[case])
    assert_sensible(fitted, SOLVABLE[case])
    if "standardised" not in case:
        show(fitted.model)


@every_task
@pytest.mark.parametrize("case", [case for case in DOUBTFUL if "class" not in case])
def test_a_right_answer_or_a_sentence(id, task, case):
    points = DOUBTFUL[case][0]
    method = mllab.method(id, task=task)
    if words := required_refusal(method, points):
        with pytest.raises(mllab.InputError, match=f"^{words}$"):
            method.fit(points)
    else:
        fitted = method.fit(points)
        assert_sensible(fitted, points)
        show(fitted.model)


@every_task
@pytest.mark.parametrize("value", [np.inf, np.nan, 1e200])
def test_values_that_are_no_numbers(id, task, value):
    with pytest.raises(mllab.InputError, match=r"infinite|gaps"):
        mllab.method(id, task=task).fit(np.vstack([X, [value, 0]]))
