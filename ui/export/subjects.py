"""These are the things that can be exported, and the formats of each."""

WHOLE_LAB = "lab"
CANVAS = "canvas"
POINTS = "points"
PREDICTIONS = "predictions"
SCRIPT = "script"
HANDOUT = "lesson handout"
SLIDES = "lesson slides"

PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF", ".gif": "GIF of the timeline"}
PDF = {".pdf": "PDF"}
TABLE = {".csv": "CSV"}
PYTHON = {".py": "Python"}


def formats_for(subject: str) -> dict[str, str]:
    """Name the subject's formats, by suffix. A subject that is not listed here is a panel's title."""
    own = {WHOLE_LAB: PICTURES, CANVAS: PICTURES, POINTS: TABLE, PREDICTIONS: TABLE, SCRIPT: PYTHON}
    own |= dict.fromkeys((HANDOUT, SLIDES), PDF)
    return own.get(subject, PICTURES | TABLE)
