"""A lesson becomes the pages of a handout, or slides with a page before and after each reveal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from PySide6.QtCore import QBuffer, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from mllab.base.errors import InputError
from mllab.base.jobs import Progress
from mllab.lessons.glossary import glossary_for, spellings_of
from mllab.lessons.lesson import Lesson, Scene
from mllab.lessons.markup import texts_of
from mllab.lessons.staging import SetUp

from ..style.theme import colour, font
from .pictures import blank_image, pdf_writer, png_of
from .printed_scene import PrintedScene
from .strips import Setter, Strip, height_of, held, paged, paint_strips, side_by_side
from .style import PIXELS_A_POINT, SLIDE_SIZES, Style

# These are in points.
_HANDOUT_TYPE = 10
_HANDOUT_CAPTIONS = 6.5
_SLIDE_TYPE = 15
_SLIDE_CAPTIONS = 9

# These are in pixels.
_PAPER_MARGIN = 64
_SLIDE_MARGIN = 36
_FOOTER_TYPE = 10
_GUTTER = 36

_MOST_WORDS_ON_A_SLIDE = 0.42
"""The words take at most this share of the height, under a picture."""
_LEAST_TYPE_ON_A_SLIDE = 0.8
_SIDE_COLUMN = 0.37
_MOST_PICTURE_ON_A_PAGE = 0.7
_PAGES_IN_A_PREVIEW = 2
_PREVIEW_WIDTH = 1280

Page = Sequence[Strip]


@dataclass(frozen=True)
class Printing:
    """The style's size tells whether this makes a handout or slides."""

    lesson: Lesson
    style: Style
    answers: bool
    progress: Progress

    def __post_init__(self) -> None:
        if self.answers and self.lesson.homework:
            raise InputError("A homework copy has no answers. Print them from the lesson that it was made of.")

    @property
    def is_slides(self) -> bool:
        return self.style.size in SLIDE_SIZES

    @property
    def title(self) -> str:
        return self.style.title or self.lesson.title

    @property
    def size(self) -> QSizeF:
        return QSizeF(self.style.sheet.width, self.style.sheet.height or 0)

    @property
    def margin(self) -> int:
        return _SLIDE_MARGIN if self.is_slides else _PAPER_MARGIN

    @property
    def height(self) -> float:
        return self.size.height() - 2 * self.margin

    @property
    def setter(self) -> Setter:
        points = self.style.type_size or (_SLIDE_TYPE if self.is_slides else _HANDOUT_TYPE)
        return Setter(self.size.width() - 2 * self.margin, round(points * PIXELS_A_POINT), {})

    def pages(self) -> Iterator[Page]:
        """Each scene is computed only when its page is asked for."""
        return _slides(self) if self.is_slides else paged(_handout(self), self.height)

    def scenes(self) -> Iterator[tuple[PrintedScene, Setter]]:
        usual, captions = (_SLIDE_TYPE, _SLIDE_CAPTIONS) if self.is_slides else (_HANDOUT_TYPE, _HANDOUT_CAPTIONS)
        # The pictures' type follows the text's, but less far, since a plot needs its room.
        captions_now = max(captions * ((self.style.type_size or usual) / usual) ** 0.5, 5)
        style = replace(self.style, title="", type_size=captions_now)
        for place, scene in enumerate(self.lesson.scenes):
            self.progress(place / len(self.lesson.scenes))
            printed = PrintedScene(scene, place + 1, style)
            yield printed, replace(self.setter, formulas=printed.formulas)

    def summary(self) -> list[Strip]:
        """A summary says what the lesson finds, so it comes only with the answers."""
        return self.setter.plain(self.lesson.summary, ink="muted") if self.answers and self.lesson.summary else []

    def paint(self, page: Page, number: int, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_strips(page, self.margin, self.margin, painter)
        foot = QRectF(self.margin, self.size.height() - self.margin, self.setter.width, 0.75 * self.margin)
        painter.setFont(font(_FOOTER_TYPE, scaled=False))
        painter.setPen(colour("muted"))
        name = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, round(0.75 * foot.width()))
        kind = "With answers · " if self.answers and not self.is_slides else ""
        painter.drawText(foot, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, name)
        painter.drawText(foot, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, f"{kind}{number}")


def lesson_pdf(lesson: Lesson, style: Style, answers: bool, progress: Progress) -> bytes:
    printing = Printing(lesson, style, answers, progress)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = pdf_writer(printing.size, buffer, printing.title)
    with QPainter(pdf) as painter:
        for number, page in enumerate(printing.pages(), 1):
            if number > 1:
                pdf.newPage()
            printing.paint(page, number, painter)
    return bytes(buffer.data().data())


def first_pages(lesson: Lesson, style: Style, answers: bool) -> bytes:
    """Draw the first pages side by side, or the first slides two by two, as a PNG."""
    printing = Printing(lesson, style, answers, lambda share: None)
    pages = list(islice(printing.pages(), _PAGES_IN_A_PREVIEW * (2 if printing.is_slides else 1)))
    cell = printing.size + QSizeF(_GUTTER, _GUTTER) / 2
    scale = _PREVIEW_WIDTH / (_PAGES_IN_A_PREVIEW * cell.width())
    rows = (len(pages) + 1) // _PAGES_IN_A_PREVIEW
    image = blank_image(QSizeF(_PAGES_IN_A_PREVIEW * cell.width(), rows * cell.height()) * scale)
    image.fill(colour("faint"))
    with QPainter(image) as painter:
        for place, page in enumerate(pages):
            row, column = divmod(place, _PAGES_IN_A_PREVIEW)
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.translate(column * cell.width() + _GUTTER / 4, row * cell.height() + _GUTTER / 4)
            painter.fillRect(QRectF(0, 0, *printing.size.toTuple()), colour("paper"))
            printing.paint(page, place + 1, painter)
    return png_of(image)


def _handout(printing: Printing) -> Iterator[Strip]:
    setter = printing.setter
    yield from setter.plain(printing.title, zoom=1.9, bold=True)
    yield from printing.summary()
    read = []
    for printed, setter in printing.scenes():
        scene = printed.scene
        read += texts_of(scene) if printing.answers else printed.words_before_reveal()
        heading = held([*setter.plain(printed.heading, zoom=1.25, bold=True), setter.gap(0.3)])
        most_height = _MOST_PICTURE_ON_A_PAGE * printing.height
        before = [*heading, *setter.prose(scene.text), *printed.picture_before(setter, None, most_height), setter.gap()]
        after = []
        if printing.answers:
            before += printed.question(setter)
            after += printed.answer(setter)
            if printed.changes_at_reveal:
                after += [*printed.picture_after(setter, None, most_height), setter.gap()]
            after += [*printed.challenge(setter), *printed.solution(setter)]
        elif scene.question:
            before += held(printed.question(setter, with_boxes=True))
            before += _room_to_answer(setter, 2 if scene.question.options else 4)
        elif scene.challenge:
            before += [*held(printed.challenge(setter)), *_room_to_answer(setter, 2)]
        yield setter.gap(1.2)
        # A student answers with the picture in view. The first scene stays under the title, wherever it may end.
        yield from before if printing.answers or printed.number == 1 else _on_one_page(before, printing.height)
        yield from after
    yield from _glossary(printing, " ".join(read))


def _on_one_page(strips: list[Strip], height: float) -> list[Strip]:
    """Keep words with their picture, if a page can take both."""
    if not strips or height_of(strips) > height:
        return strips
    return [*held(strips[:-1]), replace(strips[-1], holds_next=False)]


def _room_to_answer(setter: Setter, lines: int) -> list[Strip]:
    return [*held([setter.ruled_line()] * (lines - 1)), setter.ruled_line()]


def _glossary(printing: Printing, read: str) -> list[Strip]:
    """List the terms that these pages use. The lesson's other terms belong to its answers."""
    glossary = glossary_for(printing.lesson)
    own = list(spellings_of(printing.lesson.glossary).values()) if printing.answers else []
    entries = []
    for meaning in dict.fromkeys([*own, *glossary.meanings_in(read)]):
        spellings = [spelling for spelling, each in glossary.meanings.items() if each == meaning]
        words = [spelling for spelling in spellings if not re.search(r"[\\^_]", spelling)]
        if spellings:
            entries.append((words[0] if words else f"${spellings[0]}$", meaning))
    if not entries:
        return []
    setter = printing.setter
    strips = [setter.gap(1.2), *held([*setter.plain("Glossary", zoom=1.25, bold=True), setter.gap(0.3)])]
    for term, meaning in sorted(entries, key=lambda entry: entry[0].casefold()):
        text = f"**{term}** – {meaning}"
        formulas = SetUp(Scene(title="", text=text)).run(lambda share: None).formulas
        strips += [
            *replace(setter, size=round(0.92 * setter.size), formulas=formulas).prose(text)[:-1],
            setter.gap(0.2),
        ]
    return strips


def _slides(printing: Printing) -> Iterator[Page]:
    setter = printing.setter
    title = [*setter.plain(printing.title, zoom=2.4, bold=True), setter.gap(), *printing.summary()]
    drop = max((printing.height - height_of(title)) / 2.5, 0)
    yield from paged([side_by_side([Strip(drop)], [], 0), *title], printing.height)
    for printed, setter in printing.scenes():
        yield from _slides_of(printed, setter, printing)


def _slides_of(printed: PrintedScene, setter: Setter, printing: Printing) -> Iterator[Page]:
    """The words stand beside a lone canvas, or lie under several views. Too many get pages of their own."""
    heading = [*setter.plain(printed.heading, zoom=1.4, bold=True), setter.gap(0.3)]
    if height_of(heading) > printing.height / 4:
        yield from paged(setter.plain(printed.heading, bold=True), printing.height)
        heading = []
    room = printing.height - height_of(heading)

    def on_pages(strips: Sequence[Strip]) -> Iterator[Page]:
        return ([*heading, *page] for page in paged(strips, room))

    if not printed.has_picture:
        for first, second in _parts(printed, replace(setter, size=round(1.2 * setter.size)), printing.answers):
            yield from list(on_pages([*first, *second])) or [heading]
        return
    most = _MOST_WORDS_ON_A_SLIDE * printing.height
    sizes = range(setter.size, round(_LEAST_TYPE_ON_A_SLIDE * setter.size) - 1, -1)
    half = (setter.width - _GUTTER) / 2
    side = _SIDE_COLUMN * setter.width
    columns = [_parts(printed, replace(setter, width=side, size=size), printing.answers) for size in sizes]
    halves = [_parts(printed, replace(setter, width=half, size=size), printing.answers) for size in sizes]
    for place, (first, second) in enumerate(_parts(printed, setter, printing.answers)):
        draw = printed.picture_after if place else printed.picture_before
        tall = [[*parts[place][0], *parts[place][1]] for parts in columns]
        beside = next((words for words in tall if height_of(words) <= room), None)
        low = [_in_two_columns(*parts[place], half + _GUTTER, most) for parts in halves]
        under = next((words for words in low if words.height <= most), None)
        left_over = room - under.height if under else 0
        views = printed.count_views(revealed=bool(place))
        if beside and (views == 1 or not under or (views > 2 and left_over < (1 - _SIDE_COLUMN) * room)):
            picture = draw(replace(setter, width=setter.width - side - _GUTTER), room, room)
            yield [*heading, side_by_side(picture, beside, setter.width - side)]
        elif under:
            height = room - under.height - setter.gap().height
            yield [*heading, *draw(setter, height, height), setter.gap(), under]
        else:
            yield from on_pages(first)
            height = max(room - height_of(second), room / 2) - setter.gap().height - 1
            yield from on_pages([*draw(setter, height, height), setter.gap(), *second])


def _parts(printed: PrintedScene, setter: Setter, answers: bool) -> list[tuple[list[Strip], list[Strip]]]:
    """Give two blocks of words for the page before the reveal, and two for the page after it if there is one."""
    text = setter.prose(printed.scene.text)
    if not printed.scene.question:
        return [(text, printed.challenge(setter))]
    before = text, printed.question(setter)
    if not answers:
        return [before]
    if printed.scene.challenge:
        return [before, (printed.answer(setter), printed.challenge(setter))]
    return [before, (setter.prose(printed.scene.question.ask, "Question."), printed.answer(setter))]


def _in_two_columns(first: Sequence[Strip], second: Sequence[Strip], offset: float, most: float) -> Strip:
    """Each block has a column, unless one is missing or too high. Then the words run on from one into the other."""
    if first and second and max(height_of(first), height_of(second)) <= most:
        return side_by_side(first, second, offset)
    strips = [*first, *second]
    cuts = [cut for cut in range(len(strips)) if strips[cut].paint and not (cut and strips[cut - 1].holds_next)]
    ways = (side_by_side(strips[:cut], strips[cut:], offset) for cut in [len(strips), *cuts[1:]])
    return min(ways, key=lambda way: way.height)
