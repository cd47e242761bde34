from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from mllab.data.column_summary import rows_in_bins, summarise
from mllab.data.points import Points
from mllab.figures.marks import Area, Dots, Text
from mllab.scene.feature_pairs import scatter_matrix
from mllab.scene.summary import Sheet, bins_in_words, summary_figure, summary_numbers

NONE = np.arange(0)


def table():
    X = np.array([[0.3, 1], [0.1, 1], [np.nan, 2], [0.7, 4], [0.3, 4]])
    points = Points.from_arrays(X, ["a", "b", "a", "b", None], classify=True, gaps=True)
    spare = {"tree": np.array([0, 1, 1, np.nan, 1]), "same": np.full(5, 2.5), "void": np.full(5, np.nan)}
    return replace(points, spare=spare, levels={"tree": ("elm", "oak")})


def test_each_column_has_its_kind_range_gaps_and_counts_by_class():
    target, real, whole, text, same, void = columns = summarise(table(), np.array([0, 1]))
    assert [each.kind for each in columns] == ["classes", "real", "integer", "text", "real", "empty"]
    assert [each.role for each in columns] == ["target", "feature", "feature", "unused", "unused", "unused"]
    assert [each.gaps for each in columns] == [1, 1, 0, 1, 0, 5]
    assert (real.low, real.high, same.labels, void.counts.size) == (0.1, 0.7, ("2.5",), 0)
    assert target.counts.tolist() == [[2, 0], [0, 2], [0, 0]]
    assert whole.counts.tolist() == [[1, 1, 0, 0], [1, 0, 0, 1], [0, 0, 0, 1]]
    assert text.chosen.tolist() == [[1, 0], [0, 1], [0, 0]]
    assert bins_in_words(columns, 3, 1, 1) == "tree = oak: 3 rows (class a: 1, class b: 1)."
    assert summary_figure(columns, Sheet(6, 800, 200), 5).legend == [
        ("class a: 2", 0),
        ("class b: 2", 1),
        ("no class: 1", "muted"),
    ]
    numbers = summary_numbers(columns)
    assert numbers["rows of b"][numbers["column"] == "tree"].tolist() == [0, 1]
    assert "void" in numbers["column"]


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 0), (1e90, 0), (1, 1e15), (1, -1e9), (1e-310, 0)])
def test_the_bins_count_every_row_once_and_a_range_finds_the_rows_that_it_counts(scale, shift):
    values = np.random.default_rng(0).normal(size=500) * scale + shift
    points = Points.from_arrays(values[:, None], None, classify=False)
    (column,) = summarise(points, NONE)
    assert column.counts.sum() == 500
    assert column.counts[0].tolist() == np.histogram(values, column.edges)[0].tolist()
    for place, count in enumerate(column.counts[0]):
        assert len(rows_in_bins(points, column, place, place)) == count


@pytest.mark.parametrize("rows", [10, 3000])
def test_the_scatter_matrix_rings_the_chosen_rows_where_they_are_drawn(rows):
    X = np.random.default_rng(0).random((rows, 2))
    X[:2] = [[2, -1], [np.nan, 0.5]]
    figure = scatter_matrix(Points.from_arrays(X, None, classify=False, gaps=True), chosen=np.arange(2))
    *dots, rings = [mark.points for mark in figure.marks if isinstance(mark, Dots)]
    assert np.allclose(rings, [[0.93, 0.07], [1.07, 1.93]], atol=0.03)
    assert all(np.isclose(np.concatenate(dots), place).all(axis=1).any() for place in rings)


def test_a_value_on_an_edge_opens_its_bin():
    values = np.array([float(Decimal(tenths) / 10) for tenths in range(1, 25)] * 10)
    (column,) = summarise(Points.from_arrays(values[:, None], None, classify=False), NONE)
    assert column.counts[0].tolist() == [10] * 24


def test_a_table_without_rows_has_a_summary():
    points = table()
    columns = summarise(points.without(np.ones(5, dtype=bool)), NONE)
    assert summary_figure(columns, Sheet(6, 800, 200), 0).caption == "0 rows, 6 columns."


def test_scrolling_reaches_every_column_and_says_which_are_shown():
    points = Points.from_arrays(np.random.default_rng(0).normal(size=(5, 100)), None, classify=False)
    columns = summarise(points, NONE)
    whole = Sheet(100, 760, 200)
    sheets = [replace(whole, first_line=line) for line in range(whole.lines - whole.lines_on_view + 1)]
    figures = [summary_figure(columns, sheet, 5) for sheet in sheets]
    texts = {mark.text for figure in figures for mark in figure.marks if isinstance(mark, Text)}
    assert texts >= set(points.feature_names)
    assert figures[1].caption == "5 rows, 100 columns, of which 7 to 18 are shown."


def test_one_outlier_among_many_rows_has_a_bar_that_can_be_seen():
    values = np.append(np.zeros(9999), 5)
    columns = summarise(Points.from_arrays(values[:, None], None, classify=False), NONE)
    (bars,) = [mark for mark in summary_figure(columns, Sheet(1, 300, 100), 1).marks if isinstance(mark, Area)]
    assert np.ptp(bars.points[-6:-1, 1]) == pytest.approx(2)


def test_a_narrow_range_far_from_zero_keeps_the_digits_that_differ():
    columns = summarise(Points.from_arrays([[2024.011], [2024.049]], None, classify=False), NONE)
    texts = {mark.text for mark in summary_figure(columns, Sheet(1, 200, 100), 2).marks if isinstance(mark, Text)}
    assert texts >= {"2024.011", "2024.049"}
