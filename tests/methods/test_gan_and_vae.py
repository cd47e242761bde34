"""The GAN and the VAE, against finite differences, closed forms and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import logsumexp
from scipy.stats import energy_distance, norm
from sklearn.decomposition import PCA
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Focus
from mllab.model.view import model_view
from mllab.scene.messages import Picture
from mllab.schools.connectionism.gan import discriminator_gradient, generator_gradient
from mllab.schools.connectionism.gan_view import coverage
from mllab.schools.connectionism.vae import elbo_gradients, kl_terms
from mllab.schools.names import search

ANGLES = np.arange(5) * 2 * np.pi / 5
CENTRES = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def ring(count, seed=0):
    return CENTRES[np.arange(count) % 5] + np.random.default_rng(seed).normal(0, 0.06, (count, 2))


def blob_shares(points):
    """Give the share of the points that lie in each blob. The blobs' centres are 1.18 apart."""
    return (np.linalg.norm(points[:, None] - CENTRES, axis=2) < 0.3).mean(axis=0)


def slopes(loss, weights):
    """Take central differences, moving the weights in place."""
    found = []
    for j, kept in enumerate(weights.copy()):
        weights[j] = kept + 1e-6
        above = loss()
        weights[j] = kept - 1e-6
        found.append((above - loss()) / 2e-6)
        weights[j] = kept
    return pytest.approx(found, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid", "identity"])
def test_every_gradient_is_that_of_the_papers_loss(activation):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(7, 3))
    noise = rng.normal(size=(7, 2))
    G, D = mllab.method("gan", hidden=(4, 3), activation=activation).first_state(3, rng)
    coders = mllab.method("vae", hidden=(4, 3), activation=activation).first_state(3, rng)
    for learner in (G, D, *coders):
        learner.weights[:] = rng.normal(0, 0.5, len(learner.weights))

    def belief(objects):
        return 1 / (1 + np.exp(-D(objects)))

    def negative_elbo():
        means, log_spreads = np.hsplit(coders.encoder(X), 2)
        decoded = coders.decoder(means + np.exp(log_spreads) * noise)
        reconstruction = -norm.logpdf(X, decoded, np.exp(coders.log_sigma.weights[0])).sum()
        return (reconstruction + 0.7 * kl_terms(means, np.exp(log_spreads)).sum()) / len(X)

    games = [
        (discriminator_gradient(D, X, G(noise)), D, lambda: -np.log(belief(X) * (1 - belief(G(noise)))).mean()),
        (generator_gradient(G, D, noise, "non_saturating"), G, lambda: -np.log(belief(G(noise))).mean()),
        (generator_gradient(G, D, noise, "minimax"), G, lambda: np.log(1 - belief(G(noise))).mean()),
    ]
    for (value, gradient), network, loss in games:
        assert value == pytest.approx(loss())
        assert gradient == slopes(loss, network.weights)
    (reconstruction, kl), gradients = elbo_gradients(coders, X, noise, 0.7)
    assert reconstruction + 0.7 * kl == pytest.approx(negative_elbo())
    for learner, gradient in zip(coders, gradients, strict=True):
        assert gradient == slopes(negative_elbo, learner.weights)


def test_the_closed_form_of_kl_is_its_integral():
    integral, _ = quad(lambda z: norm.pdf(z, 0.8, 0.3) * (norm.logpdf(z, 0.8, 0.3) - norm.logpdf(z)), -4, 5)
    assert kl_terms(np.array([0.8]), np.array([0.3])) == pytest.approx([integral])


def test_against_a_fixed_generator_the_discriminator_learns_the_ratio_of_densities():
    rng = np.random.default_rng(0)
    _, D = mllab.method("gan", hidden=(12,)).first_state(1, rng)
    for rate in np.linspace(0.03, 0, 800):
        D.descend(discriminator_gradient(D, rng.normal(0, 0.6, (256, 1)), rng.normal(0.5, 1.2, (256, 1)))[1], rate)
    x = np.linspace(-1.2, 1.5, 12)[:, None]
    real, fake = norm.pdf(x, 0, 0.6), norm.pdf(x, 0.5, 1.2)
    assert 1 / (1 + np.exp(-D(x))) == pytest.approx(real / (real + fake), abs=0.03)


def test_a_linear_vae_is_probabilistic_pca_and_its_bound_is_tight():
    rng = np.random.default_rng(0)
    X = 40 + rng.normal(size=(400, 1)) * [6, -3, 2] + rng.normal(0, 1.5, (400, 3))
    fitted = mllab.method("vae", components=1, hidden=(3,), activation="identity").fit(X)
    exact = PCA(1).fit(X)
    assert fitted.model.sigma**2 == pytest.approx(exact.noise_variance_, rel=0.04)
    assert np.abs(fitted.log_density(X) - exact.score_samples(X)).mean() < 0.05
    assert np.cov(fitted.sample(40_000).X.T) == pytest.approx(exact.get_covariance(), rel=0.06)
    elbos = [-sum(fitted.model.elbo_terms(x)) for x in X[:20]]
    assert elbos == pytest.approx(fitted.log_density(X[:20]), abs=0.03)


def test_the_vaes_log_density_is_the_integral_over_codes_and_lies_above_the_elbo():
    X = 3 * ring(200) + 5
    fitted = mllab.method("vae").fit(X)
    model = fitted.model
    # The decoder is steep between the blobs, so a coarser grid is itself out by up to 0.1.
    axis = np.linspace(-5, 5, 601)
    codes = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    decoded = model.decode(codes)
    log_masses = norm.logpdf(codes).sum(axis=1) + 2 * np.log(axis[1] - axis[0])
    exact = [logsumexp(log_masses + norm.logpdf(x, decoded, model.sigma).sum(axis=1)) for x in X[:15]]
    assert fitted.log_density(X[:15]) == pytest.approx(exact, abs=0.05)
    assert all(-sum(model.elbo_terms(x)) < log_p for x, log_p in zip(X, exact, strict=False))


@pytest.mark.parametrize("id", ["gan", "vae"])
@pytest.mark.parametrize(("count", "radius", "offset"), [(30, 1e-3, 0), (3000, 500, -1e4)])
def test_the_defaults_cover_a_ring_of_five_blobs_in_any_units(id, count, radius, offset):
    fitted = mllab.method(id).fit(offset + radius * ring(count), seed=count)
    new_X, new_y = fitted.sample(2000, seed=1)
    shares = blob_shares((new_X - offset) / radius)
    assert shares.min() > 0.1
    assert shares.sum() > 0.85
    assert new_y is None
    assert np.array_equal(new_X, fitted.sample(2000, seed=1).X)
    assert not np.array_equal(new_X, fitted.sample(2000, seed=2).X)
    assert fitted.sample(0).X.shape == (0, 2)
    assert "collapse" not in model_view(fitted.model).describe_step()


@pytest.mark.parametrize(("activation", "seed"), [("tanh", 2), ("relu", 1)])
def test_a_healthy_game_is_not_said_to_collapse_on_its_way(activation, seed):
    last = mllab.method("gan", activation=activation).fit(ring(200), seed=seed).model
    models = [replace(last, step=step) for step in (*range(1, 25, 3), *range(25, 300, 25))]
    assert coverage(last).missed.mean() < 0.05
    assert max(coverage(model).missed.mean() for model in models) > 0.3
    assert [model.step for model in models if "collapse" in model_view(model).describe_step()] == []


@pytest.mark.parametrize("seed", [0, 1])
def test_the_setting_called_mode_collapse_collapses_and_says_so(seed):
    X = ring(300)
    fitted = search(mllab.methods(), "mode collapse", "classify")[0].method("density").fit(X, seed=seed)
    shares = blob_shares(fitted.sample(1000).X)
    assert (shares > 0.03).sum() <= 2
    assert shares.sum() > 0.7
    missed = coverage(fitted.model).missed
    in_empty_blob = (shares < 0.03)[np.arange(300) % 5]
    assert missed[in_empty_blob].all()
    assert missed[~in_empty_blob].mean() < 0.5
    assert "Mode collapse" in model_view(fitted.model).describe_step()
    on_the_way = [model_view(replace(fitted.model, step=step)).describe_step() for step in range(150, 300, 25)]
    assert any("Mode collapse" in sentence for sentence in on_the_way)


def test_the_energy_score_is_half_of_scipys_squared_energy_distance_plus_a_constant():
    x = np.random.default_rng(0).exponential(size=80)
    model = mllab.method("gan", steps=20).fit(x[:, None]).model
    distance = energy_distance(x, model.representatives[:, 0])
    assert model.costs(x[:, None]).mean() == pytest.approx(distance**2 / 2 + np.abs(x - x[:, None]).mean() / 2)


def test_a_gan_claims_no_density_anywhere():
    X = ring(60)
    method = mllab.method("gan", steps=20)
    for question in (method.fit(X).log_density, method.fit(X).atypical):
        with pytest.raises(mllab.InputError, match="no density"):
            question(X)
    recipe = Recipe(generator=method.showcase, size=60)
    picture = served(Experiment(recipe.points(), method, recipe=recipe), truth=True, probe=(0.0, 0.0))[Picture]
    assert picture.measure.name == "energy score"
    assert picture.backdrop.bar[0].startswith("discriminator")
    assert "the discriminator says" in picture.callout[0]
    assert not any("KL" in getattr(mark, "text", "") for mark in picture.marks)
    *_, last = mllab.compare(X, methods=[method, "gaussian"], task="density")
    assert (last.validation_error, last.note[:10]) == (None, "Not ranked")


def test_the_arrows_point_up_the_discriminators_map():
    X = ring(60)
    model = mllab.method("gan", steps=40).fit(X).model
    rises = [np.log(model.scores(X + shift) / model.scores(X - shift))[:, 0] / 2e-6 for shift in 1e-6 * np.eye(2)]
    assert model.pulls(X) / model.scaler.unit == pytest.approx(np.transpose(rises), abs=1e-6)


@pytest.mark.parametrize(("id", "settings"), [("gan", {}), ("gan", {"generator_updates": 3}), ("vae", {})])
def test_rewinding_repeats_the_run_and_the_worked_step_comes_to_its_weights(id, settings):
    method = mllab.method(id, steps=60, **settings)
    last = method.fit(ring(40), seed=4).model
    rng = np.random.default_rng(4)
    state = method.first_state(2, rng)
    for step in range(1, 61):
        method.update(state, last.history.X, rng, step - 1)
        if step in (1, 25, 26, 43, 60):
            model = last.at_step(step)
            assert all(np.array_equal(a.weights, b.weights) for a, b in zip(state, model.state, strict=True))
            in_order = state[::-1] if id == "gan" else state
            outcome = model_view(model).worked_step(Focus()).outcome
            assert outcome == pytest.approx(np.concatenate([learner.weights for learner in in_order]))


@pytest.mark.parametrize("id", ["gan", "vae"])
def test_too_large_a_network_is_refused(id):
    with pytest.raises(mllab.InputError, match="up to 40,000 weights"):
        mllab.method(id, hidden=(256, 256)).fit(ring(20))
