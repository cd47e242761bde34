"""k-means under the Manhattan metric."""

import numpy as np
import pytest
from blackboard import board
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples
from support import generated, served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.clusters import silhouettes
from mllab.evaluation.experiment import Experiment
from mllab.figures.marks import Bounds
from mllab.model.view import model_view
from mllab.scene.messages import Panels

K_MEDIANS = mllab.method("kmeans", metric="manhattan", seeding="random")


def test_cells_criterion_and_silhouettes_are_those_of_the_metric():
    X, _ = generated("stripes", 80)
    fitted = K_MEDIANS.fit(X)
    model = fitted.model
    distances = cdist(X, model.centres, "cityblock")
    assert np.array_equal(fitted.predict(X), distances.argmin(axis=1))
    assert model.criterion == pytest.approx(distances.min(axis=1).sum())
    assert np.allclose(silhouettes(model, X, np.arange(80)), silhouette_samples(X, model.members, metric="manhattan"))
    xs = np.linspace(-3, 3, 31)
    grid = np.stack(np.meshgrid(xs, xs), axis=-1).reshape(-1, 2)
    assert np.allclose(-model.grid_scores(xs, xs).reshape(3, -1), cdist(model.centres, grid, "cityblock"))
    for j in range(3):
        own = X[model.members == j]
        places = np.stack(np.meshgrid(*own.T), axis=-1).reshape(-1, 2)
        assert distances[model.members == j, j].sum() == pytest.approx(cdist(own, places, "cityblock").sum(0).min())


def test_a_stray_does_not_move_a_median():
    X = [[0, 0], [1, 2], [2, 1], [3, 3], [1000, 1000]]
    assert K_MEDIANS.changed("k", 1).fit(X).model.centres.tolist() == [[2, 2]]


def test_every_step_is_worked_out_and_none_raises_the_criterion():
    X, _ = generated("stripes", 61)
    last = K_MEDIANS.fit(X).model
    models = [last.at_step(step) for step in range(1, last.step + 1)]
    assert len(models) > 4
    assert np.all(np.diff([model.criterion for model in models]) < 1e-9)
    for model in models:
        for i in 0, 20, 60:
            j = model.members[i]
            assert np.allclose(board(model, picked=i).outcome, j if model.state.after_e_step else model.centres[j])


def test_a_drawn_way_is_as_long_as_the_distance():
    X, _ = generated("stripes", 40)
    model = K_MEDIANS.fit(X).model
    way = model_view(model).explain(X[0], Bounds.around(X)).marks[-1].points
    assert np.nansum(np.linalg.norm(np.diff(way, axis=0), axis=1)) == pytest.approx(model.costs(X[:1])[0])


def test_the_elbow_is_in_manhattan_distances():
    points = Recipe(generator="three_groups", size=60).points()
    shown = dict(
        served(Experiment(points, K_MEDIANS, held_out=0), panels=("Elbow", "Criterion", "Clusters"))[Panels].shown
    )
    assert shown["Elbow"].y_label == "distance"
    by_hand = np.abs(points.X - np.median(points.X, axis=0)).sum(axis=1).mean()
    assert shown["Elbow"].numbers["train"][0] == pytest.approx(by_hand, rel=0.1)
    assert shown["Criterion"].y_label == "sum of distances"
