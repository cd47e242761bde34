from itertools import combinations

import numpy as np
import pytest
from support import error, generated

import mllab
from mllab.data.wide_generators import TELLING_SIGNS, WIDE_GENERATORS
from mllab.model.view import model_view
from mllab.optimisers.irreducible import irreducible_tests


def gapped(seed, objects=14, features=8):
    rng = np.random.default_rng(seed)
    X = rng.integers(4, size=(objects, features)).astype(float)
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, np.arange(objects) % 3


def alike(X, A, B, subset):
    """B_ω for ε = 1, pair by pair."""
    spreads = np.nanstd(X, axis=0)
    return np.array([[not any(abs(a[j] - b[j]) >= spreads[j] for j in subset) for b in B] for a in A])


def least(features, holds):
    """Every subset that holds, while none of its own subsets does."""
    found = []
    for subset in (each for size in range(1, features + 1) for each in combinations(range(features), size)):
        if not any(set(smaller) <= set(subset) for smaller in found) and holds(subset):
            found.append(subset)
    return set(found)


@pytest.mark.parametrize("seed", range(3))
def test_the_tests_equal_an_exhaustive_search(seed):
    X, y = gapped(seed, objects=9)
    separable = (y[:, None] != y) & ~alike(X, X, X, range(8))
    expected = least(8, lambda subset: not alike(X, X, X, subset)[separable].any())
    model = mllab.method("eca", system="tests", epsilon=1, sets=500).fit(X, y).model
    assert {support.features for support in model.supports} == expected
    assert f"An exhaustive search finds {len(expected)} irreducible tests." in model_view(model).describe_step()
    for support in model.supports:
        assert support.p == np.triu(alike(X, X, X, support.features) & (y[:, None] == y), 1).sum()


def test_representative_sets_and_their_votes_equal_an_exhaustive_search():
    (X, y), fresh = gapped(0, features=6), gapped(1, features=6)[0]
    fitted = mllab.method("eca", system="representative", epsilon=1, sets=500).fit(X, y)
    expected = {
        (subset, i)
        for i in range(len(X))
        for subset in least(6, lambda subset, i=i: not alike(X, X[[i]], X[y != y[i]], subset).any())
    }
    assert {(support.features, i) for support in fitted.model.supports for i in support.voters} == expected
    votes = sum(alike(X, fresh, X[[i]], subset) * np.eye(3)[y[i]] for subset, i in expected) / np.bincount(y)
    scores, heard = fitted.model.scores(fresh), votes.any(axis=1)
    assert np.allclose(scores[heard], votes[heard] / votes[heard].sum(axis=1, keepdims=True))
    assert np.isnan(scores[~heard]).all()


@pytest.mark.parametrize("pairs", [63, 64, 130])
def test_the_search_over_many_pairs_stops_at_its_length(pairs):
    differs = np.random.default_rng(pairs).random((pairs, 9)) < 0.72
    differs = differs | ~differs.any(axis=1, keepdims=True)
    expected = {subset for subset in least(9, lambda each: differs[:, each].any(axis=1).all()) if len(subset) <= 4}
    assert expected
    assert {tuple(test) for batch in irreducible_tests(differs, 4) for test in batch.tolist()} == expected


def test_where_no_test_is_short_enough_longer_ones_are_found_and_said_to_be_so():
    X, y = gapped(0, objects=9)
    model = mllab.method("eca", system="tests", epsilon=1, length=1).fit(X, y).model
    found = [support.features for support in model.supports]
    assert len(set(found)) == len(found) > 1
    assert set(found) <= least(8, lambda subset: not alike(X, X, X, subset)[y[:, None] != y].any())
    assert f"a greedy search finds {len(found)} longer ones" in model_view(model).describe_step()


def test_classes_that_nothing_tells_apart_are_said_to_be_so():
    model = mllab.method("eca").fit(np.ones((4, 3)), [0, 1, 0, 1]).model
    assert "Nothing tells the classes apart" in model_view(model).describe_step()


def test_a_rare_class_keeps_representative_sets_of_its_own():
    y = (np.arange(200) < 6).astype(int)
    X = np.random.default_rng(0).normal(size=(200, 8)) + 3 * np.outer(y, np.arange(8) == 7)
    model = mllab.method("eca", system="representative", sets=1).fit(X, y).model
    assert {label for support in model.supports for label in y[support.voters]} == {0, 1}


def test_subsets_of_one_length_are_not_chosen_for_leaving_everything_alike():
    y = np.arange(40) % 2
    X = np.column_stack([np.zeros(40), y + np.random.default_rng(0).normal(size=40) / 3])
    (support,) = mllab.method("eca", system="subsets", length=1, sets=1).fit(X, y).model.supports
    assert support.features == (1,)


def test_pairs_that_nothing_parts_are_counted():
    X, y = generated("moons", 40, noise=0.6)
    close = np.count_nonzero(alike(X, X[y == 0], X[y == 1], (0, 1)))
    assert f"leaves out {close} pairs" in model_view(mllab.method("eca", epsilon=1).fit(X, y).model).describe_step()


def test_the_deposits_are_told_by_their_telling_signs():
    wide = WIDE_GENERATORS["deposits"]
    X, y = wide.make(np.random.default_rng(0), wide.size, 0.25)
    assert (X.shape, np.bincount(y).tolist(), np.isnan(X).any()) == ((18, 100), [7, 11], True)
    fitted = mllab.method("eca").fit(X, y)
    uses = np.bincount([j for support in fitted.model.supports for j in support.features])
    assert "exhaustive search up to length 3" in model_view(fitted.model).describe_step()
    assert set(np.argsort(-uses)[:3]) <= {0, 1, *TELLING_SIGNS}
    assert error(fitted, X, y) == 0
    assert error(fitted, *wide.make(np.random.default_rng(1), 300, 0.25)) < 0.1


def test_a_search_past_its_limits_is_refused():
    with pytest.raises(mllab.InputError, match="Lower the length"):
        mllab.method("eca", length=6).fit(*gapped(0, features=100))
    with pytest.raises(mllab.InputError, match="6,000 training points"):
        mllab.method("eca").fit(*generated("moons", 6001))


@pytest.mark.parametrize("seed", range(3))
def test_the_showcases_slice_parts_the_classes_by_the_votes_of_many_subsets(seed):
    wide = WIDE_GENERATORS[mllab.method("eca").showcase]
    X, y = wide.make(np.random.default_rng(seed), wide.size, 0.25)
    fitted = mllab.method("eca").fit(X, y)
    on_the_slice = np.c_[X[:, :2], np.tile(X[:, 2:].mean(axis=0), (len(X), 1))]
    assert len(fitted.model.supports) > 10
    assert error(fitted, on_the_slice, y) < 0.2
