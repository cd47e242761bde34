"""From a delimited text file to rows of cells."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mllab.data.column import is_number
from mllab.errors import InputError

MOST_MEGABYTES = 200
OTHER_FORMATS = {
    "an ARFF file": r"(?im)^@(relation|attribute)\s",
    "a LIBSVM file": r"\A(#.*\n)*([-+\d.]+( +\d+:[-+\d.eE]+)+ *(\n|\Z)){2}",
    "JSON, XML or RTF": r"\A\s*(\{|\[\s*[\[{\"]|<[?!]|<html|<table)",
}

# The number of a line in the file, and its cells without the spaces around them.
Row = tuple[int, tuple[str, ...]]


class Dialect(NamedTuple):
    """How cells are set apart. A space as `separator` stands for any run of white space."""

    separator: str
    quote: str = '"'


def read_lines(path: Path) -> list[str]:
    from charset_normalizer import from_bytes

    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose a file.")
        if path.stat().st_size > MOST_MEGABYTES * 10**6:
            raise InputError(f"{path.name} is larger than the limit of {MOST_MEGABYTES} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    # Left to choose among all encodings, the detector misreads Western European files.
    # The default threshold is for prose, and turns down text that is rich in signs.
    # Text is hardly ever valid UTF-8 by accident, so that reading wins.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252", "cp1251"], threshold=1.0)
    decoded = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    if decoded is None or "\0" in text:
        raise InputError(f"{path.name} is not text in a known encoding. Save the table as CSV in UTF-8.")
    for kind, pattern in OTHER_FORMATS.items():
        if re.search(pattern, text[:20_000]):
            raise InputError(f"{path.name} looks like {kind}, not delimited text. Save the table as CSV.")
    return text.split("\n")


def guess_dialect(lines: list[str]) -> Dialect:
    from clevercsv import Detector

    # The later of the first lines, so that a title has no say.
    head = [line[:400].strip(" ") for line in lines[:1000] if line.strip(" \t,;|")][:80]
    sample = head[len(head) // 2 :] if len(head) > 6 else head[-3:]
    bare = [re.sub(r'"[^"]*"', "text", line) for line in sample]
    tabs_pad = re.search(r"\.\d+ +-?\d|\d[,;]\t", "\n".join(bare))
    if not tabs_pad and all("\t" in line for line in bare[:-1] or bare):
        return Dialect("\t")
    # Sniffers miss runs of white space.
    if 2 * sum(_is_spaced(line) for line in bare) > len(bare):
        return Dialect(" ")
    found = Detector().detect("\n".join(sample), delimiters=[",", ";", "\t", "|"])
    if found is None or not found.delimiter:
        return Dialect(",")
    return Dialect(found.delimiter, "'" if found.quotechar == "'" else '"')


def _is_spaced(line: str) -> bool:
    words = line.split()
    return len(words) > 1 and all(
        not re.search("[,;|]", word) or (is_number(word) and word == word.strip(",")) for word in words
    )


def split_rows(lines: list[str], dialect: Dialect) -> Iterator[Row]:
    """The rows that are not blank."""
    if dialect.separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    separator, quote = dialect
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, quotechar=quote, skipinitialspace=True)
    done = 0
    try:
        for record in reader:
            if reader.line_num > done + 1:
                # A stray quote would swallow the rows below it unseen, so be strict about such a cell.
                span = lines[done : reader.line_num]
                next(csv.reader(span, reader.dialect, strict=True))
            cells = tuple(map(str.strip, record))
            if any(cells):
                yield done + 1, cells
            done = reader.line_num
    except csv.Error as error:
        raise InputError(f"Line {done + 1} has a quote that is not closed, or an overlong cell.") from error
