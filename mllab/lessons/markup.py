"""A lesson's words have `$inline$` and `$$displayed$$` formulas. This file finds them."""

import re

from mllab.lessons.lesson import Scene

DISPLAYED = re.compile(r"\$\$(.+?)\$\$", re.DOTALL)
# As in Pandoc, the signs hug the formula and no digit follows, so that "$5 and $6" stays text.
INLINE = re.compile(r"(?<![\\$])\$(?![\s$])([^$]+?)(?<![\s\\])\$(?![\d$])")


def texts_of(scene: Scene) -> list[str]:
    """List all that a student may come to read in the scene, but for its title, in the order of reading."""
    texts = [scene.text]
    if question := scene.question:
        texts += [question.ask, *question.options, question.explanation]
    if challenge := scene.challenge:
        texts += [challenge.ask, challenge.hint, challenge.praise]
    return texts


def in_a_line(latex: str) -> str:
    """Within a line, fractions are small and a sum's limits stand beside it."""
    return rf"\textstyle {latex}"


def formulas_in(text: str) -> list[str]:
    formulas: list[str] = []
    for place, piece in enumerate(DISPLAYED.split(text)):
        formulas += [piece] if place % 2 else map(in_a_line, INLINE.findall(piece))
    return formulas


def formulas_of(scene: Scene) -> list[str]:
    return list(dict.fromkeys(latex for text in texts_of(scene) for latex in formulas_in(text)))
