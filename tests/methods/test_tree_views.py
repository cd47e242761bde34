from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.stats import entropy
from support import experiment_of, finished, generated

import mllab
from mllab.figures.figure import Focus
from mllab.figures.marks import Line, Text
from mllab.model.view import model_view

X = np.random.default_rng(0).normal(size=(70, 4)).round(1) * [1, 10, 100, 1] + [0, 0, 500, 0]
VALUES = X[:, 0] + np.sin(X[:, 1] / 5) + X[:, 3] ** 2
CLASSES = np.digitize(VALUES, [0.3, 1.5])
IMPURITIES = {
    "gini": lambda y: np.mean(y[:, None] != y),
    "entropy": lambda y: entropy(np.bincount(y), base=2),
    "variance": np.var,
}


def grown(impurity, classes=3, **settings):
    settings |= {"task": "regress"} if impurity == "variance" else {"criterion": impurity}
    y = VALUES if impurity == "variance" else np.minimum(CLASSES, classes - 1)
    run = finished(experiment_of(mllab.method("tree", **settings), X, y, standardise=True))
    return run.timeline.last


def objects_in(model, node):
    return np.array([node in model.tree.path(x) for x in model.sample.X])


def texts_of(figure):
    return [mark.text for mark in figure.marks if isinstance(mark, Text)]


@pytest.mark.parametrize("min_leaf", [1, 4])
@pytest.mark.parametrize("impurity", IMPURITIES)
def test_the_gains_equal_brute_force_and_the_chosen_one_is_the_highest(impurity, min_leaf):
    last = grown(impurity, max_depth=3, min_leaf=min_leaf)
    measure, sample = IMPURITIES[impurity], last.sample
    for step, node in enumerate(last.history, start=1):
        inside = objects_in(last, node)
        y, wanted = sample.y[inside], []
        for column in X[sample.rows[inside]].T:
            for threshold in map(np.mean, pairwise(np.unique(column))):
                sides = y[column <= threshold], y[column > threshold]
                if min(map(len, sides)) >= min_leaf:
                    wanted.append((threshold, measure(y) - sum(len(side) * measure(side) for side in sides) / len(y)))
        figure = model_view(last.at_step(step)).panels()["Split gain"](Focus())
        assert np.allclose(np.column_stack([figure.numbers["threshold"], figure.numbers["gain"]]), wanted)
        assert figure.numbers["gain"].max() * len(y) / len(sample) == pytest.approx(last.grown.gain[node])
        (chosen,) = (text for text in texts_of(figure) if text.startswith("Chosen"))
        assert chosen.split(": ")[1].split(" gains")[0] in model_view(last.at_step(step)).describe_step()
        pointed_at = model_view(last).panels()["Split gain"](Focus(part=node))
        assert np.array_equal(pointed_at.numbers["gain"], figure.numbers["gain"])


@pytest.mark.parametrize("impurity", IMPURITIES)
def test_every_card_has_its_question_counts_and_impurity(impurity):
    model = grown(impurity, max_depth=2)
    figure = model_view(model).panels()["Tree"](Focus())
    assert figure.numbers["node"].tolist() == list(range(len(model.tree.left)))
    assert sum(text.endswith("?") for text in texts_of(figure)) == model.splits
    written = [float(text.split()[1]) for text in texts_of(figure) if text.lower().startswith(impurity)]
    answers = [model.sample.y[objects_in(model, node)] for node in figure.numbers["node"]]
    assert written == pytest.approx([IMPURITIES[impurity](y) for y in answers], rel=0.05, abs=1e-3)
    if model.sample.classes:
        counts = [int(text) for text in texts_of(figure) if text.isdigit()]
        assert counts == np.ravel([np.bincount(y, minlength=3) for y in answers]).tolist()


@pytest.mark.parametrize(("aspect", "height"), [(2.6, 74), (0.8, 420), (1.4, 420)])
def test_a_large_tree_folds_round_the_latest_split_or_the_probe_and_no_cards_overlap(aspect, height):
    points, y = generated("spirals", 300, noise=0.5)
    last = mllab.method("tree", max_depth=30).fit(points, y).model
    for step, spot in [(last.step // 2, None), (last.step, None), *((last.step, x) for x in last.sample.X[:4])]:
        model = last.at_step(step)
        figure = model_view(model).panels()["Tree"](Focus(spot, aspect=aspect, height=height))
        shown = figure.numbers["node"]
        assert (2 * step if spot is None else model.tree.path(spot)[-1]) in shown
        hidden = step + 1 - np.count_nonzero(model.tree.left[shown] < 0)
        assert f": {hidden} leaves" in figure.caption
        cards = [mark.points[[0, 2]] for mark in figure.marks if isinstance(mark, Line) and len(mark.points) == 6]
        assert len(cards) == len(shown)
        assert all((low >= figure.window.low).all() and (high <= figure.window.high).all() for low, high in cards)
        assert not any((a[0] < b[1]).all() and (b[0] < a[1]).all() for a, b in combinations(cards, 2))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("impurity", IMPURITIES)
def test_a_worked_step_comes_to_the_change_in_mean_impurity(impurity, classes):
    last = grown(impurity, classes, pruning=0.06)
    assert last.step > last.splits
    y, totals, leaves = last.sample.y, [], []
    for step in range(last.step + 1):
        leaf = last.at_step(step).tree.leaves(last.sample.X)
        totals.append(sum(np.mean(leaf == v) * IMPURITIES[impurity](y[leaf == v]) for v in set(leaf)))
        leaves.append(len(set(leaf)))
    outcomes = [model_view(last.at_step(step)).worked_step(Focus()).outcome[0] for step in range(last.step + 1)]
    assert np.allclose(outcomes, [totals[0], *(-np.diff(totals) / np.diff(leaves))])
    assert np.allclose(outcomes[1 : last.splits + 1], last.grown.gain[last.history[: last.splits]])
    assert max(outcomes[last.splits + 1 :]) <= 0.06
