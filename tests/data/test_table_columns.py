"""Choosing and guessing the features and the target."""

import re

import numpy as np
import pytest

import mllab
from mllab.base.errors import InputError
from mllab.data.classics import CLASSICS
from mllab.tables.columns import choose_columns
from mllab.tables.table import read_table

BIRDS = """id,species,site,rings,wing,mass,sex,year
11,tit,north,1,6.5,18,f,2007
12,tit,south,1,6.75,19,NA,2007
14,jay,north,1,18.5,?,m,2008
17,jay,south,1,17.5,160,f,2008
18,jay,south,1,19.5,170,m,2008
"""


@pytest.fixture
def choose(tmp_path):
    def from_text(text, *args, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return choose_columns(read_table(tmp_path / "table.csv"), *args, **options)

    return from_text


def labelled(labels):
    return "size,class\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels))


def test_guesses(choose):
    data = choose(BIRDS)
    assert (data.feature_names, data.target_name) == (("rings", "wing", "mass", "year"), "species")
    assert data.X.dtype == np.float64
    assert data.X.flags.c_contiguous
    assert choose(BIRDS, most_features=2).feature_names == ("wing", "mass")
    assert choose(BIRDS.split("\n", 1)[1].replace("tit", "owl")).y.dtype.kind == "U"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "column 3"),
        ("1,0.5,2.5\n2,1.5,3.5\n1,2.5,4.5\n2,3.5,5.5\n", "column 1"),
        ("x,y,c\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "c"),
        ("y,a,b\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "y"),
        ("x,y\n1,2.5\n2,3.5\n3,4.5\n", None),
        ("a,b,year\n1.5,2.5,2007\n2.5,3.5,2007\n3.5,4.5,2008\n", None),
        ("0.5,1.5,1\n2.5,3.5,1\n", "column 3"),
    ],
)
def test_the_target_looks_like_labels(choose, text, target):
    data = choose(text)
    assert data.target_name == target
    assert (data.y is None) == (target is None)


def test_a_named_feature_is_never_the_guessed_target(choose):
    assert choose("a,class\n0.5,0\n1.5,1\n2.5,1\n", ["a", "class"]).y is None


def test_regression(choose):
    assert choose(BIRDS, ["year"], tasks=["regress"]).target_name == "mass"
    with pytest.raises(InputError, match="column 'species': 'tit' is not a number"):
        choose(BIRDS, target="species", tasks=["regress"])


def test_columns_by_name_and_number(choose):
    data = choose(BIRDS, [" WING ", "6"], 3)
    assert (data.feature_names, data.target_name) == (("wing", "mass"), "site")
    assert choose("a,A,1\n1.5,2.5,3.5\n", ["A", "1", 1]).X.tolist() == [[2.5, 3.5, 1.5]]


@pytest.mark.parametrize(
    ("features", "target", "message"),
    [
        (["beak"], None, "no column 'beak'. The columns are: 1 'id', 2 'species'"),
        ([0], None, "no column '0'"),
        ([9], None, "no column '9'"),
        (["wing"], 5, "both a feature and the target"),
        ([], None, "no features"),
    ],
)
def test_wrong_choices(choose, features, target, message):
    with pytest.raises(InputError, match=message):
        choose(BIRDS, features, target)


def test_only_chosen_columns_matter(choose):
    assert choose(BIRDS.replace("160", "16o"), ["wing"]).left_out == 0
    data = choose(BIRDS, ["mass"], "sex")
    assert (data.X.ravel().tolist(), data.y.tolist(), data.left_out) == ([18, 160, 170], ["f", "f", "m"], 2)
    assert data.notes == ("Left out 2 of 5 rows for gaps in 'mass', 'sex' (lines 3, 4).",)
    with pytest.raises(InputError, match="No rows are left"):
        choose("a,b\n1.5,NA\nNA,2.5\n3.5,NA\nNA,4.5\n", ["a", "b"])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["-1", "+1"], [-1, 1]),
        (["1.0", "2.0", "None", "-"], [1, 2]),
        (["0.5", "1"], [0.5, 1.0]),
        (["+", "-", "?", "-"], ["+", "-", "-"]),
        (["None", "Mild", "NA", "Severe", "-", ""], ["None", "Mild", "Severe"]),
        (["EU", "NA", "AS"], ["EU", "NA", "AS"]),
        (["1", "2", "3+", "3+"], ["1", "2", "3+", "3+"]),
        ([" a", '"a "', "b"], ["a", "a", "b"]),
    ],
)
def test_labels(choose, labels, expected):
    data = choose(labelled(labels))
    assert data.y.tolist() == expected
    assert data.y.dtype.kind == np.array(expected).dtype.kind
    assert data.left_out == len(labels) - len(expected)


def test_letter_case_is_merged_with_a_note(choose):
    data = choose(labelled(["OAK", "oak", "oak", "Elm"]))
    assert data.y.tolist() == ["oak", "oak", "oak", "Elm"]
    assert "'OAK' as 'oak'" in data.notes[0]


def test_an_accent_stored_apart_is_the_same_label(tmp_path):
    (tmp_path / "a.csv").write_text("x,kind\n1.5,caf\u00e9\n2.5,caf\u00e9\n3.5,cafe\u0301\n4.5,tea\n", encoding="utf-8")
    assert mllab.load(tmp_path / "a.csv", target="kind").y.tolist() == ["caf\u00e9"] * 3 + ["tea"]


def test_a_label_with_a_stray_full_stop_is_told(choose):
    assert "'oak.'" in choose(labelled(["oak", "oak.", "elm"])).notes[0]


def test_text_as_a_feature(choose):
    data = choose(BIRDS.replace("17,jay,south", "17,jay,South"), ["site", "wing", "sex"])
    assert data.levels == {"site": ("north", "south"), "sex": ("f", "m")}
    assert data.X.tolist() == [[0, 6.5, 0], [0, 18.5, 1], [1, 17.5, 0], [1, 19.5, 1]]
    assert "'South' as 'south'" in data.notes[1]
    with pytest.raises(InputError, match="101 different values"):
        choose(labelled(f"name{row}" for row in range(101)), ["class"])
    with pytest.raises(InputError, match="Line 5, column 'mass': 'heavy'"):
        choose(BIRDS.replace("160", "heavy"), ["mass"])


def test_a_table_of_text_alone(choose):
    text = "Mushrooms,\ncap,class\nflat,edible\nround,deadly\nflat,edible\n"
    data = choose(text, ["cap"])
    assert (data.X.tolist(), data.y.tolist()) == ([[0], [1], [0]], ["edible", "deadly", "edible"])


def test_gaps_may_be_kept(choose):
    data = choose(BIRDS, ["mass"], "sex", keep_gaps=True)
    np.testing.assert_array_equal(data.X.ravel(), [18, 19, np.nan, 160, 170])
    assert (data.y.tolist(), data.left_out, data.notes) == (["f", None, "m", "f", "m"], 0, ())
    labels = choose(labelled(["1", "?", "2"]), keep_gaps=True).y.tolist()
    assert [(label, type(label)) for label in labels] == [(1, int), (None, type(None)), (2, int)]
    values = choose(BIRDS, ["wing"], "mass", keep_gaps=True, tasks=["regress"]).y
    np.testing.assert_array_equal(values, [18, 19, np.nan, 160, 170])


def test_spare_columns(choose, monkeypatch):
    data = choose(BIRDS.replace("19.5", "19.5x"), ["mass"], keep_spare=True)
    assert list(data.spare) == ["site", "rings", "sex", "year"]
    np.testing.assert_array_equal(data.spare["sex"], [0, np.nan, 0, 1])
    assert data.levels == {"site": ("north", "south"), "sex": ("f", "m")}
    assert not choose(labelled(f"name{row}" for row in range(101)), ["size"], tasks=["cluster"], keep_spare=True).spare
    monkeypatch.setattr("mllab.tables.columns.MOST_CELLS_WITH_SPARE", 39)
    data = choose(BIRDS, ["wing"], keep_spare=True)
    assert (data.spare, data.notes) == ({}, ("The table has over 39 cells, so only the chosen columns are kept.",))


@pytest.mark.parametrize("task", ["cluster", "density", "reduce"])
def test_tasks_without_a_target_still_pass_over_labels(save, task):
    data = mllab.load(save("a,b,class\n0.5,1.5,0\n1.5,2.5,1\n2.5,0.5,NA\n"), task=task)
    assert (data.feature_names, data.y, data.target_name, len(data.X)) == (("a", "b"), None, None, 3)


@pytest.mark.parametrize(("names", "target"), [("y,x,z", "y"), ("x,y,z", "z"), ("a,target,b", "target")])
def test_the_guessed_response(choose, names, target):
    assert choose(names + "\n0.5,1.5,2.5\n3.5,4.5,5.5\n", tasks=["regress"]).target_name == target


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("obs", range(1, 31)),
        ("X", range(1, 31)),
        ("obs", range(1001, 1031)),
        ("obs", [7 * row % 30 for row in range(30)]),
        ("obs", [row for row in range(1, 33) if row not in (4, 20)]),
        ("date", range(45000, 45030)),
    ],
)
def test_row_numbers_are_not_guessed_as_features(choose, name, numbers):
    assert choose(f"{name},a,b\n" + "".join(f"{n},{n}.5,0.{n}1\n" for n in numbers)).feature_names == ("a", "b")


def test_row_numbers_are_a_feature_only_where_there_is_no_other(choose):
    data = choose("day,visits\n" + "".join(f"{day},{day}.5\n" for day in range(1, 9)), tasks=["regress"])
    assert (data.feature_names, data.target_name) == (("day",), "visits")
    with pytest.raises(InputError, match="no features"):
        choose("id,visits\n" + "".join(f"{day},{day}.5\n" for day in range(1, 9)), target="visits")


@pytest.mark.parametrize(
    ("key", "rows"), [("iris", 150), ("penguins", 344), ("wine", 178), ("faithful", 272), ("cars", 392)]
)
def test_classics(key, rows):
    classic = CLASSICS[key]
    data = mllab.load(classic.path, task=classic.task, keep_gaps=True)
    assert (len(data.X), data.target_name, data.notes) == (rows, classic.target, ())
    assert set(classic.features) <= set(data.feature_names)
    credits = (classic.path.parent / "CREDITS.md").read_text(encoding="utf-8")
    assert re.search(rf"`{classic.path.name}` \| {rows} \|.*{classic.licence}", credits)
