"""Captions and lessons name colours. A picture in grey keeps their words, and shows what each colour has become."""

import re

import numpy as np

from mllab.figures.marks import Area, Dots, Ink, Line, Mark

from ..canvas.legend import LegendEntry

_INKS: dict[str, Ink] = {"blue": 0, "orange": 1, "yellow": 1, "green": 2, "pink": 3, "purple": 3, "red": "truth"}
_NOWHERE = np.empty((0, 2))


def colour_key(words: str) -> list[LegendEntry]:
    named = set(re.findall(r"\w+", words.lower()))
    entries = []
    for name, ink in _INKS.items():
        if name in named:
            # No class is red.
            others: tuple[Mark, ...] = (Dots(_NOWHERE, ink, shape="class"),) if isinstance(ink, int) else ()
            ground = (Area(_NOWHERE, ink, 0.1),) if isinstance(ink, int) else ()
            entries.append(LegendEntry(name, ink, samples=(*ground, Line(_NOWHERE, ink, width=1.8), *others)))
    return [LegendEntry("In place of colour:"), *entries] if entries else []
