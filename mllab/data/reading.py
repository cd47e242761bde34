"""How a file is to be read."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What is None is guessed. A table's own `reading` has the guesses, and None for what does not apply to it."""

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    """One character. A space stands for any run of white space."""
    decimal: str | None = None
    header_row: int | None = None
    """The line of the column names, from 1; or 0 for none."""
    first_row: int | None = None
    """The line of the first row of data."""
    sheet: str | None = None
