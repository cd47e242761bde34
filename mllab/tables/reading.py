"""How a file is to be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mllab.base.errors import InputError

FORMATS = {
    "text": "Delimited text",
    "workbook": "Excel or ODS workbook",
    "arff": "ARFF or KEEL",
    "orange": "Orange table",
    "libsvm": "LIBSVM",
    "numpy": "NumPy arrays",
    "matlab": "MATLAB arrays",
    "json": "JSON records",
    "parquet": "Parquet",
}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "mac-roman": "Western (Mac)",
}
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
DECIMALS = {".": "Point", ",": "Comma"}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What is None is guessed. A table's own `reading` has the guesses, and None for what does not apply to it."""

    format: str | None = None
    encoding: str | None = None
    """The encoding is one of `ENCODINGS`, or any other that Python knows."""
    separator: str | None = None
    """The separator is one character. A space stands for any run of white space."""
    decimal: str | None = None
    """A table that has been read has None here too if its numbers do not settle on one mark."""
    header_row: int | None = None
    """The column names are on this line, counted from 1. With 0, there are none."""
    first_row: int | None = None
    """The first row of data is on this line."""
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f"There is no format {self.format!r}. Choose one of {', '.join(FORMATS)}.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, TypeError, ValueError):
                raise InputError(f"There is no encoding {self.encoding!r}. Try {', '.join(ENCODINGS)}.") from None
        one_character = isinstance(self.separator, str) and len(self.separator) == 1
        if self.separator is not None and (not one_character or self.separator in "\"'\r\n\0"):
            raise InputError(f"The separator must be one character other than a quote, not {self.separator!r}.")
        if self.decimal not in (None, *DECIMALS):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        for line, least, name in ((self.header_row, 0, "header row"), (self.first_row, 1, "first data row")):
            if line is not None and (type(line) is not int or line < least):
                raise InputError(f"The {name} must be a whole number from {least}, not {line!r}.")
        if self.header_row and self.first_row and self.header_row >= self.first_row:
            raise InputError(f"The header row, {self.header_row}, must be above the first data row, {self.first_row}.")
        if not isinstance(self.sheet, str | None):
            raise InputError(f"The sheet must be given by its name, not {self.sheet!r}.")


GUESS_ALL = Reading()


class SheetError(InputError):
    """One sheet of a file could not be read, but another of its `sheets` may be."""

    sheets: tuple[str, ...] = ()


@contextmanager
def sheets_offered(sheets: tuple[str, ...]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        offer = SheetError(str(error))
        offer.sheets = sheets
        raise offer from error
