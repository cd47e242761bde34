import csv
import io

import numpy as np
import pandas as pd
import pytest
from mllab.ui.cli import main
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mllab
from mllab.base.locations import RESOURCES
from mllab.files.experiment_file import open_workspace, save_workspace
from mllab.files.workspace import Workspace

HEADER = "id,day,length,mass,colour"
GOOD = "007,2024-03-15,2.50 mm,1.5,red"


def birds(count, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"length": rng.normal(size=count), "mass": rng.normal(3000, 900, count)}).round(4)
    table["colour"] = rng.choice(["red", "green", "blue"], count)
    table["kind"] = np.where(table.length + (table.colour == "red") > rng.normal(0.3, 0.5, count), "gull", "tern")
    table.loc[::9, "mass"] = np.nan
    return table


def command(*words):
    return main([str(word) for word in words])


def saved(result, folder):
    save_workspace(Workspace(result._experiment), folder / "model.mllab")
    return folder / "model.mllab"


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """This model has learned the price exactly: day of 2024 / 100 + 2·length + 3·mass + 10 if it is red."""
    folder = tmp_path_factory.mktemp("model")
    rng = np.random.default_rng(0)
    lines = [f"{HEADER},price"]
    for i in range(60):
        day = int(rng.integers(360))
        length, mass = rng.uniform(-5, 5, 2).round(2)
        colour = ["red", "green", "none"][i % 3]
        price = day / 100 + 2 * length + 3 * mass + 10 * (colour == "red")
        lines.append(f"{i},{np.datetime64('2024-01-01') + day},{length} mm,{mass},{colour},{price:.4f}")
    (folder / "old.csv").write_text("\n".join(lines))
    columns = "--features", "day", "length", "mass", "colour", "--target", "price"
    assert not command("fit", folder / "old.csv", "--method", "linear", *columns, "--save", folder / "model.mllab")
    return folder / "model.mllab"


PRICE = pytest.approx(0.74 + 5 + 4.5 + 10, abs=0.05)


@pytest.fixture
def ask(model, tmp_path):
    def ask(*lines, **options):
        (tmp_path / "new.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return mllab.predict(model, tmp_path / "new.csv", tmp_path / "out.csv", **options)

    return ask


def test_the_command_agrees_with_a_scikit_learn_pipeline(tmp_path, capsys):
    old = birds(120, 0)
    new = birds(40, 1)
    old.to_csv(tmp_path / "old.csv", index=False)
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    options = "--features", "length", "mass", "colour", "--prepare", "gaps=mean", "--seed", 3
    command("fit", tmp_path / "old.csv", "--method", "knn", *options, "--save", tmp_path / "m.mllab")
    capsys.readouterr()
    assert command("predict", tmp_path / "m.mllab", tmp_path / "new.csv") == 0
    output = capsys.readouterr()
    found = pd.read_csv(io.StringIO(output.out))
    training = old[open_workspace(tmp_path / "m.mllab").experiment.training]
    steps = (make_pipeline(SimpleImputer(), StandardScaler()), ["length", "mass"]), (OneHotEncoder(), ["colour"])
    oracle = make_pipeline(make_column_transformer(*steps), KNeighborsClassifier(5)).fit(training, training.kind)
    assert list(found.prediction) == list(oracle.predict(new))
    np.testing.assert_allclose(found[["probability of gull", "probability of tern"]], oracle.predict_proba(new))
    assert list(found.kind) == list(new.kind) != list(found.prediction)
    assert output.err.startswith("Answered 40 of 40 rows.")


@pytest.mark.parametrize(
    ("method", "task", "options"),
    [
        ("linear", "classify", {"threshold": ("gull", 2.0), "scale": "rank"}),
        ("perceptron", "classify", {"step": 3, "seed": 5, "test": 0.5}),
        ("knn", "regress", {"components": 1, "gaps": "median", "scale": "log"}),
        ("kmeans", "cluster", {"scale": "standard"}),
        ("dbscan", "cluster", {"scale": "standard"}),
        ("gaussian", "density", {}),
        ("pca", "reduce", {"scale": "standard"}),
    ],
)
def test_a_result_and_its_saved_file_repeat_the_run(tmp_path, method, task, options):
    table = birds(60, 2)
    y = {"classify": table.kind, "regress": table.length**2}.get(task)
    result = mllab.run(method, table[["length", "mass"]], y, task=task, **({"scale": "standard"} | options))
    for given in result, saved(result, tmp_path):
        found = mllab.predict(given, table.iloc[:, ::-1])
        assert list(found.answered) == list(table.mass.notna() | ("gaps" in options))
        expected = result.predictions[found.answered].ravel().tolist()
        assert found.predictions[found.answered].ravel().tolist() == pytest.approx(expected)
        assert pd.DataFrame(found.columns).prediction.notna().tolist() == list(found.answered)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("1,2024-03-15,2.50 mm,,red", "mass is missing."),
        ("1,2024-03-15,2.50 mm,heavy,red", "mass: 'heavy' is not a number."),
        ("1,2024-03-15,2.50 mm,-inf,red", "mass: '-inf' is infinite or too large."),
        ("1,2024-03-15,2.50 mm,1e200,red", "mass: '1e200' is infinite or too large."),
        ("1,2024-03-15,2.50 cm,1.5,red", "length: '2.50 cm' is not in mm."),
        ("1,2024-03-15,2.50 mm,1.5,pink", "colour: 'pink' is a value that the model does not know."),
        ("1,2024-02-31,2.50 mm,1.5,red", "day: '2024-02-31' is not a "),
        ("1,01/02/2024,2.50 mm,1.5,red", "day: '01/02/2024' is ambiguous"),
        ("1,45366,2.50 mm,1.5,red", "day: '45366' is not a date"),
        ("1,soon,long,heavy,red", "day: 'soon' is not a "),
        ("Polly,,,,", "day is missing."),
    ],
)
def test_a_bad_row_stays_with_its_reason_wherever_it_is(ask, tmp_path, bad, reason):
    for lines in [bad], [GOOD, bad], [bad, GOOD], [GOOD, GOOD, bad, GOOD]:
        found = ask(HEADER, *lines)
        for line, row, price in zip(lines, rows_of(tmp_path / "out.csv"), found.predictions, strict=True):
            assert ",".join(row[name] for name in HEADER.split(",")) == line
            if line == GOOD:
                assert (price, float(row["prediction"]), row["reason"]) == (PRICE, PRICE, "")
            else:
                assert row["prediction"] == ""
                assert row["reason"].startswith(reason)


def test_a_row_with_a_separator_too_many_or_too_few_is_not_guessed_at(ask):
    found = ask(HEADER, GOOD, "1,2024-03-15,2.50 mm,1,5,red", GOOD, "2,2024-03-15,1.5,red", GOOD)
    assert list(found.answered) == [True, False, True, False, True]
    assert found.reasons[1] == "Line 3 has a missing or an extra separator."
    assert found.columns["colour"][1] == "5,red"


def test_a_stray_word_casts_no_doubt_on_three_decimals(tmp_path):
    result = mllab.run("linear", {"x": [1.0, 2, 3, 4]}, [2.0, 4, 6, 8], task="regress", test=0)
    (tmp_path / "new.csv").write_text("id,x\na,1.234\nb,oops\nc,2.345\n")
    assert list(mllab.predict(result, tmp_path / "new.csv").answered) == [True, False, True]
    (tmp_path / "new.csv").write_text("id,x\na,oops\nb,1.234\nc,950\n")
    assert "ambiguous" in mllab.predict(result, tmp_path / "new.csv").reasons[1]


@pytest.mark.parametrize(
    "lines",
    [
        ["COLOUR;Mass;LENGTH;Day", "RED;1,5;2,50 mm;15.03.2024"],
        ["New birds", "", HEADER, "", GOOD, ",,,,", "Source: the zoo,,,,"],
        ["colour\tmass\tlength\tday\tprice", "red\t1.5\t2.5\t15 March 2024\tunknown"],
        [GOOD, GOOD],
    ],
)
def test_other_spellings_of_a_row_get_the_same_answer(ask, lines):
    assert list(ask(*lines).predictions) == [PRICE] * max(1, lines.count(GOOD))


def test_a_level_that_looks_like_a_gap_is_known_from_training(ask):
    assert ask(HEADER, GOOD.replace("red", "none")).predictions[0] + 10 == PRICE


def test_cells_keep_their_text_and_no_formula_gets_through(ask, tmp_path):
    notes = ["=1+1", "-1,5", "+2", "−3.0", "-2+3", 'a "b", c', "two\nlines", "1.10", "-5%", "@x"]
    quoted = ['"' + note.replace('"', '""') + '"' for note in notes]
    found = ask(f"{HEADER},prediction", *(f"{GOOD},{note}" for note in quoted))
    written = rows_of(tmp_path / "out.csv")
    assert [row["prediction"] for row in written] == ["'" * (note in ("=1+1", "-2+3", "@x")) + note for note in notes]
    assert {(row["id"], row["length"]) for row in written} == {("007", "2.50 mm")}
    assert float(written[0]["prediction (2)"]) == PRICE
    assert found.columns["prediction"] == notes


def test_rows_far_outside_are_answered_and_marked(ask):
    found = ask(HEADER, GOOD, "1,2024-03-15,6 mm,-50,red", "2,1990-03-15,90 mm,1.5,red")
    assert found.answered.all()
    assert list(found.outside) == ["", "mass", "day; length"]


def test_a_missing_column_is_named_and_nothing_stands_in_for_it(ask, tmp_path):
    with pytest.raises(mllab.InputError, match=r"lacks: 'length', 'colour'\."):
        ask("day,mass,price", "2024-03-15,1.5,3")
    with pytest.raises(mllab.InputError, match="Two columns are named 'mass'"):
        ask(f"{HEADER},mass", f"{GOOD},2")
    assert not (tmp_path / "out.csv").exists()
    result = mllab.run("knn", {"a": range(20), "2": range(20), "A": np.arange(20.0)}, "A", task="regress")
    with pytest.raises(mllab.InputError, match=r"lacks: 'a', '2'\."):
        mllab.predict(result, {"A": [1], "b": [2]})


def test_python_takes_dictionaries_with_any_kind_of_cell(model):
    days = pd.to_datetime(["2024-03-15", "2024-03-15", None, "2024-03-15"])
    rows = {"day": days, "length": [2.5, "2.5 mm", 1, np.inf], "mass": [1.5, 1.5, "?", 1], "colour": ["Red"] * 4}
    found = mllab.predict(model, rows)
    assert list(found.predictions[:2]) == [PRICE, PRICE]
    assert list(found.reasons[2:]) == ["day is missing. mass is missing.", "length: 'inf' is infinite or too large."]
    assert list(found.columns["length"]) == rows["length"]
    assert mllab.predict(model, {"day": "2024-03-15", "length": 2.5, "mass": 1.5, "colour": "red"}).predictions == PRICE
    assert pd.DataFrame(mllab.predict(model, pd.DataFrame(rows)[:0]).columns).shape == (0, 7)


def test_a_row_that_no_rule_covers_has_no_answer():
    X = np.random.default_rng(0).normal(size=(60, 2))
    result = mllab.run("rules", X, np.where(X[:, 0] > 0, "a", "b"), step=1)
    found = mllab.predict(result, [[-2, 0], [2, 0]])
    assert sorted(found.answered) == [False, True]
    assert list(found.predictions) in (["b", None], [None, "a"])
    assert "no rule fires" in max(found.reasons)


def test_the_output_never_replaces_an_input(model, tmp_path, capsys):
    new = tmp_path / "new.csv"
    new.write_text(f"{HEADER}\n{GOOD}\n")
    (tmp_path / "link.csv").hardlink_to(new)
    before = model.read_bytes(), new.read_bytes()
    for output in model, new, tmp_path / "link.csv":
        assert command("predict", model, new, "-o", output) == 2
        assert "would be lost" in capsys.readouterr().err
        with pytest.raises(mllab.InputError, match="would be lost"):
            mllab.predict(model, new, output)
    assert (model.read_bytes(), new.read_bytes()) == before


def test_a_method_of_ones_own_runs_only_when_it_is_named(tmp_path, capsys):
    code = tmp_path / "mine.py"
    code.write_text((RESOURCES / "nearest_centre.py").read_text() + "\nprint('It ran.')\n")
    table = birds(40, 0)
    table.to_csv(tmp_path / "old.csv", index=False)
    method = mllab.load_method(code).changed("rate", 0.9)
    result = mllab.run(method, table[["length", "mass"]], table.kind, step=4)
    path = saved(result, tmp_path)
    capsys.readouterr()
    assert command("predict", path, tmp_path / "old.csv") == 2
    said = "".join(capsys.readouterr())
    assert "never runs code" in said
    assert "It ran." not in said
    assert command("predict", path, tmp_path / "old.csv", "--method", code) == 0
    found = [row["prediction"] or None for row in csv.DictReader(io.StringIO(capsys.readouterr().out))]
    assert found == list(result.predictions)


@pytest.mark.parametrize("header", [HEADER, f",{HEADER}"], ids=["R", "pandas"])
def test_row_names_under_no_heading_stay_in_the_output(ask, tmp_path, header):
    ask(header, f"first,{GOOD}", f"second,{GOOD}")
    rows = rows_of(tmp_path / "out.csv")
    assert [next(iter(row.values())) for row in rows] == ["first", "second"]
    assert [float(row["prediction"]) for row in rows] == [PRICE, PRICE]
