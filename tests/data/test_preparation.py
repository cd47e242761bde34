"""Each step against scikit-learn or SciPy, and the promise that test rows take no part in fitting it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.decomposition import PCA
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, MinMaxScaler, OneHotEncoder, StandardScaler
from support import experiment_of, finished, generated, served, show_everything

import mllab
from mllab.data.classics import CLASSICS
from mllab.data.column_edits import best_pair, columns_of, numeric_columns, on_principal_plane, showing, with_features
from mllab.data.preparation import Preparation
from mllab.evaluation.experiment import experiment_on
from mllab.figures.marks import Dots
from mllab.files.opening import classic_workspace
from mllab.scene.messages import CLASS_SHADES, Backdrop, Picture
from mllab.tables.point_cells import cell_text, with_cell

RNG, KNN = np.random.default_rng(0), mllab.method("knn")
X = RNG.lognormal(size=(120, 4)) @ RNG.uniform(0.1, 1, (4, 4)) * [1, 10, 100, 0.1]
Y = (X[:, 0] > np.median(X[:, 0])).astype(int)
GAPPED = np.where(RNG.random(X.shape) < 0.05, np.nan, X)
COLOURS = RNG.choice(["red", "green", "blue"], 120)
STEPS = [
    *({"scale": scale} for scale in ("standard", "minmax", "rank", "log")),
    *({"gaps": gaps} for gaps in ("mean", "median")),
    {"bins": 3},
    {"outliers": True, "fence": 0.2},
    {"select": 1},
    {"components": 1},
    {"one_hot": False},
]


def run_on(features, **steps):
    return finished(experiment_of(KNN, features, Y, preparation=Preparation(**steps)))


def table(**steps):
    columns = {
        "a": GAPPED[:, 0],
        "b": GAPPED[:, 1],
        "c": X[:, 2],
        "colour": COLOURS,
        "kind": np.array(["no", "yes"])[Y],
    }
    experiment = experiment_on(mllab.dataset(columns, "kind"), KNN)
    return replace(experiment, preparation=Preparation(**steps))


@pytest.mark.parametrize(
    ("steps", "oracle", "features"),
    [
        ({"scale": "standard"}, StandardScaler(), X),
        ({"scale": "minmax"}, MinMaxScaler(), X),
        ({"scale": "log"}, make_pipeline(FunctionTransformer(np.log), StandardScaler()), X),
        ({"gaps": "mean"}, SimpleImputer(), GAPPED),
        (
            {"gaps": "median", "scale": "minmax"},
            make_pipeline(SimpleImputer(strategy="median"), MinMaxScaler()),
            GAPPED,
        ),
    ],
)
def test_scaling_and_filling(steps, oracle, features):
    run = run_on(features, **steps)
    assert np.allclose(run.X, oracle.fit(features[run.training]).transform(features))


def test_ranks_bins_and_components():
    tied = run_on(X.round(), scale="rank")
    assert np.allclose(tied.sample.X, (rankdata(X.round()[tied.training], axis=0) - 1) / (len(tied.sample) - 1))
    binned = run_on(X, bins=4)
    oracle = KBinsDiscretizer(4, encode="ordinal", quantile_method="linear").fit(X[binned.training])
    assert np.array_equal(rankdata(binned.X, "dense", axis=0) - 1, oracle.transform(X))
    assert np.allclose(binned.sample.X.mean(axis=0), X[binned.training].mean(axis=0))
    reduced = run_on(X, scale="standard", components=2)
    expected = make_pipeline(StandardScaler(), PCA(2)).fit(X[reduced.training]).transform(X)
    assert np.allclose(reduced.X * np.sign(reduced.X[0] * expected[0]), expected)


def test_text_is_one_hot_coded_and_left_unscaled():
    experiment = table(scale="standard")
    run = finished(replace(experiment, points=with_features(experiment.points, ["c", "colour"], 0)))
    assert run.sample.feature_names == ("c", "[colour is blue]", "[colour is green]", "[colour is red]")
    assert np.array_equal(run.X[:, 1:], OneHotEncoder().fit_transform(COLOURS[:, None]).toarray())


def test_outliers_are_those_beyond_tukeys_fences_and_are_ringed():
    run = run_on(X[:, :2], outliers=True)
    low, high = np.percentile(X[run.training, :2], [25, 75], axis=0)
    beyond = (np.abs(X[:, :2] - (low + high) / 2) > 2 * (high - low)).any(axis=1)
    assert np.array_equal(run.sample.rows, np.flatnonzero(run.training & ~beyond))
    (rings,) = (
        mark for mark in served(run.experiment)[Picture].marks if isinstance(mark, Dots) and mark.ink == "truth"
    )
    assert np.array_equal(rings.points, X[run.training & beyond, :2])


def test_selection_and_the_best_pair_find_the_features_that_matter():
    (moons, y), noise = generated("moons", 200), np.random.default_rng(1).normal(size=(200, 5))
    wide = np.hstack([noise[:, :3], moons, noise[:, 3:]])
    run = finished(experiment_of(KNN, wide, y, preparation=Preparation(select=2)))
    oracle = SequentialFeatureSelector(KNeighborsClassifier(10), n_features_to_select=2).fit(wide, y)
    assert np.array_equal(run.X, oracle.transform(wide))
    # Neither feature of XOR tells anything alone.
    xor, y = generated("xor", 200)
    hidden = experiment_of(KNN, np.hstack([noise, xor]), y)
    assert best_pair(hidden.points, hidden.training) == ["x₆", "x₇"]


@pytest.mark.parametrize("steps", STEPS, ids=str)
def test_a_step_ignores_the_test_rows_and_shows_on_the_canvas(steps):
    plain, experiment = (
        replace(each, points=with_features(each.points, ["a", "b", "colour"], 0)) for each in (table(), table(**steps))
    )
    spoiled = np.where(experiment.testing[:, None], experiment.points.X * [50, -3, 0], experiment.points.X)
    other = replace(experiment, points=replace(experiment.points, X=spoiled))
    assert np.array_equal(finished(other).sample.X, finished(experiment).sample.X)
    assert not np.array_equal(served(plain)[Backdrop].shades, served(experiment)[Backdrop].shades)
    assert not show_everything(experiment).notice


@pytest.mark.parametrize("view", ["slice", "text axis", "principal"])
def test_the_canvas_shows_the_whole_models_answers_on_its_plane(view):
    experiment = table(scale="log", gaps="mean")
    points = showing(experiment.points, ["colour" if view == "text axis" else "c", "a"], 0)
    if view == "principal":
        points = on_principal_plane(points, experiment.training, experiment.preparation)
        numbers = np.nan_to_num(points.X - np.nanmean(points.X[experiment.training], axis=0))
        expected = make_pipeline(StandardScaler(), PCA(2)).fit(numbers[experiment.training]).transform(numbers)
        assert np.allclose(np.abs(points.places), np.abs(expected))
    experiment = replace(experiment, points=points)
    backdrop, run = served(experiment)[Backdrop], finished(experiment)
    cells = np.stack(np.meshgrid(np.arange(90), np.arange(70)), axis=-1).reshape(-1, 2)
    places = backdrop.window.low + (cells + 0.5) / (90, 70) * backdrop.window.size
    objects = points.placed(np.tile(experiment.typical, (len(places), 1)), places)
    assert np.allclose(points.projection.places(objects), places, atol=1 if view == "text axis" else 1e-9)
    answers = run.timeline.last.scores(run.sample.prepare(objects)).argmax(axis=1)
    assert np.array_equal((backdrop.shades.ravel() - 1) // CLASS_SHADES, answers)


def test_edits_follow_the_rows_through_every_change_of_columns():
    experiment = table()
    points = with_features(experiment.points, ["c", "b"], 0).moved(7, np.array([1.5, 2.5]))
    points = with_cell(points.without(np.arange(120) < 2).added(np.array([[9.0, 8.0]]), 1), 0, "colour", " Pink ")
    turned = replace(experiment, points=points).with_target("c", mllab.method("knn", task="regress"))
    back = turned.with_target("kind", KNN).points
    assert (cell_text(back, 0, "colour"), cell_text(back, 118, "colour"), cell_text(back, 118, "kind")) == (
        "Pink",
        "",
        "yes",
    )
    assert columns_of(back)["c"].tolist() == [*X[2:7, 2], 1.5, *X[8:, 2], 9]
    assert np.array_equal(back.y[:-1], Y[2:])


@pytest.mark.parametrize(
    ("text", "words"), [("1,234", "ambiguous"), ("abc", "not a number"), ("1e999", "not a number")]
)
def test_a_doubtful_cell_is_refused(text, words):
    with pytest.raises(mllab.InputError, match=words):
        with_cell(table().points, 0, "a", text)


def test_a_wide_model_keeps_its_features_through_another_task_and_a_start_does_not_outlive_its_units():
    wide = classic_workspace(CLASSICS["penguins"], mllab.method("rules", start=(0, 0, 1, 1))).experiment
    assert wide.with_preparation(Preparation()).method.start == ()
    wide = wide.with_columns(with_features(wide.points, numeric_columns(wide.points), 0))
    turned = wide.with_target(None, mllab.method("knn", task="regress"))
    assert (wide.method.start, turned.points.target_name) == ((), "body_mass_g")
    assert set(turned.with_target(None, KNN).points.feature_names) == set(wide.points.feature_names)


def test_typed_labels_are_read_as_a_files_are():
    points = classic_workspace(CLASSICS["wine"], KNN).experiment.points
    for row, text in enumerate(["2.0", "?", "NA", "4"]):
        points = with_cell(points, row, "cultivar", text)
    assert (points.classes, points.y[:4].tolist()) == ((1, 2, 3, 4), [1, -1, -1, 3])


def test_guesses_that_would_lose_rows_or_columns(tmp_path):
    def loaded(rows, **options):
        (tmp_path / "a.csv").write_text("\n".join(rows))
        return mllab.load(tmp_path / "a.csv", **options)

    assert len(loaded(["a,b,ion", *(f"{k / 3},{k / 7},{['K', 'Ca', 'Na'][k % 3]}" for k in range(12))]).X) == 12
    assert loaded(["x,y", *(f"{k * 3 % 7},{k * 7 % 4}" for k in range(30))], task="cluster").feature_names == ("x", "y")
    assert loaded(["a,b,part", *(f"{k / 3},{k / 7},{['train', 'test'][k % 2]}" for k in range(12))]).y is None
    with pytest.raises(mllab.InputError, match="Line 5 has a quote"):
        loaded(["a,b,note", *(f"{k / 3},{k / 7}," + ('"' if k in (3, 8) else "n") for k in range(12))])
