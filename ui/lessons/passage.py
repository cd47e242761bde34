"""A lesson's text: paragraphs with **bold** and *italic* words, and $$formulas$$. No other markup is read."""

import html
import re
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from mllab.lessons.staging import FORMULA

from ..controls.statement_card import Formulas
from ..controls.widgets import column


class Passage(QWidget):
    def __init__(self, text: str, formulas: Mapping[str, bytes]) -> None:
        super().__init__()
        layout = column(spacing=7, on=self)
        for place, piece in enumerate(FORMULA.split(text)):
            if place % 2 and piece in formulas:
                layout.addWidget(pictures := Formulas())
                pictures.show_pictures((formulas[piece],))
                continue
            for paragraph in filter(str.strip, re.split(r"\n\s*\n", piece)):
                layout.addWidget(QLabel(_marked_up(paragraph), textFormat=Qt.TextFormat.RichText, wordWrap=True))


def _marked_up(paragraph: str) -> str:
    bold = re.sub(r"\*\*(\S[^*]*)\*\*", r"<b>\1</b>", html.escape(" ".join(paragraph.split())))
    return re.sub(r"(?<![\w*])\*(\S[^*]*)\*", r"<i>\1</i>", bold)
