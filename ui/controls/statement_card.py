"""A method's card states its problem: Given, Find, Criterion."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mllab.scene.messages import Statement

from ..style.look import look, px, styled
from ..style.theme import inked
from ..widgets.basic import column, heading, label, row

_GAP = 4


class FormulaView(QWidget):
    """It shows typeset lines, and makes each smaller if it is too wide."""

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

    def _sizes(self) -> list[QSize]:
        natural = [picture.viewBoxF().size() for picture in self.pictures]
        return [(size * min(self._zoom * look.scale, self.width() / size.width())).toSize() for size in natural]

    def _fit_height(self) -> None:
        self.setFixedHeight(sum(size.height() + px(_GAP) for size in self._sizes()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for picture, size in zip(self.pictures, self._sizes(), strict=True):
                picture.render(painter, QRectF(0, top, size.width(), size.height()))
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
        self.note.setText(statement.note)
        self.note.setVisible(bool(statement.note))
