from itertools import combinations, product

import numpy as np
import pytest
from support import error, generated

import mllab
from mllab.criteria.informativeness import INFORMATIVENESS, informativeness, pareto_front
from mllab.figures.figure import Focus
from mllab.figures.marks import Bounds, Text
from mllab.model.view import model_view
from mllab.schools.symbolism.rule_set_view import rule_text

X, Y = generated("moons", 80, noise=0.5)
WINDOW = Bounds(-4, 4, -3, 3)
BOX_METHODS = ["rules", "kora", "syndromes", "genetic_rules"]


def test_the_pareto_front_is_what_nothing_beats():
    p, n = np.random.default_rng(0).integers(12, size=(2, 40)).astype(float)
    unbeaten = {(a, b) for a, b in zip(p, n, strict=True) if not ((p >= a) & (n <= b) & ((p > a) | (n < b))).any()}
    assert [(p[i], n[i]) for i in pareto_front(p, n)] == sorted(unbeaten, reverse=True)


@pytest.mark.parametrize("criterion", INFORMATIVENESS)
def test_koras_first_rule_is_the_best_of_all_conjunctions_of_three(criterion):
    points = np.random.default_rng(1).normal(size=(60, 4))
    own = points[:, 0] * points[:, 1] + points[:, 3] < 0
    model = mllab.method("kora", criterion=criterion, thresholds=2, impurity=0.2).fit(points, ~own).model
    conditions = [
        [(low < column) & (column <= high) for low, high in combinations(edges, 2)]
        for column, edges in zip(points.T, model.searches[0].edges, strict=True)
    ]
    covers = [a & b & c for three in combinations(conditions, 3) for a, b, c in product(*three)]
    counts = {((each & own).sum(), (each & ~own).sum()) for each in covers}
    code, sizes, rule = INFORMATIVENESS[criterion][0], (own.sum(), (~own).sum()), model.rules[0]
    best = max(informativeness(code, p, n, *sizes) for p, n in counts if p >= 3 and 5 * n <= p + n)
    assert (rule.p, rule.n) == ((rule.covers(points) & own).sum(), (rule.covers(points) & ~own).sum())
    assert informativeness(code, rule.p, rule.n, *sizes) == pytest.approx(best)


def test_koras_rules_are_distinct_regularities():
    rules = mllab.method("kora", impurity=0.1, support=5, criterion="gain").fit(X, Y).model.rules
    for rule in rules:
        covered = Y[rule.covers(X)] == rule.label
        assert covered.sum() >= 5
        assert covered.mean() >= 0.9
    assert len({rule.covers(X).tobytes() for rule in rules}) == len(rules) > 5


def test_kora_refuses_a_search_that_is_too_long():
    wide = np.random.default_rng(0).normal(size=(80, 40))
    with pytest.raises(mllab.InputError, match="Lower the conditions"):
        mllab.method("kora", terms=3, thresholds=5).fit(wide, Y)


def test_one_syndrome_finds_a_planted_two_of_three():
    points = np.random.default_rng(0).uniform(-1, 1, (900, 5))
    y = (points[:, [0, 2, 3]] > 0.1).sum(axis=1) >= 2
    errors = []
    for misses in (2, 0):
        fitted = mllab.method("syndromes", rules=2, terms=3, misses=misses, attempts=60).fit(points[:400], y[:400])
        errors.append(error(fitted, points[400:], y[400:]))
        if misses:
            rule = fitted.model.rules[0]
            assert rule.features.tolist() == [0, 2, 3]
            assert "at least 2 of" in rule_text(rule, fitted.model.sample)
    assert errors[0] < 0.03 < 0.1 < errors[1]


@pytest.mark.parametrize("seed", range(3))
def test_the_first_syndrome_is_the_best_of_all_crosses_and_boxes(seed):
    points, y = generated("moons", 12, noise=0.8, seed=seed)
    (rule,) = mllab.method("syndromes", rules=1, attempts=100).fit(points, y).model.rules
    bands = [[(a <= x) & (x <= b) for a, b in product(x, x) if a <= b] for x in points.T]
    covers = np.array([join(a, b) for a, b in product(*bands) for join in (np.logical_and, np.logical_or)])
    p, n = np.hstack([[covers @ (1.0 * (y == k)), covers @ (1.0 * (y != k))] for k in (0, 1)])
    covered = y[rule.covers(points)] == rule.label
    assert (rule.p, rule.n) == (covered.sum(), (~covered).sum())
    assert rule.p**0.5 - rule.n**0.5 == pytest.approx((p**0.5 - n**0.5)[p >= 3].max())


@pytest.mark.parametrize("id", ["rules", "kora", "syndromes"])
def test_the_plane_shows_each_rule_at_the_counts_that_chose_it(id):
    last = mllab.method(id).fit(X, Y).model
    for step, rule in enumerate(last.rules, start=1):
        numbers = model_view(last.at_step(step)).panels()["(p, n) plane"](Focus()).numbers
        chosen = numbers["kind"] == "chosen"
        assert [*numbers["p"][chosen], *numbers["n"][chosen]] == pytest.approx([rule.p, rule.n])


@pytest.mark.parametrize("id", BOX_METHODS)
def test_the_users_box_is_counted_and_changes_no_answer(id):
    plain, drawn = (mllab.method(id, start=start).fit(X, Y) for start in ((), (2, -2, -0.5, 0.4)))
    inside = Y[(X > [-0.5, -2]).all(axis=1) & (X <= [2, 0.4]).all(axis=1)]
    p, n = (inside == 1).sum(), (inside == 0).sum()
    view = model_view(drawn.model)
    numbers = view.panels()["(p, n) plane"](Focus()).numbers
    yours = numbers["kind"] == "yours"
    assert (*numbers["p"][yours], *numbers["n"][yours]) == (p, n)
    assert any(f"p = {p}, n = {n}" in mark.text for mark in view.marks(WINDOW) if isinstance(mark, Text))
    assert view.merit(view.users_rule) == pytest.approx(p / (p + n) if id == "genetic_rules" else p**0.5 - n**0.5)
    assert np.array_equal(plain.scores(X), drawn.scores(X))
    assert not model_view(plain.model).grips()


def test_each_grip_follows_the_pointer_and_a_corner_leaves_its_opposite():
    shift = np.array([0.3, -0.2])
    grips = model_view(mllab.method("rules", start=(2, -2, -0.5, 0.4)).fit(X, Y).model).grips()
    for place, grip in enumerate(grips):
        moved = model_view(mllab.method("rules", start=grip.start + grip.follows @ shift).fit(X, Y).model).grips()
        assert np.allclose(moved[place].place, grip.place + shift)
        if place < 4:
            assert np.allclose(moved[3 - place].place, grips[3 - place].place)
    assert len({tuple(grip.place) for grip in grips}) == 5


def test_an_empty_box_says_so():
    model = mllab.method("rules", criterion="precision", start=(9, 9, 9, 9)).fit(X, Y).model.at_step(0)
    assert [mark.text for mark in model_view(model).marks(WINDOW) if isinstance(mark, Text)] == ["Your box is empty"]
    assert model_view(model).panels()["(p, n) plane"](Focus()).numbers["kind"].tolist() == ["yours"]
