"""Clusters, densities and principal components, against independent answers."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import invwishart, multivariate_normal
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity
from sklearn.svm import OneClassSVM
from support import generated

import mllab
from mllab.base.locations import RESOURCES
from mllab.criteria.kernels import WINDOW_KERNELS
from mllab.figures.figure import Focus
from mllab.figures.marks import xy
from mllab.model.view import model_view

X = generated("mixture", 150, noise=0.4)[0] @ [[1, 0.4], [0, 1]]
WIDE = np.random.default_rng(1).normal(size=(80, 5)) @ np.random.default_rng(2).normal(size=(5, 5)) + 3
FRESH = np.random.default_rng(0).uniform(-3, 3, (300, 2))
SHAPES = ["full", "diagonal", "spherical"]


def every_step(model):
    return [model.at_step(step) for step in range(model.step + 1)]


@pytest.mark.parametrize("points", [X, WIDE])
def test_kmeans_equals_scikit_learn_from_the_same_centres(points):
    ours = mllab.method("kmeans", k=4, start=points[:4]).fit(points)
    peer = KMeans(4, init=points[:4], n_init=1, tol=0).fit(points)
    assert np.allclose(ours.model.centres, peer.cluster_centers_)
    assert np.array_equal(ours.predict(points), peer.labels_)
    assert ours.model.costs(points).sum() == pytest.approx(peer.inertia_)
    assert (np.diff([model.criterion for model in every_step(ours.model)]) <= 1e-9).all()


def test_iris_with_restarts():
    points = mllab.load(RESOURCES / "data" / "iris.csv").X
    for seed in range(5):
        model = mllab.method("kmeans", k=3, restarts=10).fit(points, seed=seed).model
        assert model.costs(points).sum() == pytest.approx(78.851441, abs=1e-6)


@pytest.mark.parametrize("task", ["cluster", "density"])
def test_old_faithful_at_the_default_stopping_rule(task):
    points = np.loadtxt(RESOURCES / "data" / "faithful.csv", delimiter=",", skiprows=1)
    for seed in range(5):
        fitted = mllab.method("mixture", task=task, k=2).fit(points, seed=seed)
        assert fitted.log_density(points).sum() == pytest.approx(-1130.264, abs=5e-4)
    assert "Least at k = 2" in model_view(fitted.model).panels()["BIC"](Focus()).caption


@pytest.mark.parametrize("id", ["kmeans", "mixture"])
def test_restarts_keep_the_best_run(id):
    model = mllab.method(id, k=4, restarts=5, seeding="random", iterations=15).fit(X).model
    ends = [each.costs(X).mean() for each in every_step(model)[:-1] if each.state.ended]
    assert len(ends) == 5
    assert model.costs(X).mean() == min(ends) < max(ends)


@pytest.mark.parametrize("id", ["kmeans", "mixture"])
def test_a_dragged_centre_starts_where_it_is_dropped(id):
    method = mllab.method(id, restarts=3, iterations=15)
    model = method.fit(X).model
    grip = model_view(model).grips()[1]
    shift = np.array([0.5, -1])
    dragged = replace(method, start=grip.start + grip.follows @ shift).fit(X).model
    assert np.allclose(dragged.at_step(0).centres, model.centres + np.outer([0, 1, 0], shift))
    assert {entry.run for entry in dragged.log} == {0}


@pytest.mark.parametrize("id", ["kmeans", "mixture"])
def test_a_centre_dragged_far_away_stays_there_without_objects(id):
    fitted = mllab.method(id, start=(-1, 0, 1, 0, 1e4, 1e4), iterations=15).fit(X)
    assert set(fitted.predict(X)) == {0, 1}
    assert fitted.model.centres[2].tolist() == [1e4, 1e4]
    assert "No object is with 1 " in model_view(fitted.model).describe_step()


@pytest.mark.parametrize("id", ["kmeans", "mixture"])
def test_more_centres_than_distinct_points(id):
    with pytest.raises(mllab.InputError, match="Lower k"):
        mllab.method(id, k=4).fit(X[:3].repeat(10, axis=0))


@pytest.mark.filterwarnings("ignore:Best performing initialization")
@pytest.mark.parametrize("shape", SHAPES)
def test_em_takes_scikit_learns_steps(shape):
    ours = mllab.method("mixture", covariance=shape, iterations=8, tolerance=0).fit(X)
    start = ours.model.at_step(0).mixture
    precisions = np.linalg.inv(start.normals.covariances)
    peer = GaussianMixture(
        3,
        covariance_type=shape.removesuffix("onal"),
        reg_covar=0,
        max_iter=8,
        tol=0,
        init_params="random",
        weights_init=start.weights,
        means_init=start.normals.means,
        precisions_init={"full": precisions, "diagonal": precisions.diagonal(0, 1, 2)}.get(shape, precisions[:, 0, 0]),
    ).fit(X)
    assert np.allclose(ours.log_density(FRESH), peer.score_samples(FRESH))
    assert np.allclose(ours.probabilities(FRESH), peer.predict_proba(FRESH))
    assert ours.model.bic == pytest.approx(peer.bic(X))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("estimate", ["mle", "map"])
def test_em_never_lowers_its_objective_even_in_a_collapse(shape, estimate):
    points = np.vstack([X[::6], np.full((4, 2), 6.0)])
    model = (
        mllab.method("mixture", k=6, covariance=shape, estimate=estimate, strength=2, iterations=30).fit(points).model
    )
    objectives = []
    for each in every_step(model)[::2]:
        objective, mixture = each.log_density(points).sum(), each.mixture
        if estimate == "map":
            # Dirichlet's prior on the weights, and the inverse Wishart kernel on the covariances.
            scale = np.diag(points.var(axis=0)) / 6
            for weight, covariance in zip(mixture.weights, mixture.normals.covariances, strict=True):
                spread = np.linalg.slogdet(2 * np.pi * covariance)[1] + np.trace(np.linalg.solve(covariance, scale))
                objective += 2 * (np.log(weight) - spread / 2)
        objectives.append(objective)
    assert (np.diff(objectives) >= -1e-7).all()
    assert np.allclose(objectives, np.array(model.state.objectives) * len(points))
    assert ("collapsed" in model_view(model).describe_step()) == (estimate == "mle")


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_equals_scikit_learn(whiten):
    ours, peer = mllab.method("pca", components=2, whiten=whiten).fit(WIDE), PCA(2, whiten=whiten).fit(WIDE)
    unit = (80 / 79) ** 0.5 if whiten else 1
    assert np.allclose(np.abs(ours.predict(WIDE)), unit * np.abs(peer.transform(WIDE)))
    assert np.allclose(ours.reconstruct(WIDE + 1), peer.inverse_transform(peer.transform(WIDE + 1)))
    assert np.allclose(ours.model.explained[:2], peer.explained_variance_ratio_)


def test_pca_without_centring_is_the_best_approximation_of_its_rank():
    fitted = mllab.method("pca", components=2, centre=False).fit(WIDE)
    assert fitted.model.costs(WIDE).sum() == pytest.approx(np.linalg.eigvalsh(WIDE.T @ WIDE)[:3].sum())


@pytest.mark.parametrize(("variance", "ddof"), [("biased", 0), ("unbiased", 1)])
def test_one_gaussian_equals_numpy_at_every_step(variance, ddof):
    last = mllab.method("gaussian", variance=variance).fit(WIDE).model
    for model in every_step(last)[::37]:
        seen = WIDE[last.order[: 6 + model.step]]
        expected = multivariate_normal(seen.mean(axis=0), np.cov(seen.T, ddof=ddof))
        assert np.allclose(model.covariance, expected.cov)
        assert np.allclose(model.log_density(WIDE), expected.logpdf(WIDE))
    assert model.seen == 80


def test_map_is_the_mode_of_the_normal_inverse_wishart_posterior():
    points, strength, spread = X[:8] + 2, 9, 1.5

    def parameters(values):
        root = np.array([[values[2], 0], values[3:]])
        return values[:2], root @ root.T

    def minus_log_posterior(values):
        mean, covariance = parameters(values)
        prior = invwishart.logpdf(covariance, strength - 4, strength * spread**2 * np.eye(2))
        prior += multivariate_normal.logpdf(mean, cov=covariance / strength)
        return -prior - multivariate_normal.logpdf(points, mean, covariance).sum()

    mean, covariance = parameters(minimize(minus_log_posterior, [1, 1, 1.5, 0, 1.5]).x)
    model = mllab.method("gaussian", estimate="map", strength=strength, spread=spread).fit(points).model
    assert np.allclose(model.mean, mean, atol=1e-4)
    assert np.allclose(model.covariance, covariance, atol=1e-4)


def test_the_divergence_from_the_truth_equals_its_integral():
    truth, model = multivariate_normal([0.5, -1], [[1, 0.3], [0.3, 0.5]]), mllab.method("gaussian").fit(X).model
    grid = xy(axis := np.linspace(-8, 8, 81), axis[:, None]).reshape(-1, 2)
    integral = truth.pdf(grid) @ (truth.logpdf(grid) - model.log_density(grid)) * 0.2**2
    assert model.divergence_from(truth.mean, truth.cov) == pytest.approx(integral)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("gaussian", "gaussian"), ("epanechnikov", "epanechnikov"), ("triangular", "linear"), ("rectangular", "tophat")],
)
def test_parzens_density_equals_scikit_learn(ours, theirs):
    for points in (X[:, :1], X, WIDE):
        expected = KernelDensity(bandwidth=1.3, kernel=theirs).fit(points).score_samples(points + 0.1)
        fitted = mllab.method("parzen", task="density", kernel=ours, h=1.3).fit(points)
        assert np.allclose(fitted.log_density(points + 0.1), expected)


@pytest.mark.parametrize("kernel", WINDOW_KERNELS)
@pytest.mark.parametrize("width", ["fixed", "variable"])
def test_parzens_density_has_volume_1_and_its_draws_follow_it(kernel, width):
    fitted = mllab.method("parzen", task="density", kernel=kernel, width=width, h=1.5, k=3).fit(X[:12] / 2)
    axis = np.linspace(-10, 10, 251)
    masses = np.exp(fitted.model.grid_scores(axis, axis)[0]) * 0.08**2
    assert masses.sum() == pytest.approx(1, abs=0.01)
    assert np.mean(fitted.sample(20_000).X[:, 0] ** 2) == pytest.approx(masses.sum(axis=0) @ axis**2, rel=0.03)


def test_a_narrow_gaussian_bump_does_not_underflow():
    fitted = mllab.method("parzen", task="density", h=0.01).fit([[0, 0]])
    assert fitted.log_density([[3, 4]]) == pytest.approx(multivariate_normal.logpdf([3, 4], cov=1e-4 * np.eye(2)))


@pytest.mark.parametrize("nu", [0.05, 0.33])
def test_svdd_with_a_radial_kernel_equals_libsvms_one_class_machine(nu):
    ours = mllab.method("svdd", nu=nu, gamma=0.7, tolerance=1e-7).fit(X)
    peer = OneClassSVM(nu=nu, gamma=0.7, tol=1e-7).fit(X)
    assert np.allclose(ours.predict(FRESH), 2 * peer.decision_function(FRESH) / (nu * len(X)), atol=1e-6)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("nu", [0.002, 0.1, 0.9])
def test_svdd_closes_its_duality_gap_and_nu_bounds_its_outliers(kernel, nu):
    fitted = mllab.method("svdd", kernel=kernel, nu=nu, tolerance=1e-6).fit(X)
    model = fitted.model
    assert model.alphas.sum() == pytest.approx(1)
    assert model.costs(X).mean() == pytest.approx(model.dual_objective, rel=1e-4)
    assert fitted.atypical(X).mean() <= nu <= np.mean(model.alphas > 0)


def test_the_smallest_ball_around_a_right_triangle_stands_on_its_hypotenuse():
    fitted = mllab.method("svdd", kernel="linear", tolerance=1e-9).fit([[0, 0], [6, 0], [0, 8], [1, 1]])
    assert fitted.predict([[3, 4], [3, 10]]) == pytest.approx([25, 25 - 36])
    with pytest.raises(mllab.InputError, match="no density"):
        fitted.log_density([[0, 0]])
