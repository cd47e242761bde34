"""MATLAB's files, JSON records, Parquet, and .gz or .zip around any format."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import pickle
import struct
import sys
import tarfile
import tracemalloc
import zipfile
import zlib

import numpy as np
import pandas as pd
import pyarrow as arrow
import pytest
import scipy.io
import scipy.sparse
from pyarrow import parquet

from mllab import method
from mllab.base.errors import InputError
from mllab.evaluation.experiment import experiment_on
from mllab.files.opening import Opening
from mllab.tables import table_limits
from mllab.tables.columns import load
from mllab.tables.formats import packed
from mllab.tables.reading import Reading, SheetError
from mllab.tables.second_table import matching_columns
from mllab.tables.table import read_pasted, read_table

X = [[1.125, 20], [0, 30], [3.5, 0], [-2.25, 7]]
LABELS = ["red oak", "elm", "red oak", "élm"]
FRAME = pd.DataFrame(X, columns=["u", "v"]).assign(label=LABELS)
CSV = FRAME.to_csv(index=False).encode()


def written(write, *args, **options):
    write(file := io.BytesIO(), *args, **options)
    return file.getvalue()


def mat(compressed=False, **variables):
    return written(scipy.io.savemat, variables, do_compression=compressed)


def zipped(members, method=zipfile.ZIP_DEFLATED, **claims):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
            for key, value in claims.items():
                setattr(archive.getinfo(name), key, value)
    return file.getvalue()


def in_parquet(**columns):
    parquet.write_table(arrow.table(columns), file := io.BytesIO(), store_schema=False)
    return file.getvalue()


def in_tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return file.getvalue()


SAMPLES = {
    "text": CSV,
    "json": FRAME.to_json(orient="records").encode(),
    "json, indented": FRAME.to_json(orient="records", indent=2, force_ascii=False).encode("utf-8-sig"),
    "json, in lines": FRAME.to_json(orient="records", lines=True).encode(),
    "matlab, padded text": mat(X=X, y=LABELS),
    "matlab, cells": mat(True, X=X, y=np.array(LABELS, object)),
    "matlab, sparse": mat(X=scipy.sparse.csc_array(X), labels=np.array(LABELS, object)[:, None]),
    "matlab, one array of cells": mat(trees=FRAME.to_numpy()),
    "numpy": written(np.savez_compressed, X=X, y=LABELS),
    "workbook": written(FRAME.to_excel, index=False),
    "parquet": written(FRAME.set_axis([7, 3, 9, 1]).astype({"label": "category"}).to_parquet),
}
WRAPPERS = {
    "bare": bytes,
    "gz": gzip.compress,
    "zip": lambda content: zipped({"d/": "", "d/README.txt": "Hi" * 9000, "d/t": content, "__MACOSX/d/._t": "\0"}),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_each_format_gives_what_the_csv_does(save, sample, wrapper):
    path = save(WRAPPERS[wrapper](SAMPLES[sample]))
    kind = sample.split(",")[0]
    assert read_table(path).reading.format == kind
    for data in (load(path, task="classify"), load(path, task="classify", format=kind)):
        assert (data.X.tolist(), data.y.tolist()) == (X, LABELS)


def test_a_course_exercise(save):
    path = save(
        mat(Xval=X[::-1], yval=[[0], [0], [1], [1]], X=X, y=[1, 0, 1, 0], Xtest=X, C=1, about="Trees", s={"a": 1})
    )
    assert (load(path).X.tolist(), load(path).y.tolist()) == (X, [1, 0, 1, 0])
    assert load(path).notes == ("Arrays that were not read: 'Xval', 'yval', 'Xtest', 'C', 'about', 's'.",)
    assert load(path, sheet="Xval").y.tolist() == [0, 0, 1, 1]
    assert read_table(path, Reading(sheet="Xtest")).names == ("column 1", "column 2")


def test_matlab_vectors(save):
    u, v = np.array(X).T
    path = save(mat(X=u, y=v, Xval=u + 1, yval=v + 1, Xtest=u + 2, ytest=v + 2))
    assert read_table(path).names == ("X", "y")
    assert load(path, sheet="Xtest", task="regress").y.tolist() == (v + 2).tolist()
    assert [column.values.tolist() for column in read_table(save(mat(X=[[1.5, 2]]))).columns] == [[1.5], [2]]


def test_a_matlab_test_table(save):
    training = read_table(path := save(mat(X=X, y=LABELS)))
    points = experiment_on(load(path), method("knn"), 0).points
    test = matching_columns(read_table(save(mat(Xtest=X[:2], ytest=LABELS[:2]))), points, training.names)
    assert (test.X.tolist(), test.y.tolist()) == (X[:2], LABELS[:2])


def test_missing_keys_and_nulls_are_gaps():
    table = read_pasted('[{"u": 1.125, "ok": true}, {"v": 950, "u": null}, {"ok": false, "v": 1.250, "u": NaN}]')
    assert {column.name: list(column.cells) for column in table.columns} == {
        "u": ["1.125", "", "NaN"],
        "ok": ["true", "", "false"],
        "v": ["", "950", "1.250"],
    }
    assert (table.columns[0].gaps.tolist(), table.columns[2].fault) == ([False, True, True], None)


def test_parquet_gaps_and_dates(save):
    frame = pd.DataFrame({"n": pd.array([1, None, 3]), "day": pd.to_datetime(["2024-01-05", None, "2025-03-01"])})
    frame["moment"] = pd.to_datetime(["2024-01-05 09:30+02:00", None, "2024-07-05 23:30+02:00"])
    frame["size"] = ["1.5 mm", None, "2.5 mm"]
    clean = read_table(save(frame.assign(k=1).to_csv(index=False)))
    for column, expected in zip(read_table(save(written(frame.to_parquet))).columns, clean.columns[:4], strict=True):
        np.testing.assert_array_equal(column.values, expected.values)


def test_parquet_says_how_to_install_its_reader(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"Parquet file.*pip install.*\[parquet\]"):
        read_table(save(SAMPLES["parquet"]))


def test_the_tables_of_a_zip_are_its_sheets(save):
    path = save(zipped({"test.csv": "u,v\n1,2\n", "b.mat": mat(X=X, Xval=X[:2]), "train.csv": CSV + b"1,2,elm\n" * 99}))
    table = read_table(path)
    assert (table.sheets, table.reading.sheet) == (("test.csv", "b.mat", "train.csv"), "train.csv")
    assert "one of 3 tables (test.csv, b.mat, train.csv)" in table.notes[0]
    assert read_table(path, Reading(sheet="test.csv")).names == ("u", "v")
    assert read_table(path, Reading(sheet="b.mat")).sheets == (
        "test.csv",
        "b.mat",
        "b.mat/X",
        "b.mat/Xval",
        "train.csv",
    )
    assert len(read_table(path, Reading(sheet="b.mat/Xval")).lines) == 2
    with pytest.raises(SheetError, match="no table 'c'") as refusal:
        read_table(path, Reading(sheet="c"))
    assert refusal.value.sheets == table.sheets


def test_the_preview_offers_the_other_tables_when_one_fails(save):
    path = save(zipped({"a.csv": CSV, "notes.txt": "\0" * 999}))
    preview = Opening(path, (method("knn"),)).run(lambda share: None)
    assert "notes.txt" in preview.problem
    assert preview.sheets == ("a.csv", "notes.txt")


def test_zipped_arrays(save):
    arrays = {"d/X.npy": written(np.save, X), "d/y.npy": written(np.save, LABELS), "__MACOSX/d/._X.npy": "\0"}
    assert load(save(zipped(arrays))).y.tolist() == LABELS
    assert read_table(save(zipped(arrays | {"a.csv": CSV}))).sheets == ("d/X.npy", "d/y.npy", "a.csv")


R_DATA = b"RDX3\nX\n\0\0\0\3"
REFUSED = [
    *(
        (f"a.{end}", pack(R_DATA), "R data.*write.csv")
        for end in ("rds", "RData")
        for pack in (gzip.compress, bz2.compress, lzma.compress)
    ),
    ("a", gzip.compress(R_DATA), "R data"),
    ("a.mat", b"MATLAB 7.3 MAT-file" + bytes(500), r"version 7\.3.*-v7"),
    ("a.mat", written(scipy.io.savemat, {"X": X}, format="4"), "version 4.*-v7"),
    ("a.mat", b"# Created by Octave\n# name: X\n1\n# name: y\n2\n", "Octave.*-v7"),
    ("a.mat", mat(data={"X": X}), "'data' is a struct"),
    ("a.mat", mat(X=X, y=np.array([[1], [1, 2], [3], [4]], object)), "each cell of 'y'"),
    ("a.mat", mat(X=X, y=[1, 2]), "one value for each of the 4 rows"),
    ("a.mat", mat(X=np.ones((2, 2, 2))), r"shape \(2, 2, 2\)"),
    ("a.mat", mat(X=np.eye(2) * 1j), "complex"),
    ("a.mat", mat(), "no array"),
    ("a.mat", mat(X=X)[:-8], "damaged"),
    ("a.mat", mat(X=scipy.sparse.csc_array((900_000, 900))), "200 MB when unpacked"),
    ("a.json", FRAME.to_json(), "'u' of JSON record 1 holds a list or an object.*orient"),
    ("a.json", pd.DataFrame({"u": range(1100)}).to_json(), "no JSON records.*orient"),
    ("a.json", "[1, 2]", "no JSON records"),
    ("a.json", "[]", "no JSON records"),
    ("a.json", "[{}]", "only empty"),
    ("a.json", '[{"u": 1}, 2]', "item 2 is not"),
    ("a.json", '[{"u": 1},\n{"u": ', "not valid JSON at line 2"),
    ("a.json", '[{"u": "\\ud800"}]', "damaged"),
    ("a.json", '[{"u":' + "[" * 100_000, "no JSON records"),
    ("a.json", json.dumps([{key: 1} for key in range(1001)]), "1,000 columns"),
    ("a.json", json.dumps([dict.fromkeys(range(999), 1)] + [{}] * 30_000), "200 MB when unpacked"),
    ("a.parquet", SAMPLES["parquet"][:-9], "damaged"),
    ("a.parquet", in_parquet(u=[[1, 2]]), "column 'u' holds lists"),
    ("a.parquet", in_parquet(u=np.zeros(0)), "no rows"),
    ("a.parquet", in_parquet(u=arrow.nulls(1_000_001)), "1,000,000 rows"),
    ("a.parquet", in_parquet(u=arrow.DictionaryArray.from_arrays([0] * 30_000, ["a" * 10_000])), "200 MB"),
    ("a.gz", gzip.compress(b""), "is empty"),
    ("a.gz", gzip.compress(CSV)[:-9], "damaged"),
    ("a.gz", gzip.compress(gzip.compress(CSV)), "inside an archive"),
    ("a.tar.gz", gzip.compress(in_tar()), "tar archive.*Unpack"),
    ("a.zip", zipped({}), "no table"),
    ("a.zip", zipped({"a.csv": CSV})[:-30], "damaged"),
    ("a.zip", zipped({"a.csv": CSV}, CRC=1), "a.csv in a.zip is damaged"),
    ("a.zip", zipped({"a.csv": CSV}, flag_bits=1), "password"),
    ("a.zip", zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "other than Deflate"),
    ("a.zip", zipped({"b.zip": zipped({"a.csv": CSV})}), "inside an archive"),
    ("a.zip", zipped({"a.rds": gzip.compress(R_DATA)}), "a.rds in a.zip.*R data"),
    ("a.docx", zipped({"word/document.xml": "<a/>"}), "Word"),
    ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "Word"),
    ("a", written(FRAME.to_feather), "Feather"),
    ("a", written(FRAME.to_stata), "Stata"),
    ("a", pickle.dumps(X), "pickle"),
    ("a", bz2.compress(CSV), "bzip2"),
    ("a", lzma.compress(CSV), "xz"),
    ("a", b"7z\xbc\xaf\x27\x1c", "7z"),
    ("a", b"\x89HDF\r\n", "HDF5"),
    ("a", b"II*\0\x08\0\0\0", "picture"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[message for *_, message in REFUSED])
def test_what_cannot_be_read_is_named(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content, name))


def test_a_bomb_is_refused_without_taking_the_memory(save, monkeypatch):
    for module in (table_limits, packed):
        monkeypatch.setattr(module, "MOST_BYTES", 2 * 10**6)
    zeros = bytes(8 * 10**6)
    small = mat(X=X)
    understated = zlib.compress(small[128:] + zeros)
    for content, message in [
        (gzip.compress(zeros, 1), "when unpacked"),
        (zipped({"a.csv": zeros}), "when unpacked"),
        (zipped({"a.csv": zeros}, file_size=10), "damaged"),
        (mat(True, X=np.zeros((10_000, 100))), "when unpacked"),
        (small[:128] + struct.pack("<II", 15, len(understated)) + understated, "damaged"),
    ]:
        path = save(content)
        tracemalloc.start()
        try:
            with pytest.raises(InputError, match=message):
                read_table(path)
            assert tracemalloc.get_traced_memory()[1] < 10**6
        finally:
            tracemalloc.stop()


@pytest.mark.parametrize("sample", ["matlab, sparse", "matlab, padded text"])
def test_a_damaged_matlab_file_never_ends_the_process(save, sample):
    sound = SAMPLES[sample]
    outcomes = set()
    for at in range(128, len(sound), 4):
        outcome = "refused"
        with contextlib.suppress(InputError):
            read_table(save(sound[:at] + b"\xee" + sound[at + 1 :]))
            outcome = "read"
        outcomes.add(outcome)
    assert outcomes == {"read", "refused"}
