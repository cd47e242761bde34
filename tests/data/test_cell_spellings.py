"""Encodings, dates, units, unusual headers and guarded text, as `read_table` gives them."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_checks import assert_reading_reproduces

from mllab.tables.formula_guard import guard, unguard
from mllab.tables.reading import Reading
from mllab.tables.table import read_table

ROWS = [[70 + 5 * row, 3499.5 + 45 * row, "ab"[row % 2]] for row in range(12)]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def years(*when):
    return 2000 + (datetime.datetime(*when) - datetime.datetime(2000, 1, 1)) / datetime.timedelta(days=365.25)


@pytest.fixture
def column(save):
    def read(cells, write=as_csv):
        return read_table(save(write([["x", "n"], *([cell, row] for row, cell in enumerate(cells))]))).columns[0]

    return read


@pytest.mark.parametrize(
    ("encoding", "names", "labels", "told"),
    [
        ("cp1250", ("długość", "szerokość", "klasa"), ("mały", "duży"), "Windows-1250"),
        ("gbk", ("密度", "重量", "类别"), ("小", "大"), "GB18030"),
        ("cp1252", ("Variété", "NG/m²", "NG/m²P"), ("L", "M"), "Windows-1252"),
        ("cp1251", ("рост", "вес", "пол"), ("м", "ж"), "Windows-1251"),
        ("cp932", ("長さ", "幅", "種類"), ("大", "小"), "Shift JIS"),
        ("utf-16", ("długość", "密度", "пол"), ("Ø", "Ü"), "UTF-16"),
        ("utf-16-le", ("Größe", "b", "c"), ("é", "e"), "utf-16-le"),
        ("utf-8-sig", ("a", "b", "c"), ("é", "e"), None),
        ("utf-8", ("a", "µ", "c"), ("x", "y"), None),
        ("ascii", ("a", "b", "c"), ("+AGE-", "~{ab~}"), None),
    ],
)
def test_encodings_are_found_and_named(save, encoding, names, labels, told):
    path = save(as_csv([names, *([row / 7, row, labels[row % 2]] for row in range(200))]).encode(encoding))
    table = read_table(path)
    assert (table.names, tuple(table.columns[2].cells[:2])) == (names, labels)
    assert [told in note for note in table.notes] == ([True] if told else [])
    assert_reading_reproduces(path)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r"])
def test_the_only_accent_may_come_late(save, encoding, end):
    text = "a,b,kind\n" + "1.5,2.5,oak\n" * 30_000 + "1.5,2.5,chêne\n"
    assert read_table(save(text.replace("\n", end).encode(encoding))).columns[2].cells[-1] == "chêne"


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d-%m-%Y"),
        *("%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%d%b%Y"),
    ],
)
def test_dates_are_years(column, spelling):
    days = [(2023, 12, 29), (2024, 1, 5), (2024, 2, 29), (1999, 3, 1)]
    read = column([f"{datetime.date(*day):{spelling}}" for day in days] + ["NA"])
    np.testing.assert_allclose(read.values, [*(years(*day) for day in days), np.nan], rtol=0, atol=1e-11)
    assert (read.is_time, read.fault, read.gaps.sum()) == (True, None, 1)
    assert "in decimal years" in read.note


@pytest.mark.parametrize(
    ("cell", "when"),
    [
        ("2024-01-25 13:30:15.5", (2024, 1, 25, 13, 30, 15, 500_000)),
        ("2024-01-25T13:30:15Z", (2024, 1, 25, 13, 30, 15)),
        ("2024-01-25T13:30:00-03:30", (2024, 1, 25, 17)),
        ("1/25/2024 1:30 PM", (2024, 1, 25, 13, 30)),
        ("1/25/2024 12:30:00 AM", (2024, 1, 25, 0, 30)),
        ("25.01.2024 13:30", (2024, 1, 25, 13, 30)),
        ("1949-02", (1949, 2, 1)),
        ("Sept 2024", (2024, 9, 1)),
    ],
)
def test_moments_and_months(column, cell, when):
    assert column([cell] * 2).values[0] == pytest.approx(years(*when), rel=0, abs=1e-11)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["9:30", "13:45"], [9.5, 13.75]),
        (["0:00:36", "100:15:00", "-0:30:00"], [0.01, 100.25, -0.5]),
        (["1:12.0", "0:01.8"], [0.02, 0.0005]),
        (["1 days 02:00:00", "-1 days +23:00:00"], [26, -1]),
    ],
)
def test_times_are_hours(column, cells, hours):
    read = column(cells)
    np.testing.assert_allclose(read.values, hours)
    assert (read.is_time, read.fault, read.unit) == (True, None, "hours")


def test_times_in_a_workbook(column):
    moments = [(2024, 1, 5), (2024, 1, 5, 6, 30)]
    read = column([datetime.datetime(*each) for each in moments], as_workbook)
    np.testing.assert_allclose(read.values, [years(*each) for each in moments], rtol=0, atol=1e-10)
    spans = [0.5, 23, 26.25, 100]
    np.testing.assert_allclose(column([datetime.timedelta(hours=each) for each in spans], as_workbook).values, spans)
    np.testing.assert_allclose(column([datetime.time(9, 30), datetime.time(18)], as_workbook).values, [9.5, 18])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('@relation r\n@attribute t date "yyyy-MM-dd"\n@attribute n real\n@data\n2024-01-05,1\n', "a.arff"),
        ("t\tn\nt\tc\n\t\n2024-01-05\t1\n", "a.tab"),
        ("2024-01-05,low\n2024-01-06,high\n", "no_header.csv"),
    ],
)
def test_dates_in_other_layouts(save, content, name):
    assert read_table(save(content, name)).columns[0].values[0] == pytest.approx(years(2024, 1, 5), rel=0, abs=1e-11)


@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        (["9.2 mm", "13.8mm", "", "0"], [9.2, 13.8, np.nan, 0], "mm"),
        (["10%", "-2.5 %"], [10, -2.5], "%"),
        (["$120,000", "$95,500"], [120_000, 95_500], "$"),
        (["$1,200.50", "-$3", "($40.00)"], [1200.5, -3, -40], "$"),
        (["1.200,50 €", "1.300 €"], [1200.5, 1300], "€"),
        (["1 year", "2 years", "3 years"], [1, 2, 3], "years"),
        (["21.5°C", "-3 °C"], [21.5, -3], "°C"),
    ],
)
def test_amounts_are_numbers(column, cells, numbers, unit):
    read = column(cells)
    np.testing.assert_array_equal(read.values, numbers)
    assert (read.fault, read.note, list(read.cells)) == (None, f"Read 'x' as numbers, in {unit}.", cells)


LENGTHS = [f"{length}.5 mm" for length in range(40)]


@pytest.mark.parametrize(
    ("cells", "row", "why"),
    [
        (["01/01/2024", "01/02/2024", "01/03/2024"], 1, "which number is the day"),
        (["24-01-05", "24-01-15"], 0, "which number is the day"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], 2, "not a date"),
        (["2024-02-28", "", "2024-02-30", "2024-03-01"], 2, "not a date"),
        (["31.12.49", "31.12.50"], 0, "century"),
        (["1:02:03", "59:30"], 1, "minutes and seconds"),
        (["9:30", "9:45", "late"], 2, "not a time"),
        ([*LENGTHS, "1.3 cm"], 40, "not in mm"),
        (["9.2 mm", "8.1 mm", "1.3 cm"], 2, "not in mm"),
        (["1:23,4", "1:25"], 1, "minutes and seconds"),
        ([*LENGTHS, "1.3"], 40, "not in mm"),
        ([*LENGTHS, "long"], 40, "not a number"),
        (["€120.000", "€95.500"], 0, "ambiguous"),
        (["113803", "PC 17599", "373450", "A/5", "330877"], 1, "not a number"),
    ],
)
def test_doubtful_cells_are_faults(column, cells, row, why):
    read = column(cells)
    assert read.fault[0] == row
    assert why in read.fault[1]


@pytest.mark.parametrize(
    "cells",
    [
        ["1st", "2nd", "1st"],
        ["2WD", "4WD"],
        ["1.2.10", "1.3.11"],
        ["1 month", "2 years"],
        ["10-19", "20-29"],
        ["08:00-10:00", "10:00-12:00"],
        ["May", "June"],
    ],
)
def test_labels_that_have_digits_stay_text(column, cells):
    assert column(cells).values is None


def test_cells_stay_as_written(column):
    assert list(column(["1.1", "1.10"]).cells) == ["1.1", "1.10"]


@pytest.mark.parametrize("write", [as_csv, as_workbook])
@pytest.mark.parametrize(
    ("top", "names"),
    [
        ([["u", "v", "kind"], [1, 2, 3]], ("u", "v", "kind")),
        ([["size", None, "kind"], ["u", "v", None]], ("u", "v", "kind")),
        ([["Cars", None, None], ["u", "v", "kind"]], ("u", "v", "kind")),
        ([["u", "v", "kind"], ["continuous", "continuous", "discrete"], [None] * 3], ("u", "v", "kind")),
    ],
)
def test_headers_of_several_rows(save, write, top, names):
    path = save(write(top + ROWS))
    table = read_table(path)
    assert table.names == names
    assert table.columns[0].values.tolist() == [row[0] for row in ROWS]
    assert_reading_reproduces(path)


def test_repeated_names_take_that_of_their_group(save):
    rows = [["sepal", "", "petal", ""], ["length", "width"] * 2, *[[1.5, 2.5, 3.5, 4.5]] * 3]
    assert read_table(save(as_csv(rows))).names == ("sepal length", "sepal width", "petal length", "petal width")


def test_a_first_row_1_2_3_is_data_unless_it_is_out_of_place(save):
    counting = np.arange(1, 31).reshape(10, 3).tolist()
    assert len(read_table(save(as_csv([["a", "b", "c"], *counting]))).lines) == 10
    path = save(as_csv([["a", "b", "c"], [1, 2, 3], *([*row[:2], 900] for row in ROWS)]))
    assert (len(read_table(path).lines), len(read_table(path, Reading(first_row=2)).lines)) == (12, 13)


def test_a_tilde_is_a_gap_in_an_orange_table(save):
    numbers, labels = read_table(save("u\tlabel\nc\td\n\tclass\n1\ta\n~\tb\n3\t~\n")).columns
    assert (numbers.gaps.tolist(), numbers.fault) == ([False, True, False], None)
    assert labels.gaps.tolist() == [False, False, True]


def test_spaces_typed_in_place_of_a_tab(save):
    table = read_table(save("1.5\t2.5\t0\n" * 3 + "3.37    1.51\t1\n" + "1.5\t2.5\t0\n" * 20))
    assert [column.values[3] for column in table.columns] == [3.37, 1.51, 1]


@given(st.text("'=+-@ a1\n", max_size=6))
def test_the_guard_is_undone(text):
    assert unguard(guard(text)) == text
    assert len(text) < 2 or guard(text)[0] not in "=+-@"


def test_guarded_text_reads_back(save):
    labels = ["-ve", "+ve", "=1+1", "@home", "'tis", "'-ve", "'quoted'", "it's"]
    rows = [[guard("=x"), guard("+/-")], *([row, guard(label)] for row, label in enumerate(labels))]
    table = read_table(save(as_csv(rows)))
    assert (table.names, list(table.columns[1].cells)) == (("=x", "+/-"), labels)
