"""From a text file to rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, filterfalse, islice, repeat
from operator import add
from typing import Any, NamedTuple

from mllab.base.errors import InputError
from mllab.tables.column import is_number
from mllab.tables.reading import Reading
from mllab.tables.table_building import Row
from mllab.tables.table_limits import MOST_COLUMNS, MOST_ROWS, check_shape

_CHARACTERS_IN_A_BATCH = 100_000
_TELLING_LINES = 1000
_CELL = re.compile(rb"[^\n\t,;]+")
_SAME_ENCODINGS = {"ascii": "utf-8", "utf-8-sig": "utf-8"}
_SEPARATORS = ",;\t|"
_FILLING = " \t,;|"
_QUOTED_CELL = re.compile(r"""(?<![^,;|\s])(?:"(?:[^"]|"")*"|'(?:[^']|'')*')(?![^,;|\s])""")
_INNER_MARK = re.compile(r"[,;] |(?<=\d),(?=\d)|(?<=[^\W\d])\|(?=[^\W\d])")
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?")


class Dialect(NamedTuple):
    """A dialect says how cells are set apart. A space as `separator` stands for any run of white space."""

    separator: str
    quote: str = '"'

    def reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, strict=strict)


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text, and the encoding that it was in."""
    encoding = encoding or _guess_encoding(name, content)
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise InputError(f"{name} is not text in the encoding {encoding}. Choose another encoding.") from None
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(f"{name} is not text: line {line} has a NUL character. Save the table as CSV in UTF-8.")
    return text, encoding


def _guess_encoding(name: str, content: bytes) -> str:
    import chardet

    guess = chardet.detect(_telling(content), encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False)
    found = guess["encoding"]
    if found is None:
        raise InputError(f"{name} is not text in a known encoding. Save the table as CSV in UTF-8.")
    return _SAME_ENCODINGS.get(found, found)


def _telling(content: bytes) -> bytes:
    """Pick the cells that are not plain ASCII. The detector reads only the start of a file, and digits mislead it."""
    if b"\0" in content:
        return content  # UTF-16 cannot be cut at single bytes
    lines = islice(filterfalse(bytes.isascii, io.BytesIO(content.replace(b"\r", b"\n"))), _TELLING_LINES)
    cells = dict.fromkeys(cell[0] for line in lines for cell in _CELL.finditer(line))
    return b" ".join(cell for cell in cells if not cell.isascii())


def split_lines(name: str, text: str) -> list[str]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    # Early, with room for blank lines and for the longest of headers.
    check_shape(name, rows=text.count("\n") // 3)
    lines = text.split("\n")
    longest = max(lines, key=len)
    separators = max(map(longest.count, _FILLING))
    check_shape(name, columns=separators // 100)  # with room for padding
    filled = map(str.strip, lines, repeat(_FILLING))
    if len(lines) > MOST_ROWS:
        check_shape(name, rows=sum(map(bool, filled)) - 2 * MOST_COLUMNS)
    elif not any(filled):
        raise InputError(f"{name} is empty.")
    return lines


def guess_dialect(lines: list[str], reading: Reading) -> Dialect:
    separator = reading.separator or _guess_separator(lines, reading)
    between = re.escape(separator)
    head = "\n".join(line[:2000] for line in lines[:200])
    quoted = {
        quote for quote in "\"'" if re.search(rf"(?m)(^|{between}) ?{quote}[^{quote}\n]*{quote} ?({between}|$)", head)
    }
    return Dialect(separator, "'" if quoted == {"'"} else '"')


def _guess_separator(lines: list[str], reading: Reading) -> str:
    start = (reading.header_row or reading.first_row or 1) - 1
    head = [line[:400].strip(" ") for line in lines[start : start + 1000] if line.strip(_FILLING)][:80]
    rows = _QUOTED_CELL.sub("text", "\n".join(head)).split("\n")
    # The later of the first rows, so that a title has no say.
    bare = rows[len(rows) // 2 :] if len(rows) > 6 else rows[-3:]
    tabs_pad = re.search(r"\.\d+ +-?\d|\d[,;]\t", "\n".join(bare))
    if not tabs_pad and all("\t" in line for line in bare[:-1] or bare):
        return "\t"
    if may_be_one_column(head) and reading.decimal != ".":
        if reading.decimal == ",":
            return "\t"
        if "," not in head[0] and head[0][0] != "#":
            value = next(line for line in head if "," in line)
            line = next(number for number, line in enumerate(lines, 1) if value in line)
            raise InputError(
                f"Line {line}: '{value}' is ambiguous: it may be one number or two cells. "
                "Set the decimal mark to a comma for one number, or to a point for two."
            )
    # A run of white space is a separator too.
    if 2 * sum(_is_spaced(line) for line in bare) > len(bare) and not _has_commas_throughout(head):
        return " "
    # With a decimal comma in as many cells of each row, the comma would fit as well.
    if len({line.count(";") for line in bare}) == 1 and ";" in bare[0]:
        return ";"
    uncommented = [row for row in rows if not row.startswith("#")] or rows
    return max(_SEPARATORS, key=lambda separator: _fitness(uncommented, separator))


def _fitness(lines: list[str], separator: str) -> float:
    """A separator fits if it cuts most rows, and above all the first two, into equally many whole cells."""
    rows = [line.split(separator) for line in lines if separator in line]
    if not rows:
        return 0
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    cells = [cell.strip() for row in rows for cell in row]
    wholeness = (1 + sum(map(_wholeness, cells))) / (1 + len(cells))
    weight = 1.5 if all(line.count(separator) == width - 1 for line in lines[:2]) else 1
    return weight * (len(rows) + alike) * wholeness**2


def _wholeness(cell: str) -> float:
    """Say how likely this is to be one cell. The marks in prose, in 1,000 and in Action|Drama leave some doubt."""
    if cell.count("[") != cell.count("]") or cell.count("(") != cell.count(")"):
        return 0
    if set(cell).isdisjoint(_SEPARATORS) or _DECIMAL_COMMA.fullmatch(cell):
        return 1
    return 0.75 if set(_INNER_MARK.sub("", cell)).isdisjoint(_SEPARATORS) else 0


def may_be_one_column(lines: list[str]) -> bool:
    """Tell whether all the commas may be decimal ones, in a single column."""
    with_commas = [line.strip() for line in lines if "," in line]
    return bool(with_commas) and all(map(_DECIMAL_COMMA.fullmatch, with_commas))


def _has_commas_throughout(lines: list[str]) -> bool:
    """Tell whether the names have commas between them, and every row as many. Then 5 May 2024,10 is two cells."""
    names = lines[0]
    return "," in names and not _is_spaced(names) and all(line.count(",") == names.count(",") for line in lines)


def _is_spaced(line: str) -> bool:
    words = line.split()
    return len(words) > 1 and all(
        not re.search("[,;|]", word) or (is_number(word) and word == word.strip(",")) for word in words
    )


def split_rows(lines: list[str], dialect: Dialect, first_line: int = 1) -> Iterator[Row]:
    """Yield the rows that are not blank. Above the `first_line`, a stray quote does no harm."""
    if dialect.separator == " ":
        lines = list(map(" ".join, map(str.split, lines)))
    for number, line in enumerate(lines[: first_line - 1], 1):
        yield from _records([line[: csv.field_size_limit() - 1]], dialect, number)
    yield from _records(lines[first_line - 1 :], dialect, first_line)


def _records(lines: list[str], dialect: Dialect, first_line: int) -> Iterator[Row]:
    ended = map(add, lines, repeat("\n"))
    reader = dialect.reader(ended)
    size = 1 + _CHARACTERS_IN_A_BATCH // (1 + max(map(len, lines[:200]), default=0))
    done = 0
    while done < len(lines):
        records: list[list[str]] = []
        try:
            records.extend(islice(reader, size))
        except csv.Error:
            sound = sum(1 + "".join(record).count("\n") for record in records)
            raise _unclosed(first_line + done + sound) from None
        starts: range | list[int] = range(first_line + done, first_line + reader.line_num)
        if len(starts) != len(records):
            starts = list(_starts(records, lines[done : reader.line_num], dialect, first_line + done))
        yield from compress(zip(starts, records, strict=True), map(str.strip, map("".join, records)))
        done = reader.line_num


def _starts(records: list[list[str]], lines: list[str], dialect: Dialect, first_line: int) -> Iterator[int]:
    """Yield the first line of each record, where some records span several lines."""
    at = 0
    for record in records:
        span = lines[at : at + 1 + "".join(record).count("\n")]
        if len(span) > 1:
            # A stray quote would swallow the rows below it unseen, so be strict about such a cell.
            # Two of them, as with ditto marks, would even make a sound cell of those rows.
            if len(record) > 1 and all(_is_like_a_row(line, dialect, len(record)) for line in span):
                raise _unclosed(first_line + at)
            try:
                next(dialect.reader(span, strict=True))
            except csv.Error:
                raise _unclosed(first_line + at) from None
        yield first_line + at
        at += len(span)


def _is_like_a_row(line: str, dialect: Dialect, width: int) -> bool:
    cells = line.split(dialect.separator)
    return len(cells) == width and any(is_number(cell.strip()) for cell in cells)


def _unclosed(line: int) -> InputError:
    return InputError(f"Line {line} has a quote that is not closed, or an overlong cell.")
