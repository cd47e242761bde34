"""Text above or below a plot takes the lines that it needs, without making the plot jump about."""

from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from ..style.look import styled
from .basic import tip

_REST_SECONDS = 0.5
ALL_LINES = 100


class LineCount:
    """It grows at once, but does not shrink during a drag or while training plays."""

    def __init__(self, least: int, most: int) -> None:
        self.least = least
        self.most = most
        self.now = least
        self._asked = 0.0

    def fit(self, needed: int, afresh: bool) -> int:
        rested = perf_counter() - self._asked > _REST_SECONDS
        self._asked = perf_counter()
        self.now = min(max(needed, self.least if rested or afresh else self.now), self.most)
        return self.now


class Lines(QLabel):
    """What does not fit in the most lines ends in an ellipsis, and is in the tooltip."""

    def __init__(self, style: str, least: int, most: int) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName(style)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._count = LineCount(least, most)
        self._whole = ""
        styled(self._fit)

    def set_least_lines(self, lines: int) -> None:
        self._count.least = lines
        self._fit()

    def set_most_lines(self, lines: int) -> None:
        if lines != self._count.most:
            self._count.most = lines
            self._fit()

    def say(self, text: str) -> None:
        if text != self._whole:
            self._whole = text
            self.setToolTip(tip(text))
            self._fit(afresh=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def heightForWidth(self, width: int) -> int:
        return self.maximumHeight()

    def _fit(self, afresh: bool = True) -> None:
        self.ensurePolished()
        metrics = self.fontMetrics()
        text = self._whole

        def needed() -> int:
            box = metrics.boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, text)
            return round(box.height() / metrics.lineSpacing())

        lines = self._count.fit(needed(), afresh)
        while needed() > lines and " " in text:
            text = text.rpartition(" ")[0] + "…"
        self.setText(text)
        self.setFixedHeight(lines * (metrics.lineSpacing() + 1))
