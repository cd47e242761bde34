"""A lesson's words are set as strips, one for each line or picture, so that a page can end after any of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from re import Match, split

from PySide6.QtCore import QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QFont, QImage, QPainter, QPen, QTextCharFormat, QTextCursor, QTextDocument, QTextOption
from PySide6.QtSvg import QSvgRenderer

from mllab.figures.marks import Ink
from mllab.lessons.markup import DISPLAYED, INLINE, in_a_line

from ..style.formula_parts import paint_part, parts_of
from ..style.theme import colour, font, inked
from ..widgets.prose import NO_BREAK, place_in_blank, rich_text

# These are multiples of the type's size.
_ABOVE_BASELINE = 1.05
_BELOW_BASELINE = 0.37
_BETWEEN_PARAGRAPHS = 0.55
_HIGHEST_FORMULA = 12
_INDENT = 1.6
_RULING = 2.1


@dataclass(frozen=True)
class Strip:
    height: float
    paint: Callable[[QPainter], None] | None = None
    """It paints from the strip's upper left corner. A gap has nothing to paint, and never begins a page."""
    holds_next: bool = False
    """A page does not end after this strip, unless it must."""


def height_of(strips: Iterable[Strip]) -> float:
    return sum(strip.height for strip in strips)


def held(strips: Iterable[Strip]) -> list[Strip]:
    """Keep the strips together, and with what follows them."""
    return [replace(strip, holds_next=True) for strip in strips]


def paint_strips(strips: Iterable[Strip], left: float, top: float, painter: QPainter) -> None:
    for strip in strips:
        if strip.paint:
            painter.save()
            painter.translate(left, top)
            strip.paint(painter)
            painter.restore()
        top += strip.height


def side_by_side(left: Sequence[Strip], right: Sequence[Strip], offset: float) -> Strip:
    def paint(painter: QPainter) -> None:
        paint_strips(left, 0, 0, painter)
        paint_strips(right, offset, 0, painter)

    return Strip(max(height_of(left), height_of(right)), paint)


def paged(strips: Iterable[Strip], height: float) -> Iterator[list[Strip]]:
    """Fill pages of this height. Strips that hold together move on as one, if one page can take them."""
    page: list[Strip] = []
    for group in _groups(strips):
        for part in [group] if height_of(group) <= height else [[strip] for strip in group]:
            if page and height_of([*page, *part]) > height and any(strip.paint for strip in part):
                yield page
                page = []
            for strip in part:
                if page or strip.paint:
                    page.append(strip)
    if page:
        yield page


def _groups(strips: Iterable[Strip]) -> Iterator[list[Strip]]:
    group = []
    for strip in strips:
        group.append(strip)
        if not strip.holds_next:
            yield group
            group = []
    yield group


@dataclass(frozen=True)
class Setter:
    """A setter sets words in a column of this width, in type of this size in pixels."""

    width: float
    size: int
    formulas: Mapping[str, bytes]

    def gap(self, lines: float = _BETWEEN_PARAGRAPHS) -> Strip:
        return Strip(lines * self.size)

    def plain(self, text: str, zoom: float = 1, bold: bool = False, ink: Ink = "ink") -> list[Strip]:
        """No markup is read."""
        words = f'<span style="font-weight: {600 if bold else 400}">{escape(text)}</span>'
        return replace(self, size=round(zoom * self.size))._lines(words, ink)

    def prose(self, text: str, lead: str = "") -> list[Strip]:
        """Set paragraphs and displayed formulas, each with a gap after it. The `lead` begins the first in bold."""
        strips: list[Strip] = []
        for place, piece in enumerate(DISPLAYED.split(INLINE.sub(self._displayed_if_large, text))):
            latex = piece if piece in self.formulas else in_a_line(piece)
            if place % 2 and latex in self.formulas:
                strips += held(self.plain(lead, bold=True)) if lead else []
                strips += [*self._displayed(self.formulas[latex]), self.gap()]
                lead = ""
                continue
            for paragraph in [f"$${piece}$$"] if place % 2 else filter(str.strip, split(r"\n\s*\n", piece)):
                lines = self._lines(rich_text(paragraph, self.formulas, self.size, title=lead, for_print=True))
                # No line is left alone at the foot or at the head of a page.
                alone = {0, len(lines) - 2} if len(lines) > 1 else set()
                strips += [replace(line, holds_next=number in alone) for number, line in enumerate(lines)]
                strips.append(self.gap())
                lead = ""
        return strips

    def item(self, sign: str, text: str, boxed: bool = False) -> list[Strip]:
        """Set words beside a sign, such as an option's letter, and perhaps a box to tick."""
        inset = _INDENT * self.size * boxed
        indent = inset + _INDENT * self.size
        first, *rest = replace(self, width=self.width - indent).prose(text)[:-1] or [self.gap(1)]
        box = [Strip(0, partial(_paint_box, self.size))] if boxed else []
        signs = [side_by_side(box, self.plain(sign, bold=True), inset)]
        return [side_by_side(signs, [first], indent), *(side_by_side([], [line], indent) for line in rest)]

    def ruled_line(self) -> Strip:
        """Leave room for a line of handwriting."""
        height = _RULING * self.size

        def paint(painter: QPainter) -> None:
            painter.setPen(QPen(colour("faint"), 0.8))
            painter.drawLine(QPointF(0, height - 1), QPointF(self.width, height - 1))

        return Strip(height, paint)

    def _displayed_if_large(self, inline: Match[str]) -> str:
        if formula := self.formulas.get(in_a_line(inline[1])):
            place = place_in_blank(formula, self.size)[0]
            if place.width() > 0.9 * self.width or place.height() > _HIGHEST_FORMULA * self.size:
                return f"${inline[0]}$"
        return inline[0]

    def _displayed(self, formula: bytes) -> list[Strip]:
        """A wide formula is cut at its spaces, and a part that is still too large shrinks."""
        picture = inked(formula)
        if picture.viewBoxF().isEmpty():
            return []
        usual = place_in_blank(formula, self.size)[0].width() / picture.viewBoxF().width()
        strips = []
        for part in parts_of(picture, self.width / (0.85 * usual)):
            size = part.size() * min(usual, self.width / part.width(), _HIGHEST_FORMULA * self.size / part.height())
            target = QRectF(QPointF((self.width - size.width()) / 2, 1), size)
            strips.append(Strip(size.height() + 2, partial(paint_part, picture=picture, part=part, target=target)))
        return strips

    def _lines(self, marked_up: str, ink: Ink = "ink") -> list[Strip]:
        document = _document(marked_up, self.size, self.width)
        blanks = _blanks_in(document)
        layout = document.firstBlock().layout()
        strips = []
        for number in range(layout.lineCount()):
            line = layout.lineAt(number)
            pictures = []
            for position, latex in blanks.items():
                if line.textStart() <= position < line.textStart() + line.textLength():
                    picture = inked(self.formulas[latex])
                    size = place_in_blank(self.formulas[latex], self.size)[0].size()
                    rise = picture.viewBoxF().top() * size.height() / max(picture.viewBoxF().height(), 1e-9)
                    pictures.append((picture, QRectF(QPointF(line.cursorToX(position)[0], rise), size)))  # type: ignore[index]
            above = max([_ABOVE_BASELINE * self.size, *(-place.top() for _, place in pictures)])
            below = max([_BELOW_BASELINE * self.size, *(place.bottom() for _, place in pictures)])
            strips.append(Strip(above + below, partial(_paint_line, document, number, above, pictures, ink)))
        return strips


def _paint_box(size: float, painter: QPainter) -> None:
    painter.setPen(QPen(colour("muted"), 0.9))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(QRectF(1, 0.25 * size, 0.9 * size, 0.9 * size))


def _document(marked_up: str, size: int, width: float) -> QTextDocument:
    letters = font(size, scaled=False)
    # Hinted letters would be spaced for a screen.
    letters.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    wrapping = QTextOption()
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    wrapping.setUseDesignMetrics(True)
    document = QTextDocument()
    document.setDefaultFont(letters)
    document.setDefaultTextOption(wrapping)
    document.setDocumentMargin(0)
    document.setHtml(marked_up.replace("\u2029", " "))
    clear = QImage(1, 1, QImage.Format.Format_ARGB32)
    clear.fill(Qt.GlobalColor.transparent)
    for latex in _blanks_in(document).values():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(latex.encode().hex()), clear)
    document.setTextWidth(width)
    while _mend_a_break(document):
        pass
    return document


def _mend_a_break(document: QTextDocument) -> bool:
    """Qt may break a line between a formula and its comma. Break the first such line a word earlier."""
    # Asking for the size has the lines laid out.
    document.size()
    layout = document.firstBlock().layout()
    for number in range(1, layout.lineCount()):
        start = layout.lineAt(number).textStart()
        if NO_BREAK in (document.characterAt(start - 1), document.characterAt(start)):
            earlier = range(start - 1, layout.lineAt(number - 1).textStart(), -1)
            if space := next((place for place in earlier if document.characterAt(place) == " "), None):
                cursor = QTextCursor(document)
                cursor.setPosition(space)
                cursor.deleteChar()
                cursor.insertText("\u2028", QTextCharFormat())
                return True
    return False


def _blanks_in(document: QTextDocument) -> dict[int, str]:
    """Find the LaTeX of the formulas, by their places in the text."""
    blanks: dict[int, str] = {}
    for stretch in document.firstBlock().textFormats():
        if stretch.format.isImageFormat():
            latex = bytes.fromhex(stretch.format.toImageFormat().name()).decode()
            blanks |= dict.fromkeys(range(stretch.start, stretch.start + stretch.length), latex)
    return blanks


def _paint_line(
    document: QTextDocument,
    number: int,
    baseline: float,
    pictures: Sequence[tuple[QSvgRenderer, QRectF]],
    ink: Ink,
    painter: QPainter,
) -> None:
    line = document.firstBlock().layout().lineAt(number)
    painter.translate(0, baseline)
    painter.setPen(colour(ink))
    line.draw(painter, QPointF(0, -line.y() - line.ascent()))
    for picture, place in pictures:
        picture.render(painter, place)
