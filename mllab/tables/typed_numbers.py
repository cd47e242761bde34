"""A number as someone types it: read as it was meant, or refused."""

import re

from mllab.base.errors import InputError

_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def typed_number(text: str, count: bool = False) -> float | None:
    """Read a typed number, or return None. A decimal comma is understood, and so are commas between thousands.

    Where it could be either, as in 1,000, only a `count` settles the matter. There 1.000 is the doubtful one.
    """
    text = text.strip().replace("−", "-")
    doubtful = _THOUSANDS_OR_DECIMALS.fullmatch(text)
    if doubtful and doubtful[1] == ("." if count else ","):
        large = text.replace(doubtful[1], "")
        small = float(text.replace(",", "."))
        raise InputError(f"'{text}' is ambiguous. Write {large} or {small:g}.")
    if _GROUPED.fullmatch(text):
        return float(text.replace(",", ""))
    return float(text.replace(",", ".")) if _PLAIN.fullmatch(text) else None
