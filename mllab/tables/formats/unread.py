"""Formats that are known but not read, and how to get a table out of each."""

import re

from mllab.base.errors import InputError
from mllab.tables.formats.archive import member_names

_AS_CSV = "Save the table as CSV"
_UNPACK = "Unpack it, and open the table inside"
_AS_VERSION_7 = "Save it again with save('data.mat', 'X', 'y', '-v7')"
_BY_SPREADSHEET = "Copy the table into a spreadsheet, and save it as CSV"
# What a file is, and what to do.
_R_DATA = "an R data file", f"{_AS_CSV}, with write.csv in R"
_FEATHER = "a Feather file", f"{_AS_CSV}, with pandas.read_feather(…).to_csv(…)"
_STATA = "a Stata file", f"{_AS_CSV}, with export delimited in Stata"
_SPSS = "an SPSS file", f"{_AS_CSV} in SPSS"
_PICKLE = "a Python pickle, which is unsafe to load", f"{_AS_CSV} in the program that made it"
_WORD = "a Word document", _BY_SPREADSHEET
_SLIDES = "a PowerPoint presentation", _BY_SPREADSHEET
_PICTURE = "a picture", "Choose a table, such as a CSV file"
_BY_START = {
    rb"MATLAB 7\.\d MAT-file": ("a MATLAB file of version 7.3, which cannot be read", _AS_VERSION_7),
    rb"Octave-1-[LB]": ("a file in Octave's own format", _AS_VERSION_7),
    rb"PARE[^\n]*\0": ("an encrypted Parquet file", "Save a copy without encryption"),
    rb"ARROW1\0|FEA1[^\n]*\0": _FEATHER,
    rb"(RD[XB]\d\n)?(X\n\0\0\0|B\n[\x02\x03]\0\0\0)|RDA\d\nA\n|A\n(2\n\d{6}\n131840|3\n\d{6}\n197888)\n": _R_DATA,
    rb"\x89HDF": ("an HDF5 file", f"{_AS_CSV}, with pandas.read_hdf(…).to_csv(…), or its arrays with numpy.savez"),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _AS_CSV),
    rb"ORC[\0-\x08\n\x11]\0|Obj\x01": ("an ORC or Avro file", _AS_CSV),
    rb"\$FL[23]@": _SPSS,
    rb"<stata_dta>|[n-s][\x01\x02]\x01\0": _STATA,
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", f"{_AS_CSV}, with PROC EXPORT in SAS"),
    rb"SQLite format 3\0": ("an SQLite database", f"{_AS_CSV}, with sqlite3 -header -csv and a SELECT"),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": ("an Access database", f"{_AS_CSV} in Access"),
    rb"\x80[\x02-\x05]": _PICKLE,
    rb"%PDF-": ("a PDF document", _BY_SPREADSHEET),
    rb"(?s)PK\x03\x04.{26}mimetypeapplication/vnd\.oasis\.opendocument\.(text|presentation)": (
        "an OpenDocument text or presentation",
        _BY_SPREADSHEET,
    ),
    rb"(?s)\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM.{4}\0{4}|RIFF.{4}WEBP|\0{3}.ftyp(heic|avif)": _PICTURE,
    rb"(?s)RIFF.{4}(WAVE|AVI )|ID3[\x02-\x04]|OggS\0|\0{3}.ftyp": ("a sound or a video", _PICTURE[1]),
    rb"(?s).{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"Rar!\x1a": ("a RAR archive", _UNPACK),
    rb"BZh\d(1AY|\x17rE)": ("a file compressed by bzip2", _UNPACK),
    rb"\xfd7zXZ": ("a file compressed by xz", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a file compressed by Zstandard", _UNPACK),
    rb"\x1f\x9d": ("a file compressed by Unix compress", _UNPACK),
}
# These start like other formats, or in no one way. R's files are mostly compressed.
_BY_SUFFIX = {
    **dict.fromkeys((".rds", ".rda", ".rdata"), _R_DATA),
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), _PICKLE),
    ".doc": _WORD,
    ".ppt": _SLIDES,
    ".dta": _STATA,
    ".numbers": ("a Numbers spreadsheet", "Export it from Numbers as CSV"),
}
_BY_MEMBER = {"word/document.xml": _WORD, "ppt/presentation.xml": _SLIDES}
_MARKUP = {r"\s*\{\\rtf": "RTF", r"\s*(<[?!]|<html|<table)": "XML or HTML"}


def refuse_binary(name: str, content: bytes, suffix: str) -> None:
    head = content[:1000]
    by_start = [known for start, known in _BY_START.items() if re.match(start, head)]
    # A text is read under any name.
    is_binary = bool(by_start) or (b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")))
    by_suffix = [_BY_SUFFIX[suffix]] if suffix in _BY_SUFFIX and is_binary else []
    by_member = [_BY_MEMBER[member] for member in member_names(content) if member in _BY_MEMBER]
    if suffix == ".mat" and b"\0" in head[:4] and is_binary:
        by_start.append(("a MATLAB file of version 4, which cannot be read", _AS_VERSION_7))
    for kind, cure in [*by_suffix, *by_member, *by_start]:
        raise InputError(f"{name} is not text but {kind}. {cure}.")
    if head.startswith(b"# Created by Octave") and content.count(b"\n# name: ") > 1:
        raise InputError(f"{name} holds several variables in Octave's text format. {_AS_VERSION_7}.")


def refuse_markup(name: str, head: str) -> None:
    for start, kind in _MARKUP.items():
        if re.match(start, head):
            raise InputError(f"{name} looks like {kind}, which cannot be opened. {_AS_CSV}.")
