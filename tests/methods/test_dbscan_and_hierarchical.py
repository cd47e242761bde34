"""DBSCAN and agglomerative clustering against scikit-learn and SciPy, and noise wherever a clustering is shown."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from mllab.ui.canvas.scoreboard import _cluster_entries
from mllab.ui.cli import main
from scipy.cluster.hierarchy import linkage as scipy_linkage
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.data.labels import MOST_CLASSES
from mllab.data.preparation import AS_GIVEN
from mllab.evaluation.clusters import adjusted_rand, silhouettes
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.figures.figure import Focus
from mllab.files.tables import prediction_columns
from mllab.model.view import model_view
from mllab.scene.messages import CLASS_SHADES, NO_CLUSTER_YET, NOISE_INK, Panels, Picture, ViewState
from mllab.scene.plane import home_window
from mllab.scene.studies.service import STUDIES, StudyRequest, StudyService

LINKAGES = ("single", "complete", "average", "ward")
SHARED = Path(__file__).parents[3] / "shared" / "data"
BLOBS = Recipe(generator="three_groups", size=120).points().X


def awkward(seed):
    """Every other sample lies on a lattice, and so is full of ties and duplicates."""
    rng = np.random.default_rng(seed)
    shape = (70, 1 + seed % 3)
    return rng.integers(0, 12, shape).astype(float) if seed % 2 else 3 * rng.normal(size=shape)


def on(id, size=120, generator="three_groups", **settings):
    recipe = Recipe(generator=generator, size=size)
    return Experiment(recipe.points(), mllab.method(id, **settings), recipe=recipe, preparation=AS_GIVEN)


def check_dbscan(X, eps, least):
    fitted = mllab.method("dbscan", eps=eps, min_points=least).fit(X)
    theirs = DBSCAN(eps, min_samples=least).fit(X)
    assert np.array_equal(fitted.predict(X), theirs.labels_)
    assert np.array_equal(fitted.model.members, theirs.labels_)
    assert np.array_equal(np.sort(fitted.model.cores), theirs.core_sample_indices_)


def check_hierarchical(X, k, linkage):
    fitted = mllab.method("hierarchical", k=k, linkage=linkage).fit(X)
    assert adjusted_rand_score(fitted.predict(X), AgglomerativeClustering(k, linkage=linkage).fit_predict(X)) == 1
    assert fitted.model.tree.heights == pytest.approx(scipy_linkage(X, linkage)[:, 2], rel=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_the_partitions_are_scikit_learns(seed):
    for eps, least in ((1, 1), (1, 4), (2, 6), (3, 15), (0.3, 50)):
        check_dbscan(awkward(seed), eps, least)
    for linkage in LINKAGES:
        for k in (2, 7):
            check_hierarchical(awkward(seed), k, linkage)


@pytest.mark.skipif(not SHARED.exists(), reason="The public reference data is absent.")
@pytest.mark.parametrize(("name", "k"), [("jain", 2), ("spiral", 3), ("R15", 15)])
def test_the_partitions_of_reference_data_are_scikit_learns(name, k):
    X = np.loadtxt(SHARED / f"{name}.txt")[:, :2]
    for eps in (0.35, 0.5, 1, 2.5):
        check_dbscan(X, eps, 5)
    for linkage in LINKAGES:
        check_hierarchical(X, k, linkage)


def test_a_new_point_joins_the_nearest_cluster_in_reach_or_is_noise():
    fitted = mllab.method("dbscan", eps=1, min_points=3).fit([[0], [0.1], [0.2], [2], [2.1], [2.2], [9]])
    assert fitted.predict([[1.05], [1.15], [-1], [-1.01], [9]]).tolist() == [0, 1, 0, -1, -1]
    assert fitted.scores([[1.3], [9]]).tolist() == [[0, 1], [0, 0]]


def test_a_border_point_of_two_clusters_stays_with_the_first():
    X = np.array([[0], [0.1], [0.2], [0.5], [1.45], [2.1], [2.6], [2.7], [2.8]])
    check_dbscan(X, 1, 4)
    assert mllab.method("dbscan", eps=1, min_points=4).fit(X).predict([[1.45], [1.9]]).tolist() == [0, 1]


def test_the_automatic_radius_finds_many_small_clusters():
    rng = np.random.default_rng(0)
    groups = np.arange(25).repeat(12)
    X = 3.0 * np.column_stack(np.divmod(groups, 5)) + rng.normal(size=(300, 2)) / 5
    X[groups >= 10] += (5, 0)
    assert adjusted_rand(groups, mllab.method("dbscan").fit(X).predict(X)) > 0.95


def test_a_new_point_follows_its_nearest_training_point():
    fitted = mllab.method("hierarchical", k=2, linkage="single").fit([[0], [1], [2], [3], [6]])
    assert fitted.predict([[4.4], [4.6]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("generator", "least"), [("crescents", 0.95), ("rings", 0.95), ("five_groups", 0.95), ("three_groups", 0.7)]
)
def test_the_automatic_radius_finds_the_groups_in_any_units(generator, least):
    agreements = []
    for seed in range(5):
        X, groups = Recipe(generator=generator, seed=seed).grouped()
        plain, large = (mllab.method("dbscan").fit(each).predict(each) for each in (X, 1e4 * X))
        assert np.array_equal(plain, large)
        agreements.append(adjusted_rand(groups, plain))
    assert np.mean(agreements) > least


@pytest.mark.parametrize(("id", "most"), [("dbscan", "20,000"), ("hierarchical", "10,000")])
def test_too_many_points_are_refused(id, most):
    with pytest.raises(mllab.InputError, match=f"takes up to {most} training points"):
        mllab.method(id).fit(np.zeros((20_001, 2)))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_a_worked_merge_comes_to_its_height_and_a_merge_renumbers_one_cluster(linkage):
    last = mllab.method("hierarchical", linkage=linkage).fit(BLOBS).model
    for step in (1, 60, last.step - 1):
        model = last.at_step(step)
        assert model_view(model).worked_step(Focus()).outcome == pytest.approx([last.tree.heights[step - 1]])
        before = last.at_step(step - 1).members
        assert set(before[before != model.members]) == {model.clusters}


@pytest.mark.parametrize("id", ["dbscan", "hierarchical"])
def test_the_board_answers_a_new_point_as_the_model_does(id):
    fitted = mllab.method(id).fit(BLOBS)
    for x in np.random.default_rng(0).uniform(-3, 3, (20, 2)):
        assert model_view(fitted.model).worked_step(Focus(x)).outcome == fitted.predict([x])


def test_each_step_of_dbscan_answers_its_own_members():
    last = mllab.method("dbscan", eps=0.35).fit(BLOBS).model
    for step in range(last.step + 1):
        assert np.array_equal(last.at_step(step).assign(BLOBS), last.at_step(step).members)
    for step in (1, last.step // 2):
        assert model_view(last.at_step(step)).worked_step(Focus()).outcome == last.labels[last.all_cores[step - 1]]


def test_noise_is_no_cluster_to_the_silhouette_or_the_rand_index():
    fitted = mllab.method("dbscan", eps=0.35).fit(BLOBS)
    labels = fitted.predict(BLOBS)
    kept = labels >= 0
    values = silhouettes(fitted.model, BLOBS, np.arange(120))
    assert 5 < np.sum(~kept) < 100
    assert not values[~kept].any()
    assert values[kept] == pytest.approx(silhouette_samples(BLOBS[kept], labels[kept]))
    sides = (BLOBS[:, 0] > 0).astype(int)
    alone = np.where(kept, labels, 100 + np.arange(120))
    assert adjusted_rand(sides, labels) == pytest.approx(adjusted_rand_score(sides, alone))


def test_the_hierarchical_scoreboard_tells_the_silhouette():
    fitted = mllab.method("hierarchical").fit(BLOBS)
    assert 1 - fitted.model.costs(BLOBS) == pytest.approx(silhouette_samples(BLOBS, fitted.predict(BLOBS)))


def test_noise_reaches_the_canvas_the_export_and_the_adapter():
    experiment = on("dbscan", eps=0.35)
    training = experiment.training
    X = experiment.points.X[training]
    theirs = DBSCAN(0.35).fit_predict(X)
    replies = served(experiment, probe=(9, 9))
    picture = replies[Picture]
    assert np.array_equal(picture.memberships.inks[training] == NOISE_INK, theirs == -1)
    assert (picture.measure.short, picture.train_error) == ("noise", np.mean(theirs == -1))
    assert "hatched: noise" in picture.legend
    assert picture.callout[0].endswith("is noise.")
    assert _cluster_entries(picture.memberships)[-1].text == "noise"
    assert "Elbow" not in replies[Panels].offered
    start = served(replace(experiment, step=0))[Picture]
    assert (set(start.memberships.inks), start.measure.short) == ({NO_CLUSTER_YET}, "not reached")
    assert dict(prediction_columns(experiment))["cluster"][training].tolist() == theirs.tolist()
    assert np.array_equal(mllab.as_estimator("dbscan", eps=0.35).fit_predict(X), theirs)
    assert mllab.run(mllab.method("dbscan", eps=0.35), X).predict([[9, 9]]) == [-1]


@pytest.mark.parametrize(("eps", "least", "clusters"), [(1e-4, 5, 0), (50, 5, 1), (1e-4, 1, 300)])
def test_no_cluster_one_and_hundreds(eps, least, clusters):
    experiment = replace(on("dbscan", size=300, eps=eps, min_points=least), held_out=0)
    picture = served(experiment, panels=("k-distance", "Clusters", "Silhouette"), picked=0)[Picture]
    assert len(picture.memberships.palette) == clusters
    assert picture.memberships.inks.max() < MOST_CLASSES
    assert picture.backdrop.shades.max() <= MOST_CLASSES * CLASS_SHADES
    assert len(_cluster_entries(picture.memberships)) <= 6


@pytest.mark.parametrize(("id", "titles"), [("dbscan", ["Noise", "Best"]), ("hierarchical", ["Best"])])
def test_the_studies_run_and_show_no_elbow(id, titles):
    experiment = on(id, size=30)
    experiment = replace(experiment, compared=(experiment.method,))
    shown = {}
    for name, study in STUDIES.items():
        if "cluster" in study.tasks and not study.on_demand:
            request = StudyRequest(experiment, ViewState(home_window(experiment)), name, {"folds": "1"})
            *_, report = StudyService().serve(request)
            assert report.result.figures, (name, report.notice)
            shown[name] = [figure.title for figure in report.result.figures]
    assert shown["Complexity curve"] == ["Silhouette", *titles]


def test_the_command_line_counts_the_noise(tmp_path, capsys):
    np.savetxt(tmp_path / "a.csv", BLOBS, delimiter=",")
    options = [
        "--method",
        "dbscan",
        "--set",
        "eps=0.35",
        "--scale",
        "none",
        "--test",
        str(tmp_path / "a.csv"),
        "--json",
    ]
    assert main(["fit", str(tmp_path / "a.csv"), *options]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [report["noise"], *report["clusters"]] == np.bincount(DBSCAN(0.35).fit_predict(BLOBS) + 1).tolist()


def test_a_drag_sets_the_radius_and_the_cut():
    def dragged(experiment, title, height):
        figure = served(experiment, panels=(title,))[Panels].shown[0][1]
        return figure.handle.dragged(replace(experiment, step=3), np.array([5.0, height]))

    assert dragged(on("dbscan"), "k-distance", 0.3).method.eps == pytest.approx(0.3, abs=0.005)
    experiment = on("hierarchical")
    heights = Run(experiment).model_at_step().tree.heights
    moved = dragged(experiment, "Dendrogram", heights[-6:-4].mean())
    assert (moved.method.k, moved.step) == (6, None)
    assert dragged(experiment, "Dendrogram", 2 * heights[-1]).method.k == 1
