"""The blackboard writes out a calculation in the largest type that fits. If none does, its key line comes first."""

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QGuiApplication,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QFrame, QTextEdit

from mllab.figures.marks import Ink
from mllab.figures.working import Equation, Working, working

from ..style.look import per_look, px, styled, type_px
from ..style.theme import font, text_colour

# These are sizes of type, in pixels.
_SMALLEST_TYPE = 12
_ROOMY_TYPE = 16
_LARGEST_TYPE = 24

# These are shares of the formulas' size.
_WORDS_SIZE = 0.75
_GAP = 0.5
# A board lower than this has room for its key equation only without the words.
_LINES_FOR_WORDS = 8


class Blackboard(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAccessibleName("Blackboard")
        self.setToolTip("Each line gives a formula, then its numbers in blue, and then its result.")
        self.working = working("", [])
        self.type_size = _LARGEST_TYPE
        self._is_cramped = False
        self._breaks_a_part = False
        styled(self._start_large)

    def show_working(self, shown: Working) -> None:
        """While the same calculation gets new numbers, the type never grows, so that it does not flicker."""
        before = self.working
        self.working = shown
        if (len(shown.equations), shown.note) != (len(before.equations), before.note):
            self._start_large()
        elif (shown.heading, shown.equations) != (before.heading, before.equations):
            self._shrink_to_fit()

    def copy_all(self) -> None:
        QGuiApplication.clipboard().setText(self.toPlainText())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # A scroll bar that comes or goes resizes the viewport alone, and must not change the type.
        if self.size() != self.property("fitted to"):
            self.setProperty("fitted to", self.size())
            self._start_large()

    def _start_large(self) -> None:
        self.type_size = px(_LARGEST_TYPE)
        self._is_cramped = False
        self._shrink_to_fit()

    def _shrink_to_fit(self) -> None:
        scrolled = self.verticalScrollBar().value()
        smallest = type_px(_SMALLEST_TYPE)
        self._write()
        # Large type also gives way to keep each vector and sum on one line.
        while self.type_size > smallest and (
            self._overflows() or (self._breaks_a_part and self.type_size > px(_ROOMY_TYPE))
        ):
            self.type_size = max(int(0.92 * self.type_size), smallest)
            self._write()
        if self._overflows() and self.working.equations and not self._is_cramped:
            self._is_cramped = True
            self._write()
        self.verticalScrollBar().setValue(scrolled)

    def _overflows(self) -> bool:
        return self.document().size().height() > self.height()

    def _write(self) -> None:
        small = max(round(_WORDS_SIZE * self.type_size), type_px(11))
        shown = self.working
        self._breaks_a_part = False
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        cursor.setBlockFormat(QTextBlockFormat())
        cursor.insertText(shown.heading, _chalk("ink", small, bold=True))
        if self._is_cramped:
            key = shown.equations[shown.key]
            if self.height() >= _LINES_FOR_WORDS * self.type_size:
                self._write_words(cursor, key.words, _chalk("muted", small))
            self._write_equation(cursor, key)
            self._write_words(cursor, "From the beginning", _chalk("ink", small, bold=True))
        if shown.note:
            cursor.insertBlock(QTextBlockFormat())
            cursor.insertText(shown.note, _chalk("muted", small))
        for equation in shown.equations:
            self._write_words(cursor, equation.words, _chalk("muted", small))
            self._write_equation(cursor, equation)
        cursor.endEditBlock()

    def _write_words(self, cursor: QTextCursor, words: str, chalk: QTextCharFormat) -> None:
        spaced = QTextBlockFormat()
        spaced.setTopMargin(_GAP * self.type_size)
        cursor.insertBlock(spaced)
        cursor.insertText(words, chalk)

    def _write_equation(self, cursor: QTextCursor, equation: Equation) -> None:
        """The formula is in ink, its numbers are in another colour, and its result is bold."""
        hanging = QTextBlockFormat()
        hanging.setLeftMargin(1.5 * self.type_size)
        hanging.setTextIndent(-self.type_size)
        cursor.insertBlock(hanging)
        parts = (
            (equation.formula, _chalk("ink", self.type_size)),
            (equation.numbers, _chalk("second", self.type_size)),
            (equation.result, _chalk("accent", self.type_size, bold=True)),
        )
        room = self.width() - 2.5 * self.type_size
        used = 0.0
        for text, chalk in parts:
            if not text:
                continue
            # A bare dot between two numbers is lost among their decimal points.
            text = text.replace("·", "\u202f·\u202f")
            length = QFontMetricsF(chalk.font()).horizontalAdvance(f" = {text}")
            self._breaks_a_part |= length > room and ") (" not in text
            if length > room:
                # A matrix that is too long for a line gets one for each of its rows.
                text = text.replace(") (", ")\u2028\u2003(")
            if used and used + length > room:
                # A long equation goes on below, with its equals sign first.
                cursor.insertText("\u2028= ", _chalk("ink", self.type_size))
                used = self.type_size
            elif used:
                cursor.insertText(" = ", _chalk("ink", self.type_size))
            cursor.insertText(text, chalk)
            used += length


@per_look
def _chalk(ink: Ink, pixels: int, bold: bool = False) -> QTextCharFormat:
    letters = font(pixels)
    letters.setPixelSize(pixels)
    letters.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    chalk = QTextCharFormat()
    chalk.setFont(letters)
    chalk.setForeground(text_colour(ink))
    return chalk
