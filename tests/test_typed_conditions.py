"""A condition is understood as a lecturer would type it, or refused in a sentence."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mllab
from mllab.lessons.changes import changed
from mllab.lessons.conditions import ConditionEvaluator, conditions_in

KNN = changed(None, {"generator": "moons", "size": 40, "method": "knn", "k": 5})
PYTHONS_WORDS = re.compile(r"syntax|Error|malformed|<ast|object|operand|unexpected|positional|NoneType|instances")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("test error < 17%", "test_error < 0.17"),
        ("Test Error ≤ 17 %", "test_error <= 0.17"),
        ("k = 5", "k == 5"),
        ("K is 5", "k == 5"),
        ("k is not 5", "k != 5"),
        ("test error < 0,17", "test_error < 0.17"),
        ("test_error < 0,17", "test_error < 0.17"),
        ("test error<12,5%", "test_error < 0.125"),
        ("test error below 17% and k > 3", "test_error < 0.17 ; k > 3"),
        ("The training error is at most 5 percent, k>3; k<9.", "train_error <= 0.05 ; k > 3 ; k < 9"),
        ("Neighbours at least 3", "k >= 3"),
        ("Neighbours k ≠ 3 or label noise = zero", "k != 3 or label_noise == 0"),
        ("held-out ≥ 30%", "held_out >= 0.30"),
        ("Held out for test above 0", "held_out > 0"),
        ("weights = Distance", "weights == 'distance'"),
        (f"method is {mllab.method('svm').name}", "method == 'svm'"),
        ("method in (svm, tree)", "method in ('svm', 'tree')"),
        ("test_error < 17% - train_error", "test_error < 0.17 - train_error"),
        ("about(test error, 14.0%)", "about (test_error, 0.140)"),
        ("test error(k=1) > test error", "test_error (k= 1) > test_error"),
        ("cell(“Confusion”, 'a = b , c', 1) = 2", "cell ('Confusion', 'a = b , c', 1) == 2"),
        ("k in (1,5)", "k in (1,5)"),
        ("said('17% = #') < 1_000  # so", "said('17% = #') < 1_000  # so"),
    ],
)
def test_a_condition_is_understood(typed, meant):
    assert conditions_in(typed, KNN.experiment) == meant.split(" ; ")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("test_error < 17", "can never reach 17. Write 17% or 0.17"),
        ("tset eror below 17%", "'tset eror' in this scene. The nearest is 'test error'"),
        ("test eror < 17%", "'test eror' in this scene. The nearest is 'test error'"),
        ("true eror < 4%", "'true eror' in this scene. The nearest is 'true error'"),
        ("noise level > 0", "'noise level' in this scene. The nearest is 'noise"),
        ("neighbors > 3", "nearest is 'neighbours'"),
        ("accuracy > 90%", "nearest is 'test error'"),
        ("weights = distanse", "nearest is “distance”"),
        ("test error <", "lacks a value"),
        ("< 3", "lacks a measure"),
        ("k > 3 and", "after “and”"),
        ("test error 17%", "no comparison"),
        ("(k > 3", "bracket"),
        ("size > 1,000", "1000 or 1.000"),
        ("weights < 3", "not a number"),
        ("k / 0 > 1", "divides by zero"),
        ("error_on < 0.1", r"error_on\(label\)"),
        ("error_on('Z') < 0.1", "no “error_on” for 'Z'"),
        ("test_error(classic='x') < 0.1", "change of classic"),
        ("says('a", "never closed"),
        ("", "empty"),
    ],
)
def test_what_is_not_understood_is_explained(typed, cause):
    with pytest.raises(mllab.InputError, match=cause):
        ConditionEvaluator(KNN).holds(typed)


def test_joined_conditions_hold_as_logic_says():
    holds = ConditionEvaluator(KNN).holds
    typed = ["k = 5 and size = 40", "k = 5 and size = 41", "k = 4 or size = 40", "k = 4 or size = 41"]
    assert list(map(holds, typed)) == [True, False, True, False]


def test_a_squared_error_may_pass_one_and_a_capital_tells_settings_apart():
    curve = changed(None, {"generator": "sine", "method": "knn", "task": "regress"}).experiment
    assert conditions_in("test MSE < 17", curve) == ["test_error < 17"]
    assert conditions_in("price of slack = 1 and C = 1", changed(KNN, {"method": "svm"}).experiment) == ["C == 1"] * 2


PIECES = [
    "k",
    "test_error",
    "weights",
    "abs",
    "about",
    "mean",
    "first",
    "<",
    "=",
    ",",
    "(",
    ")",
    "[",
    "]",
    "0",
    "17",
    "%",
    "'a'",
    "not",
    "in",
    "is",
    "and",
    "-",
    "**",
    ".",
    "1e999",
    "None",
    "≤",
    "İ",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_no_message_is_pythons(pieces):
    message = ""
    try:
        ConditionEvaluator(KNN).holds(" ".join(pieces))
    except mllab.InputError as error:
        message = str(error)
    assert not PYTHONS_WORDS.search(message)
