"""In print without colour, each coloured ink has a grey, a pattern of dashes and a hatching of its own."""

from typing import NamedTuple

from mllab.figures.marks import Ink


class Grey(NamedTuple):
    level: int
    """This runs from 0 for black to 255 for white."""
    dashes: tuple[float, ...] = ()
    """Strokes and gaps take turns. None is the even dash of a line that is dashed in colour too."""
    hatching: tuple[int, ...] = ()
    """Lines run at these angles, in degrees from the horizontal."""


_CLASSES = (
    Grey(0x30, (9, 2)),
    Grey(0x98, (1.2, 1.4), (135,)),
    Grey(0x60, (6, 1.6, 1.2, 1.6), (90,)),
    Grey(0xB4, (6, 1.6, 1.2, 1.6, 1.2, 1.6), (0,)),
    Grey(0x48, (1.2, 1.4, 1.2, 4.5), (45, 135)),
    Grey(0x7C, (9, 1.6, 3, 1.6), (0, 90)),
    Grey(0x3C, (1.2, 4), (20,)),
    Grey(0xA4, (3, 1.6, 3, 5), (160,)),
    Grey(0x6C, (14, 5), (70,)),
    Grey(0x8C, (3, 1.4, 1.2, 1.4), (110,)),
)
# A role looks like the class that has its hue, so that "blue" means one thing.
_LIKE_CLASS: dict[str, int] = {"second": 0, "accent": 1, "third": 2, "fourth": 3, "fifth": 5}
_OTHERS = {"ink": Grey(0), "truth": Grey(0x58, (1.2, 1.4, 1.2, 1.4, 1.2, 4.5))}
VALUE_LEVELS = (0x58, 0xCC, 0xFF)
"""The scale of values has these greys at its low end, in its middle and at its high end."""


def class_like(ink: Ink) -> int | None:
    """Return the class whose look this ink has, if there is one."""
    return _LIKE_CLASS.get(ink) if isinstance(ink, str) else ink


def grey_of(ink: Ink) -> Grey | None:
    """An ink that is all but grey already has none."""
    number = class_like(ink)
    return _OTHERS.get(str(ink)) if number is None else _CLASSES[number % len(_CLASSES)]
