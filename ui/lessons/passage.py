"""A lesson's text is laid out in paragraphs on the board, and runs on in the low strip."""

import re
from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QLabel, QWidget

from mllab.lessons.glossary import Glossary
from mllab.lessons.markup import DISPLAYED

from ..controls.statement_card import FormulaView
from ..style.look import look, styled, type_px
from ..style.theme import inked
from ..widgets.basic import column, tip
from ..widgets.prose import ProseLabel, rich_text

_BLANK_LINE = re.compile(r"\n\s*\n")
_USUAL_TYPE = 13
_STRIP_TYPE = 15
_BOARD_TYPE = 18
_BOARD_FORMULA_ZOOM = 1.45
_WIDEST_IN_A_LINE = 480


class Passage(QWidget):
    """On the board, each paragraph and each displayed formula has lines of its own."""

    def __init__(self, text: str, formulas: Mapping[str, bytes], glossary: Glossary | None = None) -> None:
        super().__init__()
        layout = column(spacing=10, on=self)
        for place, piece in enumerate(DISPLAYED.split(text)):
            if place % 2 and piece in formulas:
                layout.addWidget(_displayed(piece, formulas, glossary, _BOARD_FORMULA_ZOOM))
                continue
            for paragraph in filter(str.strip, _BLANK_LINE.split(piece)):
                layout.addWidget(words := ProseLabel())
                styled(words.setText, partial(_on_the_board, paragraph, formulas, glossary))


def _on_the_board(paragraph: str, formulas: Mapping[str, bytes], glossary: Glossary | None) -> str:
    return rich_text(paragraph, formulas, type_px(_BOARD_TYPE), glossary)


class RunningText(QWidget):
    """In the low strip, the title, the words and the formulas run on as one paragraph."""

    def __init__(
        self, text: str, formulas: Mapping[str, bytes], glossary: Glossary | None = None, title: str = ""
    ) -> None:
        super().__init__()
        layout = column(spacing=2, on=self)
        self.formula_width = 0
        """The widest displayed formula needs so much room, before scaling."""
        run = ""
        pieces = DISPLAYED.split(text)
        for place, piece in enumerate(pieces):
            if not (place % 2 and piece in formulas):
                run += piece
                continue
            width = inked(formulas[piece]).viewBox().width()
            self.formula_width = max(self.formula_width, round(width * _STRIP_TYPE / _USUAL_TYPE))
            if width <= _WIDEST_IN_A_LINE:
                ends_sentence = pieces[place + 1].strip().lstrip("*")[:1].isupper() and not piece.strip().endswith(
                    (".", ",")
                )
                run += f" $${piece}$${'.' if ends_sentence else ''} "
                continue
            if run.strip() or title:
                layout.addWidget(strip_label(run, formulas, glossary, title))
            run = title = ""
            layout.addWidget(_displayed(piece, formulas, glossary))
        if run.strip() or title:
            layout.addWidget(strip_label(run, formulas, glossary, title))


def strip_label(text: str, formulas: Mapping[str, bytes], glossary: Glossary | None = None, title: str = "") -> QLabel:
    words = ProseLabel()
    set_in_strip_type(words)
    styled(words.setText, partial(in_strip_type, text, formulas, glossary, title))
    return words


def in_strip_type(text: str, formulas: Mapping[str, bytes], glossary: Glossary | None = None, title: str = "") -> str:
    stop = "" if title.endswith((".", "?", "!", ":")) else "."
    return rich_text(text, formulas, type_px(_strip_type()), glossary, title=title and title + stop)


def _displayed(latex: str, formulas: Mapping[str, bytes], glossary: Glossary | None, zoom: float = 1) -> FormulaView:
    view = FormulaView(zoom)
    view.show_pictures((formulas[latex],))
    view.setToolTip(tip(" ".join(glossary.meanings_in(latex) if glossary else ())))
    return view


def _strip_type() -> int:
    """Return the size of the strip's type before scaling. In a hall the usual type is large enough."""
    return look.least_type or _STRIP_TYPE


def set_in_strip_type(words: QLabel) -> None:
    styled(words.setStyleSheet, lambda: f"QLabel {{ font-size: {type_px(_strip_type())}px; }}")


def paragraphs_of(text: str) -> list[str]:
    """Split the text at its blank lines. A formula stays with the words that lead to it."""
    paragraphs: list[str] = []
    for place, piece in enumerate(DISPLAYED.split(text)):
        if place % 2:
            lead = paragraphs.pop() if paragraphs else ""
            paragraphs.append(f"{lead} $${piece}$$")
        else:
            paragraphs += filter(str.strip, _BLANK_LINE.split(piece))
    return paragraphs
