"""A lesson's text has paragraphs with **bold** and *italic* words, and $$formulas$$. No other markup is read."""

import html
import re
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from mllab.lessons.staging import FORMULA

from ..controls.statement_card import FormulaView
from ..style.look import look, styled
from ..widgets.basic import column

# What is drawn in black ink is white in the dark theme, and the text must say what the student sees.
_IN_THE_DARK = {"black": "white", "Black": "White", "dark": "light", "Dark": "Light"}
_INK_OF_A_MARK = re.compile(
    r"\b([Bb]lack|[Dd]ark)(?=(\s+\w+)?\s+(line|curve|path|cross|ring|rim|dot|arrow|star)(e?s)?\b)"
)
_BLANK_LINE = re.compile(r"\n\s*\n")


class Passage(QWidget):
    def __init__(self, text: str, formulas: Mapping[str, bytes], formula_zoom: float = 1, title: str = "") -> None:
        """A title runs into the first paragraph, which saves a line."""
        super().__init__()
        layout = column(spacing=round(7 * formula_zoom) if formula_zoom > 1 else 2, on=self)
        self.formula_width = 0
        """The widest formula needs so much room, before scaling."""
        for place, piece in enumerate(FORMULA.split(text)):
            if place % 2 and piece in formulas:
                layout.addWidget(pictures := FormulaView(formula_zoom))
                pictures.show_pictures((formulas[piece],))
                self.formula_width = max(self.formula_width, pictures.pictures[0].viewBox().width())
                continue
            paragraphs = list(filter(str.strip, _BLANK_LINE.split(piece)))
            for paragraph in paragraphs or ([""] if title else []):
                layout.addWidget(words := QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True))
                styled(words.setText, partial(_marked_up, paragraph, title))
                title = ""


def paragraphs_of(text: str) -> list[str]:
    """Split the text at its blank lines. Each formula is a paragraph too."""
    paragraphs: list[str] = []
    for place, piece in enumerate(FORMULA.split(text)):
        if place % 2:
            paragraphs.append(f"$${piece}$$")
        else:
            paragraphs += filter(str.strip, _BLANK_LINE.split(piece))
    return paragraphs


def _marked_up(paragraph: str, title: str) -> str:
    paragraph = _INK_OF_A_MARK.sub(lambda word: _IN_THE_DARK[word[0]], paragraph) if look.dark else paragraph
    bold = re.sub(r"\*\*(\S[^*]*)\*\*", r"<b>\1</b>", html.escape(" ".join(paragraph.split())))
    stop = "" if title.endswith((".", "?", "!", ":")) else "."
    lead = f"<b>{html.escape(title)}{stop}</b> " if title else ""
    return lead + re.sub(r"(?<![\w*])\*(\S[^*]*)\*", r"<i>\1</i>", bold)
