"""A lesson's text has paragraphs with **bold** and *italic* words, and $$formulas$$. No other markup is read."""

import html
import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QLabel, QWidget

from mllab.lessons.markup import DISPLAYED

from ..controls.statement_card import FormulaView
from ..style.formula_parts import least_formula_scale
from ..style.look import look, styled, type_px
from ..style.theme import inked
from ..widgets.basic import column

# What is drawn in black ink is white in the dark theme, and the text must say what the student sees.
_IN_THE_DARK = {"black": "white", "Black": "White", "dark": "light", "Dark": "Light"}
_INK_OF_A_MARK = re.compile(
    r"\b([Bb]lack|[Dd]ark)(?=(\s+\w+)?\s+(line|curve|path|cross|ring|rim|dot|arrow|star)(e?s)?\b)"
)
_BLANK_LINE = re.compile(r"\n\s*\n")
_USUAL_TYPE = 13
_STRIP_TYPE = 15
_WIDEST_IN_A_LINE = 480


class Passage(QWidget):
    """On the board, each paragraph and each formula has lines of its own."""

    def __init__(self, text: str, formulas: Mapping[str, bytes], formula_zoom: float = 1) -> None:
        super().__init__()
        layout = column(spacing=round(7 * formula_zoom), on=self)
        for place, piece in enumerate(DISPLAYED.split(text)):
            if place % 2 and piece in formulas:
                layout.addWidget(pictures := FormulaView(formula_zoom))
                pictures.show_pictures((formulas[piece],))
                continue
            for paragraph in filter(str.strip, _BLANK_LINE.split(piece)):
                layout.addWidget(words := QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True))
                styled(words.setText, partial(_marked_up, paragraph))


class RunningText(QWidget):
    """In the low strip, the title, the words and the formulas run on as one paragraph."""

    def __init__(self, text: str, formulas: Mapping[str, bytes], title: str = "") -> None:
        super().__init__()
        self._layout = column(spacing=2, on=self)
        self.formula_width = 0
        """The widest formula needs so much room, before scaling."""
        stop = "" if title.endswith((".", "?", "!", ":")) else "."
        run: list[Callable[[], str]] = [lambda: f"<b>{html.escape(title)}{stop}</b>"] if title else []
        pieces = DISPLAYED.split(text)
        for place, piece in enumerate(pieces):
            if not (place % 2 and piece in formulas):
                run += [partial(_marked_up, piece)] if piece.strip() else []
                continue
            width = inked(formulas[piece]).viewBox().width()
            self.formula_width = max(self.formula_width, round(width * _STRIP_TYPE / _USUAL_TYPE))
            if width <= _WIDEST_IN_A_LINE:
                after = pieces[place + 1].strip()
                ends_sentence = after[:1].isupper() and not piece.strip().endswith((".", ","))
                run.append(partial(_picture_in_a_line, formulas[piece], "." if ends_sentence else ""))
            else:
                self._add_paragraph(run)
                run = []
                self._layout.addWidget(pictures := FormulaView())
                pictures.show_pictures((formulas[piece],))
        self._add_paragraph(run)

    def _add_paragraph(self, pieces: Sequence[Callable[[], str]]) -> None:
        if pieces:
            self._layout.addWidget(words := QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True))
            set_in_strip_type(words)
            styled(words.setText, lambda: " ".join(piece() for piece in pieces))


def _strip_type() -> int:
    """Return the size of the strip's type before scaling. In a hall the usual type is large enough."""
    return look.least_type or _STRIP_TYPE


def set_in_strip_type(words: QLabel) -> None:
    styled(words.setStyleSheet, lambda: f"QLabel {{ font-size: {type_px(_strip_type())}px; }}")


def _picture_in_a_line(formula: bytes, stop: str) -> str:
    """Rich text would blur an SVG picture, so it is painted here at the screen's own density."""
    picture = inked(formula)
    scale = max(look.scale * _strip_type() / _USUAL_TYPE, least_formula_scale())
    size = (picture.viewBoxF().size() * scale).toSize()
    image = QImage(size * QGuiApplication.primaryScreen().devicePixelRatio(), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        picture.render(painter)
    file = QBuffer()
    QImageWriter(file, b"png").write(image)
    source = f"data:image/png;base64,{b64encode(file.data().data()).decode()}"
    return f'&nbsp;<img src="{source}" width="{size.width()}" height="{size.height()}" align="middle">{stop}&nbsp;'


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


def _marked_up(paragraph: str) -> str:
    paragraph = _INK_OF_A_MARK.sub(lambda word: _IN_THE_DARK[word[0]], paragraph) if look.dark else paragraph
    bold = re.sub(r"\*\*(\S[^*]*)\*\*", r"<b>\1</b>", html.escape(" ".join(paragraph.split())))
    return re.sub(r"(?<![\w*])\*(\S[^*]*)\*", r"<i>\1</i>", bold)
