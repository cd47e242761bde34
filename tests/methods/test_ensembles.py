from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor, VotingClassifier
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
from support import error, generated, slopes, timeline_of

import mllab
from mllab.criteria.losses import MARGIN_LOSSES, RESIDUAL_LOSSES, SQUARED
from mllab.criteria.risk import RESIDUAL, Risk
from mllab.figures.marks import Bounds
from mllab.model.view import model_view
from mllab.optimisers.leaf_steps import Leaves, leaf_steps, pseudo_residuals
from mllab.optimisers.tree_grower import LEAF, TreeGrower, sum_on_grid
from mllab.schools.compositionism.ordered_boosting import SupportingModels
from mllab.schools.compositionism.pictures import outline

# scikit-learn's trees work in single precision.
X, Y = generated("mixture", 150, noise=0.6)
X = X.astype(np.float32).astype(float)
VALUES = np.sin(X[:, 0]) + X[:, 1] + np.random.default_rng(0).normal(size=150) / 3
FRESH = np.random.default_rng(1).uniform(-3, 3, (300, 2))
WINDOW = Bounds(-3, 3, -3, 3)
ENSEMBLES = ["adaboost", "gradient_boosting", "bagging", "forest", "voting", "stacking", "experts"]


def model_of(id, y=Y, features=X, **settings):
    return mllab.method(id, task="regress" if y.dtype.kind == "f" else "classify", **settings).fit(features, y).model


@pytest.mark.parametrize(("loss", "peer_loss"), [("logistic", "log_loss"), ("exponential", "exponential")])
def test_boosted_classes_equal_scikit_learn(loss, peer_loss):
    ours = model_of("gradient_boosting", Y == 1, loss=loss, rounds=15, min_leaf=8)
    peer = GradientBoostingClassifier(loss=peer_loss, n_estimators=15, min_samples_leaf=8, random_state=0)
    assert np.allclose(ours.scores(X) @ [-1, 1], peer.fit(X, Y == 1).decision_function(X))


def test_boosted_values_equal_scikit_learn():
    ours = model_of("gradient_boosting", VALUES, rounds=20, min_leaf=8)
    peer = GradientBoostingRegressor(n_estimators=20, min_samples_leaf=8, random_state=0).fit(X, VALUES)
    assert np.allclose(ours.scores(X)[:, 0], peer.predict(X))


@pytest.mark.parametrize(
    ("y", "loss"),
    [pytest.param(y, loss, id=loss) for y in (Y, Y == 1) for loss in MARGIN_LOSSES]
    + [pytest.param(VALUES, loss, id=loss) for loss in RESIDUAL_LOSSES],
)
def test_boosting_follows_the_antigradient_and_lowers_every_loss(y, loss):
    model = model_of("gradient_boosting", y, loss=loss, rounds=6)
    losses = model.losses(model.staged_scores(X, 7)[1], model.sample.y).mean(axis=1)
    assert (np.diff(losses) < 0).all()
    view = model_view(model)
    before = view.outputs_before[:5]
    expected = slopes(lambda at: model.risk.losses(at.reshape(5, -1), model.sample.y[:5]).sum(), before.ravel())
    assert np.allclose(view.residuals[:5].ravel(), -expected, atol=1e-5)


@pytest.mark.parametrize("loss", ["hinge", "sigmoid"])
def test_losses_with_flat_slopes_do_not_stall_on_one_tree(loss):
    fitted = mllab.method("gradient_boosting", loss=loss).fit(*generated("xor", 200))
    assert error(fitted, *generated("xor", 300, seed=1)) < 0.15


@pytest.mark.parametrize("loss", ["absolute", "quantile", "huber", "cauchy"])
def test_a_leaf_takes_the_step_with_the_least_loss(loss):
    risk, y = mllab.method("gradient_boosting", task="regress", loss=loss).risk(0), VALUES + 4 * Y
    steps = leaf_steps(pseudo_residuals(risk, np.zeros((150, 1)), y), Leaves(Y, np.ones(150), 3))
    for k, (step,) in enumerate(steps):

        def total(value, own=y[k == Y]):
            return risk.losses(np.full((len(own), 1), value), own).sum()

        assert total(step) < 1.005 * minimize_scalar(total, bounds=(-5, 15)).fun


def test_a_subsampled_member_sees_only_its_draw():
    (member, drawn, _), *_ = model_of("gradient_boosting", VALUES, subsample=0.4, rounds=1).rounds
    leaves = member.tree.leaves(X[drawn])
    assert drawn.sum() == member.tree.count[0] == 60
    for leaf in np.unique(leaves):
        assert member.tree.value[leaf] == pytest.approx(VALUES[drawn][leaves == leaf].mean() - VALUES.mean())


def test_each_level_of_an_oblivious_tree_asks_the_best_shared_question():
    points, y = X[:40], VALUES[:40]
    tree = TreeGrower(model_of("tree", y, points).sample, 3).grow(np.ones(40), oblivious=True)

    def left_over(cells):
        return sum(y[cells == cell].var() * (cells == cell).sum() for cell in np.unique(cells))

    cells = np.zeros(40)
    for level in tree.levels()[:3]:
        ((j, cut),) = set(zip(tree.feature[level], tree.threshold[level], strict=True))
        best = min(left_over(2 * cells + (column > value)) for column in points.T for value in column)
        cells = 2 * cells + (points[:, j] > cut)
        assert left_over(cells) == pytest.approx(best)
    assert ((tree.answers(points)[:, 0] - y) ** 2).sum() == pytest.approx(best)


def test_an_ordered_residual_comes_from_a_model_of_earlier_objects_alone():
    rng, y = np.random.default_rng(0), VALUES[:21]
    order, partitions = rng.permutation(21), rng.integers(3, size=(4, 21))
    supports = SupportingModels(Risk(SQUARED, RESIDUAL), y, np.zeros(1), order)
    for leaves in partitions:
        supports.follow(Leaves(leaves, np.ones(21), 3), 0.5)
    for place, i in enumerate(order):
        earlier, answers = order[: 2 ** (place.bit_length() - 1) if place else 0], np.zeros(21)
        for leaves in partitions:
            for leaf in np.unique(leaves[earlier]):
                answers[leaves == leaf] += (y - answers)[earlier[leaves[earlier] == leaf]].mean() / 2
        assert supports.residuals()[i, 0] == pytest.approx(2 * (y - answers)[i])


def test_on_pure_noise_plain_residuals_shrink_and_ordered_ones_do_not():
    noise = np.random.default_rng(2).normal(size=150)
    plain, ordered = (
        model_view(model_of("gradient_boosting", noise, ordered=each)).residuals for each in (False, True)
    )
    assert plain.std() < 1.2 < 2 * noise.std() < ordered.std()


@pytest.mark.parametrize("settings", [{"oblivious": True, "max_depth": 5}, {}])
def test_painted_leaves_equal_the_trees_even_on_their_cuts(settings):
    trees = [member.tree for member in model_of("gradient_boosting", rounds=5, **settings).members]
    xs, ys = (np.sort(np.concatenate([[-9, 0, 0, 9], *(tree.cuts(j) for tree in trees)])) for j in (0, 1))
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
    assert np.allclose(sum_on_grid(trees, xs, ys).reshape(3, -1).T, sum(tree.answers(grid) for tree in trees))
    assert sum_on_grid(trees, xs, ys[::-1]) is None


def test_a_forests_map_keeps_its_ties():
    fitted, axis = mllab.method("forest", trees=2, min_leaf=2).fit(X, Y), np.linspace(-3, 3, 90)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    ranked = np.sort(fitted.scores(grid))
    assert (ranked[:, -1] == ranked[:, -2]).any()
    assert np.array_equal(mllab.decision_map(fitted, axis, axis).labels.ravel(), fitted.predict(grid))


def test_a_bagged_tree_equals_scikit_learns_on_the_same_draw():
    for member, counts, _ in model_of("bagging", trees=4, max_depth=2).rounds:
        peer = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X, Y, sample_weight=counts)
        assert counts.sum() == 150
        assert np.allclose(member.scores(FRESH), peer.predict_proba(FRESH))


@pytest.mark.parametrize("y", [Y, VALUES])
def test_out_of_bag_error_asks_only_members_that_never_saw_the_object(y):
    model = model_of("forest", y, trees=7)
    scores, unseen = (
        np.array([bag.member.scores(X) for bag in model.rounds]),
        np.array([b.counts == 0 for b in model.rounds]),
    )
    known = np.flatnonzero(unseen.any(axis=0))
    means = np.array([scores[unseen[:, i], i].mean(axis=0) for i in known])
    errors = means.argmax(axis=1) != y[known] if y is Y else (means[:, 0] - y[known]) ** 2
    assert model.out_of_bag.errors(7)[-1, 1] == pytest.approx(errors.mean())
    assert unseen.mean() == pytest.approx(1 / np.e, abs=0.03)


@pytest.mark.parametrize("tried", [1, 2, 4])
def test_a_split_finds_the_one_useful_feature_as_often_as_it_is_drawn(tried):
    wide = np.random.default_rng(0).normal(size=(60, 4))
    bags = model_of("forest", wide[:, 2] > 0, wide, trees=300, max_depth=1, max_features=tried).rounds
    assert np.mean([bag.member.tree.feature[0] == 2 for bag in bags]) == pytest.approx(tried / 4, abs=0.07)


@pytest.mark.parametrize("base", ["tree", "knn"])
def test_a_member_in_a_subspace_ignores_the_other_features(base):
    bags = model_of("bagging", base=base, trees=6, subspace=0.5).rounds
    assert {bag.features.item() for bag in bags} == {0, 1}
    for member, _, (seen,) in bags:
        assert np.array_equal(member.scores(FRESH), member.scores(FRESH * (np.arange(2) == seen)))
        assert member.scores(FRESH).std(axis=0).all()


@pytest.mark.parametrize("base", ["knn", "naive_bayes", "linear"])
def test_a_draw_may_miss_classes(base):
    points, y = np.vstack([X[:20], [[9, 9], [-9, 9]]]), np.array([1] * 20 + [0, 2])
    model = model_of("bagging", y, points, base=base, trees=12)
    for member, counts, _ in model.rounds:
        assert np.allclose(member.scores(points).sum(axis=1), 1)
        assert not member.scores(points)[:, [0, 2]][:, counts[20:] == 0].any()
    assert {bool(bag.counts[20:].any()) for bag in model.rounds} == {False, True}


@pytest.mark.parametrize(("ballots", "kind"), [("answers", "hard"), ("probabilities", "soft")])
def test_a_simple_vote_equals_scikit_learn(ballots, kind):
    ours = mllab.method("voting", members="knn,naive_bayes", ballots=ballots).fit(X, Y)
    peer = VotingClassifier([("knn", KNeighborsClassifier()), ("bayes", GaussianNB())], voting=kind)
    assert np.array_equal(ours.predict(FRESH), peer.fit(X, Y).predict(FRESH))


def left_out(id, points, y, task):
    rest = ~np.eye(len(y), dtype=bool)
    method = mllab.method(id, task=task)
    return np.array([method.fit(points[kept], y[kept]).predict(points[~kept])[0] for kept in rest])


def test_a_weighted_vote_follows_the_leave_one_out_errors():
    points, y = X[::5], Y[::5]
    errors = np.array([(left_out(id, points, y, "classify") != y).sum() for id in ("knn", "tree")])
    odds = np.log(2 * (30 - errors) / errors)
    model = model_of("voting", y, points, members="knn,tree", weights="error", folds=30)
    assert np.allclose(model.weights_at(points[:1]), odds / odds.sum())


@pytest.mark.parametrize("form", ["plain", "feature_weighted"])
def test_stacking_is_least_squares_on_leave_one_out_answers(form):
    points, y, ids = X[::5], VALUES[::5], ("knn", "tree")

    def design(places, answers):
        columns = [np.ones(len(places)), *(places.T if form != "plain" else ())]
        return np.column_stack([column * (each - y.mean()) for column in columns for each in answers])

    held = design(points, [left_out(id, points, y, "regress") for id in ids])
    fresh = design(FRESH, [mllab.method(id, task="regress").fit(points, y).predict(FRESH) for id in ids])
    expected = y.mean() + LinearRegression(fit_intercept=False).fit(held, y - y.mean()).predict(fresh)
    model = model_of("stacking", y, points, members=ids, form=form, folds=30, tau=1e-9)
    assert np.allclose(model.scores(FRESH)[:, 0], expected, atol=1e-4)


def test_stacking_without_folds_trusts_the_member_that_memorises():
    y = np.sin(X[:, 0]) / 5 + X[:, 1] + np.random.default_rng(0).normal(size=150)
    honest, leaky = (model_of("stacking", y, members="tree,linear", out_of_fold=each) for each in (True, False))
    assert honest.weights_at(X)[0, 0] < 0.3 < 0.7 < leaky.weights_at(X)[0, 0]


def test_boosted_lines_enclose_a_circle():
    (points, y), fresh = generated("circles", 120), generated("circles", 300, seed=1)
    fitted = mllab.method("adaboost", base="linear", rounds=80).fit(points, y)
    model, errors = fitted.model, np.array([voter.error for voter in fitted.model.rounds])
    assert model.losses(model.scores(points), y).mean() == pytest.approx(np.prod(2 * np.sqrt(errors * (1 - errors))))
    assert error(fitted, *fresh) < 0.15 < 0.35 < error(mllab.method("linear").fit(points, y), *fresh)


def test_boosted_linear_fits_converge_to_least_squares():
    model = model_of("gradient_boosting", 1e6 * VALUES, base="linear", rounds=4, shrinkage=1)
    assert np.allclose(model.scores(FRESH)[:, 0] / 1e6, LinearRegression().fit(X, VALUES).predict(FRESH), atol=1e-5)


@pytest.mark.parametrize("y", [Y, VALUES])
def test_em_never_lowers_the_experts_criterion(y):
    model = model_of("experts", y, tolerance=0, iterations=25)
    criteria = [criterion for _, criterion in model.history]
    assert len(criteria) == 26
    assert (np.diff(criteria) > 0).all()
    if y is Y:
        penalty = 1e-4 * sum((weights**2).sum() for weights in model.mixture[:2])
        assert criteria[-1] == pytest.approx(np.log(model.probabilities(X)[np.arange(150), y]).mean() - penalty)


def test_experts_recover_two_planted_lines_and_their_regions():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (200, 1))
    y = np.where(x[:, 0] < 0.5, 2 * x[:, 0] + 1, 5 - x[:, 0]) + rng.normal(size=200) / 10
    model, ends = model_of("experts", y, x, experts=2, tau=1e-6), np.array([[0.0], [1.0]])
    left, right = model.competences(ends).argmax(axis=1).tolist()
    assert np.allclose(model_view(model).alone(left).scores(ends)[:, 0], [1, 3], atol=0.1)
    assert np.allclose(model_view(model).alone(right).scores(ends)[:, 0], [5, 4], atol=0.1)
    assert model.competences(np.array([[0.4], [0.6]])).argmax(axis=1).tolist() == [left, right]


@pytest.mark.parametrize("id", ENSEMBLES)
def test_a_member_alone_is_a_model_of_the_same_sample(id):
    has_base = "base" in mllab.method(id).parameters()
    for base in [{}, {"base": "knn"}][: 1 + has_base]:
        short = {name: 3 for name in ("rounds", "trees", "iterations") if name in mllab.method(id).parameters()}
        model = timeline_of(mllab.method(id, **base, **short), X, Y).last
        member, axis = model_view(model).alone(1), np.linspace(-3, 3, 10)
        assert member.sample is model.sample
        assert member.scores(FRESH).shape == (300, 3)
        assert model_view(member).describe_step().endswith(".")
        assert np.mean(member.scores(X).argmax(axis=1) == Y) > 0.34
        assert mllab.decision_map(replace(mllab.method("tree").fit(X, Y), model=member), axis, axis).answered.all()
        assert model_view(model).explain_part(1, WINDOW).marks
        assert model_view(model).alone(99) is model_view(model).explain_part(99, WINDOW) is None


def test_a_trees_outline_runs_exactly_where_its_answer_changes():
    member = model_of("forest", trees=1).members[0]
    ends = outline(member, WINDOW).reshape(-1, 3, 2)[:, :2]
    middles, across = ends[:, 0] + np.diff(ends, axis=1)[:, 0] * 0.4321, 1e-9 * (ends[:, 0] == ends[:, 1])
    assert (member.scores(middles - across).argmax(axis=1) != member.scores(middles + across).argmax(axis=1)).all()
    # Along a line through the plane, the answer changes as often as the outline is crossed.
    line = np.column_stack([np.linspace(-3, 3, 20_000), np.full(20_000, 0.123)])
    crossed = (ends[:, :, 1].min(axis=1) < 0.123) & (ends[:, :, 1].max(axis=1) > 0.123)
    assert np.count_nonzero(np.diff(member.scores(line).argmax(axis=1))) == crossed.sum() > 2
    assert (member.tree.left == LEAF).sum() > 10


def test_too_many_members_are_refused_at_once():
    many = np.random.default_rng(0).normal(size=(20_000, 1))
    for id, settings in (("forest", {"trees": 2000}), ("gradient_boosting", {"rounds": 5000, "ordered": True})):
        with pytest.raises(mllab.InputError, match="Lower"):
            mllab.method(id, **settings).fit(many, many[:, 0] > 0)
