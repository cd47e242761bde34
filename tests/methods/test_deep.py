"""Boltzmann machines, the belief net and the autoencoder."""

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from support import generated, served, show_everything, slopes, timeline_of

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Code, Figure, Focus
from mllab.model.method import Change
from mllab.model.view import model_view
from mllab.scene.messages import Panels
from mllab.schools.connectionism.boltzmann import BoltzmannMachine


def states(units):
    return np.array(list(product((0.0, 1.0), repeat=units)))


def log_likelihoods(table, gaussian, visible):
    """By enumeration: with Gaussian units, each hidden state is a component of a mixture."""
    W, b, c, hidden = table[1:, 1:], table[1:, 0], table[0, 1:], states(table.shape[1] - 1)
    means = b + hidden @ W.T
    if gaussian:
        shares = hidden @ c + (means**2).sum(axis=1) / 2
        normals = -((visible[:, None] - means) ** 2 + np.log(2 * np.pi)).sum(axis=2) / 2
        return logsumexp(normals + shares, axis=1) - logsumexp(shares)
    return logsumexp(visible @ means.T + hidden @ c, axis=1) - logsumexp(states(len(b)) @ means.T + hidden @ c)


@pytest.mark.parametrize("gaussian", [True, False])
def test_a_long_chain_gives_the_gradient_of_the_exact_likelihood(gaussian):
    rng = np.random.default_rng(0)
    machine = BoltzmannMachine(0.6 * rng.normal(size=(4, 3)), gaussian)
    visible = rng.normal(size=(5, 3)) if gaussian else states(3)[[1, 1, 3, 5, 7]]
    assert np.ptp(machine.free_energy(visible) + log_likelihoods(machine.table, gaussian, visible)) < 1e-12
    exact = slopes(lambda flat: log_likelihoods(flat.reshape(4, 3), gaussian, visible).mean(), machine.table.ravel())
    assert np.abs(exact).max() > 0.3
    assert np.allclose(machine.contrastive_divergence(visible.repeat(6000, axis=0), 12, rng).ravel(), exact, atol=0.02)


def test_pretraining_raises_each_machines_likelihood_and_sets_the_layers():
    X, y = generated("mixture", 300)
    last = mllab.method("belief_net", hidden=(8, 5), epochs=1).fit(X, y).model
    visible, machines = last.inputs(X), last.pretraining[-1].machines
    one_gaussian = multivariate_normal(visible.mean(axis=0), np.cov(visible.T)).logpdf(visible).mean()
    assert log_likelihoods(machines[0].table, True, visible).mean() > one_gaussian
    codes = 1.0 * (np.random.default_rng(0).random((300, 8)) < machines[0].up(visible))
    early, late = (log_likelihoods(last.pretraining[t].machines[1].table, False, codes).mean() for t in (20, 39))
    assert late > early + 0.2
    layers = list(last.problem.layers(last.at_step(40).weights, visible))
    assert np.allclose(layers[1], machines[1].up(machines[0].up(visible)))


def test_pretraining_ignores_labels_and_gives_no_answer():
    X, y = generated("moons", 60)
    method = mllab.method("belief_net", pretraining=3, epochs=2)
    whole, partly = method.fit(X, y).model, method.fit(X, [*(1 - y[:40]), *[None] * 20]).model
    assert np.array_equal(whole.at_step(6).weights, partly.at_step(6).weights)
    assert np.isnan(whole.at_step(6).scores(X)).all()
    assert np.isfinite(whole.at_step(7).scores(X)).all()


@pytest.mark.parametrize(("id", "before"), [("belief_net", 40), ("autoencoder", 0)])
def test_epochs_are_replayed_and_a_rate_changes_at_its_epoch(id, before):
    X, y = generated("moons", 40)
    settings = {"task": "classify", "hidden": (40, 40), "batch": 20}
    stop = Change(before + 70, "rate", 1e-15)
    long = timeline_of(mllab.method(id, epochs=80, changes=(stop,), **settings), X, y)
    epoch = max(set(range(1, 70)) - set(long.last.trail.steps - before))
    short = mllab.method(id, epochs=epoch, **settings).fit(X, y).model
    assert np.array_equal(long.at(before + epoch).weights, short.weights)
    assert not np.allclose(long.at(stop.step - 1).weights, long.last.weights)
    assert np.allclose(long.at(stop.step).weights, long.last.weights)


@pytest.mark.parametrize(
    ("id", "settings", "advice"),
    [
        ("belief_net", {"pretraining_rate": 50}, "Lower the pretraining rate"),
        ("belief_net", {"hidden": (256, 256), "pretraining": 1000}, "Lower the pretraining"),
        ("autoencoder", {"optimiser": "sgd", "rate": 10}, "Lower the learning rate"),
    ],
)
def test_settings_that_cannot_work(id, settings, advice):
    with pytest.raises(mllab.InputError, match=advice):
        mllab.method(id, **settings).fit(*generated("moons", 60))


@pytest.mark.parametrize("code", [1, 2])
def test_a_linear_autoencoder_spans_the_principal_subspace(code):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 4)) * [3, 2, 1, 0.5] @ np.linalg.qr(rng.normal(size=(4, 4)))[0] + 50
    settings = {"activation": "identity", "hidden": (4,), "tau": 0, "batch": 80, "epochs": 1000}
    restored = mllab.method("autoencoder", components=code, **settings).fit(X).reconstruct(X)
    mean = X.mean(axis=0)
    axes = np.linalg.svd(X - mean)[2][:code]
    assert np.allclose(restored, mean + (X - mean) @ axes.T @ axes, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["half circle", "S"])
def test_the_defaults_follow_a_curve(shape, seed):
    rng = np.random.default_rng(seed)
    t = rng.uniform(-1, 1, 500) * np.pi * (1.5 if shape == "S" else 0.5)
    X = np.column_stack([np.sin(t), (np.cos(t) - 1) * (np.sign(t) if shape == "S" else 1)])
    X += rng.normal(size=X.shape) / 20
    model, fresh = mllab.method("autoencoder").fit(X[:300], seed=seed), X[300:]
    best_line = np.linalg.eigvalsh(np.cov(fresh.T))[0]
    assert model.predict(fresh).shape == (200, 1)
    assert ((model.reconstruct(fresh) - fresh) ** 2).sum(axis=1).mean() < best_line / 10


def test_the_predicting_autoencoder_learns_to_restore_unlabelled_objects():
    X, y = generated("blobs", 60)
    far, method = X[:30] * [1, -1] + [0, 6], mllab.method("autoencoder", task="classify")
    with_them, without = method.fit(np.vstack([X, far]), [*y, *[None] * 30]), method.fit(X, y)
    assert with_them.model.coder.costs(far).mean() < without.model.coder.costs(far).mean() / 20


@pytest.mark.parametrize("components", [1, 2])
def test_every_view_of_a_code_can_be_drawn(components):
    method = mllab.method("autoencoder", components=components, epochs=20)
    assert show_everything(Experiment(Recipe(generator="bow", size=50).points(), method)).sentence.startswith(
        "Epoch 20"
    )


@pytest.mark.parametrize("task", ["reduce", "classify"])
def test_the_objects_at_their_codes_and_the_source_code_are_two_panels(task):
    method = mllab.method("autoencoder", task=task, components=2, epochs=2)
    X, y = generated("moons", 40)
    model = method.fit(X, y if task == "classify" else None).model
    coder = model.coder if task == "classify" else model
    assert np.allclose(model_view(model).panels()["Code space"](Focus()).spots.points, coder.scores(X))
    experiment = Experiment(Recipe(generator="moons" if task == "classify" else "bow", size=40).points(), method)
    shown = dict(served(experiment, panels=("Code space", "Code"))[Panels].shown)
    assert isinstance(shown["Code space"], Figure)
    assert isinstance(shown["Code"], Code)
