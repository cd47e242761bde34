"""A method's card states its problem: Given, Find, Criterion."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from mllab.figures.figure import with_hint
from mllab.scene.messages import Statement

from ..style.formula_parts import least_formula_scale, paint_part, parts_of
from ..style.look import look, px, styled
from ..style.theme import inked
from ..widgets.basic import column, heading, label, row

_GAP = 4
_INDENT = 16


class FormulaView(QWidget):
    """It shows typeset lines, and makes each smaller if it is too wide. In a hall it breaks the line instead."""

    def __init__(self, zoom: float = 1) -> None:
        super().__init__()
        self._zoom = zoom
        self._sources: tuple[bytes, ...] = ()
        styled(self._restyle)

    def _restyle(self) -> None:
        self.show_pictures(self._sources)

    def show_pictures(self, pictures: tuple[bytes, ...]) -> None:
        self._sources = pictures
        self.pictures = [inked(picture) for picture in pictures]
        self._fit_height()
        self.update()

    def _lines_of(self, picture: QSvgRenderer) -> list[tuple[QSvgRenderer, QRectF, QSize]]:
        """Give each line's picture, the part of it that the line shows, and its size on the screen."""
        least = least_formula_scale()
        parts = parts_of(picture, self.width() / least) if least else [picture.viewBoxF()]
        scale = self._zoom * look.scale if len(parts) == 1 else least
        return [(picture, part, (part.size() * min(scale, self.width() / part.width())).toSize()) for part in parts]

    def _fit_height(self) -> None:
        self.lines = [line for picture in self.pictures for line in self._lines_of(picture)]
        self.setFixedHeight(sum(size.height() + px(_GAP) for _, _, size in self.lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for picture, part, size in self.lines:
                # A line that goes on from the one above stands to the right.
                indent = 0 if part.left() == picture.viewBoxF().left() else self.width() - size.width()
                paint_part(painter, picture, part, QRectF(min(indent, px(_INDENT)), top, size.width(), size.height()))
                top += size.height() + px(_GAP)


class StatementCard(QWidget):
    def __init__(self, *beside_given: QWidget) -> None:
        super().__init__()
        self.given = label(wrap=True)
        self.sought = label(wrap=True)
        self.note = label("", "caption", wrap=True)
        self.formulas = FormulaView()
        self.shown: Statement | None = None
        given, sought, criterion = headings = heading("Given"), heading("Find"), heading("Criterion")
        for each in headings:
            styled(each.setContentsMargins, 0, 2, 0, 0)
        parts = row(given, None, *beside_given), self.given, sought, self.sought, criterion, self.formulas, self.note
        column(*parts, spacing=0, on=self, margins=(0, 0, 0, 2))

    def show_statement(self, statement: Statement) -> None:
        if not self.shown or statement.formulas != self.shown.formulas:
            self.formulas.show_pictures(statement.formulas)
        self.shown = statement
        self.given.setText(statement.given)
        self.sought.setText(statement.find)
        self.note.setText(with_hint(statement.note, statement.hint))
        self.note.setVisible(bool(self.note.text()))
