from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import entropy, hypergeom
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import error, generated, timeline_of

import mllab
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness
from mllab.model.view import model_view

# scikit-learn's trees work in single precision.
X, Y = generated("mixture", 300, noise=0.6)
X = X.astype(np.float32).astype(float)
VALUES = np.sin(X[:, 0]) + X[:, 1] + np.random.default_rng(0).normal(size=300) / 3
FRESH = np.random.default_rng(1).uniform(-3, 3, (1000, 2))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(("depth", "leaf", "pruning"), [(1, 1, 0), (3, 1, 0), (5, 12, 0), (20, 1, 0.02), (6, 8, 0.01)])
def test_tree_equals_scikit_learn(criterion, depth, leaf, pruning):
    ours = mllab.method("tree", criterion=criterion, max_depth=depth, min_leaf=leaf, pruning=pruning).fit(X, Y)
    settings = {"criterion": criterion, "max_depth": depth, "min_samples_leaf": leaf, "ccp_alpha": pruning}
    # scikit-learn's seed decides between splits that are equally good.
    peers = [DecisionTreeClassifier(random_state=seed, **settings).fit(X, Y) for seed in range(8)]
    assert any(np.allclose(ours.probabilities(FRESH), peer.predict_proba(FRESH)) for peer in peers)


@pytest.mark.parametrize("pruning", [0, 0.01])
def test_regression_tree_equals_scikit_learn(pruning):
    ours = mllab.method("tree", task="regress", max_depth=6, min_leaf=5, pruning=pruning).fit(X, VALUES + 1e9)
    peer = DecisionTreeRegressor(max_depth=6, min_samples_leaf=5, ccp_alpha=pruning).fit(X, VALUES)
    assert np.allclose(ours.predict(FRESH) - 1e9, peer.predict(FRESH), atol=1e-5)


def test_each_split_lowers_the_impurity_by_its_gain_until_none_is_left():
    timeline = timeline_of(mllab.method("tree", max_depth=50), X, Y)
    last = timeline.last
    gini = [last.losses(timeline.at(step).scores(X), Y).mean() for step in range(last.step + 1)]
    assert np.allclose(-np.diff(gini), last.grown.gain[last.history])
    assert gini[-1] == 0


@pytest.mark.parametrize(("y", "depth", "shrinkage"), [(Y == 1, 1, 1.0), (Y, 1, 1.0), (Y, 2, 0.5)])
def test_adaboost_equals_scikit_learn(y, depth, shrinkage):
    ours = mllab.method("adaboost", rounds=20, max_depth=depth, shrinkage=shrinkage).fit(X, y)
    peer = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=depth), n_estimators=20, learning_rate=shrinkage, random_state=0
    )
    peer.fit(X, y)
    assert np.allclose([2 * voter.vote for voter in ours.model.rounds], peer.estimator_weights_)
    assert np.array_equal(ours.predict(FRESH), peer.predict(FRESH))


def test_boostings_loss_is_the_product_of_its_normalisers_and_the_last_member_is_at_chance():
    y = (Y == 1).astype(int)
    model = mllab.method("adaboost", rounds=15).fit(X, y).model
    errors, newest = np.array([voter.error for voter in model.rounds]), model.members[-1]
    assert model.losses(model.scores(X), y).mean() == pytest.approx(np.prod(2 * np.sqrt(errors * (1 - errors))))
    assert model_view(model).object_weights() @ (newest.scores(X).argmax(axis=1) != y) == pytest.approx(0.5)


def test_boosting_says_when_stumps_cannot_help():
    model = mllab.method("adaboost").fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]).model
    assert "No further tree beats chance" in model_view(model).describe_step()


def test_informativeness_equals_scipy():
    p, n, P, N = 12, 3, 20, 30
    value = {name: informativeness(code, p, n, P, N) for name, (code, _, _) in INFORMATIVENESS.items()}
    after = 15 * entropy([p, n], base=2) + 35 * entropy([8, 27], base=2)
    assert value["gain"] == pytest.approx(entropy([P, N], base=2) - after / 50)
    assert value["fisher"] == pytest.approx(-np.log2(hypergeom.pmf(p, P + N, P, p + n)))
    assert value["gini"] == pytest.approx(2 * 0.4 * 0.6 - 0.3 * 2 * 0.8 * 0.2 - 0.7 * 2 * (8 / 35) * (27 / 35))
    assert (value["precision"], value["boosting"]) == pytest.approx((0.8, 12**0.5 - 3**0.5))
    assert informativeness(INFORMATIVENESS["gain"][0], n, p, P, N) < 0


@pytest.mark.parametrize("criterion", INFORMATIVENESS)
@pytest.mark.parametrize("seed", range(3))
def test_the_first_rule_is_the_best_of_all_boxes(criterion, seed):
    points, y = generated("moons", 14, noise=0.8, seed=seed)
    (rule,) = mllab.method("rules", criterion=criterion, rules=1, attempts=100).fit(points, y).model.rules
    code, bands = INFORMATIVENESS[criterion][0], []
    for column in points.T:
        bands.append([(low <= column) & (column <= high) for low, high in combinations(np.sort(column), 2)])
    counts = {
        (int((a & b & (y == k)).sum()), int((a & b & (y != k)).sum())) for a, b in product(*bands) for k in (0, 1)
    }
    best = max(informativeness(code, p, n, 7, 7) for p, n in counts if p >= 3)
    covered = y[rule.covers(points)]
    assert (rule.p, rule.n) == ((covered == rule.label).sum(), (covered != rule.label).sum())
    assert informativeness(code, rule.p, rule.n, 7, 7) == pytest.approx(best)


@pytest.mark.parametrize("form", ["vote", "list"])
@pytest.mark.parametrize("criterion", INFORMATIVENESS)
def test_rules_find_a_box_planted_among_noise_features(form, criterion):
    points = np.random.default_rng(0).uniform(-1, 1, (900, 4))
    y = (np.abs(points[:, 1]) < 0.6) & (points[:, 3] > 0)
    model = mllab.method("rules", form=form, criterion=criterion, attempts=30).fit(points[:400], y[:400])
    assert error(model, points[400:], y[400:]) < 0.04


def test_a_list_answers_by_its_first_rule_and_a_vote_by_all():
    for form in ("list", "vote"):
        model = mllab.method("rules", form=form).fit(X, Y).model
        for x, scores in zip(FRESH[:100], model.scores(FRESH[:100]), strict=True):
            firing = [rule for rule in model.rules if ((rule.low < x) & (x <= rule.high)).all()]
            votes = [sum(rule.vote for rule in firing if rule.label == k) for k in range(3)]
            if not firing:
                assert np.isnan(scores).all()
            elif form == "list":
                assert scores.argmax() == firing[0].label
            else:
                assert np.allclose(scores, votes)


def test_every_voting_rule_lowers_the_exponential_loss():
    timeline = timeline_of(mllab.method("rules"), X, Y)
    models = [timeline.at(step) for step in range(timeline.last.step + 1)]
    assert (np.diff([model.losses(model.scores_or_prior(model.scores(X)), Y).mean() for model in models]) < 0).all()


def test_a_list_counts_only_what_earlier_rules_left():
    left = np.ones(len(X), dtype=bool)
    for rule in mllab.method("rules", form="list").fit(X, Y).model.rules:
        covered = Y[rule.covers(X) & left] == rule.label
        assert (rule.p, rule.n, rule.vote) == (covered.sum(), (~covered).sum(), covered.mean())
        left &= ~rule.covers(X)
