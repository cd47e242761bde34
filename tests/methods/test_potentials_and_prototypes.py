import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier
from support import error, generated, timeline_of

import mllab
from mllab.model.view import model_view

X, Y = generated("mixture", 120, noise=0.6)
FRESH = np.random.default_rng(1).uniform(-3, 3, (300, 2))


@pytest.mark.parametrize(
    ("kernel", "potential"), [("gaussian", lambda r: np.exp(-(r**2) / 2)), ("inverse", lambda r: 1 / (1 + r**2))]
)
def test_potentials_equal_a_plain_loop_over_the_objects(kernel, potential):
    fitted = mllab.method("potentials", kernel=kernel, h=0.3, corrections=60, keep_best=False).fit(X, Y)
    charges, gram = np.zeros((120, 3)), potential(cdist(X, X) / 0.3)
    for i in np.tile(np.random.default_rng(0).permutation(120), 20):
        field = gram[i] @ charges
        if field[Y[i]] <= np.delete(field, Y[i]).max() and charges.sum() < 60:
            charges[i, Y[i]] += 1
    assert np.allclose(fitted.scores(FRESH), potential(cdist(FRESH, X) / 0.3) @ charges)


def test_a_narrow_potential_ends_with_no_errors():
    fitted = mllab.method("potentials", h=0.1, corrections=5000).fit(X, Y)
    assert error(fitted, X, Y) == 0
    assert "No error is left" in model_view(fitted.model).describe_step()


def test_an_unsettled_run_ends_on_its_best_charges():
    timeline = timeline_of(mllab.method("potentials", corrections=50), X, Y)
    errors = [np.mean(timeline.at(step).scores(X).argmax(axis=1) != Y) for step in range(1, 52)]
    assert timeline.last.step == 51
    assert errors[-1] == min(errors) < errors[-2]


def test_beyond_a_finite_potential_there_is_no_answer():
    model = mllab.method("potentials", kernel="quartic", h=1).fit(X, Y).model
    reached = cdist(2 * FRESH, X[model.charges[0]]).min(axis=1) < 1
    assert np.array_equal(np.isfinite(model.scores(2 * FRESH)).all(axis=1), reached)
    assert 0 < reached.mean() < 1


def test_noise_is_what_its_neighbours_outvote():
    model = mllab.method("prototypes", k=5).fit(X, Y).model
    votes = np.eye(3)[Y[cdist(X, X).argsort(axis=1)[:, 1:6]]].sum(axis=1)
    assert np.array_equal(~model.kept, votes[np.arange(120), Y] < votes.max(axis=1))
    assert 5 < (~model.kept).sum() < 40


def test_each_new_prototype_was_the_worst_served_until_all_but_the_noise_are_right():
    fitted = mllab.method("prototypes").fit(X, Y)
    chosen, kept = fitted.model.prototypes, fitted.model.kept
    assert Y[chosen[:3]].tolist() == [0, 1, 2]
    for step in range(3, len(chosen)):
        distances, own = cdist(X, X[chosen[:step]]), Y[:, None] == Y[chosen[:step]]
        friend, rival = (np.where(side, distances, np.inf).min(axis=1) + 1e-12 for side in (own, ~own))
        nearness = 1 / np.array([distances[:, Y[chosen[:step]] == k].min(axis=1) + 1e-12 for k in range(3)])
        assert np.where(kept, (1 / friend - 1 / rival) / nearness.sum(axis=0), np.inf).argmin() == chosen[step]
    assert error(fitted, X[kept], Y[kept]) == 0
    assert len(chosen) < 40
    assert np.array_equal(fitted.predict(FRESH), KNeighborsClassifier(1).fit(X[chosen], Y[chosen]).predict(FRESH))


def test_selection_ends_at_its_tolerance_or_its_limit_or_when_nothing_helps():
    errors = [each.error for each in mllab.method("prototypes", tolerance=0.1).fit(X, Y).model.history]
    assert errors[-1] <= 0.1 < min(errors[:-1])
    cut_short = mllab.method("prototypes", prototypes=4).fit(X, Y).model
    assert "No more are allowed" in model_view(cut_short).describe_step()
    assert mllab.method("prototypes", noise=-1).fit(np.ones((12, 2)), [0, 1] * 6).model.step == 2
