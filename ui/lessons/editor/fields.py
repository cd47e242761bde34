"""The editor's fields report each keystroke, and can be shown a value without reporting it."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QCheckBox, QLabel, QPlainTextEdit, QWidget

from ...style.look import px, styled
from ...widgets.basic import button, column, describe, discard, label, row, switch
from ...widgets.tab_order import tab_stops


def is_history_key(event: QKeyEvent) -> bool:
    keys = QKeySequence(event.keyCombination())
    return keys in QKeySequence.listFromString("Ctrl+Z; Ctrl+Shift+Z; Ctrl+Y")


class Words(QPlainTextEdit):
    """This box grows with its text. In a box of one paragraph, Enter goes on to the next field."""

    entered = Signal()
    """It has taken the focus."""

    def __init__(self, name: str, help: str, typed: Callable[[str], object], lines: int = 1, hint: str = "") -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False, placeholderText=hint)
        self.setObjectName("entry")
        describe(self, name, help)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A space at the end of a line would shift the text sideways.
        sideways = self.horizontalScrollBar()
        sideways.rangeChanged.connect(lambda least, most: sideways.setMaximum(0))
        self.document().setDocumentMargin(1)
        self._lines = lines
        self._typed = typed
        self._is_quiet = False
        self.textChanged.connect(self._report)
        self.textChanged.connect(self._fit)
        styled(self._fit)

    @property
    def text(self) -> str:
        """Unlike the plain text, this keeps the spaces that do not break."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def show_text(self, text: str) -> None:
        if text != self.text:
            self._is_quiet = True
            self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)
            self._is_quiet = False

    def go_on(self) -> None:
        """Go to the next box of words, past the buttons between."""
        stops = [each for each in tab_stops(self._page()) if isinstance(each, Words) and each.isVisible()]
        if later := stops[stops.index(self) + 1 :]:
            later[0].setFocus(Qt.FocusReason.TabFocusReason)

    def _page(self) -> QWidget:
        page: QWidget = self
        while (parent := page.parentWidget()) and page.objectName() != "page":
            page = parent
        return page

    def _report(self) -> None:
        if not self._is_quiet:
            self._typed(self.text)

    def _fit(self) -> None:
        """Qt wraps a paragraph only when its box is asked for."""
        document = self.document()
        paragraphs = list(map(document.findBlockByNumber, range(document.blockCount())))
        for paragraph in paragraphs:
            self.blockBoundingRect(paragraph)
        lines = max(self._lines, sum(paragraph.lineCount() for paragraph in paragraphs))
        self.setFixedHeight(lines * (self.fontMetrics().lineSpacing() + 1) + px(11))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason):
            self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_history_key(event):
            # The editor undoes the edits of all fields in one order.
            event.ignore()
        elif self._lines == 1 and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.go_on()
        else:
            super().keyPressEvent(event)


def tick(text: str, help: str, ticked: Callable[[bool], object]) -> QCheckBox:
    made = switch(text, help)
    made.clicked.connect(ticked)
    return made


def note() -> QLabel:
    made = label("", "caption", wrap=True)
    made.hide()
    return made


def say(note: QLabel, words: str, is_fault: bool = False) -> None:
    if note.objectName() != (style := "finding" if is_fault else "caption"):
        note.setObjectName(style)
        note.style().polish(note)
    note.setText(words)
    note.setVisible(bool(words))


class Entry(QWidget):
    """An entry is one line of a list. It is blank until something is typed in its `words`."""

    def __init__(self, name: str, help: str, hint: str, edited: Callable[[], object]) -> None:
        super().__init__()
        self.words = Words(name, help, lambda text: edited(), hint=hint)
        self.remove = button("", f"Remove this {name.lower()}.", self.words.clear, picture="minus", style="quiet")
        self.line = row(self.words, self.remove, spacing=2)
        self.lines = column(self.line, spacing=1, on=self)

    @property
    def is_blank(self) -> bool:
        return not self.words.text.strip()

    @property
    def value(self) -> Any:
        return self.words.text

    def show_value(self, value: Any) -> None:
        self.words.show_text(value)

    def show_blank(self) -> None:
        self.words.show_text("")


Line = TypeVar("Line", bound=Entry)


class Entries(QWidget, Generic[Line]):
    """This list always ends in a blank line, in which the next entry is typed."""

    def __init__(
        self, make: Callable[[Callable[[], object]], Line], edited: Callable[[tuple[Any, ...]], object]
    ) -> None:
        super().__init__()
        self._make = make
        self._edited = edited
        self._layout = column(on=self, spacing=3)
        self.entries: list[Line] = []
        self._tidy()

    @property
    def filled(self) -> list[Line]:
        return [entry for entry in self.entries if not entry.is_blank]

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(entry.value for entry in self.filled)

    def show_values(self, values: Sequence[Any]) -> None:
        if tuple(values) == self.values:
            return
        while len(self.entries) <= len(values):
            self._append()
        for entry, value in zip(self.entries, values, strict=False):
            entry.show_value(value)
        for entry in self.entries[len(values) :]:
            entry.show_blank()
        self._tidy()

    def report(self) -> None:
        self._tidy()
        self._edited(self.values)

    def _append(self) -> None:
        self.entries.append(self._make(self.report))
        self._layout.addWidget(self.entries[-1])

    def _tidy(self) -> None:
        """A blank line goes, unless it is the last or is being typed in."""
        for entry in self.entries[:-1]:
            if entry.is_blank and not entry.isAncestorOf(self.window().focusWidget() or self):
                self.entries.remove(entry)
                discard(entry)
        if not self.entries or not self.entries[-1].is_blank:
            self._append()
        for entry in self.entries:
            entry.remove.setVisible(not entry.is_blank)


class TakenBox(QWidget):
    """This shows in words what was taken from the lab."""

    def __init__(self, what: str, advice: str, take: Callable[[], object], clear: Callable[[], object]) -> None:
        super().__init__()
        self.take = button("Take from the lab", f"Make the lab as it stands now {what}.", take)
        self.clear = button("Clear", f"Do without {what}.", clear, style="quiet")
        self.words = label("", "sentence", wrap=True)
        self.advice = label(advice, "caption", wrap=True)
        column(self.words, self.advice, row(self.take, self.clear, None), spacing=3, on=self)

    def show_words(self, words: str) -> None:
        self.words.setText(words)
        self.words.setVisible(bool(words))
        self.advice.setVisible(not words)
        self.clear.setVisible(bool(words))
