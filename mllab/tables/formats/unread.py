"""Formats that are known but not read, and how to get a table out of each."""

import re

from mllab.base.errors import InputError

_AS_CSV = "Save the table as CSV"
_UNPACK = "Unpack it, and open the table inside"
# How the file starts, what it is, and what to do. R's files are mostly compressed, so they go by their names too.
_R_DATA = "an R data file", f"{_AS_CSV}, with write.csv in R"
_R_SUFFIXES = (".rds", ".rda", ".rdata")
_BINARY = {
    rb"MATLAB \d\.\d MAT-file": ("a MATLAB file", f"{_AS_CSV}, with writematrix or writetable in MATLAB"),
    rb"PAR1\x15": ("a Parquet file", f"{_AS_CSV}, with pandas.read_parquet(…).to_csv(…)"),
    rb"ARROW1\0": ("a Feather file", f"{_AS_CSV}, with pandas.read_feather(…).to_csv(…)"),
    rb"(RDX\d\n)?X\n\0\0\0": _R_DATA,
    rb"\x89HDF": ("an HDF5 file", _AS_CSV),
    rb"\$FL[23]@": ("an SPSS file", f"{_AS_CSV} in SPSS"),
    rb"<stata_dta>|[qrs][\x01\x02]\x01\0": ("a Stata file", f"{_AS_CSV}, with export delimited in Stata"),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", f"{_AS_CSV}, with PROC EXPORT in SAS"),
    rb"SQLite format 3\0": ("an SQLite database", _AS_CSV),
    rb"\x80[\x02-\x05]": ("a Python pickle, which is unsafe to load", _AS_CSV),
    rb"%PDF-": ("a PDF document", "Copy the table into a spreadsheet, and save it as CSV"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", "Choose a table, such as a CSV file"),
    rb"PK\x03\x04": ("a ZIP archive", _UNPACK),
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": ("a compressed file", _UNPACK),
}
_MARKUP = {r"\s*\{\\rtf": "RTF", r"\s*(\{|\[\s*[\[{\"])": "JSON", r"\s*(<[?!]|<html|<table)": "XML or HTML"}


def refuse_binary(name: str, content: bytes) -> None:
    known = next((each for start, each in _BINARY.items() if re.match(start, content)), None)
    if known:
        kind, cure = _R_DATA if name.lower().endswith(_R_SUFFIXES) else known
        raise InputError(f"{name} is not text but {kind}. {cure}.")


def refuse_markup(name: str, head: str) -> None:
    for start, kind in _MARKUP.items():
        if re.match(start, head):
            raise InputError(f"{name} looks like {kind}, which cannot be opened. {_AS_CSV}.")
