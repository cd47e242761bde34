"""The methods' own views give right numbers on a table of three classes, in the table's own units."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine

import mllab
from mllab.data.scaling import Scaler
from mllab.figures.figure import Focus
from mllab.figures.marks import Area, Text
from mllab.model.view import model_view
from mllab.schools.evolutionism.gallery import WINNER, Candidate, gallery

X, y = load_wine(return_X_y=True)
LARGE = {"height": 560, "aspect": 1.5}


def drawn(model, title, **focus):
    return model_view(model).panels()[title](Focus(**focus))


def texts(figure):
    return [mark.text for mark in figure.marks if isinstance(mark, Text)]


def gini(labels):
    return 1 - ((np.bincount(labels) / len(labels)) ** 2).sum()


def test_likeness_works_out_every_class_in_a_narrow_panel():
    model = mllab.method("eca", system="subsets", length=1, epsilon=0.5).fit(X, y).model
    votes = (np.abs(X - X[70]) < 0.5 * X.std(axis=0)).sum(axis=1)
    written = texts(drawn(model, "Likeness", spot=X[70], height=400, aspect=0.8))
    assert written[::2] == [f"{votes[y == k].sum()}/{(y == k).sum()}" for k in range(3)]
    assert np.allclose(np.array(written[1::2], float), [votes[y == k].mean() for k in range(3)], rtol=0.005)


def test_votes_grow_to_fill_a_large_panel_and_keep_every_rule():
    model = mllab.method("rules", rules=6).fit(X, y).model
    large = drawn(model, "Votes", spot=X[70], **LARGE)
    small = drawn(model, "Votes", spot=X[70], height=200)
    assert min(mark.zoom for mark in large.marks if isinstance(mark, Text)) > 1.3
    assert {mark.zoom for mark in small.marks if isinstance(mark, Text)} == {1}
    assert set(large.spots.numbers) == set(range(6))
    totals = np.bincount(large.numbers["class"].astype(int), large.numbers["vote here"], 3)
    assert np.allclose(totals, model.scores(X[70:71])[0])


def test_split_gain_at_a_pruning_step_shows_the_split_that_goes():
    model = mllab.method("tree", pruning=0.03).fit(X, y).model
    assert model.step > model.splits
    node = model.history[model.step - 1]
    inside = model.tree.leaves(X) == node
    yes = X[inside, model.grown.feature[node]] <= model.grown.threshold[node]
    labels = y[inside]
    gain = gini(labels) - yes.mean() * gini(labels[yes]) - (1 - yes.mean()) * gini(labels[~yes])
    (label,) = (text for text in texts(drawn(model, "Split gain", **LARGE)) if text.startswith("Pruned"))
    assert float(label.split()[-1]) == pytest.approx(gain, rel=0.005)


def test_koras_candidates_count_the_right_and_the_wrong():
    model = mllab.method("kora", rules=2).fit(X, y).model
    rule = model.rules[-1]
    covered = y[((rule.low < X) & (rule.high >= X)).all(axis=1)]
    counts = re.match(r"(\d+) right, (\d+) wrong", texts(drawn(model, "Candidates", **LARGE))[1])
    assert tuple(map(int, counts.groups())) == ((covered == rule.label).sum(), (covered != rule.label).sum())


def test_a_genetic_search_maps_its_candidates_along_the_winners_features():
    model = (
        mllab.method("genetic_search", generations=3)
        .fit(np.c_[np.arange(len(X)) % 7, X[:, 4] % 2, X[:, [0, 6]]], y)
        .model
    )
    assert list(model.structure) == [2, 3]
    places = drawn(model, "Candidates", **LARGE).spots.points[: len(X)]
    assert np.allclose([np.corrcoef(places[:, axis], X[:, j])[0, 1] for axis, j in enumerate((0, 6))], 1)


def test_a_tie_in_a_candidates_map_goes_to_the_first_class():
    sample = mllab.method("tree").fit(X, y).model.sample
    tied = Candidate(WINNER, "", 0, 0, lambda X: np.tile([0.2, 0.4, 0.4], (len(X), 1)))
    areas = [mark for mark in gallery(sample, [tied], "cost", "", Focus()).marks if isinstance(mark, Area)]
    assert [area.ink for area in areas if len(area.points)] == [1]


def test_low_genomes_write_nothing_over_the_genes():
    model = mllab.method("genetic_search", generations=2).fit(X, y).model
    figure = drawn(model, "Genomes", height=60)
    assert not texts(figure)
    assert "least cost wins" in figure.caption


def test_a_steps_sentence_and_split_gain_name_the_same_fall():
    model = mllab.method("tree").fit(X, y).model.at_step(2)
    (label,) = (text for text in texts(drawn(model, "Split gain", **LARGE)) if text.startswith("Chosen"))
    assert f"Their impurity falls by {label.split()[-1]}," in model_view(model).describe_step()


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_written_threshold_parts_the_objects_as_the_true_one_does(scale):
    """Tenths from 10 to 20 have midpoints of four digits, and a midpoint of two may be a third to within dust."""
    values = np.arange(100, 200) / 10
    scaler = Scaler.standard(values[:, None]) if scale == "standard" else Scaler(np.zeros(1), np.ones(1), "")
    scaled = scaler.apply(values[:, None])
    sample = replace(mllab.method("tree").fit(scaled, np.arange(100) % 2).model.sample, scaler=scaler)
    column = scaled[:, 0]
    for threshold in [*(column[1:] + column[:-1]) / 2, *(column[2:] + column[:-2]) / 2]:
        assert np.array_equal(values <= float(sample.threshold_text(0, threshold)), column <= threshold)


@pytest.mark.parametrize("title", ["Hidden space", "Layer by layer"])
def test_a_networks_pictures_export_each_objects_class(title):
    model = mllab.method("belief_net", epochs=1, pretraining=1).fit(X, y).model
    assert np.array_equal(drawn(model, title).numbers["class"].astype(int), y)
