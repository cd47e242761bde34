"""The worked steps of the similarity methods come to the model's own answer, or to its next state."""

import numpy as np
import pytest
from blackboard import board, check_opening
from support import generated

import mllab
from mllab.base.scores import margins
from mllab.criteria.kernels import WINDOW_KERNELS
from mllab.figures.figure import Focus
from mllab.model.view import model_view

RNG = np.random.default_rng(0)
WIDE = RNG.normal(size=(45, 12)) * 40 + 300
CLASSES = {"two": generated("moons", 50), "three": generated("mixture", 60), "wide": (WIDE, np.arange(45) % 3)}
VALUES = {"curve": generated("sine", 40), "wide values": (WIDE, WIDE[:, 0] - WIDE[:, 1])}
DATA = CLASSES | VALUES


def fitted(id, data, **settings):
    task = "regress" if data in VALUES else "classify"
    return mllab.method(id, task=task, **settings).fit(*DATA[data]).model


def spots(model):
    X = model.sample.X
    return [X.mean(axis=0), X[3], X[3] + 30 * X.std(axis=0)]


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("weights", ["uniform", "rank", "distance"])
def test_nearest_neighbours(data, weights):
    for metric in ({"p": 1}, {"p": 2}, {"p": 3}, {"metric": "chebyshev"}):
        model = fitted("knn", data, weights=weights, k=4, **metric)
        for x in spots(model):
            assert np.allclose(board(model, x).outcome, model.scores(x[None])[0])


@pytest.mark.parametrize("width", ["fixed", "variable"])
@pytest.mark.parametrize("kernel", WINDOW_KERNELS)
def test_parzen(kernel, width):
    models = [fitted("parzen", data, kernel=kernel, width=width, k=3) for data in DATA]
    density = mllab.method("parzen", task="density", kernel=kernel, width=width)
    models += [density.fit(X).model for X, _ in CLASSES.values()]
    for model in models:
        for x in spots(model):
            assert np.allclose(board(model, x).outcome, model.scores(x[None])[0], equal_nan=True)


@pytest.mark.parametrize("data", CLASSES)
@pytest.mark.parametrize("kernel", ["gaussian", "quartic", "inverse"])
def test_potentials(data, kernel):
    last = fitted("potentials", data, kernel=kernel, corrections=25, keep_best=False)
    for step in range(1, last.step + 1):
        model = last.at_step(step)
        i = model.history[step - 1].charged
        objects, charges = model.charges
        margin = margins(model.field(model.sample.X), model.sample.y)[i]
        assert np.allclose(board(model).outcome, [charges[objects == i].item(), margin])


def test_potentials_return_to_the_best():
    model = mllab.method("potentials", h=3, corrections=40).fit(*generated("xor", 60, label_noise=0.3)).model
    assert board(model).outcome.item() == model.corrections_made < model.step


@pytest.mark.parametrize("data", CLASSES)
def test_prototypes(data):
    last = fitted("prototypes", data, noise=-1)
    X, y = last.sample.X, last.sample.y
    assert last.step > last.sample.outputs
    for step in range(1, last.step + 1):
        if step <= last.sample.outputs:
            margin = last.typicality[y == step - 1].max()
        else:
            margin = margins(last.at_step(step - 1).scores(X), y).min()
        assert np.allclose(board(last.at_step(step)).outcome, margin)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("settings", [{"kernel": "linear", "C": 0.01}, {"kernel": "poly"}, {}, {"margin": "hard"}])
def test_support_vector_machine(data, settings):
    last = fitted("svm", data, **settings)
    for step in {1, 2, 3, last.step // 2, last.step}:
        machine = next(each for each in last.machines if each.count >= step)
        beta = machine.variables_at(step)[machine.pairs[step]]
        assert np.allclose(board(last.at_step(step)).outcome, beta if data in VALUES else np.abs(beta))


def test_the_optimum_is_announced_only_when_every_machine_is_there():
    last = fitted("svm", "three")
    sentences = [model_view(last.at_step(step)).describe_step() for step in range(last.step + 1)]
    assert [step for step, sentence in enumerate(sentences) if "is the optimum" in sentence] == [last.step]


@pytest.mark.parametrize("data", CLASSES)
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_one_class_machine(data, kernel):
    last = mllab.method("svdd", kernel=kernel, nu=0.2).fit(DATA[data][0]).model
    for step in {1, 2, last.step // 2, last.step}:
        model = last.at_step(step)
        assert np.allclose(board(model).outcome, model.alphas[model.updates.pairs[step]])


@pytest.mark.parametrize("data", CLASSES)
def test_k_means(data):
    last = mllab.method("kmeans", k=5, restarts=2).fit(DATA[data][0]).model
    for model in map(last.at_step, range(last.step + 1)):
        if not model.state.step:
            assert model_view(model).worked_step(Focus()) is None
            continue
        for picked in (0, 30):
            cluster = model.members[picked]
            expected = cluster if model.state.after_e_step else model.centres[cluster]
            assert np.allclose(board(model, picked=picked).outcome, expected)


@pytest.mark.parametrize("id", ["knn", "parzen", "potentials", "prototypes", "svm", "svdd", "kmeans"])
def test_a_method_opens_on_its_showcase_with_a_worked_step(id):
    check_opening(id)


def test_k_means_works_out_an_object_that_changes_its_cluster():
    X = generated("blobs", 80)[0]
    model = mllab.method("kmeans", k=2, start=(-3, -1, -2, -1)).fit(X).model.at_step(3)
    i = int(board(model).heading.removeprefix("Assign object ").partition(",")[0]) - 1
    assert model.members[i] != model.at_step(1).members[i]
