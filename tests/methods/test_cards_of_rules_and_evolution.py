"""A step worked out from a card's formulas and words equals the lab's, in each setting that changes the card."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import gammaln, softmax
from scipy.stats import entropy
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from support import generated, timeline_of

import mllab
from mllab.base.words import number
from mllab.figures.figure import Focus
from mllab.model.view import method_view, model_view
from mllab.schools.common.remarks import card_for
from mllab.schools.evolutionism import formula
from mllab.schools.evolutionism.formula_spelling import spelled

CRITERIA = ["boosting", "precision", "gain", "gini", "fisher"]
X, Y = generated("mixture", 60, noise=0.9)
WAVES = generated("waves", 60)
ANSWERS = {0: WAVES, 2: (X, Y % 2), 3: (X, Y)}


def words_of(method, classes=3):
    card = method_view(method).card(classes)
    return " ".join([card.find, *card.criterion, card.note])


def task_of(classes):
    return "classify" if classes else "regress"


def merit_on(card, p, n, P, N):
    """The criterion that the card shows."""

    def fall(impurity):
        parts = [(p, n), (max(P - p, 0), max(N - n, 0))]
        return impurity(P, N) - sum((a + b) / (P + N) * impurity(a, b) for a, b in parts if a + b)

    def log_ways(total, chosen):
        return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)

    if r"\sqrt{p}-\sqrt{n}" in card:
        return p**0.5 - n**0.5
    if r"\frac{p}{p+n}" in card:
        return p / (p + n)
    if "entropy in bits" in card:
        return fall(lambda a, b: entropy([a, b], base=2))
    if "G = 2q(1 − q)" in card:
        return fall(lambda a, b: 2 * a * b / (a + b) ** 2)
    assert "P and N count all objects" in card
    return -(log_ways(P, p) + log_ways(N, n) - log_ways(P + N, p + n)) / np.log(2)


def holding(low, high, points=X):
    """Which conditions hold: (objects, features)."""
    return (low < points) & (points <= high)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("id", ["rules", "syndromes"])
def test_voting_rules_are_counted_weighed_and_chosen_as_the_card_says(id, criterion):
    method = mllab.method(id, criterion=criterion, rules=4)
    card, model = words_of(method), method.fit(X, Y).model
    assert r"w=\frac{1}{2}\ln\frac{p+0.5}{n+0.5}" in card
    assert "the weights in p by exp(−w), and those in n by exp(w); then all are scaled to a mean of 1" in card
    assert len(model.rules) == 4
    weights, votes = np.ones(len(X)), np.zeros((len(X), 3))
    for step, rule in enumerate(model.rules, start=1):
        own = rule.label == Y
        covered = holding(rule.low, rule.high).sum(axis=1) >= 2 - rule.misses
        p, n = weights[covered & own].sum(), weights[covered & ~own].sum()
        vote = np.log((p + 0.5) / (n + 0.5)) / 2
        assert (
            f"p = {number(p)} and n = {number(n)}. Its vote is {number(vote)}."
            in model_view(model.at_step(step)).describe_step()
        )

        # A local search ends where no one threshold has a better place.
        sizes = weights[own].sum(), weights[~own].sum()
        for side, j, place in product((0, 1), (0, 1), range(len(X))):
            moved = np.array([rule.low, rule.high])
            moved[side, j] = X[place, j]
            rival = holding(*moved).sum(axis=1) >= 2 - rule.misses
            a, b = weights[rival & own].sum(), weights[rival & ~own].sum()
            if (rival & own).sum() >= method.support and a / sizes[0] > b / sizes[1]:
                assert merit_on(card, a, b, *sizes) <= merit_on(card, p, n, *sizes) + 1e-6

        weights[covered] *= np.exp(np.where(own, -vote, vote))[covered]
        weights /= weights.mean()
        votes[covered, rule.label] += vote
    assert np.allclose(np.nan_to_num(model.scores(X)), votes)


def test_a_decision_list_sets_aside_what_it_covers_and_its_first_rule_answers():
    method = mllab.method("rules", form="list", terms=1)
    assert "up to 1 feature," in words_of(method)
    assert "w=" not in words_of(method)
    fitted, left = method.fit(X, Y), np.ones(len(X), dtype=bool)
    for rule in fitted.model.rules:
        covered = holding(rule.low, rule.high).all(axis=1) & left
        assert len(rule.features) <= 1
        assert (rule.p, rule.n) == (sum(Y[covered] == rule.label), sum(Y[covered] != rule.label))
        assert rule.n < rule.p
        assert (fitted.predict(X[covered]) == rule.label).all()
        left &= ~covered
    assert left.mean() < 0.2


@pytest.mark.parametrize(("terms", "criterion"), [(1, "boosting"), *product([2], CRITERIA)])
def test_kora_takes_the_best_conjunction_of_the_cards_length(terms, criterion):
    method = mllab.method("kora", terms=terms, criterion=criterion, thresholds=8, rules=6, impurity=0.45, support=4)
    card, model = words_of(method), method.fit(X, Y).model
    assert f"up to {terms} condition" in card
    assert "m ≥ 4" in card
    assert r"w=\frac{1}{2}\ln\frac{m+0.5}{n+0.5}" in card
    edges = model.searches[0].edges
    first, second = ([holding(*ends, X[:, j]) for ends in combinations(edges[j], 2)] for j in (0, 1))
    conjunctions = first + second if terms == 1 else [a & b for a, b in product(first, second)]
    assert len(model.rules) > 3
    for step, rule in enumerate(model.rules, start=1):
        own = rule.label == Y
        earlier = [each for each in model.rules[: step - 1] if each.label == rule.label]
        weights = own * 0.25 ** sum(each.covers(X) for each in earlier)
        merits = [
            merit_on(card, weights @ each, sum(each & ~own), weights.sum(), sum(~own))
            for each in conjunctions
            if sum(each & own) >= 4 and sum(each & ~own) <= 0.45 * sum(each) + 1e-9
            if all((each & own & ~before.covers(X)).any() for before in earlier)
        ]
        covered = rule.covers(X)
        m, p, n = sum(covered & own), weights @ covered, sum(covered & ~own)
        assert merit_on(card, p, n, weights.sum(), sum(~own)) == pytest.approx(max(merits))
        vote = number(np.log((m + 0.5) / (n + 0.5)) / 2)
        told = f"m = {m}, which count as p = {number(p)}, and n = {n}. Its vote is {vote}."
        assert told in model_view(model.at_step(step)).describe_step()


def test_kora_lets_equally_good_rules_on_other_features_vote_too():
    y = np.arange(40) % 2
    points = np.random.default_rng(0).random((40, 3)) + 2 * np.outer(y, [1, 0, 1])
    rules = mllab.method("kora", terms=1).fit(points, y).model.rules
    assert sorted((rule.label, *rule.features) for rule in rules) == [(0, 0), (0, 2), (1, 0), (1, 2)]


def test_kora_says_when_it_leaves_features_out():
    wide = np.random.default_rng(0).normal(size=(60, 100))
    method = mllab.method("kora", rules=1)
    model = method.fit(wide, Y).model
    search = model.searches[0]
    told = f"it stops at {search.terms} conditions. Each class tries only its {len(search.features)} most relevant"
    assert told in card_for(method, 3, model.sample).note
    assert card_for(method, 3, method.fit(X, Y).model.sample) == method_view(method).card(3)


@pytest.mark.parametrize(("classes", "criterion"), [(3, "gini"), (3, "entropy"), (0, "gini")])
def test_a_trees_split_lowers_the_cards_sum_most_and_pruning_minimises_it(classes, criterion):
    points, y = ANSWERS[classes]
    method = mllab.method("tree", task=task_of(classes), criterion=criterion, max_depth=2)
    card = words_of(method, classes)

    def cost(leaf):
        if r"(y_i-\bar{y}_v)^2" in card:
            return leaf.mean() * y[leaf].var()
        shares = np.bincount(y[leaf]) / leaf.sum()
        return leaf.mean() * (entropy(shares, base=2) if r"\log_2" in card else 1 - shares @ shares)

    def halves(leaf):
        cuts = [column <= cut for column in points.T for cut in np.sort(column[leaf])[:-1]]
        return min(([leaf & yes, leaf & ~yes] for yes in cuts), key=lambda pair: sum(map(cost, pair)))

    root = np.ones(len(y), dtype=bool)
    left, right = halves(root)
    fall = number(cost(root) - cost(left) - cost(right))
    told = f"into {left.sum()} and {right.sum()}. The mean impurity falls by {fall}."
    assert told in model_view(method.fit(points, y).model.at_step(1)).describe_step()

    trees = [[root], *(a + b for a in ([left], halves(left)) for b in ([right], halves(right)))]
    for price in (0.02, 0.1, 0.3):
        pruned = method.changed("pruning", price)
        assert r"\alpha|T|" in words_of(pruned, classes)
        leaves = pruned.fit(points, y).model.tree.leaves(points)
        found = sum(cost(leaves == leaf) + price for leaf in np.unique(leaves))
        assert found == pytest.approx(min(sum(cost(leaf) + price for leaf in tree) for tree in trees))


def test_genetic_rules_answer_by_the_cards_w_and_cost_what_it_says():
    method = mllab.method("genetic_rules", generations=3)
    assert r"w=\frac{p+1}{p+n+2}" in words_of(method)
    model = method.fit(X, Y).model
    covers = np.array([holding(rule.low, rule.high).all(axis=1) for rule in model.rules])
    labels = np.array([rule.label for rule in model.rules])
    w = ((covers & (labels[:, None] == Y)).sum(axis=1) + 1) / (covers.sum(axis=1) + 2)
    right = covers.any(axis=0) & (labels[(covers * w[:, None]).argmax(axis=0)] == Y)
    size = sum(1 + np.isfinite([rule.low, rule.high]).sum() for rule in model.rules)
    assert model.generation.costs[0] == pytest.approx(1 - right.mean() + method.price * size)
    listing = model_view(model).panels()["Rules"](Focus())
    assert listing.header[1] == "Laplace's precision"
    assert [row[1] for row in listing.rows] == [number(each, 2) for each in w]


@pytest.mark.parametrize("classes", ANSWERS)
@pytest.mark.parametrize("criterion", ["regularity", "cross_validation"])
def test_genetic_searchs_score_is_the_cards(criterion, classes):
    points, y = ANSWERS[classes]
    method = mllab.method("genetic_search", task=task_of(classes), criterion=criterion)
    model = method.fit(points, y).model
    control, used = model.species.control, points[:, model.structure]
    targets = np.eye(classes)[y] if classes else y[:, None]

    def error(part):
        peer = (KNeighborsClassifier if classes else KNeighborsRegressor)().fit(used[~part], y[~part])
        answers = peer.predict_proba(used[part]) if classes else peer.predict(used[part])[:, None]
        return ((answers - targets[part]) ** 2).sum(axis=1).mean()

    swapped = "Q_L(a_K^G)" in words_of(method, classes)
    score = ((error(control) + error(~control)) / 2 if swapped else error(control)) / targets.var(axis=0).sum()
    assert f"selection score of {number(score)}" in model_view(model).describe_step()
    assert model.generation.costs[0] == pytest.approx(score + method.price * len(model.structure))


def test_genetic_search_scores_layers_by_a_network_fitted_to_the_learning_part():
    method = mllab.method("genetic_search", subject="layers", criterion="regularity", population=4, generations=1)
    assert "|G| counts neurons" in words_of(method)
    model = method.fit(X, Y).model
    control = model.species.control
    network = mllab.method("mlp", hidden=model.structure, epochs=method.epochs)
    shares = softmax(network.fit(X[~control], Y[~control], seed=model.species._seed).scores(X[control]), axis=1)
    score = ((shares - np.eye(3)[Y[control]]) ** 2).sum(axis=1).mean() / np.eye(3)[Y].var(axis=0).sum()
    assert model.generation.costs[0] == pytest.approx(score + method.price * sum(model.structure))


@pytest.mark.parametrize("id", ["genetic_search", "gmdh"])
def test_a_score_that_selects_is_not_passed_off_as_the_error_on_new_objects(id):
    rng = np.random.default_rng(0)
    method = mllab.method(id)
    timeline = timeline_of(method, rng.normal(size=(60, 20)), rng.integers(2, size=60))
    said = " ".join(
        [method.idea, words_of(method), *(model_view(timeline.at(step)).describe_step() for step in range(3))]
    )
    assert "flatters the winner" in words_of(method)
    assert not re.search("unseen|not seen", said)
    # The parts must not bear the names of the classes.
    assert not re.search(r"\b[ABC]\b|_[ABC]", said.replace("A model", ""))


@pytest.mark.parametrize("classes", ANSWERS)
@pytest.mark.parametrize("form", ["multilayer", "combinatorial"])
@pytest.mark.parametrize("criterion", ["regularity", "cross_validation", "consistency", "noise_immunity"])
def test_gmdhs_first_layer_is_the_cards(criterion, form, classes):
    points, y = ANSWERS[classes]
    method = mllab.method("gmdh", task=task_of(classes), form=form, criterion=criterion, degree=2, layers=1)
    card, model = words_of(method, classes), method.fit(points, y).model
    limit = float(re.search(r"z (?:stops )?at ±([\d.]*\d)", card)[1])

    def scaled(values):
        return 2 * (values - values.min(axis=0)) / np.ptp(values, axis=0) - 1

    rng = np.random.default_rng(0)
    control = model.sample.set_aside(method.control, rng)
    noise = np.zeros(len(y))
    if "ã" in card:
        noise[~control] = rng.normal(size=sum(~control)) * float(re.search(r"σ = ([\d.]*\d)", card)[1])
    u, v = scaled(points).T
    pool, z = [u, v, u * u, u * v, v * v], scaled(1.0 * (y == (classes == 2)) if classes else y)
    candidates = (
        [[p, q, p * q, p * p, q * q] for p, q in combinations(pool, 2)] if "pq" in card else [[p] for p in pool]
    )
    values = []
    for candidate in candidates:
        terms = np.column_stack([np.ones(len(y)), *candidate])
        by_learning, by_control, by_noisy = (
            (terms @ np.linalg.lstsq(terms[part], answers[part])[0]).clip(-limit, limit)
            for part, answers in ((~control, z), (control, z), (~control, z + noise))
        )
        squares = {
            "regularity": (by_learning - z)[control] ** 2,
            "cross_validation": (np.where(control, by_learning, by_control) - z) ** 2,
            "consistency": (by_learning - by_control) ** 2,
            "noise_immunity": (by_learning - by_noisy) ** 2,
        }
        values.append(squares[criterion].mean())
    assert model.networks[0][0].outer == pytest.approx(min(values), rel=1e-5)


def test_multilayer_gmdh_holds_its_answer_beyond_the_training_range():
    points, y = generated("sine", 50)
    method = mllab.method("gmdh", task="regress")
    assert "u stops at ±1" in words_of(method, 0)
    fitted = method.fit(points, y)
    assert fitted.predict([[-99], [99]]) == pytest.approx(fitted.predict([[points.min()], [points.max()]]))


@pytest.mark.parametrize("classes", ANSWERS)
def test_each_formulas_cost_is_the_cards(classes):
    points, y = ANSWERS[classes]
    method = mllab.method("symbolic", task=task_of(classes), generations=1, population=20)
    founders = method.fit(points, y).model.at_step(0)
    targets = np.eye(classes)[y] if classes else y[:, None]
    for genome, cost in zip(founders.generation.genomes, founders.generation.costs, strict=True):
        trees = founders.species.sum_of(genome).trees
        terms = np.column_stack([np.ones(len(y)), *(formula.value(tree, points.T) for tree in trees)])
        if "Fisher's discriminant" in words_of(method, classes):
            standardised = terms[:, 1:] / terms[:, 1:].std(axis=0)
            answers = LinearDiscriminantAnalysis(solver="lsqr").fit(standardised, y).predict_proba(standardised)
        else:
            answers = terms @ np.linalg.lstsq(terms, targets)[0]
        spelling = " ".join(spelled(tree, "x", latex=False) for tree in trees)
        nodes = len(re.findall(r"x[₁₂]|−?\d[\d.]*(?:e[−+]?\d+)?|sin|cos|exp| [+−] |[·/²]", spelling))
        error = np.sqrt(((answers - targets) ** 2).mean() / targets.var(axis=0).mean())
        assert cost == pytest.approx(error + method.price * nodes, abs=1e-3), spelling
