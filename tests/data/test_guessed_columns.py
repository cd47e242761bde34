"""Tables as courses hand them out open on the target, the task and the features that were meant."""

import numpy as np
import pytest

import mllab
from mllab.base.errors import InputError

ROWS = 60
RANDOM = np.random.default_rng(0)


def measured():
    return RANDOM.normal(10, 3, ROWS).round(2).tolist()


def repeating(*values):
    return RANDOM.permutation(np.resize(np.array(values, dtype=object), ROWS)).tolist()


NUMBERED = list(range(1, ROWS + 1))
NAMES = [f"plot {row}" for row in NUMBERED]
TICKETS = [f"K/{row}" if row % 4 == 0 else 5000 + 37 * row for row in NUMBERED]
CODES = RANDOM.choice(np.arange(100_000, 999_999), ROWS, replace=False).tolist()
WAGES = RANDOM.choice(np.arange(1000, 9000), ROWS, replace=False).tolist()
PLANTS = repeating(0, 1, 2)


@pytest.fixture
def load(save):
    def from_columns(columns, header=True, **options):
        rows = [*([list(columns)] if header else []), *zip(*columns.values(), strict=True)]
        return mllab.load(save("".join(",".join(map(str, row)) + "\n" for row in rows)), **options)

    return from_columns


@pytest.mark.parametrize(
    ("columns", "task", "target", "features", "rivals"),
    [
        (
            {"Region": repeating("n", "s"), "a": measured(), "Renewed": repeating(0, 1)},
            "classify",
            "Renewed",
            "a",
            "Region",
        ),
        ({"a": measured(), "Heating": repeating("gas", "oil"), "Rent": measured()}, "regress", "Rent", "a", "Heating"),
        ({"Type": repeating("u", "v"), "a": measured(), "Price": measured()}, "regress", "Price", "a", "Type"),
        ({"kind": repeating("u", "v"), "a": measured(), "b": measured()}, "classify", "kind", "ab", "b"),
        ({"Label": NAMES, "a": measured(), "Yield": measured()}, "regress", "Yield", "a", None),
        ({"Level": NUMBERED, "Pay": WAGES}, "regress", "Pay", ["Level"], None),
        ({"a": measured(), "label": measured()}, "regress", "label", "a", None),
        (
            {"Survived": repeating(0, 1), "a": measured(), "Port": repeating("S", "C")},
            "classify",
            "Survived",
            "a",
            None,
        ),
        (
            {"a": measured(), "Class": repeating("I", "II"), "Glad": repeating(0, 1)},
            "classify",
            "Class",
            ["a", "Glad"],
            "Glad",
        ),
        ({"id": NUMBERED, "Code": TICKETS, "a": measured(), "Paid": repeating(0, 1)}, "classify", "Paid", "a", None),
        ({"a": measured(), "Paid": repeating(0, 1), "set": repeating("train", "Test")}, "classify", "Paid", "a", None),
        ({"a": measured(), "Paid": repeating(0, 1), "is_train": repeating(0, 1)}, "classify", "Paid", "a", None),
        (
            {"a": measured(), "Paid": repeating(0, 1), "year": repeating(2020, 2021)},
            "classify",
            "Paid",
            ["a", "year"],
            None,
        ),
        ({"a": measured(), "b": [*[""] * 55, *range(5)], "Paid": repeating(0, 1)}, "classify", "Paid", "a", None),
        (
            {"a": repeating("wet", "dry"), "b": repeating("hot", "cold"), "label": repeating("y", "n")},
            "classify",
            "label",
            "ab",
            None,
        ),
        (
            {"a": measured(), "target": PLANTS, "species": ["xyz"[k] for k in PLANTS]},
            "classify",
            "species",
            "a",
            "target",
        ),
    ],
)
def test_the_guess(load, columns, task, target, features, rivals):
    data = load(columns)
    assert (data.task, data.target_name, data.feature_names, len(data.X)) == (task, target, tuple(features), ROWS)
    assert [rival.name for rival in data.rivals] == ([rivals] if rivals else [])
    assert any(f"could also be '{rivals}'" in note for note in data.notes) == bool(rivals)


def test_a_table_without_a_header_may_start_with_a_code_and_the_class(load):
    data = load({1: CODES, 2: repeating("M", "B"), 3: measured(), 4: measured()}, header=False)
    assert (data.target_name, data.feature_names) == ("column 2", ("column 3", "column 4"))
    assert "'column 1' (codes" in data.notes[0]


def test_a_long_number_under_a_heading_is_a_measurement(load):
    assert load({"people": CODES, "a": measured(), "label": repeating(0, 1)}).feature_names == ("people", "a")


def test_a_slip_in_a_column_that_nobody_chose_is_named_and_does_not_block(load):
    data = load({"a": measured(), "b": ["1", "16o", *measured()[2:]], "c": measured(), "label": repeating(0, 1)})
    assert data.feature_names == ("a", "c")
    assert "'b' (line 3: '16o' is not a number" in data.notes[0]


def test_measurements_alone_have_no_target_until_a_task_asks_for_one(load):
    columns = {"eruption": measured(), "waiting": WAGES}
    assert (load(columns).y, load(columns).X.shape) == (None, (ROWS, 2))
    assert load(columns, task="regress").target_name == "waiting"
    with pytest.raises(InputError, match="give `load` a target or a task"):
        mllab.run("knn", load(columns))


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["AABB", "AaBb", "aabb", "AAbb"], ["AABB", "AAbb", "AaBb", "aabb"]),
        (["a", "A", "b", "B"], ["A", "B", "a", "b"]),
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"]),
        (["007", "7", "8"], ["007", "7", "8"]),
        (["1", "1.0", "+2", "2"], [1, 2]),
        (["Yes", "Yes", "yes", "No", "No", "NO"], ["No", "Yes"]),
        ([*["M", "F"] * 29, "m", "F"], ["F", "M"]),
    ],
)
def test_distinct_labels_stay_distinct_and_spellings_join(load, labels, classes):
    assert np.unique(load({"a": measured(), "label": repeating(*labels)}).y).tolist() == classes


@pytest.mark.parametrize("y", [measured(), WAGES, [round(value) / 4 for value in measured()]])
def test_a_continuous_target_never_becomes_classes(load, y):
    X = np.array(measured())[:, None]
    with pytest.raises(InputError, match="continuous"):
        mllab.method("knn").fit(X, y)
    with pytest.raises(InputError, match="continuous"):
        mllab.run("knn", load({"a": X[:, 0], "b": y}, target="b", task="classify"))
    assert mllab.run("knn", X, y).measure == mllab.run("knn", load({"a": X[:, 0], "b": y}, target="b")).measure
    assert "squared" in mllab.run("knn", X, y).measure


@pytest.mark.parametrize("y", [range(8), [10, 20, 30], [0.5, 1.5], [0.1, 0.2, 0.3] * 2])
def test_few_objects_in_a_class_are_still_classes(y):
    X = np.arange(len(y))[:, None]
    assert mllab.method("knn", k=1).fit(X, list(y)).predict(X).tolist() == list(y)


def test_run_honours_the_task_that_a_table_was_loaded_for(load):
    columns = {"a": measured(), "grade": repeating(3, 4, 5)}
    expected = mllab.run(mllab.method("knn", task="regress", k=3), load(columns)).test_error
    assert mllab.run(mllab.method("knn", k=3), load(columns, task="regress")).test_error == expected
    assert "squared" in mllab.run("knn", load(columns, task="regress")).measure
    assert "squared" not in mllab.run("knn", load(columns)).measure
    assert "squared" not in mllab.run("knn", load(columns, task="regress"), task="classify").measure


def test_a_blank_column_of_labels_leaves_the_table_without_a_target(load):
    assert load({"a": measured(), "b": repeating(0, 1), "label": [""] * ROWS}, task="classify").y is None


def test_a_first_column_that_is_named_like_an_answer_beats_a_last_measurement(load):
    assert load({"Price": measured(), "a": measured(), "b": measured()}).target_name == "Price"


def test_decimal_commas_in_every_row_are_no_separator(save):
    rows = "".join(f"{40 + k},5;gas;{k + 1}\xa0024,54\n" for k in range(24))
    data = mllab.load(save("Area;Heating;Price\n" + rows))
    assert (data.X[0].tolist(), data.y[0]) == ([40.5], 1024.54)
