"""Reading delimited text: separators, numbers, titles, faults and limits."""

import csv
import io
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_checks import assert_reading_reproduces

from mllab.base.errors import InputError
from mllab.base.locations import RESOURCES
from mllab.tables.columns import load
from mllab.tables.table import read_table

CLEAN = "width,height,kind\n1.5,20,oak\n-2.25,30,elm\n3.5,45,oak\n4.75,50,elm\n"
X = [[1.5, 20], [-2.25, 30], [3.5, 45], [4.75, 50]]
BODY = CLEAN.split("\n", 1)[1]

SAME_TABLE = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "  ").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-2.25", '"-2,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "doubled tabs": CLEAN.replace(",", "\t").replace("\toak", "\t\toak").replace("\t30", "\t\t30"),
    "tabs and spaces": CLEAN.replace(",", " ").replace(" oak", "\toak").replace(" elm", "\telm"),
    "commas and tabs": CLEAN.replace(",", ",\t"),
    "bars": CLEAN.replace(",", " | "),
    "padding": CLEAN.replace(",", " , "),
    "single quotes": CLEAN.replace("oak", "'oak'").replace("elm", "'elm'"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in the header": "width,height,kind,,\n" + BODY,
    "trailing separators in the body": "width,height,kind\n" + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "true minus": CLEAN.replace("-", "−").encode("utf-8-sig"),
    "title": "Trees, measured in 2020\n\n" + CLEAN,
    "title over spaces": "Some old trees\n" + CLEAN.replace(",", " "),
    "title from a spreadsheet": "Trees,,\n" + CLEAN,
    "footer": CLEAN + "Total,145,\nSource: the park\n",
    "title of names and values": "Park,Elmwood,\nTrees,4,\n\n" + CLEAN,
    "DOS end of file": CLEAN + "\x1a",
    "quoted throughout": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "row numbers": "No.,width,height,kind\n" + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.split())),
    "NumPy's header": "# " + CLEAN.replace(",", " "),
    "R's row names": "width,height,kind\n" + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.split(), 7)),
    "pandas' index": ",width,height,kind\n" + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.split())),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_gives_the_same_data(save, form):
    data = load(save(SAME_TABLE[form]))
    assert (data.feature_names, data.target_name, data.left_out) == (("width", "height"), "kind", 0)
    assert data.X.tolist() == X
    assert data.y.tolist() == ["oak", "elm", "oak", "elm"]
    assert_reading_reproduces(save(SAME_TABLE[form]))


def test_skipped_lines_are_told(save):
    data = load(save("Trees\n" + CLEAN + "The end\n"))
    assert data.notes == ("Skipped as a title or footer: lines 1, 7.",)


@pytest.mark.parametrize("first", ["NA,NA,oak", ",,oak", "?,20,oak"])
def test_a_first_row_with_gaps_is_neither_header_nor_title(save, first):
    data = load(save(f"{first}\n{BODY}"))
    assert (data.X.tolist(), data.left_out) == (X, 1)


def test_a_first_row_with_gaps_and_several_labels_is_no_header(save):
    assert not read_table(save("NA,oak,north\n" + "1.5,elm,south\n" * 3)).has_header


def test_names(save):
    table = read_table(save(BODY))
    assert (table.names, table.has_header) == (("column 1", "column 2", "column 3"), False)
    table = read_table(save("a,a,\n" + BODY))
    assert (table.names, table.numeric_names) == (("a", "a (2)", "column 3"), ("a", "a (2)"))
    assert read_table(save("0,1,2\n" + "0.5,1.5,1\n" * 10)).names == ("0", "1", "2")
    assert read_table(save("x,\n" + "0.5,a\n" * 3)).names == ("x", "column 2")
    assert read_table(save("x\n1.5\n2.5\n")).names == ("x",)


@pytest.mark.parametrize(("name", "encoding"), [("espèce", "cp1252"), ("класс", "cp1251")])
def test_windows_encodings(save, name, encoding):
    assert read_table(save(CLEAN.replace("kind", name).encode(encoding))).names[2] == name


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("a;b\n1,234;0,5\n", [1.234, 0.5]),
        ("a;b\n1,234;0.5\n", [1234, 0.5]),
        ("a;b\n1.234;0,5\n", [1234, 0.5]),
        ("a;b\n1.234;5\n", [1.234, 5]),
        ("a;b\n1.234,5;1 234,5\n", [1234.5, 1234.5]),
        ('a,b\n"1,234.5",1e3\n', [1234.5, 1000]),
    ],
)
def test_the_file_tells_its_decimal_mark(save, text, row):
    assert load(save(text), ["a", "b"]).X.tolist() == [row]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;b\n1,234;5\n2,500;6\n", "Line 2, column 'a': '1,234' is ambiguous"),
        (CLEAN.replace("3.5", "3.5x"), "Line 4, column 'width': '3.5x' is not a number"),
        (BODY.replace("1.5", "l.5"), "Line 1, column 'column 1': 'l.5' is not a number"),
        (CLEAN.replace("45", "4_5"), "'4_5' is not a number"),
        (CLEAN.replace("45", "-inf"), "Line 4, column 'height': '-inf' is infinite"),
        ("a,b\n1.5,12%\n2.5,13\n3.5,14\n", "'12%' is not a number"),
        (CLEAN.replace("30,", ""), "Line 3 has 2 cells, but most rows have 3"),
        (CLEAN.replace("30,", "30,1,"), "Line 3 has 4 cells"),
        (CLEAN.replace(".", ","), "decimal commas"),
        (CLEAN.replace("30,elm", '30,"elm'), "Line 3 has a quote that is not closed"),
        ("a,b\n1.250,0\n950,1\n", "Line 2, column 'a': '1.250' is ambiguous.*Set the decimal mark"),
        ("size\n1,5\n2,25\n", "Line 2: '1,5' is ambiguous.*Set the decimal mark"),
        (CLEAN.replace("elm", "e\0m"), "line 3 has a NUL"),
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b,c\n", "no rows"),
        ("Dear reader\nHello there\n", "no column of numbers"),
        (b"PK\x03\x04\x00\x00" + bytes(range(256)), "damaged or is not a ZIP archive"),
        ("[[1, 2],\n[3, 4]]", "JSON"),
        pytest.param("1,2\n" * 1_001_000, "1,000,000 rows", id="long"),
        pytest.param("1,2\n" * 1_500_000, "1,000,000 rows", id="far too long"),
        pytest.param(("1," * 1000 + "1\n") * 2, "1,000 columns", id="wide"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        load(save(content))


def test_files_that_cannot_be_read(save, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    os.truncate(path := save(""), 200_000_001)
    with pytest.raises(InputError, match="200 MB"):
        read_table(path)


NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    rows=st.lists(st.tuples(NUMBERS, NUMBERS, st.sampled_from(["a", "b c", "d, e", 'f"g'])), min_size=1),
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
    header=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, rows, separator, mark, header, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerows([["u", "v", "w"]] * header)
    writer.writerows([f"{u:.16e}".replace(".", mark), f"{v:.16e}".replace(".", mark), w] for u, v, w in rows)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    data = load(path, [1, 2], 3)
    assert [(*point, label) for point, label in zip(data.X.tolist(), data.y, strict=True)] == rows


@pytest.mark.parametrize(
    ("name", "shape", "target", "classes"),
    [
        ("synth.tr", (250, 2), "yc", 2),
        ("synth.te", (1000, 2), "yc", 2),
        ("esl_mixture.txt", (200, 2), "y", 2),
        ("esl_mixture_lattice.csv", (6831, 4), None, 0),
        ("bezdekIris.data", (150, 4), "column 5", 3),
        ("faithful.dat", (272, 2), None, 0),
        ("mcycle.csv", (133, 2), None, 0),
        ("ex2data2.txt", (118, 2), "column 3", 2),
        ("jain.txt", (373, 2), "column 3", 2),
        ("spiral.txt", (312, 2), "column 3", 3),
        ("R15.txt", (600, 2), "column 3", 15),
        ("winequality-red.csv", (1599, 11), "quality", 6),
        ("azodyn.csv", (188, 19), "Variété", 5),
        ("iris.arff", (150, 4), "class", 3),
        ("iris.tab", (150, 4), "iris", 3),
        ("fourclass_scale", (862, 2), "label", 2),
    ],
)
def test_public_data(shared_data, name, shape, target, classes):
    data = load(shared_data / name)
    assert_reading_reproduces(shared_data / name)
    assert (data.X.shape, data.target_name) == (shape, target)
    assert (0 if data.y is None else np.unique(data.y).size) == classes


@pytest.mark.parametrize(
    ("name", "options", "shape", "target", "first"),
    [
        ("Filip.dat", {"first_row": 61}, (82, 1), "y", 0.8116),
        ("Longley.dat", {"first_row": 61}, (16, 6), "y", 60323),
        ("ENB2012_data.xlsx", {}, (768, 9), "Y2", 21.33),
        ("mcycle.csv", {}, (133, 1), "accel", 0),
    ],
)
def test_public_data_for_regression(shared_data, name, options, shape, target, first):
    data = load(shared_data / name, task="regress", **options)
    assert (data.X.shape, data.target_name, data.y[0]) == (shape, target, first)
    assert_reading_reproduces(shared_data / name, **options)
    if options:
        with pytest.raises(InputError, match="name its first data row"):
            load(shared_data / name)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("synth.tr", [125, 125]),
        ("synth.te", [500, 500]),
        ("esl_mixture.txt", [100, 100]),
        ("iris.arff", [50, 50, 50]),
        ("iris.tab", [50, 50, 50]),
        ("ex2data2.txt", [60, 58]),
        ("fourclass_scale", [555, 307]),
    ],
)
def test_class_sizes_of_public_data(shared_data, name, counts):
    assert np.unique(load(shared_data / name).y, return_counts=True)[1].tolist() == counts


def test_the_bundled_penguins():
    path = RESOURCES / "data" / "penguins.csv"
    data = load(path)
    assert_reading_reproduces(path)
    assert (data.X.shape, data.target_name) == ((342, 5), "species")
    assert np.unique(data.y, return_counts=True)[1].tolist() == [151, 68, 123]
