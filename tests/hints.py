"""Words that tell the user what to do in the window belong in a hint, which no export shows."""

import re

from mllab.figures.marks import Text
from mllab.scene.messages import Panels, Picture, Statement

INSTRUCTION = re.compile(
    r"\b(click|drag|hover|scroll|pick|choose|press|enlarge|point at|slider|brush|try overfit)\b"
    r"|\b(step (back|forward|or play)|to turn|turn it|sketch your)\b",
    re.IGNORECASE,
)


def words_of(content):
    """List all that an export shows of a figure, a table or a calculation."""
    words = [content.caption, getattr(content, "note", ""), getattr(content, "heading", "")]
    words += [name for name, _ in getattr(content, "legend", ())]
    return words + [mark.text for mark in getattr(content, "marks", ()) if isinstance(mark, Text)]


def instructions_among(words):
    return [each for each in words if INSTRUCTION.search(each)]


def exported_instructions(replies):
    picture = replies[Picture]
    words = [picture.sentence, *picture.legend, *picture.callout]
    words += [mark.text for mark in picture.marks if isinstance(mark, Text)]
    words += [replies[Statement].note] if Statement in replies else []
    return instructions_among(words + [each for _, content in replies[Panels].shown for each in words_of(content)])
