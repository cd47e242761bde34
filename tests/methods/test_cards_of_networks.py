"""Steps worked out by hand from the cards of Connectionism equal the lab's.

A formula is looked up by its LaTeX on the card, so a card that changes without its method fails too.
"""

import re
from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import expit, logsumexp, softmax
from support import experiment_of, served, slopes

import mllab
from mllab.model.view import method_view, weights_view
from mllab.scene.messages import Statement
from mllab.schools.common.remarks import card_for
from mllab.schools.connectionism.boltzmann import BoltzmannMachine

RNG = np.random.default_rng(0)
NEAR = RNG.normal(size=(12, 2))
FAR = NEAR * (40, 15) + (300, -80)
TWO, THREE = np.arange(12) % 2, np.arange(12) % 3
VALUES = NEAR @ (1, -0.5) + 0.4 * RNG.normal(size=12)

LOSSES = {
    r"\log_2(1+e^{-@})": lambda z, m: np.log2(1 + np.exp(-z)),
    r"}(1-@)_+": lambda z, m: np.maximum(1 - z, 0),
    r"}e^{-@}": lambda z, m: np.exp(-z),
    r"(1-@)^2": lambda z, m: (1 - z) ** 2,
    r"\frac{2}{1+e^{@}}": lambda z, m: 2 / (1 + np.exp(z)),
    r"\log_2(1+(1-@)_+^2)": lambda z, m: np.log2(1 + np.maximum(1 - z, 0) ** 2),
    r"}@^2": lambda z, m: z**2,
    r"}|@|": lambda z, m: abs(z),
    r"\max(-q@,(1-q)@)": lambda z, m: np.maximum(-m.quantile * z, (1 - m.quantile) * z),
    r"(|@|-\epsilon)_+": lambda z, m: np.maximum(abs(z) - m.epsilon, 0),
    r"\frac{1}{2}(@^2-(|@|-c)_+^2)": lambda z, m: (z**2 - np.maximum(abs(z) - m.c, 0) ** 2) / 2,
    r"\frac{c^2}{2}\ln(1+@^2/c^2)": lambda z, m: m.c**2 / 2 * np.log(1 + z**2 / m.c**2),
    r"b(1-e^{-@^2/b})": lambda z, m: m.b * (1 - np.exp(-(z**2) / m.b)),
}
PENALTIES = {
    r"{‖w‖}^2": lambda w, mu: w**2,
    r"\sum_j|w_j|": lambda w, mu: abs(w),
    r"\sum_j[w_j\ne0]": lambda w, mu: 1.0 * (w != 0),
    r"\sum_j(\mu|w_j|+w_j^2)": lambda w, mu: mu * abs(w) + w**2,
    r"\sum_j(2\mu|w_j|+(|w_j|-\mu)_+^2)": lambda w, mu: 2 * mu * abs(w) + np.maximum(abs(w) - mu, 0) ** 2,
    r"\sum_j\ln(\mu w_j^2+1)": lambda w, mu: np.log(mu * w**2 + 1),
}
RATES = {
    r"w-h\,": lambda t: 1,
    r"w-\frac{h}{\sqrt{1+t/100}}": lambda t: (1 + t / 100) ** -0.5,
    r"w-\frac{h}{1+t/100}": lambda t: 1 / (1 + t / 100),
}
ACTIVATIONS = {r"=\tanh(": np.tanh, r"=\mathrm{relu}(": lambda z: z * (z > 0), r"=\sigma(": expit, "=(W": lambda z: z}
OPTIMISERS = [
    {"optimiser": "gd", "schedule": "constant"},
    {"optimiser": "sgd", "schedule": "inverse", "batch": 3},
    {"optimiser": "momentum", "schedule": "inverse_sqrt", "batch": 3},
    {"optimiser": "adam", "schedule": "constant", "batch": 3},
]
every_optimiser = pytest.mark.parametrize("optimiser", OPTIMISERS, ids=lambda each: each["optimiser"])


class Student:
    """Has the card, the settings and the data, and may look at the lab's starting weights and batches."""

    def __init__(self, id, X, y, **settings):
        self.method = mllab.method(id, **settings)
        self.model = self.method.fit(X, y).model
        card = card_for(self.method, len(self.model.sample.classes), self.model.sample)
        self.card = " ".join([card.find, *card.criterion, card.note])

    def read(self, formulas):
        card = re.sub(r"M_i|M_\{i[yj]\}|\\varepsilon_i", "@", self.card).replace("L_i=", "}")
        (found,) = (formula for latex, formula in formulas.items() if latex in card)
        return found

    def scaled(self, symbol, values):
        said = re.search(rf"Here {symbol} is first centred, and divided by ([\d.]*\d)", self.card)
        return (values - values.mean(axis=0)) / float(said[1]) if said else values

    def losses(self, g, y):
        if r"\varepsilon_i=a(x_i)-y_i" in self.card:
            return self.read(LOSSES)(g[:, 0] - y, self.method)
        if r"M_i=y_i\,g(x_i)" in self.card:
            assert f"y is +1 for class {self.model.sample.classes[1]}" in self.card
            return self.read(LOSSES)(g[:, 0] * (2 * y - 1), self.method)
        margins = g[np.arange(len(y)), y, None] - g
        if r"\log_2\sum_y e^{-M_{iy}}" in self.card:
            return np.log2(np.exp(-margins).sum(axis=1))
        rivals = margins[np.arange(g.shape[1]) != y[:, None]].reshape(len(y), -1)
        if r"\sum_{y\ne y_i}" in self.card:
            return self.read(LOSSES)(rivals, self.method).sum(axis=1)
        assert r"\max_{y\ne y_i}" in self.card
        return self.read(LOSSES)(rivals.min(axis=1), self.method)

    def check_steps(self, Q, prox=None, first=0):
        """Q takes the weights, the batch and t. The card's numbers have four digits, which sets the tolerance."""
        method, descent = self.method, self.model.trail.descent
        start = w = self.model.at_step(first).weights
        batches, move, gradients = descent.batches(first, first + 3), 0, []
        assert (r"\mathrm{batch}" in self.card) == (method.optimiser != "gd")
        for t in range(3 * descent.stride):
            gradients.append(slopes(lambda each, t=t: Q(each, batches[t % len(batches)], t), w))
            factor, direction = method.rate * self.read(RATES)(t) * np.ones(len(w)), gradients[-1]
            if r"\overline{\nabla Q}/\sqrt{\overline{(\nabla Q)^2}}" in self.card.replace(r"_{\mathrm{batch}}", ""):
                assert "fading by γ and by 0.999" in self.card
                ages = np.arange(t, -1, -1)
                direction = np.average(gradients, axis=0, weights=method.momentum**ages)
                factor /= np.sqrt(np.average(np.square(gradients), axis=0, weights=0.999**ages)) + 1e-8
            moved = w - factor * direction + method.momentum * move * (r"+\gamma\,\Delta w" in self.card)
            if r"\mathrm{prox}" in self.card:
                moved = prox(moved, factor)
            w, move = moved, moved - w
        expected = self.model.at_step(first + 3).weights - start
        assert np.abs(expected).max() > 1e-3
        assert np.abs(w - start - expected).max() < 2e-3 * np.abs(expected).max()


def affine(w, F):
    matrix = w.reshape(1 + F.shape[1], -1)
    return matrix[0] + F @ matrix[1:]


def layers_of(w, sizes):
    """The matrices, and the weights that are left."""
    matrices = []
    for inputs, width in pairwise(sizes):
        matrix, w = np.split(w, [(1 + inputs) * width])
        matrices.append(matrix.reshape(-1, width))
    return matrices, w


def through(matrices, z, activation):
    for matrix in matrices[:-1]:
        z = activation(affine(matrix, z))
    return affine(matrices[-1], z)


def squares(matrices):
    return sum((matrix[1:] ** 2).sum() for matrix in matrices)


def bits(g, y):
    g = np.column_stack([0 * g, g]) if g.shape[1] == 1 else g
    return np.mean(logsumexp(g, axis=1) - g[np.arange(len(y)), y]) / np.log(2)


def unit_box(X):
    return 2 * (X - X.min(axis=0)) / np.ptp(X, axis=0) - 1


def quadratic_features(X):
    u, v = unit_box(X).T
    return np.column_stack([u, v, u * u, u * v, v * v])


def check_linear(y, F=NEAR, X=NEAR, **settings):
    outputs = 3 if y is THREE else 1
    start = np.random.default_rng(1).normal(size=(1 + F.shape[1]) * outputs) / 2
    task = "regress" if y is VALUES else "classify"
    student = Student("linear", X, y, task=task, start=start, tau=0.3, mu=0.4, rate=0.05, steps=3, **settings)
    penalty = student.read(PENALTIES)

    def Q(w, batch, t):
        own = 0 if "leaves the penalty to prox" in student.card else 0.3 * penalty(w[outputs:], 0.4).sum()
        return student.losses(affine(w, F[batch]), y[batch]).mean() + own

    def prox(u, factors):
        tried = np.arange(-200_000, 200_001) / 100_000
        costs = (tried - u[outputs:, None]) ** 2 / 2 + 0.3 * penalty(tried, 0.4) * factors[outputs:, None]
        return np.append(u[:outputs], tried[costs.argmin(axis=1)])

    student.check_steps(Q, prox)
    return student


@every_optimiser
@pytest.mark.parametrize("regulariser", ["l2", "l1", "l0", "elastic_net", "sfm", "rfm"])
def test_linear_with_each_penalty(optimiser, regulariser):
    check_linear(TWO, regulariser=regulariser, **optimiser)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "exponential", "quadratic", "sigmoid", "robust"])
def test_linear_with_each_loss_of_classes(loss):
    for y, multiclass in ((TWO, "auto"), (THREE, "auto"), (THREE, "rival_sum"), (THREE, "worst_rival")):
        check_linear(y, loss=loss, multiclass=multiclass, optimiser="gd")


@pytest.mark.parametrize("loss", ["quadratic", "absolute", "quantile", "epsilon", "huber", "cauchy", "meshalkin"])
def test_linear_with_each_loss_of_values(loss):
    check_linear(VALUES, loss=loss, optimiser="gd")


@pytest.mark.parametrize(
    ("features", "words", "functions"),
    [
        ("polynomial", "powers of u, up to degree 2", lambda u: [u, u**2]),
        ("chebyshev", "Chebyshev polynomials of u", lambda u: [u, 2 * u**2 - 1]),
        ("radial", "exp(−‖u − c‖² · 4/8), with 3", lambda u: [np.exp(-((u - c) ** 2) * 4 / 8) for c in (-1, 0, 1)]),
        ("sine", "sin and cos(kπu/2)", lambda u: [f(k * np.pi * u / 2) for k in (1, 2) for f in (np.sin, np.cos)]),
    ],
)
def test_linear_with_each_kind_of_features(features, words, functions):
    F = np.hstack(functions(unit_box(FAR[:, :1])))
    assert words in check_linear(VALUES, F, FAR[:, :1], features=features, degree=2, optimiser="gd").card


@pytest.mark.parametrize(("optimiser", "start"), [("exact", (0, 0, 0)), ("newton", (0.2, 0, 0)), ("newton", (3, 3, 3))])
def test_linear_takes_newtons_step_and_halves_it_if_it_must(optimiser, start):
    student, w = Student("linear", NEAR, TWO, optimiser=optimiser, start=start, tau=0.01), np.array(start, dtype=float)
    assert r"w\gets w-(\nabla^2Q)^{-1}\nabla Q" in student.card
    assert "halved" in student.card

    def Q(w):
        return student.losses(affine(w, NEAR), TWO).mean() + 0.01 * w[1:] @ w[1:]

    move = -np.linalg.solve(slopes(lambda each: slopes(Q, each, 1e-4), w, 1e-4), slopes(Q, w))
    while Q(w + move) >= Q(w):
        move /= 2
    assert np.allclose(student.model.at_step(1).weights, w + move, atol=1e-4)


@pytest.mark.parametrize("settings", [{"loss": "hinge"}, {"regulariser": "l1"}, {"regulariser": "l0"}])
def test_exact_shows_no_plain_newton_step_where_it_takes_none(settings):
    assert r"\gets" not in Student("linear", NEAR, TWO, **settings).card


@pytest.mark.parametrize(("X", "y", "hidden"), list(product([NEAR, FAR], [TWO, THREE], [0, 4])))
def test_perceptron(X, y, hidden):
    student = Student("perceptron", X, y, hidden=hidden, rate=0.5, corrections=3)
    model = student.model
    F = np.sign(affine(model.units, X)) if "random units' outputs, ±1" in student.card else student.scaled("x", X)
    before, i = model.at_step(1).weights, weights_view(model).objects_used(2, 2).item()
    g = affine(before, F)[i]
    if r"(w_0,w)\gets(w_0,w)+h\,y_i(1," in student.card:
        signs = np.array([2 * y[i] - 1])
    else:
        assert "best rival's weights move the other way" in student.card
        signs = np.eye(3)[y[i]] - np.eye(3)[np.where(np.arange(3) == y[i], -np.inf, g).argmax()]
    assert signs @ g <= 0
    assert np.allclose(model.at_step(2).weights - before, 0.5 * np.outer([1, *F[i]], signs).ravel(), rtol=1e-3)


@every_optimiser
@pytest.mark.parametrize(("X", "y", "degree", "loss"), [(FAR, TWO, 1, "logistic"), (NEAR, THREE, 2, "sigmoid")])
def test_ranking(optimiser, X, y, degree, loss):
    student = Student("ranking", X, y, degree=degree, loss=loss, tau=0.1, steps=3, rate=0.1, **optimiser)
    F = quadratic_features(X) if "f(u_j)-f(u_i)" in student.card else student.scaled("x", X)
    pairs = student.model.pairs
    assert sorted(map(tuple, pairs)) == [(i, j) for i in range(12) for j in range(12) if y[i] < y[j]]

    def Q(w, batch, t):
        (i, j), W = pairs[batch].T, w[1:].reshape(F.shape[1], -1).T
        weights = W[y[j]] - W[y[i]] if "w_{y_j}-w_{y_i}" in student.card else W
        return student.read(LOSSES)((weights * (F[j] - F[i])).sum(axis=1), None).mean() + 0.1 * (W**2).sum()

    student.check_steps(Q)


def scores_with_unlabelled(student, X):
    """The scores as a function of the weights. A radial model keeps its intercepts at zero."""
    if "Gaussian bumps" not in student.card:
        return lambda w: affine(w, quadratic_features(X) if "f(u)" in student.card else student.scaled("x", X))
    bumps = student.model.features
    F = softmax(-((X[:, None] - bumps.centres) ** 2).sum(axis=2) / (2 * bumps.width**2), axis=1)
    return lambda w: F @ w.reshape(1 + F.shape[1], -1)[1:]


@every_optimiser
@pytest.mark.parametrize(
    ("y", "settings"),
    [
        (TWO, {"centres": 4}),
        (THREE, {"features": "polynomial", "unlabelled_loss": "hat"}),
        (TWO, {"features": "polynomial", "degree": 2}),
    ],
)
def test_semi_supervised(optimiser, y, settings):
    partly, outputs = np.where(np.arange(12) < 6, y, None), 3 if y is THREE else 1
    start = np.random.default_rng(2).normal(
        size=len(mllab.method("semi_supervised", **settings).fit(FAR, partly).model.weights)
    )
    start[::outputs] += 1
    student = Student("semi_supervised", FAR, partly, start=start, steps=10, tau=0.1, **settings, **optimiser)
    scores, shares = scores_with_unlabelled(student, FAR), np.bincount(y[:6])[-outputs:] / 6
    unsure = student.read({"^2/20}": lambda d: np.exp(-(d**2) / 20), "|)_+": lambda d: np.maximum(1 - d, 0)})
    assert "λ grows evenly over 7 steps" in student.card

    def Q(w, batch, t):
        known, g = batch[batch < 6], scores(w)[batch[batch >= 6]]
        leads = abs(g[:, 0]) if outputs == 1 else np.diff(np.sort(g))[:, -1]
        chances = (expit(g) if outputs == 1 else softmax(g, axis=1)).mean(axis=0)
        D = (np.maximum(abs(chances - shares) - np.sqrt(shares * (1 - shares) / 6), 0) ** 2).sum()
        unlabelled = 5 * (t + 1) / 7 * (unsure(leads).mean() + 3 * D)
        return student.losses(scores(w)[known], y[known]).mean() + unlabelled + 0.1 * (w[outputs:] ** 2).sum()

    student.check_steps(Q)


@every_optimiser
@pytest.mark.parametrize("settings", [{"centres": 4}, {"features": "polynomial", "loss": "quadratic"}])
def test_pu(optimiser, settings):
    partly = np.array([1] * 4 + [0] * 2 + [None] * 6)
    student = Student("pu", FAR, partly, positive_weight=5, steps=3, tau=0.1, **settings, **optimiser)
    scores = scores_with_unlabelled(student, FAR)
    assert r"\frac{1}{C}(C_+\sum_{i\in P}L_i+C_-\sum_{i\notin P}L_i)" in student.card

    def Q(w, batch, t):
        losses = student.losses(scores(w)[batch], 1 * (batch < 4))
        return (5 * 4 * losses[batch < 4].mean() + 8 * losses[batch >= 4].mean()) / (5 * 4 + 8) + 0.1 * w[1:] @ w[1:]

    student.check_steps(Q)


@every_optimiser
@pytest.mark.parametrize(
    ("X", "y", "activation"), [(NEAR, TWO, "tanh"), (FAR, THREE, "sigmoid"), (FAR, 50 * VALUES + 900, "relu")]
)
def test_mlp(optimiser, X, y, activation):
    task = "classify" if y.dtype == int else "regress"
    student = Student("mlp", X, y, task=task, hidden=(3,), activation=activation, tau=0.1, epochs=3, **optimiser)
    X, y = student.scaled("x", X), student.scaled("y", y)
    assert "The last layer is linear" in student.card
    assert r"\tau{‖W‖}^2" in student.card

    def Q(w, batch, t):
        matrices = layers_of(w, (2, 3, 3 if y is THREE else 1))[0]
        g = through(matrices, X[batch], student.read(ACTIVATIONS))
        return student.losses(g, y[batch]).mean() + 0.1 * squares(matrices)

    student.check_steps(Q)


@every_optimiser
@pytest.mark.parametrize(("task", "activation"), [("reduce", "identity"), ("classify", "tanh")])
def test_autoencoder(optimiser, task, activation):
    settings = {"task": task, "activation": activation, "components": 1, "hidden": (2,), "tau": 0.1, "epochs": 3}
    student = Student("autoencoder", FAR, np.where(np.arange(12) < 6, THREE, None), **settings, **optimiser)
    X, squash, labelled = student.scaled("x", FAR), student.read(ACTIVATIONS), min(optimiser.get("batch", 6), 6)

    def Q(w, batch, t):
        f, w = layers_of(w, (2, 2, 1))
        P, w = layers_of(w, (1, 3) if task == "classify" else ())
        g, codes = layers_of(w, (1, 2, 2))[0], through(f, X, squash)
        known, restored = np.split(batch, [labelled * len(P)])
        total = ((through(g, codes, squash) - X)[restored] ** 2).sum(axis=1).mean() + 0.1 * squares([*f, *P, *g])
        return total + (3 * bits(affine(P[0], codes[known]), THREE[known]) if P else 0)

    student.check_steps(Q)


@every_optimiser
def test_belief_net_in_fine_tuning(optimiser):
    student = Student("belief_net", FAR, THREE, hidden=(3,), pretraining=2, epochs=3, tau=0.1, **optimiser)
    X = student.scaled("x", FAR)

    def Q(w, batch, t):
        matrices = layers_of(w, (2, 3, 3))[0]
        return bits(through(matrices, X[batch], expit), THREE[batch]) + 0.1 * squares(matrices)

    student.check_steps(Q, first=2)


@pytest.mark.parametrize("gibbs_steps", [1, 3])
def test_belief_net_in_pretraining(gibbs_steps):
    assert (
        r"\Delta W\gets0.8\,\Delta W+\eta\,(⟨vz^T⟩_0-⟨vz^T⟩_k)"
        in method_view(mllab.method("belief_net")).card(2).criterion
    )
    machine, v = BoltzmannMachine(np.random.default_rng(0).normal(size=(3, 4)), gaussian=True), NEAR[:8]
    coins, move = np.random.default_rng(5), 0
    for epoch, trained in enumerate(machine.trained(v, 2, 0.1, gibbs_steps, np.random.default_rng(5))):
        b, W = machine.table[1:, 0], machine.table[1:, 1:]
        dreamt = v[coins.permutation(8)]
        for _ in range(gibbs_steps):
            dreamt = b + (coins.random((8, 3)) < expit(affine(machine.layer, dreamt))) @ W.T + coins.normal(size=(8, 2))
        z, dreamt_z = expit(affine(machine.layer, v)), expit(affine(machine.layer, dreamt))
        first, last = ((x - v.mean(axis=0)).T @ (h - z.mean(axis=0)) / 8 for x, h in ((v, z), (dreamt, dreamt_z)))
        move = 0.8 * move + 0.1 * (1 - epoch / 2) * (first - last)
        assert np.allclose(trained.table[1:, 1:], W + move)
        machine = trained


@pytest.mark.parametrize(("centre", "whiten"), list(product([True, False], repeat=2)))
def test_pca(centre, whiten):
    student = Student("pca", FAR, None, centre=centre, whiten=whiten)
    X = FAR - FAR.mean(axis=0) * (r"U^{T}(x-\mu)" in student.card)
    mean_squares, axes = np.linalg.eigh(X.T @ X / 12)
    code = X @ axes[:, -1] / mean_squares[-1] ** (0.5 * (r"\Lambda^{-1/2}" in student.card))
    assert np.allclose(abs(student.model.scores(FAR)[:, 0]), abs(code))


def test_the_card_on_show_has_the_remarks_on_its_own_sample():
    near, far = (served(experiment_of(mllab.method("perceptron"), X, TWO), card=True)[Statement] for X in (NEAR, FAR))
    assert "first centred" in far.note
    assert "first centred" not in near.note
