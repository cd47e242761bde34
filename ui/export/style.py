"""The user chooses how large an exported picture is, what is written round it, and whether it has colour."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from mllab.base.errors import InputError

DOTS_AN_INCH = 96
PIXELS_A_POINT = DOTS_AN_INCH / 72
WIDE_SLIDE = "16:9"
SLIDE_SIZES = {WIDE_SLIDE: "Slide, 16:9", "4:3": "Slide, 4:3"}
PICTURE_SIZES = SLIDE_SIZES | {"page": "A page's width, 16 cm", "column": "A column's width, 8.5 cm"}
PAPER_SIZES = {"a4": "A4", "letter": "Letter"}
LEAST_TYPE = 5
MOST_TYPE = 36

_UNITS = {"mm": DOTS_AN_INCH / 25.4, "cm": DOTS_AN_INCH / 2.54, "in": DOTS_AN_INCH, "px": 1.0}
_OWN_SIZE = re.compile(r"(\d+(?:\.\d+)?)[x×](\d+(?:\.\d+)?)(mm|cm|in|px)")
_SHORTEST_SIDE = 100
_LONGEST_SIDE = 5000
_PRINT_DENSITY = 300 / DOTS_AN_INCH
_LONGEST_TITLE = 300


class Sheet(NamedTuple):
    """Lengths are in pixels, at 96 to the inch."""

    width: float
    height: float | None
    """None lets the height follow from what is shown."""
    density: float = _PRINT_DENSITY
    """A PNG has so many dots to a pixel."""


_SHEETS = {
    WIDE_SLIDE: Sheet(1280, 720, 2),
    "4:3": Sheet(960, 720, 2),
    "page": Sheet(16 * _UNITS["cm"], None),
    "column": Sheet(8.5 * _UNITS["cm"], None),
    "a4": Sheet(210 * _UNITS["mm"], 297 * _UNITS["mm"]),
    "letter": Sheet(8.5 * _UNITS["in"], 11 * _UNITS["in"]),
}


@dataclass(frozen=True)
class Style:
    size: str = WIDE_SLIDE
    """This is a size's name, or a width and a height such as `12x8cm`."""
    type_size: float | None = None
    """This is in points: of a picture's captions and numbers, or of a lesson's text. None suits it to the size."""
    title: str = ""
    settings: bool = False
    """Whether a line under the picture names the method, its parameters, the data and the split."""
    grey: bool = False

    def __post_init__(self) -> None:
        sheet_of(self.size)
        if self.type_size is not None and not LEAST_TYPE <= self.type_size <= MOST_TYPE:
            raise InputError(f"The type size must be from {LEAST_TYPE} to {MOST_TYPE} points, not {self.type_size:g}.")
        if len(self.title) > _LONGEST_TITLE:
            raise InputError(f"The title has {len(self.title):,} characters. It may have {_LONGEST_TITLE}.")

    @property
    def sheet(self) -> Sheet:
        return sheet_of(self.size)


def sheet_of(size: str) -> Sheet:
    if size in _SHEETS:
        return _SHEETS[size]
    found = _OWN_SIZE.fullmatch("".join(size.lower().split()).replace(",", "."))
    if not found:
        raise InputError(
            f"{size!r} is not a size. Name one of {', '.join(_SHEETS)}, "
            "or give a width and a height in cm, mm, in or px, such as 12x8cm."
        )
    unit = found[3]
    width = float(found[1]) * _UNITS[unit]
    height = float(found[2]) * _UNITS[unit]
    if min(width, height) < _SHORTEST_SIDE or max(width, height) > _LONGEST_SIDE:
        least = _SHORTEST_SIDE / _UNITS[unit]
        most = _LONGEST_SIDE / _UNITS[unit]
        raise InputError(f"Each side must be from {least:.3g} to {most:.4g} {unit}, which {size} is not.")
    # A poster is seen from afar, and would not fit into memory at a page's density.
    return Sheet(width, height, 1 if unit == "px" else min(_PRINT_DENSITY, _LONGEST_SIDE / max(width, height)))


USUAL = Style()
