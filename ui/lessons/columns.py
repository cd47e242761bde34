"""Blocks of text stand side by side, as many at a time as fit under a given height."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..style.look import px

_GAP = 20
_SLICES = 24
"""The width that is to spare is handed out in so many slices."""


def _height_of(block: QWidget, width: int) -> int:
    return block.heightForWidth(width) if block.hasHeightForWidth() else block.sizeHint().height()


class Columns(QWidget):
    """The blocks that are on view together are called a sheet."""

    placed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.least_widths: dict[QWidget, int] = {}
        self.companions: dict[QWidget, QWidget] = {}
        """A block that begins a sheet takes its companion along from the sheet before."""
        self.parts: dict[QWidget, Sequence[QWidget]] = {}
        """A block that is too high even on its own gives way to its parts."""
        self.opener: QWidget | None = None
        """This block begins a sheet, even if it would fit on the one before."""
        self.tallest = 0
        """This is the height of the highest sheet."""
        self.sheets: list[list[QWidget]] = [[]]
        self.number = 0
        """This sheet is on view."""
        self._blocks: Sequence[QWidget] = ()
        self._wanted: QWidget | None = None
        self._most_height = 0
        self._height = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def hold(self, least_widths: Mapping[QWidget, int]) -> None:
        self.least_widths = dict(least_widths)
        for block in least_widths:
            block.setParent(self)

    def offer(self, blocks: Sequence[QWidget], wanted: QWidget | None = None) -> None:
        """Show only these blocks, and turn to the sheet of the one that is wanted."""
        self._blocks = blocks
        self._wanted = wanted or self._wanted
        self._place_blocks()

    def keep_under(self, height: int) -> None:
        self._most_height = height
        self._place_blocks()

    def turn(self, by: int) -> bool:
        """Turn to another sheet, and tell whether there was one."""
        if not 0 <= self.number + by < len(self.sheets):
            return False
        self.offer(self._blocks, self.sheets[self.number + by][-1])
        return True

    def turn_to(self, block: QWidget | None) -> None:
        self.offer(self._blocks, block)

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def event(self, event: QEvent) -> bool:
        # A slider asks for a layout as it is dragged, though no height changes.
        if event.type() == QEvent.Type.LayoutRequest and not self._heights_hold():
            self._place_blocks()
        return super().event(event)

    def _heights_hold(self) -> bool:
        return all(_height_of(block, block.width()) == block.height() for block in self.sheets[self.number])

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._place_blocks()

    def showEvent(self, event: object) -> None:
        self._place_blocks()

    def _place_blocks(self) -> None:
        self.sheets = self._sheets()
        self.number = next((number for number, sheet in enumerate(self.sheets) if self._wanted in sheet), 0)
        all_widths = [self._widths(sheet) for sheet in self.sheets]
        self.tallest = max((_height_of(*each) for widths in all_widths for each in widths.items()), default=0)
        widths = all_widths[self.number]
        left = 0
        for block, width in widths.items():
            block.setGeometry(left, 0, width, _height_of(block, width))
            left += width + px(_GAP)
        for block in self.least_widths:
            block.setVisible(block in widths)
        height = max((block.height() for block in widths), default=0)
        if height != self._height:
            self._height = height
            self.updateGeometry()
        self.placed.emit()

    def _sheets(self) -> list[list[QWidget]]:
        sheets: list[list[QWidget]] = [[]]
        for block in [part for whole in self._blocks for part in self._parts_of(whole)]:
            if not sheets[-1] or (block is not self.opener and self._fit([*sheets[-1], block])):
                sheets[-1].append(block)
            elif (companion := self.companions.get(block)) in self._blocks and companion:
                sheets[-1].remove(companion)
                if not sheets[-1]:
                    sheets.pop()
                sheets.append([companion, block])
            else:
                sheets.append([block])
        return sheets

    def _parts_of(self, block: QWidget) -> Sequence[QWidget]:
        return self.parts[block] if block in self.parts and not self._fit([block]) else [block]

    def _room_for(self, blocks: Sequence[QWidget]) -> int:
        return max(self.width() - px(_GAP) * (len(blocks) - 1), 0)

    def _fit(self, blocks: Sequence[QWidget]) -> bool:
        if sum(px(self.least_widths[block]) for block in blocks) > self._room_for(blocks):
            return False
        return all(_height_of(block, width) <= self._most_height for block, width in self._widths(blocks).items())

    def _widths(self, blocks: Sequence[QWidget]) -> dict[QWidget, int]:
        """Each slice goes to the highest of the blocks that would be lower if they were wider."""
        widths = {block: px(self.least_widths[block]) for block in blocks}
        room = self._room_for(blocks)
        needed = sum(widths.values())
        if needed >= room or len(blocks) < 2:
            return {block: width * room // needed for block, width in widths.items()}
        lowest = {block: _height_of(block, room) for block in blocks}
        heights = {block: _height_of(block, width) for block, width in widths.items()}
        for _ in range(_SLICES):
            gaining = [block for block in blocks if heights[block] > lowest[block]]
            chosen = max(gaining, key=heights.__getitem__) if gaining else min(blocks, key=widths.__getitem__)
            widths[chosen] += (room - needed) // _SLICES
            heights[chosen] = _height_of(chosen, widths[chosen])
        return widths
