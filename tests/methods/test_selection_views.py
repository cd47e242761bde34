"""GMDH and the genetic methods work out their steps, and show whom they rejected."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from support import experiment_of, finished, generated

import mllab
from mllab.figures.figure import Focus
from mllab.figures.marks import Line, Text
from mllab.model.view import model_view
from mllab.optimisers.evolution import ELITE, NO_PARENT

DATA = [("classify", "moons"), ("classify", "mixture"), ("classify", "wide"), ("regress", "sine"), ("regress", "wide")]
SMALL = {"population": 10, "generations": 4}


def timeline(name, task, data, **settings):
    if data == "wide":
        X = np.random.default_rng(0).normal(size=(60, 4)) * [1, 30, 0.1, 5] + 100
        y = 50 * (X[:, 0] - 100) + X[:, 1]
        y = (y > 100).astype(int) if task == "classify" else y
    else:
        X, y = generated(data, 60, noise=0.4)
    method = mllab.method(name, task=task, **settings)
    return finished(experiment_of(method, X, y, standardise=data == "wide", held_out=0)).timeline


def figure(model, title, **focus):
    return model_view(model).panels()[title](Focus(**focus))


@pytest.mark.parametrize("form", ["multilayer", "combinatorial"])
@pytest.mark.parametrize("criterion", ["regularity", "cross_validation", "consistency", "noise_immunity"])
@pytest.mark.parametrize(("task", "data"), DATA)
def test_a_worked_layer_comes_to_the_winners_criterion(task, data, criterion, form):
    run = timeline("gmdh", task, data, criterion=criterion, form=form, layers=3)
    assert model_view(run.at(0)).worked_step(Focus()) is None
    for model in map(run.at, (1, 2, 3)):
        spot = model.sample.X[5]
        output = model.scores(spot[None]).argmax() if data == "mixture" else 0
        winner = model.surviving[output][max(model.surviving[output])]
        board = model_view(model).worked_step(Focus(spot, picked=5))
        assert board.outcome == pytest.approx(winner.outer * model.target_scaler.unit[0] ** 2, rel=1e-5, abs=1e-9)
        assert "object 6" in board.equations[1].words


def test_the_overfitted_polynomial_is_the_one_with_all_terms():
    model = timeline("gmdh", "regress", "polynomial", form="combinatorial", degree=6).last
    x, y, control = model.sample.X[:, 0], model.sample.y, model.control
    squares = (np.polyval(np.polyfit(x[~control], y[~control], 6), x) - y) ** 2
    winners = (model.scores(model.sample.X)[:, 0] - y) ** 2
    drawn = figure(model, "Candidates")
    assert drawn.numbers["verdict"].tolist() == ["Winner", "Overfitted", *["Rejected"] * 4]
    assert drawn.numbers["learning error"][:2] == pytest.approx([winners[~control].mean(), squares[~control].mean()])
    assert drawn.numbers["control error"][:2] == pytest.approx([winners[control].mean(), squares[control].mean()], 1e-4)
    assert "Overfitted: layer 6" in [mark.text for mark in drawn.marks if isinstance(mark, Text)]

    # The dots of the second picture give the scale at which its curve is drawn.
    dots = drawn.spots.points[len(x) :]
    curve = next(mark.points for mark in drawn.marks if isinstance(mark, Line) and mark.ink == "fourth")
    curve = curve[np.isfinite(curve[:, 0])]
    xs, ys = (np.polyval(np.polyfit(dots[:, j], true, 1), curve[:, j]) for j, true in enumerate((x, y)))
    assert ys == pytest.approx(np.polyval(np.polyfit(x[~control], y[~control], 6), xs), abs=1e-3)

    selection = figure(model, "Selection").numbers
    assert np.bincount(selection["layer"]).tolist() == [0, 6, 15, 20, 15, 6, 1]
    assert selection["kept"].sum() == 6


@pytest.mark.parametrize(
    ("name", "settings", "task", "data"),
    [
        (name, settings, task, data)
        for name, settings in [
            ("symbolic", {}),
            ("genetic_rules", {}),
            ("genetic_search", {}),
            ("genetic_search", {"criterion": "regularity"}),
            ("genetic_search", {"subject": "layers", "epochs": 5}),
        ]
        for task, data in DATA
        if task == "classify" or name != "genetic_rules"
    ],
)
def test_a_worked_generation_comes_to_the_least_cost(name, settings, task, data):
    run = timeline(name, task, data, **SMALL, **settings)
    for model in map(run.at, range(run.last.step + 1)):
        board = model_view(model).worked_step(Focus())
        cost = model.generation.costs[0]
        assert board.outcome == pytest.approx(cost, abs=1e-6)
        assert float(board.equations[2].result) == pytest.approx(cost, rel=1e-3)
        if model.step and cost < model.history[model.step - 1].costs[0] - 1e-9:
            assert board.equations[3].words == "The former champion"
            assert float(board.equations[3].result) == pytest.approx(model.history[model.step - 1].costs[0], rel=1e-3)


@pytest.mark.parametrize("name", ["symbolic", "genetic_rules"])
def test_the_overfitted_individual_errs_least_and_is_larger(name):
    model = timeline(name, "classify", "moons", price=0.03, generations=10).last
    shown = figure(model, "Candidates").numbers
    assert shown["verdict"][:2].tolist() == ["Winner", "Overfitted"]
    assert shown["learning error"][1] == min(generation.errors.min() for generation in model.history)
    assert shown["cost"].argmin() == 0
    view = model_view(model)
    assert view.overfitted().size > model.generation.sizes[0]
    X = model.sample.X
    assert np.array_equal(view.scores_of(model.generation.genomes[0], X), model.scores(X), equal_nan=True)
    assert not np.array_equal(view.scores_of(view.overfitted().genome, X), model.scores(X), equal_nan=True)


def test_no_loser_is_called_overfitted_where_size_is_free():
    model = timeline("genetic_rules", "classify", "moons", price=0, **SMALL).last
    assert figure(model, "Candidates").numbers["verdict"][:2].tolist() == ["Winner", "Runner-up"]


def test_a_searchs_learning_error_is_that_on_the_half_that_was_fitted():
    model = timeline("genetic_search", "regress", "wide", criterion="regularity", **SMALL).last
    X, y, learning = model.sample.X[:, model.structure], model.sample.y, ~model.species.control
    answers = KNeighborsRegressor(5).fit(X[learning], y[learning]).predict(X[learning])
    expected = np.mean((answers - y[learning]) ** 2) / y.var()
    assert figure(model, "Candidates").numbers["learning error"][0] == pytest.approx(expected)


def test_without_mutation_every_gene_comes_from_a_recorded_parent():
    run = timeline("genetic_search", "classify", "needles", mutation=0, **SMALL)
    before, now = run.last.history[:2]
    born = now.parents[:, 0] != NO_PARENT
    assert np.count_nonzero(~born) == ELITE
    for place in np.flatnonzero(born).tolist():
        genes = figure(run.at(1), "Breeding", part=place).numbers
        assert np.array_equal(genes["child"], now.genomes[place])
        assert ((genes["child"] == genes["mother"]) | (genes["child"] == genes.get("father", genes["mother"]))).all()
    chart = figure(run.at(0), "Genomes")
    assert chart.numbers["children"].tolist() == [(now.parents == rank).any(axis=1).sum() for rank in range(10)]
    assert np.array_equal(chart.numbers["cost"], before.costs)
    assert set(run.last.sample.feature_names) <= {name for _, name in chart.y_ticks}
