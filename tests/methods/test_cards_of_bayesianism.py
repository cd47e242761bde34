"""Answers and steps worked out by hand from the cards of Bayesianism equal the lab's."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm
from support import slopes

import mllab
from mllab.model.view import model_view
from mllab.schools.bayesianism.chance_information import beyond_chance, chance_between
from mllab.schools.common.remarks import card_for

RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], [14, 10, 8])
X = RNG.normal(size=(32, 2)) @ [[1, 0.6], [0, 1]] + Y[:, None] - 1
SPOT = np.array([0.3, -0.2])
CLASSES = [X[k == Y] for k in range(3)]
every_shape = pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])


def fitted(id, points=X, y=Y, **settings):
    """The model, and all the text of its card."""
    method = mllab.method(id, **settings)
    model = method.fit(points, y).model
    card = card_for(method, len(model.sample.classes), model.sample)
    return model, " ".join([card.find, *card.criterion, card.note])


def check_answer(model, card, densities, spot=SPOT):
    products = np.array(densities) * (np.bincount(model.sample.y) if "P_y" in card else 1.0)
    if r"\lambda_y" in card:
        products[0] *= float(re.search(r"λ is (\d+) for class 0, else 1", card)[1])
    assert np.allclose(softmax(model.scores(spot[None])[0]), products / products.sum(), rtol=1e-4, atol=0)


def shaped(card, S):
    if r"\mathrm{diag}\,S" in card:
        return np.diag(S.diagonal())
    return np.trace(S) / 2 * np.eye(2) if r"\frac{\mathrm{tr}\,S}{n}I" in card else S


def bins_of(values, count):
    return np.minimum((values - X.min(axis=0)) / np.ptp(X, axis=0) * count, count - 1).astype(int)


@pytest.mark.parametrize("priors_and_costs", [{}, {"priors": "equal", "cost": 3}])
@pytest.mark.parametrize("marginals", ["gaussian", "histogram", "parzen"])
def test_naive_bayes(marginals, priors_and_costs):
    model, card = fitted("naive_bayes", marginals=marginals, bins=4, smoothing=2, **priors_and_costs)

    def densities(own):
        if "mean squared deviation" in card:
            return norm.pdf(SPOT, own.mean(axis=0), own.std(axis=0))
        if "h is 2 × 1.06 × the class's standard deviation / the fifth root of its size" in card:
            return norm.pdf(SPOT, own, 2 * 1.06 * own.std(axis=0) / len(own) ** 0.2).mean(axis=0)
        assert r"\frac{n_{yj}(x_j)+1/2}{(\ell_y+B/2)\,\Delta_j}" in card
        return ((bins_of(own, 4) == bins_of(SPOT, 4)).sum(axis=0) + 0.5) / (len(own) + 2) / (np.ptp(X, axis=0) / 4)

    check_answer(model, card, [densities(own).prod() for own in CLASSES])


def test_naive_bayes_where_a_class_has_one_value():
    model, card = fitted("naive_bayes", [[0], [0], [0], [2], [4]], [0, 0, 0, 1, 1])
    assert "the gap to the feature's nearest other, over √12" in card
    check_answer(model, card, [norm.pdf(1, 0, 2 / 12**0.5), norm.pdf(1, 3, 1)], np.ones(1))


@pytest.mark.parametrize("id", ["fisher", "quadratic"])
@pytest.mark.parametrize(("features", "shrinkage"), [(2, "auto"), (2, 0.3), (20, "auto")])
def test_discriminants(id, features, shrinkage):
    points = np.random.default_rng(1).normal(size=(32, features)) * np.geomspace(1, 100, features)
    model, card = fitted(id, points, shrinkage=shrinkage)
    tau, units = shrinkage if r"\leftarrow(1-\tau)" in card else 0, np.ones(features)
    if said := re.search(r"in standardised units Σ becomes .* τ = ([\d.]*\d)", card):
        tau, units = float(said[1]), points.std(axis=0)
    assert (tau > 0) == (features == 20 or shrinkage == 0.3)
    scaled, densities = points / units, []
    means = np.array([scaled[k == Y].mean(axis=0) for k in range(3)])
    for k in range(3):
        offsets = (scaled - means[Y])[k == Y if r"\Sigma_y=\frac{1}{\ell_y}" in card else slice(None)]
        S = offsets.T @ offsets / len(offsets)
        S = (1 - tau) * S + tau * np.trace(S) / features * np.eye(features)
        densities.append(multivariate_normal.pdf(scaled[0] / 2, means[k], S))
    check_answer(model, card, densities, points[0] / 2)


def test_bayes_net_of_tables():
    model, card = fitted("bayes_net", bins=3, smoothing=5)
    assert r"P(b\mid a,y)=\frac{n_{yab}+mP(b\mid y)}{n_{ya}+m},\;P(b\mid y)=\frac{n_{yb}+1/B}{\ell_y+1}" in card
    alone, linked = [], []
    for own in CLASSES:
        alike = bins_of(own, 3) == bins_of(SPOT, 3)
        parent, child = (alike.sum(axis=0) + 1 / 3) / (len(own) + 1)
        alone.append(parent * child)
        linked.append(parent * (alike.all(axis=1).sum() + 5 * child) / (alike[:, 0].sum() + 5))
    check_answer(model.at_step(0), card, alone)
    check_answer(model, card, linked)


def test_bayes_net_of_gaussians():
    model, card = fitted("bayes_net", nodes="gaussian")
    assert r"I=-\frac{1}{2}\sum_y\frac{\ell_y}{\ell}\log_2(1-\rho_y^2)" in card
    bits, densities = 0, []
    for parent, child in (own.T for own in CLASSES):
        bits -= len(child) / 32 * np.log2(1 - np.corrcoef(parent, child)[0, 1] ** 2) / 2
        line = np.polynomial.Polynomial.fit(parent, child, 1)
        given = norm.pdf(SPOT[1], line(SPOT[0]), (child - line(parent)).std())
        densities.append(norm.pdf(SPOT[0], parent.mean(), parent.std()) * given)
    assert model.edges[0].information == pytest.approx(bits)
    check_answer(model, card, densities)


@pytest.mark.parametrize("nodes", ["tables", "gaussian"])
@pytest.mark.parametrize(("objects", "features", "classes"), [(8, 3, 4), (40, 10, 2), (150, 6, 3), (3000, 4, 2)])
def test_independent_features_share_nothing(nodes, objects, features, classes):
    y = np.arange(objects) % classes
    model, _ = fitted(
        "bayes_net", np.random.default_rng(0).normal(size=(objects, features)) + y[:, None], y, nodes=nodes
    )
    assert all("may be independent" in model_view(model.at_step(step)).describe_step() for step in range(1, features))
    assert {row[1] for row in model_view(model).panels()["Edges"](None).rows} == {"0"}


@pytest.mark.parametrize("nodes", ["tables", "gaussian"])
def test_only_the_dependent_pair_shares_bits(nodes):
    points = np.random.default_rng(0).normal(size=(2000, 4))
    points[:, 2] += points[:, 1]
    model, _ = fitted("bayes_net", points, np.arange(2000) % 2, nodes=nodes)
    shared = {tuple(sorted(edge[:2])): beyond_chance(model, edge) for edge in model.edges if beyond_chance(model, edge)}
    assert shared == {(1, 2): pytest.approx(0.5, abs=0.1)}


@pytest.mark.parametrize(("nodes", "objects"), [("tables", 30), ("tables", 600), ("gaussian", 12)])
def test_chance_is_the_mean_information_of_independent_features(nodes, objects):
    rng, y = np.random.default_rng(0), np.arange(objects) % 2
    points, first = rng.normal(size=(objects, 40)), rng.normal(size=objects)
    if nodes == "tables":
        points = np.column_stack([rng.permuted(first.reshape(-1, 2), axis=0).ravel() for _ in range(40)])
    estimates = fitted("bayes_net", points, y, nodes=nodes, bins=5, edges=0)[0].nodes
    bits = np.array([estimates.information(j) for j in range(40)])
    assert chance_between(estimates, 0, 1).mean == pytest.approx(
        np.mean([bits[pair] for pair in combinations(range(40), 2)]), rel=0.1
    )


def check_em(card, points, before, after, kappa, variances):
    assert r"g_{ij}\propto w_j\mathcal{N}(x_i;\mu_j,\Sigma_j)" in card
    kappa *= r"N_j=\sum_ig_{ij}+\kappa" in card
    parts = zip(before.weights, before.normals.means, before.normals.covariances, strict=True)
    g = np.array([w * multivariate_normal.pdf(points, mean, covariance) for w, mean, covariance in parts])
    g /= g.sum(axis=0)
    N, V = g.sum(axis=1) + kappa, np.diag(variances) / len(g) ** (2 / 2)
    assert np.allclose(after.weights, N / N.sum())
    for j, shares in enumerate(g):
        mean = shares @ points / shares.sum()
        S = ((points - mean).T * shares @ (points - mean) + kappa * V) / N[j]
        assert np.allclose(after.normals.means[j], mean)
        assert np.allclose(after.normals.covariances[j], shaped(card, S))


@every_shape
@pytest.mark.parametrize("estimate", ["mle", "map"])
def test_mixture(covariance, estimate):
    model, card = fitted("mixture", k=2, covariance=covariance, estimate=estimate, strength=3, iterations=2)
    check_em(card, X, model.at_step(0).mixture, model.at_step(2).mixture, 3, X.var(axis=0))


@every_shape
@pytest.mark.parametrize("strength", [0, 2])
def test_rbf_network(covariance, strength):
    model, card = fitted("rbf_network", k=2, covariance=covariance, strength=strength, iterations=2)
    pooled = sum(len(own) * own.var(axis=0) for own in CLASSES) / 32
    check_em(card, CLASSES[0], model.at_step(0).mixtures[0], model.at_step(2).mixtures[0], strength, pooled)
    densities = [
        each.weights @ list(map(multivariate_normal.pdf, [SPOT] * 2, each.normals.means, each.normals.covariances))
        for each in model.at_step(0).mixtures
    ]
    check_answer(model.at_step(0), card, densities)


@every_shape
@pytest.mark.parametrize("settings", [{}, {"variance": "unbiased"}, {"estimate": "map", "strength": 4, "spread": 2}])
def test_gaussian(covariance, settings):
    model, card = fitted("gaussian", X + 3, covariance=covariance, **settings)
    model = model.at_step(5)
    seen = X[model.order[: model.seen]] + 3
    kappa = 4 * (r"\kappa(s^2I+\mu\mu^T)" in card)
    mean = seen.sum(axis=0) / (len(seen) + kappa)
    scatter = (seen - mean).T @ (seen - mean) + kappa * (2**2 * np.eye(2) + np.outer(mean, mean))
    assert np.allclose(model.mean, mean)
    assert np.allclose(model.covariance, shaped(card, scatter / (len(seen) + kappa - (r"\frac{1}{\ell-1}" in card))))


def unit_on(card, symbol, values):
    """The origin and the unit that the card gives."""
    said = re.search(rf"Here {symbol} is first centred, and divided by ([\d.]*\d)", card)
    return (values.mean(axis=0), float(said[1])) if said else (0, 1)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (30, 500)])
def test_bayes_linear_for_values(scale, shift):
    points, y = X[:, :1] * scale + shift, X[:, 1] * scale - shift
    model, card = fitted("bayes_linear", points, y, task="regress", prior=0.3, noise=0.8 * scale)
    (x_origin, x_unit), (y_origin, y_unit) = unit_on(card, "x", points), unit_on(card, "y", y)
    F, seen = np.column_stack([np.ones(32), (points - x_origin) / x_unit]), model.order[:5]
    ridge = (0.8 * scale / y_unit / 0.3) ** 2 * np.eye(2)
    w = np.linalg.solve(F[seen].T @ F[seen] + ridge, F[seen].T @ (y[seen] - y_origin) / y_unit)
    assert np.allclose((model.at_step(5).scores(points)[:, 0] - y_origin) / y_unit, F @ w, atol=1e-3)


@pytest.mark.parametrize(("classes", "scale"), list(product([2, 3], [1, 30])))
def test_bayes_linear_for_classes(classes, scale):
    points, y = X * scale, Y % classes
    model, card = fitted("bayes_linear", points, y, prior=2)
    assert r"/\sqrt{1+\pi v/8}" in card
    origin, unit = unit_on(card, "x", points)
    F = np.column_stack([np.ones(32), (points - origin) / unit])

    def g(w):
        return F @ w.reshape(3, 3) if classes == 3 else np.column_stack([np.zeros(32), F @ w])

    def misfit(w):
        return (logsumexp(g(w), axis=1) - g(w)[np.arange(32), y]).sum() + w @ w / (2 * 2**2)

    mode = minimize(misfit, np.zeros(9 if classes == 3 else 3)).x
    covariance = np.linalg.inv(slopes(lambda w: slopes(misfit, w, 1e-3), mode, 1e-3))
    moves = slopes(lambda w: g(w)[0], mode).T
    v = np.mean([(a - b) @ covariance @ (a - b) for a, b in combinations(moves, 2)])
    assert np.allclose(model.probabilities(points[:1])[0], softmax(g(mode)[0] / np.sqrt(1 + np.pi * v / 8)), atol=1e-3)
