from collections import Counter
from itertools import combinations, product

import numpy as np
import pytest
from support import experiment_of, finished, generated

import mllab
from mllab.criteria.informativeness import INFORMATIVENESS
from mllab.figures.figure import Focus
from mllab.figures.marks import Bounds, Text
from mllab.model.view import model_view
from mllab.schools.symbolism.rule_set import Rule
from mllab.schools.symbolism.symptoms_view import band_marks

PLANE = generated("moons", 80, noise=0.5)
POINTS = np.random.default_rng(0).normal(size=(90, 4))
WIDE = POINTS * [1, 10, 100, 1] + 50, np.minimum((POINTS > 0.2).sum(axis=1), 2)
SAMPLES = pytest.mark.parametrize("data", [PLANE, WIDE], ids=["plane", "wide"])


def trained(data, id, **settings):
    return finished(experiment_of(mllab.method(id, **settings), *data, standardise=True)).timeline.last


def texts_of(marks):
    return [mark.text for mark in marks if isinstance(mark, Text)]


def conditions_met(rule, x):
    return sum(rule.low[j] < x[j] <= rule.high[j] for j in rule.features)


@SAMPLES
@pytest.mark.parametrize("criterion", INFORMATIVENESS)
@pytest.mark.parametrize(("id", "settings"), [("rules", {}), ("rules", {"form": "list"}), ("syndromes", {})])
def test_a_worked_rule_comes_to_its_vote_and_an_objects_next_weight(id, settings, criterion, data):
    last = trained(data, id, criterion=criterion, rules=4, **settings)
    weights = np.ones(len(last.sample))
    for step, rule in enumerate(last.rules, start=1):
        weights = last.weights_after(rule, weights)
        view = model_view(last.at_step(step))
        for picked in range(0, len(weights), 4):
            assert view.worked_step(Focus(picked=picked)).outcome == pytest.approx([rule.vote, weights[picked]])
    assert last.step >= 2


@SAMPLES
@pytest.mark.parametrize("criterion", INFORMATIVENESS)
def test_koras_worked_step_and_chosen_candidate_are_its_rule(criterion, data):
    last = trained(data, "kora", criterion=criterion, thresholds=3, rules=7)
    for step, rule in enumerate(last.rules, start=1):
        view = model_view(last.at_step(step))
        board = view.worked_step(Focus())
        assert board.outcome == pytest.approx([rule.vote])
        assert float(board.equations[1].result) == pytest.approx(rule.p, rel=0.01)
        numbers = view.panels()["Candidates"](Focus()).numbers
        assert (numbers["p of the best"][0], numbers["n of the best"][0]) == pytest.approx((rule.p, rule.n))
    assert last.step >= 4


def test_the_fates_of_koras_conjunctions_equal_brute_force():
    model = trained(PLANE, "kora", thresholds=6, rules=3, support=4)
    X, own = model.sample.X, model.sample.y == model.rules[2].label
    earlier = model.rules[0].covers(X)
    edges = zip(X.T, model.searches[0].edges, strict=True)
    bands = [[(low < column) & (column <= high) for low, high in combinations(ends, 2)] for column, ends in edges]
    merits = {}
    for inside in (across & up for across, up in product(*bands)):
        m, n = (inside & own).sum(), (inside & ~own).sum()
        fate = "Outscored" if (inside & own & ~earlier).any() else "Nothing new"
        fate = "Too few objects" if m < 4 else "Too many errors" if n > 0.15 * (m + n) else fate
        merits.setdefault(fate, []).append(np.sqrt(np.where(earlier, 0.25, 1) @ (inside & own)) - np.sqrt(n))
    merits["Chosen"] = [max(merits["Outscored"])]
    merits["Outscored"].remove(*merits["Chosen"])
    numbers = model_view(model).panels()["Candidates"](Focus()).numbers
    assert dict(zip(numbers["fate"], numbers["conjunctions"], strict=True)) == {k: len(v) for k, v in merits.items()}
    for fate, merit in zip(numbers["fate"], numbers["merit of the best"], strict=True):
        assert merit == pytest.approx(max(v for v in merits[fate] if fate == "Chosen" or v != merits["Chosen"][0]))


@SAMPLES
@pytest.mark.parametrize(("id", "settings"), [("rules", {"form": "list"}), ("kora", {}), ("syndromes", {})])
def test_the_checklist_ticks_what_holds_and_adds_up_to_the_answer(id, settings, data):
    model = trained(data, id, rules=6, **settings)
    for x in model.sample.X[:12]:
        figure = model_view(model).panels()["Votes"](Focus(x, height=900))
        scores = np.nan_to_num(model.scores(x[None])[0])
        votes = figure.numbers["vote here"]
        assert [votes[figure.numbers["class"] == name].sum() for name in model.sample.classes] == pytest.approx(scores)
        texts = texts_of(figure.marks)
        crosses = sum(len(rule.features) - conditions_met(rule, x) for rule in model.rules)
        assert sum(text.startswith("✗") for text in texts) == crosses
        assert [text for text in texts if "wins" in text] == [f"class {scores.argmax()} wins"] * int(scores.any())


def test_the_symptoms_are_tallied_and_the_showcase_yields_three_of_five():
    model = trained(generated(mllab.method("syndromes").showcase, 300), "syndromes", rules=1)
    (rule,) = model.rules
    assert (len(rule.features), rule.misses) == (5, 2)
    numbers = model_view(model).panels()["Symptoms"](Focus()).numbers
    tally = Counter((conditions_met(rule, x), y) for x, y in zip(model.sample.X, model.sample.y, strict=True))
    assert numbers[f"objects of class {rule.label}"].tolist() == [tally[held, rule.label] for held in range(6)]
    assert numbers["others"].tolist() == [tally[held, 1 - rule.label] for held in range(6)]


def test_each_region_of_the_plane_says_how_many_conditions_hold():
    rule = Rule(0, np.array([-1.0, 0.0]), np.array([1.0, np.inf]), misses=1)
    labels = [mark for mark in band_marks(rule, Bounds(-3, 3, -2, 2)) if isinstance(mark, Text)]
    assert texts_of(labels) == [f"{held} of 2" for held in (0, 1, 1, 2, 0, 1)]
    assert [mark.ink == "accent" for mark in labels] == [False, True, True, True, False, True]
