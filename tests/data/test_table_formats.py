"""Workbooks, ARFF, Orange, LIBSVM and NumPy files."""

import contextlib
import datetime
import io
import time
import zipfile
from functools import cache

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from odf import opendocument
from odf import table as odf_table
from sklearn.datasets import dump_svmlight_file
from table_checks import assert_reading_reproduces

import mllab
from mllab.base.errors import InputError
from mllab.evaluation.experiment import experiment_on
from mllab.tables.columns import choose_columns, load
from mllab.tables.reading import FORMATS, Reading
from mllab.tables.second_table import matching_columns
from mllab.tables.table import read_pasted, read_table

X = [[1.5, 20], [0, 30], [3.125, 0]]
LABELS = ["red oak", "elm", "red oak"]
ROWS = [[*point, label] for point, label in zip(X, LABELS, strict=True)]
TABLE = [["width", "tree height", "kind"], *ROWS]


def written(write, *args, **options):
    write(file := io.BytesIO(), *args, **options)
    return file.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def ods(rows, times=1, across=1):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="Trees")
    for cells in rows:
        sheet.addElement(row := odf_table.TableRow(numberrowsrepeated=times))
        for cell in cells:
            text = isinstance(cell, str)
            value = {"valuetype": "string", "stringvalue": cell} if text else {"valuetype": "float", "value": cell}
            row.addElement(odf_table.TableCell(numbercolumnsrepeated=across, **value))
    # Office programs pad a sheet to its full size.
    sheet.addElement(padding := odf_table.TableRow(numberrowsrepeated=1_000_000))
    padding.addElement(odf_table.TableCell(numbercolumnsrepeated=1024))
    book.spreadsheet.addElement(sheet)
    return written(book.write)


def far_apart(row, column, value=1):
    book = openpyxl.Workbook()
    for cells in TABLE:
        book.active.append(cells)
    book.active.cell(row, column, value).number_format = "0.00"
    return written(book.save)


def npy_header(shape, kind="<f8"):
    return written(np.lib.format.write_array_header_1_0, {"descr": kind, "fortran_order": False, "shape": shape})


def zipped(name, content, claimed_size=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
        archive.filelist[0].file_size = claimed_size or len(content)
    return file.getvalue()


ARFF_HEADER = """% Trees, 'measured'
@RELATION trees
@ATTRIBUTE width\tREAL
@attribute 'tree height' numeric % in feet
@attribute kind {'red oak', elm}
@DATA
"""
KEEL = """@relation trees
@attribute kind{red oak, elm}
@attribute width real [0.0, 3.2]
@attribute plot integer[1,9]
@attribute 'tree height' integer [0, 30]
@inputs width, tree height
@outputs kind
@data
red oak, 1.5, 7, 20
elm, 0, <null>, 30
red oak, 3.125, 2, 0
"""
ORANGE_ROWS = "red oak\t1.5\t7\t20\tx\nelm\t0\t?\t30\tx\nred oak\t3.125\t2\t0\ty\n"
RECORDS = np.array(list(map(tuple, ROWS)), [("width", "f4"), ("tree height", "i2"), ("kind", "S9")])


@cache
def samples():
    return {
        "xlsx": ("workbook", xlsx(Trees=TABLE)),
        "xlsx with a cover": (
            "workbook",
            xlsx(Cover=[["Version", 2]], Trees=[[], ["Trees"], *([None, *row] for row in TABLE)]),
        ),
        "xlsx formatted far down": ("workbook", far_apart(1_048_576, 90, None)),
        "xlsx with numbers as text": ("workbook", xlsx(Trees=[TABLE[0], ["1,5", " 20", "red oak"], *ROWS[1:]])),
        "ods": ("workbook", ods(TABLE)),
        "ARFF": ("arff", ARFF_HEADER + "1.5,20,'red oak'\n% a remark\n0 30 elm\n3.125, 0, \"red oak\" % last\n"),
        "sparse ARFF": ("arff", ARFF_HEADER + "{0 1.5, 1 20, 2 'red oak'}\n{1 30,2 elm}\n{0 3.125}\n"),
        "KEEL": ("arff", KEEL),
        "Orange": (
            "orange",
            "kind\twidth\tplot\ttree height\tclass\nred\\ oak elm\tc\tc\tcontinuous\td\nclass\t\tignore\t\tmeta\n"
            + ORANGE_ROWS,
        ),
        "Orange in one line": ("orange", "cD#kind\tC#width\ti#plot\ttree height\tmS#class\n" + ORANGE_ROWS),
        "records": ("numpy", written(np.save, RECORDS)),
        "npz of columns": ("numpy", written(np.savez, **{name: RECORDS[name] for name in RECORDS.dtype.names})),
    }


@pytest.mark.parametrize("form", samples())
def test_every_format_gives_the_same_data(save, form):
    kind, content = samples()[form]
    path = save(content, "nameless")
    data = load(path)
    assert (data.feature_names, data.target_name) == (("width", "tree height"), "kind")
    assert (data.X.tolist(), data.y.tolist()) == (X, LABELS)
    assert read_table(path).reading.format == kind
    assert_reading_reproduces(path)


def test_sheets(save):
    path = save(xlsx(Empty=[], Trees=TABLE, Other=[[], ["a", "b"], [1.5, 2.5], [2.5, "#DIV/0!"]]))
    table = read_table(path, Reading(sheet="Trees"))
    assert (table.sheets, table.notes) == (("Empty", "Trees", "Other"), ("Read the sheet 'Trees', one of 3.",))
    assert table.reading == Reading(format="workbook", header_row=1, first_row=2, sheet="Trees")
    for sheet, message in {"Other": "Line 4, column 'b': '#DIV/0!'", "Empty": "is empty", "No": "are: Empty"}.items():
        with pytest.raises(InputError, match=message):
            load(path, sheet=sheet)


def test_a_workbook_tells_its_decimal_mark_only_by_numbers_stored_as_text(save):
    path = save(xlsx(S=[["a", "b"], [1.234, 0.5], ["1,234", 950]]))
    with pytest.raises(InputError, match="Line 3, column 'a': '1,234' is ambiguous"):
        load(path, ["a"])
    assert load(path, ["a", "b"], decimal=",").X.tolist() == [[1.234, 0.5], [1.234, 950]]
    assert load(path, ["a", "b"], decimal=".").X.tolist() == [[1.234, 0.5], [1234, 950]]


def test_dates_and_truth_values_in_a_workbook(save):
    data = load(save(xlsx(S=[["day", "a", "ok"], *([datetime.date(2024, 1, n), n / 2, n > 1] for n in (1, 2, 3))])))
    assert (data.feature_names, data.y.tolist()) == (("a",), ["FALSE", "TRUE", "TRUE"])


def test_declared_values_are_never_gaps():
    table = read_pasted(
        "@attribute a real\n@attribute b {NA, -, 'it\\'s, 5%'}\n@data\n1,NA\n2,-\n3,?\n4,'it\\'s, 5%'\n"
    )
    assert choose_columns(table, keep_gaps=True).y.tolist() == ["NA", "-", None, "it's, 5%"]


def test_a_declared_numeric_target_is_no_feature_and_no_class(save):
    path = save("price\ta\tb\nc\tc\tc\nclass\t\t\n1.5\t2.5\t0\n2.5\t3.5\t1\n3.5\t4.5\t1\n")
    unlabelled = load(path, task="classify")
    assert (unlabelled.feature_names, unlabelled.y) == (("a", "b"), None)
    assert (load(path).target_name, load(path).task) == ("price", "regress")
    assert load(path, task="regress").target_name == "price"


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(save, zero_based):
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(2500, 4)).round(5) * (rng.random((2500, 4)) < 0.5), rng.choice([-1, 1], 2500)
    dump_svmlight_file(points, labels, file := io.BytesIO(), zero_based=zero_based, comment="a, b", query_id=labels + 1)
    data = load(path := save(file.getvalue()))
    np.testing.assert_allclose(data.X, points, rtol=1e-14)
    np.testing.assert_array_equal(data.y, labels)
    assert_reading_reproduces(path)


def test_a_libsvm_test_file_may_omit_the_last_feature():
    names = ("feature 1", "feature 2", "label")
    training = choose_columns(read_pasted("1 1:0.5 2:1\n-1 1:2 2:3\n"), names[:2])
    points = experiment_on(training, mllab.method("knn")).points
    data = matching_columns(read_pasted("1 1:0.5\n-1 1:2\n"), points, names)
    assert data.X.tolist() == [[0.5, 0], [2, 0]]


def test_clock_times_are_not_libsvm():
    assert read_pasted("1.5 12:30\n2.5 13:45\n").reading.format == "text"


def test_arrays(save):
    assert load(save(written(np.save, np.asfortranarray(X))), [1, 2]).X.tolist() == X
    assert load(save(written(np.save, [1.5, np.nan, 2.5]))).left_out == 1
    data = load(save(written(np.savez_compressed, y=LABELS, X=X, seed=3)))
    assert (data.X.tolist(), data.y.tolist(), data.notes) == (X, LABELS, ("Arrays that were not read: 'seed'.",))
    path = save(written(np.savez, X_test=X[::-1], y_test=[[0], [0], [1]], X_train=X, y_train=[1, 0, 0]))
    assert (load(path).X.tolist(), load(path).y.tolist()) == (X, [1, 0, 0])
    assert load(path, sheet="X_test").y.tolist() == [0, 0, 1]
    assert read_table(path).columns[0].cells[:] == ["1.5", "0", "3.125"]


FAULTS = [
    (ARFF_HEADER + "1.5,20\n", "Line 7 has 2 cells, but the header declares 3"),
    (ARFF_HEADER + "{3 1.5}\n", "Line 7: '3 1.5' is not an index from 0 to 2"),
    (ARFF_HEADER, "no rows"),
    (ARFF_HEADER.replace("@DATA", ""), "no @data"),
    (ARFF_HEADER.replace("REAL", "relational"), "Line 3"),
    (KEEL.replace("@outputs kind", "@outputs sort"), "Line 7 names 'sort'"),
    ("a\tb\nc\td\n\tclass\n1.5\n", "Line 4 has 1 cell"),
    ("1 1:0.5\n1 1:0.5 2:x\n", "Line 2: '1 1:0.5 2:x'"),
    ("1 1:0.5\n1 2:0.5 2:1\n", "Line 2 gives feature 2 twice"),
    (written(np.save, np.array([{}], object)), "Python objects"),
    (written(np.save, np.zeros((2, 2, 2))), r"shape \(2, 2, 2\)"),
    (written(np.save, [1j]), "complex"),
    (written(np.save, X)[:-8], "damaged"),
    (written(np.savez, X=X, y=[1, 2]), "one value for each of the 3 rows"),
    (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ("1 1:0.5 1000000000:1\n", "1,000 columns"),
    ("1 999:0.5\n" * 30_000, "200 MB when unpacked"),
    ("@attribute a real\n" * 1001 + "@data\n{}\n", "1,000 columns"),
    ("@attribute a real\n" * 999 + "@data\n" + "{}\n" * 30_000, "200 MB when unpacked"),
    ("C#a\t" * 1001 + "\n", "1,000 columns"),
    (npy_header((10**12, 2)), "1,000,000 rows"),
    (npy_header((2, 10**9)), "1,000 columns"),
    (npy_header((10**6, 1000), "|u1"), "200 MB when unpacked"),
    (npy_header((1000,), "<U9999999"), "200 MB when unpacked"),
    (zipped("X.npy", npy_header((10**12, 2))), "1,000,000 rows"),
    (zipped("X.npy", b"", 10**9), "200 MB when unpacked"),
    (zipped("xl/sharedStrings.xml", b"", 10**9), "200 MB when unpacked"),
    (far_apart(1_048_576, 16_384), "1,000,000 rows"),
    (far_apart(2, 1001), "1,000 columns"),
    (far_apart(900_000, 100), "200 MB when unpacked"),
    (ods([["a"]], times=90_000, across=1000), "200 MB when unpacked"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_faults_and_limits_are_named_quickly(save, content, message):
    path, started = save(content), time.process_time()
    with pytest.raises(InputError, match=message):
        load(path)
    assert time.process_time() - started < 1


@st.composite
def damaged(draw):
    texts = [("text", "a;b\n1,5;x\n2,5;'y'\n"), ("libsvm", "1 1:0.5 2:1\n-1 2:3\n")]
    kind, content = draw(st.sampled_from([*texts, *samples().values()]))
    content = content if isinstance(content, bytes) else content.encode()
    noise = st.binary(max_size=8) | st.text("0123456789,;:.\t\n \"'{}@#%-", max_size=8).map(str.encode)
    for patch in draw(st.lists(noise, max_size=3)):
        at = draw(st.integers(0, len(content)))
        content = content[:at] + patch + content[at + draw(st.sampled_from([0, len(patch), len(content)])) :]
    return draw(st.sampled_from([kind, None])), content


@settings(
    derandomize=True,
    deadline=3000,
    max_examples=300,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.tuples(st.sampled_from([None, *FORMATS]), st.binary(max_size=200)) | damaged())
def test_any_bytes_give_data_or_a_message(tmp_path_factory, memory_cap, case):
    kind, content = case
    (path := tmp_path_factory.getbasetemp() / "arbitrary").write_bytes(content)
    with contextlib.suppress(InputError):
        data = choose_columns(read_table(path, Reading(format=kind)), keep_spare=True)
        assert np.isfinite(data.X).all()
