"""A lesson's words become Qt's rich text here: bold, italic, formulas and the glossary's terms. All else stays text."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import ceil
from urllib.parse import quote, unquote

from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import QCursor, QFontMetrics, QGuiApplication, QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QLabel, QToolTip

from mllab.lessons.glossary import Glossary
from mllab.lessons.markup import DISPLAYED, INLINE, formulas_in, in_a_line

from ..style.formula_parts import LETTER
from ..style.look import look
from ..style.theme import colour, inked
from .basic import tip

# What is drawn in black ink is white in the dark theme, and the text must say what the student sees.
_IN_THE_DARK = {"black": "white", "Black": "White", "dark": "light", "Dark": "Light"}
_INK_OF_A_MARK = re.compile(
    r"\b([Bb]lack|[Dd]ark)(?=(\s+\w+)?\s+(line|curve|path|cross|ring|rim|dot|arrow|star)(e?s)?\b)"
)
# These are multiples of the type's size. A formula's letters are smaller than the text's at the same size.
_FORMULA_SIZE = 1.14
_LINE_HEIGHT = 1.27
_TALLEST_IN_A_LINE = 1.6
_LEAST_HALF = 0.62
_MIDDLE_OF_A_LINE = 0.14
"""Qt centres a picture this far above the baseline."""
_BOLD = '<span style="font-weight: 600">{}</span>'
_HELD = "\0"
NO_BREAK = "\u2060"


def rich_text(
    text: str,
    formulas: Mapping[str, bytes],
    size: float,
    glossary: Glossary | None = None,
    density: float = 0,
    title: str = "",
    for_print: bool = False,
) -> str:
    """Mark up one paragraph for type of this size in pixels. A formula that is not among the pictures stays as typed.

    A formula is painted with `density` dots to a pixel, or else with as many as the screen has. A `title` leads
    the paragraph in bold. `for_print` leaves a blank for each formula, whose source is its LaTeX in hexadecimal,
    for the caller to fill with vectors at its `place_in_blank`.
    """
    density = density or QGuiApplication.primaryScreen().devicePixelRatio()
    text = text.replace(_HELD, "")
    skeleton = ""
    held: list[str] = []
    underlined: set[str] = set()
    stop = ""
    for (written, latex), (following, _) in pairwise([*_pieces(text), ("", "")]):
        if latex in formulas:
            # A label may break its line after any picture, so the punctuation is painted with the formula.
            stop = "" if for_print else following[: len(following) - len(following.lstrip(".,;:?!)"))]
            meanings = glossary.meanings_in(latex) if glossary else []
            formula = formulas[latex]
            picture = _blank(latex, formula, size) if for_print else _picture(formula, stop, size, density)
            held.append(f"{_anchor(meanings, False)}{picture}</a>" if meanings else picture)
            skeleton += _HELD
            continue
        words = written.removeprefix(stop)
        stop = ""
        if look.dark:
            words = _INK_OF_A_MARK.sub(lambda word: _IN_THE_DARK[word[0]], words)
        end = 0
        for found, term in glossary.found_in(words) if glossary and not latex else ():
            assert glossary
            meaning = glossary.meanings[term]
            # A line under a symbol would make another of it, as ≺ becomes ⪯.
            is_new_word = meaning not in underlined and len(term) > 1
            held.append(f"{_anchor([meaning], is_new_word)}{html.escape(found[0])}</a>")
            underlined.add(meaning)
            skeleton += words[end : found.start()] + _HELD
            end = found.end()
        skeleton += words[end:]
    parts = iter(held)
    marked = re.sub(_HELD, lambda _: next(parts), _emphasised(skeleton))
    if title:
        marked = f"{_BOLD.format(html.escape(title))} {marked}"
    heights = [inked(formulas[latex]).viewBoxF().height() for latex in formulas_in(text) if latex in formulas]
    if heights and max(heights) * _FORMULA_SIZE <= _TALLEST_IN_A_LINE * LETTER:
        # The blank rims of the pictures must not push the lines apart.
        return f'<div style="line-height: {ceil(_LINE_HEIGHT * size)}px; -qt-line-height-type: fixed">{marked}</div>'
    return marked


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Yield each stretch of the text as it is written, with its LaTeX if it is a formula."""
    for place, part in enumerate(DISPLAYED.split(text)):
        if place % 2:
            yield f"$${part}$$", part
            continue
        for inner_place, piece in enumerate(INLINE.split(part)):
            yield (f"${piece}$", in_a_line(piece)) if inner_place % 2 else (piece.replace(r"\$", "$"), "")


def _emphasised(words: str) -> str:
    joined = re.sub(rf"(?<={_HELD})(?=[^\s*])|(?<=[^\s*])(?={_HELD})", NO_BREAK, html.escape(" ".join(words.split())))
    bold = re.sub(r"\*\*(\S[^*]*)\*\*", _BOLD.format(r"\1"), joined)
    return re.sub(r"(?<![\w*])\*(\S[^*]*)\*", r"<i>\1</i>", bold)


def _anchor(meanings: list[str], underlined: bool) -> str:
    line = f"text-decoration-color: {colour('muted').name()}" if underlined else "text-decoration: none"
    return f'<a href="#{quote(" ".join(meanings))}" style="color: {colour("ink").name()}; {line}">'


def place_in_blank(formula: bytes, size: float) -> tuple[QRectF, int, int]:
    """Return the formula's place, and the width and half the height of the blank that puts it on the baseline."""
    scale = _FORMULA_SIZE * size / LETTER
    box = inked(formula).viewBoxF()
    top = scale * box.top() + _MIDDLE_OF_A_LINE * size
    half = ceil(max(-top, top + scale * box.height(), _LEAST_HALF * size))
    return QRectF(0, half + top, scale * box.width(), scale * box.height()), ceil(scale * box.width()), half


def _blank(latex: str, formula: bytes, size: float) -> str:
    _, width, half = place_in_blank(formula, size)
    return f'<img src="{latex.encode().hex()}" width="{width}" height="{2 * half}" align="middle">'


def _picture(formula: bytes, stop: str, size: float, density: float) -> str:
    """Rich text would blur an SVG picture, so it is painted here."""
    place, width, half = place_in_blank(formula, size)
    font = QGuiApplication.font()
    font.setPixelSize(round(size))
    width += QFontMetrics(font).horizontalAdvance(stop)
    image = QImage(ceil(width * density), ceil(2 * half * density), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(density, density)
        inked(formula).render(painter, place)
        painter.setFont(font)
        painter.setPen(colour("ink"))
        painter.drawText(QPointF(place.right(), half + _MIDDLE_OF_A_LINE * size), stop)
    file = QBuffer()
    QImageWriter(file, b"png").write(image)
    source = f"data:image/png;base64,{b64encode(file.data().data()).decode()}"
    return f'<img src="{source}" width="{width}" height="{2 * half}" align="middle">'


class ProseLabel(QLabel):
    """This label shows `rich_text`, and a term's meaning while the pointer is on it."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.linkHovered.connect(self._explain)
        self.linkActivated.connect(self._explain)

    def _explain(self, link: str) -> None:
        QToolTip.showText(QCursor.pos(), tip(unquote(link.removeprefix("#"))), self)
