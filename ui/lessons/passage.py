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


class Passage(QWidget):
    def __init__(self, text: str, formulas: Mapping[str, bytes], formula_zoom: float = 1) -> None:
        super().__init__()
        layout = column(spacing=round(7 * formula_zoom), on=self)
        for place, piece in enumerate(FORMULA.split(text)):
            if place % 2 and piece in formulas:
                layout.addWidget(pictures := FormulaView(formula_zoom))
                pictures.show_pictures((formulas[piece],))
                continue
            for paragraph in filter(str.strip, re.split(r"\n\s*\n", piece)):
                layout.addWidget(words := QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True))
                styled(words.setText, partial(_marked_up, paragraph))


def _marked_up(paragraph: str) -> str:
    paragraph = _INK_OF_A_MARK.sub(lambda word: _IN_THE_DARK[word[0]], paragraph) if look.dark else paragraph
    bold = re.sub(r"\*\*(\S[^*]*)\*\*", r"<b>\1</b>", html.escape(" ".join(paragraph.split())))
    return re.sub(r"(?<![\w*])\*(\S[^*]*)\*", r"<i>\1</i>", bold)
