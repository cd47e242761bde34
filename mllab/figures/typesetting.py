"""Typesetting a formula that a user wrote, which may be of any size."""

import sys
from functools import lru_cache
from inspect import CO_GENERATOR
from types import FrameType
from xml.etree import ElementTree

from mllab.base.errors import InputError

_MOST_CALLS = 6_000_000
_MOST_PIXELS = 100_000


class _OutOfCalls(BaseException):
    """The typesetter has made too many calls. This is no `Exception`, so that the typesetter cannot catch it."""


def _is_typesetters(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("ziamath", "latex2mathml"))


def typeset_within_limits(latex: str) -> bytes:
    """Typeset a formula, or refuse it: the work doubles with each level of nesting, and a macro may never end.

    The limit is on the calls that the typesetter makes, so that a slow machine takes the formulas that a fast one does.
    """
    # Loading the typesetter and its font does not count.
    typeset("x")
    beginning = latex if len(latex) <= 30 else latex[:30] + "…"
    calls = 0

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        # Python ignores an exception in a generator that it is closing, and would then stop counting.
        if calls > _MOST_CALLS and _is_typesetters(frame) and not frame.f_code.co_flags & CO_GENERATOR:
            raise _OutOfCalls

    profiler = sys.getprofile()
    sys.setprofile(count)
    try:
        svg = typeset(latex)
    except (_OutOfCalls, RecursionError, MemoryError):
        raise InputError(f"The formula {beginning} is too deeply nested or too long to be typeset.") from None
    finally:
        sys.setprofile(profiler)
    picture = ElementTree.fromstring(svg)
    if not all(float(picture.attrib[side]) < _MOST_PIXELS for side in ("width", "height")):
        raise InputError(f"The formula {beginning} is too wide or too high to be typeset.")
    return svg


@lru_cache(maxsize=256)
def typeset(latex: str) -> bytes:
    import ziamath

    # Qt draws only the older SVG, which has no symbols.
    ziamath.config.svg2 = False
    svg: str = ziamath.Latex(latex, size=16, color="#1f2937").svg()
    # Unless a stroke is named, Qt outlines each glyph in black when it writes SVG or PDF.
    return svg.replace("<svg ", '<svg stroke="#fff" stroke-opacity="0" ', 1).encode()
