"""The options for reading, pasted cells, and tables longer than one batch of rows."""

import numpy as np
import pytest

from mllab.base.errors import InputError
from mllab.tables.columns import choose_columns, load
from mllab.tables.reading import Reading
from mllab.tables.table import read_pasted, read_table


def test_the_guesses_are_told(save):
    table = read_table(save("Arbres\n\nlargeur;espèce\n\n1,5;chêne\n2,5;hêtre\n".encode("cp1252")))
    told = {"encoding": "cp1252", "separator": ";", "decimal": ",", "header_row": 3, "first_row": 5}
    assert table.reading == Reading(format="text", **told)


@pytest.mark.parametrize(
    ("content", "options", "names", "X"),
    [
        ("a;b\n1,234;5\n", {"decimal": ","}, ("a", "b"), [[1.234, 5]]),
        ("a;b\n1,234;5\n", {"decimal": "."}, ("a", "b"), [[1234, 5]]),
        ("a;b\n1.234;5\n", {"decimal": ","}, ("a", "b"), [[1234, 5]]),
        ("a\n1,5\n2,25\n", {"decimal": ","}, ("a",), [[1.5], [2.25]]),
        ("a:b\n1.5:2.5\n", {"separator": ":"}, ("a", "b"), [[1.5, 2.5]]),
        ("α,b\n1.5,2.5\n".encode("cp1253"), {"encoding": "cp1253"}, ("α", "b"), [[1.5, 2.5]]),
        ("400,500\n1.5,2.5\n", {"header_row": 1}, ("400", "500"), [[1.5, 2.5]]),
        ("a,b\ncm,kg\n1.5,2.5\n", {"first_row": 3}, ("a", "b"), [[1.5, 2.5]]),
        ("a,b\n" + "0,0\n" * 5 + "1.5,2.5\n", {"first_row": 7}, ("a", "b"), [[1.5, 2.5]]),
        ("a,b\ncm,kg\n1.5,2.5\n", {"header_row": 2}, ("cm", "kg"), [[1.5, 2.5]]),
        ("a,b\n1.5,2.5\n", {"header_row": 0, "first_row": 2}, ("column 1", "column 2"), [[1.5, 2.5]]),
        ('"Odd; title\n1;2;3\n1.5 2.5\n', {"first_row": 3}, ("column 1", "column 2"), [[1.5, 2.5]]),
        ("C#a,b\n1.5,2.5\n", {"format": "text"}, ("C#a", "b"), [[1.5, 2.5]]),
    ],
)
def test_options_overrule_guesses(save, content, options, names, X):
    data = load(save(content), range(1, len(names) + 1), **options)
    assert (data.feature_names, data.X.tolist()) == (names, X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "pdf"}, "no format 'pdf'"),
        ({"encoding": "hex"}, "no encoding 'hex'"),
        ({"encoding": "ascii"}, "not text in the encoding ascii"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": "'"}, "decimal mark must be"),
        ({"decimal": ","}, "Line 3, column 'é': '1.5' has a decimal point"),
        ({"first_row": 0}, "whole number from 1"),
        ({"first_row": 10**30}, "no rows from line"),
        ({"header_row": "1"}, "whole number from 0"),
        ({"header_row": 2}, "Line 2 is blank"),
        ({"header_row": 3, "first_row": 3}, "must be above"),
        ({"sheet": 1}, "by its name"),
        ({"delimiter": ","}, "no option 'delimiter'"),
        ({"task": "guess"}, "no task 'guess'"),
        ({"format": "workbook"}, "not a workbook"),
        ({"format": "numpy"}, "not a NumPy file"),
        ({"format": "arff"}, "ARFF header"),
        ({"format": "libsvm"}, "index:value"),
    ],
)
def test_wrong_options(save, options, message):
    with pytest.raises(InputError, match=message):
        load(save("é,b\n\n1.5,2.5\n"), **options)


def test_a_point_that_may_set_off_thousands_is_told(save):
    assert "'3.750' (line 2, column 'mass') as a fraction" in load(save("mass;class\n3.750;a\n4.200;b\n")).notes[0]


@pytest.mark.parametrize(
    ("text", "X"),
    [
        ("a\tb\r\n1,5\t2,5\r\n3,5\t4,5\r\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("1,5\n2,25\n", [[1.5], [2.25]]),
        ("a,b\n1.5,2.5\n", [[1.5, 2.5]]),
        ('a\t"two\nlines"\n1.5\t2.5\n', [[1.5, 2.5]]),
    ],
)
def test_pasted_cells(text, X):
    table = read_pasted(text)
    assert choose_columns(table).X.tolist() == choose_columns(read_pasted(text, table.reading)).X.tolist() == X
    assert table.reading.encoding is None


def test_a_long_table(save):
    rows = [f"{row},25;{'NA' if row % 1000 == 7 else row % 5000};{'ab'[row % 2]}" for row in range(30_000)]
    rows[20_000] = '20000,25;0;"a\n"'
    shares = []
    table = read_table(save("\n".join(["u;v;class", *rows, ";;", "Total;1;"])), progress=shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)
    assert np.diff(shares).max() < 0.1
    cells = table.columns[0].cells
    assert (len(cells), cells[12_345], cells[-1], cells[:2]) == (30_000, "12345,25", "29999,25", ["0,25", "1,25"])
    assert table.lines[[0, 20_000, 20_001]].tolist() == [2, 20_002, 20_004]
    data = choose_columns(table)
    kept = np.flatnonzero(np.arange(30_000) % 1000 != 7)
    np.testing.assert_array_equal(data.X, np.column_stack([kept + 0.25, kept % 5000]))
    assert data.notes[0] == "Skipped as a title or footer: line 30004."
    assert data.notes[1].startswith("Left out 30 of 30,000 rows for gaps in 'v' (lines 9, 1009,")


@pytest.mark.parametrize(
    ("row", "message"),
    [("x,1", ", column 'u': 'x'"), ("1.5", " has 1 cell"), ('1.5,"1', " has a quote"), ("inf,1", ".*infinite")],
)
def test_a_fault_far_down_is_named_by_its_line(save, row, message):
    with pytest.raises(InputError, match="Line 9002" + message):
        load(save("u,v\n" + "1.5,2\n" * 9000 + row + "\n" + "1.5,2\n" * 500))
