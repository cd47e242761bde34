import numpy as np
import pytest
from scipy.stats import pearsonr

import mllab
from mllab.data.dataset import Dataset
from mllab.evaluation.experiment import experiment_on
from mllab.figures.marks import Dots, Text
from mllab.scene.feature_pairs import correlations_figure, scatter_matrix


def table(X, y, task="classify", features=2):
    columns = {f"f{j}": column for j, column in enumerate(X.T)}
    names = tuple(columns)[:features]
    spare = {name: column for name, column in columns.items() if name not in names}
    return experiment_on(Dataset(X[:, :features], y, names, "y", spare=spare), mllab.method("tree", task=task))


def names_of(figure):
    return [text.split()[0] for _, text in figure.y_ticks]


def test_correlations_agree_with_scipy_on_the_rows_that_both_columns_have():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)) @ rng.normal(size=(4, 4)) * [1, 1e-9, 1e9, 1] + [1e7, 0, 0, 0]
    y = np.where(X[:, 3] > 0, 8, rng.choice([3, 4], 200))
    X[rng.random(X.shape) < 0.2] = np.nan
    X = np.column_stack([X, np.full(200, 0.1), np.full(200, np.nan)])
    figure = correlations_figure(table(X, y).points)
    columns = {f"f{j}": X[:, j] for j in range(4)} | {"y": y.astype(float)}
    names = names_of(figure)
    written = {tuple(mark.points[0]): mark.text for mark in figure.marks if isinstance(mark, Text)}
    for a, first in columns.items():
        for b, second in columns.items():
            both = ~np.isnan(first + second)
            r = pearsonr(first[both], second[both]).statistic
            assert figure.numbers[a][names.index(b)] == pytest.approx(r, abs=1e-7)
            if a != b:
                text = written[names.index(a) + 0.5, len(names) - names.index(b) - 0.5]
                assert float(text.replace("−", "-")) == pytest.approx(r, abs=0.005)
    assert np.isnan([figure.numbers["f4"], figure.numbers["f5"]]).all()


def test_a_wide_table_shows_its_most_telling_columns_and_says_so():
    X = np.random.default_rng(1).normal(size=(80, 1000))
    points = table(X, np.where(X[:, 777] > 0, "yes", "no")).points
    for figure in (correlations_figure(points), scatter_matrix(points)):
        assert names_of(figure)[0] == "f777"
        assert "Of 1,000 numeric columns" in figure.caption
    assert "y = yes" in correlations_figure(points).numbers


@pytest.mark.parametrize("size", [100, 20_000])
def test_a_lone_row_of_a_rare_class_is_drawn_in_its_place(size):
    X = np.random.default_rng(2).random((size, 2))
    X[:, 1] = X[:, 0]
    X[7] = [2, -1]
    X[8, 0] = np.nan
    y = np.where(np.arange(size) == 7, "rare", "common")
    experiment = table(X, y)
    figure = scatter_matrix(experiment.points)
    (rare,) = (m for m in figure.marks if isinstance(m, Dots) and m.ink == experiment.points.classes.index("rare"))
    # It has the greatest f0 and the least f1.
    expected = [[0.94, 0.06], [1.06, 1.94]] if names_of(figure)[0] == "f0" else [[0.06, 0.94], [1.94, 1.06]]
    assert np.allclose(rare.points, expected, atol=0.03)
    assert ("All 20,000 rows are binned" in figure.caption) == (size > 100)


@pytest.mark.parametrize("draw", [correlations_figure, scatter_matrix])
@pytest.mark.parametrize("features", [1, 2, 4])
def test_a_click_puts_the_pair_on_the_canvas_and_moves_no_cell(draw, features):
    X = np.random.default_rng(3).normal(size=(50, 4))
    experiment = table(X, X @ [1, 2, 3, 4], "regress", features)
    figure = draw(experiment.points)
    names = names_of(figure)
    press = np.array([2.5, len(names) - 0.5])
    changed = figure.handle.grabbed(press).dragged(experiment, press - 1)
    assert changed.points.axis_names == (names[2], names[0])
    assert len(changed.points.feature_names) == max(features, 2)
    assert names_of(draw(changed.points)) == names
    on_diagonal = figure.handle.dragged(changed, np.array([1.5, len(names) - 1.5]))
    assert on_diagonal.points.axis_names == (names[1], names[0])


def test_one_column_or_no_row_makes_no_matrix():
    experiment = table(np.arange(6.0)[:, None], np.arange(6) % 2, features=1)
    assert scatter_matrix(experiment.points).handle is None
    assert names_of(correlations_figure(experiment.points)) == ["f0", "y"]
    for draw in (correlations_figure, scatter_matrix):
        assert draw(experiment.emptied().points).handle is None


def test_the_bins_hold_every_row_that_has_both_values():
    X = np.random.default_rng(4).normal(size=(5000, 2))
    X[:30, 1] = np.nan
    numbers = scatter_matrix(table(X, (X[:, 0] > 0) * 1).points).numbers
    ranges = [(np.nanmin(column), np.nanmax(column)) for column in X.T]
    counts, edges, _ = np.histogram2d(*X[30:].T, bins=40, range=ranges)
    assert np.array_equal(numbers["rows"], counts[counts > 0])
    assert np.allclose(numbers["middle across"], (edges[:-1] + np.diff(edges) / 2)[np.nonzero(counts)[0]])
