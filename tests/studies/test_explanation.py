"""Permutation importance and partial dependence, against scikit-learn's, and the figures that show them."""

from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli.entry import main
from sklearn import inspection
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import served

import mllab
from mllab.data.column_edits import with_every_column, with_features
from mllab.evaluation import importance
from mllab.evaluation.cross_validation import CrossValidator
from mllab.evaluation.experiment import experiment_on
from mllab.figures.marks import Line
from mllab.scene.messages import Panels, ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import StudyRequest, StudyService

RNG = np.random.default_rng(0)
KINDS = RNG.integers(3, size=120)
COLUMNS = {
    "noise": RNG.normal(size=120),
    "<b>size": 50 * RNG.normal(size=120),
    "kind": np.array(["ash", "elm", "oak"])[KINDS],
}
VALUES = COLUMNS["<b>size"] / 25 + 2 * (KINDS == 1) + 0.2 * RNG.normal(size=120)
LABELS = np.array(["few", "many", "some"])[np.digitize(VALUES, [-1, 2.5])]


def table(y, columns=COLUMNS):
    return mllab.dataset(columns, y, features=list(columns))


def experiment_with(y, id="knn", columns=COLUMNS):
    task = "regress" if y is VALUES else "classify"
    return experiment_on(table(y, columns), mllab.method(id, task=task))


def pipeline(estimator):
    coding = make_column_transformer((StandardScaler(), [0, 1]), (OneHotEncoder(sparse_output=False), [2]))
    return make_pipeline(coding, estimator)


def reports(experiment, study, picked=None, service=None, **options):
    request = StudyRequest(experiment, ViewState(home_window(experiment), picked=picked), study, options)
    return (service or StudyService()).serve(request)


def figures(*arguments, **options):
    *_, last = reports(*arguments, **options)
    assert (last.done, last.notice) == (1, "")
    return [each.content for each in last.result.figures]


def orders_of_scikit_learn(count, seed):
    """It shuffles each column again and again in place, with a generator that is seeded from the given one."""
    rng = np.random.RandomState(np.random.RandomState(0).randint(2**31))
    shuffling = np.arange(count)
    orders = [np.arange(count)]
    for _ in range(importance.SHUFFLES):
        rng.shuffle(shuffling)
        orders.append(orders[-1][shuffling])
    return np.array(orders[1:])


@pytest.mark.parametrize(
    ("y", "estimator", "scoring"),
    [(VALUES, KNeighborsRegressor(), "neg_mean_squared_error"), (LABELS, LogisticRegression(), "accuracy")],
)
def test_each_rise_is_scikit_learns_with_the_preparation_fitted_in_the_fold(y, estimator, scoring, monkeypatch):
    monkeypatch.setattr(importance, "shuffled_orders", orders_of_scikit_learn)
    found = mllab.feature_importance(estimator, table(y))
    validator = CrossValidator(experiment_with(y))
    X = validator.points.X
    expected = []
    for part in validator.parts:
        fitted = pipeline(estimator).fit(X[validator.training & ~part], y[validator.training & ~part])
        expected.append(inspection.permutation_importance(fitted, X[part], y[part], scoring=scoring, random_state=0))
    rises = np.stack([each.importances for each in expected], axis=1)
    assert found.rises == pytest.approx(rises)
    assert found.spread == pytest.approx(rises.std(axis=(1, 2)))
    assert [found.features[j] for j in found.ranking] == ["<b>size", "kind", "noise"]


@pytest.mark.parametrize(("y", "estimator"), [(VALUES, LinearRegression()), (LABELS, LogisticRegression(tol=1e-9))])
@pytest.mark.parametrize("feature", [1, 2])
def test_the_own_curves_and_their_mean_are_scikit_learns(y, estimator, feature):
    found = mllab.partial_dependence(estimator, table(y), feature=list(COLUMNS)[feature])
    X = experiment_with(y).points.X[found.rows]
    grid = {"categorical_features": [2]} if feature == 2 else {"custom_values": {1: found.values}}
    fitted = pipeline(estimator).fit(X, y[found.rows])
    expected = inspection.partial_dependence(fitted, X, [feature], kind="individual", **grid)["individual"]
    assert np.atleast_3d(found.curves) == pytest.approx(np.moveaxis(expected, 0, -1), abs=1e-6)
    assert found.mean.T.ravel() == pytest.approx(expected.mean(axis=1).ravel(), abs=1e-6)
    assert feature == 1 or found.values.tolist() == ["ash", "elm", "oak"]


def test_test_points_take_no_part():
    testing = experiment_with(VALUES).testing
    first, second = (mllab.feature_importance("knn", table(y), test=testing) for y in (VALUES, VALUES + 9 * testing))
    assert np.array_equal(first.rises, second.rises)


def test_the_study_shows_pythons_numbers_and_a_click_leads_to_the_dependence():
    experiment = experiment_with(LABELS)
    bars, curves = figures(experiment, "Feature importance")
    found = mllab.feature_importance("knn", table(LABELS))
    assert bars.numbers["rise in error"] == pytest.approx(found.mean[found.ranking])
    assert [name for _, name in bars.y_ticks] == ["<b>size", "kind", "noise"]
    assert curves.x_label == "<b>size"
    clicked = bars.handle.dragged({"class": "some"}, np.array([0, bars.y_ticks[1][0]]))
    curves = figures(experiment, "Feature importance", **clicked)[1]
    assert (curves.y_label, [name for _, name in curves.x_ticks]) == ("probability of some", ["ash", "elm", "oak"])
    expected = mllab.partial_dependence("knn", table(LABELS), feature="kind").mean[:, 2]
    assert curves.numbers["mean probability of some"] == pytest.approx(expected)


def test_the_picked_objects_curve_passes_through_its_own_answer():
    experiment = experiment_with(VALUES)
    row = int(np.flatnonzero(experiment.testing)[0])
    (figure,) = figures(experiment, "Partial dependence", picked=row, feature="<b>size")
    bold = next(mark for mark in figure.marks if isinstance(mark, Line) and mark.ink == "ink")
    answer = mllab.run("knn", table(VALUES), scale="standard").predictions[row]
    assert np.interp(COLUMNS["<b>size"][row], *bold.points.T) == pytest.approx(answer)


def test_a_mean_that_is_summed_in_blocks_and_interrupted_is_that_of_all_the_objects(monkeypatch):
    monkeypatch.setattr("mllab.base.blocks._BLOCK", 20_000)
    monkeypatch.setattr("mllab.scene.studies.service._BETWEEN_REPORTS", -1)
    experiment = experiment_with(VALUES)
    service = StudyService()
    for share in (0.3, 0.92):
        assert (
            next(each for each in reports(experiment, "Feature importance", service=service) if each.done > share).done
            < 1
        )
    bars, curves = figures(experiment, "Feature importance", service=service)
    assert bars.numbers["rise in squared error"][0] == mllab.feature_importance("knn", table(VALUES)).mean[1]
    expected = mllab.partial_dependence("knn", table(VALUES), feature="<b>size").mean
    assert curves.numbers["mean predicted y"] == pytest.approx(expected)


@pytest.mark.parametrize("study", ["Feature importance", "Partial dependence"])
def test_columns_that_the_model_does_not_see_are_told_of(study):
    experiment = experiment_with(LABELS)
    narrow = with_features(experiment.points, ["noise", "kind"], 0)
    narrow = replace(narrow, spare={**narrow.spare, "empty": np.full(120, np.nan)})
    assert "only 2 of the 3 columns" in figures(replace(experiment, points=narrow), study)[0].caption
    assert "columns" not in figures(replace(experiment, points=with_every_column(narrow, 0)), study)[0].caption


def test_constant_and_empty_columns_matter_not_and_all_of_many_are_exported():
    columns = {f"c{j}": np.ones(120) for j in range(14)} | {"empty": np.full(120, np.nan), "size": COLUMNS["<b>size"]}
    experiment = experiment_with(VALUES, "tree", columns)
    experiment = experiment.with_preparation(replace(experiment.preparation, gaps="mean"))
    bars, curves = figures(experiment, "Feature importance", feature="c3")
    assert bars.caption.startswith("The top 12 of 16")
    assert (bars.numbers["rise in squared error"] != 0).tolist() == [True] + [False] * 15
    assert curves.numbers["c3"].tolist() == [1]
    assert "only gaps" in list(reports(experiment, "Partial dependence", feature="empty"))[-1].notice


def test_what_has_no_meaning_is_refused_plainly():
    with pytest.raises(mllab.InputError, match="needs a target"):
        mllab.feature_importance("kmeans", COLUMNS)
    with pytest.raises(mllab.InputError, match="needs a target"):
        mllab.partial_dependence("kmeans", COLUMNS, feature="kind")
    with pytest.raises(mllab.InputError, match="cannot be shuffled"):
        mllab.feature_importance("knn", table(VALUES), folds="loo")
    with pytest.raises(mllab.InputError, match="no feature 'age'"):
        mllab.partial_dependence("knn", table(VALUES), feature="age")


@pytest.mark.parametrize(
    ("y", "titles"),
    [
        (LABELS, ["Confusion", "Importance", "Margins"]),
        (VALUES, ["Predicted against true", "Importance", "Residual plot"]),
    ],
)
def test_a_wide_model_opens_on_views_that_judge_it_and_a_bar_goes_on_the_canvas(y, titles):
    experiment = experiment_with(y)
    shown = dict(served(experiment)[Panels].shown)
    assert list(shown) == titles
    bars = shown["Importance"]
    assert bars.numbers["feature"].tolist() == ["<b>size", "kind", "noise"]
    turned = bars.handle.dragged(experiment, np.array([0, bars.y_ticks[1][0]])).points
    assert (turned.axis_names, turned.feature_names) == (("kind", "noise"), tuple(COLUMNS))


def test_the_command_line_writes_each_studys_numbers(tmp_path, capsys):
    source = tmp_path / "trees.csv"
    rows = zip(*COLUMNS.values(), RNG.normal(size=120), VALUES, strict=True)
    source.write_text("\n".join(["noise,size,kind,age,price", *(",".join(map(str, row)) for row in rows)]))
    output = tmp_path / "out.csv"

    def render(*options):
        return main(["render", str(source), "--method", "knn", "-o", str(output), "--study", *options])

    data = mllab.load(source)
    assert render("feature importance") == 0
    written = np.loadtxt(output, delimiter=",", skiprows=1, usecols=1)
    assert written == pytest.approx(np.sort(mllab.feature_importance("knn", data).mean)[::-1])
    assert render("partial dependence", "--choose", "feature=size") == 0
    written = np.loadtxt(output, delimiter=",", skiprows=1, usecols=1)
    assert written == pytest.approx(mllab.partial_dependence("knn", data, feature="size").mean)
    assert render("partial dependence", "--choose", "feature=sise") != 0
    assert "noise, size, age" in capsys.readouterr().err


def test_of_many_texts_a_few_are_named_in_full_and_all_are_exported():
    towns = np.array([f"town {k:02}" for k in VALUES.argsort().argsort() // 10])
    (figure,) = figures(experiment_with(VALUES, "tree", {"town": towns}), "Partial dependence")
    assert figure.x_ticks == [(k, f"town {k:02}") for k in range(1, 12, 2)]
    assert figure.caption.endswith("town 11 is highest and town 00 lowest")
    assert len(figure.numbers["town"]) == 12
