"""A column's cells as text, without a Python string for each."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import overload

from mllab.base.arrays import Floats

BETWEEN = "\0"


class _LazyCells(Sequence[str]):
    def _at(self, row: int) -> str:
        raise NotImplementedError

    @overload
    def __getitem__(self, key: int) -> str: ...
    @overload
    def __getitem__(self, key: slice) -> list[str]: ...
    def __getitem__(self, key: int | slice) -> str | list[str]:
        rows = range(len(self))[key]
        return self._at(rows) if isinstance(rows, int) else list(map(self._at, rows))


class Cells(_LazyCells):
    """Each of the `blocks` is a run of cells, joined by `BETWEEN`."""

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._starts = [0]
        self._opened: tuple[int, list[str]] = (-1, [])

    def extend(self, cells: Sequence[str]) -> None:
        """Add at least one cell. Spaces around each are dropped."""
        block = BETWEEN.join(map(str.strip, cells))
        if block.count(BETWEEN) >= len(cells):
            block = BETWEEN.join(cell.replace(BETWEEN, "").strip() for cell in cells)
        self.blocks.append(block)
        self._starts.append(len(self) + len(cells))

    def changed(self, change: Callable[[str], str], sign: str = "") -> "Cells":
        """Apply the `change` to the cells. It must affect only those with the `sign` in them."""
        cells = Cells()
        cells._starts = self._starts.copy()
        for block in self.blocks:
            cells.blocks.append(BETWEEN.join(map(change, block.split(BETWEEN))) if sign in block else block)
        return cells

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split(BETWEEN) for block in self.blocks)

    def _at(self, row: int) -> str:
        block = bisect_right(self._starts, row) - 1
        if self._opened[0] != block:
            self._opened = block, self.blocks[block].split(BETWEEN)
        return self._opened[1][row - self._starts[block]]


class NumberCells(_LazyCells):
    """These cells come from a format that stores numbers, and become text only when they are asked for."""

    def __init__(self, values: Floats) -> None:
        self._values = values

    def __len__(self) -> int:
        return len(self._values)

    def _at(self, row: int) -> str:
        return number_text(float(self._values[row]))


def number_text(number: float) -> str:
    return repr(number).removesuffix(".0") if number == number else ""
