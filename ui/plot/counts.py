"""The number of objects in each pile is written where there is room."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QPainter, qGray

from mllab.base.arrays import Bools, Floats
from mllab.scene.piles import Piles

from ..style.look import look, type_size
from ..style.theme import colour, font
from .layer import Layer, Stack

_MOST_WRITTEN = 200
_TEXT_HEIGHT = 9
_DIGIT_WIDTH = 2 / 3


class Counts(Layer):
    def __init__(self, stack: Stack) -> None:
        super().__init__(stack, depth=40)
        self._piles: Piles | None = None
        self._diameters: Floats = np.empty(0)

    def display(self, piles: Piles | None, diameters: Floats) -> None:
        if piles or self._piles:
            self._piles = piles
            self._diameters = diameters
            self.update()

    def update(self) -> None:
        """A number may reach into the margins."""
        self.stack.widget.update()

    @property
    def in_use(self) -> bool:
        return self._piles is not None

    def written(self) -> list[tuple[QPointF, str, bool]]:
        """Give each number's start before scaling, its text, and whether it lies on a dark ground.

        One digit goes on the pile, since among close points it could not be told whose it is. A longer number goes
        under it. Of two that would overlap, the larger is kept.
        """
        if self._piles is None:
            return []
        area = self.stack.area
        height = type_size(_TEXT_HEIGHT)
        totals = self._piles.totals
        x, y = self.stack.to_pixels(self._piles.places).T
        seen = np.flatnonzero((area.left() <= x) & (x <= area.right()) & (area.top() <= y) & (y <= area.bottom()))
        if len(seen) > _MOST_WRITTEN:
            return []
        seen = seen[np.argsort(-totals[seen], kind="stable")]
        texts = [str(total) for total in totals[seen].tolist()]
        widths = _DIGIT_WIDTH * height * np.array([len(text) for text in texts])
        left = x[seen] / look.scale - widths / 2
        # Large digits on neighbouring piles must not read as one number.
        right = left + widths + (height - _TEXT_HEIGHT)

        inside = totals[seen] < 10
        middle = y[seen] / look.scale + 0.37 * height
        reach = np.where(inside, 0, self._diameters[seen] / 2 + 0.7 * height)
        # At the foot of the plot it goes above instead.
        baseline = np.where(middle + reach < area.bottom() / look.scale, middle + reach, middle - reach)

        overlap = (left < right[:, None]) & (left[:, None] < right)
        overlap &= np.abs(baseline - baseline[:, None]) < 0.8 * height
        fits = ~inside | (self._diameters[seen] >= height)
        clear = np.flatnonzero(fits & ~np.tril(overlap, -1).any(axis=1))
        on_dark = inside & _is_dark(self._piles)[seen]
        return [(QPointF(left[place], baseline[place]), texts[place], on_dark[place]) for place in clear]

    def paint(self, painter: QPainter) -> None:
        if not (written := self.written()):
            return
        bold = QFont(font(_TEXT_HEIGHT, scaled=False))
        bold.setBold(True)
        painter.scale(look.scale, look.scale)
        painter.setFont(bold)
        for start, text, on_dark in written:
            painter.setPen(colour("paper" if on_dark else "ink"))
            painter.drawText(start, text)


def _is_dark(piles: Piles) -> Bools:
    """Tell whether each pile is nearer in tone to the ink than to the paper."""
    solid = [dots.ink if dots.filled and dots.shades is None else "paper" for dots in piles.groups]
    tones = np.array([qGray(colour(each).rgb()) for each in solid]) @ piles.shares
    ink = qGray(colour("ink").rgb())
    paper = qGray(colour("paper").rgb())
    return np.asarray(np.abs(tones - ink) < np.abs(tones - paper))
